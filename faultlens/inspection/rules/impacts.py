"""Impacts that no rule before has explained, and what could have hidden some."""

from collections.abc import Iterator, Sequence

from faultlens.faults import BEARING_FAULTS
from faultlens.inspection.bearing_words import lines_of
from faultlens.inspection.levels import signs_on
from faultlens.inspection.results import Doubt, Remark, Sign
from faultlens.signals.bearing_lines import best_of, is_unusual
from faultlens.signals.combs import Pattern, comb_near
from faultlens.signals.envelope_faults import REVOLUTIONS
from faultlens.signals.impacts import Impacts, Suspect
from faultlens.signals.measurement import TOP_ORDER, MeasuredChannel, Measurement
from faultlens.signals.speed import LINE_DB

# Few housings ring below a third of this.
RINGING_RATE_HZ = 6000
SLIP = 0.012


def check(measurement: Measurement, earlier: Sequence[Sign]) -> Iterator[Remark]:
    for measured in measurement.vibration if measurement.rpm else ():
        axis = measured.channel.direction
        obstacles = list(_obstacles(measured))
        yield from (Doubt(text, axis) for text in obstacles)
        if not (impacts := measured.impacts):
            continue
        if not signs_on(measured, earlier, *BEARING_FAULTS, "gear", "looseness", "sensor"):
            yield from _unexplained(measured)
            yield from (Doubt(text, axis) for text in _suspicions(impacts))
        yield from _spikes(impacts, axis)
        yield from _unsearched(measured)
        if measured.channel.rate_hz < RINGING_RATE_HZ and not obstacles:
            yield Remark(
                "At this sampling rate only late bearing damage shows. Early damage takes 10 kHz or more.",
                axis,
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


def _spikes(impacts: Impacts, axis: str | None) -> Iterator[Remark]:
    if not (spikes := impacts.spikes):
        return
    hz = spikes.orders[spikes.power.argmax()] * impacts.rpm / 60
    seen = f"Electrical spikes were left out. Their tallest line is at {hz:.1f} Hz."
    orders = [
        each
        for bearing in impacts.recording.bearings.values()
        for each in (bearing.bpfo, bearing.bpfi, bearing.ftf)
    ]
    if any(
        comb_near(spikes, order, SLIP, Pattern(harmonics=3, ignored=2)).height_db > LINE_DB
        for order in orders
    ):
        yield Doubt(
            f"{seen} They could hide a fault at the same rate: shield the cable, or record at another speed.",
            axis,
        )
    else:
        yield Remark(seen, axis)


def _unexplained(measured: MeasuredChannel) -> Iterator[Doubt]:
    impacts, axis = measured.impacts, measured.channel.direction
    assert impacts
    if knock := impacts.knock:
        yield Doubt(
            f"Something knocks at {knock.order:.3f} x shaft speed ({knock.order * impacts.rpm / 60:.1f} "
            "Hz), as a loose part, a rub, a belt or a damaged tooth does. Describe the gears and belts in "
            "plant.yaml, and listen where it is loudest.",
            axis,
        )
    elif measured.erratic.has_impacts and not impacts.spikes:
        yield Doubt(
            "There are impacts that keep to no fault's rhythm, as from a damaged ball, dirt, poor "
            "lubrication or looseness. Check the lubricant, and record again for longer.",
            axis,
        )


def _suspicions(impacts: Impacts) -> Iterator[str]:
    """Lines at a fault's order that are too low to count, or that lie on those of another source."""
    if impacts.suspects or impacts.knock or impacts.geared_knock:
        return
    for (name, fault), combs in impacts.combs.items():
        # The vibration of many sound bearings swells with the cage.
        if fault != "cage" and is_unusual(impacts.spectra, combs, fault):
            near = Suspect(name, fault, *best_of(impacts.spectra, combs, fault))
            yield (
                f"{lines_of(impacts, near)} A sound bearing can show nearly as much: measure again, and see "
                "whether they grow."
            )
            return
        # Twice the ball-spin order of many small bearings is all but 4, which any machine may show.
        if fault == "ball":
            continue
        hidden = Suspect(
            name, fault, *best_of(impacts.spectra, impacts.combs_in(impacts.spectra, name, fault), fault)
        )
        is_at_order = abs(hidden.comb.order / impacts.recording.bearings[name].strikes[fault] - 1) < SLIP
        if hidden.margin_db > 0 and is_at_order and (source := impacts.source_of(hidden.comb.order)):
            yield (
                f"{lines_of(impacts, hidden)} That is also a multiple of {source.name}. Record at another "
                "speed, or compare with a sound machine."
            )
            return


def _obstacles(measured: MeasuredChannel) -> Iterator[str]:
    """What could hide a fault's lines, though it could not make them."""
    channel, bearings = measured.channel, measured.recording.bearings.values()
    if not measured.is_long_enough:
        yield (
            f"The recording is too short: {len(channel.samples)} samples, {measured.revolutions:.3g} "
            f"revolutions. Record at least {REVOLUTIONS} revolutions "
            f"({REVOLUTIONS * 60 / measured.rpm:.3g} s), and better 120."
        )
        return
    orders = [3 * order for each in bearings for order in each.strikes.values()]
    if channel.rate_hz < (needed_hz := measured.rate_needed_hz(max(orders, default=TOP_ORDER / 2))):
        yield (
            f"The signal is sampled too slowly: at {channel.rate_hz:g} Hz, where this speed needs at least "
            f"{needed_hz:.0f} Hz. Impacts show best at 10 kHz or more."
        )
