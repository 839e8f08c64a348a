"""An asset as a whole. It is as bad as the worst of its points and axes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Any

from faultlens.faults import RAISED, WORST_FIRST, Fault, Status, most_urgent_first, status_of
from faultlens.faults.fault import in_words
from faultlens.faults.words import REPAIR_WORDS
from faultlens.faults.zones import ZONES
from faultlens.monitoring.assessment import Stamp
from faultlens.monitoring.forecast import Forecast
from faultlens.monitoring.sensor_watch import SensorState
from faultlens.monitoring.troubles import Acknowledgement, Trouble

# The usual route, for a machine whose own rhythm is not known yet.
USUAL_INTERVAL = timedelta(days=31)
# A route is seldom walked on the very day.
GRACE, LEAST_GRACE = 0.5, timedelta(days=1)
# The time that a person may take over one machine's points.
ONE_VISIT = timedelta(hours=2)
# A plant's own clock may be this far ahead of UTC.
MOST_AHEAD = timedelta(hours=15)
UNNAMED_POINT = "The point without a name"


@dataclass(frozen=True)
class Asset:
    """`points` has the states of each point's sensors. Readings that name no point are under None.

    `interval` is how often it should be measured, and `listed` are the points that plant.yaml gives it.
    """

    name: str
    points: Mapping[str | None, Sequence[SensorState]]
    area: str | None = None
    readings: int = 0
    interval: timedelta | None = None
    acknowledgement: Acknowledgement | None = None
    listed: tuple[str, ...] = ()

    @cached_property
    def faults(self) -> tuple[Fault, ...]:
        by_level = sorted(self.states, key=lambda each: -(each[1].velocity_mm_s or 0))
        return most_urgent_first(
            replace(fault, point=point) for point, state in by_level for fault in self._faults_of(state)
        )

    @cached_property
    def status(self) -> Status:
        running = [state for _, state in self.states if not state.standstill]
        is_known = all(state.assessment.status != "learning" for state in running)
        return status_of(self.faults, is_known, self.is_running)

    @cached_property
    def is_running(self) -> bool:
        """At its latest visit."""
        return any(not state.standstill and _together(state.latest, self.latest) for _, state in self.states)

    @cached_property
    def latest(self) -> Stamp:
        return max((state.latest for _, state in self.states), key=lambda each: each.time or datetime.min)

    @cached_property
    def worst(self) -> SensorState:
        """The sensor that decides the status; of several, the one that has done so longest."""

        def rank(state: SensorState) -> tuple[int, datetime]:
            own = status_of(self._faults_of(state), state.assessment.status == "ok", not state.standstill)
            return -1 if own == self.status else WORST_FIRST.index(own), state.since.time or datetime.min

        return min((state for _, state in self.states), key=rank)

    @property
    def since(self) -> Stamp:
        is_its_own = self.worst.assessment.status == self.status
        return self.worst.since if is_its_own else self.worst.latest

    @property
    def onset(self) -> Stamp | None:
        """The reading with which its present trouble began."""
        began = (
            state.episode for _, state in self.states if state.episode and state.assessment.status in RAISED
        )
        return min(began, key=lambda each: each.time or datetime.min, default=None)

    @property
    def headline(self) -> str:
        return (
            f"stopped, after {self.status}" if self.status in RAISED and not self.is_running else self.status
        )

    @property
    def remarks(self) -> tuple[str, ...]:
        said = list(self.worst.standstill if self.status == "stopped" else self.worst.assessment.remarks)
        for point, state in self.states:
            # A point that was mended is seldom the worst one, and its repair is still news.
            outcome = REPAIR_WORDS.get(state.assessment.repair or "")
            if outcome and outcome not in said:
                said.append(f"{_place(point, state) or UNNAMED_POINT}: {outcome}")
        if self.awaits_check:
            said.insert(0, "A repair was recorded. Measure it again to check the repair.")
        if self.latest.time and self.latest.time > latest_possible():
            said.append(f"A reading is dated {self.latest}, which lies in the future. Correct its time.")
        for point, state in self.states:
            place = _place(point, state) or UNNAMED_POINT
            if self.listed and point not in self.listed:
                said.append(f"{place} is not in plant.yaml. Rename it, or retire it.")
            elif self._is_late(state, self.latest.time):
                said.append(f"{place} was last measured on {state.latest}. Measure it, or retire it.")
            elif self._is_long_silent(state):
                said.append(
                    f"{place} has shown no running machine since {state.judged}. Check its sensor, or "
                    "measure it while it runs. If the machine is at rest, give its speed as 0 rpm."
                )
        if never := [each for each in self.listed if each not in self.points]:
            said.append(f"Never measured: {', '.join(never)}.")
        return tuple(said)

    @property
    def awaits_check(self) -> bool:
        """It was repaired after the reading that raises it."""
        return self.status in RAISED and self.worst.awaits_check

    @cached_property
    def troubles(self) -> dict[str, Trouble]:
        """Of each sensor that is raised."""
        faults = ((point, state, list(self._faults_of(state))) for point, state in self.states)
        return {
            _place(point, state): Trouble.of(state, own)
            for point, state, own in faults
            if status_of(own) in RAISED
        }

    def has_news(self, known: Mapping[str, Trouble], is_worse: Callable[[Trouble, Trouble], bool]) -> bool:
        """Whether a trouble has begun since these were `known`, or `is_worse` than then."""
        return any(
            place not in known or now.began_after(known[place]) or is_worse(now, known[place])
            for place, now in self.troubles.items()
        )

    @cached_property
    def acknowledged(self) -> Acknowledgement | None:
        """None again once it has got worse."""
        seen = self.acknowledgement
        return (
            seen
            if seen and self.troubles and not self.has_news(seen.troubles, Trouble.is_worse_than)
            else None
        )

    @property
    def forecast(self) -> Forecast | None:
        found = (state.assessment.forecast for _, state in self.states)
        return min(filter(None, found), key=lambda each: each.time, default=None)

    @property
    def due(self) -> datetime | None:
        """When the next reading of one of its points should come."""
        times = (state.latest.time + self._interval(state) for _, state in self.states if state.latest.time)
        return min(times, default=None)

    @property
    def is_overdue(self) -> bool:
        now = latest_possible() - MOST_AHEAD
        return any(self._is_late(state, now) or self._is_long_silent(state) for _, state in self.states)

    @property
    def summary(self) -> str:
        """For a message."""
        state = f"{self.name}: {self.status} since {self.since}"
        now = "" if self.headline == self.status else ", now stopped"
        told = (f"{state}{now}.", *in_words(self.faults), *self.remarks, self.forecast)
        return "\n".join(str(each) for each in told if each)

    @property
    def velocity_mm_s(self) -> float | None:
        return max((state.velocity_mm_s or 0 for _, state in self.states), default=0) or None

    @property
    def zone(self) -> str | None:
        return max((state.zone for _, state in self.states if state.zone), default=None)

    @property
    def urgency(self) -> tuple[Any, ...]:
        """The least is the worst."""
        rise_db = max((each.rise_db for each in self.worst.assessment.moved), default=0) * bool(self.faults)
        zone = next((place for place, each in enumerate(ZONES) if each == self.zone), 0)
        return (
            WORST_FIRST.index(self.status),
            bool(self.acknowledged),
            not self.faults,
            not (self.faults or self.is_overdue),
            -zone,
            -rise_db,
            -(self.velocity_mm_s or 0),
            self.name,
        )

    def to_dict(self) -> dict[str, Any]:
        seen = self.acknowledged
        return {
            "asset": self.name,
            "area": self.area,
            "status": self.status,
            "headline": self.headline,
            "running": self.is_running,
            "faults": [fault.to_dict() for fault in self.faults],
            "remarks": list(self.remarks),
            "velocity_mm_s": self.velocity_mm_s,
            "zone": self.zone,
            "since": _iso(self.since),
            "onset": self.onset and _iso(self.onset),
            "time": _iso(self.latest),
            "readings": self.readings,
            "trend": self._trended.direction,
            "recent": list(self._trended.recent),
            "forecast": self.forecast and self.forecast.to_dict(),
            "due": self.due and self.due.isoformat(),
            "overdue": self.is_overdue,
            "awaits_check": self.awaits_check,
            "acknowledged": seen and {"time": seen.time.isoformat(), "note": seen.note},
        }

    def point_lines(self) -> list[dict[str, Any]]:
        """The state of each point and axis, for JSON."""
        return [
            {
                "point": point,
                "axis": state.axis,
                "status": status_of(
                    self._faults_of(state), state.assessment.status == "ok", not state.standstill
                ),
                "judges": state.assessment.judges,
                "remarks": list(state.standstill or state.assessment.remarks),
                "velocity_mm_s": state.velocity_mm_s,
                "zone": state.zone,
                "trend": state.direction,
                "forecast": state.assessment.forecast and state.assessment.forecast.to_dict(),
                "reading": state.judged.id,
                "time": _iso(state.latest),
            }
            for point, state in self.states
        ]

    @cached_property
    def states(self) -> list[tuple[str | None, SensorState]]:
        return [(point, state) for point, states in self.points.items() for state in states]

    @property
    def _trended(self) -> SensorState:
        """The sensor whose trend stands for the asset."""
        states = (state for _, state in self.states)
        return self.worst if self.faults else max(states, key=lambda state: state.velocity_mm_s or 0)

    def _interval(self, state: SensorState) -> timedelta:
        return self.interval or state.interval or USUAL_INTERVAL

    def _is_late(self, state: SensorState, now: datetime | None) -> bool:
        interval = self._interval(state)
        return bool(
            now
            and state.latest.time
            and now - state.latest.time > interval + max(GRACE * interval, LEAST_GRACE)
        )

    def _is_long_silent(self, state: SensorState) -> bool:
        """A dead sensor looks like a stop, and must not pass for a measurement month after month."""
        if not (state.may_be_dead and state.judged.time and state.latest.time):
            return False
        return state.latest.time - state.judged.time > (1 + GRACE) * max(
            self._interval(state), USUAL_INTERVAL
        )

    def _faults_of(self, state: SensorState) -> Iterator[Fault]:
        yield from state.assessment.faults
        others = (other for _, other in self.states if not other.standstill)
        if state.may_be_dead and any(_together(state.latest, other.latest) for other in others):
            evidence = f"{state.standstill[0]} Other sensors show that the machine ran at that time."
            yield Fault("sensor", "the sensor", "plan", evidence, "baseline", state.axis)


def latest_possible() -> datetime:
    """The latest time that a clock can show now."""
    return datetime.now(UTC).replace(tzinfo=None, microsecond=0) + MOST_AHEAD


def _place(point: str | None, state: SensorState) -> str:
    return f"{point or 'Axis'} ({state.axis})" if state.axis else point or ""


def _together(one: Stamp, other: Stamp) -> bool:
    return abs(one.time - other.time) <= ONE_VISIT if one.time and other.time else one == other


def _iso(stamp: Stamp) -> str | None:
    return stamp.time.isoformat() if stamp.time else None
