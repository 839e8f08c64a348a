"""The history over HTTP, and beside the command."""

import io
import json
import os
import signal
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
import numpy as np
import openpyxl
import pandas as pd
import psutil
import pytest

from cli.main import main
from pipelines.datasets.store import load_dataset
from pipelines.history.training import export_findings
from pipelines.workspace.environment import tool_environment

pytestmark = pytest.mark.slow

PLANT = "machines: {P/1: {area: Yard, model: rig, points: {DE: {sample_rate_hz: 12000, unit: g}}}}"


def post(client, path, **body):
    response = client.post(f"/v1/{path}", json=body)
    assert response.status_code == 200, response.text
    return response.json()


def as_npy(samples):
    np.save(file := io.BytesIO(), samples)
    return file.getvalue()


def fleet(client):
    return {each["asset"]: each for each in client.get("/v1/fleet").json()["assets"]}


def test_a_machine_with_a_model_gets_faults_from_all_three_judges(client, workspace, outer_fault):
    workspace.plant_file.write_text(PLANT)
    faulty = outer_fault | {"asset": "p/1", "sample_rate_hz": None}
    sound = load_dataset(workspace, "rig").content
    sound = next(each.read().channels[0].samples for each in sound if each.label == "healthy")
    for day in range(1, 10):
        post(
            client,
            "readings",
            **faulty | {"signal": (np.roll(sound, day) / 5).tolist(), "time": f"2026-01-{day:02}"},
        )
    line = post(client, "readings", **faulty, time="2026-01-10")
    assert {each["found_by"] for each in line["faults"] if each["name"] == "outer"} == {
        "rules",
        "baseline",
        "model",
    }
    assert client.get("/v1/fleet/P/1").json()["faults"] == fleet(client)["P/1"]["faults"] == line["faults"]


def test_the_command_and_the_service_give_the_same_fleet(client, workspace, monkeypatch, capsys):
    for asset, mm_s in (("quiet", 1), ("rough", 20), ("uneasy", 8)):
        post(client, "readings", asset=asset, time="2026-01-01T08:00+02:00", velocity_mm_s=mm_s)
    monkeypatch.chdir(workspace.root)
    assert main(["monitor", "--json", "--no-page"]) == 0
    printed = list(map(json.loads, capsys.readouterr().out.splitlines()))
    assert client.get("/v1/fleet").json()["assets"] == printed
    assert [(each["asset"], each["time"]) for each in printed] == [
        (name, "2026-01-01T06:00:00") for name in ("rough", "uneasy", "quiet")
    ]


def test_json_a_form_and_a_diagnosis_of_one_recording_are_one_reading(client, outer_fault):
    about = {"asset": "P", "time": "2026-03-01T08:00:00"}
    line = post(client, "readings", **outer_fault | about)
    form = {key: str(value) for key, value in (outer_fault | about).items() if key != "signal"}
    again = client.post(
        "/v1/readings", data=form, files={"file": ("a.npy", as_npy(outer_fault["signal"]))}
    ).json()
    [diagnosis] = post(client, "models/rig/diagnose", **outer_fault | about)["ids"]
    assert again["id"] == line["id"] == client.get(f"/v1/diagnoses/{diagnosis}").json()["reading"]
    assert (line["time"], fleet(client)["P"]["readings"]) == (about["time"], 1)
    assert client.post("/v1/readings", json=outer_fault).json()["problems"][0]["field"] == "asset"


def test_the_channels_of_one_recording_may_come_in_several_files(client, outer_fault):
    files = [
        ("file", (f"{axis}.npy", as_npy(np.multiply(outer_fault["signal"], gain))))
        for axis, gain in (("h", 1), ("v", 2))
    ]
    form = {"asset": "P", "rpm": "500", "sample_rate_hz": "12000", "channel": ",", "axis": "h,v"}
    assert client.post("/v1/readings", data=form, files=files).json()["axis"] == "h,v"
    assert (
        client.post("/v1/readings", data=form | {"channel": "", "axis": ""}, files=files).status_code == 422
    )


def test_training_data_follows_a_correction_and_a_removal(client, workspace, outer_fault):
    workspace.plant_file.write_text(PLANT)

    def taught():
        export_findings(workspace, "rig", only_corrections=True)
        return [
            (each.asset, each.read().rpm)
            for each in load_dataset(workspace, "rig").content
            if each.recording.startswith("finding-")
        ]

    reading = post(client, "readings", **outer_fault, asset="P/1")["id"]
    assert post(client, f"readings/{reading}/finding", label="outer")["not_for_training"] is None
    assert taught() == [] and export_findings(workspace, "rig") == 1
    assert client.patch(f"/v1/readings/{reading}", json={"asset": "Q", "rpm": 505}).status_code == 200
    assert taught() == [("Q", 505)]
    assert client.delete(f"/v1/readings/{reading}").status_code == 200
    assert taught() == [] and client.get(f"/v1/readings/{reading}").status_code == 404


def test_actions_change_the_fleet_and_can_be_withdrawn(client):
    def read(month, g):
        return post(client, "readings", asset="=P", time=f"2025-{month:02}-01", acceleration_g=g)

    for month in range(1, 11):
        read(month, 0.2 if month < 10 else 2)
    post(client, "actions", asset="=p", kind="acknowledge", note="work order 7")
    assert fleet(client)["=P"]["acknowledged"]["note"] == "work order 7"
    [header, row] = openpyxl.load_workbook(io.BytesIO(client.get("/v1/work-list").content)).active.rows
    cells = {name.value: cell for name, cell in zip(header, row, strict=True)}
    assert (cells["Asset"].data_type, cells["Acknowledged"].value) == ("s", "work order 7")

    accepted = post(client, "actions", asset="=P", kind="accept")
    assert fleet(client)["=P"]["status"] == "learning"
    client.delete(f"/v1/actions/{accepted['id']}")
    post(client, "actions", asset="=P", kind="repair", time="2025-10-20T00:00")
    assert (fleet(client)["=P"]["status"], fleet(client)["=P"]["awaits_check"]) == ("alarm", True)
    assert read(11, 0.22)["repair"] == "accepted"

    months = [client.get(f"/v1/months/2025-{month}").json()["assets"][0] for month in (10, 11)]
    assert [(each["status_before"], each["status"]) for each in months] == [("ok", "alarm"), ("alarm", "ok")]
    assert [each["kind"] for each in months[0]["actions"]] == ["repair"]
    for wrong in (
        {"kind": "acknowledge"},
        {"kind": "repair", "time": "2999-01-01T00:00"},
        {"kind": "accept", "point": "DE"},
    ):
        assert client.post("/v1/actions", json={"asset": "=P", **wrong}).status_code == 422


def test_a_mistake_in_plant_yaml_is_shown_and_the_last_sound_plant_serves(client, workspace, outer_fault):
    workspace.plant_file.write_text(PLANT)
    assert client.get("/v1/fleet").json()["unmeasured"] == ["P/1"]
    workspace.plant_file.write_text(PLANT.replace("area", "aera"))
    assert post(client, "readings", **outer_fault | {"sample_rate_hz": None}, asset="P/1")["point"] == "DE"
    assert "Did you mean `area`" in client.get("/v1/fleet").json()["problems"][0]


def test_the_command_and_two_workers_write_at_once_and_kills_lose_no_acknowledged_reading(workspace, serving):
    acknowledged, numbers, stop = set(), count(), threading.Event()

    def row(number):
        # Late readings have the whole point judged again, which makes long transactions.
        time_of = pd.Timestamp("2026-01-01") + pd.Timedelta(hours=number * 7919 % 5000, seconds=number)
        return {"asset": f"P{number % 7}", "time": time_of.isoformat(), "velocity_mm_s": 1 + number % 3 / 10}

    def keep_posting(url):
        with httpx.Client(base_url=url, timeout=120, trust_env=False) as http:
            while not stop.is_set():
                with suppress(httpx.TransportError):
                    acknowledged.add(
                        http.post("/v1/readings", json=row(next(numbers))).raise_for_status().json()["id"]
                    )

    def monitor(is_killed):
        pd.DataFrame([row(next(numbers)) for _ in range(100)]).to_csv(
            workspace.root / "meter.csv", index=False
        )
        words = ["faultlens", "monitor", "meter.csv", "--json", "--no-page"]
        with subprocess.Popen(
            words, cwd=workspace.root, env=tool_environment(workspace), stdout=subprocess.PIPE
        ) as process:
            if is_killed:
                watched = psutil.Process(process.pid)
                while not any(each.path.endswith("-journal") for each in watched.open_files()):
                    assert process.poll() is None
                process.kill()
            else:
                acknowledged.update(json.loads(line)["id"] for line in process.stdout)
        assert process.returncode == (-signal.SIGKILL if is_killed else 0)

    with (
        serving(workspace, "--workers", "2", start_new_session=True) as server,
        ThreadPoolExecutor(3) as pool,
    ):
        clients = [pool.submit(keep_posting, server.url) for _ in range(3)]
        try:
            monitor(is_killed=True)
            children = psutil.Process(server.process.pid).children()
            next(each for each in children if "spawn_main" in " ".join(each.cmdline())).kill()
            monitor(is_killed=False)
            before = len(acknowledged)
            while len(acknowledged) < before + 10 and not any(each.done() for each in clients):
                time.sleep(0.01)
            os.killpg(server.process.pid, signal.SIGKILL)
        finally:
            stop.set()
    assert [each.result() for each in clients] == [None] * 3

    def listed(*words):
        printed = subprocess.check_output(
            ["faultlens", *words, "--json"], cwd=workspace.root, env=tool_environment(workspace)
        )
        return list(map(json.loads, printed.splitlines()))

    stored = listed("history", "list")
    assert len(acknowledged) >= 110 and acknowledged <= {each["id"] for each in stored}
    assert sum(each["readings"] for each in listed("monitor", "--no-page")) == len(stored)


def test_a_machine_with_a_range_of_speeds_and_an_estimated_bearing(client, outer_fault):
    row = {"asset": "F-1", "point": "DE", "bearings": "6312; sleeve", "unit": "g"}
    [note] = post(client, "plant", rows=[row | {"min_rpm": "400", "max_rpm": "1500"}])["notes"]
    assert "'6312' are estimated" in note
    post(client, "plant", rows=[{"asset": "F-1", "point": "DE", "min_rpm": "", "area": "Yard"}])
    assert client.get("/v1/plant").json()["machines"]["F-1"]["DE"]["rpm_range"] == [400, 1500]

    signal = {"signal": outer_fault["signal"], "sample_rate_hz": 12000, "asset": "F-1"}
    reading = post(client, "readings", **signal)
    frequencies = client.get(f"/v1/readings/{reading['id']}").json()["frequencies"]
    assert [each["name"] for each in frequencies if each["is_estimated"]] == ["BPFO", "BPFI", "BSF", "FTF"]
