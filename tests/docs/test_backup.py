"""Runs the commands of docs/workspace.md that save the history and bring it back."""

import shutil
from pathlib import Path

import pytest

from faultlens.io.fields import Fields
from pipelines.history import diagnoses
from pipelines.history.database import History
from pipelines.workspace import Workspace
from pipelines.workspace.init import init_workspace

PAGE = Path(__file__).parents[2] / "docs" / "workspace.md"


def contents(workspace):
    with History.of(workspace).transaction() as database:
        return list(database.iterdump())


@pytest.mark.parametrize(("save", "restore"), [("tar -czf", "tar -xzf"), ("sqlite3 ", "mkdir -p .faultlens")])
def test_the_history_comes_back_from_its_backup(save, restore, tmp_path, command):
    if not shutil.which(program := save.split()[0]):
        pytest.skip(f"needs {program}")
    plant, restored = init_workspace(tmp_path / "plant"), Workspace(tmp_path / "restored")
    restored.root.mkdir()
    answer = {"source": "pump 7", "model_version": "v0001", "verdict": "healthy", "features": {"rms": 1.0}}
    diagnoses.append(
        History.of(plant), [diagnoses.Event("pumps", answer, {"rms": [1.0]}, [Fields()], None, {})]
    )

    for workspace, start in ((plant, save), (restored, restore)):
        [line] = [each for each in PAGE.read_text("utf-8").splitlines() if each.startswith(start)]
        command(workspace, "sh", "-ec", line.replace("/mnt/backup", ".."))
    assert contents(restored) == contents(plant) and "pump 7" in "".join(contents(restored))
