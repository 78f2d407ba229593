"""The safeguards around a rotation: where to start, when to stop, and when to start again.

A criterion can have several optima. The less clear the structure is, the more starts are tried.
The columns of U are the new axes, as unit vectors.
"""

from functools import partial
from math import ceil

import numpy as np

from fa_teach.algebra.multistart import SAME, first_best, starts_needed
from fa_teach.language import tr
from fa_teach.rotation import criteria, orthogonal
from fa_teach.rotation.descent import Criterion, descend
from fa_teach.rotation.proof import proved_best
from fa_teach.validation.arguments import Array
from fa_teach.validation.errors import InputError

SETTLED = 1e-7  # a sweep that moves no loading so far leaves less than that still to go
ROUGH, FINE = 1e-5, 1e-8  # the gradient at which starts are compared, and at which the best stops

# How clear a structure is: the share of its communality that a variable has on its main factor, on
# average. In 13,000 simulated rotations, the sweeps from one start missed the best optimum six
# times, and never with a share above 0.82.
BEYOND_DOUBT = 0.9  # the sweeps need no other start, and no proof
CLEAR = 0.75  # a few starts are enough, if they agree
PROMISING = 0.6  # on axes through the markers. Below this, a few starts are not worth trying
FEW = 4
OWN_VARIABLES = 3  # a factor needs three variables to be identified
OWN_SHARE = 0.3  # of a variable's communality, for it to count among those

# These set the effort. benchmarks/numerics_optima.py counts the optima that it misses.
BATCH = 32  # random starts that descend together
MAX_BATCHES = 16
MAX_WORK = 2_000_000  # batches × pm², so that a large problem gets fewer batches
UNSEEN = 0.003  # the largest share of starts that may lead to an optimum not yet seen


def swept_axes(A: Array, gamma: float, normalize: bool) -> Array:
    """The best orthogonal axes, by lesson 07's sweeps.

    Unless their peak is surely the highest, other starts go to `descend`, which takes them all at
    once. For 32 starts of 25 variables and 8 or 12 factors, that is 20 times as fast as sweeping
    from each.
    """
    criterion = partial(criteria.orthomax, gamma=gamma)
    U, settled = _sweep(A, _nearest_turn(marker_axes(A)), gamma, normalize)
    if len(U) == 2:  # in one plane, the best angle is exact
        return U
    if not settled:
        [U], _, [settled] = descend(A, criterion, U[None], oblique=False, tol=FINE)
    if settled and (clarity(A @ U) > BEYOND_DOUBT or proved_best(A @ U, gamma)):
        return U
    rival = best_axes(A, criterion, oblique=False)
    (ours, theirs), _ = criterion(A @ np.array([U, rival]))
    if settled and ours < theirs + SAME:
        return U
    return _sweep(A, rival, gamma, normalize)[0]


def _sweep(A: Array, start: Array, gamma: float, normalize: bool) -> tuple[Array, bool]:
    """The axes that the sweeps reach from a start, and whether they have settled there."""
    rotated, allowed = A @ start, 1.0
    while True:
        before = rotated
        rotated = orthogonal.varimax(before, 1, gamma, normalize)
        move = float(abs(rotated - before).max())
        if not SETTLED < move < allowed:
            return _nearest_turn(A.T @ rotated), move <= SETTLED  # the turn from A (Procrustes)
        allowed /= 2  # sweeps that do not halve their moves would take dozens to settle


def quartimin_axes(A: Array) -> Array:
    """Of the oblique criteria, only this has so few optima that a few starts may be enough."""
    if clarity(A @ np.linalg.pinv(marker_axes(A).T)) > PROMISING:
        [agreed] = clear_axes(A[None], criteria.oblimin, oblique=True)
        if agreed is not None:
            return agreed
    return best_axes(A, criteria.oblimin, oblique=True)


def clear_axes(stack: Array, criterion: Criterion, oblique: bool) -> list[Array | None]:
    """For each A in a stack, the clear structure on which a few starts agree, or else None."""
    n, _, m = stack.shape
    starts = _random_turns(np.random.default_rng(0), FEW, m)
    starts[0] = np.eye(m)
    each_A, each_start = stack.repeat(FEW, axis=0), np.tile(starts, (n, 1, 1))
    each_tol = np.tile([FINE] + [ROUGH] * (FEW - 1), n)  # the others need only agree with the first
    ends, values, settled = descend(each_A, criterion, each_start, oblique, each_tol)
    agreed = settled.reshape(n, FEW).all(axis=1) & (np.ptp(values.reshape(n, FEW), axis=1) < SAME)
    return [
        U if same and clarity(A @ np.linalg.inv(U.T)) > CLEAR else None
        for A, U, same in zip(stack, ends[::FEW], agreed, strict=True)
    ]


def best_axes(A: Array, criterion: Criterion, oblique: bool) -> Array:
    """The axes at the lowest minimum found, starting from A as it is and from random turns."""
    p, m = A.shape
    generator = np.random.default_rng(0)
    ends, values = np.empty((0, m, m)), np.empty(0)
    batches, left = 1, min(max(MAX_WORK // (p * m * m), 1), MAX_BATCHES)
    while batches > 0:
        starts = _random_turns(generator, batches * BATCH, m)
        if not len(values):
            starts[0] = np.eye(m)
        U, value, settled = descend(A, criterion, starts, oblique, ROUGH)
        ends, values = np.concatenate([ends, U[settled]]), np.append(values, value[settled])
        if not len(values):
            raise InputError(
                tr(
                    "The rotation did not settle from any start. If it is oblique, the factors "
                    "are collapsing into one another: lower delta, or fit fewer factors."
                )
            )
        left -= batches  # then take together all the batches that will surely be needed
        batches = min(left, ceil((starts_needed(values, UNSEEN) - len(values)) / BATCH))
    [U], _, _ = descend(A, criterion, ends[[first_best(values)]], oblique, FINE)
    return U


def marker_axes(A: Array) -> Array:
    """A start: axes through m variables that point in very different directions."""
    rest, markers = A, []
    for _ in range(A.shape[1]):
        squares = np.vecdot(rest, rest)
        i = squares.argmax()  # the variable of which the markers so far explain least
        markers.append(i)
        rest = rest - np.outer(rest @ rest[i], rest[i]) / (squares[i] or 1)
    return orthogonal.unit_rows(A[markers]).T


def clarity(P: Array) -> float:
    """The mean share that a variable has on its main factor, or 0 if a factor has too few."""
    shares = orthogonal.unit_rows(P) ** 2
    if (shares > OWN_SHARE).sum(axis=0).min() < OWN_VARIABLES:
        return 0.0
    return float(shares.max(axis=1).mean())


def _random_turns(generator: np.random.Generator, n: int, m: int) -> Array:
    return np.linalg.qr(generator.standard_normal((n, m, m)))[0]


def _nearest_turn(M: Array) -> Array:
    """The orthogonal matrix closest to M."""
    left, _, right = np.linalg.svd(M)
    return left @ right
