"""From the content of plant.yaml to a plant, with all of its mistakes found in one go."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pydantic import ValidationError

from faultlens.errors import InputError, Problem
from faultlens.messages import listed
from faultlens.names import asset_key
from faultlens.plant.machine import Machine, find
from faultlens.plant.plant import Plant
from faultlens.tables import SAME_CONDITION_TOLERANCE
from faultlens.units import MOTION_UNITS, conversion_factor
from faultlens.validation import keys_of, problems_of

# A key's path, the cause and the remedy.
Mistake = tuple[Sequence[str], str, str]
BY_NAME = ("bearings", "machines", "shafts", "points")


def check_plant(document: Mapping[str, Any], file: str | None = None) -> Plant:
    """Raises an `InputError` with a problem for each mistake. The problem's `field` is the key's path."""
    left, problems = _without_blanks(document), []
    try:
        plant = Plant.model_validate(left)
    except ValidationError as error:
        # What is left without the wrong values can still be checked for how it fits together.
        problems = list(problems_of(error, keys_of(Plant), file))
        for detail in error.errors():
            _remove(left, detail["loc"])
        try:
            plant = Plant.model_validate(left)
        except ValidationError:
            plant = Plant.model_validate({"machines": left.get("machines", {})})
    told = [str(problem.field) for problem in problems]
    for path, cause, remedy in _mistakes(plant):
        key = ".".join(path)
        if not any(f"{each}.".startswith(f"{key}.") for each in told):  # else it may follow from that one
            problems.append(Problem(cause, remedy, file, field=key))
    if problems:
        raise InputError(*problems)
    return plant


def gaps(plant: Plant) -> Iterator[str]:
    """What is allowed, but leaves a judge without something that it needs."""
    unknown: dict[str, list[str]] = {}
    estimated: set[str] = set()
    odd_units: dict[str, list[str]] = {}
    for name, machine in plant.machines.items():
        for point_name, point in machine.points.items():
            facts = plant.facts(name, point_name)
            for bearing in facts.unknown_bearings:
                unknown.setdefault(bearing, []).append(name)
            estimated.update(bearing for bearing, orders in facts.bearings.items() if orders.is_estimated)
            if point.unit and not any(conversion_factor(point.unit, unit) for unit in MOTION_UNITS):
                odd_units.setdefault(point.unit, []).append(name)
    for bearing, names in sorted(unknown.items()):
        yield (
            f"The bearing {bearing!r} of {listed(dict.fromkeys(names))} is not in the catalogue, so its "
            "frequencies are not known, and a fault in it can only be named as probable. Add its orders "
            "under `bearings:`."
        )
    if estimated:
        yield (
            f"The orders of {listed(sorted(estimated))} are estimated from the name. The bearing may have a "
            "ball or roller more or fewer. If you have the maker's orders, add them under `bearings:`."
        )
    for bearing, orders in plant.own_bearings.items():
        if orders.is_bsf_doubled:
            yield (
                f"The bsf of the bearing {bearing!r} is too high for its race orders, so it is taken as 2 x "
                "BSF."
            )
    for unit, names in odd_units.items():
        yield f"The unit {unit!r} of {listed(dict.fromkeys(names))} gives no mm/s, and so no zone."
    if still := [name for name, each in plant.machines.items() if not (each.speeds_rpm or each.ranges_rpm)]:
        yield f"There is no speed for {listed(still)}. Give a shaft its rpm, or state it with each recording."


def _without_blanks(block: Any, holds_names: bool = False) -> Any:
    """A copy in which a key without a value is left out, and a name without one has an empty block."""
    if not isinstance(block, Mapping):
        return block
    return {
        str(key): _without_blanks({} if value is None else value, not holds_names and key in BY_NAME)
        for key, value in block.items()
        if value is not None or holds_names
    }


def _remove(document: dict[str, Any], path: Sequence[str | int]) -> None:
    """A wrong shaft or point keeps its name, because others refer to it."""
    block, key = document, path[0]
    for deeper in path[1:]:
        if not isinstance(block.get(str(key)), dict):
            break
        block, key = block[str(key)], deeper
    if len(path) == 4 and path[2] in BY_NAME:
        block[str(key)] = {}
    else:
        block.pop(str(key), None)


def _mistakes(plant: Plant) -> Iterator[Mistake]:
    yield from _name_mistakes(["bearings"], plant.bearings)
    yield from _name_mistakes(["machines"], plant.machines)
    for name, machine in plant.machines.items():
        mistakes = (*_shaft_mistakes(machine), *_range_mistakes(machine), *_point_mistakes(machine))
        for path, cause, remedy in mistakes:
            yield ["machines", name, *path], cause, remedy


def _name_mistakes(path: list[str], names: Mapping[str, object]) -> Iterator[Mistake]:
    seen: dict[str, str] = {}
    for name in names:
        if not asset_key(name):
            yield path, "A name is empty", "Give one"
        elif (twin := seen.setdefault(asset_key(name), name)) != name:
            yield path, f"{twin!r} and {name!r} differ only in case or spaces", "Join them, or rename one"


def _shaft_mistakes(machine: Machine) -> Iterator[Mistake]:
    yield from _name_mistakes(["shafts"], machine.shafts)
    for name, shaft in machine.shafts.items():
        path = ["shafts", name]
        yield from ((path, cause, remedy) for cause, remedy in shaft.mistakes())
        first, ratio = machine.trains[name]
        if shaft.driven_by and not find(shaft.driven_by, machine.shafts):
            yield [*path, "driven_by"], *_no_such_shaft(shaft.driven_by, machine)
        elif find(machine.shafts[first].driven_by, machine.shafts) == name:
            yield [*path, "driven_by"], "The shafts drive each other in a circle", "Remove one driven_by"
        elif shaft.rpm and not machine.shafts[first].driven_by:
            driven_rpm = machine.speeds_rpm[first] * ratio
            if abs(shaft.rpm / driven_rpm - 1) > SAME_CONDITION_TOLERANCE:
                cause = f"It states {shaft.rpm:g} rpm, but its drive gives {driven_rpm:.5g} rpm"
                yield path, cause, "Remove its rpm, or check the drive: the driving wheel comes first"


def _range_mistakes(machine: Machine) -> Iterator[Mistake]:
    for name, shaft in machine.shafts.items():
        if not shaft.rpm_range:
            continue
        path, (lowest, highest) = ["shafts", name, "rpm_range"], shaft.rpm_range
        # What is worked out from another shaft will not meet a typed number exactly.
        slack = 0 if shaft.rpm else SAME_CONDITION_TOLERANCE
        rpm = machine.speeds_rpm.get(name)
        if rpm and not lowest * (1 - slack) <= rpm <= highest * (1 + slack):
            cause = f"The shaft's usual speed of {rpm:.5g} rpm is not from {lowest:g} to {highest:g} rpm"
            yield path, cause, "Correct the speed or the range"
        first, ratio = machine.trains[name]
        driven = [end * ratio for end in machine.ranges_rpm.get(first, ())]
        ends = zip(shaft.rpm_range, driven, strict=False)
        if any(abs(stated / end - 1) > SAME_CONDITION_TOLERANCE for stated, end in ends):
            cause = f"The shaft's drive gives another range: {driven[0]:.5g} to {driven[1]:.5g} rpm"
            yield path, cause, "Give the range for one shaft only"


def _point_mistakes(machine: Machine) -> Iterator[Mistake]:
    yield from _name_mistakes(["points"], machine.points)
    for name, point in machine.points.items():
        if machine.shaft_of(point):
            continue
        if point.shaft:
            yield ["points", name, "shaft"], *_no_such_shaft(point.shaft, machine)
        else:
            cause = "The point names no shaft, and the machine's shafts may turn at different speeds"
            yield ["points", name, "shaft"], cause, f"Choose from {listed(machine.shafts)}"


def _no_such_shaft(name: str, machine: Machine) -> tuple[str, str]:
    remedy = f"Choose from {listed(machine.shafts)}" if machine.shafts else "List it under `shafts:`"
    return f"There is no shaft {name!r}", remedy
