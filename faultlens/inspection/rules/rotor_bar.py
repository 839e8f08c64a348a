"""Broken rotor bars: the current swells and fades as the rotor slips past each pole."""

from collections.abc import Iterator, Sequence

import numpy as np

from faultlens.inspection import limits
from faultlens.inspection.results import Doubt, Remark, Sign, sign
from faultlens.plant.machine import MOST_SLIP
from faultlens.signals.currents import Supply
from faultlens.signals.measurement import Measurement
from faultlens.signals.peaks import tallest_peaks

# Of the slip, and of the speed.
SLIP_TOLERANCE, SPEED_TOLERANCE = 0.08, 0.001


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign | Remark]:
    # The rules cannot clear a recording in which they had nothing to judge.
    unjudged = (
        Remark if measurement.vibration or (measurement.supply and measurement.supply.sequences) else Doubt
    )
    if not (supply := measurement.supply):
        if measurement.currents:
            yield unjudged("The current is not judged: it has no steady supply tone of ten cycles or more.")
        return
    pole_pass_hz, lines = _pole_pass_hz(measurement, supply), supply.sidebands
    if pole_pass_hz is None:
        yield unjudged(
            "The rotor bars are not judged: that takes the speed of an induction motor under load.",
            not_judged=("rotor",),
        )
    elif pole_pass_hz < lines.resolution_hz:
        yield unjudged(
            f"The rotor bars are not judged: at this slip, record {6 / pole_pass_hz:.2g} s or more.",
            not_judged=("rotor",),
        )
    if (peaks := _peaks(supply)).size == 0:
        return
    reach_hz = (
        SLIP_TOLERANCE * (pole_pass_hz or 0)
        + SPEED_TOLERANCE * 2 * supply.frequency_hz
        + lines.resolution_hz / 6
    )
    fitting = [
        peak for peak in peaks if pole_pass_hz and abs(lines.offsets_hz[peak] - pole_pass_hz) < reach_hz
    ]
    peak = max(fitting or peaks, key=lambda peak: lines.lower_db[peak])
    offset_hz, lower_db, upper_db = lines.offsets_hz[peak], lines.lower_db[peak], lines.upper_db[peak]
    seen = (
        f"The current has sidebands {offset_hz:.2f} Hz from the supply's {supply.frequency_hz:.1f} Hz, at "
        f"{lower_db:.0f} and {upper_db:.0f} dB."
    )
    if fitting:
        priority = next(priority for limit, priority in limits.ROTOR_BAR_DB if lower_db > limit)
        evidence = (
            f"{seen} That is twice the slip frequency, and counts from {limits.ROTOR_BAR_DB[-1][0]} dB. A "
            "load that "
            "swings at just this rate can look the same: the bars' sidebands move away from the supply as "
            "the load rises."
        )
        lines_hz = supply.frequency_hz + np.array([-offset_hz, offset_hz])
        yield sign(
            measurement.currents[0],
            "rotor_bar",
            priority,
            evidence,
            "sidebands",
            lines_hz,
            component="the motor",
        )
    elif pole_pass_hz is None or lower_db > upper_db + limits.LOPSIDED_DB:
        yield Doubt(
            f"{seen} They may come from broken bars or from a swinging load. Give the motor's true speed to "
            "1 rpm.",
            not_judged=("rotor",),
        )
    else:
        yield Remark(
            f"{seen} Broken bars would put them at {pole_pass_hz:.2f} Hz, so the load swings or the drive "
            "hunts."
        )


def _pole_pass_hz(measurement: Measurement, supply: Supply) -> float | None:
    """Twice the slip frequency. The motor is the point's shaft, or another one that fits its poles."""
    facts, rpm = measurement.recording.facts, measurement.rpm
    if not rpm:
        return None
    for order in (1, *(each.order for each in facts.frequencies if each.name == "1x")):
        pairs = (
            facts.poles / 2
            if facts.poles
            else int(60 * supply.frequency_hz / (order * rpm) + SPEED_TOLERANCE)
        )
        if 0 < (slip := 1 - pairs * order * rpm / (60 * supply.frequency_hz)) < MOST_SLIP:
            return 2 * slip * supply.frequency_hz
    return None


def _peaks(supply: Supply) -> np.ndarray:
    """The bins of the sidebands that count."""
    lines = supply.sidebands
    peaks = np.sort(tallest_peaks(lines.swell_db, np.median(lines.swell_db) + limits.SIDEBAND_DB))
    offsets_hz, lower_db = lines.offsets_hz[peaks], lines.lower_db[peaks]
    is_near = (offsets_hz > lines.resolution_hz) & (offsets_hz < 2 * MOST_SLIP * supply.frequency_hz)
    return peaks[
        is_near
        & (lower_db > limits.ROTOR_BAR_DB[-1][0])
        & (lines.swell_db[peaks] > lower_db + limits.SWELL_DB)
    ]
