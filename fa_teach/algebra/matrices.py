"""Eigenvectors, inverses and the comparison of loadings."""

import numpy as np
from numpy.typing import ArrayLike

from fa_teach.language import tr
from fa_teach.validation.arguments import Array, as_matrix, as_symmetric
from fa_teach.validation.errors import InputError

ZERO = 1e-8  # an eigenvalue of a correlation matrix below this is rounding error
ROUNDING = 1e-12  # the same for any matrix, as a share of its largest eigenvalue


def eigen(S: ArrayLike) -> tuple[Array, Array]:
    """S = V diag(λ) Vᵀ: the eigenvalues, largest first, and unit eigenvectors with positive sums.

    >>> values, vectors = eigen([[1, 0.6], [0.6, 1]])
    >>> values.round(3).tolist(), vectors[:, 0].round(3).tolist()
    ([1.6, 0.4], [0.707, 0.707])
    """
    values, V = np.linalg.eigh(as_symmetric(S))
    return values[::-1], (V * column_signs(V))[:, ::-1]


def leading_eigen(S: Array, m: int) -> tuple[Array, Array]:
    """The m largest eigenpairs of S, without the cost of the others when S is large.

    Multiplying any m vectors by S again and again turns them towards the leading eigenvectors.
    The result is used only when it is proved right; otherwise all p pairs are computed.
    For 1,000 variables and 10 factors, this cuts a principal-axis fit from 0.9 s to 0.2 s.
    """
    if len(S) >= max(60, 6 * m):  # in a smaller matrix, or for more pairs, nothing is saved
        SV = S[:, np.linspace(0, len(S) - 1, m, dtype=int)]  # columns from all over S
        total = np.vdot(S, S)
        for _ in range(4):  # more rounds would cost about as much as all p pairs
            V = np.linalg.qr(S @ (S @ (S @ (S @ SV))))[0]
            SV = S @ V
            values, turn = np.linalg.eigh(V.T @ SV)
            V, SV = V @ turn, SV @ turn
            exact = abs(SV - V * values).max() < ROUNDING * values[0]  # Sη = λη
            rest = total - values @ values  # Σsᵢⱼ² = Σλ², so no other λ² is larger than this
            if exact and rest < values[0] ** 2:
                return values[::-1], V[:, ::-1]
    values, V = np.linalg.eigh(S)
    return values[::-1][:m], V[:, ::-1][:, :m]


def column_signs(A: Array) -> Array:
    """The ±1 that makes each column's sum positive; if the sum is 0, its first non-zero entry."""
    sums = A.sum(axis=0)
    noise = 1e-7 * abs(A).max()  # above the error of an iteration, so that this cannot pick a sign
    if (abs(sums) <= noise).any():
        first = A[np.argmax(abs(A) > noise, axis=0), np.arange(A.shape[1])]
        sums = np.where(abs(sums) > noise, sums, first)
    return np.where(sums < 0, -1.0, 1.0)


def partial_correlations(R: ArrayLike) -> Array:
    """Each pair's correlation with all other variables held fixed: −rⁱʲ/√(rⁱⁱrʲʲ); diagonal 1.

    >>> R = [[1, 0.5, 0.25], [0.5, 1, 0.5], [0.25, 0.5, 1]]
    >>> print(partial_correlations(R)[0, 1].round(3))
    0.447
    """
    R = unit_diagonal(as_symmetric(R))
    return 2 * np.eye(len(R)) - unit_diagonal(inverse(R))


def unit_diagonal(S: Array) -> Array:
    """Covariances as correlations: rᵢⱼ = sᵢⱼ/√(sᵢᵢsⱼⱼ)."""
    if np.diag(S).min() <= 0:
        raise InputError(tr("The diagonal of a correlation or covariance matrix must be positive."))
    sd = np.sqrt(np.diag(S))
    R = S / np.outer(sd, sd)
    np.fill_diagonal(R, 1)
    return R


def off_diagonal(S: Array) -> Array:
    """The p(p − 1)/2 entries above the diagonal."""
    return S[np.triu_indices(len(S), 1)]


def eigenvalues_exceed(S: Array, floor: float) -> bool:
    """Whether all do: just then S − floor·I has a Cholesky factor, which is quick to try."""
    try:
        np.linalg.cholesky(S - floor * np.eye(S.shape[-1]))
    except np.linalg.LinAlgError:
        return False
    return True


def inverse(R: Array) -> Array:
    """R⁻¹. On a singular matrix numpy would return enormous numbers rather than an error."""
    if not eigenvalues_exceed(R, ZERO):
        raise InputError(
            tr(
                "The matrix is singular or not positive definite, and this needs its inverse. "
                "fa.Correlations(R).problem names the variables at fault."
            )
        )
    return np.linalg.inv(R)


def symmetric_power(S: Array, power: float) -> Array:
    """V diag(λᵖᵒʷᵉʳ) Vᵀ. Zero eigenvalues stay zero, so power −1 gives the pseudo-inverse."""
    values, V = np.linalg.eigh(S)
    kept = values > ROUNDING * values[-1]
    return V[:, kept] * values[kept] ** power @ V[:, kept].T


def congruence(A: ArrayLike, B: ArrayLike) -> Array:
    """Tucker's congruence: the cosine between each column of A (rows) and each of B (columns).

    >>> congruence([0.8, 0.6], [[0.4, 0], [0.3, -1]]).round(3).tolist()
    [[1.0, -0.6]]
    """
    A, B = as_matrix(A), as_matrix(B)
    if len(A) != len(B):
        raise InputError(
            tr(
                "One set of loadings has {first} variables and the other {second}.",
                first=len(A),
                second=len(B),
            )
        )
    lengths = np.outer(np.linalg.norm(A, axis=0), np.linalg.norm(B, axis=0))
    return A.T @ B / np.where(lengths > 0, lengths, 1)


def align(A: ArrayLike, target: ArrayLike) -> Array:
    """A with its columns reordered and reflected to come as close as they can to the target's.

    >>> align([[0.1, -0.8], [0.7, -0.2]], [[1, 0], [0, 1]]).tolist()
    [[0.8, 0.1], [0.2, 0.7]]
    """
    from scipy.optimize import linear_sum_assignment  # slow to import, and needed only here

    A, target = as_matrix(A), as_matrix(target)
    if A.shape != target.shape:
        raise InputError(
            tr(
                "The loadings have shape {shape} but the target has {target}.",
                shape=A.shape,
                target=target.shape,
            )
        )
    overlap = target.T @ A  # ‖a − t‖² = ‖a‖² + ‖t‖² − 2tᵀa, so the closest overlaps most
    columns, order = linear_sum_assignment(abs(overlap), maximize=True)
    return A[:, order] * np.where(overlap[columns, order] < 0, -1, 1)
