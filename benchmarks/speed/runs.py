"""`faultlens run` on `dudu-bldc`, from start to exit: with nothing to do, and after a change of the seed.

A new seed reruns `evaluate`, `train` and `report`, registers a version, and has the gate refit the champion.
"""

import itertools
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks.measure import Result, best_times, real_data
from benchmarks.speed.commands import ratio_result
from pipelines.stages.running import run_stage
from pipelines.workspace.environment import tool_environment
from pipelines.workspace.init import init_workspace

NAME = "dudu-bldc"


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch:
        workspace = init_workspace(Path(scratch) / "plant")
        seeds = itertools.count(1)

        def process(*words: object) -> None:
            options = {"cwd": workspace.root, "env": tool_environment(workspace), "capture_output": True}
            subprocess.run(list(map(str, words)), check=True, **options)

        def run() -> None:
            process("faultlens", "run")

        def retrain() -> None:
            params = YAML().load(workspace.params_file)
            params["search"]["seed"] = next(seeds)
            YAML().dump(params, workspace.params_file)
            run()

        def warm() -> None:
            for stage in ("evaluate", "train"):
                run_stage(workspace, stage, NAME)

        process("faultlens", "data", "fetch", NAME, "--from", real_data() / NAME)
        run()
        idle_s, repro_s = best_times(run, lambda: process("dvc", "repro", f"report@{NAME}"))
        yield ratio_result("An idle `faultlens run`, beside an idle `dvc repro`", idle_s, repro_s, 3)

        retrain_s, warm_s = best_times(retrain, warm, repeats=2)
        measure = f"What retraining `{NAME}` adds to that, beside `evaluate` and `train` in a warm process"
        yield ratio_result(measure, retrain_s - idle_s, warm_s, 2.5)
