"""`inspect` on the bearings of each real rig: whole, cut short, and with less or wrong knowledge.

A fault is *named* if the verdict is its part; `cage` counts for a ball. It is *misnamed* if the verdict is
another part, and *cleared* if the verdict is `no_fault_found` and `not_judged` does not list the bearings.
A sound bearing is *blamed* by any bearing fault, at any priority.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from joblib import Parallel, delayed

from benchmarks import bearing_cases as taken
from benchmarks.bearing_cases import RIGS, Case
from benchmarks.measure import Result
from faultlens.faults import BEARING_FAULTS, Fault
from faultlens.inspection import Inspection, inspect_recording
from faultlens.signals.recording import Recording
from faultlens.weighing.candidates import PARTS

RACES = ({"outer"}, {"inner"})
# The rigs of the pooled figures, so that those stay comparable as rigs are added.
FIRST_RIGS = RIGS[:5]
CUTS = ((4096, 12_800), (8192, 12_800), (4096, 2560))
WRONG_FACTORS = (0.1, 0.6, 4)

Answers = list[tuple[Case, Inspection]]


def results(rigs: tuple[str, ...] = RIGS) -> Iterator[Result]:
    cases = list(taken.cases(rigs))
    whole = judged(cases, taken.as_stated)
    blind = judged(cases, taken.without_geometry)
    yield from _sound(whole, "with geometry")
    yield from _sound(blind, "without geometry")
    yield from _whole(whole, blind)
    short = list(_cut(cases))
    yield from (result for result, _ in short)
    yield from _with_less(whole)
    yield _calibration([*whole, *blind, *(each for _, answers in short for each in answers)])


def judged(cases: list[Case], change: Callable[[Case], Recording]) -> Answers:
    inspections = Parallel(-1)(delayed(inspect_recording)(change(each)) for each in cases)
    return list(zip(cases, inspections, strict=True))


def _part(name: str) -> str:
    return "ball" if name == "cage" else name


def is_named(case: Case, inspection: Inspection) -> bool:
    return _part(inspection.verdict) in case.parts


def is_misnamed(case: Case, inspection: Inspection) -> bool:
    return inspection.verdict in PARTS and not is_named(case, inspection)


def is_cleared(case: Case, inspection: Inspection) -> bool:
    return inspection.verdict == "no_fault_found" and "bearings" not in inspection.not_judged


def _blamed(inspection: Inspection) -> list[Fault]:
    return [each for each in inspection.faults if each.name in BEARING_FAULTS]


def _count(answers: Answers, test: Callable[[Case, Inspection], bool]) -> int:
    return sum(test(*each) for each in answers)


def _by_rig(answers: Answers) -> dict[str, Answers]:
    return {rig: own for rig in RIGS if (own := [each for each in answers if each[0].rig == rig])}


def _tally(answers: Answers) -> str:
    return "; ".join(
        f"`{rig}` {_count(own, is_named)} of {len(own)} named, {_count(own, is_misnamed)} misnamed, "
        f"{_count(own, is_cleared)} cleared"
        for rig, own in _by_rig(answers).items()
    )


def _sound(answers: Answers, words: str) -> Iterator[Result]:
    for rig, own in _by_rig([each for each in answers if not each[0].parts]).items():
        blamed = [faults for _, inspection in own if (faults := _blamed(inspection))]
        planned = sum(faults[0].priority != "watch" for faults in blamed)
        doubted = sum(inspection.verdict == "inconclusive" for _, inspection in own)
        yield Result(
            f"Sound bearings of `{rig}`, {words}",
            "at most 10% blamed, of ten or more; none at `plan`",
            f"{len(blamed)} of {len(own)} blamed, {planned} at `plan`; {doubted} inconclusive",
            not planned and (len(own) < 10 or len(blamed) <= 0.1 * len(own)),
        )


def _whole(answers: Answers, blind: Answers) -> Iterator[Result]:
    races = [each for each in answers if each[0].parts in RACES]
    first = [each for each in races if each[0].rig in FIRST_RIGS]
    named, misnamed, cleared = (_count(first, test) for test in (is_named, is_misnamed, is_cleared))
    yield Result(
        "Race faults, whole records",
        "93% named; at most 2% misnamed and 4% cleared",
        f"First five rigs: {named} of {len(first)} named, {misnamed} misnamed, {cleared} cleared. "
        f"{_tally(races)}",
        named >= 0.93 * len(first) and misnamed <= 0.02 * len(first) and cleared <= 0.04 * len(first),
    )
    balls = [each for each in answers if each[0].parts == {"ball"}]
    of_cwru = _by_rig(balls).get("cwru", [])
    is_met = _count(of_cwru, is_named) >= 18 and _count(of_cwru, is_misnamed) <= 1
    yield Result("Ball faults, whole records", "`cwru`: 18 named, at most 1 misnamed", _tally(balls), is_met)
    for given, words in ((answers, "with geometry"), (blind, "without geometry")):
        if axle := _by_rig(given).get("axle"):
            verdicts = [each.verdict for _, each in axle]
            yield Result(
                f"`axle` H, K and M, {words}", "`outer`", ", ".join(verdicts), set(verdicts) == {"outer"}
            )
        if harsh := [_blamed(each) for case, each in given if case.parts == {"bearing"}]:
            priorities = [faults[0].priority if faults else "not named" for faults in harsh]
            yield Result(
                f"`vbl`'s damaged bearing, {words}",
                "`plan`",
                ", ".join(priorities),
                set(priorities) == {"plan"},
            )
    if pairs := [
        (case, {_part(fault.name) for fault in _blamed(each)})
        for case, each in answers
        if len(case.parts) > 1
    ]:
        measured = "; ".join(
            f"{' and '.join(sorted(case.parts))}: {', '.join(sorted(names)) or 'none'}"
            for case, names in pairs
        )
        yield Result(
            "`mfs`, two faults in one bearing",
            "both in two of the three",
            measured,
            sum(case.parts == names for case, names in pairs) >= 2,
        )


def _cut(cases: list[Case]) -> Iterator[tuple[Result, Answers]]:
    for samples, rate_hz in CUTS:
        for rig in ("paderborn", "hit-sm"):
            answers = judged(
                [each for each in cases if each.rig == rig],
                partial(taken.cut, samples=samples, rate_hz=rate_hz),
            )
            damaged, sound = (
                [each for each in answers if bool(each[0].parts) == state] for state in (True, False)
            )
            blamed = sum(bool(_blamed(each)) for _, each in sound)
            unseen = sum(each.verdict == "no_fault_found" for _, each in damaged) - _count(
                damaged, is_cleared
            )
            result = Result(
                f"Cut to {samples:,} samples at {rate_hz / 1000:g} kHz",
                "70% named, at most 10% cleared",
                f"{_tally(damaged)}; {unseen} `no_fault_found` with the bearings not judged. "
                f"{blamed} of {len(sound)} sound ones blamed",
                _count(damaged, is_named) >= 0.7 * len(damaged)
                and _count(damaged, is_cleared) <= 0.1 * len(damaged),
            )
            yield result, answers


def _with_less(whole: Answers) -> Iterator[Result]:
    damaged = [case for case, _ in whole if case.parts in (*RACES, {"ball"})]
    wrong = [
        each
        for factor in WRONG_FACTORS
        for each in judged(damaged, partial(taken.at_wrong_speed, factor=factor))
    ]
    bad = _count(wrong, is_cleared) + _count(wrong, is_misnamed)
    yield Result(
        "Faults, with the speed wrong by 0.1, 0.6 and 4 times",
        "at most 3% cleared or misnamed",
        f"{bad} of {len(wrong)} ({bad / len(wrong):.1%}). {_tally(wrong)}",
        bad <= 0.03 * len(wrong),
    )

    named = [case for case, each in whole if case.parts in RACES and is_named(case, each)]
    sound = [
        case
        for case, _ in whole
        if not case.parts and case.recording.bearing and len(case.recording.channels) == 1
    ]
    for change, words, share, fits in (
        (taken.in_a_range, "the speed known within a factor of two", 0.85, None),
        (taken.by_name, "the bearing known only by its name", 0.95, taken.name_of),
        (taken.without_geometry, "no geometry", 0.91, None),
        (taken.on_a_ramp, f"the speed rising by {taken.RISE:.0%}, and a speed channel", 0.98, None),
        (taken.on_a_ramp_unmeasured, "the same without the channel", 0.98, None),
    ):
        again, others = (judged(list(filter(fits, each)), change) for each in (named, sound))
        hits, blamed = _count(again, is_named), sum(bool(_blamed(each)) for _, each in others)
        yield Result(
            f"Race faults that were named, now with {words}",
            f"{share:.0%} named",
            f"{hits / len(again):.0%}. {_tally(again)}. {blamed} of {len(others)} sound ones blamed",
            round(hits / len(again), 2) >= share,
        )


def _calibration(answers: Iterable[tuple[Case, Inspection]]) -> Result:
    """Every named fault of the whole and the cut records. A second fault that is not labelled is wrong."""
    faults = [
        (
            fault.probability,
            bool(case.parts) and ("bearing" in (fault.name, *case.parts) or _part(fault.name) in case.parts),
        )
        for case, inspection in answers
        for fault in _blamed(inspection)
    ]
    bins = {
        (low, high): [right for given, right in faults if low <= given < high]
        for low, high in ((0, 0.8), (0.8, 0.9), (0.9, 1))
    }
    measured = "; ".join(
        f"{sum(own)} of {len(own)} {'under 0.8' if not low else f'from {low} to {high}'}"
        for (low, high), own in bins.items()
    )
    return Result(
        "Named faults that are right, by their probability",
        "75% from 0.8 to 0.9",
        measured,
        sum(bins[0.8, 0.9]) >= 0.75 * len(bins[0.8, 0.9]),
    )
