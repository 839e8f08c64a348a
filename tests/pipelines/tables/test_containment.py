import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import soundfile

from faultlens.errors import InputError
from faultlens.io import limits, read
from faultlens.io.containment import abandonment, contained
from faultlens.io.failures import Abandoned
from faultlens.io.trace import LONG_CHANNEL_SAMPLES
from pipelines.tables.batches import RECORDINGS_PER_TASK, each_recording
from pipelines.tables.inputs import read_input
from pipelines.tables.options import InputOptions
from tests.pipelines.tables.writers import (
    RATE_HZ,
    WITHOUT_A_UNIT,
    WRITERS,
    ask_for_a_petabyte,
    crash,
    hang,
    mat_73,
    mat_that_crashes_scipy,
    process_id,
)

pytestmark = pytest.mark.slow


def test_a_worker_stays_warm_and_is_replaced_after_a_crash(write, refused):
    path = write("1")
    first = contained(path, "a.csv", process_id)
    assert os.getpid() != first == contained(path, "a.csv", process_id)
    assert "a.csv: It is damaged in a way that crashed its reader" in refused(contained, path, "a.csv", crash)
    second = contained(path, "a.csv", process_id)
    os.kill(second, signal.SIGKILL)  # while it is idle
    psutil.wait_procs([each for each in psutil.Process().children() if each.pid == second], 10)
    assert contained(path, "a.csv", process_id) not in (first, second)


def test_a_file_that_crashes_its_library_costs_a_batch_only_itself(wave, tmp_path, write):
    mat_that_crashes_scipy(tmp_path / "bad.mat", wave)
    for name in ("a.npy", "b.npy"):
        np.save(tmp_path / name, wave)
    entries = read_input(write("file,sample_rate_hz\na.npy,100\nbad.mat,100\nb.npy,100\n"))
    first, bad, last = each_recording(lambda recording, _: len(recording.channels[0].samples), entries)
    assert first == last == len(wave) and "bad.mat: It is damaged" in str(bad)


def test_the_workers_of_a_parallel_map_contain_files_too(wave, tmp_path, write):
    mat_that_crashes_scipy(tmp_path / "bad.mat", wave)
    np.save(tmp_path / "a.npy", wave)
    good, bad = read_input(write("file,sample_rate_hz\na.npy,100\nbad.mat,100\n"))
    entries = [bad, *[good] * 2 * RECORDINGS_PER_TASK]
    refusal, *others = each_recording(lambda recording, _: len(recording.channels[0].samples), entries)
    assert "bad.mat: It is damaged" in str(refusal) and set(others) == {len(wave)}


def test_an_overrun_of_time_is_refused_and_its_work_ends(write, refused, monkeypatch):
    path = write("1")
    worker = contained(path, "a.csv", process_id)
    monkeypatch.setattr(limits, "seconds", lambda file_bytes: 0.1)
    assert "takes longer than the limit" in refused(contained, path, "a.csv", hang)
    assert not psutil.pid_exists(worker)


def test_work_ends_when_nobody_waits_for_it(write):
    path, has_left = write("1"), threading.Event()
    with ThreadPoolExecutor(1, initializer=abandonment.set, initargs=[has_left]) as thread:
        worker = thread.submit(contained, path, "a.csv", process_id).result()
        waiting = thread.submit(contained, path, "a.csv", hang)
        while path.read_text() != str(worker) and not waiting.done():
            time.sleep(0.01)
        has_left.set()
        assert isinstance(waiting.exception(), Abandoned) and not psutil.pid_exists(worker)


def test_a_small_file_cannot_ask_for_much_memory(wave, tmp_path, read_signal, refused, monkeypatch):
    monkeypatch.setattr(limits, "memory_bytes", lambda file_bytes: 100 * limits.MB)
    for count in (LONG_CHANNEL_SAMPLES, limits.SAMPLES_PER_CHANNEL):
        mat_73(
            tmp_path / "a.mat",
            wave,
            lambda file, n=count: file.create_dataset("y", (1, n), "f8", chunks=True),
        )
        message = refused(read_signal, tmp_path / "a.mat", channel="y")
        assert "more memory than the limit of 100 MB" in message and "damaged" not in message


def test_running_out_of_memory_is_not_called_damage(write, refused):
    message = refused(contained, write("1"), "a.csv", ask_for_a_petabyte)
    assert "more memory than this computer has free" in message and "damaged" not in message


def test_a_repeated_text_in_parquet_is_counted_before_it_is_unpacked(tmp_path, refused):
    remark = pa.DictionaryArray.from_arrays(np.zeros(200_000, "i4"), ["y" * 9_000])
    pq.write_table(
        pa.table({"label": remark, "rms": np.ones(200_000)}), tmp_path / "a.pq", store_schema=False
    )
    assert "bytes, unpacked, for a table" in refused(read_input, tmp_path / "a.pq")


def test_a_long_channel_arrives_whole_and_leaves_no_file(tmp_path, monkeypatch):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    for count in (3_000_000, LONG_CHANNEL_SAMPLES + 1):
        counts = np.resize(np.arange(-1000, 1001, dtype="int16"), count)
        soundfile.write(tmp_path / "a.wav", counts, RATE_HZ)
        assert np.array_equal(read(tmp_path / "a.wav", scale=2**15).channels[0].samples, counts)
        assert not list(scratch.iterdir())
    (tmp_path / "a.wav").unlink()


@pytest.mark.parametrize(("name", "save"), WRITERS + WITHOUT_A_UNIT)
def test_no_file_stays_open(name, save, wave, tmp_path):
    """Windows cannot delete one that does."""
    wave_with_nan = np.where(np.arange(len(wave)) == 41, np.nan, wave)
    for samples, channel in ((wave, None), (wave_with_nan, None), (wave, "absent")):
        (tmp_path / name).unlink(missing_ok=True)
        save(tmp_path / name, samples)
        with suppress(InputError):
            (entry,) = read_input(tmp_path / name, InputOptions(channel=channel))
            entry.read()
        assert not held_files(tmp_path)


def held_files(folder):
    held = []
    for process in (psutil.Process(), *psutil.Process().children()):
        with suppress(psutil.Error):
            held += [file.path for file in (*process.open_files(), *process.memory_maps())]
    return [path for path in held if path.startswith(str(folder))]


def test_a_script_needs_no_main_guard_and_its_workers_end_with_it(wave, tmp_path, write):
    soundfile.write(tmp_path / "a.wav", wave / 5, RATE_HZ)
    script = """import os, sys, threading, psutil, faultlens.io
threading.Thread(target=threading.Event().wait, daemon=True).start()  # as in a notebook
print(faultlens.io.read(sys.argv[1]).channels[0].rate_hz)
print(*(child.pid for child in psutil.Process().children()), flush=True)
os.kill(os.getpid(), 9)
"""
    done = subprocess.run(
        [sys.executable, write(script, "script.py"), tmp_path / "a.wav"], capture_output=True, timeout=120
    )
    rate_hz, *children = done.stdout.split()
    assert rate_hz == b"25600.0" and children
    for child in children:
        deadline = time.monotonic() + 60
        with suppress(psutil.NoSuchProcess):
            while psutil.Process(int(child)).status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.02)
