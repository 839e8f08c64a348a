"""CWRU with no bearing in both training and test, after Vieira, Bauler, Rosa and Silva (arXiv:2509.22267).

144 signals (2 fault ends x 3 faults x 3 sizes x 4 loads x 2 sensors) give ten 1 s segments each. The sensor
at the other end counts as healthy. For each end and fault one size is tested; healthy signals come from one
sensor in training and from the other in the test. Each training set ranks the bearing features by forward
selection, and chooses their number for a logistic regression, on its own held-out bearings. The
features themselves were designed with these records in view.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from benchmarks.measure import Result, real_data
from faultlens.features.envelope import ENVELOPE, envelope
from faultlens.features.whole_recording import DAMAGE, bearing_damage
from faultlens.models import fit_logistic
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Channel
from faultlens.signals.windows import Windows
from faultlens.training.forward import forward_order
from pipelines.datasets.cwru import cwru_files

CLASSES = ("healthy", "inner", "outer", "ball")
SIZES_MIL = (7, 14, 21)
SENSORS = ("DE", "FE")
SEEDS = 50
MOST_FEATURES = 10


def results() -> Iterator[Result]:
    table = segments()
    X, y = table[[*DAMAGE, *ENVELOPE]].to_numpy(), table["y"].to_numpy()
    scores, sizes = [], []
    for seed in range(SEEDS):
        # For each end and fault, the size with turn 0 is tested; the other two take turns in the choice.
        random = np.random.default_rng(seed)
        turns = random.permuted(np.tile(np.arange(3), (table["place"].max() + 1, 1)), axis=1)
        turn = turns[table["place"], table["size"]]
        for sensor in SENSORS:
            near = (table["sensor"] == sensor).to_numpy()
            train, test = (turn > 0) & ((y > 0) | near), (turn == 0) & ((y > 0) | ~near)
            assert (train.sum(), test.sum()) == (720, 360)
            scaled = (X - X[train].mean(axis=0)) / X[train].std(axis=0).clip(1e-9)
            chosen = choose_features(scaled[train], y[train], turn[train] == 1)
            scores.append(macro_auroc(scaled[:, chosen], y, train, test))
            sizes.append(len(chosen))
    yield Result(
        "CWRU bearing-wise, macro AUROC",
        "0.95 with at most 10 features",
        f"{np.mean(scores):.3f} (SD {np.std(scores):.3f} over {len(scores)} splits) "
        f"with {min(sizes)} to {max(sizes)} features",
        bool(np.mean(scores) >= 0.95),
    )


def segments() -> pd.DataFrame:
    """An outer-race fault is taken at 6 o'clock where that was recorded, and at 3 o'clock otherwise."""
    records = {
        (record.fault_end, record.label, record.diameter_mil, record.load_hp): record
        for record in sorted(cwru_files(), key=lambda each: each.outer_position == "6")
        if record.diameter_mil in SIZES_MIL and record.outer_position != "12"
    }
    parts = []
    for ((end, label, size_mil, _), record), sensor in product(sorted(records.items()), SENSORS):
        recording = record.entry(real_data() / "cwru", sensor).read()
        (channel,) = recording.channels
        windows = channel.samples[:120_000].reshape(10, -1)
        heights = envelope(Windows(windows, channel.rate_hz, 0, recording.rpm, recording.bearing))
        # Each segment is judged as a recording of its own.
        alone = (replace(recording, channels=(Channel(each, channel.rate_hz),)) for each in windows)
        signs = [bearing_damage(Measurement(each).channels[0]) for each in alone]
        parts.append(
            pd.DataFrame(signs).assign(
                **heights,
                y=CLASSES.index(label) if sensor == end else 0,
                place=f"{end} {label}",
                size=SIZES_MIL.index(size_mil),
                sensor=sensor,
            )
        )
    table = pd.concat(parts, ignore_index=True)
    return table.assign(place=pd.factorize(table["place"])[0])


def choose_features(X: np.ndarray, y: np.ndarray, half: np.ndarray) -> list[int]:
    folds = [(np.flatnonzero(side), np.flatnonzero(~side)) for side in (half, ~half)]
    order = forward_order(X, y, len(CLASSES), folds, MOST_FEATURES)
    subsets = [order[:size] for size in range(1, len(order) + 1)]
    return max(subsets, key=lambda subset: sum(macro_auroc(X[:, subset], y, *fold) for fold in folds))


def macro_auroc(X: np.ndarray, y: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """The mean over the three faults, each against all other segments."""
    ranks = rankdata(fit_logistic(X[train], y[train], len(CLASSES)).probabilities(X[test]), axis=0)
    areas = []
    for fault in range(1, len(CLASSES)):
        faulty = y[test] == fault
        areas.append((ranks[faulty, fault].mean() - (faulty.sum() + 1) / 2) / (~faulty).sum())
    return float(np.mean(areas))
