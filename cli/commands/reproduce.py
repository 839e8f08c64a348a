"""faultlens reproduce: a paper's study. Its dvc.yaml calls faultlens study-stage."""

import argparse

STUDY_NAMES = ["bldc", "bearing"]


def register(subparsers: argparse._SubParsersAction) -> None:
    parser = subparsers.add_parser(
        "reproduce",
        help="repeat a paper's experiments, and compare the results with the published ones",
        description="bldc needs the data set dudu-bldc, and bearing needs cwru: see `faultlens data fetch`.",
    )
    parser.add_argument("study", choices=STUDY_NAMES)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help="for bearing: data sets of your own, recorded at several speeds or loads",
    )
    parser.set_defaults(handler=handle)

    stage = subparsers.add_parser("study-stage")  # without `help`, it is not listed
    stage.add_argument("study", choices=STUDY_NAMES)
    stage.add_argument("stage")
    stage.add_argument("names", nargs="*")
    stage.set_defaults(handler=handle_stage)


def handle(arguments: argparse.Namespace) -> None:
    import csv

    from cli.output import print_table, progress
    from pipelines.studies.running import reproduce_study
    from pipelines.studies.study import STUDIES
    from pipelines.workspace import Workspace

    def on_stage(address: str) -> None:
        if (stage := address.rpartition(":")[2]) != "code":
            progress(f"Running {stage}")

    folder = reproduce_study(Workspace.find(), STUDIES[arguments.study], arguments.names, on_stage)
    header, *rows = csv.reader((folder / "results.csv").read_text("utf-8").splitlines())
    strict = csv.DictReader((folder / "without_leakage.csv").read_text("utf-8").splitlines())
    score = next(column for column in header if column.endswith("accuracy"))
    print_table(
        [*header, "without leakage"], ([*row, line[score]] for row, line in zip(rows, strict, strict=True))
    )
    print(f"\nWith the published values and the figures: {folder / 'index.html'}")


def handle_stage(arguments: argparse.Namespace) -> None:
    from pipelines.studies.running import run_stage
    from pipelines.studies.study import STUDIES
    from pipelines.workspace import Workspace

    run_stage(Workspace.find(), STUDIES[arguments.study], arguments.stage, arguments.names)
