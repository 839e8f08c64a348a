"""One outer fold: the whole procedure on its training rows, then the resulting model on its test rows."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from faultlens.diagnosis import Judgement
from faultlens.scores import balanced_mean
from faultlens.training.choice import choose, is_settled
from faultlens.training.examples import Examples
from faultlens.training.fit import fit_model
from faultlens.training.ranking import make_ranker, ranking_sample
from faultlens.training.search import Search, search
from faultlens.training.settings import SearchSettings


@dataclass(frozen=True, eq=False)
class Fold:
    split: str
    train: np.ndarray
    test: np.ndarray
    detailed: bool


@dataclass(frozen=True, eq=False)
class Details:
    """What the report tells of the search. Only the headline's folds give it."""

    pool_guesses: dict[str, np.ndarray]
    subset_sizes: pd.DataFrame
    picks: pd.DataFrame
    posterior: pd.DataFrame


@dataclass(frozen=True, eq=False)
class FoldResult:
    """`recordings` are in order of appearance."""

    features: list[str]
    windows: Judgement
    recordings: Judgement
    details: Details | None


def run_fold(examples: Examples, settings: SearchSettings, fold: Fold) -> FoldResult:
    known, unseen = examples[fold.train], examples[fold.test]
    table = dict(zip(examples.names, unseen.X.T, strict=True)) | {"recording": unseen.origins.recording}
    tried = search(known, fold.split, settings, None if fold.detailed else is_settled)
    model_of = cache(partial(fit_model, tried))
    model, details = model_of(choose(tried)), None
    if fold.detailed:
        guesses = {
            pool: model_of(choose(tried, pool)).judge(table, pooled=False).probabilities.argmax(axis=1)
            for pool in {each.pool for each in tried.candidates}
        }
        details = Details(guesses, _subset_sizes(tried), _picks(tried), _posterior(tried, settings))
    return FoldResult(list(model.features), model.judge(table, pooled=False), model.judge(table), details)


def _subset_sizes(tried: Search) -> pd.DataFrame:
    scores = balanced_mean(tried.probabilities.argmax(axis=2) == tried.y, tried.y)
    stability = list(map(tried.stability, range(len(scores))))
    return pd.DataFrame(map(vars, tried.candidates)).assign(balanced_accuracy=scores, stability=stability)


def _picks(tried: Search) -> pd.DataFrame:
    """Each feature's merit with each ranker: 1 for first place in all inner folds, 0 if in no subset."""
    names, longest = tried.examples.names, max(candidate.size for candidate in tried.candidates)
    # Sizes rise, so the last candidate of a ranker has its whole order.
    orders = {
        (each.pool, each.ranker): own for each, own in zip(tried.candidates, tried.fold_columns, strict=True)
    }
    rows = []
    for (pool, ranker), by_fold in orders.items():
        merits = np.zeros(len(names))
        for order in by_fold:
            merits[order] += (1 - np.arange(len(order)) / longest) / len(by_fold)
        rows += [(pool, ranker, names[column], merits[column]) for column in tried.pools[pool]]
    return pd.DataFrame(rows, columns=["pool", "ranker", "feature", "merit"])


def _posterior(tried: Search, settings: SearchSettings) -> pd.DataFrame:
    """The BLDC paper's relevance: the probability that a feature's weight comes from the slab."""
    sample, columns = ranking_sample(tried.whole.known), tried.pools["all"]
    ranker = make_ranker("spike_slab", replace(settings, inference="gibbs")).fit(
        sample.X[:, columns], sample.y
    )
    return pd.DataFrame(
        {"feature": np.array(sample.names)[columns], "probability": ranker.scores_, "rank": ranker.ranking_}
    )
