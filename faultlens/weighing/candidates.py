"""The families of lines that are worth weighing: one at each order of the bearing, and the tallest others."""

from dataclasses import dataclass, replace

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.signals.combs import KNOCK, ROW, Comb, Pattern, comb_near
from faultlens.signals.lines import Lines
from faultlens.signals.orders import OrderSpectra
from faultlens.signals.recording import Recording
from faultlens.signals.speed import Speed

RACES = ("outer", "inner")
# A damaged ball or roller travels with the cage, and often shows only at the cage's order.
ELEMENTS = ("ball", "cage")
PARTS = (*RACES, *ELEMENTS)
# Rolling elements slip by 1 or 2%, and makers differ. Orders that are estimated, or that rest on a speed
# which the signal does not show, are further off.
TOLERANCE, WIDE_TOLERANCE = 0.023, 0.035
# The cage orders of nearly all radial bearings lie within this share of this order.
USUAL_CAGE, CAGE_SPREAD = 0.405, 0.14
TURNING = Pattern(harmonics=3)
SLOWEST_ORDER, SLOWEST_RACE = 0.08, 1.9
ENVELOPE_FAMILIES, TONE_FAMILIES = 6, 2
MOST_STEPS, LEAST_KNOCK_DB = 40, 4


@dataclass(frozen=True)
class Candidate:
    """`band` shows it best. With a `part`, it was looked for at that part's order in this `geometry`."""

    order: float
    band: int
    part: str | None = None
    geometry: BearingOrders | None = None


def candidates(lines: Lines, speed: Speed, recording: Recording) -> list[Candidate]:
    found = []
    for bearing in recording.bearings.values():
        tolerance = TOLERANCE if speed.shown_by and not bearing.is_estimated else WIDE_TOLERANCE
        tolerance += lines.envelope.resolution / 12
        for geometry in bearing.variants:
            for part in PARTS if geometry is bearing.variants[0] else RACES:
                found += _at_part(lines, part, geometry, tolerance)
    if not found:
        found += _distinct(
            lines,
            [_comb(each, USUAL_CAGE, CAGE_SPREAD, ROW) for each in (lines.envelope, lines.ringing)],
            "cage",
        )

    resolution = lines.envelope.resolution
    blind = [_in_best_band(lines, 1)]
    for spectra, scan in ((lines.envelope, lines.envelope_scan), (lines.ringing, lines.ringing_scan)):
        orders = scan.families(max(SLOWEST_ORDER, 2.5 * resolution), np.inf, ENVELOPE_FAMILIES)
        blind += [_comb(spectra, order, resolution / 3 / order, ROW) for order in orders]
    blind += _fundamental(lines, max(blind, key=lambda each: each.height_db))
    blind += [
        _in_best_band(lines, order) for order in lines.tone_scan.families(SLOWEST_RACE, np.inf, TONE_FAMILIES)
    ]
    unsought = [
        each
        for each in _distinct(lines, blind)
        if all(abs(each.order - sought.order) > resolution / 4 for sought in found)
    ]
    return found + unsought


def _at_part(lines: Lines, part: str, geometry: BearingOrders, tolerance: float) -> list[Candidate]:
    """The best fit of the envelope's harmonics, of those with their sidebands, and of the tones."""
    expected, resolution = geometry.strikes[part], lines.envelope.resolution
    combs = [_comb(each, expected, tolerance, ROW) for each in (lines.envelope, lines.ringing)]
    if spacing := spacing_of(part, geometry):
        combs.append(_comb(lines.ringing, expected, tolerance, TURNING, spacing))
    if part in RACES:
        combs.append(_in_best_band(lines, comb_near(lines.tones, expected, tolerance, TURNING).order))
    # The tallest comb here may be the shaft's own, with the part's beside it.
    if abs((first := combs[0].order) - round(first)) < resolution / 2:
        side = 1 if expected > first else -1
        start, edge = first + side * resolution / 2, expected * (1 + side * tolerance)
        combs.append(_comb(lines.envelope, (start + edge) / 2, abs(edge - start) / (start + edge), ROW))
    return _distinct(lines, combs, part, geometry)


def _comb(
    envelope: OrderSpectra, order: float, tolerance: float, pattern: Pattern, spacing: float = 0
) -> Comb:
    """The mean of all bands helps to find a family, but dilutes it. So it is read in one band."""
    comb = comb_near(envelope, order, tolerance, pattern, spacing)
    if comb.band < len(envelope.power) - 1:
        return comb
    return replace(
        comb, band=int(pattern.heights_db(envelope, np.array([comb.order]), spacing)[:-1].argmax())
    )


def _fundamental(lines: Lines, comb: Comb) -> list[Comb]:
    """A slow knock has so many equal harmonics that the tallest comb may be every fifth of them."""
    orders = comb.order / np.arange(MOST_STEPS, 1, -1)
    orders = orders[orders > max(SLOWEST_ORDER, 2.5 * lines.envelope.resolution)]
    is_tall = KNOCK.heights_db(lines.envelope, orders)[comb.band] > max(comb.height_db / 2, LEAST_KNOCK_DB)
    return [_in_best_band(lines, float(order)) for order in orders[is_tall][:1]]


def _in_best_band(lines: Lines, order: float) -> Comb:
    return _comb(lines.envelope, order, 0, ROW)


def _distinct(
    lines: Lines, combs: list[Comb], part: str | None = None, geometry: BearingOrders | None = None
) -> list[Candidate]:
    """A part's comb may show in one band by its harmonics, and in another by its sidebands."""
    kept: list[Candidate] = []
    for comb in combs:
        same = [each for each in kept if abs(comb.order - each.order) < lines.envelope.resolution / 4]
        if not same or (geometry and all(each.band != comb.band for each in same)):
            kept.append(Candidate(comb.order, comb.band, part, geometry))
    return kept


def spacing_of(part: str, geometry: BearingOrders) -> float:
    """The order at which a defect passes through the load zone; 0 if it stays in place."""
    return {"inner": 1, "ball": geometry.ftf}.get(part, 0)
