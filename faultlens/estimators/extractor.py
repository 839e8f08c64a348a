"""From arrays of raw signals to a row of features for each."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, Self, get_args

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from faultlens.bearings import BearingOrders, bearing_orders, is_sleeve
from faultlens.errors import refusal
from faultlens.features import FeatureRecipe, FeatureSettings, extract, outline, plan_recipe, signal_faults
from faultlens.features.cutting import FEWEST_SAMPLES
from faultlens.features.descriptors import DESCRIPTORS, descriptors
from faultlens.parallel import parallel_map
from faultlens.parameters import require_positive
from faultlens.signals.measurement import Measurement
from faultlens.signals.recording import Channel, Kind, Recording
from faultlens.signals.windows import Windows

# The keys in the `attrs` of a table of features that `FaultClassifier` reads.
RECIPE, UNFIT = "faultlens.recipe", "faultlens.unfit"
# Starting workers takes longer than measuring this many signals.
MOST_WITHOUT_WORKERS = 100


class FeatureExtractor(TransformerMixin, BaseEstimator):
    """Turns raw signals into features: one row for each signal, with the mean over its windows.

    The input is signals x samples, or signals x channels x samples. The output is a data frame.

    Parameters
    ----------
    rate_hz
        The sampling rate.
    rpm
        The shaft speed of all signals. If it differs between them, give `rpm` to `fit` and `transform`.
    bearing
        A designation such as `"6205"`, or `"sleeve"`, or its `BearingOrders`.
    supply_hz
        The supply frequency, for current signals.
    channels
        The name of each channel: `vibration`, `current` or `speed`. A phase may follow: `current_a`.
    families
        The feature families to compute. By default, all that the other parameters allow.
    window_revolutions, window_s
        The length of a window: in revolutions, or in seconds if there is no speed.

    Attributes
    ----------
    recipe_ : FeatureRecipe or None
        How the signals become features. Its `describe()` says what each one means, and its `left_out` why
        a family is missing. Signals of under 16 samples have none, and give only the descriptors.

    Examples
    --------
    >>> signals = np.random.default_rng(0).normal(size=(3, 4000))
    >>> features = FeatureExtractor(rate_hz=4000, families=["descriptors"]).fit_transform(signals)
    >>> features["vibration_std"].round(1).tolist()
    [1.0, 1.0, 1.0]
    """

    __metadata_request__fit: ClassVar = {"rpm": True}
    __metadata_request__transform: ClassVar = {"rpm": True}

    def __init__(
        self,
        rate_hz: float,
        *,
        rpm: float | None = None,
        bearing: str | BearingOrders | None = None,
        supply_hz: float | None = None,
        channels: Sequence[str] = ("vibration",),
        families: Sequence[str] | None = None,
        window_revolutions: float = 30.0,
        window_s: float = 1.0,
    ) -> None:
        self.rate_hz = rate_hz
        self.rpm = rpm
        self.bearing = bearing
        self.supply_hz = supply_hz
        self.channels = channels
        self.families = families
        self.window_revolutions = window_revolutions
        self.window_s = window_s

    def fit(self, X: ArrayLike, y: object = None, rpm: ArrayLike | None = None) -> Self:
        """Plans the windows and the families. It learns nothing from the values of the samples."""
        recordings = self._recordings(X, rpm, reset=True)
        families: dict[str, Any] = {} if self.families is None else {"families": _listed(self.families)}
        settings = FeatureSettings(self.window_revolutions, self.window_s, **families)
        self.recipe_: FeatureRecipe | None = None
        if (length := len(recordings[0].channels[0].samples)) >= FEWEST_SAMPLES:
            self.recipe_ = plan_recipe(map(outline, recordings), settings)
        else:
            message = (
                f"Signals of {length} samples give only the descriptors. Each row must be one whole signal."
            )
            warnings.warn(message, stacklevel=2)
        return self

    def transform(self, X: ArrayLike, rpm: ArrayLike | None = None) -> pd.DataFrame:
        """The features of each signal. `rpm` has the speed of each, if it is not the same for all."""
        check_is_fitted(self)
        recordings = self._recordings(X, rpm, reset=False)
        each = parallel_map if len(recordings) > MOST_WITHOUT_WORKERS else map
        results = list(each(partial(_features, self.recipe_), recordings))
        index = X.index if isinstance(X, pd.DataFrame) else None
        table = pd.DataFrame(np.array([row for row, _ in results]), index, self.get_feature_names_out())
        # These tell a classifier which features hold on another machine, and which signals were unfit.
        table.attrs[RECIPE] = self.recipe_ and self.recipe_.to_dict()
        table.attrs[UNFIT] = {fingerprint(row): faults for row, faults in results if faults}
        return table

    def fit_transform(self, X: ArrayLike, y: object = None, rpm: ArrayLike | None = None) -> pd.DataFrame:
        """`fit` and then `transform`, with the same speeds."""
        return self.fit(X, y, rpm).transform(X, rpm)

    def get_feature_names_out(self, input_features: object = None) -> np.ndarray:
        """The names of the columns that `transform` gives."""
        check_is_fitted(self)
        plain = [f"{channel}_{name}" for channel in _listed(self.channels) for name in DESCRIPTORS]
        return np.array(list(self.recipe_.describe()) if self.recipe_ else plain, dtype=object)

    def _recordings(self, X: ArrayLike, rpm: ArrayLike | None, reset: bool) -> list[Recording]:
        signals = validate_data(self, X, dtype=np.float64, allow_nd=True, reset=reset)
        signals, names = signals[:, None] if signals.ndim == 2 else signals, _listed(self.channels)
        if signals.ndim != 3 or signals.shape[1] != len(names):
            remedy = "Give signals x channels x samples, and a name for each channel"
            raise refusal(f"An array of shape {signals.shape} does not fit {names}", remedy, field="channels")
        sensors: list[tuple[Any, ...]] = [name.partition("_")[::2] for name in names]
        if len(set(names)) < len(names) or any(kind not in get_args(Kind) for kind, _ in sensors):
            remedy = f"Start each with one of {', '.join(get_args(Kind))}, as in vibration_x"
            raise refusal("The channels need different names that tell their kind", remedy, field="channels")

        require_positive(rate_hz=self.rate_hz)
        if self.supply_hz is not None:
            require_positive(supply_hz=self.supply_hz)
        speeds = [self.rpm] * len(signals) if rpm is None else np.ravel(rpm).tolist()
        if len(speeds) != len(signals):
            raise refusal(f"There are {len(speeds)} speeds for {len(signals)} signals", field="rpm")
        for speed in set(speeds) - {None}:
            require_positive(rpm=speed)
        bearing = self.bearing
        if bearing is not None and not isinstance(bearing, BearingOrders):
            bearing = None if is_sleeve(str(bearing)) else bearing_orders(str(bearing))

        def channels(samples: np.ndarray) -> tuple[Channel, ...]:
            pairs = zip(samples, sensors, strict=True)
            return tuple(Channel(each, self.rate_hz, kind, phase or None) for each, (kind, phase) in pairs)

        return [
            Recording(channels(samples), speed, bearing, self.supply_hz)
            for samples, speed in zip(signals, speeds, strict=True)
        ]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.transformer_tags.preserves_dtype = []
        return tags


def fingerprint(row: np.ndarray) -> str:
    """Finds a row again after the table was cut into folds or sorted."""
    return np.ascontiguousarray(row, dtype=float).tobytes().hex()


def _listed(names: Sequence[str]) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


def _features(recipe: FeatureRecipe | None, recording: Recording) -> tuple[np.ndarray, list[str]]:
    """The mean of each feature, and why the signal is unfit."""
    if recipe is None:
        windows = (Windows(each.samples[None], each.rate_hz, frame=1) for each in recording.channels)
        return np.concatenate([value for each in windows for value in descriptors(each).values()]), []
    measurement = Measurement.of(recording)
    return extract(measurement, recipe).to_numpy().mean(axis=0), signal_faults(measurement, recipe)
