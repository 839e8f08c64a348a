"""For each fault, the one plot that shows it."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from faultlens.inspection.results import Sign
from faultlens.signals.gears import synchronous_average
from faultlens.signals.measurement import MeasuredChannel, Measurement
from pipelines.reports.inspection_figures import outline
from pipelines.reports.page import COLOURS, INK, new_figure

FEWEST_ORDERS = 8
SUPPLY_CYCLES = 3


def fault_figure(sign: Sign, measurement: Measurement) -> Figure:
    figure = new_figure(height_in=2.5)
    axes, measured = figure.subplots(), measurement.channels[sign.channel]
    match sign.plot:
        case "envelope":
            _envelope(axes, measured, sign.lines_hz)
        case "spectrum":
            _spectrum(axes, measured, sign.lines_hz)
        case "average":
            _average(axes, measured, *sign.lines_hz)
        case "sidebands":
            _sidebands(axes, measurement, sign.lines_hz)
        case "phases":
            _phases(axes, measurement)
        case "waveform":
            channel = measured.channel
            axes.plot(*outline(channel.samples, 1 / channel.rate_hz), color=INK, linewidth=0.4)
            axes.set(xlabel="Time (s)", ylabel=f"Waveform ({channel.unit or 'unit not stated'})", xmargin=0)
    return figure


def _envelope(axes: Axes, measured: MeasuredChannel, lines_hz: tuple[float, ...]) -> None:
    assert measured.lines
    envelope = measured.lines.shown(lines_hz[0] * 60 / measured.rpm)
    hz = envelope.orders * measured.rpm / 60
    axes.plot(hz, envelope.height_db, color=INK, linewidth=0.7)
    axes.set(
        xlim=(0, min(hz[-1], lines_hz[-1] + lines_hz[0] / 2)),
        ylim=(0, None),
        ylabel="Envelope (dB over the floor)",
    )
    _mark(axes, lines_hz, measured.rpm)


def _spectrum(axes: Axes, measured: MeasuredChannel, lines_hz: tuple[float, ...]) -> None:
    """Velocity around the fault's lines. Without lines, the whole spectrum."""
    spectrum = measured.velocity if lines_hz and measured.velocity else measured.spectrum
    assert spectrum
    last_hz = max(1.2 * max(lines_hz), FEWEST_ORDERS * measured.rpm / 60) if lines_hz else np.inf
    shown = spectrum.amplitude[spectrum.frequencies_hz <= last_hz]
    axes.plot(*outline(shown, spectrum.frequencies_hz[1]), color=INK, linewidth=0.8)
    unit = "mm/s" if spectrum is measured.velocity else measured.channel.unit
    axes.set(xmargin=0, ylim=(0, None), ylabel=f"Spectrum, RMS ({unit})")
    _mark(axes, lines_hz, measured.rpm)


def _average(axes: Axes, measured: MeasuredChannel, shaft_hz: float, mesh_hz: float) -> None:
    average = synchronous_average(measured.steady, shaft_hz, round(mesh_hz / shaft_hz))
    assert average
    # There is no mark on the gear, so the angle counts from the place that stands out.
    centred = np.roll(average.residual, len(average.residual) // 2 - np.abs(average.residual).argmax())
    axes.plot(np.linspace(-180, 180, len(centred)), centred, color=INK, linewidth=0.8)
    axes.set(xlabel=f"Angle of the gear (degrees), as the mean of {average.turns} turns", xmargin=0)
    axes.set_ylabel(f"Without the mesh ({measured.channel.unit or 'unit not stated'})")


def _sidebands(axes: Axes, measurement: Measurement, lines_hz: tuple[float, ...]) -> None:
    assert measurement.supply
    lines, supply_hz = measurement.supply.sidebands, measurement.supply.frequency_hz
    for side, heights_db in ((-1, lines.lower_db), (1, lines.upper_db)):
        axes.plot(supply_hz + side * lines.offsets_hz, heights_db, color=INK, linewidth=0.8)
    reach_hz = 2 * (lines_hz[1] - lines_hz[0])
    axes.set(
        xlim=(supply_hz - reach_hz, supply_hz + reach_hz),
        ylim=(-90, 3),
        ylabel="Current (dB against the supply)",
    )
    _mark(axes, lines_hz, 0)


def _phases(axes: Axes, measurement: Measurement) -> None:
    assert measurement.supply
    for channel in (each.channel for each in measurement.currents):
        samples = channel.samples[
            : round(SUPPLY_CYCLES * channel.rate_hz / measurement.supply.frequency_hz) + 1
        ]
        label = f"Phase {channel.phase}: {channel.samples.std():.3g} RMS"
        axes.plot(1000 * np.arange(len(samples)) / channel.rate_hz, samples, label=label)
    axes.set(xlabel="Time (ms)", ylabel=f"Current ({channel.unit or 'unit not stated'})", xmargin=0)
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def _mark(axes: Axes, lines_hz: tuple[float, ...], rpm: float) -> None:
    axes.vlines(lines_hz, 0, 1, COLOURS[1], linewidth=5, alpha=0.25, transform=axes.get_xaxis_transform())
    axes.set_xlabel("Frequency (Hz)" + "; the fault's lines are marked" * bool(lines_hz))
    if rpm and lines_hz:
        orders = axes.secondary_xaxis(
            "top", functions=(lambda hz: np.divide(hz, rpm / 60), lambda order: np.multiply(order, rpm / 60))
        )
        orders.set_xlabel("Multiples of the shaft's speed")
