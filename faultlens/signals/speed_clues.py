"""The speeds at which a shaft may turn, and what speaks for each of them."""

from collections.abc import Sequence

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.network import Clues
from faultlens.signals.arrays import TINY
from faultlens.signals.lines import Lines
from faultlens.signals.mains import is_mains
from faultlens.signals.orders import OrderSpectra
from faultlens.signals.peaks import tallest_peaks

# As multiples of the speed that was stated: wide enough for a wrong shaft, unit or sampling rate.
SLOWEST, FASTEST = 0.15, 12
# Rolling elements slip, and makers differ.
SLIP = 0.02
# A speed that wanders spreads its line by this share.
SAME = 0.012
# Fewer do not give a line.
FEWEST_REVOLUTIONS = 2.5


def shaft_ratios(lines: Lines, lowest: float, highest: float) -> np.ndarray:
    """The speeds, over `lines.rpm`, whose harmonics stand highest: between these two, and anywhere."""
    slowest = max(SLOWEST, FEWEST_REVOLUTIONS / lines.revolutions)
    near = 4 if highest < 1.2 * lowest else 10
    first, last = lines.tones.bins(np.array([slowest, FASTEST]))
    loudest = first + tallest_peaks(lines.loud_tones[first:last], TINY, most=6)
    found = [
        lines.tone_scan.peaks(lowest, highest, near),
        lines.envelope_scan.peaks(lowest, highest, near // 2),
        lines.tone_scan.peaks(slowest, FASTEST, 12),
        lines.envelope_scan.peaks(slowest, FASTEST, 5),
        loudest / lines.tones.bins_per_order,
    ]
    ratios, sizes = _sharpened(lines, np.concatenate(found))
    # Of those that are one line, the tallest stands for all. The hum of the mains is a line of its own.
    is_hum = is_mains(ratios * lines.rpm / 60)
    is_same = (np.abs(ratios - ratios[:, None]) < SAME * ratios + lines.envelope.resolution / 2) & (
        is_hum == is_hum[:, None]
    )
    return ratios[np.unique(np.where(is_same, sizes, -1).argmax(axis=1))] if len(ratios) else ratios


def bearing_ratios(lines: Lines, bearings: Sequence[BearingOrders]) -> np.ndarray:
    """The speeds at which one of the tallest families would be a race's."""
    races = [order for each in bearings for order in (each.bpfo, each.bpfi)]
    if not races:
        return np.empty(0)
    slowest = 2 * lines.envelope.resolution + 0.5
    families = [scan.families(slowest, np.inf, 3) for scan in (lines.envelope_scan, lines.ringing_scan)]
    return np.unique(np.divide.outer(families, races))


def speed_clues(
    lines: Lines, ratios: np.ndarray, is_of_bearing: np.ndarray, bearings: Sequence[BearingOrders]
) -> Clues:
    """Heights are in decibels over the floor."""

    def mean_db(spectra: OrderSpectra, multiples: Sequence[float], band: int = 0) -> np.ndarray:
        return spectra.heights_db[band, spectra.bins(np.outer(multiples, ratios))].mean(axis=0)

    tones, hz = lines.tones, ratios * lines.rpm / 60
    # If it is a harmonic of a slower shaft, that shaft has lines beside it.
    slower = np.arange(2, 9)[:, None]
    beside_db = np.sort(tones.at(np.array([1 / slower, 1 - 1 / slower, 1 + 1 / slower]) * ratios)[0], axis=0)
    loudest_below = np.maximum.accumulate(np.append(lines.loud_tones, 0))
    once = lines.velocity_at(ratios) + TINY
    return {
        **{f"tone at {k:g}x": mean_db(tones, [k]) for k in (0.5, 1, 1.5, 2, 3, 4, 5, 6)},
        "tones at 7x to 10x": mean_db(tones, [7, 8, 9, 10]),
        "lowest of three tones": tones.at(np.outer([1, 2, 3], ratios))[0].min(axis=0),
        "tones around it": mean_db(tones, np.geomspace(0.55, 5.5, 40).tolist()),
        "tones of a slower shaft": beside_db[1:].mean(axis=0).max(axis=0),
        "1x of a slower shaft": tones.at(ratios / slower)[0].max(axis=0),
        "1x under the loudest tone": np.log10(once / (loudest_below[-1] + once)),
        "1x under a slower tone": np.log10(once / (loudest_below[tones.bins(0.8 * ratios)] + once)),
        "2x beside 1x": np.log10(lines.velocity_at(2 * ratios) / once + 1e-3),
        **{f"envelope at {k:g}x": mean_db(lines.envelope.tallest, [k]) for k in (1, 2, 3)},
        "envelope at 4x to 8x": mean_db(lines.envelope.tallest, [4, 5, 6, 7, 8]),
        "envelope at half orders": mean_db(lines.envelope.tallest, [0.5, 1.5, 2.5]),
        "envelope at thirds": mean_db(lines.envelope.tallest, [1 / 3, 2 / 3, 4 / 3]),
        "envelope in the quietest band": mean_db(lines.envelope, [1, 2, 3], lines.quietest),
        "roughness of the quietest band": lines.bands.roughness_db[lines.quietest],
        "1x is mains": is_mains(hz, tones.resolution * lines.rpm / 60 / 8),
        "2x is mains": is_mains(2 * hz, tones.resolution * lines.rpm / 60 / 8),
        "speed": np.log10(hz),
        "resolution": np.log10(lines.envelope.resolution / ratios),
        "averages": np.log10(lines.envelope.averages),
        "comes from a race's lines": is_of_bearing,
        "geometries": len(bearings),
        **_race_clues(lines, ratios, "outer", [each.bpfo for each in bearings]),
        **_race_clues(lines, ratios, "inner", [each.bpfi for each in bearings]),
    }


def _sharpened(lines: Lines, ratios: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each at the top of its first two lines, and then at the finer top of six; and the size of those.

    A bearing's lines can lie beside 3x and 4x, and the hum of the mains beside any. So that they do not pull,
    the first come later, and the second counts for no more than 1x does.
    """
    resolution, columns = lines.envelope.resolution, np.arange(len(ratios))
    for count, reach in ((2, min(0.8 * resolution, 0.03)), (6, min(resolution / 8, 0.002))):
        trials = ratios + np.linspace(-reach, reach, 17)[:, None]
        harmonics = np.arange(1, count + 1)[:, None, None]
        orders = harmonics * trials
        amplitudes = _amplitudes(lines.tones, orders) + _amplitudes(lines.envelope.tallest, orders)
        is_hum = is_mains(orders * lines.rpm / 60, 2 * resolution * lines.rpm / 60)
        sizes = (np.where(is_hum, np.minimum(amplitudes, amplitudes[0]), amplitudes) / harmonics).sum(axis=0)
        ratios = trials[sizes.argmax(axis=0), columns]
    return ratios, sizes.max(axis=0)


def _amplitudes(spectrum: OrderSpectra, orders: np.ndarray) -> np.ndarray:
    """Between the bins, from the parabola through the nearest three. Noise counts for little."""
    bins, row = spectrum.bins(orders), spectrum.heights_db[0]
    below, at, above = (row.take(bins + step, mode="clip") for step in (-1, 0, 1))
    off = (orders * spectrum.bins_per_order - bins).clip(-1, 1)
    return 10 ** ((at + off * (above - below) / 2 + off**2 * (above - 2 * at + below) / 2) / 20)


def _race_clues(lines: Lines, ratios: np.ndarray, race: str, orders: list[float]) -> Clues:
    """A damaged race tells the speed too. Of several geometries, the one that fits best counts."""
    names = ("lines", "lowest line", "sidebands", "lines between", "lines in the quietest band", "tones")
    if not orders:
        return {f"{race} {name}": 0.0 for name in names}
    expected = np.outer(orders, ratios)
    found = lines.envelope_scan.best_between(expected.ravel() * (1 - SLIP), expected.ravel() * (1 + SLIP))
    harmonics = np.arange(1, 5)[:, None, None] * found.reshape(expected.shape)
    best = lines.envelope.tallest.at(harmonics)[0].mean(axis=0).argmax(axis=0)
    harmonics = harmonics[:, best, np.arange(len(ratios))]
    values = (
        lines.envelope.tallest.at(harmonics)[0].mean(axis=0),
        lines.envelope.tallest.at(harmonics[:3])[0].min(axis=0),
        lines.envelope.tallest.at(np.vstack([harmonics - ratios, harmonics + ratios]))[0].mean(axis=0),
        lines.envelope.tallest.at(harmonics - harmonics[0] / 2)[0].mean(axis=0),
        lines.envelope.at(harmonics)[lines.quietest].mean(axis=0),
        lines.tones.at(harmonics)[0].mean(axis=0),
    )
    return {f"{race} {name}": value for name, value in zip(names, values, strict=True)}
