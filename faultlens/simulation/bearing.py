"""A slow shaft behind a gearbox, on a cylindrical roller bearing with a cracked race or roller."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import fft

from faultlens.bearings import from_geometry
from faultlens.signals.recording import Channel, Recording
from faultlens.simulation.recordings import SimulatedRecording

LABELS = ("healthy", "inner", "outer", "roller")
ORDERS = from_geometry(13, 9.0, 46.5)
GEAR_TEETH = 38
GEAR_RATIO = 1.52
# The shaft's first harmonics, the motor's shaft, and the gear mesh with its first overtone.
TONE_ORDERS = (1, 2, 3, GEAR_RATIO, GEAR_TEETH, 2 * GEAR_TEETH)
NOMINAL_RPM = 400


@dataclass(frozen=True, eq=False)
class Bearing:
    """One bearing in its housing, with its sensor. Levels are against the housing's own rumble."""

    label: str
    resonances_hz: np.ndarray
    damping: np.ndarray
    gain: float
    severity: float
    noise: float
    slip: float
    tones: np.ndarray


def bearing_rig(
    seed: int = 0,
    assets_per_class: int = 4,
    speeds_rpm: Sequence[float] = (300, 400, 500),
    revolutions: float = 46,
    rate_hz: float = 65536,
) -> Iterator[SimulatedRecording]:
    """Simulate the vibration of roller bearings of the classes `healthy`, `inner`, `outer` and `roller`.

    Parameters
    ----------
    seed : int, default 0
        The same seed gives the same recordings.
    assets_per_class : int, default 4
        The number of bearings in each class.
    speeds_rpm : sequence of float, default (300, 400, 500)
        Each bearing is recorded once at each of these speeds.
    revolutions : float, default 46
        The length of a recording, in turns of the shaft.
    rate_hz : float, default 65536
        The sampling rate.

    Yields
    ------
    SimulatedRecording
        With one channel of acceleration, in g.

    Examples
    --------
    >>> [run.name for run in bearing_rig(assets_per_class=1, speeds_rpm=[500], rate_hz=8000)]
    ['healthy-1-500rpm', 'inner-1-500rpm', 'outer-1-500rpm', 'roller-1-500rpm']
    """
    for kind, label in enumerate(LABELS):
        for number in range(1, assets_per_class + 1):
            bearing = _draw_bearing(label, np.random.default_rng([seed, kind, number]))
            for rpm in speeds_rpm:
                random = np.random.default_rng([seed, kind, number, round(rpm)])
                samples = _vibration(bearing, rpm, round(revolutions * 60 / rpm * rate_hz), rate_hz, random)
                recording = Recording((Channel(samples, rate_hz, unit="g"),), rpm, ORDERS)
                asset = f"{label}-{number}"
                yield SimulatedRecording(f"{asset}-{rpm:g}rpm", label, asset, None, recording)


def _draw_bearing(label: str, random: np.random.Generator) -> Bearing:
    return Bearing(
        label,
        resonances_hz=np.array([1800, 4500, 11000]) * random.uniform(0.75, 1.3, 3),
        damping=random.uniform(0.02, 0.07, 3),
        gain=0.05 * random.lognormal(0, 0.3),
        severity=random.lognormal(np.log(0.7), 0.5),
        noise=random.uniform(0.3, 0.9),
        slip=random.uniform(0, 0.012),
        tones=np.array([0.5, 0.25, 0.1, 0.3, 0.8, 0.3]) * random.lognormal(0, 0.5, len(TONE_ORDERS)),
    )


def _vibration(
    bearing: Bearing, rpm: float, length: int, rate_hz: float, random: np.random.Generator
) -> np.ndarray:
    # The true speed is never quite the stated one, and it wanders.
    time_s = np.arange(length) / rate_hz
    steady = rpm / 60 * random.uniform(0.995, 1.005) * time_s
    turns = steady + 0.004 * np.sin(2 * np.pi / random.uniform(8, 20) * steady.astype(np.float32))

    force = random.standard_normal(length, dtype=np.float32)
    for at_turns, strengths in (_knocks(turns[-1], random), _impacts(bearing, turns[-1], random)):
        # Scaled so that impacts of strength 1 carry as much power as the rumble at the nominal speed.
        scale = np.sqrt(length / max(len(at_turns), 1)) * rpm / NOMINAL_RPM
        np.add.at(force, np.searchsorted(turns, at_turns).clip(0, length - 1), scale * strengths)

    signal = _ring(force, bearing, rate_hz) + bearing.noise * random.standard_normal(length, dtype=np.float32)
    angle = (2 * np.pi * turns).astype(np.float32)
    for order, amplitude in zip(TONE_ORDERS, bearing.tones.tolist(), strict=True):
        signal += amplitude * rpm / NOMINAL_RPM * np.sin(order * angle + random.uniform(0, 2 * np.pi))
    return bearing.gain * signal


def _impacts(bearing: Bearing, turns: float, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """When, in shaft turns, a roller meets the crack, and how hard."""
    if bearing.label == "healthy":
        return np.empty(0), np.empty(0)
    # Slip slows the cage, so that rollers pass the outer race less often and the inner race more often.
    lag = ORDERS.bpfo * bearing.slip
    order, load_zone_order = {
        "outer": (ORDERS.bpfo - lag, 0.0),  # the crack stays in the load zone
        "inner": (ORDERS.bpfi + lag, 1.0),  # the shaft carries it through
        "roller": (2 * ORDERS.bsf * (1 - bearing.slip), ORDERS.ftf * (1 - bearing.slip)),  # the cage does
    }[bearing.label]
    at_turns = np.cumsum(random.normal(1, 0.01, int(turns * order))) / order
    load = (0.55 + 0.45 * np.cos(2 * np.pi * load_zone_order * at_turns)) * random.lognormal(
        0, 0.25, len(at_turns)
    )
    if bearing.label == "roller":
        load[::2] *= 0.6  # the inner race is farther from the sensor
    return at_turns, bearing.severity * load


def _knocks(turns: float, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Knocks from elsewhere in the machine, so that spikiness alone does not mean damage."""
    count = random.poisson(turns / 2)
    return random.uniform(0, turns, count), random.uniform(0, 0.15) * random.standard_normal(count)


def _ring(force: np.ndarray, bearing: Bearing, rate_hz: float) -> np.ndarray:
    """The housing's answer to `force`, with the same power for white noise."""
    length = fft.next_fast_len(len(force), real=True)
    time_s = np.arange(round(0.03 * rate_hz)) / rate_hz
    # Kept below the Nyquist frequency on a rig that samples slowly.
    angular = 2 * np.pi * np.minimum(bearing.resonances_hz, 0.35 * rate_hz)[:, None]
    response = (
        np.sqrt(angular) * np.exp(-bearing.damping[:, None] * angular * time_s) * np.sin(angular * time_s)
    ).sum(0)
    response = (response / np.linalg.norm(response)).astype(np.float32)
    return fft.irfft(fft.rfft(force, length) * fft.rfft(response, length), length)[: len(force)]
