"""How large things are: which axes have a high velocity, how much of it some lines make up, and impacts."""

from collections.abc import Iterator

import numpy as np

from faultlens.faults import Priority
from faultlens.faults.words import WHOLE_MACHINE
from faultlens.faults.zones import ZONE_PRIORITIES, limits_for
from faultlens.inspection import limits
from faultlens.inspection.results import Sign, sign
from faultlens.plant.machine import ONLY_SHAFT
from faultlens.signals.impacts import impact_peak
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.units import conversion_factor


def graded_axes(measurement: Measurement) -> list[MeasuredChannel]:
    """Those with a known level, the loudest first."""
    known = [each for each in measurement.vibration if each.velocity_mm_s]
    return sorted(known, key=lambda each: -(each.velocity_mm_s or 0))


def is_notable(measured: MeasuredChannel, velocity_mm_s: float) -> bool:
    """Too much for a pattern that a sound machine does not have, though it may be within the limits."""
    return velocity_mm_s > max(limits_for(measured.recording.facts).borders_mm_s[0], limits.NOTABLE_MM_S)


def priority_of(measured: MeasuredChannel, velocity_mm_s: float | None) -> Priority | None:
    return ZONE_PRIORITIES.get(limits_for(measured.recording.facts).zone(velocity_mm_s))


def impacts_g(measured: MeasuredChannel, band: int = -2) -> float | None:
    """The peak of the impacts in this band and above; by default, a high one. It needs an acceleration."""
    assert measured.lines
    to_g = conversion_factor(measured.channel.unit or "", "g")
    return to_g and to_g * impact_peak(measured.steady, measured.lines.bands.edges_hz[band, 0], measured.rpm)


def is_severe(measured: MeasuredChannel, peak_g: float | None) -> bool:
    return peak_g is not None and peak_g > limits.at_speed(limits.SEVERE_G, measured.rpm)


def own_shaft(measured: MeasuredChannel) -> str:
    shaft = measured.recording.facts.shaft
    return f"shaft {shaft}" if shaft and shaft != ONLY_SHAFT else WHOLE_MACHINE


def unclaimed(measured: MeasuredChannel, orders: np.ndarray) -> np.ndarray:
    """These orders, without those at which the machine has vanes, teeth, a belt or another shaft."""
    others = [
        each.order
        for each in measured.recording.facts.frequencies
        if each.name in ("1x", "belt", "vane pass", "gear mesh")
    ]
    others = [order for order in others if order != 1]
    return orders[(np.abs(np.divide.outer(orders, others) - 1) > 0.01).all(axis=1)]


def cause(
    measured: MeasuredChannel, name: str, orders: np.ndarray, pattern: str, advice: str, component: str = ""
) -> Iterator[Sign]:
    """A sign, if the lines at these orders are a main cause of the velocity, or too high by themselves."""
    total_mm_s = measured.velocity_mm_s or 0
    own_mm_s = min(measured.velocity_at(orders), total_mm_s)
    priority = priority_of(measured, total_mm_s if own_mm_s >= limits.MAIN_SHARE * total_mm_s else own_mm_s)
    # Every rotor has some 1x, so that alone is no odd pattern.
    odd_mm_s = own_mm_s if name == "looseness" else measured.velocity_at(orders[orders != 1])
    if (
        not priority
        and name != "imbalance"
        and own_mm_s >= limits.MAIN_SHARE * total_mm_s
        and is_notable(measured, odd_mm_s)
    ):
        priority = "watch"
    if priority:
        level = limits_for(measured.recording.facts).describe(total_mm_s)
        yield sign(
            measured,
            name,
            priority,
            f"{pattern}: {own_mm_s:.3g} mm/s. {level} {advice}",
            "spectrum",
            orders * measured.rpm / 60,
            component=component or own_shaft(measured),
            velocity_mm_s=own_mm_s,
        )
