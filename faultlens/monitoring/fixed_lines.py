"""A line that stays in place when the speed changes belongs to no rotating part."""

from dataclasses import dataclass, field

from faultlens.faults import BEARING_FAULTS, Fault
from faultlens.faults.words import title
from faultlens.monitoring.limits import OTHER_SPEED, SAME_LINE, SAME_ORDER

REMEMBERED = 30


@dataclass
class FixedLines:
    """`seen` has the speed of recent readings, each with the rates at which its impacts repeated."""

    seen: list[tuple[float, tuple[float, ...]]] = field(default_factory=list)

    def sift(
        self, faults: list[Fault], rpm: float | None, impacts_hz: dict[str, float]
    ) -> tuple[list[Fault], list[str]]:
        """Gives the faults that stand, and why the others do not. An urgent one always stands."""
        if not rpm or not impacts_hz:
            return faults, []
        kept, remarks = [], []
        for fault in faults:
            hz = (
                impacts_hz.get(fault.name)
                if fault.name in BEARING_FAULTS and fault.priority != "urgent"
                else None
            )
            if hz and (other_rpm := self._speed_with(hz, rpm)):
                remarks.append(
                    f"Impacts at {hz:.1f} Hz look like this fault: {title(fault.name).lower()}. "
                    f"But they had the same frequency at {other_rpm:.0f} rpm, so they come from the supply "
                    "or from another machine."
                )
            else:
                kept.append(fault)
        self.seen = [*self.seen, (rpm, tuple(impacts_hz.values()))][-REMEMBERED:]
        return kept, remarks

    def _speed_with(self, hz: float, rpm: float) -> float | None:
        """None if the same order showed at another speed too: then the equal frequency is chance."""
        others = [
            (speed, line)
            for speed, lines in self.seen
            if abs(speed / rpm - 1) > OTHER_SPEED
            for line in lines
        ]
        if any(abs(line / speed / (hz / rpm) - 1) < SAME_ORDER for speed, line in others):
            return None
        return next((speed for speed, line in others if abs(line / hz - 1) < SAME_LINE), None)
