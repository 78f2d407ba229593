"""Look beyond the first minimum, when there may be a lower one.

A discrepancy has several minima when the last factor could be spent in several ways: on one of
many weak patterns, or on a single variable, which takes a factor for itself by giving up its
specific variance. So the other starts put some variables at the bound.
"""

from collections.abc import Iterator
from math import ceil

import numpy as np

from fa_teach.algebra.multistart import DIFFERENT, SAME, first_best
from fa_teach.extraction.discrepancy import UnweightedLeastSquares
from fa_teach.extraction.estimate import Settings
from fa_teach.extraction.newton import Descent, newton
from fa_teach.validation.arguments import Array

# These are rules of thumb. benchmarks/numerics_optima.py counts the minima that they miss.
CLEAR_GAP = 4  # times the best factor left out: a last factor so strong has no rival
NEAR_BOUND = 0.05  # a variable with so little specific variance may be taking a factor for itself
RIVAL = 1.25  # times the first minimum: another one as low as this suggests that there are more
PROBES = 8  # the starts that look for any sign of another minimum
BATCH = 32  # random starts that descend together
HITS = 64  # once so many starts have reached the best minimum, a better one is unlikely
FEW_VARIABLES = 12  # with so few, it is cheap to try each at the bound without such a sign
MAX_STARTS = 300
MAX_WORK = 600_000  # starts × p², so that a large problem gets fewer starts


def lowest_minimum(F: UnweightedLeastSquares, d: Array, settings: Settings) -> Descent:
    """The best of the descent from d and as many others as the problem calls for."""
    found = newton(F, d[None], settings)
    if found[0].value < SAME or _clear_cut(F, found[0]):
        return found[0]
    affordable = min(MAX_STARTS, MAX_WORK // len(d) ** 2)
    for starts in _starts(F, found):
        left = affordable + 1 - len(found)
        if left <= 0:
            break
        distinct = {round(x.value, 9): x for x in reversed(found)}  # the earliest of each
        found += newton(F, starts[:left], settings, known=list(distinct.values()))
    return _best(found)


def _best(found: list[Descent]) -> Descent:
    return found[first_best([descent.value for descent in found])]


def _clear_cut(F: UnweightedLeastSquares, end: Descent) -> bool:
    """Whether the weakest factor is substantial, and the best one left out is slight beside it."""
    last, left_out = F.strength(end.gamma[F.m - 1 : F.m + 1])
    return left_out < 1 < last and last > CLEAR_GAP * left_out and not _near_bound(F, end)


def _near_bound(F: UnweightedLeastSquares, end: Descent) -> bool:
    return bool(np.min(end.path[-1] / np.diag(F.S)) < NEAR_BOUND)


def _starts(F: UnweightedLeastSquares, found: list[Descent]) -> Iterator[Array]:
    """Batches of starts, for as long as the minima `found` leave a doubt."""
    most = 1 / np.diag(np.linalg.inv(F.S))  # no specific variance can exceed 1 − SMC
    order = np.argsort(most / np.diag(F.S))  # so that the order of the columns makes no difference
    generator, p, first = np.random.default_rng(0), len(most), found[0]

    def random_starts(n: int) -> Array:
        """Each d from 5% to all of its most, with about m/2 variables at the bound."""
        draws = generator.random((n, 2, p))[:, :, np.argsort(order)]
        shares = 0.05 + 0.95 * draws[:, 0]
        at_bound = draws[:, 1] <= F.m / (2 * p)
        return np.where(at_bound, 0, most * shares)

    def each_at_bound(end: Descent) -> Array:
        """Lift every variable off the bound, and put each on it in turn."""
        return np.maximum(end.path[-1], most / 2) * (1 - np.eye(p)[order])

    explored = None
    if p <= FEW_VARIABLES or _near_bound(F, first):
        explored = first
        yield np.vstack([random_starts(PROBES), each_at_bound(first)])
        all_agree = np.ptp([x.value for x in found]) < SAME
        if all_agree and not _near_bound(F, first):  # at the bound, all can miss the best
            return
    else:
        yield random_starts(PROBES)
        if np.ptp([x.value for x in found if x.value < RIVAL * first.value + SAME]) < DIFFERENT:
            return
    while (best := _best(found)).value >= SAME:  # nothing can beat an exact fit
        missing = HITS - sum(x.value < best.value + SAME for x in found)
        if best is not explored:
            explored = best
            yield each_at_bound(best)
        elif missing > 0:
            yield random_starts(BATCH * ceil(missing / BATCH))
        else:
            return
