"""A machine: its shafts and measuring points, and the frequencies that follow from them."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from faultlens.bearings import BearingOrders, find_bearing, is_sleeve
from faultlens.errors import refusal
from faultlens.names import asset_key, tidy
from faultlens.plant.facts import Frequency, GearWheel, Mounting, PointFacts
from faultlens.plant.part import Block, Size
from faultlens.plant.shaft import Shaft

# The shaft of a machine that lists none.
ONLY_SHAFT = "shaft"
# An induction motor runs at most this far below its synchronous speed.
MOST_SLIP = 0.1


def _rising(limits: tuple[float, float]) -> tuple[float, float]:
    if limits[0] >= limits[1]:
        raise refusal("The warning limit is not below the alarm limit", "Give the warning limit first")
    return limits


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | int) else value


class Point(Block):
    """`unit` and `scale` are those of its vibration sensors."""

    shaft: str | None = None
    bearings: Annotated[tuple[str, ...], BeforeValidator(_as_list)] = ()
    unit: str | None = None
    sample_rate_hz: Annotated[float, Field(ge=1, le=100_000_000)] | None = None
    scale: Size | None = None
    limits_mm_s: Annotated[tuple[Size, Size], AfterValidator(_rising)] | None = None


class Machine(Block):
    """One machine of a `Plant`. Its parameters are the keys of a machine in plant.yaml, and all are optional.

    Parameters
    ----------
    area : str
        Where in the plant it stands.
    power_kw : float
        Its power.
    mounting : {"rigid", "flexible"}
        With the power, it chooses the zones of ISO 20816-3.
    supply_hz : float
        The frequency of the motor's supply.
    poles : int
        The motor's number of poles.
    model : str
        The data set whose champion also judges its readings.
    interval_days : float
        How often it should be measured.
    shafts, points : dict of str to dict
        Its shafts and its measuring points, by name, with the keys of plant.yaml.
    """

    area: str | None = None
    power_kw: Size | None = None
    mounting: Annotated[Mounting, BeforeValidator(lambda text: str(text).lower())] | None = None
    supply_hz: Annotated[float, Field(ge=1, le=100_000)] | None = None
    poles: Annotated[int, Field(gt=0, le=200, multiple_of=2)] | None = None
    model: str | None = None
    interval_days: Annotated[float, Field(gt=0, le=3650)] | None = None
    shafts: dict[str, Shaft] = Field(default_factory=dict)
    points: dict[str, Point] = Field(default_factory=dict)

    def facts(self, point_name: str | None, own_bearings: Mapping[str, BearingOrders]) -> PointFacts:
        """Without a point's name, those of its only point, or else what holds for the whole machine."""
        name = find(point_name, self.points) if point_name else None
        name = next(iter(self.points)) if not point_name and len(self.points) == 1 else name
        point = self.points[name] if name else Point()
        shaft = self.shaft_of(point)
        bearings = known_bearings(point, own_bearings)
        without_orders = [each for each in map(tidy, point.bearings) if each not in bearings]
        return PointFacts(
            point=name,
            shaft=shaft,
            rpm=self.speeds_rpm.get(shaft or ""),
            rpm_range=self.ranges_rpm.get(shaft or ""),
            bearings=bearings,
            unknown_bearings=tuple(each for each in without_orders if not is_sleeve(each)),
            has_sleeve=any(map(is_sleeve, without_orders)),
            frequencies=tuple(self._frequencies(shaft, own_bearings)) if shaft else (),
            gears=tuple(self._gears(shaft)) if shaft else (),
            **self.model_dump(include={"supply_hz", "poles", "power_kw", "mounting", "model"}),
            **point.model_dump(include={"limits_mm_s", "unit", "sample_rate_hz", "scale"}),
        )

    def shaft_of(self, point: Point) -> str | None:
        """A point need not name its shaft where all shafts turn together."""
        if point.shaft:
            return find(point.shaft, self.shafts)
        return next(iter(self.shafts), ONLY_SHAFT) if len(set(self.trains.values())) <= 1 else None

    @cached_property
    def trains(self) -> dict[str, tuple[str, float]]:
        """For each shaft, the first shaft of its drive train, and its speed over that one's."""
        trains = {}
        for name in self.shafts:
            first, ratio, seen = name, 1.0, {name}
            while (driver := find(self.shafts[first].driven_by, self.shafts)) and driver not in seen:
                first, ratio = driver, ratio * self.shafts[first].speed_ratio
                seen.add(driver)
            trains[name] = first, ratio
        return trains

    @cached_property
    def speeds_rpm(self) -> dict[str, float]:
        """One stated speed gives those of its whole train. A shaft's own goes first."""
        speeds = {}
        for name in self.shafts:
            for other, ratio in self._same_train(name):
                if other.rpm:
                    speeds[name] = other.rpm * ratio
                    break
        return speeds

    @cached_property
    def ranges_rpm(self) -> dict[str, tuple[float, float]]:
        """As `speeds_rpm`, for the lowest and the highest speed."""
        ranges = {}
        for name in self.shafts:
            for other, ratio in self._same_train(name):
                if other.rpm_range:
                    ranges[name] = other.rpm_range[0] * ratio, other.rpm_range[1] * ratio
                    break
        return ranges

    def _same_train(self, name: str) -> Iterator[tuple[Shaft, float]]:
        """Each shaft of its train, with this one's speed over that one's. Itself and the first come first."""
        first, ratio = self.trains[name]
        for other in (name, first, *self.shafts):
            if self.trains[other][0] == first:
                yield self.shafts[other], ratio / self.trains[other][1]

    def frequencies_of(self, shaft: str, own_bearings: Mapping[str, BearingOrders]) -> Iterator[Frequency]:
        """What one shaft makes, with its parts and bearings, in its own orders."""
        yield Frequency("1x", shaft, 1)
        for part in self.shafts[shaft].parts if self.shafts else ():
            yield from (Frequency(name, shaft, order) for name, order in part.orders().items())
        for name, point in self.points.items():
            if self.shaft_of(point) == shaft:
                for bearing, orders in known_bearings(point, own_bearings).items():
                    component = f"bearing {bearing} at {name}"
                    for line, order in (orders.by_name() | {"bsf": orders.strikes["ball"] / 2}).items():
                        yield Frequency(line.upper(), component, order, orders.is_estimated)

    def lines(self, own_bearings: Mapping[str, BearingOrders]) -> list[dict[str, Any]]:
        """All its frequencies, for JSON. An `order` counts the turns of its own `shaft`."""
        lines: list[dict[str, Any]] = []
        for shaft in self.shafts or [ONLY_SHAFT]:
            rpm, rpm_range = self.speeds_rpm.get(shaft), self.ranges_rpm.get(shaft)
            for each in self.frequencies_of(shaft, own_bearings):
                hz = each.order * rpm / 60 if rpm else None
                hz_range = [each.order * end / 60 for end in rpm_range] if rpm_range else None
                lines.append({"shaft": shaft, **vars(each), "hz": hz, "hz_range": hz_range})
        for name, hz in self.electrical_hz().items():
            line = {"shaft": None, "name": name, "component": "motor", "order": None, "is_estimated": False}
            lines.append(line | {"hz": hz, "hz_range": None})
        return lines

    def electrical_hz(self) -> dict[str, float]:
        """The frequencies that do not follow a shaft's speed."""
        if not self.supply_hz:
            return {}
        lines = {"supply": self.supply_hz, "2 x supply": 2 * self.supply_hz}
        for first in dict.fromkeys(first for first, _ in self.trains.values()) if self.poles else ():
            slip = 1 - self.speeds_rpm.get(first, 0) * (self.poles or 0) / (120 * self.supply_hz)
            if 0 < slip < MOST_SLIP:
                lines["pole pass"] = 2 * slip * self.supply_hz
        return lines

    def _frequencies(self, seen_from: str, own_bearings: Mapping[str, BearingOrders]) -> Iterator[Frequency]:
        for shaft in self.shafts or [ONLY_SHAFT]:
            if ratio := self._ratio(shaft, seen_from):
                for each in self.frequencies_of(shaft, own_bearings):
                    yield replace(each, order=each.order * ratio)

    def _gears(self, seen_from: str) -> Iterator[GearWheel]:
        for name, shaft in self.shafts.items():
            driver = find(shaft.driven_by, self.shafts)
            if shaft.teeth and driver and (ratio := self._ratio(name, seen_from)):
                yield GearWheel(driver, shaft.teeth[0], ratio / shaft.speed_ratio)
                yield GearWheel(name, shaft.teeth[1], ratio)

    def _ratio(self, shaft: str, other: str) -> float | None:
        if shaft == other:
            return 1.0
        if self.trains[shaft][0] == self.trains[other][0]:
            return self.trains[shaft][1] / self.trains[other][1]
        speeds = self.speeds_rpm
        return speeds[shaft] / speeds[other] if shaft in speeds and other in speeds else None


def find(name: str | None, among: Mapping[str, object]) -> str | None:
    """The spelling that `among` has for a name, whatever its letter case and outer spaces."""
    if name is None or name in among:
        return name
    return next((each for each in among if asset_key(each) == asset_key(name)), None)


def known_bearings(point: Point, own_bearings: Mapping[str, BearingOrders]) -> dict[str, BearingOrders]:
    """Those whose orders are known or estimated. The user's own go first."""
    found = {tidy(name): find_bearing(name, own_bearings) for name in point.bearings}
    return {name: orders for name, orders in found.items() if orders}
