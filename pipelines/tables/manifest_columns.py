"""Which of a manifest's columns is which field."""

import difflib
import re

import pandas as pd

from faultlens.errors import Problem, refusal
from faultlens.io.fields import FIELDS
from faultlens.io.stated import RATE_NAMES, SPEED_NAMES
from faultlens.messages import listed, note
from faultlens.names import plain_name
from faultlens.units import known_unit
from pipelines.tables.options import InputOptions
from pipelines.tables.sheet import Sheet

COLUMNS = ("file", *FIELDS)
SYNONYMS = {"class": "label", "timestamp": "time", "datetime": "time", "date_time": "time", "date": "time"}
# Probably meant as the field, but their unit or sense is not certain.
NEAR_MISSES = {
    "file": re.compile(r"file_?(name|path)|path|files"),
    "sample_rate_hz": re.compile(rf"({RATE_NAMES.pattern})(_?k?hz)?"),
    "rpm": re.compile(rf"({SPEED_NAMES.pattern})(_hz)?|rpm_.*"),
    "asset": re.compile(r"(asset|machine)(_?(id|name|no|tag))?"),
    "recording": re.compile(r"record(ing)?_?(id|name|no)"),
    "point": re.compile(r"(measur(ing|ement)_)?point(_?(id|name|no))?"),
    "load": re.compile(r"load_(hp|kw|w|n|kn|nm|lbs?|kg|pct|percent)"),
}
UNITS = {"sample_rate_hz": "Hz", "supply_hz": "Hz", "rpm": "rpm"}


def manifest_cells(
    sheet: Sheet, options: InputOptions, shown: str, more_columns: tuple[str, ...] = ()
) -> tuple[pd.DataFrame, InputOptions, list[Problem]]:
    """The known columns as text under their proper names, and the options that did not name a column."""
    headings = sheet.layout.names
    names = [plain_name(heading) for heading in headings]
    for role in ("label", "recording", "asset"):
        wanted = plain_name(getattr(options, role) or "")
        if wanted and wanted in names:
            names = [role if name == wanted else f"note_{name}" if name == role else name for name in names]
            options = options.changed(**{role: None})
    if options.recording or options.condition:
        raise refusal(
            "--recording must name one of a manifest's columns, and --condition is for feature tables",
            f"Its columns are {listed(headings)}; rpm and load give the condition",
        )
    for synonym, field in SYNONYMS.items():
        if field not in names:
            names = [field if name == synonym else name for name in names]

    read = sheet.read().astype("str").fillna("")
    if "date" in names:
        read[names.index("time")] = _with_dates(read[names.index("time")], read[names.index("date")])
        names[names.index("date")] = "note_date"
    absent = [name for name in COLUMNS if name not in names and name not in options.stated()]
    cells, problems, unused = {}, [], []
    for place, (heading, name) in enumerate(zip(headings, names, strict=True)):
        unit = known_unit(sheet.layout.units[place]) if place < len(sheet.layout.units) else None
        if name in cells:
            problems.append(Problem("There are two such columns", "Delete one", field=f"column {heading}"))
        elif name in UNITS and unit not in (None, UNITS[name]):
            problems.append(
                Problem(f"It is in {unit}", f"Give it in {UNITS[name]}", field=f"column {heading}")
            )
        elif name in (*COLUMNS, *more_columns):
            cells[name] = read[place]
        elif meant := _near_miss(name, absent):
            remedy = f"Rename it to {meant}, or to note_{name} if it is something else"
            problems.append(
                Problem(f"It is unknown, but close to {meant}", remedy, field=f"column {heading}")
            )
        elif heading and not name.startswith("note"):
            unused.append(heading)
    if unused:
        note(f"{shown}: these columns are unknown, and are not used: {listed(unused)}.")
    return pd.DataFrame(cells), options, problems


def _with_dates(times: pd.Series, dates: pd.Series) -> pd.Series:
    is_time_of_day = times.str.fullmatch(r"\s*(\d\d?:\d\d.*)?")
    return times.mask(is_time_of_day, dates.str.removesuffix("T00:00:00") + " " + times)


def _near_miss(name: str, absent: list[str]) -> str | None:
    by_sense = [field for field in absent if field in NEAR_MISSES and NEAR_MISSES[field].fullmatch(name)]
    swapped = [field for field in absent if sorted(field) == sorted(name) and field[0] == name[0]]
    return next(iter(by_sense + swapped + difflib.get_close_matches(name, absent, cutoff=0.8)), None)
