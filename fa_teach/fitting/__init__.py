"""`fit`: check the input, extract, say what went wrong, rotate."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fa_teach.algebra.equations import arrangement, communalities, degrees_of_freedom, max_factors
from fa_teach.correlations import Correlations, as_correlations
from fa_teach.extraction import METHODS
from fa_teach.extraction.estimate import LOWER, ON_BOUND, TIGHT, Settings
from fa_teach.fitting import trouble
from fa_teach.language import listed, tr, tr_count
from fa_teach.model import FactorModel
from fa_teach.presentation.display import warn
from fa_teach.validation.advice import option
from fa_teach.validation.arguments import check_choice, check_factors, numbered
from fa_teach.validation.errors import InputError


def fit(
    data: Any,
    m: int,
    method: str = "principal_axis",
    rotation: str | None = None,
    *,
    missing: str = "fiml",
    covariance: bool = False,
    start: str | ArrayLike = "smc",
    tol: float = TIGHT,
    max_iter: int = 10_000,
    lower: float = LOWER,
    stopping: str = "tight",
    quiet: bool = False,
    **rotation_options: Any,
) -> FactorModel:
    """Fit m factors to raw data or to `Correlations`.

    method      principal_component, principal_axis, uls, gls, ml, alpha or image
    rotation    None, varimax, quartimax, equamax, oblimin, promax, geomin or bifactor
    missing     "fiml" uses every answer; "listwise" and "pairwise" delete, as in `correlate`
    covariance  analyse covariances, so that loadings are in the variables' units
    start       the first communalities: "smc", "one", "max", "mean" or p numbers
    tol         stop when no communality changes by this share of its variable's variance
    lower       the bound on each specific variance, as such a share
    stopping    "spss" stops principal axis where SPSS does
    quiet       raise no warnings; they are still in `model.warnings`

    >>> from fa_teach import implied_correlations
    >>> fit(implied_correlations([0.9, 0.7, 0.5, 0.3]), 1).loadings["F1"].round(6).tolist()
    [0.9, 0.7, 0.5, 0.3]
    """
    check_choice(method, METHODS, tr("method"))
    C = as_correlations(data, missing)
    if isinstance(start, pd.Series) and set(start.index) == set(C.names):
        start = start[C.names]
    settings = Settings(start, tol, max_iter, lower, stopping)
    if stopping == "spss" and method != "principal_axis":
        raise InputError(tr("stopping='spss' is for method='principal_axis'."))
    model = _extract(C, m, method, covariance, settings)
    if rotation is not None or rotation_options:
        model = model.rotate(rotation, **rotation_options)
    if not quiet:
        warn(*model.warnings)
    return model


def _extract(
    C: Correlations, m: int, method: str, covariance: bool, settings: Settings
) -> FactorModel:
    names = C.index
    _, extract, iterated, scale_free, obeys_tol = METHODS[method]
    check_factors(m, len(names))
    R = C.checked(singular_ok=method == "principal_component")
    if iterated:
        _check_identified(len(R), m)
    if covariance and C.sd is None:
        raise InputError(tr("covariance=True needs raw data or a covariance matrix."))
    sd = np.asarray(C.sd) if covariance else np.ones(len(R))

    # Extract in units that make the smallest variance 1, so that no tolerance overlooks it.
    unit = sd if scale_free else np.full(len(R), sd.min())
    S = R * np.outer(sd / unit, sd / unit)
    estimate = extract(S, m, settings.in_units(unit))
    A, share = estimate.A * unit[:, None], estimate.d / np.diag(S)
    A[:, abs(A / sd[:, None]).max(axis=0) < 1e-4] = 0  # all that is in such a column is rounding

    at_bound = iterated & (share <= settings.lower * ON_BOUND)
    unfinished = trouble.swamped(S, names, len(S) if iterated else m)
    unfinished = unfinished or trouble.unfinished(estimate, S, names, settings)
    if not unfinished and obeys_tol and settings.loose:
        onward = extract(S, m, Settings(start=estimate.history[-1], lower=settings.lower))
        unfinished = trouble.drifting(estimate, onward, S, names, settings.lower)
    messages = [
        C.problem,
        trouble.heywood(names, at_bound, communalities(A) / sd**2, settings.lower),
        unfinished,
        *trouble.undetermined(A / sd[:, None], names, iterated),
        _hidden_heywood(C, m) if method == "image" else None,
    ]
    return FactorModel(
        correlations=C,
        method=method,
        covariance=covariance,
        converged=not unfinished,
        warnings=tuple(filter(None, messages)),
        _heywood=tuple(names[at_bound]),
        _unrotated=A @ arrangement(A, np.eye(m)),
        _d=estimate.d * unit**2,
        _history=[h2 * unit**2 for h2 in estimate.history],
        _T=np.eye(m),
        _Phi=np.eye(m),
        _factors=numbered("F", m),
    )


def _check_identified(p: int, m: int) -> None:
    if (df := degrees_of_freedom(p, m)) < 0:
        raise InputError(
            tr(
                "With {p} variables, a model with {factors} has negative degrees of freedom "
                "({df}): more unknowns than there are correlations to find them from. {p} "
                "variables allow at most {most}. Fit fewer, add variables, or use {option}.",
                p=p,
                factors=tr_count("{n} common factor", "{n:,} common factors", m),
                df=df,
                most=tr_count("{n} common factor", "{n:,} common factors", max_factors(p)),
                option=option("method", "principal_component"),
            )
        )


def _hidden_heywood(C: Correlations, m: int) -> str | None:
    """Image loadings never reach the bound, so ask a common-factor fit whether they hide one."""
    if m > max_factors(len(C.names)) or not (names := fit(C, m, quiet=True).heywood):
        return None
    return tr(
        "Image factoring keeps every communality below 1, but as a common-factor model this "
        "is a Heywood case: principal axis holds the specific variance of {names} at its "
        "bound.",
        names=listed(names),
    )
