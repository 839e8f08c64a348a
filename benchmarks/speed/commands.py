"""Whole processes, from start to exit, in a workspace that holds a trained simulated rig.

`faultlens diagnose` reads one simulated bearing recording.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import pandas as pd
from ruamel.yaml import YAML

from benchmarks.measure import Result, best_times
from pipelines.workspace.environment import tool_environment
from pipelines.workspace.init import init_workspace

IMPORTS = "import pandas, scipy.signal, sklearn.linear_model"


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = init_workspace(Path(scratch) / "plant")
        environment = tool_environment(workspace)

        def process(*words: str) -> partial:
            options = {"cwd": workspace.root, "env": environment, "check": True, "capture_output": True}
            return partial(subprocess.run, words, **options)

        # The width of the search changes none of these times, only the wait for the first run.
        params = YAML().load(workspace.params_file)
        params["search"].update(rankers=["mrmr"], folds=2)
        YAML().dump(params, workspace.params_file)
        process("faultlens", "run", "simulated-bearing")()

        row = pd.read_csv(workspace.data("simulated-bearing") / "manifest.csv").iloc[-1]
        orders = ",".join(str(row[name]) for name in ("bpfo", "bpfi", "bsf", "ftf"))
        options = f"--rate {row.sample_rate_hz} --rpm {row.rpm} --orders {orders} --unit {row.unit}".split()
        diagnose = process(
            "faultlens", "diagnose", "simulated-bearing", f"data/simulated-bearing/{row.file}", *options
        )
        imports_s, diagnose_s, help_s = best_times(
            process(sys.executable, "-c", IMPORTS), diagnose, process("faultlens", "--help")
        )
        beside = "importing pandas, scipy.signal and sklearn.linear_model"
        yield ratio_result(f"`faultlens diagnose` on one file, beside {beside}", diagnose_s, imports_s, 1.5)
        yield ratio_result("`faultlens --help`, beside the same imports", help_s, imports_s, 0.2)


def ratio_result(measure: str, ours_s: float, theirs_s: float, most: float) -> Result:
    ratio = ours_s / theirs_s
    return Result(
        measure, f"at most {most}x", f"{ratio:.2f}x ({ours_s:.2f} s, {theirs_s:.2f} s)", ratio <= most
    )
