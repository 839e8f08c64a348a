"""The acceleration of a pump's or a fan's bearing housing, with a 6205 in it."""

import numpy as np
from scipy import signal

from faultlens.bearings import CATALOGUE
from faultlens.units import STANDARD_GRAVITY

RINGING_HZ, DECAY_S = 3200, 0.001
NOISE_G = 0.08
# From one mounting of the sensor to the next.
GAIN_SCATTER = 0.05


def housing_vibration(
    random: np.random.Generator,
    rpm: float,
    rate_hz: float,
    duration_s: float,
    imbalance_mm_s: float = 1.1,
    misalignment_mm_s: float = 0,
    outer_g: float = 0,
) -> np.ndarray:
    """Simulate one recording on the housing of a pump or a fan that has a 6205 bearing.

    Parameters
    ----------
    random : numpy.random.Generator
        The source of the noise, and of small changes of speed and gain from call to call.
    rpm : float
        The shaft's speed.
    rate_hz : float
        The sampling rate. The housing rings at 3.2 kHz, so use 8 kHz or more.
    duration_s : float
        The length of the recording.
    imbalance_mm_s : float, default 1.1
        The RMS velocity at the shaft's speed. The default is that of a sound machine.
    misalignment_mm_s : float, default 0
        The RMS velocity that is added at twice the shaft's speed. A quarter of it is added at three times.
    outer_g : float, default 0
        The peak of the impacts from a defect on the outer race.

    Returns
    -------
    numpy.ndarray
        The acceleration, in g.

    Examples
    --------
    >>> housing_vibration(np.random.default_rng(0), rpm=1480, rate_hz=12800, duration_s=2, outer_g=1).shape
    (25600,)
    """
    time_s = np.arange(round(duration_s * rate_hz)) / rate_hz
    shaft_hz = rpm / 60 * random.uniform(0.998, 1.002)
    samples = random.normal(0, NOISE_G, len(time_s))
    for order, mm_s in ((1, imbalance_mm_s), (2, 0.3 + misalignment_mm_s), (3, 0.1 + misalignment_mm_s / 4)):
        angular = 2 * np.pi * order * shaft_hz
        peak_g = np.sqrt(2) * mm_s / 1000 * angular / STANDARD_GRAVITY
        samples += peak_g * np.sin(angular * time_s + random.uniform(0, 2 * np.pi))
    if outer_g:
        impact_hz = CATALOGUE["6205"].bpfo * shaft_hz
        # The balls slip a little, so the impacts do not keep exact time.
        strikes_s = np.cumsum(random.normal(1, 0.01, int(duration_s * impact_hz))) / impact_hz
        forces = np.bincount((strikes_s * rate_hz).astype(int), minlength=len(time_s))[: len(time_s)]
        ring_s = time_s[time_s < 8 * DECAY_S]
        ringing = np.exp(-ring_s / DECAY_S) * np.sin(2 * np.pi * RINGING_HZ * ring_s)
        samples += outer_g * signal.lfilter(ringing, 1, forces)
    return np.float32(random.lognormal(0, GAIN_SCATTER)) * samples.astype(np.float32)
