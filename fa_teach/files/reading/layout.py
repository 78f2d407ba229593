"""Find the table in a sheet: below any title, above any footnotes."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from itertools import chain, dropwhile, islice, pairwise, takewhile
from statistics import median_high

import numpy as np
import pandas as pd

from fa_teach.files.answers import SCALES, YES_OR_NO, is_answer, point
from fa_teach.files.cells import tidy
from fa_teach.files.numbers import END, Column, is_number, is_text
from fa_teach.files.reading.sources import Row, Source
from fa_teach.files.spreadsheet import MAX_CELLS, check_size
from fa_teach.files.values import Description, RawTable
from fa_teach.language import tr
from fa_teach.validation.advice import option
from fa_teach.validation.errors import InputError

EDGE = 60  # titles and footnotes are looked for within this many rows of each end
FEWEST_NUMBERED = 7  # in fewer columns, a case could answer 1, 2, 3 and so on
BATCH_CELLS = 20_000  # held as separate strings at one time, which bounds the memory
SUMMARY = re.compile(
    r"((grand|sub|overall|national|regional|provincial|weighted|sample)[ -]?)?"
    r"(totals?|sum|means?|average|avg\.?)( ?\(.*\))?[:：]?|overall|nationwide"
    r"|(.{0,8}([合总小] ?计|总和|平均(值|数|水平)?|均值)|全 ?[国省市县区])[:：]?"
    r"|([东中西]部|东北)地区",
    re.IGNORECASE,
)


def find_table(source: Source, header: int | None) -> RawTable:
    """Cut the table out of a sheet's rows."""
    header = 1 if source.descriptions else header  # such a file has its names on top
    rows = dropwhile(lambda row: row.number < (header or 0), source)
    top = list(islice(rows, EDGE))
    if not top:
        raise InputError(
            tr("The file is empty.")
            if not header
            else tr("There is no row {header}.", header=header)
        )
    coded = _with_answers_as_numbers(top)
    if header == 0:
        names, below = [f"V{k + 1}" for k in range(max(len(row.cells) for row in top))], 0
    else:
        position = 0 if header else _find_header(coded)
        above, below = _header_rows(coded, position)
        source.skip(top[:position], tr("as a title above the header"))
        names = _names(top[above], top[below - 1])
    if _has_r_row_names(names, top[below:]):
        names.insert(0, "")
        source.notes.append(
            tr("The header is one name short, so it was taken to start at column 2.")
        )
    start = below + _first_data_row(coded[below:])
    if header is None and top[start:] and _numbers_the_columns(top[start]):
        start += 1
    source.skip(top[below:start], tr("as units or a second header"))
    body = _without_repeats(chain(top[start:], rows), top[:start], source)
    body = _without_footer(body, source)
    columns, numbers = _gather(names, body)
    descriptions = source.descriptions or _questions(list(columns), top[below:start])
    return RawTable(columns, numbers, source.typed, descriptions=descriptions)


def _with_answers_as_numbers(top: list[Row]) -> list[Row]:
    """Answers in words recur, and mark a row of data just as numbers do."""
    seen = Counter(cell for row in top for cell in set(row.cells) if is_text(cell))
    answers = {}
    for cell, times in seen.items():
        fewest = 3 if point(cell) else 2  # '1. Calm' may come twice as a heading
        if times >= fewest and is_answer(cell):
            answers[cell] = "0"
    return [Row(number, [answers.get(cell, cell) for cell in cells]) for number, cells in top]


def _questions(names: list[str], second_header: list[Row]) -> dict[str, Description]:
    """Qualtrics writes each question below its short name. Units are shorter than the names."""
    cells = list(map(tidy, second_header[0].cells)) if second_header else []
    if len(cells) != len(names) or len("".join(cells)) <= len("".join(names)):
        return {}
    return {name: Description(cell) for name, cell in zip(names, cells, strict=True)}


def _header_rows(top: list[Row], position: int) -> tuple[int, int]:
    """Where the header starts and stops. It has two rows if one fills the gaps in the other."""
    for k in position - 1, position:
        if k >= 0 and len(top[k].filled) > 1 and top[k + 1 :]:
            upper, lower = top[k], top[k + 1]
            gaps = [cell for cell, over in zip(lower.cells, upper.cells, strict=False) if not over]
            subheads = any(gaps) and not lower.cells[0] and not _count_numbers(lower)
            if k < position or subheads:
                return k, k + 2
    return position, position + 1


def _names(upper: Row, lower: Row) -> list[str]:
    """The lower heading, unless it is blank or, like 'Response', stands under several questions.

    One that recurs under merged headings takes both: 'Urban income' and 'Rural income'.
    """
    below = list(map(tidy, lower.cells))
    above = [*map(tidy, upper.cells), *[""] * (len(below) + 1)]
    counts, names, over = Counter(below), [], ""
    for k, name in enumerate(below):
        over = above[k] or over
        is_merged = not above[k] or (not above[k + 1] and any(below[k + 1 : k + 2]))
        if name and counts[name] == 1:
            names.append(name)
        elif name and is_merged and upper is not lower:
            names.append(f"{over} {name}".strip())
        else:
            names.append(above[k])
    return names


def _count_numbers(row: Row) -> int:
    return sum(map(is_number, row.cells))


def _find_header(top: list[Row]) -> int:
    """The position of the row of names: the fullest of the varied rows above the numbers."""
    width = median_high(len(row.filled) for row in top[len(top) // 2 :])
    usual = median_high(_count_numbers(row) for row in top[len(top) // 2 :])
    wide = [k for k, row in enumerate(top) if len(row.filled) > width / 2]
    if not usual:
        return wide[0]
    above: list[int] = []
    for k in wide:
        if _count_numbers(top[k]) > usual / 2:
            if _has_numbers_for_names(top[k], top[k + 1 :]) and (
                not above or len(top[k].filled) > max(len(top[j].filled) for j in above)
            ):
                return k
            break
        above.append(k)
    if not above:
        raise InputError(
            tr(
                "Found no row of column names: {top} looks like data. Add one, or give its row "
                "number with {option}. If there is none, add {other}.",
                top=top[wide[0]],
                option=option("header"),
                other=option("header", 0),
            )
        )
    # A few names may repeat, but a row of units or of merged cells repeats itself often.
    varied = [k for k in above if len(set(top[k].filled)) > 0.7 * len(top[k].filled)]
    return max(varied or above, key=lambda k: len(top[k].filled))


def _has_numbers_for_names(row: Row, below: list[Row]) -> bool:
    """Whether a row reads like 'Region, 2019, 2020, 2021' or 'Item, 1, 2, 3'."""
    whole = [int(cell) for cell in row.filled if re.fullmatch("[0-9]{1,4}", cell)]
    if len(whole) < max(_count_numbers(row), 2) or any(a >= b for a, b in pairwise(whole)):
        return False
    years = whole[0] >= 1800 and whole[-1] <= 2200
    numbered_from_one = whole[-1] == len(whole)
    return years or (numbered_from_one and bool(below))


def _has_r_row_names(names: list[str], top: list[Row]) -> bool:
    """Whether rows start with a label that has no cell in the header, as R writes them."""
    return bool(top) and all(
        len(row.cells) == len(names) + 1
        and row.cells[-1]
        and (is_text(row.cells[0]) or row.cells[0] == str(k))
        for k, row in enumerate(top, start=1)
    )


def _first_data_row(top: list[Row]) -> int:
    """Pass over rows without numbers that are not simply a label and missing values."""
    first = next((k for k, row in enumerate(top) if _count_numbers(row)), 0)
    for k, row in enumerate(top[:first]):
        pairs = zip(row.cells, top[first].cells, strict=False)
        words_over_numbers = any(is_text(cell) and is_number(below) for cell, below in pairs)
        dashes_alone = not any(map(is_text, row.cells))
        if not (words_over_numbers or dashes_alone):
            return k
    return first


def _numbers_the_columns(row: Row) -> bool:
    """Whether a row counts 1, 2, 3 and so on, as yearbooks do below the header."""
    numbers = [cell.strip() for cell in row.filled if is_number(cell)]
    counting = [str(k + 1) for k in range(len(numbers))]
    return len(numbers) >= FEWEST_NUMBERED and numbers == counting


def _without_repeats(rows: Iterator[Row], heading: list[Row], source: Source) -> Iterator[Row]:
    """Drop the title and the header where they come again, as in two tables pasted together."""
    worded = [row.cells for row in heading if any(map(is_text, row.cells))]
    repeats = []
    for row in rows:
        if row.cells in worded:
            repeats.append(row)
        else:
            yield row
    source.skip(repeats, tr("as a repeat of the header"))


def _is_footnote(row: Row) -> bool:
    """Whether a row has words alone, and is not a label followed by NA, NA, NA."""
    rest = row.filled[1:]
    has_values = _count_numbers(row) or any(is_answer(c, [*SCALES, YES_OR_NO]) for c in rest)
    return not has_values and (not rest or any(map(is_text, rest)))


def _without_footer(rows: Iterator[Row], source: Source) -> Iterator[Row]:
    """Drop the footnotes at the end."""
    last = deque(islice(rows, EDGE))
    for row in rows:
        last.append(row)
        yield last.popleft()
    footer = list(takewhile(_is_footnote, reversed(last)))
    if len(footer) == len(last):
        footer = []
    yield from islice(last, len(last) - len(footer))
    source.skip(footer[::-1], tr("as a note below the data"))


def _gather(
    names: list[str], rows: Iterator[Row]
) -> tuple[dict[str, Column | np.ndarray], pd.Index]:
    """The columns and the rows' numbers, gathered a batch of rows at a time."""
    width = max((k + 1 for k, name in enumerate(names) if name), default=1)
    pieces: list[list[str]] = [[] for _ in range(width)]
    numbers: list[int] = []
    while batch := list(islice(rows, max(BATCH_CELLS // width, 50))):
        numbers += [row.number for row in batch]
        check_size(len(numbers) * width, MAX_CELLS, "cells")
        fitted = [row.cells if len(row.cells) == width else _fit(row, width) for row in batch]
        for piece, cells in zip(pieces, zip(*fitted, strict=True), strict=True):
            piece.append(END.join(cells))
    if not numbers:
        raise InputError(tr("The file has a row of names but no rows of data below it."))
    columns: dict[str, Column | np.ndarray] = {}
    for position, piece in enumerate(pieces):
        column, name = Column(END.join(piece)), names[position] if names else ""
        piece.clear()
        if not name and not (column.forms or column.has_text):
            continue
        if not name and columns:
            raise InputError(
                tr(
                    "Column {number} has values but no name. Give it a heading.",
                    number=position + 1,
                )
            )
        columns[f"{name} (column {position + 1})" if name in columns else name] = column
    return columns, pd.Index(numbers)


def _fit(row: Row, width: int) -> list[str]:
    """A row of another length than the header's, if no value can be in the wrong column."""
    if len(row.cells) > width and not "".join(row.cells[width:]).strip():
        return row.cells[:width]
    if len(row.cells) < width and (not _count_numbers(row) or SUMMARY.fullmatch(row.cells[0])):
        return row.cells + [""] * (width - len(row.cells))
    raise InputError(
        tr(
            "The header names {width} columns, but {row} has {cells} cells. Look for a missing or "
            "extra separator (a number like 1,234 needs quotation marks), or a column without a "
            "heading.",
            width=width,
            row=row,
            cells=len(row.cells),
        )
    )
