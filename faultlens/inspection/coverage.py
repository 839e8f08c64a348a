"""What a recording can show: whether its orders have a scale, and which axes are left to judge."""

from collections.abc import Sequence
from typing import get_args

from faultlens.faults import BEARING_FAULTS
from faultlens.inspection import limits
from faultlens.inspection.results import Aspect, Remark, Sign
from faultlens.signals.angle import assumes_one_pulse
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.signals.speed_clues import SLIP

# The share within which one line is a harmonic of another.
EXACTLY = 0.003
ASPECTS = {
    **dict.fromkeys(BEARING_FAULTS, "bearings"),
    **dict.fromkeys(("imbalance", "misalignment", "looseness"), "shaft"),
    "gear": "gears",
    "rotor_bar": "rotor",
    "stator": "stator",
}


def other_rpm(measurement: Measurement) -> float | None:
    """The speed that the signal shows in place of the stated one, unless plant.yaml has a part for it."""
    recording, speed = measurement.recording, measurement.shaft.speed
    could_show = any(each.revolutions >= limits.FEWEST_REVOLUTIONS for each in measurement.vibration)
    is_telling = speed.other_score > limits.MISFIT_SCORE or (could_show and speed.score < limits.ABSENT_SCORE)
    if not is_telling or speed.other_score < speed.score + limits.MISFIT_LEAD:
        return None
    if measurement.shaft.measured_rotation and recording.rpm is None and not assumes_one_pulse(recording):
        return None
    # Misalignment and vanes make a harmonic of the shaft far taller than its own line.
    multiple = speed.other_rpm / speed.rpm
    if speed.shown_by == "shaft" and abs(multiple / max(round(multiple), 1) - 1) < EXACTLY:
        return None
    parts = [each for each in recording.facts.frequencies if each.order != 1 and not each.is_of_bearing]
    return (
        None
        if any(abs(each.order * speed.rpm / speed.other_rpm - 1) < SLIP for each in parts)
        else speed.other_rpm
    )


def is_lost_in_range(measurement: Measurement) -> bool:
    """A drive's usual speed cannot be taken on trust, as one that was stated with the recording can."""
    recording = measurement.recording
    is_usual = recording.rpm is None or recording.rpm == recording.facts.rpm
    return bool(measurement.shaft.rpm_range) and is_usual and not measurement.shaft.speed.is_sure


def has_scale(measurement: Measurement) -> bool:
    """No fault is named by its order unless the speed is known, and the signal fits it."""
    return bool(measurement.rpm) and not (other_rpm(measurement) or is_lost_in_range(measurement))


def signs_on(measured: MeasuredChannel, earlier: Sequence[Sign], *names: str) -> list[Sign]:
    return [each for each in earlier if each.channel == measured.place and each.fault.name in names]


def axes_with_lines(
    measurement: Measurement, earlier: Sequence[Sign], *without: str
) -> list[MeasuredChannel]:
    """Those whose orders can be read, and on which none of these faults is named."""
    if not has_scale(measurement):
        return []
    return [each for each in measurement.vibration if each.lines and not signs_on(each, earlier, *without)]


def not_judged(
    measurement: Measurement, signs: Sequence[Sign], remarks: Sequence[Remark], velocity_mm_s: float | None
) -> tuple[Aspect, ...]:
    """What no channel could show. A fault that is named was judged, however poor the recording."""
    axes = axes_with_lines(measurement, signs, "sensor")
    is_in_view = {
        "bearings": axes,
        "shaft": [each for each in axes if each.velocity_mm_s is not None],
        "gears": axes,
        "level": measurement.vibration if velocity_mm_s is not None else [],
        "rotor": measurement.currents if measurement.supply else [],
        "stator": measurement.currents if measurement.supply else [],
    }

    def is_hidden(aspect: Aspect, measured: MeasuredChannel) -> bool:
        return any(
            aspect in each.not_judged and each.axis in (None, measured.channel.direction) for each in remarks
        )

    named = {ASPECTS.get(each.fault.name) for each in signs}
    return tuple(
        aspect
        for aspect in get_args(Aspect)
        if aspect not in named and all(is_hidden(aspect, each) for each in is_in_view[aspect])
    )
