"""Why a judgement is no verdict."""

from typing import TYPE_CHECKING

import numpy as np

from faultlens.diagnosis import wording
from faultlens.diagnosis.judgement import Judgement

if TYPE_CHECKING:
    from faultlens.diagnosis.model import Model


def reasons(
    model: "Model", judgement: Judgement, index: int, values: np.ndarray, columns: tuple[int, ...]
) -> list[str]:
    """`values` are the windows of the recording at `index`, in the watched features' own units."""
    found = []
    if (strangeness := judgement.strangeness[index]) > 1:
        label, related = judgement.labels[index], model._n_related(columns)
        typical = np.median(values[:, :related], axis=0)
        places = model.novelty.furthest_out(
            model._standardised(typical, columns[:related]), columns[:related], label
        )
        found.append(_unfamiliar(model, label, strangeness, {columns[at]: typical[at] for at in places}))
    elif (strangeness := judgement.health_strangeness[index]) > 1 and model.healthy_label is not None:
        (novelty, factors), typical = model._health, np.median(values, axis=0)
        places = novelty.furthest_out(
            model._standardised(typical, columns) * factors[list(columns)], columns, 0
        )
        furthest = {columns[at]: typical[at] for at in places}
        found.append(_unfamiliar(model, model.healthy_label, strangeness, furthest))

    probabilities = dict(zip(model.classes, judgement.probabilities[index].tolist(), strict=True))
    best, rival = sorted(probabilities, key=lambda name: -probabilities[name])[:2]
    if judgement.looks_healthy[index]:
        found.append(wording.looks_healthy(best, model.healthy))
    if judgement.unproven[index]:
        found.append(wording.unproven(best))
    if not judgement.steady[index]:
        found.append(wording.unsteady(best, model.levels))
    if not judgement.sure[index]:
        is_ahead = model.confidence.suffices(judgement.probabilities[[index]])[0]
        rival = model.healthy if is_ahead and model.healthy and best != model.healthy else rival
        found.append(wording.unsure(best, rival, probabilities))
    return found


def _unfamiliar(model: "Model", label: int, strangeness: float, furthest: dict[int, float]) -> str:
    known = model.novelty.rows[model.novelty.labels == label] * model.scale + model.centre
    culprits = [
        (model.watched[at], value, known[:, at].min(), known[:, at].max()) for at, value in furthest.items()
    ]
    return wording.unfamiliar(model.outcomes.labels[label], strangeness, culprits)
