"""Stator unbalance: three phase currents that differ in size or angle."""

from collections.abc import Iterator, Sequence

from faultlens.inspection import limits
from faultlens.inspection.results import Remark, Sign, sign
from faultlens.signals.measurement import Measurement


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Sign | Remark]:
    if not (supply := measurement.supply):
        return
    if not supply.sequences:
        yield Remark(
            "The stator is not judged: that takes the currents of all three phases.", not_judged=("stator",)
        )
        return
    negative, zero = supply.sequences
    priority = next((priority for limit, priority in limits.STATOR if negative > limit), None)
    if priority and zero > limits.WRONG_CLAMP_SHARE * negative:
        evidence = (
            f"The three currents do not add up to zero ({zero:.0%} is left), so one is measured wrongly or "
            "leaks to earth."
        )
        remedy = "check the direction and the scale of each clamp, and then the insulation to earth"
        yield sign(
            measurement.currents[0],
            "sensor",
            "plan",
            evidence,
            "phases",
            component="the current sensors",
            remedy=remedy,
        )
    elif priority:
        evidence = (
            f"The currents are out of balance: their negative sequence is {negative:.1%} of the positive "
            f"one, and counts from {limits.STATOR[-1][0]:.0%}. Shorted turns are likeliest. An unbalanced "
            "supply "
            "or a poor connection can look the same: move each supply wire on by one terminal, and see "
            "whether the high current stays with the motor."
        )
        yield sign(measurement.currents[0], "stator", priority, evidence, "phases", component="the motor")
