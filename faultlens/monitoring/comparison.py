"""One sensor against its baselines: what has risen, whether that lasts, and the fault that it makes."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from statistics import median

from faultlens.faults import Fault, Priority
from faultlens.faults.words import WHOLE_MACHINE
from faultlens.monitoring.assessment import LARGE, NONE, SMALL, STEP, Deviation, Repair, moved
from faultlens.monitoring.baseline import Baseline, Condition, Sample
from faultlens.monitoring.causes import Signs, likely_cause
from faultlens.monitoring.grading import Rise, graded
from faultlens.monitoring.indicators import UNKNOWN, Cause
from faultlens.monitoring.limits import LEAST_RECORDINGS, NOTICEABLE_DB, PERSISTENCE, REASSEMBLY_DB, STEP_DB
from faultlens.monitoring.observation import Sensor
from faultlens.monitoring.past import recall
from faultlens.monitoring.regression import Expectation

BY_SEVERITY: tuple[Priority, ...] = ("watch", "plan", "urgent")
# How far back to look for readings at the same condition.
REMEMBERED = 50
MOST_NAMED = 3
# So many readings have met the machine's usual changes, and know its scatter to 7%.
LONG_BASELINE = 100
LATELY = 25


@dataclass(frozen=True)
class Compared:
    """What the baseline says of one reading. Until health `is_known`, it can only see a large rise."""

    deviations: tuple[Deviation, ...] = ()
    fault: Fault | None = None
    remarks: tuple[str, ...] = ()
    points_to: str = ""
    is_known: bool = False
    has_baseline: bool = False
    repair: Repair | None = None


@dataclass(frozen=True)
class Judged:
    baseline: str
    condition: Condition
    signs: Signs

    @property
    def severity(self) -> int:
        """Of this reading alone, before persistence."""
        return min(max((each.severity for each in self.signs.moved), default=NONE), LARGE)


@dataclass
class Comparison:
    """It has a baseline for each way in which the sensor was read.

    `severity` has lasted. `unconfirmed` is one that only the last reading shows, but that cannot wait.
    `calm_rises_db` are those of the overall level, in the last readings that raised nothing.
    `rise_before_db` is the rise that the last repair had to mend.
    """

    baselines: dict[str, Baseline] = field(default_factory=dict)
    before_repair: list[Baseline] = field(default_factory=list)
    judged: list[Judged] = field(default_factory=list)
    latest: list[tuple[str, Sample]] = field(default_factory=list)
    calm_rises_db: list[float] = field(default_factory=list)
    rise_before_db: float = 0
    cause: Cause = UNKNOWN
    severity: int = NONE
    unconfirmed: int = NONE

    def repaired(self) -> "Comparison":
        """The new state is learned afresh. Meanwhile it has to meet the healthy past."""
        sizes = [each.size for each in self.baselines.values()]
        older = self.before_repair if max(sizes, default=0) < LEAST_RECORDINGS else []
        rise_db = (
            max(map(_highest_db, self.judged[-PERSISTENCE:])) if self.severity or self.unconfirmed else 0
        )
        return Comparison(before_repair=[*older, *self.baselines.values()], rise_before_db=rise_db)

    def accepted(self) -> "Comparison":
        """The last readings that are like the very last one become the start of a new baseline."""
        if not self.latest:
            return self
        key, _ = self.latest[-1]
        baseline = self.baselines[key].emptied()
        for own, sample in self.latest[-1:] if self.unconfirmed else self.latest:
            if own == key:
                baseline.learn(sample)
        return Comparison({key: baseline})

    def is_far_weaker(self, sensor: Sensor, condition: Condition) -> bool:
        baseline = self.baselines.get(_key(sensor, condition))
        return baseline is not None and baseline.is_far_weaker(Sample.of(sensor, condition))

    def compare(
        self,
        sensor: Sensor,
        condition: Condition,
        bearing: Cause | None,
        others: list[Baseline],
        may_lower: bool,
    ) -> Compared:
        """`bearing` is the bearing fault that the rules name here. `others` may serve as its past."""
        key, sample = _key(sensor, condition), Sample.of(sensor, condition)
        baseline = self.baselines.setdefault(key, Baseline.of(sensor))
        expected, checks_a_repair = baseline.expect(sample), False
        if expected:
            deviations = graded(sensor, self._rises(baseline, sample, expected), bool(bearing))
            is_known, self.before_repair = True, []
        else:
            own = recall(sensor, condition, [*self.baselines.values(), *others])
            # A repair that was meant to lower the level gets no allowance.
            old = recall(sensor, condition, self.before_repair, 0 if self.rise_before_db else REASSEMBLY_DB)
            deviations, of_old = (graded(sensor, each.rises, bool(bearing)) for each in (own, old))
            is_known = own.is_close or old.is_close
            if checks_a_repair := bool(of_old) and (bool(moved(of_old)) or not moved(deviations)):
                deviations = of_old

        was_calm = not (self.judged and self.judged[-1].severity)
        judged = Judged(key, condition, Signs(moved(deviations), bearing, sensor.odd_order))
        # At a new condition, a rough comparison can show that it is worse, but not that it is better.
        may_lower &= is_known or self._repeats_the_rise(judged)
        if deviations and (may_lower or judged.severity >= max(self.severity, self.unconfirmed)):
            self._persist(judged, cannot_wait=checks_a_repair and not self.judged)
        self.latest = [*self.latest, (key, sample)][-PERSISTENCE:]
        is_calm = not (self.severity or self.unconfirmed or judged.severity)
        if expected:
            baseline.consider(sample, expected, is_calm)
            self.calm_rises_db = [*self.calm_rises_db, *[deviations[0].rise_db] * is_calm][-LATELY:]
        elif is_calm and (was_calm or deviations):
            # What an ailing machine does at a new condition is not health.
            baseline.learn(sample)

        said = list(self._evidence(judged, bool(expected), checks_a_repair))
        remarks = [] if is_known else [self._why_unknown(baseline)]
        fault = self._fault(sensor, judged, said)
        return Compared(
            deviations,
            fault,
            tuple(remarks if fault else said + remarks),
            self.cause.words if self.severity or self.unconfirmed else "",
            is_known,
            bool(expected),
            self._repair(judged) if checks_a_repair else None,
        )

    def _repeats_the_rise(self, judged: Judged) -> bool:
        """Whether it was taken like the last reading that showed a rise."""
        risen = next((each for each in reversed(self.judged) if each.severity), None)
        if risen is None or risen.baseline != judged.baseline:
            return False
        return self.baselines[judged.baseline].are_alike(risen.condition, judged.condition)

    def _repair(self, judged: Judged) -> Repair | None:
        """None while a rise still has to show whether it lasts."""
        if not (self.severity or self.unconfirmed):
            return None if judged.severity else "accepted"
        return "worse" if _highest_db(judged) > self.rise_before_db + NOTICEABLE_DB else "not_mended"

    def _rises(self, baseline: Baseline, sample: Sample, expected: Expectation) -> dict[str, Rise]:
        rises = list(map(Rise, (sample.values_db - expected.mean_db).tolist(), expected.margin_db.tolist()))
        if baseline.size >= LONG_BASELINE and self.calm_rises_db:
            rises[0] = replace(rises[0], drift_db=median(self.calm_rises_db))
        return dict(zip(baseline.names, rises, strict=True))

    def _persist(self, judged: Judged, cannot_wait: bool) -> None:
        self.judged = [*self.judged, judged][-REMEMBERED:]
        latest = [each.severity for each in self.judged[-PERSISTENCE:]]
        lasting = [min(self.unconfirmed, judged.severity)]
        if judged.severity:
            # A fault may show at one condition only, while the conditions take turns.
            baseline = self.baselines[judged.baseline]
            alike = [
                each.severity
                for each in self.judged
                if each.baseline == judged.baseline and baseline.are_alike(each.condition, judged.condition)
            ]
            lasting += [min(run) for run in (latest, alike[-PERSISTENCE:]) if len(run) == PERSISTENCE]
        self.severity = max([min(self.severity, max(latest)), *lasting])
        is_step = any(each.severity == STEP for each in judged.signs.moved)
        cannot_wait |= any(
            each.rise_db >= STEP_DB and each.indicator.is_overall for each in judged.signs.moved
        )
        at_once = LARGE if is_step else SMALL if cannot_wait and judged.severity else NONE
        self.unconfirmed = at_once if at_once > self.severity else NONE
        if not self.severity:
            self.cause = likely_cause([judged.signs]) if self.unconfirmed else UNKNOWN
            return
        # A fault that was named stays named while the status is raised, unless another replaces it.
        latest_cause = likely_cause([each.signs for each in self.judged if each.severity][-PERSISTENCE:])
        self.cause = max(latest_cause, self.cause, key=lambda cause: cause.certainty)

    def _fault(self, sensor: Sensor, judged: Judged, said: list[str]) -> Fault | None:
        severity = max(self.severity, self.unconfirmed)
        # A lone doubling is worth a look. A smaller spike comes by chance too often for that.
        if not severity and judged.severity < LARGE:
            return None
        cause = self.cause if severity else likely_cause([judged.signs])
        evidence = [*said, *[f"That points to {cause.words}."] * bool(cause.words and not cause.component)]
        name, component = cause.fault or f"rising_{sensor.kind}", cause.component or WHOLE_MACHINE
        told = BY_SEVERITY[severity], " ".join(evidence), "baseline", sensor.axis
        return Fault(name, component, *told, unconfirmed=bool(self.unconfirmed))  # type: ignore[arg-type]

    def _evidence(self, judged: Judged, has_baseline: bool, checks_a_repair: bool) -> Iterator[str]:
        if beyond := judged.signs.moved:
            # What is rough is counted from the most that a healthy machine could give.
            least = "" if has_baseline else "at least "
            named = ", ".join(
                f"{each.indicator.title} {least}{each.in_words}" for each in beyond[:MOST_NAMED]
            )
            more = f", and {len(beyond) - MOST_NAMED} more" if len(beyond) > MOST_NAMED else ""
            past = "Above the baseline" if has_baseline else "Above this point's earlier readings"
            yield f"{'Above its healthy past before the repair' if checks_a_repair else past}: {named}{more}."
        if self.unconfirmed:
            yield "Only one reading shows this so far."
        elif judged.severity > self.severity:
            yield f"That raises the status only if it lasts for {PERSISTENCE} readings."
        elif self.severity and self.judged[-1] is not judged:
            yield "This reading cannot be compared. The rise of the earlier readings stands."
        elif judged.severity < self.severity:
            yield f"This reading is lower. The status falls after {PERSISTENCE} lower ones in a row."

    def _why_unknown(self, baseline: Baseline) -> str:
        if baseline.size >= LEAST_RECORDINGS:
            return "There is no baseline yet for this speed and load."
        if len(self.baselines) > 1:
            return "There is no baseline yet for this sampling rate, unit and these stated facts."
        return f"The baseline has {baseline.size} of the {LEAST_RECORDINGS} readings that it needs."


def _highest_db(judged: Judged) -> float:
    return max((each.rise_db for each in judged.signs.moved if each.indicator.is_overall), default=0)


def _key(sensor: Sensor, condition: Condition) -> str:
    return f"{sensor.setup} {condition.stated} {' '.join(sensor.values_db)}"
