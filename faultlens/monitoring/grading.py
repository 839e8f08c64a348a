"""How much a rise over the baseline matters. That it is real does not make it large."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from faultlens.monitoring.assessment import LARGE, NONE, SMALL, STEP, Deviation
from faultlens.monitoring.indicators import Indicator
from faultlens.monitoring.limits import (
    ALARM_DB,
    SIGNIFICANT_MM_S,
    SIGNIFICANT_SHARE,
    SMOOTH_G,
    STEP_DB,
    UNEXPLAINED_DB,
)
from faultlens.monitoring.observation import Sensor
from faultlens.units import conversion_factor


@dataclass(frozen=True)
class Rise:
    """Over what was expected, and how far a healthy reading scatters.

    `drift_db` is where it stood lately. Only a long baseline gives that.
    """

    db: float
    scatter_limit_db: float
    drift_db: float | None = None


def graded(sensor: Sensor, rises: Mapping[str, Rise], has_bearing_fault: bool) -> tuple[Deviation, ...]:
    """`rises` are by the name of their indicator."""
    limits_db = {
        name: _limit_db(Indicator.named(name), rise, has_bearing_fault) for name, rise in rises.items()
    }
    beyond = [Indicator.named(name) for name, rise in rises.items() if rise.db > limits_db[name]]
    roles = {each.trend.role for each in beyond}
    velocity = (
        rises.get(Indicator("vibration", sensor.axis, "velocity").name) if sensor.velocity_mm_s else None
    )

    def severity(indicator: Indicator) -> int:
        role, rise_db = indicator.trend.role, rises[indicator.name].db
        if role in ("pattern", "noise"):
            return SMALL
        if indicator.kind == "current":
            return _by_size(rise_db, ALARM_DB)
        to_g = 1 if indicator.feature == "acceleration" else conversion_factor(sensor.unit or "", "g")
        if role == "level" and (to_g or not velocity):
            if has_bearing_fault:  # two judges agree, which is as good as a second reading
                return STEP if rise_db >= ALARM_DB else SMALL
            is_low = bool(to_g and to_g * 10 ** (sensor.values_db[indicator.name] / 20) < SMOOTH_G)
            is_smooth = sensor.zone == "A" and "pattern" not in roles and (is_low or rise_db < STEP_DB)
            return SMALL if is_smooth else _by_size(rise_db, UNEXPLAINED_DB)
        if not velocity:  # a tone that has grown may still be a faint one
            return LARGE if rise_db >= STEP_DB and "level" in roles else SMALL
        return min(_by_size(rise_db, ALARM_DB), _of_velocity(sensor, velocity.db))

    severities = {each.name: severity(each) for each in beyond}
    return tuple(
        Deviation(name, round(rise.db, 3), round(limits_db[name], 3), severities.get(name, NONE))
        for name, rise in rises.items()
    )


def alarm_rise_db(sensor: Sensor, has_bearing_fault: bool) -> float:
    """The rise of the overall level that makes an alarm."""
    if has_bearing_fault or sensor.kind == "current":
        return ALARM_DB
    return STEP_DB if sensor.zone == "A" else UNEXPLAINED_DB


def _limit_db(indicator: Indicator, rise: Rise, has_bearing_fault: bool) -> float:
    """The weather moves a level slowly, and names no bearing. So then any rise that is real counts."""
    least_db = 0 if has_bearing_fault and rise.scatter_limit_db else indicator.trend.least_db
    if rise.drift_db is not None:
        least_db = min(least_db, rise.drift_db + rise.scatter_limit_db)
    return max(rise.scatter_limit_db, least_db)


def _by_size(rise_db: float, alarm_db: float) -> int:
    return STEP if rise_db >= STEP_DB else LARGE if rise_db >= alarm_db else SMALL


def _of_velocity(sensor: Sensor, rise_db: float) -> int:
    """It also bounds what the velocity's tones can mean."""
    assert sensor.velocity_mm_s
    warning_mm_s, _ = sensor.limits_mm_s or (math.inf, math.inf)
    change_mm_s = sensor.velocity_mm_s * (1 - 10 ** (-rise_db / 20))
    if change_mm_s < min(SIGNIFICANT_MM_S, SIGNIFICANT_SHARE * warning_mm_s):
        return NONE
    # The standard lets a machine run for ever in zones A and B.
    is_allowed = sensor.zone == "A" or (sensor.zone == "B" and rise_db < 2 * ALARM_DB)
    return SMALL if is_allowed else _by_size(rise_db, ALARM_DB)
