"""The frequencies of the mains."""

import numpy as np

MAINS_HZ = (50.0, 60.0)
# As closely as grids hold their frequency.
MAINS_TOLERANCE = 0.002


def is_mains(frequency_hz: np.ndarray | float, within_hz: float = 0) -> np.ndarray:
    """Whether it is a multiple of either mains frequency."""
    ratios = np.array([np.divide(frequency_hz, hz) for hz in MAINS_HZ])
    return (np.abs(ratios - np.rint(ratios)) < MAINS_TOLERANCE * ratios + within_hz / MAINS_HZ[0]).any(axis=0)
