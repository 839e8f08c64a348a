"""Vibration velocity, as work orders quote it."""

from dataclasses import replace

import numpy as np

from faultlens.signals.spectra import Spectrum
from faultlens.units import MOTION_UNITS, conversion_factor

LOWEST_HZ, HIGHEST_HZ = 10, 1000
# ISO 20816-3 counts from a lower frequency on slow machines, whose 1x would otherwise be left out.
SLOW_RPM, SLOW_LOWEST_HZ = 600, 2


def lowest_hz(rpm: float | None) -> float:
    return SLOW_LOWEST_HZ if rpm and rpm < SLOW_RPM else LOWEST_HZ


def velocity_spectrum(spectrum: Spectrum, unit: str | None, rpm: float | None) -> Spectrum | None:
    """In mm/s, as it counts for the overall value. None unless the unit is one of motion."""
    count = np.searchsorted(spectrum.frequencies_hz, 4 * HIGHEST_HZ, "right")
    frequencies_hz = spectrum.frequencies_hz[:count]
    for metric, exponent in MOTION_UNITS.items():
        if (factor := conversion_factor(unit or "", metric)) is not None and len(frequencies_hz) > 1:
            hz = np.maximum(frequencies_hz, 1e-6)
            edges = _attenuation(lowest_hz(rpm) / hz) * _attenuation(hz / HIGHEST_HZ)
            gain = factor * (2 * np.pi * hz) ** exponent / np.sqrt(edges)
            return replace(
                spectrum, frequencies_hz=frequencies_hz, amplitude=gain * spectrum.amplitude[: len(gain)]
            )
    return None


def _attenuation(beyond: np.ndarray) -> np.ndarray:
    """Of the power, so many times beyond an edge: a third-order Butterworth filter, as meters have."""
    return 1 + (beyond * beyond * beyond) ** 2


def velocity_rms_mm_s(spectrum: Spectrum, unit: str | None, rpm: float | None) -> float | None:
    """None unless the unit is one of motion and the spectrum resolves the band."""
    if spectrum.frequencies_hz[-1] < 0.99 * HIGHEST_HZ or spectrum.resolution_hz > lowest_hz(rpm) / 2:
        return None
    velocity = velocity_spectrum(spectrum, unit, rpm)
    return velocity.rms() if velocity else None
