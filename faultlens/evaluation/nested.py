"""Nested cross-validation under every split that the data allows."""

from functools import partial

import numpy as np
import pandas as pd

from faultlens.diagnosis import INCONCLUSIVE
from faultlens.errors import InputError, Problem
from faultlens.evaluation.audit import audit
from faultlens.evaluation.folds import Fold, FoldResult, run_fold
from faultlens.evaluation.results import Evaluation, SplitScore, Verdicts
from faultlens.features import FeatureRecipe
from faultlens.parallel import parallel_map
from faultlens.scores import balanced_mean, standard_error
from faultlens.splits import LEAST_WINDOWS, SPLITS, Split, allowed_splits, split_rows
from faultlens.training.examples import Examples
from faultlens.training.pools import POOLS
from faultlens.training.settings import SearchSettings

# The other splits only show how much the headline's strictness costs, and need not be as fine.
OTHER_FOLDS = 3


def evaluate(
    table: pd.DataFrame, settings: SearchSettings | None = None, recipe: FeatureRecipe | None = None
) -> Evaluation:
    """Scores `faultlens.training.train` as a whole: every choice is made again inside each fold.

    Parameters
    ----------
    table, settings, recipe
        As for `train`.

    Returns
    -------
    Evaluation
        Its `score` is the one to quote: that under the strictest split which the table allows.

    Examples
    --------
    >>> table = pd.DataFrame({"label": ["healthy", "worn"] * 10, "asset": np.arange(20)})
    >>> table["rms"] = np.tile([1.0, 3.0], 10) + np.random.default_rng(0).normal(0, 0.2, 20)
    >>> result = evaluate(table, SearchSettings(rankers=("forward",), folds=2))
    >>> result.headline, round(result.score.balanced_accuracy, 2)
    ('by_asset', 1.0)
    """
    settings = settings or SearchSettings()
    examples = Examples.of(table, settings, recipe)
    names = allowed_splits(examples.origins)
    runs = _run(examples, settings, names, detailed=True)
    split, results = runs[names[0]]
    details = [each.details for each in results if each.details]
    y = examples.classes.codes(examples.y)

    pool_scores = {
        pool: float(
            balanced_mean(_in_table_order(split, [each.pool_guesses[pool] for each in details]) == y, y)
        )
        for pool in POOLS
        if all(pool in each.pool_guesses for each in details)
    }
    sizes = pd.concat(each.subset_sizes for each in details).groupby(["pool", "ranker", "size", "classifier"])
    picks = pd.concat(each.picks.assign(fold=fold) for fold, each in enumerate(details))
    posterior = pd.concat(each.posterior.assign(fold=fold) for fold, each in enumerate(details))
    return Evaluation(
        headline=names[0],
        splits={name: _score(examples, name, *runs[name]) if name in runs else None for name in SPLITS},
        out_of_fold=_predictions(table, examples, split, results),
        fold_features=[each.features for each in results],
        pool_scores=pool_scores,
        subset_sizes=sizes.mean().reset_index(),
        relevance=picks.reset_index(drop=True),
        posterior=posterior.reset_index(drop=True),
        audit=audit(table, examples),
    )


def held_out_predictions(
    table: pd.DataFrame, settings: SearchSettings | None = None, recipe: FeatureRecipe | None = None
) -> pd.DataFrame:
    """The `out_of_fold` table of `evaluate` alone, which takes less time.

    Parameters
    ----------
    table, settings, recipe
        As for `train`. The same rows and the same seed give the same folds.

    Returns
    -------
    pandas.DataFrame
        For each row of the table: `recording`, `group`, `label`, `best_guess`, `verdict` and `possible`.
    """
    settings = settings or SearchSettings()
    examples = Examples.of(table, settings, recipe)
    [(split, results)] = _run(
        examples, settings, allowed_splits(examples.origins)[:1], detailed=False
    ).values()
    return _predictions(table, examples, split, results)


def _run(
    examples: Examples, settings: SearchSettings, names: list[str], detailed: bool
) -> dict[str, tuple[Split, list[FoldResult]]]:
    splits = {}
    for name in names:
        n_folds = settings.folds if name == names[0] else min(settings.folds, OTHER_FOLDS)
        splits[name] = split_rows(examples.origins, name, n_folds, settings.seed)
    if small := [
        examples.classes.labels[label] for label, unit in splits[names[0]].units.items() if not unit
    ]:
        remedy = f"Add a second recording of it, or give one of more than {LEAST_WINDOWS} windows"
        raise InputError(
            *(Problem(f"There is too little of class '{name}' to split", remedy) for name in small)
        )

    folds = [
        Fold(name, *sides, detailed and name == names[0])
        for name, split in splits.items()
        for sides in split.folds
    ]
    results = iter(parallel_map(partial(run_fold, examples, settings), folds))
    return {name: (split, [next(results) for _ in split.folds]) for name, split in splits.items()}


def _in_table_order(split: Split, per_fold: list[np.ndarray]) -> np.ndarray:
    return np.concatenate(per_fold)[np.argsort(np.concatenate([test for _, test in split.folds]))]


def _outcomes(split: Split, results: list[FoldResult]) -> tuple[np.ndarray, np.ndarray]:
    """Each row's best guess, and whether it was a verdict."""
    guesses = _in_table_order(split, [each.windows.probabilities.argmax(axis=1) for each in results])
    return guesses, _in_table_order(split, [each.windows.conclusive for each in results])


def _predictions(
    table: pd.DataFrame, examples: Examples, split: Split, results: list[FoldResult]
) -> pd.DataFrame:
    classes = np.array(examples.classes.names, dtype=object)
    guesses, conclusive = _outcomes(split, results)
    possible = _in_table_order(split, [each.windows.possible for each in results])
    distinct, codes = np.unique(possible, axis=0, return_inverse=True)
    sets = [classes[members].tolist() for members in distinct]
    return pd.DataFrame(
        {
            "recording": table["recording"].to_numpy()
            if "recording" in table
            else examples.origins.recording,
            "group": split.groups,
            "label": classes[examples.classes.codes(examples.y)],
            "best_guess": classes[guesses],
            "verdict": np.where(conclusive, classes[guesses], INCONCLUSIVE),
            "possible": [sets[code] for code in codes],
        }
    )


def _score(examples: Examples, name: str, split: Split, results: list[FoldResult]) -> SplitScore:
    y = examples.classes.codes(examples.y)
    guesses, conclusive = _outcomes(split, results)
    hits = (guesses == y).astype(float)
    return SplitScore(
        balanced_accuracy=float(balanced_mean(hits, y)),
        standard_error=standard_error(hits, y, split.groups),
        fold_scores=[float(balanced_mean(hits[test], y[test])) for _, test in split.folds],
        groups=len(np.unique(split.groups)),
        units={examples.classes.labels[label]: str(unit) for label, unit in split.units.items()},
        windows=_count(guesses == y, conclusive),
        recordings=None if name == "shuffled" else _recording_verdicts(examples, split, results),
    )


def _recording_verdicts(examples: Examples, split: Split, results: list[FoldResult]) -> Verdicts:
    """A recording that was split by time counts once for each of its stretches."""
    right = []
    for (_, test), result in zip(split.folds, results, strict=True):
        first_windows = test[np.sort(np.unique(examples.origins.recording[test], return_index=True)[1])]
        truth = examples.classes.codes(examples.y[first_windows])
        right.append(result.recordings.probabilities.argmax(axis=1) == truth)
    return _count(np.concatenate(right), np.concatenate([each.recordings.conclusive for each in results]))


def _count(right: np.ndarray, conclusive: np.ndarray) -> Verdicts:
    return Verdicts(len(right), int(conclusive.sum()), int((conclusive & ~right).sum()))
