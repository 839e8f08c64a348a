"""A plant of 200 machines with four points each, through two years.

The machines come from a spreadsheet. The first year is a table of overall values, and the second twelve
routes of simulated recordings. One machine in twenty gets a fault that grows.
"""

import json
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
from playwright.sync_api import sync_playwright

from benchmarks.measure import Result
from faultlens.simulation.housing import housing_vibration
from pipelines.workspace import Workspace
from pipelines.workspace.environment import tool_environment
from pipelines.workspace.init import init_workspace

MACHINES, FAULTY_EVERY = 200, 20
POINTS = ("motor NDE", "motor DE", "pump DE", "pump NDE")
RPM, RATE_HZ, DURATION_S = 1480, 10240, 1
MONTH = timedelta(days=30)
OPENINGS = 5
# The page notes the time itself, because Playwright looks only every half second after a while.
NOTE_THE_FIRST_MACHINE = """window.shown = new Promise((done) => {
    const look = () => document.querySelector('.machine')
        ? requestAnimationFrame(() => done(performance.now())) : requestAnimationFrame(look);
    look();
})"""


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = init_workspace(Path(folder))
        yield from fill(workspace)
        yield from _served(workspace)


def describe_plant(workspace: Workspace) -> None:
    described = {
        "Speed (rpm)": RPM,
        "Bearing": 6205,
        "Unit": "g",
        "Sample rate (Hz)": RATE_HZ,
        "Power (kW)": 45,
    }
    rows = [
        {"Machine": f"P-{number:03}", "Area": f"Line {number % 7}", "Point": point, **described}
        for number in range(MACHINES)
        for point in POINTS
    ]
    pd.DataFrame(rows).to_excel(workspace.root / "plant.xlsx", index=False)
    _faultlens(workspace, "plant", "import", "plant.xlsx")


def fill(workspace: Workspace) -> Iterator[Result]:
    random, start = np.random.default_rng(0), datetime.now().replace(microsecond=0) - 23 * MONTH
    places = [(number, f"P-{number:03}", point) for number in range(MACHINES) for point in POINTS]
    describe_plant(workspace)

    meter = [
        (name, point, start + month * MONTH, 1.2 * random.lognormal(0, 0.08))
        for month in range(12)
        for _, name, point in places
    ]
    pd.DataFrame(meter, columns=["asset", "point", "time", "velocity_mm_s"]).to_csv(
        workspace.root / "meter.csv", index=False
    )
    seconds = [timed(workspace, "monitor", "meter.csv", "--no-page")]
    for month in range(12):
        (route := workspace.root / "route").mkdir()
        for at, (number, _, point) in enumerate(places):
            growth = 1.5 ** (month - 6) * (month > 6 and number % FAULTY_EVERY == 0 and point == "pump DE")
            faults = (
                {"outer_g": growth / 2}
                if number % (2 * FAULTY_EVERY)
                else {"imbalance_mm_s": 1.1 + 1.5 * growth}
            )
            np.save(route / f"{at}.npy", housing_vibration(random, RPM, RATE_HZ, DURATION_S, **faults))
        listed = [
            (f"{at}.npy", name, point, start + (12 + month) * MONTH)
            for at, (_, name, point) in enumerate(places)
        ]
        pd.DataFrame(listed, columns=["file", "asset", "point", "time"]).to_csv(
            route / "route.csv", index=False
        )
        seconds.append(timed(workspace, "monitor", "route/route.csv", "--no-page"))
        shutil.rmtree(route)
    megabytes = workspace.history_file.stat().st_size / 1e6
    routes = f"{seconds[1]:.0f} s for the first and {seconds[-1]:.0f} s for the last"
    measured = f"{seconds[0]:.0f} s; {routes}; {megabytes:,.0f} MB"
    yield Result(
        f"Fleet: {len(meter):,} overall values; a route of {len(places)} recordings; the history",
        "",
        measured,
        True,
    )


def _served(workspace: Workspace) -> Iterator[Result]:
    printed = list(map(json.loads, _faultlens(workspace, "monitor", "--json", "--no-page").splitlines()))
    words = ["faultlens", "serve", "--port", "0"]
    with subprocess.Popen(
        words, cwd=workspace.root, env=tool_environment(workspace), stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            is_same = httpx.get(f"{url}/v1/fleet", trust_env=False, timeout=60).json()["assets"] == printed
            opening_s = _openings_s(url)
        finally:
            server.terminate()
    yield Result(
        "Fleet: the command and the API agree, with the files deleted",
        "yes",
        "yes" if is_same else "no",
        is_same,
    )
    faulty = {f"P-{number:03}" for number in range(0, MACHINES, FAULTY_EVERY)}
    raised = [each["asset"] for each in printed if each["status"] in ("alarm", "warning")]
    on_top = len(faulty & set(raised[: len(faulty)]))
    measured = f"{on_top} of {len(faulty)}; {len(set(raised) - faulty)} sound ones raised"
    yield Result("Fleet: the faulty machines come first", "all", measured, on_top == len(faulty))
    yield Result(
        "Fleet: the page opens, in Chromium",
        "under 1 s",
        f"{np.median(opening_s):.2f} s; the slowest of {OPENINGS} {max(opening_s):.2f} s",
        max(opening_s) < 1,
    )


def _openings_s(url: str) -> list[float]:
    """Each with an empty cache, until the first machine is drawn."""
    seconds = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(OPENINGS):
            page = browser.new_page(viewport={"width": 768, "height": 1024})
            page.add_init_script(NOTE_THE_FIRST_MACHINE)
            page.goto(url, wait_until="commit")
            page.locator(".machine").first.wait_for()
            seconds.append(page.evaluate("window.shown") / 1000)
            page.close()
    return seconds


def _faultlens(workspace: Workspace, *words: str) -> str:
    return subprocess.check_output(
        ["faultlens", *words], cwd=workspace.root, env=tool_environment(workspace), text=True
    )


def timed(workspace: Workspace, *words: str) -> float:
    start = time.perf_counter()
    _faultlens(workspace, *words)
    return time.perf_counter() - start
