"""Runs the `sh` blocks of each walk-through in one shell, and compares the `text` block after each."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
STEP = re.compile(r"^```sh\n(.*?)^```\n(?:\n```text\n(.*?)^```$)?", re.DOTALL | re.MULTILINE)
END_OF_STEP = "--- end of step ---"


def missing_line(shown, printed):
    """The first line of `shown` that is not printed in its turn. `...` stands for any text."""
    remaining = (" ".join(line.split()) for line in printed.splitlines())
    for line in filter(str.strip, shown.splitlines()):
        pattern = ".*".join(map(re.escape, " ".join(line.split()).split("...")))
        if line.strip() != "..." and not any(re.fullmatch(pattern, each) for each in remaining):
            return line
    return None


def test_shown_lines_must_be_printed_in_their_order():
    printed = "Asset  Status\nPump   alarm  7.2\nFan    ok     1.1\n"
    assert missing_line("Pump alarm ...\n...\nFan ok 1.1", printed) is None
    assert missing_line("Pump ok ...", printed) == "Pump ok ..."
    assert missing_line("Fan ...\nPump ...", printed) == "Pump ..."


@pytest.mark.slow
@pytest.mark.parametrize("page", ["walkthrough-routes.md", "walkthrough-model.md"])
def test_the_commands_print_what_the_page_shows(page, tmp_path):
    text = (DOCS / page).read_text("utf-8")
    steps = STEP.findall(text)
    assert sum(bool(shown) for _, shown in steps) == text.count("```text") > 0
    script = "".join(f"{commands}echo '{END_OF_STEP}'\n" for commands, _ in steps)
    done = subprocess.run(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=tmp_path,
        env=os.environ
        | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout
    for (commands, shown), printed in zip(steps, done.stdout.split(END_OF_STEP)[:-1], strict=True):
        assert missing_line(shown, printed) is None, f"{commands}\n{printed}"
