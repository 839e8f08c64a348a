"""The whole selection procedure on the BLDC paper's table.

The paper's split is stratified 5-fold over windows, here ten times. The search inside its folds is shuffled
too and may take at most five features. By recording, the search has its defaults.
"""

from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import pandas as pd
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.measure import Result
from benchmarks.rigs import dudu_table
from faultlens.diagnosis.faults import faults_of
from faultlens.parallel import parallel_map
from faultlens.training import SearchSettings, train

# These do not change when the speed is multiplied by a constant.
UNSCALED = ("skew", "kurtosis", "crest_factor", "Frequency Center")


def results() -> Iterator[Result]:
    table = dudu_table()
    # A recording of its own for every window is what makes a split shuffled.
    windows = table.assign(recording=table.index.astype(str))
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=10, random_state=0).split(table, table["label"])
    tests = [table.index.isin(test) for _, test in folds]
    for task, binary in (("4 classes", False), ("binary", True)):
        runs = parallel_map(partial(_hold_out, windows, SearchSettings(max_features=5, binary=binary)), tests)
        yield _score(f"DUDU, {task}, the paper's split, selection nested", 0.95, runs)

    pairs = table.groupby("label")["recording"].unique()
    tests = [table["recording"].isin(held).to_numpy() for held in product(*pairs)]
    runs = parallel_map(partial(_hold_out, table, SearchSettings()), tests)
    yield _score("DUDU, 4 classes, by recording, all 16 ways", 0.85, runs)

    rows = pd.concat(runs)
    given = rows[rows["conclusive"]]
    wrong = (given["label"] != given["best_guess"]).sum()
    yield Result(
        "Verdicts on held-out DUDU recordings' rows",
        "half given, at most 5% of them wrong",
        f"{len(given)} of {len(rows):,} given, {wrong} wrong; "
        f"`possible` holds the truth for {rows['holds'].mean():.1%}, "
        f"with {rows['n_possible'].mean():.1f} classes",
        2 * len(given) >= len(rows) and wrong <= 0.05 * len(given),
    )
    yield _faster(table)


def _faster(table: pd.DataFrame) -> Result:
    """A row is condemned if it raises any fault, with a verdict or without."""
    model, healthy = train(table), table[table["label"] == "Healthy"].drop(columns="recording")
    levels = [name for name in table if name.startswith("ROTO") and not name.endswith(UNSCALED)]
    condemned = {
        percent: sum(
            bool(faults_of(each, "dudu", "Healthy"))
            for each in model.diagnose(healthy.assign(**healthy[levels] * (1 + percent / 100)))
        )
        for percent in (0.5, *range(-8, 9))
    }
    measured = (
        f"{condemned[0.5]} of {len(healthy)}; at most {max(condemned.values())} from 8% slower to 8% faster"
    )
    return Result(
        "Healthy DUDU rows condemned at 0.5% more speed", "at most 2", measured, condemned[0.5] <= 2
    )


def _hold_out(table: pd.DataFrame, settings: SearchSettings, test: np.ndarray) -> pd.DataFrame:
    model = train(table[~test], settings)
    judgement = model.judge(table[test], pooled=False)
    labels = model.targets(table["label"][test])
    return pd.DataFrame(
        {
            "label": labels,
            "holds": judgement.possible[np.arange(len(labels)), list(map(model.classes.index, labels))],
            "n_possible": judgement.possible.sum(axis=1),
            "best_guess": np.array(model.classes)[judgement.probabilities.argmax(axis=1)],
            "conclusive": judgement.conclusive,
            "size": len(model.features),
        }
    )


def _score(measure: str, goal: float, runs: list[pd.DataFrame]) -> Result:
    score = np.mean([balanced_accuracy_score(run["label"], run["best_guess"]) for run in runs])
    sizes = [run["size"][0] for run in runs]
    measured = f"{score:.3f} with {np.mean(sizes):.1f} features (at most {max(sizes)})"
    return Result(measure, f"{goal}", measured, score >= goal)
