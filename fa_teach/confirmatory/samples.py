"""From the user's rows to what each estimator fits, in standard units."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from fa_teach.algebra.matrices import ZERO, eigenvalues_exceed, unit_diagonal
from fa_teach.confirmatory.choice import Method
from fa_teach.confirmatory.estimation import Data, as_cells
from fa_teach.confirmatory.incomplete import RowsWithGaps
from fa_teach.confirmatory.moments import Rows
from fa_teach.confirmatory.normal import Sample
from fa_teach.confirmatory.ordinal import Ratings
from fa_teach.confirmatory.refusals import UnfitGroup
from fa_teach.correlations import Correlations, as_correlations, faults
from fa_teach.correlations.gaps import em_moments
from fa_teach.correlations.influence import Polychorics, with_influence
from fa_teach.correlations.ordinal import BOUND, category_codes
from fa_teach.language import listed, tr, tr_count
from fa_teach.validation.arguments import Array, as_frame, as_table, labels
from fa_teach.validation.errors import InputError


def one_sample(
    data: pd.DataFrame | Correlations, method: Method
) -> tuple[Correlations, Data, Array]:
    """The correlations to be shown, the sample to be fitted, and each variable's raw unit."""
    if isinstance(data, Correlations) or (method.estimator, method.missing) == ("ml", "pairwise"):
        C = as_correlations(data, "pairwise")
        R, n = C.checked(), C.sample_size(tr("A confirmatory model"))
        if n <= len(R):
            raise InputError(
                tr(
                    "The sample size is {n}, and a model of {p} variables needs more rows than "
                    "variables.",
                    n=n,
                    p=len(R),
                )
            )
        return C, Sample(R, np.zeros(len(R)), n), _unit(C, n)
    names, kept = data.columns, rows_used(data, method)
    if method.missing in (None, "listwise"):
        C = as_correlations(data, "listwise")
        R, n = C.checked(), int(kept.sum())
        if method.estimator != "wlsmv":
            Z = (data.to_numpy()[kept] - np.asarray(C.mean)) / _unit(C, n)
            return C, Rows(R, np.zeros(len(R)), n, Z), _unit(C, n)
    X, n, notes = data.to_numpy()[kept], int(kept.sum()), note_of_gaps(data, kept, method)
    centre, unit = mean_and_sd(X)
    sample: Data
    if ordinal := method.estimator == "wlsmv":
        sample = Ratings(polychorics(category_codes(data[kept]), names, method), as_cells([]))
        sd, unit = unit, np.ones(len(unit))
    else:
        found = measurements((X - centre) / unit, names)
        centre, unit = centre + unit * found.mean, unit * np.sqrt(np.diag(found.S))
        sample = RowsWithGaps(unit_diagonal(found.S), np.zeros(len(unit)), n, (X - centre) / unit)
        sd = unit
    R, sd = pd.DataFrame(sample.S, names, names), sd * np.sqrt(n / (n - 1))
    C = Correlations(R, n, mean=centre, sd=sd, notes=notes, polychoric=ordinal, quiet=True)
    return C, sample, unit


def _unit(C: Correlations, n: int) -> Array:
    """The standard deviations with divisor n, which maximum likelihood uses."""
    return np.sqrt((n - 1) / n) * (np.ones(len(C.names)) if C.sd is None else C.sd.to_numpy())


def with_names(data: Any) -> pd.DataFrame:
    X = as_frame(data)
    return X.set_axis(labels(X.columns), axis=1)


def checked_table(data: pd.DataFrame) -> pd.DataFrame:
    """Raw rows of finite numbers or gaps, in which every variable varies."""
    X = as_table(data)
    faults.check_raw(X)
    faults.check_enough_rows(X, len(X))
    faults.check_finite(X)
    if (empty := np.isnan(X.to_numpy()).all(axis=0)).any():
        raise InputError(tr("There are no answers to {columns}.", columns=listed(X.columns[empty])))
    faults.check_variation(X, *mean_and_sd(X.to_numpy()))
    return X


def mean_and_sd(X: Array) -> tuple[Array, Array]:
    """Of each variable's own answers, with divisor n."""
    if np.isnan(X).any():
        return np.nanmean(X, axis=0), np.nanstd(X, axis=0)
    return X.mean(axis=0), X.std(axis=0)


def rows_used(X: pd.DataFrame, method: Method) -> Array:
    given = ~np.isnan(X.to_numpy())
    return given.all(axis=1) if method.missing == "listwise" else given.any(axis=1)


def note_of_gaps(X: pd.DataFrame, kept: Array, method: Method) -> tuple[str, ...]:
    if method.missing == "listwise":
        return (
            tr(
                "Missing values: listwise deletion kept {count:,} of {total:,} rows.",
                count=kept.sum(),
                total=len(X),
            ),
        )
    gaps, notes = np.isnan(X.to_numpy()[kept]), []
    if gaps.any():
        notes.append(
            tr(
                "Missing values: {gaps} ({mean:.1%} of the answers) in {rows}.",
                gaps=tr_count("{n} gap", "{n:,} gaps", int(gaps.sum())),
                mean=gaps.mean(),
                rows=tr_count("{n} row", "{n:,} rows", int(gaps.any(axis=1).sum())),
            )
        )
    if not kept.all():
        notes.append(
            tr(
                "Rows with no answers are left out, and {count:,} of {total:,} remain.",
                count=kept.sum(),
                total=len(X),
            )
        )
    return tuple(notes)


def measurements(Z: Array, names: pd.Index, group: str = "") -> Rows:
    """One group's standardised rows, with their means and covariances."""
    _check_group(Z, names, group)
    if np.isnan(Z).any():
        mean, S, _, converged = em_moments(Z)
        if not converged:
            _refuse(
                group, tr("has too few rows for so many gaps, or a variable that repeats others")
            )
        return RowsWithGaps(S, mean, len(Z), Z)
    S = np.cov(Z.T, bias=True)
    if not eigenvalues_exceed(unit_diagonal(S), ZERO):
        _refuse(group, tr("has a variable that is an exact combination of the others"))
    return Rows(S, Z.mean(axis=0), len(Z), Z)


def polychorics(codes: Array, names: pd.Index, method: Method, group: str = "") -> Polychorics:
    _check_group(np.where(codes < 0, np.nan, codes), names, group)
    found = with_influence(codes, impute=method.missing == "impute" and -1 in codes)
    if len(extreme := np.argwhere(np.triu(abs(found.R) >= BOUND, 1))):
        _refuse(
            group,
            tr(
                "has nobody whom {names} rank differently, which makes their polychoric "
                "correlation perfect",
                names=listed(names[extreme[0]]),
            ),
        )
    return found


class Categories(NamedTuple):
    codes: Array
    notes: tuple[str, ...]


def common_categories(X: pd.DataFrame, groups: Array) -> Categories:
    """Code the answers. One that some group never gave joins its neighbour, in all the groups."""
    codes, merged = category_codes(X), []
    for name, column in zip(X.columns, codes.T, strict=True):
        given = column >= 0
        counts = np.zeros((groups.max() + 1, column.max() + 1))
        np.add.at(counts, (groups[given], column[given]), 1)
        if counts.min() > 0:
            continue
        merged.append(name)
        while counts.min() == 0 and counts.shape[1] > 2:
            rare = int(np.argmin(counts.min(axis=0)))
            towards_middle = rare + 1 if rare < counts.shape[1] / 2 else rare - 1
            low = min(rare, towards_middle)
            counts[:, low] += counts[:, low + 1]
            counts = np.delete(counts, low + 1, axis=1)
            column[column > low] -= 1
    note = tr(
        "In {merged}, an answer that some group never gave is merged with the next one, in "
        "every group.",
        merged=listed(merged),
    )
    return Categories(codes, (note,) if merged else ())


def _check_group(X: Array, names: pd.Index, group: str) -> None:
    if len(X) <= X.shape[1]:
        _refuse(
            group,
            tr(
                "has {rows} for {p} variables",
                rows=tr_count("{n} row", "{n:,} rows", len(X)),
                p=X.shape[1],
            ),
        )
    if (constant := ~(np.fmax.reduce(X) > np.fmin.reduce(X))).any():
        _refuse(group, tr("has no variance in {names}", names=listed(names[constant])))
    if not (given := ~np.isnan(X)).all():
        together = given.T.astype(float) @ given
        if len(apart := np.argwhere(np.triu(together < 3, 1))):
            _refuse(
                group,
                tr("has fewer than 3 rows that answer both {names}", names=listed(names[apart[0]])),
            )


def _refuse(group: str, fault: str) -> None:
    if group:
        raise UnfitGroup(group, fault)
    raise InputError(tr("The table {fault}, so no model can be fitted to it.", fault=fault))
