"""The rules' answer for one recording. It needs no champion, and is not stored."""

from fastapi import APIRouter, Request, Response

from faultlens.inspection import inspect_recording
from faultlens.signals.curves import curves_of
from faultlens.signals.measurement import Measurement
from schemas.messages import SignalRequest
from service import signals
from service.bodies import Upload, json_body, parse, takes_json, takes_upload, upload_of
from service.errors import json_response
from service.site import Site, site_of

router = APIRouter()


@router.post("/v1/inspect", openapi_extra=takes_json(SignalRequest))
async def inspect_signal(request: Request, plots: bool = False) -> Response:
    """`inspection` is what `faultlens inspect --json` prints."""
    site, body = site_of(request), await json_body(request)
    return await site.in_thread(
        len(body),
        lambda: _respond(site, signals.from_message(parse(SignalRequest, body), site.settings), plots),
    )


@router.post("/v1/inspect/upload", openapi_extra=takes_upload())
async def inspect_file(request: Request, plots: bool = False) -> Response:
    """A signal file. The form's other fields are the command's options."""
    site = site_of(request)
    async with upload_of(request) as upload:
        return await site.in_thread(upload.size, _answer_upload, site, upload, plots)


def _answer_upload(site: Site, upload: Upload, with_plots: bool) -> Response:
    with upload.saved() as saved:
        return _respond(site, saved.signal(site.plant(), site.settings), with_plots)


def _respond(site: Site, signal: signals.Signal, with_plots: bool) -> Response:
    measurement = Measurement(signal.recording(site.plant()))
    inspection, facts = inspect_recording(measurement), measurement.recording.facts
    about = {
        "source": signal.source,
        "asset": signal.fields.asset,
        "point": facts.point or signal.fields.point,
    }
    found: dict[str, object] = {"inspection": about | inspection.to_dict()}
    if with_plots:
        found |= {
            "plots": curves_of(measurement, inspection.envelope(measurement)),
            "frequencies": facts.frequencies,
        }
    return json_response(found)
