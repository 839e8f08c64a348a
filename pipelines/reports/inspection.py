"""The page of an inspection: every answer, the worst first, with a plot for each fault."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from faultlens.errors import refusal
from faultlens.inspection import Inspection
from faultlens.inspection.results import Sign
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Channel
from pipelines.reports.fault_figures import fault_figure
from pipelines.reports.inspected import Inspected, worst_first
from pipelines.reports.inspection_figures import band_figure, envelope_figure, signal_figure
from pipelines.reports.page import write_page

# More would take minutes to draw, and make a file too large to send.
MOST_FAULT_PLOTS = 100


@dataclass(frozen=True)
class Details:
    """What an analyst would look at, of one channel."""

    inspection: Inspection
    channel: Channel
    envelope: Figure | None
    bands: Figure | None
    signal: Figure | None


@dataclass(frozen=True)
class Section:
    """`number` is the recording's place in the input. Each fault is as in JSON, with its plot."""

    number: int
    answer: dict[str, Any]
    faults: list[tuple[dict[str, Any], Figure | None]]
    details: Details | None


def write_inspection_page(path: Path, name: str, inspected: list[Inspected], most_plotted: int) -> None:
    order = worst_first(inspected)
    answered = [place for place in order if isinstance(inspected[place].outcome, Inspection)]
    detailed = sorted(answered, key=lambda place: inspected[place].urgency, reverse=True)[:most_plotted]
    plotted = _plotted_signs(inspected, answered)
    shown = [place for place in answered if place in detailed or place in plotted]
    try:
        write_page(
            path,
            "inspection.html",
            name=name,
            rows=[inspected[place].summary() | {"number": place} for place in order],
            shown=shown,
            sections=(
                _section(place, inspected[place], plotted.get(place, []), place in detailed)
                for place in shown
            ),
        )
    except OSError as error:
        raise refusal(
            f"The page cannot be written ({error.strerror})", "Name another file with --page", file=path
        ) from error


def _plotted_signs(inspected: list[Inspected], order: list[int]) -> dict[int, list[Sign]]:
    """A fault that several recordings of one point show is drawn from the worst of them."""
    first: dict[object, tuple[int, Sign]] = {}
    for place in order:
        entry = inspected[place].entry
        for sign in _signs(inspected[place]):
            first.setdefault(
                (entry.asset or place, entry.point, sign.fault.name, sign.fault.component), (place, sign)
            )
    plotted: dict[int, list[Sign]] = {}
    for place, sign in list(first.values())[:MOST_FAULT_PLOTS]:
        plotted.setdefault(place, []).append(sign)
    return plotted


def _signs(inspected: Inspected) -> Iterator[Sign]:
    """One for each fault, the most urgent first."""
    assert isinstance(inspected.outcome, Inspection)
    for fault in inspected.outcome.faults:
        yield next(each for each in inspected.outcome.signs if each.fault == fault)


def _section(number: int, inspected: Inspected, plotted: list[Sign], is_detailed: bool) -> Section:
    inspection, measurement = inspected.outcome, Measurement(inspected.entry.read())
    assert isinstance(inspection, Inspection)
    faults = [
        (sign.fault.to_dict(), fault_figure(sign, measurement) if is_detailed or sign in plotted else None)
        for sign in _signs(inspected)
    ]
    return Section(
        number, inspected.summary(), faults, _details(inspection, measurement) if is_detailed else None
    )


def _details(inspection: Inspection, measurement: Measurement) -> Details:
    measured = (
        measurement.currents[0] if inspection.channel is None else measurement.channels[inspection.channel]
    )
    channel, envelope, spectrum = measured.channel, inspection.envelope(measurement), measured.spectrum
    return Details(
        inspection,
        channel,
        envelope=envelope_figure(envelope, inspection) if envelope else None,
        bands=band_figure(measured.kurtogram, envelope) if envelope else None,
        signal=signal_figure(channel, spectrum, inspection.rpm) if spectrum and inspection.rpm else None,
    )
