"""New data joins a data set: nothing twice, and nothing in the place of something else."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

import pandas as pd

from faultlens.errors import InputError, Problem, refusal
from faultlens.io.containment import contained
from faultlens.io.files import ChannelSource
from faultlens.io.signal_file import choose, open_traces
from faultlens.messages import listed, note
from faultlens.names import name_key, spelt_alike
from faultlens.tables import feature_columns
from pipelines.datasets.fitness import unfit
from pipelines.datasets.writing import HASH_LENGTH
from pipelines.tables.entry import Entry, file_hash
from pipelines.tables.feature_table import match_columns
from pipelines.tables.inputs import Content
from pipelines.tables.manifest import unreadable

# Marks a table's rows that came from confirmed findings. No user's column can have this name.
FINDING = "\tfinding"


@dataclass(frozen=True)
class Counts:
    """Of recordings, or of rows in a table that names no recordings."""

    added: int
    corrected: int
    known: int
    unit: str = "recording"


@dataclass(frozen=True)
class Earlier:
    """What a manifest or table held when it was last read.

    Only the rows that have changed since then are merged. So reading it again does not undo a label that a
    person corrected, or bring back a recording that was `dropped`. `marks` has a hash of each row. Release
    0.1.0 kept none; for its data sets, stored rows change only if a person `asks` for that with `data add`.
    """

    marks: frozenset[str] | None
    dropped: frozenset[str]
    asks: bool

    def said(self, mark: str, identity: str, is_stored: bool) -> bool:
        return (
            ((is_stored and not self.asks) or identity in self.dropped)
            if self.marks is None
            else mark in self.marks
        )


@dataclass(frozen=True, eq=False)
class Merged:
    """`marks` are those of the new data, for `Earlier`. `hashes` are those of its files."""

    content: Content
    counts: Counts
    marks: list[str]
    hashes: dict[Path, str] = field(default_factory=dict)


def identities(content: Content, hashes: Mapping[Path, str] | None = None) -> pd.Series:
    """A recording is known by its files' bytes and its channels, and a row by its features."""
    if isinstance(content, pd.DataFrame):
        return _row_keys(content[[name for name in feature_columns(content) if name != FINDING]]).astype(
            "str"
        )
    channels = (
        sorted(
            (_file_key(each, hashes or {}), name_key(each.fields.channel or "")) for each in entry.channels
        )
        for entry in content
    )
    return pd.Series(list(map(_mark, channels)), dtype="str")


def merge_entries(stored: list[Entry], new: list[Entry], earlier: Earlier) -> Merged:
    files = {channel.path: channel for entry in new for channel in entry.channels}
    try:
        hashes = {path: file_hash(path, channel.name) for path, channel in files.items()}
    except InputError as error:
        raise InputError(*(unreadable(new) or error.problems)) from None

    new = spelt_like(stored, _with_one_spelling_of_channels(stored, new, hashes))
    merged = dict(zip(identities(stored), stored, strict=True))
    before = len(merged)
    names = {entry.recording for entry in stored}
    originals = {_file_key(channel, hashes): channel for channel in files.values()}
    seen: dict[str, Entry] = {}
    changed, problems, marks, kept = [], [], [], 0
    for key, entry in zip(identities(new, hashes), new, strict=True):
        marks.append(_mark([key, _description(entry)]))
        if (twin := seen.setdefault(key, entry)) is not entry:
            if twin.label == entry.label:
                note(f"{entry.source!r} is a duplicate of {twin.source!r}, and is left out.")
            else:
                cause = f"It is a duplicate of {twin.source!r}, but has another label"
                problems.append(Problem(cause, "Delete the wrong row", entry.source))
        elif earlier.said(marks[-1], key, key in merged):
            kept += key not in merged or _description(merged[key]) != _description(entry)
        elif key not in merged:
            merged[key] = replace(entry, recording=_free_name(entry.recording, names))
            names.add(merged[key].recording)
            changed.append(merged[key])
        elif _description(merged[key]) != _description(entry):
            merged[key] = replace(entry, recording=merged[key].recording)
            changed.append(merged[key])
    added, touched = len(merged) - before, set(map(id, changed))
    untouched = [_restored(entry, originals) for entry in merged.values() if id(entry) not in touched]
    if problems := problems + (missing_copies(untouched) or unfit(changed, untouched)):
        raise InputError(*problems)
    _check_assets(untouched, changed)
    _tell_kept(kept)
    content = [_restored(entry, originals) for entry in merged.values()]
    return Merged(content, Counts(added, len(changed) - added, len(new) - len(changed)), marks, hashes)


def missing_copies(entries: list[Entry]) -> list[Problem]:
    remedy = "Get it back with `dvc checkout --force`, add its original again, or drop the recording"
    return [
        Problem(f"The data set's copy of {entry.recording!r} is missing", remedy, str(channel.path))
        for entry in entries
        for channel in entry.channels
        if not channel.path.exists()
    ]


def _file_key(channel: ChannelSource, hashes: Mapping[Path, str]) -> str:
    """A copy's name starts with its hash."""
    return hashes.get(channel.path, channel.path.name)[:HASH_LENGTH]


def _restored(entry: Entry, originals: Mapping[str, ChannelSource]) -> Entry:
    """A copy that was deleted is made again, if its original is among the new files."""
    channels = []
    for each in entry.channels:
        original = None if each.path.exists() else originals.get(_file_key(each, {}))
        channels.append(replace(each, path=original.path, name=original.name) if original else each)
    return replace(entry, channels=tuple(channels))


def _with_one_spelling_of_channels(
    stored: list[Entry], new: list[Entry], hashes: Mapping[Path, str]
) -> list[Entry]:
    """`2`, `DE` and `DE_time` can all choose one channel of a file. The spelling that came first stays."""
    spellings: dict[str, dict[str | None, None]] = defaultdict(dict)
    for channel in (each for entry in (*stored, *new) for each in entry.channels):
        spellings[_file_key(channel, hashes)][channel.fields.channel] = None
    usual: dict[tuple[str, str | None], str | None] = {}
    for key, channel in {_file_key(each, hashes): each for entry in new for each in entry.channels}.items():
        if len(texts := list(spellings[key])) > 1:
            with suppress(InputError):  # reading the recording tells what is wrong
                places = contained(channel.path, channel.name, _places, channel.name, texts)
                usual |= {
                    (key, text): texts[places.index(place)] for text, place in zip(texts, places, strict=True)
                }

    def spelt(channel: ChannelSource) -> ChannelSource:
        text = channel.fields.channel
        return replace(
            channel,
            fields=channel.fields.changed(channel=usual.get((_file_key(channel, hashes), text), text)),
        )

    return [replace(entry, channels=tuple(map(spelt, entry.channels))) for entry in new]


def _places(path: Path, name: str, channels: list[str | None]) -> list[int]:
    traces = open_traces(path, name)
    return [traces.index(choose(traces, each)) for each in channels]


def _tell_kept(count: int) -> None:
    if count:
        note(f"{count} row(s) were corrected or dropped in the data set. Those changes are kept.")


def _mark(parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:HASH_LENGTH]


def spelt_like(stored: list[Entry], new: list[Entry]) -> list[Entry]:
    """The new entries, with labels and assets spelt as the data set spells them."""
    labels, assets = (
        spelt_alike(
            name,
            pd.Series([getattr(entry, name) for entry in new], dtype="str"),
            filter(None, (getattr(entry, name) for entry in stored)),
        ).fillna("")
        for name in ("label", "asset")
    )
    spelt = []
    for entry, label, asset in zip(new, labels, assets, strict=True):
        channels = tuple(
            replace(each, fields=each.fields.changed(label=label, asset=asset or None))
            for each in entry.channels
        )
        spelt.append(Entry.of(entry.source, entry.recording, channels))
    return spelt


def merge_tables(stored: pd.DataFrame | None, new: pd.DataFrame, earlier: Earlier) -> Merged:
    """A known row takes the label that it has now."""
    new = new if stored is None else shaped_like(stored, new)
    new_keys = identities(new)
    marks = [_mark(pair) for pair in zip(new_keys, new["label"].map(name_key), strict=True)]
    if stored is None:
        return Merged(new, _count(new, pd.Series(True, new.index), pd.Series(False, new.index)), marks)
    old_keys = identities(stored)
    is_stored = new_keys.isin(old_keys)
    is_news = ~pd.Series(list(map(earlier.said, marks, new_keys, is_stored)), new.index)
    is_new = is_news & ~is_stored
    labels = old_keys.map(new["label"].set_axis(new_keys)[is_news.to_numpy()]).fillna(stored["label"])
    _tell_kept(int((~is_news & (new_keys.map(labels.set_axis(old_keys)) != new["label"])).sum()))
    is_corrected = new_keys.isin(old_keys[labels != stored["label"]])
    if "recording" in new:
        # A recording that shares rows with a stored one has grown. Any other only shares its name.
        stored_name = new_keys.map(stored["recording"].set_axis(old_keys)).groupby(new["recording"]).first()
        taken, renamed = set(stored["recording"]), stored_name.dropna().to_dict()
        for name in stored_name.index[stored_name.isna()]:
            renamed[name] = _free_name(name, taken)
            taken.add(renamed[name])
        new = new.assign(recording=new["recording"].map(renamed))
    merged = pd.concat([stored.assign(label=labels), new[is_new]], ignore_index=True)
    return Merged(merged, _count(new, is_new, is_corrected), marks)


def shaped_like(stored: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """The new table with the data set's columns and spellings."""
    columns = [name for name in stored if name != FINDING]
    new = match_columns(new, columns)
    if missing := [name for name in columns if name not in new]:
        raise refusal(
            f"It lacks the data set's columns {listed(missing)}",
            "Add them, name them with the options of the first `data add`, or start anew with --replace",
        )
    if grouping := [name for name in ("recording", "asset") if name in new and name not in columns]:
        raise refusal(
            f"It has a column {grouping[0]}, which the data set's other rows lack",
            "Give all the rows in one table, with --replace",
        )
    if extra := [name for name in new if name not in columns]:
        note(f"Not used, as the data set has no such columns: {listed(extra)}.")
    texts = {
        name: spelt_alike(name, new[name], stored[name].dropna().unique())
        for name in ("label", "asset")
        if name in new
    }
    return new[columns].assign(**texts)


def _row_keys(features: pd.DataFrame) -> pd.Series:
    """Single precision, because a spreadsheet that saves a table again drops its last digits."""
    hashes = pd.util.hash_pandas_object(features.clip(-1e38, 1e38).astype("float32") + 0, index=False)
    return hashes + hashes.groupby(hashes).cumcount().astype("uint64")  # equal rows each count


def _count(new: pd.DataFrame, is_new: pd.Series, is_corrected: pd.Series) -> Counts:
    units = new["recording"] if "recording" in new else new.index.to_series()
    added = units[is_new].nunique()
    corrected = units[is_new | is_corrected].nunique() - added
    return Counts(
        added, corrected, units.nunique() - added - corrected, "recording" if "recording" in new else "row"
    )


def _check_assets(others: list[Entry], new: list[Entry]) -> None:
    if others and all(entry.asset for entry in others) and not all(entry.asset for entry in new):
        raise refusal(
            "The data set names every recording's asset, and these have none",
            "Give it with --asset or a column `asset`, so that a model is tested on other machines",
        )
    if others and not any(entry.asset for entry in others) and any(entry.asset for entry in new):
        raise refusal(
            "The new recordings name their assets, but the data set's other recordings do not",
            "List those too, each with its asset, so that a model is tested on other machines",
        )


def _description(entry: Entry) -> list[str]:
    return sorted(repr(channel.fields.changed(recording=None).stated()) for channel in entry.channels)


def _free_name(name: str, taken: Collection[str]) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)
