"""Spectra in shaft orders, as heights over their own noise floor."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import fft

from faultlens.signals.arrays import OVERSAMPLING, decibels, running_median
from faultlens.signals.envelope import Envelopes
from faultlens.signals.spectra import SPECTRUM_REVOLUTIONS, Spectrum

# How far a line can lie from where its shaft's speed puts it, as a share of its order.
PLACE_ERROR = 0.001
# SciPy transforms four rows in about the time of one.
WINDOWS_AT_ONCE = 4
# The floor is the median over this many orders, or over this many independent bins if that is more.
FLOOR_ORDERS, FLOOR_BINS = 2, 40
ACROSS_A_LINE = np.linspace(-1, 1, 7)[:, None]


@dataclass(frozen=True, eq=False)
class OrderSpectra:
    """`power` has a row for each band. It is a multiple of the `floor`, and so 1 on average in noise.

    Lines are told apart if they lie `resolution` orders from each other. Each row is the mean of `averages`
    independent spectra.
    """

    power: np.ndarray
    floor: np.ndarray
    bins_per_order: float
    resolution: float
    averages: float = 1

    @property
    def orders(self) -> np.ndarray:
        return np.arange(self.power.shape[1]) / self.bins_per_order

    @property
    def top_order(self) -> float:
        return (self.power.shape[1] - 1) / self.bins_per_order

    @cached_property
    def heights_db(self) -> np.ndarray:
        """With one more bin, of height 0, that stands for every order beyond the spectrum."""
        heights = np.zeros((len(self.power), self.power.shape[1] + 1), self.power.dtype)
        heights[:, :-1] = decibels(self.power)
        return heights

    def at(self, orders: np.ndarray) -> np.ndarray:
        """The height of each band at these orders, in decibels."""
        return self.heights_db.take(self.bins(orders), axis=1)

    def bins(self, orders: np.ndarray) -> np.ndarray:
        return np.minimum(np.abs(orders) * self.bins_per_order + 0.5, self.power.shape[1]).astype(int)

    def merged(self) -> "OrderSpectra":
        """The mean of all bands, as one."""
        return self._merged

    @cached_property
    def _merged(self) -> "OrderSpectra":
        return replace(self, power=self.power.mean(axis=0, keepdims=True), floor=self.floor[-1:])

    @cached_property
    def tallest(self) -> "OrderSpectra":
        """At each order, the band in which the line is tallest, as one."""
        return replace(self, power=self.power.max(axis=0, keepdims=True), floor=self.floor[-1:])

    def rescaled(self, ratio: float) -> "OrderSpectra":
        """In the orders of a speed that is `ratio` times as high."""
        other = replace(self, bins_per_order=self.bins_per_order * ratio, resolution=self.resolution / ratio)
        vars(other)["heights_db"] = self.heights_db  # they are the same, and take a while
        return other

    def width(self, orders: np.ndarray | float) -> np.ndarray:
        """How far to each side of these orders a line may have its top."""
        return self.resolution / 2 + PLACE_ERROR * np.asarray(orders)

    def tops(self, lines: np.ndarray) -> np.ndarray:
        """For each band, the height of the lines that should be at these orders."""
        return self.at(lines + ACROSS_A_LINE * self.width(lines)).max(axis=1)


def envelope_orders(envelopes: Envelopes, rpm: float) -> OrderSpectra:
    """The envelope spectrum of each band. It is averaged only where a longer window would resolve no more."""
    revolutions, count = envelopes.duration_s * rpm / 60, envelopes.rows.shape[1]
    length = min(max(round(count * SPECTRUM_REVOLUTIONS / revolutions), 2), count)
    starts = np.linspace(0, count - length, math.ceil(2 * count / length - 1.25)).astype(int)
    padded = fft.next_fast_len(OVERSAMPLING * length, real=True)
    bins = max(int(envelopes.top_hz * envelopes.duration_s * padded / count), 1)
    power = np.zeros((len(envelopes.rows), bins), np.float32)
    every = np.lib.stride_tricks.sliding_window_view(envelopes.rows, length, axis=1)
    for first in range(0, len(starts), WINDOWS_AT_ONCE):
        windows = every[:, starts[first : first + WINDOWS_AT_ONCE]]
        lines = fft.rfft(windows - windows.mean(axis=-1, keepdims=True), padded)[..., :bins]
        power += (np.abs(lines) ** 2).sum(axis=1)
    power *= 2 / length**2 / len(starts)
    averages = count / length
    return _over_floor(power, revolutions * padded / count, averages / revolutions, averages)


def tone_orders(spectrum: Spectrum, rpm: float, top_order: float) -> OrderSpectra:
    """The spectrum itself, as one band."""
    bins_per_order = rpm / 60 / spectrum.frequencies_hz[1]
    amplitude = spectrum.amplitude[None, : int(top_order * bins_per_order) + 2]
    # The floor never lies more than 100 dB under the tallest line, where only rounding errors are left.
    power = (amplitude / (spectrum.amplitude.max() or 1)) ** 2 + 1e-10
    resolution = 2 * spectrum.resolution_hz * 60 / rpm  # a Hann taper doubles a line's width
    return _over_floor(power.astype(np.float32), bins_per_order, resolution, 1)


def _over_floor(power: np.ndarray, bins_per_order: float, resolution: float, averages: float) -> OrderSpectra:
    block = int(max(FLOOR_ORDERS * bins_per_order, FLOOR_BINS * OVERSAMPLING))
    floor = running_median(power, block)
    # The median of noise lies under its mean, and less so the more spectra are averaged.
    floor /= (1 - 1 / (9 * averages)) ** 3
    return OrderSpectra(power / floor, floor, bins_per_order, resolution, averages)
