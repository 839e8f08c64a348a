"""Stopping DVC, and clearing what a stopped DVC leaves behind and would ask a person to repair."""

import re
import sys
import time
from contextlib import suppress

import psutil

from faultlens.errors import refusal
from pipelines.workspace import Workspace

# DVC rewrites these in place, so a kill or a full disk can leave half of one. It does well without them:
# the first only says who is running, and the run cache holds all that the second did.
TORN_FILE = re.compile(
    r"'([^']*(?:rwlock|dvc\.lock))'(?:\. JSON| format error|, YAML| validation failed| is invalid)"
)
MERGE_CONFLICT = re.compile(rb"^<{7} ", re.MULTILINE)
BLOCKER = re.compile(r"^  \(PID (\d+)\): ", re.MULTILINE)


def cleared_the_way(workspace: Workspace, errors: str) -> bool:
    """Whether the command that printed `errors` is worth another try."""
    if torn := TORN_FILE.search(errors):
        if (file := workspace.root / torn[1]).exists() and MERGE_CONFLICT.search(file.read_bytes()):
            remedy = (
                "Keep one side, as with `git checkout --ours dvc.lock`. The next run brings it up to date"
            )
            raise refusal("It has a merge conflict", remedy, file=file)
        file.unlink(missing_ok=True)
        return True
    if not (blockers := {int(pid) for pid in BLOCKER.findall(errors)}):
        return False
    if running := [pid for pid in blockers if _is_dvc(pid)]:
        print(f"Waiting for DVC (process {running[0]}).", file=sys.stderr)
        while any(map(_is_dvc, running)):
            time.sleep(0.2)
    else:
        # DVC takes any process with the same number for the dead one, as happens after a restart.
        (workspace.root / ".dvc" / "tmp" / "rwlock").unlink(missing_ok=True)
    return True


def stop_with_children(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        dvc = psutil.Process(pid)
        for process in (dvc, *dvc.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                process.terminate()


def _is_dvc(pid: int) -> bool:
    try:
        return any("dvc" in word for word in psutil.Process(pid).cmdline())
    except psutil.Error:
        return False
