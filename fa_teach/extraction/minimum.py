"""ULS, GLS and maximum likelihood: the three methods that minimise a discrepancy."""

from dataclasses import replace

import numpy as np

from fa_teach.extraction.discrepancy import (
    GeneralisedLeastSquares,
    MaximumLikelihood,
    UnweightedLeastSquares,
)
from fa_teach.extraction.estimate import TIGHT, Estimate, Settings
from fa_teach.extraction.principal_axis import SMALL, settle, weighted_loadings
from fa_teach.extraction.principal_components import principal_loadings
from fa_teach.extraction.principal_factor import Factoring
from fa_teach.extraction.reduced_correlation import reduce
from fa_teach.extraction.restarts import lowest_minimum
from fa_teach.validation.arguments import Array


def uls(S: Array, m: int, settings: Settings) -> Estimate:
    """Minimise the squared residuals. This is also called minres."""
    return _minimise(UnweightedLeastSquares(S, m), principal_loadings, settings)


def gls(R: Array, m: int, settings: Settings) -> Estimate:
    """Minimise the squared residuals, weighted by R⁻¹ (Jöreskog and Goldberger, 1972)."""
    return _minimise(GeneralisedLeastSquares(R, m), _canonical_loadings, settings)


def ml(R: Array, m: int, settings: Settings) -> Estimate:
    """Maximise the likelihood of normal data."""
    return _minimise(MaximumLikelihood(R, m), _canonical_loadings, settings)


def _canonical_loadings(R_star: Array, m: int) -> Array:
    """The best A for a given D, under both GLS and ML: factor D^(−½) R* D^(−½)."""
    return weighted_loadings(R_star, m, 1 - np.diag(R_star))


def _minimise(F: UnweightedLeastSquares, factor: Factoring, settings: Settings) -> Estimate:
    variances = np.diag(F.S)
    # Principal-factor steps are cheap, and with many variables to a factor they do nearly all.
    warm_up = replace(settings, tol=TIGHT / 10, max_iter=15 if len(F.S) > SMALL else 2)
    best = lowest_minimum(F, settle(F.S, F.m, warm_up, factor).d, settings)
    history = [variances - d for d in best.path]
    A = factor(reduce(F.S, history[-1]), F.m)
    return Estimate(A, best.path[-1], history, best.converged)
