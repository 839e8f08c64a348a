"""The diagnoses as a feature table, for drift."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial

import numpy as np
import pandas as pd

from faultlens.errors import InputError
from faultlens.features import extract
from faultlens.messages import note
from faultlens.parallel import parallel_map
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Recording
from pipelines.history import diagnoses
from pipelines.history.database import History
from pipelines.history.diagnoses import Logged
from pipelines.history.upkeep import READINGS_PER_TASK, pieces
from pipelines.registry import Version

# A logged diagnosis takes a hundred times the memory of its row.
READ_AT_ONCE = 500
# A diagnosis holds only the families that its model uses. The others are computed from this many signals.
MOST_MEASURED_AGAIN = 100


def feature_table(history: History, version: Version, since: datetime | None = None) -> pd.DataFrame:
    """A row per reading, with its mean features as `version` has them.

    The same numbers count once, as they were described last. The features that the model does not watch,
    which may be the only ones to show a change of gain, are NaN in all but the latest rows of each asset.
    """
    numbers, watched = diagnoses.distinct_since(history, version.name, since), version.model.watched
    values = np.full((len(watched), len(numbers)), np.nan)
    described: list[pd.DataFrame] = []
    usable: list[int] = []
    for piece in pieces(numbers, READ_AT_ONCE):
        rows = []
        for number, logged in diagnoses.by_numbers(history, piece).items():
            features = _features(history, logged, version)
            if features.keys() >= set(version.model.features):
                values[:, len(usable)] = [features.get(name, np.nan) for name in watched]
                usable.append(number)
                rows.append(_described(logged, version))
        described.append(pd.DataFrame(rows))
    if left_out := len(numbers) - len(usable):
        note(f"{left_out} logged diagnoses are left out: {version.id}'s features cannot be had for them.")
    if not usable:
        return pd.DataFrame()

    stated = pd.concat(described, ignore_index=True).dropna(axis="columns", how="all").infer_objects()
    if not stated.pop("is_named").any():
        del stated["recording"]
    columns = zip(watched, values[:, : len(usable)], strict=True)
    measured = {name: column for name, column in columns if not np.isnan(column).any()}
    unwatched = _unwatched(history, version, stated, usable).reindex(stated.index)
    return pd.DataFrame({**stated, **measured, **unwatched}, copy=False)


def _described(logged: Logged, version: Version) -> dict[str, object]:
    """Rows of one recording may come in several requests, but instruments reuse the names of signal files."""
    if version.model.recipe is None and logged.recording:
        recording = f"{logged.asset}: {logged.recording}" if logged.asset else logged.recording
    else:
        recording = f"{logged.recording or 'unnamed'} ({logged.reading.digest[:8]})"
    is_named = bool(version.model.recipe or logged.recording)
    return {"recording": recording, "is_named": is_named, "asset": logged.asset, **logged.conditions}


def _features(history: History, logged: Logged, version: Version) -> dict[str, float]:
    """Another version may have watched other features, or cut other windows, so they are computed again."""
    model = version.model
    if logged.answer["model_version"] == version.id:
        return logged.answer["features"]
    measurement = diagnoses.measurement(history, logged.reading)
    if isinstance(measurement, Recording):
        with suppress(InputError):
            return model.diagnose_recording(measurement, logged.id).features
    elif model.recipe is None:
        columns = measurement or logged.answer["features"]
        return {name: float(np.mean(columns[name])) for name in model.watched if name in columns}
    return {}


def _unwatched(history: History, version: Version, stated: pd.DataFrame, numbers: list[int]) -> pd.DataFrame:
    """For some rows of `stated`: the newest of every asset first, then the one before it, and so on."""
    recipe = version.model.recipe
    if recipe is None or len(recipe.describe()) == len(version.model.watched):
        return pd.DataFrame()
    kept = stated[np.isin(numbers, diagnoses.with_signals(history, version.name))][::-1]
    age = kept.groupby(kept["asset"].fillna("") if "asset" in kept else np.zeros(len(kept))).cumcount()
    rows = age.sort_values(kind="stable").index[:MOST_MEASURED_AGAIN]
    tasks = pieces([numbers[row] for row in rows], READINGS_PER_TASK)
    found = {}
    for task in parallel_map(partial(_measure_again, history, Version(version.folder)), tasks):
        found.update(task)
    return pd.DataFrame([found.get(numbers[row], {}) for row in rows], rows, dtype=float)


def _measure_again(history: History, version: Version, numbers: Sequence[int]) -> dict[int, dict[str, float]]:
    return {
        number: dict(_unwatched_of(diagnoses.measurement(history, logged.reading), version))
        for number, logged in diagnoses.by_numbers(history, numbers).items()
    }


def _unwatched_of(measurement: object, version: Version) -> Iterator[tuple[str, float]]:
    """Family by family, since one may need a channel or a fact that this reading lacks."""
    recipe = version.model.signal_recipe()
    others = {name: info for name, info in recipe.describe().items() if name not in version.model.watched}
    if isinstance(measurement, dict):
        yield from ((name, float(np.mean(measurement[name]))) for name in others if name in measurement)
    elif isinstance(measurement, Recording):
        measured = Measurement(measurement)
        for family in dict.fromkeys(info.family for info in others.values()):
            with suppress(InputError):
                yield from extract(measured, recipe.only([family])).mean().items()
