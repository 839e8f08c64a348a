import sqlite3
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from faultlens.drift.assessment import assess_drift
from pipelines.datasets.store import load_dataset
from pipelines.history import diagnoses, training
from pipelines.history.database import History
from pipelines.history.features import feature_table
from pipelines.history.training import export_findings, unexported
from pipelines.history.upkeep import prune
from pipelines.registry import Registry
from pipelines.workspace.formats import NewerFormat
from schemas.params import HistorySettings
from schemas.service import ServiceSettings

pytestmark = pytest.mark.slow


def diagnose(client, name, **body):
    response = client.post(f"/v1/models/{name}/diagnose", json=body)
    assert response.status_code == 200, response.text
    return response.json()["ids"][0]


def confirm(client, logged, **finding):
    return client.post(f"/v1/diagnoses/{logged}/finding", json=finding).json()


def findings_in(workspace):
    table = load_dataset(workspace, "pumps").content
    return table[table["recording"].str.startswith("finding-")]


def test_diagnoses_are_listed_by_asset_newest_first(client, worn_row):
    ids = [
        diagnose(client, "pumps", rows=[worn_row | {"heat": heat}], asset=asset, rpm=900)
        for heat, asset in enumerate(["P1", None, "P1"])
    ]
    listed = client.get("/v1/diagnoses", params={"asset": "P1"}).json()["diagnoses"]
    assert [(each["id"], each["conditions"]) for each in listed] == [(ids[at], {"rpm": 900}) for at in (2, 0)]
    assert [each["id"] for each in client.get("/v1/diagnoses?asset=").json()["diagnoses"]] == [ids[1]]
    confirm(client, ids[1], label="worn", asset="P2")
    assert [each["asset"] for each in client.get("/v1/assets").json()["assets"]] == ["P1", "P2"]
    assert [each["id"] for each in client.get("/v1/diagnoses?asset=P2").json()["diagnoses"]] == [ids[1]]


def test_a_finding_needs_an_asset_and_a_known_or_avowedly_new_label(client, worn_row):
    logged = diagnose(client, "pumps", rows=[worn_row])
    assert confirm(client, logged, label="worn")["problems"][0]["field"] == "asset"
    for label in ("wron", " ", "Inconclusive"):
        assert confirm(client, logged, label=label, asset="P")["problems"][0]["field"] == "label"
    assert confirm(client, logged, label=" WORN", asset="P")["finding"]["label"] == "worn"
    assert confirm(client, logged, label="cracked", new_class=True)["finding"]["label"] == "cracked"


def test_a_correction_replaces_and_a_withdrawal_removes(client, workspace, worn_row):
    history, request = History.of(workspace), {"rows": [worn_row, worn_row | {"heat": 1}], "recording": "r"}
    first, again = (diagnose(client, "pumps", **request, asset="P", rpm=900) for _ in range(2))
    confirm(client, first, label="worn")
    confirm(client, again, label="worn")
    assert (len(unexported(history, "pumps")), export_findings(workspace, "pumps")) == (1, 1)
    assert findings_in(workspace)[["label", "asset", "rpm", "heat"]].to_numpy().tolist() == [
        ["worn", "P", 900, 0.1],
        ["worn", "P", 900, 1],
    ]
    assert (len(unexported(history, "pumps")), export_findings(workspace, "pumps")) == (0, 0)

    confirm(client, first, label="bent")
    export_findings(workspace, "pumps")
    assert findings_in(workspace)["label"].tolist() == ["bent", "bent"]
    confirm(client, again, label=None)
    export_findings(workspace, "pumps")
    assert findings_in(workspace).empty


def test_rows_that_lack_columns_are_kept_but_not_trained_on(client, workspace, worn_row):
    chosen = {name: worn_row[name] for name in Registry(workspace).champion("pumps").model.features}
    saved = confirm(client, diagnose(client, "pumps", rows=[chosen], asset="P"), label="worn")
    assert saved["finding"]["label"] == "worn" and "lack" in saved["not_for_training"]
    assert export_findings(workspace, "pumps") == 0
    assert findings_in(workspace).empty and not unexported(History.of(workspace), "pumps")


def test_a_new_class_joins_only_with_enough_windows_to_be_trained_on(
    client, workspace, worn_row, train_and_promote
):
    for windows in (3, 4):
        rows = [worn_row | {"heat": 9 + at} for at in range(windows)]
        logged = diagnose(client, "pumps", rows=rows, recording="r", asset="P", rpm=1500)
        saved = confirm(client, logged, label=f"hot {windows}", new_class=True)
        assert bool(saved["not_for_training"]) == (windows == 3)
    export_findings(workspace, "pumps")
    train_and_promote(workspace, "pumps")
    assert client.get("/v1/models/pumps").json()["classes"] == ["bent", "healthy", "hot 4", "worn"]


def test_only_sound_and_new_signals_join_the_data_even_after_a_kill(
    client, workspace, outer_fault, command, monkeypatch
):
    before = load_dataset(workspace, "rig").content
    signals = {
        "new": outer_fault["signal"],
        "clipped": np.clip(outer_fault["signal"], -0.01, 0.01).tolist(),
        "known": before[0].read().channels[0].samples.tolist(),
    }
    for asset, signal in signals.items():
        logged = diagnose(client, "rig", **outer_fault | {"signal": signal}, asset=asset, phase="x")
        assert bool(confirm(client, logged, label="outer")["not_for_training"]) == (asset == "clipped")

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(training, "mark_exported", lambda *_: exit())
        export_findings(workspace, "rig")
    assert export_findings(workspace, "rig") == 1
    [added] = load_dataset(workspace, "rig").content[len(before) :]
    [channel] = added.read().channels
    assert (added.label, added.asset, channel.name) == ("outer", "new", "vibration")
    assert channel.samples.tolist() == outer_fault["signal"]
    assert "up to date" in command(workspace, "dvc", "status", "data/rig.dvc").stdout


def test_signals_expire_by_size_and_age_unless_confirmed(client, workspace, outer_fault):
    history, samples = History.of(workspace), np.array(outer_fault["signal"])
    ids = [diagnose(client, "rig", **outer_fault | {"signal": (samples + at).tolist()}) for at in range(3)]
    confirm(client, ids[0], label="outer", asset="B")

    def kept():
        return [
            diagnoses.measurement(history, diagnoses.find(history, each).reading) is not None for each in ids
        ]

    client.site.catch_up()
    prune(history, ServiceSettings(keep_signals_mb=1.5 * samples.nbytes / 1e6), HistorySettings())
    assert kept() == [True, False, True]
    prune(history, ServiceSettings(), HistorySettings(), datetime.now(UTC) + timedelta(days=91))
    assert kept() == [True, False, False]
    assert client.get(f"/v1/diagnoses/{ids[2]}").json()["plots"] is None
    assert "no longer" in confirm(client, ids[2], label="outer", asset="B")["not_for_training"]


def test_the_feature_table_counts_a_recording_once_and_suits_any_version(client, workspace, outer_fault):
    for shift in (0, 0, 1):
        signal = np.roll(outer_fault["signal"], shift).tolist()
        diagnose(client, "rig", **outer_fault | {"signal": signal}, recording="daily.wav", asset="B", load=2)
    client.site.writer.flush()
    history, champion = History.of(workspace), Registry(workspace).champion("rig")
    table = feature_table(history, champion)
    assert set(table) == {"recording", "asset", "rpm", "load", *champion.model.recipe.describe()}
    assert len(table) == table["recording"].nunique() == 2
    assert feature_table(history, champion, since=datetime.now(UTC) + timedelta(minutes=1)).empty

    with sqlite3.connect(history.file) as database:
        database.execute(
            "UPDATE diagnoses SET answer = json_patch(answer, ?)",
            ['{"model_version": "v0", "features": null}'],
        )
    assert feature_table(history, champion).equals(table)


def test_the_log_shows_a_gain_that_the_champion_is_blind_to(client, workspace, outer_fault, monkeypatch):
    champion = Registry(workspace).champion("rig")
    described = champion.model.recipe.describe()
    blind = [
        name for name, info in described.items() if info.follows_gain and name not in champion.model.watched
    ]
    monkeypatch.setattr("pipelines.history.features.MOST_MEASURED_AGAIN", 2)
    for shift, asset in enumerate("ABB"):
        signal = (1000 * np.roll(outer_fault["signal"], shift)).tolist()
        diagnose(client, "rig", **outer_fault | {"signal": signal}, asset=asset)
    client.site.writer.flush()
    table = feature_table(History.of(workspace), champion)
    assert table[blind[0]].notna().tolist() == [True, False, True]  # the newest of each asset
    drift = assess_drift(champion.model, champion.reference(), table)
    assert (drift.status, drift.assets["far"]) == ("drift", ["A", "B"])
    assert set(blind) & {each.name for each in drift.moved_features}


def test_a_newer_history_is_refused_and_left_alone(workspace, command):
    history = History.of(workspace)
    diagnoses.recent(history, 1)
    with sqlite3.connect(history.file) as database:
        database.execute("PRAGMA user_version = 3")
    before = history.file.read_bytes()
    with pytest.raises(NewerFormat):
        export_findings(workspace, "pumps")
    assert "Upgrade faultlens" in command(workspace, "faultlens", "serve", "--port", "0", status=2).stderr
    assert history.file.read_bytes() == before
