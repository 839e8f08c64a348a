"""Fitting a recording to a recipe: its channels, its speed, and where its windows lie."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from faultlens.errors import InputError, Problem, refusal
from faultlens.features.families import FACTS, block_named
from faultlens.features.outlines import ChannelOutline, outline
from faultlens.features.recipe import FeatureRecipe
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.signals.recording import Channel, Recording
from faultlens.signals.windows import Windows
from faultlens.units import conversion_factor

# With so many, a lone recording can be split by time into training, a gap and a test.
ENOUGH_WINDOWS = 5
FEWEST_SAMPLES = 16
# Bounds the memory that a very slow shaft takes, unless one revolution is longer still.
MOST_SAMPLES = 2**21
# No instrument gives such values, and their fourth powers must not overflow.
LARGEST_VALUE = 1e30
# Keeps a rounding error in a duration from costing a window.
SLACK = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class Source:
    """A recording's channel, the recipe's channel that it stands for, and the factor between their units."""

    measured: MeasuredChannel
    planned: ChannelOutline
    factor: float

    @property
    def channel(self) -> Channel:
        return self.measured.channel


@dataclass(frozen=True, eq=False)
class Cutting:
    recording: Recording
    recipe: FeatureRecipe
    sources: tuple[Source, ...]
    rpm: float | None
    duration_s: float

    @property
    def revolution_s(self) -> float:
        return 60 / self.rpm if self.rpm else 0.0

    @property
    def shortest_s(self) -> float:
        """Less than this gives no features."""
        return max(self.revolution_s, FEWEST_SAMPLES / min(each.rate_hz for each in self.recipe.channels))

    @property
    def window_s(self) -> float:
        """What the recipe asks for at this speed. The recording may be shorter."""
        revolutions = self.recipe.window_revolutions
        asked_s = revolutions * self.revolution_s if revolutions else self.recipe.window_s
        rates_hz = [channel.rate_hz for channel in self.recipe.channels]
        frame_s = max(_frame(self.revolution_s, rate_hz) / rate_hz for rate_hz in rates_hz)
        return max(min(asked_s, MOST_SAMPLES / max(rates_hz)), frame_s)

    def starts_s(self) -> np.ndarray:
        """Spread evenly. Windows overlap, by at most half, only in a recording too short for enough."""
        if self.duration_s * SLACK < self.shortest_s:
            raise refusal(
                f"The recording lasts {self.duration_s:.3g} s, and features need at least "
                f"{self.shortest_s:.3g} s (one revolution, and {FEWEST_SAMPLES} samples)",
                f"Record {self.window_s:.3g} s or more, and check the stated speed and sampling rate",
            )
        lengths = self.duration_s * SLACK / self.window_s
        half_overlapping = int(2 * lengths) - 1
        count = max(1, int(lengths), min(ENOUGH_WINDOWS, half_overlapping))
        return np.linspace(0, max(0, self.duration_s - self.window_s), count)

    @cached_property
    def exact_rpm(self) -> float | None:
        """The speed that the signal shows. It is looked for only if a feature rests on it."""
        is_needed = any("rpm" in block_named(step.block).needs for step in self.recipe.steps)
        return self.sources[0].measured.rpm if is_needed else self.rpm

    def windows(self, source: Source, starts_s: np.ndarray, by_angle: bool = False) -> Windows:
        """`by_angle`, they follow a speed that changes."""
        rate_hz = source.planned.rate_hz
        available = int(min(self.window_s, self.duration_s) * rate_hz * SLACK)
        # The FFT of an awkward length takes several times as long. Powers of two are kept.
        length = fft.prev_fast_len(available)
        length = length if length >= self.revolution_s * rate_hz else available
        samples = source.measured.windows(starts_s, length, rate_hz, by_angle)
        samples *= source.factor
        if not -LARGEST_VALUE < samples.min() <= samples.max() < LARGEST_VALUE:
            raise refusal(
                f"The {source.channel.name} signal has values that are missing or beyond {LARGEST_VALUE:g}",
                "Export the recording again, and check its scale",
            )
        frame = _frame(max(self.recipe.frame_s, self.revolution_s), rate_hz)
        frame = min(frame, 1 << (length.bit_length() - 1))
        return Windows(
            samples, rate_hz, frame, self.exact_rpm, self.recording.bearing, self.recording.supply_hz
        )


def cut(source: Recording | Measurement, recipe: FeatureRecipe) -> Cutting:
    """Refuses a recording that lacks something, naming all that it lacks."""
    measurement = Measurement.of(source)
    recording, found = measurement.recording, outline(measurement)
    problems = [
        Problem(f"The features need {FACTS[fact]}, which is not given", _REMEDIES[fact], field=fact)
        for fact in recipe.needs
        if fact not in found.known
    ]
    sources = []
    for planned in recipe.used_channels:
        try:
            channel = _matching_channel(recording, recipe, planned)
            measured = measurement.channels[recording.channels.index(channel)]
            sources.append(Source(measured, planned, _unit_factor(channel, recipe, planned)))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return Cutting(recording, recipe, tuple(sources), found.rpm, found.duration_s)


_REMEDIES = {
    "rpm": "State the speed of the running machine in rpm",
    "bearing": "Name the bearing, or state its orders bpfo, bpfi, bsf and ftf",
    "supply_hz": "State it in hertz",
}


def _matching_channel(recording: Recording, recipe: FeatureRecipe, planned: ChannelOutline) -> Channel:
    alike = [channel for channel in recording.channels if channel.kind == planned.kind]
    for channel in alike:
        if channel.name == planned.name:
            return channel
    # With one sensor of a kind on each side, a phase that only one side states leaves no doubt.
    alone = len(alike) == sum(each.kind == planned.kind for each in recipe.channels) == 1
    if alone and planned.kind in (planned.name, alike[0].name):
        return alike[0]
    present = ", ".join(channel.name for channel in recording.channels) or "none"
    raise refusal(
        f"The features need the channel {planned.name}, and the recording has {present}",
        "Give each channel the kind and phase that it had in training",
        field="channels",
    )


def _unit_factor(channel: Channel, recipe: FeatureRecipe, planned: ChannelOutline) -> float:
    factor = conversion_factor(channel.unit, planned.unit) if channel.unit and planned.unit else 1.0
    if factor is None and any(info.follows_gain for info in recipe.describe().values()):
        raise refusal(
            f"The {channel.name} signal is in {channel.unit}, and the features are in {planned.unit}",
            f"Convert it with `scale` and state the unit {planned.unit}",
            field="unit",
        )
    return factor or 1.0


def _frame(at_least_s: float, rate_hz: float) -> int:
    """The least power of two of samples that lasts so long."""
    return max(FEWEST_SAMPLES, 1 << (math.ceil(at_least_s * rate_hz / SLACK) - 1).bit_length())
