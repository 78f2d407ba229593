"""Lesson 17's s, Γ, J and W for complete rows of measurements."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fa_teach.confirmatory import robust
from fa_teach.confirmatory.blocks import add_product, blocks, precision, without_first
from fa_teach.confirmatory.normal import Sample
from fa_teach.confirmatory.parameters import Cells, Parameters, Slopes
from fa_teach.confirmatory.products import (
    as_list,
    fourth_moments,
    halves,
    pairs,
    transform,
    unpacked,
)
from fa_teach.validation.arguments import Array


@dataclass(frozen=True, eq=False)
class Rows(Sample):
    """Complete rows. s lists their means, and then their covariances sᵢₖ with i ≤ k.

    With 100 variables, W and Γ have 5,150² numbers each. So they are made when needed, not kept.
    """

    X: Array

    def jacobian(self, at: Parameters, cells: Cells) -> Array:
        return jacobian(at.slopes(cells))

    def pull(self, at: Parameters) -> Array:
        """W(s − σ), so that the score of the parameters is Jᵀ × pull."""
        sample = self.as_complete(at)
        residual = as_list(sample.mean - at.mu, sample.scatter(at) - at.Sigma)
        return self.n * weigh(residual[None], at.precision)[0]

    def as_complete(self, at: Parameters) -> Sample:
        return self

    def curvature(self, at: Parameters, cells: Cells) -> Array:
        """JᵀWJ."""
        return self.derivatives(at, cells)[1]

    def meat(self, at: Parameters, cells: Cells) -> Array:
        """JᵀWΓWJ."""
        slopes = weighted_slopes(at, cells)
        rows = (self.X[block] - self.mean for block in blocks(self.n, 8 * len(cells[0])))
        return robust.meat(scores(Y, slopes) for Y in rows)

    def spread(self, at: Parameters, cells: Cells) -> robust.Spread:
        Gamma = self._Gamma(self._fourth_moments)
        WJ = self.n * weighted_jacobian(at, cells)
        third_layer = robust.third_layer(Gamma, WJ, lambda M: self.n * weigh(M, at.precision))
        GammaW = weigh(Gamma, at.precision)
        GammaW *= self.n
        return robust.Spread(robust.traces(GammaW), third_layer)

    def W(self, at: Parameters) -> Array:
        return weigh(np.diag(np.full(len(halves(at.p)), float(self.n))), at.precision)

    def WGammaW(self, at: Parameters) -> Array:
        Gamma = self._Gamma(self._fourth_moments.astype(float))
        Gamma *= self.n**2
        return weigh_both_sides(Gamma, at.precision)

    @cached_property
    def saturated_trace(self) -> float:
        """MLR's tr(information⁻¹ × cross-products of the scores), of the saturated model."""
        Z = self.X - self.mean
        distances = np.vecdot(Z @ np.linalg.inv(self.S), Z)
        return float(len(self.S) + np.mean(distances**2)) / 2

    @cached_property
    def baseline_mean(self) -> float:
        """tr UΓ if nothing correlates: Σ Var(zᵢzₖ) over i < k, for standardised z."""
        squares, variances = np.square(self.X - self.mean), np.diag(self.S)
        of_products = squares.T @ squares / self.n - self.S**2
        return float(np.triu(of_products / np.outer(variances, variances), 1).sum())

    def _Gamma(self, packed: Array) -> Array:
        """sᵢₖ is an average of products zᵢzₖ, so its variance depends on fourth moments."""
        Gamma = about_their_mean(unpacked(packed, len(self.S)))
        Gamma /= self.n**2
        return Gamma

    @cached_property
    def _fourth_moments(self) -> Array:
        return fourth_moments(self.X, self.mean, precision(self.n, self.S))


def about_their_mean(squares: Array) -> Array:
    """From Σ ttᵀ, where each t begins with a 1, to Σ (t − t̄)(t − t̄)ᵀ of the rest, in place."""
    total, n = squares[:1].copy(), squares[0, 0]
    return without_first(add_product(squares, total, -total / n))


def weigh(M: Array, P: Array) -> Array:
    """MW, in M's place. W is that of maximum likelihood for one row, and P = Σ⁻¹.

    It turns means m into Pm, and covariances S into PSP with its diagonal halved.
    """
    M = transform(M, P)
    M *= halves(len(P)).astype(M.dtype)
    return M


def weigh_both_sides(M: Array, P: Array) -> Array:
    """WMW, in M's place."""
    return weigh(weigh(M, P).T, P).T


def jacobian(slopes: Slopes) -> Array:
    """J: how each mean, and then each covariance, moves with each parameter."""
    (U, V, W), (i, k) = slopes, pairs(len(slopes.U))
    return np.vstack([W, U[i] * V[k] + V[i] * U[k]])


def weighted_slopes(at: Parameters, cells: Cells) -> Slopes:
    """Those of P∂μ and P ∂Σ P."""
    return Slopes(*(at.precision @ part for part in at.slopes(cells)))


def weighted_jacobian(at: Parameters, cells: Cells) -> Array:
    """WJ, for one row."""
    return halves(at.p)[:, None] * jacobian(weighted_slopes(at, cells))


def scores(Y: Array, weighted: Slopes) -> Array:
    """Each row's score but for a constant: ½yᵀP ∂Σ Py + yᵀP∂μ, where y is its deviation."""
    return (Y @ weighted.U) * (Y @ weighted.V) + Y @ weighted.W
