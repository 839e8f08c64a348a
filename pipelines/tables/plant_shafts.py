"""Which shaft a spreadsheet's row means, when it names none. Each speed is then a shaft of its own."""

from typing import Any

from faultlens.errors import Problem
from faultlens.plant.machine import ONLY_SHAFT, Machine, find
from faultlens.plant.shaft import Shaft

SAME_SPEED = 0.01
# The columns for the two ends of a shaft's `rpm_range`.
RANGE = ("min_rpm", "max_rpm")


def name_shafts(rows: dict[int, dict[str, Any]], known: Machine) -> list[Problem]:
    """Fills in the `shaft` of one machine's rows. A row changes the speed of its own point only."""
    speeds = {str(row["rpm"]) for row in rows.values() if "rpm" in row}
    given = {find(row.get("point"), known.points): row.get("rpm") for row in rows.values()}
    problems = []
    for number, row in rows.items():
        if "shaft" in row:
            continue
        point, rpm = find(row.get("point"), known.points), row.get("rpm")
        own = (
            known.facts(point, {}).shaft
            if known.shafts and (point or "point" not in row or not rpm)
            else None
        )
        neighbours = [name for name, each in known.points.items() if known.shaft_of(each) == own]
        # On a shaft whose speed varies, another speed is no sign of another shaft.
        lowest, highest = known.ranges_rpm.get(own or "", (0, 0))
        is_in_range = isinstance(rpm, int | float) and lowest <= rpm <= highest
        is_of_all = all(given.get(name) == rpm for name in neighbours)
        if own and (not rpm or not point or is_in_range or is_of_all):
            row["shaft"] = own
        elif isinstance(rpm, int | float) and rpm and (same := _turning_at(rpm, known)):
            row["shaft"] = same
            del row["rpm"]
        elif len(speeds) > 1 and not rpm:
            problems.append(
                Problem(
                    "The machine has several speeds",
                    "Give the speed at this point",
                    row=number,
                    field="column rpm",
                )
            )
            row["shaft"] = f"{min(speeds)} rpm"
        elif row.keys() & {*Shaft.model_fields, *RANGE}:
            row["shaft"] = f"{rpm or 'unknown'} rpm" if len(speeds) > 1 or known.shafts else ONLY_SHAFT
    return problems


def _turning_at(rpm: float, machine: Machine) -> str | None:
    return next((name for name, own in machine.speeds_rpm.items() if abs(own / rpm - 1) <= SAME_SPEED), None)
