"""Go downhill on any criterion, by gradient projection (Jennrich, 2001, 2002).

The columns of U are the new axes, as unit vectors. All the starts descend together, as a stack
of m × m matrices, because numpy works through a stack far faster than Python through a loop.
"""

from collections.abc import Callable

import numpy as np

from fa_teach.validation.arguments import Array

Criterion = Callable[[Array], tuple[Array, Array]]

MAX_STEPS = 3_000  # a start that is still moving then is dropped, and the others decide
COLLAPSED = 1e-6  # factors have merged when Φ has an eigenvalue about this small
SHORTEST = 1e-12  # a step of this length is lost in rounding error
SUFFICIENT = 1e-4  # the share of its predicted fall that a step must achieve (Armijo's rule)
MEMORY = 0.8  # the weight of the past in the running average of values that a step must beat


def descend(
    A: Array, criterion: Criterion, starts: Array, oblique: bool, tol: float | Array
) -> tuple[Array, Array, Array]:
    """Step downhill from each start. Return the axes, their values, and which ones settled.

    The starts may share one matrix of loadings, A, and one `tol`, or each have its own.
    """
    U, active = starts, np.arange(len(starts))
    value, G, sound = _evaluate(A, criterion, U, oblique)
    length, allowed = np.full(len(U), 0.5), value
    ends, values, settled = U.copy(), value.copy(), np.zeros(len(U), dtype=bool)
    level = np.full(len(U), tol**2)
    for _ in range(MAX_STEPS):
        slope = _dot(G, G)
        moving = (slope > level) & sound & (length > SHORTEST)
        if not moving.all():  # record where the starts are, and go on with those that move
            ends[active], values[active] = U, value
            settled[active] = sound & (slope <= 100 * level)  # rounding can stop one just short
            if not moving.any():
                break
            active, U, G, value = active[moving], U[moving], G[moving], value[moving]
            slope, length, allowed = slope[moving], length[moving], allowed[moving]
            level = level[moving]
            if A.ndim == 3:
                A = A[moving]
        new_U = _move(U, length[:, None, None] * G, oblique)
        new_value, new_G, sound = _evaluate(A, criterion, new_U, oblique)
        # The change in the gradient measures the curvature, which sets the next step's length
        # (Barzilai and Borwein, 1988). Such steps may climb a little, so `allowed` lags behind.
        dG = new_G - G
        new_length = length * abs(_dot(G, dG)) / (_dot(dG, dG) + 1e-300)  # never 0/0
        fell = new_value <= allowed - SUFFICIENT * length * slope + 1e-14  # allow for rounding
        if not fell.all():  # those starts stay where they were, and try a shorter step
            back = ~fell
            new_U[back], new_G[back], new_value[back] = U[back], G[back], value[back]
            sound[back], new_length[back] = True, length[back] / 4
        U, G, value, length = new_U, new_G, new_value, new_length
        allowed = MEMORY * allowed + (1 - MEMORY) * value
    return ends, values, settled


def _evaluate(
    A: Array, criterion: Criterion, U: Array, oblique: bool
) -> tuple[Array, Array, Array]:
    """The criterion, the part of its gradient that keeps the axes valid, and whether they are."""
    T = np.linalg.inv(U.mT) if oblique else U
    P = A @ T
    value, G_P = criterion(P)
    G = P.mT @ G_P / A.shape[-2]
    if oblique:
        G = -T @ G.mT
        G -= U * np.vecdot(U.mT, G.mT)[:, None]  # drop what would only stretch an axis
    else:
        G = (G - G.mT) / 2  # how fast it changes as each pair of axes turns
    return value / A.shape[-2], G, _dot(T, T) < 1 / COLLAPSED  # tr Φ⁻¹


def _move(U: Array, step: Array, oblique: bool) -> Array:
    """Step against the gradient. Axes keep length 1 and, unless oblique, their right angles."""
    if oblique:
        U = U - step
        return U / np.sqrt(np.vecdot(U.mT, U.mT))[:, None]
    return 4 * U @ np.linalg.inv(2 * np.eye(U.shape[1]) + step) - U  # Cayley's rigid turn


def _dot(M: Array, N: Array) -> Array:
    return np.vecdot(M.reshape(len(M), -1), N.reshape(len(N), -1))
