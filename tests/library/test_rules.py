"""The rules on whole machines. Each input is made here, so the right answer is known."""

import json
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.random_machines import KINDS, Housing
from faultlens.bearings import bearing_orders
from faultlens.inspection import inspect_recording
from faultlens.io.fields import Fields
from faultlens.io.recording import build_recording
from faultlens.plant.machine import Machine
from faultlens.signals.angle import measured_rotation
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Channel, Recording
from faultlens.simulation.housing import housing_vibration

BEARING = bearing_orders("6205")


def housing(rpm=1480, rise=0.0, seed=0):
    machine = Housing(np.random.default_rng(seed), rpm, rise)
    machine.bearing, machine.stated_rpm = BEARING, rpm
    return machine


def found(recording):
    return {fault.name: fault for fault in inspect_recording(recording).faults}


def facts(shafts=None, point=None, **machine):
    described = {"shafts": shafts or {}, "points": {"here": point or {}}, **machine}
    return Machine.model_validate(described).facts("here", {})


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_machine_gets_its_answer(name):
    inspection = inspect_recording(KINDS[name].make(np.random.default_rng(1)))
    assert KINDS[name].is_right(inspection), inspection.reasons
    json.dumps(inspection.to_dict(), allow_nan=False)


@pytest.mark.parametrize(
    ("mm_s", "machine", "zone", "priority"),
    [
        (5, {}, "B", None),
        (9, {}, "C", "plan"),
        (25, {}, "D", "urgent"),
        (5, {"power_kw": 45, "mounting": "rigid"}, "D", "urgent"),
        (9, {"point": {"limits_mm_s": [12, 18]}}, "B", None),
    ],
)
def test_the_priority_of_an_imbalance_follows_the_zone(mm_s, machine, zone, priority):
    m = housing()
    inspection = inspect_recording(m.recording(m.sound(mm_s), facts=facts(**machine)))
    assert inspection.zone == zone
    assert [(each.name, each.priority) for each in inspection.faults] == [("imbalance", priority)] * bool(
        priority
    )


@pytest.mark.parametrize(
    ("rpm", "hz", "share"),
    [(500, 500 / 60, 1), (500, 2, 0.707), (1500, 10, 0.707), (1500, 1000, 0.707), (1500, 5, 0.124)],
)
def test_the_velocity_band_has_sloping_edges(rpm, hz, share):
    tone = 10 * np.sqrt(2) * np.sin(2 * np.pi * hz * np.arange(60_000) / 5000)
    measurement = Measurement(Recording((Channel(tone, 5000, unit="mm/s"),), rpm))
    assert measurement.velocity_mm_s == pytest.approx(10 * share, rel=0.02)


def test_a_line_is_put_down_to_the_part_that_makes_it():
    m = housing()
    belt = facts(
        {"motor": {"rpm": 1480}, "fan": {"driven_by": "motor", "pulleys_mm": [120, 200]}}, {"shaft": "motor"}
    )
    assert found(m.recording(m.sound() + m.tone(0.6, 14), facts=belt))["imbalance"].component == "shaft fan"
    pump = facts({"pump": {"vanes": 2}})
    [(name, fault)] = found(m.recording(m.sound() + m.tone(2, 14), facts=pump)).items()
    assert name == "high_vibration" and "vane pass" in fault.evidence


def test_twice_the_supply_frequency_is_no_misalignment():
    m = housing(2940)
    [(name, fault)] = found(m.recording(m.sound() + m.tone(100 / 49, 14), supply_hz=50)).items()
    assert name == "high_vibration" and "twice the supply" in fault.evidence


def test_1x_along_the_shaft_is_misalignment():
    m = housing()
    axes = (
        Channel(m.sound(3), m.rate_hz, "vibration", "h", "g"),
        Channel(m.sound(12), m.rate_hz, "vibration", "a", "g"),
    )
    assert list(found(Recording(axes, 1480, BEARING))) == ["misalignment"]


def test_what_the_named_cause_leaves_is_high_vibration():
    m = housing()
    assert set(found(m.recording(m.sound(12) + m.tone(5.7, 12)))) == {"imbalance", "high_vibration"}


def test_hard_impacts_are_urgent_and_faint_ones_are_not():
    m = housing()
    assert [found(m.recording(m.sound() + m.fault("outer", g)))["outer"].priority for g in (2, 40)] == [
        "plan",
        "urgent",
    ]


def test_two_faults_of_one_bearing_are_both_named():
    m = housing()
    assert set(found(m.recording(m.sound() + m.fault("outer", 2) + m.fault("inner", 3)))) == {
        "outer",
        "inner",
    }


def test_another_family_does_not_veto_a_clear_fault():
    m = housing()
    assert list(found(m.recording(m.sound() + m.fault("outer", 1) + m.strikes(6.27, 3)))) == ["outer"]


@pytest.mark.parametrize("bearing", [BEARING, None])
def test_electrical_spikes_are_no_fault_and_hide_none(bearing):
    m = housing()
    spikes = np.zeros(len(m.turns))
    spikes[np.flatnonzero(np.diff(m.time_s * 77.7 // 1))] = 2
    quiet = m.tone(1, 1) + m.hiss(0.03) + m.hiss(0.15, 1000, 4000)
    inspection = inspect_recording(m.recording(quiet + spikes, bearing=bearing))
    assert not inspection.faults and "spikes" in " ".join(inspection.remarks)
    assert inspection.verdict == "no_fault_found" or not bearing
    assert list(found(m.recording(quiet + spikes + m.fault("inner", 1), bearing=bearing))) == ["inner"]


@pytest.mark.parametrize("fault", ["outer", "inner"])
def test_a_bearing_that_is_not_in_the_catalogue_gets_a_probable_race(fault):
    m = housing()
    fields = Fields(rpm=1480, sample_rate_hz=m.rate_hz, unit="g", bearing="XYZ 123")
    inspection = inspect_recording(build_recording([(m.sound() + m.fault(fault), fields)]))
    assert inspection.verdict == fault
    assert "probable" in inspection.faults[0].evidence and "'XYZ 123'" in inspection.remarks[0]


def test_twice_bsf_given_as_bsf_is_noticed():
    m = housing()
    doubled = replace(BEARING, bsf=2 * BEARING.bsf)
    inspection = inspect_recording(m.recording(m.sound() + m.fault("ball"), bearing=doubled))
    assert inspection.verdict == "ball" and "2 x BSF" in inspection.remarks[0]
    assert not BEARING.is_bsf_doubled


@pytest.mark.parametrize("factor", [0.66, 0.8, 1.25, 1.51, 2, 0.5])
@pytest.mark.parametrize("has_fault", [False, True])
def test_a_wrong_speed_clears_nothing_and_names_no_wrong_part(factor, has_fault):
    m = housing()
    samples = m.sound(1.5) + m.tone(2, 0.5) + m.tone(3, 0.3) + has_fault * m.fault("outer")
    inspection = inspect_recording(m.recording(samples, rpm=1480 * factor))
    assert inspection.verdict in ("inconclusive", "outer" * has_fault)
    assert "does not fit the stated" in " ".join(inspection.remarks)


def test_a_changing_speed_is_followed_past_the_hum_of_the_mains():
    m = housing(rise=0.4)
    hum = 0.1 * sum(np.sin(2 * np.pi * hz * m.time_s) for hz in (50, 100, 300))
    measured = Measurement(m.recording(m.sound() + m.fault("inner") + hum))
    errors = measured.course.rpm_at(m.time_s) / m.speeds_rpm - 1
    assert np.quantile(np.abs(errors), 0.9) < 0.01
    assert [each.name for each in inspect_recording(measured).faults] == ["inner"]


def test_a_speed_that_cannot_be_followed_clears_nothing():
    m = housing()
    steps = np.repeat(m.random.uniform(0.6, 1.4, 12), len(m.turns) // 12 + 1)[: len(m.turns)]
    m.turns = np.cumsum(steps / steps.mean()) * 1480 / 60 / m.rate_hz
    assert inspect_recording(m.recording(m.sound(2) + m.fault("outer"))).verdict in ("inconclusive", "outer")


def test_pulses_give_the_angle():
    m = housing(rise=0.5)
    pulses = Channel((m.turns * 4 % 1 < 0.3).astype(float), m.rate_hz, "speed", pulses_per_rev=4)
    middle = slice(len(m.turns) // 10, -len(m.turns) // 10)
    speeds_rpm = measured_rotation(Recording((pulses,))).rpm_at(m.time_s[middle])
    np.testing.assert_allclose(speeds_rpm, m.speeds_rpm[middle], rtol=0.003)


@pytest.mark.parametrize(("pulses", "verdict"), [(1, "outer"), (4, "inconclusive")])
def test_unstated_pulses_are_taken_for_one_in_a_revolution(pulses, verdict):
    m = housing()
    tachometer = Channel(5.0 * (m.turns * pulses % 1 < 0.1), m.rate_hz, "speed", unit="V")
    inspection = inspect_recording(m.recording(m.sound(1.5) + m.fault("outer"), tachometer, rpm=None))
    assert inspection.verdict == verdict and "one pulse" in " ".join(inspection.remarks)


@pytest.mark.parametrize(("stated", "verdict"), [(1, "no_fault_found"), (None, "inconclusive")])
def test_only_stated_pulses_allow_an_all_clear(stated, verdict):
    m = housing()
    tachometer = Channel(5.0 * (m.turns % 1 < 0.1), m.rate_hz, "speed", unit="V", pulses_per_rev=stated)
    assert inspect_recording(m.recording(m.sound(1.5), tachometer, rpm=None)).verdict == verdict


@pytest.mark.parametrize(("later_g", "verdict"), [(0, "no_fault_found"), (0.5, "inconclusive")])
def test_a_fault_that_begins_late_in_a_long_recording_gets_no_all_clear(later_g, verdict, monkeypatch):
    monkeypatch.setattr("faultlens.signals.measurement.MOST_REVOLUTIONS", 100)
    first, later = (
        housing_vibration(np.random.default_rng(0), 1500, 12_000, 8, outer_g=g) for g in (0, later_g)
    )
    later *= first[:100].std() / later[:100].std()  # the same gain; no impact has come yet
    channel = Channel(np.append(first[:72_000], later[72_000:]), 12_000, unit="g")
    inspection = inspect_recording(Recording((channel,), 1500, BEARING))
    assert inspection.verdict == verdict
    assert "Only the first 4 s" in inspection.remarks[0]
    assert ("at about 6 s" in inspection.remarks[0]) == bool(later_g)


@pytest.mark.parametrize("axis", [None, "h"])
def test_imbalance_on_an_unknown_axis_says_that_it_may_be_misalignment(axis):
    samples = housing_vibration(np.random.default_rng(0), 1500, 12_000, 1, imbalance_mm_s=9)
    fault = found(Recording((Channel(samples, 12_000, unit="g", axis=axis),), 1500))["imbalance"]
    assert ("misalignment is more likely" in fault.evidence) == (axis is None)


def test_one_tall_line_is_enough_to_doubt_the_speed():
    m = housing()
    samples = m.tone(1, 2) + m.hiss(0.05) + m.fault("outer")
    assert (
        inspect_recording(m.recording(samples, rpm=1480 * BEARING.bpfo / BEARING.bpfi)).verdict
        == "inconclusive"
    )


def test_a_worn_tooth_without_ringing_shows_in_the_synchronous_average():
    m = housing()
    gears = facts({"in": {"rpm": 1480}, "out": {"driven_by": "in", "teeth": [23, 59]}}, {"shaft": "in"})
    mesh = m.tone(23, 1.5) + m.tone(46, 0.4)
    dip = 1 - 0.8 * np.exp(-(((m.turns * 23 / 59 % 1 - 0.5) * 59) ** 2))
    assert found(m.recording(m.sound() + mesh, facts=gears)) == {}
    worn = m.sound() + mesh * dip
    for bearing in (BEARING, None):
        [sign] = inspect_recording(m.recording(worn, facts=gears, bearing=bearing)).signs
        assert (sign.fault.name, sign.fault.component) == ("gear", "the gear of out")


@pytest.mark.parametrize("decay", [10, 30])
def test_bursts_of_even_noise_are_no_electrical_spikes(decay):
    m = housing()
    bursts = m.hiss(0.02) * (1 + 5 * np.exp(-decay * (m.turns * BEARING.bpfo % 1)))
    assert list(found(m.recording(bursts + m.hiss(0.02, 0, 2000)))) == ["outer"]


def test_even_noise_is_not_cleared():
    noise = Channel(np.random.default_rng(0).standard_normal(40_000), 12_000)
    inspection = inspect_recording(Recording((noise,), 1480, BEARING))
    assert inspection.verdict == "inconclusive" and "dead sensor" in inspection.remarks[0]


def currents(
    negative=0.0, lower_db=-200, upper_db=-200, offset_hz=2.0, hunting=0.0, gains=(1, 1, 1), rpm=1470
):
    """A motor of 4 poles at 50 Hz. At 1470 rpm, twice its slip frequency is 2 Hz."""
    random, time_s = np.random.default_rng(0), np.arange(20_000) / 2000
    angle, beat = 2 * np.pi * 50.02 * time_s, 2 * np.pi * offset_hz * time_s
    channels = []
    for phase, third, gain in zip("abc", 2 * np.pi / 3 * np.arange(3), gains, strict=True):
        samples = np.cos(angle - third + hunting * np.sin(beat)) + negative * np.cos(angle + third + 1)
        samples += 10 ** (lower_db / 20) * np.cos(angle - third - beat) + 10 ** (upper_db / 20) * np.cos(
            angle - third + beat
        )
        channels.append(
            Channel(gain * samples + random.normal(0, 0.005, len(time_s)), 2000, "current", phase)
        )
    return Recording(tuple(channels), rpm)


@pytest.mark.parametrize(
    ("motor", "verdict", "priority"),
    [
        ({}, "no_fault_found", None),
        ({"negative": 0.03}, "no_fault_found", None),
        ({"negative": 0.07}, "stator", "watch"),
        ({"negative": 0.25}, "stator", "urgent"),
        ({"gains": (1, -1, 1)}, "sensor", "plan"),
        ({"gains": (1, 1.3, 1)}, "sensor", "plan"),
        ({"lower_db": -55, "upper_db": -58}, "no_fault_found", None),
        ({"lower_db": -40, "upper_db": -44}, "rotor_bar", "plan"),
        ({"lower_db": -30, "upper_db": -30}, "rotor_bar", "urgent"),
        ({"hunting": 0.05}, "no_fault_found", None),
        ({"lower_db": -32, "upper_db": -32, "offset_hz": 0.8}, "no_fault_found", None),
        ({"lower_db": -35, "upper_db": -42, "rpm": 1450}, "inconclusive", None),
        ({"lower_db": -35, "upper_db": -35, "rpm": None}, "inconclusive", None),
    ],
)
def test_a_motor_is_judged_by_its_currents(motor, verdict, priority):
    inspection = inspect_recording(currents(**motor))
    assert inspection.verdict == verdict
    assert [each.priority for each in inspection.faults] == [priority] * bool(priority)


def test_a_direct_current_is_not_cleared():
    direct = Channel(5 + np.random.default_rng(0).normal(0, 0.1, 8000), 2000, "current")
    assert inspect_recording(Recording((direct,), 1500)).verdict == "inconclusive"
