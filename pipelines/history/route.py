"""A route, or any other manifest or table: its readings join the history, and each gets its status."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import compress
from operator import not_
from pathlib import Path
from typing import Any

from faultlens.errors import InputError, Problem, refusal
from faultlens.messages import listed, note
from faultlens.monitoring.assets import Asset
from faultlens.names import asset_key
from faultlens.plant import Plant
from pipelines.history import readings, statuses
from pipelines.history.database import History
from pipelines.history.intake import Intake, add_overall
from pipelines.history.manifests import add_recordings
from pipelines.history.upkeep import catch_up
from pipelines.tables.entry import Entry
from pipelines.tables.inputs import read_recordings
from pipelines.tables.options import InputOptions
from pipelines.tables.overall import read_overall
from pipelines.workspace import Workspace
from pipelines.workspace.params import load_params

UNNAMED = "Unnamed asset"


@dataclass
class Route:
    """`lines` has one for each reading, in time order. Each of the `assets` comes with its history."""

    lines: list[dict[str, Any]] = field(default_factory=list)
    assets: list[tuple[Asset, History]] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    read: int = 0
    stored: int = 0


@contextmanager
def following(path: Path, workspace: Workspace, options: InputOptions, plant: Plant) -> Iterator[Route]:
    """Readings without an asset or a time, and all outside a workspace, are judged but not kept."""
    with tempfile.TemporaryDirectory(prefix="faultlens-") as folder:
        scratch = replace(History.of(workspace), file=Path(folder, "history.sqlite"))
        history, route = History.of(workspace) if workspace.exists else scratch, Route()
        if (values := read_overall(path, str(path), options, plant)) is not None:
            intake = add_overall(history, values, plant, path)
            catch_up(history, plant)
            _collect(route, history, intake, [])
            route.stored = intake.added
        else:
            entries = _with_times_or_without(read_recordings(path, options, plant), path)
            is_kept = [bool(each.asset and each.time and workspace.exists) for each in entries]
            address = load_params(workspace).dask.address if workspace.exists else None
            if kept := list(compress(entries, is_kept)):
                intake = add_recordings(history, kept, path, plant, dask_address=address)
                _collect(route, history, intake, kept)
                route.stored = intake.added
            if loose := [_named(each) for each in compress(entries, map(not_, is_kept))]:
                intake = add_recordings(
                    scratch, loose, path, plant, keeps_signals=False, dask_address=address
                )
                _collect(route, scratch, intake, loose)
            if loose and workspace.exists:
                note(f"{path}: {len(loose)} recordings are not kept, because they name no asset or no time.")
        route.lines.sort(key=lambda line: (line["time"] or "", (line["time"] and line["asset"]) or ""))
        route.assets.sort(key=lambda each: each[0].urgency)
        if plant.machines and (strangers := [a.name for a, _ in route.assets if not plant.machine(a.name)]):
            note(f"plant.yaml does not describe {listed(strangers)}. Check the spelling, or add them.")
        yield route


def whole_fleet(history: History, plant: Plant) -> Route:
    catch_up(history, plant)
    with history.transaction() as database:
        return Route(assets=[(asset, history) for asset in statuses.fleet(database)])


def _collect(route: Route, history: History, intake: Intake, entries: Sequence[Entry]) -> None:
    with history.transaction() as database:
        stored = readings.by_ids(
            database, (each for each in intake.outcomes.values() if isinstance(each, str))
        )
        keys = {each.row["asset"] for each in stored.values()}
        route.assets += [(each, history) for each in statuses.fleet(database) if asset_key(each.name) in keys]
    for place, outcome in sorted(intake.outcomes.items()):
        if isinstance(outcome, InputError):
            route.problems += outcome.problems
            line = _unreadable(entries[place], outcome)
        elif outcome in stored:
            line = stored[outcome].to_dict() | ({"source": entries[place].source} if entries else {})
        else:  # a person has removed it
            continue
        route.lines.append(line | {"asset": None} if line["asset"] == UNNAMED else line)
    route.read += intake.read
    if removed := sum(each is None for each in intake.outcomes.values()):
        note(f"{removed} rows are left out, because a person removed their readings.")


def _unreadable(entry: Entry, error: InputError) -> dict[str, Any]:
    about = {"source": entry.source, "asset": entry.asset, "point": entry.point}
    about["time"] = entry.time.isoformat() if entry.time else None
    return about | {
        "status": None,
        "faults": [],
        "reasons": list(map(str, error.problems)),
        "error": str(error),
    }


def _named(entry: Entry) -> Entry:
    if entry.asset:
        return entry
    channels = tuple(replace(each, fields=each.fields.changed(asset=UNNAMED)) for each in entry.channels)
    return replace(entry, asset=UNNAMED, channels=channels)


def _with_times_or_without(entries: list[Entry], manifest: Path) -> list[Entry]:
    undated = [entry for entry in entries if entry.time is None]
    if len(undated) == len(entries):
        if len(entries) > 1:
            note(f"{manifest}: there are no times, so the rows are taken to be in time order.")
        return entries
    if undated:
        raise refusal(
            f"{len(undated)} of {len(entries)} recordings have no time, the first being {undated[0].source}",
            "Fill it in, or delete the row",
            file=manifest,
            field="column time",
        )
    return sorted(entries, key=lambda entry: (entry.time or datetime.min, entry.asset or "", entry.recording))
