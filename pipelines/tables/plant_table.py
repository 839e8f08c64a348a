"""A spreadsheet with a row for each point, as the content of plant.yaml.

Its columns are the keys of a machine, a shaft and a point, so a new kind of part needs nothing here.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.errors import InputError, Problem, refusal
from faultlens.io import limits
from faultlens.io.failures import reading
from faultlens.io.numbers import parse_numbers
from faultlens.io.signal_file import suffix_of
from faultlens.messages import listed, note
from faultlens.names import asset_key, name_key, one_spelling, plain_name, tidy
from faultlens.plant import Machine, Plant
from faultlens.plant.machine import Point, find
from faultlens.plant.plant import Bearing
from faultlens.plant.shaft import Shaft
from pipelines.tables.options import without_missing
from pipelines.tables.plant_shafts import RANGE, name_shafts
from pipelines.tables.sheet import open_sheet

OF_A_MACHINE = tuple(key for key in Machine.model_fields if key not in ("shafts", "points"))
OF_A_SHAFT, OF_A_POINT, OF_A_BEARING = (tuple(each.model_fields) for each in (Shaft, Point, Bearing))
LIMITS = ("warning_mm_s", "alarm_mm_s")
COLUMNS = ("asset", "point", *OF_A_MACHINE, *OF_A_SHAFT, *OF_A_POINT, *OF_A_BEARING, *LIMITS, *RANGE)
TEXTS = ("asset", "point", "area", "mounting", "model", "shaft", "driven_by", "bearings", "unit")
SYNONYMS = {
    "asset": re.compile(r"(asset|machine|equipment)(_(id|name|no|tag))?|tag"),
    "point": re.compile(r"(measur(ing|ement)_)?point(_(id|name|no))?"),
    "bearings": re.compile(r"bearings?(_(\d|s|type|name|no))?"),
    "rpm": re.compile(r"(shaft_)?(speed_)?rpm"),
    "min_rpm": re.compile(r"min(imum)?_(speed_)?rpm|rpm_min"),
    "max_rpm": re.compile(r"max(imum)?_(speed_)?rpm|rpm_max"),
    "power_kw": re.compile(r"((motor|rated)_)?(power_)?kw"),
    "sample_rate_hz": re.compile(r"(sampl(e|ing)_)?rate_hz"),
    "warning_mm_s": re.compile(r"(warning|alert)(_limit)?_mm_s"),
    "alarm_mm_s": re.compile(r"(alarm|danger)(_limit)?_mm_s"),
    "vanes": re.compile(r"blades"),
}
# Columns whose heading, or the row below it, may state another unit.
MEASURES = {
    "power_kw": (re.compile(r"((motor|rated)_)?power"), "kW"),
    "rpm": (re.compile(r"(shaft_)?speed|rpm"), "rpm"),
    "min_rpm": (re.compile(r"min(imum)?_(speed|rpm)"), "rpm"),
    "max_rpm": (re.compile(r"max(imum)?_(speed|rpm)"), "rpm"),
    "sample_rate_hz": (re.compile(r"(sampl(e|ing)_)?rate"), "Hz"),
    "supply_hz": (re.compile(r"supply"), "Hz"),
    "warning_mm_s": (re.compile(r"(warning|alert)(_limit)?"), "mm/s"),
    "alarm_mm_s": (re.compile(r"(alarm|danger)(_limit)?"), "mm/s"),
    "limits_mm_s": (re.compile(r"limits"), "mm/s"),
    "pulleys_mm": (re.compile(r"pulleys"), "mm"),
    "belt_mm": (re.compile(r"belt"), "mm"),
}
BETWEEN_NUMBERS = re.compile(r"(?<=\d)\s*[;/:x]\s*|,\s+")
# A designation may hold a slash, as in 6205-2Z/C3.
BETWEEN_BEARINGS = re.compile(r"\s*[;,+&]\s*|\s+/\s+|(?<=\d{4})/(?=\d{4})")

Key = tuple[str, ...]


@dataclass
class Described:
    """`values` has each key's path in plant.yaml, and `places` the row and the column that gave it."""

    values: dict[Key, Any] = field(default_factory=dict)
    places: dict[Key, tuple[int, str]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    _names: dict[Key, dict[str, None]] = field(default_factory=dict)

    def block(self, parent: Key, name: str, row: int, column: str) -> Key:
        """The path of a machine, a shaft, a point or a bearing, under the spelling that came first."""
        known = self._names.setdefault(parent, {})
        path = (*parent, find(name, known) or name)
        known[path[-1]] = None
        self.values.setdefault(path, {})
        self.places.setdefault(path, (row, column))
        return path

    def fill(self, block: Key, keys: tuple[str, ...], cells: Mapping[str, Any], row: int) -> None:
        for key in (key for key in keys if key in cells):
            first_row, _ = self.places.setdefault((*block, key), (row, key))
            if (first := self.values.setdefault((*block, key), cells[key])) != cells[key]:
                cause = f"Row {first_row} says {first} for {block[-1]!r}, but this row says {cells[key]}"
                self.problems.append(Problem(cause, "Make them equal", row=row, field=f"column {key}"))


def read_plant_table(path: Path, shown: str, sheet_name: str | None, plant: Plant) -> Described:
    """`plant` is the one that the table will add to."""
    with reading(path, shown):
        sheet = open_sheet(path, suffix_of(shown), {"machine", *COLUMNS}, sheet_name)
        read = sheet.read().astype("str").fillna("")
        limits.within(len(read), limits.MANIFEST_ROWS, "rows")
        columns: dict[str, pd.Series] = {}
        unused, factors = [], {}
        for place, heading in enumerate(sheet.layout.names):
            name = plain_name(heading)
            name = next((key for key, pattern in SYNONYMS.items() if pattern.fullmatch(name)), name)
            bare, unit = sheet.quantity(place)
            name = next((key for key, (each, _) in MEASURES.items() if unit and each.fullmatch(bare)), name)
            if name in MEASURES:
                factors[name] = sheet.factor(place, MEASURES[name][1])
            if name in columns and name != "bearings":
                raise refusal(f"Two columns give the {name}", "Keep one", field=f"column {heading}")
            if name in COLUMNS:
                columns[name] = columns[name] + ";" + read[place] if name in columns else read[place]
            elif heading and not name.startswith("note"):
                unused.append(heading)
        if "asset" not in columns:
            raise refusal("No column names the machine", "Call that column machine or asset")
        if unused:
            known = ", ".join(COLUMNS)
            note(f"{shown}: these columns are not used: {listed(unused)}. The known columns are {known}.")
        cells = pd.DataFrame(columns)
        numbers = pd.Series(cells[[name for name in cells if name not in TEXTS]].stack(), dtype="str")
        pieces = numbers.str.split(BETWEEN_NUMBERS).explode()
        return describe(cells, sheet.decimal_mark(pieces.astype("str").to_frame()), plant, factors)


def describe(
    cells: pd.DataFrame, decimal: str | None, plant: Plant, factors: Mapping[str, float] | None = None
) -> Described:
    """`cells` are texts under the names of `COLUMNS`, and their index has the rows' numbers.

    `factors` convert the columns that are in another unit.
    """
    described = Described()
    rows: dict[int, dict[str, Any]] = {number: {} for number in cells.index}
    for name in cells:
        texts = without_missing(name, cells[name].map(tidy).astype("str")).replace(["", "-"], None)
        # Merged cells hold the machine's name in their first row only.
        texts = texts.ffill().dropna() if name == "asset" else texts.dropna()
        for number, value in _typed(
            name, texts, decimal, (factors or {}).get(name, 1), described.problems
        ).items():
            rows[number][name] = value
    by_machine: dict[Key, dict[int, dict[str, Any]]] = {}
    for number, row in rows.items():
        if "asset" not in row:
            described.problems.append(Problem("The row names no machine", "Fill it in", row=number))
            continue
        machine = described.block(("machines",), plant.spelling(row["asset"]), number, "asset")
        by_machine.setdefault(machine, {})[number] = row
    for machine, own in by_machine.items():
        known = plant.machine(machine[-1]) or Machine()
        described.problems += name_shafts(own, known)
        for number, row in own.items():
            _add_row(described, machine, row, number, plant)
        # A machine of one shaft need not name it, but it may be getting a second.
        if (
            any(not find(row.get("shaft"), known.shafts) for row in own.values() if "shaft" in row)
            and known.shafts
        ):
            for name, point in known.points.items():
                described.values.setdefault((*machine, "points", name, "shaft"), known.shaft_of(point))
    return described


def _typed(
    name: str, texts: pd.Series, decimal: str | None, factor: float, problems: list[Problem]
) -> dict[int, Any]:
    if name == "bearings":
        # A spreadsheet may have formatted 6205 as a number: 6,205 or 6205.0.
        plain = texts.str.replace(r"^(\d{1,2})[,. ']?(\d{3})([.,]0+)?$", r"\1\2", regex=True)
        split = plain.str.split(BETWEEN_BEARINGS)
        return {
            row: kept for row, names in split.items() if (kept := [each for each in names if each.strip("-")])
        }
    if name == "mounting":
        return texts.map(name_key).to_dict()
    if name in TEXTS or texts.empty:
        return one_spelling(texts, key=asset_key).to_dict()
    # A key that takes two numbers never takes one with a decimal comma, so there a lone comma parts them.
    is_pair = "tuple" in str({**Shaft.model_fields, **Point.model_fields}.get(name, ""))
    split = texts.str.split(BETWEEN_NUMBERS)
    split = split.mask(is_pair & (split.str.len() == 1), texts.str.split(","))
    if name in ("rpm", *RANGE):  # no machine turns at 1.480 rpm
        odd = texts[texts.str.fullmatch(r"[1-9]\.\d{3}")]
        problems += [
            Problem(
                f"{text!r} is too slow for a machine", "Write 1480, not 1.480", None, row, f"column {name}"
            )
            for row, text in odd.items()
        ]
    numbers, unread = parse_numbers(split.explode().astype("str"), decimal, name)
    problems += unread
    typed: dict[int, list[float]] = {}
    for row, number in (factor * numbers).round(9).dropna().items():
        typed.setdefault(row, []).append(int(number) if float(number).is_integer() else number)
    return {row: values if is_pair or len(values) > 1 else values[0] for row, values in typed.items()}


def _add_row(
    described: Described,
    machine: Key,
    row: dict[str, Any],
    number: int,
    plant: Plant,
) -> None:
    described.fill(machine, OF_A_MACHINE, row, number)
    known = plant.machine(machine[-1]) or Machine()
    if "shaft" in row:
        shaft = described.block(
            (*machine, "shafts"), find(row["shaft"], known.shafts) or row["shaft"], number, "shaft"
        )
        if row.keys() & RANGE:
            stored_range = known.ranges_rpm.get(shaft[-1])
            _join_pair(described, row, number, "rpm_range", RANGE, stored_range)
        described.fill(shaft, OF_A_SHAFT, row, number)
        row["shaft"] = shaft[-1]
    if row.keys() & LIMITS:
        stored_limits = known.facts(row.get("point"), {}).limits_mm_s
        _join_pair(described, row, number, "limits_mm_s", LIMITS, stored_limits)
    if "point" in row:
        point = described.block(
            (*machine, "points"), find(row["point"], known.points) or row["point"], number, "point"
        )
        described.fill(point, OF_A_POINT, row, number)
    elif stray := (row.keys() & OF_A_POINT) - {"shaft"}:
        cause = f"The row has {', '.join(sorted(stray))}, but names no point"
        described.problems.append(
            Problem(cause, "Name the point, such as motor DE", row=number, field="column point")
        )
    if row.keys() & OF_A_BEARING:
        if len(row.get("bearings", ())) != 1:
            cause = "The row has a bearing's orders or geometry, but does not name exactly one bearing"
            described.problems.append(Problem(cause, "Name one", row=number, field="column bearings"))
        else:
            name = find(row["bearings"][0], plant.bearings) or row["bearings"][0]
            described.fill(
                described.block(("bearings",), name, number, "bearings"), OF_A_BEARING, row, number
            )


def _join_pair(
    described: Described,
    row: dict[str, Any],
    number: int,
    key: str,
    columns: tuple[str, str],
    stored: tuple[float, float] | None,
) -> None:
    """Two columns give one `key` of plant.yaml. An empty cell keeps the value that is `stored`."""
    pair = [row.get(column, old) for column, old in zip(columns, stored or (None, None), strict=True)]
    if None in pair:
        field = f"column {columns[pair.index(None)]}"
        described.problems.append(
            Problem("Only one of the two limits is given", "Give both, or none", row=number, field=field)
        )
    else:
        row[key] = pair


def in_the_table(error: InputError, described: Described, shown: str) -> InputError:
    """Mistakes that were found in the plant, each at the row and the column that brought it."""
    places = {".".join(path): place for path, place in described.places.items()}
    problems = []
    for problem in error.problems:
        key = problem.field or ""
        while key and key not in places:
            key = key.rpartition(".")[0]
        row, column = places.get(key, (None, None))
        problems.append(
            Problem(problem.cause, problem.remedy, shown, row, f"column {column}") if row else problem
        )
    return InputError(*problems)
