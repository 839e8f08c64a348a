"""A recording, measured once. Rules, baselines, features and plots all read this.

Each result is computed when it is first asked for, and then kept.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.signals.angle import Rotation, at_steady_speed, measured_rotation
from faultlens.signals.currents import Supply, supply_of
from faultlens.signals.envelope import Envelopes, demodulate
from faultlens.signals.kurtogram import KurtogramRow, kurtogram
from faultlens.signals.lines import Lines
from faultlens.signals.quality import Quality, is_settling, louder_from_s, quality_of
from faultlens.signals.recording import Channel, Recording
from faultlens.signals.resampling import stretch
from faultlens.signals.spectra import Spectrum, mean_spectrum
from faultlens.signals.speed import Speed, find_speed, is_steady, shaft_speed
from faultlens.signals.tracking import Track, track_speed
from faultlens.signals.velocity import velocity_rms_mm_s, velocity_spectrum

# With less, a spectrum has no lines.
LEAST_REVOLUTIONS, LEAST_SAMPLES, LEAST_SAMPLES_PER_TURN = 2.9, 256, 12
# Lines are read from the start of a longer recording, which bounds the time and the memory.
MOST_REVOLUTIONS, MOST_SAMPLES = 2000, 2**23
# The envelopes reach this order, or this harmonic of the bearing's outer-race order if that is higher.
TOP_ORDER, TOP_HARMONIC = 50, 6.5
# A speed channel's own noise and steps are larger than this.
LEAST_MEASURED_CHANGE = 0.01
# In fewer revolutions, a changing speed hardly blurs a line, and its course cannot be found.
LEAST_TRACKED_REVOLUTIONS = 10


def scale_rpm(stated_rpm: float | None, rpm_range: tuple[float, float] | None) -> float:
    """The speed that sizes the analysis, before the true one is known. It is 0 if nothing is stated."""
    if rpm_range and stated_rpm != 0:
        speeds = [*rpm_range, stated_rpm or rpm_range[0]]
        return math.sqrt(min(speeds) * max(speeds))
    return stated_rpm or 0.0


def top_order(bearings: Iterable[BearingOrders]) -> float:
    return max([TOP_ORDER, *(TOP_HARMONIC * each.bpfo for each in bearings)])


def can_hold_lines(channel: Channel, rpm: float) -> bool:
    is_long_enough = (
        channel.duration_s * rpm / 60 >= LEAST_REVOLUTIONS and len(channel.samples) >= LEAST_SAMPLES
    )
    return is_long_enough and channel.rate_hz >= LEAST_SAMPLES_PER_TURN * rpm / 60


@dataclass(frozen=True, eq=False)
class Signal:
    """The transforms of one channel, sized for a shaft of about `rpm`. The envelopes reach `top_order`."""

    channel: Channel
    rpm: float
    top_order: float

    @cached_property
    def quality(self) -> Quality:
        return quality_of(self.channel)

    @property
    def has_lines(self) -> bool:
        is_vibration = self.channel.kind == "vibration"
        return is_vibration and can_hold_lines(self.channel, self.rpm) and not self.quality.is_flat

    @cached_property
    def start(self) -> Channel:
        """The part from which lines are read."""
        most = MOST_REVOLUTIONS * 60 / self.rpm * self.channel.rate_hz if self.rpm else math.inf
        return replace(self.channel, samples=self.channel.samples[: int(min(most, MOST_SAMPLES))])

    @cached_property
    def spectrum(self) -> Spectrum | None:
        return mean_spectrum(self.channel, self.rpm) if len(self.channel.samples) >= LEAST_SAMPLES else None

    @cached_property
    def envelopes(self) -> Envelopes:
        return demodulate(self.start, self.rpm, self.top_order)

    @cached_property
    def lines(self) -> Lines:
        assert self.spectrum
        return Lines.of(self.envelopes, self.spectrum, self.channel.unit, self.rpm)


@dataclass(frozen=True, eq=False)
class Shaft:
    """The one speed of a recording, and its course, from all axes together."""

    recording: Recording
    stated_rpm: float | None
    measured_rotation: Rotation | None
    signals: tuple[Signal, ...]

    @property
    def rpm_range(self) -> tuple[float, float] | None:
        """A measured speed goes before a drive's range."""
        return None if self.measured_rotation else self.recording.facts.rpm_range

    @cached_property
    def track(self) -> Track:
        """The course of the speed: as measured, or else as the signal shows it."""
        if not self._axes:
            return Track()
        duration_s = self._axes[0].start.duration_s
        if self.measured_rotation:
            rotation = self.measured_rotation.between(0, duration_s)
            return Track(rotation if rotation.change > LEAST_MEASURED_CHANGE else None)
        speed = self._speed_in_time
        if duration_s * speed.rpm / 60 < LEAST_TRACKED_REVOLUTIONS or (
            speed.shown_by == "shaft"
            and any(is_steady(each.lines.at_speed(speed.rpm).tones, speed.rpm) for each in self._axes)
        ):
            return Track()
        tracks = [track_speed(each.envelopes, each.rpm) for each in self._axes]
        best = max(tracks, key=lambda each: (each.rotation is not None, each.is_lost))
        return replace(best, rotation=best.rotation and best.rotation.between(0, duration_s))

    @cached_property
    def steady(self) -> tuple[Signal, ...]:
        """Each signal as it would be at the mean speed."""
        if not (rotation := self.track.rotation):
            return self.signals
        return tuple(
            replace(each, channel=at_steady_speed(each.start, rotation.between(0, each.start.duration_s)))
            if each.has_lines
            else each
            for each in self.signals
        )

    @cached_property
    def speed(self) -> Speed:
        if not self._axes:
            return Speed(self.stated_rpm or 0.0)
        return self._found(self.steady) if self.track.rotation else self._speed_in_time

    @property
    def _axes(self) -> list[Signal]:
        return [each for each in self.signals if each.has_lines]

    @cached_property
    def _speed_in_time(self) -> Speed:
        return self._found(self.signals)

    def _found(self, signals: Sequence[Signal]) -> Speed:
        stated_rpm = self.stated_rpm
        if stated_rpm and (whole := self.measured_rotation):
            stated_rpm *= whole.between(0, self._axes[0].start.duration_s).mean_rpm / whole.mean_rpm
        geometries = [each for bearing in self.recording.bearings.values() for each in bearing.variants]
        return find_speed(
            [each.lines for each in signals if each.has_lines], stated_rpm, self.rpm_range, geometries
        )


@dataclass(frozen=True, eq=False)
class MeasuredChannel:
    """Orders refer to `rpm`: the speed found in the signal or, where it shows none, the stated one.

    Where the speed changes, spectra are those of the signal as it would be at its mean speed.
    """

    shaft: Shaft
    place: int

    @property
    def recording(self) -> Recording:
        return self.shaft.recording

    @property
    def channel(self) -> Channel:
        return self._signal.channel

    @property
    def quality(self) -> Quality:
        return self._signal.quality

    @property
    def speed(self) -> Speed:
        return self.shaft.speed

    @property
    def rpm(self) -> float:
        """0 if it is not known."""
        return self.speed.rpm

    @property
    def revolutions(self) -> float:
        return self.channel.duration_s * self.rpm / 60

    @cached_property
    def is_settling(self) -> bool:
        return is_settling(self.channel, self._signal.rpm)

    @property
    def steady(self) -> Channel:
        """The part of the signal from which lines are read, at a steady speed."""
        return self.shaft.steady[self.place].start

    @property
    def spectrum(self) -> Spectrum | None:
        return self.shaft.steady[self.place].spectrum

    @cached_property
    def lines(self) -> Lines | None:
        """None for a signal that is flat, too short or sampled too slowly, or without a speed."""
        return self.shaft.steady[self.place].lines.at_speed(self.rpm) if self._signal.has_lines else None

    @cached_property
    def velocity(self) -> Spectrum | None:
        return self.spectrum and velocity_spectrum(self.spectrum, self.channel.unit, self._band_rpm)

    @cached_property
    def velocity_mm_s(self) -> float | None:
        if not self._signal.spectrum or self.is_settling:
            return None
        return velocity_rms_mm_s(self._signal.spectrum, self.channel.unit, self._band_rpm)

    def velocity_at(self, orders: np.ndarray | float) -> float:
        """Of the lines at these orders together, in mm/s RMS. It is 0 without a unit of motion."""
        return self.velocity.rms(self.velocity.near(orders * self.rpm / 60)) if self.velocity else 0.0

    def windows(self, starts_s: np.ndarray, length: int, rate_hz: float, by_angle: bool) -> np.ndarray:
        """A row of `length` samples from each start. `by_angle`, they follow a speed that changes."""
        is_whole = len(self._signal.start.samples) == len(self.channel.samples)
        channel = self.steady if by_angle and is_whole else self.channel
        return np.stack([stretch(channel, start_s, length, rate_hz) for start_s in starts_s])

    @cached_property
    def kurtogram(self) -> list[KurtogramRow]:
        return kurtogram(self.channel)

    @cached_property
    def louder_from_s(self) -> float | None:
        """When the signal gets harsher than anywhere in the part from which lines are read, if it does."""
        return louder_from_s(self.channel, len(self._signal.start.samples))

    @property
    def _signal(self) -> Signal:
        return self.shaft.signals[self.place]

    @property
    def _band_rpm(self) -> float | None:
        """It chooses the band of the velocity, which must not jump as a speed near the border wavers."""
        return self.rpm if self.shaft.rpm_range else self.shaft.stated_rpm


@dataclass(frozen=True, eq=False)
class Measurement:
    recording: Recording

    @classmethod
    def of(cls, source: "Recording | Measurement") -> "Measurement":
        """Lets a function take a plain recording, or one that another has begun to measure."""
        return source if isinstance(source, Measurement) else cls(source)

    @cached_property
    def shaft(self) -> Shaft:
        recording = self.recording
        stated_rpm, rotation = shaft_speed(recording), measured_rotation(recording)
        rpm = scale_rpm(stated_rpm, None if rotation else recording.facts.rpm_range)
        signals = tuple(
            Signal(each, rpm, top_order(recording.bearings.values())) for each in recording.channels
        )
        return Shaft(recording, stated_rpm, rotation, signals)

    @property
    def rpm(self) -> float | None:
        """The operating point: as stated, from a speed channel, or as found in a drive's range.

        It is 0 at a standstill, and None if it is not known.
        """
        shaft = self.shaft
        return shaft.speed.rpm if shaft.rpm_range and shaft.speed.shown_by else shaft.stated_rpm

    @property
    def found_rpm(self) -> float | None:
        """The speed that the signal itself shows."""
        return self.shaft.speed.rpm if self.shaft.speed.shown_by else None

    @property
    def course(self) -> Rotation | None:
        """That of a speed which changes, in the scale of the speed that was found."""
        rotation = self.shaft.track.rotation
        return rotation and replace(rotation, turns=rotation.turns * self.shaft.speed.rpm / rotation.mean_rpm)

    @cached_property
    def channels(self) -> tuple[MeasuredChannel, ...]:
        return tuple(MeasuredChannel(self.shaft, place) for place in range(len(self.recording.channels)))

    @property
    def vibration(self) -> list[MeasuredChannel]:
        return [each for each in self.channels if each.channel.kind == "vibration"]

    @property
    def currents(self) -> list[MeasuredChannel]:
        return [each for each in self.channels if each.channel.kind == "current"]

    @cached_property
    def supply(self) -> Supply | None:
        """None without an alternating current."""
        return supply_of([each.channel for each in self.currents])

    @property
    def velocity_mm_s(self) -> float | None:
        """Of the worst axis."""
        known = [each.velocity_mm_s for each in self.vibration if each.velocity_mm_s is not None]
        return max(known, default=None)
