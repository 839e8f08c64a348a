"""The whole search for a model as one classifier."""

from collections.abc import Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from faultlens.diagnosis import Diagnosis
from faultlens.errors import refusal
from faultlens.estimators.extractor import RECIPE, UNFIT, fingerprint
from faultlens.features import FeatureRecipe
from faultlens.training import SearchSettings, train
from faultlens.training.examples import as_label

if TYPE_CHECKING:
    import shap


class FaultClassifier(ClassifierMixin, BaseEstimator):
    """Searches for the smallest model that holds on groups that it has not seen.

    `predict` gives the best guess, as scikit-learn expects. To act on a machine, use `diagnose`: only that
    can answer `inconclusive`.

    Parameters
    ----------
    rankers, classifiers
        What the search may try, as in `SearchSettings`. By default, all.
    min_features, max_features
        The least and the most features that the model may use.
    folds
        The number of folds in which groups are held out.
    inference
        How `spike_slab` and `ard` are fitted: `gibbs`, `advi` or `nuts`.
    healthy
        The healthy class, unless it is named `healthy` or `normal`.
    random_state
        The seed of the folds and the rankers. None counts as 0.

    Attributes
    ----------
    model_ : Model
        What the search found.
    classes_ : numpy.ndarray
        The labels, in the order of the columns of `predict_proba`.

    Examples
    --------
    >>> y, machines = np.repeat(["healthy", "worn"], 20), np.arange(40) // 4
    >>> X = np.random.default_rng(0).normal(size=(40, 3)) + 8 * np.outer(y == "worn", [0, 1, 0])
    >>> classifier = FaultClassifier(rankers=["forward"]).fit(X, y, groups=machines)
    >>> classifier.model_.features
    ('x1',)
    >>> [each.verdict for each in classifier.diagnose([[0, 8, 0], [0, 8, 90]])]
    ['worn', 'inconclusive']
    """

    __metadata_request__fit: ClassVar = {"groups": True}

    def __init__(
        self,
        *,
        rankers: Sequence[str] | None = None,
        classifiers: Sequence[str] | None = None,
        min_features: int = 1,
        max_features: int = 10,
        folds: int = 5,
        inference: str = "gibbs",
        healthy: object = None,
        random_state: int | None = 0,
    ) -> None:
        self.rankers = rankers
        self.classifiers = classifiers
        self.min_features = min_features
        self.max_features = max_features
        self.folds = folds
        self.inference = inference
        self.healthy = healthy
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`groups` names each row's machine or recording. Without it, each row counts as a recording."""
        rows, labels = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2)
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        names = np.array([as_label(each) for each in self.classes_.tolist()])
        table = self._table(rows)
        if "label" in table:
            raise refusal("X has the labels among its features", "Remove this column", field="label")
        if groups is None:
            table["recording"] = np.arange(len(table))
        else:
            check_consistent_length(labels, groups)
            table["asset"] = pd.factorize(column_or_1d(groups), use_na_sentinel=False)[0]

        stored = getattr(X, "attrs", {}).get(RECIPE)
        recipe = FeatureRecipe.from_dict(stored) if stored else None
        self.model_ = train(table.assign(label=names[codes]), self._settings(names), recipe)
        self._order = [self.model_.classes.index(name) for name in names]
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Rows x `classes_`. All classes count as equally likely beforehand."""
        table = self._new_table(X)
        return self.model_.judge(table, pooled=False).probabilities[:, self._order]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The best guess for each row, however unsure."""
        guesses = self.predict_proba(X).argmax(axis=1)
        return self.classes_[guesses]

    def diagnose(self, X: ArrayLike) -> list[Diagnosis]:
        """Each row's verdict, which may be `inconclusive`, with its possible classes, reasons and action."""
        table, unfit = self._new_table(X), getattr(X, "attrs", {}).get(UNFIT, {})
        diagnoses = self.model_.diagnose(table.drop(columns="recording", errors="ignore"))
        return [
            diagnosis.of_unfit_signal(unfit.get(fingerprint(row), []))
            for diagnosis, row in zip(diagnoses, table.to_numpy(), strict=True)
        ]

    def explain(self, X: ArrayLike) -> "shap.Explanation":
        """Shapley values for shap's plots: rows x the model's features x classes."""
        table = self._new_table(X)
        return self.model_.explain(table)

    def _settings(self, labels: np.ndarray) -> SearchSettings:
        given: dict[str, Any] = self.get_params() | {"seed": self.random_state}
        if self.healthy is not None:
            given["healthy"] = as_label(self.healthy)
            if given["healthy"] not in labels:
                raise refusal(
                    f"There is no class {self.healthy!r}", f"Choose from {', '.join(labels)}", field="healthy"
                )
        known = (each.name for each in fields(SearchSettings))
        return SearchSettings(**{name: given[name] for name in known if given.get(name) is not None})

    def _new_table(self, X: ArrayLike) -> pd.DataFrame:
        check_is_fitted(self)
        return self._table(validate_data(self, X, dtype=np.float64, reset=False))

    def _table(self, rows: np.ndarray) -> pd.DataFrame:
        numbered = [f"x{place}" for place in range(self.n_features_in_)]
        return pd.DataFrame(rows, columns=getattr(self, "feature_names_in_", numbered))
