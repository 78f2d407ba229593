"""Rows that are not cases: totals, averages, tallies of the answers, and a heading of years."""

import re
from collections import Counter
from itertools import product

import numpy as np
import pandas as pd

from fa_teach.files.numbers import Column, is_number
from fa_teach.files.reading.layout import SUMMARY
from fa_teach.files.values import RawTable
from fa_teach.roles.scales import MOSTLY
from fa_teach.roles.totals import rounding

BESIDE_SUMMARY = re.compile(  # alone, SD is South Dakota
    r"s\.?d\.?|std\.?( ?dev\.?)?|standard deviation|median|n|count|min(imum)?|max(imum)?"
    r"|标准差|中位数|最[大小]值",
    re.IGNORECASE,
)
TOP, BOTTOM = 2, 4  # how many rows at each end may be summaries without saying so
FEWEST_CASES = 8  # among fewer cases, one can equal the sum of the others by chance
FEWEST_COLUMNS = 3  # in fewer columns, a case can look like a summary by chance
TALLY_ROWS = 40  # room for the counts and the percentages of eleven answers, and for their sums
YEARS = range(1950, 2051)  # those that yearbooks cover
MOST_ANSWERS = 12  # a scale from 0 to 10, and "not applicable"


def named_summaries(labels: list[str]) -> np.ndarray:
    """Which rows are called Total, Mean or the like, where that is not an answer to a question."""
    cells, place = pd.Series(labels, dtype=object), np.arange(len(labels))
    summary = cells.str.fullmatch(SUMMARY)
    if cells.nunique() < FEWEST_CASES:
        summary &= ~cells.duplicated(keep=False) & (
            (place < TOP) | (place >= len(cells) - FEWEST_CASES)
        )
    if not 0 < summary.sum() <= len(cells) / 2:
        return np.zeros(len(cells), dtype=bool)
    either = summary | cells.str.fullmatch(BESIDE_SUMMARY)
    run = (either != either.shift()).cumsum()
    return summary.groupby(run).transform("any").to_numpy()


def tallies(table: RawTable) -> np.ndarray:
    """Which rows at the bottom count the answers above them, or stand below such counts."""
    n = len(table.rows)
    earliest = max(n - TALLY_ROWS, FEWEST_CASES)
    answers = _few_answers(table, earliest)
    for start in range(earliest, n - 1) if answers else ():
        above = [counts for counts, _ in answers]
        below = [cells[start - earliest :] for _, cells in answers]
        agreeing = sum(map(_begins_with_counts, below, above))
        if table.from_file and table.rows[start] > table.rows[start - 1] + 1:  # a blank row
            agreeing = max(agreeing, sum(map(_holds_other_numbers, below, above)))
        filled = sum(bool(cells[0]) for cells in below)
        if agreeing >= max(FEWEST_COLUMNS, filled / 2):
            return np.arange(n) >= start
        for counts, cells in zip(above, below, strict=True):
            counts[cells[0]] += 1
    return np.zeros(n, dtype=bool)


def _few_answers(table: RawTable, row: int) -> list[tuple[Counter[str], list[str]]]:
    """For up to 40 columns of few answers: their counts above a row, and their cells from it."""
    found = []
    for name in list(table.columns)[:: max(len(table.columns) // 20, 1)]:
        column = table.columns[name]
        cells = column.cells() if isinstance(column, Column) else table.texts(name)
        if len(counts := Counter(cells[:row])) <= MOST_ANSWERS + 1:
            found.append((counts, cells[row:]))
    return found


def _begins_with_counts(cells: list[str], counts: Counter[str]) -> bool:
    wanted = sorted(count for answer, count in counts.items() if answer.strip())
    typed = [int(cell) for cell in cells if cell.isdecimal() and len(cell) < 9 and int(cell)]
    return len(wanted) > 1 and sorted(typed[: len(wanted)]) == wanted


def _holds_other_numbers(cells: list[str], counts: Counter[str]) -> bool:
    """Whether most of the numbers are no answer that anybody gave, as percentages are not."""
    numbers = list(filter(is_number, cells))
    return (
        len(counts) < counts.total() / 2
        and sum(c not in counts for c in numbers) > len(numbers) / 2
    )


def computed_summaries(X: pd.DataFrame) -> np.ndarray:
    """Which rows at either end hold years, or the sums, means or deviations of the others."""
    found = np.zeros(len(X), dtype=bool)
    if len(X) < FEWEST_CASES + 1 or X.shape[1] < FEWEST_COLUMNS:
        return found
    M, step = X.to_numpy(), rounding(X).to_numpy()
    found[0] = _holds_years(M[0], X.head(50).median().to_numpy())
    first = int(found[0])
    for top, bottom in sorted(product(range(TOP + 1), range(BOTTOM + 1)), key=sum, reverse=True):
        ends = [*range(first, first + top), *range(len(M) - bottom, len(M))]
        body = M[first + top : len(M) - bottom]
        if ends and len(body) >= FEWEST_CASES and _summarise(M[ends], body, step):
            found[ends] = True
            break
    return found


def _holds_years(row: np.ndarray, usual: np.ndarray) -> bool:
    """Whether a row mostly holds the years of one decade, in columns whose values are unlike it."""
    years = row[np.isin(row, YEARS) & ~np.isin(usual.round(), YEARS)]
    enough = max(FEWEST_COLUMNS, MOSTLY * np.isfinite(row).sum())
    return len(years) >= enough and np.ptp(years) <= 10


def _summarise(ends: np.ndarray, body: np.ndarray, step: np.ndarray) -> bool:
    """Whether each of these rows is a statistic of the body, and one is its sum or its mean."""
    ends, body, step = ends[:, :20], pd.DataFrame(body[:, :20]), step[:20]
    total, mean, sd = body.sum().to_numpy(), body.mean().to_numpy(), body.std().to_numpy()
    filled = (~np.isnan(ends) & (sd > 0)).sum(axis=1)

    def match(close: np.ndarray, share: float) -> np.ndarray:
        return (close & (sd > 0)).sum(axis=1) >= np.maximum(FEWEST_COLUMNS, share * filled)

    step = np.max([np.where(ends == ends.round(k), 10.0**-k, step) for k in range(3)], axis=0)
    near = np.minimum(step / 2, 0.06 * sd) + 1e-6 * sd  # 1 case in 20 is so near a mean
    # Rates do not add up, so a total need not be the sum in every column.
    sums = match((abs(ends - total) <= 0.002 * total) & (ends > 2 * body.max().to_numpy()), 0.3)
    # Someone who answers 3 to everything is close to every mean, but gives answers that others do.
    given_by_nobody = np.column_stack([~np.isin(ends[:, j], body[j]) for j in body])
    unlike_a_case = (given_by_nobody & ~np.isnan(ends)) | (sd > 10)
    means = match(abs(ends - mean) <= near, 0.9) & unlike_a_case.any(axis=1)
    return (sums | means).any() and (sums | means | match(abs(ends - sd) <= near, 0.9)).all()
