"""From faults to the one word for an asset."""

from collections.abc import Iterable
from typing import Literal

from faultlens.faults.fault import Fault

Status = Literal["alarm", "warning", "stopped", "learning", "ok"]

WORST_FIRST: tuple[Status, ...] = ("alarm", "warning", "stopped", "learning", "ok")
RAISED = WORST_FIRST[:2]


def status_of(faults: Iterable[Fault], is_known: bool = True, is_running: bool = True) -> Status:
    """Sum up a machine's faults in one word.

    Parameters
    ----------
    faults : iterable of Fault
        The faults of a machine or of a point.
    is_known : bool, default True
        Whether its healthy state has been learned.
    is_running : bool, default True
        Whether it ran when it was measured.

    Returns
    -------
    {"alarm", "warning", "stopped", "learning", "ok"}
        `alarm` if a fault is `urgent`, and `warning` if one has the priority `plan`. Otherwise `ok`, but only
        if the machine ran and its healthy state is known.

    Examples
    --------
    >>> status_of([Fault("imbalance", "fan", "plan", "1x is high.", "rules")])
    'warning'
    >>> status_of([], is_known=False)
    'learning'
    """
    priorities = {fault.priority for fault in faults}
    if "urgent" in priorities:
        return "alarm"
    if "plan" in priorities:
        return "warning"
    return "stopped" if not is_running else "ok" if is_known else "learning"
