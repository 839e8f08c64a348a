"""The first `faultlens run` in a fresh clone, where numba has compiled nothing yet, beside release 0.1.0's.

It clones this repository, so it times what is committed. Both use the libraries of this environment.
"""

import compileall
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import Result
from pipelines.workspace import Workspace
from pipelines.workspace.environment import tool_environment

CHECKOUT = Path(__file__).parents[2]
FIRST_RELEASE = "d75ea2a"


def results() -> Iterator[Result]:
    old_s, new_s = _first_run_s(FIRST_RELEASE), _first_run_s("HEAD")
    measured = f"{old_s / new_s:.2f}x ({new_s:.0f} s, {old_s:.0f} s)"
    yield Result(
        "The first `faultlens run` in a fresh clone, beside 0.1.0", "2x", measured, old_s >= 2 * new_s
    )


def _first_run_s(commit: str) -> float:
    with tempfile.TemporaryDirectory() as clone:
        subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", "--detach", commit], cwd=clone, check=True)
        compileall.compile_dir(clone, quiet=2)
        environment = tool_environment(Workspace(Path(clone))) | {"PYTHONPATH": clone}
        environment.pop("NUMBA_CACHE_DIR", None)
        start = time.perf_counter()
        subprocess.run(["faultlens", "run"], cwd=clone, env=environment, check=True, capture_output=True)
        return time.perf_counter() - start
