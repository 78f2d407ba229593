"""Read marks from any sheet: a platform's quiz results or gradebook, or one typed by hand."""

import re
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.exporting.sheets import MarkSheet, is_excused, title
from autograder.classroom.paths import Platform
from autograder.classroom.results.student_result import Status
from autograder.classroom.students.class_lists import Person, is_about_students, name_key
from autograder.classroom.tables import number, read_mark, refuse_percentages
from fa_teach.files import numbers
from fa_teach.validation.errors import InputError

# A number of points, or why there is none. An empty string says nothing, and so replaces nothing.
Value = float | str

_MARK = re.compile(
    r"(?i)mark|grade|score|points|total|result|bewertung|note\b|成绩|分数|得分|总分|评分"
)
_OUT_OF = re.compile(r"(?i)(?:/|out of|max\w*|满分)[ :：]*(\d+(?:[.,]\d+)?)\W*$")
_SUMMARY = re.compile(r"(?i)\b(?:average|mean|median|total|maximum)\b|durchschnitt|平均|合计")
_BLANK = {"", "-", "–", "—"}
_ABSENT = {"absent", "abs", "missing", "nothandedin", "缺考", "未交"}
_WAITING = re.compile(
    r"(?i)not yet graded|(?:requires|needs) (?:grading|marking)|[尚还]?未评分|需要评分"
)
_UNFINISHED = re.compile(r"(?i)in progress|overdue|进行中|bearbeitung")


class Marks(NamedTuple):
    heading: str
    out_of: float
    lines: list[tuple[Person, Value]]


def read_marks(path: Path, name: str, column: str | None, out_of: float | None) -> Marks:
    sheet = MarkSheet(path, or_groups=True)
    marks_column = _column(sheet, name, column)
    heading = sheet.headings[marks_column].strip()
    in_heading = _OUT_OF.search(heading)
    stated = sheet.stated_maximum(marks_column) or (in_heading[1] if in_heading else "")
    maximum = read_mark(stated) if out_of is None else out_of
    if not maximum or not 0 < maximum < float("inf"):
        raise InputError(f"Say with --out-of what {heading!r} in {path.name} is out of.")
    if read_mark(stated) not in (None, maximum):
        raise InputError(
            f"{path.name} says that {heading!r} is out of {stated}, not {number(maximum)}. "
            "Leave out --out-of: term.toml gives the weights."
        )
    lines = []
    for line, person in sheet.people.items():
        if _is_summary(person):
            continue
        try:
            lines.append((person, _value(sheet.cell(line, marks_column), person, maximum)))
        except InputError as error:
            raise InputError(
                f"Row {line + 1} of {path.name} ({person.label}): {error} Nothing was taken in."
            ) from None
    if not any(value != "" for _, value in lines):
        raise InputError(f"There are no marks under {heading!r} in {path.name}.")
    if maximum != 1:
        refuse_percentages(path, (sheet.cell(line, marks_column) for line in sheet.people))
    return Marks(heading, maximum, lines)


def _is_summary(line: Person) -> bool:
    """Such as a row for the average. But a group may call itself Maximum Likelihood."""
    if line.is_group:
        return bool(_SUMMARY.fullmatch(line.name))
    return bool(_SUMMARY.search(line.name)) and not set(line.ids) - {line.name}


def _column(sheet: MarkSheet, name: str, wanted: str | None) -> int:
    """The first of these clues that fits any column must fit only one."""
    headings = sheet.headings
    others = [n for n in sheet.columns if not is_about_students(headings[n])]
    numeric = [
        n for n in others if any(read_mark(sheet.cell(i, n)) is not None for i in sheet.people)
    ]
    worded = [n for n in others if _MARK.search(headings[n])]
    if wanted:
        clues = [
            sheet.headed(wanted),
            [n for n in others if name_key(wanted) in name_key(headings[n])],
        ]
    elif sheet.platform is Platform.MOODLE:
        clues = [sheet.moodle_grade()]
    else:
        named = re.compile(rf"{re.escape(name_key(name))}(?!\d)")
        clues = [
            [n for n in others if named.search(title(headings[n]))],
            [n for n in worded if _OUT_OF.search(headings[n])],  # Moodle's "Grade/10.00"
            [n for n in worded if n in numeric],
            numeric,
            worded,
        ]
    found = next(filter(None, clues), [])
    if len(found) != 1:
        choices = "; ".join(headings[n] for n in found or numeric or others)
        raise InputError(f"Say with --column where the marks are in {sheet.name}: {choices}")
    return found[0]


def _value(cell: str, person: Person, maximum: float) -> Value:
    if cell in _BLANK:
        return Status.AWAITING if _UNFINISHED.search(person.status) and not person.alias else ""
    if is_excused(cell):
        return Status.EXCUSED
    if name_key(cell) in _ABSENT:
        return Status.MISSING
    if _WAITING.search(cell):
        return Status.AWAITING
    text = numbers.plain(cell)
    points, _, whole = text.replace("%", "/100").partition("/")
    mark, scale = read_mark(points), read_mark(whole) if whole else maximum
    if mark is None or not scale:
        raise InputError(f"{cell!r} is no mark. Write a number, `excused`, `absent` or nothing.")
    if not 0 <= mark <= scale:
        raise InputError(f"{cell} is not from 0 to {number(scale)}. Is the maximum right?")
    return round(mark * maximum / scale, 6)
