"""From a labelled feature table to a model."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from faultlens.diagnosis import Model
from faultlens.diagnosis.confidence import fit_confidence
from faultlens.diagnosis.novelty import MARGIN, MARGIN_OVER_STRETCHES, Novelty
from faultlens.features import FeatureRecipe
from faultlens.models.background import representative_rows
from faultlens.scores import class_weights
from faultlens.splits import allowed_splits
from faultlens.training.choice import choose, is_settled
from faultlens.training.examples import Examples
from faultlens.training.search import Search, fit_classifier, search
from faultlens.training.settings import SearchSettings

MOST_FITTED_ROWS = 20_000
BACKGROUND_ROWS = 16
# A temperature fitted on fewer held-out groups than this is little more than a guess.
LEAST_CALIBRATION_GROUPS = 10
# Level and shape change with almost any fault and with the machine, and they need no facts about it.
GENERAL_FAMILIES = ("descriptors", "shape")


def train(
    table: pd.DataFrame, settings: SearchSettings | None = None, recipe: FeatureRecipe | None = None
) -> Model:
    """Chooses features, a classifier and thresholds, under the strictest split that the table allows.

    Parameters
    ----------
    table
        A row for each window, with a `label` and numeric features. Add `recording`, `asset`, `rpm` and `load`
        where you know them, so that whole machines or recordings can be held out.
    settings
        What the search may try; by default everything.
    recipe
        The recipe that made the table. With it, the model knows what its features mean and reads raw signals.

    Returns
    -------
    Model
        To learn how good it is, use `faultlens.evaluation.evaluate`.

    Examples
    --------
    >>> table = pd.DataFrame({"label": ["healthy", "worn"] * 10, "asset": np.arange(20)})
    >>> table["rms"] = np.tile([1.0, 3.0], 10) + np.random.default_rng(0).normal(0, 0.2, 20)
    >>> model = train(table, SearchSettings(rankers=("forward",)))
    >>> [each.verdict for each in model.diagnose({"rms": [1.0, 3.1, 50.0]})]
    ['healthy', 'worn', 'inconclusive']
    """
    settings = settings or SearchSettings()
    examples = Examples.of(table, settings, recipe)
    tried = search(examples, allowed_splits(examples.origins)[0], settings, is_settled)
    return _with_background(fit_model(tried, choose(tried)))


def fit_model(tried: Search, choice: int) -> Model:
    """It can judge, but has no background yet to explain with. A fold needs none."""
    candidate, examples, sample = tried.candidates[choice], tried.examples, tried.whole.known
    chosen = tried.whole.columns(candidate)
    related, general = _watched(examples, chosen)
    watched = chosen + related + general

    # k-NN keeps its rows, and its k was tried on the sample.
    fitted = sample if candidate.classifier == "knn" else examples.sample(MOST_FITTED_ROWS)
    centre, scale = fitted.scaling()

    def standardised(some: Examples, columns: list[int]) -> np.ndarray:
        return ((some.X - centre) / scale)[:, columns]

    whole = [tried.split.holds_out_recordings(label) for label in range(examples.n_labels)]
    margins = np.where(whole, MARGIN, MARGIN_OVER_STRETCHES)
    calibrated = len(set(tried.groups)) >= LEAST_CALIBRATION_GROUPS and all(whole)
    return Model(
        ranker=candidate.ranker,
        features=tuple(examples.names[column] for column in chosen),
        watched=tuple(examples.names[column] for column in watched),
        centre=centre[watched],
        scale=scale[watched],
        classifier=fit_classifier(candidate, standardised(fitted, chosen), fitted.y, examples.n_labels),
        outcomes=examples.classes,
        confidence=fit_confidence(tried.probabilities[choice], tried.y, calibrated),
        novelty=Novelty(standardised(sample, watched), sample.y, tried.split.groups, margins),
        background=np.empty((0, len(chosen))),
        recipe=examples.recipe,
        healthy_label=examples.healthy,
        n_general=len(general),
        errors=tuple((fitted.instrument_errors() / scale)[chosen].tolist()),
    )


def _watched(examples: Examples, chosen: list[int]) -> tuple[list[int], list[int]]:
    """The other columns of the chosen ones' families, and those that only a healthy verdict is judged on."""
    own = {examples.info[column].family for column in chosen}
    general = set(GENERAL_FAMILIES) - own if examples.healthy is not None else set()
    others = [(column, info) for column, info in enumerate(examples.info) if column not in chosen]
    # A sensor that the model has no other use for need not be measured.
    needed = _on_same_channels(examples.recipe, general, own) if examples.recipe else ()
    return (
        [column for column, info in others if info.family in own],
        [column for column, _ in others if examples.names[column] in needed],
    )


def _on_same_channels(recipe: FeatureRecipe, families: set[str], own: set[str]) -> Collection[str]:
    channels = {channel.name for channel in recipe.only(own).used_channels}
    steps = tuple(step for step in recipe.only(families).steps if set(step.channels) <= channels)
    return replace(recipe, steps=steps).describe()


def _with_background(model: Model) -> Model:
    rows = model.novelty.rows[:, : len(model.features)]
    weights = class_weights(model.novelty.labels)
    background, weights = representative_rows(model.classifier, rows, weights, BACKGROUND_ROWS)
    return replace(model, background=background, background_weights=tuple(weights.tolist()))
