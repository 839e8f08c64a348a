"""The options of every command that reads a manifest, a feature table or a signal file."""

import argparse
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from faultlens.errors import InputError

if TYPE_CHECKING:
    from faultlens.plant import Plant
    from pipelines.tables.options import InputOptions

# Option, field, placeholder, help.
SIGNAL_OPTIONS = (
    ("--rate", "sample_rate_hz", "HZ", "sampling rate, if the file does not state it"),
    ("--rpm", "rpm", "RPM", "shaft speed"),
    ("--load", "load", "NUMBER", "load, in a unit of your choice"),
    ("--bearing", "bearing", "NAME", "a designation such as 6312, a bearing in plant.yaml, or sleeve"),
    ("--orders", "orders", "BPFO,BPFI,BSF,FTF", "a bearing's fault frequencies, as multiples of the speed"),
    (
        "--geometry",
        "geometry",
        "N,D,PITCH[,ANGLE]",
        "a bearing's number of balls, their diameter, its pitch diameter and its contact angle in degrees",
    ),
    ("--channel", "channel", "NAME", "a name, or a column number from 1; several as 1,2,3"),
    ("--kind", "kind", "KIND", "vibration (the default), current or speed; one, or one per channel"),
    ("--phase", "phase", "NAME", "tells channels of one kind apart, such as a,b,c"),
    ("--axis", "axis", "NAME", "the direction of a vibration sensor: h, v, a or x, y, z"),
    ("--pulses-per-rev", "pulses_per_rev", "N", "a tachometer's pulses in one turn of the shaft"),
    ("--scale", "scale", "NUMBER", "converts the samples: value = (sample - offset) x scale"),
    ("--offset", "offset", "NUMBER", "the sample that means zero"),
    ("--unit", "unit", "UNIT", "the unit after scaling, such as g, m/s2, mm/s or A"),
    ("--supply-hz", "supply_hz", "HZ", "frequency of the motor's supply"),
    ("--point", "point", "NAME", "where the sensor sits on the machine"),
    ("--time", "time", "DATE", "when it was recorded"),
)
TABLE_OPTIONS = (
    ("--label", "label", "NAME", "the column of classes; for a signal file, its class"),
    ("--recording", "recording", "NAME", "the column of recordings; for a signal file, its name"),
    ("--asset", "asset", "NAME", "the column of machines; for a signal file, its machine"),
    ("--sheet", "sheet", "NAME", "the sheet of an xlsx file, if several could be meant"),
)


def add_plant_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--plant", type=Path, metavar="FILE", help="use this file, not the workspace's plant.yaml"
    )


def add_input_options(parser: argparse.ArgumentParser) -> None:
    add_plant_option(parser)
    signals = parser.add_argument_group("for a signal file, or a manifest's empty cells")
    tables = parser.add_argument_group("for a table")
    for group, options in ((signals, SIGNAL_OPTIONS), (tables, TABLE_OPTIONS)):
        for option, field, placeholder, description in options:
            group.add_argument(option, dest=field, metavar=placeholder, help=description)
    tables.add_argument(
        "--condition",
        action="append",
        default=[],
        metavar="NAME",
        help="more columns that state the operating condition, such as pressure,flow",
    )


def input_options(arguments: argparse.Namespace) -> "InputOptions":
    given = {field: getattr(arguments, field) for _, field, _, _ in (*SIGNAL_OPTIONS, *TABLE_OPTIONS)}
    return typed_options(given, [name for names in arguments.condition for name in names.split(",")])


def typed_options(given: Mapping[str, str | None], conditions: Sequence[str] = ()) -> "InputOptions":
    from pipelines.tables.options import parse_options

    try:
        return parse_options({field: text or "" for field, text in given.items()}, conditions)
    except InputError as error:
        typed: dict[str | None, str] = {field: option for option, field, _, _ in SIGNAL_OPTIONS}
        named = (replace(each, field=typed.get(each.field, each.field)) for each in error.problems)
        raise InputError(*named) from None


def plant_of(arguments: argparse.Namespace) -> "Plant":
    from pipelines.workspace import Workspace
    from pipelines.workspace.plant import load_plant

    return load_plant(Workspace.find_or_here(), arguments.plant)
