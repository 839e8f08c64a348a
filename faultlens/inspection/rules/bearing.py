"""Damage to a bearing. The scorer says how sure it is, and the size of the impacts how urgent."""

from collections.abc import Iterator, Sequence

import numpy as np

from faultlens.faults import Priority
from faultlens.inspection import limits
from faultlens.inspection.bearing_evidence import (
    MARKED_HARMONICS,
    SHOWN_DB,
    SOURCE_NAMES,
    how_sure,
    nearest_geometry,
    rounded,
    shows_in_bursts,
    shows_in_tones,
    what_is_seen,
)
from faultlens.inspection.coverage import axes_with_lines
from faultlens.inspection.knocks import knock_of
from faultlens.inspection.levels import impacts_g, is_severe, priority_of
from faultlens.inspection.results import Doubt, Plot, Remark, Sign, sign
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.signals.speed_clues import SLIP
from faultlens.weighing.candidates import ELEMENTS, PARTS, RACES, SLOWEST_RACE
from faultlens.weighing.families import INTERFERENCE, Family, Weighing, weigh

# The name of the fault if the damage is likely, but its part is not.
ANY_PART = "bearing"


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign | Remark]:
    recording = measurement.recording
    if recording.facts.has_only_sleeves and not recording.bearings:
        return
    if measurement.vibration:
        yield from _notes(measurement)
    # The surest axis comes first, so that it is the one that is shown.
    for measured in sorted(axes_with_lines(measurement, earlier), key=lambda each: -weigh(each).worst.damage):
        yield from _judged(measured)


def _notes(measurement: Measurement) -> Iterator[Remark]:
    for name, bearing in measurement.recording.bearings.items():
        if bearing.is_bsf_doubled:
            yield Remark(
                f"The BSF of {bearing.bsf:g} is too high for these race orders, so it is taken as 2 x BSF."
            )
        if bearing.is_estimated:
            yield Remark(
                f"The orders of {f'the bearing {name}' if name else 'this bearing'} are estimated from "
                "its name. "
                "Those of the maker's data sheet make the answer surer."
            )
    for name in measurement.recording.facts.unknown_bearings:
        yield Remark(
            f"The bearing {name!r} is not known, so a fault in it can only be named as probable. "
            "Give its orders from the maker's data sheet."
        )


def _judged(measured: MeasuredChannel) -> Iterator[Sign | Remark]:
    weighing = weigh(measured)
    if weighing.worst.damage < limits.DOUBTED:
        yield from _covered(measured)
        return
    if (knock := knock_of(measured)) and not knock.is_own:
        # A wheel may turn about as fast as a cage, and its knocks come in bursts as those of a ball do.
        kept = (
            each for each in weighing.families if max(map(each.probability, ELEMENTS)) < limits.DOUBTED / 2
        )
        weighing = Weighing(tuple(kept) or weighing.families)
    named: dict[str, Family] = {}
    for part in sorted(PARTS, key=weighing.probability, reverse=True):
        family = weighing.likeliest(part)
        needed = limits.SURE if named and part in ELEMENTS else limits.NAMED
        if family.probability(part) >= needed and not _is_named(family, part, named):
            named[part] = family
    # The largest first, as that one gives the verdict.
    for part, family in sorted(named.items(), key=lambda each: -each[1].depth_db):
        yield _finding(measured, family, part)
    if not named and weighing.worst.damage >= limits.DOUBTED:
        yield _finding(measured, weighing.worst, ANY_PART)


def _covered(measured: MeasuredChannel) -> Iterator[Doubt]:
    """Tall lines at a race's order may be another source's. But then they would hide a fault."""
    for family in weigh(measured).of("shaft", *INTERFERENCE):
        part, geometry = family.candidate.part, family.candidate.geometry
        is_tall = family.clues["strength"] > limits.LINE_DB and family.depth_db > limits.DEEP_DB
        is_at_a_race = (
            geometry and part in RACES and abs(family.order / geometry.strikes[part] - 1) < SLIP / 2
        )
        # Without the bearing, any order may be a race's, and impacts that ring evenly pass for spikes.
        may_be_a_race = (
            family.source == "logger" and not measured.recording.bearings and family.order > SLOWEST_RACE
        )
        if is_tall and (is_at_a_race or may_be_a_race):
            yield _may_be(measured, family, part or "outer", family.source)
            return


def _may_be(measured: MeasuredChannel, family: Family, part: str, source: str) -> Doubt:
    advice = "Record at another speed, or compare with a sound machine."
    text = f"{what_is_seen(measured, family, part)} But they may come from {SOURCE_NAMES[source]}. {advice}"
    return Doubt(text, measured.channel.direction)


def _keeps_step(measured: MeasuredChannel, family: Family) -> bool:
    """Shallow lines exactly on the shaft's may be those of vanes. Hard impacts can lock a cage to it."""
    is_exact = measured.speed.is_sure and measured.revolutions > limits.ENOUGH_REVOLUTIONS
    is_shallow = family.clues["strength"] > SHOWN_DB and family.depth_db < limits.DEEP_DB
    return is_exact and is_shallow and family.clues["on a multiple of the shaft"] > limits.IN_STEP


def _is_named(family: Family, part: str, named: dict[str, Family]) -> bool:
    """One row of lines is one fault, though two parts' orders may lie there. So are a ball and its cage."""
    return any(
        {part, other} == set(ELEMENTS) or abs(family.order / each.order - 1) < SLIP
        for other, each in named.items()
    )


def _finding(measured: MeasuredChannel, family: Family, name: str) -> Sign | Remark:
    part = max(PARTS, key=family.probability) if name == ANY_PART else name
    probability = family.damage if name == ANY_PART else family.probability(part)
    parts = PARTS if name == ANY_PART else ELEMENTS if part in ELEMENTS else (part,)
    peak_g, tones_mm_s = impacts_g(measured, family.band), _tones_mm_s(measured, family, part)
    priority = _priority(measured, family, peak_g, tones_mm_s)

    said = [what_is_seen(measured, family, part)]
    if tones_mm_s:
        said.append(f"Its tones make up {tones_mm_s:.2g} mm/s, so the damage is advanced.")
    elif peak_g is not None:
        said.append(f"The impacts reach {peak_g:.2g} g.")
    axis = measured.channel.direction
    if priority is None:
        said.append("That is faint, and sound bearings show as much: see whether it grows.")
        return Remark(" ".join(said), axis)
    if _keeps_step(measured, family):
        return _may_be(measured, family, part, "shaft")
    if family.sources[source := max(INTERFERENCE, key=family.sources.__getitem__)] > limits.INTERFERENCE:
        return _may_be(measured, family, part, source)
    said.append(how_sure(family, probability, parts))
    is_too_short = measured.revolutions < limits.FEWEST_REVOLUTIONS and probability < limits.SURE
    if is_too_short or (probability < limits.NAMED and not is_severe(measured, peak_g)):
        said.append(
            "That is too low to name a fault, and too high to call the bearing sound: measure again, for "
            "longer."
        )
        return Doubt(" ".join(said), axis)

    bearing, geometry = nearest_geometry(measured, family, family.candidate.part or part)
    if name == ANY_PART:
        said.append("The damaged part cannot be told.")
    elif name == "cage":
        said.append("A damaged ball or roller often shows only at this order too.")
    if not geometry:
        said.append(
            "The bearing's orders are not known, so this is only probable: compare with its data sheet."
        )
    plot: Plot = (
        "waveform" if shows_in_bursts(family, part) else "spectrum" if shows_in_tones(family) else "envelope"
    )
    return sign(
        measured,
        name,
        priority,
        " ".join(said),
        plot,
        () if plot == "waveform" else family.order * measured.rpm / 60 * MARKED_HARMONICS,
        component=f"bearing {bearing}".strip(),
        velocity_mm_s=tones_mm_s,
        probability=rounded(probability),
    )


def _priority(
    measured: MeasuredChannel, family: Family, peak_g: float | None, tones_mm_s: float
) -> Priority | None:
    """By size alone. It is None for faint lines on a quiet machine."""
    if tones_mm_s:
        total_mm_s = measured.velocity_mm_s or 0
        # A bearing whose tones shake the whole machine over its limit has little life left.
        if tones_mm_s > limits.MAIN_SHARE * total_mm_s and priority_of(measured, total_mm_s):
            return "urgent"
    is_deep = family.depth_db > limits.DEEP_DB
    if peak_g is None:  # the bearing's own noise is then the only measure
        return "plan" if is_deep else "watch"
    if peak_g > limits.VIOLENT_G:
        return "urgent"
    if tones_mm_s or (
        family.depth_db > limits.MARKED_DB and peak_g > limits.at_speed(limits.PLAN_G, measured.rpm)
    ):
        return "plan"
    return "watch" if is_deep or peak_g > limits.at_speed(limits.FAINT_G, measured.rpm) else None


def _tones_mm_s(measured: MeasuredChannel, family: Family, part: str) -> float:
    """The velocity of a race's own tones, if they are those of advanced damage. Otherwise it is 0."""
    assert measured.lines
    orders = family.order * MARKED_HARMONICS
    if part in ELEMENTS or np.sort(measured.lines.tones.tops(orders[:4])[0])[1] < limits.WORN_TONE_DB:
        return 0.0
    orders = np.concatenate([orders - 1, orders, orders + 1]) if part == "inner" else orders
    # Lines that cannot be told from the shaft's are not the bearing's alone.
    own_mm_s = measured.velocity_at(
        orders[np.abs(orders - np.rint(orders)) > measured.lines.tones.resolution]
    )
    return own_mm_s if own_mm_s > limits.WORN_MM_S else 0.0
