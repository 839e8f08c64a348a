"""A measurement thinned out for drawing, in JSON's own types. Thinning keeps every peak."""

import math
from typing import Any

import numpy as np

from faultlens.signals.lines import ShownEnvelope
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.signals.recording import Channel
from faultlens.signals.spectra import Spectrum
from faultlens.signals.velocity import HIGHEST_HZ

WAVEFORM_POINTS = 700
ENVELOPE_POINTS = 1400
# As many as a data collector shows.
SPECTRUM_LINES = 1600
DIGITS = 4


def curves_of(measurement: Measurement, envelope: ShownEnvelope | None) -> dict[str, Any]:
    signals = [each for each in measurement.channels if each.channel.kind != "speed"]
    return {
        "waveforms": [waveform_of(each.channel) for each in measurement.channels],
        "spectra": [curve for each in signals for curve in _spectra(each)],
        "envelope": envelope and _envelope(envelope),
    }


def waveform_of(channel: Channel) -> dict[str, Any]:
    starts = _starts(len(channel.samples), WAVEFORM_POINTS)
    extremes = np.array([edge.reduceat(channel.samples, starts) for edge in (np.minimum, np.maximum)])
    lowest, highest = _rounded(extremes, float(np.ptp(extremes)))
    about = {"channel": channel.name, "unit": channel.unit, "duration_s": channel.duration_s}
    return about | {"lowest": lowest, "highest": highest}


def _spectra(measured: MeasuredChannel) -> list[dict[str, Any]]:
    """The range of the shaft's faults, as velocity where the unit allows it, and then the whole range."""
    if (spectrum := measured.spectrum) is None:
        return []
    unit = measured.channel.unit
    velocity = measured.velocity
    curves = [_spectrum(velocity or spectrum, "mm/s" if velocity else unit, HIGHEST_HZ)]
    if spectrum.frequencies_hz[-1] > 2 * HIGHEST_HZ:
        curves.append(_spectrum(spectrum, unit, math.inf))
    return [{"channel": measured.channel.name, **curve} for curve in curves]


def _spectrum(spectrum: Spectrum, unit: str | None, highest_hz: float) -> dict[str, Any]:
    amplitude = spectrum.amplitude[: np.searchsorted(spectrum.frequencies_hz, highest_hz, "right")]
    bins = math.ceil(len(amplitude) / SPECTRUM_LINES)
    lines = np.maximum.reduceat(amplitude, np.arange(0, len(amplitude), bins))
    step_hz = float(bins * spectrum.frequencies_hz[1])
    return {"unit": unit, "step_hz": step_hz, "rms": _rounded(lines, float(lines.max()))}


def _envelope(envelope: ShownEnvelope) -> dict[str, Any]:
    bins = math.ceil(len(envelope.orders) / ENVELOPE_POINTS)
    starts = np.arange(0, len(envelope.orders), bins)
    return {
        "orders": (envelope.orders[starts] + (bins - 1) / 2 * envelope.orders[1]).round(3).tolist(),
        "height_db": np.maximum.reduceat(envelope.height_db, starts).astype(float).round(1).tolist(),
        "bands_hz": envelope.bands_hz.tolist(),
    }


def _starts(length: int, points: int) -> np.ndarray:
    return np.linspace(0, length, min(length, points), endpoint=False).astype(int)


def _rounded(values: np.ndarray, span: float) -> list[Any]:
    return values.astype(float).round(DIGITS - math.ceil(math.log10(max(span, 1e-30)))).tolist()
