"""The table of feature families: what each computes, from which channels, and what it must be told."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, get_args

import numpy as np

from faultlens.errors import refusal
from faultlens.features.descriptors import DESCRIPTORS, SHAFT_AMPLITUDES, descriptors, shaft_amplitudes
from faultlens.features.envelope import ENVELOPE, envelope
from faultlens.features.info import FeatureInfo
from faultlens.features.retired import FAULT_SIGNS, ORDER_SHARES, fault_signs, order_shares
from faultlens.features.shaft import SHAFT, shaft
from faultlens.features.shape import SHAPE, shape
from faultlens.features.stockwell import STOCKWELL, stockwell
from faultlens.features.supply import SIDEBANDS, SUPPLY, sidebands, supply
from faultlens.features.three_phase import THREE_PHASE, three_phase
from faultlens.features.whole_recording import (
    DAMAGE,
    SHAFT_KNOCK,
    SLIP,
    bearing_damage,
    shaft_knock,
    slip_sidebands,
)
from faultlens.plugins import KNOWN, added
from faultlens.signals.recording import Kind
from faultlens.signals.windows import Windows

# What a family can need, by its field in a manifest.
FACTS = {"rpm": "the shaft speed", "bearing": "the bearing", "supply_hz": "the supply frequency"}


@dataclass(frozen=True)
class Block:
    """Features that are computed together, from `channels` channels of one of the `kinds`.

    `compute` gets their windows or, for features of the whole recording, the measured channel.
    """

    features: dict[str, FeatureInfo]
    compute: Callable[..., Mapping[str, np.ndarray | float]]
    kinds: tuple[Kind, ...] = get_args(Kind)
    needs: tuple[str, ...] = ()
    channels: int = 1

    @property
    def of_recording(self) -> bool:
        return next(iter(self.features.values())).of_recording

    @property
    def family(self) -> str:
        return next(iter(self.features.values())).family


# Saved recipes hold these names.
BLOCKS = {
    "descriptors": Block(DESCRIPTORS, descriptors),
    "shaft_amplitudes": Block(SHAFT_AMPLITUDES, shaft_amplitudes, needs=("rpm",)),
    "shape": Block(SHAPE, shape),
    "stockwell": Block(STOCKWELL, stockwell, ("vibration",)),
    "shaft": Block(SHAFT, shaft, needs=("rpm",)),
    "envelope_heights": Block(ENVELOPE, envelope, ("vibration",), needs=("rpm", "bearing")),
    "supply": Block(SUPPLY, supply, ("current",), needs=("supply_hz",)),
    "sidebands": Block(SIDEBANDS, sidebands, ("current",), needs=("supply_hz", "rpm")),
    "three_phase": Block(THREE_PHASE, three_phase, ("current",), channels=3),
    "damage": Block(DAMAGE, bearing_damage, ("vibration",), needs=("rpm", "bearing")),
    "knock": Block(SHAFT_KNOCK, shaft_knock, ("vibration",), needs=("rpm",)),
    "slip": Block(SLIP, slip_sidebands, ("current",), needs=("supply_hz",)),
}
RETIRED_BLOCKS = {
    "fault_signs": Block(FAULT_SIGNS, fault_signs, ("vibration",), needs=("rpm", "bearing")),
    "order_shares": Block(ORDER_SHARES, order_shares, ("vibration",), needs=("rpm",)),
}


def block_names() -> list[str]:
    """Those that a new recipe may use. A plugin's is its family's name and the digest of its code."""
    return [*BLOCKS, *(f"{name}@{plugin.digest}" for name, plugin in added("families").items())]


def block_named(name: str) -> Block:
    return BLOCKS.get(name) or RETIRED_BLOCKS.get(name) or _plugin_block(*name.rsplit("@", 1))


@cache
def _plugin_block(name: str, digest: str) -> Block:
    if digest not in KNOWN:
        cause = f"The family {name!r} comes from a plugin that is not loaded, or that has changed since"
        raise refusal(cause, "Give the file, as it was at training, to `use_plugins`")
    plugin = KNOWN[digest]
    family = plugin.families[name]
    for key, given, known in (("kinds", family.kinds, get_args(Kind)), ("needs", family.needs, FACTS)):
        if not set(given) <= set(known) or (key == "kinds" and not given):
            raise refusal(f"`{key}` must be a list of: {', '.join(known)}", file=plugin.file, field=name)

    def compute(windows: Windows) -> dict[str, np.ndarray]:
        # A copy, or a family that works in place would change the features after it.
        own = replace(windows, samples=windows.samples.copy())
        with plugin.running():
            given = family.compute(own)
            values = {feature: np.asarray(given[feature], dtype=float) for feature in family.features}
        for feature, column in values.items():
            if column.shape != (len(own.samples),) or not np.isfinite(column).all():
                raise refusal(
                    "It must give one finite number for each window", file=plugin.file, field=feature
                )
        return values

    features = {
        feature: FeatureInfo(name, "", meaning, family.kinematic, family.follows_gain)
        for feature, meaning in family.features.items()
    }
    kinds: Any = tuple(family.kinds)
    return Block(features, compute, kinds, tuple(family.needs))
