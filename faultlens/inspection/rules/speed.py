"""Whether the speed is what it is said to be. Every order rests on it."""

from collections.abc import Iterator, Sequence

from faultlens.inspection.levels import signs_on
from faultlens.inspection.results import Doubt, Remark, Sign
from faultlens.signals.angle import assumes_one_pulse
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.signals.speed import FURTHEST

NOTABLE_CHANGE = 0.03


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Remark]:
    if measurement.vibration and not measurement.rpm:
        is_stated = measurement.rpm is not None
        yield Doubt(
            "The speed is 0. Record while the shaft turns." if is_stated else "The speed is not known."
        )
        return
    axes = [each for each in measurement.vibration if each.impacts and not signs_on(each, earlier, "sensor")]
    for measured in axes:
        if not signs_on(measured, earlier, "looseness", "gear"):
            yield from _doubts(measured)
    if not axes:
        return
    if rotation := next(filter(None, (each.course for each in axes)), None):
        source = "its channel" if measurement.rotation else "the signal"
        if rotation.change > NOTABLE_CHANGE:
            lowest, highest = rotation.range_rpm
            yield Remark(
                f"The speed ran between {lowest:.0f} and {highest:.0f} rpm, and was followed in {source}."
            )
    # A line at the pulses' rate confirms nothing: it may be a harmonic of a slower shaft.
    if assumes_one_pulse(measurement.recording):
        yield Doubt(
            "The tachometer is taken to give one pulse in each revolution. If it gives more, a fault can be "
            "missed or get the wrong name. State --pulses-per-rev, also if it is 1."
        )
    if any(each.found_rpm for each in axes):
        return
    stated_rpm = measurement.rpm or 0
    if not measurement.rotation:
        yield Remark(
            f"No shaft speed shows within {FURTHEST:.0%} of the stated {stated_rpm:g} rpm, which is "
            "taken on trust. Make sure that the machine ran at that speed."
        )
    elif abs(measurement.rotation.mean_rpm / stated_rpm - 1) > FURTHEST:
        yield Doubt(
            f"The speed is stated as {stated_rpm:g} rpm, but its channel gives "
            f"{measurement.rotation.mean_rpm:.0f} rpm. Leave out the wrong one."
        )


def _doubts(measured: MeasuredChannel) -> Iterator[Doubt]:
    axis = measured.channel.direction
    if measured.track.is_lost:
        yield Doubt(
            "The speed changes, and could not be followed. Record at a steady speed, or with a tachometer.",
            axis,
        )
    elif other := measured.other_speed:
        yield Doubt(
            f"The signal does not fit the stated {measured.stated_rpm:g} rpm: its lines are those of a "
            f"shaft at {other * measured.rpm:.0f} rpm. Check the speed and the sampling rate, or describe "
            "that shaft in plant.yaml.",
            axis,
        )
