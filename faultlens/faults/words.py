"""The words for faults and verdicts. The terminal, the reports, the page and messages all use these."""

from typing import NamedTuple

NO_FAULT_FOUND, INCONCLUSIVE = "no_fault_found", "inconclusive"
# The component of a fault that is not tied to one part.
WHOLE_MACHINE = "machine"


class Kind(NamedTuple):
    title: str
    remedy: str


KINDS = {
    "outer": Kind("Outer-race fault", "replace the bearing, and check its fit in the housing"),
    "inner": Kind("Inner-race fault", "replace the bearing, and check its fit on the shaft"),
    "ball": Kind("Ball or roller fault", "replace the bearing, and check the lubricant for dirt"),
    "cage": Kind("Cage, ball or roller fault", "replace the bearing, and check its lubrication"),
    "bearing": Kind("Bearing damage", "replace the bearing, and look at it to find the cause"),
    "lubrication": Kind("Poor lubrication", "lubricate the bearing, and measure again"),
    "gear": Kind("Damaged gear tooth", "look at the teeth, and check the oil for metal"),
    "imbalance": Kind("Imbalance", "clean the rotor, look for lost or loose parts, and balance it"),
    "misalignment": Kind("Misalignment", "check the coupling and for soft foot, and align the shafts"),
    "looseness": Kind("Looseness", "check the bolts, the base and the bearing fits"),
    "rotor_bar": Kind("Broken rotor bar", "test the rotor, and check whether the load swings"),
    "stator": Kind("Stator unbalance", "check the supply voltages and the connections, and test the winding"),
    "high_vibration": Kind("High vibration", "check the mounting, and find the cause in a spectrum"),
    "rising_vibration": Kind(
        "Rising vibration", "check the lubrication and the mounting, and find the cause"
    ),
    "rising_current": Kind("Rising current", "check the load, the supply and the connections"),
    "sensor": Kind("Bad measurement", "check the sensor and its cable, and measure again"),
}
UNKNOWN_REMEDY = "inspect the machine, and record what you find"
VERDICT_TITLES = {NO_FAULT_FOUND: "No fault found", INCONCLUSIVE: "Inconclusive"}
PRIORITY_WORDS = {"urgent": "Urgent", "plan": "Plan the work", "watch": "Watch"}
JUDGE_WORDS = {"rules": "the rules", "baseline": "the baseline", "model": "the model"}
REPAIR_WORDS = {
    "accepted": "The repair is accepted: the levels are close to those of the healthy past, or lower.",
    "not_mended": "The repair is not accepted: the machine is not back to its healthy state.",
    "worse": "The repair is not accepted: the machine is worse than before it.",
}


def title(name: str) -> str:
    """Of a fault or a verdict. A champion's own classes keep their spelling."""
    return KINDS[name].title if name in KINDS else VERDICT_TITLES.get(name, name)


def fault_title(name: str, component: str, point: str | None, axis: str | None) -> str:
    part = "" if component in (WHOLE_MACHINE, "bearing") else f" in {component}"
    place = f"{point} ({axis})" if point and axis else point or (axis and f"axis {axis}")
    return title(name) + part + (f", at {place}" if place else "")


def action(name: str, priority: str, remedy: str = "", unconfirmed: bool = False) -> str:
    remedy = remedy or (KINDS[name].remedy if name in KINDS else UNKNOWN_REMEDY)
    if name == "sensor":
        return f"Do not rely on this reading: {remedy}."
    if name == "lubrication":  # it takes no stop, and the bearing wears until then
        return f"Do it on this round: {remedy}."
    if unconfirmed:
        return f"Look at the machine and measure again today. If it shows again, {remedy}."
    return {
        "urgent": f"Act now: {remedy}.",
        "plan": f"Measure more often. At the next planned stop, {remedy}.",
        "watch": f"Keep running, and measure again soon. If it shows again, {remedy}.",
    }[priority]
