"""From rows of data to their Pearson correlations."""

from typing import Any

import numpy as np
import pandas as pd

from fa_teach.algebra.matrices import ZERO, eigen
from fa_teach.correlations import faults
from fa_teach.correlations.gaps import steady_moments
from fa_teach.correlations.matrix import Correlations
from fa_teach.correlations.rows import RULES, usable_rows
from fa_teach.language import listed, tr, tr_count
from fa_teach.presentation.display import warn
from fa_teach.validation.arguments import Array, as_table, check_choice
from fa_teach.validation.errors import InputError


def correlate(X: Any, missing: str = "fiml") -> Correlations:
    """The Pearson correlations of the columns of X.

    Where there are gaps, "fiml" finds the correlations that make all the answers given most
    likely. "listwise" uses only the complete rows. "pairwise" uses, for each pair, the rows that
    have both, and takes the smallest such count as n.

    >>> correlate({"a": [1, 2, 3, 4], "b": [1, 3, 2, None]}, "listwise")
    Correlations of 2 variables, n = 3.
    Missing values: listwise deletion kept 3 of 4 rows.
    <BLANKLINE>
           a      b
    a  1.000  0.500
    b  0.500  1.000
    """
    C = as_correlations(X, missing)
    wide = C.n_obs is not None and C.n_obs <= len(C.names)  # as in any Q-type analysis
    if C.problem and not wide:
        warn(C.problem)
    return C


def as_correlations(data: Any, missing: str = "fiml") -> Correlations:
    """Correlations as they are, or those of raw data. The caller reports any `problem`."""
    check_choice(missing, RULES, tr("rule for missing values"))
    if isinstance(data, Correlations):
        return data
    X, n, notes = usable_rows(data, missing)
    if missing == "listwise" or not notes:
        S, mean, sd = _moments(X)
    elif missing == "pairwise":
        S, mean, sd = _pairwise_moments(X)
    elif _has_a_total(X):  # the estimates would hide it
        return as_correlations(X, "listwise")
    else:
        S, mean, sd = _likeliest_moments(X)
    return Correlations._of_rows(S, X.columns, n, mean, sd, notes)


def _has_a_total(X: pd.DataFrame) -> bool:
    """Whether some columns are exactly dependent, in all the rows that have them."""
    sd = _column_moments(X)[1]
    for _ in range(2):  # first in the complete rows, then in those that have the columns found
        if len(rows := X.dropna()) <= X.shape[1] + 1:
            return False
        values, V = eigen(np.cov(rows, rowvar=False) / np.outer(sd, sd))
        if values[-1] > ZERO:
            return False
        found = faults.involved(V[:, values <= ZERO], 1e-6)  # a smaller weight is rounding
        X, sd = X.loc[:, found], sd[found]
    return True


def _likeliest_moments(X: pd.DataFrame) -> tuple[Array, Array, Array]:
    centre, unit = _column_moments(X)
    mean, S, *_ = steady_moments((X.to_numpy() - centre) / unit)
    return S, centre + unit * mean, unit * np.sqrt(np.diag(S) * len(X) / (len(X) - 1))


def _moments(X: pd.DataFrame) -> tuple[Array, Array, Array]:
    """Covariances, means and deviations of complete rows."""
    M = X.to_numpy()
    mean = np.ones(len(M)) @ M / len(M)
    centred = M - mean
    S = centred.T @ centred / (len(M) - 1)
    sd = np.sqrt(np.diag(S))
    faults.check_variation(X, mean, sd)
    return S, mean, sd


def _pairwise_moments(X: pd.DataFrame) -> tuple[Array, Array, Array]:
    """Correlations from the rows that each pair shares; each column's own mean and deviation.

    These are the correlations of pandas' `corr`, which takes five times as long with 200 columns.
    """
    mean, sd = _column_moments(X)
    Z = np.nan_to_num((X.to_numpy() - mean) / sd)  # a gap adds nothing to any sum below
    present = X.notna().to_numpy(dtype=float)
    n, sums = present.T @ present, Z.T @ present  # entry (i, j): over the rows with both i and j
    squares = (Z**2).T @ present - sums**2 / n
    flat = squares < 1e-12 * n  # a variance that is only rounding error
    if flat.any():
        i, j = np.argwhere(flat)[0]
        raise InputError(
            tr(
                "There is no variance in {columns} over the {rows} that have both {pair}, "
                "so their correlation does not exist.",
                columns=X.columns[i],
                rows=tr_count("{n} row", "{n:,} rows", int(n[i, j])),
                pair=listed(X.columns[[i, j]]),
            )
        )
    return (Z.T @ Z - sums * sums.T / n) / np.sqrt(squares * squares.T), mean, sd


def _column_moments(X: pd.DataFrame) -> tuple[Array, Array]:
    # Of a whole table with gaps, pandas would make three copies.
    parts = [X.iloc[:, j : j + 25] for j in range(0, max(X.shape[1], 1), 25)]
    mean, sd = np.hstack([[part.mean(), part.std()] for part in parts])
    faults.check_variation(X, mean, sd)
    return mean, sd


def standardize(X: Any) -> pd.DataFrame:
    """z = (x − x̄)/s in each column, with divisor n − 1. Missing values stay missing.

    >>> standardize({"height": [160, 170, 180]})["height"].tolist()
    [-1.0, 0.0, 1.0]
    """
    X = as_table(X)
    faults.check_finite(X)
    mean, sd = _column_moments(X)
    return (X - mean) / sd
