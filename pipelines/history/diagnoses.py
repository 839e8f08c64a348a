"""What champions answered. Each diagnosis belongs to a reading."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from faultlens.io.fields import Fields
from faultlens.names import asset_key
from faultlens.plant import Plant
from faultlens.plant.plant import NO_PLANT
from faultlens.signals.recording import Recording
from pipelines.history import readings
from pipelines.history.contents import Content, Rows, digest_of, pack
from pipelines.history.database import History
from pipelines.history.descriptions import stored_plant
from pipelines.history.reading import Kind, Reading
from pipelines.history.readings import Finding
from pipelines.history.writing import changing, new_id
from pipelines.registry.record import now

Conditions = dict[str, float | str]

WITH_FINDINGS = """
SELECT d.rowid AS own, d.*, r.reading AS stored, a.name AS asset, f.time AS found, f.label, f.note
FROM diagnoses d JOIN readings r ON r.id = d.reading LEFT JOIN assets a ON a.key = r.asset
LEFT JOIN findings f ON f.number = (SELECT max(number) FROM findings WHERE reading = r.id AND name = d.name)
"""


@dataclass(frozen=True)
class Event:
    """A diagnosis on its way into the history. `conditions` are named as in a feature table."""

    name: str
    answer: dict[str, Any]
    content: Content
    rows: Sequence[Fields]
    recording: str | None
    conditions: Conditions
    plant: Plant = NO_PLANT
    id: str = field(default_factory=new_id)
    time: str = field(default_factory=now)


@dataclass(frozen=True)
class Logged:
    """`time` is when it was diagnosed. The asset, the speed and the load are as last corrected."""

    id: str
    time: str
    name: str
    asset: str | None
    recording: str | None
    reading: Reading
    conditions: Conditions
    answer: dict[str, Any]
    finding: Finding | None


def append(history: History, events: Sequence[Event]) -> None:
    prepared = []
    for event in events:
        kind: Kind = "features" if isinstance(event.content, dict) else "recording"
        received = datetime.fromisoformat(event.time).replace(tzinfo=None)
        reading = Reading.new(
            kind, event.answer["source"], digest_of(event.content), event.rows, received=received
        )
        prepared.append((event, reading, pack(event.content)))
    with changing(history) as change:
        for event, sent, packed in prepared:
            reading, _ = change.add(sent, packed, event.plant, monitored=False)
            said = event.recording, event.conditions, event.answer
            change.add_diagnosis(event.id, reading.id, event.time, event.name, True, *said)
            if reading.measured_with != sent.measured_with:  # the history knows better, and asks again
                change.database.execute("UPDATE diagnoses SET outdated = 1 WHERE id = ?", [event.id])
            change.leave_waiting(reading.id)


def find(history: History, diagnosis_id: str) -> Logged | None:
    return next(iter(_select(history, "WHERE d.id = ?", diagnosis_id)), None)


def of_reading(history: History, reading_id: str) -> list[Logged]:
    """Newest first."""
    return _select(history, "WHERE d.reading = ? ORDER BY d.rowid DESC LIMIT 50", reading_id)


def recent(
    history: History, limit: int, name: str | None = None, asset: str | None = None, skipped: int = 0
) -> list[Logged]:
    """Newest first. An empty `asset` asks for those that name none."""
    of_asset = "1" if asset is None else "r.asset IS nullif(?2, '')"
    clause = f"WHERE (?1 IS NULL OR d.name = ?1) AND {of_asset} ORDER BY d.rowid DESC LIMIT ?3 OFFSET ?4"
    return _select(history, clause, name, asset and asset_key(asset), limit, skipped)


def latest_by_asset(history: History, each: int) -> list[Logged]:
    """The last few diagnoses of every asset, and of those that name none. Newest first."""
    clause = """WHERE d.rowid IN (SELECT own FROM (
        SELECT d.rowid AS own, row_number() OVER (PARTITION BY r.asset ORDER BY d.rowid DESC) AS place
        FROM diagnoses d JOIN readings r ON r.id = d.reading
    ) WHERE place <= ?) ORDER BY d.rowid DESC"""
    return _select(history, clause, each)


def distinct_since(history: History, name: str, time: datetime | None) -> list[int]:
    """The number of the last diagnosis of each measurement, in the order in which those first came."""
    earliest = time.astimezone(UTC).isoformat(timespec="seconds") if time else ""
    query = """SELECT max(d.rowid) FROM diagnoses d JOIN readings r ON r.id = d.reading
        WHERE d.name = ? AND d.time >= ? GROUP BY r.digest ORDER BY min(d.rowid)"""
    with history.transaction() as database:
        return [number for (number,) in database.execute(query, (name, earliest))]


def with_signals(history: History, name: str) -> list[int]:
    """The numbers of the diagnoses whose measurement the history still has."""
    query = "SELECT rowid FROM diagnoses WHERE name = ? AND reading IN (SELECT reading FROM signals)"
    with history.transaction() as database:
        return [number for (number,) in database.execute(query, [name])]


def by_numbers(history: History, numbers: Sequence[int]) -> dict[int, Logged]:
    query = WITH_FINDINGS + "WHERE d.rowid IN (SELECT value FROM json_each(?))"
    with history.transaction() as database:
        rows = {row["own"]: row for row in database.execute(query, [json.dumps(numbers)])}
    return {number: _logged(rows[number]) for number in numbers if number in rows}


def measurement(history: History, reading: Reading) -> Recording | Rows | None:
    """What a champion would be given for this reading; None once the history no longer has it."""
    with history.transaction() as database:
        content, plant = (
            readings.content_of(database, reading.id),
            stored_plant(database, reading.fields.asset),
        )
    return reading.recording(content, plant) if isinstance(content, list) else content


def _select(history: History, clause: str, *values: object) -> list[Logged]:
    with history.transaction() as database:
        rows = database.execute(WITH_FINDINGS + clause, values).fetchall()
    return [_logged(row) for row in rows]


def _logged(row: sqlite3.Row) -> Logged:
    reading = Reading.model_validate_json(row["stored"])
    finding = row["label"] and Finding(row["label"], row["asset"], row["note"], row["found"])
    corrected = {
        name: value for name, value in reading.corrections.stated().items() if name in ("rpm", "load")
    }
    origin = (row[column] for column in ("id", "time", "name", "asset", "recording"))
    conditions = json.loads(row["conditions"]) | corrected
    return Logged(*origin, reading, conditions, json.loads(row["answer"]), finding)  # type: ignore[call-arg]
