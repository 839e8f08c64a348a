"""What an evaluation finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from faultlens.plain import Frame, from_plain, to_plain


@dataclass(frozen=True)
class Verdicts:
    """Of windows, or of recordings: how many were held out, got a verdict, and got a wrong one."""

    held_out: int
    given: int
    wrong: int


@dataclass(frozen=True)
class SplitScore:
    """How the search did under one split.

    Attributes
    ----------
    balanced_accuracy
        How often a held-out window's best guess was right, with equal weight for each class. To give no
        verdict never raises it.
    standard_error
        Of that figure, over the groups.
    fold_scores
        The balanced accuracy in each fold.
    groups
        The number of groups that were held out, such as assets.
    units
        By what each class was really split: `asset`, `condition`, `recording`, `time` or `window`.
    windows, recordings
        How many were `held_out`, how many were `given` a verdict, and how many verdicts were `wrong`.
        A shuffled split has no count of recordings.
    """

    balanced_accuracy: float
    standard_error: float
    fold_scores: list[float]
    groups: int
    units: dict[str, str]
    windows: Verdicts
    recordings: Verdicts | None


@dataclass(frozen=True)
class Caveat:
    """Something in the data that could flatter a model."""

    check: str
    message: str


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What `evaluate` finds. The parts after `splits` belong to the headline split.

    Attributes
    ----------
    headline
        The name of the strictest split that the data allows. Its result is `score`.
    splits
        The result under each split, or None where the data does not allow it.
    out_of_fold
        For each row of the table, the answer of a model that had not seen its group.
    fold_features
        The features that each fold chose.
    pool_scores
        The balanced accuracy when the search may use only one pool of features.
    subset_sizes
        The accuracy and stability of each recipe, inside the folds.
    relevance
        How high each ranker placed each feature, in each fold.
    posterior
        For each fold and feature, the spike-and-slab `probability` that it matters, and its `rank` by that.
    audit
        What in the data could flatter a model.
    """

    headline: str
    splits: dict[str, SplitScore | None]
    out_of_fold: Frame
    fold_features: list[list[str]]
    pool_scores: dict[str, float]
    subset_sizes: Frame
    relevance: Frame
    posterior: Frame
    audit: list[Caveat]

    @property
    def score(self) -> SplitScore:
        score = self.splits[self.headline]
        assert score is not None
        return score

    def to_dict(self) -> dict[str, Any]:
        return to_plain(self)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Evaluation":
        return from_plain(cls, stored)
