"""faultlens monitor"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cli.input_options import add_input_options, input_options, plant_of
from cli.output import print_faults, print_json, print_table, progress
from pipelines.workspace import Workspace

if TYPE_CHECKING:
    from faultlens.monitoring.assets import Asset
    from pipelines.history.route import Route


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser(
        "monitor", help="store a route's readings, and show which machines need work"
    )
    parser.add_argument(
        "path",
        type=Path,
        nargs="?",
        metavar="PATH",
        help="a manifest, a signal file or a table of overall values; without it, all machines are shown",
    )
    parser.add_argument(
        "--json", action="store_true", help="print JSON Lines: one per reading or, with no PATH, per asset"
    )
    parser.add_argument("--no-page", action="store_true", help="write no report to reports/monitor/")
    add_input_options(parser)
    parser.set_defaults(handler=monitor)


def monitor(arguments: argparse.Namespace) -> int:
    from faultlens.messages import listed
    from pipelines.history.database import History
    from pipelines.history.route import following, whole_fleet
    from pipelines.history.statuses import unmeasured
    from pipelines.history.upkeep import prune
    from pipelines.workspace.params import load_params

    workspace = Workspace.find_or_here() if arguments.path else Workspace.find()
    params = load_params(workspace) if workspace.exists else None
    plant, history = plant_of(arguments), History.of(workspace)
    if arguments.path is None:
        route = whole_fleet(history, plant)
        assets = [asset for asset, _ in route.assets]
        if not assets:
            progress("The history has no readings yet. Add a route with `faultlens monitor PATH`.")
        elif never := unmeasured(plant, assets):
            progress(f"These machines have never been measured: {listed(never)}.")
        if overdue := [asset.name for asset in assets if asset.is_overdue]:
            progress(f"These machines are overdue for a reading: {listed(overdue)}.")
        page = workspace.reports("monitor") / "fleet.html"
        _show(route, [asset.to_dict() for asset in assets], arguments, page, "the history")
        return 0

    page = workspace.page_about(arguments.path, "monitor/")
    with following(arguments.path, workspace, input_options(arguments), plant) as route:
        kept = f" {route.stored} are new in the history." if workspace.exists else ""
        progress(f"Read {route.read} of {len(route.lines)} readings.{kept}")
        report = {"report": None if arguments.no_page else str(page)}
        _show(route, [line | report for line in route.lines], arguments, page, str(arguments.path))
    if params:
        prune(history, params.service, params.history)
    return 2 if route.problems else 0


def _show(
    route: "Route", lines: list[dict[str, Any]], arguments: argparse.Namespace, page: Path, source: str
) -> None:
    if arguments.json:
        for line in lines:
            print_json(line)
    elif route.assets:
        _print([asset for asset, _ in route.assets])
    for problem in route.problems:
        progress(str(problem))
    if (route.assets or route.problems) and not arguments.no_page:
        from pipelines.reports.monitor import write_monitor_page

        write_monitor_page(page, source, route)
        progress(f"\nPage: {page}")


def _print(assets: list["Asset"]) -> None:
    print_table(
        ("Asset", "Status", "Fault", "mm/s", "Zone", "Since", "Latest reading"),
        (
            (
                asset.name,
                asset.headline,
                asset.faults[0].title if asset.faults else None,
                asset.velocity_mm_s and f"{asset.velocity_mm_s:.3g}",
                asset.zone,
                asset.since,
                asset.latest,
            )
            for asset in assets
        ),
    )
    for asset in assets:
        is_repaired = any(state.assessment.repair for _, state in asset.states)
        if asset.faults or asset.forecast or is_repaired or (asset.remarks and len(assets) == 1):
            heading = f"{asset.name}: {asset.headline} since {asset.since}"
            heading += ", acknowledged" if asset.acknowledged else ""
            remarks = [*asset.remarks, *([str(asset.forecast)] if asset.forecast else [])]
            print_faults(heading, [fault.to_dict() for fault in asset.faults], remarks)
