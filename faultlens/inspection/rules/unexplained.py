"""Impacts that no rule before has explained, and those that were put down to the supply or the recorder."""

from collections.abc import Iterator, Sequence

from faultlens.faults import BEARING_FAULTS
from faultlens.inspection import limits
from faultlens.inspection.bearing_evidence import SOURCE_NAMES, rate
from faultlens.inspection.coverage import axes_with_lines, signs_on
from faultlens.inspection.knocks import knock_of
from faultlens.inspection.levels import impacts_g, is_severe
from faultlens.inspection.results import Doubt, Remark, Sign
from faultlens.signals.measurement import MeasuredChannel, Measurement
from faultlens.weighing.candidates import PARTS
from faultlens.weighing.families import INTERFERENCE, Family, weigh


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Remark]:
    for measured in axes_with_lines(measurement, earlier, "sensor"):
        axis = measured.channel.direction
        if not signs_on(measured, earlier, *BEARING_FAULTS, "gear", "looseness", "lubrication"):
            yield from (Doubt(text, axis) for text in _unexplained(measured))
        for family in weigh(measured).of(*INTERFERENCE)[:1]:
            if family.clues["strength"] > limits.LINE_DB:
                yield Remark(
                    f"Lines at {rate(family.order, measured.rpm)} were left out. They come most likely from "
                    f"{SOURCE_NAMES[family.source]}.",
                    axis,
                )


def _unexplained(measured: MeasuredChannel) -> Iterator[str]:
    if knock := knock_of(measured):
        yield (
            f"Something knocks at {rate(knock.order, measured.rpm)}, as a loose part, a rub, a belt or a "
            "damaged tooth does. Describe the gears and belts in plant.yaml, and listen where it is loudest."
        )
    elif (
        measured.lines
        and measured.lines.bands.kurtosis_db.max() > limits.IMPACTS_DB
        and is_severe(measured, peak_g := impacts_g(measured))
    ):
        yield (
            f"There are impacts of {peak_g:.2g} g that keep to no fault's rhythm, as from a worn bearing, "
            "dirt or cavitation. Check the lubricant, listen to the machine, and record again for longer."
        )
    elif family := _ownerless(measured):
        yield (
            f"Impacts repeat at {rate(family.order, measured.rpm)}, {family.height_db:.0f} dB over the "
            "floor, "
            "and their source cannot be told. Listen to the machine, and record again for longer."
        )
    recording = measured.recording
    # Where nothing rolls, lines like a damaged bearing's have some other cause.
    has_nothing_rolling = recording.facts.has_only_sleeves and not recording.bearings
    for family in weigh(measured).of("unknown", *(PARTS if has_nothing_rolling else ()))[:1]:
        yield (
            f"Impacts repeat at {rate(family.order, measured.rpm)}, {family.height_db:.0f} dB over the "
            "floor. "
            "They fit no fault of this bearing: check the speed, the bearing's type and its neighbours."
        )


def _ownerless(measured: MeasuredChannel) -> Family | None:
    """Tall, deep lines are no noise. They can be an echo only if another family is about as strong."""
    tallest = max(weigh(measured).families, key=lambda each: each.clues["strength"])
    owners = (each.clues["strength"] for each in weigh(measured).families if each.source != "nothing")
    is_tall = tallest.clues["strength"] > max(limits.LINE_DB, 2 * max(owners, default=0))
    return tallest if is_tall and tallest.depth_db > limits.DEEP_DB else None
