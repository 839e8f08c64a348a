"""faultlens bundle"""

import argparse
import shlex
from pathlib import Path

from cli.output import print_table, print_text, progress


def register(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "bundle", help="pack the service and its models, to run on another computer"
    )
    parser.add_argument("names", metavar="NAME", nargs="*", help="the champions to include; all by default")
    parser.add_argument("--output", metavar="FILE", type=Path, help="by default in the workspace")
    parser.set_defaults(handler=handle)


def handle(arguments: argparse.Namespace) -> None:
    from pipelines.registry.bundle import build_bundle
    from pipelines.workspace import Workspace

    workspace = Workspace.find()
    progress("Building the bento.")
    bundle = build_bundle(workspace, arguments.names, arguments.output)
    rows = [(version.name, version.id, version.card.summary) for version in bundle.versions]
    print_table(("Champion", "Version", "Balanced accuracy"), rows)
    print_text(
        f"\nThe bento {bundle.tag} is in {bundle.file}\n"
        "On the other machine, in a new Python environment:\n"
        "  mkdir bento && tar -xf " + shlex.quote(bundle.file.name) + " -C bento\n"
        "  pip install -r bento/env/python/requirements.txt\n"
        '  bentoml serve "$PWD/bento"'
    )
