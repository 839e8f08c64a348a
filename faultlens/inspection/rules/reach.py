"""What could hide a bearing's fault, though it could not make one: a recording that is short, slow or cut."""

from collections.abc import Iterator, Sequence

from faultlens.inspection import limits
from faultlens.inspection.results import Doubt, Remark, Sign
from faultlens.signals.envelope import SAMPLES_PER_PERIOD
from faultlens.signals.measurement import LEAST_SAMPLES, MeasuredChannel, Measurement

# Of an unknown bearing: the inner-race order of one with nine or ten elements.
USUAL_ORDER = 6
ADVISED_REVOLUTIONS = 30


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Remark]:
    for measured in measurement.vibration if measurement.shaft.speed.rpm else ():
        yield from _obstacles(measured)
        if measured.lines:
            yield from _unsearched(measured)


def _obstacles(measured: MeasuredChannel) -> Iterator[Remark]:
    channel, axis = measured.channel, measured.channel.direction
    orders = [order for each in measured.recording.bearings.values() for order in each.strikes.values()]
    # One line is no family, so two harmonics of every fault must be in view.
    needed_hz = SAMPLES_PER_PERIOD * 2 * max(orders, default=USUAL_ORDER) * measured.rpm / 60
    if measured.revolutions < limits.FEWEST_REVOLUTIONS or len(channel.samples) < LEAST_SAMPLES:
        yield Doubt(
            f"The recording is too short: {len(channel.samples)} samples, {measured.revolutions:.3g} "
            f"revolutions. Record at least {ADVISED_REVOLUTIONS} revolutions "
            f"({ADVISED_REVOLUTIONS * 60 / measured.rpm:.3g} s), and better 120.",
            axis,
            ("bearings", "gears"),
        )
    elif channel.rate_hz < needed_hz:
        yield Doubt(
            f"The signal is sampled too slowly: at {channel.rate_hz:g} Hz, where this speed needs at least "
            f"{needed_hz:.0f} Hz. Impacts show best at 10 kHz or more.",
            axis,
            ("bearings", "gears"),
        )
    elif channel.rate_hz < limits.RINGING_RATE_HZ:
        yield Remark(
            "At this sampling rate, early bearing damage does not show. That takes 10 kHz or more.",
            axis,
            ("bearings",),
        )
    elif measured.revolutions < limits.ENOUGH_REVOLUTIONS:
        yield Remark(
            f"In {measured.revolutions:.0f} revolutions, faint bearing damage does not show. To rule it out, "
            f"record {ADVISED_REVOLUTIONS * 60 / measured.rpm:.2g} s or more.",
            axis,
            ("bearings",),
        )


def _unsearched(measured: MeasuredChannel) -> Iterator[Remark]:
    """A fault may begin late in a long recording."""
    searched_s, axis = measured.steady.duration_s, measured.channel.direction
    searched = f"Only the first {searched_s:.0f} s were searched for impacts."
    if (louder_s := measured.louder_from_s) is not None:
        advice = f"The signal gets louder at about {louder_s:.0f} s: cut out that part, and inspect it too."
        yield Doubt(f"{searched} {advice}", axis)
    elif searched_s < 0.9 * measured.channel.duration_s:
        yield Remark(f"{searched} The rest is no louder.", axis)
