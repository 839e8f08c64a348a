import json
from pathlib import Path

import pandas as pd
import pytest

from pipelines.datasets.cwru import cwru_files
from pipelines.datasets.store import add_dataset

pytestmark = pytest.mark.slow


def cwru(real_data):
    manifest = pd.DataFrame(
        {
            "file": real_data / "cwru" / each.file,
            "label": each.label,
            "sample_rate_hz": each.sample_rate_hz,
            "rpm": each.rpm,
            "load": each.load_hp,
            "asset": f"{each.label}-{each.diameter_mil}",
            "channel": f"{each.variable_prefix}_DE_time",
            "bearing": "6205",
        }
        for each in cwru_files()
        if each.fault_end != "FE" and each.label != "outer" and each.diameter_mil < 21
    )
    return manifest.query("load <= 1"), manifest.query("load == 3")


def test_a_new_load_and_its_assets_are_named_on_a_real_rig(
    tmp_path, real_data, quick_workspace, command, train_and_promote
):
    workspace, (trained, new) = quick_workspace(tmp_path / "plant"), cwru(real_data)
    trained.to_csv(tmp_path / "trained.csv", index=False)
    new.drop(columns="label").to_csv(tmp_path / "new.csv", index=False)
    add_dataset(workspace, "cwru", tmp_path / "trained.csv")
    train_and_promote(workspace, "cwru")

    done = command(workspace, "faultlens", "drift", "cwru", tmp_path / "new.csv", "--json")
    answer = json.loads(done.stdout)
    assert (answer["status"], answer["conditions"]) == ("drift", ["load"])
    assert answer["assets"]["new_condition"] == sorted(new["asset"])
    assert "A new operating condition" in Path(answer["report"]).read_text()


def test_an_empty_log_is_too_little_data_and_wrong_input_is_refused(trained_copy, command):
    assert "too_little_data" in command(trained_copy, "faultlens", "drift", "simulated-bldc").stdout
    other_rig = "data/simulated-bearing/manifest.csv"
    assert (
        "current" in command(trained_copy, "faultlens", "drift", "simulated-bldc", other_rig, status=2).stderr
    )


def test_a_condition_of_training_is_found_by_its_name(
    tmp_path, pump_table, quick_workspace, command, train_and_promote
):
    workspace = quick_workspace(tmp_path / "plant")
    pump_table().assign(Torque=10.5).to_csv(tmp_path / "may.csv", index=False)
    pump_table().assign(torque=20.5).to_csv(tmp_path / "june.csv", index=False)
    command(workspace, "faultlens", "data", "add", "pumps", tmp_path / "may.csv", "--condition", "Torque")
    train_and_promote(workspace, "pumps")
    done = command(workspace, "faultlens", "drift", "pumps", tmp_path / "june.csv", "--json")
    assert json.loads(done.stdout)["conditions"] == ["Torque"]
