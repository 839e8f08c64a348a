"""No verdict may rest on a difference in level that an instrument's error could make.

Long windows give a mean that repeats to 0.1%. But the next sensor, or the same one on another day, reads
differently by more than that.
"""

from collections.abc import Callable

import numpy as np

# The accuracy class of a good current probe or speed output. Accelerometers are worse.
ERROR = 0.01
# An error below this share of a class's own spread is lost in it.
NEGLIGIBLE = 0.25


def misread_guesses(
    predict: Callable[[np.ndarray], np.ndarray], X: np.ndarray, errors: np.ndarray, guesses: np.ndarray
) -> np.ndarray:
    """Rows x misreadings: the best guess with each level misread alone, and with all in the worst way."""
    shifts = np.diag(errors)[errors > 0]
    misread = X[:, None] + np.vstack([shifts, -shifts])
    probabilities = predict(misread.reshape(-1, len(errors))).reshape(*misread.shape[:2], -1)
    if len(shifts) == 1:
        return probabilities.argmax(axis=2)
    own = probabilities[np.arange(len(X)), :, guesses]
    worst = X + np.sign(own[:, len(shifts) :] - own[:, : len(shifts)]) @ shifts
    return np.column_stack([probabilities.argmax(axis=2), predict(worst).argmax(axis=1)])
