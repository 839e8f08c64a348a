"""The sets of features that a champion may be drawn from, the one that travels best first."""

import numpy as np

from faultlens.scores import balanced_mean
from faultlens.splits import Origins
from faultlens.training.examples import Examples, varying

POOLS = {
    "kinematic": "Only features read at the machine's own fault frequencies",
    "robust": "Without features that follow the sensor's gain or a telltale operating point",
    "coarse": "Without levels in which two classes differ by less than an instrument's error",
    "all": "All features",
}
# As in the bearing paper's filter: a feature that correlates more than this with another repeats it.
SAME_INFORMATION = 0.9
# A mean and an RMS of a steady signal correlate more than this. Both in a subset would count one fact twice.
COPY = 0.99999


def feature_pools(examples: Examples, splits_recordings: bool) -> dict[str, np.ndarray]:
    """The columns of each distinct pool. Constant columns, and copies of a column, are in none."""
    usable = varying(examples.X) & (first_copies(examples.X) == np.arange(len(examples.names)))
    of_windows = usable & ~np.array([info.of_recording for info in examples.info])
    # A feature of the whole recording would recognise its other windows, and score without a merit.
    if splits_recordings and of_windows.any():
        usable = of_windows
    follows_gain = np.array([info.follows_gain for info in examples.info])
    robust = usable & ~follows_gain
    if condition_predicts_label(examples.origins):
        robust &= ~_follow_operating_point(examples)
    kinematic = robust & np.array([info.kinematic for info in examples.info])

    pools = {"all": np.flatnonzero(usable)}
    # Known levels are not robust anyway, so only a user's own columns need this pool.
    coarse = usable & ~(_too_fine(examples) & ~follows_gain)
    for name, members in (("coarse", coarse), ("robust", robust & coarse), ("kinematic", kinematic)):
        if 0 < members.sum() < min(map(len, pools.values())):
            pools[name] = np.flatnonzero(members)
    return dict(reversed(pools.items()))


def _too_fine(examples: Examples) -> np.ndarray:
    """The levels that repeat more closely than an instrument is true, with two classes within its error."""
    errors = examples.instrument_errors()
    own = [examples.X[examples.y == label] for label in np.unique(examples.y)]
    gaps = np.diff(np.sort([rows.mean(axis=0) for rows in own], axis=0), axis=0)
    return (np.mean([rows.std(axis=0) for rows in own], axis=0) < errors) & (gaps < 2 * errors).any(axis=0)


def first_copies(X: np.ndarray) -> np.ndarray:
    """For each column, the first one that it repeats, in any unit: itself, if there is none."""
    centred = (X - X.mean(axis=0)) * varying(X)
    directions = centred / np.maximum(np.linalg.norm(centred, axis=0), np.finfo(float).tiny)
    return ((np.abs(directions.T @ directions) > COPY) | np.eye(X.shape[1], dtype=bool)).argmax(axis=0)


def condition_predicts_label(origins: Origins) -> bool:
    return gives_away(origins.condition, origins.label)


def gives_away(codes: np.ndarray, y: np.ndarray) -> bool:
    """Whether knowing only a row's code closes a quarter of the gap between chance and a perfect score."""
    shares = np.zeros((codes.max() + 1, y.max() + 1))
    np.add.at(shares, (codes, y), 1 / np.bincount(y)[y])
    chance = 1 / len(np.unique(y))
    return bool(balanced_mean(shares.argmax(axis=1)[codes] == y, y) >= chance + (1 - chance) / 4)


def _follow_operating_point(examples: Examples) -> np.ndarray:
    follows = np.zeros(len(examples.names), dtype=bool)
    for values in examples.operating.T:
        stated = np.isfinite(values)
        if stated.any() and np.ptp(values[stated]):
            X, level = (
                examples.X[stated] - examples.X[stated].mean(axis=0),
                values[stated] - values[stated].mean(),
            )
            follows |= np.abs(level @ X) > SAME_INFORMATION * np.linalg.norm(level) * np.linalg.norm(
                X, axis=0
            )
    return follows
