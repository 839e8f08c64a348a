"""A recording, measured once. Rules, baselines, features and plots all read this.

Each result is computed when it is first asked for, and then kept.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from faultlens.signals.angle import Rotation, assumes_one_pulse, at_steady_speed, measured_rotation
from faultlens.signals.bearing_lines import Evidence, top_order
from faultlens.signals.currents import Supply, supply_of
from faultlens.signals.defect_tones import DefectTones, find_defect_tones
from faultlens.signals.demodulation import Demodulated, demodulate
from faultlens.signals.erratic import Erratic, erratic_impacts
from faultlens.signals.families import Family
from faultlens.signals.impacts import Envelope, Impacts
from faultlens.signals.interference import without_spikes
from faultlens.signals.kurtogram import KurtogramRow, kurtogram
from faultlens.signals.orders import envelope_orders, tone_orders
from faultlens.signals.quality import Quality, is_settling, louder_from_s, quality_of
from faultlens.signals.recording import Channel, Recording
from faultlens.signals.resampling import stretch
from faultlens.signals.sources import MOST_TEETH
from faultlens.signals.spectra import Spectrum, mean_spectrum
from faultlens.signals.speed import is_steady, other_speed, shaft_speed, speed_ratio
from faultlens.signals.tracking import Track, track_speed
from faultlens.signals.velocity import velocity_rms_mm_s, velocity_spectrum

LEAST_REVOLUTIONS = 10
LEAST_SAMPLES = 256
# Lines are read from the start of a longer recording, which bounds the time and the memory.
MOST_REVOLUTIONS, MOST_SAMPLES = 2000, 2**23
# Without a bearing: three harmonics of any order up to 16, which covers all but large roller bearings.
TOP_ORDER = 50
# A band is at most a quarter of the sampling rate wide, and holds no modulation faster than its width.
RATE_PER_MODULATION = 4
# A speed channel's own noise and steps are larger than this.
LEAST_MEASURED_CHANGE = 0.01


@dataclass(frozen=True, eq=False)
class MeasuredChannel:
    """Orders refer to `rpm`: the speed found in the signal or, where it shows none, the stated one.

    Where the speed changes, spectra are those of the signal as it would be at its mean speed.
    """

    channel: Channel
    recording: Recording
    stated_rpm: float | None
    measured_rotation: Rotation | None = None

    @property
    def place(self) -> int:
        return self.recording.channels.index(self.channel)

    @cached_property
    def quality(self) -> Quality:
        return quality_of(self.channel)

    @cached_property
    def is_settling(self) -> bool:
        return is_settling(self.channel, self.stated_rpm)

    @cached_property
    def spectrum(self) -> Spectrum | None:
        return mean_spectrum(self.steady, self.stated_rpm) if self.track.rotation else self._spectrum_in_time

    @cached_property
    def velocity(self) -> Spectrum | None:
        return self.spectrum and velocity_spectrum(self.spectrum, self.channel.unit, self.stated_rpm)

    @cached_property
    def velocity_mm_s(self) -> float | None:
        if not self._spectrum_in_time or self.is_settling:
            return None
        return velocity_rms_mm_s(self._spectrum_in_time, self.channel.unit, self.stated_rpm)

    def velocity_at(self, orders: np.ndarray | float) -> float:
        """Of the lines at these orders together, in mm/s RMS. It is 0 without a unit of motion."""
        return self.velocity.rms(self.velocity.near(orders * self.rpm / 60)) if self.velocity else 0.0

    @cached_property
    def kurtogram(self) -> list[KurtogramRow]:
        return kurtogram(self.channel)

    def windows(self, starts_s: np.ndarray, length: int, rate_hz: float) -> np.ndarray:
        """A row of `length` samples from each start, for the features."""
        return np.stack([stretch(self.channel, start_s, length, rate_hz) for start_s in starts_s])

    @property
    def revolutions(self) -> float:
        return self.channel.duration_s * (self.stated_rpm or 0) / 60

    @property
    def is_long_enough(self) -> bool:
        return self.revolutions >= LEAST_REVOLUTIONS and len(self.channel.samples) >= LEAST_SAMPLES

    def rate_needed_hz(self, order: float) -> float:
        """To see this order in the envelope."""
        return RATE_PER_MODULATION * order * (self.stated_rpm or 0) / 60

    @cached_property
    def track(self) -> Track:
        """The course of the speed: as measured, or else as the signal shows it."""
        if not self._has_lines:
            return Track()
        if self.measured_rotation:
            rotation = self.measured_rotation.between(0, self._start.duration_s)
            return Track(rotation if rotation.change > LEAST_MEASURED_CHANGE else None)
        assert self._spectrum_in_time
        tones = tone_orders(self._spectrum_in_time, self._start_rpm, TOP_ORDER)
        ratio = speed_ratio(tones, tones, self._start_rpm)
        if ratio and is_steady(tones.rescaled(ratio), ratio * self._start_rpm):
            return Track()
        track = track_speed(self._demodulated_in_time, self._start_rpm)
        return replace(track, rotation=track.rotation and track.rotation.between(0, self._start.duration_s))

    @cached_property
    def steady(self) -> Channel:
        """The part of the signal from which lines are read, at a steady speed."""
        return at_steady_speed(self._start, self.track.rotation) if self.track.rotation else self._start

    @cached_property
    def louder_from_s(self) -> float | None:
        """When the signal gets harsher than anywhere in the part from which lines are read, if it does."""
        return louder_from_s(self.channel, len(self._start.samples))

    @cached_property
    def impacts(self) -> Impacts | None:
        """None for a signal that is flat, too short or sampled too slowly, or without a speed."""
        if not (self._has_lines and self.spectrum):
            return None
        rpm = self._start_rpm
        demodulated = self._demodulate(self.steady) if self.track.rotation else self._demodulated_in_time
        spectra, spikes = without_spikes(
            envelope_orders(demodulated, rpm), demodulated.levels_db, self.channel
        )
        tones = tone_orders(self.spectrum, rpm, MOST_TEETH)
        found = speed_ratio(tones, spectra, rpm)
        ratio = found or 1
        return Impacts(
            spectra.rescaled(ratio),
            tones.rescaled(ratio),
            demodulated.bands_hz,
            self.recording,
            round(ratio * rpm, 6),
            is_speed_found=found is not None,
            spikes=spikes and spikes.rescaled(ratio),
        )

    @property
    def found_rpm(self) -> float | None:
        return self.impacts.rpm if self.impacts and self.impacts.is_speed_found else None

    @property
    def rpm(self) -> float:
        """0 if it is not known."""
        return self.impacts.rpm if self.impacts else self.stated_rpm or 0.0

    @property
    def course(self) -> Rotation | None:
        """That of a speed which changes, in the scale of `rpm`."""
        rotation = self.track.rotation
        return rotation and replace(rotation, turns=rotation.turns * self.rpm / rotation.mean_rpm)

    @cached_property
    def other_speed(self) -> float | None:
        """The order of a shaft that the signal shows in place of the stated one."""
        if not self.impacts or (
            self.measured_rotation and self.recording.rpm is None and not assumes_one_pulse(self.recording)
        ):
            return None
        known = [each.order for each in self.recording.facts.frequencies if each.order != 1]
        known += [order for each in self.recording.bearings.values() for order in each.strikes.values()]
        if other_speed(self.impacts.tones, self.rpm, np.array(known)) is None:
            return None
        # The tones may be those of a bearing that is not described.
        known += [each.order for each in self.families]
        return other_speed(self.impacts.tones, self.rpm, np.array(known))

    @property
    def bearing_lines(self) -> dict[str, dict[str, Evidence]]:
        """For each of the point's bearings, the lines of each of its faults."""
        return self.impacts.bearing_lines if self.impacts else {}

    @property
    def families(self) -> tuple[Family, ...]:
        return self.impacts.families if self.impacts else ()

    @cached_property
    def defect_tones(self) -> DefectTones | None:
        return find_defect_tones(self.impacts, self.velocity) if self.impacts and self.velocity else None

    @property
    def may_be_a_ball(self) -> bool:
        """Whether to trust `erratic`, whose short windows cannot tell a ball from other impacts."""
        impacts = self.impacts
        return impacts is not None and not (
            impacts.suspects
            or impacts.knock
            or impacts.spikes
            or len(impacts.sources) > 1
            or self.other_speed
        )

    @cached_property
    def erratic(self) -> Erratic:
        return erratic_impacts(self.steady, self.rpm, self.recording.bearings) if self.impacts else Erratic()

    @cached_property
    def envelope(self) -> Envelope | None:
        """In the bands that show the tallest family best."""
        if not self.impacts:
            return None
        lines = [each for by_fault in self.bearing_lines.values() for each in by_fault.values()]
        found: list[Evidence | Family] = [*lines, *self.families]
        return self.impacts.envelope(max(found, key=lambda each: each.margin_db).order if found else 1)

    @cached_property
    def _spectrum_in_time(self) -> Spectrum | None:
        is_too_short = len(self.channel.samples) < LEAST_SAMPLES
        return None if is_too_short else mean_spectrum(self.channel, self.stated_rpm)

    @property
    def _has_lines(self) -> bool:
        is_usable = self.channel.kind == "vibration" and self.is_long_enough and not self.quality.is_flat
        return is_usable and self.channel.rate_hz >= self.rate_needed_hz(3)

    @cached_property
    def _start(self) -> Channel:
        length = int(len(self.channel.samples) * MOST_REVOLUTIONS / max(self.revolutions, MOST_REVOLUTIONS))
        return replace(self.channel, samples=self.channel.samples[: min(length, MOST_SAMPLES)])

    @cached_property
    def _start_rpm(self) -> float:
        assert self.stated_rpm
        if not (whole := self.measured_rotation):
            return self.stated_rpm
        return self.stated_rpm * whole.between(0, self._start.duration_s).mean_rpm / whole.mean_rpm

    @cached_property
    def _demodulated_in_time(self) -> Demodulated:
        return self._demodulate(self._start)

    def _demodulate(self, channel: Channel) -> Demodulated:
        highest = max(map(top_order, self.recording.bearings.values()), default=TOP_ORDER)
        return demodulate(channel, self._start_rpm, highest)


@dataclass(frozen=True, eq=False)
class Measurement:
    recording: Recording

    @classmethod
    def of(cls, source: "Recording | Measurement") -> "Measurement":
        """Lets a function take a plain recording, or one that another has begun to measure."""
        return source if isinstance(source, Measurement) else cls(source)

    @cached_property
    def rpm(self) -> float | None:
        """As stated, or from a speed channel. It is 0 at a standstill, and None if it is not known."""
        return shaft_speed(self.recording)

    @cached_property
    def rotation(self) -> Rotation | None:
        """As a speed channel gives it."""
        return measured_rotation(self.recording)

    @cached_property
    def channels(self) -> tuple[MeasuredChannel, ...]:
        return tuple(
            MeasuredChannel(each, self.recording, self.rpm or None, self.rotation)
            for each in self.recording.channels
        )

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
