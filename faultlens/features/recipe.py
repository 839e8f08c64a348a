"""Everything that fixes a model's features, so that serving computes what training did."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from faultlens.features.families import block_named
from faultlens.features.info import SIGNAL_UNIT, FeatureInfo
from faultlens.features.outlines import ChannelOutline
from faultlens.features.retired import SPLIT_BLOCKS
from faultlens.plain import from_plain, to_plain


@dataclass(frozen=True)
class Step:
    """One block of features from the named channels, in columns that start with `prefix`."""

    block: str
    prefix: str
    channels: tuple[str, ...]


@dataclass(frozen=True)
class FeatureRecipe:
    """All that defines a model's features, so that a diagnosis computes the same ones as training did.

    `plan_recipe` makes one. `to_dict` and `from_dict` save and load it, in JSON's types.

    Attributes
    ----------
    channels : tuple of ChannelOutline
        The channels that are read, each with the sampling rate and the unit that it is converted to.
    steps : tuple of Step
        Which block of features is computed from which channels.
    window_revolutions : float or None
        The length of a window in revolutions. None if some training recordings had no speed.
    window_s : float
        The length of a window in seconds. It is used only if `window_revolutions` is None.
    frame_s : float
        The least length of a frame of the Stockwell transform.
    left_out : dict of str to str
        For each family or channel that is missing, the reason.
    """

    channels: tuple[ChannelOutline, ...]
    steps: tuple[Step, ...]
    window_revolutions: float | None
    window_s: float
    frame_s: float
    left_out: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        steps = (
            replace(step, block=name)
            for step in self.steps
            for name in SPLIT_BLOCKS.get(step.block, [step.block])
        )
        object.__setattr__(self, "steps", tuple(steps))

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
        """List the features, with their meanings.

        Returns
        -------
        dict of str to FeatureInfo
            An entry for each column that `extract` gives, in the same order.
        """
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

    def giving(self, columns: Iterable[str]) -> "FeatureRecipe":
        """The same windows and values, with only the steps that these columns need.

        Parameters
        ----------
        columns
            Names of features, as `describe` gives them.

        Returns
        -------
        FeatureRecipe
            It also gives the features that are computed together with those.
        """
        wanted = set(columns)
        steps = (
            step
            for step in self.steps
            if any(f"{step.prefix}_{name}" in wanted for name in block_named(step.block).features)
        )
        return replace(self, steps=tuple(steps))

    def to_dict(self) -> dict[str, Any]:
        return to_plain(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "FeatureRecipe":
        return from_plain(cls, saved)
