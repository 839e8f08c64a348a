"""Whether rows lie further from a class's training rows than that class's own groups lie from each other."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from faultlens.models.neighbours import ROWS_AT_ONCE, squared_distances
from faultlens.plain import Array

QUANTILE = 0.99
# The training groups are a sample, and the next honest one may lie somewhat beyond the furthest of them.
MARGIN = 1.25
# Stretches of one recording are closer than the next recording of the same machine will be.
MARGIN_OVER_STRETCHES = 2.0
# In standard deviations: a quarter of the way between two tight classes. On one or two columns another row
# is always close by, which says little of the next.
LEAST_LIMIT = 0.5
SPREAD_OF_A_CONSTANT = 0.1
NOWHERE = 1e12
MOST_REMEMBERED = 64


@dataclass(frozen=True, eq=False)
class Novelty:
    """Standardised training rows, each with its label and its group in the strictest split.

    Each label has its own limit, or a fault that varies widely would make any machine pass as healthy.
    """

    rows: Array
    labels: Array
    groups: Array
    margins: Array  # for each label

    @cached_property
    def _remembered(self) -> dict[tuple[int, ...], "_Known"]:
        return {}

    def strangeness(self, X: np.ndarray, columns: tuple[int, ...], guesses: np.ndarray) -> np.ndarray:
        """Each row's distance to the nearest training row of its guessed label, over that label's limit."""
        return self.distances(X, columns)[np.arange(len(X)), guesses] / self.limits(columns)[guesses]

    def distances(self, X: np.ndarray, columns: tuple[int, ...]) -> np.ndarray:
        """Rows x labels: the distance to each label's nearest training row."""
        known = self._known(columns)
        squares = [
            np.minimum.reduceat(
                squared_distances(X[start : start + ROWS_AT_ONCE], known.rows), known.starts, axis=1
            )
            for start in range(0, len(X), ROWS_AT_ONCE)
        ]
        return np.sqrt(np.maximum(np.concatenate(squares), 0))

    def limits(self, columns: tuple[int, ...]) -> np.ndarray:
        return self._known(columns).limits

    def furthest_out(self, row: np.ndarray, columns: tuple[int, ...], label: int) -> list[int]:
        """The few places in `columns` that most separate a row from the label's nearest."""
        known = self.rows[self.labels == label][:, columns]
        gaps = np.abs(row - known[squared_distances(row[None], known).argmin()])
        return [place for place in np.argsort(-gaps)[:3].tolist() if gaps[place] >= gaps.max() / 3]

    def of_one(self, label: int) -> tuple["Novelty", np.ndarray]:
        """That label alone, as label 0, in units of its own spread; and the factors into those units.

        Faults spread a level so widely that, on their scale, any quiet machine looks like a healthy one.
        """
        own = self.labels == label
        spread = self.rows[own].std(axis=0)
        factors = 1 / np.where(spread > 1e-9, spread, SPREAD_OF_A_CONSTANT)
        zeros = np.zeros(own.sum(), dtype=int)
        return Novelty(self.rows[own] * factors, zeros, self.groups[own], self.margins[[label]]), factors

    def _known(self, columns: tuple[int, ...]) -> "_Known":
        """The limits depend on which columns a user supplies."""
        if columns in self._remembered:
            return self._remembered[columns]
        by_label, limits = [], []
        for label, margin in enumerate(self.margins):
            rows, groups = self.rows[self.labels == label][:, columns], self.groups[self.labels == label]
            limit = 0.0
            if len(set(groups)) > 1:
                squares = np.where(groups[:, None] == groups, np.inf, squared_distances(rows, rows))
                limit = margin * np.quantile(np.sqrt(np.maximum(squares.min(axis=1), 0)), QUANTILE)
            # A fold may lack a label altogether, and then nothing is near it.
            by_label.append(rows if len(rows) else np.full((1, len(columns)), NOWHERE))
            limits.append(max(limit, LEAST_LIMIT))
        known = _Known(np.vstack(by_label), np.cumsum([0, *map(len, by_label[:-1])]), np.array(limits))
        if len(self._remembered) < MOST_REMEMBERED:
            self._remembered[columns] = known
        return known


class _Known(NamedTuple):
    """The training rows in order of label, where each label starts, and each label's limit."""

    rows: np.ndarray
    starts: np.ndarray
    limits: np.ndarray
