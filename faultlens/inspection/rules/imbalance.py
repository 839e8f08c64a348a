"""Imbalance: a radial vibration at a shaft's own speed."""

from collections.abc import Iterator, Sequence

import numpy as np

from faultlens.inspection.coverage import has_scale, signs_on
from faultlens.inspection.levels import cause, graded_axes
from faultlens.inspection.results import Sign
from faultlens.signals.measurement import Measurement

ADVICE = (
    "A bent shaft, a soft foot or a resonance can look the same. With imbalance, the horizontal and the "
    "vertical phase differ by about 90 degrees, and the level falls smoothly in a coast-down."
)
WITHOUT_AXIS = " If the sensor points along the shaft, misalignment is more likely: state the axis."


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign]:
    others = {
        each.order: each.component for each in measurement.recording.facts.frequencies if each.name == "1x"
    }
    # A misaligned shaft also shakes at its own speed, though less than at the lines that name it.
    misaligned_mm_s = max(
        (each.velocity_mm_s for each in earlier if each.fault.name == "misalignment"), default=0
    )
    for measured in graded_axes(measurement):
        if not has_scale(measurement):
            continue
        taken_hz = [
            hz for each in signs_on(measured, earlier, "looseness", "misalignment") for hz in each.lines_hz
        ]
        for order, shaft in (others | {1: ""}).items():
            hz = order * measured.rpm / 60
            if order == 1 and (np.isclose(taken_hz, hz).any() or measured.velocity_at(1) < misaligned_mm_s):
                continue
            if order == 1 or abs(order - 1) > 0.03:
                pattern = f"The vibration is at the shaft's own speed (1x, {hz:.1f} Hz)"
                advice = ADVICE + WITHOUT_AXIS * (order == 1 and not measured.channel.direction)
                yield from cause(
                    measured, "imbalance", np.array([order]), pattern, advice, shaft and f"shaft {shaft}"
                )
