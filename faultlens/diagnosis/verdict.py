"""What a diagnosis says."""

from dataclasses import dataclass, field, replace

from faultlens.diagnosis.advice import MEASURE_AGAIN
from faultlens.faults.words import INCONCLUSIVE


@dataclass(frozen=True)
class Contribution:
    """One feature's part in a diagnosis.

    Attributes
    ----------
    feature, value, unit
        The feature, and its mean over the recording's windows.
    contribution
        Its Shapley value: how far it moved the best guess's probability from the baseline.
    meaning
        What the feature measures. It is empty for a column of your own table.
    explanation
        What was seen and what follows from it, in words.
    """

    feature: str
    value: float
    unit: str
    contribution: float
    meaning: str
    explanation: str


@dataclass(frozen=True)
class Diagnosis:
    """A model's answer for one recording.

    Attributes
    ----------
    source
        The recording's name, or `row N`.
    verdict
        A class, or `inconclusive`.
    best_guess
        The likeliest class. It is None only if no feature can be computed.
    probabilities
        The probability of each class.
    reasons
        Why the verdict is `inconclusive`; empty otherwise.
    contributions
        Each feature's part, the largest first.
    baseline
        The best guess's probability with no feature known. The contributions make up the rest.
    calibrated
        Whether the probabilities were checked on enough held-out groups.
    unfamiliar
        Whether the recording is unlike the training data.
    features
        The mean over the windows of each feature that was judged.
    possible
        The classes that cannot be ruled out, the likeliest first.
    action
        What to do next.
    """

    source: str
    verdict: str
    best_guess: str | None
    probabilities: dict[str, float]
    reasons: list[str]
    contributions: list[Contribution]
    baseline: float
    calibrated: bool
    unfamiliar: bool
    features: dict[str, float]
    possible: list[str] = field(default_factory=list)
    action: str = ""

    def of_unfit_signal(self, faults: list[str]) -> "Diagnosis":
        """With any such faults of the measurement, nothing can be concluded or ruled out."""
        if not faults:
            return self
        possible = sorted(self.probabilities, key=lambda name: -self.probabilities[name])
        return replace(
            self, verdict=INCONCLUSIVE, reasons=faults + self.reasons, possible=possible, action=MEASURE_AGAIN
        )
