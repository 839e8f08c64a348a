"""Which source makes each family of lines. One scorer weighs them all; docs/rules.md gives the method."""

from faultlens.weighing.candidates import ELEMENTS, PARTS, RACES
from faultlens.weighing.families import Family, Weighing, weigh

__all__ = ["ELEMENTS", "PARTS", "RACES", "Family", "Weighing", "weigh"]
