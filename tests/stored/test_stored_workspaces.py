"""Workspaces that earlier releases saved. They are never made again: a failure here is a broken promise.

`0.1.0-served` is the log of `0.1.0` after that release's service had used it, with what it then listed.
From 0.2.0 on, `make.py` saves the archives.
"""

import json
import os
import signal
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from cli.main import main
from pipelines.history import database, descriptions, diagnoses, readings
from pipelines.history.database import History
from pipelines.registry import Registry
from pipelines.workspace import Workspace
from pipelines.workspace.params import load_params
from pipelines.workspace.plant import load_plant
from schemas.service import ServiceSettings
from service.bento import create_service
from service.site import Site

ARCHIVES = {"0.1.0": ("0.1.0", "0.1.0-served"), "0.2.0": ("0.2.0",)}


def saved_by(*releases):
    return pytest.mark.parametrize("workspace", releases, indirect=True)


@pytest.fixture
def workspace(request, tmp_path, monkeypatch):
    for name in ARCHIVES[request.param]:
        with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
            archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path)


def content(file):
    with closing(sqlite3.connect(file)) as connection:
        return list(connection.iterdump())


@saved_by(*ARCHIVES)
def test_the_champions_give_the_same_diagnoses(workspace, capsys):
    names = list(load_params(workspace).datasets)
    assert names and sorted(Registry(workspace).champions()) == sorted(names)
    for name in names:
        assert main(["diagnose", name, f"new/{name}/manifest.csv", "--json"]) == 0
        lines = (
            capsys.readouterr().out.splitlines(),
            Path(f"new/{name}/diagnoses.jsonl").read_text().splitlines(),
        )
        for now, then in zip(*(map(json.loads, each) for each in lines), strict=True):
            for key in ("best_guess", "model_version"):
                assert now[key] == then[key], (name, then["source"])
            if not name.startswith("bldc"):  # a release may measure vibration in a better way
                continue
            assert now["verdict"] == then["verdict"]
            for key in ("probabilities", "features"):
                assert now[key] == pytest.approx(then[key], rel=1e-4, abs=1e-6)


@saved_by(*ARCHIVES)
def test_the_reference_data_still_opens(workspace):
    registry = Registry(workspace)
    for name in registry.champions():
        champion = registry.champion(name)
        assert len(champion.reference()) == champion.card.windows


@saved_by("0.2.0")
def test_the_readings_the_finding_and_the_action_are_in_the_history(workspace, capsys):
    assert main(["history", "list", "--json"]) == 0
    after = list(map(json.loads, capsys.readouterr().out.splitlines()))
    before = list(map(json.loads, Path("readings.jsonl").read_text().splitlines()))
    assert len(before) == 4 and any(each["finding"] for each in before)
    for now, then in zip(after, before, strict=True):
        for key in ("id", "asset", "point", "time", "finding"):
            assert now[key] == then[key]
        assert now["velocity_mm_s"] == pytest.approx(then["velocity_mm_s"], rel=0.05)
    with History.of(workspace).transaction() as connection:
        [action] = connection.execute("SELECT kind, note FROM actions").fetchall()
    assert tuple(action) == ("acknowledge", "work order 5512")


@saved_by("0.2.0")
def test_new_keys_of_the_plant_do_not_have_unchanged_machines_judged_again(workspace):
    history = History.of(workspace)
    with history.transaction():  # it is converted when it is first opened
        pass
    before = content(history.file)
    descriptions.follow(history, load_plant(workspace))
    assert content(history.file) == before


@saved_by("0.1.0")
def test_every_diagnosis_signal_and_finding_is_in_the_history(workspace):
    before = json.loads(Path("diagnoses.json").read_text())
    site = Site(workspace, Registry(workspace), ServiceSettings())
    with TestClient(create_service(site).to_asgi(), "http://127.0.0.1") as client:
        after = client.get("/v1/diagnoses").json()["diagnoses"]
        fleet = client.get("/v1/fleet").json()["assets"]
        pump = client.get("/v1/readings", params={"asset": "PUMP 7"}).json()["readings"]
    assert len(before) == 7
    for now, then in zip(after, before, strict=True):
        assert all(now[key] == then[key] for key in ("id", "time", "model", "conditions", "diagnosis"))
        assert str(now["asset"]).lower() == str(then["asset"]).lower()
        for key in ("label", "note", "time"):
            assert (now["finding"] or {}).get(key) == (then["finding"] or {}).get(key)
        assert diagnoses.measurement(site.history, diagnoses.find(site.history, now["id"]).reading)
    assert {each["asset"].lower() for each in fleet} == {"motor 1", "pump 7", "fan 2", "m4", "m5"}
    [reading] = pump  # it was sent twice
    assert reading["judges"].keys() == {"rules", "baseline", "model"} and reading["velocity_mm_s"] > 0


@saved_by("0.1.0")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_kill_at_any_statement_of_the_migration_loses_nothing(workspace):
    history, connect = History.of(workspace), database.connect
    old, stored = content(history.file), history.file.read_bytes()

    def migrate(killed_at):
        statements = []

        def count(statement):
            statements.append(statement)
            if len(statements) == killed_at:
                os.kill(os.getpid(), signal.SIGKILL)

        def traced(file):
            connection = connect(file)
            connection.execute("PRAGMA cache_size = 1")  # so that half-done work reaches the file
            connection.set_trace_callback(count)
            return connection

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(database, "connect", traced)
            with history.transaction():
                return len(statements)

    total = migrate(killed_at=0)
    new, outcomes = content(history.file), []
    for statement in range(1, total + 1):
        history.file.write_bytes(stored)
        if not (child := os.fork()):
            migrate(statement)
            os._exit(0)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        outcomes.append([old, new].index(content(history.file)))
    assert total > 40 and outcomes == sorted(outcomes) and set(outcomes) == {0, 1}
    with history.transaction() as connection:
        assert readings.count(connection) == 6
