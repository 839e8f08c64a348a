import doctest
from pathlib import Path

import numpy as np
import pytest
import sklearn
from joblib import parallel_config
from sklearn.model_selection import GroupKFold, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from faultlens.errors import InputError
from faultlens.estimators import FaultClassifier, FeatureExtractor
from faultlens.features import extract
from faultlens.signals.recording import Channel, Recording

NARROW = FaultClassifier(rankers=("forward",), classifiers=("discriminant",), max_features=3, folds=2)
pytestmark = pytest.mark.filterwarnings("ignore:Signals of")


@pytest.fixture(autouse=True)
def one_process():
    with parallel_config(backend="sequential"):
        yield


@parametrize_with_checks([FeatureExtractor(1000), NARROW])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


def fans(count=24):
    """Every other one is out of balance, and each runs at its own speed."""
    random = np.random.default_rng(0)
    y, rpm = np.arange(count) % 2, random.uniform(900, 2400, count)
    tones = np.sin(2 * np.pi * np.outer(rpm / 60, np.arange(4000) / 2000))
    return random.normal(size=tones.shape) + 0.4 * y[:, None] * tones, y, rpm


def test_a_row_is_the_mean_of_what_the_stages_extract():
    signals = np.random.default_rng(0).normal(size=(2, 3, 6000))
    extractor = FeatureExtractor(1000, supply_hz=50, channels=["current_a", "current_b", "current_c"])
    table = extractor.fit_transform(signals)
    channels = tuple(
        Channel(each, 1000, "current", phase) for each, phase in zip(signals[1], "abc", strict=True)
    )
    expected = extract(Recording(channels, supply_hz=50), extractor.recipe_)
    assert len(expected) > 1 and any("negative" in name for name in table)
    np.testing.assert_allclose(table.iloc[1], expected.mean())


def test_groups_and_speeds_are_routed_through_a_cross_validated_pipeline():
    X, y, rpm = fans()
    pipeline = make_pipeline(FeatureExtractor(2000, families=["descriptors", "shaft"]), NARROW)
    params = {"groups": np.arange(len(y)) // 4, "rpm": rpm}
    with sklearn.config_context(enable_metadata_routing=True):
        runs = cross_validate(pipeline, X, y, cv=GroupKFold(2), params=params, return_estimator=True)
    assert runs["test_score"].min() > 0.9
    model = runs["estimator"][0][-1].model_
    assert len(set(model.novelty.groups)) == 3
    assert model.info[model.features[0]].family == "shaft"


def test_a_dead_sensor_gets_no_verdict():
    X, y, _ = fans()
    pipeline = make_pipeline(FeatureExtractor(2000, families="shape"), NARROW).fit(X, y)
    table = pipeline[0].transform(np.vstack([X[0], np.zeros(4000)]))
    dead, live = pipeline[-1].diagnose(table[::-1])
    assert dead.verdict == "inconclusive" and "Check the sensor" in dead.reasons[0]
    assert not any("sensor" in reason for reason in live.reasons)


def test_probabilities_follow_the_order_of_numbered_classes():
    y = np.repeat([2, 10, 33], 10)
    X = y[:, None] + np.random.default_rng(0).normal(size=(30, 1))
    assert sklearn.clone(NARROW).fit(X, y).predict([[2], [10], [33]]).tolist() == [2, 10, 33]


@pytest.mark.parametrize(
    ("options", "speeds", "message"),
    [
        ({"channels": ["x"]}, None, "tell their kind"),
        ({"channels": ["current_a", "current_b"]}, None, "does not fit"),
        ({}, [1500], "1 speeds for 2 signals"),
        ({}, [1500, np.nan], "rpm"),
        ({"bearing": "XR-17"}, None, "XR-17"),
    ],
)
def test_what_does_not_fit_the_signals_is_refused(options, speeds, message):
    with pytest.raises(InputError, match=message):
        FeatureExtractor(2000, **options).fit(np.ones((2, 100)), rpm=speeds)


@pytest.mark.slow
def test_the_examples_of_the_page_run():
    outcome = doctest.testfile(str(Path(__file__).parents[2] / "docs/scikit-learn.md"), module_relative=False)
    assert outcome.attempted and not outcome.failed
