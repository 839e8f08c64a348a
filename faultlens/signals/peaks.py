"""Peaks of a curve. `scipy.signal` has the same, but importing it takes longer than ten inspections."""

import math

import numpy as np


def tallest_peaks(
    values: np.ndarray, least: float = -math.inf, apart: float = 1, most: int | None = None
) -> np.ndarray:
    """The places of the `most` tallest peaks that reach `least`, the tallest first.

    A peak is left out if a taller one is closer than `apart` samples. A flat top counts at its middle.
    """
    changes = values[1:] != values[:-1]
    steps, rises = np.flatnonzero(changes), (values[1:] > values[:-1])[changes]
    tops = np.flatnonzero(rises[:-1] & ~rises[1:])
    peaks = (steps[tops] + 1 + steps[tops + 1]) // 2
    peaks = peaks[values[peaks] >= least]

    found: list[int] = []
    is_covered, reach = np.zeros(len(values), bool), math.ceil(apart)
    for peak in peaks[np.argsort(values[peaks])[::-1]]:
        if not is_covered[peak]:
            found.append(peak)
            is_covered[max(peak - reach + 1, 0) : peak + reach] = True
            if len(found) == most:
                break
    return np.array(found, int)
