"""Saying so where the judges disagree. No judge overrules another."""

from collections.abc import Iterator, Mapping, Sequence

from faultlens.faults import Fault
from faultlens.faults.words import INCONCLUSIVE, JUDGE_WORDS, NO_FAULT_FOUND, title
from faultlens.monitoring.observation import Opinion
from faultlens.weighing.candidates import PARTS


def disagreement(
    faults: Sequence[Fault], judges: Mapping[str, str], opinions: Sequence[Opinion]
) -> Iterator[str]:
    named: dict[str, list[str]] = {}
    for fault in faults:
        if fault.name != "sensor":
            named.setdefault(fault.found_by, []).append(fault.name)
    is_clear = {
        "rules": judges.get("rules") == NO_FAULT_FOUND,
        "baseline": judges.get("baseline") == "ok",
        "model": any(each.is_healthy for each in opinions),
    }
    clear = [judge for judge in is_clear if is_clear[judge] and judge not in named]
    parts = {frozenset(names).intersection(PARTS) for names in named.values()} - {frozenset()}
    # The rules cannot know a machine's past, so a rise that they do not see is no dispute.
    is_disputed = clear and (named.keys() - {"baseline"} or "model" in clear)
    if named and (is_disputed or (len(parts) > 1 and not frozenset.intersection(*parts))):
        said = {judge: ", ".join(title(name).lower() for name in names) for judge, names in named.items()}
        said |= {judge: "no lasting rise" if judge == "baseline" else "no fault" for judge in clear}
        each_word = (f"{JUDGE_WORDS[judge].capitalize()}: {words}." for judge, words in said.items())
        yield " ".join(["The judges disagree.", *each_word])
    for each in opinions:
        if each.verdict == INCONCLUSIVE:
            held = " The fault that it has named stands." * ("model" in named)
            yield f"The model {each.model} gives no verdict on this reading.{held}"
