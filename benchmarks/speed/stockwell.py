"""The 20 DOST statistics of 4,096 frames of 1,024 samples, beside a batched NumPy and SciPy version.

That version never builds the map either: it works octave by octave on all frames at once.
"""

from collections.abc import Iterator

import numpy as np
from scipy import fft

from benchmarks.measure import Result, best_times
from faultlens.features.stockwell_pools import dost_statistics


def results() -> Iterator[Result]:
    frames = np.random.default_rng(0).standard_normal((4096, 1024))
    np.testing.assert_allclose(dost_statistics(frames), batched_statistics(frames), rtol=1e-6, atol=1e-8)
    ours, batched, bare = best_times(
        lambda: dost_statistics(frames),
        lambda: batched_statistics(frames),
        lambda: fft.rfft(frames),
        repeats=7,
    )
    yield Result(
        "The 20 DOST statistics, beside batched NumPy and SciPy",
        "5x",
        f"{batched / ours:.1f}x ({frames.size / ours / 1e6:.0f} M samples/s; "
        f"{ours / bare:.1f} times as long as the bare FFT)",
        batched / ours >= 5,
    )


def batched_statistics(frames: np.ndarray) -> np.ndarray:
    spectrum = fft.rfft(frames, norm="ortho")
    widths = 2 ** np.arange(frames.shape[1].bit_length() - 2)
    bands = [fft.ifft(spectrum[:, width : 2 * width], norm="ortho") for width in widths]
    statistics = []
    for part in (np.abs, np.angle):
        values = [part(band) for band in bands]
        per_moment = values[0]
        for finer in values[1:]:
            per_moment = np.maximum(per_moment.repeat(2, axis=1), finer)
        statistics += _five(np.column_stack([band.max(axis=1) for band in values]).repeat(widths, axis=1))
        statistics += _five(per_moment)
    return np.column_stack(statistics)


def _five(pools: np.ndarray) -> list[np.ndarray]:
    mean = pools.mean(axis=1)
    deviations = pools - mean[:, None]
    squares = deviations**2
    std = np.sqrt(squares.mean(axis=1))
    spread = np.where(std > 1e-10 * np.abs(mean), std, np.inf)
    kurtosis, skewness = (
        (squares**2).mean(axis=1) / spread**4,
        (squares * deviations).mean(axis=1) / spread**3,
    )
    return [mean, std, kurtosis, skewness, np.hypot(mean, std)]
