"""A solved problem, with the standard errors and the tests that go with its estimator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import cast

import numpy as np
from scipy.special import chdtrc

from fa_teach.confirmatory import huber_white, robust
from fa_teach.confirmatory.choice import Method
from fa_teach.confirmatory.estimation import Problem
from fa_teach.confirmatory.moments import Rows
from fa_teach.confirmatory.ordinal import Ratings
from fa_teach.confirmatory.parameters import Cells, Parameters
from fa_teach.confirmatory.products import pairs, places
from fa_teach.confirmatory.units import Units
from fa_teach.diagnostics.fit import ChiSquareDifference
from fa_teach.validation.arguments import Array


@dataclass(frozen=True, eq=False)
class Fit:
    problem: Problem
    theta: Array
    units: Units
    method: Method

    @cached_property
    def tables(self) -> list[Parameters]:
        """Each group's estimates. A factor whose loadings are shared is reflected in all alike."""
        tables = self.problem.tables(self.theta)
        shared = [cell[1] for cell, group in self.problem.keys if group is None]
        signs = np.array([self.units.directions(at) for at in tables])
        signs[:, shared] = signs[0, shared]
        return [
            replace(at, table=at.table * np.outer(sign, sign))
            for at, sign in zip(tables, signs, strict=True)
        ]

    @cached_property
    def T(self) -> float:
        """nΔ, the χ² before any correction."""
        return self.problem.n * max(self.problem.discrepancy(self.tables), 0)

    @property
    def plain(self) -> bool:
        """Whether lesson 15's formulas serve: maximum likelihood, uncorrected, on complete rows."""
        return self.method.estimator == "ml" and self.method.missing != "fiml"

    @property
    def samples(self) -> list[Rows | Ratings]:
        """The groups' rows, which every fit has but a plain one."""
        return [cast("Rows | Ratings", group.sample) for group in self.problem.groups]

    @cached_property
    def informations(self) -> list[Array]:
        """Each group's JᵀWJ, with a row and a column for each of its free cells."""
        if self.plain:
            return [sample.derivatives(at, free)[1] for sample, at, free in self._each]
        return [sample.curvature(at, free) for sample, at, free in self._each]

    @cached_property
    def meats(self) -> list[Array]:
        """Each group's JᵀWΓWJ. Plain maximum likelihood trusts that it is the information."""
        if self.method.estimator == "ml":
            return self.informations
        return [sample.meat(at, free) for sample, at, free in self._each]

    @cached_property
    def bread(self) -> Array:
        return np.linalg.inv(self.problem.total(self.informations))

    @cached_property
    def meat(self) -> Array:
        return self.problem.total(self.meats)

    @cached_property
    def covariance(self) -> Array:
        """Of θ. Gaps that depend on the answers call for the observed information."""
        if self.plain:
            return self.bread
        if self.method.estimator != "mlr" and self.method.missing != "fiml":
            return robust.sandwich(self.bread, self.meat)
        bread, meat = self._observed
        return bread if self.method.estimator == "ml" else robust.sandwich(bread, meat)

    @cached_property
    def mean_of_T(self) -> float:
        """What T would average if the model were true: c × df."""
        if self.method.estimator == "ml" or self.problem.df == 0:
            return self.problem.df
        if self.method.estimator == "mlr":
            absorbed = float(np.vdot(*self._observed))
            if len(self.tables) == 1 and self.method.missing != "fiml":  # lavaan has no means here
                (at,), (sample,) = self.tables, self.samples
                absorbed -= float(np.vdot(at.precision, sample.S)) - at.p
            return self.saturated_trace - absorbed
        return float(self.moments[0])

    @property
    def saturated_trace(self) -> float:
        return sum(cast(Rows, sample).saturated_trace for sample in self.samples)

    @property
    def chi2(self) -> float:
        if self.method.estimator == "ml" or self.problem.df == 0:
            return self.T
        if self.method.estimator == "mlr":
            return self.T * self.problem.df / self.mean_of_T
        return robust.scaled_and_shifted(self.T, self.problem.df, self.moments)

    def against(self, tight: "Fit", order: Sequence[int] | None = None) -> ChiSquareDifference:
        """The test of the restrictions that `tight` adds. `order` finds our variables among its.

        Corrected χ² cannot be subtracted. The difference of the T needs a correction of its own.
        """
        T, df = max(tight.T - self.T, 0), tight.problem.df - self.problem.df
        if self.method.estimator == "ml" or df == 0:
            chi2 = T
        elif self.method.estimator == "mlr" and tight.mean_of_T > self.mean_of_T:
            chi2 = T * df / (tight.mean_of_T - self.mean_of_T)  # Satorra and Bentler (2001)
        else:
            chi2 = robust.scaled_and_shifted(T, df, self._moments_of_difference(tight, order))
        return ChiSquareDifference(chi2, df, float(chdtrc(df, chi2)) if df else np.nan)

    def _moments_of_difference(self, tight: "Fit", order: Sequence[int] | None) -> Array:
        """The same traces as T's, with the difference of the two models' U (Satorra, 2000).

        The columns of H are the directions in our θ in which the tighter model can move.
        """
        shared, squares = np.zeros((len(self.theta), len(tight.theta))), []
        groups = zip(self.problem.groups, tight.problem.groups, strict=True)
        for g, (ours, theirs) in enumerate(groups):
            J = self.samples[g].jacobian(self.tables[g], ours.free)
            tight_J = tight.samples[g].jacobian(tight.tables[g], theirs.free)
            tight_J = tight_J if order is None else tight_J[_statistics_in(order)]
            shared[np.ix_(ours.slots, theirs.slots)] += J.T @ tight_J
            squares.append(J.T @ J)
        H = np.linalg.solve(self.problem.total(squares), shared)
        information = self.problem.total(self.informations)
        tight_bread = H @ np.linalg.pinv(H.T @ information @ H, hermitian=True) @ H.T
        return robust.traces((self.bread - tight_bread) @ self.meat)

    @cached_property
    def moments(self) -> Array:
        """tr UΓ and tr (UΓ)²."""
        spreads = [sample.spread(at, free) for sample, at, free in self._each]
        whole = np.sum([spread.traces for spread in spreads], axis=0)
        third_layer = self.problem.total(spread.third_layer for spread in spreads)
        return robust.moments_of_T(whole, self.bread, self.meat, third_layer)

    @cached_property
    def _observed(self) -> tuple[Array, Array]:
        by_group = [
            huber_white.observed_layers(cast(Rows, s), at, free) for s, at, free in self._each
        ]
        information, meat = map(self.problem.total, zip(*by_group, strict=True))
        return np.linalg.inv(information), meat

    @property
    def _each(self) -> list[tuple[Rows | Ratings, Parameters, Cells]]:
        free = [group.free for group in self.problem.groups]
        return list(zip(self.samples, self.tables, free, strict=True))


def _statistics_in(order: Sequence[int]) -> Array:
    """Where the means and covariances of the reordered variables are in s."""
    p, (i, k) = len(order), pairs(len(order))
    return np.append(order, p + places(p)[np.ix_(order, order)][i, k])
