from itertools import permutations
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import multivariate_t
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier

from faultlens.models import fit_discriminant, fit_knn, fit_logistic, shapley_values
from faultlens.models.discriminant import TAILS, class_clouds
from faultlens.scores import balanced_mean, log_likelihood
from faultlens.training.forward import forward_order

FITS = [fit_logistic, fit_discriminant, fit_knn]


def clouds(n_features=4, n_rows=90, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(n_rows) % 3
    return random.normal(size=(3, n_features))[y] + random.normal(size=(n_rows, n_features)), y


def test_logistic_regression_equals_scikit_learns():
    X, y = clouds()
    reference = OneVsRestClassifier(LogisticRegression(tol=1e-10)).fit(X[:70], y[:70])
    ours = fit_logistic(X[:70], y[:70], 3, balanced=False)
    np.testing.assert_allclose(ours.probabilities(X), reference.predict_proba(X), atol=1e-4)


def test_the_discriminant_weighs_student_densities():
    X, y = clouds()
    means, covariances, _ = class_clouds(X, y, 3)
    densities = np.transpose(
        [multivariate_t(*each, df=TAILS).pdf(X) for each in zip(means, covariances, strict=True)]
    )
    np.testing.assert_allclose(
        fit_discriminant(X, y, 3).probabilities(X), densities / densities.sum(1)[:, None]
    )


def test_neighbours_vote_as_scikit_learns():
    (X, y), (new, _) = clouds(), clouds(seed=1)
    shares = KNeighborsClassifier(5).fit(X, y).predict_proba(new)
    np.testing.assert_allclose(fit_knn(X, y, 3, k=5).probabilities(new), (5 * shares + 0.5 / 3) / 5.5)


def test_identical_rows_all_vote_whatever_their_order():
    X, y = np.array([[0.0]] * 12 + [[5.0]] * 8), np.array([0] * 2 + [1] * 10 + [0] * 8)
    for rows in (slice(None), slice(None, None, -1)):
        assert fit_knn(X[rows], y[rows], 2, k=1).probabilities(X[:1]).argmax() == 1


def test_the_search_for_k_takes_more_neighbours_when_labels_are_noisy():
    X, y = clouds(n_rows=300)
    assert fit_knn(X + 30 * y[:, None], y, 3).k == 1
    assert fit_knn(X, y, 3).k in range(3, 18, 2)


@pytest.mark.parametrize("fit", FITS)
def test_a_class_without_rows_and_a_constant_column_do_no_harm(fit):
    X, y = clouds()
    X = np.column_stack([X + 20 * y[:, None], np.zeros(len(y))]) / 10
    probabilities = fit(X[y != 1], y[y != 1], 3).probabilities(X[y != 1])
    assert (probabilities.argmax(axis=1) == y[y != 1]).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.parametrize("fit", FITS)
def test_shapley_values_are_the_mean_gain_over_all_orders(fit):
    (X, y), row = clouds(), np.array([0.3, -1, 2, 0.1])
    classifier, background = fit(X, y, 3), X[:7]
    expected = np.zeros((4, 3))
    for order in permutations(range(4)):
        mixed = background.copy()
        for feature in order:
            before = classifier.probabilities(mixed).mean(axis=0)
            mixed[:, feature] = row[feature]
            expected[feature] += (classifier.probabilities(mixed).mean(axis=0) - before) / 24
    np.testing.assert_allclose(shapley_values(classifier, row[None], background)[0], expected, atol=1e-12)


@pytest.mark.parametrize(
    ("n_features", "decimals"), [(1, 9), (5, 0), (13, 9)], ids=["one", "ties", "sampled"]
)
def test_shapley_values_add_up_to_the_prediction(n_features, decimals):
    X, y = clouds(n_features)
    X = X.round(decimals)
    classifier, background = fit_knn(X, y, 3, k=5), X[10:14]
    values = shapley_values(classifier, X[:2], background)
    gains = classifier.probabilities(X[:2]) - classifier.probabilities(background).mean(axis=0)
    np.testing.assert_allclose(values.sum(axis=1), gains, atol=1e-9)
    np.testing.assert_array_equal(values, shapley_values(classifier, X[:2], background))


@pytest.mark.parametrize("n_features", [3, 6, 8])
def test_the_fast_search_for_neighbours_equals_a_prediction_for_each_coalition(n_features):
    X, y = clouds(n_features)
    classifier = fit_knn(X, y, 3, k=5)
    plain = SimpleNamespace(probabilities=classifier.probabilities)
    fast, slow = (shapley_values(each, X[:2] + 0.1, X[2:9]) for each in (classifier, plain))
    np.testing.assert_allclose(fast, slow, atol=1e-12)


def test_sampled_shapley_values_are_near_the_exact_ones(monkeypatch):
    X, y = clouds(8)
    classifier = fit_discriminant(X, y, 3)
    exact = shapley_values(classifier, X[:5], X[5:20])
    monkeypatch.setattr("faultlens.models.shapley.MOST_EXACT_FEATURES", 7)
    assert 0 < np.abs(shapley_values(classifier, X[:5], X[5:20]) - exact).max() < 0.015


def test_forward_selection_equals_refitting_at_every_step():
    X, y = clouds(n_features=7)
    halves = np.arange(45), np.arange(45, 90)

    def merit(columns):
        chances = np.empty(90)
        for train, test in (halves, halves[::-1]):
            fitted = fit_discriminant(X[train][:, columns], y[train], 3)
            chances[test] = fitted.probabilities(X[test][:, columns])[np.arange(45), y[test]]
        return balanced_mean(log_likelihood(chances), y)

    expected = []
    for _ in range(5):
        expected.append(max(set(range(7)) - set(expected), key=lambda column: merit([*expected, column])))
    assert forward_order(X, y, 3, [halves, halves[::-1]], 5) == expected
