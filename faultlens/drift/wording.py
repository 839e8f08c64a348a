"""A drift check in a maintenance planner's words: what happened, why, and what to do."""

from dataclasses import dataclass

from faultlens.drift.findings import Drift, FeatureCheck, Reason

MOST_NAMED = 5


@dataclass(frozen=True)
class Cause:
    """One likely cause of what a drift check found.

    Attributes
    ----------
    kind : {"new_condition", "fault_share", "other"}
        The cause in one word.
    title, evidence, action : str
        The cause in a few words, what points to it, and what to do about it.
    """

    kind: str
    title: str
    evidence: str
    action: str


def summary(drift: Drift) -> str:
    """Say in one or two sentences what a drift check found.

    Parameters
    ----------
    drift : Drift
        The result of `assess_drift`.

    Returns
    -------
    str
        The sentences.
    """
    counts = drift.counts
    if not counts.recordings:
        return "There is no new data to compare."
    if drift.status == "stable":
        return f"Nothing has moved in {counts.phrase}, against the same classes in training."
    if drift.status == "too_little_data":
        if differing := drift.differing_features:
            furthest = max(differing, key=lambda each: abs(each.shift or 0))
            return (
                f"{len(differing)} of {len(drift.features)} features differ from training, "
                f"{furthest.name} by {abs(furthest.shift or 0):.1f} standard deviations. "
                "There is too little independent data to tell that from chance."
            )
        return (
            f"Nothing is clearly out of place in {counts.phrase}, "
            "but that is too little independent data to rule out a smaller shift."
        )
    sentences = [
        f"The {each.word} is new: {each.beyond}, where training had {each.trained}."
        for each in drift.moved_conditions
    ]
    if moved := drift.moved_features:
        used = [each.name for each in moved if each.used]
        own = f"including the champion's own {_some(used, 3)}" if used else "but none that the champion uses"
        sentences.append(f"{len(moved)} of {len(drift.features)} features moved, {own}.")
    return " ".join(sentences)


def causes(drift: Drift) -> list[Cause]:
    """List the likely causes of what a drift check found.

    Parameters
    ----------
    drift : Drift
        The result of `assess_drift`.

    Returns
    -------
    list of Cause
        The most pressing comes first. The list is empty if there is nothing to explain.
    """
    found = [_other(drift), _new_condition(drift), _fault_share(drift)]
    return [cause for cause in found if cause]


def actions(drift: Drift) -> list[str]:
    """Say what to do after a drift check.

    Parameters
    ----------
    drift : Drift
        The result of `assess_drift`.

    Returns
    -------
    list of str
        At least one piece of advice, the most pressing first.
    """
    to_do = [cause.action for cause in causes(drift)]
    if drift.status == "too_little_data":
        if differing := drift.differing_features:
            which = _some(drift.assets.get("differs", [])) or "the machines in this data"
            gain = " Only levels differ, so look at the gain and the unit first." * _only_levels(differing)
            to_do.append(f"Check the sensors of {which}, and ask what was changed or repaired.{gain}")
        more = "more machines, or the trained ones again" if drift.unit == "asset" else "more recordings"
        to_do.append(f"Check again with {more}, at the speeds and loads of training.")
    return to_do or ["Nothing. Keep using the champion."]


def _new_condition(drift: Drift) -> Cause | None:
    if drift.moved_conditions:
        words = " and ".join(each.word for each in drift.moved_conditions)
        evidence = (
            f"{drift.counts.outside:,} of {drift.counts.phrase} ran outside the trained range of {words}."
        )
        evidence += _seen_on(drift, "new_condition")
    elif drift.far and not drift.unexplained:
        evidence = "What lies far outside was recorded at a condition that training skipped."
        evidence += _seen_on(drift, "far")
    else:
        return None
    action = (
        "If the machines will keep running like this, confirm some of these diagnoses by inspection and "
        "retrain. Until then the champion's scores do not cover them."
    )
    return Cause("new_condition", "A new operating condition", evidence, action)


def _other(drift: Drift) -> Cause | None:
    if not drift.unexplained:
        return None
    moved = drift.moved_features
    if unstated := " and ".join(each.word for each in drift.conditions if not each.seen):
        evidence = f"Features moved, whatever the mix of faults. A new {unstated} could also be the cause."
    else:
        evidence = "Features moved at conditions that training covered, whatever the mix of faults."
    evidence += _seen_on(drift, "far", "shifted")
    if drift.far:
        evidence += f" Far outside anything in training: {_some(drift.far, 3)}."
    if _only_levels(moved):
        evidence += " Only levels moved, not shapes, which points to a sensor's gain, offset or unit."
    if any(each.used for each in (*moved, *drift.differing_features)):
        trust = "Do not rely on the champion's verdicts until then."
    elif drift.counts.mostly_unfamiliar:
        trust = "Until then, the champion calls most of this data inconclusive."
    else:
        trust = "No change was found in the champion's own features, so this is less urgent."
    action = (
        "Check the sensors, their mounting, cables and gain, and ask what was changed or repaired. "
        f"If the machines themselves have changed, inspect them and retrain with the findings. {trust}"
    )
    return Cause("other", "Something else: a sensor, its mounting, or wear", evidence, action)


def _fault_share(drift: Drift) -> Cause | None:
    shares = drift.shares
    if (name := shares.risen) is None:
        return None
    said = "labelled" if shares.are_labels else "diagnosed as"
    evidence = (
        f"{shares.now[name]:.0%} of the new data is {said} {name}. In training, {shares.trained[name]:.0%} "
        f"was {name}. That alone is no drift: each class is compared with itself."
    )
    if shares.is_healthy:
        action = "A larger share of healthy machines is no reason to retrain."
    else:
        which = f": {_some(drift.assets['fault_share'])}" if "fault_share" in drift.assets else ""
        action = f"Plan inspections of the machines {said} {name}{which}. That needs no retraining."
    return Cause("fault_share", "A different share of faults", evidence, action)


def _only_levels(features: list[FeatureCheck]) -> bool:
    return all(each.info.follows_gain for each in features)


def _seen_on(drift: Drift, *reasons: Reason) -> str:
    assets = dict.fromkeys(asset for reason in reasons for asset in drift.assets.get(reason, []))
    return f" This shows on {_some(list(assets))}." if assets else ""


def _some(names: list[str], most: int = MOST_NAMED) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
