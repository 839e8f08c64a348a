"""A model's report: a page for people, and metrics and plots for DVC."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from faultlens.diagnosis import INCONCLUSIVE, Model, instruments
from faultlens.evaluation import Evaluation
from faultlens.scores import jaccard_stability
from faultlens.tables import conditions, operating_columns
from faultlens.training.pools import POOLS
from pipelines.reports import model_figures
from pipelines.reports.page import write_page

QUESTIONS = {
    "by_asset": "a machine or bearing that it has not seen",
    "by_condition": "known machines at a new speed or load",
    "by_recording": "new recordings of known machines",
    "shuffled": "more windows of the same recordings, as papers test",
}
CLASSIFIERS = {
    "logistic": "logistic regression",
    "discriminant": "regularised discriminant analysis",
    "knn": "k nearest neighbours",
}
RANKERS = {
    "forward": "forward selection",
    "relieff": "ReliefF",
    "mrmr": "mRMR",
    "lasso": "the lasso",
    "spike_slab": "spike-and-slab",
    "ard": "ARD",
    "boruta": "Boruta",
    "invariant": "the invariant subset",
}
MOST_CONDITIONS_LISTED = 30
LEADING = 5
# A confusion of fewer of a class's windows than this is not worth a sentence.
NOTABLE_SHARE, MOST_CONFUSIONS = 0.1, 8


def write_model_report(
    folder: Path,
    name: str,
    table: pd.DataFrame,
    evaluation: Evaluation,
    model: Model,
    simulated: bool,
    credit: str,
) -> None:
    pool = _pool_of(model, evaluation)
    curves = _best_classifiers(evaluation.subset_sizes[evaluation.subset_sizes["pool"] == pool])
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "metrics.json").write_text(json.dumps(_metrics(evaluation, model, simulated), indent=1))
    curves[["size", "ranker", "balanced_accuracy"]].to_csv(folder / "subset_sizes.csv", index=False)
    evaluation.out_of_fold[["label", "best_guess"]].map(_as_text).to_csv(
        folder / "predictions.csv", index=False
    )

    subsets = [set(features) for features in evaluation.fold_features]
    write_page(
        folder / "index.html",
        "model.html",
        name=name,
        simulated=simulated,
        credit=credit,
        model=model,
        ranker=RANKERS.get(model.ranker, model.ranker),
        classifier=CLASSIFIERS[model.classifier_name],
        evaluation=evaluation,
        questions=QUESTIONS,
        pools=POOLS,
        pool=pool,
        chosen_in=Counter(feature for subset in subsets for feature in subset),
        posterior=_posterior(evaluation.posterior, model),
        leading=LEADING,
        instrument_error=instruments.ERROR,
        confusions=_confusions(evaluation.out_of_fold, model.healthy),
        possible=_possible(evaluation.out_of_fold),
        stability=jaccard_stability(subsets),
        by_class=_by_class(evaluation.out_of_fold),
        ranges=_ranges(table),
        coverage=pd.crosstab(conditions(table), table["label"]),
        most_conditions=MOST_CONDITIONS_LISTED,
        sizes=model_figures.subset_size_figure(curves, model),
        relevance=model_figures.relevance_figure(
            evaluation.relevance[evaluation.relevance["pool"] == "all"], model
        ),
        confusion=model_figures.confusion_figure(evaluation, model.classes),
        shapley=model_figures.shapley_figure(table, model),
    )


def _metrics(evaluation: Evaluation, model: Model, simulated: bool) -> dict[str, object]:
    splits = evaluation.splits
    return {
        "simulated": simulated,
        "model": {"ranker": model.ranker, "classifier": model.classifier_name, "features": model.features},
        "headline": evaluation.headline,
        **{
            key: {name: score and getattr(score, key) for name, score in splits.items()}
            for key in ("balanced_accuracy", "standard_error", "groups", "units")
        },
        "verdicts": asdict(evaluation.score.recordings or evaluation.score.windows),
        "possible": _possible(evaluation.out_of_fold),
        "calibrated": model.confidence.calibrated,
    }


def _pool_of(model: Model, evaluation: Evaluation) -> str:
    """The narrowest pool that holds the model's features."""
    members = evaluation.relevance.groupby("pool")["feature"].agg(set)
    return next((pool for pool in POOLS if set(model.features) <= members.get(pool, set())), "all")


def _best_classifiers(tried: pd.DataFrame) -> pd.DataFrame:
    return tried.loc[tried.groupby(["ranker", "size"])["balanced_accuracy"].idxmax()]


def _by_class(predictions: pd.DataFrame) -> pd.DataFrame:
    outcomes = {
        "windows": 1,
        "guessed": predictions["best_guess"] == predictions["label"],
        "right": predictions["verdict"] == predictions["label"],
        "inconclusive": predictions["verdict"] == INCONCLUSIVE,
    }
    return pd.DataFrame(outcomes).groupby(predictions["label"]).sum()


def _possible(predictions: pd.DataFrame) -> dict[str, float]:
    holds = [
        label in possible
        for label, possible in zip(predictions["label"], predictions["possible"], strict=True)
    ]
    return {"coverage": sum(holds) / len(holds), "mean_size": float(predictions["possible"].map(len).mean())}


def _confusions(predictions: pd.DataFrame, healthy: str | None) -> list[dict[str, object]]:
    """To take a fault for healthy is the worst mistake, so it comes first, however rare."""
    pairs = (
        predictions.assign(verdicts=predictions["verdict"] != INCONCLUSIVE)
        .groupby(["label", "best_guess"])["verdicts"]
        .agg(windows="size", verdicts="sum")
        .reset_index()
    )
    pairs["share"] = pairs["windows"] / pairs["label"].map(predictions["label"].value_counts())
    pairs["clears"], pairs["condemns"] = pairs["best_guess"] == healthy, pairs["label"] == healthy
    notable = (pairs["label"] != pairs["best_guess"]) & (pairs["clears"] | (pairs["share"] >= NOTABLE_SHARE))
    ranked = pairs[notable].sort_values(["clears", "condemns", "share"], ascending=False)
    return ranked.head(MOST_CONFUSIONS).to_dict("records")


def _posterior(posterior: pd.DataFrame, model: Model) -> pd.DataFrame:
    by_feature = posterior.assign(leads=posterior["rank"] <= LEADING).groupby("feature")
    summary = by_feature["probability"].agg(["mean", "min", "max"]).join(by_feature["leads"].sum())
    summary = summary.sort_values("mean", ascending=False)
    shown = [*summary.index[: model_figures.MOST_FEATURES_SHOWN], *model.features]
    return summary[summary.index.isin(shown)]


def _ranges(table: pd.DataFrame) -> dict[str, tuple[float, float]]:
    numbers = table[operating_columns(table)].select_dtypes("number").dropna(axis=1, how="all")
    return {name: (values.min(), values.max()) for name, values in numbers.items()}


def _as_text(label: str) -> str:
    """Keeps a spreadsheet from running a label as a formula."""
    return f"'{label}" if label.lstrip().startswith(("=", "+", "-", "@")) else label
