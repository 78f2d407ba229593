"""Small phrases that many sections share. Each language punctuates them in its own way."""

from collections.abc import Hashable, Iterable

import pandas as pd

from fa_teach.language import tr, tr_count, tr_later
from fa_teach.presentation.blocks import apa

# The columns of results that a report shows. In Python they keep these English names.
COLUMNS = [
    *(tr_later("missing"), tr_later("mean"), tr_later("SD"), tr_later("skew")),
    *(tr_later("kurtosis"), tr_later("lowest"), tr_later("highest")),
    *(tr_later("eigenvalue"), tr_later("threshold"), tr_later("cumulative")),
    *(tr_later("reversed"), tr_later("item-total r"), tr_later("alpha if deleted")),
    *(tr_later("rank"), tr_later("best rank"), tr_later("worst rank"), tr_later("textbook rank")),
]


def headed(table: pd.DataFrame) -> pd.DataFrame:
    """With its headings translated. None of them may be a name of the user's."""
    return table.rename(columns=tr)


def count_of_factors(n: int) -> str:
    return tr_count("{n} factor", "{n:,} factors", n)


def count_of_cases(n: int) -> str:
    return tr_count("{n} case", "{n:,} cases", n)


def with_aside(text: Hashable, aside: str) -> str:
    return tr("{text} ({aside})", text=text, aside=aside)


def labelled(label: Hashable, text: str) -> str:
    return tr("{label}: {text}", label=label, text=text)


def clauses(parts: Iterable[str]) -> str:
    return tr("; ").join(parts)


def in_series(statements: Iterable[str]) -> str:
    """As 'a, b and c'. Chinese joins statements with commas, and not as it lists names."""
    text, *rest = statements
    for statement in rest[:-1]:
        text = tr("{statements}, {another}", statements=text, another=statement)
    return tr("{statements} and {last}", statements=text, last=rest[-1]) if rest else text


def pair(first: Hashable, second: Hashable) -> str:
    return tr("{first} with {second}", first=first, second=second)


def from_to(ends: Iterable[float]) -> str:
    low, high = (apa(end, 3) for end in ends)
    return tr("{low} to {high}", low=low, high=high)


def decimals_for(values: Iterable[float], least: float) -> int:
    """Two, or three if two would round a value that misses its limit up to it.

    >>> decimals_for([0.696, 0.8], 0.7), decimals_for([0.69, 0.702], 0.7)
    (3, 2)
    """
    return 3 if any(round(value, 3) < least <= round(value, 2) for value in values) else 2


def signed(name: Hashable, loading: float) -> str:
    return f"{name} (-)" if loading < 0 else str(name)
