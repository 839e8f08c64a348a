"""Champions with default settings on bearings, speeds and rigs that they have not seen."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.measure import Result
from benchmarks.rigs import entries, features
from faultlens.diagnosis import INCONCLUSIVE, Model
from faultlens.diagnosis.faults import faults_of
from faultlens.evaluation import held_out_predictions
from faultlens.training import SearchSettings, train
from pipelines.stages.features import feature_table
from pipelines.tables.entry import Entry

SEEDS = range(3)
# For a model of bearing faults, these are machines with a sound bearing.
SHAFT_FAULTS = ("imbalance", "misalignment", "bent_shaft")


def results() -> Iterator[Result]:
    rigs = {rig: entries(rig) for rig in ("cwru", "hit-sm", "adi-cbm", "paderborn", "ims")}
    yield _by_asset("`cwru`, by asset, 4 classes", rigs["cwru"], 0.8)
    yield _by_asset("`paderborn`, by asset, 3 classes", rigs["paderborn"], 0.85)
    yield _across_speeds(rigs["hit-sm"])

    answers = _on_other_rigs(rigs, None)
    yield _race_faults(answers)
    yield _wrong_verdicts("Wrong among the verdicts given on another rig", answers)
    # A champion turns down a slower recorder outright, which says nothing about its sense of novelty.
    yield _wrong_verdicts("The same, with every champion trained at 12 kHz", _on_other_rigs(rigs, 12_000))


def _by_asset(measure: str, recordings: list[Entry], goal: float) -> Result:
    table, recipe = features(recordings)
    scores = [_recall(held_out_predictions(table, SearchSettings(seed=seed), recipe)) for seed in SEEDS]
    measured = f"{np.mean(scores):.3f} (three seeds: {min(scores):.3f} to {max(scores):.3f})"
    return Result(measure, f"{goal:.2f}", measured, np.mean(scores) >= goal)


def _on_other_rigs(rigs: dict[str, list[Entry]], rate_hz: float | None) -> pd.DataFrame:
    answers = []
    for trained_on in ("cwru", "hit-sm", "adi-cbm", "paderborn"):
        table, recipe = features(rigs[trained_on], rate_hz)
        model = train(table, recipe=recipe)
        answers += [
            _answers(model, recordings).assign(trained_on=trained_on, rig=rig)
            for rig, recordings in rigs.items()
            if rig != trained_on
        ]
    return pd.concat(answers)


def _recall(predictions: pd.DataFrame) -> float:
    return (predictions["best_guess"] == predictions["label"]).groupby(predictions["label"]).mean().mean()


def _across_speeds(recordings: list[Entry]) -> Result:
    scores = []
    for rpm in sorted({entry.rpm for entry in recordings}):
        table, recipe = features([entry for entry in recordings if entry.rpm == rpm])
        model = train(table, recipe=recipe)
        others = feature_table([entry for entry in recordings if entry.rpm != rpm], recipe, None)
        guesses = np.array(model.classes)[model.judge(others, pooled=False).probabilities.argmax(axis=1)]
        scores.append(_recall(others.assign(best_guess=guesses)))
    measure = "`hit-sm`, trained at one speed, windows of the others"
    return Result(measure, "0.99", f"{np.mean(scores):.3f}", np.mean(scores) >= 0.99)


def _answers(model: Model, recordings: list[Entry]) -> pd.DataFrame:
    rows = []
    for entry in recordings:
        diagnosis = model.diagnose_recording(entry.read(), entry.source)
        sound = entry.label in SHAFT_FAULTS and entry.label not in model.classes
        wrong = diagnosis.verdict not in (INCONCLUSIVE, "healthy" if sound else entry.label)
        condemned = (sound or entry.label == "healthy") and bool(faults_of(diagnosis, "model", "healthy"))
        rows.append((entry.label, diagnosis.best_guess, diagnosis.verdict != INCONCLUSIVE, wrong, condemned))
    return pd.DataFrame(rows, columns=["label", "best_guess", "given", "wrong", "condemned"])


def _race_faults(answers: pd.DataFrame) -> Result:
    races = answers[(answers["trained_on"] == "cwru") & answers["label"].isin(["healthy", "inner", "outer"])]
    by_rig = ", ".join(f"`{rig}` {rows['given'].sum()} of {len(rows)}" for rig, rows in races.groupby("rig"))
    return Result(
        "The `cwru` champion's best guess on healthy, inner and outer recordings of other rigs",
        "0.95, with a verdict on 60%",
        f"{_recall(races):.3f}, with a verdict on {races['given'].mean():.0%} ({by_rig})",
        _recall(races) >= 0.95 and races["given"].mean() >= 0.6,
    )


def _wrong_verdicts(measure: str, answers: pd.DataFrame) -> Result:
    by_champion = "; ".join(
        f"`{rig}` champion {rows['wrong'].sum()} wrong in {rows['given'].sum()} verdicts on {len(rows)}"
        for rig, rows in answers.groupby("trained_on")
    )
    cleared = (answers["wrong"] & (answers["best_guess"] == "healthy")).sum()
    harm = f"{cleared} faulty cleared, and {answers['condemned'].sum()} sound ones given a fault"
    wrong, given = answers["wrong"].sum(), answers["given"].sum()
    return Result(
        measure,
        "at most 3%",
        f"{wrong} of {given}, {wrong / given:.1%}; {harm} ({by_champion})",
        wrong <= 0.03 * given,
    )
