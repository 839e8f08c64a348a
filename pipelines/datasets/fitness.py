"""Whether recordings are fit to learn from, alone and beside those that a data set has."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from faultlens.errors import Problem
from faultlens.features.cutting import SLACK
from faultlens.features.families import FACTS
from faultlens.features.outlines import Outline, outline
from faultlens.features.quality import LEAST_SHARE_OF_THE_RATE
from faultlens.io.bearing import bearing_of
from faultlens.messages import listed, note
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Recording
from faultlens.units import conversion_factor
from pipelines.tables.entry import Entry
from pipelines.tables.manifest import unreadable


def unfit(new: list[Entry], others: list[Entry]) -> list[Problem]:
    """Reads the `new` recordings. What only weakens a model is told in a message, and is no problem."""
    return unreadable(new, partial(_faults, _usual(others) if new and others else None))


def _usual(entries: list[Entry]) -> Outline:
    """The first one's outline, less the facts that others lack. A speed is known for all or for none."""
    first, fields = outline(entries[0].read()), [entry.channels[0].fields for entry in entries]
    shared = {
        "rpm": True,
        "bearing": all(map(bearing_of, fields)),
        "supply_hz": all(each.supply_hz for each in fields),
    }
    return replace(first, known=tuple(fact for fact in first.known if shared[fact]))


def _faults(usual: Outline | None, source: str, recording: Recording) -> Iterator[Problem]:
    measurement = Measurement(recording)
    yield from _sensor_faults(source, measurement)
    own = outline(measurement)
    if own.rpm and own.duration_s * SLACK < 60 / own.rpm:
        yield Problem(
            f"It lasts {own.duration_s:.3g} s, less than one revolution at {own.rpm:g} rpm",
            "Check the stated speed and sampling rate, or leave this recording out",
            source,
        )
    if usual:
        yield from _losses(source, own, usual)


def _losses(source: str, own: Outline, usual: Outline) -> Iterator[Problem]:
    """All recordings share one recipe, so the poorest decides which features there are."""
    for fact in usual.known:
        if fact not in own.known:
            yield Problem(
                f"It lacks {FACTS[fact]}, so training would lose the features that need it",
                "State it, as for the other recordings, or leave this recording out",
                source,
                field=fact,
            )
    channels = {channel.name: channel for channel in own.channels}
    if channels.keys().isdisjoint(channel.name for channel in usual.channels):
        yield Problem(
            f"It has {listed(channels)}, but the data set has {listed(each.name for each in usual.channels)}",
            "Give the same sensor the same kind and phase",
            source,
        )
        return
    for wanted in usual.channels:
        if (channel := channels.get(wanted.name)) is None:
            note(f"{source}: It has no {wanted.name}, so training leaves that out of every recording.")
        elif channel.unit and wanted.unit and conversion_factor(channel.unit, wanted.unit) is None:
            yield Problem(
                f"Its {channel.name} is in {channel.unit}, and the data set's in {wanted.unit}",
                "Convert it with `scale`, or make it a data set of its own",
                source,
                field="unit",
            )
        elif channel.rate_hz < LEAST_SHARE_OF_THE_RATE * wanted.rate_hz:
            note(
                f"{source}: Its {channel.name} has {channel.rate_hz:g} Hz, where others have "
                f"{wanted.rate_hz:g} Hz. Training reads every recording at the lowest rate."
            )


def _sensor_faults(source: str, measurement: Measurement) -> Iterator[Problem]:
    for quality in (each.quality for each in measurement.channels):
        if quality.is_flat:
            cause = f"{quality.complaint} A model would learn that as a sign of its class"
            yield Problem(cause, "Leave this recording out, or cut it to where the sensor worked", source)
        elif quality.complaint:
            note(f"{source}: {quality.complaint} It is used, but its peaks are wrong.")
