"""What a file states is used rightly or refused."""

import re

import numpy as np
import pandas as pd
import pytest
import soundfile
from nptdms import ChannelObject, TdmsWriter
from scipy.io import savemat

from faultlens.plant import Plant
from faultlens.signals.speed import shaft_speed
from faultlens.units import conversion_factor
from pipelines.tables.inputs import read_recordings
from pipelines.tables.options import InputOptions, parse_options
from tests.pipelines.tables.writers import RATE_HZ, timed, uff


@pytest.fixture
def saved(wave, write):
    def save(heading="x", above="", below=""):
        return write(above + timed(wave).to_csv(index=False, header=["time", heading]) + below)

    return save


@pytest.mark.parametrize(
    ("heading", "wanted", "factor"),
    [
        ("Accel (mg)", "g", 1e-3),
        ("accel_mg", "g", 1e-3),
        ("Accel [mg] DE", "g", 1e-3),
        ("Accel (µg)", "g", 1e-6),
        ("a [in/s²]", "m/s2", 0.0254),
        ("a (in/sec^2)", "m/s2", 0.0254),
        ("a / ft/s2", "m/s2", 0.3048),
        ("Accel (m s-2)", "g", 1 / 9.80665),
        ("Accel (m/(s^2))", "g", 1 / 9.80665),
        ("Accel (G's)", "g", 1),
        ("Gap (mil)", "um", 25.4),
        ("Gap (mils pk-pk)", "um", 25.4),
        ("gap_mils", "um", 25.4),
        ("Gap (m)", "mm", 1000),
        ("Velocity (ips pk)", "mm/s", 25.4),
        ("velocity_mm_s", "m/s", 1e-3),
        ("Velocity, cm/s", "mm/s", 10),
    ],
)
def test_the_unit_of_a_heading_converts(heading, wanted, factor, saved, read_signal):
    assert conversion_factor(read_signal(saved(heading)).channels[0].unit, wanted) == pytest.approx(factor)


@pytest.mark.parametrize("heading", ["Current a", "Accel (DE)", "bearing in", "Pump (drive end)"])
def test_a_place_is_no_unit(heading, saved, read_signal):
    assert read_signal(saved(heading)).channels[0].unit is None


def test_a_unit_that_is_not_known_is_kept_and_converts_to_nothing(saved, read_signal):
    assert read_signal(saved("a (yd/s2)")).channels[0].unit == "yd/s2"
    assert read_signal(saved("a (0.001 g)")).channels[0].unit == "0.001 g"
    assert conversion_factor("yd/s2", "g") is conversion_factor("0.001 g", "g") is None


@pytest.mark.parametrize(
    ("remark", "unit"), [("Amplitude unit: mg", "mg"), ("Units,s,mils", "mil"), ("Unit: Crude 2", None)]
)
def test_the_unit_of_a_remark(remark, unit, saved, read_signal):
    assert read_signal(saved(above=remark + "\n")).channels[0].unit == unit


def test_two_units_are_refused_until_the_user_settles_it(saved, read_signal, refused):
    path = saved("x (g)", above="Unit: mg\n")
    assert "both 'g' and 'mg'" in refused(read_signal, path)
    assert read_signal(path, unit="mg").channels[0].unit == "mg"


def test_a_speed_in_radians_per_second(wave, write, saved, read_signal):
    path = write(timed(wave).assign(**{"shaft (rad/s)": 50 * np.pi}).to_csv(index=False), "two.csv")
    assert shaft_speed(read_signal(path, channel="x,shaft", kind="vibration,speed")) == pytest.approx(1500)
    assert read_signal(saved(above="Shaft speed: 104.72 rad/s\n")).rpm == pytest.approx(1000, abs=0.01)


@pytest.mark.parametrize(
    "other",
    [
        "Rated RPM",
        "Max. speed (rpm)",
        "MotorRPM",
        "Nominal speed [1/min]",
        "MaxRPM",
        "RPM setpoint",
        "Critical RPM",
        "Name plate RPM",
        "RPM (rated)",
    ],
)
def test_only_the_shafts_speed_counts(other, saved, read_signal):
    assert read_signal(saved(above=f"{other}: 2980\n")).rpm is None
    assert read_signal(saved(above=f"{other}: 2980\n"), rpm=740).rpm == 740
    assert read_signal(saved(above=f"{other}: 2980\nShaft speed (rpm): 742\n")).rpm == 742


def test_two_speeds_are_refused_until_the_user_settles_it(wave, tmp_path, saved, read_signal, refused):
    savemat(tmp_path / "a.mat", {"x": wave, "fs": RATE_HZ, "input_rpm": 2980, "output_rpm": 742})
    for path in (saved(above="Input RPM: 2980\n", below="Output RPM: 742\n"), tmp_path / "a.mat"):
        message = refused(read_signal, path)
        assert all(words in message for words in ("2980 rpm", "742 rpm", "--rpm"))
        assert read_signal(path, rpm=745).rpm == 745


def test_a_data_sets_own_copy_stays_readable(saved, caplog):
    (entry,) = read_recordings(saved(above="Input RPM: 2980\nOutput RPM: 742\n"), InputOptions())
    assert entry.as_stored().read().rpm == 2980 and "742 rpm" in caplog.text


def units_record(per_metre):
    factors = f"{per_metre:25.17E}{1:25.17E}{1:25.17E}\n{0:25.17E}"
    return f"    -1\n   164\n         7{'units':20}         2\n{factors}\n    -1\n"


@pytest.mark.parametrize(
    ("per_metre", "label", "unit"),
    [(1 / 0.0254, "NONE", "in/s2"), (1000, "NONE", "mm/s2"), (1, "NONE", "m/s2"), (1, "g", "g")],
)
def test_uff_takes_its_unit_from_its_units_record(per_metre, label, unit, wave, tmp_path, write, read_signal):
    uff(tmp_path / "a.uff", wave, ordinate_axis_units_lab=label)
    path = write(units_record(per_metre).replace("E", "D") + (tmp_path / "a.uff").read_text(), "b.uff")
    assert read_signal(path).channels[0].unit == unit


def test_a_uff_with_two_units_is_refused_until_the_user_settles_it(
    wave, tmp_path, write, read_signal, refused
):
    uff(tmp_path / "a.uff", wave, ordinate_axis_units_lab="m/s^2")
    path = write(units_record(1000) + (tmp_path / "a.uff").read_text(), "b.uff")
    assert "both 'm/s2' and 'mm/s2'" in refused(read_signal, path)
    assert read_signal(path, unit="mm/s2").channels[0].unit == "mm/s2"


@pytest.mark.parametrize(("kind", "unit", "factor"), [("Linear", "g", 0.001), ("MapRanges", "counts", 1)])
def test_tdms_counts_are_in_g_only_once_they_are_scaled(kind, unit, factor, wave, tmp_path, read_signal):
    counts = (1000 * wave).astype("int16")
    stated = {"wf_increment": 1 / RATE_HZ, "unit_string": "g", "NI_Number_Of_Scales": 1}
    stated |= {"NI_Scale[0]_Scale_Type": kind, "NI_Scaling_Status": "unscaled"}
    stated |= {"NI_Scale[0]_Linear_Slope": 0.001, "NI_Scale[0]_Linear_Y_Intercept": 0.0}
    with TdmsWriter(tmp_path / "a.tdms") as writer:
        writer.write_segment([ChannelObject("rig", "x", counts, stated)])
    (channel,) = read_signal(tmp_path / "a.tdms").channels
    assert channel.unit == unit
    np.testing.assert_allclose(channel.samples, factor * counts)


@pytest.mark.parametrize(
    ("pause_s", "words"), [(0, None), (3600, "gap in time of 3600 s"), (0.5, "of 0.5 s")]
)
def test_tdms_segments_are_joined_only_without_a_pause(pause_s, words, wave, tmp_path, read_signal, refused):
    with TdmsWriter(tmp_path / "a.tdms") as writer:
        for start_s, part in zip((0, 0.2, 0.4 + pause_s), np.split(wave, 3), strict=True):
            start = np.datetime64("2025-05-05T10:00") + np.timedelta64(round(1e6 * start_s), "us")
            writer.write_segment(
                [ChannelObject("g", "x", part, {"wf_increment": 1e-3, "wf_start_time": start})]
            )
    if words:
        assert "sample 401" in (message := refused(read_signal, tmp_path / "a.tdms")) and words in message
    else:
        np.testing.assert_array_equal(read_signal(tmp_path / "a.tdms").channels[0].samples, wave)


@pytest.mark.parametrize("heading", ["Level (dB)", "Level [dB re 1 µm/s²]", "level_dBV", "Amplitude", None])
@pytest.mark.parametrize(("averages", "reference_db"), [(1, 0), (1, 100), (1, -70), (16, 100), (16, -70)])
def test_a_spectrum_in_decibels_is_no_waveform(heading, averages, reference_db, write, read_signal, refused):
    signals = np.random.default_rng(2).normal(size=(averages, 4096)) + np.sin(np.arange(4096))
    power = np.mean(np.abs(np.fft.rfft(signals)) ** 2, axis=0) / 4096
    text = pd.Series(10 * np.log10(power) + reference_db, name=heading).to_csv(
        index=False, header=bool(heading)
    )
    assert "spectrum" in refused(read_signal, write(text), sample_rate_hz=RATE_HZ)
    assert re.search(
        "spectrum|states 'dB'", refused(read_signal, write(text), sample_rate_hz=RATE_HZ, unit="g")
    )


@pytest.mark.parametrize("offset", [0, 9.81, 120.5])
@pytest.mark.parametrize("size", [0.1, 6, 40])
def test_a_waveform_with_impacts_and_an_offset_is_no_spectrum(offset, size, tmp_path, read_signal):
    ringing = np.exp(-np.arange(60) / 8) * np.cos(1.5 * np.arange(60))
    impacts = np.convolve(np.arange(8000) % 290 == 0, 8 * ringing)[:8000]
    np.save(tmp_path / "a.npy", offset + size * (impacts + np.random.default_rng(3).normal(size=8000)))
    assert len(read_signal(tmp_path / "a.npy", sample_rate_hz=RATE_HZ).channels[0].samples) == 8000


@pytest.mark.parametrize(
    ("subtype", "options", "point", "is_told"),
    [
        ("PCM_16", {"unit": "g"}, {}, True),
        ("PCM_24", {}, {"unit": "g"}, True),
        ("PCM_16", {"unit": "g", "scale": "1"}, {}, False),
        ("PCM_16", {}, {"unit": "g", "scale": 50}, False),
        ("PCM_16", {}, {}, False),
        ("FLOAT", {"unit": "g"}, {}, False),
    ],
)
def test_a_unit_for_fractions_of_full_scale_asks_for_the_scale(
    subtype, options, point, is_told, wave, tmp_path, caplog
):
    soundfile.write(tmp_path / "a.wav", wave / 10, RATE_HZ, subtype)
    plant = Plant(machines={"P-1": {"points": {"DE": point}}})
    [entry] = read_recordings(tmp_path / "a.wav", parse_options(options | {"asset": "P-1"}), plant)
    entry.read()
    assert ("full scale is taken as 1 g" in caplog.text) == is_told


@pytest.mark.parametrize(
    ("options", "gain"), [({}, 10), ({"unit": "g"}, 1), ({"unit": "g", "scale": "2"}, 2)]
)
def test_a_unit_that_sets_the_plants_scale_aside_is_reported(options, gain, wave, saved, caplog):
    plant = Plant(machines={"P-1": {"points": {"DE": {"unit": "g", "scale": 10}}}})
    [entry] = read_recordings(saved(), parse_options(options | {"asset": "P-1"}), plant)
    assert entry.read().channels[0].samples == pytest.approx(gain * wave)
    assert ("scale of 10 is not applied" in caplog.text) == (gain == 1)
