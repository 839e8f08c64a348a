"""Planning a recipe, and cutting recordings by it."""

import json
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultlens.bearings import bearing_orders
from faultlens.errors import InputError
from faultlens.features import (
    FeatureRecipe,
    FeatureSettings,
    Outline,
    extract,
    extraction,
    outline,
    plan_recipe,
    signal_faults,
)
from faultlens.features.cutting import cut
from faultlens.features.families import BLOCKS
from faultlens.signals import quality
from faultlens.signals.recording import Channel, Recording


def noise(duration_s=4, rate_hz=4000, **fields):
    return Channel(np.random.default_rng(0).standard_normal(round(duration_s * rate_hz)), rate_hz, **fields)


def running(*channels, rpm=1800):
    return Recording(channels or (noise(),), rpm, bearing_orders("6205"))


def plan(*recordings, channels=None, **chosen):
    return plan_recipe(map(outline, recordings), FeatureSettings(**chosen), channels)


def test_the_recipe_takes_the_lowest_rate_and_survives_json():
    recipe = plan(running(noise(rate_hz=16000)), running())
    assert [channel.rate_hz for channel in recipe.channels] == [4000]
    assert FeatureRecipe.from_dict(json.loads(json.dumps(recipe.to_dict()))) == recipe
    assert Outline.from_dict(json.loads(json.dumps(outline(running()).to_dict()))) == outline(running())


def test_one_signal_at_two_rates_gives_the_same_features():
    spectrum = np.fft.rfft(noise().samples) * (np.fft.rfftfreq(16000, 1 / 4000) < 1900)
    slow, fast = (
        running(Channel(np.fft.irfft(spectrum, 4 * hz, norm="forward"), hz)) for hz in (4000, 12800)
    )
    recipe = plan(slow, fast).only(["descriptors", "shape", "shaft"])
    pd.testing.assert_frame_equal(
        extract(slow, recipe)[1:-1], extract(fast, recipe)[1:-1], rtol=0.02, atol=0.05
    )


@pytest.mark.parametrize(
    ("revolutions", "window", "count"), [(300, 30, 10), (90, 30, 5), (51, 17, 5), (40, 30, 1), (20, 20, 1)]
)
def test_windows_shrink_and_overlap_only_for_short_recordings(revolutions, window, count):
    recording = running(noise(revolutions / 30))
    cutting = cut(recording, plan(recording))
    assert cutting.window_s * 30 == pytest.approx(window, rel=1e-3)
    assert len(cutting.starts_s()) == count
    assert np.all(np.diff(cutting.starts_s()) >= cutting.window_s * (0.999 if count > 5 else 0.4999))


def test_one_short_recording_does_not_shrink_the_windows_of_many():
    assert plan(running(noise(0.1)), *[running()] * 20).window_revolutions == 30


@pytest.mark.parametrize("rpm", [300, 1797, 1875])
def test_windows_and_frames_last_at_least_a_revolution(rpm):
    cutting = cut(running(rpm=rpm), plan(running(), window_revolutions=1))
    windows = cutting.windows(cutting.sources[0], cutting.starts_s())
    assert windows.samples.shape[1] >= windows.frame >= 4000 * 60 / rpm


def test_a_speed_channel_sizes_the_windows_only_if_it_states_its_unit():
    speed = Channel(np.full(400, 1500.0), 100, "speed")
    assert outline(Recording((noise(), replace(speed, unit="rpm")))).rpm == 1500
    assert plan(Recording((noise(), speed))).window_revolutions is None


def test_what_some_recordings_lack_is_left_out_with_the_reason():
    recipe = plan(running(noise(), noise(kind="current")), Recording((noise(),), rpm=1800))
    assert "bearing" in recipe.left_out["envelope"] and "1 of 2" in recipe.left_out["current"]
    assert {info.family for info in recipe.describe().values()} == {
        "descriptors",
        "shape",
        "stockwell",
        "shaft",
        "orders",
    }


def test_channels_are_chosen_by_name_or_kind():
    recording = running(noise(), noise(kind="current", phase="a"), noise(kind="current", phase="b"))
    assert [each.name for each in plan(recording, channels=["current"]).channels] == [
        "current_a",
        "current_b",
    ]
    assert [each.name for each in plan(recording, channels=["current_b"]).channels] == ["current_b"]
    with pytest.raises(InputError, match="No recording has speed"):
        plan(recording, channels=["speed"])


@pytest.mark.parametrize("family", ["descriptors", "stockwell", "envelope"])
def test_a_part_of_a_recipe_gives_the_same_values(family):
    recording = running(noise(), noise(rate_hz=9000, kind="current"))
    recipe = plan(recording, window_revolutions=1)
    part = extract(recording, recipe.only([family]))
    pd.testing.assert_frame_equal(part, extract(recording, recipe)[part.columns], check_exact=True)


def test_all_that_is_missing_is_named_at_once():
    with pytest.raises(InputError) as refused:
        extract(Recording((noise(kind="current"),)), plan(running()))
    assert [problem.field for problem in refused.value.problems] == ["rpm", "bearing", "channels"]


def test_a_lone_sensor_needs_no_phase_but_another_axis_is_refused():
    recipe = plan(running(noise(phase="x")))
    assert extract(running(), recipe).equals(extract(running(noise(phase="x")), recipe))
    with pytest.raises(InputError, match="vibration_x"):
        extract(running(noise(phase="y")), recipe)


def test_units_are_converted_or_refused_where_they_matter():
    recipe = plan(running(noise(unit="g")))
    in_g, in_si = (extract(running(noise(unit=unit)), recipe)["vibration_rms"] for unit in ("g", "m/s²"))
    np.testing.assert_allclose(in_g / in_si, 9.80665)
    assert recipe.describe()["vibration_rms"].unit == "g"
    assert len(extract(running(noise(unit="V")), recipe.only(["shape"]))) == len(in_g)
    with pytest.raises(InputError, match="is in V"):
        extract(running(noise(unit="V")), recipe)


def test_a_short_recording_gives_one_window_down_to_a_revolution():
    recipe = plan(running())
    assert len(extract(running(noise(0.04)), recipe)) == 1
    with pytest.raises(InputError, match="one revolution"):
        extract(running(noise(0.03)), recipe)


@pytest.mark.parametrize("rate_hz", [51200, 12000])
def test_a_long_recording_on_disk_is_read_in_pieces(tmp_path, rate_hz, monkeypatch):
    # Pieces of a quarter of their size let a recording of one minute show it.
    for module in (extraction, quality):
        monkeypatch.setattr(module, "SAMPLES_AT_ONCE", module.SAMPLES_AT_ONCE // 4)
    samples = np.memmap(tmp_path / "long", np.float32, "w+", shape=51200 * 60)
    samples.reshape(60, -1)[:] = noise(1, 51200).samples
    recording, recipe = running(Channel(samples, 51200)), plan(running(noise(rate_hz=rate_hz)))
    # Finding the speed holds up to 2,000 revolutions at once.
    recipe = replace(recipe, steps=tuple(each for each in recipe.steps if not BLOCKS[each.block].needs))
    extract(running(), recipe)  # loads the compiled code
    tracemalloc.start()
    rows, faults = len(extract(recording, recipe)), signal_faults(recording, recipe)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (rows, faults) == (60, [])
    assert peak < samples.nbytes * 0.75


def test_the_settings_import_nothing_heavy():
    check = "import sys, faultlens.features.settings; sys.exit(bool({'numpy', 'pandas'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


SHAPES = {
    "noise": lambda n, random: random.standard_normal(n),
    "constant": lambda n, random: np.ones(n),
    "spike": lambda n, random: np.arange(n) == n // 2,
    "ramp": lambda n, random: np.arange(n),
    "nyquist": lambda n, random: (-1.0) ** np.arange(n),
    "tone": lambda n, random: np.sin(np.arange(n) * random.uniform(0, 3)),
    "gap": lambda n, random: np.where(np.arange(n) == n // 2, np.nan, 1),
}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    shape=st.sampled_from(list(SHAPES)),
    length=st.sampled_from([0, 1, 15, 16, 17, 100, 1023, 3000]),
    scale=st.sampled_from([0, 1e-300, 1e-150, 1e-80, 1e-20, 1, 1, 1e25, 1e200]),
    offset=st.sampled_from([0, 0, 1e6]),
    rate_hz=st.sampled_from([1e-3, 300, 999.7, 1000, 1000, 4410, 1e9]),
    rpm=st.sampled_from([1e-6, 60, 1800, 1800, 40000, 1e12]),
    supply_hz=st.sampled_from([1e-3, 50, 1e6]),
    own_recipe=st.booleans(),
)
def test_any_signal_gives_finite_features_or_a_refusal(
    shape, length, scale, offset, rate_hz, rpm, supply_hz, own_recipe
):
    def machine(samples, rate_hz, rpm):
        currents = [Channel(np.roll(samples, k), rate_hz, "current", phase) for k, phase in enumerate("abc")]
        return Recording((Channel(samples, rate_hz), *currents), rpm, bearing_orders("6205"), supply_hz)

    recording = machine(
        SHAPES[shape](length, np.random.default_rng(length)) * float(scale) + offset, rate_hz, rpm
    )
    recipe = plan(recording if own_recipe else machine(np.zeros(4000), 1000, 1800))
    assert all(fault.endswith(".") for fault in signal_faults(recording, recipe))
    try:
        table = extract(recording, recipe)
    except InputError as refused:
        assert all(problem.remedy for problem in refused.problems)
    else:
        assert len(table) and np.isfinite(table).all(axis=None)
