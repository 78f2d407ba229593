"""Which of a fitted problem's restrictions the data resist most, by score tests.

A test divides the squared score of a restriction by its variance. That variance is what the free
parameters leave of the information, or of the sandwich's meat if the estimator is robust.
"""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from scipy.special import chdtrc

from fa_teach.confirmatory.blocks import thin
from fa_teach.confirmatory.estimation import as_cells, label
from fa_teach.confirmatory.fitted import Fit
from fa_teach.confirmatory.likelihood import expected_change, modification_index
from fa_teach.confirmatory.normal import Sample
from fa_teach.confirmatory.parameters import Cells, Parameters
from fa_teach.confirmatory.syntax import Cell
from fa_teach.validation.arguments import Array

# If the free parameters leave a cell only this share of its information, that is rounding error,
# and the model would not be identified with the cell free.
ABSORBED = 1e-8
AT_ONCE = 200  # cells, to bound the memory


class Release(NamedTuple):
    """Some cells of one group, each of which might be set free: a row for each."""

    score: Array
    information: Array  # with itself
    meat: Array
    shared_information: Array  # with each of θ
    shared_meat: Array


def modification_indices(fit: Fit) -> pd.DataFrame:
    """For each loading or covariance that is fixed: its test, and the change expected in it."""
    (at,), spec, n = fit.tables, fit.problem.spec, fit.problem.n
    lower, higher = ({cell[k] for cell in spec.second_order} for k in (0, 1))
    taken = {cell for cell, _ in fit.problem.keys} | set(spec.units)
    fixed = [
        (i, k)
        for i in range(at.one)
        for k in range(i + 1, at.one)
        if (i, k) not in taken and not (k in higher and (i < at.p or i in lower))
    ]
    chi2, change = np.full((2, len(fixed)), np.nan)
    for start, cells in zip(range(0, len(fixed), AT_ONCE), _release_fixed(fit, fixed), strict=True):
        block = slice(start, start + AT_ONCE)
        left, variance = map(np.diag, _left_over(fit, cells))
        identified = left > ABSORBED * cells.information
        g = -2 * cells.score / n  # the slope of Δ, and its curvature once θ has adjusted
        c = 2 * np.where(identified, left, np.nan) / n
        scaling = np.where(identified, variance, np.nan) / left  # 1, unless the fit is robust
        chi2[block] = modification_index(g, c, n) / scaling
        change[block] = expected_change(g, c)
    rows, columns = as_cells(fixed)
    own, whole = np.diag(at.table), np.append(np.diag(at.Sigma), np.diag(at.Phi))
    unit = np.where(
        at.arrows[rows, columns], whole[rows] / whole[columns], own[rows] * own[columns]
    )
    table = pd.DataFrame(
        {
            "fall_in_chi2": chi2,
            "expected_value": change / np.sqrt(np.where(unit > 0, unit, np.nan)),
        },
        [spec.label(cell) for cell in fixed],
    )
    return table.dropna().sort_values("fall_in_chi2", ascending=False, kind="stable")


def equality_tests(fit: Fit, among: Collection[Cell]) -> pd.DataFrame:
    """The same test for each shared parameter: what if each group had its own value?"""
    shared = [cell for cell, owner in fit.problem.keys if owner is None and cell in among]
    tests = {}
    others = [_release_shared(fit, g, shared) for g in range(1, len(fit.tables))]
    for k, cell in enumerate(shared):
        cells = Release(
            *(np.array([part[k] for part in parts]) for parts in zip(*others, strict=True))
        )
        left, variance = _left_over(fit, cells)
        if (
            np.linalg.eigvalsh(left)[0] > ABSORBED * cells.information.max()
        ):  # else it alone links them
            chi2 = cells.score @ np.linalg.solve(variance, cells.score)
            tests[label(fit.problem.spec, cell)] = chi2, len(others), chdtrc(len(others), chi2)
    table = pd.DataFrame(list(tests.values()), list(tests), ["fall_in_chi2", "df", "p_value"])
    return table.sort_values("fall_in_chi2", ascending=False, kind="stable")


def changes_if_freed(fit: Fit, g: int, among: Collection[Cell]) -> Array:
    """About how θ would change if group g had its own value of a shared cell: a row for each."""
    shared = [cell for cell, owner in fit.problem.keys if owner is None and cell in among]
    cells = _release_shared(fit, g, shared)
    left = np.diag(_left_over(fit, cells)[0])
    change = cells.score / np.where(left > ABSORBED * cells.information, left, np.inf)
    return -change[:, None] * cells.shared_information @ fit.bread


def _release_shared(fit: Fit, g: int, cells: Sequence[Cell]) -> Release:
    """The group's own part of the fit has all that is needed, as these cells are in it."""
    group, at = fit.problem.groups[g], fit.tables[g]
    place = {fit.problem.keys[slot][0]: k for k, slot in enumerate(group.slots)}
    own = np.array([place[cell] for cell in cells], dtype=int)
    information, meat = np.zeros((2, len(cells), len(fit.theta)))
    information[:, group.slots], meat[:, group.slots] = fit.informations[g][own], fit.meats[g][own]
    score = group.sample.derivatives(at, group.free)[0][own]
    return Release(score, fit.informations[g][own, own], fit.meats[g][own, own], information, meat)


def _release_fixed(fit: Fit, cells: Sequence[Cell]) -> list[Release]:
    """In a fit of one group, a block of the cells at a time."""
    (at,), (group,), (sample,) = fit.tables, fit.problem.groups, fit.samples
    each = [as_cells(cells[start : start + AT_ONCE]) for start in range(0, len(cells), AT_ONCE)]
    if fit.plain:
        return [_release_plain(cast(Sample, sample), at, block, group.free) for block in each]
    J, pull = thin(sample.jacobian(at, group.free)), sample.pull(at)
    new = [thin(sample.jacobian(at, block)) for block in each]
    informations = meats = _through(sample.W(at), new, J)
    if fit.method.estimator != "ml":
        meats = _through(sample.WGammaW(at), new, J)
    return [
        Release(block @ pull, own, own_meat, shared, shared_meat)
        for block, (own, shared), (own_meat, shared_meat) in zip(
            new, informations, meats, strict=True
        )
    ]


def _release_plain(sample: Sample, at: Parameters, cells: Cells, free: Cells) -> Release:
    slopes = at.slopes(cells)
    own = np.diag(sample.information(at, slopes, slopes))
    shared = sample.information(at, slopes, at.slopes(free))
    return Release(sample.score(at, cells), own, own, shared, shared)


def _through(M: Any, new: list[Any], J: Any) -> list[tuple[Array, Array]]:
    """For each block N of new slopes: the diagonal of NᵀMN, and NᵀMJ. N and J are `thin`."""
    MJ = (J @ M).T
    MJ = MJ.toarray() if issparse(MJ) else np.ascontiguousarray(MJ)
    return [((block * (block @ M)).sum(axis=1), block @ MJ) for block in new]


def _left_over(fit: Fit, cells: Release) -> tuple[Array, Array]:
    """The information and the variance of the scores, once θ has absorbed what it can."""
    absorbed = cells.shared_information @ fit.bread
    left = np.diag(cells.information) - absorbed @ cells.shared_information.T
    if fit.method.estimator == "ml":
        return left, left
    mixed = absorbed @ cells.shared_meat.T
    return left, np.diag(cells.meat) - mixed - mixed.T + absorbed @ fit.meat @ absorbed.T
