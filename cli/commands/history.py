"""faultlens history: the stored readings, and what people did about them."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cli.input_options import SIGNAL_OPTIONS, add_plant_option, plant_of, typed_options
from cli.output import print_json, print_table, progress
from faultlens.errors import refusal
from pipelines.workspace import Workspace

if TYPE_CHECKING:
    from pipelines.history.database import History
    from pipelines.history.readings import Stored

EDITABLE = ("point", "axis", "time", "rpm", "sample_rate_hz", "load", "unit", "scale", "bearing")
# What a person can do about a machine: its help, and what is said afterwards.
ACTIONS = {
    "acknowledge": ("say that you have seen a machine's warning or alarm", "Acknowledged"),
    "repair": ("record a repair; the next reading checks it", "Recorded a repair of"),
    "accept": ("take a machine's last readings as its new normal", "Accepted a new normal for"),
    "retire": ("stop counting a machine, point or axis that is no longer measured", "Retired"),
}


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "history", help="list, correct and export the stored readings; acknowledge alarms and record repairs"
    )
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    listing = actions.add_parser("list", help="show the readings, in time order")
    listing.add_argument("--json", action="store_true", help="print JSON Lines, one per reading")
    listing.set_defaults(handler=_list)

    edit = actions.add_parser("edit", help="correct readings, or say what was found")
    edit.add_argument("--asset", metavar="NAME", help="the machine")
    for option, field, placeholder, description in SIGNAL_OPTIONS:
        if field in EDITABLE:
            edit.add_argument(option, dest=field, metavar=placeholder, help=description)
    edit.add_argument("--reset", choices=["yes", "no"], help="whether it is the first reading after a repair")
    edit.add_argument("--finding", metavar="LABEL", help='what was found in the machine; "" withdraws it')
    edit.add_argument("--note", default="", metavar="TEXT", help="a note to keep with the finding")
    edit.add_argument("--new-class", action="store_true", help="allow a finding that the model does not know")
    edit.set_defaults(handler=_edit)

    rename = actions.add_parser("rename", help="give all readings of a machine or a point another name")
    rename.add_argument("asset", metavar="ASSET", help="the machine's present name")
    rename.add_argument("name", metavar="NEW_NAME", help="if it exists already, the two pasts are joined")
    rename.add_argument("--point", metavar="NAME", help="rename this point of it, and not the machine")
    rename.set_defaults(handler=_rename)

    remove = actions.add_parser("remove", help="take readings out for good")
    remove.set_defaults(handler=_remove)

    export = actions.add_parser("export", help="write the readings as a spreadsheet")
    export.add_argument(
        "file", type=Path, nargs="?", metavar="FILE", help=".csv or .xlsx; by default, CSV is printed"
    )
    export.add_argument("--signals", type=Path, metavar="DIR", help="also write the signals, with a manifest")
    export.set_defaults(handler=_export)

    for action in (edit, remove):
        action.add_argument("ids", nargs="+", metavar="ID", help="as `faultlens history list` shows it")
    for action in (listing, export):
        action.add_argument("--asset", metavar="NAME", help="only this machine")
        action.add_argument("--point", metavar="NAME", help="only this point")
    for action in (listing, edit, rename, export):
        add_plant_option(action)
    _register_actions(actions)


def _register_actions(subparsers: Any) -> None:
    for kind, (description, _) in ACTIONS.items():
        parser = subparsers.add_parser(kind, help=description)
        parser.add_argument("asset", metavar="ASSET", help="the machine")
        parser.add_argument("--note", default="", metavar="TEXT", help="such as the number of a work order")
        if kind != "acknowledge":
            parser.add_argument("--point", metavar="NAME", help="only this point of the machine")
        if kind == "repair":
            parser.add_argument("--time", metavar="DATE", help="when the repair was done; by default, now")
        if kind == "retire":
            parser.add_argument("--axis", metavar="NAME", help="only this axis")
        add_plant_option(parser)
        parser.set_defaults(handler=_act, kind=kind, point=None, time=None, axis=None)

    undo = subparsers.add_parser("undo", help="take back an acknowledge, repair, accept or retire")
    undo.add_argument("id", metavar="ID", help="as that command printed it")
    undo.set_defaults(handler=_undo)


def _list(arguments: argparse.Namespace) -> None:
    stored = _chosen(arguments)[1]
    if arguments.json:
        for each in stored:
            print_json(each.to_dict())
    else:
        _print(stored)


def _edit(arguments: argparse.Namespace) -> None:
    from faultlens.io.fields import Fields
    from pipelines.history.confirming import confirm
    from pipelines.history.corrections import correct
    from pipelines.history.database import History

    workspace, plant = Workspace.find(), plant_of(arguments)
    history, ids = History.of(workspace), arguments.ids
    stated = typed_options(
        {name: getattr(arguments, name) for name in ("asset", "reset", *EDITABLE)}
    ).stated()
    if arguments.note and arguments.finding is None:
        raise refusal("A note goes with a finding", "Add --finding", field="--note")
    if stated or arguments.finding is None:
        stored = correct(history, ids, Fields(**stated), plant)
        ids = [each.id for each in stored]
    if arguments.finding is not None:
        said = arguments.finding or None, None, arguments.note, arguments.new_class, "add --new-class"
        confirmed = [confirm(history, each, plant, *said) for each in ids]
        stored = [each for each, _ in confirmed]
        for obstacle in filter(None, (obstacle for _, obstacle in confirmed)):
            progress(f"The finding is saved, but training cannot use it. {obstacle}")
    _print(stored)
    _update_training_data(workspace)


def _rename(arguments: argparse.Namespace) -> None:
    from pipelines.history.corrections import rename
    from pipelines.history.database import History

    workspace = Workspace.find()
    moved = rename(
        History.of(workspace), arguments.asset, arguments.point, arguments.name, plant_of(arguments)
    )
    progress(f"Moved {len(moved)} readings.")
    _update_training_data(workspace)


def _remove(arguments: argparse.Namespace) -> None:
    from pipelines.history.corrections import remove
    from pipelines.history.database import History

    workspace = Workspace.find()
    for each in remove(History.of(workspace), arguments.ids):
        progress(
            f"Removed {each.id}: {each.asset or 'no asset'}, {each.reading.stamp}, {each.reading.source}"
        )
    _update_training_data(workspace)


def _act(arguments: argparse.Namespace) -> None:
    from pipelines.history.actions import record
    from pipelines.history.database import History
    from pipelines.history.upkeep import catch_up

    history = History.of(Workspace.find())
    stated = typed_options({"time": arguments.time, "axis": arguments.axis}).stated()
    catch_up(history, plant_of(arguments))
    action = record(
        history,
        arguments.asset,
        arguments.kind,
        arguments.note,
        stated.get("time"),
        arguments.point,
        stated.get("axis"),
    )
    _, done = ACTIONS[arguments.kind]
    place = ", ".join(filter(None, (arguments.asset, arguments.point, arguments.axis)))
    progress(f"{done} {place}. To take it back: faultlens history undo {action['id']}")


def _undo(arguments: argparse.Namespace) -> None:
    from pipelines.history.actions import withdraw
    from pipelines.history.database import History

    withdraw(History.of(Workspace.find()), arguments.id)
    progress("The action is taken back.")


def _export(arguments: argparse.Namespace) -> None:
    import sys

    from pipelines.history import export
    from pipelines.reports.spreadsheet import spreadsheet
    from pipelines.workspace.atomic import write_atomically

    file, folder = arguments.file, arguments.signals
    for path in filter(None, (file, folder and folder / "manifest.csv")):
        if path.exists():
            raise refusal("This file exists already", "Name another, or delete it first", file=path)
    history, stored = _chosen(arguments)
    content = spreadsheet(list(export.table_rows(stored)), export.COLUMNS, file.suffix if file else ".csv")
    if file:
        write_atomically(file, content)
        progress(f"Wrote {len(stored)} readings to {file}.")
    elif not folder:
        # As UTF-8 whatever the code page, or names would be lost.
        sys.stdout.buffer.write(content.decode("utf-8-sig").encode())
    if folder:
        folder.mkdir(parents=True, exist_ok=True)
        rows = list(export.write_signals(history, stored, folder))
        columns = [name for name in export.MANIFEST_COLUMNS if any(row.get(name) is not None for row in rows)]
        write_atomically(folder / "manifest.csv", spreadsheet(rows, columns, ".csv"))
        progress(f"Wrote {len(rows)} signals and their manifest to {folder}.")


def _chosen(arguments: argparse.Namespace) -> tuple["History", list["Stored"]]:
    from pipelines.history.database import History
    from pipelines.history.readings import in_time_order
    from pipelines.history.upkeep import catch_up

    history = History.of(Workspace.find())
    catch_up(history, plant_of(arguments))
    with history.transaction() as database:
        stored = in_time_order(database, arguments.asset, arguments.point)
    if not stored:
        progress("The history has no such readings.")
    return history, stored


def _update_training_data(workspace: Workspace) -> None:
    from pipelines.history.training import follow_corrections

    for name in follow_corrections(workspace):
        progress(f"The data set {name} follows this change. `faultlens run {name}` trains on it.")


def _print(stored: list["Stored"]) -> None:
    lines = [(each.to_dict(), each) for each in stored]
    print_table(
        ("Id", "Asset", "Point", "Axis", "Time", "rpm", "mm/s", "Status", "Fault", "Finding", "Source"),
        (
            (
                *(line[key] for key in ("id", "asset", "point", "axis")),
                each.reading.stamp,
                line["rpm"] and f"{line['rpm']:.5g}",
                line["velocity_mm_s"] and f"{line['velocity_mm_s']:.3g}",
                line["status"],
                next((fault["title"] for fault in line["faults"]), None),
                each.finding and each.finding.label,
                line["source"],
            )
            for line, each in lines
        ),
    )
