"""What can go wrong in an extraction. Each function gives a warning, or nothing if all is well."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fa_teach.algebra.equations import degrees_of_freedom
from fa_teach.algebra.matrices import ROUNDING, eigen, eigenvalues_exceed
from fa_teach.correlations.faults import involved
from fa_teach.extraction.estimate import ON_BOUND, Estimate, Settings
from fa_teach.language import listed, sentences, tr, tr_count
from fa_teach.validation.advice import advice
from fa_teach.validation.arguments import Array

DRIFT = 0.01  # a loosely stopped iteration has not converged if a communality has this far to go
WIDEST = 1e9  # a ratio of variances at which eigenvalues keep about six digits of the smaller
INVOLVED = 0.05  # a variable with less weight in a flat direction hardly moves, and is not named


def swamped(S: Array, names: pd.Index, needed: int) -> str | None:
    """Say so if rounding error in the largest variance hides one of the `needed` largest."""
    order = np.argsort(-np.diag(S), kind="stable")[:needed]
    variances = np.diag(S)[order]
    if variances[0] < WIDEST * variances[-1]:
        return None
    return tr(
        "The fit has not converged: the standard deviation of {widest} is {ratio:,.0f} times "
        "that of {narrowest}, so rounding error hides the smaller variables. Change their units, "
        "or analyse correlations.",
        widest=names[order[0]],
        ratio=np.sqrt(variances[0] / variances[-1]),
        narrowest=names[order[-1]],
    )


def heywood(names: pd.Index, at_bound: np.ndarray, h2: Array, lower: float) -> str | None:
    if not at_bound.any():
        return None
    held, largest = listed(names[at_bound]), h2.max()
    parts = [
        tr(
            "Heywood case: the specific variance of {held} is held at its lower bound, {lower:g}, "
            "and the fit would push it lower.",
            held=held,
            lower=lower,
        )
    ]
    if round(largest, 3) > 1:  # as it is printed
        parts.append(tr("A communality is still above 1 ({largest:.3f}).", largest=largest))
    parts.append(
        tr(
            "The usual causes are too many factors, a factor with only two variables, or a small "
            "sample."
        )
    )
    return sentences(parts)


def unfinished(estimate: Estimate, S: Array, names: pd.Index, settings: Settings) -> str | None:
    """Say so if the iteration ran out of steps."""
    if estimate.converged:
        return None
    history = estimate.history
    before = history[-2] if len(history) > 1 else history[-1]
    change = abs(history[-1] - before) / np.diag(S)
    remedy = (
        advice(tr("Raise max_iter, or fit fewer factors."), tr("Fit fewer factors."))
        if len(history) > settings.max_iter
        else tr("More steps will not help: try another method, or another number of factors.")
    )
    return tr(
        "The iteration has not converged after {steps}: the communality of {names} is still "
        "moving. {remedy}",
        steps=tr_count("{n} step", "{n:,} steps", len(history) - 1),
        names=names[np.argmax(change)],
        remedy=remedy,
    )


def drifting(
    estimate: Estimate, onward: Estimate, S: Array, names: pd.Index, lower: float
) -> str | None:
    """Say so if a loose rule stopped the iteration far from where it goes when left to run."""
    steps = tr_count("{n} step", "{n:,} steps", len(estimate.history) - 1)
    now, later = 1 - estimate.d / np.diag(S), 1 - onward.d / np.diag(S)
    i = np.argmax(abs(later - now))
    if abs(later[i] - now[i]) < DRIFT:
        return None
    end = f"{later[i]:.3f}"
    if later[i] > 1 - lower * ON_BOUND:
        end = tr("{end}, its bound: a Heywood case", end=end)
    return tr(
        "The stopping rule was met after {steps}, but the iteration has not converged. Left "
        "to run, it takes the communality of {names} from {now:.3f} to {end}.",
        steps=steps,
        names=names[i],
        now=now[i],
        end=end,
    )


def undetermined(A: Array, names: pd.Index, iterated: bool) -> Iterator[str]:
    """Say so if a factor is empty, or if other communalities would fit exactly as well."""
    filled = np.linalg.norm(A, axis=0) > 0
    if not filled.all():
        yield tr(
            "Only {count} of the {factors} could be extracted: nothing is left for the rest, "
            "whose loadings are zero. Fit fewer factors.",
            count=filled.sum(),
            factors=tr_count("{n} factor", "{n:,} factors", len(filled)),
        )
    elif iterated:
        # With M the projection away from A's columns, a change ΔD can be absorbed by the loadings
        # if M ΔD M = 0, that is, if the matrix of the mᵢⱼ² is singular (Anderson and Rubin, 1956).
        Q = np.linalg.qr(A)[0]
        M2 = (np.eye(len(A)) - Q @ Q.T) ** 2
        if degrees_of_freedom(*A.shape) > 0 and not eigenvalues_exceed(M2, ROUNDING):
            values, V = eigen(M2)
            flat = V[:, values < 10 * ROUNDING]  # with a margin, so that there is at least one
            yield tr(
                "The solution is not unique: other communalities for {names} would fit as "
                "well. A factor needs at least three variables. Fit fewer factors, or add "
                "variables.",
                names=listed(names[involved(flat, INVOLVED)]),
            )
