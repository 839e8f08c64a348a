"""The votes of k nearest neighbours for every coalition of features, as Shapley values need them."""

import numpy as np
from numba import njit

from faultlens.models.neighbours import Neighbours

# Coalitions that differ only in the first features have nearly the same neighbours, so they form one block.
FIRST_FEATURES = 6
# Both stay ordinary floating-point numbers when a row's place is written into their last bits.
NEAR, FAR = 1e-300, 1e300


def coalition_votes(classifier: Neighbours, row: np.ndarray, background: np.ndarray) -> np.ndarray:
    """Votes per class, with a line for each background row within each coalition."""
    votes = np.zeros((2 ** len(row), len(background), classifier.votes.shape[1]))
    with_row, without = (classifier.rows - row) ** 2, (classifier.rows - background[:, None]) ** 2
    # With the likely neighbours first, most of the later rows are too far to need a look.
    orders = np.argsort((2 * np.minimum(with_row, without) + with_row + without) @ np.ones(len(row)), axis=1)
    place_mask = (1 << len(classifier.rows).bit_length()) - 1
    _vote(
        np.ascontiguousarray(with_row),
        np.ascontiguousarray(without),
        orders,
        classifier.votes,
        classifier.k,
        place_mask,
        votes,
    )
    return votes.reshape(-1, votes.shape[2])


@njit(cache=True, nogil=True)
def _distances(present: np.ndarray, absent: np.ndarray, start: int, stop: int, out: np.ndarray) -> None:
    """Training rows x coalitions of the features from `start` to `stop`."""
    for row in range(len(out)):
        out[row, 0] = NEAR
        for feature in range(start, stop):
            having, lacking = present[row, feature], absent[row, feature]
            half = np.uint64(1 << (feature - start))  # unsigned, so that the loop is vectorised
            for coalition in range(half):
                out[row, coalition + half] = out[row, coalition] + having
                out[row, coalition] += lacking


@njit(cache=True, nogil=True, fastmath=True)
def _vote(
    with_row: np.ndarray,
    without: np.ndarray,
    orders: np.ndarray,
    ballots: np.ndarray,
    k: int,
    place_mask: int,
    votes: np.ndarray,
) -> None:
    """Every inner loop runs over a block's coalitions without a branch, so that it is vectorised.

    The last few bits of a distance carry the training row's place.
    """
    n_rows, n_features = with_row.shape
    first = min(n_features, FIRST_FEATURES)
    width = 1 << first
    by_first, by_others = np.empty((n_rows, width)), np.empty((n_rows, len(votes) // width))
    distances, nearest = np.empty(width), np.empty((k, width))
    bits, places, furthest = distances.view(np.int64), nearest.view(np.int64), nearest[k - 1]
    for filler in range(len(without)):
        _distances(with_row, without[filler], 0, first, by_first)
        _distances(with_row, without[filler], first, n_features, by_others)
        for block in range(by_others.shape[1]):
            nearest.fill(FAR)
            for row in orders[filler]:
                rest, is_near = by_others[row, block], False
                for coalition in range(width):
                    is_near |= by_first[row, coalition] + rest < furthest[coalition]
                if not is_near:
                    continue
                for coalition in range(width):
                    distances[coalition] = by_first[row, coalition] + rest
                for coalition in range(width):
                    bits[coalition] = bits[coalition] & ~place_mask | row
                for rank in range(k):
                    for coalition in range(width):
                        old, new = nearest[rank, coalition], distances[coalition]
                        nearest[rank, coalition] = old if old < new else new
                        distances[coalition] = new if old < new else old
            for coalition in range(width):
                for rank in range(k):
                    place = places[rank, coalition] & place_mask
                    for label in range(ballots.shape[1]):
                        votes[block * width + coalition, filler, label] += ballots[place, label]
