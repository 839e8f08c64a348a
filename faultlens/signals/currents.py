"""A motor's currents around the tone of its supply: the balance of the phases, and the sidebands."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from faultlens.signals.arrays import TINY
from faultlens.signals.recording import Channel

LEAST_CYCLES = 10
MOST_SAMPLES = 2**23
# The supply's tone holds at least this share of an alternating current's power.
TONE_SHARE = 0.6
# Sidebands are read up to this share of the supply frequency from it.
REACH = 0.4
# Samples for each cycle of the supply, of the tone's amplitude and phase.
SAMPLES_PER_CYCLE = 2
THIRDS_OF_A_TURN = np.exp(2j * np.pi / 3 * np.arange(3))
PADDING = 4
FADED_SHARE = 0.01


@dataclass(frozen=True, eq=False)
class Sidebands:
    """In decibels against the supply's tone, at `offsets_hz` below and above it.

    `swell_db` is the part of both that comes from the amplitude. A wandering frequency leaves that alone.
    """

    offsets_hz: np.ndarray
    lower_db: np.ndarray
    upper_db: np.ndarray
    swell_db: np.ndarray
    resolution_hz: float


@dataclass(frozen=True, eq=False)
class Supply:
    """`phasors` has a row for each phase: the amplitude and phase of the supply's tone over time."""

    frequency_hz: float
    duration_s: float
    phasors: np.ndarray

    @cached_property
    def sequences(self) -> tuple[float, float] | None:
        """The negative and the zero sequence, as shares of the positive one. It needs three phases."""
        if len(self.phasors) != 3:
            return None
        positive, negative, zero = np.average(np.abs(symmetrical_components(self.phasors)), 1, self._taper)
        return float(negative / (positive + TINY)), float(zero / (positive + TINY))

    @cached_property
    def sidebands(self) -> Sidebands:
        """Of the phase with most current."""
        phasor = self.phasors[np.abs(self.phasors).mean(axis=1).argmax()]
        length = PADDING * len(phasor)
        lines, swell = (np.abs(fft.fft(each * self._taper, length)) for each in (phasor, np.abs(phasor)))
        bins = np.arange(int(REACH * self.frequency_hz * self.duration_s * PADDING))
        lower, upper, swell = (
            20 * np.log10(each / swell[0] + 1e-7) for each in (lines[-bins], lines[bins], swell[bins])
        )
        # The taper's main lobe reaches this far from the tone.
        return Sidebands(bins / PADDING / self.duration_s, lower, upper, swell, 3 / self.duration_s)

    @cached_property
    def _taper(self) -> np.ndarray:
        return np.kaiser(self.phasors.shape[1], 9)


def symmetrical_components(phasors: np.ndarray) -> np.ndarray:
    """From a row for each of three phases, rows of the positive, the negative and the zero sequence."""
    forward, backward, zero = np.array([THIRDS_OF_A_TURN, THIRDS_OF_A_TURN.conj(), np.ones(3)]) @ phasors / 3
    # A motor that runs the other way is as balanced: the larger sequence is the positive one.
    is_reversed = np.abs(backward) > np.abs(forward)
    return np.array(
        [np.where(is_reversed, backward, forward), np.where(is_reversed, forward, backward), zero]
    )


def _faded_ends(length: int) -> np.ndarray:
    """Tukey's taper."""
    from_end = np.minimum(np.arange(length), np.arange(length)[::-1]) / (length - 1)
    taper, is_faded = np.ones(length), from_end < FADED_SHARE
    taper[is_faded] = np.sin(np.pi / 2 * from_end[is_faded] / FADED_SHARE) ** 2
    return taper


def supply_of(phases: Sequence[Channel]) -> Supply | None:
    """None unless one tone makes up most of the current. The phases were recorded together."""
    if not phases or len({each.rate_hz for each in phases}) > 1:
        return None
    length = min(MOST_SAMPLES, *(len(each.samples) for each in phases))
    if length < 4 * LEAST_CYCLES:
        return None
    duration_s = length / phases[0].rate_hz
    samples = np.array([each.samples[:length] for each in phases], float)
    samples /= np.abs(samples).max() or 1
    lines = fft.rfft((samples - samples.mean(axis=1, keepdims=True)) * _faded_ends(length))
    power = (np.abs(lines) ** 2).sum(axis=0)
    peak = int(power.argmax())
    near = np.arange(round((1 - REACH) * peak), round((1 + REACH) * peak) + 1)
    if peak < LEAST_CYCLES or near[-1] >= len(power) or power[near].sum() <= TONE_SHARE * power.sum():
        return None
    shifted = np.zeros((len(phases), fft.next_fast_len(SAMPLES_PER_CYCLE * peak)), complex)
    shifted[:, near - peak] = lines[:, near]
    phasors = fft.ifft(shifted)
    # The tone lies between two bins. What is left of its turning is taken out.
    steps = (phasors[:, 1:] * phasors[:, :-1].conj()).sum(axis=0)
    step = np.angle(steps @ np.hanning(len(steps)))
    count = phasors.shape[1]
    frequency_hz = (peak + step * count / (2 * np.pi)) / duration_s
    return Supply(float(frequency_hz), duration_s, phasors * np.exp(-1j * step * np.arange(count)))
