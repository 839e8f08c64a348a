"""The figures of a model's report."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from faultlens.diagnosis import Model
from faultlens.evaluation import Evaluation
from faultlens.splits import Origins, spread_sample
from pipelines.reports.page import COLOURS, new_figure
from pipelines.reports.plots import draw_confusion, draw_shapley

MOST_FEATURES_SHOWN = 15
MOST_EXPLAINED_ROWS = 120


def subset_size_figure(curves: pd.DataFrame, model: Model) -> Figure:
    figure = new_figure()
    accuracy, stability = figure.subplots(1, 2)
    for ranker, curve in curves.groupby("ranker", sort=False):
        style = {"marker": "o", "markersize": 3, "linewidth": 2.5 if ranker == model.ranker else 1}
        accuracy.plot(curve["size"], curve["balanced_accuracy"], label=ranker, **style)
        stability.plot(curve["size"], curve["stability"], **style)
    for axes, label in ((accuracy, "Balanced accuracy"), (stability, "Stability (Jaccard)")):
        axes.axvline(len(model.features), color="grey", linestyle=":")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set(xlabel="Features", ylabel=label)
    stability.set_ylim(0, 1.02)
    figure.legend(loc="outside right center")
    return figure


def relevance_figure(relevance: pd.DataFrame, model: Model) -> Figure:
    by_fold = relevance.pivot_table("merit", "feature", "fold")
    ranked = by_fold.mean(axis=1).sort_values(ascending=False).index
    shown = [
        name for place, name in enumerate(ranked) if place < MOST_FEATURES_SHOWN or name in model.features
    ]
    by_fold = by_fold.loc[shown]
    by_ranker = relevance.pivot_table("merit", "feature", "ranker").loc[shown]

    figure = new_figure(height_in=1.4 + 0.24 * len(shown))
    overall, each = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    places = np.arange(len(shown))
    colours = [COLOURS[0] if name in model.features else "#c3cad2" for name in shown]
    overall.barh(places, by_fold.mean(axis=1), color=colours)
    overall.hlines(places, by_fold.min(axis=1), by_fold.max(axis=1), color="black", linewidth=1)
    overall.set(yticks=places, yticklabels=shown, xlabel="Relevance (1: always ranked first)", xlim=(0, 1))
    each.imshow(by_ranker, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    each.set_xticks(range(by_ranker.shape[1]), by_ranker.columns, rotation=40, ha="right")
    return figure


def confusion_figure(evaluation: Evaluation, classes: tuple[str, ...]) -> Figure:
    counts = pd.crosstab(evaluation.out_of_fold["label"], evaluation.out_of_fold["best_guess"])
    side = min(2 + 0.5 * len(classes), 9)
    figure = new_figure(side + 0.5, side)
    draw_confusion(
        figure.subplots(), counts.reindex(index=classes, columns=classes, fill_value=0).to_numpy(), classes
    )
    return figure


def shapley_figure(table: pd.DataFrame, model: Model) -> Figure:
    rows = table.iloc[spread_sample(Origins.of(table), MOST_EXPLAINED_ROWS)][list(model.features)]
    return draw_shapley(model.explain(rows))
