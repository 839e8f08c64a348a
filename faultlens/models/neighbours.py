"""k nearest neighbours."""

from dataclasses import dataclass

import numpy as np

from faultlens.plain import Array

SEARCH_FOLDS = 10
# Half a vote, shared by all classes, so that k agreeing neighbours are not reported as certainty.
PRIOR_VOTES = 0.5
ROWS_AT_ONCE = 2048


@dataclass(frozen=True, eq=False)
class Neighbours:
    """Fitted k nearest neighbours.

    Attributes
    ----------
    rows
        The distinct training rows. Equal rows are one neighbour, so their order decides nothing.
    votes
        Rows x classes.
    k
        The number of neighbours that vote.
    """

    rows: Array
    votes: Array
    k: int

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        pieces = (X[start : start + ROWS_AT_ONCE] for start in range(0, len(X), ROWS_AT_ONCE))
        nearest = np.concatenate([_nearest(squared_distances(piece, self.rows), self.k) for piece in pieces])
        return self.shares(self.votes[nearest].sum(axis=1))

    def shares(self, votes: np.ndarray) -> np.ndarray:
        n_classes = votes.shape[1]
        share = votes / (votes @ np.ones((n_classes, 1)))
        return (self.k * share + PRIOR_VOTES / n_classes) / (self.k + PRIOR_VOTES)


def fit_knn(X: np.ndarray, y: np.ndarray, n_classes: int, k: int | None = None) -> Neighbours:
    """Fits k nearest neighbours, with votes that make all classes weigh the same.

    Parameters
    ----------
    X
        Standardised rows.
    y
        Their classes, numbered from 0.
    n_classes
        The number of classes. Some may have no rows.
    k
        The number of neighbours. By default, the best in 10 folds.

    Returns
    -------
    Neighbours
        Its `probabilities(X)` gives rows x classes.
    """
    class_weights = 1 / np.maximum(np.bincount(y, minlength=n_classes), 1)
    order = np.lexsort(X.T)
    firsts = np.flatnonzero(np.append(True, np.diff(X[order], axis=0).any(axis=1)))
    votes = np.add.reduceat(np.diag(class_weights)[y[order]], firsts)
    return Neighbours(X[order[firsts]], votes, min(k or _best_k(X, y, class_weights), len(firsts)))


def squared_distances(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    distances = X @ (-2 * rows.T)
    distances += (rows**2).sum(axis=1)
    distances += (X**2).sum(axis=1)[:, None]
    return distances


def _nearest(distances: np.ndarray, k: int) -> np.ndarray:
    return np.argpartition(distances, k - 1, axis=1)[:, :k]


def _best_k(X: np.ndarray, y: np.ndarray, class_weights: np.ndarray) -> int:
    """The odd k up to the square root of N that is right most often in 10 folds; the least among equals."""
    largest = int(np.sqrt(len(y)))
    folds = np.empty(len(y), dtype=int)
    folds[np.argsort(y, kind="stable")] = np.arange(len(y)) % SEARCH_FOLDS
    distances = squared_distances(X, X)
    distances[folds[:, None] == folds] = np.inf
    nearest = _nearest(distances, largest)
    in_order = np.take_along_axis(nearest, np.take_along_axis(distances, nearest, 1).argsort(axis=1), 1)
    guesses = np.diag(class_weights)[y[in_order]].cumsum(axis=1)[:, ::2].argmax(axis=2)
    return 2 * int(np.argmax((class_weights[y] @ (guesses == y[:, None])).round(12))) + 1
