"""A recording that has been named but not yet read."""

import hashlib
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from faultlens.errors import InputError
from faultlens.io import limits
from faultlens.io.failures import reading
from faultlens.io.fields import Fields
from faultlens.io.files import ChannelSource, read_channels
from faultlens.io.recording import Sampled, build_recording, completed, shared_fields
from faultlens.io.signal_file import suffix_of
from faultlens.messages import note, placed
from faultlens.plant.plant import NO_PLANT, Plant
from faultlens.signals.recording import Recording

NOT_NEEDED_TO_READ = ("label", "asset", "recording", "point", "load", "time", "reset")


def file_hash(path: Path, shown: str) -> str:
    with reading(path, shown), path.open("rb") as file:
        limits.within(path.stat().st_size, limits.SIGNAL_FILE_BYTES, "bytes")
        return hashlib.file_digest(file, "sha256").hexdigest()


def _overrides_scale(row: Fields) -> bool:
    return row.unit not in (None, "counts") and row.scale is None


@dataclass(frozen=True)
class Entry:
    """`rpm` is the user's; the recording's may come from its file or from the `plant`.

    `rpm_range` goes before the plant's. It is no field of a row, so it is not stored.
    """

    source: str
    recording: str
    channels: tuple[ChannelSource, ...]
    label: str | None = None
    asset: str | None = None
    rpm: float | None = None
    load: float | None = None
    time: datetime | None = None
    reset: bool = False
    point: str | None = None
    plant: Plant = NO_PLANT
    rpm_range: tuple[float, float] | None = None

    @classmethod
    def of(
        cls, source: str, recording: str, channels: tuple[ChannelSource, ...], plant: Plant = NO_PLANT
    ) -> "Entry":
        shared = shared_fields([channel.fields for channel in channels])
        described = (shared.label, shared.asset, shared.rpm, shared.load, shared.time, bool(shared.reset))
        point = plant.facts(shared.asset, shared.point).point or shared.point
        return cls(source, recording, channels, *described, point, plant.only(shared.asset))

    def sampled(self) -> list[Sampled]:
        with placed(self.source):
            self.plant.check_point(self.asset, self.point)
        facts = self.plant.facts(self.asset, self.point)
        rows = [each.fields for each in self.channels if each.fields.kind in (None, "vibration")]
        if facts.scale not in (None, 1) and any(_overrides_scale(row) for row in rows):
            note(
                f"{self.source}: It has a unit of its own, so plant.yaml's scale of {facts.scale:g} is not "
                "applied. Leave out the unit to use that scale, or give a `scale` too."
            )
        return read_channels(self.channels, None if facts.scale else facts.unit)

    def read(self) -> Recording:
        with placed(self.source):
            recording = build_recording(self.sampled(), self.plant)
        if self.rpm_range:
            return replace(recording, facts=replace(recording.facts, rpm_range=self.rpm_range))
        return recording

    def as_stored(self) -> "Entry":
        return replace(self, channels=tuple(replace(each, is_stored=True) for each in self.channels))

    def without_plant(self) -> "Entry":
        """The same recording, with the plant's facts written into its rows. One that cannot be read stays."""
        if not (self.plant.machines or self.plant.bearings):
            return self
        try:
            as_read = [fields for _, fields in self.sampled()]
            rows = completed(as_read, self.plant)
        except InputError:
            return self
        channels = []
        for channel, before, after in zip(self.channels, as_read, rows, strict=True):
            added = {name: value for name, value in after if value != getattr(before, name)}
            channels.append(replace(channel, fields=channel.fields.changed(**added)))
        return Entry.of(self.source, self.recording, tuple(channels))

    def fingerprint(self) -> str:
        """A hash of the files' bytes and of all else that `read` depends on."""
        files = {channel.path: channel for channel in self.channels}
        hashes = {path: file_hash(path, channel.name) for path, channel in files.items()}
        parts = [
            (
                hashes[channel.path],
                suffix_of(channel.name),
                [item for item in channel.fields.stated().items() if item[0] not in NOT_NEEDED_TO_READ],
            )
            for channel in self.channels
        ]
        return hashlib.sha256(repr(parts).encode()).hexdigest()
