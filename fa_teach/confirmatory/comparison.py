"""What `invariance` returns: each level's fit, the verdict, and the groups' means."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

from fa_teach.confirmatory.choice import Method, WithMethod
from fa_teach.confirmatory.estimation import label
from fa_teach.confirmatory.evidence import changes_if_freed, equality_tests
from fa_teach.confirmatory.fitted import Fit
from fa_teach.confirmatory.indices import ModelTest, model_tests
from fa_teach.confirmatory.levels import LEVELS
from fa_teach.confirmatory.multigroup import Groups
from fa_teach.confirmatory.refusals import ModelError
from fa_teach.confirmatory.syntax import Cell
from fa_teach.confirmatory.verdict import NAMED, Evidence, objection_to_fit
from fa_teach.diagnostics.fit import ChiSquareDifference
from fa_teach.language import listed, sentences, tr
from fa_teach.presentation.display import Alarm, Displayed, Part
from fa_teach.validation.arguments import Array, check_choice


@dataclass(frozen=True, repr=False, eq=False)
class Invariance(Displayed, WithMethod):
    """The four levels of invariance, each with more parameters held equal than the last."""

    notes: tuple[str, ...]
    refusal: ModelError | None  # why the later levels are absent, if any are
    _groups: Groups
    _freed: list[Cell]
    _fits: dict[str, Fit]
    _centre: Array | float

    @property
    def method(self) -> Method:
        return self._groups.method

    @property
    def sizes(self) -> pd.Series:
        """Each group's n, the reference group's first."""
        return pd.Series({name: s.n for name, s in self._groups.samples.items()}, name="n")

    @property
    def freed(self) -> tuple[str, ...]:
        return self._labels(self._freed)

    @property
    def partial(self) -> tuple[str, ...]:
        """The levels that would have held a freed parameter equal."""
        return tuple(name for name in LEVELS if self._groups.shared(name, ()) & set(self._freed))

    @property
    def untestable(self) -> tuple[str, ...]:
        """The levels that add no degrees of freedom, as the strict one does with binary items."""
        added = np.diff([fit.problem.df for fit in self._fits.values()], prepend=0)
        return tuple(level for level, df in zip(self._fits, added, strict=True) if df == 0)

    @property
    def reached(self) -> tuple[str, ...]:
        """Every level before the first that fails."""
        return tuple(LEVELS[: LEVELS.index(self.fails)] if self.fails else LEVELS)

    @property
    def holds(self) -> str | None:
        """The last level that holds, by the rule in `verdict`. Means need "scalar" or "strict"."""
        return self.reached[-1] if self.reached else None

    @property
    def fails(self) -> str | None:
        """The first level that the data reject, or that cannot be fitted."""
        return self._failure[0]

    @property
    def verdict(self) -> str:
        """What holds, what fails and why, and whether the means can be compared."""
        level, why = self._failure
        said = list(self._what_holds())
        if level:
            said.append(tr("The {level} level fails: {why}.", level=tr(level), why=why))
        if self.biased:
            said.append(
                tr("What differs most between the groups: {biased}.", biased=listed(self.biased))
            )
        if tied := self.without_a_majority:
            said.append(
                tr(
                    "That is half or more of the variables of {tied}, so the bias could as well "
                    "be in the others. Only what you know of them can decide.",
                    tied=listed(tied),
                )
            )
        if self.holds in ("scalar", "strict"):
            return sentences([*said, tr("The factors' means can be compared.")])
        return sentences([*said, tr("The factors' means cannot be compared.")])

    @property
    def biased(self) -> tuple[str, ...]:
        """The parameters to blame for the level that fails, in a form that `free` accepts."""
        return self._labels(self._biased)

    @property
    def biased_items(self) -> tuple[Hashable, ...]:
        """The variables that those parameters belong to."""
        return tuple(dict.fromkeys(self._groups.units.spec.names[i] for i, _ in self._biased))

    @property
    def without_a_majority(self) -> list[Hashable]:
        """The factors with half or more of their variables blamed, which could be the fair ones.

        Only loadings and intercepts are judged against the other variables of a factor.
        """
        if self.fails == "strict":
            return []
        spec, blamed = self._groups.units.spec, {i for i, _ in self._biased}
        items = Counter(j for _, j in spec.loadings)
        named = Counter(j for i, j in spec.loadings if i in blamed)
        return [spec.names[j] for j in named if 2 * named[j] >= items[j]]

    @property
    def table(self) -> pd.DataFrame:
        """Each level's fit, and its difference from the level before, which `p_value` tests.

        With a robust estimator `delta_chi2` has its own correction, and is not a plain difference.
        """
        columns = ["chi2", "df", "cfi", "tli", "rmsea", "srmr"]
        tests, steps = [self.test(level) for level in self._fits], self._steps.values()
        table: dict[str, Any] = {name: [getattr(test, name) for test in tests] for name in columns}
        table["delta_chi2"] = [np.nan, *(step.chi2 for step in steps)]
        table["delta_df"] = pd.array([None, *(step.df for step in steps)], dtype="Int64")
        for name in ("cfi", "rmsea"):
            table[f"delta_{name}"] = np.diff(table[name], prepend=np.nan)
        table["p_value"] = [np.nan, *(step.p_value for step in steps)]
        return pd.DataFrame(table, list(self._fits))

    def test(self, level: str) -> ModelTest:
        """All the fit indices of one level."""
        return self._tests[self._fit(level)]

    @property
    def latent_means(self) -> pd.DataFrame:
        """κ at the scalar level: each group's lead over the first, in the first's deviations."""
        fit, rows = self._fit("scalar"), {}
        first, spec = fit.tables[0], fit.problem.spec
        for (g, j), k in self._means_in_theta.items():
            sd = np.sqrt(first.Phi[j - first.p, j - first.p])
            lead, se = fit.tables[g].table[j, first.one], np.sqrt(fit.covariance[k, k])
            rows[fit.problem.groups[g].name, spec.names[j]] = lead / sd, se / sd
        index = pd.MultiIndex.from_tuples(rows, names=["group", "factor"])
        mean, se = np.transpose(list(rows.values()))
        table = {"mean": mean, "se": se, "z": mean / se, "p_value": 2 * ndtr(-abs(mean / se))}
        return pd.DataFrame(table, index)

    @property
    def differences(self) -> pd.DataFrame:
        """The rows of `latent_means` that can be reported as differences between the groups.

        Scalar invariance must hold. And since a small sample can miss a biased item, the lead must
        stay significant when any one intercept is set free. The leads share the 5% between them.
        """
        if self.holds not in ("scalar", "strict"):
            return pd.DataFrame(columns=["mean", "se", "z", "p_value"], dtype=float)
        fit, firm = self._fit("scalar"), []
        intercepts = self._groups.tested["scalar"]
        critical = -ndtri(0.025 / len(self._means_in_theta))
        changes = {g: changes_if_freed(fit, g, intercepts) for g in range(1, len(fit.tables))}
        for (g, j), k in self._means_in_theta.items():
            lead = fit.tables[g].table[j, fit.tables[g].one]
            least = abs(lead) + (np.sign(lead) * changes[g][:, k]).min(initial=0)
            firm.append(least > critical * np.sqrt(fit.covariance[k, k]))
        return self.latent_means[firm]

    def estimates(self, level: str = "scalar") -> pd.DataFrame:
        """Each parameter in each group, in the variables' units and the first group's factors'."""
        fit, units = self._fit(level), self._groups.units
        first, columns = fit.tables[0], {}
        cells = [cell for cell in units.fixed if cell[0] != cell[1]]
        cells = list(dict.fromkeys([*cells, *(cell for cell, _ in fit.problem.keys)]))
        unit = np.append(units.sd, np.diag(first.Phi) ** -0.5)
        conversions = units.conversions(units.raw(first) if units.as_written else unit)
        for name, at in zip(self.sizes.index, fit.tables, strict=True):
            table = at.table * conversions
            table[: at.p, at.one] += self._centre
            columns[name] = [table[cell] for cell in cells]
        return pd.DataFrame(columns, list(self._labels(cells)))

    def modification_indices(self, level: str = "scalar") -> pd.DataFrame:
        """For each parameter held equal: about how far χ² would fall if it were named in `free`."""
        cells = [cell for cells in self._groups.tested.values() for cell in cells]
        return equality_tests(self._fit(level), cells)

    @property
    def _means_in_theta(self) -> dict[tuple[int, int], int]:
        """The place in the scalar level's θ of each later group's mean on each factor."""
        problem, names = self._fit("scalar").problem, list(self._groups.samples)
        return {
            (names.index(str(group)), row): k
            for k, ((row, column), group) in enumerate(problem.keys)
            if problem.blank.p <= row < column == problem.blank.one
        }

    @cached_property
    def _tests(self) -> dict[Fit, ModelTest]:
        fits = list(self._fits.values())
        return dict(zip(fits, model_tests(fits, means=True), strict=True))

    @cached_property
    def _steps(self) -> dict[str, ChiSquareDifference]:
        steps = pairwise(self._fits.items())
        return {level: before.against(fit) for (_, before), (level, fit) in steps}

    @cached_property
    def _failure(self) -> tuple[str | None, str | None]:
        """The first level that fails, and why."""
        for level in LEVELS:
            if level not in self._fits:
                return level, tr("it has no possible fit")
            if level == "configural":
                objection = objection_to_fit(self.test(level))
            else:
                objection = self._evidence(level, self._fits[level]).objection
            if objection:
                return level, objection
        return None, None

    def _evidence(self, level: str, fit: Fit) -> Evidence:
        before = self._fits[LEVELS[LEVELS.index(level) - 1]]
        return Evidence(level, before.against(fit), equality_tests(fit, self._groups.tested[level]))

    @cached_property
    def _biased(self) -> list[Cell]:
        """Free the worst and fit again, since one biased item makes its fair neighbours look so."""
        level = self.fails
        if level is None or level == "configural" or level not in self._fits:
            return []
        fit, cells = self._fits[level], self._groups.tested[level]
        by_label, found = dict(zip(self._labels(cells), cells, strict=True)), list[Cell]()
        while suspect := self._evidence(level, fit).suspect:
            found.append(by_label[suspect])
            try:
                fit = self._groups.fit(level, self._freed + found, fit)
            except ModelError:
                break
        for cell in found[:-1]:  # an early suspect may be cleared once the others are free
            others = [other for other in found if other != cell]
            with suppress(ModelError):
                tied = self._groups.fit(level, self._freed + others, fit)
                if (equality_tests(tied, [cell])["p_value"] > NAMED).any():
                    found = others
        return found

    def _what_holds(self) -> Iterator[str]:
        """The last level that passed a test, and any after it that had none."""
        tested = [k for k, level in enumerate(self.reached) if level not in self.untestable]
        for level in self.reached[max(tested, default=0) :]:
            name = tr(level).capitalize()
            if level in self.untestable:
                yield tr(
                    "{level} invariance is assumed: it has no degrees of freedom to test.",
                    level=name,
                )
            elif level in self.partial:
                yield tr("{level} invariance holds, but for the freed parameters.", level=name)
            else:
                yield tr("{level} invariance holds.", level=name)

    def _labels(self, cells: Iterable[Cell]) -> tuple[str, ...]:
        return tuple(label(self._groups.units.spec, cell) for cell in cells)

    def _fit(self, level: str) -> Fit:
        check_choice(level, LEVELS, tr("level"))
        if self.refusal and level not in self._fits:
            raise self.refusal
        return self._fits[level]

    def _parts(self) -> Iterator[Part]:
        groups = listed(f"{name} (n = {n:,})" for name, n in self.sizes.items())
        yield tr("Invariance across {groups}.", groups=groups)
        if self.estimator != "ml" or self.missing:
            yield str(self.method)
        yield from self.notes
        if self.freed:
            yield tr("Free to differ: {freed}.", freed=listed(self.freed))
        yield self.table.drop(columns=["tli", "delta_rmsea"])
        if self.refusal:
            yield Alarm(str(self.refusal))
        yield self.verdict
