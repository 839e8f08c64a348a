"""The one way from samples and a manifest's fields to a `Recording`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias, cast

import numpy as np

from faultlens.bearings import SLEEVE, BearingOrders, is_sleeve
from faultlens.errors import refusal
from faultlens.io.bearing import as_fields, bearing_of
from faultlens.io.fields import FIELDS, OF_A_CHANNEL, Fields
from faultlens.io.spectrum import looks_like_magnitudes, spectrum_refusal
from faultlens.io.trace import LONG_CHANNEL_SAMPLES, PIECE_SAMPLES
from faultlens.plant.facts import PointFacts
from faultlens.plant.plant import NO_PLANT, Plant
from faultlens.signals.recording import Channel, Kind, Recording
from faultlens.units import conversion_factor, unit_name

# The fourth power of a sample, which kurtosis needs, stays finite below this.
LARGEST_SAMPLE = 1e30

# One channel as it was read: its samples, not yet scaled, and what its row and its file state.
Sampled: TypeAlias = tuple[np.ndarray, Fields]


def build_recording(channels: Sequence[Sampled], plant: Plant = NO_PLANT) -> Recording:
    """What describes the whole recording may stand in any row. The plant fills in what no row states."""
    if not channels:
        raise refusal("There is no channel", "Give at least one")
    rows = completed([fields for _, fields in channels], plant)
    shared = shared_fields(rows)
    if len(kinds := [row.kind or "vibration" for row in rows]) > len(set(kinds)):
        # Axes tell channels apart as phases do. A lone channel keeps its plain name, whatever its axis.
        rows = [row.changed(phase=row.phase or row.axis) for row in rows]
    built = tuple(_channel(samples, row) for (samples, _), row in zip(channels, rows, strict=True))
    bearing = bearing_of(shared)
    facts = _with_bearing(plant.facts(shared.asset, shared.point), shared.bearing, bearing)
    return Recording(built, shared.rpm, bearing, shared.supply_hz, facts)


def _with_bearing(facts: PointFacts, name: str | None, orders: BearingOrders | None) -> PointFacts:
    """The row's bearing takes the place of the plant's, unless it is one of them."""
    if orders:
        return facts if orders in facts.bearings.values() else replace(facts, has_sleeve=False)
    if name is None or (is_sleeve(name) and facts.has_sleeve):
        return facts
    if is_sleeve(name):
        return replace(facts, bearings={}, unknown_bearings=(), has_sleeve=True)
    return replace(facts, bearings={}, unknown_bearings=(name,), has_sleeve=False)


def completed(rows: Sequence[Fields], plant: Plant) -> list[Fields]:
    """The rows with what plant.yaml says of their point, so that they can be read without it."""
    shared = shared_fields(rows)
    facts = plant.facts(shared.asset, shared.point)
    added: dict[str, Any] = {"supply_hz": shared.supply_hz or facts.supply_hz}
    # A measured speed goes before the usual one.
    if shared.rpm is None and not any(map(_measures_speed, rows)):
        added["rpm"] = facts.rpm
    stated = bearing_of(shared, plant)
    is_own = shared.bearing and stated in plant.own_bearings.values()
    usual = None if stated or shared.bearing else next(iter(facts.bearings.values()), None)
    if bearing := stated if is_own else usual:
        added |= as_fields(bearing)
    elif facts.has_sleeve and not (stated or shared.bearing):
        added["bearing"] = SLEEVE

    def complete(row: Fields) -> Fields:
        is_unscaled = row.unit is None or (row.unit == "counts" and facts.scale and not row.scale)
        takes_unit = row.kind in (None, "vibration") and is_unscaled
        unit = {"unit": facts.unit, "scale": row.scale or facts.scale} if takes_unit else {}
        return row.changed(**added, **unit, sample_rate_hz=row.sample_rate_hz or facts.sample_rate_hz)

    return list(map(complete, rows))


def _measures_speed(row: Fields) -> bool:
    return row.kind == "speed" and bool(row.pulses_per_rev or conversion_factor(row.unit or "", "rpm"))


def shared_fields(rows: Sequence[Fields]) -> Fields:
    """What the rows say about their recording as a whole. They must agree, and be different channels."""
    if len({(row.kind or "vibration", row.phase or row.axis) for row in rows}) < len(rows):
        raise refusal(
            "Two channels of one recording have the same kind and phase",
            "Tell them apart by their `axis` (h, v, a) or their `phase` (a, b, c), "
            "or make them recordings of their own",
            field="phase",
        )
    shared: dict[str, Any] = {}
    for name in (name for name in FIELDS if name not in OF_A_CHANNEL):
        values = list(dict.fromkeys(value for row in rows if (value := getattr(row, name)) is not None))
        if len(values) > 1:
            cause = f"The channels of one recording disagree: {values[0]} and {values[1]}"
            raise refusal(
                cause, "Make them equal, or give them different names under `recording`", field=name
            )
        shared[name] = values[0] if values else None
    return Fields.model_construct(**shared)


def _channel(samples: np.ndarray, fields: Fields) -> Channel:
    if samples.ndim != 1 or samples.dtype.kind not in "iuf" or len(samples) < 2:
        raise refusal("A signal must be a list of at least two numbers", "Give the whole waveform")
    is_long = len(samples) > LONG_CHANNEL_SAMPLES
    if samples.dtype.kind != "f" or fields.scale is not None or fields.offset:
        # An hour of samples is converted in place, because two copies would not fit in memory.
        samples = np.require(samples, np.float32, "W") if is_long else samples.astype(np.float64)
        with np.errstate(over="ignore", invalid="ignore"):
            samples -= fields.offset or 0
            samples *= fields.scale or 1

    lowest, highest = float(samples.min()), float(samples.max())
    if not -LARGEST_SAMPLE < lowest <= highest < LARGEST_SAMPLE:
        first = int(np.argmin(np.abs(samples) < LARGEST_SAMPLE))
        raise refusal(
            f"The value is {samples[first]:g}, which is missing, infinite or too large for a measurement",
            "Export the signal again, or keep only a stretch without such values",
            field=f"sample {first + 1}",
        )
    kind = cast(Kind, fields.kind or "vibration")
    if kind == "vibration" and looks_like_magnitudes(samples[:PIECE_SAMPLES], lowest, highest):
        raise spectrum_refusal("Its values are never negative and lie near zero between tall peaks")
    if fields.sample_rate_hz is None:
        raise refusal("The sampling rate is not stated", "Give it with --rate, or as sample_rate_hz")
    described = fields.phase, unit_name(fields.unit), fields.axis, fields.pulses_per_rev
    return Channel(samples, float(fields.sample_rate_hz), kind, *described)
