"""Lesson 17: WLSMV, which fits the model to the normal variables supposed to lie behind ratings.

An answer says between which thresholds its hidden variable fell. s lists the hidden variables'
means, their polychoric correlations and the thresholds. The fit makes Δ = Σ w(s − σ)² least, where
each weight w is 1 over its statistic's sampling variance (Muthén, du Toit and Spisic, 1997). These
weights are only the diagonal of Γ, so `robust` must correct the errors and the test.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import diags_array

from fa_teach.confirmatory import robust
from fa_teach.confirmatory.blocks import blocks, precision, sum_of_squares, thin
from fa_teach.confirmatory.moments import jacobian
from fa_teach.confirmatory.parameters import Cells, Parameters
from fa_teach.confirmatory.products import pairs
from fa_teach.correlations.influence import Polychorics
from fa_teach.validation.arguments import Array


@dataclass(frozen=True, eq=False)
class Ratings:
    """Ratings cannot show a hidden variable's origin or unit, so s gives it mean 0 and variance 1.

    That is a convention, which has no sampling error. A group that shares its thresholds with
    another has its origins and units from them, and leaves those statistics out.
    """

    found: Polychorics
    thresholds: Cells  # those that are fitted. One group's would fit exactly, and are left out
    own_units: bool = True
    rescale: bool = True  # False if fixed values assume that the hidden variables have variance 1

    @property
    def n(self) -> int:
        return self.found.n

    @property
    def S(self) -> Array:
        return self.found.R

    @property
    def mean(self) -> Array:
        return np.zeros(len(self.S))

    @cached_property
    def s(self) -> Array:
        cuts = self.found.thresholds[: len(self.thresholds[0])]
        return np.concatenate([self.mean, self.S[pairs(len(self.S))], cuts])

    @cached_property
    def Gamma(self) -> Array:
        """Of the statistics that are measured, from each row's influence on each."""
        count = len(self._measured)
        terms = (self.found.influence(block, count) for block in blocks(self.n, count))
        Gamma = sum_of_squares(terms, count, precision(self.n, self.S))
        Gamma *= self.n / (self.n - 1)
        return Gamma

    @cached_property
    def w(self) -> Array:
        """Any weight serves for a convention, since the fit can meet it exactly."""
        variances = np.full(len(self.s), 1 / self.n)
        variances[self._measured] = np.diag(self.Gamma)
        return self.used / variances

    def without_own_units(self) -> "Ratings":
        other = replace(self, own_units=False)
        vars(other)["Gamma"] = self.Gamma  # the same, and slow to find again
        return other

    @cached_property
    def used(self) -> Array:
        return ~self._conventions | self.own_units

    def sigma(self, at: Parameters) -> Array:
        """The model's correlations σᵢₖ/√(σᵢᵢσₖₖ), and its thresholds (t − μᵢ)/√σᵢᵢ."""
        (i, k), items, sd = pairs(at.p), self.thresholds[0], self._sd(at)
        correlations = at.Sigma[i, k] / np.where(i == k, 1, sd[i] * sd[k])
        cuts = (at.table[self.thresholds] - at.mu[items]) / sd[items]
        return np.concatenate([at.mu, correlations, cuts])

    def discrepancy(self, at: Parameters) -> float:
        if np.diag(at.Sigma).min() <= 0:
            return np.inf
        return float(self.w @ (self.s - self.sigma(at)) ** 2) / self.n

    def derivatives(self, at: Parameters, cells: Cells) -> tuple[Array, Array]:
        """JᵀW(s − σ) and JᵀWJ, which take the places of the score and the information."""
        J = self.jacobian(at, cells)
        return J.T @ self.pull(at), J.T @ (self.w[:, None] * J)

    def jacobian(self, at: Parameters, cells: Cells) -> Array:
        """J, by the quotient rule. `stretch` is how ln √σᵢᵢ moves."""
        (i, k), (items, columns), sd = pairs(at.p), self.thresholds, self._sd(at)[:, None]
        d_mu, d_Sigma = np.split(jacobian(at.slopes(cells)), [at.p])
        _, rho, cuts = np.split(self.sigma(at)[:, None], [at.p, at.p + len(i)])
        stretch = self.rescale * d_Sigma[i == k] / (2 * sd**2)
        d_rho = d_Sigma / (sd[i] * sd[k]) - rho * (stretch[i] + stretch[k])
        d_rho[i == k] = d_Sigma[i == k]
        d_t = (items[:, None] == cells[0]) & (columns[:, None] == cells[1])
        d_cuts = (d_t - d_mu[items]) / sd[items] - cuts * stretch[items]
        return np.vstack([d_mu, d_rho, d_cuts]) * self.used[:, None]

    def pull(self, at: Parameters) -> Array:
        """W(s − σ)."""
        return self.w * (self.s - self.sigma(at))

    def curvature(self, at: Parameters, cells: Cells) -> Array:
        """JᵀWJ."""
        return self.derivatives(at, cells)[1]

    def meat(self, at: Parameters, cells: Cells) -> Array:
        """JᵀWΓWJ."""
        JW, size = thin(self._WJ(at, cells)), len(self.Gamma)
        GammaWJ = np.vstack([self.Gamma[block] @ JW.T for block in blocks(size, size)])
        return JW @ GammaWJ

    def spread(self, at: Parameters, cells: Cells) -> robust.Spread:
        w = self.w[self._measured]
        third_layer = robust.third_layer(self.Gamma, self._WJ(at, cells), lambda M: M * w)
        return robust.Spread(self._traces, third_layer)

    def W(self, at: Parameters) -> Any:
        return diags_array(self.w)

    def WGammaW(self, at: Parameters) -> Array:
        w, B = self.w[self._measured], np.zeros((len(self.s),) * 2)
        for block in blocks(len(w), len(w)):
            B[np.ix_(self._measured[block], self._measured)] = (
                w[block, None] * self.Gamma[block] * w
            )
        return B

    @cached_property
    def baseline_moments(self) -> Array:
        """The baseline absorbs all but the correlations, so its UΓ is their part of WΓ."""
        return self._traces_of_first(len(self.correlations))

    @cached_property
    def _traces(self) -> Array:
        return self._traces_of_first(len(self.Gamma))

    def _traces_of_first(self, count: int) -> Array:
        w = self.w[self._measured[:count]].astype(self.Gamma.dtype)
        return robust.traces(self.Gamma[:count, :count] * w)

    def _WJ(self, at: Parameters, cells: Cells) -> Array:
        return (self.w[:, None] * self.jacobian(at, cells))[self._measured]

    @property
    def correlations(self) -> Array:
        """Where the polychoric correlations are in s."""
        i, k = pairs(len(self.S))
        return len(self.S) + np.flatnonzero(i < k)

    @property
    def baseline(self) -> float:
        """Δ of the model in which no variables correlate."""
        return float((self.w * self.s**2)[self.correlations].sum()) / self.n

    @cached_property
    def _conventions(self) -> Array:
        i, k = pairs(len(self.S))
        cuts = np.zeros(len(self.thresholds[0]), dtype=bool)
        return np.concatenate([np.ones(len(self.S), dtype=bool), i == k, cuts])

    @cached_property
    def _measured(self) -> Array:
        return np.flatnonzero(~self._conventions)

    def _sd(self, at: Parameters) -> Array:
        return np.sqrt(np.diag(at.Sigma)) if self.rescale else np.ones(at.p)
