"""Which source makes each family of lines. One scorer weighs them all; docs/rules.md gives the method."""

from faultlens.weighing.candidates import ELEMENTS, PARTS
from faultlens.weighing.families import Family, Weighing, weigh

__all__ = ["ELEMENTS", "PARTS", "Family", "Weighing", "weigh"]
