"""What is kept of one reading. It depends on no other reading."""

import math
from dataclasses import dataclass, field, replace
from typing import get_args

import numpy as np

from faultlens.errors import refusal
from faultlens.faults import Fault
from faultlens.faults.words import INCONCLUSIVE, NO_FAULT_FOUND
from faultlens.faults.zones import ZONE_PRIORITIES, Zone, limits_for
from faultlens.features import FeatureSettings, extract, outline, plan_recipe
from faultlens.inspection import Inspection, apply_rules
from faultlens.inspection.bearing_evidence import evidence_of, unexplained_families
from faultlens.inspection.coverage import has_scale
from faultlens.inspection.limits import FEWEST_REVOLUTIONS, SENSOR_NOISE_G
from faultlens.inspection.results import Aspect
from faultlens.inspection.rules.level import too_high
from faultlens.monitoring.indicators import TRENDS, Indicator
from faultlens.monitoring.limits import SLOWEST_RPM, WHITE_DB
from faultlens.plant import PointFacts
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.signals.recording import Recording
from faultlens.signals.speed import shaft_speed
from faultlens.units import conversion_factor

SETTINGS = FeatureSettings(families=("descriptors", "shape", "supply", "sidebands", "three_phase"))
WINDOW_REVOLUTIONS = 10
# Fewer do not resolve the shaft's harmonics.
LEAST_REVOLUTIONS = 3
SHAKES_AT_REST = "The speed is given as 0, but no machine at rest shakes like this. It is judged as running."
# The kind of a sensor of which only a champion's answer is known, as for rows of features.
UNSEEN = "features"
# The set-up of a meter that gives no waveform.
OVERALL = "overall"
NOTHING_JUDGED: tuple[Aspect, ...] = get_args(Aspect)


@dataclass(frozen=True)
class Sensor:
    """What one reading shows on one axis of vibration, or on all phases of a current.

    Attributes
    ----------
    kind : {"vibration", "current", "features"}
        The kind of signal. With `features`, only a model's answer is known.
    axis : str or None
        The direction of a vibration sensor.
    setup : str
        Stands for the sampling rate and the unit. Each set-up has a baseline of its own.
    values_db : dict of str to float
        The trended values in decibels, by the name of their `Indicator`. The first is a level over one
        `unit`. It is empty if the sensor gave no signal.
    unit : str or None
        The signal's unit.
    velocity_mm_s : float or None
        The RMS velocity.
    zone : {"A", "B", "C", "D"} or None
        The zone of that velocity.
    featureless : bool
        Whether the signal is only even noise, with no sign of a turning shaft.
    odd_order : float or None
        The order of a family of harmonics that is not the shaft's.
    limits_mm_s : tuple of float, or None
        The velocities from which its point has a warning and an alarm.
    rate_hz : float
        The sampling rate. It is 0 for a meter's overall values.
    impacts_hz : dict of str to float
        How often each family of impacts repeats, by the name of the fault that the rules take it for.
    """

    kind: str
    axis: str | None = None
    setup: str = ""
    values_db: dict[str, float] = field(default_factory=dict)
    unit: str | None = None
    velocity_mm_s: float | None = None
    zone: Zone | None = None
    featureless: bool = False
    odd_order: float | None = None
    limits_mm_s: tuple[float, float] | None = None
    rate_hz: float = 0
    impacts_hz: dict[str, float] = field(default_factory=dict)

    @property
    def overall(self) -> tuple[float, str | None]:
        """Its RMS level, and the unit of that. Of a meter's two values, the acceleration."""
        names = [name for name in self.values_db if Indicator.named(name).trend.role == "level"]
        name = names[0] if names else next(iter(self.values_db))
        return 10 ** (self.values_db[name] / 20), "g" if name.endswith("acceleration") else self.unit

    def graded(self, facts: PointFacts) -> "Sensor":
        """With the zone and the limits for a warning and an alarm that hold at its point."""
        limits = limits_for(facts)
        return replace(self, zone=limits.zone(self.velocity_mm_s), limits_mm_s=limits.borders_mm_s[1:])

    @property
    def name(self) -> str:
        return f"{self.kind}_{self.axis}" if self.axis else self.kind


@dataclass(frozen=True)
class Opinion:
    """A trained model's answer on one reading.

    Attributes
    ----------
    model, version : str
        The name of the model's data set, and its version.
    verdict : str
        One of the model's classes, or `inconclusive`.
    is_healthy : bool
        Whether the verdict is the healthy class.
    faults : tuple of Fault
        The verdict as faults.
    """

    model: str
    version: str
    verdict: str
    is_healthy: bool
    faults: tuple[Fault, ...]


@dataclass(frozen=True)
class Observation:
    """What one reading shows by itself, without any other reading. `measure` returns it.

    Attributes
    ----------
    rpm : float or None
        The shaft's speed.
    duration_s : float
        The length of the recording.
    sensors : tuple of Sensor
        The trended values of each axis, and of the current.
    standstill : str
        Why the machine is taken to be at rest. It is empty if the machine runs.
    verdict : str or None
        The rules' answer in one word.
    faults : tuple of Fault
        What the rules found.
    remarks : tuple of str
        The rules' doubts.
    opinions : tuple of Opinion
        The answers of trained models.
    notices : tuple of str
        Why a judge could not do its work.
    is_turning : bool
        Whether a tachometer, or the signal itself, shows for certain that the shaft turns.
    not_judged : tuple of str
        What the rules could not judge from this reading, as in `Inspection`.
    has_orders : bool
        Whether its speed and its length let the rules read the orders of faults.
    """

    rpm: float | None
    duration_s: float
    sensors: tuple[Sensor, ...]
    standstill: str = ""
    verdict: str | None = None
    faults: tuple[Fault, ...] = ()
    remarks: tuple[str, ...] = ()
    opinions: tuple[Opinion, ...] = ()
    notices: tuple[str, ...] = ()
    is_turning: bool = False
    not_judged: tuple[Aspect, ...] = ()
    has_orders: bool = True

    @property
    def loudest(self) -> Sensor:
        return max(self.sensors, key=lambda each: each.velocity_mm_s or 0)


def measure(recording: Recording | Measurement, inspection: Inspection | None = None) -> Observation:
    """Measure the values that are trended, and apply the rules.

    Parameters
    ----------
    recording : Recording or Measurement
        It needs a channel of vibration or current.
    inspection : Inspection, optional
        The rules' answer for this recording, if you have it already. That saves time.

    Returns
    -------
    Observation
        Give it to `Watch.assess`.

    Examples
    --------
    >>> from faultlens.signals.recording import Channel
    >>> from faultlens.simulation import housing_vibration
    >>> samples = housing_vibration(np.random.default_rng(0), 1480, 12800, 2, imbalance_mm_s=9)
    >>> observation = measure(Recording((Channel(samples, 12800, unit="g"),), rpm=1480))
    >>> observation.verdict, observation.sensors[0].zone
    ('imbalance', 'C')
    """
    measurement = Measurement.of(recording)
    channels = [each for each in measurement.channels if each.channel.kind in TRENDS]
    if not channels:
        raise refusal("The recording has no vibration or current channel", "Add one", field="kind")
    channels.sort(key=lambda each: each.channel.name)
    currents = [each for each in channels if each.channel.kind == "current"]
    groups = [[each] for each in channels if each not in currents] + [currents] * bool(currents)
    rpm, duration_s = measurement.rpm, min(each.channel.duration_s for each in channels)

    def at_rest(reason: str) -> Observation:
        return Observation(
            rpm, duration_s, tuple(_sensor(group) for group in groups), reason, not_judged=NOTHING_JUDGED
        )

    measured_rpm = shaft_speed(replace(measurement.recording, rpm=None))
    if any(each is not None and each < SLOWEST_RPM for each in (rpm, measured_rpm)):
        if limits_for(measurement.recording.facts).zone(measurement.velocity_mm_s) not in ZONE_PRIORITIES:
            return replace(at_rest("The speed is 0."), rpm=0)
        signals = tuple(each.channel for each in channels)
        running = measure(
            replace(measurement.recording, channels=signals, rpm=rpm if rpm and rpm >= SLOWEST_RPM else None)
        )
        return replace(running, notices=(SHAKES_AT_REST,))
    has_tachometer = bool(measured_rpm)
    if all(each.quality.is_silent for each in channels) and not has_tachometer:
        return at_rest("The signal is silent.")
    # One phase without current is a fault of the motor, and one silent accelerometer a fault of its own.
    live = [group for group in groups if not all(each.quality.is_silent for each in group)]
    features = _features(measurement, duration_s) if live else {}
    if all(_is_hiss(each, features) for group in live for each in group) and not has_tachometer:
        return at_rest("The signal is only the sensor's own noise.")

    inspection = inspection or apply_rules(measurement)
    sensors = tuple(
        _trended(group, features, inspection) if group in live else _sensor(group) for group in groups
    )
    faults, remarks = (
        inspection.faults_by_axis,
        inspection.remarks if inspection.verdict == INCONCLUSIVE else (),
    )
    is_turning = has_tachometer or measurement.shaft.speed.is_sure
    return Observation(
        rpm,
        duration_s,
        sensors,
        "",
        inspection.verdict,
        faults,
        remarks,
        is_turning=is_turning,
        not_judged=inspection.not_judged,
        has_orders=has_scale(measurement) and duration_s * (rpm or 0) / 60 >= FEWEST_REVOLUTIONS,
    )


def overall(
    velocity_mm_s: float | None,
    acceleration_g: float | None,
    axis: str | None,
    rpm: float | None,
    facts: PointFacts,
) -> Observation:
    """RMS values from a meter that keeps no waveform."""
    if rpm is not None and rpm < SLOWEST_RPM:
        if limits_for(facts).zone(velocity_mm_s) not in ZONE_PRIORITIES:
            return Observation(
                rpm, 1, (Sensor("vibration", axis),), "The speed is 0.", not_judged=NOTHING_JUDGED
            )
        return replace(overall(velocity_mm_s, acceleration_g, axis, None, facts), notices=(SHAKES_AT_REST,))
    if not (velocity_mm_s or acceleration_g):
        return Observation(rpm, 1, (Sensor("vibration", axis),), "The value is 0.", not_judged=NOTHING_JUDGED)
    stated = {"velocity": velocity_mm_s, "acceleration": acceleration_g}
    values_db = _in_decibels(
        {Indicator("vibration", axis, name): value for name, value in stated.items() if value}
    )
    unit = "mm/s" if velocity_mm_s else "g"
    sensor = Sensor("vibration", axis, OVERALL, values_db, unit, velocity_mm_s or None).graded(facts)
    faults = tuple(too_high(velocity_mm_s, axis, facts))
    verdict = faults[0].name if faults else NO_FAULT_FOUND if sensor.zone else None
    not_judged = tuple(each for each in NOTHING_JUDGED if each != "level" or not sensor.zone)
    return Observation(rpm, 1, (sensor,), "", verdict, faults, not_judged=not_judged)


def _sensor(group: list[MeasuredChannel]) -> Sensor:
    return Sensor(group[0].channel.kind, group[0].channel.direction, unit=group[0].channel.unit)


def _trended(group: list[MeasuredChannel], features: dict[str, float], inspection: Inspection) -> Sensor:
    first, kind = group[0], group[0].channel.kind
    values = {}
    for measured in group:
        channel, own = measured.channel, _of_the_measurement(measured)
        for name in TRENDS[kind]:
            if (value := own.get(name, features.get(f"{channel.name}_{name}"))) is not None:
                values[Indicator(kind, channel.direction or channel.phase, name)] = value
    if kind == "current":  # what the phases show together
        shared = {name: features.get(f"{kind}_{name}") for name in TRENDS[kind]}
        values |= {Indicator(kind, None, name): value for name, value in shared.items() if value is not None}
    velocity_mm_s = first.velocity_mm_s if kind == "vibration" else None
    return replace(
        _sensor(group),
        # Rates that are read from a column of times differ in their last digits.
        setup=" ".join(f"{round(20 * math.log(each.channel.rate_hz))}:{each.channel.unit}" for each in group),
        values_db=_in_decibels(values),
        velocity_mm_s=velocity_mm_s,
        rate_hz=first.channel.rate_hz,
        impacts_hz=_impacts_hz(first, inspection),
        featureless=not first.speed.shown_by and all(_is_white(each, features) for each in group),
        odd_order=next((each.order for each in unexplained_families(first)), None),
    ).graded(first.recording.facts)


def _impacts_hz(measured: MeasuredChannel, inspection: Inspection) -> dict[str, float]:
    signs = (each for each in inspection.signs if each.channel == measured.place and each.plot == "envelope")
    unnamed = {
        f"family {number}": each.frequency_hz for number, each in enumerate(unexplained_families(measured), 1)
    }
    return unnamed | {each.fault.name: each.lines_hz[0] for each in signs if each.lines_hz}


def _of_the_measurement(measured: MeasuredChannel) -> dict[str, float]:
    if measured.channel.kind != "vibration":
        return {}
    values = {"velocity": measured.velocity_mm_s} if measured.velocity_mm_s else {}
    return values | {f"envelope_{part}": each.height_db for part, each in evidence_of(measured).items()}


def _in_decibels(values: dict[Indicator, float]) -> dict[str, float]:
    return {each.name: round(each.trend.to_decibels(value), 4) for each, value in values.items()}


def _features(measurement: Measurement, duration_s: float) -> dict[str, float]:
    """The median over the windows, which one knock does not move."""
    rpm, outlined = measurement.rpm, outline(measurement)
    if not rpm or duration_s * rpm / 60 < LEAST_REVOLUTIONS:
        signals = tuple(each for each in measurement.recording.channels if each.kind in TRENDS)
        rpm, measurement = None, Measurement(replace(measurement.recording, channels=signals, rpm=None))
        outlined = outline(measurement)
    # A planned window would jump in length with the speed, and a feature with it.
    window_s = max(SETTINGS.window_s, WINDOW_REVOLUTIONS * 60 / (rpm or math.inf))
    recipe = plan_recipe(
        [outlined], SETTINGS, list({each.kind for each in outlined.channels} & TRENDS.keys())
    )
    table = extract(measurement, replace(recipe, window_revolutions=None, window_s=window_s))
    return dict(zip(table.columns, np.median(table.to_numpy(), axis=0).tolist(), strict=True))


def _is_white(measured: MeasuredChannel, features: dict[str, float]) -> bool:
    return features[f"{measured.channel.name}_spectral_flatness"] > WHITE_DB


def _is_hiss(measured: MeasuredChannel, features: dict[str, float]) -> bool:
    to_g = conversion_factor(measured.channel.unit or "", "g")
    is_faint = to_g is not None and features[f"{measured.channel.name}_std"] * to_g < SENSOR_NOISE_G
    return is_faint and _is_white(measured, features)
