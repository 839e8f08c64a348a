"""Recordings and overall values join the history."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from sqlite3 import Row

from faultlens.errors import InputError, refusal
from faultlens.io.recording import Sampled
from faultlens.messages import note
from faultlens.names import asset_key
from faultlens.plant import Plant
from pipelines.history import descriptions, readings
from pipelines.history.contents import digest_of, pack, short_hash
from pipelines.history.database import Database, History
from pipelines.history.examining import Examined, examine
from pipelines.history.reading import Reading
from pipelines.history.readings import Stored
from pipelines.history.upkeep import (
    READINGS_PER_TASK,
    TASKS_AT_ONCE,
    examine_waiting,
    pieces,
    waiting_ids,
)
from pipelines.history.writing import Change, changing
from pipelines.registry import Registry
from pipelines.tables.overall import OverallValue

MOST_NAMED = 20


@dataclass(frozen=True)
class Arrival:
    """A reading that has been read and examined, but not yet stored."""

    reading: Reading
    packed: bytes | None
    plant: Plant
    examined: Examined


@dataclass
class Intake:
    """For each input: its reading's id, why it has none, or None if a person removed it."""

    outcomes: dict[int, str | InputError | None] = field(default_factory=dict)
    read: int = 0
    added: int = 0

    def count(self, place: int, reading_id: str, is_new: bool) -> None:
        self.outcomes[place] = reading_id
        self.read += 1
        self.added += is_new


def arrive(
    sampled: Sequence[Sampled], source: str, plant: Plant, registry: Registry, number: int = 0
) -> Arrival:
    """`number` orders a reading that has no time."""
    content, rows = [samples for samples, _ in sampled], [fields for _, fields in sampled]
    undated = {"received": None, "number": number} if number else {}
    reading = Reading.new("recording", source, digest_of(content), rows, **undated)
    plant.check_point(reading.fields.asset, reading.fields.point, is_needed=not number)
    packed = pack(content)
    return Arrival(reading, packed, plant, examine(reading, content, plant, registry))


def store(change: Change, arrival: Arrival, replaces: Stored | None = None) -> tuple[str, bool]:
    """Gives its id, and whether it is new. A known one whose details differ is left to be examined."""
    reading, is_new = change.add(arrival.reading, arrival.packed, arrival.plant, True, replaces)
    if is_new:
        change.keep(replace(arrival.examined, reading=arrival.examined.reading.changed(id=reading.id)))
    return reading.id, is_new


def add_overall(
    history: History, values: Sequence[OverallValue], plant: Plant, table: Path | None = None
) -> Intake:
    """Another value for the same asset, point, axis and time takes the place of the earlier one.

    If a person has moved or removed one, its row in a `table` does not undo that.
    """
    descriptions.follow(history, plant)
    intake, repeats, origin = Intake(), Counter[tuple[object, ...]](), str(table.resolve()) if table else ""
    ordered = sorted(
        enumerate(values), key=lambda each: (asset_key(each[1].fields.asset or ""), str(each[1].fields.time))
    )
    for piece in pieces(ordered, READINGS_PER_TASK * TASKS_AT_ONCE):
        with changing(history) as change:
            for place, value in piece:
                keys = Reading.new("overall", value.source, "", [value.fields]).keys
                repeats[keys] += 1  # a table with dates alone may have several rounds on one day
                digest = short_hash([*keys, repeats[keys], *value.values.items()])
                if table and (row := _row_that_a_person_changed(change.database, digest, keys)):
                    intake.outcomes[place] = row["reading"]
                    continue
                arrival = _overall_arrival(change.database, value, digest, plant, history.registry)
                reading_id, is_new = store(change, arrival, _overall_at(change.database, keys, repeats[keys]))
                change.database.execute(
                    "INSERT OR REPLACE INTO manifest_rows VALUES (?, ?, '', '', '', '', ?)",
                    (digest, origin, reading_id),
                )
                intake.count(place, reading_id, is_new)
    with history.transaction() as database:
        waiting = set(waiting_ids(database)) & set(intake.outcomes.values())
    examine_waiting(history, sorted(map(str, waiting)))
    if table and intake.added < len(values):  # so it is the old table, edited, and not next month's
        _note_missing_rows(history, table, intake)
    return intake


def _row_that_a_person_changed(database: Database, digest: str, keys: tuple[object, ...]) -> Row | None:
    """The row as it was imported before, if its reading has been moved or removed since."""
    if (row := manifest_row(database, digest)) is None:
        return None
    known = readings.by_ids(database, [row["reading"]]).get(row["reading"])
    return None if known and known.reading.keys == keys else row


def _overall_arrival(
    database: Database, value: OverallValue, digest: str, plant: Plant, registry: Registry
) -> Arrival:
    own = descriptions.plant_for(database, value.fields.asset, plant)
    reading = Reading.new("overall", value.source, digest, [value.fields], values=value.values)
    return Arrival(reading, None, own, examine(reading, None, own, registry))


def _note_missing_rows(history: History, table: Path, intake: Intake) -> None:
    query = "SELECT reading FROM manifest_rows WHERE manifest = ? AND reading NOT NULL"
    with history.transaction() as database:
        listed = {row["reading"] for row in database.execute(query, [str(table.resolve())])}
    if gone := sorted(listed - set(intake.outcomes.values())):
        note(
            f"{table}: {len(gone)} of its earlier rows are gone or changed, and their readings stay. "
            f"If they were wrong, use `faultlens history remove {' '.join(gone[:MOST_NAMED])}`."
        )


def _overall_at(database: Database, keys: tuple[object, ...], number: int) -> Stored | None:
    clause = """WHERE r.asset = ?1 AND r.point = ?2 AND r.place BETWEEN ?4 AND ?4 || '~'
        AND r.axis = ?3 AND r.time = ?4 ORDER BY r.rowid"""
    found = [each for each in readings.select(database, clause, *keys) if each.reading.kind == "overall"]
    return found[number - 1] if len(found) >= number else None


def add_one(history: History, sampled: Sequence[Sampled], source: str, plant: Plant) -> Stored:
    """It is on the disk, with its status, when this returns."""
    asset = next((fields.asset for _, fields in sampled if fields.asset), None)
    if asset is None:
        raise refusal("A reading needs its asset", "Name the machine that it is from", field="asset")
    descriptions.follow(history, plant)
    with history.transaction() as database:
        plant = descriptions.plant_for(database, asset, plant)
    arrival = arrive(sampled, source, plant, history.registry)
    with changing(history) as change:
        reading_id, _ = store(change, arrival)
        waiting = waiting_ids(change.database, arrival.reading.keys[0])
    examine_waiting(history, waiting)
    with history.transaction() as database:
        return readings.find(database, reading_id)


def manifest_row(database: Database, key: str) -> Row | None:
    return database.execute("SELECT * FROM manifest_rows WHERE key = ?", [key]).fetchone()
