"""faultlens inspect"""

import argparse
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

from cli.input_options import add_input_options, input_options, plant_of
from cli.output import print_faults, print_json, print_table, progress
from faultlens.errors import refusal


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("inspect", help="find what is wrong in a recording; needs no model")
    parser.add_argument("path", metavar="PATH", help="a manifest or a signal file")
    parser.add_argument("--json", action="store_true", help="print JSON Lines, one per recording")
    parser.add_argument(
        "--page", type=Path, metavar="FILE.html", help="where the page goes (default: reports/)"
    )
    parser.add_argument(
        "--plots",
        type=int,
        default=5,
        metavar="N",
        help="how many of the most urgent recordings get all their plots; 0 writes no page (default: 5)",
    )
    parser.add_argument(
        "--rpm-range", metavar="MIN,MAX", help="the lowest and the highest speed, if the shaft's speed varies"
    )
    add_input_options(parser)
    parser.set_defaults(handler=inspect)


def inspect(arguments: argparse.Namespace) -> int:
    from pipelines.reports.inspected import inspect_entries, worst_first
    from pipelines.tables.inputs import read_recordings
    from pipelines.workspace import Workspace

    if arguments.page and arguments.page.suffix != ".html":
        raise refusal("The page is HTML", "Give a name that ends in .html", file=arguments.page)
    options, rpm_range = input_options(arguments), _rpm_range(arguments.rpm_range)
    entries = read_recordings(arguments.path, options, plant_of(arguments))
    inspected = inspect_entries([replace(entry, rpm_range=rpm_range) for entry in entries])
    answers = [each.to_dict() for each in inspected]
    answered = [answer for answer in answers if "error" not in answer]
    variant = (options, rpm_range) if rpm_range else options
    page = arguments.page or Workspace.find_or_here().page_about(Path(arguments.path), "inspect-", variant)
    has_page = answered and arguments.plots > 0

    if arguments.json:
        for answer in answers:
            print_json(answer | {"report": str(page) if has_page else None})
    elif answered:
        _print(
            [inspected[place].summary() for place in worst_first(inspected) if "error" not in answers[place]]
        )
    for answer in answers:
        if "error" in answer:
            progress(answer["error"])
    if has_page:
        from pipelines.reports.inspection import write_inspection_page

        write_inspection_page(page, arguments.path, inspected, arguments.plots)
        progress(f"\nPage: {page}")
    return 0 if len(answered) == len(answers) else 2


def _rpm_range(typed: str | None) -> tuple[float, float] | None:
    if typed is None:
        return None
    remedy = "Give the lowest and then the highest speed, such as 600,1500"
    try:
        lowest, highest = map(float, typed.split(","))
    except ValueError:
        raise refusal(f"{typed!r} is not two numbers", remedy, field="--rpm-range") from None
    if not 0 < lowest < highest < math.inf:
        raise refusal(f"{typed!r} is not a range of speeds above 0", remedy, field="--rpm-range")
    return lowest, highest


def _print(answers: list[dict[str, Any]]) -> None:
    if len(answers) > 1:
        places = [name for name in ("asset", "point") if any(answer[name] for answer in answers)]
        print_table(
            (*map(str.capitalize, places), "Source", "Verdict", "Priority", "mm/s", "Zone", "What to do"),
            (
                (
                    *(answer[name] for name in places),
                    answer["source"],
                    ", ".join(
                        dict.fromkeys([answer["verdict"], *(each["name"] for each in answer["faults"])])
                    ),
                    answer["faults"][0]["priority"] if answer["faults"] else "",
                    answer["velocity_mm_s"] and f"{answer['velocity_mm_s']:.3g}",
                    answer["zone"],
                    answer["action"],
                )
                for answer in answers
            ),
        )
    for answer in answers:
        if len(answers) == 1 or answer["verdict"] != "no_fault_found":
            action = [] if answer["faults"] else [answer["action"]]
            lines = [*action, *answer["remarks"], *_measured(answer)]
            print_faults(f"{answer['source']}: {answer['wrong']}", answer["faults"], lines)


def _measured(answer: dict[str, Any]) -> list[str]:
    parts = []
    if answer["velocity_mm_s"] is not None:
        parts.append(f"{answer['velocity_mm_s']:.3g} mm/s in zone {answer['zone']}")
    if answer["found_rpm"]:
        parts.append(f"{answer['found_rpm']:.0f} rpm")
    lists = {"Measured": parts, "Not judged": answer["not_judged"]}
    return [f"{heading}: {', '.join(items)}." for heading, items in lists.items() if items]
