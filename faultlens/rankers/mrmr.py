"""Minimum redundancy, maximum relevance (Peng, Long and Ding, 2005)."""

import numpy as np
from numba import njit
from scipy.special import entr

from faultlens.parameters import require_count
from faultlens.rankers.base import Ranker


class MRMR(Ranker):
    """Picks, one by one, the feature that tells most about the class and least repeats those picked before.

    Parameters
    ----------
    n_bins
        Information is counted on this many bins of equal frequency.
    k
        How many features `transform` keeps. None keeps all.

    Attributes
    ----------
    scores_
        They fall evenly in the order of picking.
    ranking_
        The rank of each feature, with 1 for the best.
    relevance_
        Each feature's information about the class, in nats.

    Examples
    --------
    >>> import numpy as np
    >>> y = np.arange(60) % 2
    >>> X = np.random.default_rng(0).normal(size=(60, 3)) + np.outer(y, [0, 3, 0])
    >>> MRMR(k=1).fit(X, y).get_support(indices=True).tolist()
    [1]
    """

    def __init__(self, n_bins: int = 5, *, k: int | None = 10) -> None:
        self.n_bins = n_bins
        self.k = k

    def _check_parameters(self) -> None:
        require_count(least=2, n_bins=self.n_bins)

    def _score(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        n_features = X.shape[1]
        information = _mutual_information(np.array([*(_binned(x, self.n_bins) for x in X.T), y], np.uint32))
        relevance = information[-1, :-1]
        self.relevance_ = self._per_column(relevance)

        scores, redundancy = np.zeros(n_features), np.zeros(n_features)
        for picked in range(n_features):
            # Rounded, so that the order of a sum cannot decide between equals.
            merit = np.round(relevance - redundancy / max(picked, 1), 12)
            best = np.argmax(np.where(scores > 0, -np.inf, merit))
            scores[best] = 1 - picked / n_features
            redundancy += information[best, :-1]
        return scores, scores


def _binned(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Equal values share a bin, and a column with few values keeps a bin for each."""
    ordered = np.sort(values)
    edges = ordered[1:][ordered[1:] > ordered[:-1]]
    if len(edges) >= n_bins:
        # An edge at the lowest value would divide nothing, so it moves to the next one.
        edges = np.maximum(ordered[np.arange(1, n_bins) * len(values) // n_bins], edges[0])
    return (values >= edges[:, None]).sum(axis=0, dtype=np.uint32)


def _mutual_information(codes: np.ndarray) -> np.ndarray:
    """Between every two variables of `codes` (variables, rows)."""
    n_variables, n_rows = codes.shape
    joint = np.zeros((n_variables, n_variables))
    _joint_entropies(codes, codes.max(axis=1) + 1, entr(np.arange(n_rows + 1) / n_rows), joint)
    return np.diag(joint) + np.diag(joint)[:, None] - joint


@njit(cache=True, nogil=True)
def _joint_entropies(
    codes: np.ndarray, levels: np.ndarray, entropy_of_count: np.ndarray, joint: np.ndarray
) -> None:
    for first in range(len(codes)):
        for second in range(first + 1):
            width = levels[second]
            counts = np.zeros(levels[first] * width, np.uint32)
            for row in range(codes.shape[1]):
                counts[codes[first, row] * width + codes[second, row]] += 1
            for count in counts:
                joint[first, second] += entropy_of_count[count]
            joint[second, first] = joint[first, second]
