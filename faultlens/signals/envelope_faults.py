"""What a bearing's fault lines must stand above in one window, for the `envelope` features."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.signals.envelope import EnvelopeSpectra
from faultlens.signals.envelope_combs import (
    HARMONICS,
    Comb,
    find_comb,
    floor_heights,
    height_beside,
)

# Heights grow with the length of a window. The limits below hold for this one.
REVOLUTIONS = 30
# Sound elements that pass through the load zone also modulate the vibration, at the very same orders.
HEALTHY_DB = 8.0
# An envelope floor of four times that of steady noise takes impacts.
IMPACTS_DB = 6.0
# One family stands out from another when it has twice the power.
DISTINCT_DB = 3.0
# Rolling elements slip by 1 or 2%, and a stated speed is seldom better than that.
TOLERANCE = 0.03


@dataclass(frozen=True, eq=False)
class FaultLines:
    """A fault's comb, and for each window the height from which it counts."""

    comb: Comb
    needed_db: np.ndarray


def top_order(bearing: BearingOrders) -> float:
    """The highest order that is read for this bearing, with room for speed, sidebands and the floor."""
    return max(1.1 * float(HARMONICS[-1]) * max(bearing.strikes.values()) + 2, 16)


def fault_lines(
    spectra: EnvelopeSpectra, bearing: BearingOrders, faults: Collection[str] = ("outer", "inner", "ball")
) -> dict[str, FaultLines]:
    """Those of these faults, and of the cage.

    Each fault's lines must exceed noise, the shaft's own, and a sound bearing's.
    """
    impacts = floor_heights(spectra)[0] > IMPACTS_DB
    shaft_db = np.maximum(comb_near(spectra, 1).height_db, comb_near(spectra, 2).height_db)
    combs = {
        fault: comb_near(spectra, order)
        for fault, order in bearing.strikes.items()
        if fault in (*faults, "cage")
    }
    lines = {}
    for fault, comb in combs.items():
        # A damaged element strikes only now and then, which turns most of its lines' power into floor.
        # Lower lines then count, unless the shaft's own are higher and so explain the impacts.
        excused = impacts & (comb.height_db > shaft_db) & (fault in ("ball", "cage"))
        least_db = np.where(excused, comb.noise_db, max(comb.noise_db, HEALTHY_DB))
        needed_db = np.maximum(least_db, height_between(spectra, comb) + DISTINCT_DB)
        if fault != "cage":
            # A cage that knocks raises all its harmonics alike, and BPFO is one of them. A damaged element
            # has such sidebands too, though lower, so half the usual margin has to do.
            beside_db = height_beside(spectra, comb, combs["cage"].order)
            needed_db = np.maximum(needed_db, beside_db + DISTINCT_DB / 2)
        lines[fault] = FaultLines(comb, needed_db)
    return lines


def comb_near(spectra: EnvelopeSpectra, order: float) -> Comb:
    return find_comb(spectra, order * (1 - TOLERANCE), order * (1 + TOLERANCE))


def height_between(spectra: EnvelopeSpectra, comb: Comb) -> np.ndarray:
    """Where the comb's lines would have neighbours if they were only every k-th harmonic of the shaft.

    That needs no exact speed, and no resolution to tell 3.05 from 3. Loose parts also knock at half orders.
    """
    spacings = [comb.order / np.maximum(np.rint(comb.order / step), 2) for step in (1, 0.5)]
    return np.max([height_beside(spectra, comb, spacing) for spacing in spacings], axis=0)
