"""How bad a raised sensor is at one time, to tell later whether that is news."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from faultlens.faults import Fault, Priority, most_urgent_first
from faultlens.faults.fault import PRIORITIES
from faultlens.monitoring.assessment import Stamp
from faultlens.monitoring.limits import CALM_TIME, NOTICEABLE_DB
from faultlens.monitoring.sensor_watch import SensorState


@dataclass(frozen=True)
class Trouble:
    latest: Stamp
    since: Stamp
    episode: Stamp
    priorities: dict[str, Priority]
    levels_db: dict[str, float]

    @classmethod
    def of(cls, state: SensorState, faults: Iterable[Fault]) -> "Trouble":
        raising = (each for each in reversed(most_urgent_first(faults)) if each.priority != "watch")
        velocity_db = state.velocity_mm_s and 20 * math.log10(state.velocity_mm_s)
        levels_db = {"level": state.level_db, "velocity": velocity_db}
        known = {name: value for name, value in levels_db.items() if value is not None}
        shown = state.judged if state.assessment.faults else state.latest
        return cls(
            shown, state.since, state.episode or shown, {each.name: each.priority for each in raising}, known
        )

    @property
    def rank(self) -> int:
        """The least is the worst."""
        return min(map(PRIORITIES.index, self.priorities.values()))

    def began_after(self, before: "Trouble") -> bool:
        if self.episode.time and before.latest.time:
            return self.episode.time > before.latest.time
        return self.episode != before.episode

    def is_more_urgent_than(self, before: "Trouble") -> bool:
        """Also if it has risen to an alarm again, after a long time as a warning."""
        gap = self.since.time - before.latest.time if self.since.time and before.latest.time else None
        return self.rank < before.rank or bool(self.rank == 0 and gap and gap > CALM_TIME)

    def is_worse_than(self, before: "Trouble") -> bool:
        """It has a new fault, a more urgent one, or a quarter more vibration."""
        known = (before.priorities.get(name, "watch") for name in self.priorities)
        ranks = zip(*(map(PRIORITIES.index, each) for each in (self.priorities.values(), known)), strict=True)
        rises_db = (value - before.levels_db.get(name, value) for name, value in self.levels_db.items())
        return any(now < then for now, then in ranks) or max(rises_db, default=0) > NOTICEABLE_DB


@dataclass(frozen=True)
class Acknowledgement:
    """A person has seen these `troubles`."""

    time: datetime
    note: str
    troubles: dict[str, Trouble]
