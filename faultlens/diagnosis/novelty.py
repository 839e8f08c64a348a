"""Whether rows lie further from a class's training rows than that class's own groups lie from each other."""

from dataclasses import dataclass
from functools import cached_property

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
    def _remembered(self) -> dict[tuple[int, ...], list[tuple[np.ndarray, float]]]:
        return {}

    def strangeness(self, X: np.ndarray, columns: tuple[int, ...], guesses: np.ndarray) -> np.ndarray:
        """Each row's distance to the nearest training row of its guessed label, over that label's limit."""
        strangeness = np.full(len(X), np.inf)
        by_label = self._by_label(columns)
        for label in set(guesses.tolist()):
            known, limit = by_label[label]
            rows = np.flatnonzero(guesses == label)
            for start in range(0, len(rows), ROWS_AT_ONCE):
                piece = rows[start : start + ROWS_AT_ONCE]
                strangeness[piece] = _nearest(squared_distances(X[piece], known)) / limit
        return strangeness

    def distances(self, X: np.ndarray, columns: tuple[int, ...]) -> np.ndarray:
        """Rows x labels: the distance to each label's nearest training row."""
        pieces = [X[start : start + ROWS_AT_ONCE] for start in range(0, len(X), ROWS_AT_ONCE)]
        return np.column_stack(
            [
                np.concatenate([_nearest(squared_distances(piece, known)) for piece in pieces])
                for known, _ in self._by_label(columns)
            ]
        )

    def furthest_out(self, row: np.ndarray, columns: tuple[int, ...], label: int) -> list[int]:
        """The few places in `columns` that most separate a row from the label's nearest."""
        known = self._by_label(columns)[label][0]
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

    def _by_label(self, columns: tuple[int, ...]) -> list[tuple[np.ndarray, float]]:
        """Each label's rows and limit. They depend on which columns a user supplies."""
        if columns in self._remembered:
            return self._remembered[columns]
        by_label = []
        for label in range(len(self.margins)):
            known, groups = self.rows[self.labels == label][:, columns], self.groups[self.labels == label]
            distances = squared_distances(known, known)
            distances[groups[:, None] == groups] = np.inf
            limit = (
                self.margins[label] * np.quantile(_nearest(distances), QUANTILE)
                if len(set(groups)) > 1
                else 0
            )
            by_label.append((known, max(float(limit), LEAST_LIMIT)))
        if len(self._remembered) < MOST_REMEMBERED:
            self._remembered[columns] = by_label
        return by_label


def _nearest(distances: np.ndarray) -> np.ndarray:
    return np.sqrt(np.maximum(distances.min(axis=1), 0))
