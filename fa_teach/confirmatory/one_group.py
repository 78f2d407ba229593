"""`cfa`, and the fitted model that it returns."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from fa_teach.algebra.matrices import unit_diagonal
from fa_teach.confirmatory import delta_method
from fa_teach.confirmatory.choice import Method, WithMethod, choose
from fa_teach.confirmatory.estimation import Problem, best_solution
from fa_teach.confirmatory.evidence import modification_indices
from fa_teach.confirmatory.fitted import Fit
from fa_teach.confirmatory.indices import ModelTest, model_tests
from fa_teach.confirmatory.normal import Sample
from fa_teach.confirmatory.ordinal import Ratings
from fa_teach.confirmatory.parameters import Parameters
from fa_teach.confirmatory.refusals import IMPROPER, ModelError
from fa_teach.confirmatory.samples import checked_table, one_sample, with_names
from fa_teach.confirmatory.soundness import solve
from fa_teach.confirmatory.syntax import Specification, Written, read
from fa_teach.confirmatory.units import Units
from fa_teach.correlations import Correlations
from fa_teach.diagnostics.fit import ChiSquareDifference
from fa_teach.language import tr, tr_count
from fa_teach.presentation.display import Alarm, Displayed, Part
from fa_teach.scores.rows import apply_weights
from fa_teach.validation.arguments import Array, check_choice
from fa_teach.validation.errors import InputError


def cfa(
    data: Any, model: Written, estimator: str | None = None, missing: str | None = None
) -> "ConfirmatoryModel":
    """Fit a model whose loadings are 0 except where it lists them.

    `f =~ a + b + c` gives a factor its variables, `a ~~ b` lets two errors correlate, and
    `f ~~ 0*g` makes two factors uncorrelated. Columns that the model does not name are ignored.

    `estimator` is "ml", "mlmv", "mlr" or "wlsmv", and `missing` is "fiml", "pairwise", "impute"
    or "listwise". Left as None, they are chosen to suit the data, and `method` says why.

    >>> from fa_teach import datasets
    >>> model = cfa(datasets.load("holzinger1939"), '''
    ...     vision =~ visual + cubes + lozenges
    ...     verbal =~ paragraph + sentence + word_meaning
    ...     speed  =~ addition + counting + capitals''')
    >>> round(model.test.chi2, 3), model.test.df, model.modification_indices.index[0]
    (85.306, 24, 'vision =~ capitals')
    """
    if isinstance(data, Correlations):
        spec, method = read(model, data.names), choose(None, estimator, missing)
        data = _only(data, list(spec.variables))
    else:
        data = with_names(data)
        spec = read(model, data.columns)
        data = checked_table(data[list(spec.variables)])
        method = choose(data, estimator, missing)
    C, sample, sd = one_sample(data, method)
    units = Units(spec, sd)
    if isinstance(sample, Ratings) and any(spec.restrictions.values()):
        sample = replace(sample, rescale=False)
    problem = Problem.of(spec, units.blank, {"": (sample, units.free)})
    theta, error = solve(problem, [units.first_guess(sample)])
    fitted = ConfirmatoryModel(C, error, Fit(problem, theta, units, method))
    if error:
        error.model = fitted
        with np.errstate(all="ignore"):
            shown = pd.Series(delta_method.standardised_values(fitted._fit), fitted._labels)
        error.add_note(
            tr("The standardised estimates, which are no result (the error's `model` has more):\n")
            + shown.to_string(float_format="{:.3f}".format, max_rows=80)
        )
        raise error
    return fitted


def _only(C: Correlations, names: list) -> Correlations:
    mean, sd = (None if part is None else part[names] for part in (C.mean, C.sd))
    R = C.matrix.loc[names, names]
    return Correlations(R, C.n_obs, mean=mean, sd=sd, notes=C.notes, quiet=True)


@dataclass(frozen=True, repr=False, eq=False)
class ConfirmatoryModel(Displayed, WithMethod):
    """What `cfa` returns. All is standardised, but for the first columns of `estimates`."""

    correlations: Correlations
    refusal: ModelError | None  # None, unless this model was taken from that error
    _fit: Fit

    @property
    def specification(self) -> Specification:
        """The model as it was read: its `variables`, `factors` and free parameters."""
        return self._fit.problem.spec

    @property
    def method(self) -> Method:
        return self._fit.method

    @property
    def n(self) -> int:
        return self._fit.problem.n

    @cached_property
    def test(self) -> ModelTest:
        """χ² and the fit indices, corrected if the estimator is robust."""
        return model_tests([self._fit], means=self.missing == "fiml")[0]

    @property
    def aic(self) -> float:
        """−2 × the log-likelihood + 2 for each parameter. WLSMV has no likelihood."""
        return self._penalised(2)

    @property
    def bic(self) -> float:
        """The same with ln n for each, as in lavaan. `test.bic` subtracts the saturated BIC."""
        return self._penalised(float(np.log(self.n)))

    @property
    def loadings(self) -> pd.DataFrame:
        """A, p × m, with zeros where the model fixed them. These m are the first-order factors."""
        return self._by_factor(self._A / self._sd[:, None])

    @property
    def phi(self) -> pd.DataFrame:
        """Φ, the correlations between the first-order factors."""
        return self._all_phi.iloc[: self._m, : self._m]

    @property
    def second_order(self) -> pd.DataFrame:
        """The loadings of the first-order factors on the second-order ones, if there are any."""
        B = self._at.T * self._factor_sd / self._factor_sd[:, None]
        factors = list(self.specification.factors)
        return pd.DataFrame(B, factors, factors).iloc[: self._m, self._m :]

    @property
    def second_order_phi(self) -> pd.DataFrame:
        return self._all_phi.iloc[self._m :, self._m :]

    @property
    def thresholds(self) -> pd.DataFrame | None:
        """With WLSMV: where each item cuts its standard normal hidden variable into answers."""
        if not isinstance(sample := self._fit.problem.groups[0].sample, Ratings):
            return None
        counts = sample.found.per_item
        cuts = np.full((len(counts), counts.max()), np.nan)
        cuts[np.arange(counts.max()) < counts[:, None]] = sample.found.thresholds
        return pd.DataFrame(cuts, self._names, [f"t{t + 1}" for t in range(counts.max())])

    @property
    def structure(self) -> pd.DataFrame:
        """AΦ, the correlations of the variables with the factors."""
        return self.loadings @ self.phi

    @property
    def uniquenesses(self) -> pd.Series:
        """σ², the diagonal of D."""
        return pd.Series(np.diag(self._at.D) / self._sd**2, self._names, name="uniqueness")

    @property
    def communalities(self) -> pd.Series:
        """h² = 1 − σ², which other programs call R²."""
        return (1 - self.uniquenesses).rename("communality")

    @property
    def error_correlations(self) -> pd.DataFrame:
        """D as correlations: 0 off the diagonal, except where the model says `a ~~ b`."""
        return pd.DataFrame(_as_correlations(self._at.D), self._names, self._names)

    @property
    def reproduced(self) -> pd.DataFrame:
        """AΦAᵀ + D, the correlations that the model implies."""
        return pd.DataFrame(unit_diagonal(self._at.Sigma), self._names, self._names)

    @property
    def reproduced_sd(self) -> Array:
        """The standard deviations that the model implies, in the variables' units."""
        return self._sd * self._fit.units.sd

    @property
    def residuals(self) -> pd.DataFrame:
        """R − (AΦAᵀ + D)."""
        return self.correlations.matrix - self.reproduced

    @cached_property
    def estimates(self) -> pd.DataFrame:
        """A row for each parameter, raw and standardised, with standard errors.

        Raw estimates are in the variables' units. Unless the model says otherwise, a factor takes
        the unit of the first variable listed for it, whose loading is 1 and has no standard error.
        It is −1 if that variable runs against most of the others.
        """
        raw, standard = self._raw, self._standardised
        table = {
            "estimate": raw.values,
            "se": raw.se,
            "z": raw.values / raw.se,
            "p_value": 2 * ndtr(-abs(raw.values / raw.se)),
            "standardised": standard.values,
            "standardised_se": standard.se,
        }
        return pd.DataFrame(table, self._labels)

    @property
    def raw_covariance(self) -> pd.DataFrame:
        """How the raw estimates would vary and covary from sample to sample."""
        return pd.DataFrame(self._raw.covariance, self._labels, self._labels, copy=True)

    @property
    def standardised_covariance(self) -> pd.DataFrame:
        """The same, of the standardised estimates."""
        return pd.DataFrame(self._standardised.covariance, self._labels, self._labels, copy=True)

    def standard_errors(self, f: Callable[["ConfirmatoryModel"], Array]) -> Array:
        """Of the values that f computes from a model, by the delta method: √diag(J Cov Jᵀ)."""
        fit, values = self._fit, f(self)
        h = 1e-7  # near the root of the rounding error, where a forward difference is most exact
        moved = (replace(fit, theta=fit.theta + h * e) for e in np.eye(len(fit.theta)))
        J = np.column_stack([(f(replace(self, _fit=near)) - values) / h for near in moved])
        return np.sqrt((J @ fit.covariance * J).sum(axis=1))

    @cached_property
    def modification_indices(self) -> pd.DataFrame:
        """For each fixed parameter: about how far χ² would fall if it were freed, and its value."""
        return modification_indices(self._fit)

    def compare(self, other: "ConfirmatoryModel") -> ChiSquareDifference:
        """The χ² test of the model with more degrees of freedom against the one with fewer."""
        tight, loose = sorted([self, other], key=lambda model: -model.test.df)
        names, n = tight._names, tight.correlations.n_obs
        if (
            set(names) != set(loose._names)
            or n != loose.correlations.n_obs
            or not np.allclose(tight.correlations, loose.correlations.matrix.loc[names, names])
        ):
            raise InputError(
                tr("Models can be compared only on the same variables and the same rows.")
            )
        if (tight.estimator, tight.missing) != (loose.estimator, loose.missing):
            raise InputError(tr("Models can be compared only if they have the same estimator."))
        if tight.test.df == loose.test.df or not loose._can_reproduce(tight):
            raise InputError(
                tr(
                    "Neither model is a special case of the other, so the difference in "
                    "chi-square is no test. Compare their fit indices, or their `bic`: the lower "
                    "is better."
                )
            )
        return loose._fit.against(tight._fit, names.get_indexer(loose._names).tolist())

    def weights(self, method: str = "regression") -> pd.DataFrame:
        """B, with scores = ZB: Σ⁻¹AΦ for "regression", or Σ⁻¹A(AᵀΣ⁻¹A)⁻¹ for "bartlett"."""
        check_choice(method, ("regression", "bartlett"), tr("kind of score"))
        W = self._at.precision @ self._A
        scale = self.phi.to_numpy() if method == "regression" else np.linalg.inv(self._A.T @ W)
        return self._by_factor(W @ scale)

    def scores(self, X: Any, method: str = "regression") -> pd.DataFrame:
        """Factor scores for the rows of X. Columns are matched by name, and others ignored."""
        return apply_weights(X, self.weights(method), self.correlations, self.reproduced)

    @property
    def _names(self) -> pd.Index:
        return self.correlations.index

    @property
    def _sd(self) -> Array:
        return np.sqrt(np.diag(self._at.Sigma))

    @property
    def _at(self) -> Parameters:
        return self._fit.tables[0]

    @property
    def _m(self) -> int:
        return len({j for _, j in self.specification.loadings})

    @property
    def _factor_sd(self) -> Array:
        variances = np.diag(self._at.Phi)
        return np.sqrt(np.where(variances > 0, variances, np.nan))

    @property
    def _A(self) -> Array:
        """The loadings on first-order factors of variance 1."""
        return (self._at.A * self._factor_sd)[:, : self._m]

    @property
    def _all_phi(self) -> pd.DataFrame:
        factors = list(self.specification.factors)
        return pd.DataFrame(_as_correlations(self._at.Phi), factors, factors)

    @cached_property
    def _labels(self) -> list[str]:
        return [self.specification.label(cell) for cell in self._fit.units.cells]

    @cached_property
    def _raw(self) -> delta_method.Estimates:
        return delta_method.raw(self._fit)

    @cached_property
    def _standardised(self) -> delta_method.Estimates:
        return delta_method.standardised(self._fit)

    def _by_factor(self, values: Array) -> pd.DataFrame:
        return pd.DataFrame(values, self._names, list(self.specification.factors[: self._m]))

    def _penalised(self, cost: float) -> float:
        """The deviance in raw units, and a cost for each parameter. Means count only in FIML."""
        if isinstance(sample := self._fit.problem.groups[0].sample, Ratings):
            return np.nan
        count = len(self._fit.theta) - (0 if self.missing == "fiml" else self._at.p)
        return sample.deviance(self._fit.units.sd) + self._fit.T + cost * count

    def _can_reproduce(self, other: "ConfirmatoryModel") -> bool:
        """The test of nesting (Bentler and Satorra, 2010): fit this model to the other's Σ."""
        order, problem = other._names.get_indexer(self._names), self._fit.problem
        sample = Sample(other._at.Sigma[np.ix_(order, order)], np.zeros(len(order)), self.n)
        problem = replace(problem, groups=[problem.groups[0]._replace(sample=sample)])
        return best_solution(problem, self._fit.theta).Delta < 1e-6  # exact, but for rounding

    def _parts(self) -> Iterator[Part]:
        C, errors, method = self.correlations, self.error_correlations, self.method
        if self.refusal:
            yield Alarm(tr("These estimates are no result. {refusal}", refusal=self.refusal))
        yield tr(
            "Confirmatory model: {factors} for {p} variables (n = {n:,}), by {estimator}. The "
            "estimates are standardised.",
            factors=tr_count("{n} factor", "{n:,} factors", len(self._all_phi)),
            p=len(C.names),
            n=self.n,
            estimator=method.name,
        )
        if method.estimator != "ml" or method.missing:
            yield str(method)
        yield from C.notes
        table = pd.concat([self.loadings.replace(0, np.nan), self.communalities], axis=1)
        yield table.rename_axis(columns="loadings")
        if self.specification.second_order:
            yield self.second_order.replace(0, np.nan).rename_axis(
                columns=tr("second-order loadings")
            )
        if len(self.phi) > 1:
            yield self.phi.rename_axis(columns=tr("factor correlations"))
        for i, k in np.argwhere(np.triu(errors, 1)):
            yield tr(
                "The errors of {first} and {second} correlate {r:.3f}.",
                first=C.names[i],
                second=C.names[k],
                r=errors.iat[i, k],
            )
        if not self.refusal or self.refusal.flaw in IMPROPER:
            yield from self.test._parts()


def _as_correlations(S: Array) -> Array:
    """Like `unit_diagonal`, but what has no positive variance correlates with nothing."""
    sd = np.sqrt(np.where(np.diag(S) > 0, np.diag(S), np.inf))
    return np.where(np.eye(len(S)), 1, S / np.outer(sd, sd))
