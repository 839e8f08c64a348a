"""How sure a model may be, learned from how it did on groups that it had not seen."""

from dataclasses import dataclass

import numpy as np

from faultlens.scores import class_weights

TEMPERATURES = np.geomspace(1, 30, 25)
THRESHOLDS = np.arange(50, 91, 5) / 100
# With too few groups to learn a threshold from, a verdict needs odds of three to one.
UNCALIBRATED_THRESHOLD = 0.75
# Any stricter, and one faulty asset that looks sound would keep a good model from ever saying healthy.
TOLERATED_ERROR = 0.1
# A verdict is at least twice as likely as the runner-up.
LEAST_LEAD = 2
# The possible classes hold the true one this often on held-out groups.
COVERAGE = 0.9
# However well the held-out groups went, a class as likely as this is not ruled out.
ALWAYS_POSSIBLE = 0.2
TINY = 1e-12


@dataclass(frozen=True)
class Confidence:
    temperature: float
    threshold: float
    calibrated: bool
    least_possible: float = ALWAYS_POSSIBLE

    def soften(self, probabilities: np.ndarray) -> np.ndarray:
        return probabilities if self.temperature == 1 else _soften(probabilities, self.temperature)

    def suffices(self, probabilities: np.ndarray) -> np.ndarray:
        """For each row of softened probabilities, whether it deserves a verdict."""
        second, best = np.sort(probabilities, axis=1)[:, -2:].T
        return (best >= self.threshold) & (best >= LEAST_LEAD * second)

    def likely(self, probabilities: np.ndarray) -> np.ndarray:
        """Rows x classes: a conformal set, which always holds the best guess."""
        return probabilities >= np.minimum(self.least_possible, probabilities.max(axis=1, keepdims=True))


def fit_confidence(held_out: np.ndarray, y: np.ndarray, calibrated: bool) -> Confidence:
    """The likeliest temperature, never below 1, then the lowest threshold that keeps errors rare."""
    weights = class_weights(y)
    likelihoods = [weights @ np.log(_soften(held_out, t)[np.arange(len(y)), y]) for t in TEMPERATURES]
    temperature = float(TEMPERATURES[np.argmax(likelihoods)])
    softened = _soften(held_out, temperature)
    wrong = softened.argmax(axis=1) != y
    chances = softened[np.arange(len(y)), y]
    least_possible = np.quantile(chances, 1 - COVERAGE, weights=weights, method="inverted_cdf")
    for threshold in THRESHOLDS if calibrated else [UNCALIBRATED_THRESHOLD]:
        confidence = Confidence(
            temperature, float(threshold), calibrated, min(float(least_possible), ALWAYS_POSSIBLE)
        )
        answered = weights * confidence.suffices(softened)
        if answered @ wrong <= TOLERATED_ERROR * answered.sum():
            break
    return confidence


def _soften(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    softened = np.maximum(probabilities, TINY) ** (1 / temperature)
    return softened / softened.sum(axis=1, keepdims=True)
