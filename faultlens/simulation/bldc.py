"""A brushless DC motor with its supply current and its speed recorded.

Mechanical damage is an eccentric rotor, whose drag swings once a turn. Electrical damage is a weakened
magnet, which costs torque per ampere and makes the commutation steps unequal.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from faultlens.signals.recording import Channel, Recording
from faultlens.simulation.recordings import SimulatedRecording

# Whether each class has mechanical and electrical damage.
DAMAGE = {
    "healthy": (False, False),
    "mechanical": (True, False),
    "electrical": (False, True),
    "mechanical_electrical": (True, True),
}
POLE_PAIRS = 4
COMMUTATIONS_PER_TURN = 6 * POLE_PAIRS
RATED_CURRENT_A = 4.0


@dataclass(frozen=True)
class Motor:
    """No motor is quite round or evenly magnetised: damage is a matter of degree."""

    eccentricity: float
    weakening: float
    ripple: float
    inertia: float
    gain: float
    noise_a: float


def bldc_rig(
    seed: int = 0,
    assets_per_class: int = 5,
    loads: Sequence[float] = (40, 70, 100),
    rpm: float = 2400,
    duration_s: float = 2.4,
    rate_hz: float = 20000,
) -> Iterator[SimulatedRecording]:
    """Simulate brushless DC motors: healthy, with mechanical damage, with electrical damage, and with both.

    Parameters
    ----------
    seed : int, default 0
        The same seed gives the same recordings.
    assets_per_class : int, default 5
        The number of motors in each class.
    loads : sequence of float, default (40, 70, 100)
        Each motor is recorded once at each of these loads, in percent of the rated load.
    rpm : float, default 2400
        The speed.
    duration_s : float, default 2.4
        The length of a recording.
    rate_hz : float, default 20000
        The sampling rate.

    Yields
    ------
    SimulatedRecording
        With a channel of current, in A, and one of speed, in rpm.

    Examples
    --------
    >>> run = next(bldc_rig())
    >>> run.label, run.load, [channel.kind for channel in run.recording.channels]
    ('healthy', 40, ['current', 'speed'])
    """
    for kind, (label, damage) in enumerate(DAMAGE.items()):
        for number in range(1, assets_per_class + 1):
            motor = _draw_motor(*damage, np.random.default_rng([seed, kind, number]))
            for load in loads:
                random = np.random.default_rng([seed, kind, number, round(load)])
                channels = _run(motor, load / 100, rpm, round(duration_s * rate_hz), rate_hz, random)
                asset = f"{label}-{number}"
                yield SimulatedRecording(
                    f"{asset}-load{load:g}", label, asset, load, Recording(channels, rpm)
                )


def _draw_motor(mechanical: bool, electrical: bool, random: np.random.Generator) -> Motor:
    return Motor(
        eccentricity=random.lognormal(np.log(0.045 if mechanical else 0.01), 0.4),
        weakening=random.lognormal(np.log(0.09 if electrical else 0.02), 0.4),
        ripple=random.uniform(0.12, 0.22),
        inertia=random.lognormal(0, 0.15),
        gain=random.normal(1, 0.04),
        noise_a=random.uniform(0.04, 0.12),
    )


def _run(
    motor: Motor, load: float, rpm: float, length: int, rate_hz: float, random: np.random.Generator
) -> tuple[Channel, Channel]:
    time_s = np.arange(length) / rate_hz
    hunting = np.sin(
        2 * np.pi * (random.uniform(0.5, 2) * time_s + random.uniform())
    )  # of the speed controller
    steady_rpm = rpm * (random.uniform(0.995, 1.005) + 0.002 * hunting)
    turns = np.cumsum(steady_rpm) / 60 / rate_hz + random.uniform()
    angle, magnet = 2 * np.pi * turns, random.uniform(0, 2 * np.pi)

    # Swings of the torque as (order, size, phase). A weak magnet shows at the low orders too.
    swings = [
        (1, motor.eccentricity, 0.0),
        (2, 0.15 * motor.eccentricity, 1.0),
        (1, 0.1 * motor.weakening, magnet),
        (2, 0.4 * motor.weakening, 2 * magnet),
        (3, 0.3 * motor.weakening, 3 * magnet),
        (2 * POLE_PAIRS, 0.3 * motor.weakening, magnet),
    ]
    torque, speed = 1 + 0.01 * hunting, steady_rpm + random.normal(0, 4, length)
    for order, size, phase in swings:
        size *= random.lognormal(0, 0.15)  # temperature and alignment differ from run to run
        torque += size * np.cos(order * angle + phase)
        speed -= 150 * size / (order * motor.inertia) * np.sin(order * angle + phase)

    # The current dips at each commutation and recovers through the winding's inductance.
    dips = motor.ripple * np.exp(-5 * (turns * COMMUTATIONS_PER_TURN % 1))
    mean_a = RATED_CURRENT_A * (0.15 + 0.85 * load) * (1 + motor.eccentricity + motor.weakening / 2)
    current = motor.gain * mean_a * (torque - dips) + random.normal(0, motor.noise_a, length)
    return (
        Channel(current.astype(np.float32), rate_hz, "current", unit="A"),
        Channel(speed.astype(np.float32), rate_hz, "speed", unit="rpm"),
    )
