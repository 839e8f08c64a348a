"""Which fault a rise over the baseline points to."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from faultlens.faults.words import title
from faultlens.monitoring.assessment import Deviation
from faultlens.monitoring.indicators import IMPACTS, UNKNOWN, Cause
from faultlens.monitoring.limits import LEAST_DB
from faultlens.signals.windows import LINE_TOLERANCE

Sign = TypeVar("Sign")


@dataclass(frozen=True)
class Signs:
    """Of one reading: what has `moved`, the rules' bearing fault, and a family that fits no fault."""

    moved: tuple[Deviation, ...]
    bearing: Cause | None
    odd_order: float | None


def likely_cause(recent: Sequence[Signs]) -> Cause:
    """Of several readings, each sign must show in two."""

    def repeated(signs: Iterable[Sign | None]) -> Sign | None:
        counts = Counter(filter(None, signs))
        return next((sign for sign, count in counts.items() if count >= min(len(recent), 2)), None)

    if bearing := repeated(each.bearing for each in recent):
        return bearing
    # Lines that rise but do not pass the rules may be another source's.
    if fault := repeated(_risen_lines(each.moved) for each in recent):
        return Cause(None, f"what may be the start of this fault: {title(fault).lower()}")
    cause = repeated(_other_cause(each.moved) for each in recent) or UNKNOWN
    # A gearbox has such a family from new, so it does not outweigh a tone that has risen.
    orders = [each.odd_order for each in recent if each.odd_order]
    if cause in (UNKNOWN, IMPACTS) and len(orders) > 1 and abs(orders[-1] / orders[-2] - 1) < LINE_TOLERANCE:
        return Cause(None, f"impacts at {orders[-1]:.2f} x shaft speed, as from a damaged bearing")
    return cause


def _risen_lines(moved: tuple[Deviation, ...]) -> str | None:
    lines = [each for each in moved if each.indicator.fault]
    return max(lines, key=lambda each: each.rise_db).indicator.fault if lines else None


def _other_cause(moved: tuple[Deviation, ...]) -> Cause | None:
    """A tone that has only risen with the noise around it says nothing of its own."""
    broadband = [each.rise_db for each in moved if each.indicator.feature == "spectrum_area"]
    least_db = max(broadband) + LEAST_DB if broadband else 0
    telling = [
        each
        for each in moved
        if each.indicator.trend.suggests
        and (each.rise_db > least_db or not each.indicator.feature.startswith("amplitude"))
    ]
    return max(telling, key=lambda each: each.rise_db).indicator.trend.suggests if telling else None
