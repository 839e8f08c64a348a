"""A bearing's fault frequencies by its name: the user's own, the catalogue's, or else an estimate."""

import re
from collections.abc import Mapping

from faultlens.designations import MAKERS, estimated_orders
from faultlens.errors import refusal
from faultlens.kinematics import BearingOrders, from_geometry

__all__ = ["BearingOrders", "bearing_orders", "from_geometry"]

SLEEVE = "sleeve"

# docs/bearings.md gives the source of each entry.
CATALOGUE = {
    "1205ETN9": from_geometry(12, 7.12, 38.09, 10.2),
    "30204": from_geometry(15, 6.20, 35.8, 12.6),
    "61806": from_geometry(19, 3.18, 35.5),
    "6203": from_geometry(8, 0.2656, 1.122),
    "6204": from_geometry(8, 7.94, 34.57),
    "6205": from_geometry(9, 0.3126, 1.537),
    "6206": BearingOrders(bpfo=3.568, bpfi=5.432, bsf=2.311, ftf=0.396),
    "ER10K": from_geometry(8, 0.3125, 1.319),
    "ER16K": from_geometry(9, 7.94, 38.52),
    "N204": from_geometry(11, 7.5, 34),
    "NJ204": from_geometry(11, 7.5, 34),
    "NU2205E": from_geometry(13, 7.5, 39),
    "UER204": from_geometry(8, 7.92, 34.55),
    "ZA2115": from_geometry(16, 0.331, 2.815, 15.17),
}

# Seals, shields, snap rings, clearances and sheet cages. Other suffixes can mean other rolling elements.
_SUFFIXES = "2?RS[1HLR]?|2?RZ|2?ZR?|ZZ|DDU?|VV|LL[BU]|EE|NR?|C[2-5MN]|JEM|J"


def bearing_orders(designation: str, own: Mapping[str, BearingOrders] | None = None) -> BearingOrders:
    """Look up a bearing's fault frequencies in the catalogue, or else estimate them from its designation.

    Parameters
    ----------
    designation : str
        Such as `6205`, `SKF 6312-2Z/C3` or `NU 220 ECP`.
    own : mapping of str to BearingOrders, optional
        Your own bearings, by name. They are searched before the catalogue.

    Returns
    -------
    BearingOrders
        The frequencies, as multiples of the shaft's speed. See their `is_estimated` and `variants`.

    Raises
    ------
    InputError
        If the bearing is not known, or has no rolling elements.

    Examples
    --------
    >>> print(bearing_orders("SKF 6205-2RS"))
    BPFO 3.585, BPFI 5.415, BSF 2.357, FTF 0.3983
    >>> bearing_orders("NU 220 ECP").is_estimated
    True
    """
    if orders := find_bearing(designation, own):
        return orders
    if is_sleeve(designation):
        raise refusal("A sleeve bearing has no rolling elements, and so no orders", "Leave the bearing out")
    raise refusal(
        f"The bearing {designation!r} is not in the catalogue, nor of a standard series that is known",
        "Give its orders from the maker's data sheet: the columns bpfo, bpfi, bsf and ftf, or --orders",
    )


def find_bearing(designation: str, own: Mapping[str, BearingOrders] | None = None) -> BearingOrders | None:
    """As `bearing_orders`, but None for a bearing that is not known, and for a sleeve."""
    compact = _compact(designation)
    known = CATALOGUE | {_compact(name): orders for name, orders in (own or {}).items()}
    if compact in known:
        return known[compact]
    pattern = f"(?:{MAKERS})*({'|'.join(map(re.escape, known))})(?:{_SUFFIXES}){{0,4}}(?:{MAKERS})?"
    match = re.fullmatch(pattern, compact)
    return known[match[1]] if match else estimated_orders(designation)


def is_sleeve(designation: str) -> bool:
    """Whether the name means a bearing in which the shaft slides on oil."""
    return _compact(designation).removesuffix("BEARING") in ("SLEEVE", "JOURNAL", "PLAIN")


def _compact(designation: str) -> str:
    return re.sub(r"[\s\-/._]", "", designation.upper())
