"""Adding, loading, listing and removing data sets."""

import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from dataclasses import replace as changed
from pathlib import Path

import pandas as pd

from faultlens.errors import InputError, refusal
from faultlens.messages import note, placed
from pipelines.datasets.folder import DatasetFolder, Record, Source
from pipelines.datasets.merging import (
    FINDING,
    Counts,
    Earlier,
    merge_entries,
    merge_tables,
    missing_copies,
    shaped_like,
    spelt_like,
)
from pipelines.datasets.versions import keep_pointer, pointer_file, track
from pipelines.datasets.writing import Labelled, copy_in, save_recording
from pipelines.tables.entry import file_hash
from pipelines.tables.inputs import Content, read_input
from pipelines.tables.labels import with_labels
from pipelines.tables.options import InputOptions
from pipelines.workspace import Workspace
from pipelines.workspace.lock import exclusive
from pipelines.workspace.params import check_declared, declare_dataset, forget_dataset, load_params
from pipelines.workspace.plant import load_plant
from schemas.feature_table import validate_feature_table
from schemas.params import check_name


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    content: Content
    credit: str


@dataclass(frozen=True)
class Addition:
    """`replaced` is the pointer that brings back the data that was replaced."""

    counts: Counts
    replaced: Path | None = None


def load_dataset(workspace: Workspace, name: str) -> Dataset:
    folder = DatasetFolder(workspace.data(check_name(name)))
    if not folder.has_content:
        params = load_params(workspace)
        check_declared([name], params.datasets)
        command = f"faultlens run {name}" if name in params.simulation else "dvc checkout` or `dvc pull"
        raise refusal("This data is missing", f"Get it with `{command}`", file=folder.path)
    credit, content = folder.record().credit, folder.content()
    if isinstance(content, pd.DataFrame):
        content = validate_feature_table(
            content.drop(columns=FINDING, errors="ignore"), folder.path, labelled=True
        )
    return Dataset(name, content, credit)


def list_datasets(workspace: Workspace) -> dict[str, Dataset | None]:
    """None for one whose data is not here: not yet simulated, or not yet pulled."""
    return {
        name: load_dataset(workspace, name) if DatasetFolder(workspace.data(name)).has_content else None
        for name in load_params(workspace).datasets
    }


def add_dataset(
    workspace: Workspace,
    name: str,
    path: Path | str,
    options: InputOptions | None = None,
    replace: bool = False,
    plant_file: Path | None = None,
    labels_file: Path | None = None,
) -> Addition:
    """Copies a manifest's recordings, a feature table or one signal file. The originals are only read."""
    options = options or InputOptions()
    with exclusive(workspace, f"the addition to {name}"):
        stored = _stored(workspace, name, replace)
        sha256 = _hash_of(Path(path), labels_file)
        content = _read(workspace, path, options, plant_file, labels_file, stored)
        source = Path(path).resolve()
        if workspace.data(name).resolve() in source.parents:
            raise refusal("It lies in the data set's own folder", "Move it elsewhere first", file=path)
        is_signal = isinstance(content, list) and content[0].channels[0].path.resolve() == source
        plant, labels = (_from_root(workspace, each) if each else None for each in (plant_file, labels_file))
        # A signal file is no source to reread: new content under its name would get the old label.
        sources = (
            []
            if is_signal
            else [
                Source(
                    path=_from_root(workspace, source),
                    sha256=sha256,
                    options=options,
                    plant=plant,
                    labels=labels,
                )
            ]
        )
        with placed(str(path)):
            return _add(
                workspace, name, stored, content, Record(sources=sources), needs_classes=not is_signal
            )


def add_content(
    workspace: Workspace, name: str, content: Content, credit: str, replace: bool = False
) -> Addition:
    with exclusive(workspace, f"the addition to {name}"):
        return _add(workspace, name, _stored(workspace, name, replace), content, Record(credit=credit))


def reread_sources(workspace: Workspace, name: str) -> int:
    """Adds what has appeared in the manifests and tables that were added, and counts what is new."""
    added = 0
    with exclusive(workspace, f"the rereading of {name}"):
        for source in DatasetFolder(workspace.data(check_name(name))).record().sources:
            path = workspace.root / source.path
            if not path.exists():
                note(f"{name}: its source {source.path!r} is missing, so it is skipped.")
                continue
            plant_file, labels_file = (
                workspace.root / each if each else None for each in (source.plant, source.labels)
            )
            current = source.model_copy(update={"sha256": _hash_of(path, labels_file)})
            if current == source:
                continue
            stored = _stored(workspace, name, replace=False)
            content = _read(workspace, path, source.options, plant_file, labels_file, stored)
            if isinstance(content, list) and isinstance(stored, list):
                # Originals may be deleted once they are copied.
                copied = {entry.recording for entry in stored}
                content = [
                    each for each in content if each.recording not in copied or each.channels[0].path.exists()
                ]
            with placed(str(path)):
                counts = _add(
                    workspace, name, stored, content, Record(sources=[current]), is_reread=True
                ).counts
            added += counts.added + counts.corrected
    return added


def update_findings(
    workspace: Workspace, name: str, content: Sequence[Labelled] | pd.DataFrame, withdrawn: Collection[str]
) -> None:
    """Each finding takes the place of an earlier one with its name. A table gives names under `recording`."""
    with exclusive(workspace, f"the addition of findings to {name}"):
        folder, stored = DatasetFolder(workspace.data(name)), _stored(workspace, name, replace=False)
        if isinstance(stored, pd.DataFrame) and isinstance(content, pd.DataFrame):
            names = content["recording"]
            new = shaped_like(stored, content if "recording" in stored else content.drop(columns="recording"))
            kept = stored[~stored[FINDING].isin([*withdrawn, *names])] if FINDING in stored else stored
            save(workspace, name, pd.concat([kept, new.assign(**{FINDING: names})], ignore_index=True))
        elif isinstance(stored, list) and not isinstance(content, pd.DataFrame):
            gone = {*withdrawn, *(finding.name for finding in content)}
            others = [entry for entry in stored if entry.recording not in gone]
            save(
                workspace,
                name,
                others + spelt_like(others, [save_recording(folder.path, each) for each in content]),
            )
        else:
            raise refusal(f"The findings are not of the kind that {name} holds")


def editable(workspace: Workspace, name: str) -> Content:
    check_declared([name], load_params(workspace).datasets)
    if (content := _stored(workspace, name, replace=False)) is None:
        raise refusal(
            "This data is missing", "Get it with `dvc checkout` or `dvc pull`", file=workspace.data(name)
        )
    return content


def save(workspace: Workspace, name: str, content: Content) -> None:
    """A folder that lacks a file is never recorded, so DVC can still bring that back."""
    if isinstance(content, list) and (problems := missing_copies(content)):
        raise InputError(*problems)
    DatasetFolder(workspace.data(name)).write_content(content)
    track(workspace, name)


def remove_dataset(workspace: Workspace, name: str) -> Path | None:
    """Gives the pointer that brings the data back. Models and reports stay."""
    with exclusive(workspace, f"the removal of {name}"):
        params, folder = load_params(workspace), DatasetFolder(workspace.data(check_name(name)))
        if folder.is_foreign or not folder.path.exists():  # else a killed removal may be finished
            check_declared([name], params.datasets)
        is_simulated = name in params.simulation
        kept = None if is_simulated or folder.is_foreign else preserve(workspace, name)
        forget_dataset(workspace, name)
        pointer_file(workspace, name).unlink(missing_ok=True)
        if is_simulated or not folder.is_foreign:
            folder.clear()
        for derived in (workspace.build(name), workspace.cache / name):
            shutil.rmtree(derived, ignore_errors=True)
        return kept


def _read(
    workspace: Workspace,
    path: Path | str,
    options: InputOptions,
    plant_file: Path | None,
    labels_file: Path | None,
    stored: Content | None,
) -> Content:
    """A data set stands alone, so it takes a copy of what plant.yaml says of each recording."""
    content = read_input(path, options, not labels_file, _columns(stored), load_plant(workspace, plant_file))
    if labels_file and isinstance(content := with_labels(content, labels_file), pd.DataFrame):
        content = validate_feature_table(content, path, labelled=True)
    return [entry.without_plant() for entry in content] if isinstance(content, list) else content


def _hash_of(source: Path, labels_file: Path | None) -> str:
    return "".join(file_hash(each, str(each)) for each in (source, labels_file) if each)


def _from_root(workspace: Workspace, path: Path) -> str:
    path = path.resolve()
    return str(path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else path)


def _stored(workspace: Workspace, name: str, replace: bool) -> Content | None:
    """The stored data that new data will be added to. Refuses a name that cannot take new data."""
    params, folder = load_params(workspace), DatasetFolder(workspace.data(check_name(name)))
    if name in params.simulation:
        raise refusal(f"{name!r} is a simulated rig", "Choose another name")
    if twin := next(
        (other for other in params.datasets if other != name and other.lower() == name.lower()), None
    ):
        raise refusal(
            f"{name!r} differs from the data set {twin!r} only in case", "Use that name, or another"
        )
    if folder.is_foreign:
        raise refusal(
            "This folder holds files that faultlens did not put there, and the data set needs it",
            "Move it out of data/, or choose another name",
            file=folder.path,
        )
    if replace or name not in params.datasets:
        return None
    if not folder.has_content and pointer_file(workspace, name).exists():
        raise refusal(
            "This data is missing", "Get it with `dvc checkout` or `dvc pull` first", file=folder.path
        )
    return folder.content() if folder.has_content else None


def _add(
    workspace: Workspace,
    name: str,
    stored: Content | None,
    new: Content,
    about: Record,
    needs_classes: bool = True,
    is_reread: bool = False,
) -> Addition:
    folder = DatasetFolder(workspace.data(name))
    earlier = Record() if stored is None else folder.record()
    last = next((each for each in earlier.sources for one in about.sources if each.path == one.path), None)
    marks = (
        None if last and last.marks is None else frozenset(last.marks.split() if last and last.marks else ())
    )
    said = Earlier(marks, frozenset(earlier.dropped), asks=not is_reread)
    if isinstance(new, pd.DataFrame) and not isinstance(stored, list):
        result = merge_tables(stored, new, said)
    elif isinstance(new, list) and not isinstance(stored, pd.DataFrame):
        result = merge_entries(stored or [], new, said)
    else:
        raise refusal(
            f"{name} cannot hold both signals and feature rows", "Choose another name, or use --replace"
        )
    merged, counts, hashes = result.content, result.counts, result.hashes
    labels = {entry.label for entry in merged} if isinstance(merged, list) else set(merged["label"])
    if needs_classes and len(labels) < 2:
        raise refusal(
            f"There is only one class, {labels.pop()!r}, and a model needs two",
            "List another class with it; without labelled faults, use `faultlens monitor`",
        )

    replaced = preserve(workspace, name) if stored is None else None
    # First without the old sources, or a kill could let a reread bring replaced data back.
    folder.write_record(earlier)
    if isinstance(merged, list):
        merged = [
            changed(
                entry,
                channels=tuple(
                    copy_in(folder.path, each, hashes[each.path]) if each.path in hashes else each
                    for each in entry.channels
                ),
            )
            for entry in merged
        ]
    if counts.added or counts.corrected or not folder.is_whole:
        folder.write_content(merged)
    read = [each.model_copy(update={"marks": " ".join(result.marks)}) for each in about.sources]
    sources = list({source.path: source for source in earlier.sources + read}.values())
    folder.write_record(
        Record(credit=about.credit or earlier.credit, sources=sources, dropped=earlier.dropped)
    )
    declare_dataset(workspace, name)
    track(workspace, name)
    return Addition(counts, replaced)


def preserve(workspace: Workspace, name: str) -> Path | None:
    """Makes sure that DVC has the data as it is now."""
    if DatasetFolder(workspace.data(name)).is_whole:
        return track(workspace, name)
    return keep_pointer(workspace, name) if pointer_file(workspace, name).exists() else None


def _columns(stored: Content | None) -> list[str]:
    return [name for name in stored if name != FINDING] if isinstance(stored, pd.DataFrame) else []
