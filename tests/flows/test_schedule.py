import os
import signal
import time
from base64 import b64encode

import numpy as np
import pandas as pd
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from faultlens.io.fields import Fields
from faultlens.simulation.housing import housing_vibration
from pipelines.history import diagnoses
from pipelines.history.database import History
from pipelines.registry import Registry
from pipelines.workspace.lock import exclusive

pytestmark = pytest.mark.slow
HOSTILE = "<img src=x onerror=alert(1)>"


def test_drift_with_new_data_retrains_and_the_ui_shows_it(
    trained_copy, add_table, pump_table, set_params, schedule, webhook, train_and_promote
):
    def pumps(assets):
        return pump_table(assets).rename(columns={"current rms": HOSTILE}).assign(rpm=1500)

    source = add_table(trained_copy, "pumps", pumps(range(4)))
    train_and_promote(trained_copy, "pumps")
    features = {HOSTILE: 0.0, "speed rms": 0.0, "noise": 0.0}
    answer = {"source": "row 1", "model_version": "v0001", "verdict": "healthy", "features": features}
    event = diagnoses.Event("pumps", answer, {"noise": [0.0]}, [Fields(rpm=3000.0)], None, {"rpm": 3000})
    diagnoses.append(History.of(trained_copy), [event])
    pumps(range(5)).to_csv(source, index=False)

    set_params(
        trained_copy,
        {
            "schedule.webhook": webhook.url,
            "schedule.monitor_manifests": ["missing.csv"],
            "schedule.monitor": None,
        },
    )
    (trained_copy.root / "flows.py").write_text("raise SystemExit('shadowed')")
    scheduler = schedule(trained_copy)
    crons = [
        each["schedule"]["cron"]
        for deployment in scheduler.list("deployments")
        for each in deployment["schedules"]
    ]
    assert sorted(crons) == ["0 2 * * 0", "0 6 * * *"]

    assert scheduler.run("drift")["state_type"] == "COMPLETED"
    assert Registry(trained_copy).champions()["pumps"] == "v0002"
    assert scheduler.run("monitor")["state_type"] == "FAILED"
    events = [(message["event"], message["name"]) for message in webhook.messages]
    assert events == [("drift", "pumps"), ("promoted", "pumps"), ("failure", "missing.csv")]
    assert webhook.messages[0]["conditions"] == ["rpm"]

    steps = {task["name"] for task in scheduler.list("task_runs")}
    assert {"pumps: check for drift", "pumps: reproduce", "pumps: register", "pumps: promote"} <= steps
    artifacts = {each["key"]: each["data"] for each in scheduler.list("artifacts/latest")}
    assert "The gate promoted v0002" in artifacts["scores-pumps"] and "3000" in artifacts["drift-pumps"]
    assert "onerror" in artifacts["scores-pumps"] and "<img" not in artifacts["scores-pumps"]

    scheduler.process.send_signal(signal.SIGTERM)
    assert "Traceback" not in scheduler.process.stderr.read() and scheduler.process.wait() == 0


def test_a_real_cron_runs_back_to_back_and_a_kill_is_told_and_not_replayed(
    trained_copy, set_params, schedule, webhook
):
    random, rows = np.random.default_rng(0), []
    for number in range(52):  # enough for joblib's workers
        np.save(
            trained_copy.root / f"{number}.npy",
            housing_vibration(random, 1480, 4000, 1, 1 + 20 * (number == 51)),
        )
        rows.append(
            {
                "file": f"{number}.npy",
                "asset": "P-1",
                "time": pd.Timestamp("2026-01-01") + pd.Timedelta(days=number),
            }
        )
    rows.append({"file": "lost.npy", "asset": "P-2", "time": "2026-01-01"})
    pd.DataFrame(rows).assign(sample_rate_hz=4000, unit="g").to_csv(
        trained_copy.root / "route.csv", index=False
    )
    settings = {"monitor": "* * * * * */10", "monitor_manifests": ["route.csv"], "webhook": webhook.url}
    set_params(trained_copy, {f"schedule.{key}": value for key, value in settings.items()})

    def runs(*states):
        listed = scheduler.list("flow_runs", flow_runs={"state": {"type": {"any_": states}}})
        return [each for each in listed if each["deployment_id"] in deployed.values()]

    def wait_for(count, *states):
        deadline = time.monotonic() + 240  # idle workers would hold the slot for 300 s
        while len(found := runs(*states)) < count:
            assert time.monotonic() < deadline
            time.sleep(0.5)
        return found

    scheduler = schedule(trained_copy, {"LOKY_MAX_CPU_COUNT": "2"})
    deployed = {each["name"]: each["id"] for each in scheduler.list("deployments")}
    assert deployed.keys() == {"retrain", "drift", "monitor"}
    wait_for(2, "FAILED")
    assert [(each["event"], each["name"]) for each in webhook.messages] == [
        ("alarm", "P-1"),
        ("failure", "route.csv"),
    ]

    with exclusive(trained_copy, "the test"):  # the retraining waits for it, and so is still running
        scheduler.post(
            f"/api/deployments/{deployed['retrain']}/create_flow_run",
            json={
                "state": {"type": "SCHEDULED", "state_details": {"scheduled_time": "2020-01-01T00:00:00Z"}}
            },
        )
        while not (
            running := [
                each for each in wait_for(1, "RUNNING") if each["deployment_id"] == deployed["retrain"]
            ]
        ):
            time.sleep(0.5)
        scheduler.post(f"/api/deployments/{deployed['drift']}/create_flow_run", json={}).raise_for_status()
        os.killpg(scheduler.process.pid, signal.SIGKILL)
        scheduler.process.wait()

    set_params(trained_copy, {"schedule.monitor_manifests": []})
    scheduler = schedule(trained_copy)
    assert {each["name"] for each in scheduler.list("deployments")} == {"retrain", "drift"}
    assert running[0]["id"] in [each["id"] for each in runs("CRASHED")] and not runs("RUNNING", "PENDING")
    assert all(
        pd.Timestamp(each["expected_start_time"]) > pd.Timestamp.now("UTC") for each in runs("SCHEDULED")
    )
    assert [(each["event"], each["name"]) for each in webhook.messages[2:]] == [("failure", "retrain")]


def test_the_ui_shows_a_dead_run_and_all_that_it_had_started_as_crashed(quick_workspace, tmp_path, schedule):
    scheduler = schedule(workspace := quick_workspace(tmp_path))

    def running(what, **fields):
        created = scheduler.post(f"/api/{what}/", json={"state": {"type": "RUNNING"}, **fields})
        return created.raise_for_status().json()["id"]

    def flow(name):
        return scheduler.post("/api/flows/", json={"name": name}).json()["id"]

    def states():
        return [each["state_type"] for what in ("flow_runs", "task_runs") for each in scheduler.list(what)]

    with exclusive(workspace, "a living `faultlens run`"):
        run = running("flow_runs", flow_id=flow("run"))
        step = running("task_runs", flow_run_id=run, task_key="step", dynamic_key="0")
        running("flow_runs", flow_id=flow("called"), parent_task_run_id=step)
        time.sleep(6)  # longer than between two checks
        assert "CRASHED" not in states()
    deadline = time.monotonic() + 60
    while states().count("CRASHED") < 3:
        assert time.monotonic() < deadline, states()
        time.sleep(0.5)


def test_other_sites_can_neither_read_nor_change_anything(trained_copy, schedule):
    scheduler = schedule(trained_copy)
    own, variable = str(scheduler.base_url).rstrip("/"), b'{"name": "changed", "value": 1}'
    assert scheduler.get("/", headers={"Accept": "text/html"}, follow_redirects=True).status_code == 200

    for foreign in (
        {"Origin": "http://other.example"},
        {"Host": "other.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert scheduler.post("/api/variables/", content=variable, headers=foreign).status_code == 403
        assert scheduler.get("/api/admin/settings", headers=foreign).status_code == 403
    assert scheduler.list("variables") == []
    assert scheduler.post("/api/variables/", content=variable, headers={"Origin": own}).status_code == 201

    events = f"{own.replace('http', 'ws')}/api/events/out"
    connect(events, origin=own, subprotocols=["prefect"], proxy=None).close()
    with pytest.raises(InvalidStatus, match="403"):
        connect(events, origin="http://other.example", subprotocols=["prefect"], proxy=None)


def test_a_token_is_needed_elsewhere_and_checked_when_set(trained_copy, command, schedule):
    refused = command(
        trained_copy, "faultlens", "schedule", "--host", "0.0.0.0", status=2, env={"FAULTLENS_TOKEN": ""}
    )
    assert "export FAULTLENS_TOKEN=" in refused.stderr

    token = "a token of some length"
    scheduler = schedule(trained_copy, {"FAULTLENS_TOKEN": token})
    assert scheduler.post("/api/deployments/filter").status_code == 401
    scheduler.headers["Authorization"] = f"Basic {b64encode(token.encode()).decode()}"
    assert len(scheduler.list("deployments")) == 2


def test_a_wrong_cron_expression_is_named(trained_copy, command, set_params):
    set_params(trained_copy, {"schedule.drift": "every day"})
    assert (
        "schedule.drift: 'every day' is no cron"
        in command(trained_copy, "faultlens", "schedule", "--port", "0", status=2).stderr
    )
