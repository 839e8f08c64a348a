"""One continuous acquisition, with what is known about the machine that made it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.plant.facts import UNDESCRIBED, PointFacts

Kind = Literal["vibration", "current", "speed"]


@dataclass(frozen=True, eq=False)
class Channel:
    """The signal of one sensor.

    Attributes
    ----------
    samples : numpy.ndarray
        The values, in one dimension. All must be finite.
    rate_hz : float
        The sampling rate.
    kind : {"vibration", "current", "speed"}, default "vibration"
        What the sensor measures.
    phase : str, optional
        Tells apart the sensors of one kind, such as `a`, `b`, `c` or `x`, `y`.
    unit : str, optional
        The unit of the samples, such as `g`, `mm/s`, `A` or `rpm`.
    axis : str, optional
        The direction of a vibration sensor: `h` (horizontal), `v` (vertical) or `a` (along the shaft).
    pulses_per_rev : float, optional
        For a speed channel that holds a tachometer's pulses: how many come in one revolution.

    Examples
    --------
    >>> channel = Channel(np.zeros(5000), rate_hz=10_000, kind="current", phase="a", unit="A")
    >>> channel.name, channel.duration_s
    ('current_a', 0.5)
    """

    samples: np.ndarray
    rate_hz: float
    kind: Kind = "vibration"
    phase: str | None = None
    unit: str | None = None
    axis: str | None = None
    pulses_per_rev: float | None = None

    @property
    def name(self) -> str:
        return f"{self.kind}_{self.phase}" if self.phase else self.kind

    @property
    def direction(self) -> str | None:
        """A vibration sensor's axis, whether it was given as that or as its phase."""
        return self.axis or self.phase if self.kind == "vibration" else None

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz


@dataclass(frozen=True, eq=False)
class Recording:
    """Channels that were recorded together, with what is known about the machine.

    Leave out what you do not know. It is never guessed.

    Attributes
    ----------
    channels : tuple of Channel
        The signals. Each has its own sampling rate.
    rpm : float, optional
        The speed of the shaft.
    bearing : BearingOrders, optional
        The fault orders of the bearing. If the point has several, this is the first, which features use.
    supply_hz : float, optional
        The frequency of the motor's supply.
    facts : PointFacts, optional
        What plant.yaml says about the measuring point.

    Examples
    --------
    >>> recording = Recording((Channel(np.zeros(25_600), rate_hz=25_600, unit="g"),), rpm=1480)
    >>> [channel.name for channel in recording.channels]
    ['vibration']
    """

    channels: tuple[Channel, ...]
    rpm: float | None = None
    bearing: BearingOrders | None = None
    supply_hz: float | None = None
    facts: PointFacts = UNDESCRIBED

    @property
    def bearings(self) -> dict[str, BearingOrders]:
        """All at this point, by name. The name is empty for one that was given with the recording."""
        if self.bearing is None or self.bearing in self.facts.bearings.values():
            return self.facts.bearings
        return {"": self.bearing}
