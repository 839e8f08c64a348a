"""What to do after a diagnosis, also when it is inconclusive."""

from collections.abc import Sequence

from faultlens.faults import words

NEXT_ROUTE = "Keep running, and measure again on the next route."
MEASURE_AGAIN = "Do not rely on this reading. Mend what the reasons name, and measure again."
UNFAMILIAR = (
    "The model has seen nothing like this, so it rules nothing out. Judge the machine by the rules and by "
    "its own past. When you know its true state, add the recording to the training data."
)
UNLIKE_HEALTHY = (
    "The model finds no fault that it knows, but this machine is unlike the healthy ones in its training. "
    "Do not count it as healthy yet. Judge it by the rules and by its own past."
)
FIND_OUT = "Look at the machine to find out which, and measure again soon."


def action(
    possible: Sequence[str], classes: Sequence[str], healthy: str | None, is_verdict: bool, unfamiliar: bool
) -> str:
    """`possible` has the likeliest class first."""
    best, *others = possible
    if unfamiliar:
        return UNLIKE_HEALTHY if best == healthy else UNFAMILIAR
    if is_verdict and best == healthy:
        return NEXT_ROUTE
    if is_verdict:
        is_fault = healthy is not None or fault_name(best) in words.KINDS
        also = f" It could also be {either(others)}." if others else ""
        return words.action(fault_name(best), "plan" if is_fault else "watch") + also
    if healthy not in possible:
        return f"{'There is a fault. ' if healthy else ''}It may be {either(possible)}. {FIND_OUT}"

    absent = [name for name in classes if name not in possible]
    no_sign = f"There is no sign of {either(absent)}. " if absent else ""
    faults = either([name for name in possible if name != healthy])
    if best == healthy:
        return f"{no_sign}The model cannot rule out {faults}. {NEXT_ROUTE}"
    return f"{no_sign}It may be {faults}, but it may also be {healthy}. {FIND_OUT}"


def fault_name(label: str) -> str:
    """A class that is named like one of the rules' faults is that fault."""
    return label.casefold() if label.casefold() in words.KINDS else label


def either(labels: Sequence[str]) -> str:
    """Such as `an inner-race fault or a ball or roller fault`."""
    names = list(map(_in_words, labels))
    return " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _in_words(label: str) -> str:
    if fault_name(label) not in words.KINDS:
        return label
    title = words.title(fault_name(label)).lower()
    is_countable = title.endswith(("fault", "tooth", "bar"))
    return f"{'an' if title[0] in 'aeiou' else 'a'} {title}" if is_countable else title
