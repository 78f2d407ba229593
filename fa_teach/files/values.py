"""The numbers in a table whose cells are text."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
import pandas as pd

from fa_teach.files.cells import cell_text, quoted, tidy
from fa_teach.files.numbers import END, Column, is_number, is_text, shape_of, shared_mark
from fa_teach.language import listed, tr
from fa_teach.validation.advice import option
from fa_teach.validation.errors import InputError


@dataclass(frozen=True)
class Description:
    """What an SPSS, Stata or Qualtrics file says about a column, beside its name."""

    label: str = ""
    value_labels: dict[float | str, str] = field(default_factory=dict)
    nominal: bool = False  # SPSS's level of measurement for categories without an order


@dataclass(frozen=True)
class RawTable:
    """Named columns, each of text or already of numbers."""

    columns: dict[str, Column | np.ndarray]
    rows: pd.Index  # a file's row numbers, or a DataFrame's index
    typed: bool  # numbers were stored as numbers, so their decimal mark is a point
    from_file: bool = True
    descriptions: dict[str, Description] = field(default_factory=dict)

    def about(self, name: str) -> Description:
        return self.descriptions.get(name, Description())

    def wording(self, name: str) -> str:
        """The column's label or, without one, its heading."""
        return self.about(name).label or name

    def texts(self, name: str) -> list[str]:
        cells = self.columns[name]
        return cells.texts() if isinstance(cells, Column) else list(map(cell_text, cells.tolist()))

    def only(self, kept: np.ndarray) -> "RawTable":
        """The rows that are marked True."""
        if kept.all():
            return self
        columns = {
            name: Column(END.join(compress(c.cells(), kept))) if isinstance(c, Column) else c[kept]
            for name, c in self.columns.items()
        }
        return replace(self, columns=columns, rows=self.rows[kept])


def read_values(table: RawTable, decimal: str | None) -> tuple[pd.DataFrame, dict[str, InputError]]:
    """The columns that are mostly numbers, and the fault in any that could be only partly read.

    A fault matters only if its column turns out to be an item, so it is not raised here.
    """
    written = [c for c in table.columns.values() if isinstance(c, Column) and not c.has_text]
    usual = decimal or shared_mark(written)
    values, faults = {}, {}
    for name, column in table.columns.items():
        if not isinstance(column, Column):
            values[name] = column
        elif not column.has_text or (column.forms and _is_mostly_numbers(column)):
            try:
                values[name] = column.numbers(_decimal_mark(name, column, table, decimal, usual))
            except InputError as fault:
                legible = [cell if is_number(cell) else "" for cell in column.cells()]
                values[name], faults[name] = pd.to_numeric(legible, errors="coerce"), fault
    return pd.DataFrame(values, table.rows, dtype=float, copy=False), faults


def _is_mostly_numbers(column: Column) -> bool:
    counts = pd.Series(column.cells()).value_counts()
    return counts[counts.index.map(is_number)].sum() >= counts[counts.index.map(is_text)].sum()


def _decimal_mark(
    name: str, column: Column, table: RawTable, decimal: str | None, usual: str | None
) -> str:
    """The column's own decimal mark or, if it reveals none, the table's. It must be all numbers."""

    def first(shapes: Collection[str]) -> tuple[str, str]:
        found = zip(table.rows, column.cells(), strict=True)
        return next(
            (tidy(c), tr("{quoted} in row {n}", quoted=quoted(c), n=n))
            for n, c in found
            if shape_of(c) in shapes
        )

    if column.has_text:
        word, place = first(set(filter(is_text, column.shapes)))
        raise InputError(
            tr(
                "Column {quoted} holds numbers, but also text: {place}. Write it as a number, "
                "declare it missing with {option}, or leave the column out with {other}.",
                quoted=quoted(name),
                place=place,
                option=option("na_values", [word[:50]]),
                other=option("exclude", [name]),
            )
        )
    by_unit = {form.unit: shape for shape, form in sorted(column.forms.items())}
    if len(by_unit) > 1:
        clash = listed(first([shape])[1] for shape in by_unit.values())
        raise InputError(
            tr(
                "Column {quoted} mixes units: {clash}. Write them all alike.",
                quoted=quoted(name),
                clash=clash,
            )
        )
    marks = column.decimal_marks() & set(decimal or ".,")
    if not marks:
        odd = [s for s, form in column.forms.items() if (usual or ".") not in form.marks]
        raise InputError(
            tr(
                "Column {quoted} does not keep to the decimal mark '{mark}': {first}. Write all "
                "its numbers alike.",
                quoted=quoted(name),
                mark=usual or ".",
                first=first(odd or column.forms)[1],
            )
        )
    # 1,234 can be read two ways. So can 1.234, when 980 stands in the same column.
    hundreds = not table.typed and any(shape.strip(" -") == "999" for shape in column.forms)
    unclear = [shape for shape in column.forms if "," in shape or ("." in shape and hundreds)]
    if len(marks) == 2 and not usual and unclear:
        raise InputError(
            tr(
                "In column {quoted}, {first} may have three decimals or be in the thousands. Add "
                "{option} or {other} to name the mark.",
                quoted=quoted(name),
                first=first(unclear)[1],
                option=option("decimal", "."),
                other=option("decimal", ","),
            )
        )
    return marks.pop() if len(marks) == 1 else usual or "."
