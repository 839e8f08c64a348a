"""What a model decides, as arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from faultlens.diagnosis.instruments import misread_guesses
from faultlens.models.neighbours import ROWS_AT_ONCE

if TYPE_CHECKING:
    from faultlens.diagnosis.model import Model


@dataclass(frozen=True, eq=False)
class Judgement:
    """The outcome for each recording, or for each row, without its explanation.

    Attributes
    ----------
    probabilities
        Recordings x classes.
    labels
        The likeliest label. A binary model does not report it.
    likely
        Recordings x classes: those that cannot be ruled out, if the recording is like the training data.
    sure
        Whether the best guess is far enough ahead.
    steady
        Whether the best guess stays the same when an instrument errs.
    looks_healthy
        Whether the best guess is a fault, although the features' families as a whole look more like healthy.
    unproven
        Whether the best guess is a fault with no sign of damage, on a machine unlike the training ones.
    strangeness
        The distance from the training data of the best guess. Above 1, the recording is unfamiliar.
    health_strangeness
        Likewise for the stricter check that a healthy verdict must pass; 0 for other guesses.
    """

    probabilities: np.ndarray
    labels: np.ndarray
    likely: np.ndarray
    sure: np.ndarray
    steady: np.ndarray
    looks_healthy: np.ndarray
    unproven: np.ndarray
    strangeness: np.ndarray
    health_strangeness: np.ndarray

    @property
    def familiar(self) -> np.ndarray:
        """Whether each recording is like the training data."""
        return np.maximum(self.strangeness, self.health_strangeness) <= 1

    @property
    def conclusive(self) -> np.ndarray:
        """Whether each best guess is a verdict."""
        return self.sure & self.steady & ~self.looks_healthy & ~self.unproven & self.familiar

    @property
    def possible(self) -> np.ndarray:
        """Recordings x classes: those that cannot be ruled out. For an unfamiliar recording, that is all."""
        return self.likely | ~self.familiar[:, None]


def judge(
    model: "Model", X: np.ndarray, columns: tuple[int, ...], windows: list[list[int]] | None
) -> Judgement:
    """`X` has the watched features in `columns`, standardised. `windows` are each recording's rows."""

    def pooled(values: np.ndarray, pool: Callable[..., Any] = np.mean) -> np.ndarray:
        if windows is None or len(windows) == len(X):
            return values
        return np.array([pool(values[rows], axis=0) for rows in windows])

    chosen, related = len(model.features), model._n_related(columns)
    by_label = model.classifier.probabilities(X[:, :chosen])
    by_window, labels = model._adjust(by_label), by_label.argmax(axis=1)
    probabilities = pooled(by_window)
    is_class = np.eye(len(model.classes), dtype=bool)
    is_guess = is_class[probabilities.argmax(axis=1)]
    each, distances = np.arange(len(X)), model.novelty.distances(X[:, :related], columns[:related])
    strangeness = distances[each, labels] / model.novelty.limits(columns[:related])[labels]
    if related > chosen:  # among many features, one that is far out is lost in the sum
        strangeness = np.maximum(
            strangeness, model.novelty.strangeness(X[:, :chosen], columns[:chosen], labels)
        )

    sure, likely = model.confidence.suffices(probabilities), model.confidence.likely(probabilities)
    likely |= is_class[probabilities.argsort(axis=1)[:, -2]] & ~sure[:, None]

    steady = np.ones(len(probabilities), dtype=bool)
    if any(model.errors):
        reached, errors, guesses = (
            np.zeros(by_window.shape, dtype=bool),
            np.array(model.errors),
            by_window.argmax(axis=1),
        )
        for start in range(0, len(X), ROWS_AT_ONCE):
            rows = each[start : start + ROWS_AT_ONCE]
            reached[
                rows[:, None], misread_guesses(model._predict, X[rows, :chosen], errors, guesses[rows])
            ] = True
        rivals = (pooled(reached) >= 0.5) & ~is_guess
        likely, steady = likely | rivals, ~rivals.any(axis=1)

    health_strangeness, looks_healthy = np.zeros(len(probabilities)), np.zeros_like(steady)
    unproven = np.zeros_like(steady)
    if model.healthy_label is not None:
        healthy = model.outcomes.code(model.healthy_label)
        # Which fault it is may stay in doubt, but not whether there is one.
        sure &= ~steady | ~likely[:, healthy] | (likely.sum(axis=1) == 1)
        if related > chosen and not is_guess[:, healthy].all():
            is_nearer = distances[:, model.healthy_label] < distances[each, labels]
            looks_healthy = (pooled(is_nearer) > 0.5) & ~is_guess[:, healthy]
            likely[:, healthy] |= looks_healthy
        lacks_sign = pooled(_lacks_sign(model, X, columns)) > 0.5
        is_unclear = ~(sure & steady) | lacks_sign
        if related < len(columns) and is_unclear.any():
            # With no clear fault to show, it takes a machine like the training ones to rule out health.
            is_foreign = pooled(model.novelty.strangeness(X, columns, labels), np.median) > 1
            likely[:, healthy] |= is_foreign & is_unclear
            unproven = is_foreign & lacks_sign & ~is_guess[:, healthy]
        if is_guess[:, healthy].any():
            novelty, factors = model._health
            by_row = novelty.strangeness(X * factors[list(columns)], columns, np.zeros_like(labels))
            health_strangeness = pooled(by_row, np.median) * is_guess[:, healthy]

    labels = pooled(labels, lambda own, axis: np.bincount(own).argmax())
    strangeness = pooled(strangeness, np.median)
    return Judgement(
        probabilities, labels, likely, sure, steady, looks_healthy, unproven, strangeness, health_strangeness
    )


def _lacks_sign(model: "Model", X: np.ndarray, columns: tuple[int, ...]) -> np.ndarray:
    """For each row, whether the model watches signs of damage, and all of them are absent."""
    places = [place for place, column in enumerate(columns) if model.info[model.watched[column]].sign]
    if not places:
        return np.zeros(len(X), dtype=bool)
    signs = [columns[place] for place in places]
    values = X[:, places] * model.scale[signs] + model.centre[signs]
    return (values < 0.5).all(axis=1)
