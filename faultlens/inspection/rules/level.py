"""A velocity over its limit that no named cause explains."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from faultlens.faults import Fault
from faultlens.faults.words import WHOLE_MACHINE
from faultlens.faults.zones import ZONE_PRIORITIES, limits_for
from faultlens.inspection import limits
from faultlens.inspection.coverage import has_scale
from faultlens.inspection.levels import graded_axes, is_notable, priority_of, unclaimed
from faultlens.inspection.results import Remark, Sign, sign
from faultlens.plant import PointFacts
from faultlens.signals.mains import is_mains
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.signals.velocity import SLOW_RPM, velocity_spectrum


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign | Remark]:
    for measured in graded_axes(measurement):
        total_mm_s = measured.velocity_mm_s or 0
        named = [each for each in earlier if each.channel == measured.place and each.velocity_mm_s]
        left_mm_s = math.sqrt(max(total_mm_s**2 - sum(each.velocity_mm_s**2 for each in named), 0))
        if not (priority := priority_of(measured, total_mm_s)):
            yield from _whirl(measured) if has_scale(measurement) and not named else ()
            continue
        is_explained = any(each.fault.priority in (priority, "urgent") for each in named)
        if is_explained and not (
            left_mm_s > limits.MAIN_SHARE * total_mm_s and priority_of(measured, left_mm_s)
        ):
            continue
        if _follows_misalignment(measured, earlier):
            continue
        taken_hz = [hz for each in named for hz in each.lines_hz]
        lines_hz, words = _main_line(measured, taken_hz, left_mm_s, has_scale(measurement))
        for fault in too_high(total_mm_s, measured.channel.direction, measurement.recording.facts):
            yield Sign(
                replace(fault, evidence=f"{fault.evidence} {words}"), measured.place, "spectrum", lines_hz
            )
    if measurement.vibration and not any(each.velocity for each in measurement.vibration):
        yield Remark(
            "The signal has no unit of motion, so its level is not judged, nor imbalance, misalignment or "
            "looseness. State the unit, such as g."
        )
    elif (
        any(each.velocity and not each.is_settling for each in measurement.vibration)
        and measurement.velocity_mm_s is None
    ):
        yield Remark("The level is not judged: that takes a rate of 2 kHz and 0.2 s, or 1 s below 600 rpm.")


def too_high(velocity_mm_s: float | None, axis: str | None, facts: PointFacts) -> Iterator[Fault]:
    """It needs no waveform, so it also judges imported overall values."""
    zones = limits_for(facts)
    if velocity_mm_s and (priority := ZONE_PRIORITIES.get(zones.zone(velocity_mm_s))):
        yield Fault("high_vibration", WHOLE_MACHINE, priority, zones.describe(velocity_mm_s), "rules", axis)


def _whirl(measured: MeasuredChannel) -> Iterator[Sign]:
    """It is unstable, and at common speeds it lies under the band of the overall value."""
    assert measured.spectrum
    velocity = velocity_spectrum(measured.spectrum, measured.channel.unit, SLOW_RPM - 1)
    if not (velocity and measured.lines):
        return
    lowest_hz, highest_hz = np.array(limits.WHIRL_ORDERS) * measured.rpm / 60
    hz = velocity.peak_hz((velocity.frequencies_hz > lowest_hz) & (velocity.frequencies_hz < highest_hz))
    order, line_mm_s = hz * 60 / measured.rpm, velocity.rms(velocity.near(hz))
    is_line = measured.lines.tones.at(np.array([order]))[0, 0] > limits.TALL_LINE_DB
    if (
        is_line
        and is_notable(measured, line_mm_s)
        and line_mm_s > measured.velocity_at(1)
        and len(unclaimed(measured, np.array([order])))
    ):
        evidence = (
            f"There is a line at {order:.2f} x shaft speed ({hz:.1f} Hz): {line_mm_s:.3g} mm/s. "
            f"{_meaning(measured, order, hz)}"
        )
        yield sign(
            measured,
            "high_vibration",
            "plan" if priority_of(measured, line_mm_s) else "watch",
            evidence,
            "spectrum",
            [hz],
        )


def _follows_misalignment(measured: MeasuredChannel, earlier: Sequence[Sign]) -> bool:
    """Misalignment that is named on another axis also explains a lesser 1x on this one."""
    once_mm_s = measured.velocity_at(1)
    return once_mm_s > limits.MAIN_SHARE * (measured.velocity_mm_s or 0) and any(
        each.fault.name == "misalignment" and each.velocity_mm_s > once_mm_s for each in earlier
    )


def _main_line(
    measured: MeasuredChannel, taken_hz: list[float], left_mm_s: float, has_orders: bool
) -> tuple[tuple[float, ...], str]:
    assert measured.velocity
    hz = measured.velocity.peak_hz(~measured.velocity.near(taken_hz))
    line_mm_s = measured.velocity.rms(measured.velocity.near(hz))
    if line_mm_s < limits.LINE_SHARE * left_mm_s:
        return (), "No single line holds most of it, as with turbulence, cavitation or a shaking floor."
    if not has_orders:
        return (hz,), f"The tallest line is at {hz:.1f} Hz: {line_mm_s:.3g} mm/s."
    order = hz * 60 / measured.rpm
    place = f"The tallest line is at {order:.2f} x shaft speed ({hz:.1f} Hz): {line_mm_s:.3g} mm/s."
    return (hz,), f"{place} {_meaning(measured, order, hz)}"


def _meaning(measured: MeasuredChannel, order: float, hz: float) -> str:
    for multiple in (1, 2, 3):
        for each in measured.recording.facts.frequencies:
            if (
                each.name in ("belt", "vane pass", "gear mesh")
                and abs(order / (multiple * each.order) - 1) < 0.015
            ):
                times = f"{multiple} x " * (multiple > 1)
                return f"That is {times}the {each.name} frequency of {each.component}."
    supply_hz = measured.recording.supply_hz
    if np.isclose(hz, 2 * supply_hz, 0.005) if supply_hz else (is_mains(hz / 2) and hz < 125):
        return (
            "That is twice the supply frequency. If it stops as the power is cut, check the stator and the "
            "air gap."
        )
    if limits.WHIRL_ORDERS[0] < order < limits.WHIRL_ORDERS[1]:
        return "In a sleeve bearing that is oil whirl, which changes with the oil's temperature."
    if order > 2.5 and abs(order - round(order)) < 0.005 * order:
        return "That is a whole multiple, as from vanes, blades or teeth."
    return "If it stays when the speed changes, it is a resonance or comes from another machine."
