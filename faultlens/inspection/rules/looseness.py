"""Looseness: a long row of the shaft's harmonics, often with half orders between them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from faultlens.inspection import limits
from faultlens.inspection.coverage import has_scale
from faultlens.inspection.knocks import knock_of
from faultlens.inspection.levels import cause, graded_axes, unclaimed
from faultlens.inspection.results import Sign
from faultlens.signals.measurement import Measurement

ORDERS = np.arange(1, 21) / 2
ADVICE = (
    "A rotor that rubs can look the same. With looseness, the level and the phase jump from one side of the "
    "loose joint to the other."
)


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign]:
    for measured in graded_axes(measurement):
        if not (measured.lines and has_scale(measurement)):
            continue
        orders = unclaimed(measured, ORDERS)
        orders = orders[(measured.lines.tones.tops(orders)[0] > limits.LINE_DB) & (orders != 1)]
        levels = np.array([measured.velocity_at(order) for order in orders])
        orders = orders[levels > limits.LOOSE_SHARE * levels.max(initial=0)]
        if np.count_nonzero(orders != 2) < limits.LOOSE_LINES:
            continue
        # Loose parts let a normal imbalance shake them. Far more than that is an imbalance of its own.
        if measured.velocity_at(1) < limits.LOOSE_1X * measured.velocity_at(orders):
            orders = np.sort(np.append(orders, 1))
        halves = ", with half orders between them" * bool((orders % 1).any())
        pattern = f"The vibration is in {len(orders)} lines up to {orders[-1]:g} x shaft speed{halves}"
        for sign in cause(measured, "looseness", orders, pattern, ADVICE):
            # Parts that knock wear fast, whatever the level.
            is_knocking = sign.fault.priority == "watch" and knock_of(measured)
            yield replace(sign, fault=replace(sign.fault, priority="plan")) if is_knocking else sign
