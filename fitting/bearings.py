"""What a rolling bearing adds to a rig: the signs of a sound one, and those of damage."""

from dataclasses import dataclass

import numpy as np

from faultlens.bearings import BearingOrders, from_geometry
from fitting.rig import Rig

# The power of a defect's impacts, over that of the rolling noise.
DAMAGE_DB = {"outer": (-16, 24), "inner": (-13, 24), "ball": (-7, 22), "cage": (-3, 18)}
# How many sound bearings have small marks, and their power. Pressing one onto its shaft marks the inner race.
MARKS = {
    "outer": (0.05, -28, -17),
    "inner": (0.2, -24, -10),
    "ball": (0.08, -22, -10),
    "cage": (0.12, -22, -9),
}


@dataclass(frozen=True)
class Truth:
    """A family of lines that is really there, and its source."""

    source: str
    order: float


def random_geometry(rig: Rig) -> BearingOrders:
    elements = int(
        rig.random.choice([7, 7, 8, 8, 8, 8, 8, 9, 9, 9, 9, 10, 11, 12, 13, 14, 15, 17, 18, 19, 20, 22, 25])
    )
    # The elements fill half to nine tenths of their circle.
    filled = rig.random.uniform(0.5, 0.66) if elements < 11 else rig.random.uniform(0.6, 0.92)
    return from_geometry(
        elements, filled * np.pi / elements, 1, 0 if rig.chance(0.75) else rig.random.uniform(8, 40)
    )


class Bearing:
    """One bearing that turns in a rig. Its cage slips, and so its lines lie beside those of its geometry."""

    def __init__(self, rig: Rig, geometry: BearingOrders) -> None:
        self.rig, self.elements = rig, round(geometry.bpfo + geometry.bpfi)
        lag = 1 + rig.random.normal(-0.001, rig.random.choice([0.003, 0.009]))
        cage, spin = lag * geometry.ftf, geometry.strikes["ball"] * (lag + rig.random.normal(0, 0.004))
        self.orders = {
            "outer": self.elements * cage,
            "inner": self.elements * (1 - cage),
            "ball": spin,
            "cage": cage,
        }
        cage_turns = cage * rig.turns + rig.unsteadiness * rig.spread(0.1, 1.5) * rig.wander(
            rig.spread(4, 40)
        )
        self.cycles = {
            "outer": self.elements * cage_turns,
            "inner": self.elements * (rig.turns - cage_turns),
            "ball": spin / cage * cage_turns,
            "cage": cage_turns,
        }

    def run_sound(self) -> list[Truth]:
        """Swells, waviness and small marks, which no bearing is without."""
        rig = self.rig
        for part, chance in (("outer", 0.55), ("inner", 0.5), ("ball", 0.1), ("cage", 0.4)):
            if rig.chance(chance):
                load = self._load(part, np.arange(rig.length), rig.spread(1, 5))
                rig.add_swell(self.cycles[part], rig.spread(0.03, 0.35 if part == "outer" else 0.55), load)
            if rig.chance(0.7):
                mm_s = rig.spread(0.003, 0.3) * rig.random.lognormal(0, 0.9, 12) / np.arange(1, 13)
                self._add_tones(part, mm_s.clip(max=0.3))
            if rig.chance(0.15 if part == "outer" else 0.3):
                rough = rig.roughness(self.cycles[part]) * self._load(
                    part, np.arange(rig.length), sharpness=1
                )
                rig.bearing += rig.size(-22, -2 if part == "cage" else -7) * rough
            share, *power_db = MARKS[part]
            if rig.chance(share):
                rig.bearing += rig.size(*power_db) * self.impacts(part)
        if rig.chance(0.3):  # a forest of faint tones, at sums of the orders of the shaft and the cage
            rig.add_tones(
                rig.turns,
                rig.spread(0.002, 0.05) * rig.random.lognormal(0, 1, 12),
                rig.periodic(self.cycles["cage"], rig.random.lognormal(-1, 1, 10)),
            )
        return [Truth("sound bearing", order) for order in self.orders.values()]

    def damage(self, part: str) -> Truth:
        rig, size = self.rig, self.rig.size(*DAMAGE_DB[part])
        if part in ("outer", "inner") and rig.chance(0.16):
            # Late damage shakes the whole machine, and its impacts may have faded.
            mm_s = (
                rig.spread(0.7, 6)
                * rig.random.lognormal(0, 0.4, 10)
                / np.arange(1, 11) ** rig.random.uniform(0.3, 1.3)
            )
            self._add_tones(part, mm_s)
            size *= rig.chance(0.5)
        if size > 1 and rig.chance(0.25):  # a bearing that has gained play rattles with the shaft
            rig.bearing += size * rig.size(-15, -3) * rig.knocks(rig.turns)
        if rig.chance({"ball": 0.6, "inner": 0.2}.get(part, 0)):  # its debris dents the outer race
            rig.bearing += min(size / 2, rig.size(-14, 0)) * self.impacts("outer")
        if part == "cage":
            rig.add_swell(self.cycles["cage"], rig.random.uniform(0.6, 1.4))
            size *= rig.chance(0.7)
        is_spread = part in ("outer", "inner") and rig.chance(0.2)
        rig.bearing += max(size, 0.35) * self.spread_damage(part) if is_spread else size * self.impacts(part)
        return Truth(part, self.orders[part])

    def spread_damage(self, part: str) -> np.ndarray:
        """Fatigue leaves a rough stretch. Each element that crosses it gives a burst, and no impact."""
        rig, cycles = self.rig, self.cycles[part]
        surface = rig.roughness(cycles) if rig.chance(0.5) else rig.noise()
        load = self._load(part, np.arange(rig.length), rig.spread(1.5, 15))
        force = surface * load * (cycles % 1 < rig.spread(0.08, 0.6))
        return force / (force.std() + 1e-9)

    def impacts(self, part: str) -> np.ndarray:
        """A force of unit power."""
        rig, cycles = self.rig, self.cycles[part]
        drift = rig.spread(0.001, 0.15) if part == "ball" else rig.spread(1e-5, 0.015)
        moments = rig.moments(cycles, rig.spread(0.0005, 0.03), drift)
        strengths = rig.scatter(len(moments), 0.8) * self._load(
            part, moments.astype(int), rig.spread(0.7, 12)
        )
        if part == "ball":
            strengths[::2] *= rig.random.uniform(0.3, 1)  # one race is farther from the sensor
            if rig.chance(0.75):
                # A ball turns about ever new axes, so its defect meets the races only now and then.
                strengths *= np.exp(
                    rig.random.uniform(0.5, 2.5) * rig.wander(rig.spread(0.3, 10))[moments.astype(int)]
                )
        elif part != "cage" and rig.chance(0.35):
            strengths *= np.resize(rig.scatter(self.elements, 0.5), len(moments))  # no two elements are alike
        period = rig.rate_hz * 60 / rig.rpm / self.orders[part]
        if rig.chance(0.45):
            # A larger defect is struck several times: as an element enters it, crosses it and leaves it.
            count = int(rig.random.integers(2, 9))
            delays = period * rig.spread(0.03, 0.6) * rig.random.random(count)
            delays = delays + period * rig.spread(0.001, 0.03) * rig.random.standard_normal(
                (len(moments), count)
            )
            moments = (moments[:, None] + delays).ravel()
            strengths = np.outer(strengths, rig.random.standard_normal(count)).ravel()
        return rig.pulses(moments.clip(0), strengths)

    def _add_tones(self, part: str, mm_s: np.ndarray) -> None:
        load = self._load(part, np.arange(self.rig.length), sharpness=1)
        self.rig.add_tones(self.cycles[part], mm_s, load)

    def _load(self, part: str, samples: np.ndarray, sharpness: float) -> np.ndarray:
        """A defect that turns passes through the load zone. An unbalanced load turns past any defect."""
        rig = self.rig
        turns = self.cycles["cage"] if part == "ball" else rig.turns
        is_turning = rig.chance({"inner": 0.97, "ball": 0.8, "outer": 0.25, "cage": 0.3}.get(part, 0))
        depth = rig.random.uniform(0.5, 1) if is_turning else rig.spread(0.03, 0.45)
        angles = (2 * np.pi * (turns[samples] + rig.random.random())).astype(np.float32)
        return 1 - depth + depth * (0.5 + 0.5 * np.cos(angles)) ** sharpness
