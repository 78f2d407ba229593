"""Fit a problem, or say why it has no solution that can be believed."""

from collections import Counter

import numpy as np

from fa_teach.algebra.matrices import ZERO, eigen, eigenvalues_exceed, unit_diagonal
from fa_teach.confirmatory.estimation import Problem, as_cells, best_solution, label
from fa_teach.confirmatory.parameters import Parameters
from fa_teach.confirmatory.refusals import Flaw, ModelError
from fa_teach.confirmatory.syntax import Specification
from fa_teach.correlations.faults import involved
from fa_teach.language import listed, tr
from fa_teach.validation.arguments import Array

MAX_PARAMETERS = 3_000  # each step solves a system of this size, whose matrix takes 72 MB
FLAT = 1e-10  # an eigenvalue of the scaled information below this is rounding error


def solve(problem: Problem, start: list[Parameters]) -> tuple[Array, ModelError | None]:
    """θ, and what is wrong with it, if anything is."""
    _check_identified(problem)
    with np.errstate(all="ignore"):  # a start may run away, and is then dropped or reported
        theta, _, converged = best_solution(problem, problem.theta(start))
    try:
        _check_solution(problem, theta, converged)
    except ModelError as error:
        return theta, error
    return theta, None


def _check_solution(problem: Problem, theta: Array, converged: bool) -> None:
    tables = problem.tables(theta)
    if not converged:
        largest = _labels(problem, abs(theta) == abs(theta).max())
        raise ModelError(
            Flaw.NOT_CONVERGED,
            tr(
                "The fit did not converge. When it stopped, {largest} was the largest estimate. "
                "Usually a factor's variables have too little in common, or the sample is too "
                "small for so many factors.",
                largest=largest,
            ),
        )
    if flat := _flat_directions(problem, tables):
        raise ModelError(
            Flaw.UNIDENTIFIED,
            tr(
                "These data do not identify the model: other values of {flat} would fit as well. "
                "A factor with two variables must correlate with another, and an empty factor "
                "must go.",
                flat=flat,
            ),
        )
    for group, at in zip(problem.groups, tables, strict=True):
        _check_possible(problem, at, tr(" in group {name}", name=group.name) if group.name else "")


def _check_identified(problem: Problem) -> None:
    """If the information is singular at arbitrary values, no data could fix the parameters."""
    if (count := len(problem.keys)) > MAX_PARAMETERS:
        message = tr(
            "The model has {count:,} parameters, and the limit is {max_parameters:,}.",
            count=count,
            max_parameters=MAX_PARAMETERS,
        )
        raise ModelError(Flaw.SYNTAX, message)
    (rows, columns), p = as_cells([cell for cell, _ in problem.keys]), problem.blank.p
    is_covariance = (rows != columns) & ~problem.blank.arrows[rows, columns]
    size = np.where(is_covariance & (columns < problem.blank.one), 0.0, 1.0)
    for side in (rows < p, rows >= p):  # covariances small enough to keep Σ possible
        covariances = side & (size == 0)
        size[covariances] = 0.5 / np.bincount([0, *rows[covariances], *columns[covariances]]).max()
    theta = size * np.random.default_rng(0).uniform(0.5, 1, count)
    if flat := _flat_directions(problem, problem.tables(theta)):
        short = tr(" It has {df} degrees of freedom.", df=problem.df) if problem.df < 0 else ""
        raise ModelError(
            Flaw.UNIDENTIFIED,
            tr(
                "The model is not identified: no data could fix {flat}.{short} {rule}",
                flat=flat,
                short=short,
                rule=_rule_broken(problem.spec),
            ),
        )


def _rule_broken(spec: Specification) -> str:
    """The likeliest reason why a model is not identified."""
    factors_under = Counter(higher for _, higher in spec.second_order)
    if any(count < 3 for count in factors_under.values()):
        return tr(
            "A second-order factor needs three factors under it. With two, leave it out and let "
            "them correlate."
        )
    return tr(
        "A factor needs three variables of its own, or two and a correlation with another factor."
    )


def _flat_directions(problem: Problem, tables: list[Parameters]) -> str:
    """The parameters that can change together and leave the fit as it is."""
    information = problem.derivatives(tables)[1]
    information = unit_diagonal(information + 1e-300 * np.eye(len(information)))
    if eigenvalues_exceed(information, FLAT):
        return ""
    values, V = eigen(information)
    flat = V[:, values < 2 * FLAT]  # with a margin, so that there is at least one
    return _labels(problem, involved(flat, 0.05))  # a parameter with less weight hardly moves


def _labels(problem: Problem, chosen: Array) -> str:
    cells = dict.fromkeys(problem.keys[k][0] for k in np.arange(len(problem.keys))[chosen])
    return listed((f"`{label(problem.spec, cell)}`" for cell in cells), most=6)


def _check_possible(problem: Problem, at: Parameters, where: str) -> None:
    names = np.array(problem.spec.names[:-1], dtype=object)
    if (negative := np.diag(at.table)[: at.one] < 0).any():
        kind = tr("specific variance") if negative[: at.p].any() else tr("variance")
        raise ModelError(
            Flaw.NEGATIVE_VARIANCE,
            tr(
                "The best fit gives {names} a negative {kind}{where}, which is impossible (a "
                "Heywood case). The usual causes are a wrong model, a factor with only two "
                "variables, or a small sample.",
                names=listed(names[negative]),
                kind=kind,
                where=where,
            ),
        )
    factors = slice(at.p, at.one)
    own_parts = np.where(at.arrows | at.arrows.T, 0, at.table)[factors, factors]
    blocks = [
        (
            own_parts,
            names[at.p :],
            tr("factors"),
            tr("The data cannot tell them apart: try merging them."),
        ),
        (at.D, names[: at.p], tr("errors of"), tr("Allow fewer correlated errors.")),
    ]
    for block, members, kind, cure in blocks:
        tiny = 1e-12 * np.eye(len(block))  # since a variance may be fixed at 0
        R = unit_diagonal(block + tiny)
        if eigenvalues_exceed(R, -ZERO):
            continue
        i, k = np.unravel_index(np.argmax(abs(np.triu(R, 1))), R.shape)
        beyond = abs(R[i, k]) >= 1
        culprits = members[[i, k]] if beyond else members[involved(eigen(R)[1][:, -1:], 0.2)]
        what = tr("a correlation of {r:.3f}", r=R[i, k]) if beyond else tr("correlations")
        raise ModelError(
            Flaw.IMPOSSIBLE_CORRELATION,
            tr(
                "The best fit gives the {kind} {culprits} {what}{where}, which no variables can "
                "have. {cure}",
                kind=kind,
                culprits=listed(culprits),
                what=what,
                where=where,
                cure=cure,
            ),
        )
