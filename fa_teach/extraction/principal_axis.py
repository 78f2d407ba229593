"""The principal-factor iteration as `fit` runs it: bounded, stopped by a rule, and made quick."""

from dataclasses import replace

import numpy as np

from fa_teach.algebra.matrices import leading_eigen
from fa_teach.extraction.discrepancy import UnweightedLeastSquares
from fa_teach.extraction.estimate import Estimate, Settings
from fa_teach.extraction.newton import newton
from fa_teach.extraction.principal_components import principal_loadings
from fa_teach.extraction.principal_factor import Factoring, step
from fa_teach.extraction.reduced_correlation import reduce, starting_communalities
from fa_teach.validation.arguments import Array

PLAIN_STEPS = 100  # after these, an optimiser finishes a slow iteration
SPSS_TOL = 0.001  # the default of SPSS's FACTOR command
SMALL = 60  # variables. With fewer, a Newton step costs only a few plain ones


def principal_axis(S: Array, m: int, settings: Settings) -> Estimate:
    """Iterate; when that slows, let Newton's method go to the minimum that it is creeping to."""
    if settings.stopping == "spss":
        return settle(S, m, replace(settings, tol=SPSS_TOL), _spss_loadings)
    if settings.max_iter <= PLAIN_STEPS:
        return settle(S, m, settings, principal_loadings)
    # In a small matrix a Newton step costs little, so it is also the quick way to the last digits.
    # With unequal variances it is the only way: the large variables hardly move in a plain step.
    finish = not settings.loose and (len(S) < SMALL or np.ptp(np.diag(S)) > 0)
    plain = replace(settings, tol=SPSS_TOL if finish else settings.tol, max_iter=PLAIN_STEPS)
    estimate = settle(S, m, plain, principal_loadings)
    if estimate.converged and not finish:
        return estimate
    rest = replace(settings, max_iter=settings.max_iter - PLAIN_STEPS)
    [end] = newton(UnweightedLeastSquares(S, m), estimate.d[None], rest)
    history = [*estimate.history, *(np.diag(S) - d for d in end.path[1:])]
    return _held(principal_loadings(reduce(S, history[-1]), m), S, history, end.converged)


def settle(S: Array, m: int, settings: Settings, factor: Factoring) -> Estimate:
    """Iterate, with D held at or above its bound, until no communality moves by `tol`."""
    variances = np.diag(S)
    highest = (1 - settings.lower) * variances
    history = [starting_communalities(S, settings.start)]
    while True:
        A, h2 = step(S, m, history[-1], factor)
        history.append(np.minimum(h2, highest))
        converged = bool((abs(history[-1] - history[-2]) / variances).max() < settings.tol)
        if converged or len(history) > settings.max_iter:
            return _held(A, S, history, converged)


def _held(A: Array, S: Array, history: list[Array], converged: bool) -> Estimate:
    """Shorten the rows that are at the bound, so that h² + σ² is the variance in every row."""
    h2, held = np.vecdot(A, A), history[-1]
    too_long = h2 > np.maximum(held, 0)
    shrink = np.ones(len(A))
    shrink[too_long] = np.sqrt(held[too_long] / h2[too_long])
    return Estimate(A * shrink[:, None], np.diag(S) - held, history, converged)


def weighted_loadings(R_star: Array, m: int, variances: Array) -> Array:
    """Divide each variable by √variance, factor, and scale the loadings back."""
    w = np.sqrt(np.maximum(variances, 1e-12))[:, None]  # a communality can be 0
    return w * principal_loadings(R_star / (w * w.T), m)


def _spss_loadings(R_star: Array, m: int) -> Array:
    """SPSS takes √|λ| where a retained eigenvalue is negative."""
    values, V = leading_eigen(R_star, m)
    return V * np.sqrt(abs(values))
