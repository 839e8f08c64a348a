"""Keeping the history current: examining the readings that wait, and making room."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar

from faultlens.errors import InputError
from faultlens.io.limits import MB
from faultlens.parallel import parallel_map
from faultlens.plant import Plant
from pipelines.history import descriptions, readings
from pipelines.history.database import Database, History
from pipelines.history.examining import Earlier, Examined, examine
from pipelines.history.reading import Reading
from pipelines.history.writing import changing
from schemas.params import HistorySettings
from schemas.service import ServiceSettings

Item = TypeVar("Item")

# Starting workers takes about as long as working through one task.
READINGS_PER_TASK = 50
TASKS_AT_ONCE = 16


@dataclass(frozen=True)
class Waiting:
    reading: Reading
    revision: int
    plant: Plant
    earlier: Earlier


def catch_up(history: History, plant: Plant) -> None:
    """Afterwards, every status follows from the readings and from the plant as they are now."""
    descriptions.follow(history, plant)
    with history.transaction() as database:
        ids = waiting_ids(database)
    examine_waiting(history, ids)


def waiting_ids(database: Database, asset_key: str | None = None) -> list[str]:
    """Of all assets, or of one."""
    query = """SELECT id FROM readings INDEXED BY readings_waiting
        WHERE revision != examined AND (?1 IS NULL OR asset = ?1) ORDER BY asset, point, place"""
    return [row["id"] for row in database.execute(query, [asset_key])]


def examine_waiting(history: History, ids: Sequence[str]) -> None:
    for wave in pieces(list(pieces(ids, READINGS_PER_TASK)), TASKS_AT_ONCE):
        for task in parallel_map(partial(_examine_stored, history), wave):
            with changing(history) as change:
                for examined, revision in task:
                    change.keep(examined, revision)


def pieces(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[at : at + size] for at in range(0, len(items), size))


def prune(
    history: History, service: ServiceSettings, settings: HistorySettings, now: datetime | None = None
) -> None:
    """Removes signals, the oldest first. A finding keeps its own, and so does a reading that still waits."""
    before = (now or datetime.now(UTC)) - timedelta(days=service.keep_signals_days)
    query = """SELECT signal FROM (
        SELECT s.rowid AS signal, r.seen, sum(s.size) OVER (ORDER BY r.seen DESC, s.rowid DESC) AS total
        FROM readings r CROSS JOIN signals s ON r.id = s.reading
        WHERE r.monitored = ? AND r.revision = r.examined AND r.id NOT IN (SELECT reading FROM findings)
    ) WHERE seen < ? OR total > ?"""
    limits = [(False, before.isoformat(timespec="seconds"), service.keep_signals_mb * MB)]
    with history.transaction() as database:
        # Adding up the sizes of years of signals takes seconds, and they cannot be larger than the file.
        if history.file.stat().st_size > settings.keep_signals_mb * MB:
            limits.append((True, "", settings.keep_signals_mb * MB))
        due = [each for each in limits if database.execute(query, each).fetchone()]
    for each in due:
        with history.transaction(writing=True) as database:
            database.execute(f"DELETE FROM signals WHERE rowid IN ({query})", each)


def _examine_stored(history: History, ids: Sequence[str]) -> list[tuple[Examined, int]]:
    results = []
    for reading_id in ids:
        with history.transaction() as database:
            if (waiting := _waiting(database, reading_id)) is None:
                continue
            content = readings.content_of(database, reading_id)
        given = waiting.plant, history.registry, waiting.earlier
        try:
            examined = examine(waiting.reading, content, *given)
        except InputError as error:  # as when plant.yaml no longer gives the rate; it must not wait for ever
            examined = examine(waiting.reading, None, *given)
            remark = f"This reading cannot be measured with today's plant.yaml. {error}"
            examined = replace(examined, observation=replace(examined.observation, notices=(remark,)))
        results.append((examined, waiting.revision))
    return results


def _waiting(database: Database, reading_id: str) -> Waiting | None:
    stored = readings.by_ids(database, [reading_id]).get(reading_id)
    if stored is None or stored.row["revision"] == stored.row["examined"]:
        return None
    diagnoses = database.execute(
        "SELECT * FROM diagnoses WHERE reading = ? ORDER BY rowid", [reading_id]
    ).fetchall()
    # An outdated answer is still the best there is for a reading whose signal is gone.
    can_be_renewed = stored.has_signal and stored.reading.kind == "recording"
    latest = {each["name"]: each for each in diagnoses}
    answers = {
        name: None if each["outdated"] and can_be_renewed else json.loads(each["answer"])
        for name, each in latest.items()
    }
    earlier = Earlier(
        stored.observation, answers, frozenset(each["name"] for each in diagnoses if each["asked"])
    )
    return Waiting(
        stored.reading, stored.row["revision"], descriptions.stored_plant(database, stored.asset), earlier
    )
