"""The four pools of the Stockwell map and their statistics, without ever building the map."""

import math

import numpy as np
from numba import njit

from faultlens.signals.stockwell import one_sided_dost

# Small enough for the processor's cache to hold the coefficients between the steps.
SAMPLES_AT_ONCE = 2**16


def dost_statistics(frames: np.ndarray) -> np.ndarray:
    """A row of 20 statistics, ordered as `STOCKWELL`, for each row of 8 or more samples (a power of two).

    The map holds the positive frequencies, without the mean and the Nyquist frequency.
    """
    frames = np.asarray(frames, dtype=float)
    count, length = frames.shape
    octaves = length.bit_length() - 2
    # An octave fills as many rows of the map as it has bins.
    rows, columns = 2.0 ** np.arange(octaves), np.ones(length // 4)
    statistics = np.empty((count, 20))
    step = max(1, SAMPLES_AT_ONCE // length)
    for start in range(0, count, step):
        coefficients = one_sided_dost(frames[start : start + step])
        powers, phases = np.empty((2, len(coefficients), octaves + len(columns)))
        _pool(coefficients, octaves, powers, phases)
        for first, pools in ((0, np.sqrt(powers, out=powers)), (10, phases)):
            _moments(pools, 0, rows, statistics[start : start + step], first)
            _moments(pools, octaves, columns, statistics[start : start + step], first + 5)
    return statistics


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"contract"})
def _pool(coefficients: np.ndarray, octaves: int, powers: np.ndarray, phases: np.ndarray) -> None:
    """Fills each row with the maxima per octave, then the maxima per moment.

    Magnitudes are compared as powers, and phases as turns: the way round a diamond, from -2 to 2, which
    rises with the angle and needs no arctangent.
    """
    finest = powers.shape[1] - octaves
    power, turn = np.empty(2 * finest), np.empty(2 * finest)
    for frame in range(len(coefficients)):
        row = coefficients[frame]
        for i in range(2 * finest):
            real, imaginary = row[i].real, row[i].imag
            power[i] = real * real + imaginary * imaginary
            size = abs(real) + abs(imaginary)
            turn[i] = math.copysign((size - real) / (size + 1e-300), imaginary)
        _maxima(power, octaves, powers[frame])
        _maxima(turn, octaves, phases[frame])
        pools = phases[frame]
        for i in range(len(pools)):
            pools[i] = _radians(pools[i])


@njit(inline="always")
def _radians(turn: float) -> float:
    """Exact to rounding. Unlike the library's arctangent, this lets the processor work on several at once."""
    side = 1.5 if abs(turn) > 1 else 0.5
    # The tangent of the angle from the middle of the diamond's side, and then of half that angle.
    tangent = 2 * (abs(turn) - side)
    tangent /= 1 + math.sqrt(1 + tangent * tangent)
    # Gregory's series, with its positive and its negative terms summed side by side.
    square, positive, negative = tangent * tangent, 0.0, 0.0
    for odd in range(33, 0, -4):
        positive = 1 / odd + square * square * positive
        negative = 1 / (odd + 2) + square * square * negative
    radians = side * math.pi / 2 + 2 * tangent * (positive - square * negative)
    return math.copysign(radians, turn) if turn else 0.0


@njit(cache=True, nogil=True)
def _maxima(values: np.ndarray, octaves: int, maxima: np.ndarray) -> None:
    """Coefficient i lasts as long as 2i and 2i + 1 of the next octave, and hands its maximum on to them."""
    maxima[0] = values[1]
    for octave in range(1, octaves):
        width = 1 << octave
        above, band = values[width // 2 : width], values[width : 2 * width]
        even = odd = -np.inf
        for i in range(width // 2):
            even, odd = max(even, band[2 * i]), max(odd, band[2 * i + 1])
            band[2 * i], band[2 * i + 1] = max(band[2 * i], above[i]), max(band[2 * i + 1], above[i])
        maxima[octave] = max(even, odd)
    finest, per_moment = values[len(values) // 2 :], maxima[octaves:]
    for i in range(len(finest)):
        per_moment[i] = finest[i]


@njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract"})
def _moments(pools: np.ndarray, start: int, weights: np.ndarray, statistics: np.ndarray, first: int) -> None:
    """Mean, standard deviation, kurtosis, skewness and RMS. A constant pool's kurtosis and skewness are 0."""
    count = 0.0
    for weight in weights:
        count += weight
    for frame in range(len(pools)):
        pool, result = pools[frame, start:], statistics[frame, first:]
        total = second = third = fourth = 0.0
        for i in range(len(weights)):
            total += weights[i] * pool[i]
        mean = total / count
        for i in range(len(weights)):
            deviation = pool[i] - mean
            square = weights[i] * deviation * deviation
            second += square
            third += square * deviation
            fourth += square * deviation * deviation
        variance = second / count
        varies = variance > 1e-20 * mean * mean + 1e-140
        result[0] = mean
        result[1] = math.sqrt(variance)
        result[2] = fourth / (second * variance) if varies else 0.0
        result[3] = third / (second * math.sqrt(variance)) if varies else 0.0
        result[4] = math.sqrt(variance + mean * mean)
