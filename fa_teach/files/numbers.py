"""Numbers as people write them: 1234.5, 1,234.5, 1.234,5, 1 234,5, 12%, $40 and NA.

A column of 100,000 cells has only a few *shapes*, such as ``9,999.9``. Judging the shapes
instead of the cells keeps large files quick.
"""

import io
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from fa_teach.files.cells import cell_text, tidy

END = "\0"  # between the cells of a column, which is held as one string to save memory
SHAPE = str.maketrans("012345678", "999999999")
# Not Unicode's NFKC, which would make 12¹ and 12①, with their footnote marks, into 121.
PLAIN = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–—‐‑﹣’￥￡\xa0\u2007\u2009\u202f\u3000", "------'¥£     "
)
MISSING = re.compile(
    r"|[-.?/…]+|n\.?/?a\.?|<na>|-?nan|nat|null|none|missing|缺失|\((空|跳过)\)"
    r"|not applicable|(i )?don'?t know|prefer not to (say|answer)|不适用|不知道"
    r"|#(n/a|div/9!|value!|ref!|num!|null!|name\?)",
    re.IGNORECASE,
)
NUMBER = re.compile(
    r"([-+]?([$€£¥] ?)?|[$€£¥] ?-)"  # a sign and a currency, in either order
    r"(?P<digits>[.,]?9[9.,' ]{0,60}?)([eE]([+]?99?|-9{1,3}))? ?[%$€£¥]?"
)
WRITTEN_WITH = {  # decimal mark: the digits of a number that uses it
    ".": re.compile(r"(9*|9{1,3}([, ']999)+)(\.9*)?"),
    ",": re.compile(r"(9*|9{1,3}([. ']999)+)(,9+)?"),
}


class Form(NamedTuple):
    """How a number is written: the decimal marks that it could be using, and its unit."""

    marks: frozenset[str]
    unit: str


def plain(text: str) -> str:
    """Full-width digits, no-break spaces and typographic minus signs, put into ASCII."""
    return text if text.isascii() else text.translate(PLAIN)


def shape_of(cell: str) -> str:
    return plain(cell).translate(SHAPE)


def is_missing(shape: str) -> bool:
    return bool(MISSING.fullmatch(shape.strip()))


@lru_cache(maxsize=4096)
def form_of(shape: str) -> Form | None:
    """The form of a number's shape, or None for any other text."""
    match = NUMBER.fullmatch(shape.strip())
    if not match:
        return None
    marks = {mark for mark, rule in WRITTEN_WITH.items() if rule.fullmatch(match["digits"])}
    return Form(frozenset(marks), re.sub("[^%$€£¥]", "", shape)) if marks else None


def is_number(cell: str) -> bool:
    return form_of(shape_of(cell)) is not None


def read_number(cell: str, decimal: str | None = None) -> Decimal | None:
    """The number in one cell, or None if it holds none or has a unit.

    `decimal` is the mark to assume where the cell allows both. Without it, 1,234 and 1.234 are
    both in the thousands.

    >>> read_number("1.234,5"), read_number("1,234"), read_number("1,234", ",")
    (Decimal('1234.5'), Decimal('1234'), Decimal('1.234'))
    """
    form = form_of(shape_of(cell))
    if form is None or form.unit:
        return None
    mark = shared_mark([Column(cell)]) or decimal
    return Decimal(re.sub(r"[\s.,']", lambda sign: "." if sign[0] == mark else "", plain(cell)))


def is_text(cell: str) -> bool:
    return not is_number(cell) and not is_missing(shape_of(cell))


class Column:
    """A column of cells, and what their shapes say about it."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.shapes = set(shape_of(text).split(END))
        self.forms = {shape: form for shape in self.shapes if (form := form_of(shape))}
        self.has_text = not all(map(is_missing, self.shapes - self.forms.keys()))

    @classmethod
    def of(cls, cells: Iterable[object]) -> "Column":
        return cls(END.join(map(cell_text, cells)))

    def cells(self) -> list[str]:
        return self._text.split(END)

    def texts(self) -> list[str]:
        return list(map(tidy, self.cells()))

    def replace(self, changes: dict[str, str]) -> "Column":
        return Column(END.join(changes.get(cell, cell) for cell in self.cells()))

    def decimal_marks(self) -> set[str]:
        """The decimal marks under which every number in the column makes sense."""
        marks = set(".,").intersection(*(form.marks for form in self.forms.values()))
        if len(marks) == 2 and (fraction := re.search(r"(?<!\d)0([.,])", self._text)):
            return {fraction[1]}  # 0,125 is not a hundred and twenty-five
        return marks

    def numbers(self, decimal: str) -> np.ndarray:
        """The cells' values, NaN where they are missing. 12% is 0.12."""
        import pandas as pd  # here, so that grading a class need not wait for it

        used = "".join(self.shapes)
        ignored = {sign for sign in set(used) if sign.isspace() or sign in ".,'%$€£¥"} - {decimal}

        def bare(text: str) -> str:
            for sign in ignored:
                text = text.replace(sign, "")
            return text.replace(decimal, ".").replace(END, "\n")

        gaps = [bare(shape.replace("9", "0")) for shape in self.shapes - self.forms.keys()]
        values = pd.read_csv(
            io.StringIO(f"value\n{bare(plain(self._text))}\n"),
            dtype=float,
            na_values=gaps,
            skip_blank_lines=False,
        )["value"].to_numpy()
        return values / 100 if "%" in used else values


def shared_mark(columns: Iterable[Column]) -> str | None:
    """The file's decimal mark, if the columns that reveal one all agree."""
    revealed = set()
    for column in columns:
        marks = column.decimal_marks()
        if len(marks) == 1:
            revealed |= marks
    return revealed.pop() if len(revealed) == 1 else None
