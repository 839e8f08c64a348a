"""The drift check's statistics as metrics of Evidently, whose own would take every row for independent.

Both data sets have the features, and the columns in `PLACES` that say what each row is compared with.
"""

from typing import Any

import numpy as np
import pandas as pd
from evidently import Dataset
from evidently.core.metric_types import (
    DataframeCalculation,
    DataframeMetric,
    DataframeValue,
    SingleValue,
    SingleValueCalculation,
    SingleValueMetric,
)
from evidently.core.report import Context
from evidently.widgets import GraphData, plotly_graph

from faultlens.drift.batches import Batch, Batches
from faultlens.drift.outliers import far_outside, far_recordings
from faultlens.drift.settings import DriftSettings
from faultlens.drift.shifts import comparisons

PLACES = ("recording", "label", "condition", "group", "strangeness", "outside")
SIDES = {"Training": "#8c8c8c", "Now": "#0072b2"}


class GroupShifts(DataframeMetric):
    """Each feature's shift within class and condition, with one observation for each group."""

    columns: list[str]
    settings: dict[str, float]


class GroupShiftsCalculation(DataframeCalculation[GroupShifts]):
    def calculate(
        self, context: Context, current_data: Dataset, reference_data: Dataset | None
    ) -> DataframeValue:
        batches = _batches(current_data, reference_data, self.metric.columns)
        compared = comparisons(batches, _settings(self.metric.settings))
        rows = [
            (name, condition, shift.size, shift.p_value)
            for name in batches.features
            for condition, comparison in zip(("trained", "new"), compared, strict=True)
            if (shift := comparison.shift(name))
        ]
        result = self.result(pd.DataFrame(rows, columns=["feature", "condition", "shift", "p_value"]))
        result.widget = []  # the first screen has this table
        return result

    def display_name(self) -> str:
        return "Shifts within class and condition"


class GroupShiftPValue(SingleValueMetric):
    """The p-value of one feature in `shifts`, and its chart by class."""

    column: str
    shifts: GroupShifts
    with_chart: bool


class GroupShiftPValueCalculation(SingleValueCalculation[GroupShiftPValue]):
    def calculate(
        self, context: Context, current_data: Dataset, reference_data: Dataset | None
    ) -> SingleValue:
        assert reference_data
        shifts = context.calculate_metric(self.metric.shifts.to_calculation()).value
        p_value = float(shifts["p_value"].to_numpy()[shifts["feature"] == self.metric.column].min(initial=1))
        result = self.result(p_value)
        result.widget = []
        if self.metric.with_chart:
            boxes = [
                _boxes(data.as_dataframe(), self.metric.column, side)
                for data, side in zip((reference_data, current_data), SIDES, strict=True)
            ]
            chart = GraphData(f"{self.metric.column}, p = {p_value:.2g}", boxes, {"boxmode": "group"})
            result.widget = [plotly_graph(graph_data=chart)]
            result.widget[0].size = 1  # half the width
        return result

    def display_name(self) -> str:
        return f"p-value of a shift in {self.metric.column}"


class FarRecordings(SingleValueMetric):
    """How many recordings lie far outside all of training. `watched` are the columns that the model sees."""

    columns: list[str]
    watched: list[str]
    settings: dict[str, float]


class FarRecordingsCalculation(SingleValueCalculation[FarRecordings]):
    def calculate(
        self, context: Context, current_data: Dataset, reference_data: Dataset | None
    ) -> SingleValue:
        batches = _batches(current_data, reference_data, self.metric.columns)
        far = far_outside(batches, self.metric.watched, _settings(self.metric.settings))
        return self.result(len(far_recordings(far)))

    def display_name(self) -> str:
        return "Recordings far outside training"


def _batches(current: Dataset, reference: Dataset | None, features: list[str]) -> Batches:
    assert reference
    trained, new = reference.as_dataframe(), current.as_dataframe()
    return Batches(Batch(trained, trained[list(PLACES)]), Batch(new, new[list(PLACES)]), features)


def _settings(values: dict[str, Any]) -> DriftSettings:
    """Evidently's parameters are plain values."""
    return DriftSettings(**values)


def _boxes(table: pd.DataFrame, column: str, side: str) -> dict[str, Any]:
    """A Plotly trace with a box for each class. It holds five numbers a box, however many rows there are."""
    values = table[column].to_numpy()
    is_measured = ~np.isnan(values)
    codes, labels = pd.factorize(table["label"][is_measured], sort=True)
    values = values[is_measured]
    marks = np.array([np.quantile(values[codes == at], [0, 0.25, 0.5, 0.75, 1]) for at in range(len(labels))])
    names = ("lowerfence", "q1", "median", "q3", "upperfence")
    trace = {"type": "box", "name": side, "x": labels.tolist(), "marker": {"color": SIDES[side]}}
    return trace | dict(zip(names, marks.T.tolist(), strict=True))
