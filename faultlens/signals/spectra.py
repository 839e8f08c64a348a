"""Spectra averaged over a whole recording, a few windows at a time so that memory does not grow with it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft

from faultlens.signals.arrays import OVERSAMPLING, normalised
from faultlens.signals.recording import Channel
from faultlens.signals.windows import HANN_BANDWIDTH

SAMPLES_AT_ONCE = 2**19
# Resolves the shaft's speed to a fraction of a percent.
SPECTRUM_REVOLUTIONS = 120
LONGEST_SPECTRUM = 2**21
# A speed that wanders spreads a line by this share of its frequency, to each side.
LINE_SPREAD = 0.005


@dataclass(frozen=True, eq=False)
class Spectrum:
    """`amplitude` is the RMS of a tone, in the channel's unit. Bins lie closer than `resolution_hz`."""

    frequencies_hz: np.ndarray
    amplitude: np.ndarray
    resolution_hz: float

    def rms(self, bins: np.ndarray | slice = slice(None)) -> float:
        bins_per_tone = HANN_BANDWIDTH * self.resolution_hz / self.frequencies_hz[1]
        return math.sqrt(np.sum(self.amplitude[bins] ** 2) / bins_per_tone)

    def near(self, lines_hz: ArrayLike) -> np.ndarray:
        """Which bins belong to the lines at these frequencies."""
        lines_hz = np.atleast_1d(lines_hz)
        reach_hz = 2 * self.resolution_hz + LINE_SPREAD * lines_hz
        bins = np.zeros(len(self.amplitude), bool)
        for low, high in np.searchsorted(self.frequencies_hz, [lines_hz - reach_hz, lines_hz + reach_hz]).T:
            bins[low:high] = True
        return bins

    def peak_hz(self, bins: np.ndarray) -> float:
        return float(self.frequencies_hz[(self.amplitude * bins).argmax()])


def mean_spectrum(channel: Channel, rpm: float | None) -> Spectrum:
    """Welch's average, over windows of at least a second."""
    duration_s = max(SPECTRUM_REVOLUTIONS * 60 / (rpm or math.inf), 1)
    length = min(_window_length(channel, duration_s), LONGEST_SPECTRUM)
    padded = OVERSAMPLING * length
    taper = np.sin(np.arange(length, dtype=np.float32) * (np.pi / length)) ** 2
    power, count = np.zeros(padded // 2 + 1), 0
    for windows in _windows(channel, length, step=length / 2):
        scaled, peaks = normalised(windows)
        scaled *= taper
        sizes = np.abs(fft.rfft(scaled, padded))
        for row, peak in zip(sizes, peaks, strict=True):
            power += row**2 * peak**2
        count += len(windows)
    power *= 2 / count / taper.sum(dtype=float) ** 2
    frequencies_hz = np.arange(len(power), dtype=float)
    frequencies_hz *= 1 / (padded * (1 / channel.rate_hz))
    return Spectrum(frequencies_hz, np.sqrt(power, out=power), channel.rate_hz / length)


def _window_length(channel: Channel, duration_s: float) -> int:
    return fft.prev_fast_len(
        round(min(max(duration_s * channel.rate_hz, 16), len(channel.samples))), real=True
    )


def _windows(channel: Channel, length: int, step: float) -> Iterator[np.ndarray]:
    """Windows spread evenly from the first sample to the last, about `step` apart."""
    last = len(channel.samples) - length
    starts = np.linspace(0, last, math.ceil(last / step - 0.25) + 1).astype(int)
    every = np.lib.stride_tricks.sliding_window_view(channel.samples, length)
    at_once = max(SAMPLES_AT_ONCE // length, 1)
    for first in range(0, len(starts), at_once):
        yield every[starts[first : first + at_once]]
