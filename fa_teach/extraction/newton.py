"""Newton's method for the specific variances, kept between their bounds.

All the starts descend together, because numpy works through a stack of matrices far faster than
Python through a loop.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fa_teach.algebra.matrices import eigenvalues_exceed
from fa_teach.extraction.discrepancy import Point, UnweightedLeastSquares
from fa_teach.extraction.estimate import TIGHT, Settings
from fa_teach.validation.arguments import Array

MAX_STEPS = 300  # a descent needs tens, so one that takes this many will not end
SCORING_STEPS = 5  # from a start that may be far from any minimum
NEAR = 0.02  # this close to a known minimum, as a share of each variance, a descent will end there
AT_BOUND = 1.01  # times the bound: a variance so close is held there, if it would fall
FLAT = 1e-10  # the least curvature that a step assumes, so that it stays finite


class Descent(NamedTuple):
    """The d at the start and after each step, and the value of F at the last of them."""

    path: list[Array]
    value: float
    converged: bool
    gamma: Array  # the eigenvalues at the last d


def newton(
    F: UnweightedLeastSquares, starts: Array, settings: Settings, known: Sequence[Descent] = ()
) -> list[Descent]:
    """Descend from each start to a minimum of F.

    If some minima are `known`, these are further starts, which may lie anywhere. They begin with
    scoring steps, and one that is about to land near a known minimum returns that descent.
    """
    high = np.diag(F.S)
    low, n = settings.lower * high, len(starts)
    d, step, value = np.array(starts), np.zeros_like(starts), np.full(n, np.inf)
    gamma = np.empty_like(d)
    paths: list[list[Array]] = [[] for _ in starts]
    steps_left = np.full(n, min(settings.max_iter, MAX_STEPS) + 1)
    converged = np.zeros(n, dtype=bool)
    joins = np.full(n, -1)  # the known descent that each start has joined, or −1
    for attempt in range(10 * MAX_STEPS):  # a step may have to be halved several times
        i = np.flatnonzero(~converged & (joins < 0) & (steps_left > 0))  # the starts still moving
        if not len(i):
            break
        at = F.at((d[i] + step[i]).clip(low, high))
        noise = 1e-14 + 1e-15 * abs(at.gamma).max(axis=1)  # the rounding error in an eigenvalue
        fell = at.value < value[i] + noise * (1 + at.value**0.5)
        if not fell.all():  # those starts try half of their step next time
            step[i[~fell]] /= 2
            i, noise, at = i[fell], noise[fell], at.only(fell)
        d[i], value[i], gamma[i] = at.d, at.value, at.gamma
        steps_left[i] -= 1
        for k, point in zip(i, at.d, strict=True):
            paths[k].append(point)

        g = F.gradient(at)
        can_move = (at.d > low) | (g < 0)
        converged[i] = abs(g * at.d * can_move).max(axis=1) < 100 * noise  # level, but for rounding
        if converged[i].all():
            continue
        held = (at.d < AT_BOUND * low) & (g > 0)
        step[i] = _step(F, at, g, held, scoring=bool(known) and attempt < SCORING_STEPS)
        ahead = (at.d + step[i]).clip(low, high)
        converged[i] |= (abs(ahead - at.d) / high).max(axis=1) < min(settings.tol, TIGHT)
        if known:
            joins[i] = _joined(ahead, at.value + noise, known, high)
    ends = [Descent(paths[k], value[k], bool(converged[k]), gamma[k]) for k in range(n)]
    return [ends[k] if joins[k] < 0 else known[joins[k]] for k in range(n)]


def _joined(d: Array, values: Array, known: Sequence[Descent], variances: Array) -> Array:
    """For each d, the known minimum that it is near to and above, or −1 if there is none."""
    ends = np.array([descent.path[-1] for descent in known])
    near = (abs(d[:, None] - ends) < NEAR * variances).all(axis=2)
    near &= values[:, None] > [descent.value for descent in known]
    return np.where(near.any(axis=1), near.argmax(axis=1), -1)


def _step(F: UnweightedLeastSquares, at: Point, g: Array, held: Array, scoring: bool) -> Array:
    """−H⁻¹g, made safe: always downhill, and never longer than half of the variances.

    Scoring puts the information in place of the Hessian. That is cheaper, and far from a minimum
    its steps are better, but it is slow to find the last digits. The small constants keep the step
    finite in a direction in which F is flat.
    """
    H = F.information(at.gamma[:, None], at.W * at.misfit[:, None]) if scoring else F.hessian(at)
    variances, I = np.diag(F.S), np.eye(len(F.S))
    scale = np.maximum(abs(np.linalg.diagonal(H)), 1e-8 / variances**2) ** -0.5  # to diagonal 1
    free = scale * ~held  # the others must not count on a move that the bound will stop
    H = H * free[:, None] * free[..., None] + I * held[:, None]
    slope = (g * scale)[..., None]
    if scoring:
        uphill = np.linalg.solve(H + 1e-6 * I, slope)
    elif eigenvalues_exceed(H, FLAT):  # as they do near a minimum
        uphill = np.linalg.solve(H, slope)
    else:
        curvatures, V = np.linalg.eigh(H)  # a negative one would lead uphill, so take its size
        uphill = V @ (V.mT @ slope / np.maximum(abs(curvatures), FLAT)[..., None])
    step = -scale * uphill[..., 0]
    longest = (abs(step) * ~held / variances).max(axis=1, keepdims=True)
    return step / np.maximum(2 * longest, 1)
