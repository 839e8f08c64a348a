import shutil

import pytest

from faultlens.plugins import Plugin, using
from flows.idle import history_state, note_finished, unchanged_versions
from pipelines.history.database import History
from pipelines.registry import Registry
from pipelines.workspace.params import load_params

pytestmark = pytest.mark.slow
NAME = "simulated-bldc"


def append(file, text="\n# changed\n"):
    with file.open("a") as opened:
        opened.write(text)


def write_to_history(workspace):
    with History.of(workspace).transaction(writing=True):
        pass


CHANGES = {
    "data": lambda workspace: append(workspace.data(NAME) / "manifest.csv", "\n"),
    "result": lambda workspace: (workspace.build(NAME) / "model.json").unlink(),
    "settings": lambda workspace: append(workspace.params_file),
    "a bare dvc repro": lambda workspace: append(workspace.root / "dvc.lock"),
    "finding": write_to_history,
    "version": lambda workspace: append(Registry(workspace).champion(NAME).folder / "model.json"),
    "decision": lambda workspace: shutil.rmtree(workspace.registry / "decisions"),
    "report": lambda workspace: (workspace.reports(NAME) / "v0001.html").unlink(),
    "cache": lambda workspace: shutil.rmtree(workspace.cache),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_is_work(trained_copy, change):
    CHANGES[change](trained_copy)
    assert unchanged_versions(trained_copy, [NAME]) is None


def test_an_edited_plugin_is_work_and_so_is_a_data_set_that_the_last_run_left_out(trained_copy):
    note_finished(trained_copy, {NAME: "v0001"}, history_state(trained_copy))
    load_params(trained_copy)
    assert unchanged_versions(trained_copy, [NAME]) == {NAME: "v0001"}
    assert unchanged_versions(trained_copy, [NAME, "simulated-bearing"]) is None
    with using([Plugin("mine.py", "RANKERS = {}")]):
        assert unchanged_versions(trained_copy, [NAME]) is None
