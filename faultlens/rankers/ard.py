"""Automatic relevance determination (MacKay, 1994; Neal, 1996)."""

from faultlens.parameters import require_positive
from faultlens.rankers.base import Seed
from faultlens.rankers.bayesian import BayesianRanker, Inference
from faultlens.rankers.gibbs import Prior


class ARD(BayesianRanker):
    """Scores a feature by the posterior probability that its coefficient's size exceeds `threshold`.

    Parameters
    ----------
    shape, rate
        Each coefficient is normal about 0, with a precision of its own that is Gamma(`shape`, `rate`).
    threshold
        The size from which a coefficient matters, on standardised features.
    inference
        `gibbs`, `advi` or `nuts`. The last two use PyMC and are far slower.
    draws
        How many draws are kept. With None, Gibbs sampling goes on until every score's error is below 0.0125.
    k
        How many features `transform` keeps. None keeps all.
    random_state
        The seed. The same seed gives the same result on any number of cores.

    Attributes
    ----------
    scores_, score_errors_
        That probability for each feature, and its Monte Carlo standard error.
    ranking_
        The rank of each feature, with 1 for the best.
    coef_
        The posterior mean of the coefficients. It has a row for each class, or one row for two classes.
    n_draws_
        The number of draws that it took.

    Examples
    --------
    >>> import numpy as np
    >>> y = np.arange(60) % 2
    >>> X = np.random.default_rng(0).normal(size=(60, 3)) + np.outer(y, [0, 3, 0])
    >>> ARD(k=1, random_state=0).fit(X, y).get_support(indices=True).tolist()
    [1]
    """

    def __init__(
        self,
        shape: float = 1.0,
        rate: float = 1.0,
        threshold: float = 0.1,
        *,
        inference: Inference = "gibbs",
        draws: int | None = None,
        k: int | None = 10,
        random_state: Seed = None,
    ) -> None:
        self.shape = shape
        self.rate = rate
        self.threshold = threshold
        self.inference = inference
        self.draws = draws
        self.k = k
        self.random_state = random_state

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_positive(shape=self.shape, rate=self.rate, threshold=self.threshold)

    def _prior(self) -> Prior:
        return Prior(shape=float(self.shape), rate=float(self.rate), threshold=float(self.threshold))
