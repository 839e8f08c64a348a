"""From the training recordings to the one recipe that suits them all."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from faultlens.errors import refusal
from faultlens.features.cutting import ENOUGH_WINDOWS
from faultlens.features.families import FACTS, Block, block_named, block_names
from faultlens.features.outlines import ChannelOutline, Outline
from faultlens.features.recipe import FeatureRecipe, Step
from faultlens.features.settings import FeatureSettings

# Windows shrink to fit short recordings, but a few odd ones do not shrink them for all.
SHORT_RECORDINGS = 0.1
FRAMES_WITHOUT_SPEED = 16


def plan_recipe(
    outlines: Iterable[Outline], settings: FeatureSettings, channels: Sequence[str] | None = None
) -> FeatureRecipe:
    """Choose the features and the windows that suit all training recordings.

    It uses the channels that every recording has, each at its lowest sampling rate. A family of features
    is left out if some recordings lack what it needs.

    Parameters
    ----------
    outlines : iterable of Outline
        One for each training recording, from `outline`.
    settings : FeatureSettings
        The families that are allowed, and the wanted length of a window.
    channels : sequence of str, optional
        Use only these channels. Give each by its name (`current_a`) or by its kind (`current`).

    Returns
    -------
    FeatureRecipe
        The recipe for `extract`. Its `left_out` says why a family or a channel is missing.

    Raises
    ------
    InputError
        If the recordings share no channel, or no feature can be computed from them.

    Examples
    --------
    >>> from faultlens.features import outline
    >>> from faultlens.signals.recording import Channel, Recording
    >>> recordings = [Recording((Channel(np.zeros(8 * hz), hz),), rpm=1500) for hz in (12_000, 48_000)]
    >>> recipe = plan_recipe(map(outline, recordings), FeatureSettings())
    >>> recipe.channels[0].rate_hz
    12000.0
    >>> recipe.left_out["envelope"]
    'It needs ... (bearing), which 2 of 2 recordings lack.'
    """
    outlines = list(outlines)
    if not outlines:
        raise refusal("There are no recordings", "Add some to the data set")
    shared, left_out = _shared_channels(outlines, channels)

    # The envelope's heights alone hold on no other machine.
    families = {*settings.families, *(["damage"] if "envelope" in settings.families else [])}
    steps: list[Step] = []
    for name in block_names():
        block = block_named(name)
        if block.family not in families:
            continue
        if reason := _obstacle(block, shared, outlines):
            left_out[name if block.family == "descriptors" else block.family] = reason
        else:
            steps += _steps(name, block, shared)
    if not steps:
        reasons = " ".join(f"{name}: {reason}" for name, reason in left_out.items())
        raise refusal(f"No features can be computed. {reasons}", "Allow more families", field="families")
    columns = Counter(f"{step.prefix}_{name}" for step in steps for name in block_named(step.block).features)
    if twice := [name for name, count in columns.items() if count > 1]:
        raise refusal(f"Two families have the feature {twice[0]}", "Rename it in your plugin")

    speeds = [each.rpm for each in outlines if each.rpm]
    durations_s = np.array([each.duration_s for each in outlines])
    window_s = _fitted(settings.window_s, durations_s)
    revolutions, frame_s = None, window_s / FRAMES_WITHOUT_SPEED
    if len(speeds) == len(outlines):
        revolutions = max(1.0, _fitted(settings.window_revolutions, durations_s * speeds / 60))
        frame_s = 60 / min(speeds)
    recipe = FeatureRecipe(shared, tuple(steps), revolutions, window_s, frame_s, left_out)
    return replace(recipe, channels=recipe.used_channels)


def _shared_channels(
    outlines: list[Outline], wanted: Sequence[str] | None
) -> tuple[tuple[ChannelOutline, ...], dict[str, str]]:
    """The channels that every recording has, each at its lowest rate, and why the others are left out."""
    found: dict[str, list[ChannelOutline]] = {}
    for each in outlines:
        for channel in each.channels:
            found.setdefault(channel.name, []).append(channel)
    choices = sorted({*found, *(versions[0].kind for versions in found.values())})
    if unknown := [name for name in wanted or () if name not in choices]:
        raise refusal(f"No recording has {unknown[0]}", f"Choose from {', '.join(choices)}", field="channels")

    shared, left_out = [], {}
    for name, versions in sorted(found.items()):
        if wanted and name not in wanted and versions[0].kind not in wanted:
            continue
        if len(versions) < len(outlines):
            left_out[name] = f"Only {len(versions)} of {len(outlines)} recordings have this channel."
        else:
            unit = min((version.unit for version in versions if version.unit), default=None)
            shared.append(replace(versions[0], rate_hz=min(each.rate_hz for each in versions), unit=unit))
    if not shared:
        raise refusal(
            f"No channel is in every recording (there are {', '.join(found) or 'none'})",
            "Give the same sensor the same kind and phase throughout the manifest",
        )
    return tuple(shared), left_out


def _steps(name: str, block: Block, channels: tuple[ChannelOutline, ...]) -> list[Step]:
    suitable = [channel for channel in channels if channel.kind in block.kinds]
    if block.channels == 1:
        return [Step(name, channel.name, (channel.name,)) for channel in suitable]
    if len(suitable) == block.channels and len({channel.rate_hz for channel in suitable}) == 1:
        return [Step(name, suitable[0].kind, tuple(channel.name for channel in suitable))]
    return []


def _obstacle(block: Block, channels: tuple[ChannelOutline, ...], outlines: list[Outline]) -> str | None:
    if not _steps("", block, channels):
        if block.channels == 1:
            return f"It needs a {block.kinds[0]} channel."
        return f"It needs {block.channels} {block.kinds[0]} channels at one sampling rate."
    for fact in block.needs:
        if lacking := sum(fact not in each.known for each in outlines):
            return f"It needs {FACTS[fact]} ({fact}), which {lacking} of {len(outlines)} recordings lack."
    return None


def _fitted(wanted: float, lengths: np.ndarray) -> float:
    """The window's length: down to half of `wanted` for the sake of enough windows, less only to fit one."""
    short = float(np.quantile(lengths, SHORT_RECORDINGS, method="lower"))
    for_enough_windows = 2 * short / (ENOUGH_WINDOWS + 1)
    return float(min(wanted, for_enough_windows if for_enough_windows >= wanted / 2 else short))
