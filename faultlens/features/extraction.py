"""From a recording to its table of features."""

from collections.abc import Mapping
from functools import cache

import numpy as np
import pandas as pd

from faultlens.errors import refusal
from faultlens.features.cutting import Cutting, Source, cut
from faultlens.features.families import block_named
from faultlens.features.recipe import FeatureRecipe, Step
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Recording
from faultlens.signals.windows import Windows

# A recording is worked through in pieces of about this size, so memory does not grow with its length.
SAMPLES_AT_ONCE = 2**18
# A mistaken sampling rate could otherwise turn a small file into hours of work.
MOST_UPSAMPLING = 100
MOST_INVENTED_SAMPLES = 10**8


def extract(recording: Recording | Measurement, recipe: FeatureRecipe) -> pd.DataFrame:
    """Cut a recording into windows, and compute the features of each.

    Parameters
    ----------
    recording : Recording or Measurement
        The signals. They are converted to the recipe's sampling rates and units.
    recipe : FeatureRecipe
        Which features to compute, from `plan_recipe` or from a trained model.

    Returns
    -------
    pandas.DataFrame
        A row for each window, with the columns of `recipe.describe()`. All values are finite.

    Raises
    ------
    InputError
        If the recording is too short, or lacks a channel or a fact that the recipe needs.

    Examples
    --------
    >>> from faultlens.features import FeatureSettings, outline, plan_recipe
    >>> from faultlens.signals.recording import Channel
    >>> tone = 2 * np.sin(2 * np.pi * 25 * np.arange(6000) / 1000)
    >>> recording = Recording((Channel(tone, rate_hz=1000, unit="g"),), rpm=1500)
    >>> recipe = plan_recipe([outline(recording)], FeatureSettings(families=["descriptors"]))
    >>> extract(recording, recipe)["vibration_amplitude_1x"].round(2).tolist()
    [2.0, 2.0, 2.0, 2.0, 2.0]
    """
    cutting = cut(recording, recipe)
    for source in cutting.sources:
        _check_rate(source, cutting)
    starts_s = cutting.starts_s()
    window_samples = cutting.window_s * max(source.planned.rate_hz for source in cutting.sources)
    step = max(1, int(SAMPLES_AT_ONCE / window_samples))
    whole: dict[Step, Mapping] = {}
    pieces = [
        _features(cutting, starts_s[first : first + step], whole) for first in range(0, len(starts_s), step)
    ]
    return pd.DataFrame(np.concatenate(pieces), columns=list(recipe.describe()))


def _check_rate(source: Source, cutting: Cutting) -> None:
    given_hz, planned_hz = source.channel.rate_hz, source.planned.rate_hz
    invented = (planned_hz - given_hz) * cutting.duration_s
    if planned_hz > MOST_UPSAMPLING * given_hz or invented > MOST_INVENTED_SAMPLES:
        raise refusal(
            f"The signal is sampled at {given_hz:g} Hz, far below the features' {planned_hz:g} Hz",
            "Check the stated rate, or record at a higher one",
            field="sample_rate_hz",
        )
    if source.planned.kind == "vibration" and 0 < planned_hz * cutting.revolution_s < 2:
        raise refusal(
            f"At {cutting.rpm:g} rpm and {planned_hz:g} Hz, a revolution has fewer than two samples",
            "Check the stated speed and sampling rate",
            field="rpm",
        )


def _features(cutting: Cutting, starts_s: np.ndarray, whole: dict[Step, Mapping]) -> np.ndarray:
    """`whole` keeps the values of the whole recording from one piece to the next."""
    sources = {source.planned.name: source for source in cutting.sources}

    @cache
    def windows(name: str, by_angle: bool) -> Windows:
        return cutting.windows(sources[name], starts_s, by_angle)

    columns = []
    for step in cutting.recipe.steps:
        block = block_named(step.block)
        if block.of_recording and step not in whole:
            whole[step] = block.compute(sources[step.channels[0]].measured)
        by_angle = "rpm" in block.needs and cutting.sources[0].measured.shaft.track.rotation is not None
        values = whole.get(step) or block.compute(*(windows(name, by_angle) for name in step.channels))
        columns += [np.broadcast_to(values[name], len(starts_s)) for name in block.features]
    return np.column_stack(columns)
