"""The evidence on a bearing, in figures and in words that an analyst can check against the plots."""

from dataclasses import dataclass

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.inspection import limits
from faultlens.signals.combs import noise_db
from faultlens.signals.measurement import MeasuredChannel
from faultlens.weighing.candidates import ELEMENTS, PARTS
from faultlens.weighing.families import Family, weigh

ORDER_NAMES = {
    "outer": "the outer-race order (BPFO)",
    "inner": "the inner-race order (BPFI)",
    "ball": "twice the ball-spin order (2 x BSF)",
    "cage": "the cage order (FTF)",
}
SOURCE_NAMES = {
    "outer": "damage to the outer race",
    "inner": "damage to the inner race",
    "ball": "a damaged ball or roller",
    "cage": "a damaged cage",
    "sound bearing": "the small marks of a sound bearing",
    "shaft": "the shaft or a part on it",
    "knock": "a knock of another shaft, a gear or a belt",
    "supply": "the mains",
    "drive": "the motor's supply or its drive",
    "logger": "electrical spikes or the recorder",
    "unknown": "a part that is not described",
    "nothing": "noise, or the lines of another source",
}
BURSTS = (
    "Impacts come in irregular bursts, as from a damaged ball or roller that meets the races only now and "
    "then. Dirt can do the same, but fresh lubricant quiets that."
)
MARKED_HARMONICS = np.arange(1, 7)
# Lines under this mean height, in dB, are not worth a sentence.
SHOWN_DB = 4


@dataclass(frozen=True)
class Evidence:
    """One part's first three harmonics, in decibels over the envelope spectrum's floor.

    Noise alone stays under `noise_db`. `height_db` is the value to trend, and `probability` that of damage.
    """

    expected_order: float
    order: float
    height_db: float
    noise_db: float
    probability: float


@dataclass(frozen=True)
class UnexplainedFamily:
    """`fault` is the likeliest if its lines are a bearing's, and `spacing` that of its sidebands, or 0."""

    order: float
    frequency_hz: float
    height_db: float
    fault: str
    spacing: float
    probability: float


def evidence_of(measured: MeasuredChannel) -> dict[str, Evidence]:
    """For each part, of the bearing at the point that most likely has lines there."""
    weighing, evidence = weigh(measured), {}
    for part in PARTS:
        sought = [
            each for each in weighing.families if each.candidate.part == part and each.candidate.geometry
        ]
        if sought and measured.lines:
            family = max(sought, key=lambda each: each.probability(part) + each.sources["sound bearing"] / 2)
            assert family.candidate.geometry
            expected = family.candidate.geometry.strikes[part]
            ceiling_db = noise_db(measured.lines.envelope, expected)
            evidence[part] = Evidence(
                expected, family.order, family.height_db, ceiling_db, rounded(weighing.probability(part))
            )
    return evidence


def unexplained_families(measured: MeasuredChannel) -> tuple[UnexplainedFamily, ...]:
    """Those that lie at no order of a known bearing, and that no other source explains."""
    found = []
    for family in weigh(measured).of(*PARTS, "unknown"):
        if not family.candidate.part:
            fault = max(PARTS, key=family.probability)
            has_sidebands = family.clues["shaft sidebands"] > SHOWN_DB
            hz, probability = family.order * measured.rpm / 60, rounded(family.probability(fault))
            found.append(
                UnexplainedFamily(
                    family.order, hz, family.height_db, fault, float(has_sidebands), probability
                )
            )
    return tuple(found)


def rounded(probability: float) -> float:
    """No scorer that learned from a simulation can be certain."""
    return min(round(probability, 2), 0.99)


def rate(order: float, rpm: float) -> str:
    return f"{order * rpm / 60:.1f} Hz, or {order:.3f} x shaft speed"


def nearest_geometry(
    measured: MeasuredChannel, family: Family, part: str
) -> tuple[str, BearingOrders | None]:
    """The bearing's name, and the geometry whose order for this part lies nearest to the family."""
    known = [
        (name, each) for name, bearing in measured.recording.bearings.items() for each in bearing.variants
    ]
    return min(known, key=lambda each: abs(each[1].strikes[part] - family.order), default=("", None))


def shows_in_bursts(family: Family, part: str) -> bool:
    return part in ELEMENTS and family.clues["strength"] < SHOWN_DB < family.clues["highest slow floor"]


def shows_in_tones(family: Family) -> bool:
    return family.clues["strength"] < SHOWN_DB and family.clues["first tones"] > limits.LINE_DB


def what_is_seen(measured: MeasuredChannel, family: Family, part: str) -> str:
    if shows_in_bursts(family, part):
        return BURSTS
    part = family.candidate.part or part
    _, geometry = nearest_geometry(measured, family, part)
    place = rate(family.order, measured.rpm)
    place += f"; {ORDER_NAMES[part]} is {geometry.strikes[part]:.3f}" if geometry else ""
    if shows_in_tones(family):
        return f"The spectrum has a row of tones at multiples of {place}."
    assert measured.lines
    low_khz, high_khz = measured.lines.bands.edges_hz[family.band] / 1000
    heights = ", ".join(f"{max(family.clues[f'harmonic {k}'], 0):.0f}" for k in MARKED_HARMONICS)
    text = (
        f"Impacts repeat at {place}. In the band from {low_khz:.1f} to {high_khz:.1f} kHz, the first six "
        f"harmonics stand {heights} dB over the floor."
    )
    spacing = "cage" if part == "ball" else "shaft"
    if part != "cage" and (height_db := family.clues[f"{spacing} sidebands"]) > SHOWN_DB:
        text += f" They have sidebands of the {spacing}, {height_db:.0f} dB high."
    return text


def how_sure(family: Family, probability: float, parts: tuple[str, ...]) -> str:
    """The probability of damage to these parts, and the source that is likeliest otherwise."""
    other = max((each for each in family.sources if each not in parts), key=family.sources.__getitem__)
    text = f"The probability is {rounded(probability):.0%}."
    if family.sources[other] >= 0.05:
        text += f" The cause may also be {SOURCE_NAMES[other]} ({family.sources[other]:.0%})."
    return text
