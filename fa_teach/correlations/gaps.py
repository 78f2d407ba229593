"""The most likely means and covariances of rows with gaps, by the EM algorithm.

The E step predicts each row's gaps from its answers, by regression. The M step takes the moments
of the completed rows, and adds back the variance that predictions lack (Dempster, Laird and Rubin,
1977). The result is right if whether an answer is missing depends only on the answers given.
"""

from typing import NamedTuple

import numpy as np

from fa_teach.algebra.acceleration import Path, blended_move, extended
from fa_teach.algebra.matrices import eigenvalues_exceed
from fa_teach.validation.arguments import Array

MAX_STEPS = 2_000  # bounds the wait when so much is missing that EM only creeps
TOLERANCE = 1e-8  # on a step's largest change, in standard units
NEAR = 0.01  # from a change this small, each step is nearly a fixed share of the one before
# With under 10 rows for each column, predictions from all the other columns follow chance. A ridge
# of a quarter of a row for each column cut the correlations' error by 5% to 30% in simulations of
# 30 to 100 rows, and biased them by under 0.01.
ROWS_PER_COLUMN, RIDGE_PER_COLUMN = 10, 0.25
BATCH = 2_000_000  # the most numbers in one batch's stack of matrices, to bound the memory


class Expectation(NamedTuple):
    """What a mean μ and a covariance matrix Σ lead us to expect of the gaps."""

    filled: Array  # the rows, with each gap replaced by its prediction
    unsure: Array  # the covariances of the predictions' errors, added up over the rows
    deviance: float  # −2 × the log-likelihood of the answers, without its constant

    @property
    def mean(self) -> Array:
        return self.filled.mean(axis=0)

    @property
    def S(self) -> Array:
        """The expected covariances, with divisor n."""
        mean, blocks = self.mean, np.array_split(self.filled, 1 + self.filled.size // BATCH)
        centred = (rows - mean for rows in blocks)
        return (sum(rows.T @ rows for rows in centred) + self.unsure) / len(self.filled)


class Incomplete:
    """Rows in which NaN marks a gap. Those with equally many gaps are handled as one batch."""

    def __init__(self, X: Array) -> None:
        self.X, self.missing = X, np.isnan(X)
        self.batches: list[tuple[Array, Array]] = []  # r rows, and the r × k columns of their gaps
        counts = self.missing.sum(axis=1)
        for k in np.unique(counts[counts > 0]):
            alike = np.flatnonzero(counts == k)
            for rows in np.array_split(alike, 1 + len(alike) * max(k * k, X.shape[1]) // BATCH):
                self.batches.append((rows, np.nonzero(self.missing[rows])[1].reshape(-1, k)))

    def expect(self, mean: Array, Sigma: Array) -> Expectation:
        """The E step. With K = Σ⁻¹, a row's gaps m and its answers o:

        E(xₘ | xₒ) = μₘ − Kₘₘ⁻¹Kₘₒ(xₒ − μₒ)   and   Cov(xₘ | xₒ) = Kₘₘ⁻¹.

        This is the regression ΣₘₒΣₒₒ⁻¹, but inverts a matrix only as large as the row's gaps.
        """
        (n, p), K = self.X.shape, np.linalg.inv(Sigma)
        deviations = self.X - mean
        deviations[self.missing] = 0
        unsure, log_det = np.zeros(p * p), n * np.linalg.slogdet(Sigma)[1]
        for rows, m in self.batches:
            cells = m[:, :, None] * p + m[:, None, :]
            pull = np.take_along_axis(deviations[rows] @ K, m, axis=1)  # Kₘₒ(xₒ − μₒ)
            K_mm = K.take(cells)
            covariance = np.linalg.inv(K_mm)
            deviations[rows[:, None], m] = -np.einsum("rij,rj->ri", covariance, pull)
            unsure += np.bincount(cells.ravel(), covariance.ravel(), p * p)
            log_det += np.linalg.slogdet(K_mm)[1].sum()  # |Σₒₒ| = |Σ| |Kₘₘ|
        deviance = log_det + np.vdot(K, deviations.T @ deviations)  # predictions add nothing
        filled = np.add(deviations, mean, out=deviations)  # in place, as the table may be large
        return Expectation(filled, unsure.reshape(p, p), float(deviance))


class Moments(NamedTuple):
    mean: Array
    S: Array  # with divisor n
    deviance: float
    converged: bool


def em_moments(X: Array, ridge: float = 0) -> Moments:
    """Alternate the two steps until nothing changes. Every column must vary.

    With few rows for so many columns, the likeliest S can be singular, and the steps do not
    converge. `ridge` steadies the predictions, as if so many more rows showed no correlation.

    >>> X = np.array([[1, 1], [2, 3], [3, 2], [4, 4], [10, np.nan]])
    >>> em_moments(X).mean.round(3).tolist()  # the gap is predicted to be 8.5
    [4.0, 3.7]
    """
    rows, n = Incomplete(X), len(X)
    mean, sd = np.nanmean(X, axis=0), np.nanstd(X, axis=0)
    unrelated = np.diag(sd**2)
    units = np.vstack([sd, np.outer(sd, sd)])
    at = np.vstack([mean, unrelated]) / units  # the means, above the covariances
    path: Path = []
    for _ in range(MAX_STEPS):
        mean, S = at[0] * sd, at[1:] * units[1:]
        expected = rows.expect(mean, (n * S + ridge * unrelated) / (n + ridge))
        mean, S, deviance = expected.mean, expected.S, expected.deviance
        del expected  # or the next step would hold two filled tables
        new = np.vstack([mean, S]) / units
        change = abs(new - at).max()
        if not ridge and not _is_regular(new[1:]):
            break  # S is becoming singular
        if change < TOLERANCE:
            return Moments(mean, S, deviance, converged=True)
        path = extended(path, at.ravel(), (new - at).ravel()) if change < NEAR else []
        blend = at + blended_move(path).reshape(at.shape) if len(path) > 1 else new
        at = blend if _is_regular(blend[1:]) else new
    return Moments(mean, S, deviance, converged=False)


def _is_regular(R: Array) -> bool:
    return eigenvalues_exceed(R, 100 * TOLERANCE)


def steady_moments(X: Array) -> Moments:
    """The most likely moments where the rows are enough to find them, or else those of a ridge."""
    n, p = X.shape
    if n >= ROWS_PER_COLUMN * p and (exact := em_moments(X)).converged:
        return exact
    return em_moments(X, RIDGE_PER_COLUMN * p)
