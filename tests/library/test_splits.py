import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultlens.scores import standard_error
from faultlens.splits import Origins, allowed_splits, split_rows, spread_sample
from faultlens.tables import conditions


def table_of(recordings):
    """From (label, asset, rpm, windows) for each recording."""
    rows = [
        {"recording": f"r{number}", "label": label, "asset": asset, "rpm": rpm}
        for number, (label, asset, rpm, windows) in enumerate(recordings)
        for _ in range(windows)
    ]
    return pd.DataFrame(rows).assign(x=np.sqrt(np.arange(len(rows))))


RECORDINGS = st.tuples(
    st.sampled_from("abc"), st.sampled_from("pqrs"), st.sampled_from([600, 900]), st.integers(1, 30)
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(RECORDINGS, min_size=1, max_size=12), st.integers(2, 6))
def test_a_group_is_never_on_both_sides(recordings, n_folds):
    origins = Origins.of(table_of(recordings))
    for name in allowed_splits(origins):
        split = split_rows(origins, name, n_folds, seed=0)
        for train, test in split.folds:
            assert not set(split.groups[train]) & set(split.groups[test])
            for unit in ("asset", "condition", "recording"):
                strict = np.array([split.units[label] == unit for label in origins.label])
                for codes in (getattr(origins, unit), origins.recording):
                    assert not set(codes[train][strict[train]]) & set(codes[test][strict[test]])
        tested = sorted(row for _, test in split.folds for row in test)
        assert tested == [row for row, label in enumerate(origins.label) if split.units[label]]


def test_each_class_is_split_by_the_strictest_unit_that_it_has_two_of():
    recordings = [("a", "p", 600, 5), ("a", "q", 600, 5), ("b", "r", 600, 5), ("b", "r", 900, 5)]
    recordings += [("c", "s", 600, 5), ("c", "s", 600, 5), ("d", "t", 600, 20)]
    origins = Origins.of(table_of(recordings))
    split = split_rows(origins, "by_asset", 5, seed=0)
    assert list(split.units.values()) == ["asset", "condition", "recording", "time"]
    for train, test in split.folds:
        assert set(origins.label[train]) == {0, 1, 2, 3}
        assert np.abs(train[train >= 30][:, None] - test[test >= 30]).min() == 2


def test_a_copied_recording_stays_with_its_original():
    table = table_of([("a", asset, 600, 3) for asset in "pqrs"])
    table.loc[9:, "x"] = table["x"][:3].to_numpy()
    groups = split_rows(Origins.of(table), "by_asset", 4, seed=0).groups
    assert groups[0] == groups[9] != groups[3]


def test_speeds_that_differ_by_slip_are_one_condition():
    named = conditions(pd.DataFrame({"rpm": [1797, 1772, 1750, 900, 900], "load": [0, 0, 0, 0, np.nan]}))
    assert named.tolist() == ["rpm 1750 to 1797, load 0"] * 3 + ["rpm 900, load 0", "rpm 900"]


def test_an_unstated_load_is_no_second_condition():
    table = table_of([("a", "p", 600, 2), ("a", "p", 600, 2)]).assign(load=[1, 1, np.nan, np.nan])
    assert allowed_splits(Origins.of(table)) == ["by_recording", "shuffled"]


def test_a_sample_keeps_all_of_a_rare_class():
    origins = Origins.of(table_of([("a", "p", 600, 500), ("b", "q", 600, 7)]))
    assert np.bincount(origins.label[spread_sample(origins, 50)]).tolist() == [43, 7]


def test_more_windows_of_the_same_groups_do_not_shrink_the_standard_error():
    hits = np.array([1.0, 0, 1, 1, 0, 1])
    for windows in (1, 50):
        groups = np.repeat(np.arange(6), windows)
        error = standard_error(hits[groups], np.zeros_like(groups), groups)
        assert error == pytest.approx(hits.std(ddof=1) / np.sqrt(6))


def test_each_load_is_named_with_its_own_speed():
    table = pd.DataFrame({"rpm": [1797, 1772, 1748, 1730], "load": [0, 1, 2, 3]})
    assert conditions(table).tolist()[::3] == ["rpm 1797, load 0", "rpm 1730, load 3"]


def test_recordings_with_equal_signs_of_0_and_1_are_no_copies():
    table = pd.DataFrame({"recording": list("abcd"), "label": "outer", "sign": [1.0, 1.0, 0.37, 0.37]})
    assert Origins.of(table).recording.tolist() == [0, 1, 2, 2]
