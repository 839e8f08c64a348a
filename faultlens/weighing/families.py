"""Each family of lines of a channel, with the probability of each source."""

import math
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

from faultlens.network import Network, as_table
from faultlens.signals.combs import first_three_db
from faultlens.signals.measurement import MeasuredChannel
from faultlens.weighing.candidates import ELEMENTS, PARTS, Candidate, candidates
from faultlens.weighing.clues import clues_of
from faultlens.weighing.correction import corrections
from faultlens.weighing.readout import Combs

WEIGHTS = Path(__file__).with_name("weights.json")
# The sources that are no part of the machine's mechanics.
INTERFERENCE = ("supply", "drive", "logger")


@dataclass(frozen=True, eq=False)
class Family:
    """Lines at the multiples of one order, in the envelope or in the spectrum itself.

    `sources` has the probability of each source: the four `PARTS` if they are damaged, `sound bearing`,
    `shaft`, `knock` (another shaft, a gear or a belt), `supply`, `drive`, `logger`, `unknown`, and `nothing`
    for noise and for the echo of another family. `clues` is all that the scorer was told.
    """

    candidate: Candidate
    sources: dict[str, float]
    clues: dict[str, float]
    height_db: float

    @property
    def order(self) -> float:
        return self.candidate.order

    @property
    def band(self) -> int:
        return self.candidate.band

    @property
    def source(self) -> str:
        return max(self.sources, key=self.sources.__getitem__)

    @property
    def damage(self) -> float:
        """The probability that it comes from a damaged bearing, whichever part that is."""
        return sum(self.sources[part] for part in PARTS)

    @property
    def depth_db(self) -> float:
        """How far its lines and their sidebands together make the envelope swing."""
        return 10 * math.log10(
            sum(10 ** (value / 10) for name, value in self.clues.items() if name.startswith("depth"))
        )

    def probability(self, part: str) -> float:
        """That of a ball and that of the cage count together, for the likelier of the two."""
        if part not in ELEMENTS:
            return self.sources[part]
        is_likelier = part == max(ELEMENTS, key=self.sources.__getitem__)
        return sum(self.sources[each] for each in ELEMENTS) if is_likelier else self.sources[part]


@dataclass(frozen=True)
class Weighing:
    families: tuple[Family, ...] = ()

    @property
    def worst(self) -> Family:
        return max(self.families, key=lambda each: each.damage)

    def likeliest(self, part: str) -> Family:
        return max(self.families, key=lambda each: each.probability(part))

    def probability(self, part: str) -> float:
        return max((each.probability(part) for each in self.families), default=0.0)

    def of(self, *sources: str) -> list[Family]:
        """The families whose likeliest source is one of these, the strongest first."""
        found = (each for each in self.families if each.source in sources)
        return sorted(found, key=lambda each: -each.clues["strength"])


# The rules, the baseline and the features all ask, and each channel is weighed once.
_WEIGHED: WeakKeyDictionary[MeasuredChannel, Weighing] = WeakKeyDictionary()


def weigh(measured: MeasuredChannel) -> Weighing:
    """It is empty for a channel without lines."""
    if measured not in _WEIGHED:
        _WEIGHED[measured] = _weighing(measured)
    return _WEIGHED[measured]


def _weighing(measured: MeasuredChannel) -> Weighing:
    if not (lines := measured.lines):
        return Weighing()
    combs = Combs(lines, candidates(lines, measured.speed, measured.recording))
    clues, network = clues_of(combs, measured.speed, measured.recording), Network.load(WEIGHTS)
    rows = zip(
        combs.found,
        network.probabilities(clues, corrections(clues, lines.revolutions)).tolist(),
        as_table(clues).tolist(),
        first_three_db(lines.envelope, combs.orders).tolist(),
        strict=True,
    )
    return Weighing(
        tuple(
            Family(
                candidate,
                dict(zip(network.classes, sources, strict=True)),
                dict(zip(clues, values, strict=True)),
                height_db,
            )
            for candidate, sources, values, height_db in rows
        )
    )
