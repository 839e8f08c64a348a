"""Logistic regression, one class against the rest."""

from dataclasses import dataclass

import numpy as np

from faultlens.plain import Array

MAX_NEWTON_STEPS = 50


@dataclass(frozen=True, eq=False)
class Logistic:
    """A fitted logistic regression.

    Attributes
    ----------
    weights
        Features x classes.
    intercepts
        One for each class.
    """

    weights: Array
    intercepts: Array

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        # With classes first in memory, sums over them are several times faster, here and for the caller.
        against_the_rest = _sigmoid(self.weights.T @ X.T + self.intercepts[:, None])
        return (against_the_rest / against_the_rest.sum(axis=0)).T


def fit_logistic(
    X: np.ndarray, y: np.ndarray, n_classes: int, balanced: bool = True, C: float = 1.0
) -> Logistic:
    """Fits logistic regression, one class against the rest, to the same optimum as scikit-learn.

    A search makes thousands of small fits, where scikit-learn's checks would cost more than the arithmetic.

    Parameters
    ----------
    X
        Standardised rows.
    y
        Their classes, numbered from 0.
    n_classes
        The number of classes. Some may have no rows.
    balanced
        Whether all classes weigh the same.
    C
        The inverse of the L2 penalty.

    Returns
    -------
    Logistic
        Its `probabilities(X)` gives rows x classes.
    """
    design = np.column_stack([X, np.ones(len(X))])
    targets = np.eye(n_classes)[:, y]
    row_weights = len(y) / (n_classes * np.bincount(y)[y]) if balanced else np.ones(len(y))
    # The intercept's tiny penalty keeps it finite for a class with no rows.
    penalty = np.append(np.full(X.shape[1], 1 / C), 1e-6)

    coefficients = np.zeros((n_classes, design.shape[1]))
    for _ in range(MAX_NEWTON_STEPS):
        fitted = _sigmoid(coefficients @ design.T)
        gradient = ((fitted - targets) * row_weights) @ design + penalty * coefficients
        curvature = (design.T * (fitted * (1 - fitted) * row_weights)[:, None, :]) @ design + np.diag(penalty)
        step = np.linalg.solve(curvature, gradient[:, :, None])[:, :, 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        coefficients -= step / np.maximum(1, longest / 4)  # a full step can overshoot on separable classes
        if longest.max() < 1e-3:  # convergence is quadratic, so the error left is near 1e-6
            break
    return Logistic(coefficients[:, :-1].T.copy(), coefficients[:, -1].copy())


def _sigmoid(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.clip(log_odds, -500, 500)))
