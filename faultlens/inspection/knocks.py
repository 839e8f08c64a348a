"""One impact in each turn of something, and the gear that it may come from."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from faultlens.inspection import limits
from faultlens.signals.combs import KNOCK, Pattern, comb_near
from faultlens.signals.lines import MOST_TEETH
from faultlens.signals.measurement import MeasuredChannel
from faultlens.signals.orders import OrderSpectra
from faultlens.weighing.families import weigh

FEWEST_TEETH = 10
# The speeds of geared shafts follow exactly from one another, within this share.
GEARED = 0.005


@dataclass(frozen=True)
class Knock:
    """With `teeth`, it is a gear that meshes with this shaft's. One that `is_own` keeps step with it."""

    order: float
    height_db: float
    teeth: tuple[int, int] | None = None
    is_own: bool = False


def knock_of(measured: MeasuredChannel) -> Knock | None:
    """The tallest, of another shaft if there is one, or else of the point's own."""
    if not (lines := measured.lines):
        return None
    weighing, merged = weigh(measured), lines.envelope.merged()
    possible = (each for each in weighing.families if each.sources["knock"] > limits.POSSIBLE_KNOCK)
    for family in sorted(possible, key=lambda each: -each.sources["knock"]):
        # Its high harmonics give its order exactly enough to count teeth.
        order = comb_near(merged, family.order, 0.003, Pattern(harmonics=40)).order
        knock = Knock(order, comb_near(merged, order, 0, KNOCK).height_db, _meshing_teeth(order, lines.tones))
        if family.source == "knock" or (knock.height_db > limits.KNOCK_DB and _is_of_a_gear(measured, knock)):
            return knock
    combs = [comb_near(merged, each.order, 0.002, KNOCK) for each in weighing.of("shaft")]
    tallest = max(combs, key=lambda each: each.height_db, default=None)
    return (
        Knock(tallest.order, tallest.height_db, is_own=True)
        if tallest and tallest.height_db > limits.KNOCK_DB
        else None
    )


def _is_of_a_gear(measured: MeasuredChannel, knock: Knock) -> bool:
    """By the tone of its mesh, or by a wheel that plant.yaml describes."""
    wheels = (each.order for each in measured.recording.facts.gears if each.order != 1)
    return bool(knock.teeth) or any(abs(knock.order / order - 1) < GEARED for order in wheels)


def _meshing_teeth(order: float, tones: OrderSpectra) -> tuple[int, int] | None:
    """The teeth of this shaft's gear and of one that turns at `order`, if the tone of their mesh shows."""
    own = np.arange(FEWEST_TEETH, min(MOST_TEETH, int(tones.top_order) - 1))
    heights, below, above = (tones.tops(own + side)[0] for side in (0, -1, 1))
    other = np.rint(own / order)
    beside = np.maximum(*(tones.tops((other + side) * order)[0] for side in (-1, 1)))
    is_tallest = heights > ndimage.maximum_filter1d(heights, 21) - 3
    is_mesh = (heights > limits.MESH_DB) & (
        heights > np.max([below, above, beside], axis=0) + limits.MESH_OVER_NEIGHBOURS_DB
    )
    fits = (np.abs(other * order / own - 1) < 0.0004 + tones.resolution / 100) & (other >= FEWEST_TEETH)
    # A simple fraction such as 2/5 meets many of the shaft's harmonics, so only the tallest can be its mesh.
    is_telling = other / np.gcd(own, other.astype(int)) >= FEWEST_TEETH
    is_telling |= (heights == heights.max(initial=0)) & (heights > 2 * limits.MESH_DB - 10)
    found = np.flatnonzero(
        is_mesh & is_tallest & fits & is_telling & (own % np.maximum(other, 1) != 0) & (other % own != 0)
    )
    return (int(own[found[0]]), int(other[found[0]])) if len(found) else None
