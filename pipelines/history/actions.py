"""What a person does about a machine: acknowledges, repairs, accepts a new normal, or retires it."""

from datetime import UTC, datetime, timedelta
from sqlite3 import Row
from typing import Any, Literal

from faultlens.errors import InputError, Problem, refusal
from faultlens.messages import listed
from faultlens.monitoring.assets import Asset, latest_possible
from faultlens.monitoring.troubles import Acknowledgement
from faultlens.names import asset_key
from faultlens.plain import to_json
from pipelines.history import statuses
from pipelines.history.database import Database, History
from pipelines.history.readings import NotInHistory
from pipelines.history.writing import Change, changing, new_id

Kind = Literal["acknowledge", "repair", "accept", "retire"]


def record(
    history: History,
    name: str,
    kind: Kind,
    note: str = "",
    time: datetime | None = None,
    point: str | None = None,
    axis: str | None = None,
) -> dict[str, Any]:
    """Only a repair takes a `time`. The others concern the readings that the history has now."""
    now = datetime.now(UTC).replace(tzinfo=None, microsecond=0)
    with changing(history) as change:
        asset = statuses.one_asset(change.database, name)
        latest = asset.latest.time or now
        _check(asset, kind, time, point, max(latest_possible(), latest))
        if kind == "retire" and axis:
            _check_axis(asset, point, axis)
        if kind == "repair":  # it sorts before the readings of its time
            time = time or max(now, latest + timedelta(seconds=1))
            place = time.isoformat(timespec="microseconds")
        else:
            time, place = now.replace(tzinfo=UTC), f"{latest.isoformat(timespec='microseconds')} ~"
        troubles = to_json(Acknowledgement(time, note, asset.troubles)) if kind == "acknowledge" else None
        values = (
            new_id(),
            asset_key(name),
            point and asset_key(point),
            axis if kind == "retire" else None,
            kind,
            time.isoformat(),
            note,
            place,
            troubles,
        )
        query = "INSERT INTO actions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *"
        [row] = change.database.execute(query, values).fetchall()
        _touch(change, row)
    return _shown(row)


def withdraw(history: History, action_id: str) -> None:
    """Every status becomes what it would be without it."""
    with changing(history) as change:
        if not (
            rows := change.database.execute(
                "DELETE FROM actions WHERE id = ? RETURNING *", [action_id]
            ).fetchall()
        ):
            raise NotInHistory(
                Problem(
                    f"The history has no action {action_id[:100]!r}",
                    "Take an id from the asset's actions",
                    field="id",
                )
            )
        _touch(change, rows[0])


def of_asset(database: Database, name: str) -> list[dict[str, Any]]:
    """Newest first, with each point spelt as its readings spell it."""
    query = """SELECT a.id, a.kind, coalesce(p.name, a.point) AS point, a.axis, a.time, a.note
        FROM actions a LEFT JOIN points p ON p.asset = a.asset AND p.key = a.point
        WHERE a.asset = ? ORDER BY a.time DESC, a.rowid DESC"""
    return list(map(_shown, database.execute(query, [asset_key(name)])))


def _check(asset: Asset, kind: Kind, time: datetime | None, point: str | None, latest: datetime) -> None:
    problems = []
    if kind == "acknowledge" and not asset.troubles:
        raise refusal(f"{asset.name} has no warning or alarm to acknowledge")
    if time and kind != "repair":
        problems.append(Problem("Only a repair has a time of its own", "Leave it out", field="time"))
    elif time and time > latest:
        problems.append(
            Problem("This time lies in the future", "Record a repair when it is done", field="time")
        )
    if point and kind == "acknowledge":
        problems.append(
            Problem("An alarm is acknowledged for the whole machine", "Leave it out", field="point")
        )
    elif point and asset_key(point) not in {asset_key(each or "") for each in asset.points}:
        remedy = f"Choose from {listed(filter(None, asset.points))}, or leave it out"
        problems.append(Problem(f"{asset.name} has no readings at {point!r}", remedy, field="point"))
    if problems:
        raise InputError(*problems)


def _check_axis(asset: Asset, point: str | None, axis: str) -> None:
    read = (
        state.axis for name, state in asset.states if not point or asset_key(name or "") == asset_key(point)
    )
    if axis not in read:
        raise refusal(
            f"{asset.name} has no readings on the axis {axis!r} there", "Leave it out", field="axis"
        )


def _touch(change: Change, action: Row) -> None:
    query = """SELECT key FROM points
        WHERE asset = :asset AND key = coalesce(:point, key) AND :kind != 'acknowledge'"""
    for [point] in change.database.execute(query, dict(action)).fetchall():
        change.touch_point(action["asset"], point, action["place"])


def _shown(row: Row) -> dict[str, Any]:
    return {key: row[key] for key in ("id", "kind", "point", "axis", "time", "note")}
