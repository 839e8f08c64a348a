"""ReliefF (Kononenko, 1994)."""

import numpy as np
from numba import njit

from faultlens.parameters import require_count
from faultlens.rankers.base import Ranker, unit_range

BLOCK_ROWS = 256  # few enough to stay in the processor's cache


class ReliefF(Ranker):
    """Rewards a feature that differs more to a row's neighbours of other classes than to those of its own.

    Every row is used, so nothing is random. Distances are Manhattan, on features scaled to their range.

    Parameters
    ----------
    n_neighbors
        The neighbours taken from each class, or all its rows if it has fewer. A class weighs as its share.
    k
        How many features `transform` keeps. None keeps all.

    Attributes
    ----------
    scores_
        Higher for better features.
    ranking_
        The rank of each feature, with 1 for the best.

    Examples
    --------
    >>> import numpy as np
    >>> y = np.arange(60) % 2
    >>> X = np.random.default_rng(0).normal(size=(60, 3)) + np.outer(y, [0, 3, 0])
    >>> ReliefF(k=1).fit(X, y).get_support(indices=True).tolist()
    [1]
    """

    def __init__(self, n_neighbors: int = 10, *, k: int | None = 10) -> None:
        self.n_neighbors = n_neighbors
        self.k = k

    def _check_parameters(self) -> None:
        require_count(n_neighbors=self.n_neighbors)

    def _score(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scaled = np.ascontiguousarray(unit_range(X))
        sizes = np.bincount(y)
        shape = (len(y), len(sizes), min(self.n_neighbors, sizes.max()))
        neighbours = np.full(shape, -1, dtype=np.int32)
        distances = np.full(shape[::-1], np.inf, dtype=np.float32)
        padded = np.pad(scaled.astype(np.float32), ((0, 0), (0, -X.shape[1] % 4)))
        for start in range(0, len(y), BLOCK_ROWS):
            block = padded[start : start + BLOCK_ROWS].T.copy()
            _find_neighbours(padded, y, start, block, neighbours, distances)

        # What one neighbour counts, by the class of the row and of the neighbour.
        weights = sizes / (len(y) - sizes[:, None]) / np.minimum(sizes, self.n_neighbors)
        np.fill_diagonal(weights, -1 / np.clip(sizes - 1, 1, self.n_neighbors))
        scores = np.zeros(X.shape[1])
        _add_differences(scaled, y, neighbours, weights / len(y), scores)
        return scores, scores


@njit(cache=True, nogil=True)
def _find_neighbours(
    X: np.ndarray, y: np.ndarray, start: int, block: np.ndarray, neighbours: np.ndarray, distances: np.ndarray
) -> None:
    """Measures the block of rows from `start` against all later rows, once for both rows of a pair.

    Each row keeps its nearest rows of every class in order; of equally near ones, the earlier.
    """
    last = neighbours.shape[2] - 1
    measured = np.empty(block.shape[1], np.float32)
    for later in range(start + 1, len(y)):
        _distances(X[later], block, measured)
        for earlier in range(start, min(start + len(measured), later)):
            distance = measured[earlier - start]
            for row, other in ((later, earlier), (earlier, later)):
                label = y[other]
                if distance < distances[last, label, row]:
                    place = last
                    while place > 0 and distance < distances[place - 1, label, row]:
                        distances[place, label, row] = distances[place - 1, label, row]
                        neighbours[row, label, place] = neighbours[row, label, place - 1]
                        place -= 1
                    distances[place, label, row] = distance
                    neighbours[row, label, place] = other


@njit(cache=True, nogil=True)
def _distances(x: np.ndarray, block: np.ndarray, measured: np.ndarray) -> None:
    """Four features at a time, so that the sums are written a quarter as often."""
    for row in range(len(measured)):
        measured[row] = 0
    for j in range(0, len(x), 4):
        a, b, c, d = x[j], x[j + 1], x[j + 2], x[j + 3]
        A, B, C, D = block[j], block[j + 1], block[j + 2], block[j + 3]
        for row in range(len(measured)):
            measured[row] += (abs(A[row] - a) + abs(B[row] - b)) + (abs(C[row] - c) + abs(D[row] - d))


@njit(cache=True, nogil=True)
def _add_differences(
    X: np.ndarray, y: np.ndarray, neighbours: np.ndarray, weights: np.ndarray, scores: np.ndarray
) -> None:
    for row in range(len(X)):
        for label in range(len(weights)):
            weight = weights[y[row], label]
            for place in range(neighbours.shape[2]):
                other = neighbours[row, label, place]
                if other >= 0:
                    for feature in range(X.shape[1]):
                        scores[feature] += weight * abs(X[row, feature] - X[other, feature])
