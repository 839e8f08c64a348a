"""faultlens drift"""

import argparse
import gc
from typing import Any

from cli.input_options import add_input_options, input_options, plant_of
from cli.output import print_json, print_table, print_text, progress
from faultlens.errors import refusal

MOST_FEATURES = 4


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "drift", help="check whether new data is still like a model's training data"
    )
    parser.add_argument("name", metavar="NAME", help="the data set whose champion is checked")
    parser.add_argument(
        "path",
        metavar="PATH",
        nargs="?",
        help="a manifest, a feature table or a signal file; without it, what it has diagnosed",
    )
    parser.add_argument("--days", type=float, help="how far back to read the history (schedule.drift_days)")
    parser.add_argument("--json", action="store_true", help="print one line of JSON")
    add_input_options(parser)
    parser.set_defaults(handler=drift)


def drift(arguments: argparse.Namespace) -> None:
    # Libraries are imported all along the way, and the search for garbage among their objects is time lost.
    gc.set_threshold(100_000)
    from datetime import UTC, datetime, timedelta

    from faultlens.messages import placed
    from faultlens.tables import feature_columns, named_conditions
    from pipelines.registry import Registry
    from pipelines.reports.drift_checks import check_drift, new_features
    from pipelines.tables.inputs import read_input
    from pipelines.workspace import Workspace
    from pipelines.workspace.params import load_params

    workspace = Workspace.find()
    version, params = Registry(workspace).champion(arguments.name), load_params(workspace)
    if arguments.days is not None and (arguments.path or not 0 < arguments.days <= 36500):
        raise refusal("It takes a positive number of days of the history, and no PATH", field="--days")
    if arguments.path:
        source, reference = arguments.path, version.reference()
        columns = [*feature_columns(reference), *named_conditions(reference)]
        content = read_input(source, input_options(arguments), features=columns, plant=plant_of(arguments))
        with placed(source):
            table = new_features(version, content) if isinstance(content, list) else content
    else:
        from pipelines.history.database import History
        from pipelines.history.features import feature_table

        days = arguments.days or params.schedule.drift_days
        source, since = f"The diagnoses of the last {days:g} days", datetime.now(UTC) - timedelta(days=days)
        table = feature_table(History.of(workspace), version, since)

    progress(f"Comparing with the training data of {version.name} {version.id}")
    with placed(source):
        report = check_drift(workspace, version, table, source)
    if arguments.json:
        print_json(report.to_dict())
        return
    more = ", ..." if len(report.features) > MOST_FEATURES else ""
    print_table(
        ("Status", "New conditions", "Features that moved"),
        [
            (
                report.status,
                ", ".join(report.conditions) or "none",
                ", ".join(report.features[:MOST_FEATURES]) + more or "none",
            )
        ],
    )
    print_text(
        "\n".join(
            ["", report.summary, *report.causes.values(), *report.notes, "", "What to do:", *report.actions]
        )
    )
    print_text(f"\nReport: {report.report}")
