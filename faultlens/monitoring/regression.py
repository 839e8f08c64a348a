"""What each indicator should read at an operating condition: a Gaussian process over speed and load.

It is sure where it has recordings, whether these lie at a few set points or all over a range, and unsure
elsewhere. All conditions tell it the scatter, so each needs only a few recordings of its own.
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from faultlens.monitoring.limits import FALSE_EXCEEDANCE, NEAR

# Recordings in a row share their weather and temperature, so a short baseline understates the scatter.
# It is taken to be at least this, over the root of their number.
UNSEEN_SCATTER_DB = 1.0
# No sensor repeats better than 1%, the first of these.
SCATTERS_DB = np.geomspace(0.1, 30, 60)

# The prior. A level may follow the square of the speed, which is 17 dB per unit of its logarithm, and
# resonances bend that line by a few decibels over a fifth of the speed. A share of the load counts alike.
OFFSET_DB = 30.0
SLOPE_DB = 17.0
BEND_DB = 3.0
BEND_WIDTH = 0.2


@dataclass(frozen=True, eq=False)
class Expectation:
    """Per indicator. `doubt_db` is the error of `mean_db`; a healthy reading stays within `margin_db`."""

    mean_db: np.ndarray
    doubt_db: np.ndarray
    scatter_db: np.ndarray
    margin_db: np.ndarray
    neighbours: int


class Regression:
    """`places` has a row of coordinates per recording, and `values_db` a row of indicators."""

    def __init__(self, places: np.ndarray, values_db: np.ndarray) -> None:
        self._centre, self._offset_db = places.mean(axis=0), values_db.mean(axis=0)
        self._places = places - self._centre
        variances, self._axes = np.linalg.eigh(_covariance(self._places, self._places))
        rotated = self._axes.T @ (values_db - self._offset_db)

        # Each indicator gets the scatter under which its values are likeliest.
        totals = variances + SCATTERS_DB[:, None] ** 2
        best = (np.log(totals).sum(axis=1, keepdims=True) + (1 / totals) @ rotated**2).argmin(axis=0)
        self._scatter_db, self._precisions = SCATTERS_DB[best], 1 / totals[best].T
        self._weights = rotated * self._precisions

        # Each recording against what the others predict for it, in decibels and in standard deviations.
        sharpness = self._axes**2 @ self._precisions
        self.residuals_db = self._axes @ self._weights / sharpness
        self.surprises = self.residuals_db * np.sqrt(sharpness)

        # The wider of two allowances: for a scatter known from few recordings, and for many indicators.
        # Both at once would miss a rise of six standard deviations, and persistence makes up for it.
        freedom = np.maximum(self._scatter_db**2 * self._precisions.sum(axis=0), 1)
        self._z = special.ndtri(1 - FALSE_EXCEEDANCE / values_db.shape[1])
        self._t = np.maximum(special.stdtrit(freedom, 1 - FALSE_EXCEEDANCE), self._z)

    def expect(self, place: np.ndarray) -> Expectation:
        place = (place - self._centre)[None]
        links = _covariance(place, self._places)[0] @ self._axes
        doubt_db = np.sqrt(np.maximum(_covariance(place, place)[0, 0] - links**2 @ self._precisions, 0))
        near = are_near(self._places, place)
        neighbours = max(int(near.sum()), 1)
        # Some conditions are less steady than the others.
        unsteadiness = np.sqrt(np.maximum((self.surprises[near] ** 2).sum(axis=0) / neighbours, 1))
        margin_db = np.maximum(
            self._t * unsteadiness * np.hypot(doubt_db, self._scatter_db),
            self._z * UNSEEN_SCATTER_DB / np.sqrt(neighbours),
        )
        mean_db = self._offset_db + links @ self._weights
        return Expectation(mean_db, doubt_db, self._scatter_db, margin_db, int(near.sum()))


def are_near(places: np.ndarray, place: np.ndarray) -> np.ndarray:
    return np.abs(places - place).max(axis=-1) <= NEAR


def _covariance(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """A constant, a slope, and Matérn's kernel of order 3/2."""
    reach = np.sqrt(3) * np.linalg.norm(left[:, None] - right[None], axis=-1) / BEND_WIDTH
    return OFFSET_DB**2 + SLOPE_DB**2 * left @ right.T + BEND_DB**2 * (1 + reach) * np.exp(-reach)
