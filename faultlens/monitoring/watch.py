"""One point over time. It gathers the faults of all three judges for each of its sensors."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from faultlens.faults import RAISED, Fault, most_urgent_first, status_of
from faultlens.faults.words import REPAIR_WORDS, title
from faultlens.monitoring.assessment import Assessment, Repair, Stamp
from faultlens.monitoring.baseline import Condition
from faultlens.monitoring.disagreement import disagreement
from faultlens.monitoring.limits import CALM_TIME
from faultlens.monitoring.observation import UNSEEN, Observation, Sensor
from faultlens.monitoring.sensor_watch import SENSOR_DOUBT, SensorState, SensorWatch
from faultlens.monitoring.sight import Sight

UNNAMED = Stamp()
NO_AXIS = "vibration"
WORST_REPAIR_FIRST: tuple[Repair, ...] = ("worse", "not_mended", "accepted")


@dataclass
class Watch:
    """Follows one measuring point over time. Give it that point's readings in time order.

    Parameters
    ----------
    sensors : dict, optional
        What it has learned of each sensor. Leave it out to start with no past.

    Examples
    --------
    Nine readings of a sound pump, and then one with a strong imbalance:

    >>> import numpy as np
    >>> from faultlens.monitoring import measure
    >>> from faultlens.signals.recording import Channel, Recording
    >>> from faultlens.simulation import housing_vibration
    >>> watch, random, statuses = Watch(), np.random.default_rng(0), []
    >>> for mm_s in [1.5] * 9 + [9]:
    ...     samples = housing_vibration(random, 1480, 12800, 1, imbalance_mm_s=mm_s)
    ...     found = watch.assess(measure(Recording((Channel(samples, 12800, unit="g"),), rpm=1480)))
    ...     statuses.append(found.status)
    >>> statuses[-3:], found.faults[0].name
    (['learning', 'ok', 'alarm'], 'imbalance')
    """

    sensors: dict[str, SensorWatch] = field(default_factory=dict)

    @property
    def states(self) -> list[SensorState]:
        return [
            replace(each.state, awaits_check=each.awaits_check)
            for each in self.sensors.values()
            if each.state
        ]

    def repair(self) -> None:
        """Record a repair. The faults stand until a reading that could show them finds them gone."""
        for each in self.sensors.values():
            each.awaits_check, each.was_just_reset = True, False

    def retire(self, axis: str | None = None) -> None:
        """Stop counting sensors that are no longer read. Their healthy past is kept.

        Parameters
        ----------
        axis : str, optional
            Only the sensor of this axis; `""` means the one without an axis. By default, all.
        """
        for name, each in self.sensors.items():
            if each.state and axis in (None, each.state.axis or ""):
                self.sensors[name] = each.retired()

    def accept(self) -> None:
        """Take the last readings as the new normal. What the rules or a model found still stands."""
        for each in self.sensors.values():
            each.accept()

    def assess(
        self, observation: Observation, load: float | None = None, reset: bool = False, stamp: Stamp = UNNAMED
    ) -> Assessment:
        """Judge the next reading against those before it, and remember it.

        Parameters
        ----------
        observation : Observation
            The reading, from `measure`.
        load : float, optional
            The machine's load, in the same unit for all readings.
        reset : bool, default False
            Whether this is the first reading after a repair.
        stamp : Stamp, optional
            The reading's name and time. A forecast needs the time.

        Returns
        -------
        Assessment
            The status, with the faults of all judges.
        """
        self._forget(observation, reset, stamp)
        watches = [(each, self.sensors.setdefault(each.name, SensorWatch())) for each in observation.sensors]
        condition = Condition(observation.rpm, load, observation.duration_s)
        for _, watch in watches:
            watch.was_just_reset = reset
        if reasons := _standstill(observation, watches, condition):
            stopped = Assessment(status_of((), is_running=False), remarks=reasons)
            for sensor, watch in watches:
                watch.stop(sensor, stopped, stamp)
            return stopped

        # A meter's values, or older recordings, often name no axis. They are still the point's past.
        unnamed = list(self.sensors[NO_AXIS].comparison.baselines.values()) if NO_AXIS in self.sensors else []
        parts = [
            watch.assess(sensor, observation, condition, stamp, unnamed * bool(sensor.axis))
            for sensor, watch in watches
        ]
        whole = _together(parts, observation)
        for (sensor, watch), part in zip(watches, parts, strict=True):
            watch.conclude(sensor, replace(part, remarks=whole.remarks, judges=whole.judges), stamp)
        return whole

    def _forget(self, observation: Observation, reset: bool, stamp: Stamp) -> None:
        names = {each.name for each in observation.sensors}
        for name, each in self.sensors.items() if reset else ():
            # Axes that are recorded one after the other may each be marked, for the same repair.
            each.awaits_check |= name in names or not each.was_just_reset
        if NO_AXIS not in names and (unnamed := self.sensors.get(NO_AXIS)) and unnamed.state:
            last, named = (
                unnamed.state.latest.time,
                [each for each in observation.sensors if each.axis and each.values_db],
            )
            sights = [
                Sight.of(each, observation, all(one.name != "sensor" for one in observation.faults))
                for each in named
            ]
            is_replaced = any(
                all(sight.covers(needed, False) for _, needed in unnamed.raised) for sight in sights
            )
            if is_replaced and last and stamp.time and stamp.time - last >= CALM_TIME:
                self.sensors[NO_AXIS] = unnamed.retired()  # the point is now read by its axes
        if UNSEEN in self.sensors and UNSEEN not in names:
            asked = {each.model for each in observation.opinions}
            if all(each.model in asked for each in self.sensors[UNSEEN].opinions):
                del self.sensors[UNSEEN]  # the same champions have now seen the signal itself


def _standstill(
    observation: Observation, watches: Sequence[tuple[Sensor, SensorWatch]], condition: Condition
) -> tuple[str, ...]:
    reason = observation.standstill
    live = [(sensor, watch.comparison) for sensor, watch in watches if sensor.values_db]
    is_raised = status_of(each for each in observation.faults if each.name != "sensor") in RAISED
    may_rest = live and not is_raised and not observation.is_turning
    if may_rest and all(each.is_far_weaker(sensor, condition) for sensor, each in live):
        reason = "The signal is far weaker than when the machine runs, and shows no turning shaft."
    return () if not reason else (reason,) if observation.rpm == 0 else (reason, SENSOR_DOUBT)


def _together(parts: Sequence[Assessment], observation: Observation) -> Assessment:
    faults = most_urgent_first(fault for part in parts for fault in part.faults)
    status = status_of(faults, is_known=all(part.status != "learning" for part in parts))
    judges = {"rules": observation.verdict} if observation.verdict else {}
    if baselines := [part.judges["baseline"] for part in parts if part.judges]:
        of_baseline: list[Fault] = [each for each in faults if each.found_by == "baseline"]
        judges["baseline"] = status_of(of_baseline, is_known="learning" not in baselines)
    if observation.opinions:
        judges["model"] = observation.opinions[-1].verdict
    repair = next((each for each in WORST_REPAIR_FIRST if any(part.repair == each for part in parts)), None)
    causes = [part.points_to for part in parts] + [title(each.name).lower() for each in faults[:1]]
    remarks = (
        *([REPAIR_WORDS[repair]] if repair else []),
        *disagreement(faults, judges, observation.opinions),
        *(each for part in parts for each in part.remarks),
        *observation.notices,
        *observation.remarks,
    )
    return Assessment(
        status,
        faults,
        _once(remarks),
        judges,
        tuple(each for part in parts for each in part.deviations),
        next(filter(None, causes)) if status in RAISED else "",
        any(part.fault_in_baseline for part in parts),
        min((part.forecast for part in parts if part.forecast), key=lambda each: each.time, default=None),
        repair,
    )


def _once(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(texts))
