"""Which features are trended. Damage raises each, and all are in decibels, so one set of limits serves."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from faultlens.monitoring.limits import LEAST_CURRENT_DB, LEAST_DB


@dataclass(frozen=True)
class Cause:
    """What a rise commonly means: the name of a fault if it has one, and in words.

    It has a `component` only if the rules name the same fault, in that part.
    """

    fault: str | None = None
    words: str = ""
    component: str = ""

    @property
    def certainty(self) -> tuple[bool, bool]:
        return bool(self.component), bool(self.words)


UNKNOWN = Cause()
IMPACTS = Cause(None, "impacts, as from a damaged bearing, dirt or looseness")
WINDING = Cause("stator", "shorted turns, a poor connection or an unbalanced supply")
ECCENTRIC = Cause(None, "an eccentric rotor")
MISALIGNMENT = Cause("misalignment", "misalignment")


def _amplitude(value: float) -> float:
    return float(20 * np.log10(max(value, 1e-30)))


def _power(value: float) -> float:
    return _amplitude(value) / 2


def _natural_log(value: float) -> float:
    return float(10 * value / np.log(10))


def _unbalance(percent: float) -> float:
    """Any supply leaves about 1%. Near zero, decibels would magnify changes that mean nothing."""
    return _amplitude(np.hypot(percent, 1))


@dataclass(frozen=True)
class Trended:
    """A `pattern` tells the kind of damage, but not its size. A rise below `least_db` is ignored."""

    title: str
    to_decibels: Callable[[float], float] = float
    suggests: Cause | None = None
    role: Literal["level", "velocity", "noise", "tone", "pattern"] = "pattern"
    least_db: float = LEAST_DB


TRENDS: dict[str, dict[str, Trended]] = {
    "vibration": {
        "std": Trended("overall level", _amplitude, role="level"),
        "velocity": Trended("velocity RMS", _amplitude, role="velocity"),
        "acceleration": Trended("acceleration RMS", _amplitude, role="level"),
        "spectrum_area": Trended("broadband level", _amplitude, role="noise"),
        "log_kurtosis": Trended("kurtosis", _natural_log, IMPACTS),
        "slope_log_kurtosis": Trended("high-frequency kurtosis", _natural_log, IMPACTS),
        "amplitude_1x": Trended(
            "tone at 1x shaft speed", _amplitude, Cause("imbalance", "imbalance or a bent shaft"), "tone"
        ),
        "amplitude_2x": Trended("tone at 2x shaft speed", _amplitude, MISALIGNMENT, "tone"),
        "amplitude_3x": Trended(
            "tone at 3x shaft speed", _amplitude, Cause("looseness", "looseness or misalignment"), "tone"
        ),
        "envelope_outer": Trended("outer-race lines (BPFO)"),
        "envelope_inner": Trended("inner-race lines (BPFI)"),
        "envelope_ball": Trended("ball lines (2 x BSF)"),
        "envelope_cage": Trended("cage lines (FTF)"),
    },
    "current": {
        "rms": Trended("RMS current", _amplitude, role="level", least_db=LEAST_CURRENT_DB),
        "std": Trended("alternating current", _amplitude, role="level", least_db=LEAST_CURRENT_DB),
        "spectrum_area": Trended("broadband current", _amplitude),
        "kurtosis": Trended("current kurtosis", _power),
        "amplitude_1x": Trended("current at 1x shaft speed", _amplitude, ECCENTRIC),
        "amplitude_2x": Trended(
            "current at 2x shaft speed", _amplitude, Cause(None, "misalignment or a weak magnet")
        ),
        "supply_3rd_harmonic": Trended("third harmonic of the supply", suggests=WINDING),
        "supply_distortion": Trended("current distortion"),
        "supply_sidebands": Trended(
            "sidebands near the supply", suggests=Cause(None, "broken bars or a swinging load")
        ),
        "sidebands_1x": Trended("supply sidebands at 1x shaft speed", suggests=ECCENTRIC),
        "sidebands_2x": Trended("supply sidebands at 2x shaft speed", suggests=MISALIGNMENT),
        "negative_sequence": Trended("negative-sequence current", _unbalance, WINDING, "level"),
    },
}


@dataclass(frozen=True)
class Indicator:
    """A value that is trended: a feature of one channel, or of three phase currents together.

    Attributes
    ----------
    kind : {"vibration", "current"}
        The kind of signal.
    phase : str or None
        The axis of a vibration sensor, or the phase of a current.
    feature : str
        What is measured, such as `velocity` or `amplitude_1x`.
    name, title : str
        Its name for programs, such as `vibration_h_velocity`, and for people.
    """

    kind: str
    phase: str | None
    feature: str

    @staticmethod
    @cache
    def named(name: str) -> "Indicator":
        kind, _, rest = name.partition("_")
        phase, _, feature = ("", "", rest) if rest in TRENDS[kind] else rest.partition("_")
        return Indicator(kind, phase or None, feature)

    @property
    def name(self) -> str:
        return "_".join(filter(None, (self.kind, self.phase, self.feature)))

    @property
    def trend(self) -> Trended:
        return TRENDS[self.kind][self.feature]

    @property
    def title(self) -> str:
        return (
            f"{self.trend.title} (phase {self.phase})"
            if self.phase and self.kind == "current"
            else self.trend.title
        )

    @property
    def is_overall(self) -> bool:
        """Such a level can be compared roughly between speeds and between meters."""
        return self.trend.role in ("level", "velocity")

    @property
    def fault(self) -> str | None:
        """The bearing fault whose lines it measures."""
        return self.feature.removeprefix("envelope_") if self.feature.startswith("envelope_") else None
