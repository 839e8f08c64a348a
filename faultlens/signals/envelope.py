"""The envelope analysis: how loud each frequency band is from moment to moment."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from faultlens.signals.arrays import FADED_SHARE, TINY, decibels, faded, in_blocks, middle, running_median
from faultlens.signals.recording import Channel

# Below this lie the shaft's own tones, and few housings ring.
LOWEST_HZ = 500
# An impact lasts under a millisecond, and a narrower band would smear it.
NARROWEST_HZ = 1000
# Narrower than a resonance, and wider than a tone.
FLOOR_HZ = 100
# However slow the shaft is said to be, the envelopes reach the pulses of the mains and of a rectifier.
LEAST_TOP_HZ = 400
# Samples in a period of the highest order: enough to draw straight lines between them.
SAMPLES_PER_PERIOD = 4
# Impacts without a rhythm raise the envelope's floor at both. Bursts of them raise the first more.
SLOW_ORDERS, FAST_ORDERS = (0.2, 2), (4, 16)


@dataclass(frozen=True, eq=False)
class Bands:
    """An entry for each band. The last is the mean of the others.

    `level_db` is the height of the spectrum's floor, and `roughness_db` how far that floor goes up and down:
    a housing's is rough, and that of a sensor's own noise is flat. The rest is over that of steady noise:
    the envelope's kurtosis, and the floor of its spectrum at `SLOW_ORDERS` and at `FAST_ORDERS`.
    """

    edges_hz: np.ndarray
    level_db: np.ndarray
    roughness_db: np.ndarray
    kurtosis_db: np.ndarray
    slow_db: np.ndarray
    fast_db: np.ndarray


@dataclass(frozen=True, eq=False)
class Envelopes:
    """`rows` has one for each band. `tones` is the signal itself. Both hold nothing above `top_hz`."""

    rows: np.ndarray
    tones: np.ndarray
    bands: Bands
    duration_s: float
    top_hz: float


def demodulate(channel: Channel, rpm: float, top_order: float) -> Envelopes:
    length = fft.prev_fast_len(len(channel.samples), real=True)
    duration_s = length / channel.rate_hz
    spectrum = fft.rfft(faded(channel.samples[:length]))
    size = np.abs(spectrum)
    block = max(round(FLOOR_HZ * duration_s), 16)
    floor = running_median(size, block)
    # Tones are cut down to the floor, because their beats would pass for impacts. The floor keeps its shape,
    # so that the frequencies at which the housing rings count most.
    spread = spectrum * (floor / np.maximum(size, floor))

    top_hz = min(max(top_order * rpm / 60, LEAST_TOP_HZ), channel.rate_hz / 4)
    kept = int(top_hz * duration_s) + 1
    count = fft.next_fast_len(SAMPLES_PER_PERIOD * kept, real=True)
    edges_hz = _edges_hz(channel.rate_hz / 2, top_hz)
    lines = np.zeros((len(edges_hz) + 1, count // 2 + 1), np.complex64)
    described = []
    for row, (low, high) in zip(lines, (edges_hz * duration_s).astype(int), strict=False):
        own_floor = floor[low : high + 1 : block // 4]
        power = _power(spread[low : high + 1] / own_floor.max(), kept)
        own = _lines(power)[:kept]
        row[: len(own)] = own
        described.append(
            (*_shape_db(own_floor), *_unrest_db(power, own_floor, duration_s * rpm / 60, high - low))
        )
    lines[-1] = lines[:-1].mean(axis=0)
    whole_hz = [edges_hz.min(), edges_hz.max()]
    bands = Bands(np.vstack([edges_hz, whole_hz]), *np.vstack([described, np.mean(described, axis=0)]).T)
    return Envelopes(
        fft.irfft(lines, count, norm="forward"), fft.irfft(spectrum[:kept], count), bands, duration_s, top_hz
    )


def _edges_hz(highest_hz: float, top_hz: float) -> np.ndarray:
    """Octaves that overlap by half. A band holds no modulation faster than its width."""
    narrowest_hz = min(max(NARROWEST_HZ, top_hz), highest_hz / 2)
    bands, low_hz = [], min(LOWEST_HZ, highest_hz / 8)
    while (high_hz := low_hz + max(low_hz, narrowest_hz)) < 0.9 * highest_hz:
        bands.append((low_hz, high_hz))
        low_hz = (low_hz + high_hz) / 2
    # The last stays under the edge of a recorder's filter.
    return np.array([*bands, (0.5 * highest_hz, highest_hz), (0.65 * highest_hz, 0.85 * highest_hz)])


def _power(band: np.ndarray, kept: int) -> np.ndarray:
    """The squared envelope, as a multiple of its median."""
    analytic = fft.ifft(band, fft.next_fast_len(len(band) + kept, real=True))
    power = analytic.real**2 + analytic.imag**2
    power /= max(middle(power[::7]), 1e-9 * power.max(), TINY)
    return power


def _lines(power: np.ndarray) -> np.ndarray:
    # The logarithm keeps a few hard knocks or spikes from drowning many small impacts.
    envelope = np.log(1 + power)
    ends = int(FADED_SHARE * len(envelope)) + 1
    envelope -= envelope[ends:-ends].mean()
    envelope[:ends] = envelope[-ends:] = 0
    return fft.rfft(envelope, norm="forward")


def _shape_db(floor: np.ndarray) -> tuple[float, float]:
    heights_db = 20 * np.log10(floor)
    return float(heights_db.mean()), float(heights_db.std())


def _unrest_db(power: np.ndarray, floor: np.ndarray, revolutions: float, width: int) -> np.ndarray:
    """The kurtosis of a squared envelope, and the floors of its spectrum."""
    mean = power.mean() + TINY
    kurtosis = np.vdot(power, power) / len(power) / mean / mean / 2
    coarse = in_blocks(power, int(len(power) / (SAMPLES_PER_PERIOD * FAST_ORDERS[1] * revolutions)))
    lines = (
        np.abs(
            fft.rfft(
                coarse @ np.full(coarse.shape[1], 1 / coarse.shape[1] / mean, np.float32), norm="forward"
            )
        )
        ** 2
    )
    # What a bin holds in steady noise of this band's shape. The median of such bins is ln 2 of their mean.
    shape = (floor / floor.max()) ** 2
    steady = np.log(2) * np.mean(shape**2) / shape.mean() ** 2 / max(width, 1)
    floors = []
    for lowest, highest in (SLOW_ORDERS, FAST_ORDERS):
        first = min(int(lowest * revolutions) + 1, len(lines) - 1)
        floors.append(middle(lines[first : max(int(highest * revolutions), first) + 1]) / steady)
    return decibels(np.array([kurtosis, *floors]))
