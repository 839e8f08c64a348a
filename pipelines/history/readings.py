"""Finding stored readings."""

import json
import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from faultlens.errors import InputError, Problem
from faultlens.monitoring import Assessment, Observation
from faultlens.names import asset_key
from faultlens.plain import from_json
from pipelines.history.contents import Content, unpack
from pipelines.history.database import Database
from pipelines.history.reading import Reading

SELECT = """
SELECT r.*, a.name AS asset_name, p.name AS point_name,
    EXISTS (SELECT 1 FROM signals WHERE reading = r.id) AS has_signal,
    f.label, f.note, f.time AS found
FROM readings r LEFT JOIN assets a ON a.key = r.asset
LEFT JOIN points p ON p.asset = r.asset AND p.key = r.point
LEFT JOIN findings f ON f.number = (SELECT max(number) FROM findings WHERE reading = r.id)
"""


class NotInHistory(InputError):
    """The service answers it with 404."""


@dataclass(frozen=True)
class Finding:
    """What a person found on opening the machine. Without a label, it withdraws the finding before it."""

    label: str | None
    asset: str | None
    note: str
    time: str


@dataclass(frozen=True)
class Stored:
    """A reading with what was made of it. One that names no asset has no observation and no assessment."""

    row: sqlite3.Row

    @property
    def id(self) -> str:
        return self.row["id"]

    @property
    def asset(self) -> str | None:
        return self.row["asset_name"]

    @property
    def point(self) -> str | None:
        return self.row["point_name"] or self.reading.fields.point

    @property
    def has_signal(self) -> bool:
        return bool(self.row["has_signal"])

    @cached_property
    def reading(self) -> Reading:
        return Reading.model_validate_json(self.row["reading"])

    @cached_property
    def observation(self) -> Observation | None:
        return self.row["observation"] and from_json(Observation, self.row["observation"])

    @cached_property
    def assessment(self) -> Assessment | None:
        return self.row["assessment"] and from_json(Assessment, self.row["assessment"])

    @property
    def finding(self) -> Finding | None:
        return self.row["label"] and Finding(
            self.row["label"], self.asset, self.row["note"], self.row["found"]
        )

    def to_dict(self) -> dict[str, Any]:
        """The one line that commands, the service and messages give for a reading."""
        reading, observed, found = self.reading, self.observation, self.assessment
        line = {
            "id": self.id,
            "source": reading.source,
            "kind": reading.kind,
            "asset": self.asset,
            "point": self.point,
            "axis": self.row["axis"] or None,
            "time": reading.time and reading.time.isoformat(),
            "rpm": observed.rpm if observed else reading.fields.rpm,
            "load": reading.fields.load,
            "reset": bool(reading.fields.reset),
            "velocity_mm_s": observed and observed.loudest.velocity_mm_s,
            "acceleration_g": reading.values.get("acceleration_g"),
            "zone": observed and observed.loudest.zone,
            "not_judged": list(observed.not_judged) if observed else [],
            "has_signal": self.has_signal,
            "finding": self.finding and vars(self.finding),
        }
        if found is None:
            return line | {"status": None, "faults": [], "reasons": [], "remarks": []}
        return line | {
            "status": found.status,
            "faults": [replace(fault, point=self.point).to_dict() for fault in found.faults],
            "judges": found.judges,
            "reasons": list(found.reasons),
            "remarks": list(found.remarks),
            "fault": found.fault,
            "points_to": found.points_to or None,
            "fault_in_baseline": found.fault_in_baseline,
            "repair": found.repair,
            "forecast": found.forecast and found.forecast.to_dict(),
            "moved": {each.name: round(each.rise_db, 2) for each in found.moved},
        }


def select(database: Database, clause: str, *values: object) -> list[Stored]:
    return [Stored(row) for row in database.execute(SELECT + clause, values)]


def by_ids(database: Database, ids: Iterable[str]) -> dict[str, Stored]:
    found = select(database, "WHERE r.id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))
    return {each.id: each for each in found}


def find(database: Database, reading_id: str) -> Stored:
    """By its own id, or by that of one of its diagnoses."""
    clause = "WHERE r.id IN (?1, (SELECT reading FROM diagnoses WHERE id = ?1))"
    if not (found := select(database, clause, reading_id)):
        cause = f"The history has no reading {reading_id[:100]!r}"
        raise NotInHistory(Problem(cause, "Take an id from the list of readings", field="id"))
    return found[0]


def in_time_order(
    database: Database, asset: str | None = None, point: str | None = None, newest: int = -1, skipped: int = 0
) -> list[Stored]:
    """Of all assets and points, unless one is named. `newest` keeps so many, after the `skipped` newest."""
    chosen, keys = _chosen(asset, point)
    clause = f"""WHERE r.rowid IN (
        SELECT rowid FROM readings WHERE {chosen} ORDER BY place DESC LIMIT ? OFFSET ?
    ) ORDER BY r.place"""
    return select(database, clause, *keys, newest, skipped)


def count(database: Database, asset: str | None = None, point: str | None = None) -> int:
    chosen, keys = _chosen(asset, point)
    return database.execute(f"SELECT count(*) FROM readings WHERE {chosen}", keys).fetchone()[0]


def _chosen(asset: str | None, point: str | None) -> tuple[str, list[str]]:
    keys = {
        column: asset_key(name) for column, name in (("asset", asset), ("point", point)) if name is not None
    }
    return " AND ".join([f"{column} = ?" for column in keys] or ["1"]), list(keys.values())


def content_of(database: Database, reading_id: str) -> Content | None:
    kept = database.execute("SELECT content FROM signals WHERE reading = ?", [reading_id]).fetchone()
    return unpack(kept["content"]) if kept else None


def plots_of(database: Database, reading_id: str) -> dict[str, Any]:
    """Its `plots` and its `inspection`. They outlast the signal."""
    kept = database.execute("SELECT content FROM plots WHERE reading = ?", [reading_id]).fetchone()
    return json.loads(zlib.decompress(kept["content"])) if kept else {"plots": None, "inspection": None}
