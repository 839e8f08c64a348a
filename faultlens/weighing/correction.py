"""The few numbers by which real rigs correct the scorer. docs/benchmarks.md names the rigs.

A long recording lifts the marks of a sound bearing out of the noise, and real marks are more varied than the
simulated ones. What tells them from damage is a long row of harmonics for the outer race, and deep lines
with tall sidebands for the inner. All corrections are added to the logarithm of a part's odds.
"""

import numpy as np

from faultlens.network import Clues
from faultlens.weighing.clues import FAR

WITHIN_A_PERCENT = (FAR - 1) ** 2

# The values, in dB, at which the scorer is right as it is. Each decibel more or less adds or takes 1.
OUTER_DB, INNER_DB = 5.0, -8.0
LOWEST, HIGHEST = -3.5, 1.0
# The correction of the races grows from nothing to its full size between these numbers of revolutions.
REVOLUTIONS = (15, 60)
# Real damaged balls show less than the simulated ones.
ELEMENT = 0.5
# Real impacts can ring evenly up to the top band, as the recorder's lines do. At a part's order, they are
# likelier than the simulator has them.
LOGGER_AT_A_PART = -2.0


def corrections(clues: Clues, revolutions: float) -> Clues:
    row_db = (clues["later harmonics of its own"] + clues["later tones"]) / 2
    depth = 10 ** (clues["depth of harmonic 1"] / 10) + 10 ** (clues["depth of the shaft sidebands"] / 10)
    turning_db = 10 * np.log10(depth) + clues["strength with the shaft sidebands"]
    nearness = np.array([clues[f"nearness to {part}"] for part in ("outer", "inner", "ball")]).max(axis=0)
    share = np.interp(np.log(revolutions), np.log(REVOLUTIONS), (0, 1))
    return {
        "outer": share * np.clip(row_db - OUTER_DB, LOWEST, HIGHEST),
        "inner": share * np.clip(turning_db - INNER_DB, LOWEST, HIGHEST),
        "ball": ELEMENT,
        "cage": ELEMENT,
        "logger": LOGGER_AT_A_PART * (nearness > WITHIN_A_PERCENT),
    }
