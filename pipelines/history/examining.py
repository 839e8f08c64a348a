"""One reading before the rules and the champions. It touches no database, so it can run in any process."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from faultlens.diagnosis import Diagnosis
from faultlens.diagnosis.faults import faults_of
from faultlens.errors import InputError
from faultlens.inspection import apply_rules
from faultlens.inspection.rules.level import too_high
from faultlens.monitoring import Observation, Opinion, Sensor, measure
from faultlens.monitoring.observation import NOTHING_JUDGED, UNSEEN, overall
from faultlens.plain import from_plain
from faultlens.plant import Plant, PointFacts
from faultlens.signals.curves import curves_of
from faultlens.signals.measurement import Measurement
from faultlens.tables import HEALTHY_LABELS
from pipelines.history.contents import Content
from pipelines.history.reading import Reading
from pipelines.registry import Registry, Version
from pipelines.registry.answers import answer
from pipelines.tables.overall import QUANTITIES

Answer = dict[str, Any]


@dataclass(frozen=True)
class Examined:
    """`plots` is compressed JSON. `answers` are the new ones, by the name of their champion."""

    reading: Reading
    observation: Observation
    plots: bytes | None = None
    answers: dict[str, Answer] = field(default_factory=dict)


@dataclass(frozen=True)
class Earlier:
    """What the history has of a reading. A champion's answer is None once it is outdated."""

    observation: Observation | None = None
    answers: Mapping[str, Answer | None] = field(default_factory=dict)
    asked: frozenset[str] = frozenset()


NOTHING_YET = Earlier()


def examine(
    reading: Reading,
    content: Content | None,
    plant: Plant,
    registry: Registry,
    earlier: Earlier = NOTHING_YET,
) -> Examined:
    stated = reading.fields
    facts = plant.facts(stated.asset, stated.point)
    if facts.point and not stated.point:  # the machine's only one
        reading = reading.corrected(point=facts.point)
    if reading.kind == "overall":
        velocity, acceleration = (reading.values.get(name) for name in QUANTITIES)
        rpm = facts.rpm if stated.rpm is None else stated.rpm
        return Examined(reading, overall(velocity, acceleration, stated.axis or stated.phase, rpm, facts))

    measurement, plots = None, None
    if isinstance(content, list):
        measurement = Measurement(reading.recording(content, plant))
        inspection = apply_rules(measurement)
        observation = measure(measurement, inspection)
        shown = {
            "plots": curves_of(measurement, inspection.envelope(measurement)),
            "inspection": inspection.to_dict(),
        }
        plots = zlib.compress(to_json(shown, inf_nan_mode="null"), 1)
    else:
        observation = _graded_again(earlier.observation, facts) or Observation(
            stated.rpm, 1, (Sensor(UNSEEN),), not_judged=NOTHING_JUDGED
        )

    answers, opinions, remarks = {}, [], [*observation.notices] * bool(measurement)
    for name in sorted(earlier.asked - {facts.model}) + [facts.model] * bool(facts.model):
        assert name
        said = earlier.answers.get(name)
        try:
            is_current = said and (
                name != facts.model or said["model_version"] == registry.champions().get(name)
            )
            if measurement and not is_current and not observation.standstill:
                version = _champion(registry, name)
                said = answers[name] = answer(
                    version.model.diagnose_recording(measurement, reading.source), version
                )
        except InputError as error:
            remarks.append(f"The model {name} cannot judge this reading. {error}")
        if said:
            opinions.append(_opinion(name, said, registry))
    observation = replace(observation, opinions=tuple(opinions), notices=tuple(remarks))
    return Examined(reading, observation, plots, answers)


def _graded_again(observation: Observation | None, facts: PointFacts) -> Observation | None:
    """Without the waveform, only the limits can still be applied anew."""
    if observation is None:
        return None
    sensors = tuple(each.graded(facts) if each.values_db else each for each in observation.sensors)
    if sensors == observation.sensors:
        return observation
    levels = [fault for each in sensors for fault in too_high(each.velocity_mm_s, each.axis, facts)]
    others = [fault for fault in observation.faults if fault.name != "high_vibration"]
    if [each.zone for each in sensors] == [each.zone for each in observation.sensors]:
        return replace(observation, sensors=sensors)
    return replace(observation, sensors=sensors, faults=(*others, *levels))


def _opinion(name: str, said: Answer, registry: Registry) -> Opinion:
    diagnosis = from_plain(Diagnosis, said)
    healthy = next((label for label in diagnosis.probabilities if label.casefold() in HEALTHY_LABELS), None)
    with suppress(InputError):  # the model may be gone by now
        healthy = _champion(registry, name).healthy or healthy
    faults = faults_of(diagnosis, name, healthy)
    return Opinion(name, said["model_version"], diagnosis.verdict, diagnosis.verdict == healthy, faults)


def _champion(registry: Registry, name: str) -> Version:
    return _loaded(registry.champion(name).folder)


@lru_cache(maxsize=32)
def _loaded(folder: Path) -> Version:
    """A version never changes, so each process reads it once."""
    return Version(folder)
