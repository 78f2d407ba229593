"""Are the data worth factoring?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from fa_teach.algebra.equations import degrees_of_freedom
from fa_teach.algebra.matrices import partial_correlations
from fa_teach.correlations import Correlations, as_correlations
from fa_teach.language import tr, tr_later
from fa_teach.presentation.display import Displayed, Part, p_text, warn
from fa_teach.validation.arguments import Array

# Kaiser's (1974) words, each with the lowest KMO that earns it.
BANDS = {
    tr_later("marvellous"): 0.9,
    tr_later("meritorious"): 0.8,
    tr_later("middling"): 0.7,
    tr_later("mediocre"): 0.6,
    tr_later("miserable"): 0.5,
    tr_later("unacceptable"): 0.0,
}


@dataclass(frozen=True, repr=False, eq=False)
class KMO(Displayed):
    """Sampling adequacy: `overall`, and each variable's `msa`."""

    overall: float
    msa: pd.Series
    notes: tuple[str, ...]

    @property
    def band(self) -> str:
        """Kaiser's word for the overall value, as it is printed."""
        return next(word for word, low in BANDS.items() if round(self.overall, 3) >= low)

    def _parts(self) -> Iterator[Part]:
        yield tr("KMO = {kmo:.3f} ({band}).", kmo=self.overall, band=tr(self.band))
        yield from self.notes
        yield self.msa.to_frame()


def kmo(data: Any, missing: str = "fiml") -> KMO:
    """Kaiser-Meyer-Olkin: Σr²/(Σr² + Σq²) off the diagonal, with q the partial correlations.

    Common factors make correlations large and partial correlations small, so high is good.

    >>> result = kmo(Correlations([[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]]))
    >>> round(result.overall, 3), result.band
    (0.692, 'mediocre')
    """
    C = as_correlations(data, missing)
    R = _invertible(C)
    I = np.eye(len(R))
    # The 1e-20 gives a variable that correlates with nothing its limiting value, 1/2.
    r2 = ((R - I) ** 2).sum(axis=0) + 1e-20
    q2 = ((partial_correlations(R) - I) ** 2).sum(axis=0) + 1e-20
    msa = pd.Series(r2 / (r2 + q2), C.index, name="MSA")
    return KMO(float(r2.sum() / (r2.sum() + q2.sum())), msa, C.notes)


@dataclass(frozen=True, repr=False)
class SphericityTest(Displayed):
    """Bartlett's test of the hypothesis that no variable correlates with any other."""

    statistic: float
    df: int
    p_value: float
    notes: tuple[str, ...]

    def _parts(self) -> Iterator[Part]:
        yield tr(
            "Bartlett's test of sphericity: chi-square = {statistic:z.3f}, df = {df}, {p}.",
            statistic=self.statistic,
            df=self.df,
            p=p_text(self.p_value),
        )
        yield from self.notes


def bartlett_test(data: Any, missing: str = "fiml") -> SphericityTest:
    """χ² = −(n − 1 − (2p + 5)/6) ln|R|, on p(p − 1)/2 degrees of freedom.

    >>> bartlett_test(Correlations([[1, 0.3], [0.3, 1]], n_obs=50))
    Bartlett's test of sphericity: chi-square = 4.480, df = 1, p = 0.034.
    """
    C = as_correlations(data, missing)
    statistic, df = sphericity(_invertible(C), C.sample_size(tr("Bartlett's test")))
    return SphericityTest(statistic, df, float(chdtrc(df, statistic)), C.notes)


def _invertible(C: Correlations) -> Array:
    R = C.checked()
    if C.problem:
        warn(C.problem)
    return R


def sphericity(R: Array, n: int) -> tuple[float, int]:
    p = len(R)
    return max(0.0, -(n - 1 - (2 * p + 5) / 6) * log_det(R)), degrees_of_freedom(p, 0)


def log_det(S: Array) -> float:
    return float(np.linalg.slogdet(S)[1])  # the determinant itself underflows when p is large
