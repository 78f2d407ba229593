"""Lesson 14: how much of a sum score's variance is common, and how much of that is general?

The formulas are in `fa.reliability.coefficients`. Here they get checks, fits and labels.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from fa_teach.algebra.matrices import ROUNDING
from fa_teach.correlations import Correlations, as_correlations
from fa_teach.extraction.estimate import LOWER
from fa_teach.fitting import fit
from fa_teach.language import listed, tr, tr_count
from fa_teach.presentation.display import Alarm, Displayed, Part, warn
from fa_teach.reliability import coefficients
from fa_teach.reliability.coefficients import alpha_of
from fa_teach.validation.arguments import Array, as_matrix, as_symmetric, numbered
from fa_teach.validation.errors import InputError


def cronbach_alpha(data: Any, reverse: Iterable[Hashable] = (), missing: str = "fiml") -> float:
    """α = p/(p − 1) · (1 − Σ Var(xᵢ)/Var(Σ xᵢ)), after reversing the items named in `reverse`.

    Correlations with no standard deviations give the α of the standardised items.

    >>> round(cronbach_alpha(Correlations([[1, 0.5, 0.5], [0.5, 1, 0.5], [0.5, 0.5, 1]])), 3)
    0.75
    """
    C = as_correlations(data, missing)
    sd = 1 if C.sd is None else C.sd.to_numpy()
    scale = reversal(C, reverse) * sd
    S = C.checked(singular_ok=True) * np.outer(scale, scale)
    if S.sum() < ROUNDING * np.trace(S):
        raise InputError(tr("The items add up to a constant, so their total has no reliability."))
    if (against := S.sum(axis=0) < np.diag(S)).any():
        warn(
            tr(
                "The total of the other items correlates negatively with {items}: {names}. Name "
                "any reverse-keyed items in reverse=[...], or alpha will be too low.",
                items=tr_count("{n} item", "{n:,} items", int(against.sum())),
                names=listed(C.index[against]),
            )
        )
    return alpha_of(S)


def reversal(C: Correlations, reverse: Iterable[Hashable]) -> Array:
    """−1 for each item named, and 1 for the others."""
    names, reverse = C.index, [reverse] if isinstance(reverse, str) else list(reverse)
    if unknown := [name for name in reverse if name not in names]:
        raise InputError(
            tr(
                "There is no item {unknown} to reverse, only {names}.",
                unknown=listed(unknown),
                names=listed(names),
            )
        )
    return np.where(names.isin(reverse), -1, 1)


def schmid_leiman(pattern: ArrayLike, Phi: ArrayLike) -> Array:
    """Factor Φ ≈ γγᵀ + U², and return (Pγ, PU): a general factor, then what each group adds.

    All m + 1 factors are uncorrelated. Two factors cannot fix γ, so they get equal shares.

    >>> schmid_leiman([[0.8, 0], [0, 0.5]], [[1, 0.36], [0.36, 1]]).round(2).tolist()
    [[0.48, 0.64, 0.0], [0.3, 0.0, 0.4]]
    """
    P = as_matrix(pattern)
    return coefficients.schmid_leiman(P, _second_order(as_symmetric(Phi, P.shape[1])))


def _second_order(Phi: Array) -> Array:
    """γ, the loadings of the factors themselves on one general factor."""
    if len(Phi) == 3 and (Phi > 0).all():
        gamma = coefficients.second_order(Phi)
        if gamma.max() ** 2 < 1 - LOWER:  # or else it is a Heywood case, and needs the fit's bound
            return gamma
    if len(Phi) > 2:
        return fit(Correlations(Phi), 1, "uls", quiet=True).loadings["F1"].clip(-1, 1).to_numpy()
    return np.sqrt(abs(Phi[0, -1])) * np.copysign(1, Phi[0])


@dataclass(frozen=True, repr=False, eq=False)
class Omega(Displayed):
    """Shares of the sum's variance: `total` for all the factors, `hierarchical` for the general."""

    total: float
    hierarchical: float
    alpha: float  # of the same sum
    loadings: pd.DataFrame  # Schmid-Leiman, standardised, after reversing
    second_order: pd.Series  # γ
    reversed: tuple[Hashable, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def ecv(self) -> float:
        """The explained common variance: the general factor's share of the squared loadings."""
        squares = (self.loadings**2).sum()
        return float(squares["general"] / squares.sum())

    def _parts(self) -> Iterator[Part]:
        yield tr(
            "Omega total = {total:.3f}, omega hierarchical = {hierarchical:.3f}, alpha = "
            "{alpha:.3f}.",
            total=self.total,
            hierarchical=self.hierarchical,
            alpha=self.alpha,
        )
        yield from self.notes
        if self.reversed:
            yield tr("Reversed before adding: {reversed}.", reversed=listed(self.reversed))
        yield from map(Alarm, self.warnings)
        yield self.loadings.rename_axis(columns="loadings")


def omega(
    data: Any,
    m: int = 1,
    *,
    reverse: Iterable[Hashable] | None = None,
    covariance: bool = False,
    method: str = "uls",
    missing: str = "fiml",
    quiet: bool = False,
) -> Omega:
    """McDonald's ω total = 1 − Σσᵢ²/Var(sum), and ω hierarchical = (Σgᵢ)²/Var(sum).

    g is the general factor of `schmid_leiman`, after m factors are rotated by oblimin without
    Kaiser's normalisation. The sum is of standardised items, or with `covariance` of raw ones.
    Unless `reverse` says which items to reverse, they are those with a negative gᵢ.

    >>> from fa_teach import datasets
    >>> result = omega(datasets.load("thurstone"), 3)
    >>> round(result.alpha, 3), round(result.hierarchical, 3), round(result.total, 3)
    (0.891, 0.736, 0.931)
    """
    C = as_correlations(data, missing)
    if covariance and C.sd is None:
        raise InputError(tr("covariance=True needs raw data or a covariance matrix."))
    model = fit(C, m, method, "oblimin", normalize=False, quiet=True)
    gamma = _second_order(model.phi.to_numpy())
    L = coefficients.schmid_leiman(model.loadings.to_numpy(), gamma)
    if reverse is None:
        majority = np.copysign(1, np.median(L[:, 0]))
        keys = np.where(L[:, 0] * majority < 0, -1, 1)
    else:
        keys = reversal(C, reverse)
    L *= keys[:, None]
    signs = np.copysign(1, L.sum(axis=0))
    w = np.asarray(C.sd) if covariance else np.ones(len(L))  # each item's weight in the sum
    S = np.asarray(C) * np.outer(keys * w, keys * w)
    total = coefficients.omega_total(S, w**2 * model.uniquenesses.to_numpy())
    warnings = (*model.warnings, *_doubts(gamma))
    if not quiet:
        warn(*warnings)
    table = pd.DataFrame(L * signs, C.index, ["general", *numbered("F", m)])
    return Omega(
        total=total,
        hierarchical=total if m == 1 else coefficients.omega_hierarchical(S, w * L[:, 0]),
        alpha=alpha_of(S),
        loadings=table[["general"]] if m == 1 else table,
        second_order=pd.Series(gamma * signs[0] * signs[1:], numbered("F", m), name="general"),
        reversed=tuple(C.index[keys < 0]),
        notes=(
            tr(
                "The sum is of the {kind} items.",
                kind=tr("raw") if covariance else tr("standardised"),
            ),
            *C.notes,
        ),
        warnings=warnings,
    )


def _doubts(gamma: Array) -> Iterator[str]:
    if len(gamma) == 2:
        yield tr(
            "Two factors cannot say how strongly each depends on a general one. Omega "
            "hierarchical assumes that they depend on it equally."
        )
    if len(gamma) > 2 and abs(gamma).max() > 1 - LOWER:
        yield tr(
            "The general factor is the same as F{number} (a Heywood case), so omega "
            "hierarchical describes that factor only. Try another number of factors.",
            number=abs(gamma).argmax() + 1,
        )
