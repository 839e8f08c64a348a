"""`faultlens monitor` with a manifest, in a workspace and outside one."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from cli.main import main
from pipelines.tables.entry import Entry

RISING = [1] * 10 + [1.6] * 4 + [4] * 2


def statuses(lines):
    return "".join(
        {"ok": ".", "alarm": "A", None: "?"}.get(each["status"], str(each["status"])[0]) for each in lines
    )


def test_late_and_shuffled_readings_take_their_place_in_time(workspace, route, monitor, faultlens):
    rows = route(RISING)
    whole = monitor(rows)
    assert statuses(whole) == "llllllll....wwAA"
    shutil.rmtree(workspace.state)
    for number, part in enumerate((rows[12:], rows[:5], rows[5:12])):
        monitor(part.sample(frac=1, random_state=0), f"part {number}.csv")
    assert faultlens("history", "list") == [
        {k: v for k, v in line.items() if k != "report"} for line in whole
    ]


@pytest.mark.slow
def test_a_route_runs_on_a_cluster_with_the_same_results(
    workspace, route, monitor, faultlens, set_params, monkeypatch
):
    from distributed import LocalCluster

    rows = route(RISING)
    Path(rows.file[3]).write_text("not an array")
    alone = monitor(rows, status=2)
    shutil.rmtree(workspace.state)
    monkeypatch.setattr("pipelines.history.manifests.READINGS_PER_TASK", 4)
    local = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster:
        set_params(workspace, {"dask.address": cluster.scheduler_address})
        assert monitor(rows, status=2) == alone
        assert cluster.scheduler.n_tasks > 1


def test_deleting_the_files_changes_no_status(workspace, route, monitor, faultlens):
    rows = route(RISING)
    lines, fleet = monitor(rows), faultlens("monitor")
    for file in rows.file:
        Path(file).unlink()
    assert faultlens("monitor") == fleet and fleet[0]["status"] == "alarm"
    assert faultlens("monitor", "route.csv") == lines


def test_a_recording_is_stored_once_whatever_its_file_is_called(workspace, route, monitor, faultlens):
    rows = route([1, 1])
    monitor(rows)
    shutil.copy("0.npy", "copy.npy")
    monitor(rows[:1].assign(file="copy.npy", asset=" p-1 "), "other.csv")
    assert len(faultlens("history", "list")) == 2


def test_names_are_one_asset_only_if_they_differ_in_case_or_outer_spaces(
    workspace, route, monitor, faultlens
):
    names = ["Pump 1 12", " pump 1 12", "Pump 11 2", "NA"]
    monitor(route([1] * 4).assign(asset=names))
    fleet = {each["asset"].lower(): each["readings"] for each in faultlens("monitor")}
    assert fleet == {"pump 1 12": 2, "pump 11 2": 1, "na": 1}


def test_each_point_has_its_own_baseline_and_the_asset_takes_the_worst(workspace, route, monitor, faultlens):
    monitor(pd.concat([route([0.4] * 9 + [1.6], point="DE"), route([1.6] * 10, point="NDE")]))
    [asset] = faultlens("monitor")
    assert asset["status"] == "alarm" and {each["point"] for each in asset["faults"]} == {"DE"}


def test_only_new_and_changed_files_are_read(workspace, route, monitor, faultlens, monkeypatch, caplog):
    rows = route([1] * 4)
    monitor(rows[:-1])
    read, original = [], Entry.sampled
    monkeypatch.setattr(Entry, "sampled", lambda entry: read.append(entry.source) or original(entry))
    np.save("0.npy", 2 * np.load("0.npy"))
    rows.loc[1, "rpm"] = 1501
    lines = monitor(rows)
    assert read == ["0.npy", "1.npy", "3.npy"] and lines[1]["rpm"] == 1501
    assert "Both are kept" in caplog.text and len(faultlens("history", "list")) == 5


def test_a_row_that_is_mended_in_the_manifest_moves_its_reading(workspace, route, monitor, faultlens):
    rows = route([1, 1])
    monitor(rows.assign(asset=["P-1", "P-11"]))
    monitor(rows)
    assert [(each["asset"], each["readings"]) for each in faultlens("monitor")] == [("P-1", 2)]


def test_a_repair_counts_even_if_its_file_is_unreadable(workspace, route, monitor):
    rows = route([1] * 9 + [4] * 2 + [1] * 2).assign(reset=[False] * 11 + [True, False])
    Path(rows.file[11]).write_text("not an array")
    lines = monitor(rows, status=2)
    assert statuses(lines)[9:] == "AA?." and lines[-1]["repair"] == "accepted"
    assert "11.npy" in lines[11]["error"]


def test_outside_a_workspace_nothing_is_kept_and_the_page_shows_names_as_text(
    tmp_path, monkeypatch, route, capsys
):
    monkeypatch.chdir(tmp_path)
    pd.concat([route([1] * 3, "fan"), route(RISING, "pump <b>$1$")]).to_csv("plant.csv", index=False)
    assert main(["monitor", "plant.csv", "--json"]) == 0
    last = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert (last["status"], last["time"]) == ("alarm", "2026-01-16T00:00:00")
    assert last["moved"]["vibration_std"] == pytest.approx(20 * np.log10(4), abs=0.5)
    page = Path(last["report"])
    assert page.parent == Path("reports/monitor").resolve() and not Path(".faultlens").exists()
    assert page.read_text().index("pump &lt;b&gt;$1$") < page.read_text().index(">fan<")


def test_a_stop_does_not_hide_an_alarm_from_the_fleet(workspace, route, monitor, capsys):
    monitor(route([*RISING, 0.01]).assign(rpm=[1500] * len(RISING) + [0]))
    assert main(["monitor", "--no-page"]) == 0
    assert "stopped, after alarm" in capsys.readouterr().out.splitlines()[1]
    assert not Path("reports").exists()


def test_without_times_the_rows_give_the_order_but_some_without_are_refused(
    workspace, route, monitor, faultlens
):
    rows = route(RISING)
    lines = monitor(rows.drop(columns=["time", "asset"]))
    assert statuses(lines).endswith("wAA") and lines[0]["asset"] is None
    assert faultlens("history", "list") == []
    rows.loc[3, "time"] = None
    monitor(rows, status=2)
    assert "no time, the first being 3.npy" in faultlens.said


def test_overall_values_are_judged_and_a_second_import_corrects_them(workspace, faultlens):
    header = "Asset;Point;Date;Velocity (mm/s)\n"
    Path("meter.csv").write_text(
        f"{header}P-1;DE;13.01.2026;1,5\nP-1;DE;13.02.2026;25,0\nP-1;DE;13.03.2026;\n"
    )
    assert statuses(faultlens("monitor", "meter.csv")) == "lA"
    Path("meter.csv").write_text(f"{header}P-1;DE;13.02.2026;2,5\n")
    faultlens("monitor", "meter.csv")
    assert [each["velocity_mm_s"] for each in faultlens("history", "list")] == [1.5, 2.5]
    Path("meter.csv").write_text(
        f"{header}P-1;DE;13.04.2026;-2\nP-1;DE;;2\nP-1;DE;13.06.2026;high\nP-1;DE;13.07.2026;2\n"
    )
    faultlens("monitor", "meter.csv", status=2)
    assert [line.split(",")[1] for line in faultlens.said.splitlines()] == [" row 2", " row 3", " row 4"]
    assert len(faultlens("history", "list")) == 2


@pytest.mark.slow
def test_a_real_bearing_is_followed_to_its_failure(real_data, workspace, faultlens):
    lines = faultlens("monitor", real_data / "ims" / "manifest.csv")
    first = next(line for line in lines if line["status"] in ("warning", "alarm"))
    assert 500 <= int(Path(first["source"]).stem) <= 540
    assert {line["fault"] for line in lines} == {None, "outer"}
    assert [line["status"] for line in lines[-2:]] == ["alarm", "stopped"]
