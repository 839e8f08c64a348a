"""Faults of the measurement itself. A point that cannot be measured is not known to be sound."""

from collections.abc import Iterator, Sequence

import numpy as np

from faultlens.inspection import limits
from faultlens.inspection.results import Doubt, Sign, sign
from faultlens.signals.arrays import TINY, in_blocks, middle, running_median
from faultlens.signals.mains import is_mains
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.units import conversion_factor

BANDS = 16
# A quiet machine may show only in these.
LOWEST_BINS = 300


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign | Doubt]:
    if measurement.rpm == 0:  # a machine at rest may well give a flat signal
        return
    for each in measurement.channels:
        quality, is_vibration = each.quality, each.channel.kind == "vibration"
        # One phase without current is a fault of the motor, and not of its sensor.
        if quality.complaint and (is_vibration or quality.is_clipped):
            yield _bad(each, quality.complaint, "measure again with a wider input range" * quality.is_clipped)
        elif each.is_settling:
            evidence = "The zero line drifts by more than the signal swings: the sensor was still settling."
            yield _bad(each, evidence, "mount the sensor firmly, wait some seconds, and measure again")
        elif is_vibration and each.lines:
            yield from _without_a_machine(each)


def _without_a_machine(measured: MeasuredChannel) -> Iterator[Sign | Doubt]:
    spectrum = measured.spectrum
    assert spectrum and measured.lines
    # A recorder's filter cuts the top of the spectrum, and its coupling the bottom.
    inside = slice(
        int(np.searchsorted(spectrum.frequencies_hz, measured.rpm / 120)), int(0.75 * len(spectrum.amplitude))
    )
    amplitude, frequencies_hz = spectrum.amplitude[inside], spectrum.frequencies_hz[inside]
    levels = middle(in_blocks(amplitude, len(amplitude) // BANDS)) + TINY
    if 20 * np.log10(levels.max() / levels.min()) > limits.EVEN_DB:
        return
    floor = running_median(amplitude, len(amplitude) // BANDS)
    lines = np.flatnonzero(amplitude > limits.TONE * floor)
    mains = lines[is_mains(frequencies_hz[lines])]
    hum, mains_hz = amplitude[mains] > limits.HUM * floor[mains], frequencies_hz[mains]
    # A tall line has skirts.
    skirts_hz = np.add.outer(mains_hz, spectrum.resolution_hz * np.arange(-12, 13, 4)).ravel()
    others = (amplitude > limits.TONE * floor + amplitude.max() / 1000) & ~spectrum.near(skirts_hz)[inside]
    envelope = measured.lines.envelope.merged()
    if others.any() or envelope.heights_db[0, envelope.bins(np.array(0.2)) :].max() > limits.ENVELOPE_LINE_DB:
        return
    to_g = conversion_factor(measured.channel.unit or "", "g")
    is_faint = to_g is not None and to_g * spectrum.rms(~spectrum.near(mains_hz)) < limits.SENSOR_NOISE_G
    # A shaft at 3000 rpm makes the same lines as the mains.
    if hum.any() and (is_faint or (not is_mains(measured.rpm / 60) and not measured.speed.is_sure)):
        yield _bad(measured, "The signal is only mains hum and electronic noise: no machine shows in it.")
    elif is_faint:
        yield _bad(measured, "The signal is only the sensor's own noise: no machine shows in it.")
    elif not len(mains_hz) and np.median(amplitude[:LOWEST_BINS]) < 1.4 * floor.min():
        yield Doubt(
            "The signal is even noise without any line, as from a dead sensor. Check that the machine ran "
            "and that the sensor answers a tap.",
            measured.channel.direction,
            ("bearings", "shaft", "gears"),
        )


def _bad(measured: MeasuredChannel, evidence: str, remedy: str = "") -> Sign:
    component = f"sensor {measured.channel.name}" if measured.channel.phase else "the sensor"
    return sign(measured, "sensor", "plan", evidence, "waveform", component=component, remedy=remedy)
