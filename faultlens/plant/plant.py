"""All machines of a plant, with the user's own bearings."""

from functools import cached_property
from typing import Annotated, Self

from pydantic import Field, model_validator

from faultlens.bearings import BearingOrders, from_geometry
from faultlens.errors import refusal
from faultlens.messages import listed
from faultlens.names import asset_key, tidy
from faultlens.plant.facts import UNDESCRIBED, PointFacts
from faultlens.plant.machine import Machine, find
from faultlens.plant.part import Block

FORMAT = 1


class Bearing(Block):
    """By its four orders, or by its geometry. The keys are a manifest's columns."""

    bpfo: float | None = None
    bpfi: float | None = None
    bsf: float | None = None
    ftf: float | None = None
    elements: int | None = None
    element_diameter: float | None = None
    pitch_diameter: float | None = None
    contact_angle_deg: float | None = None

    def orders(self) -> BearingOrders:
        stated = self.model_dump(exclude_none=True)
        if stated.keys() == {"bpfo", "bpfi", "bsf", "ftf"}:
            return BearingOrders(**stated)
        if stated.keys() - {"contact_angle_deg"} == {"elements", "element_diameter", "pitch_diameter"}:
            return from_geometry(**stated)
        raise refusal(
            f"It has {', '.join(stated) or 'no values'}",
            "Give bpfo, bpfi, bsf and ftf, or else elements, element_diameter and pitch_diameter",
        )

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        self.orders()
        return self


class Plant(Block):
    """All machines of a plant. Its parameters are the keys of plant.yaml.

    The constructor checks each value. `faultlens.plant.checking.check_plant` also checks how they fit
    together, for example that a point's shaft exists.

    Parameters
    ----------
    format : int, default 1
        The version of the file's format.
    bearings : dict of str to dict, optional
        Your own bearings by name, each with its four orders or its geometry.
    machines : dict of str to Machine, optional
        The machines, by name. A dict of a machine's keys will do.

    Examples
    --------
    >>> shafts = {"motor": {"rpm": 1480}, "pump": {"driven_by": "motor", "teeth": [23, 59]}}
    >>> points = {"pump DE": {"shaft": "pump", "bearings": ["6205"]}}
    >>> plant = Plant(machines={"P-101": {"shafts": shafts, "points": points}})
    >>> round(plant.facts("P-101", "pump DE").rpm)
    577
    """

    format: Annotated[int, Field(ge=1, le=FORMAT)] = FORMAT
    bearings: dict[str, Bearing] = Field(default_factory=dict)
    machines: dict[str, Machine] = Field(default_factory=dict)

    @cached_property
    def own_bearings(self) -> dict[str, BearingOrders]:
        return {name: bearing.orders() for name, bearing in self.bearings.items()}

    def spelling(self, asset: str) -> str:
        """The machine's name as the plant has it, or as given for one that it does not describe."""
        return tidy(self._names.get(asset_key(asset), asset))

    def machine(self, asset: str | None) -> Machine | None:
        return self.machines.get(self._names.get(asset_key(asset or ""), ""))

    def only(self, asset: str | None) -> "Plant":
        """With just that machine, and so small enough to travel to a worker with each recording."""
        name = self._names.get(asset_key(asset or ""))
        if name not in self._alone:
            self._alone[name] = Plant(
                bearings=self.bearings, machines={name: self.machines[name]} if name else {}
            )
        return self._alone[name]

    def facts(self, asset: str | None, point: str | None) -> PointFacts:
        """Gather what is known of one measuring point.

        Parameters
        ----------
        asset, point : str or None
            The names of the machine and of the point. Letter case and outer spaces do not count.

        Returns
        -------
        PointFacts
            For a point that the machine does not list, only what holds for the whole machine. For a machine
            that the plant does not list, nothing is known.
        """
        if (machine := self.machine(asset)) is None:
            return UNDESCRIBED
        if (asset, point) not in self._facts:
            self._facts[asset, point] = machine.facts(point, self.own_bearings)
        return self._facts[asset, point]

    def check_point(self, asset: str | None, point: str | None, is_needed: bool = False) -> None:
        """A misspelt or missing point would start a history of its own, without its speed and bearings."""
        machine = self.machine(asset)
        if is_needed and not point and machine and len(machine.points) > 1:
            raise refusal(
                f"The machine {asset!r} has several points",
                f"Name one of {listed(machine.points)}",
                field="point",
            )
        if point and machine and machine.points and not find(point, machine.points):
            raise refusal(
                f"The machine {asset!r} has no point {point!r}",
                f"Choose from {listed(machine.points)}, or add the point to plant.yaml",
                field="point",
            )

    @cached_property
    def _names(self) -> dict[str, str]:
        return {asset_key(name): name for name in self.machines}

    @cached_property
    def _alone(self) -> dict[str | None, "Plant"]:
        return {}

    @cached_property
    def _facts(self) -> dict[tuple[str | None, str | None], PointFacts]:
        return {}


NO_PLANT = Plant()
