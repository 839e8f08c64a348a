"""The shaft's speed: as stated or measured, and as the signal shows it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.network import Network
from faultlens.signals.angle import pulse_times_s, pulses_per_rev
from faultlens.signals.lines import Lines
from faultlens.signals.mains import is_mains
from faultlens.signals.orders import OrderSpectra
from faultlens.signals.recording import Recording
from faultlens.signals.speed_clues import SAME, SLIP, bearing_ratios, shaft_ratios, speed_clues
from faultlens.units import conversion_factor

WEIGHTS = Path(__file__).with_name("speed_weights.json")
# An induction motor's slip at full load, were its synchronous speed stated.
FURTHEST = 0.06
# Scores are logarithms of odds. A speed gains the first for being the stated one, and loses the second
# for each percent that it lies from that. It gains the third for lying in a drive's range.
STATED_SCORE, SCORE_PER_PERCENT, RANGE_SCORE = 2.5, 0.3, 1.5
LOWEST_SCORE = -10.0
# Noise reaches this height less than once in 100,000 bins. The second is that of a tall line.
LINE_DB, TALL_DB = 11, 15
# A line of so many periods is sharp only if the speed changes by less than 1%.
STEADY_PERIODS = 150
SHARP_DB = 12
HARMONICS = np.arange(1, 7)


@dataclass(frozen=True)
class Speed:
    """`shown_by` says whose lines give `rpm`. If it is None, the speed is taken on trust.

    `other_rpm` is the likeliest speed outside what was stated. The scores are logarithms of odds, by the
    signal alone: `score` that of the likeliest speed inside, and `other_score` that of `other_rpm`.
    """

    rpm: float
    shown_by: Literal["shaft", "bearing"] | None = None
    score: float = LOWEST_SCORE
    other_rpm: float = 0.0
    other_score: float = LOWEST_SCORE

    @property
    def is_sure(self) -> bool:
        """Whether the signal would show this shaft even if no speed were stated."""
        return self.shown_by is not None and self.score > 0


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


def find_speed(
    axes: Sequence[Lines],
    stated_rpm: float | None,
    rpm_range: tuple[float, float] | None,
    bearings: Sequence[BearingOrders],
) -> Speed:
    """The likeliest speed near the stated one, or in the range. All `axes` are in orders of one speed."""
    scale_rpm = axes[0].rpm
    allowed = [*(rpm_range or ()), *([stated_rpm] if stated_rpm else [])]
    lowest, highest = min(allowed) * (1 - FURTHEST) / scale_rpm, max(allowed) * (1 + FURTHEST) / scale_rpm
    of_shaft = np.concatenate([shaft_ratios(lines, lowest, highest) for lines in axes])
    ratios = np.concatenate([of_shaft, *(bearing_ratios(lines, bearings) for lines in axes)])
    speed = Speed(stated_rpm or scale_rpm)
    if not len(ratios):
        return speed
    is_of_bearing = np.arange(len(ratios)) >= len(of_shaft)
    network = Network.load(WEIGHTS)
    scores = np.max(
        [network.scores(speed_clues(each, ratios, is_of_bearing, bearings))[:, 0] for each in axes], axis=0
    )
    speeds_rpm, is_inside = ratios * scale_rpm, (ratios > lowest) & (ratios < highest)

    gains = np.full(len(ratios), RANGE_SCORE if rpm_range else -np.inf)
    if stated_rpm:
        near = STATED_SCORE - SCORE_PER_PERCENT * 100 * np.abs(speeds_rpm / stated_rpm - 1)
        # A race's lines must not pull a stated speed to where they fit it.
        gains = np.maximum(gains, np.where(is_of_bearing, -np.inf, near))
    # A race's lines raise the score of every speed near theirs. The shaft must have a line of its own too.
    line_db = np.max([_tallest_line_db(each, ratios) for each in axes], axis=0)
    totals = np.where(is_inside & ((line_db > LINE_DB) | is_of_bearing), scores + gains, -np.inf)
    if stated_rpm and totals.max() <= 0:
        # An engine may show only its 2x. A tall line just where the stated speed puts one confirms that
        # speed.
        is_confirmed = ~is_of_bearing & (np.abs(speeds_rpm / stated_rpm - 1) < SAME) & (line_db > TALL_DB)
        totals = np.where(is_confirmed, line_db, -np.inf)

    def best_of(scored: np.ndarray) -> int:
        """The shaft's own lines are more exact than those of a bearing, which slips."""
        is_exact = ~is_of_bearing & (np.abs(ratios / ratios[scored.argmax()] - 1) < SLIP) & (scored > 0)
        return int(np.where(is_exact, scored, -np.inf).argmax() if is_exact.any() else scored.argmax())

    if totals.max() > 0:
        best = best_of(totals)
        speed = Speed(round(float(speeds_rpm[best]), 6), "bearing" if is_of_bearing[best] else "shaft")
    outside = np.where(is_inside, LOWEST_SCORE, scores)
    return replace(
        speed,
        score=float(scores[is_inside].max(initial=LOWEST_SCORE)),
        other_rpm=float(speeds_rpm[best_of(outside + STATED_SCORE)]),
        other_score=float(outside.max()),
    )


def _tallest_line_db(lines: Lines, ratios: np.ndarray) -> np.ndarray:
    orders = np.outer(HARMONICS[:3], ratios)
    return np.maximum(lines.tones.at(orders), lines.ringing.tallest.at(orders))[0].max(axis=0)


def is_steady(tones: OrderSpectra, rpm: float) -> bool:
    """Whether a high enough harmonic of the shaft is one sharp line. `tones` are in orders of `rpm`."""
    orders = HARMONICS[2 * HARMONICS / tones.resolution >= STEADY_PERIODS]
    orders = orders[~is_mains(orders * rpm / 60, tones.resolution * rpm / 60)]
    beside = orders + tones.resolution * np.array([-2, -1.5, -1.2, 1.2, 1.5, 2])[:, None]
    return bool((tones.tops(orders)[0] > tones.at(beside)[0].max(axis=0).clip(3) + SHARP_DB).any())
