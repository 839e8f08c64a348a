"""The bearing that a row states: by name, by its orders or by its geometry."""

from typing import Any

from faultlens.bearings import BearingOrders, find_bearing, from_geometry
from faultlens.errors import refusal
from faultlens.io.fields import GEOMETRY, ORDERS, Fields
from faultlens.kinematics import EstimatedOrders
from faultlens.plant.plant import NO_PLANT, Plant


def bearing_of(fields: Fields, plant: Plant = NO_PLANT) -> BearingOrders | None:
    """None also for a name that is not known, and for a sleeve."""
    stated = fields.stated()
    ways = [names for names in (("bearing",), ORDERS, GEOMETRY) if any(name in stated for name in names)]
    if not ways:
        return None
    if len(ways) > 1:
        raise refusal(
            "The bearing is given in two ways", "Keep its name, its orders or its geometry", field="bearing"
        )
    if fields.bearing is not None:
        return find_bearing(fields.bearing, plant.own_bearings)
    if missing := [name for name in ways[0] if name not in stated and name != "contact_angle_deg"]:
        raise refusal("The value is missing", f"Give all of {', '.join(ways[0])}, or none", field=missing[0])
    if ways[0] == GEOMETRY:
        return from_geometry(int(stated["elements"]), *(stated.get(name, 0.0) for name in GEOMETRY[1:]))
    if not stated["ftf"] < 1 < stated["bpfo"] <= stated["bpfi"] < 500:
        raise refusal(
            "These are not a bearing's orders, which have ftf < 1 < bpfo <= bpfi",
            "Give multiples of the shaft's speed, not hertz, in the order bpfo, bpfi, bsf, ftf",
            field="bpfo",
        )
    return BearingOrders(*(stated[name] for name in ORDERS))


def as_fields(bearing: BearingOrders) -> dict[str, Any]:
    """The way back. An estimate is stated by its name, because four orders would be read as exact."""
    if isinstance(bearing, EstimatedOrders):
        return {"bearing": bearing.designation}
    return {"bearing": None, **bearing.by_name()}
