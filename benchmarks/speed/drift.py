"""`faultlens drift` as a whole process: its time on the 184 rows of DUDU-BLDC, and its memory on a long log.

The log holds those rows again and again, each with a little noise, as recordings of 200 motors.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.measure import Result, best_times
from benchmarks.speed.service import trained_motors
from faultlens.io.fields import Fields
from pipelines.history.database import History
from pipelines.history.diagnoses import Event, append
from pipelines.registry import Registry, Version
from pipelines.registry.answers import diagnose_content
from pipelines.workspace.environment import prepare_process, tool_environment

FEW, MANY, MOTORS = 10_000, 100_000, 200
# A small process starts the command, because a child's peak begins at its parent's size.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def results() -> Iterator[Result]:
    prepare_process()
    with tempfile.TemporaryDirectory() as folder:
        workspace = trained_motors(Path(folder), sizes=[3])
        registry = Registry(workspace)
        registry.promote("motors", None)
        version = registry.champion("motors")
        version.reference().drop(columns="label").to_csv(workspace.root / "new.csv", index=False)
        options = {"cwd": workspace.root, "env": tool_environment(workspace), "capture_output": True}
        run = partial(subprocess.run, check=True, **options)

        ours_s, theirs_s = best_times(
            partial(run, ["faultlens", "drift", "motors", "new.csv"]),
            partial(run, [sys.executable, "-c", "import evidently, evidently.presets"]),
        )
        yield Result(
            "`faultlens drift` on 184 rows, beside importing Evidently and its presets",
            "at most 1.3x",
            f"{ours_s / theirs_s:.2f}x ({ours_s:.2f} s, {theirs_s:.2f} s)",
            ours_s <= 1.3 * theirs_s,
        )

        peaks_mb = []
        for numbers in (range(FEW), range(FEW, MANY)):
            _log(History.of(workspace), version, numbers)
            peaks_mb.append(
                int(run([sys.executable, "-c", PEAK, "faultlens", "drift", "motors"]).stdout) / 1e3
            )
        few_mb, many_mb = peaks_mb
        yield Result(
            f"Peak memory of `faultlens drift` over {MANY:,} logged diagnoses, beside {FEW:,}",
            "at most 1.3x",
            f"{many_mb / few_mb:.2f}x ({many_mb:.0f} MB, {few_mb:.0f} MB)",
            many_mb <= 1.3 * few_mb,
        )


def _log(history: History, version: Version, numbers: range) -> None:
    table = version.reference()[list(version.model.watched)]
    answers, rows, random = (
        diagnose_content(version, table),
        table.to_numpy(),
        np.random.default_rng(numbers[0]),
    )

    def event(number: int) -> Event:
        row = rows[number % len(rows)] * random.normal(1, 1e-6, rows.shape[1])
        features = dict(zip(table, row.tolist(), strict=True))
        said = answers[number % len(rows)] | {"features": features}
        content = {name: [value] for name, value in features.items()}
        return Event(version.name, said, content, [Fields(asset=f"M{number % MOTORS}")], f"run {number}", {})

    for start in range(0, len(numbers), FEW):
        append(history, [event(number) for number in numbers[start : start + FEW]])
