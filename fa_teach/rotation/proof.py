"""Prove that an orthomax solution is the best of all, so that no other start need be tried.

The criterion of the loadings LT is Σ q(t) over the columns t of T, where

    q(t) = Σᵢ (lᵢᵀt)⁴ − (γ/p)(tᵀLᵀLt)².

For any matrix Λ, Σ tᵀΛt is tr Λ, whatever the turn T. So if q(t) ≤ tᵀΛt for every unit vector t,
with equality on the present axes, then no turn can do better than these.

At a peak, one Λ makes the two sides touch on every axis. The gap (tᵀΛt)(tᵀt) − q(t) then has no
terms in tⱼ⁴ or tⱼ³tₖ, so it is a quadratic form in the products tⱼtₖ with j < k. If the matrix of
that form has no negative eigenvalue, the gap is never negative.
"""

import numpy as np

from fa_teach.algebra.matrices import eigenvalues_exceed
from fa_teach.rotation.criteria import orthomax
from fa_teach.validation.arguments import Array

MOST_FACTORS = 30  # the proof's arrays have m⁴ entries
MARGIN = 1e-4  # for each variable: far above the error of loadings that have settled


def proved_best(L: Array, gamma: float) -> bool:
    """Whether L, which must be at a peak, is surely at the highest. False proves nothing."""
    p, m = L.shape
    if m > MOST_FACTORS:
        return False
    slopes = -L.T @ orthomax(L, gamma)[1]  # column j is the gradient of q on axis j
    Lambda = slopes / 2 - np.diag(np.diag(slopes)) / 4

    # Entry (a, b, c, d) is the gap's coefficient of the product of t's entries a, b, c and d.
    products = (L[:, :, None] * L[:, None, :]).reshape(p, m * m)
    totals = products.sum(axis=0)
    gap = np.outer(Lambda, np.eye(m)) - products.T @ products + gamma / p * np.outer(totals, totals)
    gap = (gap + gap.T).reshape(m, m, m, m)
    gap = (gap + gap.swapaxes(1, 2) + gap.swapaxes(1, 3)) / 6  # now the same in any order

    # Collect the terms of each two pairs. Four different axes pair off in more ways than three.
    j, k = np.nonzero(np.tri(m, k=-1))
    members = np.eye(m)[j] + np.eye(m)[k]
    share_an_axis = members @ members.T > 0
    form = gap[j, k][:, j, k] * np.where(share_an_axis, 6, 4)
    return eigenvalues_exceed(form, MARGIN * p)
