"""Folds that keep a group of related windows on one side."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultlens.tables import conditions, feature_columns, operating_columns

# From the strictest. A class with a single group of one unit is split by the next.
UNITS = ("asset", "condition", "recording", "time")
SPLITS = ("by_asset", "by_condition", "by_recording", "shuffled")
# Two stretches, and a window between them that shares samples with both.
LEAST_WINDOWS = 3


@dataclass(frozen=True, eq=False)
class Origins:
    """Where each row of a feature table came from, as integer codes."""

    label: np.ndarray
    asset: np.ndarray
    condition: np.ndarray
    recording: np.ndarray
    position: np.ndarray  # the window's place in its recording

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Origins":
        """Labels are numbered in sorted order. Without recordings, each asset and label counts as one."""
        label = pd.factorize(table["label"], sort=True)[0]
        asset = pd.factorize(table["asset"])[0] if "asset" in table else np.zeros_like(label)
        # A load that was not stated is no new operating point, so it counts as the commonest.
        stated = table[operating_columns(table)].dropna(axis=1, how="all")
        commonest = {name: values.mode()[0] for name, values in stated.items()}
        condition = pd.factorize(conditions(stated.fillna(commonest)))[0]
        if "recording" in table:
            named, _ = pd.factorize(table["recording"])
            # The same measurements under two names are one recording.
            features = table[feature_columns(table)]
            # Signs that are only 0 or 1 are equal in many recordings, and so show no copy.
            has_only_signs = features.isin([0, 1]).all(axis=1).groupby(named).transform("all")
            features = features.assign(recording=np.where(has_only_signs, named, -1))
            content = pd.util.hash_pandas_object(features, index=False)
            recording, _ = pd.factorize(content.groupby(named).transform("sum"))
            # A recording whose speed wanders stays whole.
            first = np.unique(recording, return_index=True)[1][recording]
            asset, condition = asset[first], condition[first]
        else:
            named = recording = np.unique(np.column_stack([label, asset]), axis=0, return_inverse=True)[1]
        position = pd.Series(named).groupby(named).cumcount().to_numpy()
        return cls(label, asset, condition, recording, position)

    def __getitem__(self, rows: np.ndarray) -> "Origins":
        return Origins(*(codes[rows] for codes in vars(self).values()))


@dataclass(frozen=True, eq=False)
class Split:
    """`units` says by what each label was really split: None if it is too small, and so never held out."""

    groups: np.ndarray
    units: dict[int, str | None]
    folds: list[tuple[np.ndarray, np.ndarray]]

    def holds_out_recordings(self, label: int) -> bool:
        return self.units.get(label) not in ("time", None)

    @property
    def cuts_recordings(self) -> bool:
        """Whether some class is tested on the very recording that it was learned from."""
        return not all(map(self.holds_out_recordings, self.units))


def allowed_splits(origins: Origins) -> list[str]:
    """The splits that the data allows, the strictest first."""
    labels = np.unique(origins.label)
    return [
        name
        for name, codes in zip(SPLITS, (origins.asset, origins.condition, None, None), strict=True)
        if codes is None or any(np.ptp(codes[origins.label == label]) for label in labels)
    ]


def split_rows(origins: Origins, name: str, n_folds: int, seed: int) -> Split:
    keys = np.full((len(origins.label), 3), -1)
    units: dict[int, str | None] = {}
    for label in np.unique(origins.label).tolist():
        rows = np.flatnonzero(origins.label == label)
        unit = units[label] = _unit(origins[rows], name)
        if unit == "window":
            keys[rows, 0], keys[rows, 1] = len(UNITS), rows
        elif unit == "time":
            stretches = np.arange(len(rows)) * min(n_folds, len(rows)) // len(rows)
            keys[rows] = np.column_stack(np.broadcast_arrays(UNITS.index(unit), label, stretches))
        elif unit:
            keys[rows, 0], keys[rows, 1] = UNITS.index(unit), getattr(origins, unit)[rows]
    groups = np.unique(keys, axis=0, return_inverse=True)[1]

    testable = keys[:, 0] >= 0
    fold_of_row = np.full(len(groups), -1)
    if testable.any():
        fold_of_row[testable] = _deal(groups[testable], origins.label[testable], n_folds, seed)
    folds = []
    for fold in range(fold_of_row.max() + 1):
        test = fold_of_row == fold
        train = ~test & ~_gap(origins, test, units)
        folds.append((np.flatnonzero(train), np.flatnonzero(test)))
    return Split(groups, units, folds)


def _unit(origins: Origins, name: str) -> str | None:
    if name == "shuffled":
        return "window" if len(origins.label) > 1 else None
    for unit in UNITS[SPLITS.index(name) : -1]:
        if np.ptp(getattr(origins, unit)):
            return unit
    # With three windows, the middle one has only the gap around it to learn from.
    return "time" if len(origins.label) > LEAST_WINDOWS else None


def _deal(groups: np.ndarray, labels: np.ndarray, n_folds: int, seed: int) -> np.ndarray:
    """Each row's fold. A group goes where its labels are rarest, so that every fold trains on every label."""
    groups = np.unique(groups, return_inverse=True)[1]
    holds = np.zeros((groups.max() + 1, labels.max() + 1))
    holds[groups, labels] = 1
    per_label = holds.sum(axis=0)
    need = holds / np.maximum(per_label, 1) ** 2
    dealt = np.zeros((min(n_folds, int(per_label.max())), holds.shape[1]))
    fold_of_group = np.empty(len(holds), dtype=int)
    shuffled = np.random.default_rng(seed).permutation(len(holds))
    for group in shuffled[np.argsort(-need.max(axis=1)[shuffled], kind="stable")]:
        fold_of_group[group] = np.lexsort((dealt.sum(axis=1), dealt @ need[group]))[0]
        dealt[fold_of_group[group]] += holds[group]
    return fold_of_group[groups]


def _gap(origins: Origins, test: np.ndarray, units: dict[int, str | None]) -> np.ndarray:
    """The rows just before and after a held-out stretch: one window, or a twentieth of a long recording."""
    gap = np.zeros_like(test)
    for label in (label for label, unit in units.items() if unit == "time"):
        own = origins.label == label
        if (held := origins.position[own & test]).size:
            width = max(1, np.ptp(origins.position[own]) // 20)
            gap |= own & (origins.position >= held.min() - width) & (origins.position <= held.max() + width)
    return gap


def spread_sample(origins: Origins, most: int) -> np.ndarray:
    """At most `most` rows, in order: shared equally between labels, and evenly spaced within each."""
    chosen = []
    counts = np.bincount(origins.label)
    labels = [label for label in np.argsort(counts, kind="stable") if counts[label]]
    for done, label in enumerate(labels):
        take = min(counts[label], max(1, most // (len(labels) - done)))
        chosen.append(
            np.flatnonzero(origins.label == label)[np.linspace(0, counts[label] - 1, take, dtype=int)]
        )
        most -= take
    return np.sort(np.concatenate(chosen))
