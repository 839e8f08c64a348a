"""A labelled feature table as arrays."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from faultlens.diagnosis import INCONCLUSIVE, instruments
from faultlens.diagnosis.classes import Classes
from faultlens.errors import refusal
from faultlens.features import FeatureRecipe
from faultlens.features.info import FeatureInfo
from faultlens.splits import Origins, spread_sample
from faultlens.tables import HEALTHY_LABELS, feature_columns, operating_columns
from faultlens.training.settings import SearchSettings


@dataclass(frozen=True, eq=False)
class Examples:
    X: np.ndarray
    origins: Origins
    operating: np.ndarray  # the numeric columns of the operating point; NaN where not stated
    names: tuple[str, ...]
    info: tuple[FeatureInfo, ...]
    classes: Classes
    recipe: FeatureRecipe | None
    healthy: int | None  # its place among the labels

    @classmethod
    def of(cls, table: pd.DataFrame, settings: SearchSettings, recipe: FeatureRecipe | None) -> "Examples":
        if "label" in table:  # classes may be numbered
            table = table.assign(label=table["label"].map(as_label, na_action="ignore"))
        classes, healthy = _classes(table, settings)
        if texts := [
            name for name in feature_columns(table) if not pd.api.types.is_numeric_dtype(table[name])
        ]:
            raise refusal("A feature must hold numbers", "Remove this column", field=texts[0])
        counters = [
            name for name in feature_columns(table) if _counts_rows(table[name].to_numpy(dtype=float))
        ]
        table = table.drop(columns=counters)
        names = feature_columns(table)
        X = table[names].to_numpy(dtype=float)
        if not np.isfinite(X).all():
            row, column = np.argwhere(~np.isfinite(X))[0]
            raise refusal(
                "This is not a finite number", "Mend or remove it", row=int(row) + 1, field=names[column]
            )
        if not varying(X).any():
            raise refusal(
                "No feature varies, so there is nothing to learn from", "Check the sensor or the table"
            )
        described = recipe.describe() if recipe else {}
        info = tuple(described.get(name, FeatureInfo()) for name in names)
        operating = table[operating_columns(table)].select_dtypes("number").to_numpy(dtype=float)
        return cls(X, Origins.of(table), operating, tuple(names), info, classes, recipe, healthy)

    @property
    def y(self) -> np.ndarray:
        return self.origins.label

    @property
    def n_labels(self) -> int:
        return len(self.classes.labels)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return replace(self, X=self.X[rows], origins=self.origins[rows], operating=self.operating[rows])

    def sample(self, most: int) -> "Examples":
        return self if len(self.X) <= most else self[spread_sample(self.origins, most)]

    def scaling(self) -> tuple[np.ndarray, np.ndarray]:
        """Each feature's centre and scale. For a constant, a change of a tenth counts as one unit."""
        centre = self.X.mean(axis=0)
        return centre, np.where(varying(self.X), self.X.std(axis=0), np.where(centre, np.abs(centre), 1) / 10)

    def instrument_errors(self) -> np.ndarray:
        """How far each level may be misread; 0 for other features, and where the classes spread far more.

        Which of a user's own columns are levels is not known, so they all count.
        """
        is_level = [info.follows_gain or info.family == FeatureInfo.family for info in self.info]
        errors = instruments.ERROR * np.abs(self.X.mean(axis=0)) * is_level
        spread = np.sqrt(
            np.mean([self.X[self.y == label].var(axis=0) for label in np.unique(self.y)], axis=0)
        )
        return np.where(errors > instruments.NEGLIGIBLE * spread, errors, 0)


def varying(X: np.ndarray) -> np.ndarray:
    """Which columns differ by more than rounding."""
    return np.ptp(X, axis=0) > 1e-12 * np.abs(X).max(axis=0)


def as_label(label: object) -> str:
    return f"{label:.0f}" if isinstance(label, float) and label.is_integer() else str(label)


def _counts_rows(values: np.ndarray) -> bool:
    """Whole numbers that rise with every row: a row number, an identifier or a time stamp."""
    return bool((np.diff(values) > 0).all() and (values % 1 == 0).all())


def _classes(table: pd.DataFrame, settings: SearchSettings) -> tuple[Classes, int | None]:
    if "label" not in table or table["label"].isna().any():
        raise refusal("Training needs a label on every row", "Add the missing labels", field="label")
    labels = tuple(sorted(table["label"].unique().tolist()))
    if len(labels) < 2:
        cause = f"There is only one class ({', '.join(labels)})"
        raise refusal(cause, "Add recordings of another, or use `faultlens monitor`, which needs no labels")
    if INCONCLUSIVE in (label.casefold() for label in labels):
        raise refusal(f"'{INCONCLUSIVE}' is a verdict and cannot be a class", "Rename it", field="label")
    wanted = (settings.healthy.casefold(),) if settings.healthy else HEALTHY_LABELS
    healthy = [label for label in labels if label.casefold() in wanted]
    place = labels.index(healthy[0]) if len(healthy) == 1 else None
    if not settings.binary:
        return Classes(labels), place
    if place is None:
        cause = (
            f"A binary model needs one healthy class, and {len(healthy)} of {', '.join(labels)} could be it"
        )
        raise refusal(cause, "Name it with the data set's `healthy` setting")
    return Classes(labels, healthy[0]), place
