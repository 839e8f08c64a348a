"""A random machine under a random sensor: its speed, its housing, and the ways in which it can be excited.

Forces are white, and are measured against the force of the rolling noise, which has the power 1.
"""

import numpy as np
from scipy import fft

from faultlens.units import STANDARD_GRAVITY

RATES_HZ = (
    2000,
    2560,
    2560,
    2560,
    4000,
    5120,
    6400,
    10_000,
    12_000,
    12_800,
    12_800,
    12_800,
    16_000,
    20_000,
    25_600,
    25_600,
    32_000,
    48_000,
    64_000,
)
MOST_SAMPLES = 2**17
TABLE = 2**14
TAPS = np.arange(-3, 5)


class Rig:
    """Sources add to `bearing` and `other`, which are forces that ring the housing by two paths.

    They add to `tones` in g, and to `electrical` in multiples of the sensor's own noise.
    """

    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self.rate_hz = float(random.choice(RATES_HZ))
        self.rpm = self.spread(550, 3700) if self.chance(0.85) else self.spread(100, 7000)
        self.rpm = min(self.rpm, 1.5 * self.rate_hz)
        self.mains_hz = float(random.choice([50, 60])) * random.uniform(0.999, 1.001)
        pole_pairs, slip = int(random.choice([1, 1, 2, 2, 2, 3, 4])), self.spread(0.002, 0.05)
        if self.chance(0.35):  # it runs straight on the mains
            self.rpm = 60 * self.mains_hz / pole_pairs * (1 - slip)
        self.supply_hz = self.rpm / 60 * pole_pairs / (1 - slip)

        revolutions = self.spread(3, 30) if self.chance(0.35) else self.spread(30, 400)
        wanted = np.clip(
            revolutions * 60 / self.rpm * self.rate_hz, 512, MOST_SAMPLES / random.choice([1, 2])
        )
        self.length = fft.next_fast_len(int(wanted), real=True)
        self.time_s = np.arange(self.length) / self.rate_hz
        self.hz = fft.rfftfreq(self.length, 1 / self.rate_hz)
        self.revolutions = self.length / self.rate_hz * self.rpm / 60
        # In revolutions. On a stiff grid and under an even load, even the hundredth harmonic is a sharp line.
        self.unsteadiness = self.spread(2e-5, 0.02)
        self.turns = self.time_s * self.rpm / 60 + self.unsteadiness * self.wander(25)

        self.bearing, self.other, self.tones, self.electrical = np.zeros((4, self.length), np.float32)
        self.swell = np.ones(self.length, np.float32)
        self.sensor_gain = np.ones(self.length, np.float32)

    def chance(self, probability: float) -> bool:
        return bool(self.random.random() < probability)

    def spread(self, lowest: float, highest: float) -> float:
        """Even on a logarithmic scale."""
        return float(np.exp(self.random.uniform(np.log(lowest), np.log(highest))))

    def size(self, lowest_db: float, highest_db: float) -> float:
        return float(10 ** (self.random.uniform(lowest_db, highest_db) / 20))

    def noise(self) -> np.ndarray:
        return self.random.standard_normal(self.length, np.float32)

    def wander(self, revolutions: float) -> np.ndarray:
        """A smooth random curve of about unit size, which forgets its past in so many revolutions."""
        knots = self.random.standard_normal(int(self.revolutions / revolutions) + 4)
        fine = fft.irfft(fft.rfft(knots), 8 * len(knots)) * 8
        return np.interp(self.time_s * (8 * self.rpm / 60 / revolutions), np.arange(len(fine)), fine)

    def fixed(self, hz: float) -> np.ndarray:
        """The cycles of something that does not follow the shaft."""
        return hz * self.time_s + self.random.random()

    def periodic(self, cycles: np.ndarray, amplitudes: np.ndarray, in_phase: bool = False) -> np.ndarray:
        """Harmonics 1, 2, ... of these amplitudes, as far as the sampling rate allows."""
        hz = (cycles[-1] - cycles[0]) / self.time_s[-1]
        amplitudes = amplitudes[: min(int(0.48 * self.rate_hz / abs(hz)), TABLE // 8)]
        phases = 0 if in_phase else self.random.random(len(amplitudes))
        table = fft.irfft(np.append(0, amplitudes * np.exp(2j * np.pi * phases)), TABLE, norm="forward") / 2
        return table.astype(np.float32)[(cycles * TABLE).astype(int) % TABLE]

    def roughness(self, cycles: np.ndarray) -> np.ndarray:
        """Noise of unit power that repeats in each cycle, as from the same surface rolled over again."""
        rough = self.periodic(cycles, self.random.rayleigh(size=TABLE // 8))
        return rough / (rough.std() + 1e-9)

    def add_tones(self, cycles: np.ndarray, mm_s: np.ndarray, gain: np.ndarray | float = 1) -> None:
        """Harmonics with these RMS velocities. Above 300 Hz, the velocity falls as that of a mass does."""
        hz = np.arange(1, len(mm_s) + 1) * (cycles[-1] - cycles[0]) / self.time_s[-1]
        peak_g = mm_s * np.sqrt(2) * 2 * np.pi * np.minimum(hz, 300) / 1000 / STANDARD_GRAVITY
        self.tones += gain * self.periodic(cycles, peak_g)

    def add_swell(self, cycles: np.ndarray, depth: float, gain: np.ndarray | float = 1) -> None:
        """The rolling noise grows and fades smoothly."""
        harmonics = self.random.uniform(0, 0.6) ** np.arange(4) * self.random.uniform(0.4, 1, 4)
        self.swell *= np.exp(gain * self.periodic(cycles, depth * harmonics, in_phase=self.chance(0.5)))

    def moments(self, cycles: np.ndarray, jitter: float = 0, drift: float = 0) -> np.ndarray:
        """The sample at which each cycle begins. Each is `jitter` cycles off, and a `drift` adds up."""
        counts = np.arange(np.floor(cycles[0]), cycles[-1] + 1) + self.random.random()
        counts += jitter * self.random.standard_normal(len(counts))
        counts += drift * np.cumsum(self.random.standard_normal(len(counts)))
        counts = counts[(counts > cycles[0]) & (counts < cycles[-1])]
        return np.interp(counts, cycles[::16], np.arange(self.length)[::16])

    def pulses(self, moments: np.ndarray, strengths: np.ndarray | float = 1) -> np.ndarray:
        """A force of unit power. Its pulses lie between the samples, and have no alias."""
        whole = moments.astype(int)[:, None] + TAPS
        distances = whole - moments[:, None]
        weights = (
            np.sinc(0.9 * distances) * np.cos(np.pi * distances / 8) ** 2 * np.reshape(strengths, (-1, 1))
        )
        force = np.bincount(whole.ravel() % self.length, weights.ravel(), self.length).astype(np.float32)
        return force / (force.std() + 1e-9)

    def scatter(self, count: int, most: float) -> np.ndarray:
        return self.random.lognormal(0, self.random.uniform(0.05, most), count)

    def knocks(self, cycles: np.ndarray) -> np.ndarray:
        """One or a few in each cycle, always at the same places."""
        moments = self.moments(cycles, self.spread(0.0001, 0.02))
        count = int(self.random.choice([1, 1, 1, 2, 3, 6]))
        period = self.length / (cycles[-1] - cycles[0])
        delays = np.append(0, self.random.random(count - 1)) * period * self.spread(0.05, 1)
        strengths = np.outer(self.scatter(len(moments), 0.6), self.scatter(count, 1))
        strengths *= self.fading()[moments.astype(int), None]
        return self.pulses((moments[:, None] + delays).ravel(), strengths.ravel())

    def fading(self) -> np.ndarray:
        """A gain that comes and goes, or beats. It gives a line skirts."""
        if self.chance(0.6):
            return np.ones(self.length)
        beat = np.cos(2 * np.pi * self.spread(0.01, 0.15) * self.turns.astype(np.float32))
        return np.exp(self.spread(0.1, 0.7) * (beat if self.chance(0.4) else self.wander(self.spread(2, 20))))

    def samples(self) -> np.ndarray:
        """All that was added, as the recorder stores it, in g."""
        bearing_path, other_path, third_path = self._paths()
        # A defect lies at one place. Rolling noise comes from all around, and so may ring other modes.
        rolling_path = bearing_path if self.chance(0.4) else third_path
        # Rolling noise is duller than an impact is, and other noise of the machine comes by the other path.
        dullness = (1 + (self.hz / self.spread(500, 30_000)) ** 2).astype(np.float32) ** -0.5
        dullness /= np.sqrt(np.mean(np.abs(dullness * rolling_path) ** 2))
        rolling = fft.rfft(self.noise() * self.swell / np.sqrt(np.mean(self.swell**2))) * dullness
        other = fft.rfft(self.other + self.size(-25, 0) * self.noise())
        noise_g = self.spread(0.01, 0.6) * (self.rpm / 1500) * min(self.rate_hz / 12_000, 1) ** 0.5
        sensor_g = noise_g * (self.size(-45, -12) if self.chance(0.7) else self.size(-12, 0))
        if self.chance(0.15):  # the machine runs so smoothly that only its impacts top the sensor's noise
            rolling, sensor_g = rolling * 0.1, noise_g * self.size(-8, 3)
        sensor = sensor_g * (self.noise() * self.sensor_gain + self.electrical)
        machine = noise_g * (
            rolling_path * rolling + bearing_path * fft.rfft(self.bearing) + other_path * other
        )

        # Most recorders filter all of it. Some add their own noise behind the filter.
        edge = 1 / np.sqrt(1 + (self.hz / (self.random.uniform(0.39, 0.5) * self.rate_hz)) ** 48)
        if self.chance(0.5):
            return fft.irfft(edge * (machine + fft.rfft(sensor)), self.length) + self.tones
        return fft.irfft(edge * machine, self.length) + sensor + self.tones

    def _paths(self) -> np.ndarray:
        """Three responses of one housing, each of unit power. They share its modes, but not their weights."""
        count, taps = int(self.random.integers(2, 30)), min(self.length, 2048)
        highest_hz = self.spread(3000, 30_000)
        modes_hz = np.exp(self.random.uniform(np.log(self.spread(100, 2500)), np.log(highest_hz), count))
        damping = self.spread(0.008, 0.2) * self.random.lognormal(0, 0.4, count)
        ratio = fft.rfftfreq(taps, 1 / self.rate_hz) / modes_hz[:, None]
        modes = damping[:, None] * ratio / (1 - ratio**2 + 2j * damping[:, None] * ratio)
        shared = self.random.standard_normal(count) * modes_hz ** self.random.uniform(-0.7, 0.7)
        responses = fft.irfft(shared * self.random.lognormal(0, 0.8, (3, count)) @ modes, taps)
        # A mode above the top of the recording leaves a response that begins a little before its impact.
        responses = np.roll(responses, 32, axis=1) * np.hanning(2 * taps)[taps:] ** 0.25
        responses /= np.linalg.norm(responses, axis=1, keepdims=True)
        return fft.rfft(responses.astype(np.float32), self.length)
