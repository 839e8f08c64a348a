"""faultlens reproduce, through DVC, against the published tables."""

import pandas as pd
import pytest

from cli.main import main
from faultlens.studies.published import bldc_cells


@pytest.fixture
def workspace(quick_workspace, tmp_path):
    return quick_workspace(tmp_path / "a plant")


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["bldc"], "faultlens data fetch dudu-bldc"),
        (["bearing"], "faultlens data fetch cwru"),
        (["bearing", "pumps"], "There is no data set 'pumps'"),
        (["bldc", "simulated-bldc"], "Name no data set"),
    ],
)
def test_says_what_is_missing(workspace, monkeypatch, capsys, words, remedy):
    monkeypatch.chdir(workspace.root)
    assert main(["reproduce", *words]) == 2
    assert remedy in capsys.readouterr().err
    assert not (workspace.root / "studies").exists()


@pytest.mark.slow
def test_the_bldc_cells_match_the_paper(workspace, command, set_params, real_data):
    set_params(workspace, {"studies.bldc.repeats": 4, "studies.bldc.nuts_draws": 100})
    command(workspace, "faultlens", "data", "fetch", "dudu-bldc", "--from", real_data / "dudu-bldc")
    command(workspace, "faultlens", "reproduce", "bldc")
    folder = workspace.reports("studies") / "bldc"
    results = pd.read_csv(folder / "results.csv")
    assert list(results) == ["task", "variant", "ranker", "balanced_accuracy", "k", "jaccard"]
    cells = results.merge(bldc_cells(), on=["task", "variant", "ranker"])
    differences = cells["balanced_accuracy_x"] - cells["balanced_accuracy_y"]
    assert len(cells) == 30 and differences.min() >= -0.02 and differences.abs().mean() <= 0.012
    assert (folder / "index.html").read_text().count("<img") == 3
    assert "Running" not in command(workspace, "faultlens", "reproduce", "bldc").stderr


@pytest.mark.slow
def test_cwru_matches_the_paper_and_fails_on_new_bearings(workspace, command, set_params, real_data):
    set_params(workspace, {"studies.bearing.max_runs": 15})
    command(workspace, "faultlens", "data", "fetch", "cwru", "--from", real_data / "cwru")
    command(workspace, "faultlens", "reproduce", "bearing")
    folder = workspace.reports("studies") / "bearing"
    results, strict = (pd.read_csv(folder / name) for name in ("results.csv", "without_leakage.csv"))
    assert list(results) == ["table", "dataset", "train", "test", "accuracy"]
    assert results.groupby(["dataset", "table"]).size().to_dict() == {
        ("cwru", 5): 3,
        ("cwru", 6): 6,
        ("simulated-bearing", 9): 3,
        ("simulated-bearing", 10): 6,
    }
    assert results.query("dataset == 'cwru'")["accuracy"].min() >= 0.995
    assert strict.query("dataset == 'cwru'")["accuracy"].max() < 0.8
    assert "simulated-bearing (simulated data)" in (folder / "index.html").read_text()

    refused = command(workspace, "faultlens", "reproduce", "bearing", "simulated-bldc", status=2)
    assert "simulated-bldc" in refused.stderr and "no vibration channel" in refused.stderr
