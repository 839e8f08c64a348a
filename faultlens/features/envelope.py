"""The heights of the envelope's lines at a bearing's fault orders, in each window.

They tell weak lines apart. But how high the lines of a sound bearing stand depends on the rig.
"""

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.features.info import FeatureInfo
from faultlens.signals.combs import FIRST_THREE, comb_near, first_three_db
from faultlens.signals.envelope import demodulate
from faultlens.signals.measurement import can_hold_lines
from faultlens.signals.orders import envelope_orders
from faultlens.signals.recording import Channel
from faultlens.signals.windows import LINE_TOLERANCE, Windows


def _height(lines: str) -> FeatureInfo:
    return FeatureInfo("envelope", "dB", f"Height over the envelope spectrum's floor of {lines}.")


ENVELOPE = {
    "envelope_bpfo": _height("the first three harmonics of the outer-race order"),
    "envelope_bpfi": _height("the first three harmonics of the inner-race order"),
    "envelope_2bsf": _height("the first three harmonics of twice the ball-spin order"),
    "envelope_ftf": _height("the first three harmonics of the cage order"),
    "envelope_shaft": _height("the shaft's first three harmonics, which looseness and rubbing raise"),
    "envelope_bpfi_sidebands": _height(
        "the shaft sidebands of BPFI, from a defect that turns with the shaft"
    ),
    "envelope_2bsf_sidebands": _height(
        "the cage sidebands of 2 x BSF, from a defect that turns with the cage"
    ),
    "envelope_floor": FeatureInfo(
        "envelope", "dB", "The envelope spectrum's floor over that of steady noise: impacts without a rhythm."
    ),
}


def envelope(windows: Windows) -> dict[str, np.ndarray]:
    assert windows.rpm is not None and windows.bearing is not None
    rows = [
        _heights(Channel(each, windows.rate_hz), windows.rpm, windows.bearing) for each in windows.centred
    ]
    return dict(zip(ENVELOPE, np.array(rows, float).T, strict=True))


def _heights(window: Channel, rpm: float, bearing: BearingOrders) -> list[float]:
    if not can_hold_lines(window, rpm):
        return [0.0] * len(ENVELOPE)
    # Three harmonics of the highest order, with room for their sidebands and the floor.
    envelopes = demodulate(window, rpm, 3.3 * max(bearing.strikes.values()) + 2)
    spectra = envelope_orders(envelopes, rpm)
    expected = [*bearing.strikes.values(), 1]
    orders = np.array([comb_near(spectra, each, LINE_TOLERANCE, FIRST_THREE).order for each in expected])
    sidebands = first_three_db(spectra, orders[1:3], np.array([1, bearing.ftf]))
    return [*first_three_db(spectra, orders), *sidebands, np.sort(envelopes.bands.slow_db[:-1])[-3:].mean()]
