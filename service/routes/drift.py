"""Drift reports: those that exist, and a new one from the history."""

import threading
from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from pipelines.history.features import feature_table
from pipelines.reports.drift_checks import DriftReport, check_drift, list_drift_reports
from schemas.messages import DriftRequest
from service.bodies import json_body, parse, takes_json
from service.errors import Refused, json_response
from service.site import Site, site_of

router = APIRouter()

# Evidently's charts need their scripts. The sandbox keeps those from the service, its token and the network.
REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; "
    "style-src 'unsafe-inline'; img-src data: blob:; font-src data:"
)
_one_at_a_time = threading.Lock()  # neither Matplotlib nor Evidently is made for threads


@router.get("/v1/models/{name}/drift")
def list_reports(name: str, request: Request) -> Response:
    """Newest first, including those of `faultlens drift` and of the schedule."""
    site = site_of(request)
    return json_response({"reports": [_shown(site, name, report) for report in _reports(site, name)]})


@router.post("/v1/models/{name}/drift", openapi_extra=takes_json(DriftRequest))
async def check_history(name: str, request: Request) -> Response:
    """Compares the diagnoses of the last days with the champion's training data."""
    site, body = site_of(request), await json_body(request)
    return await site.in_thread(len(body), lambda: _check(site, name, parse(DriftRequest, body).days))


@router.get("/v1/models/{name}/drift/{report}", response_class=FileResponse)
def show_report(name: str, report: str, request: Request) -> Response:
    """The report as a page."""
    for each in _reports(site_of(request), name):
        if each.id == report:
            return FileResponse(each.report, headers={"Content-Security-Policy": REPORT_POLICY})
    raise Refused(404, "There is no such report", "Take a `url` from the list of reports", "report")


def _check(site: Site, name: str, days: float) -> Response:
    version = site.champions.get(name)
    site.writer.flush()
    with _one_at_a_time:
        table = feature_table(site.history, version, datetime.now(UTC) - timedelta(days=days))
        return json_response(_shown(site, name, check_drift(site.workspace, version, table)))


def _reports(site: Site, name: str) -> list[DriftReport]:
    site.champions.ready(name)  # only a champion's name may become part of a path
    return list_drift_reports(site.workspace, name)


def _shown(site: Site, name: str, report: DriftReport) -> dict[str, Any]:
    path = f"/v1/models/{name}/drift/{report.id}"
    told = ("id", "time", "status", "summary", "conditions", "features", "assets")
    return {key: getattr(report, key) for key in told} | {"url": site.link(path)}
