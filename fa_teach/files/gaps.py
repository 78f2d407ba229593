"""A table's numbers, without the values that the user or the file calls missing."""

from dataclasses import replace
from typing import Protocol

import pandas as pd

from fa_teach.files.answers import NO_ANSWER, code_answers
from fa_teach.files.cells import quoted, tidy
from fa_teach.files.numbers import Column, read_number
from fa_teach.files.values import RawTable, read_values
from fa_teach.language import listed, tr
from fa_teach.validation.errors import InputError

WENJUANXING = "提交答卷时间"  # a column that marks an export from 问卷星


class Declarations(Protocol):
    """What the user has said about the values."""

    @property
    def decimal(self) -> str | None: ...

    def codes(self, name: str) -> list[str]: ...

    def keeps(self, name: str, value: float | str) -> bool: ...


def read_answers(
    table: RawTable, said: Declarations, notes: list[str]
) -> tuple[pd.DataFrame, dict[str, InputError]]:
    """The numbers, with answers in words coded and the declared codes missing."""
    words = {n: c for n, c in table.columns.items() if isinstance(c, Column) and c.has_text}
    for name, column in words.items():
        if codes := said.codes(name):
            words[name] = column.replace({c: "" for c in set(column.cells()) if tidy(c) in codes})
    columns = table.columns | words | code_answers(words, len(table.columns), notes)
    X, faults = read_values(replace(table, columns=columns), said.decimal)
    for name in X:
        declared = [read_number(code, said.decimal or ".") for code in said.codes(name)]
        if numbers := [float(number) for number in declared if number is not None]:
            X[name] = X[name].mask(X[name].isin(numbers))
    _blank_labelled_gaps(table, X, said, notes)
    if WENJUANXING in columns and not (X == -1).any(axis=None):  # a bipolar scale has -1 too
        _blank_skipped_answers(X, notes)
    return X, faults


def _blank_labelled_gaps(
    table: RawTable, X: pd.DataFrame, said: Declarations, notes: list[str]
) -> None:
    """A value labelled 'Don't know' is no answer, even if the file does not declare it missing."""
    blanked = []
    for name in X:
        for value, label in table.about(name).value_labels.items():
            kept = said.keeps(name, value)
            if NO_ANSWER.fullmatch(label) and not kept and (X[name] == value).any():
                X[name] = X[name].mask(X[name] == value)
                blanked.append(f"{value:g} ({quoted(label)})")
    if blanked:
        notes.append(
            tr(
                "Read as missing, by its label: {values}.",
                values=listed(dict.fromkeys(blanked)),
            )
        )


def _blank_skipped_answers(X: pd.DataFrame, notes: list[str]) -> None:
    """问卷星 writes -2 for a blank and -3 for a skipped question."""
    if coded := [name for name, x in X.items() if {*x[x < 0]} in ({-2}, {-3}, {-2, -3})]:
        X[coded] = X[coded].mask(X[coded] < 0)
        notes.append(
            tr(
                "Read -2 and -3, the codes for no answer, as missing in {coded}.",
                coded=listed(coded),
            )
        )
