"""Columns that are computed from others: totals, means, copies and reversed copies."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fa_teach.language import listed, tr
from fa_teach.roles.scales import MOSTLY

UNEXPLAINED = 0.01  # rounding leaves a total less of its variance than this to itself
RIDGE = 1e-9  # lets the regressions run although some columns are exactly dependent
PART = 5  # standard errors of a weight, which chance does not reach even in 1,000 columns
FEWEST_DIFFERING = 5  # with fewer, a rare symptom can equal another, or their sum, by chance
AGREEING = 0.95  # of the rows; a few answers may have been corrected since the total was made


def find_totals(X: pd.DataFrame, ratings: set[str]) -> dict[str, str]:
    """Each computed column, and what it is computed from."""
    X = X.loc[:, X.notna().mean() > MOSTLY].dropna()
    most_columns = max(len(X) - FEWEST_DIFFERING, 0)  # with more, any column is explained
    X = X.loc[:, X.std() > 0].iloc[:, :most_columns]
    step, totals = rounding(X), dict[str, str]()
    while found := next(_totals(X.drop(columns=list(totals)), step, ratings), None):
        totals[found[0]] = found[1]
    return totals


def _totals(X: pd.DataFrame, step: pd.Series, ratings: set[str]) -> Iterator[tuple[str, str]]:
    """In each set of dependent columns, the one that is computed from the others, and how."""
    for signs in _dependent_sets(X):
        for name in signs.index[::-1]:  # a total may stand before its parts
            if len(X) - X[name].value_counts().max() < FEWEST_DIFFERING:
                break
            parts = -signs.drop(name) * signs[name]
            if how := _formula(X[name], X[parts.index], parts, step, ratings):
                yield name, how
        first, last = signs.index[0], signs.index[-1]
        graded = first in ratings and X[first].nunique() > 2
        if len(signs) == 2 and graded and abs(X[first].corr(X[last])) > 0.9999:
            yield last, tr("a rescaled copy of {rating}", rating=first)


def _dependent_sets(X: pd.DataFrame) -> Iterator[pd.Series]:
    """Each column that earlier ones explain, with those that do, as the signs of their weights."""
    if X.shape[1] < 2:
        return
    R = np.corrcoef(X, rowvar=False) + RIDGE * np.eye(X.shape[1])
    # Row j regresses column j on the earlier ones: it is (-weights, 1) over the residual's SD.
    W = np.tril(np.linalg.inv(np.linalg.cholesky(R)))
    for j in np.flatnonzero(np.diag(W) ** -2 < UNEXPLAINED):
        error = np.sqrt((W[:j] ** 2).sum(axis=0) / (len(X) - j))
        is_part = abs(W[j]) > PART * error
        is_part[j] = True
        yield pd.Series(np.sign(W[j]), X.columns)[is_part]


def _formula(
    x: pd.Series, parts: pd.DataFrame, signs: pd.Series, step: pd.Series, ratings: set[str]
) -> str | None:
    """Words for x, if it is the sum or the mean of the parts. Ratings may have been reversed."""
    reversals = (signs < 0).any()
    if signs.empty or (reversals and not ratings.issuperset(parts)):
        return None
    if len(signs) > 1 and (signs < 0).all():  # ranks or shares: none is the total of the others
        return None
    for kind, weight in (tr("the sum"), 1), (tr("the mean"), 1 / len(signs)):
        miss = x - weight * (parts @ signs)
        if reversals:
            miss -= miss.median()  # the 6 of 6 - x
        rounded_parts = sum(step[name] for name in parts if name not in ratings)
        allowed = (step[x.name] + weight * rounded_parts) / 2 + 1e-6 * abs(x)
        if (abs(miss) <= allowed).mean() > AGREEING:
            copy = tr("a reversed copy") if reversals else tr("a copy")
            return tr(
                "{kind} of {parts}",
                kind=kind if len(signs) > 1 else copy,
                parts=listed(parts.columns, 6),
            )
    return None


def rounding(X: pd.DataFrame) -> pd.Series:
    """The step to which each column is rounded: 1, 0.1, 0.01 and so on."""
    top = X.head(200)
    decimals = pd.Series(0, X.columns)
    for k in range(7):
        has_more = (top - top.round(k)).abs() > 1e-9
        decimals += has_more.mean() > 0.25  # a row of means is not rounded like the cases
    return 10.0**-decimals
