"""How loud each frequency band is from moment to moment, over a whole recording."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from faultlens.signals.envelope import TINY, faded
from faultlens.signals.recording import Channel

# Below this lie the shaft's own tones, and few housings ring.
LOWEST_HZ = 500
# An impact lasts under a millisecond, and a narrower band would smear it.
NARROWEST_HZ = 1000
# Narrower than a resonance, and wider than a tone.
FLOOR_HZ = 100
FADED_SHARE = 0.02
# Samples in a period of the highest order: enough to draw straight lines between them.
SAMPLES_PER_PERIOD = 4


@dataclass(frozen=True, eq=False)
class Demodulated:
    """`envelopes` has a row for each band. `tones` is the signal itself, up to the same order.

    Both hold nothing above `top_hz`. `levels_db` is the floor of the spectrum in each band.
    The last two bands share the top octave.
    """

    envelopes: np.ndarray
    tones: np.ndarray
    bands_hz: np.ndarray
    levels_db: np.ndarray
    duration_s: float
    top_hz: float


def demodulate(channel: Channel, rpm: float, top_order: float) -> Demodulated:
    length = fft.prev_fast_len(len(channel.samples), real=True)
    duration_s = length / channel.rate_hz
    spectrum = fft.rfft(faded(channel.samples[:length], FADED_SHARE))
    size = np.abs(spectrum)
    floor = running_median(size, max(round(FLOOR_HZ * duration_s), 16))
    # Tones are cut down to the floor, because their beats would pass for impacts. The floor keeps its shape,
    # so that the frequencies at which the housing rings count most.
    spread = spectrum * (floor / np.maximum(size, floor))

    top_hz = min(top_order * rpm / 60, channel.rate_hz / 4)
    kept = int(top_hz * duration_s) + 1
    count = fft.next_fast_len(SAMPLES_PER_PERIOD * kept, real=True)
    bands_hz = _bands_hz(channel.rate_hz / 2, top_hz)
    bands = [slice(*edges) for edges in (bands_hz * duration_s).astype(int)]
    lines = np.zeros((len(bands), count // 2 + 1), np.complex64)
    for row, band in zip(lines, bands, strict=True):
        own = _envelope_lines(spread[band], kept)
        row[: len(own)] = own
    return Demodulated(
        envelopes=fft.irfft(lines, count),
        tones=fft.irfft(spectrum[:kept], count),
        bands_hz=bands_hz,
        levels_db=np.array([20 * np.log10(np.sqrt(np.mean(floor[band] ** 2)) + TINY) for band in bands]),
        duration_s=duration_s,
        top_hz=top_hz,
    )


def block_medians(values: np.ndarray, block: int) -> np.ndarray:
    """Along the last axis, in blocks of equal length: `block` or a little more."""
    count = max(values.shape[-1] // max(block, 1), 1)
    block = values.shape[-1] // count
    blocks = values[..., : count * block].reshape(*values.shape[:-1], count, block)
    return np.partition(blocks, block // 2)[..., block // 2]


def running_median(values: np.ndarray, block: int) -> np.ndarray:
    """The medians of blocks along the last axis, joined by straight lines."""
    medians = block_medians(values, block)
    block = values.shape[-1] // medians.shape[-1]
    first = (block + 1) // 2
    shares = ((first + np.arange(block)) / block - 0.5).astype(values.dtype)
    between = medians[..., :-1, None] * (1 - shares) + medians[..., 1:, None] * shares
    last = first + between.shape[-2] * block
    floor = np.empty_like(values)
    floor[..., :first], floor[..., last:] = medians[..., :1], medians[..., -1:]
    floor[..., first:last] = between.reshape(*values.shape[:-1], -1)
    floor += TINY
    return floor


def _bands_hz(highest_hz: float, top_hz: float) -> np.ndarray:
    """Octaves that overlap by half. A band holds no modulation faster than its width."""
    narrowest_hz = min(max(NARROWEST_HZ, top_hz), highest_hz / 2)
    bands, low_hz = [], min(LOWEST_HZ, highest_hz / 4)
    while (high_hz := low_hz + max(low_hz, narrowest_hz)) < 0.9 * highest_hz:
        bands.append((low_hz, high_hz))
        low_hz = (low_hz + high_hz) / 2
    return np.array([*bands, *(highest_hz * np.array([(0.5, 1), (0.5, 0.7), (0.7, 0.9)]))])


def _envelope_lines(band: np.ndarray, kept: int) -> np.ndarray:
    analytic = fft.ifft(band, fft.next_fast_len(len(band) + kept, real=True))
    power = analytic.real**2 + analytic.imag**2
    # The logarithm keeps a few hard knocks or spikes from drowning many small impacts.
    envelope = np.log(1 + power / (np.median(power[::7]) + TINY))
    ends = int(FADED_SHARE * len(envelope)) + 1
    envelope -= envelope[ends:-ends].mean()
    envelope[:ends] = envelope[-ends:] = 0
    return fft.rfft(envelope, norm="forward")[:kept]
