"""One process at a time changes a workspace. The system frees a lock when its holder dies."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from filelock import FileLock, Timeout

from pipelines.workspace import Workspace


@contextmanager
def if_free(workspace: Workspace) -> Iterator[bool]:
    """Holds the workspace unless another process does, and says whether it is held now."""
    lock = FileLock(workspace.state / "workspace.lock", is_singleton=True)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()


@contextmanager
def exclusive(workspace: Workspace, purpose: str, lock_name: str = "workspace") -> Iterator[None]:
    """Waits for its turn, and says for whom. A thread that holds the lock may enter again."""
    workspace.state.mkdir(exist_ok=True)
    lock = FileLock(workspace.state / f"{lock_name}.lock", is_singleton=True)
    holder = workspace.state / f"{lock_name}.holder"
    try:
        lock.acquire(blocking=False)
    except Timeout:
        who = holder.read_text() if holder.exists() else "another process"
        print(f"Waiting for {who}.", file=sys.stderr)
        lock.acquire()
    try:
        if lock.lock_counter == 1:
            with suppress(OSError):  # a full disk must not stop the command that would make room
                holder.write_text(f"{purpose} (process {os.getpid()}, since {datetime.now():%Y-%m-%d %H:%M})")
        yield
    finally:
        lock.release()
