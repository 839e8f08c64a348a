"""Everything that fixes a model's features, so that serving computes what training did."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from faultlens.features.families import block_named
from faultlens.features.info import SIGNAL_UNIT, FeatureInfo
from faultlens.features.outlines import ChannelOutline
from faultlens.plain import from_plain, to_plain


@dataclass(frozen=True)
class Step:
    """One block of features from the named channels, in columns that start with `prefix`."""

    block: str
    prefix: str
    channels: tuple[str, ...]


@dataclass(frozen=True)
class FeatureRecipe:
    """Windows last `window_revolutions`, or `window_s` where that is None.

    `frame_s` is the least length of a Stockwell frame. `left_out` says why a family is missing.
    """

    channels: tuple[ChannelOutline, ...]
    steps: tuple[Step, ...]
    window_revolutions: float | None
    window_s: float
    frame_s: float
    left_out: dict[str, str] = field(default_factory=dict)

    @property
    def needs(self) -> tuple[str, ...]:
        """Which of `rpm`, `bearing` and `supply_hz` a recording must come with."""
        for_windows = ["rpm"] if self.window_revolutions else []
        return tuple(
            dict.fromkeys(for_windows + [f for step in self.steps for f in block_named(step.block).needs])
        )

    @property
    def used_channels(self) -> tuple[ChannelOutline, ...]:
        """Those that a recording must have. After `only`, the others still bear on the windows' length."""
        return tuple(each for each in self.channels if any(each.name in step.channels for step in self.steps))

    def describe(self) -> dict[str, FeatureInfo]:
        """Every column that `extract` gives, in order."""
        units = {channel.name: channel.unit or SIGNAL_UNIT for channel in self.channels}
        return {
            f"{step.prefix}_{name}": replace(info, unit=units[step.channels[0]])
            if info.follows_gain and info.unit
            else info
            for step in self.steps
            for name, info in block_named(step.block).features.items()
        }

    def only(self, families: Iterable[str]) -> "FeatureRecipe":
        """The same windows and values, for just these families."""
        wanted = set(families)
        return replace(
            self, steps=tuple(step for step in self.steps if block_named(step.block).family in wanted)
        )

    def to_dict(self) -> dict[str, Any]:
        return to_plain(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "FeatureRecipe":
        return from_plain(cls, saved)
