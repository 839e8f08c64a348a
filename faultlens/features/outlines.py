"""What planning needs to know of a recording, without its samples."""

from dataclasses import dataclass
from typing import Any

from faultlens.plain import from_plain, to_plain
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Kind, Recording


@dataclass(frozen=True)
class ChannelOutline:
    name: str
    kind: Kind
    rate_hz: float
    unit: str | None


@dataclass(frozen=True)
class Outline:
    """What `plan_recipe` needs to know about a recording. It holds no samples, so it is small.

    Attributes
    ----------
    channels : tuple of ChannelOutline
        The `name`, `kind`, `rate_hz` and `unit` of each channel.
    duration_s : float
        The length of the shortest channel.
    rpm : float or None
        The shaft's speed. None if it is 0 or not known.
    known : tuple of str
        Which of `rpm`, `bearing` and `supply_hz` the recording has.
    """

    channels: tuple[ChannelOutline, ...]
    duration_s: float
    rpm: float | None
    known: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return to_plain(self)

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> "Outline":
        return from_plain(cls, saved)


def outline(source: Recording | Measurement) -> Outline:
    """Describe a recording for `plan_recipe`, so that its samples need not stay in memory.

    Parameters
    ----------
    source : Recording or Measurement
        The recording.

    Returns
    -------
    Outline
        Its channels, its length, its speed, and which facts it has.
    """
    measurement = Measurement.of(source)
    recording, rpm = measurement.recording, measurement.rpm or None
    facts = {"rpm": rpm, "bearing": recording.bearing, "supply_hz": recording.supply_hz}
    return Outline(
        tuple(
            ChannelOutline(each.name, each.kind, float(each.rate_hz), each.unit)
            for each in recording.channels
        ),
        min((channel.duration_s for channel in recording.channels), default=0.0),
        rpm,
        tuple(fact for fact, value in facts.items() if value),
    )
