"""The steps from a table to its items."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from fa_teach.files.answers import unknown_answers
from fa_teach.files.values import RawTable
from fa_teach.language import listed, tr
from fa_teach.roles import headings, messages
from fa_teach.roles.correlations import Evidence, RankCorrelations
from fa_teach.roles.missing import Cell, Verdicts, codes_in_background, judge_values, likely_codes
from fa_teach.roles.questions import Questions
from fa_teach.roles.request import Request
from fa_teach.roles.rules import Role, role_of
from fa_teach.roles.scales import (
    CODES,
    Counts,
    as_points,
    count_values,
    is_rating,
    share_a_scale,
    span,
)
from fa_teach.roles.selection import LeftOut, Reason, Scale, Selection
from fa_teach.roles.totals import find_totals
from fa_teach.roles.unusable import check_upright, unusable
from fa_teach.roles.variables import find_variables
from fa_teach.validation.errors import InputError

SAMPLE = 3_000  # rows enough to judge by
MOST_FAULTS = 5  # named in one message


def assign_roles(
    table: RawTable, request: Request, notes: list[str], codes: dict[str, str]
) -> Selection:
    """Decide what to analyse. If anything is open, stop once and name the options."""
    # 1. Set aside text, ids and summary rows.
    found, faults = find_variables(table, request, notes)
    variables, insisted = pd.DataFrame(found.data), request.insisted(table.columns)
    in_words = found.names(Reason.TEXT)
    _check_variables(table, request, found)

    # 2. Set aside the columns that cannot be items.
    X = _with_excluded(found, request)
    counts = count_values(X)
    aside = unusable(table, X, counts, spared={*insisted, *faults})
    sample = _sample_without_codes(X, counts).drop(columns=list(aside))
    points = {name: as_points(counts[name]) for name in sample}
    aside |= _totals(sample, points, request, insisted)
    sample = sample.drop(columns=list(aside), errors="ignore")

    # 3. Tell the items from the background, and their answers from codes and slips.
    points = {name: points[name] for name in sample}
    questions = Questions(table, points, RankCorrelations(sample), in_words)
    roles = {name: role_of(name, questions, insisted) for name in sample}
    background = [name for name in roles if roles[name] is Role.BACKGROUND]
    aside |= {name: _background(name, questions) for name in background}
    verdicts = judge_values({name: counts[name] for name in X if name not in aside}, questions)
    verdicts |= codes_in_background({name: counts[name] for name in background}, verdicts)
    items = [name for name in variables if name not in aside]
    reported = [name for name in variables if name not in aside or name in background]
    verdicts = _without_known_answers(verdicts, reported, table, request)

    # 4. Stop, if anything is left for the user to settle.
    cells = [cell for cell, verdict in verdicts.items() if verdict is Evidence.UNCLEAR]
    in_doubt = {name for name in roles if roles[name] is Role.ASK}
    if cells:  # if they are codes, other columns may fall into doubt, so ask about those now
        later = _questions_about(_blanked(sample, cells), table, in_words)
        in_doubt |= {name for name in later.names if role_of(name, later, insisted) is Role.ASK}
    columns = [name for name in variables if name in in_doubt]
    problems = [
        *[str(faults[name]) for name in items if name in faults][:MOST_FAULTS],
        unknown_answers(table.columns, in_words),
        messages.question(X, columns, cells, table, request, codes),
    ]
    if any(problems):
        raise InputError("\n".join(filter(None, problems)))

    # 5. Give an account of everything.
    data = _blanked(X[items], verdicts)
    scale, mixed_scales = _scale(data, questions)
    others = _blanked(variables.drop(columns=items), verdicts)
    off_scale = messages.off_scale(X[reported], list(verdicts))
    return replace(
        found,
        data=data,
        others=pd.concat([found.others.replace("", np.nan), others], axis=1),
        scale=scale,
        mixed_scales=mixed_scales,
        left_out=[*found.left_out, *(aside[name] for name in others), *off_scale],
        doubts=list(messages.doubts(data, codes)),
        codes=codes,
    )


def _check_variables(table: RawTable, request: Request, found: Selection) -> None:
    insisted = request.insisted(table.columns)
    if text := [name for name in found.names(Reason.TEXT) if name in insisted]:
        unknown = unknown_answers(table.columns, text)
        raise InputError(
            unknown or tr("These columns hold text, not numbers: {text}.", text=listed(text))
        )
    if request.columns is None:
        check_upright(pd.DataFrame(found.data))


def _with_excluded(found: Selection, request: Request) -> pd.DataFrame:
    """The variables, with the excluded ones in their places.

    So excluding a column changes no other column's role, and advice never leads to a second stop.
    But a user who excludes most of the columns means another table.
    """
    X = pd.DataFrame(found.data)
    excluded = found.others[found.names(Reason.EXCLUDED)].select_dtypes(float)
    excluded = excluded.loc[:, ~np.isinf(excluded).any()]
    if request.columns is not None or not 0 < excluded.shape[1] < X.shape[1]:
        return X
    return pd.concat([X, excluded], axis=1).filter(items=list(found.descriptions))


def _sample_without_codes(X: pd.DataFrame, counts: Counts) -> pd.DataFrame:
    """Rows enough to judge by, without the values that are likely to be codes."""
    sample = X.iloc[:: max(len(X) // SAMPLE, 1)]
    return sample.mask(sample.isin({name: likely_codes(counts[name]) for name in X}))


def _totals(
    X: pd.DataFrame, counts: Counts, request: Request, insisted: set[str]
) -> dict[str, LeftOut]:
    """Columns that are computed from others, or that stand among ratings and say so."""
    ratings = {name for name in X if is_rating(counts[name])}
    chosen = X.columns.drop(list(request.exclude), errors="ignore")
    if len(ratings) > X.shape[1] / 2:
        totals = dict.fromkeys(filter(headings.is_total, X), tr("by its heading"))
        # Of two copies the later is left out, so the excluded columns go last.
        totals |= find_totals(X[[*chosen, *X.columns.drop(chosen)]], ratings)
    else:
        totals = find_totals(X[chosen], ratings)  # GDP may stay if one of its sectors goes
    return {name: LeftOut(Reason.TOTAL, name, totals[name]) for name in totals.keys() - insisted}


def _questions_about(X: pd.DataFrame, table: RawTable, in_words: list[str]) -> Questions:
    points = {name: as_points(own) for name, own in count_values(X).items() if len(own)}
    return Questions(table, points, RankCorrelations(X), in_words)


def _background(name: str, questions: Questions) -> LeftOut:
    """A poor item and a background question can look alike, so say when nothing marks it."""
    if name in questions.on_scale - questions.marked:
        return LeftOut(Reason.BACKGROUND, name, tr("on the scale, but unrelated to the items"))
    return LeftOut(Reason.BACKGROUND, name)


def _without_known_answers(
    verdicts: Verdicts, columns: list[str], table: RawTable, request: Request
) -> Verdicts:
    """A value that the user keeps, or that the file labels, is an answer."""
    left = {}
    for (name, value), verdict in verdicts.items():
        labelled = table.about(name).value_labels.keys() - CODES
        if name in columns and value not in labelled and not request.keeps(name, value):
            left[name, value] = verdict
    return left


def _blanked(X: pd.DataFrame, cells: Collection[Cell]) -> pd.DataFrame:
    values: dict[str, list[float]] = {}
    for name, value in cells:
        if name in X:
            values.setdefault(name, []).append(value)
    return X.mask(X.isin(values)) if values else X


def _scale(X: pd.DataFrame, questions: Questions) -> tuple[Scale | None, bool]:
    """The widest scale, if every item is a rating, and whether some have another."""
    if X.empty or not questions.ratings.issuperset(X):
        return None, False
    low, high = (int(end) if end % 1 == 0 else end for end in (X.min().min(), X.max().max()))
    spans = map(span, count_values(X).values())
    return Scale(low, high), not share_a_scale(spans)
