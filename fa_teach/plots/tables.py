"""Whatever a plot is given, as a labelled table of numbers."""

from typing import Any

import numpy as np
import pandas as pd

from fa_teach.language import listed, tr
from fa_teach.validation.arguments import is_unnamed, numbered
from fa_teach.validation.errors import InputError


def as_table(values: Any, rows: str = "x", columns: str = "F") -> pd.DataFrame:
    """A table of floats. Where there are no labels, number from 1 after the given prefixes."""
    try:
        labelled = isinstance(values, pd.DataFrame | pd.Series)
        table = pd.DataFrame(values if labelled else np.asarray(values, dtype=float)).astype(float)
    except (TypeError, ValueError) as error:
        raise InputError(tr("This plot needs a table of numbers ({error}).", error=error)) from None
    if table.empty or table.isna().all(axis=None):
        raise InputError(tr("There is nothing to plot: the table holds no numbers."))
    if np.isinf(table.to_numpy()).any():
        raise InputError(tr("The table holds an infinite value, which cannot be drawn."))
    if is_unnamed(table.index):
        table.index = numbered(rows, len(table))
    if is_unnamed(table.columns):
        table.columns = numbered(columns, table.shape[1])
    return table


def as_loadings(source: Any) -> pd.DataFrame:
    """The p × m loadings of a model, or the given table of them."""
    A = as_table(part(source, "loadings"))
    if gaps := list(A.index[A.isna().any(axis=1)]):
        raise InputError(tr("The loadings of {gaps} are missing.", gaps=listed(gaps)))
    return A


def part(source: Any, name: str, default: Any = ...) -> Any:
    """The named part of a result; for a table, whose columns look like parts, the table itself."""
    fallback = source if default is ... else default
    if isinstance(source, pd.DataFrame | pd.Series):
        return fallback
    return getattr(source, name, fallback)


def units(source: Any) -> np.ndarray:
    """What standardises a model's variables: their deviations if it analysed covariances, or 1."""
    return np.asarray(source.correlations.sd if part(source, "covariance", False) else 1.0)


def is_symmetric(values: Any) -> bool:
    """Whether this is a square matrix equal to its transpose."""
    S = np.asarray(values)
    return S.shape == S.T.shape and np.allclose(S, S.T, atol=1e-6, equal_nan=True)
