"""Where a sensor's level is heading, and how often it is read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median
from typing import Literal

from faultlens.monitoring.assessment import Deviation
from faultlens.monitoring.forecast import Forecast, forecast
from faultlens.monitoring.grading import alarm_rise_db
from faultlens.monitoring.limits import NOTICEABLE_DB
from faultlens.monitoring.observation import Sensor

Direction = Literal["rising", "steady", "falling"]

KEPT = 120
SHOWN = 12
# A route takes a machine's points within minutes of each other.
SAME_VISIT = timedelta(minutes=30)


@dataclass(frozen=True)
class Level:
    """`rise_db` is the overall level over its baseline, so a change of speed or load is taken out of it."""

    time: datetime | None
    velocity_mm_s: float | None
    overall: float
    unit: str | None
    rise_db: float | None


@dataclass
class Trend:
    levels: list[Level] = field(default_factory=list)

    def add(self, time: datetime | None, sensor: Sensor, deviations: tuple[Deviation, ...]) -> None:
        """`deviations` are from a whole baseline."""
        rise_db = next((each.rise_db for each in deviations if each.indicator.trend.role == "level"), None)
        self.levels = [*self.levels, Level(time, sensor.velocity_mm_s, *sensor.overall, rise_db)][-KEPT:]

    @property
    def recent(self) -> tuple[float, ...]:
        """The velocity, unless the overall level has risen more. A worn bearing shows in that alone."""
        shown = self.levels[-SHOWN:]
        velocity = [each.velocity_mm_s for each in shown if each.velocity_mm_s]
        overall = [each.overall for each in shown if each.unit == shown[-1].unit]
        is_in_overall = _change_db(overall) > max(_change_db(velocity), NOTICEABLE_DB)
        return tuple(float(f"{each:.3g}") for each in (overall if is_in_overall else velocity or overall))

    @property
    def direction(self) -> Direction | None:
        if len(recent := self.recent) < 3:
            return None
        change_db = _change_db(recent)
        return (
            "rising" if change_db > NOTICEABLE_DB else "falling" if change_db < -NOTICEABLE_DB else "steady"
        )

    @property
    def interval(self) -> timedelta | None:
        """The usual time between visits."""
        times = [each.time for each in self.levels[-SHOWN:] if each.time]
        gaps = sorted(later - earlier for earlier, later in pairwise(times))
        gaps = [gap for gap in gaps if gap > SAME_VISIT] or (gaps if len(gaps) > SHOWN / 2 else [])
        return gaps[len(gaps) // 2] if len(gaps) > 1 else None

    def forecast(self, sensor: Sensor, has_bearing_fault: bool, is_in_alarm: bool) -> Forecast | None:
        """For the alarm limit that comes first. The baseline's is left out once that `is_in_alarm`."""
        dated, found = [each for each in self.levels if each.time], []
        if sensor.limits_mm_s and sensor.velocity_mm_s:
            alarm = sensor.limits_mm_s[1]
            gaps_db = [
                (each.time, 20 * math.log10(each.velocity_mm_s / alarm))
                for each in dated
                if each.velocity_mm_s
            ]
            found.append(forecast(gaps_db, "velocity RMS", alarm, "mm/s"))  # type: ignore[arg-type]
        if (
            not is_in_alarm
            and dated
            and dated[-1] is self.levels[-1]
            and (rise_db := dated[-1].rise_db) is not None
        ):
            alarm_db = alarm_rise_db(sensor, has_bearing_fault)
            level, unit = sensor.overall
            alarm = level * 10 ** ((alarm_db - rise_db) / 20)
            gaps_db = [(each.time, each.rise_db - alarm_db) for each in dated if each.rise_db is not None]
            found.append(forecast(gaps_db, "overall level", alarm, unit))  # type: ignore[arg-type]
        return min(filter(None, found), key=lambda each: each.time, default=None)


def _change_db(levels: Sequence[float]) -> float:
    """The last level against the five before it."""
    return 20 * math.log10(levels[-1] / median(levels[-6:-1])) if len(levels) > 1 else 0
