"""Plots that a model's report and a study's share."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure

from pipelines.reports.page import new_figure

if TYPE_CHECKING:
    import shap


def draw_confusion(axes: Axes, counts: np.ndarray, classes: Sequence[str]) -> None:
    """`counts` has a row per true class."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(counts):
        colour = "white" if shares[row, column] > 0.6 else "black"
        text = f"{shares[row, column]:.0%}\n({counts[row, column]})"
        axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(len(classes)), classes, rotation=30, ha="right")
    axes.set(yticks=range(len(classes)), yticklabels=classes, xlabel="Best guess", ylabel="True class")


def draw_shapley(explanation: "shap.Explanation") -> Figure:
    """shap's beeswarm for each class, from an explanation of rows x features x classes."""
    import shap

    classes, n_features = explanation.output_names, explanation.shape[1]
    order = np.argsort(-np.abs(explanation.values).mean(axis=(0, 2)), kind="stable")
    across = min(len(classes), 4)
    down = -(-len(classes) // across)
    figure = new_figure(height_in=down * (1.1 + 0.32 * n_features))
    grid = figure.subplots(down, across, sharex=True, squeeze=False)
    # shap scatters its dots with the global generator, and the same model must give the same page.
    np.random.seed(0)  # noqa: NPY002
    for index, axes in enumerate(grid.flat):
        if index >= len(classes):
            axes.set_axis_off()
            continue
        shap.plots.beeswarm(
            explanation[:, :, index],
            n_features,
            order,
            ax=axes,
            s=7,
            show=False,
            color_bar=False,
            plot_size=None,
        )
        axes.set(title=classes[index], xlabel="")
        axes.tick_params(labelsize=9, labelleft=index % across == 0)
    figure.supxlabel("Change in the class's probability (SHAP value)", fontsize=9)
    colours = ScalarMappable(cmap=shap.plots.colors.red_blue)
    figure.colorbar(colours, ax=grid, label="Feature's value", ticks=[0, 1]).set_ticklabels(["low", "high"])
    return figure
