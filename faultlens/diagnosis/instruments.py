"""No verdict may rest on a difference in level that an instrument's error could make.

Long windows give a mean that repeats to 0.1%. But the next sensor, or the same one on another day, reads
differently by more than that.
"""

from collections.abc import Callable, Iterator

import numpy as np

# The accuracy class of a good current probe or speed output. Accelerometers are worse.
ERROR = 0.01
# An error below this share of a class's own spread is lost in it.
NEGLIGIBLE = 0.25


def misread_guesses(
    predict: Callable[[np.ndarray], np.ndarray], X: np.ndarray, errors: np.ndarray, guesses: np.ndarray
) -> Iterator[np.ndarray]:
    """The rows' best guesses with each level misread alone, and then with all misread in the worst way."""
    each, worst = np.arange(len(X)), X.copy()
    for shift in np.diag(errors)[errors > 0]:
        up, down = predict(X + shift), predict(X - shift)
        yield from (up.argmax(axis=1), down.argmax(axis=1))
        worst += np.sign(down[each, guesses] - up[each, guesses])[:, None] * shift
    if np.count_nonzero(errors) > 1:
        yield predict(worst).argmax(axis=1)
