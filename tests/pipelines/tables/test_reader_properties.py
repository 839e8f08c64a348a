from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from faultlens.errors import InputError
from pipelines.tables.inputs import read_input
from pipelines.tables.options import InputOptions

pytestmark = pytest.mark.slow

seeded = settings(
    max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
dialects = st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ",")])
titles = st.sampled_from(["", "Line 2, pump 7\n", "Exported: 2024-01-31\nOperator: Kim\n\n"])
line_ends = st.sampled_from(["\n", "\r\n", "\r"])
CELLS = [
    "file",
    "label",
    "time",
    "rpm",
    "x",
    "",
    " ",
    "0",
    "1",
    "-1.5",
    "1,5",
    "1e999",
    "nan",
    '"',
    "é",
    "\0",
    "1/2/24",
]


@seeded
@given(st.integers(0, 999), st.integers(-9, 6), dialects, titles, line_ends, st.booleans(), st.booleans())
def test_a_text_signal_is_read_exactly(write, seed, power, dialect, title, line_end, header, with_time):
    samples = np.random.default_rng(seed).normal(size=200) * 10.0**power
    table = pd.DataFrame({"time": np.arange(200) / 2048, "x": samples}).iloc[:, 1 - with_time :]
    text = title + table.to_csv(sep=dialect[0], decimal=dialect[1], header=header, index=False)
    (entry,) = read_input(write(text.replace("\n", line_end)), InputOptions(sample_rate_hz=2048))
    np.testing.assert_array_equal(entry.read().channels[0].samples, samples)


@seeded
@given(st.lists(st.floats(-1e30, 1e30), min_size=1, max_size=6), dialects, titles, line_ends)
def test_a_table_is_read_exactly(write, values, dialect, title, line_end):
    table = pd.DataFrame({"rms": values, "crest": 0.5, "label": "inner"})
    text = title + table.to_csv(sep=dialect[0], decimal=dialect[1], index=False)
    read = read_input(write(text.replace("\n", line_end)), labelled=True)
    pd.testing.assert_frame_equal(read, table, check_exact=True)


@settings(seeded, max_examples=200)
@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=4), max_size=6),
    st.sampled_from(",;\t "),
    st.booleans(),
)
def test_any_text_gives_finite_numbers_or_a_refusal_of_our_own(write, rows, separator, with_rate):
    path = write("\n".join(separator.join(row) for row in rows))
    try:
        content = read_input(path, InputOptions(sample_rate_hz=100.0 if with_rate else None))
        if isinstance(content, list):
            assert np.isfinite(content[0].read().channels[0].samples).all()
        else:
            assert np.isfinite(content.drop(columns="rpm", errors="ignore").select_dtypes("number")).all(
                axis=None
            )
    except InputError as error:
        assert all(problem.file for problem in error.problems)
        assert error.__cause__ is None or isinstance(error.__cause__, pd.errors.ParserError)


@seeded
@given(
    st.binary(max_size=300),
    st.sampled_from(["wav", "mat", "npy", "npz", "parquet", "tdms", "uff", "lvm", "xlsx"]),
)
def test_any_bytes_are_refused(write, content, suffix):
    read = None
    with suppress(InputError):
        read = read_input(write(content, f"a.{suffix}"))[0].read()
    assert read is None
