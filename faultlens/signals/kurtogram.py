"""The kurtogram: which frequency bands hold impacts."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from faultlens.signals.arrays import FADED_SHARE, TINY, faded
from faultlens.signals.recording import Channel

DIVISIONS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
MOST_SAMPLES = 2**20
# With fewer spectral lines in a band, its kurtosis is mostly chance.
LEAST_LINES = 64


@dataclass(frozen=True, eq=False)
class KurtogramRow:
    """Bands of one width, from 0 Hz to half the sampling rate. The kurtosis of noise is 0."""

    edges_hz: np.ndarray
    kurtosis: np.ndarray


def kurtogram(channel: Channel) -> list[KurtogramRow]:
    """Spectral kurtosis of the whitened signal in ever narrower bands, from its first million samples."""
    length = fft.prev_fast_len(min(len(channel.samples), MOST_SAMPLES), real=True)
    spectrum = fft.rfft(faded(channel.samples[:length]))
    spectrum /= np.abs(spectrum) + TINY
    rows = []
    for count in DIVISIONS:
        width = len(spectrum) // count
        if width >= LEAST_LINES:
            analytic = fft.ifft(spectrum[: count * width].reshape(count, width), fft.next_fast_len(width))
            ends = int(FADED_SHARE * width) + 1
            power = np.abs(analytic[:, ends:-ends]) ** 2
            kurtosis = (power**2).mean(axis=1) / (power.mean(axis=1) ** 2 + TINY) - 2
            rows.append(KurtogramRow(np.linspace(0, channel.rate_hz / 2, count + 1), kurtosis))
    return rows
