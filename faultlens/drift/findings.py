"""What a drift check finds."""

from dataclasses import dataclass, field
from typing import Literal

from faultlens.drift.batches import Batches
from faultlens.drift.labels import Shares
from faultlens.drift.operating import ConditionCheck
from faultlens.features.info import FeatureInfo

Status = Literal["stable", "drift", "too_little_data"]
Movement = Literal["far", "shifted", "with_condition"]
Finding = Movement | Literal["differs", "unchanged", "unsure", "not_compared"]
MOVEMENTS: tuple[Movement, ...] = ("far", "shifted", "with_condition")
# Why an asset is named.
Reason = Movement | Literal["new_condition", "differs", "fault_share"]


@dataclass(frozen=True)
class FeatureCheck:
    """What the check found for one feature.

    Attributes
    ----------
    name : str
        The feature's column.
    info : FeatureInfo
        Its meaning and unit.
    used : bool
        Whether the model's verdicts rest on it.
    finding : str
        It moved if this is `far` (far outside training), `shifted` (at a trained condition) or
        `with_condition` (at a new one). Otherwise it is `differs` (by much, but that is not proven),
        `unchanged`, `unsure` (too little data) or `not_compared`.
    expected, seen : float
        Its typical value in training for the same classes, and in the new data.
    shift : float or None
        The change, in standard deviations of the same class in training.
    p_value : float or None
        Corrected for the number of tests. None if no test of a shift decided.
    """

    name: str
    info: FeatureInfo
    used: bool
    finding: Finding
    expected: float
    seen: float
    shift: float | None = None
    p_value: float | None = None

    @property
    def movement(self) -> Movement | None:
        return next((each for each in MOVEMENTS if each == self.finding), None)


@dataclass(frozen=True)
class Counts:
    """New recordings, or rows where none are named. `groups` are the independent ones among `compared`."""

    noun: str = "recording"
    recordings: int = 0
    outside: int = 0
    compared: int = 0
    groups: int = 0
    unfamiliar: int = 0

    @property
    def mostly_unfamiliar(self) -> bool:
        return 2 * self.unfamiliar > self.recordings

    @property
    def phrase(self) -> str:
        return f"{self.recordings:,} {self.noun}{'' if self.recordings == 1 else 's'}"


@dataclass(frozen=True, eq=False)
class Drift:
    """The result of `assess_drift`. `faultlens.drift.wording` puts it into words.

    Attributes
    ----------
    status : {"stable", "drift", "too_little_data"}
        The answer in one word.
    conditions : list of ConditionCheck
        One for each speed, load or other condition of training. `moved_conditions` has the new ones.
    features : list of FeatureCheck
        Those that moved come first. `moved_features` has only them.
    shares : Shares
        Each class's share of the recordings, in training (`trained`) and in the new data (`now`).
    counts : Counts
        How many recordings there were, and how many of them could be compared.
    far : list of str
        The recordings that lie far outside training.
    assets : dict of str to list of str
        The assets that show each kind of finding: `new_condition`, `far`, `shifted`, `with_condition`,
        `differs` or `fault_share`. It is empty if the new data names no assets.
    unexplained : bool
        Whether something moved at a condition that training covered.
    unit : str
        What counted as one observation, such as `asset` or `recording`.
    notes : list of str
        What the check could not look at, and why.
    batches : Batches or None
        The two tables, with the class, condition and group under which each row was compared.
    """

    status: Status
    conditions: list[ConditionCheck] = field(default_factory=list)
    features: list[FeatureCheck] = field(default_factory=list)
    shares: Shares = field(default_factory=lambda: Shares({}, {}))
    counts: Counts = field(default_factory=Counts)
    far: list[str] = field(default_factory=list)
    assets: dict[Reason, list[str]] = field(default_factory=dict)
    unexplained: bool = False
    unit: str = "recording"
    notes: list[str] = field(default_factory=list)
    batches: Batches | None = field(default=None, repr=False)

    @property
    def moved_conditions(self) -> list[ConditionCheck]:
        return [condition for condition in self.conditions if condition.moved]

    @property
    def moved_features(self) -> list[FeatureCheck]:
        return [feature for feature in self.features if feature.movement]

    @property
    def differing_features(self) -> list[FeatureCheck]:
        return [feature for feature in self.features if feature.finding == "differs"]
