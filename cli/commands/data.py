"""faultlens data add, fetch, list, show, drop, label and remove."""

import argparse
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cli.input_options import add_input_options, input_options
from cli.output import print_json, print_table, print_text, progress
from pipelines.workspace import Workspace

if TYPE_CHECKING:
    from pipelines.datasets.store import Addition, Dataset


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("data", help="add, look at, correct and remove data sets")
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    add = actions.add_parser("add", help="check labelled data, and copy it into a new or existing data set")
    add.add_argument("name", metavar="NAME", help="the data set, which also names its models and reports")
    add.add_argument("path", metavar="PATH", help="a manifest, a feature table or a signal file")
    add.add_argument("--labels", type=Path, metavar="FILE", help="a table of labels, for data that has none")
    add_input_options(add)
    add.set_defaults(handler=_add)

    fetch = actions.add_parser("fetch", help="download a public data set")
    fetch.add_argument("name", choices=["cwru", "dudu-bldc"])
    fetch.add_argument(
        "--from", dest="folder", type=Path, metavar="DIR", help="take the files from this folder"
    )
    fetch.set_defaults(handler=_fetch)
    for action in (add, fetch):
        action.add_argument(
            "--replace", action="store_true", help="replace the data set; DVC keeps the old one"
        )

    listing = actions.add_parser("list", help="show the data sets")
    listing.add_argument("--json", action="store_true", help="print JSON Lines")
    listing.set_defaults(handler=_list)

    show = actions.add_parser("show", help="list a data set's recordings")
    show.add_argument("name", metavar="NAME", help="the data set")
    show.add_argument("--json", action="store_true", help="print JSON Lines, one per recording")
    show.set_defaults(handler=_show)

    drop = actions.add_parser("drop", help="take recordings out of a data set; DVC keeps them")
    drop.add_argument("name", metavar="NAME", help="the data set")
    drop.add_argument("recordings", nargs="+", metavar="RECORDING", help="as `faultlens data show` names it")
    drop.set_defaults(handler=_drop)

    label = actions.add_parser("label", help="give a recording another label")
    label.add_argument("name", metavar="NAME", help="the data set")
    label.add_argument("recording", metavar="RECORDING", help="as `faultlens data show` names it")
    label.add_argument("label", metavar="LABEL", help="its new label")
    label.set_defaults(handler=_label)

    remove = actions.add_parser("remove", help="take a data set out; DVC keeps its data, and its models stay")
    remove.add_argument("name", metavar="NAME", help="the data set")
    remove.set_defaults(handler=_remove)


def _add(arguments: argparse.Namespace) -> None:
    from pipelines.datasets.store import add_dataset

    workspace, options = Workspace.find(), input_options(arguments)
    _report(
        workspace,
        arguments.name,
        add_dataset(
            workspace,
            arguments.name,
            arguments.path,
            options,
            arguments.replace,
            arguments.plant,
            arguments.labels,
        ),
    )


def _fetch(arguments: argparse.Namespace) -> None:
    from pipelines.datasets.fetching import download, from_folder, publication
    from pipelines.datasets.store import add_content

    workspace, published = Workspace.find(), publication(arguments.name)
    progress(f"Checking {len(published.files)} file(s) from {arguments.folder or published.address}")
    content = from_folder(published, arguments.folder) if arguments.folder else download(published, progress)
    _report(
        workspace,
        published.name,
        add_content(workspace, published.name, content, published.credit, arguments.replace),
    )
    print(f"Credit: {published.credit}")


def _report(workspace: Workspace, name: str, addition: "Addition") -> None:
    from pipelines.datasets.store import load_dataset

    counts = addition.counts
    others = ((counts.corrected, "known, with details changed"), (counts.known, "there already"))
    print(
        f"Added {counts.added} {counts.unit}(s) to {name}"
        + "".join(f"; {n} {what}" for n, what in others if n)
        + "."
    )
    _print_summaries([_summary(name, load_dataset(workspace, name), simulated=False)])
    _print_way_back(workspace, addition.replaced)
    print(f"Train with `faultlens run {name}`.")


def _list(arguments: argparse.Namespace) -> None:
    from pipelines.datasets.store import list_datasets
    from pipelines.workspace.params import load_params

    workspace = Workspace.find()
    rigs = load_params(workspace).simulation
    summaries = [_summary(name, dataset, name in rigs) for name, dataset in list_datasets(workspace).items()]
    if not arguments.json:
        return _print_summaries(summaries)
    for summary in summaries:
        print_json(summary)


def _show(arguments: argparse.Namespace) -> None:
    from pipelines.datasets.editing import describe_recordings
    from pipelines.datasets.store import load_dataset

    lines = describe_recordings(load_dataset(Workspace.find(), arguments.name).content)
    if arguments.json:
        for line in lines:
            print_json(line)
        return
    shown = [key for key in lines[0] if key != "files" and any(line[key] is not None for line in lines)]
    print_table(shown, ([line[key] for key in shown] for line in lines))


def _drop(arguments: argparse.Namespace) -> None:
    from pipelines.datasets.editing import drop_recordings

    workspace = Workspace.find()
    kept = drop_recordings(workspace, arguments.name, arguments.recordings)
    print(f"Dropped {len(set(arguments.recordings))} recording(s) from {arguments.name}.")
    _print_way_back(workspace, kept)


def _label(arguments: argparse.Namespace) -> None:
    from pipelines.datasets.editing import label_recording

    label, is_new = label_recording(Workspace.find(), arguments.name, arguments.recording, arguments.label)
    print_text(f"{arguments.recording} is now {label!r}{', which is a new class' * is_new}.")


def _remove(arguments: argparse.Namespace) -> None:
    from pipelines.datasets.store import remove_dataset

    workspace = Workspace.find()
    kept = remove_dataset(workspace, arguments.name)
    print(f"Removed {arguments.name}. Its models and reports stay.")
    _print_way_back(workspace, kept)
    if kept:
        print(
            f"Then list it again under `datasets:` in params.yaml, as `{arguments.name}: {{channels: null}}`."
        )


def _print_way_back(workspace: Workspace, pointer: Path | None) -> None:
    if pointer:
        name = pointer.parent.name
        print("DVC keeps the old data. To get it back, in the workspace's folder:")
        print(f"  cp {pointer.relative_to(workspace.root)} data/{name}.dvc")
        print(f"  dvc checkout --force data/{name}.dvc")


def _summary(name: str, dataset: "Dataset | None", simulated: bool) -> dict[str, Any]:
    summary: dict[str, Any] = {
        "name": name,
        "simulated": simulated,
        "kind": None,
        "classes": {},
        "credit": "",
    }
    summary |= dict.fromkeys(("recordings", "rows", "assets"))
    if dataset is None:
        return summary
    content = dataset.content
    if isinstance(content, list):
        labels = [entry.label for entry in content]
        summary |= {"kind": "signals", "recordings": len(content)}
        summary["assets"] = len({entry.asset for entry in content} - {None}) or None
    else:
        labels = content["label"].tolist()
        summary |= {"kind": "table", "rows": len(content)}
        summary |= {
            f"{column}s": content[column].nunique() for column in ("recording", "asset") if column in content
        }
    return summary | {"classes": dict(sorted(Counter(labels).items())), "credit": dataset.credit}


def _print_summaries(summaries: list[dict[str, Any]]) -> None:
    def holds(summary: dict[str, Any]) -> str:
        if summary["kind"] is None:
            return "simulated at its first run" if summary["simulated"] else "missing: use `dvc pull`"
        return "simulated signals" if summary["simulated"] else summary["kind"]

    print_table(
        ("data set", "holds", "recordings", "rows", "assets", "classes"),
        (
            (
                summary["name"],
                holds(summary),
                *(summary[key] for key in ("recordings", "rows", "assets")),
                ", ".join(f"{label} {count}" for label, count in summary["classes"].items()),
            )
            for summary in summaries
        ),
    )
