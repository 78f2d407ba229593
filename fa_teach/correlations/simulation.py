"""From a known model to its correlations, and to rows of simulated data."""

from typing import Any, Literal, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fa_teach.algebra.equations import communalities
from fa_teach.algebra.matrices import ZERO, eigenvalues_exceed
from fa_teach.correlations.matrix import Correlations
from fa_teach.language import listed, tr
from fa_teach.validation.arguments import (
    Array,
    Seed,
    as_matrix,
    as_symmetric,
    check_count,
    is_unnamed,
    numbered,
    row_labels,
)
from fa_teach.validation.errors import InputError

MAX_SIMULATED = 100_000_000  # numbers, which take 800 MB


def implied_correlations(
    A: ArrayLike, phi: ArrayLike | None = None, n_obs: int | None = None
) -> Correlations:
    """R = AΦAᵀ + D: the population correlations of standardised variables with loadings A.

    >>> implied_correlations([0.8, 0.5, 0.5]).matrix.loc["x1"].tolist()
    [1.0, 0.4, 0.4]
    """
    A, Phi, d, names = _planted(A, phi)
    ones = np.ones(len(A))
    R = pd.DataFrame(A @ Phi @ A.T + np.diag(d), names, names)
    return Correlations(R, n_obs, mean=0 * ones, sd=ones)


@overload
def simulate(
    A: Any, n: int, phi: Any = ..., rng: Seed = ..., return_factors: Literal[False] = ...
) -> pd.DataFrame: ...
@overload
def simulate(
    A: Any, n: int, phi: Any = ..., rng: Seed = ..., *, return_factors: Literal[True]
) -> tuple[pd.DataFrame, pd.DataFrame]: ...
def simulate(
    A: Any, n: int, phi: Any = None, rng: Seed = 0, return_factors: bool = False
) -> pd.DataFrame | tuple[pd.DataFrame, pd.DataFrame]:
    """n rows of x = Af + ε, with normal f and ε, scaled so that each x has population variance 1.

    >>> X, F = simulate([0.8, 0.7, 0.6], 10_000, return_factors=True)
    >>> X.corrwith(F["F1"]).round(1).tolist()
    [0.8, 0.7, 0.6]
    """
    named = isinstance(A, pd.DataFrame) and not is_unnamed(A.columns)
    factors = A.columns if named else numbered("F", as_matrix(A).shape[1])
    A, Phi, d, names = _planted(A, phi)
    p, m = A.shape
    check_count(n, tr("The number of rows"), high=MAX_SIMULATED // p)
    generator = np.random.default_rng(rng)
    F = generator.standard_normal((n, m)) @ np.linalg.cholesky(Phi).T  # Var(f) = Φ
    E = generator.standard_normal((n, p)) * np.sqrt(d)  # Var(ε) = D
    X = pd.DataFrame(F @ A.T + E, columns=names)
    return (X, pd.DataFrame(F, columns=factors)) if return_factors else X


def _planted(loadings: Any, phi: ArrayLike | None) -> tuple[Array, Array, Array, pd.Index]:
    """A, Φ, the specific variances and the names, if they make a possible standardised model."""
    A, names = as_matrix(loadings), row_labels(loadings)
    Phi = np.eye(A.shape[1]) if phi is None else as_symmetric(phi, A.shape[1])
    if not (np.allclose(np.diag(Phi), 1) and eigenvalues_exceed(Phi, 0)):
        raise InputError(tr("phi must be a positive definite correlation matrix, with diagonal 1."))
    d = 1 - communalities(A, Phi)
    if d.min() < -ZERO:
        raise InputError(
            tr(
                "These loadings give {names} a communality above 1 ({h2:.3f}), which no "
                "standardised variable can have.",
                names=listed(names[d < -ZERO]),
                h2=1 - d.min(),
            )
        )
    return A, Phi, np.maximum(d, 0), names
