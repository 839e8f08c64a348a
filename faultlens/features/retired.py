"""Features that only stored models ask for. A new recipe has their successors instead."""

from dataclasses import replace

import numpy as np

from faultlens.features.info import FeatureInfo
from faultlens.features.whole_recording import DAMAGE, bearing_damage, sign_of
from faultlens.signals.measurement import MeasuredChannel

# What a stored recipe calls one block is now these.
SPLIT_BLOCKS = {"envelope": ("fault_signs", "envelope_heights"), "orders": ("knock", "order_shares")}

FAULT_SIGNS = {
    **{name.replace("_damage", "_fault"): replace(info, family="envelope") for name, info in DAMAGE.items()},
    "cage_fault": FeatureInfo(
        "envelope",
        "",
        "From 0 (no sign) to 1 (clear): the vibration swells and fades at the cage order (FTF).",
        kinematic=True,
        of_recording=True,
        sign="the vibration swells and fades at the cage order (FTF)",
    ),
}
SHARES = {
    "1x": ("the shaft speed", np.array(1)),
    "2x": ("twice the shaft speed", np.array(2)),
    "higher": ("3x to 10x", np.arange(3, 11)),
    "half": ("half orders", np.arange(0.5, 10)),
}
ORDER_SHARES = {
    f"order_{name}_share": FeatureInfo(
        "orders", "", f"The share of the vibration up to 10x that lies at {words}.", of_recording=True
    )
    for name, (words, _) in SHARES.items()
}


def fault_signs(measured: MeasuredChannel) -> dict[str, float]:
    signs = {name.replace("_damage", "_fault"): value for name, value in bearing_damage(measured).items()}
    return signs | {"cage_fault": sign_of(measured, "cage")}


def order_shares(measured: MeasuredChannel) -> dict[str, float]:
    if not (measured.lines and (spectrum := measured.spectrum)):
        return dict.fromkeys(ORDER_SHARES, 0.0)
    hz = measured.rpm / 60
    total = spectrum.rms((spectrum.frequencies_hz > 0.25 * hz) & (spectrum.frequencies_hz < 10.5 * hz)) or 1
    return {
        f"order_{name}_share": spectrum.rms(spectrum.near(hz * orders)) / total
        for name, (_, orders) in SHARES.items()
    }
