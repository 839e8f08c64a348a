"""The balance of a motor's three phase currents, by symmetrical components."""

import numpy as np

from faultlens.features.info import SIGNAL_UNIT, FeatureInfo
from faultlens.features.supply import phasor, rotation, supply_tone_hz
from faultlens.signals.currents import symmetrical_components
from faultlens.signals.windows import Windows, ratio

# The phases are called a, b and c in the order of their names.
PHASES = "abc"


def _info(unit: str, meaning: str) -> FeatureInfo:
    return FeatureInfo("three_phase", unit, meaning, kinematic=True)


THREE_PHASE = {
    "negative_sequence": _info("%", "Negative- over positive-sequence current; shorted turns raise it."),
    "negative_sequence_real": _info(
        "%", "The negative sequence in step with phase a's positive one; its size and sign locate a short."
    ),
    "negative_sequence_imaginary": _info(
        "%", "The negative sequence a quarter cycle ahead of phase a's positive one; it too locates a short."
    ),
    "negative_sequence_cos": _info(
        "", "The cosine of the negative sequence's angle, set by the faulty phase."
    ),
    "negative_sequence_sin": _info("", "The sine of the negative sequence's angle, set by the faulty phase."),
    # On a three-wire motor it shows only how unequal the sensors are, so it does not travel between rigs.
    "zero_sequence": FeatureInfo(
        "three_phase", "%", "Zero- over positive-sequence current; a leak to earth or a bad sensor raises it."
    ),
    "positive_sequence": FeatureInfo(
        "three_phase", SIGNAL_UNIT, "The RMS of the balanced part of the currents.", follows_gain=True
    ),
    **{
        f"share_{phase}": _info("%", f"Phase {phase}'s share of the three RMS currents; 33.3 when balanced.")
        for phase in PHASES
    },
}


def three_phase(*phases: Windows) -> dict[str, np.ndarray]:
    turning = rotation(
        phases[0], supply_tone_hz(phases[0], np.sum([phase.power for phase in phases], axis=0))
    )
    positive, backward, zero = symmetrical_components(np.array([phasor(phase, turning) for phase in phases]))
    negative = 100 * ratio(backward, positive)
    direction = ratio(negative, np.abs(negative))
    total_rms = np.sum([phase.std for phase in phases], axis=0)
    return {
        "negative_sequence": np.abs(negative),
        "negative_sequence_real": negative.real,
        "negative_sequence_imaginary": negative.imag,
        "negative_sequence_cos": direction.real,
        "negative_sequence_sin": direction.imag,
        "zero_sequence": 100 * np.abs(ratio(zero, positive)),
        "positive_sequence": np.abs(positive) / np.sqrt(2),
        **{
            f"share_{name}": 100 * ratio(phase.std, total_rms)
            for name, phase in zip(PHASES, phases, strict=True)
        },
    }
