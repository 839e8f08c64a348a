"""The speeds, loads and other conditions of new data, against those of training."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultlens.drift.settings import DriftSettings
from faultlens.tables import CONDITION_PREFIX, operating_columns

MOST_LISTED = 6


@dataclass(frozen=True, eq=False)
class ConditionCheck:
    """`outside` marks the new rows beyond the trained range. The three texts list values.

    `limits` are the least and the greatest value that is allowed, and None for a condition that is text.
    """

    column: str
    limits: tuple[float, float] | None
    trained: str
    seen: str
    beyond: str
    outside: np.ndarray

    @property
    def name(self) -> str:
        return self.column.removeprefix(CONDITION_PREFIX)

    @property
    def word(self) -> str:
        return "speed" if self.column == "rpm" else self.name

    @property
    def moved(self) -> bool:
        return bool(self.outside.any())


def check_conditions(
    reference: pd.DataFrame, new: pd.DataFrame, settings: DriftSettings
) -> list[ConditionCheck]:
    """One check for each condition that the training data states."""
    checks = []
    for column in operating_columns(reference):
        trained = reference[column].dropna()
        if trained.empty:
            continue
        values = new[column] if column in new else pd.Series(np.nan, index=new.index)
        limits = _range(column, trained, settings) if pd.api.types.is_numeric_dtype(trained) else None
        if limits:
            outside = ~pd.to_numeric(values, errors="coerce").between(*limits)
        else:
            outside = ~values.map(as_text).isin(trained)
        outside &= values.notna()
        trained_text, seen, beyond = (
            _listed(each, column) for each in (trained, values.dropna(), values[outside])
        )
        checks.append(ConditionCheck(column, limits, trained_text, seen, beyond, outside.to_numpy()))
    return checks


def _range(column: str, trained: pd.Series, settings: DriftSettings) -> tuple[float, float]:
    if column == "rpm":
        below, above = settings.speed_tolerance * trained.min(), settings.speed_tolerance * trained.max()
    else:  # a load can be zero, so its tolerance is a share of the largest
        below = above = settings.load_tolerance * trained.abs().max()
    # Rounded, because a report shows them.
    return float(f"{trained.min() - below:.12g}"), float(f"{trained.max() + above:.12g}")


def as_text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _listed(values: pd.Series, column: str) -> str:
    distinct = [as_text(value) for value in values.drop_duplicates().sort_values()]
    if len(distinct) <= MOST_LISTED:
        text = ", ".join(distinct)
    elif pd.api.types.is_numeric_dtype(values):
        text = f"{distinct[0]} to {distinct[-1]}"
    else:
        text = f"{', '.join(distinct[:MOST_LISTED])} and {len(distinct) - MOST_LISTED} more"
    return f"{text} rpm" if text and column == "rpm" else text
