"""A bearing fault that the rules name again and again."""

from collections import Counter
from dataclasses import dataclass, field, replace

from faultlens.faults import Fault
from faultlens.monitoring.limits import INSPECTIONS, PERSISTENCE


@dataclass
class StandingFault:
    """It needs no baseline, so it also finds a fault that was there while the baseline was learned."""

    named: list[str | None] = field(default_factory=list)
    was_learned: list[str] = field(default_factory=list)
    last_seen: Fault | None = None

    def update(self, seen: Fault | None, is_learning: bool) -> None:
        self.named = [*self.named, seen.name if seen else None][-INSPECTIONS:]
        counts = Counter(self.named)
        if seen and counts[seen.name] >= PERSISTENCE and counts[seen.name] > len(self.named) / 2:
            self.last_seen = seen
        if self.last_seen and counts[self.last_seen.name] <= 1:
            self.last_seen = None
        if is_learning and self.last_seen and not self.in_baseline:
            self.was_learned.append(self.last_seen.name)

    @property
    def in_baseline(self) -> bool:
        return self.last_seen is not None and self.last_seen.name in self.was_learned

    def applied_to(self, faults: list[Fault]) -> list[Fault]:
        """The rules' faults of this reading. The standing one is among them, and needs work."""
        if self.last_seen is None:
            return faults
        name = self.last_seen.name
        now = next((each for each in faults if each.name == name), None)
        evidence = [
            *([now.evidence] if now else []),
            f"Its lines show in {self.named.count(name)} of the last {len(self.named)} readings.",
            *["It was there while the baseline was learned, so trends show only its growth."]
            * self.in_baseline,
        ]
        priority = now.priority if now and now.priority != "watch" else "plan"
        standing = replace(now or self.last_seen, priority=priority, evidence=" ".join(evidence))
        return [standing, *(each for each in faults if each.name != name)]
