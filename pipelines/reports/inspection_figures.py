"""The plots that an analyst would look at."""

import numpy as np
from matplotlib.figure import Figure

from faultlens.inspection import Inspection
from faultlens.signals.kurtogram import KurtogramRow
from faultlens.signals.lines import ShownEnvelope
from faultlens.signals.recording import Channel
from faultlens.signals.spectra import Spectrum
from pipelines.reports.page import COLOURS, INK, new_figure

MARKS = {"outer": "BPFO", "inner": "BPFI", "ball": "2 x BSF", "cage": "FTF"}
HARMONICS = np.arange(1, 4)
MOST_POINTS = 3000
CLOSE_UP_REVOLUTIONS = 5
CLOSE_UP_ORDERS = 12


def envelope_figure(envelope: ShownEnvelope, inspection: Inspection) -> Figure:
    figure = new_figure(height_in=3.4)
    axes = figure.subplots()
    last = min(
        envelope.orders[-1],
        max(
            20,
            *(3.3 * each.expected_order for each in inspection.evidence.values()),
            *(3.3 * each.order for each in inspection.families),
            0,
        ),
    )
    axes.plot(envelope.orders, envelope.height_db, color=INK, linewidth=0.8, zorder=3)
    # Only the named fault's marks follow its lines. The others' best fits are mostly chance.
    marks = {
        MARKS[fault]: each.order if fault == inspection.verdict else each.expected_order
        for fault, each in inspection.evidence.items()
    }
    marks |= {f"Family at {each.order:.3f}": each.order for each in inspection.families}
    for (label, order), colour in zip(marks.items(), COLOURS, strict=False):
        along = axes.get_xaxis_transform()
        axes.vlines(order * HARMONICS, 0, 1, colour, linewidth=3, alpha=0.35, transform=along, label=label)
    axes.locator_params("x", integer=True, nbins=20)
    axes.set_xticks(np.arange(last), minor=True)
    axes.set(xlim=(0, last), ylim=(-3, max(12, envelope.height_db.max() + 2)))
    axes.set(xlabel=f"Order (multiple of {inspection.rpm / 60:.2f} Hz)", ylabel="dB over the floor")
    if marks:
        figure.legend(loc="outside upper center", ncols=4)
    return figure


def band_figure(rows: list[KurtogramRow], envelope: ShownEnvelope) -> Figure:
    figure = new_figure(height_in=3)
    used, axes = figure.subplots(2, sharex=True, height_ratios=(1, 9))
    for low_hz, high_hz in envelope.bands_hz:
        used.axvspan(low_hz, high_hz, color=COLOURS[1], alpha=0.4, linewidth=0)
    used.set_yticks([0.5], ["Used"])

    highest = max(1, *(row.kurtosis.max() for row in rows))
    for level, row in enumerate(rows):
        mesh = axes.pcolormesh(row.edges_hz, [level - 0.5, level + 0.5], [row.kurtosis], vmin=0, vmax=highest)
    axes.set_yticks(range(len(rows)), [f"{row.edges_hz[1]:.0f}" for row in rows])
    axes.invert_yaxis()
    axes.set(xlabel="Frequency (Hz)", ylabel="Bandwidth (Hz)")
    figure.colorbar(mesh, ax=axes, label="Kurtosis over noise's", pad=0.01)
    return figure


def signal_figure(channel: Channel, spectrum: Spectrum, rpm: float) -> Figure:
    """The waveform and the spectrum, each whole and in close-up."""
    figure = new_figure(height_in=4.8)
    waveforms, spectra = figure.subplots(2, 2, width_ratios=(3, 2))
    unit = channel.unit or "unit not stated"

    close_up = channel.samples[: int(CLOSE_UP_REVOLUTIONS * 60 / rpm * channel.rate_hz) + 2]
    for axes, samples, step, label in (
        (waveforms[0], channel.samples, 1 / channel.rate_hz, "Time (s)"),
        (waveforms[1], close_up, rpm / 60 / channel.rate_hz, "Revolutions"),
    ):
        axes.plot(*outline(samples, step), color=INK, linewidth=0.4)
        axes.set(xlabel=label, xmargin=0)
    waveforms[0].set_ylabel(f"Waveform ({unit})")

    bin_hz = spectrum.frequencies_hz[1]
    low = spectrum.amplitude[: int(CLOSE_UP_ORDERS * rpm / 60 / bin_hz) + 2]
    for axes, amplitude, step, label in (
        (spectra[0], spectrum.amplitude, bin_hz, "Frequency (Hz)"),
        (spectra[1], low, bin_hz * 60 / rpm, "Order"),
    ):
        axes.plot(*outline(amplitude, step), color=INK, linewidth=0.6)
        axes.set(xlabel=label, xmargin=0, ylim=(0, None))
    spectra[0].set_ylabel(f"Spectrum, RMS ({unit})")
    return figure


def outline(values: np.ndarray, step: float) -> tuple[np.ndarray, np.ndarray]:
    """Few enough points to draw, with every peak kept."""
    starts = np.arange(0, len(values), max(len(values) // MOST_POINTS, 1))
    extremes = np.column_stack([np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)])
    return np.repeat(starts * step, 2), extremes.ravel()
