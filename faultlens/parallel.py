"""The map over recordings or folds."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from faultlens.plugins import with_plugins

Item = TypeVar("Item")
Result = TypeVar("Result")


def parallel_map(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`work` on every item, in order, on every local core or on the active `joblib.parallel_config`."""
    return list(parallel_results(work, items))


def parallel_results(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `parallel_map`, but the caller can use each result while the later ones are worked out."""
    items = list(items)
    if len(items) < 2:
        return map(work, items)

    from joblib import Parallel, delayed

    workers = Parallel(n_jobs=-1, return_as="generator", initializer=_end_with, initargs=(os.getpid(),))
    return workers(delayed(with_plugins(work))(item) for item in items)


def _end_with(parent: int) -> None:
    """The workers of a killed process would keep its output open for minutes, and its caller waiting."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # on Windows, a launcher can stand between the two
        threading.Thread(target=watch, daemon=True).start()


def stop_workers() -> None:
    """joblib keeps its processes for five minutes, in case more work comes."""
    if "joblib" in sys.modules:
        from joblib.externals.loky import get_reusable_executor

        get_reusable_executor(reuse=True).shutdown()
