"""When to stop trying new starts, in a search that has local optima."""

import numpy as np
from numpy.typing import ArrayLike

SAME = 1e-8  # optima whose values are this close count as one
DIFFERENT = 100 * SAME  # further apart than this, they are surely two, however roughly found


def starts_needed(values: ArrayLike, unseen: float) -> int:
    """How many starts it takes, at least, before a further one is unlikely to end anywhere new.

    If n random starts have ended at w different optima, about w(w + 1)/(n(n − 1)) of all starts
    lead to one that has not been seen (Boender and Rinnooy Kan, 1987).

    >>> starts_needed([0.5] * 30, unseen=0.01), starts_needed([0.5, 0.6, 0.7] * 10, 0.01)
    (15, 36)
    """
    w = 1 + np.sum(np.diff(np.sort(values)) > DIFFERENT)
    return int(0.5 + np.sqrt(0.25 + w * (w + 1) / unseen)) + 1  # that share, solved for n


def first_best(values: ArrayLike) -> int:
    """The earliest start that reached the lowest value, so that rounding never picks the winner."""
    values = np.asarray(values)
    return int(np.argmax(values <= values.min() + SAME))
