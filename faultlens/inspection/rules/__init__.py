"""The rules, one in each file.

Each has a function `check`, which yields signs of faults, doubts and remarks. It is given the signs that the
rules before it have found, so that lines which one cause explains are not blamed on another.
"""

from collections.abc import Callable, Iterable, Sequence
from importlib import import_module

from faultlens.inspection.results import Remark, Sign
from faultlens.signals.measurement import Measurement

Rule = Callable[[Measurement, Sequence[Sign]], Iterable[Sign | Remark]]

MODULES = (
    "sensor",
    "bearing",
    "looseness",
    "gear",
    "lubrication",
    "misalignment",
    "imbalance",
    "level",
    "speed",
    "reach",
    "unexplained",
    "stator",
    "rotor_bar",
)
RULES: list[Rule] = [import_module(f"{__name__}.{name}").check for name in MODULES]
