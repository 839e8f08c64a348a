"""All that a sensor picks up besides the bearing. Each function adds one kind of source, or leaves it out."""

from collections.abc import Iterator

import numpy as np

from faultlens.plant.facts import Frequency
from fitting.bearings import Truth
from fitting.rig import Rig

# A source may be one that plant.yaml could describe.
Added = Iterator[Truth | Frequency]


def shaft(rig: Rig) -> Added:
    harmonics = np.arange(1, 201)
    once_mm_s = rig.spread(0.1, 12) if rig.chance(0.6) else rig.spread(0.003, 0.3)
    mm_s = once_mm_s * rig.spread(0.03, 0.8) * rig.random.lognormal(0, 1, 200)
    mm_s /= harmonics ** rig.random.uniform(0.7, 2.5)
    mm_s *= rig.random.choice([1, rig.random.uniform(0.2, 0.9)]) ** harmonics
    mm_s[0] = once_mm_s
    if rig.chance(0.2):  # misalignment
        mm_s[1:4] += (
            once_mm_s * rig.spread(0.5, 10) * rig.random.random(3) * [1, 1, rig.chance(0.5)] / harmonics[:3]
        )
    rig.add_tones(rig.turns, mm_s)
    if rig.chance(0.5):
        rig.add_swell(rig.turns * rig.random.choice([1, 1, 1, 2]), rig.spread(0.02, 0.7), rig.fading())
    if rig.chance(0.2):
        rig.other += rig.size(-15, 8) * rig.roughness(rig.turns) * rig.fading()
    if rig.chance(0.22):  # a loose part, a rub or a coupling
        step = rig.random.choice([1, 1, 1, 1, 0.5, 2])
        rig.other += rig.size(-12, 18) * rig.knocks(step * rig.turns)
        yield Truth("shaft", step)
    if rig.chance(0.14):  # looseness, with half orders that are lower than the whole ones
        mm_s = rig.spread(0.3, 8) * rig.random.uniform(0.3, 1, 20) / harmonics[:20] ** 0.5
        mm_s[::2] *= rig.random.choice([0, rig.random.uniform(0.1, 0.7)])
        rig.add_tones(rig.turns / 2, mm_s)
    yield Truth("shaft", 1)


def vanes(rig: Rig) -> Added:
    if rig.chance(0.25):
        count = int(rig.random.integers(2, 13))
        rig.add_tones(
            count * rig.turns, rig.spread(0.05, 5) * rig.random.lognormal(0, 0.6, 6) / np.arange(1, 7) ** 1.5
        )
        if rig.chance(0.6):
            rig.add_swell(count * rig.turns, rig.spread(0.05, 0.8))
        if rig.chance(0.12):
            rig.other += rig.size(-12, 8) * rig.knocks(count * rig.turns)
        if rig.chance(0.3):  # turbulence and cavitation come and go
            rig.swell *= np.exp(rig.spread(0.08, 0.35) * rig.wander(rig.spread(0.3, 10))).astype(np.float32)
        yield Truth("shaft", count)
        yield Frequency("vane pass", "impeller", count)


def other_shaft(rig: Rig) -> Added:
    """Behind a gear pair or a belt."""
    if not rig.chance(0.25):
        return
    own_teeth, teeth = int(rig.random.integers(15, 60)), int(rig.random.integers(17, 130))
    is_geared = rig.chance(0.65)
    order = own_teeth / teeth if is_geared else rig.spread(0.15, 1.9)
    turns = order * rig.turns
    rig.add_tones(turns, rig.spread(0.03, 3) * rig.random.lognormal(0, 0.8, 8) / np.arange(1, 9) ** 1.5)
    if is_geared:
        runout = sum(
            rig.periodic(each, rig.spread(0.02, 0.4) / np.arange(1, 4)) for each in (rig.turns, turns)
        )
        rig.add_tones(own_teeth * rig.turns, rig.spread(0.3, 10) * rig.random.random(3), 1 + runout)
        yield Frequency("gear mesh", "gear", own_teeth)
    if rig.chance(0.6):
        rig.other += rig.size(-8, 26) * rig.knocks(turns)
        yield Truth("knock", order)
    elif rig.chance(0.5):
        rig.add_swell(turns, rig.spread(0.03, 0.4))
    yield Frequency("1x", "other shaft", order)


def supply(rig: Rig) -> Added:
    """Hum in the cable and in the iron, and the pulsing noise of a motor or its drive."""
    for source, hz in (("supply", rig.mains_hz), ("drive", rig.supply_hz)):
        cycles, order = rig.fixed(hz), hz * 60 / rig.rpm
        if rig.chance(0.4):
            mm_s = rig.spread(0.003, 1) * rig.random.lognormal(0, 1.2, 40)
            mm_s /= np.arange(1, 41) ** rig.random.uniform(0.5, 2)
            mm_s[int(rig.random.integers(2)) :: 2] *= rig.spread(0.01, 1)
            rig.add_tones(cycles, mm_s)
        for multiple, chance in ((1, 0.03), (2, 0.2), (6, 0.07)):
            if not rig.chance(chance):
                continue
            if rig.chance(0.75):
                rig.add_swell(multiple * cycles, rig.spread(0.05, 1))
            elif rig.chance(0.6):
                rig.other += rig.size(-10, 10) * rig.roughness(multiple * cycles)
            elif source == "supply":
                rig.other += rig.size(-10, 12) * rig.knocks(multiple * cycles)
            else:
                rig.other += rig.size(-5, 15) * rig.noise() * (0.2 + np.sin(np.pi * multiple * cycles) ** 6)
            yield Truth(source, multiple * order)
    if rig.chance(0.2):  # the carrier of a drive, with its sidebands
        carrier_hz, spacing_hz = rig.spread(1000, 8000), rig.supply_hz * rig.random.choice([1, 2, 2])
        cycles = rig.fixed(carrier_hz) + rig.spread(0.001, 3) * rig.wander(rig.spread(0.1, 5))
        carrier = rig.size(-10, 15) * rig.periodic(cycles, rig.random.random(4))
        rig.other += carrier * rig.periodic(rig.fixed(spacing_hz), rig.random.random(4))
        yield Truth("drive", spacing_hz * 60 / rig.rpm)


def logger(rig: Rig) -> Added:
    """Spikes in the cable, and the rhythms of the recorder itself. Neither passes through the housing."""
    for _ in range(int(rig.random.integers(1, 4)) if rig.chance(0.2) else 0):
        of_mains = rig.mains_hz * rig.random.choice([1, 2, 6])
        hz = rig.random.choice([of_mains, rig.supply_hz, rig.spread(15, 300), rig.spread(15, 300)])
        cycles, size = rig.fixed(hz), rig.size(-8, 28)
        if rig.chance(0.5):
            moments = rig.moments(cycles, rig.spread(0.001, 0.08), rig.spread(1e-4, 0.01))
        else:  # fast switching, whose spikes come and go
            moments = rig.random.uniform(0, rig.length - 1, int(hz * rig.time_s[-1] * rig.spread(2, 40)) + 1)
            moments = moments[cycles[moments.astype(int)] % 1 < rig.random.uniform(0.1, 0.6)]
        rig.electrical += size * rig.pulses(
            moments, rig.random.normal(rig.random.random(), 0.5, len(moments))
        )
        yield Truth("logger", hz * 60 / rig.rpm)
    if rig.chance(0.3):  # the zero line drifts
        rig.tones += rig.spread(1e-4, 0.02) * rig.wander(rig.spread(3, 50))
    if rig.chance(0.2):
        hz = rig.spread(8, 300)
        harmonics = rig.spread(0.03, 0.4) * rig.random.lognormal(0, 0.7, 12)
        harmonics *= rig.random.uniform(0.5, 0.95) ** np.arange(12)
        rig.sensor_gain *= np.exp(rig.periodic(rig.fixed(hz), harmonics, in_phase=rig.chance(0.5)))
        yield Truth("logger", hz * 60 / rig.rpm)


def neighbours(rig: Rig) -> Added:
    """Other machines, and the process: tones, beats, stray knocks, and noise that comes and goes."""
    for _ in range(rig.random.poisson(rig.spread(0.5, 6))):
        harmonics = rig.random.lognormal(0, 1, int(rig.random.choice([1, 1, 3, 8])))
        rig.add_tones(
            rig.fixed(rig.spread(8, rig.random.choice([400, 0.4 * rig.rate_hz]))),
            rig.spread(0.003, 0.5) * harmonics / np.arange(1, len(harmonics) + 1) ** 2,
        )
    for _ in range(rig.random.poisson(0.5)):
        hz = rig.spread(0.2, 20) * rig.rpm / 60
        rig.add_swell(rig.fixed(hz), rig.spread(0.03, 0.5))
    if rig.chance(0.4):
        rig.swell *= np.exp(rig.spread(0.01, 0.12) * rig.wander(rig.spread(0.3, 30))).astype(np.float32)
    if rig.chance(0.25):
        moments = rig.random.uniform(
            0, rig.length - 1, rig.random.poisson(rig.revolutions * rig.spread(0.02, 40))
        )
        # Many small knocks, as of cavitation, can be loud together. A few stray ones are not.
        loudest_db = 8 if len(moments) > 5 * rig.revolutions else -8
        rig.other += rig.size(-18, loudest_db) * rig.pulses(moments, rig.scatter(len(moments), 0.8))
    yield from ()


SOURCES = (shaft, vanes, other_shaft, supply, logger, neighbours)
