"""Cells in and out of the files that spreadsheet programs open: delimited text and Excel."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import chardet
from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from fa_teach.files.atomic import replacing
from fa_teach.files.cells import cell_text
from fa_teach.language import tr
from fa_teach.validation.advice import option
from fa_teach.validation.errors import InputError

if TYPE_CHECKING:  # grading a class reads and writes sheets, and need not wait for pandas
    import pandas as pd

MAX_BYTES = 500_000_000  # of a file, and of a workbook once unpacked
MAX_CELLS = 25_000_000
MAX_COLUMNS = 16_384  # as in Excel
MAX_VARIABLES = 1_000  # in an analysis, or in a matrix

ZIP_SIGNATURE, XLS_SIGNATURE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
# What Chinese and Western Excel save.
ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "gb18030", "cp1252"]
FORMULA = re.compile(r"(?![-+]?[\d.,]*\Z)\s*[=+\-@]|[\t\r]")  # "-3" and "-" are harmless
DECLARED_CORNER = re.compile(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,7})"')
FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,7})"[^<>/]{0,200}><[vif]')
SPACED_ROW = re.compile(r"\d +-?[.\d]+ +-?[.\d]|^\d+\. ")  # three numbers, or '2. Reading'


class OpenSheet(NamedTuple):
    """A file's rows, to be read once, and remarks on how they were found."""

    rows: Iterator[list[str]]
    notes: list[str]
    typed: bool = False  # numbers were stored as numbers, so their decimal mark is a point
    separator: str = ","


def write_csv(table: "pd.DataFrame", path: str | Path, *, index: bool = False) -> None:
    """Write a CSV file that Excel opens correctly, all at once or not at all.

    A byte-order mark tells Excel that the file is UTF-8. Text that Excel would run as a
    formula, such as ``=1+1``, gets a leading apostrophe. Missing values are left blank.
    """
    import pandas as pd

    table = table.rename(index=as_text, columns=as_text).rename_axis(as_text(table.index.name))
    for position, dtype in enumerate(table.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            cells = [as_text(cell) for cell in table.iloc[:, position]]
            table.isetitem(position, pd.array(cells, dtype=object))
    with replacing(path) as unfinished:
        table.to_csv(unfinished, index=index, encoding="utf-8-sig", lineterminator="\r\n")


def as_text(cell: object) -> object:
    """The cell, with an apostrophe before text that Excel would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def read_cells(path: str | Path, sheet: str | None = None) -> list[list[str]]:
    """The non-blank rows of a CSV, TSV or Excel file, every cell a string.

    Rows of a text file may differ in length. Raises `InputError` if the file is unreadable.
    """
    return [row for row in open_sheet(Path(path), sheet).rows if "".join(row).strip()]


def open_sheet(path: Path, sheet: str | None = None, *, verbatim: bool = False) -> OpenSheet:
    """Every row of a file, blank ones too. The content decides the format, not the name.

    Spaces that follow a separator are dropped, unless the cells are wanted `verbatim`.
    """
    if signature(path) in (ZIP_SIGNATURE, XLS_SIGNATURE):
        return _open_workbook(path, sheet)
    return _open_text(path, verbatim)


def every_sheet(path: Path) -> dict[str, list[list[str]]]:
    """The rows of each sheet, by its name. A text file is one sheet, with no name."""
    if signature(path) not in (ZIP_SIGNATURE, XLS_SIGNATURE):
        return {"": list(open_sheet(path).rows)}
    with _workbook(path) as book:
        sheets = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
        return {sheet.name: list(_sheet_rows(sheet)) for sheet in sheets}


def signature(path: Path) -> bytes:
    """The first four bytes of a file, once it is known to be readable and within the limit."""
    if not path.is_file():
        raise InputError(tr("There is no file {path}. Check its name and its folder.", path=path))
    try:
        with path.open("rb") as file:
            check_size(path.stat().st_size, MAX_BYTES, "bytes")
            return file.read(4)
    except OSError as error:
        raise InputError(
            tr("Cannot open {path}: {strerror}.", path=path, strerror=error.strerror)
        ) from error


def check_size(amount: int, limit: int, unit: str) -> None:
    """Refuse a file that is past one of the limits."""
    if amount > limit:
        raise InputError(
            tr(
                "The file is too large: it has {amount:,} {unit} and the limit is {limit:,}. Save "
                "only the rows and columns that you need, with no stray cell far from them.",
                amount=amount,
                unit=unit,
                limit=limit,
            )
        )


def find_encoding(data: bytes) -> str | None:
    return chardet.detect(
        data, max_bytes=MAX_BYTES, include_encodings=ENCODINGS, no_match_encoding=None
    )["encoding"]


def _open_text(path: Path, verbatim: bool) -> OpenSheet:
    data = path.read_bytes()
    encoding = find_encoding(data)
    if encoding is None:
        raise InputError(
            tr(
                "{name} is not an Excel workbook, an SPSS file or text in a known encoding. Save "
                "it as 'CSV UTF-8' or as .xlsx.",
                name=path.name,
            )
        )
    separator = _find_separator(data[:400_000].decode(encoding, "replace"))
    check_size(data.count(separator.encode()) + max(map(data.count, b"\r\n")), MAX_CELLS, "cells")
    notes = [
        tr(
            "Read the text as {encoding}. If names look wrong, save it as 'CSV UTF-8'.",
            encoding=encoding,
        )
    ]
    certain = encoding.lower().startswith(("ascii", "utf"))
    rows = _text_rows(path, encoding, separator, verbatim)
    return OpenSheet(rows, [] if certain else notes, separator=separator)


def _find_separator(sample: str) -> str:
    """The separator that splits the most lines, and most evenly.

    `csv.Sniffer` will not do: a title or decimal commas mislead it.
    """
    lines = [line[:100_000] for line in islice(io.StringIO(sample, newline=None), 200)]

    def score(separator: str) -> int:
        split = (next(csv.reader([line], delimiter=separator), []) for line in lines)
        widths = Counter(len(row) for row in split if len(row) > 1)
        return widths.total() + max(widths.values(), default=0)

    best = max("\t;,|", key=score)
    spaced = sum(bool(SPACED_ROW.search(line)) for line in lines)
    if spaced > score(best):
        return " "
    return best if score(best) else ","


def _text_rows(path: Path, encoding: str, separator: str, verbatim: bool) -> Iterator[list[str]]:
    with path.open(encoding=encoding, newline="") as file:
        lines = (line.lstrip("\ufeff").replace("\0", "") for line in file)
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=not verbatim, strict=True)
        start = 1
        try:
            for row in reader:
                check_size(len(row), MAX_COLUMNS, "columns")
                yield [] if start == 1 and row[:1] == ["sep="] else row
                start = reader.line_num + 1
        except (csv.Error, UnicodeError) as error:
            raise InputError(
                tr(
                    "Cannot read {name} from line {start} on ({error}). Look there for a stray "
                    "quotation mark, or save the file again as 'CSV UTF-8'.",
                    name=path.name,
                    start=start,
                    error=error,
                )
            ) from error


def _open_workbook(path: Path, name: str | None) -> OpenSheet:
    with _workbook(path) as book:
        sheet = _choose_sheet(book, name)
        notes = (
            [tr("Read the sheet '{name}'.", name=sheet.name)] if len(book.sheet_names) > 1 else []
        )
    return OpenSheet(_sheet_rows(sheet), notes, typed=True)


@contextmanager
def _workbook(path: Path) -> Iterator[CalamineWorkbook]:
    try:
        if signature(path) == ZIP_SIGNATURE:
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(part.file_size for part in archive.infolist())
                check_size(unpacked, MAX_BYTES, tr("bytes once unpacked"))
                _check_reach(archive)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            yield book
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException as error:  # calamine's panics on damaged files are not Exceptions
        raise InputError(
            tr(
                "Cannot read {name} as an Excel workbook ({error}). It may be damaged, have a "
                "password, or have a stray cell far from the table. Copy the table to a new "
                "workbook.",
                name=path.name,
                error=error,
            )
        ) from error


def _check_reach(archive: zipfile.ZipFile) -> None:
    """Refuse a stray far cell before calamine makes room for every empty cell on the way to it."""
    for part in archive.infolist():
        with archive.open(part) as xml:
            block = xml.read(1 << 20)
            if _reach(DECLARED_CORNER.findall(block[:4000])) <= MAX_CELLS:
                continue
            farthest: list[tuple[bytes, bytes]] = []  # the corner counts formatted blanks too
            while block:
                farthest = list(dict(farthest + FILLED_CELL.findall(block)).items())
                check_size(_reach(farthest), MAX_CELLS, "cells")
                block = xml.read(1 << 20)


def _reach(cells: list[tuple[bytes, bytes]]) -> int:
    """How many cells lie between A1 and the farthest column and row. A is 1, and AA is 27."""
    columns = (sum((c - 64) * 26**k for k, c in enumerate(name[::-1])) for name, _ in cells)
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)


def _sheet_rows(sheet: CalamineSheet) -> Iterator[list[str]]:
    check_size(sheet.height * sheet.width, MAX_CELLS, "cells")
    rows = sheet.iter_rows() if sheet.height else []
    return ([cell_text(cell) for cell in row] for row in rows)


def _choose_sheet(book: CalamineWorkbook, name: str | None) -> CalamineSheet:
    """The named sheet, or else the only one that holds a table, preferably of numbers."""
    if name is not None:
        if name not in book.sheet_names:
            raise InputError(
                tr(
                    "There is no sheet '{name}', only {names}.",
                    name=name,
                    names=", ".join(book.sheet_names),
                )
            )
        return book.get_sheet_by_name(name, load_merged_cells=False)
    best = -1
    rivals: list[str] = []
    for entry in book.sheets_metadata:
        sheet = book.get_sheet_by_name(entry.name, load_merged_cells=False)
        top = sheet.to_python(nrows=100) if entry.visible == SheetVisibleEnum.Visible else []
        filled = sum(sum(cell != "" for cell in row) > 1 for row in top)
        numeric = sum(sum(isinstance(cell, int | float) for cell in row) > 1 for row in top)
        score = sum([bool(top), filled >= 3, numeric >= 3])  # a header and two cases make a table
        if score > best:
            best, chosen, rivals = score, sheet, []
        if score == best and score > 0:
            rivals.append(entry.name)
    if len(rivals) > 1:
        raise InputError(
            tr(
                "Several sheets hold a table: {names}. Name one, as in {option}, or save it as a "
                "file of its own.",
                names=", ".join(rivals),
                option=option("sheet", rivals[0]),
            )
        )
    return chosen
