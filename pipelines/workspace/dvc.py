"""DVC as a subprocess: its library changes the current folder and does not guard against threads."""

import os
import queue
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from faultlens.errors import refusal
from pipelines.workspace import Workspace
from pipelines.workspace.dvc_recovery import cleared_the_way, stop_with_children
from pipelines.workspace.environment import tool_environment
from pipelines.workspace.pointers import is_whole
from pipelines.workspace.stage_requests import PIPE_VARIABLE, REQUEST, pipe_id

STAGE_STARTS = re.compile(r"Running stage '(.+)':")
STAGE_REFUSED = re.compile(r"failed to run: .*, exited with 2$", re.MULTILINE)
DATA_MISSING = re.compile(r"missing data 'source': (.+)")
MOST_RECOVERIES = 5
# As `python -m dvc`, which spends a quarter of a short command on looking for garbage among its imports.
START_DVC = """import atexit, gc, sys
gc.set_threshold(100_000)
atexit.register(gc.freeze)
from dvc.cli import main
sys.exit(main())"""

# Gets the workspace, and the words after `faultlens stage`.
StageRunner = Callable[..., None]


class DvcError(OSError):
    """DVC or a stage failed, for another reason than its input."""


def run_dvc(workspace: Workspace, *arguments: str) -> str:
    """Returns what DVC printed."""
    lines: list[str] = []
    _run(workspace, arguments, lines.append)
    return "".join(lines)


def add_to_dvc(workspace: Workspace, folder: Path) -> None:
    """Puts it into DVC's cache, and writes its pointer beside it."""
    pointer = folder.with_suffix(".dvc")
    if not is_whole(pointer):
        pointer.unlink(missing_ok=True)
    try:
        # Relinking would delete each file and copy it back from the cache.
        run_dvc(workspace, "add", "--no-relink", "--quiet", str(folder.relative_to(workspace.root)))
    finally:
        if not is_whole(pointer):
            pointer.unlink(missing_ok=True)


def reproduce(
    workspace: Workspace, *targets: str, on_stage: Callable[[str], None], run_stage: StageRunner | None = None
) -> None:
    """Brings the targets up to date. `on_stage` gets the name of each stage that has to run.

    With `run_stage`, the stages' commands leave their work to this process. DVC still decides what runs.
    """

    def on_line(line: str) -> None:
        if (starts := STAGE_STARTS.match(line)) and starts[1] != "code":
            on_stage(starts[1])

    _run(workspace, ["repro", "--keep-going", *targets], on_line, run_stage)


def _run(
    workspace: Workspace,
    arguments: Sequence[str],
    on_line: Callable[[str], None],
    run_stage: StageRunner | None = None,
) -> None:
    for _ in range(MOST_RECOVERIES):
        status, errors = _call(workspace, arguments, on_line, run_stage)
        if not status:
            return
        if not cleared_the_way(workspace, errors):
            break
    if STAGE_REFUSED.search(errors):
        own_words = (line for line in errors.splitlines() if not line.startswith(("ERROR: ", "WARNING: ")))
        raise refusal("\n".join(own_words).strip())
    if missing := DATA_MISSING.search(errors):
        raise refusal("This data is missing", "Get it with `dvc checkout` or `dvc pull`", file=missing[1])
    raise DvcError(errors.strip() or f"DVC ended with status {status}")


def _call(
    workspace: Workspace,
    arguments: Sequence[str],
    on_line: Callable[[str], None],
    run_stage: StageRunner | None,
) -> tuple[int, str]:
    """Gives DVC's exit status and its errors. A failure of `run_stage` is raised once DVC has ended."""
    reading_end, writing_end = os.pipe()
    failures: list[Exception] = []
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        with open(writing_end, "wb") as output:  # noqa: PTH123
            dvc = subprocess.Popen(
                [sys.executable, "-c", START_DVC, "--wait-for-lock", *arguments],
                cwd=workspace.root,
                env=tool_environment(workspace) | {PIPE_VARIABLE: pipe_id(writing_end) if run_stage else ""},
                stdin=subprocess.PIPE if run_stage else subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                bufsize=0,
            )
        try:
            for line in _lines(reading_end, dvc):
                if not (run_stage and dvc.stdin and line.startswith(REQUEST)):
                    on_line(line)
                    continue
                try:
                    run_stage(workspace, *line.removeprefix(REQUEST).split())
                    answer = b"0\n"
                except Exception as failure:  # noqa: BLE001
                    failures.append(failure)
                    answer = b"1\n"
                with suppress(BrokenPipeError):  # DVC was killed, as its status will say
                    dvc.stdin.write(answer)
        except BaseException:  # the run was cancelled or interrupted
            stop_with_children(dvc.pid)
            raise
        finally:
            dvc.communicate()
        if failures:
            raise failures[0]
        errors.seek(0)
        return dvc.returncode, errors.read()


def _lines(pipe: int, dvc: subprocess.Popen) -> Iterator[str]:
    """Ends when DVC has failed, even though the workers of a killed stage keep the pipe open."""
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def read() -> None:
        with open(pipe, errors="replace") as output:
            for line in output:
                lines.put(line)
        lines.put("")

    threading.Thread(target=read, daemon=True).start()
    while True:
        try:
            if not (line := lines.get(timeout=1)):
                return
            yield line
        except queue.Empty:
            if dvc.poll():
                return
