"""What the user may choose about features."""

import math
from dataclasses import dataclass, field

from faultlens.errors import refusal
from faultlens.plugins import added

BUILT_IN_FAMILIES = (
    "descriptors",
    "shape",
    "stockwell",
    "shaft",
    "envelope",
    "supply",
    "sidebands",
    "three_phase",
    "damage",
    "orders",
    "slip",
)


def family_names() -> tuple[str, ...]:
    return (*BUILT_IN_FAMILIES, *added("families", BUILT_IN_FAMILIES))


@dataclass(frozen=True)
class FeatureSettings:
    """How signals become features. Windows shrink to suit short recordings.

    Attributes
    ----------
    window_revolutions
        The length of a window, in revolutions of the shaft.
    window_s
        The length of a window in seconds, for data without a speed.
    families
        The families to compute; by default all. One that needs what the data lacks is left out.
    """

    window_revolutions: float = 30.0
    window_s: float = 1.0
    families: tuple[str, ...] = field(default_factory=family_names)

    def __post_init__(self) -> None:
        if not 1 <= self.window_revolutions < math.inf:
            raise refusal("A window must last at least one revolution", field="window_revolutions")
        if not 0 < self.window_s < math.inf:
            raise refusal("It must be a positive number of seconds", field="window_s")
        if not self.families or not set(self.families) <= set(family_names()):
            raise refusal(f"It must name some of {', '.join(family_names())}", field="families")
