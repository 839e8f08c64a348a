"""Getting the worker processes ready while Prefect starts, which keeps only one core busy."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from faultlens.parallel import parallel_results
from faultlens.training.settings import BUILT_IN_RANKERS, SearchSettings
from pipelines.workspace.environment import loading_libraries
from schemas.params import Params


@contextmanager
def warming_workers(params: Params, names: list[str]) -> Iterator[None]:
    """Does not wait for them. No result depends on what they do."""
    from joblib import cpu_count

    searches = [params.search_for(name) if name in params.datasets else params.search for name in names]
    rankers = tuple(each for each in BUILT_IN_RANKERS if any(each in search.rankers for search in searches))
    if params.dask.address or cpu_count() < 2 or not rankers:
        yield
        return
    # One worker compiles the rankers, if that was never done. The others then find them in numba's cache.
    settings = SearchSettings(rankers=rankers, max_features=2, folds=2)
    unread = parallel_results(_warm, [settings, *[None] * (cpu_count() - 1)])
    try:
        yield
    finally:
        with warnings.catch_warnings(action="ignore"):  # joblib warns of results that nobody read
            del unread  # this stops a worker that is still busy with it


def _warm(settings: SearchSettings | None) -> None:
    with loading_libraries():
        import numpy as np
        import pandas as pd

        import faultlens.rankers  # noqa: F401
        from faultlens.training import train

    if settings:
        row = np.arange(48)
        values = np.random.default_rng(0).normal(size=(len(row), 3)) + 3 * (row % 2)[:, None]
        table = pd.DataFrame(values, columns=["a", "b", "c"])
        train(table.assign(label=(row % 2).astype(str), recording=(row % 8).astype(str)), settings)
