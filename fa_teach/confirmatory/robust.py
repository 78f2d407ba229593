"""Lesson 17: standard errors and a χ² that stay right when the variables are not normal.

List the sample's statistics in s, and the model's values for them in σ(θ). Near its minimum, every
estimator's T = nΔ is (s − σ)ᵀW(s − σ), for some weights W. J = ∂σ/∂θ, and Γ is the covariance
matrix of s from sample to sample. Plain maximum likelihood trusts that Γ = W⁻¹. Here Γ is measured.

`fa.cfa` runs these functions. Its s also holds the means, and moments.py builds the matrices.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from fa_teach.confirmatory.blocks import product
from fa_teach.validation.arguments import Array


class Spread(NamedTuple):
    """What the mean and the variance of T need of one group. n is counted in W and in Γ."""

    traces: Array  # of WΓ, which is I if the weights are right
    third_layer: Array


def sandwich(bread: Array, meat: Array) -> Array:
    """The covariances of the estimates: BΓBᵀ with B = (JᵀWJ)⁻¹JᵀW.

    Multiplied out, the bread is (JᵀWJ)⁻¹ and the meat is JᵀWΓWJ.
    """
    return bread @ meat @ bread


def meat(scores: Iterable[Array]) -> Array:
    """JᵀWΓWJ, without Γ. It is the covariance of the score JᵀW(s − σ), which is a sum over rows.

    So it is the sum of squares of the rows' own scores, about their mean. They come in blocks.
    """
    n, total, squares = 0, np.zeros(()), np.zeros(())
    for block in scores:
        n += len(block)
        total = total + block.sum(axis=0)
        squares = squares + block.T @ block
    return squares - np.outer(total, total) / n


def third_layer(Gamma: Array, WJ: Array, times_W: Callable[[Array], Array]) -> Array:
    """JᵀWΓWΓWJ, which follows JᵀWJ and the meat. Groups are independent, so all three add up."""
    GammaWJ = product(Gamma, WJ)
    return times_W(GammaWJ.T.copy()) @ GammaWJ


def traces(M: Array) -> Array:
    """tr M and tr M²."""
    return np.array([np.trace(M, dtype=float), np.einsum("ij,ji", M, M, dtype=float)])


def moments_of_T(whole: Array, bread: Array, meat: Array, third_layer: Array) -> Array:
    """If the model is true, T has mean tr UΓ and variance 2 tr (UΓ)².

    U = W − WJB weighs the part of s − σ that the parameters cannot absorb. It is
    multiplied out here, so that no matrix has to hold all the groups' statistics at once.
    `whole` is the traces of WΓ.
    """
    absorbed = traces(bread @ meat)  # of WJBΓ
    mixed = np.vdot(bread, third_layer)  # the trace of their product
    return np.array([whole[0] - absorbed[0], whole[1] - 2 * mixed + absorbed[1]])


def scaled_and_shifted(T: float, df: int, moments: Array) -> float:
    """T, moved to the mean df and the variance 2df of a χ² (Asparouhov and Muthén, 2010).

    Satorra and Bentler's T/c, with c = tr UΓ/df, mends only the mean.
    """
    return float(max(df + (T - moments[0]) * np.sqrt(df / moments[1]), 0))
