"""`faultlens history`, and what follows a change of plant.yaml."""

from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from cli.main import main
from pipelines.history import actions
from pipelines.history.database import History
from pipelines.history.upkeep import prune
from schemas.params import HistorySettings
from schemas.service import ServiceSettings


def fleet(faultlens):
    return {each["asset"]: (each["status"], each["readings"]) for each in faultlens("monitor")}


def test_a_reading_moves_to_another_asset_and_a_second_run_does_not_undo_that(
    workspace, route, monitor, faultlens
):
    rows = route([1] * 10)
    last = monitor(rows)[-1]
    faultlens("history", "edit", last["id"], "--asset", "Fan")
    assert fleet(faultlens) == {"P-1": ("ok", 9), "Fan": ("learning", 1)}
    monitor(rows)
    assert fleet(faultlens) == {"P-1": ("ok", 9), "Fan": ("learning", 1)}


def test_a_corrected_rate_is_measured_again_without_the_file(workspace, route, monitor, faultlens):
    rows = route([1])
    [right] = monitor(rows)
    faultlens("history", "edit", right["id"], "--rate", "6000", "--rpm", "750")
    Path("0.npy").unlink()
    assert faultlens("history", "list")[0]["velocity_mm_s"] > 1.5 * right["velocity_mm_s"]
    faultlens("history", "edit", right["id"], "--rate", "12000", "--rpm", "1500")
    assert faultlens("history", "list")[0]["velocity_mm_s"] == right["velocity_mm_s"]


def test_a_removed_reading_stays_removed_and_later_ones_are_judged_without_it(
    workspace, route, monitor, faultlens
):
    rows = route([1] * 9 + [1.6] * 3)
    lines = monitor(rows)
    assert fleet(faultlens) == {"P-1": ("warning", 12)}
    faultlens("history", "remove", lines[9]["id"], "no-such-id", status=2)
    assert fleet(faultlens) == {"P-1": ("warning", 12)}
    faultlens("history", "remove", lines[9]["id"])
    assert len(monitor(rows)) == 11 and fleet(faultlens) == {"P-1": ("ok", 11)}


def test_without_its_signal_a_reading_keeps_its_status_and_says_what_it_cannot_do(
    workspace, route, monitor, faultlens
):
    [line] = monitor(route([20]))
    prune(History.of(workspace), ServiceSettings(), HistorySettings(keep_signals_mb=0))
    faultlens("history", "edit", line["id"], "--rpm", "900", status=2)
    assert "no longer has the signal" in faultlens.said
    faultlens("history", "edit", line["id"], "--asset", "Fan")
    assert fleet(faultlens) == {"Fan": ("alarm", 1)}


def test_new_limits_in_plant_yaml_reach_the_stored_readings(workspace, route, monitor, faultlens):
    [line] = monitor(route([1], point="de"))
    assert line["status"] == "learning"
    limit = line["velocity_mm_s"] / 2
    workspace.plant_file.write_text(
        f"machines: {{p-1: {{points: {{DE: {{limits_mm_s: [{limit / 2}, {limit}]}}}}}}}}"
    )
    [asset] = faultlens("monitor")
    assert (asset["asset"], asset["zone"], asset["faults"][0]["point"]) == ("p-1", "D", "DE")


def test_a_finding_needs_no_model(workspace, route, monitor, faultlens):
    [line] = monitor(route([1]))
    faultlens("history", "edit", line["id"], "--finding", "worn coupling", "--note", "work order 12")
    assert faultlens("history", "list")[0]["finding"]["note"] == "work order 12"
    faultlens("history", "edit", line["id"], "--finding", "")
    assert faultlens("history", "list")[0]["finding"] is None


def test_an_export_keeps_names_as_text_and_can_be_read_again(workspace, route, monitor, faultlens):
    before = monitor(route([1, 4], asset="=1+1"))
    faultlens("history", "export", "all.xlsx", "--signals", "signals")
    assert openpyxl.load_workbook("all.xlsx").active["B2"].data_type == "s"
    assert "\t=1+1" in faultlens("history", "export")
    faultlens("history", "export", "all.xlsx", status=2)

    workspace.history_file.unlink()
    after = faultlens("monitor", "signals/manifest.csv")
    for key in ("asset", "time", "velocity_mm_s", "status"):
        assert [each[key] for each in after] == [each[key] for each in before]
    assert pd.read_excel("all.xlsx").velocity_mm_s.tolist() == pytest.approx(
        [each["velocity_mm_s"] for each in after]
    )


def test_a_mistyped_year_hides_no_alarm(workspace, route, monitor, faultlens):
    rows = route([1] * 11 + [6] * 2)
    rows.loc[10, "time"] = pd.Timestamp("2206-01-11")
    monitor(rows.drop(10))
    rows.loc[[10]].to_csv("late.csv", index=False)
    main(["monitor", "late.csv", "--no-page", "--json"])
    assert faultlens("monitor")[-1]["status"] == "alarm"


def test_a_renamed_machine_keeps_its_past_and_its_actions(workspace, route, monitor, faultlens):
    monitor(route([1] * 10 + [6] * 2))
    actions.record(History.of(workspace), "P-1", "repair")
    faultlens("history", "rename", "P-1", "Feed pump")
    [asset] = faultlens("monitor")
    assert (asset["asset"], asset["status"], asset["readings"]) == ("Feed pump", "alarm", 12)
    assert asset["awaits_check"]


def test_a_copy_of_an_old_recording_clears_nothing(workspace, route, monitor, faultlens):
    rows = route([1] * 10 + [6] * 2)
    monitor(rows)
    monitor(rows[:4].assign(time=rows.time + pd.Timedelta(days=30)), name="next.csv")
    assert faultlens("monitor")[0]["status"] == "alarm"


def test_what_a_person_does_is_recorded_by_a_command_and_can_be_taken_back(
    workspace, route, monitor, faultlens
):
    monitor(route([1] * 9 + [1.6] * 3, point="DE"))
    faultlens("history", "acknowledge", "p-1", "--note", "order 12")
    assert faultlens("monitor")[0]["acknowledged"]["note"] == "order 12"
    faultlens("history", "repair", "P-1", "--point", "NDE", status=2)
    faultlens("history", "repair", "P-1", "--point", "DE", "--time", "02/01/2026 14:30", status=2)
    faultlens("history", "repair", "P-1", "--point", "DE", "--time", "2026-02-01 14:30")
    assert faultlens("monitor")[0]["awaits_check"]
    with History.of(workspace).transaction() as database:
        assert actions.of_asset(database, "P-1")[-1]["point"] == "DE"
    faultlens("history", "accept", "P-1")
    action_id = faultlens.said.split()[-1]
    assert fleet(faultlens) == {"P-1": ("learning", 12)}
    faultlens("history", "undo", action_id)
    assert fleet(faultlens) == {"P-1": ("warning", 12)}
    faultlens("history", "retire", "P-1", "--axis", "h", status=2)
    faultlens("history", "retire", "P-1")
    assert fleet(faultlens) == {}
