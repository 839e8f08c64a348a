"""The scored decision on bearings, and the speed that it rests on. No input comes from its own simulator."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import resample_poly

from benchmarks import bearing_cases
from benchmarks.random_machines import Housing
from faultlens.bearings import bearing_orders
from faultlens.faults import BEARING_FAULTS
from faultlens.features import FeatureSettings, extract, outline, plan_recipe
from faultlens.features.recipe import FeatureRecipe
from faultlens.inspection import inspect_recording
from faultlens.monitoring import Watch, measure
from faultlens.plant import PointFacts
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Channel, Recording
from faultlens.weighing.families import weigh

BEARING = bearing_orders("6205")
DRIVE = PointFacts(rpm_range=(800, 1600))


def housing(rpm=1480, bearing=BEARING, seed=0):
    machine = Housing(np.random.default_rng(seed), rpm)
    machine.bearing, machine.stated_rpm = bearing, rpm
    return machine


def collected(machine, samples, count, rate_hz):
    slow = resample_poly(samples, rate_hz, round(machine.rate_hz))[100 : 100 + count]
    return Recording((Channel(slow, rate_hz, unit="g"),), machine.stated_rpm, machine.bearing)


def blamed(inspection):
    return [each for each in inspection.faults if each.name in BEARING_FAULTS]


def test_only_a_bearing_fault_has_a_probability_and_its_evidence_can_be_checked():
    m = housing()
    answer = inspect_recording(m.recording(m.sound(12) + m.fault("outer"))).to_dict()
    faults = {each["name"]: each for each in answer["faults"]}
    assert 0.9 < faults["outer"]["probability"] <= 0.99 and faults["imbalance"]["probability"] is None
    assert answer["evidence"]["outer"]["probability"] == faults["outer"]["probability"]
    assert answer["evidence"]["inner"]["probability"] < 0.2
    assert all(words in faults["outer"]["evidence"] for words in ("BPFO", "kHz", "dB over the floor", " g."))


def test_each_source_is_weighed_by_the_same_scorer():
    m = housing()
    buzz = m.hiss(0.3, 2000, 6000) * (0.3 + np.sin(2 * np.pi * 50 * m.time_s) ** 6)
    sources = {
        "supply": buzz,
        "knock": m.strikes(0.31, 3, scatter=0),
        "shaft": m.strikes(1, 3, scatter=0),
        "inner": m.fault("inner"),
    }
    for source, samples in sources.items():
        weighing = weigh(Measurement(m.recording(m.sound() + samples)).channels[0])
        assert max(each.sources[source] for each in weighing.families if each.height_db > 8) > 0.25
        assert all(sum(each.sources.values()) == pytest.approx(1) for each in weighing.families)


@pytest.mark.parametrize(("gain", "priority"), [(0.05, "watch"), (1, "plan"), (20, "urgent")])
def test_equally_clear_lines_get_the_priority_of_their_size(gain, priority):
    m = housing()
    [fault] = blamed(inspect_recording(m.recording(gain * (m.sound(0.2) + m.fault("outer", 2)))))
    assert (fault.priority, fault.probability) == (priority, pytest.approx(0.99, abs=0.03))


def test_shallow_lines_on_a_quiet_machine_are_only_a_remark():
    m = housing()
    quiet = (
        m.tone(1, 0.5) + m.tone(2, 0.2) + m.hiss(0.01) + m.hiss(0.02, 1500, 5000) + m.fault("outer", 0.035)
    )
    inspection = inspect_recording(m.recording(quiet))
    assert inspection.verdict == "no_fault_found" and "That is faint" in " ".join(inspection.remarks)
    assert blamed(inspect_recording(m.recording(10 * quiet)))[0].name == "outer"


def test_hard_impacts_without_a_rhythm_are_never_cleared():
    m = housing()
    assert (
        inspect_recording(m.recording(m.sound() + m.strikes(2.7, 9, scatter=0.6))).verdict != "no_fault_found"
    )


@pytest.mark.parametrize("hz", [67.3, 118.5])
def test_a_rhythm_in_the_sensors_own_noise_is_not_the_machines(hz):
    m = housing()
    logger = m.hiss(0.003) * (1 + 0.8 * (hz * m.time_s % 1 < 0.15))
    machine = m.tone(1, 1) + m.tone(2, 0.4) + m.hiss(0.1, 0, 1500)
    assert inspect_recording(m.recording(machine + logger, bearing=None)).verdict == "no_fault_found"


@pytest.mark.parametrize("part", ["outer", "inner"])
@pytest.mark.parametrize("rpm", [950, 1480])
def test_a_collectors_short_record_names_a_fault_but_rules_out_no_faint_one(rpm, part):
    m = housing(rpm)
    assert inspect_recording(collected(m, m.sound() + m.fault(part, 3), 4096, 12_800)).verdict == part
    sound = inspect_recording(collected(m, m.sound(), 4096, 12_800))
    assert sound.verdict == "no_fault_found" and "bearings" in sound.not_judged


@pytest.mark.parametrize(
    ("count", "rate_hz", "changes", "not_judged"),
    [
        (16_000, 12_800, {}, set()),
        (1500, 12_800, {}, {"bearings", "shaft", "gears", "level"}),
        (4096, 2560, {}, {"bearings"}),
        (16_000, 12_800, {"unit": None}, {"shaft", "level"}),
    ],
)
def test_what_a_record_cannot_show_is_listed(count, rate_hz, changes, not_judged):
    m = housing()
    recording = collected(m, m.sound(), count, rate_hz)
    recording = replace(recording, channels=(replace(recording.channels[0], **changes),))
    assert set(inspect_recording(recording).not_judged) == not_judged | {"rotor", "stator"}
    assert set(measure(recording).not_judged) == not_judged | {"rotor", "stator"}


def test_one_phase_of_current_shows_only_the_rotor():
    current = Channel(np.sin(2 * np.pi * 50 * np.arange(20_000) / 2000), 2000, "current")
    assert inspect_recording(Recording((current,), 1470)).not_judged == (
        "bearings",
        "shaft",
        "gears",
        "level",
        "stator",
    )


@pytest.mark.parametrize("usual_rpm", [None, 1480])
@pytest.mark.parametrize("rpm", [830, 1110, 1570])
@pytest.mark.parametrize("part", ["outer", "inner", None])
def test_the_speed_is_found_anywhere_in_its_range(part, rpm, usual_rpm):
    m = housing(rpm)
    samples = m.sound() + (m.fault(part) if part else 0)
    recording = m.recording(samples, rpm=usual_rpm, facts=replace(DRIVE, rpm=usual_rpm))
    inspection = inspect_recording(recording)
    assert (inspection.verdict, inspection.found_rpm) == (
        part or "no_fault_found",
        pytest.approx(rpm, rel=0.01),
    )
    assert measure(recording).rpm == inspection.found_rpm


def test_a_range_in_which_no_speed_shows_clears_nothing():
    m = housing()
    inspection = inspect_recording(m.recording(m.hiss(0.05) + m.hiss(0.1, 2000, 4000), rpm=None, facts=DRIVE))
    assert inspection.verdict == "inconclusive" and "bearings" in inspection.not_judged


@pytest.mark.parametrize("factor", [0.1, 0.6, 1.33, 4])
def test_a_wrong_speed_is_the_answer(factor):
    m = housing()
    inspection = inspect_recording(m.recording(m.sound(1.5) + m.fault("outer"), rpm=1480 * factor))
    assert inspection.verdict == "inconclusive" and re.search(
        "a shaft at 14(79|80|81) rpm", inspection.remarks[0]
    )
    assert {"bearings", "shaft"} <= set(inspection.not_judged) and not inspection.evidence


@pytest.mark.parametrize("blind", [{"rpm": 2400}, {"duration_s": 0.15}, {"duration_s": 0.4}])
def test_a_reading_that_could_not_show_a_fault_does_not_clear_it(blind):
    m, watch = housing(), Watch()
    watch.assess(measure(m.recording(m.sound() + m.fault("outer", 3))))
    later = m.recording(
        m.sound(1.5)[: round(blind.get("duration_s", 9) * m.rate_hz)], rpm=blind.get("rpm", 1480)
    )
    assert watch.assess(measure(later)).fault == "outer"
    assert watch.assess(measure(m.recording(m.sound()))).fault is None


@pytest.mark.parametrize("variant", [0, 1, 2])
@pytest.mark.parametrize("part", ["outer", "inner"])
@pytest.mark.parametrize("name", ["6206 E", "NU 220"])
def test_each_geometry_that_a_name_allows_is_tried(name, part, variant):
    estimated = bearing_orders(name)
    m = housing(bearing=estimated.variants[variant])
    inspection = inspect_recording(m.recording(m.sound() + m.fault(part), bearing=estimated))
    assert inspection.verdict == part and "estimated" in " ".join(inspection.remarks)


def test_a_sleeve_bearing_has_no_race_to_blame_but_its_impacts_are_not_cleared():
    m, sleeve = housing(), {"bearing": None, "facts": PointFacts(has_sleeve=True)}
    assert inspect_recording(m.recording(m.sound() + m.fault("outer"), **sleeve)).verdict == "inconclusive"
    assert inspect_recording(m.recording(m.sound(), **sleeve)).verdict == "no_fault_found"


def test_features_and_trends_do_not_follow_an_error_in_the_stated_speed():
    m = housing()
    right = m.recording(m.sound(2) + m.tone(3, 1) + m.fault("outer"))
    recipe = plan_recipe([outline(right)], FeatureSettings(families=["envelope", "shaft"]))
    wrong = replace(right, rpm=1.05 * right.rpm)
    for name in ("vibration_outer_race_damage", "vibration_envelope_bpfo", "vibration_shaft_3x_share"):
        assert extract(wrong, recipe)[name].mean() == pytest.approx(
            extract(right, recipe)[name].mean(), rel=0.1
        )
    trended = [measure(each).sensors[0].values_db["vibration_amplitude_3x"] for each in (right, wrong)]
    assert trended[0] == pytest.approx(trended[1], abs=0.5)


def test_only_a_stored_recipe_gets_the_retired_features():
    m = housing()
    recording = m.recording(m.sound(3) + m.fault("inner"))
    new = plan_recipe([outline(recording)], FeatureSettings())
    assert not [name for name in new.describe() if name.endswith("_fault") or "_order_" in name]
    steps = [
        {"block": name, "prefix": "vibration", "channels": ["vibration"]} for name in ("envelope", "orders")
    ]
    row = extract(recording, FeatureRecipe.from_dict(new.to_dict() | {"steps": steps})).mean()
    assert (len(row), row["vibration_inner_race_fault"], row["vibration_outer_race_fault"]) == (17, 1, 0)
    assert row["vibration_order_1x_share"] > 0.8


@pytest.mark.slow
@pytest.mark.parametrize("change", [bearing_cases.as_stated, bearing_cases.without_geometry])
def test_real_pumps_and_axles(real_data, change):
    for case in bearing_cases.cases(("vbl", "axle")):
        faults = blamed(inspect_recording(change(case)))
        assert any(each.priority == "plan" for each in faults) == bool(case.parts), case.source
        assert case.rig != "axle" or faults[0].name in ("outer", "bearing")
