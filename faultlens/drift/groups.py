"""Which rows count as one observation. An asset's recordings are no more independent than their windows."""

import numpy as np
import pandas as pd

# The group of rows whose asset or recording is not given. No tidy name starts with a tab.
UNNAMED = "\tunnamed "
UNCORRELATED = 0.05
LONGEST_RUN = 256


def independent_groups(
    reference: pd.DataFrame, new: pd.DataFrame, features: list[str]
) -> tuple[pd.Series, pd.Series, str]:
    """A group for each row of the two tables, and the word for such a group. Equal names are one group."""
    trained_assets, new_assets = (_column(table, "asset") for table in (reference, new))
    if trained_assets.nunique() > 1:
        return (
            trained_assets.fillna(_column(reference, "recording")).fillna(""),
            new_assets.fillna(UNNAMED),
            "asset",
        )

    # On the one machine that training knew, recordings are all there is to compare.
    named = new_assets.mask(new_assets.isin(trained_assets)).fillna(_column(new, "recording"))
    if "recording" in reference:
        return _column(reference, "recording").fillna(""), named.fillna(UNNAMED), "recording"
    length = _run_length(reference, features)
    unit = "row" if length == 1 else "stretch of rows"
    return _runs(reference, length, "trained"), named.fillna(_runs(new, length, "new")), unit


def _column(table: pd.DataFrame, name: str) -> pd.Series:
    return table[name].astype("str") if name in table else pd.Series(np.nan, index=table.index, dtype="str")


def _runs(table: pd.DataFrame, length: int, side: str) -> pd.Series:
    return f"\t{side} " + pd.Series(np.arange(len(table)) // length, index=table.index).astype("str")


def _run_length(reference: pd.DataFrame, features: list[str]) -> int:
    """Where recordings are not named: twice the number of rows over which a class's rows stay alike."""
    residuals = (reference[features] - reference.groupby("label")[features].transform("mean")).to_numpy()
    spread = residuals.std(axis=0)
    residuals = residuals[:, spread > 0] / spread[spread > 0]
    if not residuals.size:
        return 1
    negligible = max(UNCORRELATED, 3 / np.sqrt(residuals.size))  # a small table correlates by chance
    for lag in range(1, min(LONGEST_RUN, len(residuals))):
        if np.mean(residuals[lag:] * residuals[:-lag]) < negligible:
            return 2 * lag - 1
    return 2 * LONGEST_RUN
