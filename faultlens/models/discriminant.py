"""Regularised discriminant analysis: each class is a bell-shaped cloud."""

from dataclasses import dataclass

import numpy as np

from faultlens.plain import Array

# Keeps a covariance invertible when standardised features are constant or repeat each other.
RIDGE = 1e-4
# Correlations estimated from a few assets are too sure of themselves, so they are shrunk a little.
SHRINK = 0.05
# At most half of a class's covariance is its own, and half of that at this many rows. The rest is shared.
OWN_SHARE = 0.5
ROWS_FOR_HALF = 5
# Degrees of freedom of Student's t: a new asset strays further than a Gaussian allows.
TAILS = 5


@dataclass(frozen=True, eq=False)
class Discriminant:
    """A fitted discriminant.

    Attributes
    ----------
    means
        Classes x features.
    whiteners
        For each class, the matrix that makes its cloud round.
    log_heights
        The logarithm of each cloud's density at its centre.
    """

    means: Array
    whiteners: Array
    log_heights: Array

    def probabilities(self, X: np.ndarray) -> np.ndarray:
        white = self.whiteners @ (X.T - self.means[:, :, None])
        distances = np.einsum("kpn,kpn->kn", white, white)
        return softmax(self.log_heights[:, None] + log_bell(distances, X.shape[1])).T


def fit_discriminant(X: np.ndarray, y: np.ndarray, n_classes: int) -> Discriminant:
    """Fits a Student-t cloud to each class, with a covariance that is partly shared.

    Parameters
    ----------
    X
        Standardised rows.
    y
        Their classes, numbered from 0.
    n_classes
        The number of classes. Some may have no rows.

    Returns
    -------
    Discriminant
        Its `probabilities(X)` gives rows x classes.
    """
    means, covariances, log_priors = class_clouds(X, y, n_classes)
    roots = np.linalg.cholesky(covariances)
    log_heights = log_priors - np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)
    return Discriminant(means, np.linalg.inv(roots), log_heights)


def class_clouds(X: np.ndarray, y: np.ndarray, n_classes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each class's mean, regularised covariance and log prior: equal for all classes that have rows."""
    members = np.eye(n_classes)[:, y]
    counts = members.sum(axis=1)
    means = members @ X / np.maximum(counts, 1)[:, None]
    residuals = X - means[y]
    own = (residuals.T * members[:, None, :]) @ residuals / np.maximum(counts - 1, 1)[:, None, None]
    shared = own.sum(axis=0) / max(np.count_nonzero(counts > 1), 1)
    own_shares = OWN_SHARE * np.maximum(counts - 1, 0) / (counts + ROWS_FOR_HALF - 2)
    covariances = shared + own_shares[:, None, None] * (own - shared)
    identity = np.eye(X.shape[1])
    covariances = (1 - SHRINK) * covariances + SHRINK * covariances * identity + RIDGE * identity
    return means, covariances, np.where(counts > 0, 0.0, -1e3)


def log_bell(squared_distances: np.ndarray, n_features: int) -> np.ndarray:
    return -(TAILS + n_features) / 2 * np.log1p(squared_distances / TAILS)


def softmax(scores: np.ndarray) -> np.ndarray:
    """Probabilities along the first axis."""
    heights = np.exp(scores - scores.max(axis=0))
    return heights / heights.sum(axis=0)
