"""Whether the speed is what it is said to be. Every order rests on it."""

from collections.abc import Iterator, Sequence

from faultlens.inspection import limits
from faultlens.inspection.coverage import is_lost_in_range, other_rpm, signs_on
from faultlens.inspection.results import Aspect, Doubt, Remark, Sign
from faultlens.signals.angle import assumes_one_pulse
from faultlens.signals.measurement import Measurement
from faultlens.signals.speed import FURTHEST

BY_ORDERS: tuple[Aspect, ...] = ("bearings", "shaft", "gears")


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Remark]:
    if not measurement.vibration:
        return
    if doubt := _without_scale(measurement):
        yield Doubt(doubt, not_judged=BY_ORDERS)
    elif any(each.lines and not signs_on(each, earlier, "sensor") for each in measurement.vibration):
        yield from _course(measurement)
        yield from _confirmation(measurement)
    # A line at the pulses' rate confirms nothing: it may be a harmonic of a slower shaft.
    if assumes_one_pulse(measurement.recording):
        yield Doubt(
            "The tachometer is taken to give one pulse in each revolution. If it gives more, a fault can be "
            "missed or get the wrong name. State --pulses-per-rev, also if it is 1."
        )


def _without_scale(measurement: Measurement) -> str | None:
    shaft = measurement.shaft
    stated = (
        f"{shaft.rpm_range[0]:g} to {shaft.rpm_range[1]:g}"
        if shaft.rpm_range
        else f"{shaft.stated_rpm or 0:g}"
    )
    if shaft.stated_rpm == 0:
        return "The speed is 0. Record while the shaft turns."
    if other := other_rpm(measurement):
        return (
            f"The signal does not fit the stated {stated} rpm: its lines are more like those of a shaft at "
            f"{other:.0f} rpm. "
            "Check the speed and the sampling rate. If the speed varies, give its range; if that is another "
            "shaft, describe it in plant.yaml."
        )
    if is_lost_in_range(measurement):
        return f"The signal shows no clear speed from {stated} rpm. State the speed at which the machine ran."
    return None if measurement.rpm else "The speed is not known."


def _course(measurement: Measurement) -> Iterator[Remark]:
    if measurement.shaft.track.is_lost:
        yield Doubt(
            "The speed changes, and could not be followed. Record at a steady speed, or with a tachometer.",
            not_judged=BY_ORDERS,
        )
    elif (course := measurement.course) and course.change > limits.NOTABLE_CHANGE:
        lowest, highest = course.range_rpm
        source = "its channel" if measurement.shaft.measured_rotation else "the signal"
        yield Remark(
            f"The speed ran between {lowest:.0f} and {highest:.0f} rpm, and was followed in {source}."
        )


def _confirmation(measurement: Measurement) -> Iterator[Remark]:
    shaft, stated_rpm = measurement.shaft, measurement.rpm or 0
    if shaft.speed.shown_by == "bearing":
        yield Remark(
            f"The shaft's own lines do not show. Its speed, {shaft.speed.rpm:.0f} rpm, follows from the "
            "bearing's lines: make sure that the machine ran at that speed."
        )
    if measurement.found_rpm:
        return
    if not shaft.measured_rotation:
        yield Remark(
            f"No shaft speed shows within {FURTHEST:.0%} of the stated {stated_rpm:g} rpm, which is "
            "taken on trust. Make sure that the machine ran at that speed."
        )
    elif abs(shaft.measured_rotation.mean_rpm / stated_rpm - 1) > FURTHEST:
        yield Doubt(
            f"The speed is stated as {stated_rpm:g} rpm, but its channel gives "
            f"{shaft.measured_rotation.mean_rpm:.0f} rpm. Leave out the wrong one."
        )
