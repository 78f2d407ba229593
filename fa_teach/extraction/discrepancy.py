"""How far Σ = AAᵀ + D is from S, as a function of the specific variances d alone.

For any d the best A comes from an eigenproblem, so A need not be searched for. Each method
compares D with S through eigenvalues γ₁ ≤ … ≤ γₚ, all of which would be 1 if D = S. The factors
absorb the m smallest, if these are below 1, and the rest are the misfit: F = Σ φ(γ).
The eigenvectors W are scaled so that ∂γₖ/∂dᵢ = wᵢₖ².

Many d are evaluated at once. The first axis of every array here runs over them.
"""

from typing import NamedTuple

import numpy as np

from fa_teach.validation.arguments import Array


class Point(NamedTuple):
    """F at each d, with the eigenproblem from which its derivatives follow."""

    d: Array
    value: Array
    gamma: Array
    W: Array
    misfit: Array  # true for the eigenvalues that no factor absorbs

    def only(self, chosen: Array) -> "Point":
        return self if chosen.all() else Point(*(part[chosen] for part in self))


class UnweightedLeastSquares:
    """F = ½ tr (S − Σ)², for which φ(γ) = ½(γ − 1)², with γ from I + D − S."""

    def __init__(self, S: Array, m: int) -> None:
        self.S, self.m = S, m

    def eigenproblem(self, d: Array) -> tuple[Array, Array]:
        return np.linalg.eigh(np.eye(len(self.S)) * (1 + d[:, None]) - self.S)

    def phi(self, gamma: Array) -> Array:
        return (gamma - 1) ** 2 / 2

    def slope(self, gamma: Array) -> Array:
        """φ′(γ)."""
        return gamma - 1

    def information(self, gamma: Array, W: Array) -> Array:
        """What the Hessian would be if the model fitted. It is never negative."""
        return (W @ W.mT) ** 2

    def curvature(self, gamma: Array, W: Array) -> Array:
        """The part of the Hessian that comes from pairs of eigenvalues left as misfit."""
        return self.information(gamma, W)

    def strength(self, gamma: Array) -> Array:
        """The variance of the factor that would absorb γ."""
        return 1 - gamma

    def at(self, d: Array) -> Point:
        gamma, W = self.eigenproblem(d)
        misfit = gamma >= 1
        misfit[:, self.m :] = True
        return Point(d, np.vecdot(self.phi(gamma), misfit), gamma, W, misfit)

    def gradient(self, at: Point) -> Array:
        """∂F/∂dᵢ = Σₖ φ′(γₖ) wᵢₖ², by the chain rule."""
        return np.vecdot(at.W**2, (self.slope(at.gamma) * at.misfit)[:, None])

    def hessian(self, at: Point) -> Array:
        """∂²F/∂dᵢ∂dⱼ = Σₖ Σₗ wᵢₖwⱼₖ wᵢₗwⱼₗ (φ′ₖ − φ′ₗ)/(γₖ − γₗ), with φ′ = 0 if absorbed."""
        gamma, W, m = at.gamma[:, None], at.W * at.misfit[:, None], self.m
        H, Wt = self.curvature(gamma, W), W.mT.copy()
        gaps = abs(gamma - gamma.mT[:, :m]) + 1e-12  # two eigenvalues can tie
        ratios = 2 * self.slope(gamma) / gaps
        absorbed = (at.W - W).mT
        for k in range(m):
            H += (W * ratios[:, k, None]) @ Wt * absorbed[:, k, None] * absorbed[:, k, :, None]
        return H


class GeneralisedLeastSquares(UnweightedLeastSquares):
    """F = ½ tr (I − S⁻¹Σ)²: the same φ, with γ from S⁻¹D."""

    def __init__(self, S: Array, m: int) -> None:
        super().__init__(S, m)
        self.precision = np.linalg.inv(S)

    def eigenproblem(self, d: Array) -> tuple[Array, Array]:
        root = np.sqrt(d)[:, :, None]
        gamma, V = np.linalg.eigh(root * self.precision * root.mT)  # the eigenvalues of S⁻¹D
        return gamma, V / root * np.sqrt(gamma)[:, None]

    def strength(self, gamma: Array) -> Array:
        return 1 / gamma - 1


class MaximumLikelihood(GeneralisedLeastSquares):
    """F = ln|Σ| − ln|S| + tr(SΣ⁻¹) − p, for which φ(γ) = ln γ + 1/γ − 1, with γ from S⁻¹D."""

    def phi(self, gamma: Array) -> Array:
        return np.log(gamma) + 1 / gamma - 1

    def slope(self, gamma: Array) -> Array:
        return (gamma - 1) / gamma**2

    def information(self, gamma: Array, W: Array) -> Array:
        return (W / gamma @ W.mT) ** 2

    def curvature(self, gamma: Array, W: Array) -> Array:
        V = W / gamma
        Q = V @ W.mT
        return Q * (2 * V @ V.mT - Q)
