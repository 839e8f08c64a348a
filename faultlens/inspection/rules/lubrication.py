"""Poor lubrication: a loud hiss at high frequencies, with no rhythm in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from faultlens.faults import BEARING_FAULTS, Priority
from faultlens.inspection import limits
from faultlens.inspection.coverage import axes_with_lines
from faultlens.inspection.knocks import knock_of
from faultlens.inspection.results import Sign, sign
from faultlens.signals.arrays import running_median
from faultlens.signals.envelope import FLOOR_HZ
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.units import conversion_factor
from faultlens.weighing.families import INTERFERENCE, weigh


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign]:
    for measured in axes_with_lines(measurement, earlier, *BEARING_FAULTS, "gear", "looseness", "sensor"):
        hiss_g, limit_g = _hiss_g(measured), limits.at_speed(limits.DRY_G, measured.rpm)
        if hiss_g > limit_g and not _pulses(measured):
            priority: Priority = "plan" if hiss_g > limits.DRY_PLAN * limit_g else "watch"
            evidence = (
                f"The noise above {limits.HISS_BAND_HZ[0]} Hz is {hiss_g:.2g} g RMS, and has no rhythm. "
                "At this speed, "
                f"it counts from {limit_g:.2g} g. Cavitation or a leak can sound the same: friction falls "
                "within minutes of greasing, and they do not."
            )
            yield sign(measured, "lubrication", priority, evidence, "spectrum", component="bearing")


def _pulses(measured: MeasuredChannel) -> bool:
    """A drive's buzz and a knock are as loud as a dry bearing."""
    buzzes = weigh(measured).of(*INTERFERENCE)
    return bool(knock_of(measured)) or any(each.depth_db > limits.DEEP_DB for each in buzzes)


def _hiss_g(measured: MeasuredChannel) -> float:
    """Without the tones, such as those of gears and drives. It is 0 unless the unit is an acceleration."""
    spectrum = measured.spectrum
    assert spectrum
    floor = running_median(spectrum.amplitude, max(round(FLOOR_HZ / spectrum.frequencies_hz[1]), 16))
    noise = replace(spectrum, amplitude=np.minimum(spectrum.amplitude, 3 * floor))
    band = slice(*np.searchsorted(spectrum.frequencies_hz, limits.HISS_BAND_HZ))
    return noise.rms(band) * (conversion_factor(measured.channel.unit or "", "g") or 0)
