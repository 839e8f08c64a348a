"""When the lines of a bearing's fault count. docs/rules.md gives the reasons."""

import math
from dataclasses import dataclass

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.signals.combs import Comb, Pattern, find_comb
from faultlens.signals.orders import OrderSpectra

# Sound elements that pass through the load zone make the vibration swell at the very orders of the faults.
# That gives two or three harmonics. An impact is short, and gives many.
MANY = Pattern(harmonics=10, ignored=2)
FEW = Pattern(harmonics=3, ignored=1)
# A defect that turns passes through the load zone, which puts a sideband to each side of each line.
TURNING = Pattern(harmonics=3, has_sidebands=True)
SLOW = Pattern(harmonics=6, ignored=1)
# The heights from which each pattern counts. The benchmark `inspection` derives them from sound bearings.
LIMITS_DB = {
    "outer": {MANY: 4.0, FEW: 15.9},
    "inner": {MANY: 5.6, FEW: 15.9, TURNING: 9.6},
    "ball": {MANY: 5.0, FEW: 15.9, TURNING: 8.3},
    "cage": {SLOW: 9.9},
}
# Faint lines of sound bearings rise out of the noise in longer recordings, and so do the limits.
LENGTHS_REVOLUTIONS, DB_PER_DECADE = (60, 300), 2.5
FIRST_THREE = Pattern(harmonics=3)
BEST_BANDS = 3
# How often noise alone may reach `noise_db`.
FALSE_ALARM = 1e-3


@dataclass(frozen=True)
class Evidence:
    """One fault's first three harmonics, in decibels over the envelope spectrum's floor.

    They count from `needed_db`, which is lower the more that further harmonics and sidebands bear them out.
    Noise alone stays under `noise_db`. `height_db` is the value to trend.
    """

    expected_order: float
    order: float
    height_db: float
    needed_db: float
    noise_db: float

    @property
    def margin_db(self) -> float:
        return self.height_db - self.needed_db


def top_order(bearing: BearingOrders) -> float:
    """The highest order that is read for this bearing, with room for its sidebands."""
    return max(44, 8.3 * bearing.bpfo + 2, 3.2 * max(bearing.strikes.values()) + 2)


def spacing_of(fault: str, bearing: BearingOrders) -> float:
    """The order at which the defect passes through the load zone; 0 if it stays in place."""
    return {"inner": 1, "ball": bearing.ftf}.get(fault, 0)


def clearance_db(fault: str, pattern: Pattern) -> float:
    """How far a limit lies over the highest that a sound bearing has shown.

    Sound bearings really make few or slow lines, and their height differs from rig to rig. Those need twice
    the power.
    """
    return 0.4 if pattern == MANY or (fault, pattern) == ("inner", TURNING) else 3.0


def is_unusual(spectra: OrderSpectra, combs: dict[Pattern, Comb], fault: str) -> bool:
    """Whether the lines are nearer to a limit than to the highest of any sound bearing, or over it."""
    return any(
        comb.height_db > LIMITS_DB[fault][pattern] - clearance_db(fault, pattern) / 2 + allowance_db(spectra)
        for pattern, comb in combs.items()
    )


def allowance_db(spectra: OrderSpectra) -> float:
    """What is added to the limits for a recording of this length."""
    shortest, longest = LENGTHS_REVOLUTIONS
    revolutions = min(max(spectra.averages / spectra.resolution, shortest), longest)
    return DB_PER_DECADE * math.log10(revolutions / shortest)


def combs_of(
    spectra: OrderSpectra, fault: str, order: float, spacing: float, tolerance: float, slips: bool
) -> dict[Pattern, Comb]:
    lowest, highest = order * (1 - tolerance), order * (1 + tolerance)
    return {
        pattern: find_comb(spectra, lowest, highest, pattern, spacing, slips) for pattern in LIMITS_DB[fault]
    }


def best_of(spectra: OrderSpectra, combs: dict[Pattern, Comb], fault: str) -> tuple[Comb, float]:
    """The comb that is furthest over its limit, and by how many decibels."""
    pattern = max(combs, key=lambda each: combs[each].height_db - LIMITS_DB[fault][each])
    return combs[pattern], combs[pattern].height_db - LIMITS_DB[fault][pattern] - allowance_db(spectra)


def evidence_of(spectra: OrderSpectra, fault: str, expected: float, combs: dict[Pattern, Comb]) -> Evidence:
    comb, margin_db = best_of(spectra, combs, fault)
    # The fundamental that fits the first harmonics best gives the steadiest height.
    orders = np.array([each.order for each in combs.values()])
    height_db = float(
        np.sort(FIRST_THREE.heights_db(spectra, orders), axis=0)[-BEST_BANDS:].mean(axis=0).max()
    )
    return Evidence(expected, comb.order, height_db, height_db - margin_db, _noise_db(spectra, expected))


def _noise_db(spectra: OrderSpectra, order: float) -> float:
    """A normal tail bound over every choice of bands and fundamental."""
    bands = len(spectra.power)
    choices = math.comb(bands, min(bands, BEST_BANDS)) * (1 + 0.15 * order * spectra.bins_per_order)
    scatter_db = 4.34 / math.sqrt((spectra.averages + 1) * BEST_BANDS * FIRST_THREE.harmonics)
    return scatter_db * math.sqrt(2 * math.log(choices / FALSE_ALARM))
