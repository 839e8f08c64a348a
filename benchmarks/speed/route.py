"""`faultlens monitor` on a route of 800 recordings: into an empty history, and into one of 100,000 readings.

To build the large history in seconds, one machine is taken through 125 routes by the command itself. All
its rows are then copied to the other 199 machines, month by month, under their own names and ids.
"""

import os
import re
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from benchmarks.measure import Result
from benchmarks.speed.fleet import DURATION_S, MACHINES, MONTH, POINTS, RATE_HZ, RPM, describe_plant, timed
from faultlens.simulation.housing import housing_vibration
from pipelines.history.contents import short_hash
from pipelines.workspace import Workspace
from pipelines.workspace.init import init_workspace

ROUTES = 125
# About a year of signals, so each new route makes the large history remove as many old ones.
KEPT_SIGNALS_MB = 400
ID_OR_NAME = re.compile(rb"((?<![\w.])[0-9a-f]{20}(?!\w)|[Pp]-000)")
NOW = datetime.now().replace(microsecond=0)


def results() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        empty, large = (_workspace(Path(folder, name)) for name in ("empty", "large"))
        _grow(large)
        route = _write_routes(Path(folder, "route"), MACHINES, [NOW])
        into_empty, into_large = (timed(each, "monitor", str(route), "--no-page") for each in (empty, large))
        with closing(sqlite3.connect(large.history_file)) as database:
            [judged] = database.execute("SELECT sum(readings) FROM points").fetchone()
        assert judged == (ROUTES + 1) * MACHINES * len(POINTS)
        gigabytes = large.history_file.stat().st_size / 1e9
    yield Result(
        "A route of 800 recordings into a history of 100,000 readings, beside an empty history",
        "at most 1.3x",
        f"{into_large / into_empty:.2f}x ({into_large:.1f} s and {into_empty:.1f} s; {gigabytes:.1f} GB)",
        into_large / into_empty <= 1.3,
    )


def _workspace(folder: Path) -> Workspace:
    workspace = init_workspace(folder)
    describe_plant(workspace)
    _keep_signals(workspace, KEPT_SIGNALS_MB)
    return workspace


def _keep_signals(workspace: Workspace, megabytes: float) -> None:
    params = yaml.safe_load((file := workspace.root / "params.yaml").read_text())
    params["history"]["keep_signals_mb"] = megabytes
    file.write_text(yaml.safe_dump(params))


def _write_routes(folder: Path, machines: int, times: list[datetime]) -> Path:
    folder.mkdir()
    random, rows = np.random.default_rng(machines), []
    for time in times:
        for number in range(machines):
            for point in POINTS:
                rows.append((f"{len(rows)}.npy", f"P-{number:03}", point, time))
                np.save(folder / rows[-1][0], housing_vibration(random, RPM, RATE_HZ, DURATION_S))
    pd.DataFrame(rows, columns=["file", "asset", "point", "time"]).to_csv(folder / "route.csv", index=False)
    return folder / "route.csv"


def _grow(workspace: Workspace) -> None:
    past = _write_routes(workspace.root / "past", 1, [NOW - ago * MONTH for ago in range(ROUTES, 0, -1)])
    _keep_signals(workspace, KEPT_SIGNALS_MB / MACHINES)
    timed(workspace, "monitor", str(past), "--no-page")
    _keep_signals(workspace, KEPT_SIGNALS_MB)

    with closing(sqlite3.connect(workspace.history_file)) as database, database:
        database.execute("PRAGMA journal_mode = OFF")
        by_time = "ORDER BY (SELECT place FROM readings WHERE id = reading_id)"
        for table, order in {
            "assets": "",
            "points": "",
            "months": "ORDER BY month",
            "readings": "ORDER BY place",
            **{name: by_time.replace("reading_id", f"{name}.reading") for name in ("signals", "plots")},
            "manifest_rows": "",
        }.items():
            rows = database.execute(f"SELECT * FROM {table} {order}").fetchall()
            database.execute(f"DELETE FROM {table}")
            copies = (copy for row in rows for copy in zip(*map(_for_each_machine, row), strict=True))
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", copies)
    timed(workspace, "monitor", "--no-page")  # each copy takes its own machine's description
    os.sync()


def _for_each_machine(cell: object) -> list[object]:
    if not isinstance(cell, str | bytes):
        return [cell] * MACHINES
    parts = ID_OR_NAME.split(cell.encode() if isinstance(cell, str) else cell)
    names, copies = [_renamed(name) for name in parts[1::2]], []
    for number in range(MACHINES):
        parts[1::2] = [each[number] for each in names]
        copies.append(b"".join(parts))
    return [each.decode() for each in copies] if isinstance(cell, str) else copies


@cache
def _renamed(name: bytes) -> list[bytes]:
    if b"-" in name:
        return [b"%s%03d" % (name[:2], number) for number in range(MACHINES)]
    return [short_hash(b"%s %d" % (name, number)).encode() for number in range(MACHINES)]
