"""On real measurements, with real servers."""

import json
import time

import httpx
import pandas as pd
import pytest

from pipelines.datasets.cwru import cwru_files
from pipelines.datasets.store import add_content, load_dataset
from pipelines.registry import Registry

pytestmark = pytest.mark.slow


def run_deployment(prefect, name):
    """Schedules a run for now, as its cron would, and waits for its end."""
    with httpx.Client(base_url=f"{prefect.url}/api", timeout=300, trust_env=False) as api:
        deployment = api.get(f"/deployments/name/{name}/{name}").raise_for_status().json()
        run = api.post(f"/deployments/{deployment['id']}/create_flow_run", json={}).raise_for_status().json()
        deadline = time.monotonic() + 900
        while run["state_type"] in ("SCHEDULED", "PENDING", "RUNNING") and time.monotonic() < deadline:
            time.sleep(1)
            run = api.get(f"/flow_runs/{run['id']}").json()
    assert run["state_type"] == "COMPLETED", run["state"]


def test_a_new_speed_is_reported_confirmed_learned_and_rolled_back(
    real_data, tmp_path, quick_workspace, command, serving, running, train_and_promote
):
    manifest = pd.read_csv(real_data / "hit-sm" / "manifest.csv")
    manifest["file"] = [real_data / "hit-sm" / file for file in manifest["file"]]
    manifest[manifest["rpm"] == 600].to_csv(tmp_path / "slow.csv", index=False)
    faster = manifest[manifest["rpm"] == 900].to_dict("records")
    workspace = quick_workspace(tmp_path / "plant")
    command(workspace, "faultlens", "data", "add", "hit", tmp_path / "slow.csv")
    train_and_promote(workspace, "hit")

    with serving(workspace) as service:

        def send(row):
            fields = {key: row[key] for key in ("sample_rate_hz", "rpm", "asset", "bearing")}
            file = (row["file"].name, row["file"].read_bytes())
            answer = service.http.post("/v1/models/hit/upload", data=fields, files={"file": file})
            return answer.raise_for_status().json()["diagnoses"][0], answer.json()["ids"][0]

        sent = [send(row) for row in faster]
        assert {diagnosis["model_version"] for diagnosis, _ in sent} == {"v0001"}
        report = service.http.post("/v1/models/hit/drift", json={}).json()
        assert (report["status"], report["conditions"]) == ("drift", ["rpm"])
        assert "900" in report["summary"] and "900" in service.http.get(report["url"]).text

        for row, (_, logged) in zip(faster, sent, strict=True):
            saved = service.http.post(f"/v1/diagnoses/{logged}/finding", json={"label": row["label"]})
            assert saved.json()["not_for_training"] is None
        with running(workspace, "faultlens", "schedule", "--port", "0") as prefect:
            run_deployment(prefect, "drift")

        assert len(load_dataset(workspace, "hit").content) == 14
        assert service.http.get("/v1/models/hit").json()["conditions"] == {"rpm": [600, 900]}
        for row in faster:
            diagnosis, _ = send(row)
            assert (diagnosis["model_version"], diagnosis["best_guess"]) == ("v0002", row["label"])
        assert service.http.post("/v1/models/hit/drift", json={}).json()["conditions"] == []

        command(workspace, "faultlens", "models", "rollback", "hit")
        assert send(faster[0])[0] == sent[0][0]


def test_a_cwru_recording_gets_the_commands_diagnosis_from_the_features_of_training(
    real_data, workspace, open_client, train_and_promote, command
):
    folder = real_data / "cwru"
    entries = [
        file.entry(folder, "DE")
        for file in cwru_files()
        if int(file.file[:-4]) in (97, 98, 105, 106, 130, 131)
    ]
    add_content(workspace, "cwru", entries, "")
    train_and_promote(workspace, "cwru")
    client, reference = open_client(), Registry(workspace).champion("cwru").reference()

    for entry in (entries[0], entries[-1]):  # at 48 kHz, and at the model's 12 kHz
        [source], [channel] = entry.channels, entry.read().channels
        fields = {"rpm": entry.rpm, "bearing": "6205"}
        options = ["--rate", str(channel.rate_hz), "--rpm", str(entry.rpm), "--bearing", "6205"]
        words = ["diagnose", "cwru", source.path, "--channel", source.fields.channel, *options, "--json"]
        printed = json.loads(command(workspace, "faultlens", *words).stdout)

        body = {"signal": channel.samples.tolist(), "sample_rate_hz": channel.rate_hz, **fields}
        [served] = client.post("/v1/models/cwru/diagnose", json=body).json()["diagnoses"]
        assert served == printed | {"source": "signal"}
        trained_on = reference[reference["recording"] == entry.recording][list(served["features"])]
        assert served["features"] == pytest.approx(trained_on.mean().to_dict(), rel=1e-9, abs=1e-12)
