"""The test of a confirmatory model, and its fit indices, corrected as its estimator requires."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from scipy.special import chdtrc

from fa_teach.algebra.matrices import unit_diagonal
from fa_teach.confirmatory import huber_white, robust
from fa_teach.confirmatory.estimation import Data
from fa_teach.confirmatory.fitted import Fit
from fa_teach.confirmatory.hidden_misfit import Misfits, as_if_complete
from fa_teach.confirmatory.moments import Rows
from fa_teach.confirmatory.ordinal import Ratings
from fa_teach.confirmatory.parameters import Parameters
from fa_teach.diagnostics.fit import LikelihoodTest, indices, srmr
from fa_teach.language import tr


@dataclass(frozen=True, repr=False)
class ModelTest(LikelihoodTest):
    """`chi2` is corrected if the estimator is robust. `scaling` is c = E(`uncorrected`)/df."""

    uncorrected: float
    scaling: float

    @property
    def chi2_per_df(self) -> float:
        return self.chi2 / self.df if self.df else np.nan

    def _further_figures(self) -> Iterator[str]:
        yield tr("Chi-square / df is {chi2_per_df:.2f}.", chi2_per_df=self.chi2_per_df)
        if not np.isnan(self.bic):
            yield tr("BIC, less that of the saturated model, is {bic:z.1f}.", bic=self.bic)
        if self.chi2 != self.uncorrected:
            yield tr(
                "The test and the indices are corrected. Uncorrected, chi-square is "
                "{uncorrected:.3f}, and a true model's would average {scaling:.3f} × df.",
                uncorrected=self.uncorrected,
                scaling=self.scaling,
            )


def model_tests(fits: Sequence[Fit], means: bool) -> list[ModelTest]:
    """Of models for the same rows, by the same estimator. `means` count in the SRMR."""
    hidden = [fit for fit in fits if fit.method.missing == "fiml" and fit.problem.df]
    misfits = dict(zip(hidden, as_if_complete(hidden), strict=True)) if hidden else {}
    return [_test(fit, misfits.get(fit) or _misfits(fit), means) for fit in fits]


def _test(fit: Fit, misfits: Misfits, means: bool) -> ModelTest:
    """The model to beat is one in which no variables correlate."""
    groups, n, df, null_df = fit.problem.groups, fit.problem.n, fit.problem.df, _null_df(fit)
    each = zip(groups, fit.tables, strict=True)
    residual = sum(g.sample.n / n * _srmr(g.sample, at, means) for g, at in each)
    (T, mean), (null_T, null_mean) = misfits
    # The indices weigh T − c × df against the baseline's (Brosseau-Liard and Savalei, 2014).
    c = mean / df if df else 1
    null = null_df + (null_T - null_mean) / c, null_df
    found = indices(fit.T / n, T / c, df, null, residual, n, rmsea_n=n / len(groups) / c)
    corrected: dict[str, Any] = {
        "chi2": fit.chi2,
        "p_value": float(chdtrc(df, fit.chi2)) if df else np.nan,
        "bic": np.nan if fit.method.estimator == "wlsmv" else fit.T - df * float(np.log(n)),
        "uncorrected": fit.T,
        "scaling": fit.mean_of_T / df if df else 1.0,
    }
    if fit.method.estimator == "mlmv" and fit.method.missing != "fiml" and df:
        # The interval allows for T's variance too, so it comes from the corrected χ².
        rows = n / len(groups) / np.sqrt(fit.moments[1] / df)
        corrected["rmsea_interval"] = indices(0, fit.chi2, df, null, 0, n, rows).rmsea_interval
    return ModelTest(**vars(found) | corrected)


def _srmr(sample: Data, at: Parameters, means: bool) -> float:
    if isinstance(sample, Ratings):
        return srmr(sample.S, unit_diagonal(at.Sigma))
    return srmr(sample.S, at.Sigma, sample.mean - at.mu if means else None)


def _null_df(fit: Fit) -> int:
    p = fit.tables[0].p
    return len(fit.tables) * p * (p - 1) // 2


def _misfits(fit: Fit) -> Misfits:
    estimator, df, null_df = fit.method.estimator, fit.problem.df, _null_df(fit)
    null_T = sum(group.sample.n * group.sample.baseline for group in fit.problem.groups)
    if fit.plain or df == 0:
        return (fit.T, df), (null_T, null_df)
    if estimator == "wlsmv":  # the corrected χ² stand in for T, as in Mplus
        moments = np.sum([cast(Ratings, s).baseline_moments for s in fit.samples], axis=0)
        return (fit.chi2, df), (robust.scaled_and_shifted(null_T, null_df, moments), null_df)
    samples = cast(list[Rows], fit.samples)
    if estimator == "mlr":
        null_mean = fit.saturated_trace - sum(map(huber_white.baseline_trace, samples))
    else:
        null_mean = sum(sample.baseline_mean for sample in samples)
    return (fit.T, fit.mean_of_T), (null_T, null_mean)
