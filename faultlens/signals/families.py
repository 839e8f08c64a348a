"""Families of impacts that are found without knowing the bearing."""

from dataclasses import dataclass, replace

import numpy as np

from faultlens.signals.bearing_lines import FEW, FIRST_THREE, LIMITS_DB, best_of, combs_of, is_unusual
from faultlens.signals.combs import Comb, Pattern, comb_near, find_comb, sidebands_db
from faultlens.signals.orders import OrderSpectra
from faultlens.signals.peaks import tallest_peaks

# A bearing of 6 balls has the lowest race order. The highest covers all but large roller bearings.
LOWEST_ORDER, HIGHEST_ORDER = 1.9, 16
CANDIDATES = 8
MOST_FAMILIES = 3
# Noise gets a hundred times as many tries as near a known order.
BLIND_DB = 1.3
# Three harmonics that are each this tall are worth a look.
TALL_DB = 12.5
SIDEBANDS = np.arange(-3, 4)
# The cage orders of nearly all radial bearings.
CAGE_ORDERS = (0.35, 0.46)
# Sidebands are those of a turning defect from this share of the lines' own height on.
TURNING_SHARE = 0.5
# That of a bearing with 7 small balls.
LOWEST_BPFI = 3.9
# Between these orders, BPFI of 7 to 9 balls is far more common than BPFO of 11 to 13 elements, so faint
# sidebands are enough.
COMMON_BPFI, FAINT_DB = (4.25, 5.6), 3.0


@dataclass(frozen=True)
class Family:
    """Harmonics in the envelope spectrum that no known part explains. They count if `margin_db` is over 0.

    `fault` is the likeliest if they are a bearing's, by the `spacing` of their sidebands: 0 for none.
    """

    order: float
    frequency_hz: float
    height_db: float
    margin_db: float
    fault: str
    spacing: float


def find_families(spectra: OrderSpectra, rpm: float) -> tuple[Family, ...]:
    """The tallest first. Each is taken out with its sidebands before the next is looked for."""
    families: list[Family] = []
    while len(families) < MOST_FAMILIES:
        fits = list(filter(None, (_fit(spectra, order) for order in _candidates(spectra))))
        if not fits:
            break
        comb, _ = max(fits, key=lambda fit: _power(spectra, fit[0]))
        # A fit that is centred on one of its sidebands is evidence for the same family.
        margin_db = max(margin_db for each, margin_db in fits if _is_sideband(each, comb))
        families.append(_described(spectra, _fundamental(spectra, comb), margin_db, rpm))
        spectra = without_family(spectra, families[-1].order, families[-1].spacing)
    return tuple(families)


def likely_race(spectra: OrderSpectra, comb: Comb) -> str:
    """By the order, and by the sidebands of the shaft. An outer-race fault can have some too."""
    if comb.order < LOWEST_BPFI:
        return "outer"
    is_common = COMMON_BPFI[0] < comb.order < COMMON_BPFI[1]
    needed_db = FAINT_DB if is_common else max(TURNING_SHARE * _height_db(spectra, comb), FAINT_DB)
    shown_db = max(sidebands_db(spectra, comb, 1), sidebands_db(spectra.merged(), replace(comb, band=0), 1))
    return "inner" if shown_db > needed_db else "outer"


def without_family(spectra: OrderSpectra, order: float, spacing: float) -> OrderSpectra:
    """Slip widens a bearing's lines, and any strong fault has some sidebands of the shaft."""
    harmonics = order * np.arange(spectra.top_order / order + 1)
    lines = np.add.outer(harmonics, np.append(SIDEBANDS * (spacing or 1), [-1, 1])).ravel()
    return replace(
        replace(spectra, resolution=2 * spectra.resolution).without(lines), resolution=spectra.resolution
    )


def _candidates(spectra: OrderSpectra) -> np.ndarray:
    """The fundamentals that are worth a closer look."""
    highest = min(HIGHEST_ORDER, spectra.top_order / 3)
    orders = np.arange(LOWEST_ORDER, highest, 0.25 / spectra.bins_per_order)
    tallest = replace(spectra, power=spectra.power.max(axis=0, keepdims=True))
    heights = Pattern(harmonics=5).heights_db(tallest, orders)[0]
    return orders[tallest_peaks(heights, apart=0.03 * 4 * spectra.bins_per_order, most=CANDIDATES)]


def _fit(spectra: OrderSpectra, order: float) -> tuple[Comb, float] | None:
    """The comb and its margin, if it counts, or if its first lines are too tall for a sound bearing."""
    tolerance = spectra.resolution / 2 / order
    combs = combs_of(spectra, "inner", order, 1, tolerance, False)
    fits = {
        race: best_of(spectra, {pattern: combs[pattern] for pattern in LIMITS_DB[race]}, race)
        for race in ("outer", "inner")
    }
    lowest_db = spectra.tops(order * np.arange(1, 4)).min(axis=1).max()
    is_tall = lowest_db > TALL_DB or is_unusual(spectra, {FEW: combs[FEW]}, "outer")  # as for either race
    if not is_tall and all(margin_db <= BLIND_DB for _, margin_db in fits.values()):
        return None  # most end here, whichever race they would be
    fault = likely_race(spectra, comb_near(spectra, order, tolerance, Pattern(harmonics=5)))
    # Sound bearings show more at BPFI than at BPFO, so its limits hold wherever it commonly lies.
    comb, margin_db = fits["inner" if COMMON_BPFI[0] < order < COMMON_BPFI[1] else fault]
    return (comb, margin_db - BLIND_DB) if is_tall or margin_db > BLIND_DB else None


def _is_sideband(comb: Comb, of: Comb) -> bool:
    return bool((np.abs(comb.order - of.order - np.arange(-1, 2)) < 0.03).any())


def _power(spectra: OrderSpectra, comb: Comb) -> float:
    return float(Pattern(harmonics=5, ignored=1).heights_db(spectra, np.array([comb.order]))[comb.band, 0])


def _fundamental(spectra: OrderSpectra, comb: Comb) -> Comb:
    """What was found may be every second or third line of a slower family."""
    for step in (3, 2):
        between = np.array([k for k in range(1, 3 * step) if k % step]) * comb.order / step
        if comb.order / step > LOWEST_ORDER and np.median(spectra.tops(between)[comb.band]) > max(
            8, 0.6 * _power(spectra, comb)
        ):
            return replace(comb, order=comb.order / step)
    return comb


def _height_db(spectra: OrderSpectra, comb: Comb) -> float:
    return float(FIRST_THREE.heights_db(spectra, np.array([comb.order]))[comb.band, 0])


def _described(spectra: OrderSpectra, comb: Comb, margin_db: float, rpm: float) -> Family:
    height_db, fault = _height_db(spectra, comb), likely_race(spectra, comb)
    spacing = float(fault == "inner")
    cage = find_comb(spectra, *CAGE_ORDERS, FIRST_THREE)
    # A race order is itself a multiple of the cage's speed against that race.
    ratios = comb.order / np.array([cage.order, 1 - cage.order])
    is_of_race = (np.abs(ratios - np.rint(ratios)) < 0.07).any()
    has_sidebands = sidebands_db(spectra, comb, cage.order) > max(
        TURNING_SHARE * height_db, sidebands_db(spectra, comb, 1)
    )
    if not is_of_race and (has_sidebands or (fault == "outer" and cage.height_db > TALL_DB)):
        fault, spacing = "ball", cage.order
    return Family(comb.order, comb.order * rpm / 60, height_db, margin_db, fault, spacing)
