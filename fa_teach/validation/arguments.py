"""Check what the user passed, once, at the entry, and say what is wrong in words."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from fa_teach.language import listed, tr
from fa_teach.validation.errors import InputError

Array = NDArray[Any]
Seed = int | np.random.Generator

MAX_VARIABLES = 2_000


def as_matrix(values: ArrayLike) -> Array:
    """A two-dimensional array of finite numbers. A flat list is one column."""
    try:
        M = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(tr("Expected a matrix of numbers ({error}).", error=error)) from None
    if M.ndim not in (1, 2) or M.size == 0:
        raise InputError(
            tr("Expected a matrix of numbers, but its shape is {shape}.", shape=M.shape)
        )
    if not np.isfinite(M).all():
        raise InputError(tr("The matrix holds a missing or infinite value."))
    return M.reshape(len(M), -1)


def as_symmetric(values: ArrayLike, size: int | None = None) -> Array:
    """A square matrix that equals its transpose, with `size` rows if that is given."""
    S = as_matrix(values)
    if S.shape != (size or len(S),) * 2:
        wanted = f"{size} × {size}" if size else tr("square")
        raise InputError(
            tr(
                "Expected a {wanted} matrix, but it is {rows} × {columns}.",
                wanted=wanted,
                rows=len(S),
                columns=S.shape[1],
            )
        )
    if abs(S - S.T).max() > 1e-6 * abs(S).max():
        raise InputError(tr("Expected a symmetric matrix, but it differs from its transpose."))
    return S


def as_vector(values: ArrayLike, p: int, what: str) -> Array:
    """One number for each of p variables."""
    v = as_matrix(values)
    if v.shape != (p, 1):
        raise InputError(
            tr(
                "Expected {p} {what}, one for each variable, but got {size} numbers.",
                p=p,
                what=what,
                size=v.size,
            )
        )
    return v[:, 0]


def as_frame(data: Any) -> pd.DataFrame:
    """The data as a DataFrame, whatever its cells hold."""
    if isinstance(data, pd.DataFrame):
        return data
    try:
        return pd.DataFrame(data, copy=False)
    except (TypeError, ValueError):
        raise InputError(
            tr(
                "Expected a table, with a column for each variable, but got a {name}. To read a "
                "file, use fa.read_table(path).",
                name=type(data).__name__,
            )
        ) from None


def as_table(data: Any) -> pd.DataFrame:
    """A DataFrame of floats with distinct column names. Missing values stay missing."""
    X = as_frame(data)
    if X.shape[1] > MAX_VARIABLES:
        raise InputError(
            tr(
                "There are {p:,} variables, and the limit is {max_variables:,}. Each variable "
                "should be a column and each observation a row.",
                p=X.shape[1],
                max_variables=MAX_VARIABLES,
            )
        )
    if X.columns.has_duplicates:
        twice = listed(X.columns[X.columns.duplicated()].unique())
        raise InputError(
            tr("More than one column is called {twice}. Give each its own name.", twice=twice)
        )
    names = labels(X.columns)
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in set(X.dtypes)):
        X = _without_text(X.set_axis(names, axis=1))
    return pd.DataFrame(X.to_numpy(dtype=float), X.index, names, copy=False)


def _without_text(X: pd.DataFrame) -> pd.DataFrame:
    numbers, faults = {}, []
    for j, (name, column) in enumerate(X.items()):
        cells = column if column.dtype.kind in "fiub" else column.astype(str).where(column.notna())
        numbers[j] = pd.to_numeric(cells, errors="coerce").astype(float).to_numpy()
        rows = np.flatnonzero(np.isnan(numbers[j]) & column.notna().to_numpy())
        if len(rows):
            faults.append(
                tr(
                    "{name} ({text} in row {row})",
                    name=name,
                    text=repr(str(column.iloc[rows[0]])[:40]),
                    row=rows[0] + 1,
                )
            )
    if faults:
        raise InputError(
            tr(
                "There is text where numbers should be, in {faults}. Correct the cell, leave the "
                "column out, or, if it names the rows, make it the index with X.set_index(name).",
                faults=listed(faults),
            )
        )
    return pd.DataFrame(numbers, X.index)


def is_unnamed(index: pd.Index) -> bool:
    """Whether these are only the positions 0, 1, 2, … that pandas gives in place of names."""
    return index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))


def labels(index: pd.Index) -> pd.Index:
    """The variables' own names, or x1, x2, … if they have none."""
    return numbered("x", len(index)) if is_unnamed(index) else index.to_flat_index().rename(None)


def row_labels(M: Any) -> pd.Index:
    """The names of the variables in the rows of a matrix."""
    return labels(M.index if isinstance(M, pd.DataFrame | pd.Series) else pd.RangeIndex(len(M)))


def numbered(prefix: str, count: int) -> pd.Index:
    """Names such as F1, F2, F3."""
    return pd.Index([f"{prefix}{j + 1}" for j in range(count)])


def check_choice(value: Any, choices: Collection[str], what: str) -> None:
    """Refuse anything but one of the named choices."""
    if not (isinstance(value, str) and value in choices):
        raise InputError(
            tr(
                "There is no {what} {value}. Choose from {choices}.",
                what=what,
                value=repr(value),
                choices=", ".join(choices),
            )
        )


def check_count(value: Any, what: str, low: int = 1, high: int = 10**12) -> None:
    """Refuse anything but a whole number from low to high."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < low:
        raise InputError(
            tr(
                "{what} must be a whole number, at least {low}, but it is {value}.",
                what=what,
                low=low,
                value=repr(value),
            )
        )
    if int(value) > high:
        raise InputError(
            tr("{what} is {value:,}, and the limit is {high:,}.", what=what, value=value, high=high)
        )


def check_range(value: Any, what: str, low: float, high: float) -> None:
    """Refuse anything but a number from low to high."""
    if not (isinstance(value, Real) and low <= float(value) <= high):
        raise InputError(
            tr(
                "{what} must be a number from {low:g} to {high:g}, but it is {value}.",
                what=what,
                low=low,
                high=high,
                value=repr(value),
            )
        )


def check_factors(m: Any, p: int) -> None:
    """Refuse a number of factors that no method could extract from p variables."""
    check_count(m, tr("The number of factors"))
    if m > p:
        raise InputError(
            tr("{m} factors cannot be extracted from {p} variables. Ask for fewer.", m=m, p=p)
        )
