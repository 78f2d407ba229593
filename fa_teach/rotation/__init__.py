"""Turn the axes towards simple structure. The new loadings are always A @ T.

`normalize` is Kaiser's normalisation: every row has length 1 while the axes are chosen, so that
each variable has an equal say. Factors come back in order of contribution, with positive sums.

Begin with the lessons' own files, orthogonal.py and oblique.py.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fa_teach.algebra.equations import arrangement
from fa_teach.algebra.matrices import unit_diagonal
from fa_teach.language import tr
from fa_teach.rotation import criteria, oblique, orthogonal
from fa_teach.rotation.descent import COLLAPSED, descend
from fa_teach.rotation.orthogonal import unit_rows
from fa_teach.rotation.search import best_axes, clear_axes, quartimin_axes, swept_axes
from fa_teach.validation.arguments import Array, as_matrix, check_choice, check_count, check_range
from fa_teach.validation.errors import InputError

MAX_ROTATED = 100  # factors. The work of each step grows as pm²
EMPTY = 1e-7  # a factor whose loadings are this small, beside the largest, is rounding error

# The orthomax rotations differ only in γ, which may depend on the p variables and m factors.
GAMMA: dict[str, Callable[[int, int], float]] = {
    "quartimax": lambda p, m: 0,
    "varimax": lambda p, m: 1,
    "equamax": lambda p, m: m / 2,
}


class Orthogonal(NamedTuple):
    """rotated = A @ T, with TᵀT = I."""

    rotated: Array
    T: Array


class Oblique(NamedTuple):
    """pattern = A @ T, with factor correlations Φ = (TᵀT)⁻¹."""

    pattern: Array
    Phi: Array
    T: Array


def varimax(A: ArrayLike, normalize: bool = True) -> Orthogonal:
    """Make each factor's squared loadings as unequal as possible.

    >>> rotated, T = varimax([[0.6, 0.6], [0.5, 0.5], [0.4, -0.4], [0.3, -0.3]])
    >>> (rotated.round(2) + 0).tolist()
    [[0.85, 0.0], [0.71, 0.0], [0.0, 0.57], [0.0, 0.42]]
    """
    return _orthomax(as_matrix(A), "varimax", normalize)


def quartimax(A: ArrayLike, normalize: bool = True) -> Orthogonal:
    """Make each variable's squared loadings as unequal as possible. It keeps a general factor.

    >>> quartimax([[0.6, 0.6], [0.5, 0.5], [0.4, -0.4], [0.3, -0.3]])[0].max().round(2).item()
    0.85
    """
    return _orthomax(as_matrix(A), "quartimax", normalize)


def equamax(A: ArrayLike, normalize: bool = True) -> Orthogonal:
    """Like varimax, but spread the variance more evenly over the factors (γ = m/2).

    >>> equamax([[0.6, 0.6], [0.5, 0.5], [0.4, -0.4], [0.3, -0.3]])[0].max().round(2).item()
    0.85
    """
    return _orthomax(as_matrix(A), "equamax", normalize)


def bifactor(A: ArrayLike, normalize: bool = True) -> Orthogonal:
    """A general factor first, then groups that share no variable (Jennrich and Bentler, 2011).

    >>> planted = np.column_stack([np.full(9, 0.6), np.kron(np.eye(3), [[0.3], [0.4], [0.5]])])
    >>> (bifactor(planted @ np.linalg.qr(np.tri(4))[0]).rotated[:3, :2].round(2) + 0).tolist()
    [[0.6, 0.3], [0.6, 0.4], [0.6, 0.5]]
    """
    A = as_matrix(A)
    if _nonempty_factors(A).sum() < 3:
        raise InputError(
            tr("A bifactor rotation needs at least 3 factors: a general one and 2 groups.")
        )
    search = partial(best_axes, criterion=criteria.bifactor, oblique=False)
    T = _transformation(A, _scaled(A, normalize), search)
    T[:, 1:] = T[:, 1:] @ arrangement(A @ T[:, 1:], np.eye(len(T) - 1))
    T[:, 0] *= np.copysign(1, (A @ T[:, 0]).sum())
    return Orthogonal(A @ T, T)


def varimax_criterion(A: ArrayLike, normalize: bool = False) -> float:
    """V = Σⱼ Var(a₁ⱼ², …, aₚⱼ²), with divisor p. `varimax` maximises it, given equal `normalize`.

    >>> varimax_criterion([[1, 0], [0, 1]])
    0.5
    """
    A = as_matrix(A)
    return orthogonal.criterion(unit_rows(A) if normalize else A)


def oblimin(A: ArrayLike, delta: float = 0, normalize: bool = True) -> Oblique:
    """Direct oblimin: let the factors correlate, less so as delta falls below 0.

    >>> pattern, Phi, T = oblimin([[0.8, 0], [0.6, 0], [0.3, 0.4], [0.3, 0.4]])
    >>> (pattern.round(2) + 0).tolist(), Phi.round(2).tolist()
    ([[0.8, 0.0], [0.6, 0.0], [0.0, 0.5], [0.0, 0.5]], [[1.0, 0.6], [0.6, 1.0]])
    """
    check_range(delta, "delta", -9999, 0.8)  # the range that SPSS allows
    A = as_matrix(A)
    criterion = partial(criteria.oblimin, delta=delta)
    search = partial(best_axes, criterion=criterion, oblique=True)
    B = _scaled(A, normalize)
    return _oblique(A, _transformation(A, B, quartimin_axes if delta == 0 else search))


def rough_oblimin(A: Array) -> Array:
    """The oblimin pattern from one start, to about two decimals, in no particular order."""
    start = np.linalg.qr(np.tri(A.shape[1]))[0]  # a fixed turn, since A itself may be stationary
    [U], _, _ = descend(unit_rows(A), criteria.oblimin, start[None], oblique=True, tol=1e-4)
    return oblique.slant(A, U)[0]


def geomin(A: ArrayLike, epsilon: float = 0.01, normalize: bool = True) -> Oblique:
    """Oblique geomin: seek one near-zero loading in every row. It tolerates cross-loadings.

    >>> geomin([[0.8, 0], [0.6, 0], [0.3, 0.4], [0.3, 0.4]]).Phi.round(1).tolist()
    [[1.0, 0.6], [0.6, 1.0]]
    """
    check_range(epsilon, "epsilon", 1e-5, 1)
    A = as_matrix(A)
    B = unit_rows(A) if normalize else A  # not rescaled, since ε is in the units of the loadings
    search = partial(best_axes, criterion=partial(oblique.geomin, epsilon=epsilon), oblique=True)
    return _oblique(A, _transformation(A, B, search))


def promax(
    A: ArrayLike, power: float = 4, normalize: bool = True, variant: str = "spss"
) -> Oblique:
    """Raise varimax loadings to a power, so that small ones vanish, and aim the axes at that.

    Programs differ in where rows are normalised after the varimax step: "spss" in the target,
    "r" (stats::promax) nowhere, "psych" in both the target and the fit to it.

    >>> promax([[0.8, 0], [0.6, 0], [0.3, 0.4], [0.3, 0.4]]).Phi.round(1).tolist()
    [[1.0, 0.6], [0.6, 1.0]]
    """
    check_range(power, "power", 1, 20)
    check_choice(variant, ("spss", "r", "psych"), tr("promax variant"))
    A = as_matrix(A)
    V, T = varimax(A, normalize)
    k = _nonempty_factors(V).sum()  # any empty factors come last, and stay as they are
    V = V[:, :k]
    base = V if variant == "r" else unit_rows(V)
    try:
        aimed = oblique.aim(base if variant == "psych" else V, oblique.promax_target(base, power))
    except np.linalg.LinAlgError:
        aimed = np.full((k, k), np.inf)
    if not np.linalg.norm(aimed) < 1 / COLLAPSED:  # its square is tr Φ⁻¹
        raise InputError(tr("Promax collapses the factors into one another. Fit fewer factors."))
    T[:, :k] = T[:, :k] @ aimed
    return _oblique(A, T)


ROTATIONS: dict[str, Callable[..., Orthogonal | Oblique]] = {
    rotate.__name__: rotate
    for rotate in (varimax, quartimax, equamax, oblimin, promax, geomin, bifactor)
}


def rotate_all(stack: Array, name: str, **options: Any) -> Iterator[Array | None]:
    """Each A of a stack rotated, in any order and sign, or None if it has no such rotation.

    Those with a clear structure descend together. That halves the time of a bootstrap: 200
    resamples of bfi take 0.5 s, and 1.1 s if each is rotated by itself.
    """
    quick: dict[str, Callable] = {"oblimin": criteria.oblimin}
    if name in GAMMA:
        quick[name] = partial(criteria.orthomax, gamma=GAMMA[name](*stack.shape[1:]))
    found: list[Array | None] = [None] * len(stack)
    if name in quick and not options and all(_nonempty_factors(A).all() for A in stack):
        rows = np.array([unit_rows(A) for A in stack])
        found = clear_axes(rows, quick[name], oblique=name == "oblimin")
    for A, axes in zip(stack, found, strict=True):
        try:
            yield ROTATIONS[name](A, **options)[0] if axes is None else A @ np.linalg.inv(axes.T)
        except InputError:
            yield None


def _orthomax(A: Array, name: str, normalize: bool) -> Orthogonal:
    search = partial(swept_axes, gamma=GAMMA[name](*A.shape), normalize=normalize)
    T = _transformation(A, _scaled(A, normalize), search)
    T = T @ arrangement(A @ T, np.eye(len(T)))
    return Orthogonal(A @ T, T)


def _oblique(A: Array, T: Array) -> Oblique:
    T = T @ arrangement(A @ T, np.linalg.inv(T.T @ T))
    pattern, Phi = oblique.slant(A, np.linalg.inv(T).T)
    return Oblique(pattern, unit_diagonal(Phi), T)


def _transformation(A: Array, B: Array, search: Callable[[Array], Array]) -> Array:
    """The T for the axes that `search` finds in B, a rescaled A. Empty factors take no part."""
    check_count(A.shape[1], tr("The number of factors to rotate"), high=MAX_ROTATED)
    T, filled = np.eye(A.shape[1]), _nonempty_factors(A)
    if filled.sum() > 1:
        axes = search(B[:, filled])
        T[np.ix_(filled, filled)] = np.linalg.inv(axes).T  # for rigid turns, the axes themselves
    return T


def _nonempty_factors(A: Array) -> np.ndarray:
    """For each factor, whether it has any loading beyond rounding error."""
    return abs(A).max(axis=0) > EMPTY * abs(A).max()


def _scaled(A: Array, normalize: bool) -> Array:
    """Rows of length 1, or of length 1 on average, so that one tolerance suits any units."""
    return unit_rows(A) if normalize else A / (np.linalg.norm(A) / np.sqrt(len(A)) or 1)
