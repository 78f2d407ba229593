"""Fit one of lesson 16's levels: which parameters the groups share, and which each has alone.

For ratings the metric level also holds the thresholds equal. They then give the hidden variables
one origin and unit in all the groups, and the rest is as for measurements (Wu and Estabrook, 2016).
One threshold cannot give a unit, so a binary item's specific variance is held equal with it.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fa_teach.confirmatory.choice import Method
from fa_teach.confirmatory.estimation import Data, Problem, as_cells
from fa_teach.confirmatory.fitted import Fit
from fa_teach.confirmatory.levels import levels_up_to
from fa_teach.confirmatory.ordinal import Ratings
from fa_teach.confirmatory.parameters import Parameters
from fa_teach.confirmatory.refusals import Flaw, ModelError
from fa_teach.confirmatory.soundness import solve
from fa_teach.confirmatory.syntax import Cell
from fa_teach.confirmatory.units import Units
from fa_teach.language import listed, tr


@dataclass(frozen=True, eq=False)
class Groups:
    """A model and each group's sample, the reference group's first."""

    units: Units
    samples: dict[str, Data]
    method: Method
    thresholds: list[Cell]

    @cached_property
    def binary(self) -> set[int]:
        items = [i for i, _ in self.thresholds]
        return {i for i in items if items.count(i) == 1}

    @cached_property
    def tested(self) -> dict[str, list[Cell]]:
        """What each level newly holds equal, and `free` can name."""
        spec, free = self.units.spec, set(self.units.free)
        loadings = [cell for cell in (*spec.loadings, *spec.second_order) if cell in free]
        thresholds = [(i, t) for i, t in self.thresholds if i not in self.binary]
        variances = [(i, i) for i in range(len(spec.variables)) if i not in self.binary]
        return {
            "configural": [],
            "metric": loadings + thresholds,
            "scalar": self.units.intercepts,
            "strict": [cell for cell in variances if cell in free],
        }

    def shared(self, level: str, freed: Collection[Cell]) -> set[Cell]:
        shared = {cell for name in levels_up_to(level) for cell in self.tested[name]}
        if level != "configural":
            shared |= {(i, t) for i, t in self.thresholds if i in self.binary}
            shared |= {(i, i) for i in self.binary}
        return shared - set(freed)

    def fit(self, level: str, freed: Collection[Cell], before: Fit | None = None) -> Fit:
        """Start from `before`, a fit with shared loadings, whose groups' factors point alike."""
        shared, own = self.shared(level, freed), self.units.free + self.thresholds
        relative = [] if level == "configural" else self._relative_to_first(shared)
        free = {}
        for g, (name, sample) in enumerate(self.samples.items()):
            if g > 0 and level != "configural" and isinstance(sample, Ratings):
                sample = sample.without_own_units()
            free[name] = (sample, own + relative) if g > 0 else (sample, own)
        problem = Problem.of(self.units.spec, self.units.blank, free, shared)
        start = before.problem.tables(before.theta) if before else self._first_guesses()
        theta, error = solve(problem, start)
        fit = Fit(problem, theta, self.units, self.method)
        if error and not (error.flaw is Flaw.NEGATIVE_VARIANCE and self._is_chance(fit, level)):
            raise error
        return fit

    def _is_chance(self, fit: Fit, level: str) -> bool:
        """Whether the negative variances are of ratings, and within two standard errors of 0.

        That is common when each group has its own loadings, and the later levels do not inherit it.
        """
        if self.method.estimator != "wlsmv" or level != "configural":
            return False
        rows, columns = as_cells([cell for cell, _ in fit.problem.keys])
        negative = (rows == columns) & (fit.theta < 0)
        return bool((fit.theta[negative] ** 2 < 4 * np.diag(fit.covariance)[negative]).all())

    def _relative_to_first(self, shared: set[Cell]) -> list[Cell]:
        """The first group's factors have mean 0 and variance 1. What is shared passes that on."""
        spec, fixed, one = self.units.spec, self.units.fixed, self.units.blank.one
        loadings = (*spec.loadings, *spec.second_order)
        linked = [cell for cell in loadings if cell in shared or cell in fixed]
        spreads = {(j, j) for _, j in linked} & set(fixed) - set(spec.restrictions)
        means = {(j, one) for i, j in linked if (i, one) in shared}
        adrift = sorted({j for _, j in spec.loadings if (j, one) not in means})
        if adrift and shared & set(self.units.intercepts):
            raise ModelError(
                Flaw.UNIDENTIFIED,
                tr(
                    "no variable of {factors} has both its loading and its intercept equal across "
                    "the groups, so its means cannot be compared. Free fewer parameters.",
                    factors=listed(spec.names[j] for j in adrift),
                ),
            )
        return sorted(spreads) + sorted(means)

    def _first_guesses(self) -> list[Parameters]:
        guesses = []
        for sample in self.samples.values():
            guess = self.units.first_guess(sample)
            if isinstance(sample, Ratings):
                guess.table[sample.thresholds] = sample.found.thresholds
            guesses.append(guess)
        factors = slice(guess.p, guess.one)
        for guess in guesses[1:]:  # every group starts with its factors pointing the same way
            guess.table[:, factors] = guesses[0].table[:, factors]
        return guesses
