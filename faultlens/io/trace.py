"""One channel of a signal file, whose samples are read only once it is chosen."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np

from faultlens.errors import InputError, refusal
from faultlens.io import limits
from faultlens.io.handover import parked
from faultlens.io.spectrum import spectrum_refusal

PIECE_SAMPLES = 1_000_000
# Longer channels are held as float32, whose 24 bits match the best converters, to fit in memory.
LONG_CHANNEL_SAMPLES = 50_000_000
# Headers print the interval between samples to about six digits.
PRINTED_PRECISION = 5e-6
# A segment's clock time is no more exact than the computer's.
CLOCK_TOLERANCE_S = 0.02


@dataclass(frozen=True)
class Trace:
    """`number` is the column, from 1, in files that have columns. The rest is what the file states.

    `speeds` are in rpm, by name. `other_unit` is a second unit, where the file contradicts itself.
    A trace that `needs_scale` holds fractions of a recorder's full scale, which are in no unit.
    """

    name: str
    samples: Callable[[], np.ndarray]
    rate_hz: Callable[[], float | None] = lambda: None
    number: int | None = None
    unit: str | None = None
    speeds: dict[str, float] = field(default_factory=dict)
    other_unit: str | None = None
    sheet: str = ""
    needs_scale: bool = False


def gather(pieces: Iterable[np.ndarray], capacity: int) -> np.ndarray:
    """Joins pieces of at most `capacity` samples in all, without holding them twice."""
    limits.below_ceiling(capacity, "samples")
    limits.within(capacity, limits.SAMPLES_PER_CHANNEL, "samples in a channel")
    pieces = map(_real, pieces)
    if capacity > LONG_CHANNEL_SAMPLES:
        return parked(pieces)
    samples, count = np.empty(0), 0
    for piece in pieces:
        exact = np.result_type(piece.dtype, np.float32)
        if len(piece) == capacity and piece.dtype == exact and piece.flags.carray:
            return piece
        if count == 0:
            samples = np.empty(capacity, exact)
        samples[count : count + len(piece)] = piece
        count += len(piece)
    return samples[:count]


def _real(piece: np.ndarray) -> np.ndarray:
    if np.iscomplexobj(piece):
        raise spectrum_refusal("Its values are complex")
    return piece


def roundest(value: float, precision: float) -> float:
    """The number with fewest digits that `value` could be, so that 1 / 1.95312e-5 is 51200."""
    candidates = (float(f"{value:.{digits}g}") for digits in range(1, 18))
    return next(candidate for candidate in candidates if abs(candidate - value) <= precision * abs(value))


def rate_from_interval(interval_s: float) -> float | None:
    return roundest(1 / interval_s, PRINTED_PRECISION) if 1e-12 < interval_s < np.inf else None


def truncation_refusal(evidence: str) -> InputError:
    return refusal(f"The file is cut short: {evidence}", "Export or copy it again")
