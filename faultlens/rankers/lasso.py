"""Logistic regression with an L1 penalty (Tibshirani, 1996)."""

import numpy as np

from faultlens.parameters import require_positive
from faultlens.rankers.base import Ranker, standardised

TOLERANCE = 1e-3  # of the optimality conditions, as a share of the penalty
MAX_STEPS = 5000


class Lasso(Ranker):
    """Scores a feature by its mean absolute coefficient in a multinomial model with an L1 penalty.

    Features that the penalty sets to zero are ranked by how near they are to entering the model.

    Parameters
    ----------
    C
        The inverse of the penalty, as in scikit-learn.
    k
        How many features `transform` keeps. None keeps all.

    Attributes
    ----------
    scores_
        Higher for better features.
    ranking_
        The rank of each feature, with 1 for the best.
    coef_
        The coefficients, on standardised features. It has a row for each class, or one row for two classes.

    Examples
    --------
    >>> import numpy as np
    >>> y = np.arange(60) % 2
    >>> X = np.random.default_rng(0).normal(size=(60, 3)) + np.outer(y, [0, 3, 0])
    >>> Lasso(k=1).fit(X, y).get_support(indices=True).tolist()
    [1]
    """

    def __init__(self, C: float = 1.0, *, k: int | None = 10) -> None:
        self.C = C
        self.k = k

    def _check_parameters(self) -> None:
        require_positive(C=self.C)

    def _score(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        columns = np.vstack([np.ones(len(y)), standardised(X).T])
        members = (y == np.arange(len(self.classes_))[:, None]).astype(float)
        # Of two classes, the first is the reference and needs no coefficients.
        coefficients, slopes = _minimise(columns, members[1:] if len(members) == 2 else members, 1 / self.C)
        self.coef_ = self._per_column(coefficients[:, 1:])
        return np.abs(coefficients[:, 1:]).mean(axis=0), np.abs(slopes[:, 1:]).max(axis=0)


def _minimise(columns: np.ndarray, members: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients and the loss's slopes there, by accelerated proximal gradient with restarts."""
    penalties = np.r_[0, np.full(len(columns) - 1, penalty)]
    coefficients = ahead = np.zeros((len(members), len(columns)))
    step, since_restart = 1 / columns.size, 0
    loss, slopes = _loss(ahead, columns, members)
    for _ in range(MAX_STEPS):
        moved = ahead - step * slopes
        moved = np.sign(moved) * np.maximum(np.abs(moved) - step * penalties, 0)
        move = moved - ahead
        if np.abs(move).max() < TOLERANCE * penalty * step:
            break
        if _loss(moved, columns, members)[0] > loss + np.vdot(move, slopes + move / (2 * step)):
            step /= 2
            continue
        since_restart = 0 if np.vdot(move, moved - coefficients) < 0 else since_restart + 1
        ahead = moved + since_restart / (since_restart + 3) * (moved - coefficients)
        coefficients, step = moved, step * 1.1
        loss, slopes = _loss(ahead, columns, members)
    return moved, slopes


def _loss(coefficients: np.ndarray, columns: np.ndarray, members: np.ndarray) -> tuple[float, np.ndarray]:
    """The negative log-likelihood and its gradient."""
    margins = coefficients @ columns
    reference = 0.0 if len(members) == 1 else -np.inf
    top = margins.max(axis=0, initial=reference)
    odds = np.exp(margins - top)
    totals = odds.sum(axis=0) + np.exp(reference - top)
    loss = (np.log(totals) + top).sum() - np.vdot(margins, members)
    return float(loss), (odds / totals - members) @ columns.T
