import json
import os
import signal
import sqlite3
import sys
import time
from contextlib import closing

import psutil
import pytest

from faultlens.errors import InputError
from pipelines.registry import Registry
from pipelines.workspace import Workspace
from pipelines.workspace.dvc import reproduce

pytestmark = pytest.mark.slow
NAME = "simulated-bldc"
RUN = ("faultlens", "run", NAME)


def test_runs_killed_at_every_stage_leave_the_champion_and_need_no_repair(
    trained_copy, set_params, start, read_until, command
):
    registry = Registry(trained_copy)
    set_params(trained_copy, {f"simulation.{NAME}.seed": 1, "gate.margin": 1})

    # As a kill leaves it while Prefect's tables are made.
    (trained_copy.prefect / "ready").unlink()
    os.truncate(trained_copy.prefect / "prefect.db", 10_000)

    for stage, after_s in (("simulate", 0.6), ("features", 0.5), ("train", 0), ("report", 0.5)):
        read_until(run := start(trained_copy, *RUN), f"{NAME}: {stage}")
        time.sleep(after_s)
        # Without its children the last time, so that the next run meets a DVC that is still at work.
        (os.kill if stage == "report" else os.killpg)(run.pid, signal.SIGKILL)
        registry.champion(NAME).verify()

    command(trained_copy, *RUN)
    assert registry.champion(NAME).id == "v0002"
    with closing(sqlite3.connect(trained_copy.prefect / "prefect.db")) as database:
        states = database.execute("SELECT state_type FROM flow_run ORDER BY created").fetchall()
    assert states == [("CRASHED",)] * 4 + [("COMPLETED",)]


def test_a_run_that_cannot_write_keeps_the_champion_and_the_next_one_finishes(
    trained_copy, set_params, start, read_until, command
):
    set_params(trained_copy, {"search.seed": 1, "gate.margin": 1})
    read_until(run := start(trained_copy, *RUN), "report")
    # From here on, files are cut off as a disk that fills would cut them.
    for process in (parent := psutil.Process(run.pid), *parent.children(recursive=True)):
        process.rlimit(psutil.RLIMIT_FSIZE, (2000, 2000))
    said = run.stderr.read()
    assert run.wait() == 1 and "could not reproduce" in said and "Traceback" not in said
    assert Registry(trained_copy).champion(NAME).id == "v0001"

    command(trained_copy, *RUN)
    assert Registry(trained_copy).champion(NAME).id == "v0002"


def test_workers_end_with_a_killed_process(tmp_path, start):
    script = "import os, faultlens.parallel as p; p.parallel_map(abs, [1, 2]); os.kill(os.getpid(), 9)"
    killed = start(Workspace(tmp_path), sys.executable, "-c", script)
    killed.communicate(timeout=60)  # it returns once no process has the pipe open
    assert killed.returncode == -signal.SIGKILL


def test_files_that_dvc_left_half_written_or_locked_are_cleared(trained_copy):
    lock, rwlock = trained_copy.root / "dvc.lock", trained_copy.root / ".dvc" / "tmp" / "rwlock"
    reused_pid = {"write": {"build/.code": {"pid": 1, "cmd": "dvc repro"}}, "read": {}}
    whole = lock.read_text()
    for file, content in (
        (rwlock, ""),
        (rwlock, json.dumps(reused_pid)),
        (lock, whole[: whole.index("cmd:") + 2]),
    ):
        file.write_text(content)
        rerun = []
        reproduce(trained_copy, f"report@{NAME}", on_stage=rerun.append)
        assert set(rerun) <= {f"simulate@{NAME}"}  # the run cache has all else

    lock.write_text(conflict := f"<<<<<<< HEAD\n{whole}=======\n{whole}>>>>>>> theirs\n")
    with pytest.raises(InputError, match="merge conflict"):
        reproduce(trained_copy, f"report@{NAME}", on_stage=rerun.append)
    assert lock.read_text() == conflict


def test_of_two_runs_at_once_the_second_waits(trained_copy, set_params, start, read_until):
    set_params(trained_copy, {"search.seed": 1})
    read_until(first := start(trained_copy, *RUN), "evaluate")
    first.send_signal(signal.SIGSTOP)
    assert f"process {first.pid}" in read_until(
        second := start(trained_copy, *RUN), "Waiting for `faultlens run`"
    )
    first.send_signal(signal.SIGCONT)
    assert "registered v0002" in first.stderr.read() and first.wait() == 0
    assert "nothing new, it is still v0002" in second.stderr.read() and second.wait() == 0
