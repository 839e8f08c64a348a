"""The bearing paper's filter against features that say the same thing."""

from collections.abc import Iterable

import numpy as np
from scipy.stats import rankdata

from faultlens.rankers.base import standardised, varies


def spearman_correlations(X: np.ndarray) -> np.ndarray:
    """Between all columns. A constant column correlates with nothing."""
    ranks, varying = np.zeros(X.shape), varies(X)
    ranks[:, varying] = standardised(rankdata(X[:, varying], axis=0))
    return ranks.T @ ranks / len(X)


def spearman_filter(X: np.ndarray, ranked: Iterable[int], limit: float = 0.9) -> list[int]:
    """Drops each feature that repeats a better one.

    Parameters
    ----------
    X
        Rows x features.
    ranked
        The numbers of the columns to consider, best first.
    limit
        A column is dropped if its rank correlation with a kept one is beyond this.

    Returns
    -------
    list of int
        The columns that are kept, in the same order.
    """
    return list(dict.fromkeys(stand_ins(X, ranked, limit).values()))


def stand_ins(X: np.ndarray, ranked: Iterable[int], limit: float) -> dict[int, int]:
    """For each ranked column, the best kept one that correlates with it beyond `limit`, or else itself."""
    alike = np.abs(spearman_correlations(np.asarray(X, dtype=float))) > limit
    found: dict[int, int] = {}
    for column in map(int, ranked):
        found[column] = next((kept for kept in found.values() if alike[column, kept]), column)
    return found
