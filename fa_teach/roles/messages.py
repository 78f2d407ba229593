"""What the user is asked and told about the items."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from fa_teach.files.cells import cell_text, quoted
from fa_teach.files.names import is_long
from fa_teach.files.values import RawTable
from fa_teach.language import listed, sentences, tr, tr_count
from fa_teach.roles.missing import Cell, strays
from fa_teach.roles.questions import BATTERY
from fa_teach.roles.request import Request
from fa_teach.roles.scales import POINTS, count_values
from fa_teach.roles.selection import LeftOut, Reason
from fa_teach.validation.advice import option

MANY = 20  # among fewer rows, a gap between the values is no surprise


def typed(name: str, value: float) -> str:
    """A value of one column, as the user names it in an option: 'Q8=6'."""
    return f"{name}={cell_text(float(value))}"


def question(
    X: pd.DataFrame,
    columns: list[str],
    cells: list[Cell],
    table: RawTable,
    request: Request,
    codes: Mapping[str, str],
) -> str:
    """One message about every column and value in doubt, with the options that settle them all."""
    if not (columns or cells):
        return ""

    def short(names: list[str]) -> list[str]:
        return [codes.get(name, name) for name in names]

    parts, leave_out = [], []
    if columns:
        shown = [
            code if code == table.wording(name) else f"{code} {quoted(table.wording(name))}"
            for name, code in zip(columns, short(columns), strict=True)
        ]
        parts.append(
            tr(
                "The headings, the scales and the correlations do not settle whether these are "
                "items or background: {shown}.",
                shown=listed(shown),
            )
        )
        leave_out.append(option("exclude", short([*request.exclude, *columns])))
    everywhere = _throughout(X, cells)
    values = [cell_text(float(value)) for value in everywhere]
    values += [typed(codes.get(n, n), value) for n, value in cells if value not in everywhere]
    if cells:
        places = listed((_place(name, value) for name, value in cells), 6)
        parts.append(
            tr("These values may be real, or codes for a missing answer: {places}.", places=places)
        )
        leave_out.append(option("na_values", [*map(str, request.na_values), *values]))
    keep = option("keep", [*short([*request.keep, *columns]), *values])
    parts.append(
        tr(
            "To leave them out, add {leave_out}. To analyse them, add {keep}.",
            leave_out=" ".join(leave_out),
            keep=keep,
        )
    )
    return sentences(parts)


def _place(name: str, value: float) -> str:
    return tr("{value:g} in {name}", value=value, name=name)


def _throughout(X: pd.DataFrame, cells: list[Cell]) -> dict[float, list[str]]:
    """The values that are among the cells wherever they occur, and their columns."""
    columns: dict[float, list[str]] = {}
    for name, value in cells:
        columns.setdefault(value, []).append(name)
    return {v: names for v, names in columns.items() if (v == X).any().sum() == len(names)}


def off_scale(X: pd.DataFrame, cells: list[Cell]) -> Iterator[LeftOut]:
    """A code that runs through the table is named once, and any other value with its cases."""
    common = {v: names for v, names in _throughout(X, cells).items() if len(names) > BATTERY}
    for value, names in common.items():
        where = tr(
            "{count:,} cells of {columns} columns",
            count=(value == X).sum().sum(),
            columns=len(names),
        )
        yield LeftOut(Reason.OFF_SCALE, cell_text(float(value)), where)
    for name, value in sorted(cells, key=lambda cell: X.columns.get_loc(cell[0])):
        if value not in common:
            rows = X.index[X[name] == value]
            where = tr_count("case {rows}", "cases {rows}", len(rows), rows=listed(rows, 3))
            yield LeftOut(Reason.OFF_SCALE, typed(name, value), where)


def doubts(X: pd.DataFrame, codes: Mapping[str, str]) -> Iterator[str]:
    """What is analysed, but deserves a look."""
    counts = {codes.get(n, n) if is_long(n) else n: own for n, own in count_values(X).items()}
    if skipping := [name for name, own in counts.items() if _skips_a_point(own)]:
        yield tr(
            "Nobody chose some points in the middle of the scale of {skipping}. Check how the "
            "answers were numbered: Qualtrics gives a replaced choice a new number.",
            skipping=listed(skipping),
        )
    far = [(name, value) for name, own in counts.items() for value in strays(own.index)]
    if far and len(X) >= MANY:
        yield tr(
            "These values lie far from all others in their column: {values}. One such value "
            "can make or break a correlation. If it is a slip, add {option}.",
            values=listed((_place(name, value) for name, value in far)),
            option=option("na_values", [typed(*far[0])]),
        )


def _skips_a_point(counts: pd.Series) -> bool:
    """Whether a graded rating passes over a point between two that many people chose."""
    often, steps = counts.to_numpy() >= MANY, np.diff(counts.index)
    graded = len(counts) > 3 and counts.index.isin(POINTS).all() and steps.min() == 1
    return graded and ((steps > 1) & often[1:] & often[:-1]).any()
