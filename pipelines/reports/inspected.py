"""Inspecting a user's recordings, for the terminal and for the report."""

from dataclasses import dataclass
from typing import Any

from faultlens.errors import InputError
from faultlens.faults.words import INCONCLUSIVE, NO_FAULT_FOUND, PRIORITY_WORDS, title
from faultlens.inspection import Inspection, inspect_recording
from pipelines.tables.batches import each_recording
from pipelines.tables.entry import Entry

ACTIONS = {
    NO_FAULT_FOUND: "Keep running, and measure again on the next route.",
    INCONCLUSIVE: "Do not take it as sound: read why, and measure again.",
    None: "Mend the file, or measure again.",
}
UNSEEN_BEARINGS = "This recording cannot rule out damage to a bearing."


@dataclass(frozen=True)
class Inspected:
    """An entry's inspection, or why it has none."""

    entry: Entry
    outcome: Inspection | InputError

    def to_dict(self) -> dict[str, Any]:
        source = {"source": self.entry.source, "asset": self.entry.asset, "point": self.entry.point}
        if isinstance(self.outcome, Inspection):
            return source | self.outcome.to_dict()
        reasons = [str(problem) for problem in self.outcome.problems]
        return source | {"verdict": None, "faults": [], "reasons": reasons, "error": str(self.outcome)}

    @property
    def urgency(self) -> tuple[int, bool, float]:
        """One that cannot be read ranks with those in doubt."""
        return self.outcome.urgency if isinstance(self.outcome, Inspection) else (0, True, 0)

    def summary(self) -> dict[str, Any]:
        """As `to_dict`, with what is wrong, how urgent it is and what to do, each in a few words."""
        answer = self.to_dict()
        if faults := answer["faults"]:
            wrong = ", ".join(dict.fromkeys(title(each["name"]) for each in faults))
            return answer | {
                "wrong": wrong,
                "urgency": PRIORITY_WORDS[faults[0]["priority"]],
                "action": faults[0]["action"],
            }
        wrong = answer.get("title", "Not read")
        action = ACTIONS[answer["verdict"]]
        if answer["verdict"] == NO_FAULT_FOUND and "bearings" in answer["not_judged"]:
            action = f"{action} {UNSEEN_BEARINGS}"
        return answer | {"wrong": wrong, "urgency": "", "action": action}


def worst_first(inspected: list[Inspected]) -> list[int]:
    """The places in the list. An asset's recordings stay together, and its worst one decides where."""
    by_asset: dict[object, list[int]] = {}
    for place in sorted(range(len(inspected)), key=lambda place: inspected[place].urgency, reverse=True):
        by_asset.setdefault(inspected[place].entry.asset or place, []).append(place)
    return [place for places in by_asset.values() for place in places]


def inspect_entries(entries: list[Entry]) -> list[Inspected]:
    """In input order. A recording that cannot be read does not stop the others."""
    return list(
        map(Inspected, entries, each_recording(lambda recording, _: inspect_recording(recording), entries))
    )
