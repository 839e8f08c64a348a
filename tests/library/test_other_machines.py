"""What a model of signals says of a machine that is unlike its own."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import rigs
from faultlens.diagnosis.faults import faults_of
from faultlens.features import FeatureSettings, extract, outline, plan_recipe
from faultlens.signals.recording import Channel, Recording
from faultlens.training import SearchSettings, train

# The shaft order of each class's tone. The last two cannot be told apart.
ORDERS = {"healthy": 0, "imbalance": 1, "misalignment": 2, "looseness": 2}


def fan(label, seed, gain=1.0, unit="g"):
    tone = np.sin(2 * np.pi * 25 * ORDERS[label] * np.arange(12000) / 2000)
    samples = gain * (np.random.default_rng(seed).normal(size=len(tone)) + tone)
    return Recording((Channel(samples, 2000, unit=unit),), rpm=1500)


@pytest.fixture(scope="module")
def model():
    fans = [(label, fan(label, seed)) for seed, label in enumerate(list(ORDERS) * 6)]
    recipe = plan_recipe([outline(fans[0][1])], FeatureSettings(families=("descriptors", "shaft")))
    table = pd.concat(
        extract(recording, recipe).assign(label=label, asset=str(number), recording=str(number))
        for number, (label, recording) in enumerate(fans)
    )
    model = train(table.reset_index(drop=True), SearchSettings(("forward",), max_features=2, folds=3), recipe)
    assert {model.info[name].family for name in model.features} == {"shaft"}
    return model


@pytest.mark.parametrize("other", [{"gain": 5}, {"unit": "V"}])
def test_a_clear_fault_is_named_on_another_machine_but_health_is_not(model, other):
    assert model.diagnose_recording(fan("healthy", 99), "same").verdict == "healthy"
    assert model.diagnose_recording(fan("imbalance", 99, **other), "other").verdict == "imbalance"
    diagnosis = model.diagnose_recording(fan("healthy", 99, **other), "other")
    assert (diagnosis.verdict, diagnosis.best_guess) == ("inconclusive", "healthy")
    assert set(diagnosis.possible) == set(ORDERS)


def test_an_unclear_fault_is_raised_only_on_a_machine_like_the_training_ones(model):
    same, other = (model.diagnose_recording(fan("looseness", 99, gain), "fan") for gain in (1, 5))
    assert same.verdict == other.verdict == "inconclusive"
    assert faults_of(same, "fans", "healthy") and not faults_of(other, "fans", "healthy")


@pytest.mark.slow
def test_a_sound_machine_of_another_kind_gets_no_fault_that_lacks_a_sign(real_data):
    table, recipe = rigs.features(rigs.entries("adi-cbm"))
    champion = train(table, recipe=recipe)
    verdicts = {"healthy": set(), "outer": set()}
    for entry in rigs.entries("ims"):
        verdicts[entry.label].add(champion.diagnose_recording(entry.read(), entry.source).verdict)
    assert verdicts["healthy"] <= {"healthy", "inconclusive"}
    assert "outer" in verdicts["outer"]
