"""Lists of the products zᵢzₖ with i ≤ k, and the fourth moments that are their covariances."""

from functools import cache

import numpy as np

from fa_teach.confirmatory.blocks import blocks
from fa_teach.confirmatory.parameters import Cells
from fa_teach.validation.arguments import Array

RUN = 4  # variables to one matrix product. Fewer leave it too thin, and more repeat too many sums


@cache
def pairs(p: int) -> Cells:
    """Every i and k with i ≤ k."""
    i, k = np.triu_indices(p)
    return i, k


@cache
def places(p: int) -> Array:
    """Where each cell of a symmetric matrix is among the pairs."""
    place, (i, k) = np.zeros((p, p), dtype=int), pairs(p)
    place[i, k] = place[k, i] = range(len(i))
    return place


def halves(p: int) -> Array:
    """For the means and then the pairs. A variance stands in Σ once, and a covariance twice."""
    i, k = pairs(p)
    return np.append(np.ones(p), np.where(i == k, 0.5, 1))


def as_list(mean: Array, S: Array) -> Array:
    return np.append(mean, S[pairs(len(S))])


def with_one(X: Array) -> Array:
    """Rows y = (1, x), whose pairs are 1, each xᵢ and then each xᵢxₖ."""
    Y = np.ones((len(X), X.shape[1] + 1))
    Y[:, 1:] = X
    return Y


def transform(M: Array, A: Array) -> Array:
    """Each row of M lists a vector m and a symmetric matrix S. Write Am and ASAᵀ over them.

    That takes 4p³ steps for a row. Multiplying by the matrix that does the same would take p⁴/2.
    """
    p, (i, k), A = len(A), pairs(len(A)), A.astype(M.dtype)
    for block in blocks(len(M), 8 * p * p):  # small enough to stay in the processor's cache
        rows = np.ascontiguousarray(M[block])
        S = rows.take(p + places(p), axis=1)
        S = A @ (S.reshape(-1, p) @ A.T).reshape(S.shape)
        M[block, :p] = rows[:, :p] @ A.T
        M[block, p:] = S.reshape(-1, p * p).take(i * p + k, axis=1)
    return M


def fourth_moments(X: Array, origin: Array, kind: type) -> Array:
    """The sums of y[a] y[b] y[c] y[d] over the rows of X, where y = (1, x − origin).

    The order of the four does not matter, so only those with a ≤ b ≤ c ≤ d are needed. That is a
    third of the work of multiplying every pair by every other. `unpacked` gives them all.
    """
    size = X.shape[1] + 1
    ends, _ = _layout(size)
    packed = np.zeros(ends[-1])  # the blocks are added with every digit, or their errors would grow
    for block in blocks(len(X), size * size // 4):
        Y: Array = np.array(with_one(X[block] - origin).T, kind, order="C")
        cd = np.empty((size * (size + 1) // 2, Y.shape[1]), kind)
        for c, own in enumerate(places(size).diagonal()):
            np.multiply(Y[c], Y[c:], out=cd[own : own + size - c])
        for run, total in zip(_runs(size), np.split(packed, ends[:-1]), strict=True):
            ab = np.vstack([Y[: b + 1] * Y[b] for b in run])
            total += (ab @ cd[places(size)[run[0], run[0]] :].T).ravel()
    return packed.astype(kind, copy=False)


def change_column(packed: Array, Y: Array, j: int, new: Array) -> None:
    """Bring the fourth moments up to date, as column j of these rows y takes `new` values.

    Only the sums that have y[j] in them change. One that has it k times gains newᵏ − oldᵏ times
    its other factors. So a gap takes 4/p of the work of a whole row.
    """
    size, old = Y.shape[1], Y[:, j]
    once, twice, thrice, four_times = ((new**k - old**k).astype(packed.dtype) for k in (1, 2, 3, 4))
    Y = np.array(Y.T, packed.dtype, order="C")
    jjjc = Y @ thrice
    jjjc[j] = four_times.sum()
    jjbc = (Y * twice) @ Y.T
    jjbc[j] = jjbc[:, j] = jjjc
    jabc = np.empty((size, size, size), packed.dtype)
    for middle, y in enumerate(Y):  # only a ≤ b ≤ c are needed
        below, above = slice(middle + 1), slice(middle, size)
        jabc[below, middle, above] = (Y[below] * (y * once)) @ Y[above].T
    jabc[j] = jabc[:, j] = jabc[:, :, j] = jjbc
    a, b, c = _triples(size)
    lower = np.minimum(j, a), np.clip(j, a, b)  # j, a, b and c, put in order
    upper = np.clip(j, b, c), np.maximum(j, c)
    packed[_layout(size)[1][lower] + places(size)[upper]] += jabc[a, b, c]


def unpacked(packed: Array, p: int) -> Array:
    """The matrix of those sums, with a row and a column for each pair of y."""
    size = p + 1
    (k, m), place, start = pairs(size), places(size), _layout(size)[1]
    j = np.arange(size)[:, None]
    b, d = np.minimum(j, k), np.maximum(j, m)  # j, k and m, put in order
    cd = place[j + k + m - b - d, d]
    M = np.empty((len(k), len(k)), packed.dtype)
    for a, first in enumerate(place.diagonal()):  # the pairs (a, j), with each (k, m) from there on
        sums = packed.take(start[a].take(b[a:, first:]) + cd[a:, first:])
        M[first : first + size - a, first:] = sums
        M[first:, first : first + size - a] = sums.T
    return M


@cache
def _triples(size: int) -> tuple[Array, ...]:
    """Every a, b and c with a ≤ b ≤ c."""
    a, b, c = np.ogrid[:size, :size, :size]
    return np.nonzero((a <= b) & (b <= c))


def _runs(size: int) -> list[range]:
    return [range(b, min(b + RUN, size)) for b in range(0, size, RUN)]


@cache
def _layout(size: int) -> tuple[list[int], Array]:
    """Where each run's sums end. The sum for a ≤ b ≤ c ≤ d is at start[a, b] + places[c, d]."""
    ends, start, end = [], np.zeros((size, size), dtype=int), 0
    for run in _runs(size):
        skipped = places(size)[run[0], run[0]]
        width = size * (size + 1) // 2 - skipped
        for b in run:
            start[: b + 1, b] = end + width * np.arange(b + 1) - skipped
            end += width * (b + 1)
        ends.append(end)
    return ends, start
