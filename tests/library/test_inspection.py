"""The envelope features and `inspect` share their evidence, so they are tested on the same signals."""

import json
from dataclasses import replace

import numpy as np
import pytest
from scipy.io import loadmat
from scipy.signal import fftconvolve, resample_poly

from faultlens.bearings import bearing_orders
from faultlens.errors import InputError
from faultlens.features.envelope import envelope
from faultlens.features.whole_recording import bearing_damage
from faultlens.inspection import inspect, inspect_recording
from faultlens.signals.kurtogram import kurtogram
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Channel, Recording
from faultlens.signals.windows import Windows

BEARING = bearing_orders("6205")
SMALL_BEARING = bearing_orders("6203")  # its orders lie within 2% of 3, 4 and 5
ORDERS = BEARING.strikes
RPM = 1740
RESONANCE_HZ = 3000
EVIDENCE = {
    "outer": "outer_race_damage",
    "inner": "inner_race_damage",
    "ball": "rolling_element_damage",
    "cage": "rolling_element_damage",
}


def machine(*orders, rpm=RPM, rate_hz=12_000, revolutions=90, load_order=0, jitter=0.005, seed=0):
    """Noise, the shaft's tones, and at each order impacts that ring one resonance."""
    random = np.random.default_rng(seed)
    turns = np.arange(round(revolutions * 60 / rpm * rate_hz)) / rate_hz * rpm / 60
    samples = random.standard_normal(len(turns)) * np.sqrt(rate_hz / 12_000)
    samples += sum(np.sin(2 * np.pi * harmonic * turns + harmonic) for harmonic in (1, 2, 3))
    time_s = np.arange(round(0.01 * rate_hz)) / rate_hz
    ring = np.exp(-900 * time_s) * np.sin(2 * np.pi * RESONANCE_HZ * time_s)
    for order in orders:
        at_turns = np.cumsum(random.normal(1, jitter, int(0.99 * revolutions * order))) / order
        force = np.zeros(len(turns) + 1)
        force[np.searchsorted(turns, at_turns)] = 1.5 + np.cos(2 * np.pi * load_order * at_turns)
        impacts = fftconvolve(force, ring)[: len(turns)]
        samples += impacts / impacts.std()
    return Channel(samples, rate_hz)


def features(channel, rpm=RPM, bearing=BEARING):
    """The signs of the whole `machine`, and the mean heights of its three windows."""
    windows = channel.samples[: len(channel.samples) // 3 * 3].reshape(3, -1)
    heights = envelope(Windows(windows, channel.rate_hz, 0, rpm, bearing))
    [measured] = Measurement(Recording((channel,), rpm, bearing)).channels
    return bearing_damage(measured) | {name: values.mean() for name, values in heights.items()}


@pytest.mark.parametrize("rpm", [420, RPM, 3500])
@pytest.mark.parametrize(("fault", "load_order"), [("outer", 0), ("inner", 1), ("ball", 0.394), ("cage", 0)])
def test_each_fault_is_named_at_any_speed_despite_slip(fault, load_order, rpm):
    channel = machine(0.988 * ORDERS[fault], rpm=rpm, load_order=load_order)
    result = inspect(channel, rpm, BEARING)
    assert result.verdict == fault
    assert result.evidence[fault].order == pytest.approx(0.988 * ORDERS[fault], rel=0.005)
    bands_hz = result.envelope(Measurement(Recording((channel,), rpm, BEARING))).bands_hz
    assert any(low < 1.1 * RESONANCE_HZ and high > 0.9 * RESONANCE_HZ for low, high in bands_hz)

    values = features(channel, rpm)
    assert values[EVIDENCE[fault]] > 0.7
    assert all(values[EVIDENCE[race]] == 0 for race in {"outer", "inner"} - {fault})


def test_a_data_sheets_doubled_bsf_gives_the_same_features():
    channel = machine(ORDERS["ball"], load_order=BEARING.ftf)
    assert features(channel, bearing=replace(BEARING, bsf=2 * BEARING.bsf)) == features(channel)


def test_a_sound_bearing_has_no_evidence():
    assert inspect(machine(), RPM, BEARING).verdict == "no_fault_found"
    assert [features(machine())[name] for name in EVIDENCE.values()] == [0, 0, 0, 0]


def test_two_faults_at_once_do_not_cancel():
    channel = machine(BEARING.bpfo, BEARING.bpfi)
    assert min(features(channel)[EVIDENCE[race]] for race in ("outer", "inner")) > 0
    assert inspect(channel, RPM, BEARING).verdict != "no_fault_found"


def test_only_a_defect_that_passes_through_the_load_zone_has_sidebands():
    turning, fixed = (features(machine(BEARING.bpfi, load_order=order)) for order in (1, 0))
    assert turning["envelope_bpfi_sidebands"] > fixed["envelope_bpfi_sidebands"] + 6


@pytest.mark.parametrize("gain", [1e-12, -1, 1e12])
def test_features_ignore_gain_and_offset(gain):
    channel = machine(BEARING.bpfo)
    scaled = replace(channel, samples=gain * (channel.samples + 100))
    assert features(scaled) == pytest.approx(features(channel), abs=0.02)


def test_heights_hardly_follow_the_sampling_rate():
    fast = machine(BEARING.bpfo, rate_hz=48_000)
    slow = Channel(resample_poly(fast.samples, 1, 4), 12_000)
    assert features(slow)["envelope_bpfo"] == pytest.approx(features(fast)["envelope_bpfo"], abs=3)


@pytest.mark.parametrize("length", [16, 101, 4000])
@pytest.mark.parametrize("rpm", [0.01, 1800, 1e9])
def test_features_are_finite_for_any_window(length, rpm):
    windows = np.vstack([np.zeros(length), np.eye(1, length), np.random.default_rng(0).random(length)])
    assert np.isfinite(list(envelope(Windows(windows, 12_000, 0, rpm, BEARING)).values())).all()


def test_noise_has_a_floor_of_one_and_stays_under_its_ceiling():
    noises = np.random.default_rng(0).standard_normal((40, 12_000))
    for noise in noises:
        measurement = Measurement(Recording((Channel(noise, 12_000),), 1800, BEARING))
        assert measurement.channels[0].lines.envelope.power.mean() == pytest.approx(1, abs=0.15)
        outer = inspect_recording(measurement).evidence["outer"]
        assert outer.height_db < outer.noise_db < 8


@pytest.mark.parametrize("bearing", [BEARING, SMALL_BEARING])
@pytest.mark.parametrize("orders", [(), (1,), (2,), (0.5,), (3,), (5,)])
def test_what_keeps_step_with_the_shaft_is_no_fault(orders, bearing):
    for seed in range(5):
        result = inspect(machine(*orders, jitter=0, seed=seed), 1.01 * RPM, bearing)
        assert result.verdict in ("no_fault_found", "inconclusive")


def test_a_loose_shaft_gives_no_evidence_but_a_fault_beside_its_harmonic_does():
    loose = features(machine(1, jitter=0), bearing=SMALL_BEARING)
    assert loose["envelope_bpfo"] > 10
    assert loose["outer_race_damage"] == loose["inner_race_damage"] == 0
    assert inspect(machine(SMALL_BEARING.bpfo), RPM, SMALL_BEARING).verdict == "outer"


def test_mains_buzz_at_a_fault_order_is_inconclusive():
    rpm = 100 * 60 / BEARING.bpfo
    result = inspect(machine(BEARING.bpfo, rpm=rpm, jitter=0), rpm, BEARING)
    assert result.verdict == "inconclusive"
    assert "mains" in result.reasons[0]


@pytest.mark.parametrize("error", [0.95, 1.05])
def test_the_true_speed_is_found(error):
    result = inspect(machine(BEARING.bpfi), error * RPM, BEARING)
    assert result.found_rpm == pytest.approx(RPM, rel=0.002)
    assert result.verdict == "inner"


def test_a_speed_that_does_not_show_is_taken_on_trust():
    result = inspect(Channel(np.random.default_rng(0).standard_normal(36_000), 12_000), RPM, BEARING)
    assert (result.found_rpm, result.rpm) == (None, RPM)
    assert "on trust" in result.reasons[-1]


def test_a_sideband_of_another_bearings_fault_is_not_named():
    result = inspect(machine(BEARING.bpfi + 1, load_order=1, jitter=0.001), RPM, BEARING)
    assert result.verdict == "inconclusive"
    assert "fit no fault of this bearing" in " ".join(result.reasons)


@pytest.mark.parametrize("bearing", [None, BEARING])
def test_an_unknown_family_is_listed_without_its_sidebands_or_the_shafts(bearing):
    result = inspect(machine(6.3, load_order=1), RPM, bearing)
    assert result.verdict == ("inconclusive" if bearing else "inner")
    assert [family.order for family in result.families] == pytest.approx([6.3], rel=0.005)
    assert inspect(machine(1, jitter=0), RPM, bearing).families == ()


@pytest.mark.parametrize(
    ("unit", "per_mm_s"),
    [("mm/s", 1), ("in/s", 1 / 25.4), ("g", 2 * np.pi * 50.3 / 9806.65), ("um", 1000 / (2 * np.pi * 50.3))],
)
def test_velocity_is_that_of_the_tone_inside_the_band(unit, per_mm_s):
    time_s = np.arange(36_000) / 12_000
    tones = sum(np.sin(2 * np.pi * hz * time_s) for hz in (0.4, 50.3, 5000))
    channel = Channel(4.5 * np.sqrt(2) * per_mm_s * tones + 1, 12_000, unit=unit)
    assert inspect(channel, RPM).velocity_mm_s == pytest.approx(4.5, rel=0.01)


def test_velocity_needs_a_unit_of_motion_and_the_whole_band():
    for changes in ({}, {"unit": "V"}, {"unit": "g", "rate_hz": 1500}):
        assert inspect(replace(machine(), **changes), RPM).velocity_mm_s is None


@pytest.mark.parametrize(
    ("samples", "rate_hz", "rpm", "reason"),
    [
        (np.ones(36_000), 12_000, RPM, "flat"),
        (machine().samples[:1500], 12_000, RPM, "too short"),
        (machine().samples[:1], 12_000, RPM, "too short"),
        (machine().samples[:3000], 100, RPM, "too slowly"),
        (machine().samples[:3000], 1000, RPM, "too slowly"),
        (machine().samples.clip(-2, 2), 12_000, RPM, "clipped"),
        (machine().samples, 12_000, 0, "speed is 0"),
    ],
)
def test_a_poor_measurement_gets_no_all_clear(samples, rate_hz, rpm, reason):
    result = inspect(Channel(samples / 100, rate_hz, unit="g"), rpm, BEARING)
    assert result.verdict == ("sensor" if reason in ("flat", "clipped") else "inconclusive")
    assert reason in " ".join(result.reasons)
    json.dumps(result.to_dict(), allow_nan=False)


def test_the_kurtogram_peaks_at_the_resonance():
    row = next(row for row in kurtogram(machine(BEARING.bpfo)) if len(row.kurtosis) == 3)
    assert row.kurtosis.argmax() == np.searchsorted(row.edges_hz, RESONANCE_HZ) - 1
    assert np.abs(kurtogram(machine())[2].kurtosis).max() < 0.15


def test_the_axis_that_shows_a_fault_decides():
    axes = replace(machine(), phase="x"), replace(machine(BEARING.bpfo), phase="y")
    result = inspect_recording(Recording(axes, RPM, BEARING))
    assert (result.verdict, result.channel, [fault.axis for fault in result.faults]) == ("outer", 1, ["y"])


def test_a_recording_needs_a_speed_and_vibration():
    with pytest.raises(InputError, match="--rpm"):
        inspect_recording(Recording((machine(),)))
    with pytest.raises(InputError, match="no vibration"):
        inspect_recording(Recording((replace(machine(), kind="speed"),), RPM))


@pytest.mark.parametrize(
    ("number", "rate_hz", "verdict"),
    [(97, 48_000, "no_fault_found"), (105, 12_000, "inner"), (130, 12_000, "outer"), (222, 12_000, "ball")],
)
def test_real_records_at_the_motors_nameplate_speed(real_data, number, rate_hz, verdict):
    samples = loadmat(real_data / "cwru" / f"{number}.mat")[f"X{number:03}_DE_time"].ravel()
    result = inspect(Channel(samples, rate_hz), 1750, BEARING)
    assert result.verdict == verdict
    assert result.found_rpm == pytest.approx(1797, abs=3)
