"""Exact Shapley values beside shap's KernelExplainer on the same k-NN: 9 features, 50 background rows."""

from collections.abc import Iterator

import numpy as np
import shap
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.measure import Result, best_times
from faultlens.models import fit_knn, shapley_values
from faultlens.models.neighbours import PRIOR_VOTES

CLASSES, K = 4, 5


def results() -> Iterator[Result]:
    random = np.random.default_rng(0)
    y = np.arange(328) % CLASSES  # the bearing paper's training set has 327 rows
    X = random.normal(size=(CLASSES, 9))[y] + random.normal(size=(len(y), 9))
    rows, background = random.normal(size=(10, 9)), X[:50]
    ours = fit_knn(X, y, CLASSES, K)
    explainer = shap.KernelExplainer(KNeighborsClassifier(K).fit(X, y).predict_proba, background)

    def theirs() -> np.ndarray:
        return explainer.shap_values(rows, l1_reg=False, silent=True) * K / (K + PRIOR_VOTES)

    gap = np.abs(shapley_values(ours, rows, background) - theirs()).max()
    our_s, their_s = best_times(lambda: shapley_values(ours, rows, background), theirs)
    measured = f"{their_s / our_s:.1f}x ({our_s / len(rows) * 1000:.1f} ms a row; equal to {gap:.0e})"
    yield Result(
        "Shapley values, 9 features, beside KernelExplainer",
        "15x",
        measured,
        their_s >= 15 * our_s and gap < 1e-6,
    )
