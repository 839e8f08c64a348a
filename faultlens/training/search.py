"""Trying every recipe on held-out groups."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import product

import numpy as np

from faultlens.models import Discriminant, Logistic, Neighbours, fit_discriminant, fit_knn, fit_logistic
from faultlens.scores import jaccard_stability
from faultlens.splits import Split, split_rows
from faultlens.training.examples import Examples
from faultlens.training.pools import feature_pools
from faultlens.training.ranking import rank
from faultlens.training.settings import SearchSettings

# More windows of the same assets say little more about which recipe is best.
MOST_ROWS = 800


@dataclass(frozen=True)
class Candidate:
    pool: str
    ranker: str
    size: int
    classifier: str


@dataclass(frozen=True, eq=False)
class Attempt:
    """Recipes that learn from `known` and judge `unseen`. Each step is done once, when it is first needed."""

    known: Examples
    unseen: np.ndarray
    rank: Callable[[Examples, str, str], list[int]]
    _orders: dict[tuple[str, str], list[int]] = field(default_factory=dict)
    _tried: dict[tuple[frozenset[int], str, bool], np.ndarray] = field(default_factory=dict)

    def order(self, pool: str, ranker: str) -> list[int]:
        """Columns, best first."""
        if (pool, ranker) not in self._orders:
            self._orders[pool, ranker] = self.rank(self.known, pool, ranker)
        return self._orders[pool, ranker]

    def columns(self, candidate: Candidate) -> list[int]:
        return self.order(candidate.pool, candidate.ranker)[: candidate.size]

    def probabilities(self, candidate: Candidate) -> np.ndarray:
        columns, (X, unseen) = self.columns(candidate), self._standardised
        key = (frozenset(columns), candidate.classifier, _searches_k(candidate))  # rankers often agree
        if key not in self._tried:
            classifier = fit_classifier(candidate, X[:, columns], self.known.y, self.known.n_labels)
            self._tried[key] = self.known.classes.merge(classifier.probabilities(unseen[:, columns]))
        return self._tried[key]

    @cached_property
    def _standardised(self) -> tuple[np.ndarray, np.ndarray]:
        centre, scale = self.known.scaling()
        return (self.known.X - centre) / scale, (self.unseen - centre) / scale


@dataclass(frozen=True, eq=False)
class Search:
    """`probabilities` are candidates x held-out rows x classes; `y` and `groups` belong to those rows.

    `whole` learns from all of the sample that the folds share, and judges it too.
    """

    examples: Examples
    split: Split
    pools: dict[str, np.ndarray]
    candidates: list[Candidate]
    whole: Attempt
    fold_columns: list[list[list[int]]]  # by candidate and fold
    probabilities: np.ndarray
    y: np.ndarray
    groups: np.ndarray

    def training_recalls(self, index: int) -> np.ndarray:
        """How often a candidate finds each class in its own training rows."""
        y = self.examples.classes.codes(self.whole.known.y)
        hits = self.whole.probabilities(self.candidates[index]).argmax(axis=1) == y
        return np.array([hits[y == code].mean() for code in np.unique(y)])

    def gives_up_a_class(self, index: int) -> bool:
        """Whether it finds some class half as often as a guess."""
        recalls = self.training_recalls(index)
        return bool(recalls.min() <= 0.5 / len(recalls))

    def stability(self, index: int) -> float:
        return jaccard_stability([set(columns) for columns in self.fold_columns[index]])


def search(
    examples: Examples, split_name: str, settings: SearchSettings, is_settled: Callable[[Search], bool] | None
) -> Search:
    """The wider pools are most of the work. They are left out if the narrowest alone `is_settled`."""
    sample = examples.sample(max(MOST_ROWS, 20 * examples.n_labels))
    split = split_rows(sample.origins, split_name, settings.folds, settings.seed)
    # A class too small to hold out is scored on its own rows, or a recipe could ignore it at no cost.
    too_small = np.flatnonzero([split.units[label] is None for label in sample.y])
    sides = split.folds + ([(np.arange(len(sample.y)), too_small)] if len(too_small) else [])
    pools = feature_pools(sample, split.cuts_recordings)
    candidates = [
        Candidate(pool, ranker, size, classifier)
        for pool, ranker, classifier in product(pools, settings.rankers, settings.classifiers)
        for size in range(1, min(settings.max_features, len(pools[pool])) + 1)
        if size >= min(settings.min_features, len(pools["all"]))
    ]
    ranking = partial(_rank, pools, split_name, settings)
    folds = [Attempt(sample[train], sample.X[test], ranking) for train, test in sides]
    held_out = np.concatenate([test for _, test in sides])
    whole = Attempt(sample, sample.X, ranking)
    y, groups = sample.classes.codes(sample.y)[held_out], split.groups[held_out]

    def of(some: list[Candidate]) -> Search:
        columns = [[fold.columns(each) for fold in folds] for each in some]
        probabilities = np.array([np.vstack([fold.probabilities(each) for fold in folds]) for each in some])
        return Search(examples, split, pools, some, whole, columns, probabilities, y, groups)

    narrowest = of([each for each in candidates if each.pool == candidates[0].pool])
    is_all = len(narrowest.candidates) == len(candidates)
    return narrowest if is_all or (is_settled and is_settled(narrowest)) else of(candidates)


def _rank(
    pools: dict[str, np.ndarray],
    split: str,
    settings: SearchSettings,
    known: Examples,
    pool: str,
    ranker: str,
) -> list[int]:
    return rank(known, pools[pool], ranker, split, settings)


def fit_classifier(
    candidate: Candidate, X: np.ndarray, y: np.ndarray, n_labels: int
) -> Logistic | Discriminant | Neighbours:
    if candidate.classifier == "logistic":
        return fit_logistic(X, y, n_labels)
    if candidate.classifier == "discriminant":
        return fit_discriminant(X, y, n_labels)
    return fit_knn(X, y, n_labels, None if _searches_k(candidate) else int(np.sqrt(len(y) / n_labels)) | 1)


def _searches_k(candidate: Candidate) -> bool:
    """Only the bearing paper's recipe does. Its folds mix a recording's windows, which favours k = 1."""
    return candidate.ranker == "invariant" and candidate.classifier == "knn"
