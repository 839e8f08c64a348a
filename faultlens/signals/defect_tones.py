"""The tones that a badly worn bearing makes in the spectrum itself, when its impacts may have faded."""

from dataclasses import dataclass

import numpy as np

from faultlens.signals.combs import Comb, Pattern, comb_near, sidebands_db
from faultlens.signals.families import HIGHEST_ORDER, LOWEST_ORDER, likely_race
from faultlens.signals.impacts import Impacts
from faultlens.signals.interference import is_mains
from faultlens.signals.peaks import tallest_peaks
from faultlens.signals.spectra import Spectrum

HARMONICS = np.arange(1, 7)
# At least three of the first four harmonics stand this high.
ROW = Pattern(harmonics=4)
LINE_DB = 15
# Sound bearings make such tones too, but faint ones.
LEAST_MM_S = 0.7
LEAST_SHARE = 0.1
CANDIDATES = 5


@dataclass(frozen=True)
class DefectTones:
    """`bearing` is None where the point has no known one. `fault` is then the likeliest.

    With `has_other_cause`, the tones are also multiples of a shaft or of the supply.
    """

    bearing: str | None
    fault: str
    order: float
    velocity_mm_s: float
    has_other_cause: bool


def find_defect_tones(impacts: Impacts, velocity: Spectrum) -> DefectTones | None:
    """The loudest row of tones at a fault's order. It takes a unit of motion to tell loud from faint."""
    found = []
    for bearing, fault, comb in _rows(impacts):
        lines = comb.order * HARMONICS
        if np.sort(impacts.tones.tops(lines[:4])[0])[1] < LINE_DB:
            continue
        # A row of the shaft's own harmonics, or of a knock's, would also have the lines between these.
        spacings = [comb.order / round(comb.order * k) for k in (1, 2)] + [
            each.order for each in impacts.sources if each.order < 1
        ]
        if (
            max(
                sidebands_db(impacts.tones, comb, each)
                for each in spacings
                if fault != "inner" or abs(each - 1) > 0.06
            )
            > comb.height_db - 6
        ):
            continue
        has_other_cause = _has_a_source(impacts, comb.order)
        if has_other_cause and (bearing is None or fault == "ball" or _is_stated(impacts, comb.order)):
            continue
        if fault == "inner":
            lines = np.concatenate([lines, lines - 1, lines + 1])
        velocity_mm_s = velocity.rms(velocity.near(lines * impacts.rpm / 60))
        if velocity_mm_s > max(LEAST_MM_S, LEAST_SHARE * velocity.rms()):
            found.append(DefectTones(bearing, fault, comb.order, velocity_mm_s, has_other_cause))
    # Where BPFO and 2 x BSF lie together, the race is far likelier.
    return max(found, key=lambda each: each.velocity_mm_s / (2 if each.fault == "ball" else 1), default=None)


def _rows(impacts: Impacts) -> list[tuple[str | None, str, Comb]]:
    tones = impacts.tones
    if impacts.recording.bearings:
        return [
            (name, fault, comb_near(tones, order, impacts.tolerance, ROW))
            for name, bearing in impacts.recording.bearings.items()
            for fault, order in bearing.strikes.items()
            if fault != "cage"
        ]
    cleaned = tones.without(tones.harmonics(1))
    orders = np.arange(LOWEST_ORDER, HIGHEST_ORDER, 0.25 / tones.bins_per_order)
    heights = ROW.heights_db(cleaned, orders)[0]
    peaks = tallest_peaks(heights, LINE_DB / 2, apart=tones.bins_per_order / 4, most=CANDIDATES)
    combs = [Comb(float(orders[peak]), float(heights[peak]), 0) for peak in peaks]
    return [(None, likely_race(cleaned, comb), comb) for comb in combs]


def _is_stated(impacts: Impacts, order: float) -> bool:
    parts = [each for each in impacts.recording.facts.frequencies if each.name in ("vane pass", "gear mesh")]
    return any(abs(order / each.order - 1) < 0.005 for each in parts)


def _has_a_source(impacts: Impacts, order: float) -> bool:
    hz, supply_hz = order * impacts.rpm / 60, impacts.recording.supply_hz
    others = [each.order for each in impacts.recording.facts.frequencies if each.name in ("1x", "belt")]
    ratios = np.divide(order, [1, *others, *([supply_hz * 60 / impacts.rpm] if supply_hz else [])])
    return bool(is_mains(hz) or (np.abs(ratios - np.rint(ratios)) < 0.003 * ratios).any())
