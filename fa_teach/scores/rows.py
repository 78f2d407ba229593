"""Score the user's rows: find the model's variables in them, standardise, and apply weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fa_teach.algebra.matrices import unit_diagonal
from fa_teach.correlations import Correlations, faults, standardize
from fa_teach.correlations.gaps import Incomplete
from fa_teach.language import listed, tr, tr_count
from fa_teach.presentation.display import warn
from fa_teach.validation.arguments import Array, as_frame, as_table
from fa_teach.validation.errors import InputError


def apply_weights(X: Any, B: pd.DataFrame, C: Correlations, Sigma: ArrayLike) -> pd.DataFrame:
    """ZB, with X standardised by the means and deviations of the data that were fitted.

    A gap counts as the value that Σ, the model's matrix, predicts from the row's answers.
    """
    X = _matching_columns(X, B.index)
    if C.mean is None or C.sd is None:
        if len(X) < 3:
            raise InputError(
                tr(
                    "The model was fitted to a matrix without means, so it cannot score {rows} "
                    "alone. Fit to the raw data, or give fa.Correlations the variables' mean and "
                    "sd.",
                    rows=tr_count("{n} row", "{n:,} rows", len(X)),
                )
            )
        warn(
            tr(
                "The model was fitted to a matrix without means, so these rows are standardised "
                "by their own means and deviations. For new rows, fit to the raw data instead."
            )
        )
        Z = standardize(X).to_numpy()
    else:
        Z = (X.to_numpy() - C.mean.to_numpy()) / C.sd.to_numpy()
    return pd.DataFrame(without_gaps(Z, Sigma) @ B.to_numpy(), X.index, B.columns)


def without_gaps(Z: Array, Sigma: ArrayLike) -> Array:
    """Standardised rows with each gap predicted. A row with no answer at all stays blank."""
    gaps = np.isnan(Z)
    if not gaps.any():
        return Z
    R = unit_diagonal(np.asarray(Sigma)) + 1e-6 * np.eye(Z.shape[1])  # components may leave no D
    filled = Incomplete(Z).expect(np.zeros(len(R)), R).filled
    filled[gaps.all(axis=1)] = np.nan
    return filled


def _matching_columns(data: Any, names: pd.Index) -> pd.DataFrame:
    """The fitted variables of the rows to be scored: by name, or by position if they have none."""
    if isinstance(data, Correlations):
        raise InputError(
            tr("Scores need raw data, with a row for each observation, not correlations.")
        )
    if isinstance(data, Mapping) and all(map(pd.api.types.is_scalar, data.values())):
        data = pd.Series(data)
    X = as_frame(data)
    if isinstance(data, pd.Series | list | tuple | np.ndarray) and X.shape[1] == 1:
        X = X.T  # a single row
    if set(X.columns) == set(range(len(names))):  # positions, unless the model has them as names
        labelled = isinstance(data, pd.DataFrame | pd.Series | Mapping)
        if not (labelled and set(names) == set(X.columns)):
            X = X.set_axis(names[X.columns], axis=1)
    if absent := [name for name in names if name not in X.columns]:
        raise InputError(
            tr(
                "Scores need every variable of the model, but X lacks {absent}. Its columns are "
                "{columns}.",
                absent=listed(absent),
                columns=listed(X.columns),
            )
        )
    X = as_table(X.loc[:, list(names)])
    faults.check_raw(X)
    faults.check_finite(X)
    return X
