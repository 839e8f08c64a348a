"""One recording of a data set at a time: showing, dropping and labelling."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from faultlens.errors import InputError, Problem, refusal
from faultlens.faults.words import INCONCLUSIVE
from faultlens.messages import listed
from faultlens.names import asset_key, name_key, spelt_alike
from faultlens.tables import operating_columns
from pipelines.datasets import store
from pipelines.datasets.folder import DatasetFolder
from pipelines.datasets.merging import identities
from pipelines.tables.inputs import Content
from pipelines.tables.labels import relabelled
from pipelines.workspace import Workspace
from pipelines.workspace.lock import exclusive


def describe_recordings(content: Content) -> list[dict[str, Any]]:
    """A line for each recording. In a table that names none, each row is one, called `row N`."""
    if isinstance(content, list):
        stated = ("recording", "label", "asset", "rpm", "load")
        return [
            {name: getattr(each, name) for name in stated}
            | {"files": sorted({one.name for one in each.channels})}
            for each in content
        ]
    groups = content.assign(recording=_names(content)).groupby("recording", sort=False)
    lines = groups[["label", *content.columns.intersection(["asset"]), *operating_columns(content)]].first()
    lines = lines.assign(rows=groups.size()).reset_index()
    return lines.astype(object).where(lines.notna(), None).to_dict("records")


def drop_recordings(workspace: Workspace, name: str, recordings: Sequence[str]) -> Path | None:
    """Returns the DVC pointer that restores them. Reading their source again does not."""
    with exclusive(workspace, f"a change of {name}"):
        folder, content = DatasetFolder(workspace.data(name)), store.editable(workspace, name)
        is_dropped = _chosen(content, recordings)
        if is_dropped.all():
            raise refusal("That would leave no recording", f"Use `faultlens data remove {name}`")
        before = store.preserve(workspace, name)
        record = folder.record()
        gone = [*record.dropped, *identities(content)[is_dropped.to_numpy()]]
        folder.write_record(record.model_copy(update={"dropped": gone}))
        if isinstance(content, list):
            store.save(
                workspace, name, [each for each, drop in zip(content, is_dropped, strict=True) if not drop]
            )
        else:
            store.save(workspace, name, content[~is_dropped])
        return before


def label_recording(workspace: Workspace, name: str, recording: str, label: str) -> tuple[str, bool]:
    """Gives the label as the data set spells it, and whether it is a new class."""
    if name_key(label) in ("", INCONCLUSIVE):
        raise refusal(f"{label!r} cannot be a class", "Name the fault, or the healthy class")
    with exclusive(workspace, f"a change of {name}"):
        content = store.editable(workspace, name)
        known = {str(each.label) for each in content} if isinstance(content, list) else set(content["label"])
        [label], is_meant = spelt_alike("label", pd.Series([label]), known), _chosen(content, [recording])
        if isinstance(content, list):
            content = [
                relabelled(each, label) if meant else each
                for each, meant in zip(content, is_meant, strict=True)
            ]
        else:
            content = content.assign(label=content["label"].mask(is_meant, label))
        store.save(workspace, name, content)
    return label, label not in known


def _names(content: Content) -> pd.Series:
    if isinstance(content, list):
        return pd.Series([each.recording for each in content])
    numbered = pd.Series([f"row {number}" for number in range(1, len(content) + 1)], content.index)
    return content.get("recording", numbered)


def _chosen(content: Content, wanted: Sequence[str]) -> pd.Series:
    names, problems = _names(content), []
    chosen = names.isin(wanted)
    for each in (one for one in wanted if not (names == one).any()):
        if len(alike := names[names.map(asset_key) == asset_key(each)].unique()) == 1:
            chosen |= names == alike[0]
        else:
            problems.append(
                Problem(f"There is no recording {each!r}", f"Choose from {listed(names.unique())}")
            )
    if problems:
        raise InputError(*problems)
    return chosen
