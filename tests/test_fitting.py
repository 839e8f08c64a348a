"""The command that fits the rules' scorers, on a few machines."""

import numpy as np
import pytest

from faultlens.network import Network
from faultlens.signals import speed
from faultlens.weighing import families
from fitting.examples import Rows, family_rows, speed_rows
from fitting.machines import random_machine
from fitting.training import fit


def test_a_seed_fixes_a_machine():
    first, again, other = (
        random_machine(np.random.default_rng(seed)).recording.channels[0].samples for seed in (0, 0, 1)
    )
    assert np.array_equal(first, again) and not np.array_equal(first, other)


@pytest.mark.parametrize(
    ("rows_of", "file", "least"), [(speed_rows, speed.WEIGHTS, 0.9), (family_rows, families.WEIGHTS, 0.8)]
)
def test_the_stored_weights_suit_the_present_clues_on_new_machines(rows_of, file, least):
    network, rows = Network.load(file), [each for seed in range(40) for each in rows_of([99, seed])]
    assert list(network.ranges) == rows[0].names
    table, labels = np.vstack([each.table for each in rows]), np.concatenate([each.labels for each in rows])
    scores = network.scores(dict(zip(rows[0].names, table.T, strict=True)))
    guesses = np.array(network.classes)[
        scores.argmax(axis=1) if scores.shape[1] > 1 else (scores[:, 0] > 0) * 1
    ]
    commonest = max(np.mean(labels == each) for each in network.classes)
    assert np.mean(guesses == labels) > max(least, commonest)


def test_a_stored_network_gives_calibrated_probabilities_also_for_a_rare_class(tmp_path):
    random = np.random.default_rng(0)
    labels = random.choice(["a", "b", "c"], 30_000, p=[0.9, 0.07, 0.03])
    clues = {"telling": 100 + 5 * (random.normal(size=len(labels)) + 2.0 * (labels == "c")), "idle": 3.0}
    fit([Rows.of(clues, labels.tolist())], (8,), tmp_path / "weights.json")
    given = Network.load(tmp_path / "weights.json").probabilities(
        {"telling": np.array([100, 110]), "idle": 3}
    )
    # By Bayes' rule, for two normal distributions that lie two deviations apart.
    odds = 0.03 / 0.97 * np.exp([-2, 2])
    assert given[:, 2] == pytest.approx(odds / (1 + odds), abs=0.04)
