"""Families of harmonics (combs) in order spectra."""

import math
from dataclasses import dataclass

import numpy as np

from faultlens.signals.orders import OrderSpectra

MOST_TRIALS = 2000
SCANNED_HARMONICS = np.arange(1, 7)
# Fundamentals in a scan, for each bin of the spectrum.
STEPS_PER_BIN = 3
# Impacts ring a resonance or two, and other bands only add noise.
BEST_BANDS = 3
# How often noise alone may reach `noise_db`.
FALSE_ALARM = 1e-3


@dataclass(frozen=True)
class Pattern:
    """Which lines make a comb's height. The `ignored` tallest are left out: they may be another's."""

    harmonics: int
    ignored: int = 0

    def heights_db(self, spectra: OrderSpectra, orders: np.ndarray, spacing: float = 0) -> np.ndarray:
        """The mean height of the lines, and of sidebands at `spacing`, for each band and fundamental."""
        lines = np.arange(1, self.harmonics + 1)[:, None] * orders
        heights = spectra.at(np.concatenate([lines - spacing, lines, lines + spacing]) if spacing else lines)
        count = heights.shape[1] - self.ignored
        # Sums are in double precision, so that equal lines give equal heights in whatever order they come.
        if self.ignored > 1:
            return np.sort(heights, axis=1)[:, :count].sum(axis=1, dtype=float) / count
        total = heights.sum(axis=1, dtype=float)
        return (total - heights.max(axis=1) if self.ignored else total) / count


# A short impact gives a long row of harmonics, and a knock once in a turn a longer one.
ROW, KNOCK = Pattern(harmonics=8, ignored=1), Pattern(harmonics=16, ignored=9)
FIRST_THREE = Pattern(harmonics=3)


@dataclass(frozen=True)
class Comb:
    """`band` is the row of the spectra in which it stands tallest."""

    order: float
    height_db: float
    band: int


def comb_near(
    spectra: OrderSpectra, order: float, tolerance: float, pattern: Pattern, spacing: float = 0
) -> Comb:
    """The tallest whose fundamental lies within this share of `order`."""
    # A step moves the last harmonic by one bin.
    steps = min(int(tolerance * order * pattern.harmonics * spectra.bins_per_order) + 1, MOST_TRIALS // 2)
    orders = order * (1 + np.arange(-steps, steps + 1) * (tolerance / steps))
    heights = pattern.heights_db(spectra, orders, spacing)
    band, best = divmod(int(heights.argmax()), len(orders))
    return Comb(float(orders[best]), float(heights[band, best]), band)


def first_three_db(spectra: OrderSpectra, orders: np.ndarray, shift: np.ndarray | float = 0) -> np.ndarray:
    """For each fundamental, the mean height of three harmonics in the three bands that show them best.

    With `shift`, it is that of the lines so far to either side of them.
    """
    lines = np.arange(1, 4)[:, None] * orders
    bands = np.argsort(spectra.at(lines)[:-1].mean(axis=1), axis=0)[-BEST_BANDS:]
    heights = spectra.at(np.concatenate([lines - shift, lines + shift])).mean(axis=1)
    return np.take_along_axis(heights, bands, axis=0).mean(axis=0)


def noise_db(spectra: OrderSpectra, order: float) -> float:
    """What `first_three_db` can reach near this order in noise: a normal tail bound over all its choices."""
    bands = len(spectra.power) - 1
    choices = math.comb(bands, min(bands, BEST_BANDS)) * (1 + 0.15 * order * spectra.bins_per_order)
    scatter_db = 4.34 / math.sqrt((spectra.averages + 1) * BEST_BANDS * FIRST_THREE.harmonics)
    return scatter_db * math.sqrt(2 * math.log(choices / FALSE_ALARM))


@dataclass(frozen=True, eq=False)
class Scan:
    """The mean height of a comb at every fundamental, in a spectrum of one row."""

    spectrum: OrderSpectra
    orders: np.ndarray
    heights_db: np.ndarray

    @classmethod
    def of(cls, spectrum: OrderSpectra, highest: float, weights: np.ndarray) -> "Scan":
        step = 1 / (STEPS_PER_BIN * spectrum.bins_per_order)
        count = int(min(highest, spectrum.top_order) / step) + 3
        fine = np.repeat(spectrum.heights_db[0], STEPS_PER_BIN)[STEPS_PER_BIN // 2 :]
        heights = np.zeros(count, np.float32)
        for harmonic, weight in enumerate(weights / weights.sum(), 1):
            lines = fine[::harmonic][:count]
            heights[: len(lines)] += np.float32(weight) * lines
        return cls(spectrum, np.arange(count) * step, heights)

    def rescaled(self, ratio: float) -> "Scan":
        return Scan(self.spectrum.rescaled(ratio), self.orders / ratio, self.heights_db)

    def peaks(self, lowest: float, highest: float, most: int) -> np.ndarray:
        """The fundamentals of the tallest combs, the tallest first."""
        first, last = np.searchsorted(self.orders, [lowest, highest])
        heights = self.heights_db[first:last]
        tops = 1 + np.flatnonzero((heights[1:-1] > heights[:-2]) & (heights[1:-1] >= heights[2:]))
        if len(tops) > most:
            tops = tops[np.argpartition(-heights[tops], most)[:most]]
        return self.orders[first + tops[np.argsort(-heights[tops])]]

    def best_between(self, lowest: np.ndarray, highest: np.ndarray) -> np.ndarray:
        """For each range, the fundamental of its tallest comb."""
        edges = np.searchsorted(self.orders, [lowest, highest]).clip(max=len(self.orders) - 1)
        return self.orders[[first + self.heights_db[first : last + 1].argmax() for first, last in edges.T]]

    def families(self, lowest: float, highest: float, most: int) -> np.ndarray:
        """As `peaks`, but a comb gets nothing for the lines of the shaft, or of a comb before it."""
        orders = self.peaks(lowest, highest, 30 * most)
        if not len(orders):
            return orders
        lines = np.outer(orders, SCANNED_HARMONICS)
        heights, reach = self.spectrum.at(lines)[0], self.spectrum.width(lines)
        found: list[float] = []
        last = 1.0
        for _ in range(most):
            # Unlike the shaft's, the lines of a bearing or of spikes have skirts.
            within = np.minimum(2.5 * reach if found else reach, last / 8)
            heights[np.abs(lines - last * np.rint(lines / last)) < within] = 0
            last = orders[(heights.sum(axis=1) - heights.max(axis=1) / 2).argmax()]
            found.append(last)
        return np.array(found)
