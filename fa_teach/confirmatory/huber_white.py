"""What lavaan calls MLR: a sandwich of observed derivatives, and Yuan and Bentler's (2000) c."""

import numpy as np

from fa_teach.confirmatory.completed import Completed, Patterns
from fa_teach.confirmatory.incomplete import RowsWithGaps
from fa_teach.confirmatory.moments import Rows, weighted_jacobian
from fa_teach.confirmatory.parameters import Cells, Parameters
from fa_teach.confirmatory.paths import total_effects
from fa_teach.confirmatory.products import halves, pairs
from fa_teach.validation.arguments import Array


def observed_layers(sample: Rows, at: Parameters, cells: Cells) -> tuple[Array, Array]:
    """Minus the Hessian of the log-likelihood, and the cross-products of the rows' scores."""
    if isinstance(sample, RowsWithGaps):
        rows = sample.completed(at)
    else:
        rows = Completed(Patterns(sample.X, sample.mean, sample.S), at.mu, at.Sigma)
    D, score = weighted_jacobian(at, cells), rows.sample.score(at, cells)
    information = rows.information(D, observed=True) - _bending(at, cells, sample.pull(at))
    return information, rows.meat(at, cells) + np.outer(score, score) / sample.n


def baseline_trace(sample: Rows) -> float:
    """tr(information⁻¹ × cross-products) of the model in which no variables correlate."""
    squares = (sample.X - np.nanmean(sample.X, axis=0)) ** 2
    kurtosis = np.nanmean(squares**2, axis=0) / np.nanmean(squares, axis=0) ** 2
    return float(np.sum(1 + kurtosis)) / 2


def _bending(at: Parameters, cells: Cells, gradient: Array) -> Array:
    """The second derivatives of μ and Σ, weighted by the gradient with respect to μ and Σ.

    ν holds all the means. An arrow from j to i has the slope Rᵢⱼ, and a covariance the slope Qᵢⱼ.
    Only an arrow changes the total effects T, so two covariances give 0.
    """
    p, (i, j), (T, C) = at.p, cells, total_effects(at)
    nu = T[:, at.one]
    G = np.zeros((p, p))
    G[pairs(p)] = G[pairs(p)[::-1]] = (gradient / halves(p))[p:]
    Q = T[:p].T @ G @ T[:p]
    R = T[:p].T @ (G @ C[:p] + np.outer(gradient[:p], nu))
    is_arrow = at.arrows[cells]
    ii, jj, ij, ji = np.ix_(i, i), np.ix_(j, j), np.ix_(i, j), np.ix_(j, i)
    two_arrows = R[ij] * T[ji] + (R[ij] * T[ji]).T + Q[ii] * C[jj]
    arrow_and_covariance = (Q[ii] * T[jj] + Q[ij] * T[ji]) / (1 + (i == j))
    mixed = arrow_and_covariance * np.outer(is_arrow, ~is_arrow)
    return two_arrows * np.outer(is_arrow, is_arrow) + mixed + mixed.T
