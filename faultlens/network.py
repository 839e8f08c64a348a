"""A small neural network as plain arrays. `python -m fitting` makes those that come with faultlens."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

Clues = Mapping[str, np.ndarray | float]


@dataclass(frozen=True, eq=False)
class Network:
    """Each clue is first held within the range that the fitting saw. A layer is its weights and biases."""

    ranges: dict[str, list[float]]
    classes: list[str]
    layers: list[tuple[np.ndarray, np.ndarray]]

    @staticmethod
    @cache
    def load(file: Path) -> "Network":
        stored = json.loads(file.read_text())
        layers = [(np.array(weights), np.array(biases)) for weights, biases in stored["layers"]]
        return Network(stored["ranges"], stored["classes"], layers)

    def scores(self, clues: Clues) -> np.ndarray:
        """A row for each case: the logarithm of each class's odds. Of two classes, only the second's."""
        lowest, highest = np.array(list(self.ranges.values())).T
        values = (as_table({name: clues[name] for name in self.ranges}).clip(lowest, highest) - lowest) / (
            highest - lowest
        )
        for weights, biases in self.layers[:-1]:
            values = np.maximum(values @ weights + biases, 0)
        weights, biases = self.layers[-1]
        return values @ weights + biases

    def probabilities(self, clues: Clues, corrections: Clues | None = None) -> np.ndarray:
        """`corrections` are added to the scores of the classes that they name."""
        scores = self.scores(clues)
        for name, correction in (corrections or {}).items():
            scores[:, self.classes.index(name)] += correction
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def as_table(clues: Clues) -> np.ndarray:
    """A column for each clue. A single number holds for all rows."""
    table = np.empty((len(clues), max(np.size(each) for each in clues.values())))
    for row, values in zip(table, clues.values(), strict=True):
        row[:] = values
    return table.T
