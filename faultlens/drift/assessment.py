"""The drift check as a whole: new conditions, then data far outside, then subtler shifts."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from faultlens.diagnosis import Model
from faultlens.drift.batches import Batches, place_rows
from faultlens.drift.findings import Counts, Drift, FeatureCheck, Finding, Reason, Status
from faultlens.drift.groups import UNNAMED
from faultlens.drift.labels import class_shares, labels_as_trained, opinions_of
from faultlens.drift.operating import ConditionCheck, check_conditions
from faultlens.drift.outliers import far_outside, far_recordings
from faultlens.drift.settings import DriftSettings
from faultlens.drift.shifts import LARGE, Shift, comparisons
from faultlens.features.info import FeatureInfo
from faultlens.features.quality import LEAST_SHARE_OF_THE_RATE
from faultlens.names import column_spellings
from faultlens.tables import feature_columns


def assess_drift(
    model: Model, reference: pd.DataFrame, new: pd.DataFrame, settings: DriftSettings | None = None
) -> Drift:
    """Check whether new data has moved away from the data that a model was trained on.

    Parameters
    ----------
    model : Model
        The trained model.
    reference : DataFrame
        The labelled feature table that it was trained on.
    new : DataFrame
        A feature table with at least the model's features. It needs no labels. With the columns `asset`,
        `recording`, `rpm` and `load`, as far as training had them, the check is sharper.
    settings : DriftSettings, optional
        How far the data may move.

    Returns
    -------
    Drift
        The status, and the conditions, features and assets behind it.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from faultlens.training import SearchSettings, train
    >>> noise = np.random.default_rng(0).normal
    >>> pumps = pd.DataFrame({"asset": [f"P{row // 3}" for row in range(60)], "hum": noise(size=60)})
    >>> pumps = pumps.assign(label=["healthy"] * 30 + ["worn"] * 30, heat=noise([0] * 30 + [9] * 30))
    >>> model = train(pumps, SearchSettings(rankers=("mrmr",), classifiers=("discriminant",)))
    >>> assess_drift(model, pumps, pumps).status
    'stable'
    >>> drift = assess_drift(model, pumps, pumps.assign(hum=pumps["hum"] + 2))
    >>> drift.status, [feature.name for feature in drift.moved_features]
    ('drift', ['hum'])
    """
    settings = settings or DriftSettings()
    if not len(new):
        return Drift("too_little_data")
    reference = reference.reset_index(drop=True)
    new = new.reset_index(drop=True).rename(columns=column_spellings(new, feature_columns(reference)))
    opinions = opinions_of(model, reference), opinions_of(model, new)
    conditions = check_conditions(reference, new, settings)
    batches = place_rows(model, reference, new, opinions, conditions)
    places, compared = batches.new.places, batches.compared
    recordings, outside = places["recording"], places["outside"].to_numpy()

    far = far_outside(batches, model.watched, settings)
    is_far = recordings.isin(far_recordings(far)).to_numpy()
    features, shown_by = _feature_checks(model, batches, far, settings)
    shifted = any(each.finding == "shifted" for each in features)
    shares = class_shares(model, reference, new, opinions)
    if shares.rows is not None and not shares.is_healthy:
        shown_by["fault_share"] = shares.rows

    status: Status = "too_little_data"
    if outside.any() or far or shifted:
        status = "drift"
    elif compared.sum() >= settings.least_rows and all(_holds(each, settings) for each in features):
        status = "stable"
    counts = Counts(
        noun="recording" if "recording" in new else "row",
        recordings=recordings.nunique(),
        outside=recordings[outside].nunique(),
        compared=recordings[compared].nunique(),
        groups=places["group"][compared].nunique(),
        unfamiliar=recordings[places["strangeness"] > 1].nunique(),
    )
    return Drift(
        status=status,
        conditions=conditions,
        features=features,
        shares=shares,
        counts=counts,
        far=far_recordings(far),
        assets=_assets(batches.new.table, {"far": is_far, "new_condition": outside, **shown_by}),
        unexplained=bool(shifted or (is_far & batches.covered).any()),
        unit=batches.unit,
        notes=list(_notes(model, batches, conditions, counts)),
        batches=batches,
    )


def _holds(feature: FeatureCheck, settings: DriftSettings) -> bool:
    """The model's own features must be shown to hold. Among the many others, one is always in doubt."""
    return (
        feature.finding == "unchanged"
        if feature.used
        else abs(feature.shift or 0) < settings.detectable_shift
    )


def _feature_checks(
    model: Model, batches: Batches, far: dict[str, pd.Series], settings: DriftSettings
) -> tuple[list[FeatureCheck], dict[Reason, np.ndarray]]:
    """Also gives, for each kind of shift, the new rows whose groups show it."""
    described = model.recipe.describe() if model.recipe else {}
    within, beyond = comparisons(batches, settings)
    checks, places = [], batches.new.places
    shown_by: dict[Reason, np.ndarray] = defaultdict(lambda: np.zeros(len(places), bool))
    for name in batches.features:
        about = name, described.get(name, FeatureInfo()), name in model.features
        finding, shift = _finding(within.shift(name), beyond.shift(name), name in far, settings)
        trained = batches.reference.values(name)
        if shift:
            checks.append(
                FeatureCheck(*about, finding, shift.expected, shift.seen, shift.size, shift.p_value)
            )
            if finding in ("shifted", "with_condition", "differs"):
                shown_by[finding] |= places["group"].isin(shift.groups).to_numpy()
        elif finding == "far":
            centre = trained.mean()
            seen = far[name].iloc[(far[name] - centre).abs().argmax()]
            size = (seen - centre) / trained.std() if trained.std() else None
            checks.append(FeatureCheck(*about, finding, centre, seen, size))
        else:
            checks.append(FeatureCheck(*about, finding, trained.mean(), np.nanmean(batches.new.values(name))))
    checks.sort(
        key=lambda each: (not each.movement, each.finding != "differs", not each.used, -abs(each.shift or 0))
    )
    return checks, dict(shown_by)


def _finding(
    within: Shift | None, beyond: Shift | None, is_far: bool, settings: DriftSettings
) -> tuple[Finding, Shift | None]:
    """From the shifts at trained conditions and beyond them. Also gives the one that decided."""
    if within and within.p_value < settings.false_alarm_rate:
        return "shifted", within
    if beyond and beyond.p_value < settings.false_alarm_rate:
        return "with_condition", beyond
    if is_far:
        return "far", None
    if not (shift := beyond or within):
        return "not_compared", None
    if abs(shift.size) >= max(LARGE, settings.detectable_shift):
        return "differs", shift
    return "unchanged" if abs(shift.size) + shift.margin < settings.detectable_shift else "unsure", shift


def _assets(new: pd.DataFrame, shown_by: dict[Reason, np.ndarray]) -> dict[Reason, list[str]]:
    if "asset" not in new:
        return {}
    named = {reason: new["asset"][rows].dropna().unique() for reason, rows in shown_by.items()}
    return {reason: sorted(map(str, assets)) for reason, assets in named.items() if len(assets)}


def _notes(model: Model, batches: Batches, conditions: list[ConditionCheck], counts: Counts) -> Iterator[str]:
    """What the check could not look at, and why."""
    reference, new, unit = batches.reference.table, batches.new.table, batches.unit
    for condition in conditions:
        if not condition.seen:
            yield (
                f"The new data does not state the {condition.word}. "
                f"Each {counts.noun} was compared with the trained {condition.word} that it is most like."
            )
    if left := counts.recordings - counts.outside - counts.compared:
        yield (
            f"For {left} of {counts.phrase}, training has nothing of the same class at the same stated "
            "condition, so only values far outside would show."
        )
    if batches.new.places["group"].str.startswith(UNNAMED).any():
        yield f"Data that names no {unit} counts as one {unit} for each class. Name it for a sharper check."
    if missing := len(feature_columns(reference)) - len(batches.features):
        yield f"The new data lacks {missing} of the training features, so those were not checked."
    if partial := [name for name in batches.features if new[name].hasnans]:
        measured = batches.new.places["recording"][new[partial[0]].notna()].nunique()
        yield (
            f"{len(partial)} features, which the champion does not use, were checked in "
            f"{measured} of {counts.phrase}."
        )
    if unknown := sorted(
        set(labels_as_trained(model, new).dropna()) - {*model.outcomes.labels, *model.classes}
    ):
        yield f"The model was never trained on the label {', '.join(unknown)}, and cannot give it."
    if "sample_rate_hz" in new and "sample_rate_hz" in reference:
        slowest, trained = new["sample_rate_hz"].min(), reference["sample_rate_hz"].min()
        if slowest < LEAST_SHARE_OF_THE_RATE * trained:
            yield f"Some is sampled at {slowest:g} Hz, below training's {trained:g} Hz, which moves features."
