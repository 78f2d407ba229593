"""Which columns are ratings, and which of them could share a scale.

Real amounts thin out towards their ends, whereas answers pile up against the end of a scale. So an
end is *firm* if several answers would lie beyond it, had that been possible, and none does.
"""

from collections.abc import Iterable, Mapping
from math import inf
from typing import NamedTuple

import numpy as np
import pandas as pd

POINTS = range(-5, 11)  # the usual scales lie within -5 to 5, or 0 to 10
SURE_CODES = [-99999, -9999, -999, -99, 999, 9999, 99999]  # for "missing"; seldom a measurement
CODES = [*SURE_CODES, -998, -98, -97, -88, -77, -9, -8, -1, 9, 77, 88, 97, 98, 99, 888, 998]
FIRM = 8  # expected answers. With 4, benchmarks/roles.py loses twice as many real items
MOSTLY = 0.8  # leaves room for slips, and for gaps that were filled with a mean
DOWN, UP = -1, 1

Counts = Mapping[str, pd.Series]  # for each column, how often each value occurs, in order


class Span(NamedTuple):
    """The points that a rating uses, and how far its scale might go."""

    low: int
    high: int
    floor: float  # `low` if that end is firm, and otherwise unlimited
    ceiling: float


def count_values(X: pd.DataFrame) -> dict[str, pd.Series]:
    """How often each value occurs. To save memory, only the outer 100 at each end are counted."""
    counts = {}
    for name, x in X.reset_index(drop=True).items():  # or `dropna` would copy the rows' names too
        values, times = np.unique(x.dropna(), return_counts=True)
        outer = np.r_[:100, -100:0] if len(values) > 200 else slice(None)
        counts[name] = pd.Series(times[outer], values[outer])
    return counts


def is_rating(counts: pd.Series) -> bool:
    """Whether a column's values, codes apart, are mostly small whole numbers."""
    values, times = counts.index.to_numpy(), counts.to_numpy()
    is_point = (values[:, None] == POINTS).any(axis=1)
    is_code = (values[:, None] == CODES).any(axis=1)
    return bool(times[is_point].sum() > MOSTLY * times[is_point | ~is_code].sum())


def is_count(counts: pd.Series) -> bool:
    """Whether a column holds whole numbers that begin as low as a rating. Age does not."""
    return 0 <= counts.index[0] <= POINTS[-1] and not (counts.index % 1).any()


def as_points(counts: pd.Series) -> pd.Series:
    """The counts of a rescaled rating, such as 0, 25, 50, 75, 100, numbered as steps from 0."""
    if is_rating(counts):
        return counts
    answers = counts[~counts.index.isin(CODES)]
    if len(answers) < 3 or answers.mean() < 3:  # answers recur, and measurements do not
        return counts
    values = answers.index.to_numpy()
    step = np.diff(values).min()
    steps = ((values - values[0]) / step).round()
    evenly_spaced = np.allclose(np.diff(values) / step, np.diff(steps), atol=0.1)  # 33, 67, 100
    if not evenly_spaced or steps[-1] > POINTS[-1]:
        return counts
    first = round(values[0] / step)
    return answers.set_axis(steps + first if first + steps[-1] in POINTS else steps)


def expected_beyond(counts: pd.Series, end: float, way: int) -> float:
    """How many answers would lie one point past `end`, if the scale went on.

    To be safe, the counts are taken to fall twice as steeply as they did on their way to the end.
    """
    at_end, before = counts.get(end, 0), counts.get(end - way, 0)
    fall = at_end / max(before, at_end, 1)
    return at_end * fall / 2


def span(counts: pd.Series) -> Span:
    """A rating's consecutive points around its most common one. A gap cuts off codes and slips."""
    if not is_rating(counts):  # a count has no firm end
        return Span(counts.index[0], counts.index[-1], -inf, inf)
    used = {int(value): times for value, times in counts.items() if value in POINTS}
    low = high = max(used, key=used.__getitem__)
    while low - 1 in used:
        low -= 1
    while high + 1 in used:
        high += 1
    may_begin = low <= 1  # no scale begins at 2
    floor = low if may_begin and expected_beyond(counts, low, DOWN) >= FIRM else -inf
    ceiling = high if expected_beyond(counts, high, UP) >= FIRM else inf
    return Span(low, high, floor, ceiling)


def share_a_scale(spans: Iterable[Span]) -> bool:
    """Whether no rating goes beyond another's firm end, as a rating of 1 to 5 does beside sex."""
    lows, highs, floors, ceilings = zip(*spans, strict=True)
    return max(floors) <= min(lows) and max(highs) <= min(ceilings)
