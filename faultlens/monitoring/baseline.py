"""The readings that stand for a sensor's health, under one measuring set-up."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from faultlens.monitoring.indicators import Indicator
from faultlens.monitoring.limits import (
    IMPROVED_DB,
    LEAST_NEIGHBOURS,
    LEAST_RECORDINGS,
    LOOSE_PROBE_DB,
    MOST_DOUBT_DB,
    MOST_SPIKES,
    SPIKE_DB,
    START_DB,
    STOP_DB,
)
from faultlens.monitoring.observation import Sensor
from faultlens.monitoring.regression import Expectation, Regression, are_near

# By then the scatter is known to 4%.
MOST_RECORDINGS = 300
# Longer records average more. Lengths within a factor of two count as near.
DURATION_WEIGHT = 0.14


@dataclass(frozen=True)
class Condition:
    rpm: float | None
    load: float | None
    duration_s: float

    @property
    def stated(self) -> tuple[bool, bool]:
        return self.rpm is not None, self.load is not None


@dataclass(frozen=True)
class Sample:
    condition: Condition
    values_db: tuple[float, ...]
    featureless: bool = False

    @classmethod
    def of(cls, sensor: Sensor, condition: Condition) -> "Sample":
        return cls(condition, tuple(sensor.values_db.values()), sensor.featureless)


@dataclass
class Baseline:
    """Starts with the first readings of each condition, and grows to the older half of the history.

    A steady rise, however slow, ends up 5.2 standard deviations above its older half, so it is not absorbed.
    `names` are the indicators of each sample. `waiting` has the later readings, each with its number.
    `lower` has the last readings, while they are far below it.
    """

    names: tuple[str, ...]
    setup: str = ""
    unit: str | None = None
    rate_hz: float = 0
    members: list[Sample] = field(default_factory=list)
    waiting: list[tuple[int, Sample]] = field(default_factory=list)
    seen: int = 0
    lower: list[Sample] = field(default_factory=list)

    @classmethod
    def of(cls, sensor: Sensor) -> "Baseline":
        return cls(tuple(sensor.values_db), sensor.setup, sensor.unit, sensor.rate_hz)

    def emptied(self) -> "Baseline":
        return Baseline(self.names, self.setup, self.unit, self.rate_hz)

    @property
    def size(self) -> int:
        """Without the spikes."""
        return self._fitted[1] if len(self.members) >= LEAST_RECORDINGS else len(self.members)

    def expect(self, sample: Sample) -> Expectation | None:
        """None until it knows this condition well enough to judge it."""
        if self.size < LEAST_RECORDINGS:
            return None
        expected = self._expect(sample)
        is_sure = (expected.doubt_db <= np.maximum(expected.scatter_db, MOST_DOUBT_DB))[self._levels].all()
        can_judge = is_sure and expected.neighbours >= LEAST_NEIGHBOURS
        return expected if can_judge and not self._is_first_run(sample, expected) else None

    def is_far_weaker(self, sample: Sample) -> bool:
        """All levels are far below what this condition could give. A direct current shows it in its RMS."""
        levels = [where for feature in ("std", "rms") if (where := self._where(feature)).any()]
        # Grease lowers the acceleration alone, and balancing the velocity alone.
        levels = [where | self._where("velocity") for where in levels]
        # A meter's velocity alone may fall that far by balancing, but not to what a loose probe reads.
        if not levels and (np.array(sample.values_db)[self._where("velocity")] < LOOSE_PROBE_DB).any():
            levels = [self._levels]
        if not (self.members and levels):
            return False
        loudest_db = np.max([each.values_db for each in self.members], axis=0)
        if not any((sample.values_db < loudest_db - STOP_DB / 2)[where].all() for where in levels):
            return False  # which saves the fit
        expected = self._expect(sample)
        quiet = (
            sample.values_db
            < expected.mean_db - 2 * np.hypot(expected.doubt_db, expected.scatter_db) - STOP_DB
        )
        # A lone reading may itself have been a knock, unless only hiss follows it.
        is_sure = self._fitted[1] > 1 or (sample.featureless and not self._is_hiss())
        return is_sure and any(quiet[where].all() for where in levels)

    def are_alike(self, one: Condition, other: Condition) -> bool:
        return bool(are_near(self._place(one), self._place(other)))

    def learn(self, sample: Sample) -> None:
        self.seen += 1
        self._add([sample])

    def consider(self, sample: Sample, expected: Expectation, is_calm: bool) -> None:
        """Takes note of a judged reading. The baseline grows only while the sensor `is_calm`."""
        self.seen += 1
        if self._has_improved(sample, expected, is_calm):
            self.members, self.waiting, lower, self.lower = [], [], self.lower, []
            self.seen = len(lower)
            return self._add(lower)
        if len(self.members) + len(self.waiting) < 2 * MOST_RECORDINGS and not _is_spike(
            np.array(sample.values_db), expected
        ):
            self.waiting.append((self.seen, sample))
        # A tenth at a time, as each fit costs the cube of the size.
        batch = max(len(self.members) // 10, 1)
        is_due = len(self.waiting) >= batch and self.waiting[batch - 1][0] <= self.seen / 2
        if is_calm and is_due and len(self.members) < MOST_RECORDINGS:
            self._add([each for _, each in self.waiting[:batch]])
            del self.waiting[:batch]

    def _has_improved(self, sample: Sample, expected: Expectation, is_calm: bool) -> bool:
        """A machine that was bad at first, and then mended, must not keep its bad past as its measure."""
        falls_db = (expected.mean_db - sample.values_db)[self._levels | self._where("velocity")]
        is_lower = is_calm and falls_db.max() > IMPROVED_DB and not self.is_far_weaker(sample)
        self.lower = [*self.lower, sample] if is_lower else []
        return len(self.lower) >= LEAST_RECORDINGS

    def _add(self, samples: list[Sample]) -> None:
        self.members += samples
        for derived in ("_fitted", "_full_load"):
            vars(self).pop(derived, None)
        if self._where("std").any():
            places, values_db = self._arrays()
            running = _were_running(places, values_db[:, self._levels].max(axis=1))
            self.members = [each for each, kept in zip(self.members, running, strict=True) if kept]
            del self._full_load

    def _expect(self, sample: Sample) -> Expectation:
        return self._fitted[0].expect(self._place(sample.condition))

    def _is_first_run(self, sample: Sample, expected: Expectation) -> bool:
        """So far there was only a sensor's own hiss, and now there is a machine."""
        louder = (sample.values_db - expected.mean_db)[self._levels] > START_DB
        return bool(louder.all() and self._is_hiss() and not sample.featureless)

    def _is_hiss(self) -> bool:
        return sum(each.featureless for each in self.members) > len(self.members) / 2

    def _where(self, feature: str) -> np.ndarray:
        return np.array([Indicator.named(name).feature == feature for name in self.names])

    @cached_property
    def _levels(self) -> np.ndarray:
        """A waveform's overall levels. Of imported values, each is a level."""
        return self._where("std") | ~self._where("std").any()

    @cached_property
    def _full_load(self) -> float:
        return max([1e-9, *(abs(each.condition.load or 0) for each in self.members)])

    @cached_property
    def _fitted(self) -> tuple[Regression, int]:
        return _fit_without_spikes(*self._arrays())

    def _arrays(self) -> tuple[np.ndarray, np.ndarray]:
        places = np.array([self._place(each.condition) for each in self.members])
        return places, np.array([each.values_db for each in self.members])

    def _place(self, condition: Condition) -> np.ndarray:
        load = (condition.load or 0) / self._full_load
        return np.array(
            [math.log(condition.rpm or 1), load, DURATION_WEIGHT * math.log(condition.duration_s)]
        )


def _were_running(places: np.ndarray, levels_db: np.ndarray) -> np.ndarray:
    """A standstill at the very start shows only once several far louder recordings have followed."""
    louder = are_near(places[:, None], places) & (levels_db > levels_db[:, None] + START_DB)
    return louder.sum(axis=1) <= MOST_SPIKES


def _fit_without_spikes(places: np.ndarray, values_db: np.ndarray) -> tuple[Regression, int]:
    """All suspects are set aside before any is tested, as one spike would hide another."""
    kept = np.ones(len(places), dtype=bool)
    whole = rest = Regression(places, values_db)
    for _ in range(min(MOST_SPIKES, len(places) // 4)):
        oddness = (rest.surprises**2 * (np.abs(rest.residuals_db) > SPIKE_DB)).sum(axis=1)
        if oddness.any():
            kept[np.flatnonzero(kept)[oddness.argmax()]] = False
            rest = Regression(places[kept], values_db[kept])
    for suspect in np.flatnonzero(~kept):
        # The worst of many, against the best of the rest, has to be further out than a new recording.
        kept[suspect] = not _is_spike(values_db[suspect], rest.expect(places[suspect]), margins=2)
    return whole if kept.all() else Regression(places[kept], values_db[kept]), int(kept.sum())


def _is_spike(values_db: np.ndarray, expected: Expectation, margins: float = 1) -> bool:
    least_db = np.maximum(margins * expected.margin_db, SPIKE_DB)
    return bool((np.abs(values_db - expected.mean_db) > least_db).any())
