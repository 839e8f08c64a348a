"""faultlens diagnose"""

import argparse
from collections.abc import Iterable
from typing import Any

from cli.input_options import add_input_options, input_options, plant_of
from cli.output import print_faults, print_json, print_table, print_text, progress


def register(subparsers: Any) -> None:
    parser = subparsers.add_parser("diagnose", help="diagnose new recordings with a trained model")
    parser.add_argument("name", metavar="NAME", help="the data set whose champion answers")
    parser.add_argument("path", metavar="PATH", help="a manifest, a feature table or a signal file")
    parser.add_argument("--json", action="store_true", help="print JSON Lines, one per recording")
    add_input_options(parser)
    parser.set_defaults(handler=diagnose)


def diagnose(arguments: argparse.Namespace) -> int:
    from faultlens.messages import placed
    from pipelines.registry import Registry
    from pipelines.registry.answers import diagnose_content
    from pipelines.tables.inputs import read_input
    from pipelines.workspace import Workspace

    version = Registry(Workspace.find()).champion(arguments.name)
    content = read_input(
        arguments.path, input_options(arguments), features=version.model.watched, plant=plant_of(arguments)
    )
    with placed(arguments.path):
        answers = diagnose_content(version, content)

    if arguments.json:
        for answer in answers:
            print_json(answer)
    elif answered := [answer for answer in answers if "error" not in answer]:
        _print(answered)
        calibration = "" if version.model.confidence.calibrated else " Its probabilities are uncalibrated."
        print_text(
            f"\nModel {version.name} {version.id}: balanced accuracy {version.card.summary}.{calibration}"
        )
    errors = [answer["error"] for answer in answers if "error" in answer]
    for error in errors:
        progress(error)
    return 2 if errors else 0


def _print(answers: list[dict[str, Any]]) -> None:
    print_table(
        ("Source", "Verdict", "Best guess", "Probability", "Also possible", "Strongest evidence"),
        map(_row, answers),
    )
    _print_once((answer["source"], reason) for answer in answers for reason in answer["reasons"])
    # A single fault's own card has the same advice.
    if len(answers) > 1 or not answers[0]["faults"] or answers[0]["reasons"]:
        print_text("\nWhat to do")
        _print_once((answer["source"], answer["action"]) for answer in answers)
    if len(answers) == 1:
        if faults := answers[0]["faults"]:
            print_faults(answers[0]["source"], faults)
        for each in answers[0]["contributions"]:
            print_text(f"\n{each['explanation']}\n  {each['meaning']}".rstrip())


def _print_once(remarks: Iterable[tuple[str, str]]) -> None:
    sources: dict[str, list[str]] = {}
    for source, remark in remarks:
        sources.setdefault(remark, []).append(source)
    for remark, (first, *others) in sources.items():
        print_text(f"\n{first}{f' and {len(others)} more' if others else ''}: {remark}")


def _row(answer: dict[str, Any]) -> tuple[str, ...]:
    guess = answer["best_guess"]
    evidence = [each for each in answer["contributions"] if each["contribution"] > 0][:2]
    return (
        answer["source"],
        answer["verdict"],
        guess,
        guess and f"{answer['probabilities'][guess]:.0%}",
        "any"
        if len(answer["possible"]) == len(answer["probabilities"]) > 2
        else ", ".join(answer["possible"][1:]),
        ", ".join(f"{each['feature']} = {each['value']:.3g}" for each in evidence),
    )
