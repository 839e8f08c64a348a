"""Which of the tried recipes becomes the model."""

from itertools import chain

import numpy as np
from scipy.special import stdtrit

from faultlens.scores import balanced_mean, log_likelihood, standard_error
from faultlens.training.search import Search

# The one recipe whose features are picked for its classifier, and on held-out groups.
USUAL_RECIPE = ("forward", "discriminant")
# With a dozen assets one standard error can be 15 points, which nobody would pay for a shorter list.
MOST_LOSS = 0.05
SIGNIFICANCE = 0.05
ROUNDING = 1e-9


def choose(search: Search, pool: str | None = None) -> int:
    """The smallest subset within one standard error of the best, then the steadiest, then the likeliest.

    Hits alone tie too often on few groups, so a subset must keep up in likelihood too. Within one recording,
    a single feature can score perfectly and still fail on the next. There, the largest such subset wins.
    """
    hits = _hits(search)
    likelihoods = log_likelihood(search.probabilities[:, np.arange(len(search.y)), search.y])
    accuracy, likelihood = balanced_mean(hits, search.y), balanced_mean(likelihoods, search.y)

    members = _members(search, pool or _narrowest_good_pool(search, hits))
    best = _leader(search, members, likelihood)
    entrants, best = _usual_unless_beaten(search, members, best, likelihoods)
    least_accuracy = max(_one_error_below(hits[best], search), accuracy[best] - MOST_LOSS)
    entrants = entrants[accuracy[entrants] >= least_accuracy]
    entrants = entrants[likelihood[entrants] >= _one_error_below(likelihoods[best], search)]

    def preference(index: int) -> tuple[int, float, float]:
        size = search.candidates[index].size * (-1 if search.split.cuts_recordings else 1)
        return size, -round(search.stability(index), 9), -round(likelihood[index], 9)

    all_give_up = search.gives_up_a_class(best)
    in_order = sorted(entrants.tolist(), key=preference)
    eligible = (index for index in in_order if all_give_up or not search.gives_up_a_class(index))
    first = next(eligible)
    # An unsteady ranker can pick well in every fold, yet badly from all the rows for the model to serve.
    keeps_promise = (
        index for index in chain([first], eligible) if search.training_recalls(index).mean() >= least_accuracy
    )
    return next(keeps_promise, first)


def _one_error_below(merits: np.ndarray, search: Search) -> float:
    # A flawless recipe has no spread, but one window's worth of difference still means nothing.
    error = max(standard_error(merits, search.y, search.groups), 1 / len(search.y))
    return float(balanced_mean(merits, search.y)) - error - ROUNDING


def _members(search: Search, pool: str) -> np.ndarray:
    return np.flatnonzero([candidate.pool == pool for candidate in search.candidates])


def _leader(search: Search, entrants: np.ndarray, merit: np.ndarray) -> int:
    """A recipe that misses a class on its own training rows is out, unless all do."""
    in_order = entrants[np.argsort(-merit[entrants], kind="stable")].tolist()
    return next((index for index in in_order if not search.gives_up_a_class(index)), in_order[0])


def _usual_unless_beaten(
    search: Search, entrants: np.ndarray, best: int, likelihoods: np.ndarray
) -> tuple[np.ndarray, int]:
    """Among two dozen recipes that tie, the winner is the luckiest, and does worse on the next machine."""
    recipes = [(search.candidates[index].ranker, search.candidates[index].classifier) for index in entrants]
    usual = entrants[[recipe == USUAL_RECIPE for recipe in recipes]]
    if not len(usual):
        return entrants, best
    likelihood = balanced_mean(likelihoods, search.y)
    best_usual = _leader(search, usual, likelihood)
    error = standard_error(likelihoods[best] - likelihoods[best_usual], search.y, search.groups)
    is_beaten = likelihood[best] - likelihood[best_usual] > error + ROUNDING
    is_out = search.gives_up_a_class(best_usual) and not search.gives_up_a_class(best)
    return (entrants, best) if is_beaten or is_out else (usual, best_usual)


def is_settled(search: Search) -> bool:
    """Whether the narrowest pool wins whatever the others score: even a flawless recipe would not beat it."""
    hits, pool = _hits(search), search.candidates[0].pool
    leader = _leader(search, _members(search, pool), balanced_mean(hits, search.y))
    return _keeps_up(search, leader, 1 - hits[leader])


def _hits(search: Search) -> np.ndarray:
    return (search.probabilities.argmax(axis=2) == search.y).astype(float)


def _narrowest_good_pool(search: Search, hits: np.ndarray) -> str:
    if is_settled(search):
        return search.candidates[0].pool
    accuracy = balanced_mean(hits, search.y)
    pools = dict.fromkeys(candidate.pool for candidate in search.candidates)
    leaders = {pool: _leader(search, _members(search, pool), accuracy) for pool in pools}
    best = max(leaders.values(), key=lambda index: accuracy[index])
    return next(pool for pool, own in leaders.items() if _keeps_up(search, own, hits[best] - hits[own]))


def _keeps_up(search: Search, leader: int, losses: np.ndarray) -> bool:
    """What a wider pool gains on one rig rarely travels, so it must lead by more than luck."""
    loss = balanced_mean(losses, search.y)
    if search.candidates[leader].pool == "coarse":  # a fine level may guess, since no verdict rests on it
        return bool(loss <= MOST_LOSS)
    recipes = len({(candidate.ranker, candidate.classifier) for candidate in search.candidates})
    freedom = max(len(set(zip(search.groups, search.y, strict=True))) - len(set(search.y)), 1)
    errors_allowed = 1 if search.gives_up_a_class(leader) else stdtrit(freedom, 1 - SIGNIFICANCE / recipes)
    return bool(loss <= errors_allowed * standard_error(losses, search.y, search.groups) + ROUNDING)
