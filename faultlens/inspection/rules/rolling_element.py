"""A damaged ball or roller whose impacts keep no steady rhythm."""

from collections.abc import Iterator, Sequence

from faultlens.inspection.bearing_words import (
    BURSTS,
    MARKED_HARMONICS,
    ORDER_NAMES,
    component,
    rate,
    unblamed,
)
from faultlens.inspection.results import Sign, sign
from faultlens.signals.measurement import Measurement


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign]:
    for measured, impacts in unblamed(measurement, earlier):
        if not measured.may_be_a_ball:
            continue
        for name, order in measured.erratic.ball_orders.items():
            if abs(order - round(order)) > 0.005 * order:
                evidence = (
                    f"For some revolutions at a time, impacts repeat at {rate(order, impacts.rpm)}; "
                    f"{ORDER_NAMES['ball']} is {impacts.recording.bearings[name].strikes['ball']:.3f}."
                )
                lines_hz = order * impacts.rpm / 60 * MARKED_HARMONICS
                yield sign(
                    measured, "ball", "watch", evidence, "envelope", lines_hz, component=component(name)
                )
                break
        else:
            if measured.erratic.has_bursts:
                yield sign(measured, "ball", "watch", BURSTS, "waveform", component="bearing")
