"""Envelope spectra: how the loudness of each frequency band repeats, in shaft orders.

Each window is whitened first (cepstral pre-whitening: every spectral line keeps its phase and gets unit
size). That removes the sensor's gain, the structure's resonances and steady tones, whose beats would pass for
modulation. The width of a band does not follow the sampling rate, so neither does the height of a line.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft

# The sidebands of three harmonics of a small bearing's fault fit on both sides of a resonance.
BAND_ORDERS = 50
# An impact lasts under a millisecond however slow the shaft, and a narrower band would smear it.
BAND_HZ = 1500
# Whitening would turn the jump between a window's two ends into an impact.
TAPERED_SHARE = 0.05
# Zero padding, so that a line between two bins loses less than half a decibel.
OVERSAMPLING = 3
FLOOR_ORDERS = 2
TINY = 1e-30


@dataclass(frozen=True, eq=False)
class EnvelopeSpectra:
    """Arrays of windows x bands x bins, each window the mean of `averages` independent ones.

    `power` is a multiple of the noise floor under it, and `floor` a multiple of the floor of steady noise.
    """

    power: np.ndarray
    floor: np.ndarray
    bins_per_order: float
    bands_hz: np.ndarray
    averages: float = 1

    @property
    def orders(self) -> np.ndarray:
        return np.arange(self.power.shape[-1]) / self.bins_per_order

    def bins(self, orders: np.ndarray) -> np.ndarray:
        return np.minimum(
            np.maximum(np.rint(orders * self.bins_per_order).astype(int), 0), self.power.shape[-1] - 1
        )


def decibels(ratio: np.ndarray) -> np.ndarray:
    """A dip below half the floor is chance, and must not cancel a line."""
    # NumPy's natural logarithm is several times faster than its decimal one.
    return np.log(np.maximum(ratio, 0.5)) * (10 / math.log(10))


def envelope_spectra(windows: np.ndarray, rate_hz: float, rpm: float, top_order: float) -> EnvelopeSpectra:
    """The squared-envelope spectra, up to `top_order`, of half-overlapping bands that cover each window."""
    duration_s = windows.shape[1] / rate_hz
    revolutions = duration_s * rpm / 60
    spectrum = whitened_spectrum(windows)

    across = round(rate_hz / 2 / max(BAND_HZ, max(BAND_ORDERS, 1.5 * top_order) * rpm / 60))
    width = max(spectrum.shape[1] // max(across, 2), 1)
    step = max(width // 2, 1)
    bands = np.lib.stride_tricks.sliding_window_view(spectrum, width, axis=1)[:, ::step]
    lows = step * np.arange(bands.shape[1])

    # A band holds no modulation faster than its width. Its envelope needs just the rate to avoid aliasing.
    kept = min(int(top_order * revolutions) + 2, width)
    length = fft.next_fast_len(width + kept, real=True)
    envelopes = squared_envelopes(bands, length)
    envelopes -= envelopes.mean(axis=-1, keepdims=True)
    lines = fft.rfft(envelopes, OVERSAMPLING * length)[..., : OVERSAMPLING * kept]
    power = lines.real**2 + lines.imag**2

    bins_per_order = OVERSAMPLING * revolutions
    floor = noise_floor(power, int(FLOOR_ORDERS * bins_per_order))
    power /= floor
    power[..., -1] = 1  # what is read for any order beyond the last
    # In steady noise, each pair of spectral lines at a bin's spacing adds 1 to its power.
    floor /= width - np.arange(power.shape[-1], dtype=np.float32) / OVERSAMPLING
    return EnvelopeSpectra(power, floor, bins_per_order, np.column_stack([lows, lows + width]) / duration_s)


def whitened_spectrum(windows: np.ndarray) -> np.ndarray:
    """The one-sided spectrum of each tapered row, with every line of size 1, in single precision."""
    spectrum = fft.rfft(faded(windows, TAPERED_SHARE))
    spectrum *= 1 / (np.abs(spectrum) + TINY)
    return spectrum


def normalised(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row without its mean and divided by its peak, in single precision; and the peaks.

    Transforms are much faster in single precision, and the scaling keeps any unit within its range.
    """
    centred = samples - samples.mean(axis=-1, keepdims=True, dtype=float)
    peaks = np.maximum(centred.max(axis=-1, keepdims=True), -centred.min(axis=-1, keepdims=True)) + TINY
    centred /= peaks
    return centred.astype(np.float32), peaks


def faded(samples: np.ndarray, share: float) -> np.ndarray:
    """`normalised`, with this share of each end faded. The jump between the ends would pass for an impact."""
    scaled, _ = normalised(samples)
    if count := int(share * scaled.shape[-1]):
        ramp = 1 - np.hanning(2 * count)
        scaled[..., -count:] *= ramp[:count]
        scaled[..., :count] *= ramp[count:]
    return scaled


def squared_envelopes(bands: np.ndarray, length: int) -> np.ndarray:
    """For slices of a whitened spectrum, the squared envelope at `length` instants, less the tapered ends."""
    cut = int(TAPERED_SHARE * length)
    analytic = fft.ifft(bands, length, norm="ortho")[..., cut : length - cut]
    return analytic.real**2 + analytic.imag**2


def noise_floor(power: np.ndarray, block: int) -> np.ndarray:
    """The mean power of the noise under the lines: medians of blocks of bins, joined by straight lines."""
    bins = power.shape[-1]
    count = max(bins // max(block, 1), 1)
    block = bins // count
    blocks = power[..., : count * block].reshape(*power.shape[:-1], count, block)
    # The power of noise is exponential, and its median is ln 2 of its mean.
    levels = np.sort(blocks, axis=-1)[..., block // 2] / np.float32(np.log(2))
    place = np.clip((np.arange(bins) + 0.5) / block - 0.5, 0, count - 1)
    shares = np.maximum(1 - np.abs(place - np.arange(count)[:, None]), 0).astype(np.float32)
    return levels @ shares + TINY
