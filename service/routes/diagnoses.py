"""What was diagnosed, and what was really found."""

import time
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from faultlens.errors import InputError
from faultlens.inspection import inspect_recording
from faultlens.signals.curves import curves_of
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Recording
from pipelines.history import confirming, diagnoses, readings
from pipelines.history.database import HistoryError
from pipelines.history.diagnoses import Logged
from pipelines.history.writer import INTERVAL_S
from pipelines.history.writing import ID_LENGTH
from schemas.messages import FindingRequest
from service.bodies import json_body, parse, takes_json
from service.errors import Refused, json_response
from service.site import Site, site_of

router = APIRouter()

DIAGNOSES_PER_ASSET = 8
# How long a diagnosis may wait in another worker's memory.
LONGEST_WAIT_S = 4 * INTERVAL_S


@router.get("/v1/diagnoses")
def list_diagnoses(
    request: Request,
    model: str | None = None,
    asset: str | None = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
) -> Response:
    """The most recent diagnoses, newest first. An empty `asset` asks for those that name none."""
    site = site_of(request)
    site.writer.flush()
    return json_response(
        {"diagnoses": list(map(shown, diagnoses.recent(site.history, limit, model, asset, offset)))}
    )


@router.get("/v1/assets")
def list_assets(request: Request) -> Response:
    """Each asset's last few diagnoses in brief, newest first. The asset null has those that name none."""
    site = site_of(request)
    site.writer.flush()
    by_asset: dict[str | None, list[dict[str, Any]]] = {}
    for logged in diagnoses.latest_by_asset(site.history, DIAGNOSES_PER_ASSET):
        brief = {key: logged.answer[key] for key in ("source", "verdict", "best_guess", "model_version")}
        by_asset.setdefault(logged.asset, []).append(shown(logged) | {"diagnosis": brief})
    assets = [{"asset": asset, "diagnoses": own} for asset, own in by_asset.items()]
    return json_response({"assets": assets, "log_failure": site.writer.failure})


@router.get("/v1/diagnoses/{id}")
def show_diagnosis(id: str, request: Request) -> Response:
    """With the `plots` of its signal, and the rules' `inspection`."""
    site = site_of(request)
    logged = _find(site, id)
    with site.history.transaction() as database:
        stored = readings.find(database, logged.id)
        drawn = readings.plots_of(database, stored.id)
    # Only a reading that names its asset has been examined.
    if not drawn["plots"] and isinstance(
        signal := diagnoses.measurement(site.history, logged.reading), Recording
    ):
        measurement, inspection = Measurement(signal), None
        with suppress(InputError):  # it has no vibration channel, or no speed
            inspection = inspect_recording(measurement)
        drawn["plots"] = curves_of(measurement, inspection.envelope(measurement) if inspection else None)
        drawn["inspection"] = inspection and inspection.to_dict()
    obstacle = confirming.obstacle(site.history, stored, logged.name) if logged.finding else None
    return json_response(shown(logged) | drawn | {"not_for_training": obstacle})


@router.post("/v1/diagnoses/{id}/finding", openapi_extra=takes_json(FindingRequest))
async def record_finding(id: str, request: Request) -> Response:
    """It is on the disk when this answers. `not_for_training` says why retraining cannot use it, if so."""
    site, body = site_of(request), await json_body(request)
    return await site.in_thread(
        len(body), lambda: confirmed(site, parse(FindingRequest, body), _find(site, id).id)
    )


def confirmed(site: Site, message: FindingRequest, reading_id: str) -> Response:
    said = message.label, message.asset, message.note, message.new_class, "set `new_class` to true"
    stored, obstacle = confirming.confirm(site.history, reading_id, site.plant(), *said)
    return json_response({"finding": stored.finding, "not_for_training": obstacle})


def _find(site: Site, diagnosis_id: str) -> Logged:
    deadline = time.monotonic() + (LONGEST_WAIT_S if len(diagnosis_id) == ID_LENGTH else 0)
    site.writer.flush()
    while not (logged := diagnoses.find(site.history, diagnosis_id)):
        if site.writer.failure:
            raise HistoryError(site.writer.failure)
        if time.monotonic() >= deadline:
            raise Refused(404, "The history has no such diagnosis", "Take an id from /v1/diagnoses", "id")
        time.sleep(INTERVAL_S / 5)
    return logged


def shown(logged: Logged) -> dict[str, Any]:
    return {
        "id": logged.id,
        "time": logged.time,
        "recorded": logged.reading.fields.time,
        "reading": logged.reading.id,
        "model": logged.name,
        "asset": logged.asset,
        "conditions": logged.conditions,
        "diagnosis": logged.answer,
        "finding": logged.finding,
    }
