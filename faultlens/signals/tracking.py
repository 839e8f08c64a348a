"""Following a changing speed in the signal itself.

Every line of a machine moves with its speed, so the right course is the one that makes the lines sharpest.
No line needs to be known as the shaft's: the stated mean speed gives the scale.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import fft, ndimage

from faultlens.signals.angle import Rotation
from faultlens.signals.arrays import TINY
from faultlens.signals.envelope import SAMPLES_PER_PERIOD, Envelopes

TOP_ORDER = 24
LOWEST_ORDER = 0.4
# The speed is taken to change evenly within a block of this many revolutions, by one of these shares.
ROUNDS = ((20, 1), (60, 0.3))
CHANGES = np.sinh(np.linspace(-2.6, 2.6, 41)) / 12
PROBES = 6
# Noise scores this much under the best of the changes.
NOISE_SCORE = 0.3
# At a steady speed, no change scores this much more than none, and lines keep this share of their sharpness.
STEADY_SCORE, STEADY_SHARE = 0.22, 0.6
# What a jump from one change to the next costs, beside the logarithm of a block's sharpness.
JUMP_COST = 0.02
# Small errors in those changes add up, so longer blocks are then shifted until their lines match.
MATCHED_REVOLUTIONS = 30
SHIFTS = np.linspace(-0.1, 0.1, 101)
# Each round of polishing reads this many of the tallest lines, so many orders to either side.
LINES = 8
REACHES = (0.2, 0.12, 0.08, 0.08)
# Polishing sharpens even noise a little, and the lines of a bearing that slips.
LEAST_GAIN = 1.5
LEAST_CHANGE = 0.01
# From this change on, lines that stay in place cannot belong to the shaft.
WIDE_CHANGE = 0.05
# Noise alone gets this much sharper in the best of all `CHANGES`.
LEAST_BLOCK_GAIN = 1.5
# A line that stays in place stands this far over the median of so many bins.
FIXED_LINE, FIXED_BINS = 3, 15


@dataclass(frozen=True, eq=False)
class Track:
    """`rotation` is None for a steady speed. `is_lost` says that it changes, but could not be followed."""

    rotation: Rotation | None = None
    is_lost: bool = False


def track_speed(envelopes: Envelopes, rpm: float) -> Track:
    revolutions = envelopes.duration_s * rpm / 60
    guides, moving = _guides(envelopes, revolutions)
    if not _may_change(guides, moving, revolutions):
        return Track()
    time_s = np.linspace(0, envelopes.duration_s, guides.shape[1] + 1)
    steady = turns = time_s * rpm / 60
    block_gains: list[float] = []
    for block, scale in ROUNDS:
        if not block_gains or block < revolutions:
            speeds, gain = _rough_speeds(_by_angle(moving, turns), block / revolutions, scale * CHANGES)
            turns = np.interp(turns, steady, np.append(0, np.cumsum(speeds)) * revolutions / speeds.sum())
            block_gains.append(gain)
    for _ in range(2 if revolutions > 3 * MATCHED_REVOLUTIONS else 0):
        speeds = _matched_speeds(_by_angle(moving, turns), revolutions)
        turns = np.interp(turns, steady, np.append(0, np.cumsum(speeds)) * revolutions / speeds.sum())
    for reach in REACHES:
        turns = _polished(guides, turns, reach)
    step = max(int(len(turns) / revolutions * np.clip(revolutions / 100, 1, 8)), 1)
    rotation = Rotation(time_s[::step], turns[::step]).between(0, envelopes.duration_s)

    judged = moving if rotation.change > WIDE_CHANGE else guides
    gain = _line_power(_by_angle(judged, turns), revolutions) / _line_power(judged, revolutions)
    if gain > LEAST_GAIN:
        return Track(rotation if rotation.change > LEAST_CHANGE else None)
    return Track(is_lost=block_gains[0] > LEAST_BLOCK_GAIN and rotation.change > WIDE_CHANGE)


def _guides(envelopes: Envelopes, revolutions: float) -> tuple[np.ndarray, np.ndarray]:
    """The tones and the envelope, each with every order about as loud as the next.

    The second pair lacks the lines that stay in place, as those of the mains do while the speed changes.
    """
    lines = fft.rfft([envelopes.tones, envelopes.rows[-1]])
    kept = int(TOP_ORDER * revolutions)
    lines = lines[:, :kept]
    lines[:, : int(LOWEST_ORDER * revolutions)] = 0
    size = np.abs(lines).astype(float)
    around = ndimage.median_filter(size, (1, FIXED_BINS))
    is_fixed = ndimage.maximum_filter1d(size > FIXED_LINE * around, 3)
    spread = 0.6 * revolutions
    bell = np.exp(-0.5 * (np.arange(-round(4 * spread), round(4 * spread) + 1) / spread) ** 2)
    level = np.sqrt(_smoothed(size**2, bell / bell.sum(), "symmetric"))
    even = lines / (level + 1e-4 * level.max(axis=1, keepdims=True) + TINY)
    count = fft.next_fast_len(SAMPLES_PER_PERIOD * kept, real=True)
    guides, moving = fft.irfft([even, even * ~is_fixed], count).astype(np.float32)
    return guides, moving


def _smoothed(powers: np.ndarray, kernel: np.ndarray, ends: Literal["symmetric", "constant"]) -> np.ndarray:
    """Each row convolved by FFT, as the kernels grow with the recording. `ends` is a mode of `np.pad`."""
    reach = len(kernel) // 2
    padded = np.pad(powers, ((0, 0), (reach, reach)), ends)
    length = fft.next_fast_len(padded.shape[1], real=True)
    smoothed = fft.irfft(fft.rfft(padded, length) * fft.rfft(kernel, length), length)
    return np.maximum(smoothed[:, 2 * reach : padded.shape[1]], 0)


def _sharpness(signals: np.ndarray) -> np.ndarray:
    """Of each row's spectrum: 1 for noise, and more the more of its power stands in lines."""
    length = signals.shape[-1]
    taper = np.sin(np.arange(length, dtype=np.float32) * (np.pi / (length - 1))) ** 2
    power = np.abs(fft.rfft(signals * taper, fft.next_fast_len(2 * length, real=True)))
    power *= power
    power /= power.mean(axis=-1, keepdims=True) + TINY
    return np.vecdot(power, power) / power.shape[-1] / SAMPLES_PER_PERIOD + TINY


def _line_power(guides: np.ndarray, revolutions: float) -> float:
    """As `_sharpness`, but a wild course that only heaps up the noise at some orders gains nothing."""
    lines = fft.rfft(guides * np.hanning(guides.shape[1]), 2 * guides.shape[1])
    power = np.abs(lines[:, int(2 * LOWEST_ORDER * revolutions) : int(2 * TOP_ORDER * revolutions)]) ** 2
    level = ndimage.uniform_filter1d(power, int(6 * revolutions))
    return float(np.mean((power / (level + 1e-3 * power.mean() + TINY)) ** 2)) + TINY


def _may_change(guides: np.ndarray, moving: np.ndarray, revolutions: float) -> bool:
    """A quick look at a few blocks, which spares most steady recordings the search."""
    count = guides.shape[1]
    length = min(int(count * ROUNDS[0][0] / revolutions), count)
    starts = np.linspace(0, count - length, min(PROBES, count // length)).astype(int)
    scores = _block_scores(moving, starts, length, CHANGES[::2])
    best, unchanged = scores.max(axis=1).mean(), scores[:, scores.shape[1] // 2].mean()
    # A steady line gets sharper in proportion to the length that is read.
    in_blocks = np.mean([_sharpness(guides[:, start : start + length]).sum() - 2 for start in starts])
    is_blurred = _sharpness(guides).sum() - 2 < STEADY_SHARE * in_blocks * count / length
    return bool(best > NOISE_SCORE and (is_blurred or best - unchanged > STEADY_SCORE))


def _block_scores(guides: np.ndarray, starts: np.ndarray, length: int, changes: np.ndarray) -> np.ndarray:
    """For each block and change, the logarithm of the sharpness that undoing the change gives."""
    # Where a block must be read, so that a speed which changes by that share looks steady.
    even, first = np.linspace(0, 1, length), 1 - changes[:, None] / 2
    places = 2 * even / (first + np.sqrt(first**2 + 4 * (1 - first) * even)) * (length - 1.001)
    whole = places.astype(int)
    fraction = (places - whole).astype(np.float32)
    scores = []
    for start in starts:
        block = guides[:, start : start + length]
        # No place lies outside the block. Clipping only spares NumPy the slower check of that.
        warped = np.diff(block).take(whole, axis=1, mode="clip")
        warped *= fraction
        warped += block.take(whole, axis=1, mode="clip")
        scores.append(np.log(_sharpness(warped)).sum(axis=0))
    return np.array(scores)


def _rough_speeds(guides: np.ndarray, share: float, changes: np.ndarray) -> tuple[np.ndarray, float]:
    """The speed at each sample, in any scale, and how much sharper than a steady one it makes the blocks."""
    count = guides.shape[1]
    length = min(int(count * share), count)
    starts = np.linspace(0, count - length, int(np.ceil(2 * count / length - 1.5))).astype(int)
    scores = _block_scores(guides, starts, length, changes)
    path = _best_path(scores)
    gain = np.mean([row[best] - row[len(CHANGES) // 2] for row, best in zip(scores, path, strict=True)])

    # The change is known at the middle of each block. Near the ends, the speed goes on in a straight line.
    middles = starts + length // 2
    slopes = np.interp(np.arange(count), middles, changes[path]) / length
    beyond = np.arange(count) - np.arange(count).clip(middles[0], middles[-1])
    return np.exp(np.cumsum(slopes / (1 + slopes * beyond))), float(np.exp(gain))


def _matched_speeds(guides: np.ndarray, revolutions: float) -> np.ndarray:
    """The speed at each sample, in any scale, at which each block's lines lie where most blocks have them."""
    count = guides.shape[1]
    length = int(count * MATCHED_REVOLUTIONS / revolutions)
    starts = np.linspace(0, count - length, int(2 * count / length)).astype(int)
    blocks = np.lib.stride_tricks.sliding_window_view(guides, length, axis=1)[:, starts]
    sizes = np.abs(fft.rfft(blocks * np.hanning(length), 2 * length))[
        ..., : 2 * TOP_ORDER * MATCHED_REVOLUTIONS
    ]
    sizes = (
        sizes / (ndimage.uniform_filter1d(sizes, 2 * MATCHED_REVOLUTIONS) + 1e-3 * sizes.mean() + TINY) - 1
    )
    scores = np.zeros((len(starts), len(SHIFTS)))
    for column, shift in enumerate(SHIFTS):
        shifted = sizes.take(
            np.rint(np.arange(sizes.shape[-1]) / (1 + shift)).astype(int), axis=-1, mode="clip"
        )
        # A block's own part in the sum would hold it where it is.
        scores[:, column] = (
            np.vecdot(sizes, shifted.sum(axis=1, keepdims=True)) - np.vecdot(sizes, shifted)
        ).sum(axis=0)
    path = _best_path(scores / (scores.max(axis=1).mean() + TINY))
    return np.interp(np.arange(count), starts + length // 2, 1 + SHIFTS[path])


def _best_path(scores: np.ndarray) -> list[int]:
    """A column for each row, with the highest sum after the cost of its jumps (Viterbi's algorithm)."""
    columns = np.arange(scores.shape[1])
    costs = JUMP_COST * np.abs(columns - columns[:, None])
    totals, origins = scores[0], []
    for row in scores[1:]:
        origins.append((totals - costs).argmax(axis=1))
        totals = row + (totals - costs).max(axis=1)
    path = [int(totals.argmax())]
    for origin in reversed(origins):
        path.append(int(origin[path[-1]]))
    return path[::-1]


def _by_angle(guides: np.ndarray, turns: np.ndarray) -> np.ndarray:
    even = np.linspace(0, turns[-1], guides.shape[1], endpoint=False)
    return np.array([np.interp(even, turns[:-1], row) for row in guides], np.float32)


def _polished(guides: np.ndarray, turns: np.ndarray, reach: float) -> np.ndarray:
    """What is left of a change of speed swings all lines together, each in proportion to its order."""
    revolutions = turns[-1]
    lines = fft.rfft(_by_angle(guides, turns), 2 * guides.shape[1])
    half = max(int(2 * reach * revolutions), 2)
    offsets = np.arange(-half, half + 1)
    window = np.cos(np.pi / 2 * offsets / (half + 1))
    power = _smoothed(np.abs(lines).astype(float) ** 4, window**8, "constant")
    power[:, :half] = power[:, -half:] = 0

    count = fft.next_fast_len(8 * half)
    swing, weight = np.zeros(count - 1), np.zeros(count - 1)
    for _ in range(LINES):
        row, peak = np.unravel_index(power.argmax(), power.shape)
        order, height = peak / (2 * revolutions), power[row, peak] ** 0.5
        power[row, max(peak - 2 * half, 0) : peak + 2 * half] = 0
        near = np.zeros(count, complex)
        near[offsets] = lines[row, peak + offsets] * window
        phasor = fft.ifft(near)
        step = phasor[1:] * phasor[:-1].conj()
        step *= np.exp(-1j * np.angle(step[: count // 2].sum()))
        swing += height * order * step.imag
        weight += height * order**2 * np.abs(step)
    # Where the lines fade, the course stays as it is.
    error = np.append(0, np.cumsum(swing / (weight + 0.1 * weight.mean() + TINY))) / (2 * np.pi)
    turns = np.maximum.accumulate(turns + np.interp(turns, np.arange(count) * 2 * revolutions / count, error))
    return turns * revolutions / turns[-1]
