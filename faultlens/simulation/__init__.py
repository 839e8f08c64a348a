"""Simulated test rigs: labelled recordings to try the product on before there is real data."""

from faultlens.simulation.bearing import bearing_rig
from faultlens.simulation.bldc import bldc_rig
from faultlens.simulation.housing import housing_vibration
from faultlens.simulation.recordings import SimulatedRecording

__all__ = ["SimulatedRecording", "bearing_rig", "bldc_rig", "housing_vibration"]
