"""Columns that cannot be items whatever they ask, and tables that cannot be analysed at all."""

import re

import numpy as np
import pandas as pd

from fa_teach.files.values import RawTable
from fa_teach.language import listed, tr
from fa_teach.roles import headings
from fa_teach.roles.scales import POINTS, Counts
from fa_teach.roles.selection import LeftOut, Reason
from fa_teach.validation.advice import option
from fa_teach.validation.errors import InputError

UNIT = re.compile(r".+[(（].+[)）]")  # GDP (billions)
OBEDIENT = 0.6  # of the answers to an instruction, more than this share follow it
UNANIMOUS = 0.85  # opinions do not agree so well on a point inside the scale
FEWEST_PEOPLE = 50  # fewer may well agree
SIZES = 0.7  # the SD of the rows' logarithms. Cases seldom differ by this factor of 5 throughout


def check_upright(X: pd.DataFrame) -> None:
    """Refuse a wide table of variables in rows. They have units, or sizes of their own."""
    if not 3 <= len(X) <= X.shape[1]:
        return
    units = np.mean([bool(UNIT.fullmatch(str(row))) for row in X.index])
    size = np.log10(X.abs().where(X != 0))
    between_rows, between_columns = size.median(axis=1).std(), size.median().std()
    if units > 0.5 or between_rows > max(SIZES, 2 * between_columns):
        raise InputError(
            tr(
                "The table seems to lie sideways: its {total} rows ({rows}) look like "
                "variables, and "
                "its {p} columns ({columns}) like cases. Transpose it, so that each case has "
                "a row: in Excel, copy it and choose Paste Special, Transpose. If it is right as "
                "it is, name the variables in {option}.",
                total=len(X),
                rows=listed(X.index, 3),
                p=X.shape[1],
                columns=listed(X.columns, 3),
                option=option("columns"),
            )
        )


def unusable(
    table: RawTable, X: pd.DataFrame, counts: Counts, spared: set[str]
) -> dict[str, LeftOut]:
    """Columns that are constant, dictate an answer, rank the rows, or would cost most of them."""
    filled, found = X.count(), []
    piled = {name for name, own in counts.items() if own.max() > OBEDIENT * own.sum()}
    for name in counts.keys() - spared:
        own = counts[name]
        instructed = name in piled and headings.INSTRUCTION.search(table.wording(name))
        unlike_the_rest = len(piled) < len(counts) / 2 and not table.about(name).value_labels
        if len(own) == 1:
            found.append(LeftOut(Reason.CONSTANT, name))
        elif instructed or (unlike_the_rest and _is_unanimous(own)):
            usual = own.idxmax()
            failed = listed(X.index[X[name].notna() & (X[name] != usual)], 20)
            who = tr("the answer is not {usual:g} for {failed}", usual=usual, failed=failed)
            found.append(LeftOut(Reason.CHECK, name, who))
        elif headings.RANKING.fullmatch(name) and _holds_ranks(X[name]):
            found.append(LeftOut(Reason.TOTAL, name, tr("a ranking")))
        elif filled[name] < filled.median() / 2:
            few = tr("{filled:,} of {total:,} have one", filled=filled[name], total=len(X))
            found.append(LeftOut(Reason.SPARSE, name, few))
    return {part.name: part for part in found}


def _holds_ranks(x: pd.Series) -> bool:
    return x.nunique() > len(x) / 2 and x.dropna().isin(range(1, len(x) + 1)).all()


def _is_unanimous(counts: pd.Series) -> bool:
    """A real item that nearly everybody answers alike piles up at an end, not inside the scale."""
    enough = counts.sum() >= FEWEST_PEOPLE and counts.max() > UNANIMOUS * counts.sum()
    return enough and counts.index.isin(POINTS).all() and counts.idxmax() in counts.index[1:-1]
