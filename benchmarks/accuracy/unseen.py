"""Every data set with labels, under its headline split and the default search.

The search is scored beside a random forest and an RBF SVM that get all features and the same folds. The
possible classes are counted for whole recordings, as a user gets them; DUDU's eight are counted by row.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.measure import Result
from benchmarks.rigs import dudu_table, entries, features, itsc_features
from faultlens.features import FeatureRecipe
from faultlens.parallel import parallel_map
from faultlens.scores import balanced_mean, standard_error
from faultlens.splits import Origins, allowed_splits, split_rows
from faultlens.tables import feature_columns
from faultlens.training import SearchSettings, train

WITH_ASSETS = ("cwru", "paderborn", "hit-sm", "adi-cbm")


def results() -> Iterator[Result]:
    tables = {rig: features(entries(rig)) for rig in WITH_ASSETS}
    tables |= {"itsc": itsc_features(), "dudu-bldc": (dudu_table(), None)}
    for name, (table, recipe) in tables.items():
        origins, settings = Origins.of(table), SearchSettings()
        split = split_rows(origins, allowed_splits(origins)[0], settings.folds, settings.seed)
        runs = parallel_map(partial(_hold_out, table, recipe), split.folds)
        yield _beside_peers(
            name, pd.concat(rows for rows, _ in runs).sort_index(), origins.label, split.groups
        )
        yield _possible(name, pd.concat(answers for _, answers in runs))


def _hold_out(
    table: pd.DataFrame, recipe: FeatureRecipe | None, fold: tuple[np.ndarray, np.ndarray]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    known, unseen = (table.iloc[rows] for rows in fold)
    model, names = train(known, recipe=recipe), feature_columns(table)
    guesses = {
        "ours": np.array(model.classes)[model.judge(unseen, pooled=False).probabilities.argmax(axis=1)]
    }
    for name, peer in (
        ("forest", RandomForestClassifier(500, class_weight="balanced", random_state=0)),
        ("svm", make_pipeline(StandardScaler(), SVC(class_weight="balanced"))),
    ):
        guesses[name] = peer.fit(known[names], known["label"]).predict(unseen[names])
    hits = (
        pd.DataFrame(guesses, index=unseen.index).eq(unseen["label"], axis=0).assign(size=len(model.features))
    )

    judgement = model.judge(unseen, pooled=recipe is not None)
    labels = unseen.groupby("recording", sort=False)["label"].first() if recipe else unseen["label"]
    truth = labels.map(model.classes.index).to_numpy()
    answers = {
        "holds": judgement.possible[np.arange(len(truth)), truth],
        "size": judgement.possible.sum(axis=1),
        "classes": len(model.classes),
        "given": judgement.conclusive,
        "wrong": judgement.conclusive & (judgement.probabilities.argmax(axis=1) != truth),
    }
    return hits, pd.DataFrame(answers)


def _beside_peers(name: str, hits: pd.DataFrame, y: np.ndarray, groups: np.ndarray) -> Result:
    ours, forest, svm = balanced_mean(hits[["ours", "forest", "svm"]].to_numpy(float).T, y)
    error = standard_error(hits["ours"].to_numpy(float), y, groups)
    return Result(
        f"`{name}`, beside a random forest and an SVM",
        "at most one standard error behind, with at most 10 features",
        f"{ours:.3f} ± {error:.3f} with at most {hits['size'].max()}; forest {forest:.3f}, SVM {svm:.3f}",
        max(forest, svm) - ours <= error and hits["size"].max() <= 10,
    )


def _possible(name: str, answers: pd.DataFrame) -> Result:
    holds, size = answers["holds"].mean(), answers["size"].mean()
    return Result(
        f"`{name}`, `possible` holds the true class",
        "90%, with at most 2 classes on average",
        f"{holds:.0%}, with {size:.1f} of {answers['classes'].max()}; "
        f"{answers['given'].sum()} verdicts on {len(answers)}, {answers['wrong'].sum()} wrong",
        holds >= 0.9 and size <= 2,
    )
