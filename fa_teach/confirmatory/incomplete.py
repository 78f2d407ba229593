"""Lesson 17: full-information maximum likelihood (FIML), which uses every answer that was given.

Integrating a missing value out of a normal density leaves the normal density of the others. So a
row with the answers o adds ln|Σₒₒ| + (xₒ − μₒ)ᵀΣₒₒ⁻¹(xₒ − μₒ) to the deviance, which is −2 times
the log-likelihood. `fa.correlations.gaps` adds those up, and finds the saturated model's best.

Here W is the information about μ and Σ, and Γ is the sandwich W⁻¹BW⁻¹, where B is the covariance
of their score. completed.py gives W as VHV and B as VGV, where V is the W of one complete row.
"""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from fa_teach.algebra.matrices import eigenvalues_exceed
from fa_teach.confirmatory import robust
from fa_teach.confirmatory.blocks import Divisor, inverse
from fa_teach.confirmatory.completed import Completed, Patterns
from fa_teach.confirmatory.moments import Rows, weigh_both_sides, weighted_jacobian
from fa_teach.confirmatory.normal import Sample
from fa_teach.confirmatory.parameters import Cells, Parameters
from fa_teach.validation.arguments import Array


@dataclass(frozen=True, eq=False)
class RowsWithGaps(Rows):
    """X has NaN in its gaps. S and the mean are those of the saturated model."""

    _latest: dict[Parameters, Completed] = field(default_factory=dict, init=False, repr=False)

    def discrepancy(self, at: Parameters) -> float:
        """Δ: by how much the deviance exceeds the saturated model's, for each row."""
        if not eigenvalues_exceed(at.Sigma, 0):
            return np.inf
        return (self.completed(at).deviance - self._least) / self.n

    def derivatives(self, at: Parameters, cells: Cells) -> tuple[Array, Array]:
        """The score is lesson 15's, at the moments that the complete rows are expected to have."""
        return self.as_complete(at).derivatives(at, cells)

    def as_complete(self, at: Parameters) -> Sample:
        return self.completed(at).sample

    def completed(self, at: Parameters) -> Completed:
        """The E step. The latest is kept, since the next question is usually about it too."""
        if at not in self._latest:
            self._latest.clear()
            self._latest[at] = Completed(self.patterns, at.mu, at.Sigma)
        return self._latest[at]

    @property
    def baseline(self) -> float:
        """If nothing correlates, each variable has the mean and variance of its own answers."""
        return float(self._answers @ (np.log(self.own_moments[1]) + 1) - self._least) / self.n

    def deviance(self, unit: Array) -> float:
        return float(self._least + self._answers @ np.log(2 * np.pi * unit**2))

    def curvature(self, at: Parameters, cells: Cells) -> Array:
        return self.completed(at).information(weighted_jacobian(at, cells), observed=False)

    def meat(self, at: Parameters, cells: Cells) -> Array:
        return self.completed(at).meat(at, cells)

    def spread(self, at: Parameters, cells: Cells) -> robust.Spread:
        """The V cancel, so H⁻¹, G and D can stand for W, Γ and WJ."""
        rows, kind = self.completed(at), self.patterns.kind
        H, G = Divisor(rows.H(observed=False, kind=kind)), rows.G(kind)
        third_layer = robust.third_layer(G, weighted_jacobian(at, cells), H.divide)
        return robust.Spread(robust.traces(H.divide_both_sides(G)), third_layer)

    def W(self, at: Parameters) -> Array:
        return weigh_both_sides(self.completed(at).H(observed=False), at.precision)

    def WGammaW(self, at: Parameters) -> Array:
        return weigh_both_sides(self.completed(at).G(np.float64), at.precision)

    @cached_property
    def saturated_trace(self) -> float:
        rows, kind = Completed(self.patterns, self.mean, self.S), self.patterns.kind
        H_inverse = inverse(rows.H(observed=True, kind=kind))
        return float(np.einsum("ij,ij", H_inverse, rows.G(kind), dtype=float))

    @cached_property
    def patterns(self) -> Patterns:
        return Patterns(self.X, self.mean, self.S)

    @cached_property
    def own_moments(self) -> tuple[Array, Array]:
        """The mean and the variance of each variable's own answers."""
        return np.nanmean(self.X, axis=0), np.nanvar(self.X, axis=0)

    @property
    def _answers(self) -> Array:
        return self.n - self.patterns.missing.sum(axis=0)

    @cached_property
    def _least(self) -> float:
        return self.patterns.expect(self.mean, self.S).deviance
