"""Reading heights, depths and distances off the envelope spectrum, for all candidates at once."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from faultlens.signals.combs import ROW
from faultlens.signals.lines import Lines
from faultlens.signals.orders import PLACE_ERROR
from faultlens.weighing.candidates import Candidate

HARMONICS = np.arange(1, 13)[:, None]


class Combs:
    """All candidates of one channel, each in the band that shows it best. Arrays have a column for each."""

    def __init__(self, lines: Lines, found: Sequence[Candidate]) -> None:
        self.lines, self.found, self.envelope = lines, found, lines.envelope
        self.orders = np.array([each.order for each in found])
        self.harmonics = HARMONICS * self.orders
        self.by_band = ROW.heights_db(self.envelope, self.orders)
        self.bands = np.array([each.band for each in found])
        self.strengths = self.by_band[self.bands, np.arange(len(found))]
        self.heights = self.at(self.harmonics)

    def at(self, orders: np.ndarray) -> np.ndarray:
        return self.envelope.heights_db[self.bands, self.envelope.bins(orders)]

    def sidebands(self, spacing: np.ndarray | float = 1, harmonics: slice = slice(4)) -> np.ndarray:
        """The orders at this spacing, to both sides of these harmonics."""
        return np.vstack([self.harmonics[harmonics] - spacing, self.harmonics[harmonics] + spacing])

    def beside(self, spacing: np.ndarray | float, harmonics: slice = slice(4)) -> np.ndarray:
        """The mean height of those `sidebands`."""
        return self.at(self.sidebands(spacing, harmonics)).mean(axis=0)

    def depth_db(self, orders: np.ndarray) -> np.ndarray:
        """How far these lines together make the envelope swing. Unlike a height, it ignores the length."""
        bins = self.envelope.bins(orders)
        floor = self.envelope.floor[self.bands, bins.clip(max=self.envelope.floor.shape[1] - 1)]
        excess = (10 ** (self.envelope.heights_db[self.bands, bins] / 10) - 1) * floor
        return 10 * np.log10(excess.sum(axis=0).clip(1e-5))

    def closeness(
        self, fundamentals: ArrayLike, most: float = np.inf, error: float = PLACE_ERROR
    ) -> np.ndarray:
        """1 on one of the first `most` multiples of any of these orders, and 0 far from them all."""
        steps = np.reshape(fundamentals, (-1, 1))
        nearest = np.rint(self.orders / steps).clip(1, most) * steps
        distances = (self.orders - nearest) / (self.envelope.resolution / 4 + error * self.orders)
        return (1 / (1 + distances**2)).max(axis=0, initial=0)

    def own_heights(self, rivals: np.ndarray) -> np.ndarray:
        """A line that lies on a rival's comb counts only as far as it tops that comb's next lines."""
        rivals = rivals[:, None, None]
        multiples = np.rint(self.harmonics / rivals).clip(1)
        is_on = np.abs(self.harmonics - multiples * rivals) < self.envelope.width(self.harmonics)
        # A rival that is one of its own harmonics explains nothing.
        is_on &= np.abs(rivals - np.rint(rivals / self.orders) * self.orders) > self.envelope.width(rivals)
        below = np.where(multiples > 1, multiples - 1, 3)
        theirs = np.minimum(self.at(below * rivals), self.at((multiples + 1) * rivals))
        return self.heights - (theirs * is_on).max(axis=0).clip(0, self.heights.clip(0))

    @cached_property
    def rivals(self) -> np.ndarray:
        """For each candidate, a row with the strength of every other in its band, without spikes."""
        return ROW.heights_db(self.lines.ringing, self.orders)[self.bands]

    def strongest(self, among: np.ndarray) -> np.ndarray:
        """The strongest of the `rivals` that `among` marks."""
        return np.where(among, self.rivals, 0).max(axis=1)

    @cached_property
    def cage(self) -> int:
        return int(np.argmax(np.where([each.part == "cage" for each in self.found], self.strengths, -np.inf)))
