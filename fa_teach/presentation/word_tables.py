"""A table as Word's XML, with rules above, below and under the headings alone.

It is written directly, since python-docx has no call for rules or repeated headings, and takes a
millisecond to fill a cell. Lengths are in twentieths of a point, as Word keeps them.

Text is measured in DejaVu Serif. It is wider than Times New Roman, and takes its place on a
computer that lacks it, so a code or a number that fits in it stays on one line in both.
"""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from xml.sax.saxutils import escape

import matplotlib
from docx.oxml.ns import nsdecls
from matplotlib.font_manager import get_font

from fa_teach.presentation.blocks import Cell, Table, TableRow, letters_in

TEXT_WIDTH = 9070  # A4 within margins of 25 mm
LINES_ON_A_PAGE = 42  # of a table, leaving room for a heading, the title, a long row and the note
CHINESE_LINE = 1.35  # times as tall as a Latin one, as LibreOffice prints them
EM, PADDING, INDENT = 180, 90, 220  # 9 points; a cell's two margins, and a little for rounding
LEAST_FOR_NAMES, MOST_FOR_A_COLUMN = 2000, 2400  # unless one word needs more
MOST_FOR_A_WORD = TEXT_WIDTH // 2
WORD = re.compile(r"[^\s\u2e80-\uffef]+")  # a line may end at a space or a Chinese character
# Word puts a quarter of a character's width between Chinese and a letter or a digit.
BESIDE_CHINESE = re.compile(r"[一-鿿](?=[A-Za-z0-9])|[A-Za-z0-9](?=[一-鿿])")
MOST_SPARE = 900  # a narrow table is not spread out so far that the eye loses its row
SMALL = '<w:rPr>{}<w:sz w:val="18"/></w:rPr>'  # 9 points
RULE = '<w:{} w:val="single" w:sz="6" w:space="0" w:color="000000"/>'


def parts_as_xml(table: Table) -> Iterator[str]:
    """The whole table, or as many parts as its columns and rows need. Each fits on a page."""
    rows = list(table.rows(paper=True))
    widths = [
        _column_width(heading, [row.cells[j] for row in rows])
        for j, heading in enumerate(table.headings)
    ]
    labels = [table.corner, *(row.label for row in rows)]
    margins = PADDING + INDENT * table.nested
    names = margins + max(map(_width, labels))
    least = max(min(names, LEAST_FOR_NAMES), margins + _longest_word(labels))
    for part in _fitting(widths, TEXT_WIDTH - least):
        shown = [row._replace(cells=row.cells[part]) for row in rows]
        if part.start:  # the top of a triangular table has nothing in its later columns
            shown = [row for row in shown if any(cell.text for cell in row.cells)] or shown
        first = min(names, TEXT_WIDTH - sum(widths[part]))
        spare = (TEXT_WIDTH - first - sum(widths[part])) // len(widths[part])
        spare = min(spare, MOST_SPARE)
        columns = [first, *(width + spare for width in widths[part])]
        for page in _pages(shown, columns, table.nested):
            yield _table(table, part, page, columns)


def _pages(
    rows: Sequence[TableRow], widths: Sequence[int], nested: bool
) -> Iterator[list[TableRow]]:
    """Share the rows about equally among the fewest pages. A subheading stays with its rows."""
    lines = [_height(row, widths) for row in rows]
    share = sum(lines) / math.ceil(sum(lines) / LINES_ON_A_PAGE)
    page: list[TableRow] = []
    used = 0.0
    for row, needed in zip(rows, lines, strict=True):
        page.append(row)
        used += needed
        is_subheading = nested and not row.indented
        if used >= share and not is_subheading:
            yield page
            page, used = [], 0.0
    if page:
        yield page


def _height(row: TableRow, widths: Sequence[int]) -> float:
    """In lines of Latin type."""
    texts = [row.label, *(cell.text for cell in row.cells)]
    needed = [PADDING + _width(text) for text in texts]
    lines = math.ceil(max(need / width for need, width in zip(needed, widths, strict=True)))
    text = "".join(texts)
    return lines if letters_in(text) == len(text) else lines * CHINESE_LINE


@cache
def _advance(letter: str, bold: bool) -> float:
    """A character that the font lacks, such as a Chinese one, is taken to be square."""
    name = "DejaVuSerif-Bold.ttf" if bold else "DejaVuSerif.ttf"
    font = get_font(Path(matplotlib.get_data_path(), "fonts", "ttf", name))
    if not font.get_char_index(ord(letter)):
        return EM
    font.set_size(EM, 72)
    return font.load_char(ord(letter)).linearHoriAdvance / 2**16


def _width(text: str, bold: bool = False) -> int:
    gaps = len(BESIDE_CHINESE.findall(text)) * EM / 4
    return math.ceil(gaps + sum(_advance(letter, bold) for letter in text))


def _longest_word(texts: Sequence[str]) -> int:
    widths = [_width(word) for text in texts for word in WORD.findall(text)]
    return min(max(widths, default=0), MOST_FOR_A_WORD)


def _column_width(heading: str, cells: Sequence[Cell]) -> int:
    """A heading may break between its words, but a value such as '< .001' stays on one line."""
    widths = [_width(word) for word in heading.split()]
    widths += [_width(cell.text, cell.salient) for cell in cells]
    whole = min(PADDING + max(widths), MOST_FOR_A_COLUMN)
    return max(whole, PADDING + _longest_word([heading, *(cell.text for cell in cells)]))


def _fitting(widths: Sequence[int], room: int) -> list[slice]:
    """The fewest parts that fit, of about equal size, so that no column is left by itself."""
    for count in range(1, len(widths) + 1):
        size = math.ceil(len(widths) / count)
        parts = [slice(start, start + size) for start in range(0, len(widths), size)]
        if all(sum(widths[part]) <= room for part in parts):
            break
    return parts


def _table(table: Table, part: slice, rows: Sequence[TableRow], widths: Sequence[int]) -> str:
    """Each row is kept with the next, so that Word does not break the part between two pages."""
    body = []
    for row in rows:
        keep = row is not rows[-1] or bool(table.footnote(""))
        cells = [_cell(Cell(row.label), widths[0], "left", keep, indent=INDENT * row.indented)]
        for cell, width in zip(row.cells, widths[1:], strict=True):
            cells.append(_cell(cell, width, "right", keep))
        body.append(_row(cells))
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    return (
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f"<w:tblBorders>{RULE.format('top')}{RULE.format('bottom')}</w:tblBorders>"
        '<w:tblLayout w:type="fixed"/><w:tblCellMar><w:left w:w="40" w:type="dxa"/>'
        '<w:right w:w="40" w:type="dxa"/></w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{grid}</w:tblGrid>{''.join(_headings(table, part, widths))}"
        f"{''.join(body)}</w:tbl>"
    )


def _headings(table: Table, part: slice, widths: Sequence[int]) -> Iterator[str]:
    if table.spanners:
        cells, start = [_cell(Cell(""), widths[0], "left")], 1
        for text, count in table.spans(part):
            width = sum(widths[start : start + count])
            cells.append(_cell(Cell(text), width, "center", ruled=True, span=count))
            start += count
        yield _row(cells, repeated=True)
    cells = [_cell(Cell(table.corner), widths[0], "left", ruled=True)]
    for heading, width in zip(table.headings[part], widths[1:], strict=True):
        cells.append(_cell(Cell(heading), width, "right", ruled=True))
    yield _row(cells, repeated=True)


def _row(cells: Sequence[str], repeated: bool = False) -> str:
    header = "<w:tblHeader/>" if repeated else ""
    return f"<w:tr><w:trPr><w:cantSplit/>{header}</w:trPr>{''.join(cells)}</w:tr>"


def _cell(
    cell: Cell,
    width: int,
    align: str,
    keep: bool = True,
    *,
    ruled: bool = False,
    span: int = 1,
    indent: int = 0,
) -> str:
    """`keep` holds its row on the same page as the next."""
    shape = f'<w:tcW w:w="{width}" w:type="dxa"/>'
    if span > 1:
        shape += f'<w:gridSpan w:val="{span}"/>'
    if ruled:
        shape += f"<w:tcBorders>{RULE.format('bottom')}</w:tcBorders>"
    shape += f'<w:vAlign w:val="{"bottom" if ruled else "center"}"/>'
    return (
        f"<w:tc><w:tcPr>{shape}</w:tcPr><w:p><w:pPr>{'<w:keepNext/>' * keep}"
        '<w:spacing w:before="30" w:after="30" w:line="240" w:lineRule="auto"/>'
        f'<w:ind w:left="{indent}"/><w:jc w:val="{align}"/>{SMALL.format("")}</w:pPr>'
        f"<w:r>{SMALL.format('<w:b/>' * cell.salient)}"
        f'<w:t xml:space="preserve">{escape(cell.text)}</w:t></w:r></w:p></w:tc>'
    )
