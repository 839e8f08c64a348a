"""One sensor over time: one axis of vibration, or the phases of a current."""

import math
from dataclasses import dataclass, field, replace
from datetime import timedelta

from faultlens.faults import BEARING_FAULTS, RAISED, WORST_FIRST, Fault, most_urgent_first, status_of
from faultlens.faults.words import INCONCLUSIVE, title
from faultlens.faults.zones import Zone
from faultlens.monitoring.assessment import Assessment, Deviation, Stamp, moved
from faultlens.monitoring.baseline import Baseline, Condition
from faultlens.monitoring.comparison import Compared, Comparison
from faultlens.monitoring.fixed_lines import FixedLines
from faultlens.monitoring.indicators import Cause
from faultlens.monitoring.limits import CALM_READINGS, CALM_TIME
from faultlens.monitoring.observation import OVERALL, UNSEEN, Observation, Opinion, Sensor
from faultlens.monitoring.sight import Sight
from faultlens.monitoring.standing import StandingFault
from faultlens.monitoring.trend import Direction, Trend

FINGERPRINTS, FEWEST_TO_TELL_A_COPY = 24, 3
COPY = "This recording is a copy of an earlier one, so it clears nothing. Check its time."
SENSOR_DOUBT = "If the machine did run, check the sensor and its cable."
UNSEEN_FAULT = (
    "This reading could not show an earlier fault, so that stands. Measure it in the way that found it."
)


@dataclass(frozen=True)
class SensorState:
    """A stop mends nothing, so `assessment` stays that of the last reading of the running machine.

    That reading is `judged`, and its status has held `since` an earlier one. `latest` may be a stop.
    `episode` is the reading with which the present trouble began. `recent` are the last levels.
    It `awaits_check` after a repair.
    """

    axis: str | None
    assessment: Assessment
    judged: Stamp
    since: Stamp
    latest: Stamp
    velocity_mm_s: float | None = None
    zone: Zone | None = None
    standstill: tuple[str, ...] = ()
    level_db: float | None = None
    episode: Stamp | None = None
    recent: tuple[float, ...] = ()
    direction: Direction | None = None
    interval: timedelta | None = None
    awaits_check: bool = False

    @property
    def may_be_dead(self) -> bool:
        """Whether only its signal tells of the stop. A stated speed of 0 leaves no such doubt."""
        return SENSOR_DOUBT in self.standstill


@dataclass
class SensorWatch:
    """`raised` has each fault that needs work, with what a reading needs to clear it.

    `calm` are the readings since it was last raised, while that episode lasts.
    """

    comparison: Comparison = field(default_factory=Comparison)
    standing: StandingFault = field(default_factory=StandingFault)
    fixed_lines: FixedLines = field(default_factory=FixedLines)
    trend: Trend = field(default_factory=Trend)
    raised: list[tuple[Fault, Sight]] = field(default_factory=list)
    opinions: tuple[Opinion, ...] = ()
    state: SensorState | None = None
    calm: list[Stamp] = field(default_factory=list)
    fingerprints: list[float] = field(default_factory=list)
    awaits_check: bool = False
    was_just_reset: bool = False

    def assess(
        self,
        sensor: Sensor,
        observation: Observation,
        condition: Condition,
        stamp: Stamp,
        others: list[Baseline],
    ) -> Assessment:
        """`others` are baselines of the same point that name no axis."""
        own = [each for each in observation.faults if _belongs(each, sensor, observation)]
        if not sensor.values_db and sensor.kind != UNSEEN:  # a dead sensor clears nothing
            held = self.state.assessment.faults if self.state else ()
            faults = most_urgent_first([*own, *(each for each in held if each.name != "sensor")])
            return Assessment(status_of(faults, is_known=False), faults)

        own, said = self.fixed_lines.sift(own, observation.rpm, sensor.impacts_hz)
        own += self._lost_contact(sensor, condition, own)
        is_copy = self._is_copy(sensor) and not self.awaits_check
        sight = Sight.of(sensor, observation, not is_copy and all(each.name != "sensor" for each in own))
        unseen = [each for each in self.raised if not sight.covers(each[1], self.awaits_check)]
        if self.awaits_check and not unseen:
            self._start_afresh()
        seen = next((each for each in own if each.name in BEARING_FAULTS), None)
        if sensor.setup != OVERALL:
            self.opinions = tuple(self._held(each) for each in observation.opinions)
        compared = Compared(is_known=any(each.is_healthy for each in self.opinions))
        if sensor.values_db:
            bearing = Cause(seen.name, title(seen.name).lower(), seen.component) if seen else None
            may_lower = all(fault.found_by != "baseline" for fault, _ in unseen)
            compared = self.comparison.compare(sensor, condition, bearing, others, may_lower)
            self.trend.add(stamp.time, sensor, compared.deviations if compared.has_baseline else ())
        if seen or (sight.has_speed and sight.is_sound and not unseen):
            self.standing.update(seen, is_learning=not compared.has_baseline and not compared.fault)

        found = [*self.standing.applied_to(own), *_named(compared.fault, own)]
        of_models = [fault for each in self.opinions for fault in each.faults]
        faults = most_urgent_first([*found, *of_models, *(fault for fault, _ in unseen)])
        if any(fault not in found for fault, _ in unseen):
            said.append(COPY if is_copy else UNSEEN_FAULT)
        self._remember(found, unseen, sight, moved(compared.deviations))
        baseline = status_of(
            (each for each in faults if each.found_by == "baseline" and each.name != "sensor"),
            compared.is_known,
        )
        status = status_of(faults, compared.is_known)
        return Assessment(
            status,
            faults,
            (*said, *compared.remarks),
            {"baseline": baseline} if sensor.values_db else {},
            compared.deviations,
            compared.points_to,
            self.standing.in_baseline,
            self.trend.forecast(sensor, bool(seen), baseline == "alarm") if sensor.values_db else None,
            "not_mended" if compared.repair == "accepted" and status in RAISED else compared.repair,
        )

    def conclude(self, sensor: Sensor, assessment: Assessment, stamp: Stamp) -> None:
        before = self.state
        now = SensorState(
            sensor.axis,
            replace(assessment, deviations=assessment.moved),
            stamp,
            before.since if before and before.assessment.status == assessment.status else stamp,
            stamp,
            sensor.velocity_mm_s,
            sensor.zone,
            level_db=20 * math.log10(sensor.overall[0]) if sensor.values_db else None,
            episode=self._episode(assessment.status in RAISED, stamp),
            recent=self.trend.recent,
            direction=self.trend.direction,
            interval=self.trend.interval,
        )
        # Readings of one time may be axes that nobody named. Their order means nothing, so the worst stands.
        is_same_time = before and stamp.time and stamp.time == before.judged.time and not before.standstill
        self.state = min(now, before, key=_badness) if before and is_same_time else now

    def stop(self, sensor: Sensor, stopped: Assessment, stamp: Stamp) -> None:
        state = self.state or SensorState(sensor.axis, stopped, stamp, stamp, stamp)
        self.state = replace(state, latest=stamp, standstill=stopped.remarks)

    def accept(self) -> None:
        self.comparison = self.comparison.accepted()
        self.raised = [each for each in self.raised if each[0].found_by != "baseline"]
        self.trend.levels = [replace(each, rise_db=None) for each in self.trend.levels]
        if self.state and self.state.assessment.judges.get("baseline"):
            before = self.state.assessment
            faults = tuple(each for each in before.faults if each.found_by != "baseline")
            remarks = ("A person accepted this state as the new normal. Its baseline is being learned.",)
            judges = before.judges | {"baseline": "learning"}
            now = Assessment(status_of(faults, is_known=False), faults, remarks, judges)
            since = self.state.since if now.status == before.status else self.state.judged
            episode = self.state.episode if now.status in RAISED else None
            self.state = replace(self.state, assessment=now, since=since, episode=episode)

    def retired(self) -> "SensorWatch":
        """It no longer counts. Its healthy past is kept, in case it is read again."""
        return SensorWatch(Comparison(self.comparison.baselines))

    def _start_afresh(self) -> None:
        self.comparison, self.standing, self.trend = self.comparison.repaired(), StandingFault(), Trend()
        self.raised, self.opinions, self.state, self.calm, self.awaits_check = [], (), None, [], False

    def _remember(
        self,
        found: list[Fault],
        unseen: list[tuple[Fault, Sight]],
        sight: Sight,
        risen: tuple[Deviation, ...],
    ) -> None:
        """A fault that only persistence holds up still needs the kind of reading that first showed it."""
        earlier = {(fault.name, fault.found_by): needed for fault, needed in self.raised}
        held = {(fault.name, fault.found_by) for fault, _ in unseen}
        self.raised = unseen + [
            (
                fault,
                earlier[key]
                if key in earlier and fault.found_by == "baseline" and not risen
                else sight.needed_for(fault, risen),
            )
            for fault in found
            if fault.priority != "watch"
            and fault.name != "sensor"
            and (key := (fault.name, fault.found_by)) not in held
        ]

    def _is_copy(self, sensor: Sensor) -> bool:
        """No two waveforms of a running machine give the same values to four decimals."""
        if len(sensor.values_db) < FEWEST_TO_TELL_A_COPY:
            return False
        fingerprint, earlier = sum(sensor.values_db.values()), self.fingerprints
        self.fingerprints = [*earlier, fingerprint][-FINGERPRINTS:]
        return fingerprint in earlier

    def _episode(self, is_raised: bool, stamp: Stamp) -> Stamp | None:
        episode = self.state.episode if self.state else None
        first_calm = self.calm[0].time if self.calm else None
        if len(self.calm) >= CALM_READINGS or (
            first_calm and stamp.time and stamp.time - first_calm >= CALM_TIME
        ):
            episode = None
        self.calm = [*self.calm, stamp] if episode and not is_raised else []
        return episode or (stamp if is_raised else None)

    def _lost_contact(self, sensor: Sensor, condition: Condition, own: list[Fault]) -> list[Fault]:
        """Greasing or balancing lowers a part of the vibration. Only a bad measurement lowers all of it."""
        if (
            not sensor.values_db
            or any(each.name == "sensor" for each in own)
            or not self.comparison.is_far_weaker(sensor, condition)
        ):
            return []
        evidence = "The machine runs, but all of this signal is less than a quarter of what it was."
        remedy = "check the sensor's mounting, cable and scale; if the machine was repaired, record that"
        return [Fault("sensor", "the sensor", "plan", evidence, "baseline", sensor.axis, remedy=remedy)]

    def _held(self, now: Opinion) -> Opinion:
        """Damage that grows often leaves what a model knows. That must not clear the fault that it named."""
        before = (each for each in self.opinions if (each.model, each.version) == (now.model, now.version))
        held = (next(before, now).faults or now.faults) if now.verdict == INCONCLUSIVE else now.faults
        return replace(now, faults=held)


def _badness(state: SensorState) -> tuple[int, float]:
    """The least is the worst."""
    return WORST_FIRST.index(state.assessment.status), -(state.velocity_mm_s or 0)


def _named(rise: Fault | None, by_rules: list[Fault]) -> list[Fault]:
    """A rise of no known cause goes with the fault that the rules see, so that the two are one job."""
    seen = next(
        (each for each in most_urgent_first(by_rules) if each.priority != "watch" and each.name != "sensor"),
        None,
    )
    if rise and seen and rise.name.startswith("rising_"):
        rise = replace(rise, name=seen.name, component=seen.component, remedy=seen.remedy)
    return [rise] if rise else []


def _belongs(fault: Fault, sensor: Sensor, observation: Observation) -> bool:
    """A fault with no axis goes to the sensors without one or, if there are none, to all."""
    return fault.axis == sensor.axis or all(fault.axis != each.axis for each in observation.sensors)
