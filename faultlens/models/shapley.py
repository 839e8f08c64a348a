"""Shapley values: each feature's fair share of a prediction."""

from collections.abc import Callable
from functools import cache
from math import comb
from typing import Protocol

import numpy as np

from faultlens.models.neighbours import Neighbours

# Exact values need every coalition of features: 4,096 at this size.
MOST_EXACT_FEATURES = 12
SAMPLED_ORDERS = 128


class Classifier(Protocol):
    """What `shapley_values` can explain: anything whose `probabilities(X)` gives rows x classes."""

    def probabilities(self, X: np.ndarray) -> np.ndarray: ...


def shapley_values(
    classifier: Classifier,
    rows: np.ndarray,
    background: np.ndarray,
    adjust: Callable[[np.ndarray], np.ndarray] = np.asarray,
    weights: np.ndarray | None = None,
) -> np.ndarray:
    """Each feature's share of each prediction: exact up to 12 features, and estimated beyond.

    Parameters
    ----------
    classifier
        Anything with `probabilities(X)`.
    rows
        The rows to explain.
    background
        Rows that give a feature its values while it is left out.
    adjust
        Maps the classifier's probabilities to the ones that are explained.
    weights
        One for each row of the background, with a sum of 1. By default they are equal.

    Returns
    -------
    numpy.ndarray
        Rows x features x classes. A row's values add up to its probabilities less the background's mean.
    """
    n_features = rows.shape[1]
    is_exact = n_features <= MOST_EXACT_FEATURES
    present, credits = (_coalitions if is_exact else _sampled_coalitions)(n_features)
    weights = np.full(len(background), 1 / len(background)) if weights is None else weights
    values = []
    for row in rows:
        if is_exact and isinstance(classifier, Neighbours):
            from faultlens.models.coalition_votes import coalition_votes

            probabilities = classifier.shares(coalition_votes(classifier, row, background))
            # Equally near rows may be taken in another order there, and the values must add up all the same.
            probabilities[: len(background)] = classifier.probabilities(background)
            probabilities[-len(background) :] = classifier.probabilities(row[None])
        else:
            mixed = np.where(present.T[:, :, None], row[:, None, None], background.T[:, None])
            probabilities = classifier.probabilities(mixed.reshape(n_features, -1).T)
        worth = adjust(probabilities).T.reshape(-1, len(present), len(background)) @ weights
        values.append(credits @ worth.T)
    return np.array(values)


@cache
def _coalitions(n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """Who is in each coalition (feature j is bit j), and the weight of its worth in each feature's value."""
    present = (np.arange(2**n_features)[:, None] >> np.arange(n_features) & 1).astype(bool)
    by_others = np.array([1 / (n_features * comb(n_features - 1, others)) for others in range(n_features)])
    others = present.sum(axis=1, keepdims=True) - present
    return present, (np.where(present, 1, -1) * by_others[others]).T


@cache
def _sampled_coalitions(n_features: int) -> tuple[np.ndarray, np.ndarray]:
    """Likewise, for features that join in some random orders and in the reverse of each."""
    places = np.random.default_rng(0).random((SAMPLED_ORDERS // 2, n_features)).argsort(axis=1)
    places = np.vstack([places, n_features - 1 - places])[:, None]
    sizes = np.arange(n_features + 1)[:, None]
    credits = ((sizes == places + 1).astype(float) - (sizes == places)) / SAMPLED_ORDERS
    return (places < sizes).reshape(-1, n_features), credits.reshape(-1, n_features).T
