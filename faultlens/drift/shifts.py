"""Tests for a shift of a feature, within class and condition, with one observation per group.

A group that training knew is compared with its own past. The others are ranked among the training groups.
Ranks and pairs cannot prove anything with only a few groups, so a large shift is also tested by its size.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from faultlens.drift.batches import Batches
from faultlens.drift.settings import DriftSettings

TESTS_PER_FEATURE = 3
FEWEST_GROUPS = 3
# A real shift lies within the margin this often, on each side.
CONFIDENCE = 0.9
# In standard deviations: a large shift, and how far from the others one group may pull the estimate.
LARGE = 3.0
PULL = 1.5
# A class's spread comes from its windows too, so it is known a little better than its few groups would allow.
WINDOW_FREEDOM = 2
# A class in which a feature hardly varies still gets this share of the feature's overall spread.
LEAST_SPREAD = 0.02


@dataclass(frozen=True, eq=False)
class Shift:
    """The typical value that training predicts, the one seen, and the `size` of the shift between them.

    The real shift may be larger by `margin`. `p_value` is corrected for the number of tests, and is 1 for a
    shift that is too small to matter. `groups` are the new groups that show most of the shift.
    """

    expected: float
    seen: float
    size: float
    margin: float
    p_value: float
    groups: pd.Index


class Comparison:
    """Some of the new `rows` beside training. With `any_condition`, only the class is held equal.

    A cell is a class at a condition, and a member is one group's rows in one cell.
    """

    def __init__(
        self, batches: Batches, rows: np.ndarray, settings: DriftSettings, any_condition: bool = False
    ) -> None:
        self._batches, self._rows, self._settings = batches, rows, settings
        columns = ["label", "group"] if any_condition else ["label", "condition", "group"]
        trained = batches.reference.places[columns]
        places = pd.concat([trained, batches.new.places.loc[rows, columns]], ignore_index=True)
        members = places.groupby(columns, sort=False).ngroup().to_numpy()
        self._trained, self._new = members[: len(trained)], members[len(trained) :]
        # These have an entry for each member.
        places = places.drop_duplicates()
        self._cell = places.groupby(columns[:-1], sort=False).ngroup().to_numpy()
        self._machine = places.groupby(columns[1:], sort=False).ngroup().to_numpy()
        self._label = pd.factorize(places["label"])[0]
        self._group, self._group_names = pd.factorize(places["group"])
        self._trained_groups_of_label = trained.groupby("label", sort=False)["group"].nunique().to_numpy()

    def shift(self, feature: str) -> Shift | None:
        """None if no row can be compared."""
        trained, new = self._batches.reference.values(feature), self._batches.new.values(feature)[self._rows]
        if np.isnan(new).all():
            return None
        members = len(self._cell)
        before, after = _means(self._trained, trained, members), _means(self._new, new, members)
        is_known = ~np.isnan(before)
        expected = np.where(is_known, before, _means(self._cell, before)[self._cell])
        spread = self._spread(trained, expected)
        changes = (after - expected) / spread
        is_seen = ~np.isnan(changes)
        if not is_seen.any():
            return None

        of_groups = _means(self._group, changes)
        size = _typical(of_groups)
        outcomes = [
            self._paired_test(before, after, np.where(is_known, changes, np.nan)),
            self._rank_test(before, after, np.where(is_known, np.nan, changes)),
            self._size_test(changes, of_groups),
        ]
        tests = TESTS_PER_FEATURE * len(self._batches.features)
        p_value, tested_size = min(
            (
                min(1.0, tests * each.p_value) if abs(each.size) >= self._settings.least_shift else 1.0,
                each.size,
            )
            for each in outcomes
        )
        if p_value < self._settings.false_alarm_rate:
            size = tested_size
        surest = min(outcomes, key=lambda each: each.margin)
        at_most = max(abs(surest.size), self._whatever_the_class(before, after, spread)) + surest.margin
        margin = max(at_most - abs(size), 0)
        showing = self._group_names[
            np.sign(size) * of_groups >= max(abs(size) / 2, self._settings.least_shift)
        ]
        return Shift(expected[is_seen].mean(), after[is_seen].mean(), size, margin, p_value, showing)

    def _spread(self, trained: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """For each member, the standard deviation of its class in training, at a fixed condition."""
        cells, labels = self._cell[self._trained], self._label[self._trained]
        squares = (trained - _means(cells, trained)[cells]) ** 2
        spread = np.sqrt(_means(labels, squares, self._label.max() + 1))[self._label]
        spread = np.maximum(spread, LEAST_SPREAD * trained.std())
        # A feature that was constant has no spread to measure by, and a change of it counts as far outside.
        return np.where(spread > 1e-9 * np.abs(expected), spread, np.inf)

    def _whatever_the_class(self, before: np.ndarray, after: np.ndarray, spread: np.ndarray) -> float:
        """How far the known groups moved from their own past, also those that now have another class.

        A shift can change the guessed classes, and so hide. A large change is taken for a real new fault.
        """
        changes = (after - _means(self._machine, before)[self._machine]) / spread
        of_groups = _present(_means(self._group, np.where(np.abs(changes) < 2 * LARGE, changes, np.nan)))
        return abs(_typical(of_groups)) if len(of_groups) >= FEWEST_GROUPS else 0.0

    def _paired_test(self, before: np.ndarray, after: np.ndarray, changes: np.ndarray) -> "_Outcome":
        """Student's t on each group's change: relative for a level, or the loudest machine alone counts."""
        tested = of_groups = _present(_means(self._group, changes))
        if (count := len(of_groups)) < 2:
            return _Outcome()
        pairs = ~np.isnan(changes)
        if (before[pairs] > 0).all() and (after[pairs] > 0).all():
            tested = _present(_means(self._group[pairs], np.log(after[pairs]) - np.log(before[pairs])))
        t = abs(tested.mean()) / max(tested.std(ddof=1) / np.sqrt(count), 1e-100)
        # Among many features, a few pairs agree closely on one by luck, so they are granted some scatter.
        t = min(t, abs(of_groups.mean()) * np.sqrt(count) / self._settings.least_shift)
        error = _pulled_in(of_groups).std(ddof=1) / np.sqrt(count)
        p_value = 2 * special.stdtr(count - 1, -t) if count >= FEWEST_GROUPS else 1.0
        return _Outcome(p_value, _typical(of_groups), special.stdtrit(count - 1, CONFIDENCE) * error)

    def _rank_test(self, before: np.ndarray, after: np.ndarray, changes: np.ndarray) -> "_Outcome":
        """A rank-sum test within cells, so that neither heavy tails nor the mix of cells matter."""
        new = np.flatnonzero(~np.isnan(changes))
        if not len(new):
            return _Outcome()
        trained = np.flatnonzero(~np.isnan(before) & np.isin(self._cell, self._cell[new]))
        cells = self._cell[np.concatenate([trained, new])]
        # One ranking of all, by cell and then by value, ranks within each cell.
        ranks = _ranks(cells * (len(cells) + 1) + _ranks(np.concatenate([before[trained], after[new]])))
        ranks -= _means(cells, ranks)[cells]
        ranks /= np.maximum(np.sqrt(_means(cells, ranks**2))[cells], 1e-100)
        old_scores = _present(_means(self._group[trained], ranks[: len(trained)]))
        new_scores = _present(_means(self._group[new], ranks[len(trained) :]))
        scores = np.concatenate([old_scores, new_scores])

        weight = len(new_scores) * len(old_scores) / len(scores)
        z = (new_scores - scores.mean()).sum() / max(np.sqrt(weight * scores.var(ddof=1)), 1e-100)
        margin = special.ndtri(CONFIDENCE) / np.sqrt(weight) if len(new_scores) > 1 else np.inf
        return _Outcome(2 * special.ndtr(-abs(z)), _typical(_means(self._group, changes)), margin)

    def _size_test(self, changes: np.ndarray, of_groups: np.ndarray) -> "_Outcome":
        """Student's t for each class, as if it had one new group, with the classes joined by Stouffer's z."""
        of_groups = _present(of_groups)
        if len(of_groups) < FEWEST_GROUPS or abs(np.median(of_groups)) < LARGE:
            return _Outcome()
        z = []
        for label, count in enumerate(self._trained_groups_of_label):
            if count > 1 and len(own := _present(changes[self._label == label])):
                t = np.median(own) * np.sqrt((count - 1) / (count + 1))
                z.append(
                    -np.sign(t)
                    * special.ndtri(max(special.stdtr(count - 1 + WINDOW_FREEDOM, -abs(t)), 1e-100))
                )
        return _Outcome(2 * special.ndtr(-abs(sum(z)) / np.sqrt(len(z) or 1)), _typical(of_groups))


@dataclass(frozen=True)
class _Outcome:
    p_value: float = 1.0
    size: float = 0.0
    margin: float = np.inf


def comparisons(batches: Batches, settings: DriftSettings) -> tuple[Comparison, Comparison]:
    """Of the rows at trained conditions, and of those outside them."""
    outside = batches.new.places["outside"].to_numpy()
    return (
        Comparison(batches, batches.compared, settings),
        Comparison(batches, outside, settings, any_condition=True),
    )


def _means(codes: np.ndarray, values: np.ndarray, count: int = 0) -> np.ndarray:
    """For each code, the mean of its values that are not NaN; NaN if it has none."""
    present = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.bincount(codes, np.where(present, values, 0), count) / np.bincount(codes, present, count)


def _ranks(values: np.ndarray) -> np.ndarray:
    """Equal values share their mean rank. SciPy's `rankdata` takes longer to import than a check to run."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (counts.cumsum() - (counts - 1) / 2)[places]


def _present(values: np.ndarray) -> np.ndarray:
    return values[~np.isnan(values)]


def _pulled_in(changes: np.ndarray) -> np.ndarray:
    """One odd machine is no shift of the plant."""
    middle = np.median(changes)
    return changes.clip(middle - PULL, middle + PULL)


def _typical(changes: np.ndarray) -> float:
    return float(_pulled_in(_present(changes)).mean())
