"""An estimated bearing, and a sleeve, on each way from a name to a recording."""

import numpy as np
import pytest

from faultlens.bearings import bearing_orders
from faultlens.io.fields import Fields
from faultlens.io.recording import build_recording
from faultlens.simulation.recordings import SimulatedRecording
from pipelines.datasets.store import load_dataset
from pipelines.datasets.writing import write_recordings
from pipelines.history import readings
from pipelines.history.database import History
from pipelines.tables.inputs import read_recordings
from pipelines.tables.options import InputOptions
from pipelines.workspace.plant import load_plant

PLANT = """
machines:
  P-1:
    shafts:
      motor: {rpm: 1500}
      pump: {driven_by: motor, teeth: [20, 40]}
    points:
      DE: {shaft: motor, bearings: [SKF 6312-2Z, 6205]}
      NDE: {shaft: motor, bearings: Sleeve}
      thrust: {shaft: pump, bearings: [journal, 7310 BEP, X-1]}
"""
ESTIMATE = bearing_orders("6312")


@pytest.fixture
def plant(workspace):
    workspace.plant_file.write_text(PLANT)
    return load_plant(workspace)


def recording_at(plant, point, bearing=None):
    fields = Fields(asset="P-1", point=point, bearing=bearing, sample_rate_hz=12000)
    return build_recording([(np.sin(np.arange(100)), fields)], plant)


def without_plant(manifest):
    return [entry.read() for entry in read_recordings(manifest, InputOptions())]


def test_the_plants_estimate_reaches_the_recording(plant):
    recording = recording_at(plant, "DE")
    assert recording.bearing == ESTIMATE
    assert recording.bearings == {"SKF 6312-2Z": ESTIMATE, "6205": bearing_orders("6205")}


@pytest.mark.parametrize(
    ("point", "stated", "bearings", "unknown", "has_sleeve"),
    [
        ("NDE", None, [], (), True),
        ("thrust", None, ["7310 BEP"], ("X-1",), True),
        ("thrust", "sleeve", ["7310 BEP"], ("X-1",), True),
        ("DE", "PLAIN", [], (), True),
        ("NDE", "6312", [""], (), False),
        ("NDE", "X-2", [], ("X-2",), False),
    ],
)
def test_a_sleeve_is_known_and_a_rows_bearing_goes_first(plant, point, stated, bearings, unknown, has_sleeve):
    recording = recording_at(plant, point, stated)
    assert list(recording.bearings) == bearings
    assert (recording.facts.unknown_bearings, recording.facts.has_sleeve) == (unknown, has_sleeve)


def test_check_says_which_orders_are_estimated(plant, faultlens):
    [machine] = faultlens("plant", "check")
    estimated = {each["component"] for each in machine["frequencies"] if each["is_estimated"]}
    assert estimated == {"bearing SKF 6312-2Z at DE", "bearing 7310 BEP at thrust"}
    assert estimated == {
        each.component for each in plant.facts("P-1", "NDE").frequencies if each.is_estimated
    }
    assert "'7310 BEP'" in faultlens.said and "are estimated" in faultlens.said
    assert "X-1" in faultlens.said and "Sleeve" not in faultlens.said and "journal" not in faultlens.said


def test_the_history_and_its_export_keep_both(workspace, plant, route, monitor, faultlens):
    rows = route([1, 1, 1], point=["DE", "NDE", "NDE"], bearing=[None, None, "6312 C3"])
    ids = [each["id"] for each in monitor(rows)]
    with History.of(workspace).transaction() as database:
        stored = [
            readings.find(database, each).reading.recording(readings.content_of(database, each), plant)
            for each in ids
        ]
    faultlens("history", "export", "--signals", "exported")
    for recordings in (stored, without_plant("exported/manifest.csv")):
        assert [each.bearing for each in recordings] == [ESTIMATE, None, ESTIMATE]
        assert [each.facts.has_sleeve for each in recordings] == [False, True, False]


def test_a_data_set_keeps_the_plants_estimate(workspace, plant, route, faultlens):
    route([1, 2], point="DE", label=["healthy", "worn"]).to_csv("labelled.csv", index=False)
    faultlens("data", "add", "pumps", "labelled.csv")
    workspace.plant_file.unlink()
    assert [entry.read().bearing for entry in load_dataset(workspace, "pumps").content] == [
        ESTIMATE,
        ESTIMATE,
    ]


def test_a_written_recording_keeps_its_estimate(plant, tmp_path):
    write_recordings(tmp_path, [SimulatedRecording("one", "healthy", "P-1", None, recording_at(plant, "DE"))])
    assert without_plant("manifest.csv")[0].bearing == ESTIMATE
