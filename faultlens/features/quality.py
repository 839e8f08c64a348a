"""Whether a recording is fit for a recipe's features."""

from collections.abc import Iterator

from faultlens.features.cutting import SLACK, Source, cut
from faultlens.features.recipe import FeatureRecipe
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Recording

LEAST_SHARE_OF_A_WINDOW = 1 / 3
LEAST_SHARE_OF_THE_RATE = 0.9


def signal_faults(recording: Recording | Measurement, recipe: FeatureRecipe) -> list[str]:
    """Say why the features of a recording cannot be trusted.

    Parameters
    ----------
    recording : Recording or Measurement
        The signals to check.
    recipe : FeatureRecipe
        The features that are to be computed from them.

    Returns
    -------
    list of str
        A message for each problem: the signal is too short, sampled too slowly, flat, silent or clipped.
        The list is empty for a good recording.

    Raises
    ------
    InputError
        If the recording lacks a channel or a fact that the recipe needs.
    """
    cutting = cut(recording, recipe)
    faults = []
    if cutting.duration_s * SLACK < max(cutting.shortest_s, LEAST_SHARE_OF_A_WINDOW * cutting.window_s):
        faults.append(
            f"The recording is too short: it lasts {cutting.duration_s:.3g} s, "
            f"and the model reads windows of {cutting.window_s:.3g} s."
        )
    for source in cutting.sources:
        faults += _channel_faults(source)
    return faults


def _channel_faults(source: Source) -> Iterator[str]:
    channel = source.channel
    if channel.rate_hz < LEAST_SHARE_OF_THE_RATE * source.planned.rate_hz:
        yield (
            f"The {channel.name} signal is sampled too slowly: at {channel.rate_hz:g} Hz, "
            f"where the model learned at {source.planned.rate_hz:g} Hz."
        )
    if complaint := source.measured.quality.complaint:
        yield f"{complaint} Check the sensor, its cable and the input range."
