"""A person corrects a reading, or removes it."""

from collections import defaultdict
from typing import Any

from faultlens.errors import Problem, refusal
from faultlens.io.fields import Fields
from faultlens.names import asset_key
from faultlens.plant import Plant
from pipelines.history import descriptions, readings
from pipelines.history.database import History
from pipelines.history.examining import examine
from pipelines.history.reading import Reading
from pipelines.history.readings import NotInHistory, Stored
from pipelines.history.upkeep import examine_waiting
from pipelines.history.writing import Change, changing
from pipelines.registry import Registry

CORRECTABLE = (
    "asset",
    "point",
    "axis",
    "time",
    "rpm",
    "sample_rate_hz",
    "load",
    "unit",
    "scale",
    "bearing",
    "reset",
)


def correct(history: History, ids: list[str], corrections: Fields, plant: Plant) -> list[Stored]:
    """All of them or none. Their statuses, and those of later readings, follow before this returns."""
    stated = corrections.stated()
    if unknown := [name for name in stated if name not in CORRECTABLE]:
        raise refusal("This cannot be corrected", f"Choose from {', '.join(CORRECTABLE)}", field=unknown[0])
    if not stated:
        raise refusal("There is nothing to correct", f"Give some of {', '.join(CORRECTABLE)}")
    descriptions.follow(history, plant)
    with changing(history) as change:
        found = {each.id: each for each in (readings.find(change.database, one) for one in ids)}
        kept = [apply(change, each, stated, plant, history.registry) for each in found.values()]
        if stated.keys() & {"asset", "point"}:
            _move_actions(change, list(found.values()), stated)
    examine_waiting(history, kept)
    with history.transaction() as database:
        return list(readings.by_ids(database, kept).values())


def rename(history: History, asset: str, point: str | None, name: str, plant: Plant) -> list[Stored]:
    """All readings of the asset or, with a `point`, of that one. It is empty for the point without a name."""
    with history.transaction() as database:
        ids = [each.id for each in readings.in_time_order(database, asset, point)]
    if not ids:
        raise NotInHistory(Problem("The history has no such readings", "Take the names from the fleet"))
    return correct(history, ids, Fields.of(**{"asset" if point is None else "point": name}), plant)


def apply(change: Change, stored: Stored, stated: dict[str, Any], plant: Plant, registry: Registry) -> str:
    before, after = stored.reading, stored.reading.corrected(**stated)
    plant = descriptions.plant_for(change.database, after.fields.asset, plant)
    if stated.keys() & {"asset", "point"}:
        plant.check_point(after.fields.asset, after.fields.point)
    if after.measured_with != before.measured_with:
        _check_measurable(change, stored, after, plant, registry)
    return change.correct(before, after, plant)


def remove(history: History, ids: list[str]) -> list[Stored]:
    """All of them or none."""
    with changing(history) as change:
        found = {each.id: each for each in (readings.find(change.database, one) for one in ids)}
        for each in found.values():
            change.remove(each.reading)
    return list(found.values())


def _move_actions(change: Change, moved: list[Stored], stated: dict[str, Any]) -> None:
    """Repairs and notes follow an asset or a point whose last readings have moved."""
    database = change.database
    points = defaultdict(set)
    for each in moved:
        if each.asset:
            points[each.row["asset"]].add(each.row["point"])
    for asset, own in points.items():
        new_asset = asset_key(stated.get("asset") or asset)
        for point in own:
            if not readings.count(database, asset, point):
                query = "UPDATE actions SET asset = ?, point = ? WHERE asset = ? AND point = ?"
                database.execute(query, (new_asset, asset_key(stated.get("point") or point), asset, point))
        # A reading that was only given to the wrong machine must not take that machine's repairs along.
        if not readings.count(database, asset):
            database.execute(
                "UPDATE actions SET asset = ? WHERE asset = ? AND point IS NULL", (new_asset, asset)
            )
        for [point] in database.execute("SELECT key FROM points WHERE asset = ?", [new_asset]).fetchall():
            change.touch_point(new_asset, point, "")
        if new_asset == asset and "asset" in stated:  # only its spelling has changed
            database.execute("UPDATE assets SET name = ? WHERE key = ?", (stated["asset"], asset))


def _check_measurable(
    change: Change, stored: Stored, after: Reading, plant: Plant, registry: Registry
) -> None:
    before = stored.reading
    differing = {
        name
        for old, new in zip(before.measured_with, after.measured_with, strict=True)
        for name in new
        if old.get(name) != new[name]
    }
    if before.kind != "recording":
        if unfit := sorted(differing - {"rpm", "axis"}):
            raise refusal("This reading has no waveform, so that does not apply to it", field=unfit[0])
        return
    if "axis" in differing and sum(row.kind in (None, "vibration") for row in before.rows) > 1:
        raise refusal("This reading has several axes", "Send it again with the right ones", field="axis")
    if "sample_rate_hz" in differing and len({row.sample_rate_hz for row in before.rows}) > 1:
        raise refusal(
            "Its channels have different rates", "Send it again with the right ones", field="sample_rate_hz"
        )
    if (content := readings.content_of(change.database, stored.id)) is None:
        raise refusal(
            f"The history no longer has the signal of {stored.id}, so it cannot be measured again",
            "Send its file again with the right details, or remove the reading",
        )
    examine(after, content, plant, registry)
