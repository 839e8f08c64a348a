"""Overall levels against readings that were taken in another way, or that are too few for a baseline.

So another speed, load, rate or meter does not wipe a point's past, and a repair has something to meet.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from faultlens.monitoring.baseline import Baseline, Condition
from faultlens.monitoring.grading import Rise
from faultlens.monitoring.indicators import Indicator
from faultlens.monitoring.limits import (
    FEW_READINGS_DB,
    FEWEST_READINGS,
    INSTRUMENTS_DB,
    LEAST_RECORDINGS,
    NEAR,
    OTHER_AXIS_DB,
    RESONANCE_DB,
)
from faultlens.monitoring.observation import Sensor
from faultlens.units import conversion_factor


@dataclass(frozen=True)
class Recalled:
    """It `is_close` if enough readings were taken at about this speed and load."""

    rises: dict[str, Rise]
    is_close: bool


def recall(
    sensor: Sensor, condition: Condition, baselines: Iterable[Baseline], allowance_db: float = 0
) -> Recalled:
    """Each rise is counted from the most that a healthy machine would give here."""
    baselines, rises, is_close = list(baselines), {}, False
    for name, value_db in sensor.values_db.items():
        indicator = Indicator.named(name)
        if not indicator.is_overall:
            continue
        known = np.array(
            [each for one in baselines for each in _carried_over(one, indicator, sensor, condition)]
        )
        if len(known) < FEWEST_READINGS:
            continue
        doubts_db, levels_db, is_near = known.T
        best = doubts_db <= np.sort(doubts_db)[FEWEST_READINGS - 1] + 1
        highest_db = (levels_db + doubts_db)[best]
        if (
            len(highest_db) < LEAST_RECORDINGS
        ):  # a fault that grows from the start must not lift its own limit
            rises[name] = Rise(
                value_db - float(highest_db[:FEWEST_READINGS].max()) - allowance_db,
                FEW_READINGS_DB - allowance_db,
            )
        else:
            rises[name] = Rise(value_db - float(np.quantile(highest_db, 0.9)) - allowance_db, 0)
        is_close |= is_near.sum() >= LEAST_RECORDINGS
    return Recalled(rises, bool(is_close))


def _carried_over(
    baseline: Baseline, indicator: Indicator, sensor: Sensor, now: Condition
) -> Iterable[tuple[float, float, bool]]:
    """For each reading: how much more a healthy machine may give now, its level, and whether it is near."""
    is_in_its_unit = indicator.feature in ("std", "rms")
    factor = conversion_factor(baseline.unit or "", sensor.unit or "") if is_in_its_unit else 1
    name = indicator.name if indicator.name in baseline.names else replace(indicator, phase=None).name
    if name not in baseline.names or not factor:
        return
    place, meter_db = baseline.names.index(name), INSTRUMENTS_DB * (baseline.setup != sensor.setup)
    meter_db += OTHER_AXIS_DB * (name != indicator.name)
    if is_in_its_unit and sensor.rate_hz > (1 + NEAR) * baseline.rate_hz:
        meter_db += RESONANCE_DB + 10 * math.log10(sensor.rate_hz / max(baseline.rate_hz, 1))
    for sample in baseline.members:
        then = sample.condition
        faster = math.log(now.rpm / then.rpm) if now.rpm and then.rpm else 0
        loads = [load for load in (now.load, then.load) if load is not None]
        is_near = abs(faster) <= NEAR and (len(loads) < 2 or np.ptp(loads) <= NEAR * max(map(abs, loads)))
        # A current follows its load by no law that is known here. Hiss is no machine at all.
        if (sensor.featureless or not sample.featureless) and (is_near or indicator.kind != "current"):
            # Forces grow with the square of the speed.
            doubt_db = meter_db + RESONANCE_DB * (not is_near) + 40 * max(faster, 0) / math.log(10)
            yield doubt_db, sample.values_db[place] + 20 * math.log10(factor), is_near
