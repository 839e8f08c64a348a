"""From the files of one recording to its samples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from faultlens.bearings import BearingOrders
from faultlens.errors import InputError, Problem, refusal
from faultlens.io.agreement import agreed_fields
from faultlens.io.containment import contained
from faultlens.io.failures import doubt, is_stored
from faultlens.io.fields import OF_A_CHANNEL, Fields
from faultlens.io.recording import Sampled, build_recording
from faultlens.io.signal_file import choose, open_traces
from faultlens.io.spectrum import looks_like_decibels, spectrum_refusal
from faultlens.io.trace import PIECE_SAMPLES, Trace
from faultlens.messages import note, placed
from faultlens.signals.recording import Recording


@dataclass(frozen=True)
class ChannelSource:
    """`name` is the file as the user wrote it; its extension gives the format.

    A file that `is_stored` in a data set was accepted once, so a doubt about it is only a message.
    """

    path: Path
    name: str
    fields: Fields
    is_stored: bool = False


def read(path: str | Path, **fields: Any) -> Recording:
    """Read one signal file.

    Parameters
    ----------
    path : str or Path
        The file. Its extension gives the format.
    **fields
        Any of a manifest's columns, such as `sample_rate_hz`, `rpm`, `unit` or `bearing`. For several
        channels, give a list under `channel`, and a list for each field that differs between them.

    Returns
    -------
    Recording
        Its channels, with what the fields and the file state.

    Raises
    ------
    InputError
        If the file cannot be read, or contradicts the fields.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     np.save(Path(folder, "pump.npy"), np.sin(np.arange(5000)))
    ...     recording = read(Path(folder, "pump.npy"), sample_rate_hz=25600, rpm=1480, unit="g")
    >>> channel = recording.channels[0]
    >>> len(channel.samples), channel.rate_hz, channel.unit
    (5000, 25600.0, 'g')
    """
    orders = fields.pop("bearing") if isinstance(fields.get("bearing"), BearingOrders) else None
    if orders:
        fields |= orders.by_name()
    # tolist turns NumPy's numbers, as they come from a table, into Python's.
    fields = {
        name: value.tolist() if isinstance(value, np.generic | np.ndarray) else value
        for name, value in fields.items()
    }
    lists = {name: fields.pop(name) for name in OF_A_CHANNEL if isinstance(fields.get(name), list | tuple)}
    count = len(lists.get("channel", [None]))
    if uneven := [name for name, values in lists.items() if len(values) != count]:
        raise refusal(
            "It does not have one value for each channel", "Give one, or a full list", field=uneven[0]
        )
    rows = [Fields.of(**fields, **{name: each[at] for name, each in lists.items()}) for at in range(count)]
    with placed(str(path)):
        channels = read_channels([ChannelSource(Path(path), str(path), row) for row in rows])
        recording = build_recording(channels)
    # The fields hold only four numbers, and an estimate is more than those.
    return replace(recording, bearing=orders) if orders else recording


def read_channels(channels: Sequence[ChannelSource], unscaled_unit: str | None = None) -> list[Sampled]:
    """Each file is opened once, in a worker. The problems of all channels are raised together.

    `unscaled_unit` is a unit that plant.yaml gives the vibration without a scale.
    """
    sampled: dict[ChannelSource, Sampled] = {}
    problems: list[Problem] = []
    for path in dict.fromkeys(channel.path for channel in channels):
        own = [channel for channel in channels if channel.path == path]
        try:
            sampled |= zip(own, contained(path, own[0].name, _read_file, own, unscaled_unit), strict=True)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*dict.fromkeys(problems))
    return [sampled[channel] for channel in channels]


def _read_file(path: Path, channels: list[ChannelSource], unscaled_unit: str | None) -> list[Sampled]:
    sampled = []
    problems: list[Problem] = []
    is_stored.set(channels[0].is_stored)
    traces = open_traces(path, channels[0].name)
    for channel in channels:
        try:
            trace = choose(traces, channel.fields.channel)
            sampled.append(_read_channel(trace, channel.fields))
            if trace.needs_scale and not (channel.fields.scale or channel.is_stored):
                is_vibration = channel.fields.kind in (None, "vibration")
                _note_missing_scale(channel.fields.unit or (unscaled_unit if is_vibration else None))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return sampled


def _note_missing_scale(unit: str | None) -> None:
    """With a wrong scale, a machine that shakes would seem to be in zone A."""
    if unit:
        note(
            f"It has no scale, so the recorder's full scale is taken as 1 {unit}. If that is wrong, so is "
            "every level and zone. Give the value at full scale as `scale`, even if it is 1."
        )


def _read_channel(trace: Trace, given: Fields) -> Sampled:
    samples, fields = trace.samples(), agreed_fields(trace, given)
    if "dB" in (trace.unit, fields.unit):
        doubt(spectrum_refusal("Its values are in decibels"))
    is_plain = fields.kind in (None, "vibration") and not (trace.unit or fields.scale)
    if is_plain and looks_like_decibels(samples[:PIECE_SAMPLES]):
        remedy = "Export the time waveform. If it is one, give its --scale, which may be 1"
        doubt(spectrum_refusal("Its values are spread like levels in decibels", remedy))
    return samples, fields
