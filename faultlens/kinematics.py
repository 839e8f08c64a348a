"""A bearing's fault frequencies, and how they follow from its geometry."""

import math
from dataclasses import dataclass, field

from faultlens.errors import refusal

ORDERS_REMEDY = "Give BPFO, BPFI, BSF and FTF in that order, as multiples of the shaft speed and not in Hz"

# The largest slewing rings have a few hundred rolling elements.
HIGHEST_ORDER = 200
# BSF over the most that it can be. Twice BSF gives 2, or 1.4 at a contact angle of 45 degrees.
DOUBLED_BSF = 1.3


@dataclass(frozen=True)
class BearingOrders:
    """A bearing's four fault frequencies, as multiples of the shaft's speed.

    Parameters
    ----------
    bpfo, bpfi : float
        How often in one turn of the shaft a rolling element passes a point of the outer, or inner, race.
    bsf : float
        The turns of a rolling element. A defect on one strikes both races, so it shows at twice that.
    ftf : float
        The turns of the cage.

    Attributes
    ----------
    is_estimated : bool
        Whether the orders are only the likeliest for the bearing's designation.
    variants : tuple of BearingOrders
        The exact orders of each geometry that the bearing may have, the likeliest first. For orders that are
        not estimated, only they themselves.

    Raises
    ------
    InputError
        If no bearing can have these orders. Most often, they were given in hertz.

    Examples
    --------
    >>> orders = BearingOrders(bpfo=3.585, bpfi=5.415, bsf=2.357, ftf=0.398)
    >>> round(orders.bpfo * 1480 / 60, 1)  # in Hz, at 1480 rpm
    88.4
    """

    bpfo: float
    bpfi: float
    bsf: float
    ftf: float

    def __post_init__(self) -> None:
        if not all(0 < order < HIGHEST_ORDER for order in self.by_name().values()):
            raise refusal(
                f"A bearing's orders lie between 0 and {HIGHEST_ORDER}, unlike {self}", ORDERS_REMEDY
            )
        if self.ftf >= 1:
            raise refusal(f"A cage turns slower than its shaft, but FTF is {self.ftf:g}", ORDERS_REMEDY)
        if not 1 < self.bpfo <= self.bpfi:
            raise refusal(
                f"BPFO lies between 1 and BPFI, but BPFO is {self.bpfo:g} and BPFI {self.bpfi:g}",
                ORDERS_REMEDY,
            )
        if self.bsf <= self.ftf:
            raise refusal(f"BSF is above FTF, but BSF is {self.bsf:g} and FTF {self.ftf:g}", ORDERS_REMEDY)

    def by_name(self) -> dict[str, float]:
        return {"bpfo": self.bpfo, "bpfi": self.bpfi, "bsf": self.bsf, "ftf": self.ftf}

    @property
    def is_estimated(self) -> bool:
        return False

    @property
    def variants(self) -> tuple["BearingOrders", ...]:
        return (self,)

    @property
    def is_bsf_doubled(self) -> bool:
        """Whether `bsf` is a data sheet's "rolling element defect frequency", which is twice BSF.

        The two race orders fix the fastest that an element can spin.
        """
        ratio = (self.bpfi - self.bpfo) / (self.bpfi + self.bpfo)
        return 2 * ratio * self.bsf > DOUBLED_BSF * (1 - ratio**2)

    @property
    def strikes(self) -> dict[str, float]:
        """How often in a revolution each fault strikes."""
        ball = self.bsf if self.is_bsf_doubled else 2 * self.bsf
        return {"outer": self.bpfo, "inner": self.bpfi, "ball": ball, "cage": self.ftf}

    def __str__(self) -> str:
        return f"BPFO {self.bpfo:.4g}, BPFI {self.bpfi:.4g}, BSF {self.bsf:.4g}, FTF {self.ftf:.4g}"


@dataclass(frozen=True)
class EstimatedOrders(BearingOrders):
    """The likeliest of the `geometries` that a `designation` allows. They never equal exact orders."""

    geometries: tuple[BearingOrders, ...] = field(repr=False)
    designation: str = field(compare=False)

    @property
    def is_estimated(self) -> bool:
        return True

    @property
    def variants(self) -> tuple[BearingOrders, ...]:
        return self.geometries


def from_geometry(
    elements: int, element_diameter: float, pitch_diameter: float, contact_angle_deg: float = 0.0
) -> BearingOrders:
    """Work out a bearing's fault frequencies from its dimensions. The inner ring turns.

    Parameters
    ----------
    elements : int
        The number of balls or rollers in one row.
    element_diameter : float
        The diameter of a ball or roller.
    pitch_diameter : float
        The diameter of the circle through their centres, in the same unit.
    contact_angle_deg : float, default 0
        The contact angle, from 0 to 90 degrees.

    Returns
    -------
    BearingOrders
        The frequencies, as multiples of the shaft's speed.

    Examples
    --------
    >>> print(from_geometry(9, 7.94, 39.04))
    BPFO 3.585, BPFI 5.415, BSF 2.357, FTF 0.3983
    """
    if elements < 3 or elements % 1 != 0:
        raise refusal(f"A bearing cannot have {elements} rolling elements", "Count those of one row")
    if not 0 < element_diameter < pitch_diameter:
        raise refusal(
            f"Elements of diameter {element_diameter:g} do not fit a pitch diameter of {pitch_diameter:g}",
            "Give the element's diameter first, and both in the same unit",
        )
    if not 0 <= contact_angle_deg <= 90:
        raise refusal(f"The contact angle is {contact_angle_deg:g}", "Give it in degrees, from 0 to 90")
    ratio = element_diameter / pitch_diameter * math.cos(math.radians(contact_angle_deg))
    cage = (1 - ratio) / 2
    spin = pitch_diameter / element_diameter * (1 - ratio**2) / 2
    return BearingOrders(bpfo=elements * cage, bpfi=elements * (1 - cage), bsf=spin, ftf=cage)
