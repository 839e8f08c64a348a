"""Labels from a file of their own, for a manifest or a feature table that has none."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from faultlens.errors import refusal
from faultlens.io.failures import reading
from faultlens.io.signal_file import suffix_of
from faultlens.messages import listed, note
from faultlens.names import asset_key, plain_name, spelt_alike
from pipelines.tables.entry import Entry
from pipelines.tables.inputs import Content
from pipelines.tables.options import without_missing
from pipelines.tables.sheet import open_sheet

LABELS = ("label", "class")
# The labels are matched by the first of these columns that both tables have.
KEYS = ("recording", "file", "asset")


def with_labels(content: Content, path: Path) -> Content:
    """A file with only a column of labels gives them in the order of the rows."""
    if isinstance(content, list):
        rows = [(each.recording, each.channels[0].name, each.asset, each.label) for each in content]
        own = pd.DataFrame(rows, columns=[*KEYS, "label"]).dropna(axis=1, how="all")
    else:
        own = content
    with reading(path, str(path)):
        if "label" in own:
            raise refusal("The data has labels of its own", "Remove that column, or leave out --labels")
        labels = _joined(own, _read(path))
    if isinstance(content, pd.DataFrame):
        return content.assign(label=labels)
    return [relabelled(entry, label) for entry, label in zip(content, labels, strict=True)]


def relabelled(entry: Entry, label: str) -> Entry:
    channels = tuple(replace(each, fields=each.fields.changed(label=label)) for each in entry.channels)
    return replace(entry, label=label, channels=channels)


def _read(path: Path) -> pd.DataFrame:
    sheet = open_sheet(path, suffix_of(path.name), {*LABELS, *KEYS}, None)
    names = ["label" if name in LABELS else name for name in map(plain_name, sheet.layout.names)]
    if names.count("label") != 1:
        raise refusal(
            "It needs one column called label or class", f"Its columns are {listed(sheet.layout.names)}"
        )
    table = sheet.read().astype("str").fillna("").set_axis(names, axis=1)
    return table.assign(label=spelt_alike("label", without_missing("label", table["label"]).dropna()))


def _joined(own: pd.DataFrame, given: pd.DataFrame) -> pd.Series:
    key = next((each for each in KEYS if each in own and each in given), None)
    if key is None:
        if len(given.columns) > 1 or len(given) != len(own) or given["label"].isna().any():
            cause = f"Its {given['label'].count()} labels cannot be matched with the data's {len(own)} rows"
            raise refusal(
                cause, f"Give both a column {' or '.join(KEYS)}, or give only one label for each row"
            )
        return given["label"].set_axis(own.index)
    by_key = given.dropna(subset="label").groupby(given[key].map(asset_key))["label"].unique()
    if len(disputed := by_key[by_key.map(len) > 1]):
        raise refusal(
            f"These have several labels: {listed(disputed.index)}", "Keep one for each", field=f"column {key}"
        )
    keys = own[key].fillna("").map(asset_key)
    if (labels := keys.map(by_key.str[0])).isna().any():
        lacking = own[key][labels.isna()].unique()
        raise refusal(f"It has no label for {listed(lacking)}", "Add them, or take them out of the data")
    if unused := by_key.index.difference(keys).tolist():
        note(f"Not used, as the data has no such {key}: {listed(unused)}.")
    return labels.astype("str")
