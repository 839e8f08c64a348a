"""Evidence in the envelope spectrum at a bearing's fault orders.

The `*_fault` features are 0 for whatever a sound bearing can show and 1 for a clear fault, so they mean the
same on any rig. The heights in decibels also tell weak lines apart, but how high the lines of a sound
bearing stand depends on the rig.
"""

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.features.info import FeatureInfo
from faultlens.signals.envelope import envelope_spectra
from faultlens.signals.envelope_combs import floor_heights, height_beside
from faultlens.signals.envelope_faults import DISTINCT_DB, IMPACTS_DB, comb_near, fault_lines, top_order


def _evidence(meaning: str) -> FeatureInfo:
    return FeatureInfo(
        "envelope", "", f"From 0 (no sign) to 1 (clear): {meaning}.", kinematic=True, sign=meaning
    )


def _height(lines: str) -> FeatureInfo:
    return FeatureInfo("envelope", "dB", f"Height over the envelope spectrum's floor of {lines}.")


ENVELOPE_FEATURES = {
    "outer_race_fault": _evidence("impacts repeat at the outer-race order (BPFO)"),
    "inner_race_fault": _evidence("impacts repeat at the inner-race order (BPFI)"),
    "rolling_element_fault": _evidence(
        "impacts repeat at twice the ball-spin order, come and go with the cage, or come in irregular bursts"
    ),
    "cage_fault": _evidence("the vibration swells and fades at the cage order (FTF)"),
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


def envelope_features(windows: np.ndarray, rate_hz: float, rpm: float, bearing: BearingOrders) -> np.ndarray:
    """A row of `ENVELOPE_FEATURES` for each row of `windows`."""
    spectra = envelope_spectra(windows, rate_hz, rpm, top_order(bearing))
    lines = fault_lines(spectra, bearing)
    heights = {fault: found.comb.height_db for fault, found in lines.items()}

    # A strong fault's sidebands fall on other faults' orders. Two faults of equal height both count.
    tallest = np.max(list(heights.values()), axis=0)
    excess = {
        fault: heights[fault] - np.maximum(found.needed_db, tallest - DISTINCT_DB)
        for fault, found in lines.items()
    }
    slow, fast = floor_heights(spectra)
    bursts = np.minimum(slow - IMPACTS_DB, slow - fast - DISTINCT_DB)
    bursts[np.maximum(excess["outer"], excess["inner"]) > 0] = 0
    element = np.max([excess["ball"], excess["cage"], bursts], axis=0)
    evidence = np.array([excess["outer"], excess["inner"], element, excess["cage"]])

    inner, ball = lines["inner"].comb, lines["ball"].comb
    columns = [
        *np.clip(evidence / DISTINCT_DB, 0, 1),
        *heights.values(),
        comb_near(spectra, 1).height_db,
        height_beside(spectra, inner, inner.order / bearing.bpfi),
        height_beside(spectra, ball, ball.order * bearing.ftf / bearing.strikes["ball"]),
        slow,
    ]
    return np.column_stack(columns).astype(float)
