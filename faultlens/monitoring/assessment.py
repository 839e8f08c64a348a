"""What is said of one reading, in the light of those before it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from faultlens.faults import BEARING_FAULTS, Fault, Status
from faultlens.monitoring.forecast import Forecast
from faultlens.monitoring.indicators import Indicator

# What a rise means. If it lasts, a small one is a warning and a large one an alarm. A step cannot wait.
NONE, SMALL, LARGE, STEP = range(4)

Repair = Literal["accepted", "not_mended", "worse"]


@dataclass(frozen=True)
class Stamp:
    """Says which reading is meant, and when it was taken.

    Attributes
    ----------
    id : str
        Any name that is unique to the reading.
    time : datetime or None
        When it was recorded. A forecast needs this.
    source : str
        Its file. This is shown in place of a missing time.
    """

    id: str = ""
    time: datetime | None = None
    source: str = ""

    def __str__(self) -> str:
        return f"{self.time:%Y-%m-%d %H:%M}" if self.time else self.source


@dataclass(frozen=True)
class Deviation:
    """How far one trended value lies above its baseline.

    Attributes
    ----------
    name : str
        The name of its `Indicator`, such as `vibration_velocity`.
    rise_db : float
        The rise over the expected level, in decibels. It is negative for a fall.
    limit_db : float
        The rise from which it counts.
    severity : int
        0 if the rise means nothing. If it lasts, 1 gives a warning and 2 an alarm. 3 gives an alarm at once.
    """

    name: str
    rise_db: float
    limit_db: float
    severity: int = NONE

    @property
    def indicator(self) -> Indicator:
        return Indicator.named(self.name)

    @property
    def in_words(self) -> str:
        is_amplitude = self.indicator.trend.role != "pattern"
        return f"{10 ** (self.rise_db / 20):.1f} times as high" if is_amplitude else f"{self.rise_db:+.1f} dB"


def moved(deviations: tuple[Deviation, ...]) -> tuple[Deviation, ...]:
    """Those that count, the most severe first."""
    beyond = [each for each in deviations if each.severity]
    return tuple(sorted(beyond, key=lambda each: (-each.severity, -each.rise_db / each.limit_db)))


@dataclass(frozen=True)
class Assessment:
    """The answer for one reading, given the readings before it. `Watch.assess` returns it.

    Attributes
    ----------
    status : {"alarm", "warning", "stopped", "learning", "ok"}
        The answer in one word.
    faults : tuple of Fault
        Those of all judges, the most urgent first.
    remarks : tuple of str
        What else is worth knowing.
    judges : dict of str to str
        Each judge's own answer in one word, under `rules`, `baseline` and `model`.
    deviations : tuple of Deviation
        Each trended value against the point's past. It is empty if there is no past to compare with.
    points_to : str
        The likely cause of a warning or an alarm, in words.
    fault_in_baseline : bool
        Whether the bearing fault was already there while the baseline was learned.
    forecast : Forecast or None
        When a rising level reaches its alarm limit: at `time`, and likely from `earliest` to `latest`.
    repair : {"accepted", "not_mended", "worse"} or None
        How the last repair went. It is None again once a new baseline has been learned.
    reasons : tuple of str
        Each fault's evidence, and then the remarks.
    fault : str or None
        The bearing fault that raises the status.
    moved : tuple of Deviation
        The deviations that count, the most severe first.
    """

    status: Status
    faults: tuple[Fault, ...] = ()
    remarks: tuple[str, ...] = ()
    judges: dict[str, str] = field(default_factory=dict)
    deviations: tuple[Deviation, ...] = ()
    points_to: str = ""
    fault_in_baseline: bool = False
    forecast: Forecast | None = None
    repair: Repair | None = None

    @property
    def reasons(self) -> tuple[str, ...]:
        return (*(fault.evidence for fault in self.faults), *self.remarks)

    @property
    def fault(self) -> str | None:
        """The bearing fault that raises the status, if one does."""
        raising = (each.name for each in self.faults if each.priority != "watch")
        return next((name for name in raising if name in BEARING_FAULTS), None)

    @property
    def moved(self) -> tuple[Deviation, ...]:
        return moved(self.deviations)
