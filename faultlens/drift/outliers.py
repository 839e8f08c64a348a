"""Recordings that lie far outside anything in the training data, of whatever class."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import special

from faultlens.drift.batches import Batches
from faultlens.drift.settings import DriftSettings

# Keeps rounding from making a constant column look changed.
SAME_VALUE = 1e-6
# A model finds the odd new asset unfamiliar. That it finds most of them so, and this many, is no accident.
FEWEST_UNFAMILIAR_GROUPS = 5


def far_outside(batches: Batches, watched: Collection[str], settings: DriftSettings) -> dict[str, pd.Series]:
    """For each feature that makes recordings far outside, its values in those recordings."""
    places = batches.new.places
    trained_groups = batches.reference.places["group"].drop_duplicates()
    new_groups = places["group"].drop_duplicates()
    # Fault levels have heavy tails, so the furthest of many new groups lies far beyond that of a few.
    factor = settings.far_factor * (1 + (~new_groups.isin(trained_groups)).sum() / len(trained_groups))
    # A few groups say little about how far the next may lie, so the limit is also beyond what Student's t
    # allows for so few, and for this many looks.
    own, recordings = pd.factorize(places["recording"])
    chance = settings.false_alarm_rate / (len(recordings) * len(batches.features))
    deviations = -special.stdtrit(max(len(trained_groups) - 1, 2), chance / 2)

    typical = batches.new
    if len(recordings) < len(places):
        typical = replace(typical, table=typical.table[batches.features].groupby(own).median())

    def measured(feature: str) -> tuple[np.ndarray, np.ndarray]:
        """Each recording's value, and its distance from the centre of training, where 1 is the limit."""
        trained, values = batches.reference.values(feature), typical.values(feature)
        centre = np.median(trained)
        by_rounding = SAME_VALUE * max(abs(centre), np.finfo(float).tiny ** 0.5)
        limit = max(factor * np.abs(trained - centre).max(), deviations * trained.std(), by_rounding)
        return values, np.abs(values - centre) / limit

    far, is_far = {}, np.zeros(len(recordings), bool)
    for feature in batches.features:
        values, distances = measured(feature)
        if (distances > 1).any():
            far[feature] = pd.Series(values, recordings)[distances > 1]
            is_far |= distances > 1

    # The model's own distance sees a combination of values that is strange while no single one is.
    strangeness = places["strangeness"].groupby(own).first().to_numpy()
    # A recording that is taken for the wrong class is strange too, also in the training data itself.
    usual = max(1, batches.reference.places["strangeness"].max())
    is_strange = (strangeness > (1 if _mostly_unfamiliar(places) else factor * usual)) & ~is_far
    if is_strange.any():
        suspects = (feature for feature in batches.features if feature in watched)
        feature = max(suspects, key=lambda feature: measured(feature)[1][is_strange].mean())
        far[feature] = pd.concat([far.get(feature), pd.Series(measured(feature)[0], recordings)[is_strange]])
    return far


def far_recordings(far: dict[str, pd.Series]) -> list[str]:
    return list(dict.fromkeys(name for values in far.values() for name in values.index))


def _mostly_unfamiliar(places: pd.DataFrame) -> bool:
    groups = (places["strangeness"] > 1).groupby(places["group"]).mean() > 0.5
    return groups.sum() >= FEWEST_UNFAMILIAR_GROUPS and groups.mean() > 0.5
