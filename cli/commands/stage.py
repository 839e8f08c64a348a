"""faultlens stage: what dvc.yaml calls. As a console script it cannot be shadowed by a user's modules."""

import argparse


def register(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser("stage")  # without `help`, it is not listed
    parser.add_argument(
        "stage", choices=["code", "simulate", "ingest", "features", "evaluate", "train", "report"]
    )
    parser.add_argument("name", nargs="?", default="")
    parser.set_defaults(handler=handle)


def handle(arguments: argparse.Namespace) -> int:
    from pipelines.workspace.stage_requests import ask_run, is_run_listening

    if is_run_listening():
        return ask_run(arguments.stage, arguments.name)

    from pipelines.stages.running import run_stage
    from pipelines.workspace import Workspace

    run_stage(Workspace.find(), arguments.stage, arguments.name)
    return 0
