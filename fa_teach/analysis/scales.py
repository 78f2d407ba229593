"""How reliable is the plain sum of each factor's items?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import fa_teach as fa
from fa_teach.analysis.sample import Observations
from fa_teach.validation.arguments import Array
from fa_teach.validation.errors import InputError
from fa_teach.validity.intervals import alpha_limits

BELONGS = 0.3  # an item joins the scale of its largest loading, if that is at least this large

Interval = tuple[float, float]  # 95%
UNKNOWN = np.nan, np.nan


@dataclass(frozen=True, repr=False, eq=False)
class Reliability:
    """One scale. For each of its `items`: reversed, item-total r and alpha if deleted."""

    alpha: float
    omega: float
    items: pd.DataFrame
    alpha_interval: Interval
    omega_interval: Interval  # only a confirmatory model gives one


def main_loadings(loadings: pd.DataFrame, least: float = BELONGS) -> pd.DataFrame:
    """The loadings, with zero for all but each variable's largest, and for that if it is small."""
    size = loadings.abs().to_numpy()
    largest = np.arange(size.shape[1]) == size.argmax(axis=1)[:, None]
    return loadings.where(largest & (size >= least), 0)


def has_general_factor(model: fa.FactorModel) -> bool:
    """A bifactor rotation puts it first."""
    return model.rotation == "bifactor" and model.n_factors > 1


def own_loadings(model: fa.FactorModel) -> pd.DataFrame:
    """The main loadings. A general factor has every variable, and competes with no other."""
    A = model.loadings
    if has_general_factor(model):
        return A.iloc[:, :1].join(main_loadings(A.iloc[:, 1:]))
    return main_loadings(A)


def factor_scales(sample: Observations, model: fa.FactorModel) -> dict[str, Reliability]:
    """A scale for each exploratory factor that has two or more variables of its own."""
    found = {}
    for name, signs in np.sign(own_loadings(model)).items():
        if len(w := _weights(sample, signs)) > 1:
            found[str(name)] = reliability(sample, signs, one_factor_omega(sample.pearson, w))
    return found


def overall_scale(
    sample: Observations, scales: dict[str, Reliability], loadings: pd.DataFrame
) -> Reliability | None:
    """All the items, each with the sign of its largest loading. None if a scale has them all."""
    if not scales or any(len(scale.items) == len(loadings) for scale in scales.values()):
        return None
    signs = np.sign(main_loadings(loadings, least=0).sum(axis=1)).replace(0, 1)
    return reliability(sample, signs, np.nan)


def correlations_of_parts(
    sample: Observations, total: Reliability, scales: dict[str, Reliability]
) -> pd.DataFrame:
    """Between the sums of each scale's items, as they are keyed in the total."""
    w = _weights(sample, total.items["reversed"].map({True: -1, False: 1}))
    W = pd.DataFrame({name: w * w.index.isin(s.items.index) for name, s in scales.items()})
    S = W.T @ sample.pearson.matrix @ W
    return S / np.sqrt(np.outer(np.diag(S), np.diag(S)))


def _weights(sample: Observations, signs: pd.Series) -> pd.Series:
    """Ratings are added as they are. Other variables differ in their units, so are standardised."""
    C = sample.pearson
    w = signs[C.index] * (C.sd if sample.ratings else 1)  # of the standardised items
    return w[w != 0]


def one_factor_omega(C: fa.Correlations, weights: pd.Series) -> float:
    """ω of a weighted sum, from one factor fitted to its items alone. That takes three items."""
    S = C.matrix.loc[weights.index, weights.index] * np.outer(weights, weights)
    try:
        own = fa.Correlations(S, sd=weights.abs(), quiet=True)
        return fa.omega(own, reverse=(), covariance=True, quiet=True).total
    except InputError:
        return np.nan


def reliability(
    sample: Observations, signs: pd.Series, omega: float, omega_interval: Interval = UNKNOWN
) -> Reliability:
    """Of the sum of the variables, each with its sign: 1, −1 or 0."""
    C, w = sample.pearson, _weights(sample, signs)
    S = C.matrix.loc[w.index, w.index].to_numpy() * np.outer(w, w)
    k, variance = len(S), np.diag(S)
    with_rest = S.sum(axis=0) - variance  # Cov(item, sum of the others)
    of_rest = S.sum() - 2 * with_rest - variance  # Var(sum of the others)
    items = {
        "reversed": w < 0,
        "item-total r": with_rest / np.sqrt(variance * of_rest),
        "alpha if deleted": _alpha(k - 1, variance.sum() - variance, of_rest) if k > 2 else np.nan,
    }
    alpha, interval = float(_alpha(k, variance.sum(), S.sum())), UNKNOWN
    if C.n_obs:
        interval = alpha_limits(C, signs[C.index].to_numpy(), sample.used, raw=sample.ratings)
    return Reliability(alpha, omega, pd.DataFrame(items), interval, omega_interval)


def _alpha(k: int, sum_of_variances: Array, variance_of_sum: Array) -> Array:
    return k / (k - 1) * (1 - sum_of_variances / variance_of_sum)
