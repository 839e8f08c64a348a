"""Spike-and-slab variable selection (George and McCulloch, 1993)."""

from faultlens.parameters import require_positive
from faultlens.rankers.base import Seed
from faultlens.rankers.bayesian import BayesianRanker, Inference
from faultlens.rankers.gibbs import Prior


class SpikeSlab(BayesianRanker):
    """Scores a feature by the posterior probability that its coefficient comes from the slab.

    Parameters
    ----------
    spike_sd, slab_sd
        The prior's standard deviation for a coefficient that does not matter, and for one that does.
    inclusion
        The prior probability that a feature matters.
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
    >>> SpikeSlab(k=1, random_state=0).fit(X, y).get_support(indices=True).tolist()
    [1]
    """

    def __init__(
        self,
        spike_sd: float = 0.1,
        slab_sd: float = 1.0,
        inclusion: float = 0.5,
        *,
        inference: Inference = "gibbs",
        draws: int | None = None,
        k: int | None = 10,
        random_state: Seed = None,
    ) -> None:
        self.spike_sd = spike_sd
        self.slab_sd = slab_sd
        self.inclusion = inclusion
        self.inference = inference
        self.draws = draws
        self.k = k
        self.random_state = random_state

    def _check_parameters(self) -> None:
        super()._check_parameters()
        require_positive(slab_sd=self.slab_sd)
        require_positive(below=self.slab_sd, spike_sd=self.spike_sd)
        require_positive(below=1, inclusion=self.inclusion)

    def _prior(self) -> Prior:
        return Prior(float(self.spike_sd) ** -2, float(self.slab_sd) ** -2, float(self.inclusion))
