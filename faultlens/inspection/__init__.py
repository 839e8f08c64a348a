"""The first judge: one recording against physics and standards. docs/rules.md gives the method."""

from faultlens.inspection.analysis import apply_rules, inspect, inspect_recording
from faultlens.inspection.results import Inspection

__all__ = ["Inspection", "apply_rules", "inspect", "inspect_recording"]
