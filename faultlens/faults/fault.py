"""What faultlens concludes is wrong."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from faultlens.faults import words

Priority = Literal["urgent", "plan", "watch"]
Judge = Literal["rules", "baseline", "model"]

PRIORITIES: tuple[Priority, ...] = ("urgent", "plan", "watch")
JUDGES: tuple[Judge, ...] = ("rules", "model", "baseline")
BEARING_FAULTS = ("outer", "inner", "ball", "cage", "bearing")


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with a machine. The rules, the baseline and a model all answer with these.

    Attributes
    ----------
    name : str
        The kind of fault, such as `outer` or `imbalance`, or the class that a model names.
    component : str
        The part to look at, such as `bearing 6205`.
    priority : {"urgent", "plan", "watch"}
        Act now; do the work at the next planned stop; or keep running and measure again soon.
    evidence : str
        What was seen, in words.
    found_by : {"rules", "baseline", "model"}
        The judge that found it.
    axis, point : str or None
        Where it was seen.
    remedy : str
        The work that mends it. It is empty if that is the usual work for this kind of fault.
    unconfirmed : bool
        Whether it rests on a change that only one reading shows.
    probability : float or None
        How likely it is, from 0 to 1. Only a bearing fault that the rules name has one.
    title, label, action : str
        For people: what and where it is; how urgent it is and who found it; and what to do.

    Examples
    --------
    >>> fault = Fault("outer", "bearing 6205", "urgent", "Impacts repeat at 88 Hz.", "rules", point="DE")
    >>> fault.title
    'Outer-race fault in bearing 6205, at DE'
    >>> fault.action
    'Act now: replace the bearing, and check its fit in the housing.'
    """

    name: str
    component: str
    priority: Priority
    evidence: str
    found_by: Judge
    axis: str | None = None
    point: str | None = None
    remedy: str = ""
    unconfirmed: bool = False
    probability: float | None = None

    @property
    def action(self) -> str:
        return words.action(self.name, self.priority, self.remedy, self.unconfirmed)

    @property
    def title(self) -> str:
        """Such as `Outer-race fault in bearing 6205, at pump DE (h)`."""
        return words.fault_title(self.name, self.component, self.point, self.axis)

    @property
    def label(self) -> str:
        """Such as `Plan the work; found by the rules`."""
        priority = words.PRIORITY_WORDS[self.priority] + ", unconfirmed" * self.unconfirmed
        return f"{priority}; found by {words.JUDGE_WORDS[self.found_by]}"

    def to_dict(self) -> dict[str, Any]:
        keys = ("name", "component", "priority", "evidence", "action", "found_by", "point", "axis")
        return {key: getattr(self, key) for key in (*keys, "probability", "unconfirmed", "title", "label")}


def most_urgent_first(faults: Iterable[Fault]) -> tuple[Fault, ...]:
    """Sort faults by their priority, and leave out repeats.

    Parameters
    ----------
    faults : iterable of Fault
        In any order.

    Returns
    -------
    tuple of Fault
        The most urgent first. A fault that one judge sees on several axes of a point is listed once. A fault
        that two judges see is listed twice.
    """
    ranked = sorted(faults, key=lambda each: (PRIORITIES.index(each.priority), JUDGES.index(each.found_by)))
    distinct: dict[object, Fault] = {}
    for fault in ranked:
        distinct.setdefault((fault.name, fault.component, fault.found_by, fault.point), fault)
    return tuple(distinct.values())


def side_by_side(faults: Iterable[Mapping[str, Any]]) -> list[list[Mapping[str, Any]]]:
    """For showing faults as they are in JSON. What several judges found is one job."""
    groups: dict[object, list[Mapping[str, Any]]] = {}
    for fault in faults:
        same = (fault["name"], fault["point"])
        is_other_part = any(each["found_by"] == fault["found_by"] for each in groups.get(same, ()))
        groups.setdefault(fault["title"] if is_other_part else same, []).append(fault)
    return list(groups.values())


def in_words(faults: Iterable[Fault]) -> Iterator[str]:
    for first, *others in side_by_side(each.to_dict() for each in faults):
        also = (f"[{each['label']}] {each['evidence']}" for each in others)
        yield " ".join([f"{first['title']} [{first['label']}].", first["action"], first["evidence"], *also])
