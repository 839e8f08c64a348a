"""Misalignment: a vibration at twice the shaft's speed, or at its speed along the shaft."""

from collections.abc import Iterator, Sequence

import numpy as np

from faultlens.inspection import limits
from faultlens.inspection.coverage import has_scale, signs_on
from faultlens.inspection.levels import cause, graded_axes, unclaimed
from faultlens.inspection.results import Sign
from faultlens.signals.mains import MAINS_HZ, MAINS_TOLERANCE
from faultlens.signals.measurement import MeasuredChannel, Measurement

AXIAL = "a"
ADVICE = (
    "A bent shaft or a cocked bearing can look the same. With misalignment, the phase turns by about 180 "
    "degrees across the coupling."
)
ELECTRICAL = " Twice the supply frequency lies here too: a line that stops as the power is cut is electrical."


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign]:
    radial_mm_s = max(
        (each.velocity_at(1) for each in measurement.vibration if each.channel.direction != AXIAL), default=0
    )
    for measured in graded_axes(measurement):
        if not has_scale(measurement) or signs_on(measured, earlier, "looseness"):
            continue
        orders = unclaimed(measured, np.array([2.0, 3.0, 4.0]))
        once, twice, thrice = (measured.velocity_at(order) for order in (1, 2, 3))
        is_electrical, is_near = _at_twice_the_supply(measured)
        has_2x = 2 in orders and not is_electrical and twice > thrice / 2
        if measured.channel.direction == AXIAL and once > max(radial_mm_s, twice):
            pattern = "The vibration runs along the shaft, at its speed (1x) and the first harmonics"
            yield from cause(measured, "misalignment", np.append(1, orders), pattern, ADVICE)
        elif has_2x:
            # Where 2x is this tall, the same force also makes 1x.
            orders = np.append(1, orders) if twice > limits.MISALIGNED_2X * once else orders
            pattern = (
                f"The vibration is at twice the shaft's speed (2x, {measured.rpm / 30:.1f} Hz) and the "
                "harmonics beside it"
            )
            yield from cause(measured, "misalignment", orders, pattern, ADVICE + ELECTRICAL * bool(is_near))


def _at_twice_the_supply(measured: MeasuredChannel) -> tuple[bool, bool]:
    """Whether the line near 2x is the supply's and not the shaft's, and whether it could be."""
    assert measured.velocity
    velocity, twice_hz = measured.velocity, measured.rpm / 30
    peak_hz = velocity.peak_hz(velocity.near(twice_hz * np.array([1, 1.015, 1.03])))
    supplies_hz = [measured.recording.supply_hz] if measured.recording.supply_hz else MAINS_HZ
    distance_hz = min(abs(peak_hz - 2 * hz) for hz in supplies_hz)
    is_near = distance_hz < MAINS_TOLERANCE * peak_hz + velocity.resolution_hz / 4
    own, peak = np.interp([twice_hz, peak_hz], velocity.frequencies_hz, velocity.amplitude)
    return is_near and own < peak / 2, is_near
