"""Seeded damage to files of every format. FAULTLENS_FUZZ_TRIES sets the number of tries in all."""

import io
import os
import re
import resource
import sys
import zipfile
from collections import Counter

import numpy as np
import pandas as pd
import psutil
import pytest
import soundfile

from faultlens.errors import InputError
from faultlens.io import limits
from faultlens.io.workers import stop_idle_workers
from pipelines.tables.inputs import read_input
from tests.pipelines.tables.writers import RATE_HZ, WITHOUT_A_UNIT, WRITERS, timed

pytestmark = pytest.mark.slow


def features(wave):
    return pd.DataFrame({"rms": wave[:20], "peak": wave[20:40], "label": ["healthy", "inner"] * 10})


FILES = [
    *WRITERS,
    *WITHOUT_A_UNIT,
    ("16-bit.wav", lambda path, wave: soundfile.write(path, wave / 5, RATE_HZ)),
    ("a.csv", lambda path, wave: path.write_text("RPM: 1480\n" + timed(wave).to_csv(index=False))),
    ("utf-16.txt", lambda path, wave: timed(wave).to_csv(path, sep="\t", encoding="utf-16")),
    ("table.csv", lambda path, wave: features(wave).to_csv(path)),
    ("table.xlsx", lambda path, wave: features(wave).to_excel(path)),
    ("table.parquet", lambda path, wave: features(wave).to_parquet(path)),
    ("manifest.csv", lambda path, wave: path.write_text("file,time,rpm\na.wav,2024-01-31 10:00+01:00,990\n")),
]
TRIES = -(-int(os.environ.get("FAULTLENS_FUZZ_TRIES", 300)) // len(FILES))
EXTREMES = (b"\0\0\0\0", b"\xff\xff\xff\xff", b"\xff\xff\xff\x7f", b"\0\0\0\x10", b"99999999", b'"')


def damaged(content, random):
    """Sizes and types stand at a file's ends, so most of the damage goes there."""
    if content.startswith(b"PK") and random.random() < 0.7:  # or its checksums would catch all
        return with_a_damaged_member(content, random)
    content = bytearray(content)
    for _ in range(random.choice([1, 1, 2, 8])):
        size = len(content)
        near = int(random.exponential(250))
        at = random.choice([near, near, -near - 1, random.integers(size)]) % size
        match random.integers(8):
            case 0:
                del content[at + 1 :]
            case 1:
                del content[at + 1 : at + random.integers(2, 40)]
            case 2:
                content[at:at] = random.bytes(random.integers(1, 40))
            case 3 | 4:
                word = EXTREMES[random.integers(len(EXTREMES))]
                content[at - at % 4 : at - at % 4 + len(word)] = word
            case _:
                content[at] ^= 1 << random.integers(8)
    return bytes(content)


def with_a_damaged_member(content, random):
    packed = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as whole, zipfile.ZipFile(packed, "w") as archive:
        victim = random.choice(whole.namelist())
        for name in whole.namelist():
            archive.writestr(name, damaged(whole.read(name), random) if name == victim else whole.read(name))
    return packed.getvalue()


def outcome(path):
    try:
        if isinstance(content := read_input(path), list):
            assert np.isfinite(content[0].read().channels[0].samples).all()
    except InputError as error:
        assert all(problem.file for problem in error.problems)
        stopped = re.search("crashed its reader|more memory|takes longer|system ended", str(error))
        return stopped[0] if stopped else "refused"
    return "read"


def peak_bytes_of_a_child():
    stop_idle_workers()
    return resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


@pytest.fixture(scope="module", autouse=True)
def no_worker_passes_the_cap():
    before = peak_bytes_of_a_child()
    yield
    peak = peak_bytes_of_a_child()
    print(f"Largest worker: {peak / limits.MB:.0f} MB")
    assert peak <= max(before, psutil.Process().memory_info().rss + limits.memory_bytes(0))


@pytest.mark.parametrize(("name", "save"), FILES, ids=[name for name, _ in FILES])
def test_a_damaged_file_is_read_or_refused(name, save, wave, tmp_path, write):
    soundfile.write(tmp_path / "a.wav", wave / 5, RATE_HZ)
    save(tmp_path / name, wave)
    whole = (tmp_path / name).read_bytes()
    outcomes = Counter(
        outcome(write(damaged(whole, np.random.default_rng([seed, *name.encode()])), f"damaged {name}"))
        for seed in range(TRIES)
    )
    print(name, dict(outcomes))
    assert outcomes["refused"] and not outcomes["system ended"]
    assert outcome(tmp_path / name) == "read"
