"""The classes of rows: what their labels say, what the model says, and the share of each class."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultlens.diagnosis import Model
from faultlens.faults.words import INCONCLUSIVE
from faultlens.names import name_key
from faultlens.tables import HEALTHY_LABELS

# A class's share must rise by this much, among this many recordings, to be worth a word.
NOTABLE_RISE = 0.2
FEWEST_RECORDINGS = 5


@dataclass(frozen=True, eq=False)
class Opinions:
    """For each row: the name of its recording, and what the model says of that recording."""

    recordings: pd.Series
    guesses: pd.Series
    verdicts: pd.Series
    strangeness: np.ndarray


@dataclass(frozen=True, eq=False)
class Shares:
    """Each class's share of the recordings. `trained` comes from the labels of training.

    `now` comes from the new labels if `are_labels`, and otherwise from the model's verdicts.
    `risen` is the class whose share rose notably, a fault before health. `rows` marks its new rows.
    """

    trained: dict[str, float]
    now: dict[str, float]
    are_labels: bool = False
    risen: str | None = None
    is_healthy: bool = False
    rows: np.ndarray | None = None


def opinions_of(model: Model, table: pd.DataFrame) -> Opinions:
    judgement = model.judge(table)
    if "recording" in table:
        recordings = table["recording"].map(str).astype("str")
    else:
        recordings = "row " + pd.Series(table.index + 1).astype("str")
    own = pd.factorize(recordings)[0]
    best = np.where(judgement.conclusive, judgement.probabilities.argmax(axis=1), -1)

    def named(names: tuple[str, ...], codes: np.ndarray) -> pd.Series:
        return pd.Series(names, dtype="str").take(codes[own]).reset_index(drop=True)

    return Opinions(
        recordings,
        named(model.outcomes.labels, judgement.labels),
        named((*model.classes, INCONCLUSIVE), best),
        judgement.strangeness[own],
    )


def labels_as_trained(model: Model, table: pd.DataFrame) -> pd.Series:
    """The table's labels in the spelling of training, in which `normal` is `healthy`. NaN without one."""
    if "label" not in table:
        return pd.Series(np.nan, index=table.index, dtype="str")
    healthy = model.healthy
    spellings = dict.fromkeys(HEALTHY_LABELS if healthy else (), healthy)
    spellings |= {name_key(label): label for label in model.outcomes.labels}
    labels = table["label"].astype("str")
    matched = {label: spellings.get(name_key(label), label) for label in labels.dropna().unique()}
    return labels.map(matched).astype("str")


def class_shares(
    model: Model, reference: pd.DataFrame, new: pd.DataFrame, opinions: tuple[Opinions, Opinions]
) -> Shares:
    def of(classes: pd.Series, opinions: Opinions) -> dict[str, float]:
        return classes[~opinions.recordings.duplicated()].value_counts(normalize=True).sort_index().to_dict()

    classes = labels_as_trained(model, new)
    if are_labels := bool(classes.isin(model.outcomes.labels).all()):
        trained = expected = of(reference["label"].astype("str"), opinions[0])
    else:
        classes, trained = opinions[1].verdicts, of(pd.Series(model.targets(reference["label"])), opinions[0])
        # A class that the model gives too often on its own training data has not risen.
        given = of(opinions[0].verdicts, opinions[0])
        expected = {name: max(share, given.get(name, 0)) for name, share in trained.items()}
    now, healthy = of(classes, opinions[1]), model.healthy

    rises = {name: now.get(name, 0) - share for name, share in expected.items()}
    notable = [name for name, rise in rises.items() if rise >= NOTABLE_RISE]
    if not notable or opinions[1].recordings.nunique() < FEWEST_RECORDINGS:
        return Shares(trained, now, are_labels)
    risen = max(notable, key=lambda name: (name != healthy, rises[name]))
    return Shares(trained, now, are_labels, risen, risen == healthy, (classes == risen).to_numpy())
