"""The bearing paper's figures, for one data set."""

import numpy as np
import shap
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from faultlens.studies.bearing_windows import FEATURES
from pipelines.reports.page import COLOURS, new_figure
from pipelines.reports.plots import draw_confusion, draw_shapley
from pipelines.studies.run_recipe import Case

NAMES = np.array(list(FEATURES))
DECISION_COLOURS = {
    "confirmed": COLOURS[2],
    "tentative": COLOURS[4],
    "rejected": COLOURS[1],
    "shadow": COLOURS[0],
}


def stockwell_images(case: Case) -> Figure:
    windows, classes = case.windows, case.paper.classes
    figure = new_figure(height_in=0.6 + 1.6 * len(windows.images))
    grid = figure.subplots(len(windows.images), len(classes), sharex=True, sharey=True)
    everything = np.array([list(images.values()) for images in windows.images.values()])
    top = everything.max() or 1
    floor = np.clip(np.quantile(everything, 0.02), top / 1e6, top / 10)
    for row, (condition, images) in zip(grid, windows.images.items(), strict=True):
        for axes, label in zip(row, classes, strict=True):
            octaves, moments = images[label].shape
            times_ms = np.linspace(0, 1000 * windows.length / windows.rate_hz, moments + 1)
            edges_hz = 2.0 ** np.arange(octaves + 1) * windows.rate_hz / windows.length
            shown = np.maximum(images[label], floor)
            mesh = axes.pcolormesh(times_ms, edges_hz, shown, norm=LogNorm(floor, top), cmap="magma")
            axes.set(yscale="log", title=label if axes in grid[0] else "")
            axes.yaxis.set_major_formatter("{x:g}")
        row[0].set_ylabel(f"{condition}\nHz")
    figure.supxlabel("Time (ms)", fontsize=9)
    figure.colorbar(mesh, ax=grid, label="Magnitude", format="%g", aspect=35)
    return figure


def boruta(case: Case) -> Figure:
    figure = new_figure(height_in=0.4 + 1.8 * len(case.paper.models))
    for axes, model in zip(figure.subplots(len(case.paper.models)), case.paper.models, strict=True):
        runs = [z[np.isfinite(z)] for z in (*model.z_scores.T, *model.shadow_z_scores.T)]
        names, kinds = [*NAMES, "min", "mean", "max"], [*model.decisions, *["shadow"] * 3]
        order = sorted((j for j in range(len(runs)) if runs[j].size), key=lambda j: np.median(runs[j]))
        boxes = axes.boxplot(
            [runs[j] for j in order],
            tick_labels=[names[j] for j in order],
            patch_artist=True,
            medianprops={"color": "black"},
            flierprops={"markersize": 2},
        )
        for box, j in zip(boxes["boxes"], order, strict=True):
            box.set(color=DECISION_COLOURS[kinds[j]])
        axes.set(title=model.trial.train, ylabel="Z score")
    keys = [Patch(color=colour, label=kind) for kind, colour in DECISION_COLOURS.items()]
    figure.legend(handles=keys, loc="outside upper center", ncols=len(keys))
    return figure


def correlations(case: Case) -> Figure:
    figure, panels = _panel_per_condition(case)
    for axes, model in zip(panels, case.paper.models, strict=True):
        image = axes.imshow(model.correlations, cmap="RdBu_r", vmin=-1, vmax=1)
        names = [NAMES[j] + "*" * (j in model.filtered) for j in model.relevant]
        axes.set_xticks(range(len(names)), names, rotation=90, fontsize=7)
        axes.set_yticks(range(len(names)), names, fontsize=7)
    figure.colorbar(image, ax=panels, label="Spearman's correlation", shrink=0.75)
    return figure


def distributions(case: Case) -> Figure:
    """Of the first condition's filtered features, as in the paper."""
    model, table = case.paper.models[0], case.windows.table
    table = table[table["condition"] == model.trial.train]
    down = -(-len(model.filtered) // 3)
    figure = new_figure(height_in=0.4 + 1.7 * down)
    for place, name in enumerate(NAMES[model.filtered], start=1):
        axes = figure.add_subplot(down, 3, place, title=name, ylabel="Windows")
        edges = np.histogram_bin_edges(table[name], 40).tolist()
        for _, values in table.groupby("label")[name]:
            axes.hist(values, edges, histtype="stepfilled", alpha=0.6)
    keys = [Patch(color=f"C{j}", alpha=0.6, label=label) for j, label in enumerate(case.paper.classes)]
    figure.legend(handles=keys, loc="outside upper center", ncols=min(len(keys), 6))
    return figure


def confusions(case: Case, leak_free: bool) -> Figure:
    trials = case.leak_free.trials if leak_free else [model.trial for model in case.paper.models]
    figure, panels = _panel_per_condition(case)
    for axes, trial in zip(panels, [trial for trial in trials if trial.train == trial.test], strict=True):
        draw_confusion(axes, trial.confusion, case.paper.classes)
    return figure


def shapley(case: Case, place: int) -> Figure:
    model = case.paper.models[place]
    figure = draw_shapley(
        shap.Explanation(
            model.shapley,
            data=model.explained,
            feature_names=NAMES[model.filtered].tolist(),
            output_names=list(case.paper.classes),
        )
    )
    figure.suptitle(model.trial.train)
    return figure


def _panel_per_condition(case: Case) -> tuple[Figure, list[Axes]]:
    models = case.paper.models
    down = -(-len(models) // 3)
    figure = new_figure(height_in=3.0 * down)
    return figure, [
        figure.add_subplot(down, 3, j + 1, title=model.trial.train) for j, model in enumerate(models)
    ]
