"""The one place that judges whether a signal is flat, silent, clipped, settling or growing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from faultlens.signals.recording import Channel

MOST_FLAT_SHARE = 0.1
FLAT_RUN = 256
MOST_CLIPPED_SHARE = 0.001
# A coarsely quantised tone stays on its top level up to 2.4 times as long as on the next. Clipping piles
# up far more.
PILE_UP = 5
# Three bits: the converter's own noise.
SILENT_LEVELS = 8
SAMPLES_AT_ONCE = 2**20
# The zero line is the mean of blocks so long that the shaft's own tones cancel in them.
SETTLING_S, SETTLING_REVOLUTIONS, SETTLING_BLOCKS = 0.1, 3, 4
LEAST_BLOCK = 64
# Standard deviations of the signal.
SETTLING_SWINGS = 3
# The start of a long recording is compared with the rest in so many blocks, and may be this much quieter.
START_BLOCKS, LOUDER_DB = 10, 1.0


@dataclass(frozen=True)
class Quality:
    """A coarse signal takes so few values that it is only the converter's own noise."""

    name: str
    flat_share: float = 0.0
    clipped_share: float = 0.0
    is_coarse: bool = False

    @property
    def is_flat(self) -> bool:
        return self.flat_share > MOST_FLAT_SHARE

    @property
    def is_clipped(self) -> bool:
        return self.clipped_share > MOST_CLIPPED_SHARE and not self.is_flat

    @property
    def is_silent(self) -> bool:
        """As from a machine at rest, or a dead sensor."""
        return self.flat_share > 0.5 or (self.is_coarse and not self.is_clipped)

    @property
    def complaint(self) -> str:
        """Why the signal cannot be trusted; empty if it can."""
        if self.is_flat:
            return f"The {self.name} signal is flat for {self.flat_share:.0%} of the time."
        if self.is_clipped:
            share = f"{self.clipped_share:.1%}"
            return f"The {self.name} signal is clipped: {share} of its samples are at the limit."
        if self.is_silent:
            return f"The {self.name} signal is silent: it takes at most {SILENT_LEVELS} different values."
        return ""


def quality_of(channel: Channel) -> Quality:
    if channel.kind == "speed" or len(channel.samples) < 2:  # a steady speed may read the same throughout
        return Quality(channel.name)
    return Quality(channel.name, _flat_share(channel), _clipped_share(channel), _is_coarse(channel))


def _is_coarse(channel: Channel) -> bool:
    """A steady direct current can be as even as that, so it holds for vibration only."""
    parts = (channel.samples[:FLAT_RUN], channel.samples)
    is_long = len(channel.samples) >= FLAT_RUN
    return (
        channel.kind == "vibration"
        and is_long
        and all(len(np.unique(part)) <= SILENT_LEVELS for part in parts)
    )


def _flat_share(channel: Channel) -> float:
    """The share of the time in which the signal does not change for 256 samples and 50 ms on end."""
    run = min(len(channel.samples), max(FLAT_RUN, round(0.05 * channel.rate_hz)))
    runs = channel.samples[: len(channel.samples) // run * run].reshape(-1, run)
    return float(np.mean(runs.min(axis=1) == runs.max(axis=1)))


def _clipped_share(channel: Channel) -> float:
    """The share of the samples that pile up at the highest or the lowest value."""
    lowest, highest = float(channel.samples.min()), float(channel.samples.max())
    # A current that rests at zero between pulses is not clipped there.
    limits = [limit for limit in (lowest, highest) if limit != 0 or channel.kind != "current"]
    return sum(_piled_up(channel.samples, limit, highest - lowest) for limit in limits) / len(channel.samples)


def _piled_up(samples: np.ndarray, limit: float, span: float) -> int:
    """How many samples are at `limit`, if they are many more than at the next level inwards."""
    same = 1e-6 * span

    def depths() -> Iterator[np.ndarray]:
        for start in range(0, len(samples), SAMPLES_AT_ONCE):
            yield np.abs(samples[start : start + SAMPLES_AT_ONCE].astype(float) - limit)

    at_limit = sum(int(np.count_nonzero(depth <= same)) for depth in depths())
    if at_limit <= PILE_UP:
        return 0
    next_level = min(depth.min(initial=span, where=depth > same) for depth in depths())
    if next_level >= span - same:
        return at_limit  # nothing lies between the two limits
    at_next_level = sum(np.count_nonzero(depth <= next_level + same) for depth in depths()) - at_limit
    return at_limit if at_limit > PILE_UP * at_next_level else 0


def is_settling(channel: Channel, rpm: float | None) -> bool:
    """Whether the zero line drifts by more than the signal swings, as after a sensor is put on or knocked."""
    block = round(max(SETTLING_S, SETTLING_REVOLUTIONS * 60 / (rpm or math.inf)) * channel.rate_hz)
    count = len(channel.samples) // max(block, 1)
    if channel.kind != "vibration" or count < SETTLING_BLOCKS or block < LEAST_BLOCK:
        return False
    blocks = channel.samples[: count * block].reshape(count, block)
    swing = np.median(blocks[:: max(count // 16, 1)].std(axis=1, dtype=float))
    return bool(np.ptp(blocks.mean(axis=1, dtype=float)) > SETTLING_SWINGS * swing > 0)


def louder_from_s(channel: Channel, start: int) -> float | None:
    """The time of the first block that is louder than all in the first `start` samples. None if none is.

    The slope of the signal is compared, since it shows impacts under the shaft's tones.
    """
    samples, block = channel.samples, max(start // START_BLOCKS, 2)
    if start >= len(samples):
        return None
    firsts = np.minimum(np.arange(0, len(samples), block), len(samples) - block)
    powers = np.array([np.diff(samples[first : first + block].astype(float)).var() for first in firsts])
    louder = np.flatnonzero(powers > 10 ** (LOUDER_DB / 10) * powers[:START_BLOCKS].max())
    return float(firsts[louder[0]] / channel.rate_hz) if len(louder) else None
