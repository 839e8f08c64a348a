"""Random machines, each with what is really in its signal and what a user might state about it."""

from dataclasses import dataclass, replace

import numpy as np

from faultlens.kinematics import BearingOrders, EstimatedOrders, from_geometry
from faultlens.plant.facts import Frequency, PointFacts
from faultlens.signals.recording import Channel, Recording
from fitting.bearings import Bearing, Truth, random_geometry
from fitting.rig import Rig
from fitting.surroundings import SOURCES

# The share of machines with each damage. A probability of the rules holds for such a mix.
DAMAGE = {
    (): 0.50,
    ("outer",): 0.16,
    ("inner",): 0.16,
    ("ball",): 0.10,
    ("cage",): 0.02,
    ("outer", "inner"): 0.03,
    ("outer", "ball"): 0.015,
    ("inner", "ball"): 0.015,
}


@dataclass(frozen=True)
class Machine:
    """`recording` states the true `geometry`. Of `truths` at one order, the first is the source."""

    recording: Recording
    rpm: float
    geometry: BearingOrders
    truths: list[Truth]


def random_machine(random: np.random.Generator) -> Machine:
    rig = Rig(random)
    geometry = random_geometry(rig)
    bearing = Bearing(rig, geometry)
    parts = list(DAMAGE)[random.choice(len(DAMAGE), p=list(DAMAGE.values()))]
    truths = [bearing.damage(part) for part in parts]
    # A share of the machines has little around it, as a test bench has.
    added = [each for source in SOURCES[: None if rig.chance(0.85) else 1] for each in source(rig)]
    truths += [each for each in added if isinstance(each, Truth)] + bearing.run_sound()

    described = tuple(each for each in added if isinstance(each, Frequency)) if rig.chance(0.4) else ()
    channel = Channel(rig.samples(), rig.rate_hz, unit="g" if rig.chance(0.6) else None)
    stated_rpm = rig.rpm * (1 + np.clip(random.normal(0, random.choice([0.002, 0.01, 0.025])), -0.05, 0.05))
    facts = PointFacts(frequencies=described)
    if rig.chance(0.12):
        lowest = rig.rpm / rig.spread(1, 2.2)
        facts, stated_rpm = replace(facts, rpm_range=(lowest, 2.2 * lowest)), None
    elif rig.chance(0.03):  # a mistake
        stated_rpm = rig.rpm * rig.spread(0.1, 4)
    supply_hz = rig.supply_hz * random.uniform(0.998, 1.002) if rig.chance(0.3) else None
    return Machine(Recording((channel,), stated_rpm, geometry, supply_hz, facts), rig.rpm, geometry, truths)


def stated_bearings(machine: Machine, random: np.random.Generator) -> list[BearingOrders | None]:
    """The right bearing, none, and now and then one that is estimated from its name, or a wrong one."""
    stated = [machine.geometry, None]
    if (draw := random.random()) < 0.3:
        stated.append(_estimated(machine.geometry, random))
    elif draw < 0.45:
        stated.append(random_geometry(Rig(random)))
    return stated


def _estimated(geometry: BearingOrders, random: np.random.Generator) -> BearingOrders:
    elements = round(geometry.bpfo + geometry.bpfi) + random.choice([0, 0, 0, -1, 1])
    ratio = 1 - 2 * geometry.ftf * random.normal(1, 0.012)
    variants = tuple(from_geometry(elements + more, ratio, 1) for more in (0, -1, 1))
    return EstimatedOrders(**variants[0].by_name(), geometries=variants, designation="")
