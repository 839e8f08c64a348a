"""faultlens init"""

import argparse
from pathlib import Path


def register(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("init", help="make a workspace: the folder for a plant's data and models")
    parser.add_argument("folder", metavar="DIR", type=Path, help="a new or existing folder")
    parser.set_defaults(handler=handle)


def handle(arguments: argparse.Namespace) -> None:
    from pipelines.workspace.init import init_workspace

    print(f"{init_workspace(arguments.folder).root} is a workspace. In it:")
    print("  faultlens plant import TABLE   describes your machines")
    print("  faultlens monitor PATH         adds a route, and says which machines need work")
    print("  faultlens data add NAME PATH   adds labelled recordings, to train a model on")
    print("  faultlens run                  trains on them or, until then, on two simulated rigs")
