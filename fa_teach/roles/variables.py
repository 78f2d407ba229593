"""The cases and the numeric variables of a table, apart from its labels, records and summaries."""

import re
from collections.abc import Collection
from itertools import chain

import numpy as np
import pandas as pd

from fa_teach.correlations.faults import check_finite
from fa_teach.files.answers import unknown_answers
from fa_teach.files.cells import quoted
from fa_teach.files.gaps import read_answers
from fa_teach.files.names import choose_columns
from fa_teach.files.numbers import Column, is_number
from fa_teach.files.values import RawTable
from fa_teach.language import listed, tr
from fa_teach.roles.records import find_labels, find_records
from fa_teach.roles.request import Request
from fa_teach.roles.rows import computed_summaries, named_summaries, tallies
from fa_teach.roles.selection import LeftOut, Reason, Selection
from fa_teach.validation.errors import InputError


def find_variables(
    table: RawTable, request: Request, notes: list[str]
) -> tuple[Selection, dict[str, InputError]]:
    """Every variable, and the fault in any that could be only partly read."""
    _check_kept(table, request)
    table, summaries = _without_rows(table, _named_summaries(table) | tallies(table), request)
    X, faults = read_answers(table, request, notes)
    chosen = request.chosen(table.columns)
    check_finite(measured := X.filter(items=chosen))
    cases, computed = _without_rows(table, computed_summaries(measured), request)
    if computed:
        table, (X, faults) = cases, read_answers(cases, request, [])

    reasons, labels = _reasons(table, X, request, faults)
    variables = [name for name in chosen if name not in reasons]
    if not variables:
        raise InputError(unknown_answers(table.columns, chosen) or _no_numbers(chosen, reasons))

    index = _row_names(table, labels)
    others = {
        name: table.texts(name) if name in reasons else X[name].to_numpy()
        for name in table.columns
        if name not in variables
    }
    reasons |= request.unchosen(table.columns) | dict.fromkeys(labels, Reason.LABEL)
    columns = [LeftOut(reasons[name], name) for name in table.columns if name in reasons]
    declared = [LeftOut(Reason.DECLARED, code) for code in request.codes("")]
    found = Selection(
        X[variables].set_axis(index),
        pd.DataFrame(others, index),
        left_out=[*columns, *declared, *summaries, *computed],
        notes=notes,
        descriptions={name: table.about(name) for name in table.columns},
    )
    return found, {name: faults[name] for name in variables if name in faults}


def _reasons(
    table: RawTable, X: pd.DataFrame, request: Request, faults: Collection[str]
) -> tuple[dict[str, Reason], list[str]]:
    """Why each column that is no variable is none, and which columns name the rows."""
    ids, records = find_records(table, X)
    reasons = dict.fromkeys(table.columns.keys() - X, Reason.TEXT)
    reasons |= dict.fromkeys({*ids, *records} - request.insisted(table.columns), Reason.RECORD)
    reasons |= dict.fromkeys(set(X.columns[X.count() == 0]).difference(faults), Reason.EMPTY)
    labels = []
    if request.labels is not None:
        labels = [request.labels]
    elif table.rows.dtype.kind in "iu" and table.rows.name is None:
        labels = find_labels(table, X, ids, reasons.keys() - request.exclude)
    return reasons | dict.fromkeys(labels[:1], Reason.LABEL), labels


def _no_numbers(chosen: list[str], reasons: dict[str, Reason]) -> str:
    if empty := [name for name in chosen if reasons[name] is Reason.EMPTY]:
        return tr("No column holds numbers. There are no values in {empty}.", empty=listed(empty))
    return tr(
        "No column holds numbers (the columns are {quoted}). Code the answers as numbers, "
        "and separate columns by commas, semicolons or tabs.",
        quoted=quoted(", ".join(chosen)),
    )


def _check_kept(table: RawTable, request: Request) -> None:
    """Refuse an entry of `keep` that names no row, column or value."""
    for entry in request.keep:
        rows = chain(map(_row_name, table.rows), *map(table.texts, _leading_text(table)))
        column, _, value = entry.rpartition("=")
        if not (is_number(value) and column in ("", *table.columns)) and entry not in rows:
            choose_columns(table.columns, entry)


def _row_name(row: object) -> str:
    return row if isinstance(row, str) else f"row {row}"


def _named_summaries(table: RawTable) -> np.ndarray:
    labels = [table.texts(name) for name in _leading_text(table)]
    if table.rows.dtype.kind == "O":
        labels.append(list(map(str, table.rows)))
    return np.any([np.zeros(len(table.rows)), *map(named_summaries, labels)], axis=0)


def _leading_text(table: RawTable) -> list[str]:
    leading = list(table.columns.items())[:3]
    return [name for name, cells in leading if isinstance(cells, Column) and cells.has_text]


def _without_rows(
    table: RawTable, marked: np.ndarray, request: Request
) -> tuple[RawTable, list[LeftOut]]:
    """The table without the marked rows, unless they are to be kept, by number or by name."""
    texts = [table.texts(name) for name in _leading_text(table)] if marked.any() else []
    kept, left_out = ~marked, []
    for k in np.flatnonzero(marked):
        name, words = _row_name(table.rows[k]), [cells[k] for cells in texts if cells[k]]
        kept[k] = bool({name, *words} & {*request.keep})
        if not kept[k]:
            left_out.append(LeftOut(Reason.SUMMARY_ROW, name, " ".join(words)))
    return table.only(kept), left_out


def _row_names(table: RawTable, labels: list[str]) -> pd.Index:
    """An id that a program stored as 23.0 is 23."""
    if labels:
        columns = ([re.sub(r"^(\d+)\.0$", r"\1", cell) for cell in table.texts(n)] for n in labels)
        names = map(" ".join, zip(*columns, strict=True))
        return pd.Index(list(names), name=" ".join(labels) or None)
    if table.from_file:
        return pd.RangeIndex(1, len(table.rows) + 1)
    whole = table.rows.dtype.kind == "f" and (table.rows % 1 == 0).all()
    return table.rows.astype(int) if whole else table.rows
