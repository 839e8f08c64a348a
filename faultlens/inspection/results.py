"""What the rules find."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from faultlens.faults import BEARING_FAULTS, Fault, most_urgent_first
from faultlens.faults.fault import PRIORITIES, Priority
from faultlens.faults.words import INCONCLUSIVE, NO_FAULT_FOUND, WHOLE_MACHINE, title
from faultlens.faults.zones import Zone
from faultlens.inspection.bearing_evidence import Evidence, UnexplainedFamily
from faultlens.signals.lines import ShownEnvelope
from faultlens.signals.measurement import MeasuredChannel, Measurement

Plot = Literal["envelope", "spectrum", "waveform", "average", "sidebands", "phases"]
Aspect = Literal["bearings", "shaft", "gears", "level", "rotor", "stator"]


@dataclass(frozen=True)
class Remark:
    """Worth knowing, but it changes no verdict. It may say why something is `not_judged`."""

    text: str
    axis: str | None = None
    not_judged: tuple[Aspect, ...] = ()


@dataclass(frozen=True)
class Doubt(Remark):
    """Something is amiss, or could be hidden. It forbids an all-clear, but not the naming of a fault."""


@dataclass(frozen=True)
class Sign:
    """A fault as one `channel` shows it, given by its place in the recording.

    `plot` is the view that shows it best, and `lines_hz` are its lines there. They make up `velocity_mm_s`.
    """

    fault: Fault
    channel: int
    plot: Plot
    lines_hz: tuple[float, ...] = ()
    velocity_mm_s: float = 0.0


def sign(
    measured: MeasuredChannel,
    name: str,
    priority: Priority,
    evidence: str,
    plot: Plot,
    lines_hz: Iterable[float] = (),
    *,
    component: str = WHOLE_MACHINE,
    remedy: str = "",
    velocity_mm_s: float = 0.0,
    probability: float | None = None,
) -> Sign:
    fault = Fault(
        name,
        component,
        priority,
        evidence,
        "rules",
        measured.channel.direction,
        remedy=remedy,
        probability=probability,
    )
    return Sign(fault, measured.place, plot, tuple(map(float, lines_hz)), velocity_mm_s)


@dataclass(frozen=True)
class Inspection:
    """What the rules found in one recording. `to_dict()` gives it as `faultlens inspect --json` prints it.

    Attributes
    ----------
    verdict : str
        The bearing fault if there is one, or else the most urgent fault. With no fault, it is
        `no_fault_found` or `inconclusive`.
    faults : tuple of Fault
        Each fault once, the most urgent first.
    reasons : tuple of str
        The evidence for each fault, and then the remarks.
    signs : tuple of Sign
        Each fault once for every axis that shows it, with the plot and the lines that show it best.
    remarks : tuple of str
        The doubts, and then the notes that change no verdict.
    is_doubtful : bool
        Whether something is wrong or could be hidden, so that the machine cannot be called sound.
    stated_rpm : float or None
        The speed as it was given, or the mean of the speed channel.
    velocity_mm_s : float or None
        The RMS velocity of the worst axis. None if it cannot be measured, as without a unit.
    zone : str or None
        The zone of that velocity, from `A` (as new) to `D` (damaging).
    channel : int or None
        The index of the channel that most likely shows a bearing's damage. `evidence` and `families` describe
        that channel. They are empty if its signal is flat, too short or sampled too slowly.
    found_rpm : float or None
        The speed that the signal itself shows.
    evidence : dict of str to Evidence
        For `outer`, `inner`, `ball` and `cage`: the height of that fault's lines, and its probability.
        It is empty if the bearing is not known.
    families : tuple of UnexplainedFamily
        The rows of harmonics that no known part explains.
    rpm_range : tuple of float or None
        The lowest and the highest speed, if the speed changes.
    not_judged : tuple of str
        What this recording could not show, of `bearings`, `shaft`, `gears`, `level`, `rotor` and `stator`.
    """

    signs: tuple[Sign, ...]
    remarks: tuple[str, ...]
    is_doubtful: bool
    stated_rpm: float | None
    velocity_mm_s: float | None
    zone: Zone | None
    channel: int | None = None
    found_rpm: float | None = None
    evidence: dict[str, Evidence] = field(default_factory=dict)
    families: tuple[UnexplainedFamily, ...] = ()
    rpm_range: tuple[float, float] | None = None
    not_judged: tuple[Aspect, ...] = ()

    @property
    def faults_by_axis(self) -> tuple[Fault, ...]:
        return tuple(each.fault for each in self.signs)

    @property
    def faults(self) -> tuple[Fault, ...]:
        return most_urgent_first(self.faults_by_axis)

    @property
    def verdict(self) -> str:
        """The bearing fault if there is one, or else the most urgent fault."""
        names = [fault.name for fault in self.faults]
        names = [name for name in names if name in BEARING_FAULTS] or names
        return names[0] if names else INCONCLUSIVE if self.is_doubtful else NO_FAULT_FOUND

    @property
    def reasons(self) -> tuple[str, ...]:
        return (*(fault.evidence for fault in self.faults), *self.remarks)

    @property
    def rpm(self) -> float:
        return self.found_rpm or self.stated_rpm or 0.0

    @property
    def urgency(self) -> tuple[int, bool, float]:
        """The most urgent sorts last: by its faults, then doubts, then the likeliest damage to a bearing."""
        rank = max((len(PRIORITIES) - PRIORITIES.index(each.priority) for each in self.faults), default=0)
        return rank, self.is_doubtful, max((each.probability for each in self.evidence.values()), default=0)

    def envelope(self, measurement: Measurement) -> ShownEnvelope | None:
        """The envelope spectrum to draw: that of the bands in which the likeliest fault shows best."""
        lines = None if self.channel is None else measurement.channels[self.channel].lines
        found: list[Evidence | UnexplainedFamily] = [*self.evidence.values(), *self.families]
        order = max(found, key=lambda each: each.probability).order if found else 1
        return lines.shown(order) if lines else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": self.verdict,
            "title": title(self.verdict),
            "faults": [fault.to_dict() for fault in self.faults],
            "reasons": list(self.reasons),
            "remarks": list(self.remarks),
            "not_judged": list(self.not_judged),
            "stated_rpm": self.stated_rpm,
            "found_rpm": self.found_rpm,
            "rpm_range": self.rpm_range and list(self.rpm_range),
            "velocity_mm_s": self.velocity_mm_s,
            "zone": self.zone,
            "evidence": {fault: asdict(evidence) for fault, evidence in self.evidence.items()},
            "families": [asdict(family) for family in self.families],
        }
