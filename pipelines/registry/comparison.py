"""The champion against a challenger, on windows that neither of them has learned from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultlens.errors import refusal
from faultlens.evaluation import Evaluation, held_out_predictions
from faultlens.plain import from_plain
from faultlens.plugins import using
from faultlens.scores import balanced_mean
from faultlens.tables import feature_columns
from faultlens.training.settings import SearchSettings
from pipelines.datasets.store import load_dataset
from pipelines.registry.version import Version
from pipelines.stages.features import feature_table
from pipelines.stages.outputs import EVALUATION, Outputs
from pipelines.workspace import Workspace


@dataclass(frozen=True)
class Comparison:
    """Balanced accuracies on the same groups. They are new to the champion, or else both were `refitted`."""

    champion: float
    challenger: float
    groups: int
    refitted: bool


def compare(workspace: Workspace, champion: Version, challenger: Version) -> Comparison:
    """The challenger is the version that the stages made last."""
    evaluation = Evaluation.from_dict(Outputs(workspace.build(challenger.name)).read(EVALUATION))
    table, held_out, reference = challenger.reference(), evaluation.out_of_fold, champion.reference()
    same_recipe = champion.model.recipe is not None and champion.model.recipe == challenger.model.recipe
    champion_table = table if same_recipe else _as_champion_reads(workspace, champion, reference)
    seen = _seen_rows(table, reference, evaluation.score.units)
    new = ~held_out["group"].isin(held_out["group"][seen]).to_numpy()

    same_search = (
        champion.card.search == challenger.card.search and champion.plugins() == challenger.plugins()
    )

    if new.any():
        judgement = champion.model.judge(champion_table, pooled=False)
        guesses = np.array(champion.model.classes)[judgement.probabilities.argmax(axis=1)]
        hits = guesses == np.array(champion.model.targets(champion_table["label"]))
    elif same_search and champion_table.equals(table):
        hits = _hits(held_out)  # the same procedure on the same folds would predict the same
    else:
        # Folds follow from their number and the seed.
        folds = {key: challenger.card.search[key] for key in ("folds", "seed")}
        with using(champion.plugins()):
            settings = from_plain(SearchSettings, champion.card.search | folds)
            hits = _hits(held_out_predictions(champion_table, settings, champion.model.recipe))

    if champion.model.recipe and not same_recipe:
        # The windows may differ, so each gets the champion's share of hits in its recording.
        shares = pd.Series(hits).groupby(champion_table["recording"].to_numpy()).mean()
        hits = table["recording"].map(shares).to_numpy()

    rows = new if new.any() else ~new
    y = pd.factorize(held_out["label"][rows])[0]
    return Comparison(
        champion=float(balanced_mean(hits[rows], y)),
        challenger=float(balanced_mean(_hits(held_out)[rows], y)),
        groups=held_out["group"][rows].nunique(),
        refitted=not new.any(),
    )


def _as_champion_reads(workspace: Workspace, champion: Version, reference: pd.DataFrame) -> pd.DataFrame:
    """The data set as it is now, with the features that the champion chose from."""
    content = load_dataset(workspace, champion.name).content
    if isinstance(content, pd.DataFrame) and champion.model.recipe is None:
        return content.drop(columns=[name for name in feature_columns(content) if name not in reference])
    if isinstance(content, pd.DataFrame) or champion.model.recipe is None:
        raise refusal("One was trained on signals and the other on a feature table")
    return feature_table(content, champion.model.recipe, workspace.cache / champion.name)


def _hits(predictions: pd.DataFrame) -> np.ndarray:
    return (predictions["best_guess"] == predictions["label"]).to_numpy()


def _seen_rows(table: pd.DataFrame, reference: pd.DataFrame, units: dict[str, str]) -> np.ndarray:
    """Rows that the champion knows by their recording, their values, or an asset that they are split by."""
    seen = np.zeros(len(table), dtype=bool)
    if "recording" in table and "recording" in reference:
        seen |= table["recording"].isin(reference["recording"])
    if "asset" in table and "asset" in reference:
        seen |= table["asset"].isin(reference["asset"]) & (table["label"].map(units) == "asset")
    if shared := [name for name in feature_columns(table) if name in reference]:
        ours, theirs = (pd.util.hash_pandas_object(each[shared], index=False) for each in (table, reference))
        seen |= ours.isin(theirs)
    return np.asarray(seen)
