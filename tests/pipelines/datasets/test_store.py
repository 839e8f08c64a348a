import errno
import itertools
import multiprocessing
import os
import shutil
import signal
import sys

import numpy as np
import pandas as pd
import pytest

from faultlens.errors import InputError
from faultlens.signals.recording import Channel, Recording
from faultlens.simulation.recordings import SimulatedRecording
from pipelines.datasets import store
from pipelines.datasets.editing import describe_recordings, drop_recordings, label_recording
from pipelines.datasets.merging import Counts
from pipelines.datasets.store import (
    add_dataset,
    load_dataset,
    remove_dataset,
    reread_sources,
    update_findings,
)
from pipelines.tables.options import InputOptions
from pipelines.workspace import Workspace
from pipelines.workspace.dvc import run_dvc
from pipelines.workspace.init import init_workspace
from pipelines.workspace.params import load_params

MAY = {"a.npy": ("healthy", 1), "b.npy": ("inner", 2)}
JUNE = {"a.npy": ("outer", 3), "c.npy": ("healthy", 4)}


@pytest.fixture
def workspace(tmp_path):
    return init_workspace(tmp_path / "the plant")


@pytest.fixture
def without_dvc(monkeypatch):
    """DVC takes a second to start, and the slow tests cover it."""
    monkeypatch.setattr(store, "track", lambda workspace, name: None)


@pytest.fixture
def survey(tmp_path):
    """`survey(folder, {file: (label, mark)})` gives a manifest. A recording's first sample is its mark."""

    def write(folder, files):
        (tmp_path / folder).mkdir(exist_ok=True)
        for file, (_, mark) in files.items():
            np.save(tmp_path / folder / file, mark * np.cos(np.arange(100)))
        rows = "".join(f"{file},{label},1000\n" for file, (label, _) in files.items())
        (tmp_path / folder / "manifest.csv").write_text("file,label,sample_rate_hz\n" + rows)
        return tmp_path / folder / "manifest.csv"

    return write


@pytest.fixture
def rows(tmp_path):
    def write(values, labels, **columns):
        pd.DataFrame({"rms": values, "label": labels.split(), **columns}).to_csv(
            tmp_path / "rows.csv", index=False
        )
        return tmp_path / "rows.csv"

    return write


def held(workspace):
    entries = load_dataset(workspace, "pumps").content
    return {entry.recording: (entry.label, entry.read().channels[0].samples[0]) for entry in entries}


def snapshot(folder):
    return {
        file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.rglob("*") if file.is_file()
    }


@pytest.mark.usefixtures("without_dvc")
class TestCorrecting:
    def test_a_source_that_grows_undoes_no_correction(self, workspace, survey):
        may = MAY | {"c.npy": ("inner", 3), "d.npy": ("inner", 4)}
        add_dataset(workspace, "pumps", survey("may", may))
        assert label_recording(workspace, "pumps", "B.npy", "Healthy") == ("healthy", False)
        drop_recordings(workspace, "pumps", ["c.npy"])
        add_dataset(workspace, "pumps", survey("check", {"d.npy": ("outer", 4)}))
        survey("may", may | {"a.npy": ("ball", 1), "e.npy": ("inner", 5)})
        assert reread_sources(workspace, "pumps") == 2
        expected = {
            "a.npy": ("ball", 1),
            "b.npy": ("healthy", 2),
            "d.npy": ("outer", 4),
            "e.npy": ("inner", 5),
        }
        assert held(workspace) == expected

    def test_nor_does_a_table(self, workspace, rows):
        add_dataset(workspace, "pumps", rows([1.5, 2.5, 3.5], "healthy worn worn"))
        label_recording(workspace, "pumps", "row 2", "bent")
        drop_recordings(workspace, "pumps", ["row 3"])
        add_dataset(workspace, "pumps", rows([1.5, 2.5, 3.5, 4.5], "healthy worn worn worn"))
        table = load_dataset(workspace, "pumps").content
        assert table[["rms", "label"]].to_numpy().tolist() == [[1.5, "healthy"], [2.5, "bent"], [4.5, "worn"]]
        assert [each["recording"] for each in describe_recordings(table)] == ["row 1", "row 2", "row 3"]
        with pytest.raises(InputError, match="no recording 'row 4'"):
            drop_recordings(workspace, "pumps", ["row 1", "row 4"])

    def test_another_spelling_of_a_channel_is_the_same_recording(self, workspace, tmp_path):
        pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)), columns=["DE", "FE"]).to_csv(
            file := tmp_path / "a.csv", index=False
        )
        added = [
            add_dataset(
                workspace, "pumps", file, InputOptions(label="worn", sample_rate_hz=1000.0, channel=channel)
            ).counts.added
            for channel in ("FE", "2", "1")
        ]
        assert added == [1, 0, 1]

    def test_a_deleted_copy_is_restored_by_its_original_and_never_recorded_as_gone(self, workspace, survey):
        add_dataset(workspace, "pumps", may := survey("may", MAY))
        next(workspace.data("pumps").glob("files/*-b.npy")).unlink()
        with pytest.raises(InputError, match=r"copy of 'b\.npy' is missing"):
            add_dataset(workspace, "pumps", survey("june", JUNE))
        add_dataset(workspace, "pumps", may)
        assert held(workspace) == MAY

    @pytest.mark.parametrize(
        "labels", ["Recording,Class\nR2,worn\nr1,healthy\nr9,bent", "label\nhealthy\nworn\nworn"]
    )
    def test_labels_can_come_from_another_file(self, workspace, tmp_path, labels):
        (table := tmp_path / "table.csv").write_text("recording,rms\nr1,1.5\nr2,2.5\nr2,2.25")
        (file := tmp_path / "labels.csv").write_text(labels.replace("healthy\n", "", 1).replace("r1,", ""))
        with pytest.raises(InputError, match=r"no label for 'r1'|cannot be matched"):
            add_dataset(workspace, "pumps", table, labels_file=file)
        file.write_text(labels)
        add_dataset(workspace, "pumps", table, labels_file=file)
        assert load_dataset(workspace, "pumps").content["label"].tolist() == ["healthy", "worn", "worn"]
        file.write_text(labels.replace("worn", "loose"))
        assert reread_sources(workspace, "pumps") == 1


@pytest.mark.usefixtures("without_dvc")
class TestAdding:
    def test_files_are_copied_and_the_originals_left_alone(self, workspace, survey):
        manifest = survey("may", MAY)
        before = snapshot(manifest.parent)
        add_dataset(workspace, "pumps", manifest)
        assert snapshot(manifest.parent) == before
        shutil.rmtree(manifest.parent)
        assert held(workspace) == MAY
        assert "pumps" in load_params(workspace).datasets

    def test_a_recording_is_known_by_its_content_and_not_by_its_name(self, workspace, survey):
        add_dataset(workspace, "pumps", survey("may", MAY))
        june = {"a.npy": ("INNER", 3), "renamed.npy": ("inner", 2), "copy.npy": ("inner", 3)}
        assert add_dataset(workspace, "pumps", survey("june", june)).counts == Counts(1, 0, 2)
        assert held(workspace) == MAY | {"a.npy (2)": ("inner", 3)}

    def test_a_known_recording_takes_its_new_label(self, workspace, survey):
        add_dataset(workspace, "pumps", survey("may", MAY))
        corrected = MAY | {"b.npy": ("=outer", 2)}
        assert add_dataset(workspace, "pumps", survey("may", corrected)).counts == Counts(0, 1, 1)
        assert held(workspace) == corrected
        assert ",=" not in (workspace.data("pumps") / "manifest.csv").read_text()

    def test_signal_files_can_be_added_one_by_one(self, workspace, survey):
        folder = survey("may", MAY).parent
        for file, (label, _) in MAY.items():
            add_dataset(workspace, "pumps", folder / file, InputOptions(label=label, sample_rate_hz=1000.0))
        assert held(workspace) == MAY

    @pytest.mark.parametrize(
        ("name", "files", "words"),
        [
            ("new", {"a.npy": ("inner", 5)}, "only one class"),
            (
                "pumps",
                {"a.npy": ("inner", 5), "b.npy": ("outer", 5)},
                "duplicate of 'a.npy', but has another",
            ),
            ("pumps", {"a.npy": ("inner", 5), "b.npy": ("outer", np.nan)}, "b.npy, sample 1"),
            ("pumps", {"a.npy": ("inner", 5), "b.npy": ("outer", 0)}, "b.npy: The vibration signal is flat"),
            ("PUMPS", JUNE, "only in case"),
            ("simulated-bldc", JUNE, "simulated"),
            *((name, JUNE, "cannot name") for name in ("../x", "a b", "$(x)", "-x", "a@b", "")),
        ],
    )
    def test_a_refusal_changes_nothing(self, name, files, words, workspace, survey):
        add_dataset(workspace, "pumps", survey("may", MAY))
        before = snapshot(workspace.root / "data")
        with pytest.raises(InputError, match=words):
            add_dataset(workspace, name, survey("june", files))
        assert snapshot(workspace.root / "data") == before

    def test_recordings_without_an_asset_do_not_join_those_with_one(self, workspace, survey):
        add_dataset(workspace, "pumps", survey("may", MAY), InputOptions(asset="pump 1"))
        with pytest.raises(InputError, match="--asset"):
            add_dataset(workspace, "pumps", survey("june", JUNE))

    def test_assets_are_named_for_all_recordings_at_once(self, workspace, survey):
        add_dataset(workspace, "pumps", survey("may", MAY))
        with pytest.raises(InputError, match="other recordings do not"):
            add_dataset(workspace, "pumps", survey("june", JUNE), InputOptions(asset="pump 1"))
        add_dataset(workspace, "pumps", survey("may", MAY), InputOptions(asset="pump 1"))
        add_dataset(workspace, "pumps", survey("june", JUNE), InputOptions(asset="pump 2"))

    @pytest.mark.parametrize(
        ("later", "words"),
        [
            ({"bearing": "6205"}, "a.npy, rpm: It lacks"),
            ({"rpm": 25.0, "bearing": "6205"}, "a.npy: It lasts 0.1 s, less than one revolution"),
            ({"rpm": 1500.0}, "a.npy, bearing: It lacks"),
            ({"rpm": 1500.0, "bearing": "6205", "phase": "x"}, "same kind and phase"),
            ({"rpm": 1500.0, "bearing": "6205", "unit": "mm/s"}, "in mm/s, and the data set's in g"),
        ],
    )
    def test_recordings_that_would_spoil_training_do_not_join(self, later, words, workspace, survey):
        add_dataset(
            workspace, "pumps", survey("may", MAY), InputOptions(rpm=1500.0, bearing="6205", unit="g")
        )
        with pytest.raises(InputError, match=words):
            add_dataset(workspace, "pumps", survey("june", JUNE), InputOptions(**later))

    def test_a_slower_or_clipped_recording_is_added_with_a_message(self, workspace, survey, caplog):
        file = survey("may", MAY).with_name("loud.npy")
        add_dataset(workspace, "pumps", file.with_name("manifest.csv"))
        assert not caplog.text
        np.save(file, np.cos(np.arange(100)).clip(-0.5, 0.5))
        add_dataset(workspace, "pumps", file, InputOptions(label="inner", sample_rate_hz=500.0))
        assert "loud.npy: The vibration signal is clipped" in caplog.text
        assert "has 500 Hz, where others have 1000 Hz" in caplog.text

    def test_originals_in_the_data_folder_are_never_taken_over(self, workspace, survey):
        (workspace.root / "data").mkdir()
        manifest = survey(workspace.data("pumps"), MAY)
        before = snapshot(manifest.parent)
        with pytest.raises(InputError, match="did not put there"):
            add_dataset(workspace, "pumps", manifest, replace=True)
        with pytest.raises(InputError, match="no data set"):
            remove_dataset(workspace, "pumps")
        assert snapshot(manifest.parent) == before

    def test_tables_join_without_repeating_rows_or_merging_recordings(self, workspace, rows):
        add_dataset(workspace, "t", rows([0.1, 0.7], "ok bad", recording=["r1", "r2"]))
        later = rows([0.1 + 1e-15, 0.3, 0.9], "ok OK bad", Recording=["r1", "r1", "r2"], extra=0.5)
        later.write_text(later.read_text().replace("rms", " RMS"))
        assert add_dataset(workspace, "t", later).counts == Counts(2, 0, 0)
        assert load_dataset(workspace, "t").content.to_dict("list") == {
            "rms": [0.1, 0.7, 0.3, 0.9],
            "label": ["ok", "bad", "ok", "bad"],
            "recording": ["r1", "r2", "r1", "r2 (2)"],
        }
        assert add_dataset(workspace, "t", later).counts == Counts(0, 0, 2)

    def test_data_of_another_shape_does_not_join(self, workspace, rows, survey):
        add_dataset(workspace, "t", rows([0.1, 0.7], "ok bad", peak=2.5))
        with pytest.raises(InputError, match="lacks the data set's columns 'peak'"):
            add_dataset(workspace, "t", rows([0.2], "ok"))
        with pytest.raises(InputError, match="cannot hold both"):
            add_dataset(workspace, "t", survey("may", MAY))

    def test_rereading_brings_what_is_new_and_outlasts_missing_originals(self, workspace, survey, caplog):
        add_dataset(workspace, "pumps", survey("may", MAY))
        assert reread_sources(workspace, "pumps") == 0
        manifest = survey("may", MAY | {"c.npy": ("outer", 5)})
        (manifest.parent / "a.npy").unlink()
        assert [reread_sources(workspace, "pumps") for _ in range(2)] == [1, 0]
        manifest.unlink()
        assert reread_sources(workspace, "pumps") == 0
        assert "is missing, so it is skipped" in caplog.text
        assert held(workspace) == MAY | {"c.npy": ("outer", 5)}

    def test_replaced_sources_are_not_reread(self, workspace, survey):
        add_dataset(workspace, "pumps", survey("may", MAY))
        add_dataset(workspace, "pumps", survey("june", JUNE), replace=True)
        survey("may", MAY | {"d.npy": ("outer", 5)})
        assert (reread_sources(workspace, "pumps"), held(workspace)) == (0, JUNE)

    def test_findings_on_signals_are_replaced_and_withdrawn(self, workspace, survey):
        def finding(name, label, mark):
            return SimulatedRecording(
                name, label, None, None, Recording((Channel(np.array([mark, 0.0]), 1000),))
            )

        add_dataset(workspace, "pumps", survey("may", MAY))
        update_findings(workspace, "pumps", [finding("f1", "outer", 7), finding("f2", "outer", 8)], set())
        update_findings(workspace, "pumps", [finding("f1", "Inner", 7)], {"f2"})
        add_dataset(workspace, "pumps", survey("may", MAY))
        assert held(workspace) == MAY | {"f1": ("inner", 7)}

    def test_findings_join_a_table_that_names_no_recordings(self, workspace, rows):
        add_dataset(workspace, "t", rows([0.1, 0.7], "ok bad"))
        found = pd.DataFrame({"rms": [0.2, 0.3], "label": "ok", "recording": ["f1", "f2"]})
        update_findings(workspace, "t", found, set())
        add_dataset(workspace, "t", rows([0.5], "bad"))
        update_findings(workspace, "t", found[:1].assign(label="bad"), {"f2"})
        expected = {"rms": [0.1, 0.7, 0.5, 0.2], "label": ["ok", "bad", "bad", "bad"]}
        assert load_dataset(workspace, "t").content.to_dict("list") == expected


@pytest.mark.slow
@pytest.mark.parametrize(
    "words", [("add", "pumps", "../june/manifest.csv", "--replace"), ("remove", "pumps")]
)
def test_the_printed_commands_bring_old_data_back(words, workspace, survey, command):
    add_dataset(workspace, "pumps", survey("may", MAY))
    survey("june", JUNE)
    printed = command(workspace, "faultlens", "data", *words).stdout
    assert held(workspace) == JUNE if "add" in words else not workspace.data("pumps").exists()
    for line in printed.splitlines():
        if line.startswith("  "):
            command(workspace, *line.split())
    assert held(workspace) == MAY


def add_until_stopped(workspace, manifest, replace, step, stop):
    """Calls `stop` just before the step-th time that a file is copied or renamed, or DVC is started."""
    steps = itertools.count()

    def watch(event, _):
        if event in ("os.rename", "shutil.copyfile", "subprocess.Popen") and next(steps) == step:
            stop()

    sys.addaudithook(watch)
    try:
        add_dataset(workspace, "pumps", manifest, replace=replace)
    except OSError:
        os._exit(1)


def kill():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_the_disk():
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(("stop", "replace"), [(kill, True), (fill_the_disk, False)])
def test_an_addition_stopped_at_any_step_loses_nothing(stop, replace, workspace, survey, tmp_path):
    add_dataset(workspace, "pumps", survey("may", MAY))
    manifest = survey("june", JUNE)
    after = JUNE if replace else MAY | {"a.npy (2)": JUNE["a.npy"], "c.npy": JUNE["c.npy"]}
    for step in itertools.count():
        copy = Workspace(shutil.copytree(workspace.root, tmp_path / f"stopped at {step}"))
        adding = multiprocessing.get_context("fork").Process(
            target=add_until_stopped, args=(copy, manifest, replace, step, stop)
        )
        adding.start()
        adding.join()
        if adding.exitcode == 0:
            break
        assert held(copy) in (MAY, after)
        add_dataset(copy, "pumps", manifest, replace=replace)
        assert held(copy) == after
        assert len(list((copy.data("pumps") / "files").iterdir())) == len(after)
    assert step >= 8


@pytest.mark.slow
def test_a_torn_pointer_needs_no_repair(workspace, survey):
    add_dataset(workspace, "pumps", survey("may", MAY))
    (workspace.root / "data" / "pumps.dvc").write_text("outs:\n- md5: 12")
    add_dataset(workspace, "pumps", survey("june", JUNE))
    assert "up to date" in run_dvc(workspace, "status", "data/pumps.dvc")
