"""The map over recordings or folds."""

import sys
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

    return Parallel(n_jobs=-1, return_as="generator")(delayed(with_plugins(work))(item) for item in items)


def stop_workers() -> None:
    """joblib keeps its processes for five minutes, in case more work comes."""
    if "joblib" in sys.modules:
        from joblib.externals.loky import get_reusable_executor

        get_reusable_executor(reuse=True).shutdown(kill_workers=True)
