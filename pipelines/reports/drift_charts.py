"""Evidently's part of a drift report: it runs the check's tests on the two tables, and draws the features."""

import re
import warnings
from collections.abc import Collection, Iterable
from dataclasses import asdict

import pandas as pd
from evidently import DataDefinition, Dataset, Report, Run
from evidently.metrics import OutListValueCount, OutRangeValueCount
from evidently.tests import eq, gte

from faultlens.drift.batches import Batch
from faultlens.drift.findings import Drift
from faultlens.drift.operating import as_text
from faultlens.drift.settings import DriftSettings
from pipelines.reports.drift_metrics import PLACES, FarRecordings, GroupShiftPValue, GroupShifts

MOST_CHARTS = 24


def evidently_run(drift: Drift, watched: Collection[str], settings: DriftSettings) -> Run:
    """Of `drift` it takes the rows and their places, the limits of the conditions and the charts' order."""
    assert drift.batches
    trained, new = drift.batches.reference, drift.batches.new
    conditions = [each for each in drift.conditions if each.seen]
    features = [each.name for each in drift.features]
    shown = _harmless([*features, *(each.column for each in conditions)], PLACES)
    texts = [each.column for each in conditions if not each.limits]
    words = _harmless(
        [
            *_texts(trained, texts),
            *_texts(new, texts),
            *trained.places["label"].unique(),
            *new.places["label"].unique(),
        ]
    )

    def dataset(batch: Batch) -> Dataset:
        columns = {
            own: batch.table[name].map(lambda value: words[as_text(value)], "ignore")
            if name in texts
            else pd.to_numeric(batch.table[name], errors="coerce").astype(float)
            for name, own in shown.items()
        }
        places = batch.places.assign(label=batch.places["label"].map(words))
        definition = DataDefinition(
            numerical_columns=[own for name, own in shown.items() if name not in texts],
            categorical_columns=[shown[name] for name in texts],
            unknown_columns=list(PLACES),
        )
        table = pd.DataFrame({"outside": False, **columns, **places}, copy=False)
        return Dataset.from_pandas(table, data_definition=definition)

    metrics = []
    for each in conditions:
        about = {"column": shown[each.column], "tests": [eq(0)]}
        if each.limits:
            metrics.append(OutRangeValueCount(left=each.limits[0], right=each.limits[1], **about))
        else:
            known = [words[text] for text in _texts(trained, [each.column])]
            metrics.append(OutListValueCount(values=known, **about))
    common = {"columns": [shown[name] for name in features], "settings": asdict(settings)}
    seen = [shown[name] for name in watched if name in shown]
    metrics.append(FarRecordings(watched=seen, tests=[eq(0)], **common))
    shifts, no_shift = GroupShifts(**common), gte(settings.false_alarm_rate)
    metrics += [
        GroupShiftPValue(column=shown[name], shifts=shifts, with_chart=at < MOST_CHARTS, tests=[no_shift])
        for at, name in enumerate(features)
    ]
    with warnings.catch_warnings(action="ignore"):  # its summary of a huge value overflows, and says so
        return Report(metrics).run(current_data=dataset(new), reference_data=dataset(trained))


def _texts(batch: Batch, columns: list[str]) -> list[str]:
    return [as_text(value) for column in columns for value in batch.table[column].dropna().unique()]


def _harmless(texts: Iterable[str], reserved: Iterable[str] = ()) -> dict[str, str]:
    """Distinct stand-ins without markup: Evidently puts names into a script as they are."""
    stand_ins: dict[str, str] = {}
    taken = set(reserved)
    for text in dict.fromkeys(texts):
        stand_in = re.sub(r"[^\w .,:@%/()+-]", "_", text)
        while stand_in in taken:
            stand_in += "_"
        taken.add(stand_in)
        stand_ins[text] = stand_in
    return stand_ins
