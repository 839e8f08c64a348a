"""faultlens run"""

import argparse
import os
import secrets
from typing import TYPE_CHECKING

from cli.output import print_json, print_table, progress
from faultlens.errors import InputError, refusal

if TYPE_CHECKING:
    from pipelines.workspace import Workspace


def register(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "run", help="train a model on each data set, and use it if it is good enough"
    )
    parser.add_argument(
        "names", metavar="NAME", nargs="*", help="by default your own data sets, or else the simulated rigs"
    )
    parser.add_argument("--json", action="store_true", help="print a JSON line for each data set")
    parser.set_defaults(handler=handle)


def handle(arguments: argparse.Namespace) -> int:
    from flows.idle import nothing_new, unchanged_versions
    from pipelines.stages.warming import warming_workers
    from pipelines.workspace import Workspace
    from pipelines.workspace.lock import exclusive
    from pipelines.workspace.params import check_declared, load_params

    workspace = Workspace.find()
    params = load_params(workspace)
    names = arguments.names or params.default_names()
    if not names:
        raise refusal("There is no data set to train on", "Add one with `faultlens data add`")
    check_declared(names, params.datasets | params.simulation)

    with exclusive(workspace, "`faultlens run`"):
        if versions := unchanged_versions(workspace, names):
            from pipelines.registry import Registry

            status = 0
            for name, version_id in versions.items():
                progress(nothing_new(name, version_id, Registry(workspace).status(name, version_id)))
        else:
            with warming_workers(params, names):
                status = _run_flow(workspace, names)
    _print_champions(workspace, names, arguments.json)
    return status


def _run_flow(workspace: "Workspace", names: list[str]) -> int:
    from flows.server import prefect_server

    with prefect_server(workspace, "127.0.0.1", 0, secrets.token_urlsafe(), full=False):
        from flows.leftovers import end_killed_commands
        from flows.steps import StepFailed
        from flows.training import run

        end_killed_commands(workspace)
        try:
            run(names)
        except StepFailed as failure:
            return 2 if failure.refused else 1
    return 0


def _print_champions(workspace: "Workspace", names: list[str], as_json: bool) -> None:
    from pipelines.registry import Registry

    registry, rows = Registry(workspace), []
    for name in names:
        try:
            card = registry.champion(name).card
        except InputError:
            card = None
        # The last report may be that of a model which the gate held.
        page = workspace.reports(name) / f"{card.version if card else 'index'}.html"
        report = os.path.relpath(page) if page.exists() else None
        if as_json:
            print_json({"name": name, "champion": card and vars(card), "report": report})
        elif card:
            model = f"{card.ranker}, {card.classifier}"
            rows.append([name, card.version, model, len(card.features), card.summary, report])
        else:
            rows.append([name, "none", "", "", "", report])
    if rows:
        print_table(["Data set", "Champion", "Recipe", "Features", "Balanced accuracy", "Report"], rows)
