"""The real data sets, read and turned into features as the main job does it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import real_data
from faultlens.features import FeatureRecipe, FeatureSettings, extract, outline, plan_recipe
from faultlens.signals.recording import Channel, Recording
from pipelines.datasets.fetching import from_folder, publication
from pipelines.stages.features import feature_table
from pipelines.tables.entry import Entry
from pipelines.tables.inputs import read_recordings

# The ims bearing is sound up to about snapshot 530 and the rig has stopped in the last one.
IMS_SNAPSHOTS = {"healthy": range(0, 500, 20), "outer": range(600, 980, 20)}


def dudu_table() -> pd.DataFrame:
    return from_folder(publication("dudu-bldc"), real_data())


def entries(rig: str) -> list[Entry]:
    """With `healthy` as every rig's name for that class."""
    if rig == "cwru":
        return from_folder(publication("cwru"), real_data())
    listed = read_recordings(real_data() / rig / "manifest.csv")
    if rig == "ims":
        by_number = {int(entry.source.removesuffix(".wav")): entry for entry in listed}
        return [
            replace(by_number[n], label=label) for label, numbers in IMS_SNAPSHOTS.items() for n in numbers
        ]
    return [replace(entry, label="healthy") if entry.label == "normal" else entry for entry in listed]


def features(recordings: Sequence[Entry], rate_hz: float | None = None) -> tuple[pd.DataFrame, FeatureRecipe]:
    recipe = plan_recipe([outline(entry.read()) for entry in recordings], FeatureSettings())
    if rate_hz:
        recipe = replace(recipe, channels=tuple(replace(each, rate_hz=rate_hz) for each in recipe.channels))
    return feature_table(recordings, recipe, None), recipe


def itsc_features() -> tuple[pd.DataFrame, FeatureRecipe]:
    recordings = {path.stem: read_currents(path) for path in sorted((real_data() / "itsc").glob("*.csv"))}
    recipe = plan_recipe(map(outline, recordings.values()), FeatureSettings())
    table = pd.concat(
        [extract(each, recipe).assign(recording=name, label=name[:-4]) for name, each in recordings.items()],
        ignore_index=True,
    )
    return table, recipe


def read_currents(path: Path) -> Recording:
    currents = np.loadtxt(path, delimiter=",").T
    phases = (
        Channel(samples, 1000, "current", phase) for phase, samples in zip("abc", currents, strict=True)
    )
    return Recording(tuple(phases), supply_hz=60)
