"""A simulated machine whose speed, load and damage can change from one recording to the next."""

import numpy as np
from scipy import fft

from faultlens.bearings import bearing_orders
from faultlens.signals.recording import Channel, Recording

BEARING = bearing_orders("6205")


def vibration(
    random: np.random.Generator,
    rpm: float = 1500,
    load: float = 50,
    damage: float = 0,
    fault: str = "outer",
    imbalance: float = 1,
    gain: float = 1,
    rate_hz: float = 12000,
    duration_s: float = 1,
) -> Recording:
    """At a `damage` of 1 the impacts carry as much power as the rumble. The shaft resonates at 1350 rpm."""
    length = round(duration_s * rate_hz)
    turns = rpm / 60 * random.uniform(0.998, 1.002) * np.arange(length) / rate_hz
    force = random.standard_normal(length)
    order = BEARING.strikes[fault]
    strikes = np.cumsum(random.normal(1, 0.01, int(turns[-1] * order))) / order
    strength = damage * np.sqrt(length / max(len(strikes), 1))
    np.add.at(force, np.searchsorted(turns, strikes).clip(0, length - 1), strength)
    housing = _resonance(fft.rfftfreq(length, 1 / rate_hz) / 3000, damping=0.05)
    rumble = fft.irfft(fft.rfft(force) * housing / np.sqrt(np.mean(np.abs(housing) ** 2)), length)

    speed = rpm / 1500
    signal = speed * (0.5 + load / 100) * (rumble + 0.5 * random.standard_normal(length))
    first = 0.2 * imbalance * speed**2 * abs(_resonance(np.array(rpm / 1350), damping=0.1))
    for harmonic, amplitude in ((1, first), (2, 0.2 * speed), (3, 0.1 * speed)):
        signal += amplitude * np.sin(2 * np.pi * (harmonic * turns + random.uniform()))
    return Recording((Channel(0.1 * gain * signal, rate_hz, unit="g"),), rpm, BEARING)


def currents(random: np.random.Generator, load: float = 50, unbalance: float = 0) -> Recording:
    """Three phases at 50 Hz. Phase a carries the share `unbalance` more."""
    angle = 2 * np.pi * (random.normal(50, 0.02) * np.arange(2000) / 2000 + random.uniform())
    channels = []
    for third, phase in enumerate("abc"):
        amplitude = (3 + load / 10) * random.normal(1 + unbalance * (phase == "a"), 0.002)
        samples = amplitude * np.sin(angle - third * 2 * np.pi / 3) + random.normal(0, 0.05, len(angle))
        channels.append(Channel(samples, 2000, "current", phase, "A"))
    return Recording(tuple(channels), 1470, supply_hz=50)


def _resonance(ratio: np.ndarray, damping: float) -> np.ndarray:
    return 1 / (1 - ratio**2 + 2j * damping * ratio)
