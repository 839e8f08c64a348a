"""A few weighted rows that stand for all the data when a prediction is explained."""

import numpy as np

from faultlens.models.shapley import Classifier

PROBES = 96


def representative_rows(
    classifier: Classifier, X: np.ndarray, weights: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """At most `most` rows of `X`, and weights with which they give nearly the Shapley values of all rows.

    Those values are made of mean predictions, with some features taken from one row and the others from the
    background. So rows are picked, one by one, until they give the same means for many such mixtures.
    """
    from scipy.optimize import nnls

    random = np.random.default_rng(0)
    probes = X[random.choice(len(X), PROBES, p=weights)]
    # Any number of features is as likely as another, as in the Shapley value. Never all: that says nothing.
    sizes = np.arange(PROBES) % X.shape[1]
    present = random.random(probes.shape).argsort(axis=1) < sizes[:, None]
    mixed = np.where(present, probes, X[:, None]).reshape(-1, X.shape[1])
    predictions = classifier.probabilities(mixed).reshape(len(X), -1)
    gaps = predictions - weights @ predictions

    # The last equation makes the weights add up to 1.
    system = np.vstack([gaps.T, np.full(len(X), np.sqrt(gaps.shape[1]))])
    wanted = np.append(np.zeros(gaps.shape[1]), system[-1, 0])
    lengths = np.linalg.norm(system, axis=0)
    chosen, shares, left = np.empty(0, dtype=int), np.empty(0), wanted
    for _ in range(3 * most):
        trial = np.union1d(chosen, (left @ system / lengths).argmax())
        if len(trial) > most or len(trial) == len(chosen):
            break
        shares = nnls(system[:, trial], wanted)[0]
        chosen, shares = trial[shares > 0], shares[shares > 0]
        left = wanted - system[:, chosen] @ shares
    return X[chosen], shares / shares.sum()
