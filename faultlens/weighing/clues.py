"""What an analyst would look at, of each family of lines. Heights are in decibels over the floor.

Nothing here is a limit: the scorer learns what each clue is worth.
"""

from itertools import pairwise

import numpy as np

from faultlens.network import Clues
from faultlens.signals.arrays import TINY
from faultlens.signals.lines import Lines
from faultlens.signals.mains import MAINS_HZ, MAINS_TOLERANCE
from faultlens.signals.orders import PLACE_ERROR
from faultlens.signals.recording import Recording
from faultlens.signals.speed import Speed
from faultlens.weighing.candidates import PARTS
from faultlens.weighing.readout import HARMONICS, Combs

# In resolutions from a line.
AROUND = np.array([-7, -5, -3, 3, 5, 7])[:, None, None]
# In percent. It stands for any order that is further from a part's, and for a part that is not known.
FAR = 8


def clues_of(combs: Combs, speed: Speed, recording: Recording) -> Clues:
    return {
        **_heights(combs),
        **_sidebands(combs, recording),
        **_bands(combs),
        **_tones(combs),
        **_bearing(combs, recording),
        **_other_sources(combs, recording),
        **_other_families(combs),
        **_recording(combs.lines, speed),
    }


def _heights(combs: Combs) -> Clues:
    heights, resolution = combs.heights, combs.envelope.resolution
    around = np.median(combs.at(combs.harmonics[:3] + AROUND * resolution), axis=0)
    return {
        **{f"harmonic {k}": heights[k - 1] for k in range(1, 7)},
        "harmonics 7 to 9": heights[6:9].mean(axis=0),
        "harmonics 10 to 12": heights[9:].mean(axis=0),
        "harmonics without the tallest two": np.sort(heights[:10], axis=0)[:8].mean(axis=0),
        "harmonics in view": np.minimum(combs.envelope.top_order / combs.orders, len(heights)),
        "depth of harmonic 1": combs.depth_db(combs.harmonics[:1]),
        "depth of harmonics 2 and 3": combs.depth_db(combs.harmonics[1:3]),
        "depth of harmonics 4 to 12": combs.depth_db(combs.harmonics[3:]),
        # Slip widens a bearing's lines, and the higher ones more.
        "skirts of harmonics 1 and 2": combs.beside(1.5 * resolution, slice(2)),
        "skirts of harmonics 3 to 6": combs.beside(1.5 * resolution, slice(2, 6)),
        "floor close around it": around.mean(axis=0),
        "lines at halves": combs.at(combs.harmonics[:4] - combs.orders / 2).mean(axis=0),
        "lines at thirds": combs.beside(combs.orders / 3, slice(2)),
    }


def _sidebands(combs: Combs, recording: Recording) -> Clues:
    cages = [combs.orders[combs.cage], *(each.ftf for each in recording.bearings.values())]
    first, depth_db = combs.harmonics[:4], combs.depth_db(combs.sidebands())
    lowest = np.sort(combs.at(np.vstack([first[:3], combs.sidebands(1, slice(3))])), axis=0)[:4]
    over_harmonics = combs.beside(1) - combs.heights[:4].mean(axis=0)
    # If it is itself a sideband of a family one shaft speed away, that family stands taller.
    neighbours = [combs.at(HARMONICS[:6] * (combs.orders + side)).mean(axis=0) for side in (-1, 1)]
    return {
        "lower shaft sideband": combs.at(combs.orders - 1),
        "upper shaft sideband": combs.at(combs.orders + 1),
        "shaft sidebands": combs.beside(1),
        "shaft sidebands of harmonics 5 to 8": combs.beside(1, slice(4, 8)),
        "shaft sidebands of harmonics 2 and 3": combs.beside(1, slice(1, 3)),
        "lowest of three harmonics and their sidebands": lowest.mean(axis=0),
        "second shaft sidebands": combs.beside(2),
        "shaft sidebands beside the harmonics": over_harmonics.clip(-15, 10),
        "family one shaft speed away": np.max(neighbours, axis=0),
        "depth of the shaft sidebands": depth_db,
        "share of the shaft sidebands": depth_db - combs.depth_db(first),
        "cage sidebands": np.max([combs.beside(each) for each in cages], axis=0),
        "second cage sidebands": np.max([combs.beside(2 * each) for each in cages], axis=0),
    }


def _bands(combs: Combs) -> Clues:
    """A housing rings in some bands. Spikes and a logger's lines show best where the machine is silent."""
    bands, own, quietest = combs.lines.bands, combs.bands, combs.lines.quietest
    (low_hz, high_hz), hz = bands.edges_hz[own].T, combs.orders * combs.lines.rpm / 60
    first, ringing = combs.harmonics[:4], combs.lines.ringing

    def ringing_db(orders: np.ndarray) -> np.ndarray:
        return ringing.heights_db[own, ringing.bins(orders)].mean(axis=0)

    return {
        "first harmonics over the quietest band": ringing_db(first),
        "later harmonics over the quietest band": ringing_db(combs.harmonics[4:10]),
        "shaft sidebands over the quietest band": ringing_db(combs.sidebands()),
        "shaft sidebands in all bands together": combs.envelope.at(combs.sidebands())[-1].mean(axis=0),
        "height in all bands together": combs.by_band[-1],
        "height in the middle band": np.median(combs.by_band, axis=0),
        "height in the quietest band": combs.by_band[quietest],
        "height in the loudest band": combs.by_band[bands.level_db.argmax()],
        "height in the lowest band": combs.by_band[0],
        "height in the top band": combs.by_band[-3],
        "band over the quietest": np.log1p(bands.level_db[own] - bands.level_db.min()),
        "band under the loudest": np.log1p(bands.level_db.max() - bands.level_db[own]),
        "roughness of the band": np.log10(bands.roughness_db[own] + 0.05),
        "frequency of the band": np.log10(np.minimum(low_hz * high_hz, 4000**2)) / 2,
        "harmonics that the band can hold": np.log10((high_hz - low_hz) / hz),
        "kurtosis of the band": bands.kurtosis_db[own],
        "slow floor of the band": bands.slow_db[own],
        "fast floor of the band": bands.fast_db[own],
    }


def _tones(combs: Combs) -> Clues:
    """A worn bearing makes tones in the spectrum itself. A sound one does too, but faint ones."""
    lines, harmonics = combs.lines, combs.harmonics[:6]
    heights = lines.tones.at(harmonics)[0]
    velocities = lines.velocity_at(harmonics) * (heights > 10)
    is_apart = np.abs(harmonics - np.rint(harmonics)) > lines.tones.resolution / 2
    # One loud tone is no family.
    second_loudest, third_own = np.sort(velocities, axis=0)[-2], np.sort(velocities * is_apart, axis=0)[-3]
    loudest = lines.velocity[lines.tones.bins(np.array(0.8)) :].max(initial=0) + TINY
    first, sidebands = (
        lines.velocity_at(each).sum(axis=0) for each in (harmonics[:3], combs.sidebands(1, slice(3)))
    )
    return {
        "first tones": heights[:3].clip(max=20).mean(axis=0),
        "later tones": lines.tones.at(combs.harmonics[3:])[0].clip(max=20).mean(axis=0),
        "shaft sidebands of the tones": np.log10(sidebands / (first + TINY) + 0.03),
        "tones at halves": lines.tones.at(harmonics[:3] - combs.orders / 2)[0].clip(max=20).mean(axis=0),
        "tones beside the loudest": np.minimum(second_loudest / loudest, 1),
        "tones in mm/s": np.minimum(second_loudest, 2) * lines.is_calibrated,
        "own tones in mm/s": np.minimum(third_own, 0.8) * lines.is_calibrated,
    }


def _bearing(combs: Combs, recording: Recording) -> Clues:
    geometries = [each for bearing in recording.bearings.values() for each in bearing.variants]
    cage = combs.orders[combs.cage]
    clues: dict[str, np.ndarray | float] = {
        "bearing is known": bool(geometries),
        "orders are estimated": any(each.is_estimated for each in recording.bearings.values()),
        "order": np.log10(combs.orders),
        # With 7 to 9 balls, the outer-race order lies in the second range, and the inner in the third.
        **{
            f"order from {lowest} to {highest}": (combs.orders > lowest) & (combs.orders < highest)
            for lowest, highest in pairwise((0, 2.3, 4.2, 5.7, 16))
        },
        # A race's order is a multiple of the cage's speed against that race.
        "on a multiple of the cage": combs.closeness(cage, error=3 * PLACE_ERROR),
        "on a multiple of the cage against the shaft": combs.closeness(
            abs(1 - cage) + TINY, error=3 * PLACE_ERROR
        ),
    }
    for part in PARTS:
        expected = [each.strikes[part] for each in geometries] or [np.inf]
        percent = 100 * (combs.orders / np.reshape(expected, (-1, 1)) - 1)
        percent = np.take_along_axis(percent, np.abs(percent).argmin(axis=0)[None], axis=0)[0]
        was_sought = np.array([each.part == part for each in combs.found])
        clues[f"nearness to {part}"] = (FAR - np.abs(percent)).clip(0) ** 2
        clues[f"side of {part}"] = np.where(np.abs(percent) < FAR / 2, percent, 0)
        clues[f"sought as {part}"] = was_sought
        clues[f"strength of {part}"] = combs.strongest(was_sought)
    return clues


def _other_sources(combs: Combs, recording: Recording) -> Clues:
    orders, lines, per_hz = combs.orders, combs.lines, 60 / combs.lines.rpm
    described = [
        each.order for each in recording.facts.frequencies if each.order != 1 and not each.is_of_bearing
    ]
    mains = np.multiply(MAINS_HZ, per_hz)
    supply = [recording.supply_hz * per_hz] if recording.supply_hz else []
    # The mesh of a gear is a multiple of the speeds of both its wheels.
    teeth = np.arange(10, max(lines.tones.top_order, 11))
    mesh_db = lines.tones.at(teeth)[0]
    mesh = teeth[mesh_db.argmax()]
    first, sidebands = combs.harmonics[:3], combs.sidebands(1, slice(3))
    resolutions = np.abs(orders - np.rint(orders)) / combs.envelope.resolution
    over_shaft = combs.at(sidebands) - combs.at(np.rint(sidebands).clip(1)).clip(0)
    beside_shaft = combs.own_heights(np.array([1, 0.5]))
    beside_all = combs.own_heights(np.concatenate([[1, 0.5], orders, mains, 2 * mains, described]))
    return {
        "on a multiple of the shaft": combs.closeness(1),
        "near a multiple of the shaft": combs.closeness(1, error=0.006),
        "resolutions from a multiple of the shaft": np.log10(resolutions + 0.1).clip(max=1),
        "on a half order": combs.closeness(0.5),
        # A drive's supply turns a little faster than a multiple of the shaft.
        "just over an even order": np.abs(orders / (2 * np.rint(orders / 2).clip(1)) - 1.028) < 0.027,
        "on the mains": combs.closeness(mains, 12, MAINS_TOLERANCE / 2),
        "on twice the mains": combs.closeness(2 * mains, 1, MAINS_TOLERANCE / 2),
        "supply is known": bool(supply),
        "on the supply": combs.closeness(supply, 12, 3 * PLACE_ERROR),
        "on a described part": combs.closeness(described, 3, 4 * PLACE_ERROR),
        "height of a mesh": mesh_db.max(),
        "divides the mesh": np.cos(np.pi * mesh / orders) ** 16,
        "first harmonics beside the shaft's": beside_shaft[:3].mean(axis=0),
        "later harmonics beside the shaft's": beside_shaft[3:10].mean(axis=0),
        # A shaft's line that comes and goes has skirts, which pass for the lines beside it.
        "nearest lines of the shaft": combs.at(np.rint(first).clip(1)).mean(axis=0),
        "lines across those of the shaft": combs.at(2 * np.rint(first) - first).mean(axis=0),
        "sidebands beside the shaft's": over_shaft.mean(axis=0),
        "first harmonics of its own": beside_all[:3].mean(axis=0),
        "later harmonics of its own": beside_all[3:10].mean(axis=0),
        "shaft's lines in the band": combs.at(HARMONICS[:3]).mean(axis=0),
        "shaft's later lines in the band": combs.at(HARMONICS[3:]).mean(axis=0),
        "cage's lines in the band": combs.at(HARMONICS[:4] * orders[combs.cage]).mean(axis=0),
    }


def _other_families(combs: Combs) -> Clues:
    """A strong family has echoes: its harmonics and its sidebands pass for families too."""
    own, other = combs.orders[:, None], combs.orders[None, :]
    reach = combs.envelope.width(own)
    is_other = np.abs(own - other) > reach
    is_fast = is_other & (other > 1.5)

    def is_sideband(spacing: float) -> np.ndarray:
        steps = np.array([own - other, own - 2 * other]) / spacing
        return ((np.abs(steps - np.rint(steps)) * spacing < reach) & (np.abs(steps) < 4.5)).any(axis=0)

    with_sidebands = (combs.heights[:3].mean(axis=0) + 2 * combs.beside(1, slice(3))) / 3
    is_harmonic = np.abs(own - np.rint(own / other) * other) < reach
    return {
        "strength": combs.strengths,
        "strength with the shaft sidebands": with_sidebands,
        "strongest other family": combs.strongest(is_fast),
        "strongest slow family": combs.strongest(is_other & (other < 1.5) & (other != 1)),
        "strongest family with it as a harmonic": combs.strongest(is_other & is_harmonic & (other != 1)),
        "strongest family with it as a shaft sideband": combs.strongest(is_fast & is_sideband(1)),
        "strongest family with it as a cage sideband": combs.strongest(
            is_fast & is_sideband(combs.orders[combs.cage])
        ),
        "strongest family close to it": combs.strongest(is_other & (np.abs(other / own - 1) < 0.04)),
    }


def _recording(lines: Lines, speed: Speed) -> Clues:
    bands, loudest = lines.bands, lines.bands.level_db.argmax()
    return {
        "resolution": np.log10(lines.envelope.resolution),
        "averages": np.log10(lines.envelope.averages),
        "bandwidth": np.log10(min(bands.edges_hz.max(), 6000)),
        "score of the speed": speed.score,
        "speed shown by the shaft": speed.shown_by == "shaft",
        "speed shown by the bearing": speed.shown_by == "bearing",
        "highest slow floor": bands.slow_db.max(),
        "highest bursts": (bands.slow_db - bands.fast_db).max(),
        "highest kurtosis": bands.kurtosis_db.max(),
        "slow floor of the loudest band": bands.slow_db[loudest],
        "kurtosis of the loudest band": bands.kurtosis_db[loudest],
        "kurtosis of the quietest band": bands.kurtosis_db[lines.quietest],
        "roughness of the quietest band": np.log10(bands.roughness_db[lines.quietest] + 0.05),
    }
