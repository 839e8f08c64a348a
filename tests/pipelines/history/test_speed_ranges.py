"""A shaft's `rpm_range`."""

from pathlib import Path

import pytest

from cli.main import main
from faultlens.errors import InputError
from faultlens.plant.checking import check_plant, gaps
from pipelines.reports import inspected
from pipelines.workspace.plant import load_plant

PLANT = "machines: {P-1: {shafts: {motor: {rpm_range: [600, 1500]}}, points: {DE: {bearings: 6312}}}}"


def geared(motor, pump):
    shafts = {"motor": motor, "pump": {"driven_by": "motor", "teeth": [20, 40], **pump}}
    points = {name: {"shaft": name} for name in shafts}
    return check_plant({"machines": {"P": {"shafts": shafts, "points": points}}})


@pytest.fixture
def reaching_the_rules(monkeypatch):
    recordings = []

    def keep(recording):
        recordings.append(recording)
        raise InputError()

    monkeypatch.setattr(inspected, "inspect_recording", keep)
    return recordings


@pytest.mark.parametrize(
    ("motor", "pump"),
    [
        ({"rpm_range": [600, 1500]}, {}),
        ({}, {"rpm_range": [300, 750]}),
        ({"rpm_range": [600, 1500]}, {"rpm_range": [300, 750]}),
    ],
)
def test_one_range_gives_those_of_its_drive_train(motor, pump):
    plant = geared(motor, pump)
    assert [plant.facts("P", point).rpm_range for point in ("motor", "pump")] == [(600, 1500), (300, 750)]
    assert plant.facts("P", "pump").rpm is None and not list(gaps(plant))


@pytest.mark.parametrize(
    ("motor", "pump", "cause"),
    [
        ({"rpm_range": [1500, 600]}, {}, "lowest speed is not below"),
        ({"rpm_range": [0, 600]}, {}, "0"),
        ({"rpm_range": [600]}, {}, "rpm_range"),
        ({"rpm_range": [600, 1500], "rpm": 1510}, {}, "1510 rpm is not from 600 to 1500"),
        ({"rpm_range": [600, 1500]}, {"rpm": 1000}, "2000 rpm is not from 600 to 1500"),
        ({"rpm_range": [600, 1500]}, {"rpm_range": [600, 1500]}, "another range: 300 to 750"),
    ],
)
def test_an_impossible_range_is_refused(motor, pump, cause):
    with pytest.raises(InputError, match=cause) as refused:
        geared(motor, pump)
    [problem] = refused.value.problems
    assert "rpm_range" in problem.field


def test_check_gives_the_range_of_each_frequency(workspace, faultlens, capsys):
    workspace.plant_file.write_text(PLANT)
    [machine] = faultlens("plant", "check")
    assert (machine["frequencies"][0]["hz"], machine["frequencies"][0]["hz_range"]) == (None, [10, 25])
    assert main(["plant", "check"]) == 0
    table = capsys.readouterr().out
    assert "10 to 25" in table and "BPFO (estimated)" in table


@pytest.mark.parametrize("headings", ["min_rpm,max_rpm", "Min speed (rpm),Maximum RPM"])
def test_a_spreadsheet_gives_the_range_and_a_later_one_keeps_it(workspace, faultlens, headings):
    def imported(table):
        Path("plant.csv").write_text(table)
        faultlens("plant", "import", "plant.csv")
        facts = load_plant(workspace).facts("P", "NDE")
        return facts.rpm, facts.rpm_range

    assert imported(f"machine,point,{headings}\nP,DE,600,1500\nP,NDE,,") == (None, (600, 1500))
    assert imported("machine,point,max_rpm\nP,DE,1800") == (None, (600, 1800))
    assert imported("machine,point,rpm\nP,DE,1480\nP,NDE,1480") == (1480, (600, 1800))
    assert imported("machine,point,rpm\nP,NDE,1200") == (1200, (600, 1800))


@pytest.mark.parametrize("cells", ["600,", "1500,600", "600,1.500"])
def test_a_spreadsheets_wrong_range_names_its_row(workspace, faultlens, cells):
    Path("plant.csv").write_text(f"machine,point,min_rpm,max_rpm\nP,DE,{cells}")
    faultlens("plant", "import", "plant.csv", status=2)
    assert "row 2" in faultlens.said and not workspace.plant_file.exists()


def test_a_recording_without_a_speed_reaches_the_rules(workspace, route, monitor, reaching_the_rules):
    workspace.plant_file.write_text(PLANT)
    assert not any("error" in each for each in monitor(route([1, 1], rpm=[1500, None])))
    main(["inspect", "route.csv"])
    assert [each.rpm for each in reaching_the_rules] == [1500, None]
    assert {each.facts.rpm_range for each in reaching_the_rules} == {(600, 1500)}


def test_inspect_takes_a_range(workspace, route, reaching_the_rules):
    [file] = route([1])["file"]
    main(["inspect", file, "--rate", "12000", "--rpm-range", "600,1500", "--bearing", "NU 220 ECP"])
    [recording] = reaching_the_rules
    assert (recording.rpm, recording.facts.rpm_range) == (None, (600, 1500))
    assert recording.bearing.is_estimated


@pytest.mark.parametrize("typed", ["600", "1500,600", "0,600", "slow,fast", "600,nan", "1,2,3"])
def test_inspect_refuses_what_is_no_range(workspace, faultlens, typed):
    faultlens("inspect", "pump.wav", "--rpm-range", typed, status=2)
    assert "--rpm-range" in faultlens.said
