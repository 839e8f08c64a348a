"""What the rules read from a whole recording, at its full resolution and at a steady speed.

Each window of the recording gets the same values. The `*_damage` features follow the probability that the
rules give a fault, so they mean the same on any rig.
"""

import numpy as np

from faultlens.features.info import FeatureInfo
from faultlens.signals.combs import KNOCK, comb_near
from faultlens.signals.currents import supply_of
from faultlens.signals.measurement import MeasuredChannel
from faultlens.signals.windows import LINE_TOLERANCE
from faultlens.weighing.families import weigh

# A sign rises from 0 to 1 between these probabilities, around that from which the rules name a fault.
SIGN_PROBABILITIES = (0.5, 0.7)
NO_SIDEBANDS_DB = -80.0
# Twice the slip of an induction motor stays under this share of its supply frequency.
SLIP_REACH = 0.2
PARTS = {"outer": "outer_race", "inner": "inner_race", "ball": "rolling_element"}

DAMAGE = {
    f"{PARTS[fault]}_damage": FeatureInfo(
        "damage",
        "",
        f"From 0 (no sign) to 1 (clear), in the whole recording: {meaning}.",
        kinematic=True,
        of_recording=True,
        sign=meaning,
    )
    for fault, meaning in {
        "outer": "impacts repeat at the outer-race order (BPFO)",
        "inner": "impacts repeat at the inner-race order (BPFI)",
        "ball": "impacts repeat with a rolling element or the cage, or come in irregular bursts",
    }.items()
}
SHAFT_KNOCK = {
    "shaft_knock": FeatureInfo(
        "orders",
        "dB",
        "The height of impacts that come once in each revolution, as from a tooth or a loose part.",
        of_recording=True,
    )
}
SLIP = {
    "slip_sideband": FeatureInfo(
        "slip",
        "dB",
        "The tallest swell of the current at a rate that slip can have; broken rotor bars raise it.",
        kinematic=True,
        of_recording=True,
    )
}


def sign_of(measured: MeasuredChannel, *parts: str) -> float:
    return float(np.interp(max(map(weigh(measured).probability, parts)), SIGN_PROBABILITIES, (0, 1)))


def bearing_damage(measured: MeasuredChannel) -> dict[str, float]:
    return {
        "outer_race_damage": sign_of(measured, "outer"),
        "inner_race_damage": sign_of(measured, "inner"),
        "rolling_element_damage": sign_of(measured, "ball", "cage"),
    }


def shaft_knock(measured: MeasuredChannel) -> dict[str, float]:
    lines = measured.lines
    return {
        "shaft_knock": comb_near(lines.envelope.merged(), 1, LINE_TOLERANCE, KNOCK).height_db
        if lines
        else 0.0
    }


def slip_sidebands(measured: MeasuredChannel) -> dict[str, float]:
    if not (supply := supply_of([measured.channel])):
        return {"slip_sideband": NO_SIDEBANDS_DB}
    lines = supply.sidebands
    is_near = (lines.offsets_hz > lines.resolution_hz) & (lines.offsets_hz < SLIP_REACH * supply.frequency_hz)
    return {"slip_sideband": float(lines.swell_db[is_near].max(initial=NO_SIDEBANDS_DB))}
