"""Find what is wrong with a table or a matrix, and name the columns responsible."""

from typing import Any

import numpy as np
import pandas as pd

from fa_teach.algebra.matrices import ZERO, eigen, eigenvalues_exceed
from fa_teach.language import listed, sentences, tr, tr_count, tr_later
from fa_teach.validation.advice import advice, option
from fa_teach.validation.arguments import Array
from fa_teach.validation.errors import InputError

NEARLY_ZERO = 1e-4  # a total that was rounded leaves an eigenvalue below this


def matrix_problem(R: Array, names: pd.Index, n_obs: int | None) -> str | None:
    """Why R is impossible, singular or nearly singular; None if it is sound."""
    if eigenvalues_exceed(R, NEARLY_ZERO):
        return None
    values, V = eigen(R)
    p, rank = len(R), int(np.sum(values > ZERO))
    if values[-1] < -ZERO:
        # λ = Σ rᵢⱼηᵢηⱼ, so the most negative term does most to drag λ below zero.
        i, j = sorted(divmod(int(np.argmin((R * np.outer(V[:, -1], V[:, -1])).round(9))), p))
        smallest, first, second, r = values[-1], names[i], names[j], R[i, j]
        problem = tr(
            "The correlation matrix is not positive definite: its smallest eigenvalue is "
            "{smallest:.3g}, so no data could have these correlations. If it was typed, look "
            "for a slip, first at {first} with {second} ({r:.2f}).",
            smallest=smallest,
            first=first,
            second=second,
            r=r,
        )
        remedy = advice(
            tr(
                "If it comes from rounding, pairwise deletion or polychoric estimates, "
                ".smoothed() gives a valid matrix close to it."
            ),
            tr(
                "If it comes from rounding, pairwise deletion or polychoric estimates, give more "
                "decimals, or analyse the Pearson correlations of the complete rows."
            ),
        )
        return sentences([problem, remedy])
    if n_obs is not None and n_obs <= p:
        return tr(
            "The correlation matrix is singular (rank {rank} of {p}) because there are too "
            "few rows: {n_obs} for {p} variables. Common factors need more rows than "
            "variables.",
            rank=rank,
            p=p,
            n_obs=n_obs,
        )
    if rank < p:
        return tr(
            "The correlation matrix is singular (rank {rank} of {p}): among {names}, a column "
            "is an exact combination of others, such as a total or a copy. Leave that column "
            "out{excluding}.",
            rank=rank,
            p=p,
            names=listed(names[involved(V[:, rank:], 1e-06)]),
            excluding=excluding(),
        )
    return tr(
        "The correlation matrix is nearly singular (smallest eigenvalue {smallest:.1e}): among "
        "{names}, a column is almost a combination of others, such as a rounded total. If so, "
        "leave it out{excluding}.",
        smallest=values[-1],
        names=listed(names[involved(V[:, values <= NEARLY_ZERO], 0.02)]),
        excluding=excluding(),
    )


def excluding(names: Any = ...) -> str:
    """How to leave columns out, for a reader at the command line."""
    return advice(terminal=tr(" with {option}", option=option("exclude", names)))


def involved(directions: Array, weight: float) -> np.ndarray:
    """Which variables have more than this weight in the given eigenvectors."""
    return np.linalg.norm(directions, axis=1) > weight


def check_matrix(S: Array, names: pd.Index) -> None:
    """Refuse what is not a correlation or covariance matrix, naming the first entry at fault."""
    variances = np.diag(S)
    if not (variances > 0).all():
        raise InputError(
            tr(
                "The diagonal must hold 1, or a positive variance, but it does not for {names}.",
                names=listed(names[~(variances > 0)]),
            )
        )
    with np.errstate(invalid="ignore"):
        R = S / np.outer(np.sqrt(variances), np.sqrt(variances))
        faults = [
            (~np.isfinite(R), tr_later("{entry} is missing or infinite. Give the whole matrix.")),
            (
                abs(R - R.T) > 1e-6,
                tr_later(
                    "{entry} differs on the two sides of the diagonal: the matrix is not symmetric."
                ),
            ),
            (
                abs(R) > 1 + ZERO,
                tr_later("{entry} means a correlation outside -1 to 1, which is impossible."),
            ),
        ]
    for where, fault in faults:
        if where.any():
            i, j = np.argwhere(where)[0]
            first, second, value = names[i], names[j], S[i, j]
            entry = tr(
                "The entry for {first} with {second} ({value:g})",
                first=first,
                second=second,
                value=value,
            )
            raise InputError(tr(fault, entry=entry))


def check_raw(X: pd.DataFrame) -> None:
    """Refuse a correlation matrix that was passed in place of rows of observations."""
    M = X.to_numpy()
    if len(M) == M.shape[1] > 1 and (np.diag(M) > 0).all():
        mirrored = np.isclose(M, M.T, rtol=1e-3, atol=0) | np.isnan(M) | np.isnan(M.T)
        bounded = np.allclose(np.diag(M), 1) and np.nanmax(abs(M)) < 1 + ZERO
        if mirrored.all() or bounded:
            problem = tr(
                "This looks like a correlation matrix (or a covariance matrix), not raw data "
                "with a row for each observation. Scores need the raw data."
            )
            remedy = advice(
                tr(
                    "Pass a matrix as fa.Correlations(R, n_obs=...), or read it with "
                    "fa.read_correlations(path)."
                )
            )
            raise InputError(sentences([problem, remedy]))


def check_finite(X: pd.DataFrame) -> None:
    """Refuse infinite values, and those whose squares would be."""
    M = X.to_numpy()
    if (where := ((M > 1e140) | (M < -1e140)).any(axis=0)).any():
        raise InputError(
            tr(
                "There is an infinite or enormous value in {columns}.",
                columns=listed(X.columns[where]),
            )
        )


def check_enough_rows(X: pd.DataFrame, n: int) -> None:
    """Refuse fewer than three usable rows: two points always lie on a line."""
    if n >= 3:
        return
    gaps = X.isna().sum().sort_values(ascending=False, kind="stable")
    if len(X) < 3:
        raise InputError(
            tr("There are too few rows: {total}. A correlation needs at least 3.", total=len(X))
        )
    worst = listed((f"{name} ({count})" for name, count in gaps[gaps > 0].items()), most=5)
    raise InputError(
        tr(
            "There are too few rows: missing values leave {rows} of {total:,}. The columns with "
            "most missing are {worst}. Leave out the emptiest{excluding}.",
            rows=tr_count("{n} row", "{n:,} rows", n),
            total=len(X),
            worst=worst,
            excluding=excluding(),
        )
    )


def check_variation(X: pd.DataFrame, mean: Array, sd: Array) -> None:
    """Refuse a column that is constant, to within the rounding error of adding up its rows."""
    if (constant := ~(sd > (1e-14 + 2e-16 * len(X)) * abs(mean))).any():
        raise InputError(
            tr(
                "There is no variance in {columns}: every row used has the same value, so no "
                "correlation with it exists. Leave out any constant column{excluding}.",
                columns=listed(X.columns[constant]),
                excluding=excluding(),
            )
        )
