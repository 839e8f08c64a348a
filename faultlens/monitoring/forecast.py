"""When a rising level will reach its alarm limit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import numpy as np

from faultlens.monitoring.limits import (
    CHANGE_OF_PACE,
    FORECAST_WINDOWS,
    LEAST_RISE_DB,
    MOST_REACH,
    SPEEDING_UP,
)

LATEST = 10
LEAST_SCATTER_DB = 0.1
Z_80 = 1.2816


@dataclass(frozen=True)
class Forecast:
    """The trend reaches the `limit` at `time`. Four times in five, the level does between the other two."""

    time: datetime
    earliest: datetime
    latest: datetime
    measure: str
    limit: float
    unit: str | None

    def __str__(self) -> str:
        form = "%Y-%m-%d" if (self.latest - self.earliest).days >= 7 else "%Y-%m-%d %H:%M"
        limit = " ".join(filter(None, (f"{self.limit:.3g}", self.unit)))
        return (
            f"At this pace, the {self.measure} reaches its alarm limit of {limit} about "
            f"{self.time:{form}}. It can come much sooner: the 80% interval is "
            f"{self.earliest:{form}} to {self.latest:{form}}."
        )

    def to_dict(self) -> dict[str, Any]:
        times = {
            name: getattr(self, name).isoformat(timespec="seconds") for name in ("time", "earliest", "latest")
        }
        return times | {
            "measure": self.measure,
            "limit": float(f"{self.limit:.4g}"),
            "unit": self.unit,
            "text": str(self),
        }


@dataclass(frozen=True)
class Line:
    """A straight line through levels in decibels, which is an exponential through the levels themselves."""

    gap_db: float
    db_per_s: float
    span_s: float
    scatter_db: float
    sureness: float

    @classmethod
    def through(cls, seconds: np.ndarray, gaps_db: np.ndarray) -> "Line":
        """`sureness` is the slope in its own standard errors."""
        offsets = seconds - seconds.mean()
        spread = float(offsets @ offsets) or math.inf
        slope = float(offsets @ gaps_db) / spread
        fitted = gaps_db.mean() + slope * offsets
        scatter_db = max(math.sqrt(np.sum((gaps_db - fitted) ** 2) / (len(seconds) - 2)), LEAST_SCATTER_DB)
        sureness = slope * math.sqrt(spread) / scatter_db if slope else 0
        return cls(float(fitted[-1]), slope, float(np.ptp(seconds)), scatter_db, sureness)


def forecast(
    gaps_db: Sequence[tuple[datetime, float]], measure: str, limit: float, unit: str | None
) -> Forecast | None:
    """`gaps_db` are the readings over the limit, so they are negative. None where there is no trend."""
    if len(gaps_db) < min(FORECAST_WINDOWS):
        return None
    now, levels_db = gaps_db[-1][0], np.array([gap for _, gap in gaps_db])
    # A level that is within its own past has no trend that matters.
    older_db = levels_db[: len(levels_db) // 2]
    least_db = np.quantile(older_db, 0.9) + LEAST_RISE_DB
    if not least_db < levels_db[-1] < 0:
        return None
    seconds = np.array([(time - now).total_seconds() for time, _ in gaps_db])
    lines = (Line.through(seconds[-count:], levels_db[-count:]) for count in FORECAST_WINDOWS)
    # A window that is longer than the history needs what the next shorter one does.
    needs = [needed for count, needed in FORECAST_WINDOWS.items() if count <= len(seconds)]
    sure = [each for each, needed in zip(lines, [*needs, needs[-1]], strict=False) if each.sureness >= needed]
    if not sure or Line.through(seconds[-LATEST:], levels_db[-LATEST:]).sureness < 1:
        return None
    line = max(sure, key=lambda each: each.sureness)
    left_db = max(-(line.gap_db + levels_db[-1]) / 2, line.scatter_db)
    if (left_s := left_db / line.db_per_s) > MOST_REACH * line.span_s:
        return None
    # Errors of the slope, of the level, and of the belief that damage keeps its pace. All scale the time.
    error = math.hypot(1 / line.sureness, line.scatter_db / left_db, CHANGE_OF_PACE)
    shifts = (0, SPEEDING_UP - Z_80 * error, SPEEDING_UP + Z_80 * error)
    times = (now + timedelta(seconds=round(left_s * math.exp(each))) for each in shifts)
    return Forecast(*times, measure, limit, unit)  # type: ignore[arg-type,call-arg]
