"""A diagnosis's reasons, in plain words."""

from faultlens.diagnosis import instruments
from faultlens.diagnosis.verdict import Contribution
from faultlens.errors import InputError
from faultlens.features.info import FeatureInfo

# A feature, its value, and its least and greatest value in training.
Culprit = tuple[str, float, float, float]


def unfamiliar(label: str, strangeness: float, culprits: list[Culprit]) -> str:
    furthest = "; ".join(
        f"{name} is {_number(value)} (trained on {_number(least)} to {_number(greatest)})"
        for name, value, least, greatest in culprits
    )
    return (
        f"This is unlike the training data for {label}, at {strangeness:.3g} times the distance allowed. "
        f"It differs most here: {furthest}."
    )


def unsure(best: str, rival: str, probabilities: dict[str, float]) -> str:
    return (
        f"The classes cannot be told apart here: {best} has {probabilities[best]:.0%}, and {rival} has "
        f"{probabilities[rival]:.0%}. That lead is too small to rule out {rival}."
    )


def unsteady(best: str, levels: list[str]) -> str:
    return (
        f"The guess {best} rests on a very small difference in {', '.join(levels)}. "
        f"An instrument that is wrong by {instruments.ERROR:.0%} would give another class."
    )


def looks_healthy(best: str, healthy: str | None) -> str:
    return (
        f"The model's own features point to {best}, but in all features together it is more like {healthy}."
    )


def unproven(best: str) -> str:
    return (
        f"The guess is {best}, but the recording has no clear sign of bearing damage, "
        "and its level or shape is unlike that of the training machines."
    )


def level_unknown(error: InputError) -> str:
    return f"Its level cannot be compared with the training data. {error}"


def contribution(
    name: str, info: FeatureInfo, value: float, average: float, share: float, guess: str
) -> Contribution:
    if info.sign:
        strength = (
            "There is no sign" if value < 0.25 else f"There is a {'weak' if value < 0.75 else 'clear'} sign"
        )
        seen = f"{strength} that {info.sign}."
    else:
        amount = f"{_number(value)} {info.unit}".strip()
        side = "above" if value > average else "below"
        seen = f"{name} is {amount}, {side} the training average of {_number(average)}."
    effect = f"This makes {guess} {'more' if share > 0 else 'less'} likely ({share * 100:+.0f} points)."
    explanation = f"{seen} {effect if round(share * 100) else 'This hardly changes the answer.'}"
    return Contribution(name, value, info.unit, float(share), info.meaning, explanation)


def _number(value: float) -> str:
    """Four digits, and 22970 rather than 2.297e+04."""
    return f"{float(f'{value:.4g}'):g}"
