"""A damaged tooth: one impact in each turn of its gear."""

from collections.abc import Iterator, Sequence

import numpy as np

from faultlens.faults import Priority
from faultlens.inspection import limits
from faultlens.inspection.coverage import axes_with_lines, signs_on
from faultlens.inspection.knocks import GEARED, knock_of
from faultlens.inspection.levels import priority_of
from faultlens.inspection.results import Plot, Remark, Sign, sign
from faultlens.signals.combs import KNOCK, comb_near
from faultlens.signals.gears import LEAST_TURNS, synchronous_average
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.signals.windows import LINE_TOLERANCE


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign | Remark]:
    gears = measurement.recording.facts.gears
    for measured in axes_with_lines(measurement, earlier, "sensor"):
        # These faults also strike once in each turn of the point's own shaft.
        others = signs_on(measured, earlier, "looseness", "inner")
        is_explained = any(
            each.fault.name == "looseness" or each.fault.priority != "watch" for each in others
        )
        for gear in gears:
            if not (is_explained and gear.order == 1):
                yield from _check_gear(measured, gear.shaft, gear.order, gear.teeth)
        if not gears:
            yield from _undescribed(measured)


def _check_gear(measured: MeasuredChannel, shaft: str, order: float, teeth: int) -> Iterator[Sign | Remark]:
    lines, knock, hz = measured.lines, knock_of(measured), order * measured.rpm / 60
    assert lines
    if measured.revolutions * order < limits.FEWEST_GEAR_TURNS:
        text = (
            f"The gear of {shaft} turns too slowly to be judged. Record {3 * LEAST_TURNS / hz:.3g} s or more."
        )
        yield Remark(text, measured.channel.direction, ("gears",))
        return
    tolerance = GEARED if measured.speed.shown_by == "shaft" else LINE_TOLERANCE
    knock_db = comb_near(lines.envelope.merged(), order, tolerance, KNOCK).height_db
    # This gear's speed may be a multiple of a slower one's, whose knocks then have lines here too.
    if knock and knock.order < 0.9 * order and knock.height_db > knock_db - 3:
        knock_db = 0
    average = synchronous_average(measured.steady, hz, teeth)
    seen = []
    if knock_db > limits.GEAR_KNOCK_DB:
        seen.append(f"An impact comes once in each turn of the {teeth}-tooth gear ({hz:.1f} Hz).")
    if average and average.kurtosis > limits.TOOTH_KURTOSIS and average.sidebands >= limits.TOOTH_SIDEBANDS:
        seen.append(
            f"One place stands out in the average of {average.turns} turns of the {teeth}-tooth gear "
            f"(kurtosis {average.kurtosis:.1f}, where sound teeth give 3), and the mesh has "
            f"{average.sidebands} sidebands."
        )
    if seen:
        priority: Priority = "plan" if len(seen) > 1 or knock_db > limits.CLEAR_KNOCK_DB else "watch"
        priority = (
            "urgent"
            if priority_of(measured, measured.velocity_mm_s) == "urgent" and priority == "plan"
            else priority
        )
        evidence = " ".join([*seen, "A loose fit on that shaft can knock too: look at the teeth to be sure."])
        is_averaged = knock_db <= limits.GEAR_KNOCK_DB or len(seen) > 1
        lines_hz = (hz, teeth * hz) if is_averaged else hz * np.arange(1, 9)
        plot: Plot = "average" if is_averaged else "envelope"
        yield sign(measured, "gear", priority, evidence, plot, lines_hz, component=f"the gear of {shaft}")


def _undescribed(measured: MeasuredChannel) -> Iterator[Sign]:
    """The mesh's tone gives a gear away, though plant.yaml names none."""
    if (knock := knock_of(measured)) and knock.teeth:
        own, other = knock.teeth
        hz = knock.order * measured.rpm / 60
        evidence = (
            f"An impact comes every {1 / knock.order:.3f} revolutions ({hz:.1f} Hz), and there is a tone at "
            f"{own} x shaft speed. That fits a gear of {other} teeth which meshes with one of {own} on this "
            "shaft. State the teeth in plant.yaml to be sure."
        )
        yield sign(
            measured,
            "gear",
            "plan" if knock.height_db > limits.CLEAR_KNOCK_DB else "watch",
            evidence,
            "envelope",
            hz * np.arange(1, 9),
            component="the other shaft's gear",
        )
