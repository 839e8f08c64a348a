"""The classes that a model reports, which for a binary model are fewer than the labels that it learns."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

FAULTY = "faulty"


@dataclass(frozen=True)
class Classes:
    """With `healthy` set, every other label is reported as faulty.

    Each fault is still learned as its own class: faults differ from each other as much as from health.
    """

    labels: tuple[str, ...]
    healthy: str | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return self.labels if self.healthy is None else (self.healthy, FAULTY)

    def of(self, labels: Iterable[str]) -> list[str]:
        return [label if self.healthy in (None, label) else FAULTY for label in map(str, labels)]

    def codes(self, y: np.ndarray) -> np.ndarray:
        """Places in `names` for places in `labels`."""
        return y if self.healthy is None else (y != self.labels.index(self.healthy)).astype(int)

    def code(self, label: int) -> int:
        return int(self.codes(np.array(label)))

    def merge(self, probabilities: np.ndarray) -> np.ndarray:
        """Health and fault are equally likely beforehand, however many faults there are."""
        if self.healthy is None:
            return probabilities
        healthy = probabilities[:, self.labels.index(self.healthy)]
        healthy = healthy / (healthy + (1 - healthy) / (len(self.labels) - 1))
        return np.column_stack([healthy, 1 - healthy])
