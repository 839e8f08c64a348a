"""The synchronous average of a gear's shaft, in which one damaged tooth stands out."""

from dataclasses import dataclass

import numpy as np
from scipy import fft

from faultlens.signals.angle import Rotation, at_steady_speed
from faultlens.signals.arrays import faded
from faultlens.signals.recording import Channel

LEAST_TURNS = 8
MESH_HARMONICS = 3
# Imbalance, misalignment and vanes make the lowest harmonics of a shaft.
LOWEST_HARMONIC = 9
# How far the mesh may lie from where the speed puts it.
MESH_TOLERANCE = 0.02
# The angle is read from the mesh only if its line has this many times the power of the bins around it.
MESH_LINE = 20


@dataclass(frozen=True, eq=False)
class Average:
    """One turn of the gear, as the mean of `turns`. `residual` lacks what sound teeth make.

    `sidebands` counts the lines beside the mesh's harmonics that stand over the noise.
    """

    residual: np.ndarray
    turns: int
    sidebands: int

    @property
    def kurtosis(self) -> float:
        """It is 3 for noise, and is known as FM4."""
        return float(np.mean(self.residual**4) / (np.mean(self.residual**2) ** 2 or 1))


def synchronous_average(channel: Channel, shaft_hz: float, teeth: int) -> Average | None:
    """None if the recording is too short, or sampled too slowly for the mesh."""
    if channel.duration_s * shaft_hz < LEAST_TURNS + 1 or 2.5 * teeth * shaft_hz > channel.rate_hz:
        return None
    rotation = _rotation(channel, shaft_hz, teeth)
    turns = int(rotation.turns[-1])
    end_s = float(np.interp(turns, rotation.turns, rotation.time_s))
    whole = Channel(channel.samples[: round(end_s * channel.rate_hz)], channel.rate_hz)
    samples = at_steady_speed(whole, rotation.between(0, end_s)).samples
    # The mean over whole turns keeps just the shaft's harmonics.
    lines = fft.rfft(samples - samples.mean(dtype=float), norm="forward")
    count = min(int((MESH_HARMONICS + 0.5) * teeth), len(lines) // turns - 1)
    by_harmonic = lines[: (count + 1) * turns].reshape(-1, turns)
    from_mesh = np.abs((np.arange(count + 1) + teeth // 2) % teeth - teeth // 2)
    # A sound gear that runs a little out of true has the first sidebands.
    is_residual = (from_mesh > 1) & (np.arange(count + 1) >= min(LOWEST_HARMONIC, teeth // 2))
    harmonics = by_harmonic[:, 0] * is_residual
    sidebands = int((np.abs(harmonics) > 3 * np.median(np.abs(by_harmonic), axis=1)).sum())
    return Average(fft.irfft(harmonics, 8 * count, norm="forward"), turns, sidebands)


def _rotation(channel: Channel, shaft_hz: float, teeth: int) -> Rotation:
    """The phase of the mesh's tone counts the teeth, which is finer than any stated speed."""
    duration_s = channel.duration_s
    lines = fft.rfft(faded(channel.samples))
    turns, best = shaft_hz * duration_s, (MESH_LINE, 0, 0)
    half = max(int(0.4 * turns), 2)
    for harmonic in (1, 2):
        middle = harmonic * teeth * turns
        reach = int(min(MESH_TOLERANCE * middle, 0.45 * turns)) + 1
        if (low := int(middle) - reach) > half and middle + reach + half + 1 < len(lines):
            power = np.abs(lines[low : low + 2 * reach + 1]) ** 2
            around = np.median(np.abs(lines[max(int(middle - turns), 0) : int(middle + turns)]) ** 2)
            best = max(best, (power.max() / (around or np.inf), harmonic, low + int(power.argmax())))
    _, harmonic, peak = best
    if not harmonic:
        return Rotation(np.array([0, duration_s]), np.array([0, turns]))
    offsets = np.arange(-half, half + 1)
    near = np.zeros(8 * half, complex)
    near[offsets] = lines[peak + offsets] * np.hanning(len(offsets))
    share = np.arange(len(near)) / len(near)
    cycles = peak * share + np.unwrap(np.angle(fft.ifft(near))) / (2 * np.pi)
    inside = slice(len(near) // 25 + 1, -len(near) // 25)  # the ends were faded
    return Rotation(share[inside] * duration_s, cycles[inside] / (harmonic * teeth)).between(0, duration_s)
