"""The composite score of lesson 12, and how far its ranks can be trusted.

The composite is Σ wⱼFⱼ, and each score Fⱼ is a weighted sum of the standardised indicators. So the
composite is such a sum too, Zb with b = Bw. An entry of b can have the wrong sign. That is left
alone unless it puts a case below one that it beats on every indicator.
"""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

import fa_teach as fa
from fa_teach.algebra.matrices import symmetric_power
from fa_teach.scores.rows import without_gaps
from fa_teach.validation.arguments import Array

SALIENT = 0.4  # a loading of this size explains 16% of a variable's variance
MOST_PAIRS = 10_000_000  # compared in under a second. That is every pair of up to 3,162 cases
DIGITS = 10  # composites that agree so far are tied, as equal rows must be


class Upset(NamedTuple):
    """Two cases. The `better` is at least as good on every indicator, yet ranks lower."""

    better: int
    worse: int


@dataclass(frozen=True, repr=False, eq=False)
class Ranking:
    """`table` has each row's composite, its rank with a range, and its rank on each factor.

    `weights` are those of the standardised indicators in the composite. They are the `textbook`
    ones, unless those cause an `upset`. Then the table has the textbook composite and rank too.
    """

    table: pd.DataFrame
    weights: pd.Series
    textbook: pd.Series
    upset: Upset | None  # positions in the table

    @property
    def held(self) -> list[Hashable]:
        """The indicators that count for nothing, because the composite had to be adjusted."""
        return list(self.weights.index[self.weights == 0]) if self.upset else []


def rank_cases(
    model: fa.FactorModel,
    X: pd.DataFrame,
    directions: pd.Series,
    scoring: str,
    divided: Collection[Hashable] = (),
) -> Ranking:
    """`divided` names the factors that point both ways, and so could as well be turned round."""
    C, sign = model.correlations, directions.to_numpy()
    observed = (X.to_numpy() - np.asarray(C.mean)) / np.asarray(C.sd)
    Z = without_gaps(observed, model.reproduced) * sign  # from here on, higher is always better
    complete = ~np.isnan(observed).any(axis=1)
    B = model.weights(scoring).to_numpy() * sign[:, None]
    root = symmetric_power(np.asarray(C), 0.5) * sign

    def fair(b: Array) -> tuple[Array, Upset | None]:
        upset = _find_upset(Z, b, complete)
        return (_never_negative(b, root) if upset else b), upset

    w = model.variance["share of common"]
    textbook = B @ w.to_numpy()  # b = Bw
    b, upset = fair(textbook)
    others = [fair(B @ other)[0] for other in _other_weights(w, divided)]
    others = [other for other in others if other.any()]  # with no weight, every case would be first
    ranks = _ranks(Z @ np.transpose([b, *others, np.ones(len(b))]))

    table = pd.DataFrame({"composite": Z @ b, "rank": ranks[0]})
    table["best rank"], table["worst rank"] = ranks.min(axis=1), ranks.max(axis=1)
    if upset:
        table["textbook composite"], table["textbook rank"] = Z @ textbook, _ranks(Z @ textbook)[0]
    table[[f"{factor} rank" for factor in w.index]] = _ranks(Z @ B)
    table = table.astype({name: "Int64" for name in table.columns if name.endswith("rank")})
    return Ranking(
        table.set_axis(X.index),
        pd.Series(b * sign, C.index, name="composite"),
        pd.Series(textbook * sign, C.index, name="textbook composite"),
        upset,
    )


def _ranks(values: Array) -> pd.DataFrame:
    """The highest in each column is first."""
    return pd.DataFrame(values).round(DIGITS).rank(ascending=False, method="min")


def _other_weights(w: pd.Series, divided: Collection[Hashable]) -> list[Array]:
    """What a reasonable person might choose: equal weights, or one factor's weight changed."""
    others = [np.ones(len(w))]
    for factor in w.index:
        for by in (0.5, 2, 0, -1) if factor in divided else (0.5, 2):
            others.append(w.to_numpy() * np.where(w.index == factor, by, 1))
    return others


def _find_upset(Z: Array, b: Array, complete: Array) -> Upset | None:
    """Compare each complete row with the one just above it, then the one two places above, ..."""
    if b.min() >= 0 or complete.sum() < 2:
        return None
    composite = (Z @ b).round(DIGITS)
    order = np.argsort(-composite)
    order = order[complete[order]]
    for places in range(1, min(len(order), MOST_PAIRS // len(order) + 1)):
        below, above = order[places:], order[:-places]
        for indicator in Z.T:
            as_good = indicator[below] >= indicator[above]
            below, above = below[as_good], above[as_good]
            if not len(below):
                break
        for better, worse in zip(below, above, strict=True):
            if composite[better] < composite[worse]:
                return Upset(int(better), int(worse))
    return None


def _never_negative(b: Array, root: Array) -> Array:
    """The weights c ≥ 0 whose sum Zc is closest to Zb: they minimise (c − b)ᵀR(c − b)."""
    from scipy.optimize import nnls  # slow to import, and often not needed

    return nnls(root, root @ b, maxiter=100 * len(b))[0]
