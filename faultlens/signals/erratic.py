"""Impacts that keep their rhythm only for a moment, as those of a damaged ball do.

A ball turns about ever new axes, so its defect meets the races only now and then. Short windows and a squared
envelope, in which a few hard impacts count most, show that better than the whole recording does.
"""

from dataclasses import dataclass, field, replace

from faultlens.bearings import BearingOrders
from faultlens.signals.envelope_combs import floor_heights
from faultlens.signals.envelope_faults import fault_lines, top_order
from faultlens.signals.recording import Channel
from faultlens.signals.spectra import mean_envelope_spectra

MOST_REVOLUTIONS = 300
# Over the envelope floor of steady noise. Sound machines reach 8 dB, and a lone window scatters more.
IMPACTS_DB, LONE_WINDOW_DB = 8.2, 1.0
# Impacts that come at random raise the whole floor alike. Bursts raise its lowest orders by this much more.
BURSTS_DB = 2.5
BALL_MARGIN_DB = 1.0


@dataclass(frozen=True)
class Erratic:
    """`ball_orders` has the order of the ball lines that count, by bearing."""

    has_impacts: bool = False
    has_bursts: bool = False
    ball_orders: dict[str, float] = field(default_factory=dict)


def erratic_impacts(channel: Channel, rpm: float, bearings: dict[str, BearingOrders]) -> Erratic:
    start = replace(channel, samples=channel.samples[: round(MOST_REVOLUTIONS * 60 / rpm * channel.rate_hz)])
    spectra = mean_envelope_spectra(start, rpm, max(map(top_order, bearings.values()), default=16))
    (slow_db,), (fast_db,) = floor_heights(spectra)
    has_impacts = bool(slow_db > IMPACTS_DB + LONE_WINDOW_DB * (spectra.averages < 2))
    balls = {name: fault_lines(spectra, each, ["ball"])["ball"] for name, each in bearings.items()}
    return Erratic(
        has_impacts,
        has_impacts and bool(slow_db - fast_db > BURSTS_DB),
        {
            name: float(lines.comb.order[0])
            for name, lines in balls.items()
            if lines.comb.height_db[0] > lines.needed_db[0] + BALL_MARGIN_DB
        },
    )
