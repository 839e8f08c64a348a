"""Small steps that several transforms share."""

import math

import numpy as np

TINY = 1e-30
# Zero padding, so that a line between two bins loses less than half a decibel.
OVERSAMPLING = 3
# The jump between a signal's two ends would pass for an impact, so this share of each end is faded.
FADED_SHARE = 0.02


def decibels(ratio: np.ndarray) -> np.ndarray:
    """Of a power over its floor. A dip below half the floor is chance, and must not cancel a line."""
    # NumPy's natural logarithm is several times faster than its decimal one.
    return np.log(np.maximum(ratio, 0.5)) * (10 / math.log(10))


def normalised(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row without its mean and divided by its peak, in single precision; and the peaks.

    Transforms are much faster in single precision, and the scaling keeps any unit within its range.
    """
    centred = samples - samples.mean(axis=-1, keepdims=True, dtype=float)
    peaks = np.maximum(centred.max(axis=-1, keepdims=True), -centred.min(axis=-1, keepdims=True)) + TINY
    centred /= peaks
    return centred.astype(np.float32), peaks


def faded(samples: np.ndarray) -> np.ndarray:
    """`normalised`, with both ends faded."""
    scaled, _ = normalised(samples)
    if count := int(FADED_SHARE * scaled.shape[-1]):
        ramp = 1 - np.hanning(2 * count)
        scaled[..., -count:] *= ramp[:count]
        scaled[..., :count] *= ramp[count:]
    return scaled


def in_blocks(values: np.ndarray, block: int) -> np.ndarray:
    """The last axis, cut into blocks of equal length: `block` or a little more."""
    count = max(values.shape[-1] // max(block, 1), 1)
    block = values.shape[-1] // count
    return values[..., : count * block].reshape(*values.shape[:-1], count, block)


def middle(values: np.ndarray) -> np.ndarray:
    """The median along the last axis, without the costs of `np.median`."""
    half = values.shape[-1] // 2
    return np.partition(values, half)[..., half]


def running_median(values: np.ndarray, block: int) -> np.ndarray:
    """The medians of blocks along the last axis, joined by straight lines."""
    medians = middle(in_blocks(values, block))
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
