"""The bearing paper's search for a few features that hold at every operating condition."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import rankdata

from faultlens.models import fit_knn, shapley_values
from faultlens.rankers.base import Seed, standardised, varies
from faultlens.rankers.boruta import Boruta
from faultlens.rankers.spearman import spearman_filter, stand_ins

# Exact Shapley values cost 2 ** features x rows x background, and a search asks for them in every fold.
EXPLAINED_FEATURES = 8
EXPLAINED_ROWS_PER_CLASS = 2
LEAST_EXPLAINED_ROWS = 12


@dataclass(frozen=True, eq=False)
class Selection:
    """`stand_ins` has Boruta's features, best first, each with the one that the filter kept for it."""

    boruta: Boruta
    stand_ins: dict[int, int]

    @property
    def filtered(self) -> list[int]:
        return list(dict.fromkeys(self.stand_ins.values()))


def select(X: np.ndarray, y: np.ndarray, boruta: Boruta, limit: float = 0.9) -> Selection:
    """If Boruta confirms nothing, it takes the features that usually beat the shadows, or the best one."""
    ranked = np.argsort(boruta.fit(X, y).ranking_)
    passes = boruta.decisions_ == "confirmed"
    if not passes.any():
        passes = (boruta.history_ > boruta.shadow_history_[:, -1:]).sum(axis=0) > len(boruta.history_) / 2
    relevant = ranked[passes[ranked]].tolist() or ranked[:1].tolist()
    return Selection(boruta, stand_ins(X, relevant, limit))


def invariant_subset(
    X: np.ndarray,
    y: np.ndarray,
    conditions: np.ndarray,
    size: int | None = None,
    *,
    n_trees: int = 100,
    max_runs: int = 50,
    limit: float = 0.9,
    random_state: Seed = None,
) -> list[int]:
    """The features that a model uses at every operating condition, as in the bearing paper.

    Parameters
    ----------
    X, y
        Rows x features, and each row's class.
    conditions
        Each row's operating condition. One that lacks a class is left out. With fewer than two
        conditions left, all the rows count as one.
    size
        How many features are wanted. By default, those that all conditions share.
    n_trees, max_runs
        For Boruta, at each condition.
    limit
        For the Spearman filter.
    random_state
        The seed.

    Returns
    -------
    list of int
        Numbers of columns, in order of their Shapley importance.
    """
    X, conditions = np.asarray(X, dtype=float), np.asarray(conditions)
    classes, y = np.unique(y, return_inverse=True)
    groups = [np.flatnonzero(conditions == condition) for condition in np.unique(conditions)]
    groups = [rows for rows in groups if np.bincount(y[rows], minlength=len(classes)).min() > 1]
    if len(groups) < 2:
        groups = [np.arange(len(y))]

    selections = [
        select(X[rows], y[rows], Boruta(n_trees, max_runs, random_state=random_state), limit)
        for rows in groups
    ]
    uses = Counter(column for selection in selections for column in selection.stand_ins)
    importances = []
    for rows, selection in zip(groups, selections, strict=True):
        explained = sorted(selection.filtered, key=lambda column: -uses[column])[:EXPLAINED_FEATURES]
        measured = _importances(X[rows][:, explained], y[rows], len(classes))
        importances.append(dict(zip(explained, measured, strict=True)))
    return shared_features(X, y, [selection.stand_ins for selection in selections], importances, size, limit)


def shared_features(
    X: np.ndarray,
    y: np.ndarray,
    models: Sequence[dict[int, int]],
    importances: Sequence[dict[int, float]],
    size: int | None,
    limit: float,
) -> list[int]:
    """The features common to all models, from each one's `Selection.stand_ins` and Shapley importances.

    Which of several correlated features a model keeps is close to chance. So a feature counts as used where
    its stand-in is, and of such twins the one that best separates the classes over all conditions is given.
    If none is common to all models, those common to most are given. `size` cuts the list, or fills it up with
    features that fewer models share.
    """
    uses = Counter(column for model in models for column in model)
    by_separation = sorted(uses, key=lambda column: (-uses[column], -_separation(X[:, column], y)))
    order = spearman_filter(X, by_separation, limit)
    pairs = list(zip(models, importances, strict=True))
    total = {
        column: sum(weights.get(model.get(column, -1), 0) for model, weights in pairs) for column in order
    }
    order.sort(key=lambda column: (-uses[column], -total[column]))
    return order[:size] if size else [column for column in order if uses[column] == uses[order[0]]]


def rows_of_each_class(y: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` evenly spaced rows of every class."""
    members = [np.flatnonzero(y == label) for label in np.unique(y)]
    return np.unique([rows[np.linspace(0, len(rows) - 1, count, dtype=int)] for rows in members])


def _importances(X: np.ndarray, y: np.ndarray, n_classes: int) -> list[float]:
    """Mean absolute Shapley values of a k-NN model."""
    if not varies(X).all():  # `select` names a constant column only when there is no other
        return [0.0]
    scaled = standardised(X)
    sample = scaled[rows_of_each_class(y, max(EXPLAINED_ROWS_PER_CLASS, LEAST_EXPLAINED_ROWS // n_classes))]
    return np.abs(shapley_values(fit_knn(scaled, y, n_classes), sample, sample)).mean(axis=(0, 2)).tolist()


def _separation(values: np.ndarray, y: np.ndarray) -> float:
    """Rises with the Kruskal-Wallis statistic."""
    return float((np.bincount(y, rankdata(values)) ** 2 / np.bincount(y)).sum())
