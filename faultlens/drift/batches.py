"""The training data and the new data, each row placed in its recording, class, condition and group."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from faultlens.diagnosis import Model
from faultlens.drift.groups import UNNAMED, independent_groups
from faultlens.drift.labels import Opinions, labels_as_trained
from faultlens.drift.operating import ConditionCheck
from faultlens.names import spelt_alike
from faultlens.tables import conditions, feature_columns, operating_columns

# Squares of larger values would overflow. Any such value is far outside.
LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class Batch:
    """`places` has the `recording`, `label`, `condition`, `group` and `strangeness` of each row of `table`.

    For new data it also says whether the row is `outside` the trained conditions.
    A feature of new data is NaN in the rows in which it was not measured.
    """

    table: pd.DataFrame
    places: pd.DataFrame

    def values(self, feature: str) -> np.ndarray:
        return self.table[feature].to_numpy(float).clip(-LARGEST, LARGEST)


@dataclass(frozen=True, eq=False)
class Batches:
    """`features` are those that both have. `unit` is the word for a group."""

    reference: Batch
    new: Batch
    features: list[str]
    unit: str = "group"

    @cached_property
    def covered(self) -> np.ndarray:
        """The new rows whose condition training has."""
        trained, new = self.reference.places, self.new.places
        return (~new["outside"] & new["condition"].isin(trained["condition"])).to_numpy()

    @cached_property
    def compared(self) -> np.ndarray:
        """The new rows whose class training has at that same condition."""
        trained, new = (
            pd.MultiIndex.from_frame(each.places[["label", "condition"]])
            for each in (self.reference, self.new)
        )
        return self.covered & new.isin(trained.unique())


def place_rows(
    model: Model,
    reference: pd.DataFrame,
    new: pd.DataFrame,
    opinions: tuple[Opinions, Opinions],
    checks: list[ConditionCheck],
) -> Batches:
    """`opinions` are the model's on `reference` and on `new`."""
    features = [name for name in feature_columns(reference) if name in new and new[name].notna().any()]
    if "asset" in new and "asset" in reference:
        known = reference["asset"].dropna().astype("str").unique()
        new = new.assign(asset=spelt_alike("asset", new["asset"].astype("str"), known))
    trained_groups, new_groups, unit = independent_groups(reference, new, features)

    trained_labels, new_labels = reference["label"].astype("str"), labels_as_trained(model, new)
    if not new_labels.isin(model.outcomes.labels).all():
        # Both sides get the model's classes, so that its mistakes are no difference between them.
        trained_labels, new_labels = (each.guesses for each in opinions)
    # Unnamed rows may all be of one machine. But a machine is of one class at a time.
    new_groups = new_groups.mask(new_groups == UNNAMED, UNNAMED + new_labels)

    # A condition that never varied in training sorts nothing, whether or not the new data states it.
    varied = [name for name in operating_columns(reference) if conditions(reference[[name]]).nunique() > 1]
    trained = Batch(reference, _places(opinions[0], trained_labels, trained_groups))
    placed = Batch(new, _places(opinions[1], new_labels, new_groups))
    _place_conditions(trained, placed, varied, list(model.watched))
    placed.places["outside"] = np.any([np.zeros(len(new), bool), *(each.outside for each in checks)], axis=0)
    return Batches(trained, placed, features, unit)


def _places(opinions: Opinions, labels: pd.Series, groups: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "recording": opinions.recordings,
            "label": labels,
            "group": groups,
            "strangeness": opinions.strangeness,
        }
    )


def _place_conditions(trained: Batch, new: Batch, varied: list[str], features: list[str]) -> None:
    """A recording that leaves a condition unstated gets the trained one that it is most like."""
    both = pd.concat([trained.table[varied], new.table.reindex(columns=varied)], ignore_index=True)
    count, names = len(trained.table), conditions(both).to_numpy()
    trained.places["condition"], new.places["condition"] = names[:count], names[count:]
    unstated = both[count:].isna().to_numpy()
    is_unplaced = unstated.any(axis=1) & ~new.places["condition"].isin(names[:count]).to_numpy()
    if not is_unplaced.any():
        return

    features = [name for name in features if name in new.table]
    levels = pd.DataFrame({name: conditions(both[[name]]) for name in varied})
    by_cell = [trained.places["label"], trained.places["condition"]]
    centres = trained.table[features].groupby(by_cell).mean()
    levels_of_cells = levels[:count].groupby(by_cell).first().to_numpy()
    scale = trained.table[features].std(ddof=0).replace(0, np.inf).to_numpy()
    values = new.table.loc[is_unplaced, features].clip(-LARGEST, LARGEST)
    values = values.groupby(new.places["recording"][is_unplaced]).transform("mean").to_numpy()
    stated, labels = levels[count:].to_numpy()[is_unplaced], new.places["label"].to_numpy()[is_unplaced]

    nearest, least = names[count:][is_unplaced], np.full(len(values), np.inf)
    for (label, name), centre, own in zip(centres.index, centres.to_numpy(), levels_of_cells, strict=True):
        distances = np.nansum(np.abs(values - centre) / scale, axis=1)
        agrees = (labels == label) & ((stated == own) | unstated[is_unplaced]).all(axis=1)
        is_nearer = agrees & (distances < least)
        nearest[is_nearer], least[is_nearer] = name, distances[is_nearer]
    new.places.loc[is_unplaced, "condition"] = nearest
