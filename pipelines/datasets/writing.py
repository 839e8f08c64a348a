"""Writing recordings and their manifest into a data set's folder."""

import csv
import hashlib
import io
import os
import re
import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Protocol

import numpy as np

from faultlens.errors import refusal
from faultlens.io.bearing import as_fields
from faultlens.io.fields import FIELDS, Fields
from faultlens.io.files import ChannelSource
from faultlens.signals.recording import Recording
from pipelines.tables.entry import Entry, file_hash
from pipelines.workspace.atomic import write_atomically

MANIFEST = "manifest.csv"
FILES = "files"
HASH_LENGTH = 16
STORED_NAME = re.compile(rf"([0-9a-f]{{{HASH_LENGTH}}})-.*")


class Labelled(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def asset(self) -> str | None: ...
    @property
    def load(self) -> float | None: ...
    @property
    def recording(self) -> Recording: ...


def write_recordings(folder: Path, recordings: Iterable[Labelled]) -> None:
    write_manifest(folder, [save_recording(folder, each) for each in recordings])


def save_recording(folder: Path, labelled: Labelled) -> Entry:
    """A NumPy file per channel, which keeps every digit."""
    recording = labelled.recording
    shared = Fields.model_construct(
        label=labelled.label,
        asset=labelled.asset,
        load=labelled.load,
        rpm=recording.rpm,
        supply_hz=recording.supply_hz,
        **(as_fields(recording.bearing) if recording.bearing else {}),
    )
    channels = []
    for channel in recording.channels:
        content = io.BytesIO()
        np.save(content, channel.samples, allow_pickle=False)
        name = _stored_name(
            hashlib.sha256(content.getbuffer()).hexdigest(), f"{labelled.name}-{channel.name}.npy"
        )
        write_atomically(folder / name, content.getvalue())
        fields = shared.changed(
            sample_rate_hz=channel.rate_hz,
            kind=channel.kind,
            phase=channel.phase,
            unit=channel.unit,
            axis=channel.axis,
            pulses_per_rev=channel.pulses_per_rev,
        )
        channels.append(ChannelSource(folder / name, name, fields))
    return Entry.of(labelled.name, labelled.name, tuple(channels))


def copy_in(folder: Path, channel: ChannelSource, sha256: str) -> ChannelSource:
    """The copy's name holds its hash, so no file ever takes the place of another."""
    name = _stored_name(sha256, channel.name)
    copy = replace(channel, path=folder / name, name=name)
    if not copy.path.exists():
        draft = replace(channel, path=copy.path.with_name(f".{copy.path.name}.draft"))
        draft.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            shutil.copyfile(channel.path, draft.path)
            with draft.path.open("rb+") as file:
                os.fsync(file.fileno())
            if file_hash(draft.path, draft.name) != sha256:
                raise refusal(
                    "It changed while it was added", "Add it once it is complete", file=channel.name
                )
            draft.path.replace(copy.path)
        finally:
            draft.path.unlink(missing_ok=True)
    return copy


def write_manifest(folder: Path, entries: Iterable[Entry]) -> None:
    rows = [
        {"file": channel.name, **channel.fields.stated(), "recording": entry.recording}
        for entry in entries
        for channel in entry.channels
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, [name for name in ("file", *FIELDS) if any(name in row for row in rows)])
    writer.writeheader()
    writer.writerows({name: _inert(value) for name, value in row.items()} for row in rows)
    write_atomically(folder / MANIFEST, text.getvalue().encode())


def _inert(value: object) -> object:
    """A leading tab keeps a spreadsheet from running text as a formula, and the reader drops it."""
    return f"\t{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@")) else value


def _stored_name(sha256: str, original: str) -> str:
    safe = re.sub(r"[^A-Za-z0-9._-]", "_", PurePosixPath(original.replace("\\", "/")).name)
    # DVC would take a file that ends in .dvc for one of its own.
    return f"{FILES}/{sha256[:HASH_LENGTH]}-{safe[-80:].removesuffix('.dvc').rstrip('.')}"
