"""What the rules read from a whole recording, at its full resolution and at a steady speed.

Each window of the recording gets the same values. The `*_damage` features rise from 0 to 1 around the
limit of the rules, so they mean the same on any rig.
"""

import numpy as np

from faultlens.features.info import FeatureInfo
from faultlens.signals.combs import comb_near
from faultlens.signals.currents import supply_of
from faultlens.signals.measurement import MeasuredChannel
from faultlens.signals.sources import KNOCK

# Evidence rises from 0 to 1 between these margins over the rules' limit.
MARGINS_DB = (-1.0, 1.0)
# The lines of the tallest fault leave traces of this height.
SECOND_DB = 4
NO_LINES_DB, NO_SIDEBANDS_DB = -10.0, -80.0
# Twice the slip of an induction motor stays under this share of its supply frequency.
SLIP_REACH = 0.2
PARTS = {"outer": "outer_race", "inner": "inner_race", "ball": "rolling_element", "cage": "cage"}


def _order(unit: str, meaning: str) -> FeatureInfo:
    return FeatureInfo("orders", unit, meaning, of_recording=True)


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
ORDERS = {
    "shaft_knock": _order(
        "dB", "The height of impacts that come once in each revolution, as from a tooth or a loose part."
    ),
    **{
        f"order_{name}_share": _order(
            "", f"The share of the vibration up to 10x that lies at {words}, with the speed followed."
        )
        for name, words in {
            "1x": "the shaft speed",
            "2x": "twice the shaft speed",
            "higher": "3x to 10x",
            "half": "half orders",
        }.items()
    },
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


def bearing_damage(measured: MeasuredChannel) -> dict[str, float]:
    """Of the first bearing, which is the one that all features read."""
    lines = next(iter(measured.bearing_lines.values()), {})
    margins_db = {fault: lines[fault].margin_db if lines else NO_LINES_DB for fault in PARTS}
    suspects = measured.impacts.suspects if measured.impacts else ()
    # A strong fault's lines and sidebands also fall on other faults' orders.
    own_db = {each.fault: each.margin_db for each in suspects[:1]} or margins_db
    own_db |= {each.fault: each.margin_db - SECOND_DB for each in suspects[1:]}
    damage = {fault: float(np.interp(own_db.get(fault, NO_LINES_DB), MARGINS_DB, (0, 1))) for fault in PARTS}
    is_erratic = measured.may_be_a_ball and bool(measured.erratic.has_bursts or measured.erratic.ball_orders)
    damage["ball"] = max(damage["ball"], damage.pop("cage"), is_erratic)
    return {f"{PARTS[fault]}_damage": float(value) for fault, value in damage.items()}


def shaft_orders(measured: MeasuredChannel) -> dict[str, float]:
    spectrum, impacts = measured.spectrum, measured.impacts
    values = dict.fromkeys(ORDERS, 0.0)
    if not (spectrum and impacts):
        return values
    values["shaft_knock"] = comb_near(impacts.spectra.merged(), 1, impacts.tolerance, KNOCK).height_db
    hz = impacts.rpm / 60
    total = spectrum.rms((spectrum.frequencies_hz > 0.25 * hz) & (spectrum.frequencies_hz < 10.5 * hz)) or 1
    groups = {"1x": np.array(1), "2x": np.array(2), "higher": np.arange(3, 11), "half": np.arange(0.5, 10)}
    return values | {
        f"order_{name}_share": spectrum.rms(spectrum.near(hz * orders)) / total
        for name, orders in groups.items()
    }


def slip_sidebands(measured: MeasuredChannel) -> dict[str, float]:
    if not (supply := supply_of([measured.channel])):
        return {"slip_sideband": NO_SIDEBANDS_DB}
    lines = supply.sidebands
    is_near = (lines.offsets_hz > lines.resolution_hz) & (lines.offsets_hz < SLIP_REACH * supply.frequency_hz)
    return {"slip_sideband": float(lines.swell_db[is_near].max(initial=NO_SIDEBANDS_DB))}
