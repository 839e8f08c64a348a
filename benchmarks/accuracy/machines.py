"""`inspect` on the rest of the machine: shafts, gears, windings and changing speed. None is a blind test."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from benchmarks.measure import Result, real_data
from benchmarks.random_machines import KINDS
from benchmarks.rigs import read_currents
from faultlens.inspection import inspect_recording
from faultlens.monitoring import Watch, measure
from faultlens.plant.machine import Machine
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Channel, Recording
from pipelines.tables.inputs import read_recordings

MACHINES = 1000
SOUND_MACHINES = 300
# From the lightest to the heaviest, as the names of the `adi-cbm` files have them.
IMBALANCES = ("VLIL", "LImL", "HImL", "VHIL")
# An assumption: the makers do not state their sensor's gain.
G_PER_VOLT = 50


def results() -> Iterator[Result]:
    yield from _imbalance()
    yield _gears()
    yield _stator()
    yield _run_up()
    yield from _random_machines()


def _imbalance() -> Iterator[Result]:
    by_rules = by_baseline = ordered = 0
    for rpm in (1800, 3000):
        balanced, *loaded = (_first_axis(rpm, name) for name in ("BaLo", *IMBALANCES))
        levels = [Measurement(each).vibration[0].velocity_at(1) for each in (balanced, *loaded)]
        ordered += levels == sorted(levels)
        for recording in loaded:
            by_rules += inspect_recording(recording).verdict == "imbalance"
            watch = Watch()
            for piece in (*_seconds(balanced, 8), *_seconds(recording, 3)):
                assessment = watch.assess(measure(piece))
            by_baseline += any(fault.name == "imbalance" for fault in assessment.faults)
    yield Result(
        "`adi-cbm`, imbalance at 1800 and 3000 rpm",
        "all 8 named, and ordered by level",
        f"{by_baseline} against the balanced rig, {by_rules} by rules alone; ordered at {ordered} of 2 "
        "speeds",
        by_baseline == 8 and ordered == 2,
    )


def _first_axis(rpm: int, name: str) -> Recording:
    volts = np.loadtxt(
        real_data() / "adi-cbm" / f"{rpm}_GoB_GS_{name}_WA_11lb.Wfm.csv", delimiter=";", usecols=1
    )
    return Recording((Channel(G_PER_VOLT * volts, 20_000, unit="g"),), rpm)


def _seconds(recording: Recording, count: int) -> Iterator[Recording]:
    """There is one recording of each state, so the readings are overlapping seconds of it."""
    (channel,) = recording.channels
    length = round(channel.rate_hz)
    for start in np.linspace(0, len(channel.samples) - length, count).astype(int):
        yield replace(
            recording, channels=(replace(channel, samples=channel.samples[start : start + length]),)
        )


def _gears() -> Result:
    shafts = {"pinion": {}, "wheel": {"driven_by": "pinion", "teeth": [22, 121]}}
    facts = Machine.model_validate({"shafts": shafts, "points": {"case": {"shaft": "pinion"}}}).facts(
        "case", {}
    )
    faults = {
        entry.label: [each.title for each in inspect_recording(replace(entry.read(), facts=facts)).faults]
        for entry in read_recordings(real_data() / "gear-pair" / "manifest.csv")
    }
    measured = "; ".join(
        f"{label}: {', '.join(titles).lower() or 'no fault'}" for label, titles in faults.items()
    )
    is_met = not faults["healthy"] and faults["gear"] == ["Damaged gear tooth in the gear of pinion"]
    return Result("`gear-pair`", "`gear` on the faulty one only", measured, is_met)


def _stator() -> Result:
    named: dict[bool, list[bool]] = {True: [], False: []}
    for path in sorted((real_data() / "itsc").glob("*.csv")):
        named["HLT" in path.name].append(inspect_recording(read_currents(path)).verdict == "stator")
    shorted, healthy = named[False], named[True]
    return Result(
        "`itsc`, `stator` by rules",
        "90% of shorted records, no healthy one",
        f"{sum(shorted)} of {len(shorted)}; {sum(healthy)} of {len(healthy)}",
        np.mean(shorted) >= 0.9 and not any(healthy),
    )


def _run_up() -> Result:
    [entry] = read_recordings(real_data() / "run-up" / "manifest.csv")
    sound, speed = entry.read().channels
    measured = Measurement(Recording((sound,), float(speed.samples.mean())))
    time_s = np.arange(len(speed.samples)) / speed.rate_hz
    share = np.mean(np.abs(measured.course.rpm_at(time_s) / speed.samples - 1) < 0.01)
    return Result(
        "`run-up`, speed followed in the sound alone",
        "within 1% for 95% of the time",
        f"{share:.1%}",
        share >= 0.95,
    )


def _random_machines() -> Iterator[Result]:
    wrong = Counter(
        name
        for seed, name in enumerate(islice(cycle(KINDS), MACHINES))
        if not KINDS[name].is_right(inspect_recording(KINDS[name].make(np.random.default_rng([1, seed]))))
    )
    misses = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in wrong.most_common())
    right = MACHINES - wrong.total()
    yield Result(
        f"Simulated machines of {len(KINDS)} kinds, all faults right",
        "95%",
        f"{right} of {MACHINES} (missed: {misses})",
        right >= 0.95 * MACHINES,
    )

    kinds = [kind for name, kind in KINDS.items() if name.startswith("sound")]
    verdicts = [
        inspect_recording(kind.make(np.random.default_rng([2, seed]))).verdict
        for seed, kind in enumerate(islice(cycle(kinds), SOUND_MACHINES))
    ]
    doubted = verdicts.count("inconclusive")
    flagged = SOUND_MACHINES - doubted - verdicts.count("no_fault_found")
    yield Result(
        "Simulated sound machines with a fault named",
        "at most 1%",
        f"{flagged} of {SOUND_MACHINES}; {doubted} inconclusive",
        flagged <= SOUND_MACHINES / 100,
    )
