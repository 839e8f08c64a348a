"""Boruta (Kursa and Rudnicki, 2010)."""

import math

import numpy as np
from scipy.special import bdtr
from sklearn.utils.validation import check_is_fitted

from faultlens.parameters import require_count, require_positive
from faultlens.rankers.base import Ranker, Seed, generator
from faultlens.rankers.forest import permutation_z_scores

REJECTED, TENTATIVE, CONFIRMED = range(3)
DECISIONS = np.array(["rejected", "tentative", "confirmed"])
LEAST_SHADOWS = 5


class Boruta(Ranker):
    """Finds every feature that matters more to a random forest than shuffled copies of the features do.

    The copies are called shadows. In each run, a feature scores a hit if its Z score beats the best shadow's.
    A binomial test of the hits confirms or rejects it. Rejected features leave the forest.

    Parameters
    ----------
    n_trees
        The trees that each run grows.
    max_runs
        What is undecided after this many runs stays tentative.
    alpha
        The level of the test, before it is corrected for the number of features.
    k
        How many features `transform` keeps. None keeps the confirmed ones.
    random_state
        The seed. The same seed gives the same result on any number of cores.

    Attributes
    ----------
    decisions_
        For each feature, `confirmed`, `tentative` or `rejected`.
    importances_
        Its median Z score.
    scores_
        Between 2 and 3 if it is confirmed, between 1 and 2 if tentative, and below 1 if rejected.
    ranking_
        The rank of each feature, with 1 for the best.
    history_, shadow_history_
        Every run's Z scores (NaN once rejected), and the lowest, mean and highest of its shadows.

    Examples
    --------
    >>> import numpy as np
    >>> y = np.arange(60) % 2
    >>> X = np.random.default_rng(0).normal(size=(60, 3)) + np.outer(y, [0, 3, 0])
    >>> Boruta(n_trees=50, random_state=0).fit(X, y).get_support(indices=True).tolist()
    [1]
    """

    def __init__(
        self,
        n_trees: int = 500,
        max_runs: int = 100,
        *,
        alpha: float = 0.01,
        k: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_trees = n_trees
        self.max_runs = max_runs
        self.alpha = alpha
        self.k = k
        self.random_state = random_state

    def _check_parameters(self) -> None:
        require_count(least=2, n_trees=self.n_trees)
        require_count(max_runs=self.max_runs)
        require_positive(below=0.5, alpha=self.alpha)

    def _score(self, X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rng = generator(self.random_state)
        n_features = X.shape[1]
        decisions, hits = np.full(n_features, TENTATIVE), np.zeros(n_features, dtype=int)
        history, shadow_history = np.full((self.max_runs, n_features), np.nan), np.empty((self.max_runs, 3))
        runs = 0
        while runs < self.max_runs and TENTATIVE in decisions:
            kept = decisions != REJECTED
            history[runs, kept], shadows = self._run(X.T[kept], y, rng)
            shadow_history[runs] = shadows.min(), shadows.mean(), shadows.max()
            hits += history[runs] > shadows.max()
            runs += 1
            undecided, level = decisions == TENTATIVE, self.alpha / n_features
            decisions[undecided & (bdtr(runs - hits, runs, 0.5) < level)] = CONFIRMED
            decisions[undecided & (bdtr(hits, runs, 0.5) < level)] = REJECTED

        importances = np.ma.median(np.ma.masked_invalid(history), axis=0).data
        self.decisions_ = DECISIONS[self._per_column(decisions, REJECTED)]
        self.importances_ = self._per_column(importances)
        self.history_, self.shadow_history_ = self._per_column(history[:runs], np.nan), shadow_history[:runs]
        return decisions + 0.5 + np.arctan(importances) / np.pi, hits

    def _run(self, values: np.ndarray, y: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
        """The Z scores of `values` (features, rows) and of their shadows."""
        shadows = rng.permuted(np.tile(values, (math.ceil(LEAST_SHADOWS / len(values)), 1)), axis=1)
        z_scores = permutation_z_scores(np.vstack([values, shadows]), y, self.n_trees, rng)
        return np.split(z_scores, [len(values)])

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self, "decisions_")
        return self.decisions_ == "confirmed" if self.k is None else super()._get_support_mask()
