"""faultlens plant check and import."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cli.input_options import add_plant_option, plant_of
from cli.output import print_json, print_table, progress
from faultlens.errors import refusal
from pipelines.workspace import Workspace

if TYPE_CHECKING:
    from faultlens.plant import Plant


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("plant", help="describe your machines in plant.yaml, and check that file")
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    check = actions.add_parser("check", help="list every machine's frequencies, or all mistakes")
    check.add_argument("--json", action="store_true", help="print JSON Lines, one per machine")
    check.set_defaults(handler=_check)
    add = actions.add_parser("import", help="add a spreadsheet with a row per point to plant.yaml")
    add.add_argument("table", type=Path, metavar="TABLE", help="xlsx or CSV")
    add.add_argument("--sheet", metavar="NAME", help="the sheet of an xlsx file, if several could be meant")
    add.set_defaults(handler=_import)
    for action in (check, add):
        add_plant_option(action)


def _check(arguments: argparse.Namespace) -> None:
    plant = plant_of(arguments)
    if not plant.machines:
        raise refusal("No machine is described", "Write plant.yaml, or use `faultlens plant import TABLE`")
    lines = {name: machine.lines(plant.own_bearings) for name, machine in plant.machines.items()}
    if arguments.json:
        for name, own in lines.items():
            print_json({"asset": name, "frequencies": own})
    else:
        print_table(
            ("Machine", "Shaft", "Part", "Frequency", "Order", "Hz"),
            ((name, *_cells(each)) for name, own in lines.items() for each in own),
        )
    _summarise(plant, "There is no mistake.")


def _import(arguments: argparse.Namespace) -> None:
    from faultlens.plant.plant import NO_PLANT
    from pipelines.tables.plant_import import add_to_plant
    from pipelines.tables.plant_table import read_plant_table

    file, shown = arguments.plant or Workspace.find_or_here().plant_file, str(arguments.table)
    before = plant_of(arguments) if file.exists() else NO_PLANT
    plant = add_to_plant(file, read_plant_table(arguments.table, shown, arguments.sheet, before), shown)
    _summarise(plant, f"New in {file}: {len(plant.machines) - len(before.machines)}.")


def _summarise(plant: "Plant", outcome: str) -> None:
    from faultlens.plant.checking import gaps

    for gap in gaps(plant):
        progress(gap)
    points = sum(len(machine.points) for machine in plant.machines.values())
    progress(f"Machines: {len(plant.machines)}. Points: {points}. {outcome}")


def _cells(line: dict[str, Any]) -> tuple[str | None, ...]:
    name = f"{line['name']} (estimated)" if line["is_estimated"] else line["name"]
    hertz = _rounded(line["hz"])
    if line["hz_range"]:
        span = "{:.5g} to {:.5g}".format(*line["hz_range"])
        hertz = f"{hertz} ({span})" if hertz else span
    return line["shaft"], line["component"], name, _rounded(line["order"]), hertz


def _rounded(value: float | None) -> str | None:
    return None if value is None else f"{value:.5g}"
