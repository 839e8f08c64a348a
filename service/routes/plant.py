"""The machines of plant.yaml, adding to them, and checking a file against them."""

from collections.abc import Callable
from typing import Annotated, Any

import pandas as pd
from fastapi import APIRouter, Query, Request, Response

from faultlens.errors import InputError, Problem, refusal
from faultlens.messages import collected_notes
from faultlens.names import asset_key
from faultlens.plant import Plant
from faultlens.plant.checking import gaps
from pipelines.history import statuses
from pipelines.tables.plant_import import add_to_plant
from pipelines.tables.plant_table import COLUMNS, Described, describe, read_plant_table
from pipelines.tables.preview import preview, suggested_by
from pipelines.workspace.lock import exclusive
from schemas.messages import PlantRequest
from service.bodies import Upload, json_body, parse, takes_json, takes_upload, upload_of
from service.errors import json_response
from service.site import Site, site_of

router = APIRouter()


@router.get("/v1/plant")
def show_plant(request: Request) -> Response:
    """Every known machine with its points. Those that only the history knows have no details."""
    return json_response({"machines": _machines(site_of(request))})


@router.post("/v1/plant", openapi_extra=takes_json(PlantRequest))
async def add_machines(request: Request) -> Response:
    """Adds to plant.yaml. Each row is a point, with the columns of `faultlens plant import`."""
    site, body = site_of(request), await json_body(request)
    return await site.in_thread(len(body), lambda: _add_rows(site, parse(PlantRequest, body)))


@router.post("/v1/plant/upload", openapi_extra=takes_upload())
async def import_machines(request: Request) -> Response:
    """Adds a spreadsheet to plant.yaml, as `faultlens plant import` does."""
    site = site_of(request)
    async with upload_of(request) as upload:
        return await site.in_thread(upload.size, _add_table, site, upload)


@router.post("/v1/preview/upload", openapi_extra=takes_upload())
async def preview_file(request: Request, path: Annotated[str, Query(max_length=500)] = "") -> Response:
    """What a file holds, and the asset, point, axis and time that its `path` suggests. Stores nothing."""
    site = site_of(request)
    async with upload_of(request) as upload:
        return await site.in_thread(upload.size, _preview, site, upload, path)


def _machines(site: Site) -> dict[str, dict[str, dict[str, Any]]]:
    plant = site.plant()
    machines = {
        name: {point: _filled_in(plant, name, point) for point in machine.points or [""]}
        for name, machine in plant.machines.items()
    }
    with site.history.transaction() as database:
        for asset, point in statuses.known_points(database):
            own = machines.setdefault(plant.spelling(asset), {})
            if asset_key(point) not in map(asset_key, own) and not getattr(
                plant.machine(asset), "points", None
            ):
                own[point] = _filled_in(plant, asset, point)
    return machines


def _filled_in(plant: Plant, asset: str, point: str) -> dict[str, Any]:
    facts = plant.facts(asset, point)
    stated = {name: getattr(facts, name) for name in ("rpm", "rpm_range", "sample_rate_hz", "unit")}
    return {name: value for name, value in stated.items() if value}


def _preview(site: Site, upload: Upload, path: str) -> Response:
    with upload.saved() as saved:
        found = preview(saved.path, saved.name, site.plant())
    points = {asset: list(filter(None, own)) for asset, own in _machines(site).items()}
    return json_response(found | {"suggested": suggested_by(path or upload.name, points)})


def _add_rows(site: Site, message: PlantRequest) -> Response:
    cells = pd.DataFrame(message.rows, index=range(1, len(message.rows) + 1), dtype="str").fillna("")
    if unknown := [name for name in cells if name not in COLUMNS]:
        raise refusal("There is no such column", f"Use {', '.join(COLUMNS)}", field=unknown[0])
    if "asset" not in cells:
        raise refusal("No machine is named", "Name one", field="asset")
    return _add(site, lambda plant: describe(cells, ".", plant), "")


def _add_table(site: Site, upload: Upload) -> Response:
    with upload.saved() as saved:
        return _add(
            site,
            lambda plant: read_plant_table(saved.path, saved.name, saved.options.sheet, plant),
            saved.name,
        )


def _add(site: Site, read: Callable[[Plant], Described], shown: str) -> Response:
    with site.plant_file.editing, exclusive(site.workspace, "a change of plant.yaml", "plant"):
        before = site.plant()
        if site.plant_file.problems:
            raise InputError(*(Problem(each, "Mend that first") for each in site.plant_file.problems))
        with collected_notes() as notes:
            after = add_to_plant(site.plant_file.path, read(before), shown)
    added = [name for name in after.machines if name not in before.machines]
    return json_response({"added": added, "machines": len(after.machines), "notes": [*notes, *gaps(after)]})
