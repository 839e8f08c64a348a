"""The columns of a feature table: a row per window, in the order of recording.

`recording`, `asset` and `label` are text. `rpm`, `load` and any column named `condition:NAME` give the
operating point. `sample_rate_hz` is the rate of the original file. Each of these may be absent. Every
other column is a feature, as finite float64.
"""

from collections.abc import Iterable

import numpy as np
import pandas as pd

IDENTITY_COLUMNS = ("recording", "asset", "label", "sample_rate_hz")
CONDITION_PREFIX = "condition:"
HEALTHY_LABELS = ("healthy", "normal")

# Slip and a tachometer's error move a steady speed by a few percent.
SAME_CONDITION_TOLERANCE = 0.05


def operating_columns(table: pd.DataFrame) -> list[str]:
    return [name for name in table if name in ("rpm", "load") or name.startswith(CONDITION_PREFIX)]


def named_conditions(columns: Iterable[str]) -> list[str]:
    """Those that a user's table has under their bare names, where they would pass for features."""
    return [name for name in columns if name.startswith(CONDITION_PREFIX)]


def feature_columns(table: pd.DataFrame) -> list[str]:
    others = {*IDENTITY_COLUMNS, *operating_columns(table)}
    return [name for name in table if name not in others]


def conditions(table: pd.DataFrame) -> pd.Series:
    """A name for each row's operating point, such as `rpm 1770 to 1774, load 1`; empty if none is stated."""
    names = pd.Series("", index=table.index, dtype="str")
    stated = table[operating_columns(table)]
    numeric = list(stated.select_dtypes("number"))
    points = stated.assign(
        **{column: stated[column].map(_runs(stated[column].dropna())) for column in numeric}
    )
    for column, values in stated.items():
        if column in numeric:
            # One run of speeds may span several loads, so each point is named after its own rows.
            by_point = values.groupby([each for _, each in points.items()], dropna=False)
            least, most = (by_point.transform(end).map("{:g}".format) for end in ("min", "max"))
            words = least.where(least == most, least + " to " + most)
        else:
            words = values.astype("str")
        names[values.notna()] += f", {str(column).removeprefix(CONDITION_PREFIX)} " + words[values.notna()]
    return names.str.removeprefix(", ")


def _runs(values: pd.Series) -> dict[float, float]:
    """For each value, the first of the run of close values that it belongs to."""
    firsts, first = {}, -np.inf
    for value in np.unique(values):
        first = firsts[value] = first if value - first <= SAME_CONDITION_TOLERANCE * abs(value) else value
    return firsts
