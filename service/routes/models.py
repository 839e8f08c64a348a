"""The champions and their cards."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from pipelines.registry import Version
from pipelines.registry.standing import stamped_report
from service.errors import Refused, json_response
from service.site import site_of

router = APIRouter()

REPORT_POLICY = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"


@router.get("/v1/models")
def list_models(request: Request) -> Response:
    """Each champion's card. One that cannot be loaded has only its `name` and an `error`."""
    cards = [
        {"name": name, "error": str(found.problem)} if isinstance(found, Refused) else _card(found)
        for name, found in site_of(request).champions.all().items()
    ]
    return json_response({"models": cards})


@router.get("/v1/models/{name}")
def show_model(name: str, request: Request) -> Response:
    """The champion's card, with the `history` of promotions and rollbacks, and its `report`'s address."""
    champions = site_of(request).champions
    card = _card(champions.get(name))
    history = [vars(each) | {"summary": each.summary} for each in champions.registry.history(name)]
    path = f"/v1/models/{name}/report"
    report = site_of(request).link(path) if champions.get(name).report() else None
    return json_response(card | {"history": history, "report": report})


@router.get("/v1/models/{name}/report", response_class=HTMLResponse)
def show_report(name: str, request: Request) -> Response:
    """The champion's own report, as a page."""
    champions = site_of(request).champions
    if (report := stamped_report(champions.registry, champions.get(name))) is None:
        raise Refused(404, "This version has no report", "Train a new one with `faultlens run`", "name")
    return HTMLResponse(report, headers={"Content-Security-Policy": REPORT_POLICY})


def _card(version: Version) -> dict[str, Any]:
    model = version.model
    recipe = model.recipe and model.recipe.giving(model.watched)
    return asdict(version.card) | {
        "summary": version.card.summary,
        "calibrated": model.confidence.calibrated,
        "labels": model.outcomes.labels,
        "healthy": version.healthy,
        "meanings": {name: model.info[name].meaning for name in model.features},
        "signal": recipe and {"channels": recipe.channels, "needs": recipe.needs},
    }
