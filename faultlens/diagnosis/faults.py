"""A champion's verdict as the kind of answer that every judge gives."""

from faultlens.diagnosis.advice import either, fault_name
from faultlens.diagnosis.verdict import Diagnosis
from faultlens.faults import BEARING_FAULTS, Fault
from faultlens.faults.words import INCONCLUSIVE, KINDS, UNKNOWN_REMEDY, WHOLE_MACHINE


def faults_of(diagnosis: Diagnosis, model_name: str, healthy: str | None) -> tuple[Fault, ...]:
    """`healthy` is the model's healthy class, or None if nobody has said which one that is."""
    guess, is_open = diagnosis.best_guess, diagnosis.verdict == INCONCLUSIVE
    # Not knowing which fault it is must not hide that there is one.
    rules_out_health = healthy is not None and bool(diagnosis.possible) and healthy not in diagnosis.possible
    if guess is None or guess == healthy or (is_open and not rules_out_health):
        return ()
    evidence = [
        f"The model {model_name} rules out {healthy}. It may be {either(diagnosis.possible)}."
        if is_open
        else f"The model {model_name} gives {guess} a probability of {diagnosis.probabilities[guess]:.0%}."
    ]
    evidence += [each.explanation for each in diagnosis.contributions[:1] if each.contribution > 0]
    name = fault_name(guess)
    is_fault = healthy is not None or name in KINDS
    if not is_fault:
        evidence.append("The model has no class that is named as healthy, so this may be no fault.")
    component = "bearing" if name in BEARING_FAULTS else WHOLE_MACHINE
    remedy = UNKNOWN_REMEDY if is_open else ""
    return (
        Fault(name, component, "plan" if is_fault else "watch", " ".join(evidence), "model", remedy=remedy),
    )
