import pickle

import numpy as np
import pytest

from benchmarks.accuracy import designations as benchmark
from faultlens.bearings import CATALOGUE, BearingOrders, bearing_orders, find_bearing, is_sleeve
from faultlens.designations import BORES, OUTER_DIAMETERS, SERIES, estimated_orders
from faultlens.errors import InputError
from faultlens.estimators import FeatureExtractor
from faultlens.io import read


def elements(orders):
    return round(orders.bpfo + orders.bpfi)


@pytest.mark.parametrize("name", ["6203", "6204", "6205", "6206", "N204", "NU2205E"])
def test_a_variant_is_close_to_the_catalogues_bearing(name):
    exact = CATALOGUE[name]
    [variant] = [each for each in estimated_orders(name).variants if elements(each) == elements(exact)]
    assert (variant.bpfo, variant.bpfi) == pytest.approx((exact.bpfo, exact.bpfi), rel=0.03)


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("SKF 6312-2Z/C3", "6312"),
        ("63122rs1", "6312"),
        ("6316 M/C3VL0241 (SKF)", "6316"),
        ("fag6309.2RSR.C3", "6309"),
        ("NU 220 ECP", "NU220E"),
        ("NJ2220-E-XL-TVP2", "NU220E"),
        ("NUP 2312 ECML/C3", "N312E"),
        ("NF 312 M", "NU312"),
        ("22220 EK", "22220"),
        ("23130 CCK/W33", "23130"),
        ("7310 BEP", "7310B"),
        ("7310 C3", "7310B"),
        ("7310 ASAHI", "7310B"),
        ("UC 208", "6208"),
        ("UCP208-24", "6208"),
        ("YAR 208-108-2F", "6208"),
        ("UCFL 312", "6312"),
        ("UC201", "6204"),
    ],
)
def test_names_are_understood_as_people_type_them(typed, plain):
    assert bearing_orders(typed) == estimated_orders(plain)


@pytest.mark.parametrize(
    "typed",
    [
        *("623-2Z", "608-2RS", "62/22", "62202-2RS", "63005"),  # other series, with almost the same digits
        *("6223", "6299", "23110"),  # no such size
        *("6312/6310", "6312 NU220", "6312, NU 220"),
        *("NJ 2310 VH", "NU 1020", "32210", "UCX08", "P-6312"),
    ],
)
def test_nothing_is_estimated_for_other_names(typed):
    assert find_bearing(typed) is None


@pytest.mark.parametrize("series", SERIES)
def test_each_size_has_three_exact_variants_with_the_likeliest_first(series):
    sizes = OUTER_DIAMETERS[SERIES[series].diameter_series]
    assert list(sizes.values()) == sorted(set(sizes.values()))
    for code in (code for code, bore in BORES.items() if bore in sizes):
        orders = estimated_orders(series + code)
        assert orders.is_estimated and orders.by_name() == orders.variants[0].by_name()
        assert sorted(elements(each) - elements(orders) for each in orders.variants) == [-1, 0, 1]
        assert not any(each.is_estimated or each.is_bsf_doubled for each in orders.variants)


def test_a_smaller_contact_angle_slows_the_cage():
    cages = [bearing_orders(f"7210 {suffix}").ftf for suffix in ("CD", "ACD", "A", "BEP")]
    assert cages == sorted(set(cages))


def test_your_own_bearings_and_the_catalogue_go_first():
    own = BearingOrders(3.07, 4.93, 2.05, 0.38)
    assert find_bearing("SKF 6312-2Z", {"6312": own}) is own
    assert not own.is_estimated and own.variants == (own,)
    assert not bearing_orders("6205").is_estimated
    assert estimated_orders("6205").is_estimated
    assert bearing_orders("6205 ETN9").is_estimated  # it has other balls than the catalogue's


def test_an_estimate_can_be_pickled_and_hashed_and_is_not_taken_for_exact_orders():
    orders = bearing_orders("6312")
    copy = pickle.loads(pickle.dumps(orders))
    assert copy.is_estimated and copy.variants == orders.variants
    assert len({orders, copy, bearing_orders("6312-2Z"), orders.variants[0]}) == 2


@pytest.mark.parametrize("name", ["sleeve", "SLEEVE", "Journal", " plain bearing"])
def test_a_sleeve_has_no_orders(name):
    assert is_sleeve(name) and find_bearing(name) is None
    with pytest.raises(InputError, match="no rolling elements"):
        bearing_orders(name)


@pytest.mark.parametrize("bearing", ["6312", estimated_orders("6205")])
def test_reading_a_file_keeps_the_estimate(tmp_path, bearing):
    np.save(tmp_path / "pump.npy", np.sin(np.arange(5000)))
    assert read(tmp_path / "pump.npy", sample_rate_hz=12800, bearing=bearing).bearing.is_estimated


@pytest.mark.parametrize(("bearing", "has_orders"), [("6312", True), ("sleeve", False)])
def test_the_extractor_takes_a_designation_or_a_sleeve(bearing, has_orders):
    signals = np.random.default_rng(0).normal(size=(2, 12800))
    extractor = FeatureExtractor(rate_hz=12800, rpm=1800, bearing=bearing, families=("shape", "envelope"))
    assert ("vibration_outer_race_damage" in extractor.fit_transform(signals)) == has_orders


def test_the_makers_tables_are_mostly_met(real_data, monkeypatch):
    monkeypatch.setattr(benchmark, "real_data", lambda: real_data)
    assert [result.met for result in benchmark.results()] == [True, True]
