"""Whatever is to be analysed, as a selection of numeric columns or of correlations."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fa_teach import Correlations
from fa_teach.analysis.background import categories
from fa_teach.analysis.naming import with_codes
from fa_teach.confirmatory.syntax import Written, read
from fa_teach.correlations.faults import check_enough_rows, check_raw
from fa_teach.files.names import short_codes, spell_out
from fa_teach.files.numbers import Column
from fa_teach.files.reading import Source, find_table, holds_matrix, read_correlations
from fa_teach.files.spreadsheet import MAX_VARIABLES
from fa_teach.files.values import Description, RawTable
from fa_teach.language import listed, sentences, tr
from fa_teach.roles import LeftOut, Reason, Request, Selection, assign_roles
from fa_teach.roles.records import question_headings
from fa_teach.validation.advice import option
from fa_teach.validation.arguments import labels, numbered
from fa_teach.validation.errors import InputError

FOR_A_MATRIX = "columns", "exclude"
FOR_A_TABLE = tuple(field.name for field in fields(Request))

# Given the headings and their codes, the model's variables, each named as the model names it.
ModelVariables = Callable[[list[str], Mapping[str, str]], Collection[str]]


def load(
    source: Any, n_obs: int | None, options: dict[str, Any], model: Written | None = None
) -> Selection:
    """The variables to analyse, or those of a model, and an account of everything else."""
    wanted = None if model is None else partial(_variables, model)
    if isinstance(source, str | Path):
        found = _from_file(source, n_obs, wanted, **options)
    elif isinstance(source, Correlations):
        found = _from_matrix(source, n_obs, wanted, options, [])
    else:
        found = _from_frame(source, wanted, options)
    data = found.data
    if isinstance(data, pd.DataFrame) and n_obs not in (None, len(data)):
        raise InputError(tr("A sample size is for a matrix; raw data have their rows counted."))
    p = data.shape[1] if isinstance(data, pd.DataFrame) else len(data.names)
    if not 3 <= p <= MAX_VARIABLES:
        raise InputError(
            sentences(
                [
                    tr(
                        "An analysis needs from 3 to {max_variables:,} numeric variables, and "
                        "there are {p:,}.",
                        max_variables=MAX_VARIABLES,
                        p=p,
                    ),
                    *found.account(),
                    *found.notes,
                ]
            )
        )
    if isinstance(data, pd.DataFrame):  # a copy joins the columns, which then need no more copies
        return replace(found, data=data.copy())
    return found


def _variables(model: Written, headings: list[str], codes: Mapping[str, str]) -> list[str]:
    names = filter(None, [*codes.values(), *headings])
    return list(map(str, read(spell_out(model, headings, codes), names).variables))


def _from_file(
    path: str | Path,
    n_obs: int | None,
    wanted: ModelVariables | None,
    sheet: str | None = None,
    header: int | None = None,
    **options: Any,
) -> Selection:
    file = Source(path, sheet)
    if header is None and holds_matrix(file):
        return _from_matrix(read_correlations(file, n_obs), n_obs, wanted, options, file.notes)
    request = _request(options, FOR_A_TABLE, tr("a table"))
    return _select(find_table(file, header), request, file.notes, wanted)


def _select(
    table: RawTable, request: Request, notes: list[str], wanted: ModelVariables | None
) -> Selection:
    """A model names its own items, but the background questions still describe its sample."""
    found = _from_table(table, request, notes, wanted)
    if not (wanted and found.names(Reason.NOT_CHOSEN)):
        return found
    try:
        whole = _from_table(table, request, [], None)
    except InputError:  # about columns that the model does not use
        return found
    background = dict.fromkeys(whole.names(Reason.BACKGROUND), Reason.BACKGROUND)
    background |= dict.fromkeys(categories(whole), Reason.TEXT)
    left_out = [
        part._replace(reason=background[part.name])
        if part.reason is Reason.NOT_CHOSEN and part.name in background
        else part
        for part in found.left_out
    ]
    return replace(found, left_out=left_out)


def _from_table(
    table: RawTable, request: Request, notes: list[str], wanted: ModelVariables | None
) -> Selection:
    codes = short_codes(question_headings(table)) if table.from_file else {}
    in_model = list(wanted(list(table.columns), codes)) if wanted else []
    request = replace(request, columns=in_model or request.columns)
    request = request.in_headings(table.columns, codes)
    _check_width(table, request)
    found = assign_roles(table, request, notes, codes)
    if empty := [name for name in found.names(Reason.EMPTY) if in_model or name in request.keep]:
        raise InputError(
            tr("These columns hold no values, so leave them out: {empty}.", empty=listed(empty))
        )
    return with_codes(found, table, in_model)


def _check_width(table: RawTable, request: Request) -> None:
    """Refuse at once a table that has far too many columns of numbers, whatever their roles."""
    chosen = map(table.columns.get, request.chosen(table.columns))
    if (p := sum(not (isinstance(c, Column) and c.has_text) for c in chosen)) > 2 * MAX_VARIABLES:
        raise InputError(
            tr(
                "An analysis needs from 3 to {max_variables:,} numeric variables, and there are "
                "{p:,}. Choose some with {option}.",
                max_variables=MAX_VARIABLES,
                p=p,
                option=option("columns"),
            )
        )


def _from_matrix(
    C: Correlations,
    n_obs: int | None,
    wanted: ModelVariables | None,
    options: dict[str, Any],
    notes: list[str],
) -> Selection:
    request = _request(options, FOR_A_MATRIX, tr("a correlation matrix"))
    own = {str(name): name for name in C.names}
    if wanted:
        request = replace(request, columns=wanted(list(own), {}))
    request = request.in_headings(own, {})
    names = [own[name] for name in request.chosen(own)]
    n = C.n_obs if n_obs is None else n_obs
    sd = None if C.sd is None else C.sd[names]
    chosen = Correlations(C.matrix.loc[names, names], n, sd=sd, notes=C.notes, quiet=True)
    about = dict.fromkeys(own, Description())
    left_out = [LeftOut(why, name) for name, why in request.unchosen(own).items()]
    return Selection(chosen, left_out=left_out, notes=notes, descriptions=about)


def _from_frame(X: Any, wanted: ModelVariables | None, options: dict[str, Any]) -> Selection:
    request = _request(options, FOR_A_TABLE, tr("a table that is already in Python"))
    if isinstance(X, np.ndarray) and X.ndim == 2:
        X = pd.DataFrame(X, columns=numbered("x", X.shape[1]))
    if not isinstance(X, pd.DataFrame):
        raise InputError(tr("Give a file's path, a DataFrame or Correlations to analyse."))
    if wanted:  # a model calls unnamed columns x1, x2, ..., as the report does
        X = X.set_axis(labels(X.columns), axis=1)
    names = X.columns.map(str)
    if names.has_duplicates:
        raise InputError(
            tr("Several columns are named {names}.", names=listed(names[names.duplicated()]))
        )
    check_enough_rows(X, len(X))
    if len(X) <= X.shape[1]:
        check_raw(X.select_dtypes("number").astype(float))
    columns: dict[str, Column | np.ndarray] = {
        str(name): x.to_numpy(float, na_value=np.nan) if x.dtype.kind in "fiub" else Column.of(x)
        for name, x in X.items()
    }
    table = RawTable(columns, X.index, typed=True, from_file=False)
    found = _select(table, request, list(X.attrs.get("notes", [])), wanted)
    assert isinstance(found.data, pd.DataFrame)
    own = dict(zip(names, labels(X.columns), strict=True))
    return replace(found, data=found.data.rename(columns=own))  # so that the model can score X


def _request(options: dict[str, Any], allowed: tuple[str, ...], kind: str) -> Request:
    if others := [option(name) for name in options if name not in allowed]:
        raise InputError(
            tr("The option {others} does not apply to {kind}.", others=listed(others), kind=kind)
        )
    return Request(**options)
