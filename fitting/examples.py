"""From a random machine to the rows that a scorer learns from. They are measured as a real recording is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.network import Clues, as_table
from faultlens.signals.lines import Lines
from faultlens.signals.measurement import Signal, can_hold_lines, scale_rpm, top_order
from faultlens.signals.speed import FURTHEST, find_speed
from faultlens.signals.speed_clues import SAME, SLIP, bearing_ratios, shaft_ratios, speed_clues
from faultlens.weighing.candidates import PARTS, Candidate, candidates
from faultlens.weighing.clues import clues_of
from faultlens.weighing.readout import Combs
from fitting.machines import Machine, random_machine, stated_bearings

# A knock or a neighbour's fault that stands lower than this is no reason for a doubt.
AUDIBLE_DB = 4


@dataclass(frozen=True)
class Rows:
    names: list[str]
    table: np.ndarray
    labels: list[str]

    @classmethod
    def of(cls, clues: Clues, labels: list[str]) -> "Rows":
        return cls(list(clues), as_table(clues).astype(np.float32), labels)


def speed_rows(seed: list[int]) -> list[Rows]:
    random = np.random.default_rng(seed)
    machine, rows = random_machine(random), []
    rpm = machine.rpm * (1 if random.random() < 0.5 else np.exp(random.uniform(-2.3, 1.4)))
    true_ratio = machine.rpm / rpm
    for bearing, lines in _measured(machine, rpm, random):
        variants = bearing.variants if bearing else ()
        of_shaft = shaft_ratios(lines, (1 - FURTHEST) * true_ratio, (1 + FURTHEST) * true_ratio)
        ratios = np.append(of_shaft, bearing_ratios(lines, variants))
        is_of_bearing = np.arange(len(ratios)) >= len(of_shaft)
        errors = np.abs(ratios - true_ratio)
        is_nearest = errors <= errors[~is_of_bearing].min(initial=np.inf)
        reach = np.where(is_of_bearing, SLIP, SAME / 2) * true_ratio + lines.envelope.resolution / 4
        labels = np.where((errors < reach) & (is_nearest | is_of_bearing), "shaft", "other").tolist()
        if labels:
            rows.append(Rows.of(speed_clues(lines, ratios, is_of_bearing, variants), labels))
    return rows


def family_rows(seed: list[int]) -> list[Rows]:
    random = np.random.default_rng(seed)
    machine, rows = random_machine(random), []
    rpm, rpm_range = machine.recording.rpm, machine.recording.facts.rpm_range
    for bearing, lines in _measured(machine, scale_rpm(rpm, rpm_range), random):
        speed = find_speed([lines], rpm, rpm_range, bearing.variants if bearing else ())
        if rpm or speed.shown_by:
            stated, lines = replace(machine.recording, bearing=bearing), lines.at_speed(speed.rpm)
            combs = Combs(lines, candidates(lines, speed, stated))
            labels = [
                _source(machine, combs, place, bearing is not None) for place in range(len(combs.found))
            ]
            rows.append(Rows.of(clues_of(combs, speed, stated), labels))
    return rows


def _measured(
    machine: Machine, rpm: float, random: np.random.Generator
) -> Iterator[tuple[BearingOrders | None, Lines]]:
    """With each bearing that a user might state. The true one must not show in the size of the analysis."""
    (channel,) = machine.recording.channels
    signals: dict[float, Signal] = {}
    for bearing in stated_bearings(machine, random) if can_hold_lines(channel, rpm) else ():
        order = top_order([bearing] if bearing else [])
        yield bearing, signals.setdefault(order, Signal(channel, rpm, order)).lines


def _source(machine: Machine, combs: Combs, place: int, has_bearing: bool) -> str:
    candidate, scale = combs.found[place], combs.lines.rpm / machine.rpm
    has_scale = abs(scale - 1) < FURTHEST
    order, damaged = candidate.order * scale, [each.source for each in machine.truths if each.source in PARTS]
    is_sought = _is_sought(machine, candidate, scale)
    # What was looked for at a damaged part's order is that part, even if its lines hardly show.
    if is_sought and candidate.part in damaged:
        return candidate.part
    if is_sought and candidate.part == "cage" and "ball" in damaged:
        return "ball"
    for truth in machine.truths:
        if abs(order - truth.order) < 0.002 * order + combs.envelope.resolution / 3:
            is_stated = any(
                each.part == truth.source and _is_sought(machine, each, scale) for each in combs.found
            )
            is_nameless = not has_scale or (has_bearing and not is_stated)
            source = "unknown" if truth.source in PARTS and is_nameless else truth.source
            return (
                "nothing"
                if source in ("knock", "unknown") and combs.strengths[place] < AUDIBLE_DB
                else source
            )
    return "nothing"


def _is_sought(machine: Machine, candidate: Candidate, scale: float) -> bool:
    """Whether it was looked for where its part really lies."""
    if candidate.part is None or candidate.geometry is None:
        return candidate.part is not None and abs(scale - 1) < FURTHEST
    return (
        abs(scale * candidate.geometry.strikes[candidate.part] / machine.geometry.strikes[candidate.part] - 1)
        < 0.04
    )
