"""The fast helpers for spectra, against slow and obvious versions."""

import numpy as np
import pytest
from scipy import signal

from faultlens.signals.arrays import running_median
from faultlens.signals.combs import Pattern
from faultlens.signals.orders import OrderSpectra
from faultlens.signals.peaks import tallest_peaks
from faultlens.signals.recording import Channel
from faultlens.signals.spectra import mean_spectrum


@pytest.mark.parametrize("apart", [1, 2.5, 30])
def test_peaks_are_those_of_scipy_also_with_flat_tops(apart):
    random = np.random.default_rng(0)
    values = random.normal(size=500).repeat(random.integers(1, 4, 500))
    expected = signal.find_peaks(values, 0.2, distance=apart)[0]
    expected = expected[np.argsort(-values[expected])]
    assert tallest_peaks(values, 0.2, apart).tolist() == expected.tolist()
    assert tallest_peaks(values, 0.2, apart, most=3).tolist() == expected[:3].tolist()


@pytest.mark.parametrize("values", [[], [1], [1, 1, 1], [1, 2, 2], [3, 2, 3]])
def test_the_ends_of_a_curve_are_no_peaks(values):
    assert not len(tallest_peaks(np.array(values, float)))


@pytest.mark.parametrize(("length", "block"), [(100, 10), (103, 7), (5, 16), (9, 1)])
def test_the_running_median_joins_the_medians_of_blocks(length, block):
    rows = np.random.default_rng(0).exponential(size=(2, length))
    count = max(length // block, 1)
    size = length // count
    for row, floor in zip(rows, running_median(rows, block), strict=True):
        medians = [sorted(row[at * size : (at + 1) * size])[size // 2] for at in range(count)]
        assert floor == pytest.approx(np.interp(range(length), (np.arange(count) + 0.5) * size, medians))


@pytest.mark.parametrize("ignored", [0, 1, 2])
def test_a_comb_is_as_high_as_its_lines_without_the_tallest(ignored):
    spectra = OrderSpectra(np.random.default_rng(0).exponential(3, (1, 200)), np.ones((1, 200)), 10, 0.1)
    lines = sorted(10 * np.log10(max(spectra.power[0, 31 * k], 0.5)) for k in range(1, 6))
    height_db = Pattern(5, ignored).heights_db(spectra, np.array([3.1]))
    assert height_db.item() == pytest.approx(np.mean(lines[: 5 - ignored]))


@pytest.mark.parametrize("scale", [1e-25, 1, 1e25])
def test_a_faint_tone_keeps_its_size_beside_an_offset_and_a_tall_one_in_any_unit(scale):
    angle = 2 * np.pi * np.arange(8000) / 4000
    samples = 1e4 + np.sin(50 * angle) + 1e-4 * np.sin(700 * angle)
    spectrum = mean_spectrum(Channel(scale * samples, 4000), None)
    assert spectrum.rms(spectrum.near(700)) / scale == pytest.approx(1e-4 / np.sqrt(2), rel=1e-3)
