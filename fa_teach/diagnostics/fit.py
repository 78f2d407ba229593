"""The χ² test of a maximum-likelihood fit, and the indices that are made from it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, chndtrinc

from fa_teach.algebra.equations import degrees_of_freedom
from fa_teach.correlations import Correlations
from fa_teach.diagnostics.adequacy import log_det, sphericity
from fa_teach.language import sentences, tr
from fa_teach.presentation.display import Displayed, Part, p_text
from fa_teach.validation.arguments import Array


@dataclass(frozen=True, repr=False)
class LikelihoodTest(Displayed):
    """The test that the model is exact, with fit indices. At df = 0 there is nothing to test."""

    chi2: float
    df: int
    p_value: float
    cfi: float
    tli: float
    rmsea: float
    rmsea_interval: tuple[float, float]  # 90%
    srmr: float
    bic: float
    discrepancy: float

    def _parts(self) -> Iterator[Part]:
        if self.df == 0:
            yield tr("With 0 degrees of freedom, the fit cannot be tested.")
            return
        yield tr(
            "Test of fit: chi-square = {chi2:.3f}, df = {df}, {p}.",
            chi2=self.chi2,
            df=self.df,
            p=p_text(self.p_value),
        )
        low, high = self.rmsea_interval
        yield tr(
            "CFI = {cfi:.3f}, TLI = {tli:z.3f}, RMSEA = {rmsea:.3f} (90% interval {low:.3f} "
            "to {high:.3f}), SRMR = {srmr:.3f}.",
            cfi=self.cfi,
            tli=self.tli,
            rmsea=self.rmsea,
            low=low,
            high=high,
            srmr=self.srmr,
        )
        yield sentences(self._further_figures())

    def _further_figures(self) -> Iterator[str]:
        yield tr("BIC is {bic:z.1f}.", bic=self.bic)


@dataclass(frozen=True, repr=False)
class ChiSquareDifference(Displayed):
    """The test of the restrictions that one model adds to another."""

    chi2: float
    df: int
    p_value: float

    def _parts(self) -> Iterator[Part]:
        yield tr(
            "Difference: chi-square = {chi2:.3f}, df = {df}, {p}.",
            chi2=self.chi2,
            df=self.df,
            p=p_text(self.p_value),
        )


def indices(
    F: float, chi2: float, df: int, null: tuple[float, int], srmr: float, n: int, rmsea_n: float
) -> LikelihoodTest:
    """`null` is the χ² and df of the model in which no variables correlate."""
    (null_chi2, null_df), nan = null, float("nan")
    if df == 0:
        return LikelihoodTest(chi2, df, nan, 1.0, nan, nan, (nan, nan), srmr, chi2, F)
    excess = max(chi2 - df, 0.0)  # an exact model has a χ² of df on average
    low, high = (_excess_limit(chi2, df, below) for below in (0.95, 0.05))
    return LikelihoodTest(
        chi2=chi2,
        df=df,
        p_value=float(chdtrc(df, chi2)),
        cfi=1 - excess / max(excess, null_chi2 - null_df) if excess else 1.0,
        tli=(null_chi2 / null_df - chi2 / df) / (null_chi2 / null_df - 1),
        rmsea=(excess / (df * rmsea_n)) ** 0.5,
        rmsea_interval=((low / (df * rmsea_n)) ** 0.5, (high / (df * rmsea_n)) ** 0.5),
        srmr=srmr,
        bic=chi2 - df * float(np.log(n)),
        discrepancy=F,
    )


def _excess_limit(chi2: float, df: int, below: float) -> float:
    """The non-centrality at which this share of samples would have a smaller χ² than ours."""
    return float(chndtrinc(chi2, df, below)) if 1 - chdtrc(df, chi2) > below else 0.0


def srmr(S: Array, Sigma: Array, mean_residuals: Array | None = None) -> float:
    """The root mean square of (sᵢₖ − σᵢₖ)/√(sᵢᵢsₖₖ) over i ≥ k, and of any standardised means."""
    sd = np.sqrt(np.diag(S))
    residuals = ((S - Sigma) / np.outer(sd, sd))[np.tril_indices(len(S))]
    if mean_residuals is not None:
        residuals = np.append(residuals, mean_residuals / sd)
    return float(np.sqrt(np.mean(residuals**2)))


def likelihood_test(C: Correlations, Sigma: Array, m: int) -> LikelihoodTest:
    """Test an exploratory maximum-likelihood Σ against R, with Bartlett's correction to χ²."""
    R, n, p = np.asarray(C), C.sample_size(tr("The test of fit")), len(Sigma)
    F = max(0.0, log_det(Sigma) - log_det(R) + float(np.trace(np.linalg.solve(Sigma, R))) - p)
    chi2 = (n - 1 - (2 * p + 5) / 6 - 2 * m / 3) * F
    return indices(F, chi2, degrees_of_freedom(p, m), sphericity(R, n), srmr(R, Sigma), n, n - 1)
