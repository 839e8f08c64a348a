"""The hum of the mains, and electrical spikes, as a drive couples them into the sensor's cable.

An impact makes the housing ring, so it shows best in the bands where the spectrum is high. A spike is a few
samples wide. Its spectrum is flat, so it shows best in the top octave, where the housing is silent.
"""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from faultlens.signals.orders import OrderSpectra
from faultlens.signals.peaks import tallest_peaks
from faultlens.signals.recording import Channel

MAINS_HZ = (50.0, 60.0)
# As closely as grids hold their frequency.
MAINS_TOLERANCE = 0.002
FLAT_DB = 1.5
RINGING_DB = 1.0
# Noise seldom reaches this multiple of its floor in both halves of the top octave at once.
LEAST_POWER = 4
# Bins, to cover a line's top.
LINE_BINS = 5
# No housing passes all frequencies alike up to half this rate.
WIDE_RATE_HZ = 40_000
EVENTS, EVENT_SAMPLES = 60, 2**17
# Each difference of the samples lifts the top octave over the rest.
DIFFERENCES = 8
# Ringing has this many times the power in these samples after an event as in those before it.
RINGING_POWER, AFTER = 1.5, np.arange(4, 17)
# Noise alone makes about a fifth of them ring.
RINGING_SHARE = 0.5


def is_mains(frequency_hz: np.ndarray | float, within_hz: float = 0) -> np.ndarray:
    """Whether it is a multiple of either mains frequency."""
    ratios = np.array([np.divide(frequency_hz, hz) for hz in MAINS_HZ])
    return (np.abs(ratios - np.rint(ratios)) < MAINS_TOLERANCE * ratios + within_hz / MAINS_HZ[0]).any(axis=0)


def _rings(channel: Channel) -> bool:
    """Whether the signal is louder after its sharpest events than before them."""
    samples = channel.samples[:EVENT_SAMPLES].astype(float)
    top, power = np.abs(np.diff(samples, DIFFERENCES)), np.diff(samples)[DIFFERENCES // 2 :] ** 2
    reach = AFTER[-1]
    events = reach + tallest_peaks(top[reach:-reach], apart=2 * reach, most=EVENTS)[:, None]
    is_louder = power[events + AFTER].mean(axis=1) > RINGING_POWER * power[events - AFTER].mean(axis=1)
    return bool(np.count_nonzero(is_louder) > RINGING_SHARE * len(events))


def without_spikes(
    spectra: OrderSpectra, levels_db: np.ndarray, channel: Channel
) -> tuple[OrderSpectra, OrderSpectra | None]:
    """The spectra with the spikes' lines made floor, and those lines alone."""
    if np.ptp(levels_db[-2:]) > FLAT_DB:
        return spectra, None
    tops = ndimage.maximum_filter1d(spectra.power, LINE_BINS)
    silent, ringing = tops[-2:].min(axis=0), levels_db > levels_db[-2:].max() + RINGING_DB
    is_spike = (silent > LEAST_POWER) & (2 * silent > tops[ringing].max(axis=0, initial=0))
    is_spike &= spectra.orders > 0.2
    if not (silent[is_spike] > LEAST_POWER**3).any():
        return spectra, None
    # Hard impacts reach the top octave too. And where no band rings, the recorder may stop short of it.
    if _rings(channel) or not (ringing.any() or channel.rate_hz >= WIDE_RATE_HZ):
        return spectra, None
    power = np.where(is_spike, np.minimum(spectra.power, 1), spectra.power)
    return replace(spectra, power=power), replace(spectra, power=spectra.power[-1:] * is_spike)
