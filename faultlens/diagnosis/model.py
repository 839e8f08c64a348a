"""A trained model. Folds, the command, the service and the page all use this one object."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from faultlens.diagnosis import advice, wording
from faultlens.diagnosis.classes import Classes
from faultlens.diagnosis.confidence import Confidence
from faultlens.diagnosis.judgement import Judgement, judge
from faultlens.diagnosis.novelty import Novelty
from faultlens.diagnosis.reasons import reasons
from faultlens.diagnosis.verdict import Diagnosis
from faultlens.errors import InputError, Problem
from faultlens.faults.words import INCONCLUSIVE
from faultlens.features import FeatureRecipe, extract, signal_faults
from faultlens.features.info import FeatureInfo
from faultlens.models import Discriminant, Logistic, Neighbours, shapley_values
from faultlens.names import column_spellings
from faultlens.plain import Array, from_plain, to_plain
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Recording
from faultlens.tables import HEALTHY_LABELS

if TYPE_CHECKING:
    import shap

CLASSIFIERS = {"logistic": Logistic, "discriminant": Discriminant, "knn": Neighbours}
# Any row this many standard deviations out is unfamiliar. Further out, squares would overflow.
FURTHEST = 1e9

Table: TypeAlias = pd.DataFrame | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Model:
    """A trained model, as `faultlens.training.train` gives it.

    Attributes
    ----------
    ranker
        The ranker that chose the features.
    features
        The features that the classifier uses.
    watched
        Those, then the others of their families, and last the general ones. They show whether new data is
        like the training data.
    centre, scale
        What standardises each watched feature.
    classifier, outcomes, confidence, novelty
        The classifier, its classes, its thresholds, and the training rows that new ones are compared with.
    background, background_weights
        The standardised rows that explanations are measured against. Without weights, they count equally.
    recipe
        How signals become features; None for a model that was trained on a table.
    healthy_label
        The place of the healthy class among the labels, if there is one.
    n_general
        The number of watched features that only a healthy verdict is judged on.
    errors
        For each of the classifier's features, the standardised error of its instrument, where that matters.
    """

    ranker: str
    features: tuple[str, ...]
    watched: tuple[str, ...]
    centre: Array
    scale: Array
    classifier: Logistic | Discriminant | Neighbours
    outcomes: Classes
    confidence: Confidence
    novelty: Novelty
    background: Array
    recipe: FeatureRecipe | None
    healthy_label: int | None = None
    n_general: int = 0
    errors: tuple[float, ...] = ()
    background_weights: tuple[float, ...] = ()

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes that it reports, in the order of its probabilities."""
        return self.outcomes.names

    @property
    def healthy(self) -> str | None:
        """The healthy class, if there is one."""
        if self.healthy_label is not None:
            return self.outcomes.labels[self.healthy_label]
        named = (label for label in self.classes if label.casefold() in HEALTHY_LABELS)
        return self.outcomes.healthy or next(named, None)

    @property
    def levels(self) -> list[str]:
        """Those of its features in which an instrument's error matters."""
        return [name for name, error in zip(self.features, self.errors, strict=False) if error]

    @property
    def classifier_name(self) -> str:
        """`logistic`, `discriminant` or `knn`."""
        return next(name for name, kind in CLASSIFIERS.items() if isinstance(self.classifier, kind))

    @cached_property
    def info(self) -> dict[str, FeatureInfo]:
        """What each watched feature means."""
        described = self.recipe.describe() if self.recipe else {}
        return {name: described.get(name, FeatureInfo()) for name in self.watched}

    def targets(self, labels: Iterable[str]) -> list[str]:
        """The class that each label should be diagnosed as.

        Parameters
        ----------
        labels
            Labels as in the training table.

        Returns
        -------
        list of str
            The same labels, except that a binary model calls every fault `faulty`.
        """
        return self.outcomes.of(labels)

    def diagnose(self, table: Table) -> list[Diagnosis]:
        """Diagnoses rows of features.

        Parameters
        ----------
        table
            A data frame, or a dictionary of columns. It needs the model's `features`. Give the other
            `watched` ones too: they help the model to see that a machine is new to it.

        Returns
        -------
        list of Diagnosis
            One for each `recording`, in order of appearance. Without that column, one for each row.
        """
        values, columns = self._supplied(table)
        windows = windows_by_source(table, len(values))
        X = self._standardised(values, columns)
        judgement = judge(self, X, columns, list(windows.values()))
        shares, possible, familiar = self._shapley_values(X), judgement.possible, judgement.familiar
        return [
            self._diagnosis(
                source,
                judgement.probabilities[index],
                possible[index],
                reasons(self, judgement, index, values[rows], columns),
                not familiar[index],
                {self.watched[at]: mean for at, mean in zip(columns, _means(values[rows]), strict=True)},
                shares[rows].mean(axis=0),
            )
            for index, (source, rows) in enumerate(windows.items())
        ]

    def diagnose_recording(self, recording: Recording | Measurement, source: str) -> Diagnosis:
        """Diagnoses raw signals. Only the features that the model watches are computed.

        Parameters
        ----------
        recording
            The signals, with the facts that those features need, such as the speed.
        source
            A name for the recording, which the diagnosis repeats.

        Returns
        -------
        Diagnosis
            It is inconclusive if the signal is flat, clipped, too short or sampled too slowly.
        """
        measurement = Measurement.of(recording)
        recipe, unchecked = self.signal_recipe(source).giving(self.watched), None
        try:
            faults = signal_faults(measurement, recipe)
        except InputError as error:
            # A level in volts cannot be compared with one in g, but the signs of a fault still can.
            recipe, unchecked = recipe.giving(self.watched[: len(self.watched) - self.n_general]), error
            faults = signal_faults(measurement, recipe)
        try:
            table = extract(measurement, recipe)
        except InputError:
            if not faults:
                raise
            even = dict.fromkeys(self.classes, 1 / len(self.classes))
            diagnosis = Diagnosis(source, INCONCLUSIVE, None, even, [], [], 0.0, False, False, {})
        else:
            [diagnosis] = self.diagnose(table.assign(recording=source))
        # Only a clear fault needs no check of the level.
        if unchecked and diagnosis.verdict in (INCONCLUSIVE, self.healthy):
            faults.append(wording.level_unknown(unchecked))
        return diagnosis.of_unfit_signal(faults)

    def judge(self, table: Table, pooled: bool = True) -> Judgement:
        """What `diagnose` decides, as arrays. It explains nothing, and so is much faster.

        Parameters
        ----------
        table
            As for `diagnose`.
        pooled
            Whether the rows of one `recording` are judged together. If not, each row is judged alone.

        Returns
        -------
        Judgement
            Its arrays have a row for each recording, or for each row of the table.
        """
        values, columns = self._supplied(table)
        windows = list(windows_by_source(table, len(values)).values()) if pooled else None
        return judge(self, self._standardised(values, columns), columns, windows)

    def explain(self, table: Table) -> "shap.Explanation":
        """The Shapley values of each row, in the form that shap's plots take.

        Parameters
        ----------
        table
            As for `diagnose`. Each row is explained alone.

        Returns
        -------
        shap.Explanation
            Rows x features x classes. Pick a class by its name: `shap.plots.beeswarm(result[:, :, "outer"])`.
        """
        import shap

        values, columns = self._supplied(table)
        return shap.Explanation(
            self._shapley_values(self._standardised(values, columns)),
            base_values=np.tile(self._baseline, (len(values), 1)),
            data=values[:, : len(self.features)],
            feature_names=list(self.features),
            output_names=list(self.classes),
        )

    def to_dict(self) -> dict[str, Any]:
        """The whole model as data, with no pickle.

        Returns
        -------
        dict
            It holds only JSON's own types.
        """
        plain = to_plain(self)
        recipe = plain.pop("recipe")  # the order of the keys is part of a version's hash
        return plain | {"classifier_name": self.classifier_name, "recipe": recipe}

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "Model":
        """Reads a model back.

        Parameters
        ----------
        stored
            What `to_dict` gave, in this release or an earlier one.

        Returns
        -------
        Model
            It gives the same verdicts as before.
        """
        return from_plain(cls, stored)

    def signal_recipe(self, source: str | None = None) -> FeatureRecipe:
        """The recipe. A model that was trained on a table has none, and refuses.

        Parameters
        ----------
        source
            The file to name in the refusal.

        Returns
        -------
        FeatureRecipe
            How its signals become features.
        """
        if self.recipe is None:
            cause = "This model was trained on a feature table, so it cannot read signals"
            raise InputError(Problem(cause, f"Give it rows with {', '.join(self.features)}", source))
        return self.recipe

    def _supplied(self, table: Table) -> tuple[np.ndarray, tuple[int, ...]]:
        """The values of the watched features that the table has, and their places in `watched`."""
        if not all(name in table for name in self.watched):
            spellings = column_spellings(map(str, table), self.watched)
            table = {name: table[heading] for heading, name in spellings.items()}
        if missing := [name for name in self.features if name not in table]:
            remedy = f"Give all of {', '.join(self.features)}"
            raise InputError(
                *(Problem("The model needs this feature", remedy, field=name) for name in missing)
            )
        columns = tuple(place for place, name in enumerate(self.watched) if name in table)
        values = np.array([table[self.watched[place]] for place in columns], dtype=float).T
        if not len(values):
            raise InputError(Problem("There are no rows to diagnose"))
        if not np.isfinite(values).all():
            row, place = np.argwhere(~np.isfinite(values))[0]
            field = self.watched[columns[place]]
            raise InputError(
                Problem("This is not a finite number", "Give one", row=int(row) + 1, field=field)
            )
        return values, columns

    def _standardised(self, values: np.ndarray, columns: tuple[int, ...]) -> np.ndarray:
        centre, scale = self.centre[list(columns)], self.scale[list(columns)]
        return np.clip(values - centre, -FURTHEST * scale, FURTHEST * scale) / scale

    def _adjust(self, probabilities: np.ndarray) -> np.ndarray:
        return self.confidence.soften(self.outcomes.merge(probabilities))

    def _predict(self, X: np.ndarray) -> np.ndarray:
        return self._adjust(self.classifier.probabilities(X))

    def _n_related(self, columns: tuple[int, ...]) -> int:
        """How many of the supplied columns come before the general ones."""
        return bisect_left(columns, len(self.watched) - self.n_general)

    def _shapley_values(self, X: np.ndarray) -> np.ndarray:
        chosen = X[:, : len(self.features)]
        return shapley_values(self.classifier, chosen, self.background, self._adjust, self._weights)

    @cached_property
    def _baseline(self) -> np.ndarray:
        return np.average(self._predict(self.background), axis=0, weights=self._weights)

    @cached_property
    def _weights(self) -> np.ndarray | None:
        return np.array(self.background_weights) if self.background_weights else None

    @cached_property
    def _health(self) -> tuple[Novelty, np.ndarray]:
        assert self.healthy_label is not None
        return self.novelty.of_one(self.healthy_label)

    def _diagnosis(
        self,
        source: str,
        chances: np.ndarray,
        is_possible: np.ndarray,
        doubts: list[str],
        unfamiliar: bool,
        means: dict[str, float],
        shares: np.ndarray,
    ) -> Diagnosis:
        order = np.argsort(-chances, kind="stable").tolist()
        best, guess = order[0], self.classes[order[0]]
        possible = [self.classes[place] for place in order if is_possible[place]]
        contributions = [
            wording.contribution(name, self.info[name], means[name], self.centre[at], shares[at, best], guess)
            for at, name in enumerate(self.features)
        ]
        return Diagnosis(
            source=source,
            verdict=INCONCLUSIVE if doubts else guess,
            best_guess=guess,
            probabilities=dict(zip(self.classes, chances.tolist(), strict=True)),
            reasons=doubts,
            contributions=sorted(contributions, key=lambda each: -abs(each.contribution)),
            baseline=float(self._baseline[best]),
            calibrated=self.confidence.calibrated,
            unfamiliar=unfamiliar,
            features=means,
            possible=possible,
            action=advice.action(possible, self.classes, self.healthy, not doubts, unfamiliar),
        )


def _means(values: np.ndarray) -> list[float]:
    return (values / len(values)).sum(axis=0).tolist()  # a sum of huge values would overflow


def windows_by_source(table: Table, n_rows: int) -> dict[str, list[int]]:
    if "recording" not in table:
        return {f"row {row + 1}": [row] for row in range(n_rows)}
    windows: dict[str, list[int]] = {}
    for row, recording in enumerate(np.asarray(table["recording"]).tolist()):
        windows.setdefault(str(recording), []).append(row)
    return windows
