"""Families of harmonics (combs) in order spectra."""

from dataclasses import dataclass

import numpy as np

from faultlens.signals.orders import OrderSpectra

MOST_TRIALS = 6000


@dataclass(frozen=True)
class Pattern:
    """Which lines make a comb's height. The `ignored` tallest are left out: they may be another's."""

    harmonics: int
    ignored: int = 0
    has_sidebands: bool = False

    def lines(self, orders: np.ndarray, spacings: np.ndarray | float = 0) -> np.ndarray:
        """A row for each line, and a column for each of the fundamentals `orders`."""
        harmonics = np.arange(1, self.harmonics + 1)[:, None] * orders
        return (
            np.concatenate([harmonics - spacings, harmonics, harmonics + spacings])
            if self.has_sidebands
            else harmonics
        )

    def heights_db(
        self, spectra: OrderSpectra, orders: np.ndarray, spacings: np.ndarray | float = 0
    ) -> np.ndarray:
        """The mean height of the lines, for each band and fundamental."""
        heights = spectra.at(self.lines(orders, spacings))
        count = heights.shape[1] - self.ignored
        # Sums are in double precision, so that equal lines give equal heights in whatever order they come.
        if self.ignored > 1:
            return np.sort(heights, axis=1)[:, :count].sum(axis=1, dtype=float) / count
        total = heights.sum(axis=1, dtype=float)
        return (total - heights.max(axis=1) if self.ignored else total) / count


@dataclass(frozen=True)
class Comb:
    """`band` is the row of the spectra in which it stands tallest."""

    order: float
    height_db: float
    band: int


def find_comb(
    spectra: OrderSpectra,
    lowest: float,
    highest: float,
    pattern: Pattern,
    spacing: float = 0,
    slips: bool = False,
) -> Comb:
    """The tallest with a fundamental between two orders. A `spacing` that `slips` follows the fundamental."""
    # A step moves the last harmonic by one bin.
    steps = min(int((highest - lowest) * pattern.harmonics * spectra.bins_per_order), MOST_TRIALS)
    orders = lowest + np.arange(steps + 3) * ((highest - lowest) / (steps + 2))
    spacings = spacing * orders / ((lowest + highest) / 2) if slips else spacing
    heights = pattern.heights_db(spectra, orders, spacings)
    band, best = divmod(int(heights.argmax()), len(orders))
    return Comb(float(orders[best]), float(heights[band, best]), band)


def comb_near(spectra: OrderSpectra, order: float, tolerance: float, pattern: Pattern) -> Comb:
    return find_comb(spectra, order * (1 - tolerance), order * (1 + tolerance), pattern)


def sidebands_db(spectra: OrderSpectra, comb: Comb, spacing: float, harmonics: int = 3) -> float:
    """The mean height at `spacing` orders to either side of the comb's first lines."""
    lines = comb.order * np.arange(1, harmonics + 1)
    return float(spectra.at(np.append(lines - spacing, lines + spacing))[comb.band].mean())
