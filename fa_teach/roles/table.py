"""Raw data: a row for each case, a column for each variable."""

import warnings
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from fa_teach.files.names import short_codes
from fa_teach.files.reading.layout import find_table
from fa_teach.files.reading.sources import Source, open_source
from fa_teach.roles.records import question_headings
from fa_teach.roles.request import Request
from fa_teach.roles.selection import Reason
from fa_teach.roles.variables import find_variables
from fa_teach.validation.errors import FactorWarning


def read_table(
    path: str | Path | Source,
    *,
    sheet: str | None = None,
    header: int | None = None,
    labels: str | None = None,
    columns: Collection[str] | None = None,
    exclude: Collection[str] = (),
    keep: Collection[str] = (),
    na_values: Collection[str | float] = (),
    decimal: str | None = None,
) -> pd.DataFrame:
    """Read a CSV, TSV, Excel, SPSS or Stata file with a row for each case.

    A leading column of text or of ids becomes the row labels; without one, rows count from 1.
    Other columns of text or ids are kept as text. Missing values are NaN and are never filled
    in. Whatever was skipped or assumed is listed in ``X.attrs["notes"]``.

    The options settle what a file leaves open: the `sheet` of a workbook, the number of the
    `header` row (0 if there is none), the column of `labels`, the `columns` to read or to
    `exclude`, a row or column to `keep` although it looks like a total or an id, further
    `na_values` such as -99, and the `decimal` mark, "." or ",".

    >>> from fa_teach import datasets
    >>> read_table(datasets.path("usarrests")).shape
    (50, 4)
    """
    request = Request(columns, exclude, keep, labels, na_values, decimal)
    source = open_source(path, sheet)
    table = find_table(source, header)
    request = request.in_headings(table.columns, short_codes(question_headings(table)))
    found, faults = find_variables(table, request, source.notes)
    for fault in faults.values():
        raise fault
    if totals := found.account([Reason.SUMMARY_ROW]):
        warnings.warn(totals[0], FactorWarning, stacklevel=2)
    X = pd.concat([found.data, found.others], axis=1)
    gone = {*found.names(Reason.EMPTY), X.index.name or ""}.intersection(found.others)
    wanted = [name for name in request.chosen(table.columns) if name not in gone]
    X = X[wanted].copy()  # the user's own: until now it shares the reader's read-only memory
    X.attrs["notes"] = found.notes + found.account(set(Reason) - {Reason.LABEL, Reason.TEXT})
    return X
