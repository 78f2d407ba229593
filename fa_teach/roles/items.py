"""The steps from a table to its items."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fa_teach.files.answers import unknown_answers
from fa_teach.files.cells import cell_text
from fa_teach.files.values import RawTable
from fa_teach.language import tr
from fa_teach.roles import headings, messages
from fa_teach.roles.correlations import Evidence, RankCorrelations
from fa_teach.roles.missing import Cell, Verdicts, judge_values, likely_codes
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
from fa_teach.roles.totals import SAMPLE, find_totals
from fa_teach.roles.unusable import check_upright, unusable
from fa_teach.roles.variables import find_variables
from fa_teach.validation.arguments import listed
from fa_teach.validation.errors import InputError

MOST_FAULTS = 5  # named in one message


def assign_roles(
    table: RawTable, request: Request, notes: list[str], codes: dict[str, str]
) -> Selection:
    """Decide what to analyse. If anything is open, stop once and name the options."""

    # 1. Set aside text, ids and summary rows.
    found, faults = find_variables(table, request, notes)
    _check_variables(table, request, found)
    variables = pd.DataFrame(found.data)

    # 2. Set aside the columns that cannot be items.
    X = _with_excluded(found, request)
    counts = count_values(X)
    free = {name: counts[name] for name in X if not request.insists_on(name) and name not in faults}
    aside = list(unusable(table, X, free))
    sample = _sample_without_codes(X, counts).drop(columns=[part.name for part in aside])
    points = {name: as_points(counts[name]) for name in sample}
    aside += _totals(sample, points, request)
    sample = sample.drop(columns=[part.name for part in aside], errors="ignore")

    # 3. Tell the items from the background, and their answers from codes and slips.
    points = {name: points[name] for name in sample}
    questions = Questions(table, points, RankCorrelations(sample), found.names(Reason.TEXT))
    roles = {name: role_of(name, questions, request) for name in sample}
    wanted = [name for name in sample if roles[name] is not Role.BACKGROUND]
    items = [name for name in wanted if name in variables]
    verdicts = judge_values({name: counts[name] for name in wanted}, questions)
    verdicts = _without_known_answers(verdicts, items, table, request)

    # 4. Stop, if anything is left for the user to settle.
    problems = [str(faults[name]) for name in items if name in faults][:MOST_FAULTS]
    if unknown := unknown_answers(table.columns, found.names(Reason.TEXT)):
        problems.append(unknown)
    asked = {name for name in sample if roles[name] is Role.ASK}
    cells = [cell for cell, verdict in verdicts.items() if verdict is Evidence.UNCLEAR]
    if cells:  # if they are codes, other columns may fall into doubt
        without = _blanked(sample, cells)
        points = {name: as_points(own) for name, own in count_values(without).items() if len(own)}
        later = Questions(table, points, RankCorrelations(without), found.names(Reason.TEXT))
        asked |= {name for name in points if role_of(name, later, request) is Role.ASK}
    columns = [name for name in variables if name in asked]
    if columns or cells:
        problems.append(messages.question(X, columns, cells, table, request, codes))
    if problems:
        raise InputError("\n".join(problems))

    # 5. Give an account of everything.
    data = _blanked(X[items], list(verdicts))
    aside += [_background(name, questions) for name in sample if name not in wanted]
    aside = [part for part in aside if part.name in variables]
    rated = bool(items) and questions.ratings.issuperset(items)
    return replace(
        found,
        data=data,
        others=pd.concat([found.others.replace("", np.nan), variables.drop(columns=items)], axis=1),
        scale=_widest_scale(data) if rated else None,
        mixed_scales=rated and _has_mixed_scales(data),
        left_out=[*found.left_out, *aside, *messages.off_scale(X[items], list(verdicts))],
        doubts=list(messages.doubts(data, codes)),
        codes=codes,
    )


def _check_variables(table: RawTable, request: Request, found: Selection) -> None:
    if text := [name for name in found.names(Reason.TEXT) if request.insists_on(name)]:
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


def _totals(X: pd.DataFrame, counts: Counts, request: Request) -> list[LeftOut]:
    """Columns that are computed from others, or that stand among ratings and say so."""
    ratings = [name for name in X if is_rating(counts[name])]
    chosen = [name for name in X if name not in request.exclude]
    if len(ratings) > X.shape[1] / 2:
        totals = {name: tr("by its heading") for name in X if headings.is_total(name)}
        # Of two copies the later is left out, so the excluded columns go last.
        totals |= find_totals(X[[*chosen, *X.columns.drop(chosen)]], ratings)
    else:
        totals = find_totals(X[chosen], ratings)  # GDP may stay if one of its sectors goes
    names = [name for name in X if name in totals and not request.insists_on(name)]
    return [LeftOut(Reason.TOTAL, name, totals[name]) for name in names]


def _without_known_answers(
    verdicts: Verdicts, items: list[str], table: RawTable, request: Request
) -> Verdicts:
    """A value that the user keeps, or that the file labels, is an answer."""
    left = {}
    for (name, value), verdict in verdicts.items():
        kept = messages.typed(name, value) in request.keep or cell_text(value) in request.keep
        labelled = value in table.about(name).value_labels and value not in CODES
        if name in items and not kept and not labelled:
            left[name, value] = verdict
    return left


def _blanked(X: pd.DataFrame, cells: list[Cell]) -> pd.DataFrame:
    values = {name: [value for other, value in cells if other == name] for name, _ in cells}
    return X.mask(X.isin(values)) if cells else X


def _background(name: str, questions: Questions) -> LeftOut:
    """A poor item and a background question can look alike, so say when nothing marks it."""
    if name in questions.on_scale and name not in questions.marked:
        return LeftOut(Reason.BACKGROUND, name, tr("on the scale, but unrelated to the items"))
    return LeftOut(Reason.BACKGROUND, name)


def _widest_scale(X: pd.DataFrame) -> Scale:
    return Scale(*(int(end) if end % 1 == 0 else end for end in (X.min().min(), X.max().max())))


def _has_mixed_scales(X: pd.DataFrame) -> bool:
    spans = [span(own) for own in count_values(X).values() if is_rating(own)]
    return bool(spans) and not share_a_scale(spans)
