"""The shaft's speed: as stated or measured, and the true one near that."""

import numpy as np

from faultlens.signals.angle import pulse_times_s, pulses_per_rev
from faultlens.signals.interference import MAINS_TOLERANCE, is_mains
from faultlens.signals.orders import OrderSpectra
from faultlens.signals.peaks import tallest_peaks
from faultlens.signals.recording import Recording
from faultlens.units import conversion_factor

# An induction motor's slip at full load, were its synchronous speed stated.
FURTHEST = 0.06
RATIOS = np.linspace(1 - FURTHEST, 1 + FURTHEST, 1201)
HARMONICS = np.arange(1, 7)
# Noise reaches this less than once in 100,000 bins.
LINE_DB = 11
# A taller line is no surer to be the shaft's, and it may be a bearing's.
TALLEST_DB = 20
# Where nothing shows at 1x, a line this tall needs no harmonics to pass for the shaft's.
LONE_LINE_DB = 30
# The stated speed is more likely to be 1% off than 5%.
DB_PER_PERCENT = 1.5
# A line of so many periods is sharp only if the speed changes by less than 1%.
STEADY_PERIODS = 150
SHARP_DB = 12


def shaft_speed(recording: Recording) -> float | None:
    """In rpm: as stated, or else the mean of a speed channel that has a unit or holds pulses."""
    if recording.rpm is not None:
        return float(recording.rpm)
    for channel in (each for each in recording.channels if each.kind == "speed" and len(each.samples)):
        if pulses := pulses_per_rev(channel, recording):
            steps_s = np.diff(pulse_times_s(channel))
            return float(60 / steps_s.mean() / pulses) if len(steps_s) else 0.0
        if to_rpm := conversion_factor(channel.unit or "", "rpm"):
            return abs(float(np.mean(channel.samples, dtype=float))) * to_rpm
    return None


def speed_ratio(tones: OrderSpectra, envelopes: OrderSpectra, rpm: float) -> float | None:
    """The true speed over `rpm`; None if neither 1x nor 2x shows in the spectrum or the envelope."""
    orders = np.outer(HARMONICS, RATIOS)
    heights = np.array(
        [
            np.interp(orders, each.orders, each.heights_db[0, :-1], right=0)
            for each in (tones, envelopes.merged())
        ]
    )
    # The hum of the mains lies just above the harmonics of an induction motor, and must not pull them up.
    # So a line there counts for no more than 1x does.
    hums = is_mains(orders * rpm / 60, tones.resolution * rpm / 60) & (np.abs(RATIOS - 1) > MAINS_TOLERANCE)
    hums[0] = False
    shown = heights[:, :1].clip(min=LINE_DB - 1)
    heights = np.where(hums, np.minimum(heights, shown), heights)
    # The envelope has lines of many other parts, so it decides only if the spectrum has no clear 1x.
    used = heights[:1] if heights[0, 0].max() >= TALLEST_DB else heights
    # A bearing's lines can lie beside 3x and 4x, so these only help to choose.
    shows = used[:, :2].max(axis=(0, 1)) >= LINE_DB
    capped = np.minimum(used, TALLEST_DB + 0.1 * (used - TALLEST_DB))
    scores = (capped / HARMONICS[:, None]).sum(axis=(0, 1)) - 100 * DB_PER_PERCENT * np.abs(RATIOS - 1)
    best = int(np.where(shows, scores, -np.inf).argmax())
    # A maximum at the end of the range is the flank of something outside it.
    if not shows[best] or best in (0, len(RATIOS) - 1):
        return None
    # The top of the first lines, and then the finer one of all.
    for lines, reach in (
        (used[:, :2], min(tones.resolution, 0.025)),
        (heights, min(tones.resolution / 20, 0.002)),
    ):
        near = np.flatnonzero(np.abs(RATIOS - RATIOS[best]) <= reach)
        best = int(near[(10 ** (lines[..., near] / 20)).sum(axis=(0, 1)).argmax()])
    return float(RATIOS[best])


def is_steady(tones: OrderSpectra, rpm: float) -> bool:
    """Whether a high enough harmonic of the shaft is one sharp line. `tones` are in orders of `rpm`."""
    orders = HARMONICS[2 * HARMONICS / tones.resolution >= STEADY_PERIODS]
    orders = orders[~is_mains(orders * rpm / 60, tones.resolution * rpm / 60)]
    beside = orders + tones.resolution * np.array([-2, -1.5, -1.2, 1.2, 1.5, 2])[:, None]
    return bool((tones.tops(orders)[0] > tones.at(beside)[0].max(axis=0).clip(3) + SHARP_DB).any())


def other_speed(tones: OrderSpectra, rpm: float, explained: np.ndarray) -> float | None:
    """The order of a line that looks more like the shaft's than 1x does: tall, and with harmonics."""
    own_db = tones.tops(np.ones(1))[0, 0]
    peaks = tallest_peaks(tones.heights_db[0], TALLEST_DB, apart=tones.resolution * tones.bins_per_order)
    for order in np.sort(peaks) / tones.bins_per_order:
        if (
            not 0.2 < order < 4.2
            or is_mains(order * rpm / 60)
            or (np.abs(explained / order - 1) < 0.02).any()
        ):
            continue
        # At half or a third of the stated speed, a shaft has a harmonic at 1x.
        takes_1x = any(abs(multiple * order - 1) < 0.02 for multiple in (2, 3))
        heights_db = tones.tops(order * HARMONICS[:3])[0]
        is_like_a_shaft = heights_db[1:].min() > LINE_DB or (
            own_db < LINE_DB and heights_db[0] > LONE_LINE_DB
        )
        if is_like_a_shaft and (own_db < LINE_DB or (takes_1x and heights_db[0] > own_db - 6)):
            return float(order)
    return None
