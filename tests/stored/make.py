"""`python tests/stored/make.py` saves a small workspace of simulated data as this release writes it.

Run it for each release, and keep the older archives: later releases must open them.
"""

import json
import sqlite3
import subprocess
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from packaging.version import Version
from ruamel.yaml import YAML

from faultlens.signals.recording import Channel, Recording
from faultlens.simulation import bearing_rig, bldc_rig
from faultlens.simulation.recordings import SimulatedRecording
from pipelines.datasets.writing import write_recordings
from pipelines.workspace import Workspace
from pipelines.workspace.environment import tool_environment
from pipelines.workspace.init import init_workspace

RATE_HZ, RPM = 8000, 1200
PARTS = ("params.yaml", "plant.yaml", "dvc.yaml", ".faultlens/registry", ".faultlens/log", "new")
PLANT = """\
format: 1
bearings:
  rig: {elements: 13, element_diameter: 9.0, pitch_diameter: 46.5}
machines:
  P-101:
    power_kw: 45
    model: bearing-damage
    shafts:
      motor: {rpm: 1200}
    points:
      motor DE: {bearings: [rig], unit: g, sample_rate_hz: 8000}
  F-201:
    shafts:
      motor: {rpm: 1200}
      fan: {driven_by: motor, pulleys_mm: [100, 200]}
    points:
      motor DE: {shaft: motor, bearings: ["6205"], unit: g, sample_rate_hz: 8000}
      fan DE: {shaft: fan, bearings: ["6312"], limits_mm_s: [4.5, 7.1]}
"""
# The amplitude in g of each order of the shaft.
SHAFT_TONES = {
    "healthy": {1: 0.004, 2: 0.001},
    "imbalance": {1: 0.1, 2: 0.002},
    "misalignment": {1: 0.03, 2: 0.12, 3: 0.03},
    "looseness": dict.fromkeys((0.5, 1, 1.5, 2, 3, 4, 5, 6, 7), 0.04),
}


def shaft_rig(seed: int, assets_per_class: int) -> Iterator[SimulatedRecording]:
    """The bearing rig has no faults of the shaft, so the shaft's features would tell nothing there."""
    turns = np.arange(2 * RATE_HZ) / RATE_HZ * RPM / 60
    for kind, (label, tones) in enumerate(SHAFT_TONES.items()):
        for number in range(assets_per_class):
            random = np.random.default_rng([seed, kind, number])
            samples = random.normal(0, 0.02, len(turns))
            for order, amplitude in tones.items():
                angle = 2 * np.pi * (order * turns + random.random())
                samples += amplitude * random.lognormal(0, 0.2) * np.sin(angle)
            if label == "looseness":  # it knocks once in each turn
                samples += np.exp(-30 * (turns % 1)) * random.normal(0, 0.3, len(turns))
            recording = Recording((Channel(samples, RATE_HZ, unit="g"),), RPM)
            yield SimulatedRecording(f"{label}-{number}", label, f"{label}-{number}", None, recording)


@dataclass(frozen=True)
class Champion:
    rig: Callable[..., Iterator[SimulatedRecording]]
    families: list[str]
    classifier: str
    features: int


BEARING = partial(bearing_rig, rate_hz=RATE_HZ, speeds_rpm=[RPM], revolutions=50)
BLDC = partial(bldc_rig, rate_hz=2000, loads=[70], duration_s=1)
# Between them, they store every kind of classifier, and the features that rest on an envelope or on orders.
CHAMPIONS = {
    # The damage is 0 or 1, so without a second family the recordings of a class would look like copies.
    "bearing-damage": Champion(BEARING, ["damage", "shape"], "logistic", 3),
    "bearing-envelope": Champion(BEARING, ["envelope"], "logistic", 10),
    "shaft-orders": Champion(shaft_rig, ["shaft", "orders"], "logistic", 13),
    "bldc-knn": Champion(BLDC, ["descriptors", "shaft"], "knn", 4),
    "bldc-discriminant": Champion(BLDC, ["descriptors", "shaft"], "discriminant", 4),
}


def faultlens(workspace: Workspace, *words: str) -> str:
    environment = tool_environment(workspace)
    return subprocess.check_output(["faultlens", *words], cwd=workspace.root, env=environment, text=True)


def train(workspace: Workspace, name: str, champion: Champion) -> None:
    """One at a time, because the families are a setting of the whole workspace."""
    write_recordings(workspace.root / "given" / name, champion.rig(seed=0, assets_per_class=4))
    faultlens(workspace, "data", "add", name, f"given/{name}/manifest.csv")
    params = YAML().load(workspace.params_file)
    params["simulation"] = {}
    params["datasets"] = {key: value for key, value in params["datasets"].items() if key in CHAMPIONS}
    params["features"]["families"] = champion.families
    params["datasets"][name]["search"] = {
        "rankers": ["mrmr"],
        "classifiers": [champion.classifier],
        "min_features": champion.features,
        "max_features": champion.features,
        "folds": 3,
    }
    YAML().dump(params, workspace.params_file)
    faultlens(workspace, "run", name)


def diagnose(workspace: Workspace, name: str, champion: Champion) -> None:
    """A recording of each class that the champion has not seen, and what it says of them."""
    folder = workspace.root / "new" / name
    write_recordings(folder, map(coarse, champion.rig(seed=1, assets_per_class=1)))
    lines = faultlens(workspace, "diagnose", name, f"new/{name}/manifest.csv", "--json")
    (folder / "diagnoses.jsonl").write_text(lines)


def coarse(simulated: SimulatedRecording) -> SimulatedRecording:
    """With about the digits of a real recorder, which keeps the archive small."""
    channels = []
    for channel in simulated.recording.channels:
        step = 2 ** np.floor(np.log2(channel.samples.std() / 32))
        samples = np.round(channel.samples / step) * step
        channels.append(replace(channel, samples=samples.astype(np.float32)))
    return replace(simulated, recording=replace(simulated.recording, channels=tuple(channels)))


def monitor(workspace: Workspace) -> None:
    """Waveforms and overall values of two machines, a finding and an action."""
    root = workspace.root
    workspace.plant_file.write_text(PLANT)
    route = ["file,asset,point,time"]
    for pattern, asset, day in (
        ("bearing-damage/files/*-healthy-*", "P-101", "2026-01-01"),
        ("bearing-damage/files/*-outer-*", "P-101", "2026-02-01"),
        ("shaft-orders/files/*-imbalance-*", "F-201", "2026-02-01"),
    ):
        [file] = (root / "new").glob(pattern)
        route.append(f"{file.relative_to(root)},{asset},motor DE,{day}")
    (root / "route.csv").write_text("\n".join(route))
    (root / "meter.csv").write_text("asset,point,time,velocity_mm_s\nF-201,fan DE,2026-02-01,5.2\n")
    for table in ("route.csv", "meter.csv"):
        faultlens(workspace, "monitor", table, "--json")

    last = faultlens(workspace, "history", "list", "--asset", "P-101", "--json").splitlines()[-1]
    faultlens(workspace, "history", "edit", json.loads(last)["id"], "--finding", "outer")
    faultlens(workspace, "history", "acknowledge", "P-101", "--note", "work order 5512")
    (root / "readings.jsonl").write_text(faultlens(workspace, "history", "list", "--json"))


def forget_folder(workspace: Workspace) -> None:
    """The history knows the manifests by their whole paths, which hold the name of the scratch folder."""
    with closing(sqlite3.connect(workspace.history_file, isolation_level=None)) as database:
        for [table] in database.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall():
            for [column] in database.execute("SELECT name FROM pragma_table_info(?)", [table]).fetchall():
                database.execute(
                    f"UPDATE {table} SET [{column}] = replace([{column}], :root, '/workspace') "
                    f"WHERE typeof([{column}]) = 'text' AND instr([{column}], :root)",
                    {"root": str(workspace.root)},
                )
        database.execute("VACUUM")


def as_saved(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    """The reports would be most of the archive, and a version works without its own."""
    if member.name.endswith("report.html"):
        return None
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def save(workspace: Workspace) -> None:
    forget_folder(workspace)
    release = Version(version("faultlens")).base_version
    with tarfile.open(Path(__file__).with_name(f"{release}.tar.xz"), "w:xz") as archive:
        for part in (*PARTS, "readings.jsonl"):
            archive.add(workspace.root / part, part, filter=as_saved)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        workspace = init_workspace(Path(scratch).resolve())
        for name, champion in CHAMPIONS.items():
            train(workspace, name, champion)
            diagnose(workspace, name, champion)
        monitor(workspace)
        save(workspace)
