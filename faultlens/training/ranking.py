"""Each ranker as the search runs it: about a hundred times, so on a sample and with short runs."""

from typing import TYPE_CHECKING, Any

import numpy as np

from faultlens.errors import refusal
from faultlens.plugins import Plugin, added
from faultlens.splits import split_rows
from faultlens.training.examples import Examples
from faultlens.training.forward import forward_order
from faultlens.training.settings import SearchSettings

if TYPE_CHECKING:
    from faultlens.rankers.base import Ranker

MOST_ROWS = 200
DRAWS = 200
TREES = 40
RUNS = 14  # with fewer, Boruta's test can confirm nothing among 100 features


def rank(
    examples: Examples, pool: np.ndarray, ranker: str, split: str, settings: SearchSettings
) -> list[int]:
    """The best columns of the pool, in order, up to the largest subset allowed."""
    if ranker != "forward":
        examples = ranking_sample(examples)
    centre, scale = examples.scaling()
    X = ((examples.X - centre) / scale)[:, pool]
    if len(pool) == 1 or not np.ptp(examples.y):
        order = list(range(len(pool)))
    elif ranker == "forward":
        folds = split_rows(examples.origins, split, settings.folds, settings.seed).folds
        order = forward_order(X, examples.y, examples.n_labels, folds, settings.max_features)
    elif ranker == "invariant":
        from faultlens.rankers.invariant import invariant_subset

        size = settings.max_features if settings.min_features > 1 else None
        order = list(
            invariant_subset(
                X,
                examples.y,
                examples.origins.condition,
                size,
                n_trees=TREES,
                max_runs=RUNS,
                random_state=settings.seed,
            )
        )
    elif plugin := added("rankers").get(ranker):
        order = _plugin_order(plugin, ranker, X, examples.y)
    else:
        order = np.argsort(make_ranker(ranker, settings).fit(X, examples.y).ranking_, kind="stable").tolist()
    return pool[order[: settings.max_features]].tolist()


def ranking_sample(examples: Examples) -> Examples:
    return examples.sample(max(MOST_ROWS, 10 * examples.n_labels))


def _plugin_order(plugin: Plugin, name: str, X: np.ndarray, y: np.ndarray) -> list[int]:
    with plugin.running():
        given = plugin.rankers[name](X, y.copy())
        # scikit-learn's scoring functions add their p-values.
        scores = np.asarray(given[0] if isinstance(given, tuple) else given, dtype=float)
    if scores.shape != (X.shape[1],):
        raise refusal("A ranker must give one score for each column", file=plugin.file, field=name)
    return np.argsort(-scores, kind="stable").tolist()  # NaN sorts last


def make_ranker(name: str, settings: SearchSettings) -> "Ranker":
    # Imported here because params.yaml is read with this package, and scikit-learn is slow to import.
    from faultlens import rankers

    sampling: dict[str, Any] = {
        "inference": settings.inference,
        "draws": DRAWS,
        "random_state": settings.seed,
    }
    return {
        "relieff": rankers.ReliefF,
        "mrmr": rankers.MRMR,
        "lasso": rankers.Lasso,
        "spike_slab": lambda: rankers.SpikeSlab(**sampling),
        "ard": lambda: rankers.ARD(**sampling),
        "boruta": lambda: rankers.Boruta(n_trees=TREES, max_runs=RUNS, random_state=settings.seed),
    }[name]()
