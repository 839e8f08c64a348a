"""What a judge is told about the place where a sensor sits."""

from dataclasses import dataclass, field
from typing import Literal

from faultlens.bearings import BearingOrders

Mounting = Literal["rigid", "flexible"]


@dataclass(frozen=True)
class Frequency:
    """One frequency that a machine makes.

    Attributes
    ----------
    name : str
        Such as `1x`, `gear mesh` or `BPFO`.
    component : str
        The shaft or bearing that makes it.
    order : float
        The frequency, as a multiple of a shaft's speed.
    is_estimated : bool
        Whether it is a bearing's, and only the likeliest for that bearing's designation.
    """

    name: str
    component: str
    order: float
    is_estimated: bool = False

    @property
    def is_of_bearing(self) -> bool:
        return self.name in ("BPFO", "BPFI", "BSF", "FTF")


@dataclass(frozen=True)
class GearWheel:
    """`order` is the speed of its `shaft`, as a multiple of the point's."""

    shaft: str
    teeth: int
    order: float


@dataclass(frozen=True)
class PointFacts:
    """What is known of the place where a sensor sits. `Plant.facts` returns it, and a `Recording` carries it.

    The defaults describe a machine with one shaft, of which nothing is known.

    Attributes
    ----------
    point, shaft : str or None
        The names of the point and of its shaft.
    rpm : float or None
        The usual speed of that shaft.
    bearings : dict of str to BearingOrders
        The bearings at the point, by name.
    unknown_bearings : tuple of str
        Bearings that are named, but whose orders are not known.
    frequencies : tuple of Frequency
        Those of the whole machine, because every part can be heard at every point. Their orders are
        multiples of the speed of this point's shaft.
    gears : tuple of GearWheel
        Each wheel's `shaft`, its `teeth`, and its speed as an `order` of this point's shaft.
    supply_hz, poles
        The motor's supply frequency, and its number of poles.
    power_kw, mounting
        The machine's power, and whether it is mounted `rigid` or `flexible`. They choose the zones.
    limits_mm_s : tuple of float, or None
        The point's own velocity limits, for a warning and for an alarm.
    unit, sample_rate_hz, scale
        Those of the point's vibration recordings.
    model : str or None
        The data set whose champion also judges the readings.
    has_sleeve : bool
        Whether the point has a sleeve bearing. It has no orders, and is in neither list of bearings.
    rpm_range : tuple of float, or None
        The lowest and the highest speed of the point's shaft, if its speed varies.
    """

    point: str | None = None
    shaft: str | None = None
    rpm: float | None = None
    bearings: dict[str, BearingOrders] = field(default_factory=dict)
    unknown_bearings: tuple[str, ...] = ()
    frequencies: tuple[Frequency, ...] = ()
    gears: tuple[GearWheel, ...] = ()
    supply_hz: float | None = None
    poles: int | None = None
    power_kw: float | None = None
    mounting: Mounting | None = None
    limits_mm_s: tuple[float, float] | None = None
    unit: str | None = None
    sample_rate_hz: float | None = None
    scale: float | None = None
    model: str | None = None
    has_sleeve: bool = False
    rpm_range: tuple[float, float] | None = None

    @property
    def has_only_sleeves(self) -> bool:
        return self.has_sleeve and not (self.bearings or self.unknown_bearings)


UNDESCRIBED = PointFacts()
