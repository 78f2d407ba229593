"""Polychoric correlations: those of the normal variables supposed to lie behind ordered answers.

The estimate has two steps (Olsson, 1979). Each item's thresholds come from its own frequencies;
then each pair's ρ maximises the likelihood of its cross-table. The pairs are solved together, so
arrays here are pairs × categories × categories.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri, owens_t

from fa_teach.correlations import Correlations, as_correlations, usable_rows
from fa_teach.correlations.rating_gaps import DRAWS, completed_tables
from fa_teach.language import listed, sentences, tr
from fa_teach.presentation.display import warn
from fa_teach.validation.advice import advice
from fa_teach.validation.arguments import Array, check_count, check_range
from fa_teach.validation.errors import InputError

MAX_CATEGORIES = 20  # a column with more is a measurement, and its tables would be mostly empty
MAX_ITEMS = 500  # every pair has a table, and these are 125,000 pairs
BOUND = 0.9999  # on |ρ|, since the density has 1 − ρ² as a divisor
LOST = 1e-13  # a cell's probability is a difference of four, and below this it is rounding error
FAR = 10.0  # stands for an infinite threshold


def polychoric(X: Any, missing: str = "fiml", correction: float = 0) -> Correlations:
    """Polychoric correlations of items coded as ordered numbers; tetrachoric, if they are binary.

    `correction` is added to each empty cell of a cross-table. Some programs add 0.5.

    >>> X = [[0, 0]] * 40 + [[1, 1]] * 40 + [[0, 1]] * 20 + [[1, 0]] * 20
    >>> print(polychoric(X).matrix.loc["x1", "x2"].round(3))  # Pearson's r is only 1/3
    0.5
    """
    check_range(correction, "correction", 0, 1)
    rows = usable_rows(X, missing)[0]
    names, p = rows.columns, rows.shape[1]
    check_count(p, tr("The number of items"), high=MAX_ITEMS)
    pearson = as_correlations(X, missing)
    codes = category_codes(rows)
    if missing == "fiml" and (codes < 0).any():
        counts = completed_cross_tables(codes)
    else:
        counts = cross_tables(codes)
    margins = np.einsum("iiaa->ia", counts)
    cuts, used = thresholds_of(margins), margins > 0

    R, start = np.eye(p), np.asarray(pearson)
    for i, j in batches_of_pairs(p):
        tables = counts[i, j]
        tables += correction * ((tables == 0) & used[i, :, None] & used[j, None, :])
        R[i, j] = R[j, i] = most_likely(tables, cuts[i, :, None], cuts[j, None, :], start[i, j])

    if extreme := [
        tr("{first} with {second}", first=names[i], second=names[j])
        for i, j in np.argwhere(np.triu(abs(R) >= BOUND, 1))
    ]:
        fault = tr(
            "Empty cells push the polychoric correlation to 1 or -1 for {extreme}. Merge rare "
            "categories.",
            extreme=listed(extreme, most=5),
        )
        warn(sentences([fault, advice(tr("You can pass correction=0.5 instead."))]))
    notes = (tr("These are polychoric correlations."), *pearson.notes)
    table = pd.DataFrame(R, names, names)
    return Correlations(
        table, pearson.n_obs, mean=pearson.mean, sd=pearson.sd, notes=notes, polychoric=True
    )


def batches_of_pairs(p: int) -> list[Array]:
    return np.array_split(np.array(np.triu_indices(p, 1)), 1 + p * p // 2000, axis=1)


def category_codes(X: pd.DataFrame) -> Array:
    """Each item's answers, numbered in order from 0. A gap is −1."""
    codes = np.column_stack([pd.factorize(column, sort=True)[0] for column in X.to_numpy().T])
    if (continuous := codes.max(axis=0) >= MAX_CATEGORIES).any():
        raise InputError(
            tr(
                "Polychoric correlations are for items with at most {max_categories} ordered "
                "categories, but there are more in {columns}. For measurements, use {remedy}.",
                max_categories=MAX_CATEGORIES,
                columns=listed(X.columns[continuous]),
                remedy=advice("fa.correlate(X)", tr("Pearson correlations")),
            )
        )
    return codes


def completed_cross_tables(codes: Array) -> Array:
    """The average cross-tables, when plausible answers are drawn for the gaps."""
    return sum(map(cross_tables, completed_tables(codes)), np.zeros(1)) / DRAWS


def cross_tables(codes: Array) -> Array:
    """counts[i, j, a, b]: how many rows give answer a to item i and answer b to item j."""
    p, k = codes.shape[1], codes.max() + 1
    counts = np.zeros((p * k, p * k))
    for block in np.array_split(codes, 1 + len(codes) // 5000):
        ticked = (block[:, :, None] == np.arange(k)).reshape(len(block), -1).astype(np.float32)
        counts += ticked.T @ ticked  # a missing answer has code −1, and ticks no box
    return counts.reshape(p, k, p, k).transpose(0, 2, 1, 3)


def thresholds_of(margins: Array) -> Array:
    """The normal quantiles that cut each item into its observed shares, from −∞ to ∞."""
    shares = np.pad(margins.cumsum(axis=1), ((0, 0), (1, 0))) / margins.sum(axis=1, keepdims=True)
    cuts = np.clip(ndtri(shares), -FAR, FAR)
    return np.where(cuts == 0, 1e-12, cuts)  # Owen's formula divides by them


def most_likely(tables: Array, h: Array, k: Array, start: Array) -> Array:
    """Newton's method on the slope of each log-likelihood, bisecting when it would overshoot."""
    rho = perfect_order(tables) * BOUND
    i = np.flatnonzero(rho == 0)  # the pairs still moving
    rho[i] = np.clip(start[i], -0.9, 0.9)  # near ±1, Newton's steps are poor
    low, high = np.full_like(rho, -BOUND), np.full_like(rho, BOUND)
    for _ in range(100):  # halving the interval alone would need 25 steps
        if not len(i):
            break
        slope, curvature = _derivatives(tables[i], h[i], k[i], rho[i, None, None])
        low[i], high[i] = np.where(slope > 0, rho[i], low[i]), np.where(slope < 0, rho[i], high[i])
        new = rho[i] - slope / np.minimum(curvature, -1e-300)  # if not concave, it is halved below
        new = np.where((low[i] <= new) & (new <= high[i]), new, (low[i] + high[i]) / 2)
        moving = abs(new - rho[i]) > 1e-7  # far below any sampling error
        rho[i] = new
        i = i[moving]
    return rho


def perfect_order(tables: Array) -> Array:
    """1 if no two people are ranked oppositely by the items, −1 if none alike: then ρ = ±1."""

    def any_alike(T: Array) -> np.ndarray:
        return (T[:, 1:, 1:] * T.cumsum(axis=1).cumsum(axis=2)[:, :-1, :-1]).any(axis=(1, 2))

    return any_alike(tables).astype(float) - any_alike(tables[:, ::-1])


def _derivatives(tables: Array, h: Array, k: Array, rho: Array) -> tuple[Array, Array]:
    """The first two derivatives in ρ of the log-likelihood, Σ n ln π."""
    c, (density, q) = 1 - rho**2, bivariate_density(h, k, rho)
    pi = np.maximum(over_cells(bivariate_normal(h, k, rho)), 1e-300)
    first, second = over_cells(density), over_cells(density * (rho + h * k - rho * q) / c)
    # Far in a tail, π is lost to rounding. There ln π ≈ −q/2 at the cell's likeliest corner.
    lost = pi < LOST
    first, second = (np.divide(d, pi, out=np.zeros_like(pi), where=~lost) for d in (first, second))
    second -= first**2
    if (lost & (tables > 0)).any():
        first = np.where(lost, _tail_slope(q, h, k, rho), first)
    return (tables * first).sum(axis=(1, 2)), (tables * second).sum(axis=(1, 2))


def _tail_slope(q: Array, h: Array, k: Array, rho: Array) -> Array:
    def corners(M: Array) -> Array:
        return np.stack([M[:, 1:, 1:], M[:, 1:, :-1], M[:, :-1, 1:], M[:, :-1, :-1]])

    slopes = (h * k - rho * q - 3 * rho) / (1 - rho**2)
    return np.take_along_axis(corners(slopes), corners(q).argmin(axis=0)[None], axis=0)[0]


def over_cells(corners: Array) -> Array:
    """From a function's values at the thresholds to its difference over each rectangle."""
    return np.diff(np.diff(corners, axis=1), axis=2)


def bivariate_density(h: Array, k: Array, rho: Array) -> tuple[Array, Array]:
    """The density, which is also ∂/∂ρ of the distribution function, and its quadratic form."""
    q = (h * h - 2 * rho * h * k + k * k) / (1 - rho**2)
    return np.exp(-q / 2) / (2 * np.pi * np.sqrt(1 - rho**2)), q


def bivariate_normal(h: Array, k: Array, rho: Array) -> Array:
    """P(x < h, y < k) for standard normals with correlation ρ, by Owen's (1956) formula."""
    s = np.sqrt(1 - rho**2)
    wedges = owens_t(h, (k - rho * h) / (h * s)) + owens_t(k, (h - rho * k) / (k * s))
    return (ndtr(h) + ndtr(k) - (h * k < 0)) / 2 - wedges
