"""From a manifest to its recordings, with all of its problems listed at once."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from faultlens.errors import InputError, Problem, refusal
from faultlens.io import limits
from faultlens.io.bearing import bearing_of
from faultlens.io.fields import NUMBERS, Fields
from faultlens.io.files import ChannelSource
from faultlens.io.recording import shared_fields
from faultlens.messages import placed
from faultlens.names import spelt_alike
from faultlens.parallel import parallel_map
from faultlens.plant import Plant
from faultlens.signals.recording import Recording
from pipelines.tables.entry import Entry
from pipelines.tables.manifest_columns import manifest_cells
from pipelines.tables.options import InputOptions, parse_fields, row_fields
from pipelines.tables.sheet import Sheet

# Starting worker processes takes about as long as reading this much.
BYTES_WORTH_WORKERS = 300 * limits.MB

Check: TypeAlias = Callable[[str, Recording], Iterable[Problem]]


def read_manifest(
    path: Path, shown: str, sheet: Sheet, options: InputOptions, labelled: bool, plant: Plant
) -> list[Entry]:
    """If a manifest for training is refused, the problems of its files are listed with its own."""
    from schemas.manifest import validate_manifest

    cells, options, problems = manifest_cells(sheet, options, shown)
    limits.within(len(cells), limits.MANIFEST_ROWS, "rows for a manifest")
    decimal = sheet.decimal_mark(cells[[name for name in cells if name in NUMBERS]])
    manifest, unread = parse_fields(cells, decimal)
    problems += unread + apply_options(manifest, options)
    for name in ("label", "asset", "point"):
        if name in manifest:
            manifest[name] = spelt_alike(name, manifest[name], plant.machines if name == "asset" else ())
    if labelled and "label" in manifest and "recording" in manifest:  # one row may speak for its recording
        manifest["label"] = manifest["label"].fillna(
            manifest.groupby("recording")["label"].transform("first")
        )
    try:
        validate_manifest(manifest, shown, labelled)
    except InputError as error:
        problems += error.problems

    refused = {problem.row for problem in problems}
    entries, first_rows = [], {}
    for name, rows in _recordings(manifest.dropna(subset="file"), path.parent).items():
        first_rows[name] = min(rows)
        if refused.isdisjoint(rows):
            try:
                with placed(shown, min(rows)):
                    entries.append(_entry(name, list(rows.values()), plant))
            except InputError as error:
                problems += error.problems
    if labelled:
        problems += _left_open(entries, first_rows)
    if problems:
        problems.sort(key=lambda problem: problem.row or 0)
        header_is_sound = None not in refused
        raise InputError(*problems, *(unreadable(entries) if labelled and header_is_sound else ()))
    return entries


def unreadable(entries: list[Entry], check: Check | None = None) -> list[Problem]:
    """Reads every recording, and gives the problems of all that fail, in reading or in `check`."""
    paths = {channel.path for entry in entries for channel in entry.channels}
    size = sum(path.stat().st_size for path in paths if path.is_file())
    work = partial(_problems, check)
    found = parallel_map(work, entries) if size > BYTES_WORTH_WORKERS else map(work, entries)
    return [problem for problems in found for problem in problems]


def _problems(check: Check | None, entry: Entry) -> Iterable[Problem]:
    try:
        recording = entry.read()
    except InputError as error:
        return error.problems
    return list(check(entry.source, recording)) if check else ()


def _left_open(entries: list[Entry], rows: dict[str, int]) -> Iterator[Problem]:
    """A speed or an asset must be given for all recordings or for none. Finds those that lack it."""
    for field in ("rpm", "asset"):
        lacking = [entry for entry in entries if getattr(entry, field) is None]
        for entry in lacking if len(lacking) < len(entries) else ():
            if field == "asset" or not _states_speed(entry):
                cause, remedy = (
                    "The value is missing, and other rows have one",
                    "Fill it in, or delete the row",
                )
                yield Problem(cause, remedy, row=rows[entry.recording], field=f"column {field}")


def _states_speed(entry: Entry) -> bool:
    with suppress(InputError):
        recording = entry.read()
        return recording.rpm is not None or any(channel.kind == "speed" for channel in recording.channels)
    return False


def apply_options(manifest: pd.DataFrame, options: InputOptions) -> list[Problem]:
    """An option fills its column's empty cells, and may not contradict the others."""
    if options.channels:
        raise refusal("A list of channels is for a single signal file", "Give the manifest a row per channel")
    problems = []
    for name, value in options.stated().items():
        column = manifest[name] if name in manifest else pd.Series(value, index=manifest.index)
        manifest[name] = column.fillna(value)
        for row, cell in manifest[name][manifest[name] != value].head(1).items():
            cause = f"The manifest says {cell}, but the option says {value}"
            problems.append(Problem(cause, "Leave the option out", row=row, field=f"column {name}"))
    return problems


def _recordings(manifest: pd.DataFrame, folder: Path) -> dict[str, dict[int, ChannelSource]]:
    """Rows without a `recording` are named after their file, and after their channel if that is needed."""
    rows = {
        number: ChannelSource(_find(folder, row["file"]), row["file"], row_fields(row))
        for number, row in manifest.to_dict("index").items()
    }
    sensors = defaultdict(list)
    for row in rows.values():
        sensors[row.path].append(row.fields)

    recordings: dict[str, dict[int, ChannelSource]] = defaultdict(dict)
    for number, row in rows.items():
        name = row.name.replace("\\", "/").removeprefix("./")
        if row.fields.channel and not _are_one_recording(sensors[row.path]):
            name += f":{row.fields.channel}"
        recordings[row.fields.recording or name][number] = row
    return recordings


def _are_one_recording(rows: list[Fields]) -> bool:
    """Whether the rows of one file are different sensors at the same point."""
    sensors = {(row.kind or "vibration", row.phase or row.axis) for row in rows}
    return len(sensors) == len(rows) and len({row.point for row in rows} - {None}) < 2


def _find(folder: Path, written: str) -> Path:
    """Windows writes backslashes, and macOS may store an accent apart from its letter."""
    written = written.replace("\\", "/").replace("\0", "")
    spellings = [
        folder.absolute() / text
        for text in (written, *(unicodedata.normalize(form, written) for form in ("NFC", "NFD")))
    ]
    return spellings[0] if written.isascii() else next(filter(Path.exists, spellings), spellings[0])


def _entry(recording: str, channels: list[ChannelSource], plant: Plant) -> Entry:
    if len({(channel.path, channel.fields.channel) for channel in channels}) < len(channels):
        raise refusal(
            f"{channels[0].name!r} is listed more than once", "Delete a row, or give each its `channel`"
        )
    shared = shared_fields([channel.fields for channel in channels])
    bearing_of(shared, plant)
    completed = tuple(replace(each, fields=each.fields.changed(**shared.stated())) for each in channels)
    files = {channel.name for channel in channels}
    return Entry.of(channels[0].name if len(files) == 1 else recording, recording, completed, plant)
