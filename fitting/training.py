"""Fitting a network to simulated rows, and storing it as plain data."""

import json
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from fitting.examples import Rows

# The share of each clue's values, at each end, that lies outside its range.
TAIL = 0.0005
# The passes over all rows, at ever finer steps.
LEARNING_RATES = (3e-3,) * 16 + (1e-3,) * 12 + (3e-4,) * 8 + (1e-4,) * 4
WEIGHT_DECAY = 0.05
COMMON_SHARE = 0.12
# Noise on each clue, in standard deviations. The network then leans on no fine detail of the simulator.
BLUR = 0.15


def fit(rows: list[Rows], hidden: tuple[int, ...], file: Path) -> None:
    random = np.random.default_rng(0)
    table = np.vstack([each.table for each in rows])
    classes, labels, counts = np.unique(
        np.concatenate([each.labels for each in rows]), return_inverse=True, return_counts=True
    )
    lowest, highest = np.quantile(table, [TAIL, 1 - TAIL], axis=0).round(3)
    highest = np.maximum(highest, lowest + 1e-3)
    values = ((table.clip(lowest, highest) - lowest) / (highest - lowest)).astype(np.float32)
    mean, deviation = values.mean(axis=0), values.std(axis=0) + 0.05
    values = (values - mean) / deviation

    # Each pass takes only some rows of the common classes. The biases make up for that afterwards.
    taken = np.minimum(COMMON_SHARE * len(labels) / counts, 1)
    network = MLPClassifier(
        hidden,
        alpha=WEIGHT_DECAY,
        batch_size=512,
        max_iter=1,
        warm_start=True,
        random_state=np.random.RandomState(0),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        for rate in LEARNING_RATES:
            chosen = np.flatnonzero(random.random(len(labels)) < taken[labels])
            blur = BLUR * random.standard_normal((len(chosen), values.shape[1]), np.float32)
            network.set_params(learning_rate_init=rate).fit(values[chosen] + blur, labels[chosen])

    weights, biases = network.coefs_, network.intercepts_
    biases[-1] -= np.log(taken) if len(classes) > 2 else np.diff(np.log(taken))
    # The first layer takes over the scaling.
    biases[0], weights[0] = biases[0] - mean / deviation @ weights[0], weights[0] / deviation[:, None]
    stored = {
        "classes": classes.tolist(),
        "ranges": dict(
            zip(
                rows[0].names, np.column_stack([lowest, highest]).astype(float).round(3).tolist(), strict=True
            )
        ),
        "layers": [
            [each.astype(float).round(3).tolist() for each in layer]
            for layer in zip(weights, biases, strict=True)
        ],
    }
    file.write_text(json.dumps(stored, separators=(",", ":")) + "\n")
