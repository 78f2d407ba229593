"""Sums over rows, a block at a time, since 100 variables give each row 5,150 terms."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.linalg import cho_solve, get_blas_funcs, get_lapack_funcs
from scipy.sparse import csr_array

from fa_teach.algebra.matrices import eigenvalues_exceed, unit_diagonal
from fa_teach.validation.arguments import Array

BLOCK = 2_000_000  # the most numbers in one block, to bound the memory
LONG = 1e11  # multiplications, which take some seconds
SPARSE = 500  # statistics. With fewer, finding the zeros takes longer than multiplying by them


def blocks(count: int, width: int) -> list[slice]:
    """Consecutive runs of `count` rows, each of which needs `width` numbers."""
    size = max(BLOCK // width, 1)
    return [slice(start, start + size) for start in range(0, count, size)]


def precision(n: int, S: Array, share: float = 1) -> type:
    """The kind of number in which to add up n rows' fourth moments, if their covariances are S.

    Seven digits take half as long as sixteen, and are far more than sampling error leaves true.
    They move χ² by about 1e-7 of itself, which shows in its third decimal if it is in thousands.
    But the weights magnify rounding by 1/λ², so nearly dependent variables keep all sixteen.
    With gaps, it is 1/λ² over the least `share` of the rows that answer both of a pair.
    """
    is_long = n * (len(S) ** 2 / 2) ** 2 > LONG
    is_safe = is_long and eigenvalues_exceed(unit_diagonal(S), 0.02 / share**0.5)
    return np.float32 if is_safe else np.float64


def sum_of_squares(terms: Iterable[Array], width: int, kind: type = np.float64) -> Array:
    """AᵀA, from blocks of A's rows. BLAS adds each block in place, and to one triangle only."""
    total: Array = np.zeros((width, width), kind, order="F")
    add = get_blas_funcs("syrk", [total])
    for A in terms:
        total = add(1, A.T, beta=1, c=total, overwrite_c=True)
    return _mirrored(total).T


def add_product(total: Array, A: Array, B: Array) -> Array:
    """total + AᵀB, in the place of `total`, and with no second matrix as large."""
    return get_blas_funcs("gemm", [total])(1, B.T, A.T, 1, total.T, 0, 1, overwrite_c=True).T


def without_first(M: Array) -> Array:
    """M[1:, 1:], moved up within M's memory, since LAPACK would copy a matrix that has gaps."""
    size = len(M) - 1
    rest = M.reshape(-1)[: size * size].reshape(size, size)
    for block in blocks(size, size):
        rest[block] = M[1:, 1:][block]
    return rest


def thin(J: Array) -> Any:
    """Jᵀ. A parameter moves few statistics, so a large J is nearly all zeros, to be skipped."""
    return J.T if len(J) < SPARSE else csr_array(J.T)


def product(M: Array, J: Array) -> Array:
    """MJ for a large M, in M's kind of number, which spares a copy of M."""
    return (M @ J.astype(M.dtype, copy=False)).astype(float, copy=False)


def weighted_squares(G: Array, Y: Array) -> float:
    """tr(GYYᵀ) for a symmetric G, from one triangle of YYᵀ."""
    total = 0.0
    for block in blocks(len(Y), len(Y)):
        terms = Y[block] @ Y[block.start :].T * G[block, block.start :]
        total += 2 * terms.sum(dtype=float) - terms[:, : len(terms)].sum(dtype=float)
    return float(total)


class Divisor:
    """A positive definite H = LLᵀ. L takes H's place."""

    def __init__(self, H: Array) -> None:
        self.L, failed = get_lapack_funcs("potrf", [H])(H.T, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError

    def divide(self, M: Array) -> Array:
        """MH⁻¹."""
        return cho_solve((self.L, True), M.T.astype(self.L.dtype), check_finite=False).T

    def divide_both_sides(self, G: Array) -> Array:
        """L⁻¹GL⁻ᵀ, in the place of a symmetric G. It has GH⁻¹'s eigenvalues, for half the work."""
        found, _ = get_lapack_funcs("sygst", [G])(G.T, self.L, lower=True, overwrite_a=True)
        return _mirrored(found.T)


def inverse(H: Array) -> Array:
    """H⁻¹ in the place of a symmetric H, which is nearly always positive definite."""
    factor, invert = get_lapack_funcs(["potrf", "potri"], [H])
    diagonal = H.diagonal().copy()
    L, failed = factor(H.T, lower=True, clean=False, overwrite_a=True)
    if failed:  # one triangle is still H's
        np.fill_diagonal(L, diagonal)
        return np.linalg.inv(_mirrored(L))
    return _mirrored(invert(L, lower=True, overwrite_c=True)[0].T)


def _mirrored(M: Array) -> Array:
    """M, with its upper triangle copied to its lower."""
    for i in range(len(M)):
        M[i, :i] = M[:i, i]
    return M
