"""Gaps hide misfit, which flatters the indices. So measure it against the saturated estimates.

These are Zhang and Savalei's (2023) versions 3 and, for plain maximum likelihood, 6. The fit weighs
s − σ by the information VHV, where that of complete rows would weigh it by nV. completed.py
explains H, G and D = VJ, which are here those of the saturated model.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np

from fa_teach.confirmatory import robust
from fa_teach.confirmatory.blocks import inverse, product, weighted_squares
from fa_teach.confirmatory.completed import Completed
from fa_teach.confirmatory.fitted import Fit
from fa_teach.confirmatory.incomplete import RowsWithGaps
from fa_teach.confirmatory.moments import weigh
from fa_teach.confirmatory.normal import Sample
from fa_teach.confirmatory.products import halves, pairs, transform
from fa_teach.validation.arguments import Array

Misfit = tuple[float, float]  # a model's T, and what that would average if the model were true
Misfits = tuple[Misfit, Misfit]  # of the model, and of the baseline


def as_if_complete(fits: Sequence[Fit]) -> list[Misfits]:
    """Of several models for the same rows, since nearly all the work is the saturated model's."""
    samples, normal = cast(list[RowsWithGaps], fits[0].samples), fits[0].method.estimator == "ml"
    null_T = whole = null_absorbed = 0.0
    by_group = []
    for g, rows in enumerate(samples):
        Js = [rows.jacobian(fit.tables[g], fit.problem.groups[g].free) for fit in fits]
        trace, (baseline, *layers) = _traces(rows, [_baseline_jacobian(len(rows.S)), *Js], normal)
        null_T += _baseline_T(rows)
        whole += trace
        null_absorbed += _absorbed(*baseline)
        by_group.append(layers)
    found = []
    for fit, *layers in zip(fits, *by_group, strict=True):
        each = zip(samples, fit.tables, strict=True)
        T = sum(rows.n * Sample(rows.S, rows.mean, rows.n).discrepancy(at) for rows, at in each)
        absorbed = _absorbed(*map(fit.problem.total, zip(*layers, strict=True)))
        found.append(((T, whole - absorbed), (null_T, whole - null_absorbed)))
    return found


def _baseline_T(rows: RowsWithGaps) -> float:
    means, variances = rows.own_moments
    squares = np.diag(rows.S) + (rows.mean - means) ** 2
    return rows.n * float(np.sum(np.log(variances) + squares / variances - 1) - rows.log_det)


def _baseline_jacobian(p: int) -> Array:
    """Its parameters are the means and the variances."""
    i, k = pairs(p)
    free = np.append(np.ones(p, dtype=bool), i == k)
    return (np.arange(len(free))[:, None] == np.flatnonzero(free)).astype(float)


def _traces(rows: RowsWithGaps, Js: list[Array], normal: bool) -> tuple[float, list[list[Array]]]:
    """tr nVΓ, and for each J the layers that `_absorbed` needs. For `normal` answers, G = H."""
    n, kind, K = rows.n, rows.patterns.kind, np.linalg.inv(rows.S)
    saturated = Completed(rows.patterns, rows.mean, rows.S)
    H = saturated.H(observed=True, kind=kind)
    G = H.copy() if normal else saturated.G(kind)
    Ds = [weigh(J.T.copy(), K).T for J in Js]
    informations = [D.T @ product(H, D) for D in Ds]
    H = inverse(H)
    layers = []
    for J, D, information in zip(Js, Ds, informations, strict=True):
        GD = product(G, D)
        layers.append([information, D.T @ GD, n * GD.T @ product(H, J), n * J.T @ D])
    # tr nVΓ = n tr(GH⁻¹V⁻¹H⁻¹). With S = LLᵀ, these lines multiply H⁻¹ by a square root of V⁻¹.
    half: Array = halves(len(K)).astype(kind)
    H /= half
    H = transform(H, np.linalg.cholesky(rows.S).T)
    H *= np.sqrt(half)
    return n * weighted_squares(G, H), layers


def _absorbed(information: Array, meat: Array, mixed: Array, complete: Array) -> float:
    bread = np.linalg.inv(information)
    return float(2 * np.vdot(bread, mixed) - np.vdot(robust.sandwich(bread, meat), complete))
