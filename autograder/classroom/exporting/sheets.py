"""A downloaded sheet of marks: which column takes ours, and on what scale.

Every cell is kept as the text that it came as, so that only what is filled in changes.
"""

import csv
import io
import re
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

from autograder.classroom.paths import Platform
from autograder.classroom.results.assignment import Assignment
from autograder.classroom.students import class_lists
from autograder.classroom.students.class_lists import name_key
from autograder.classroom.tables import is_workbook, number, workbook
from fa_teach.files import numbers
from fa_teach.files.spreadsheet import open_sheet
from fa_teach.validation.errors import InputError

# What follows an assignment's title: Canvas's "(901)", Blackboard's "[Total Pts: 100 Score] |43".
_ASSIGNMENT = re.compile(r"\s*(?:[(（]\d+[)）]|(?:\[[^\[\]]*\])?\s*\|\d+)\s*$")
_BLACKBOARD_POINTS = re.compile(r"\[[^\[\]]*[:：] *([\d.,]+) *(?:Score|分数)\]", re.IGNORECASE)
_HINTED_SCALE = re.compile(r"(?:[(\[（/]\D{0,12}|out of )(\d+)|%", re.IGNORECASE)
_UNMARKED = {"", "-", "needs grading", "needs marking", "需要评分"}
ROUNDING = 0.0051  # marks go into a sheet with two decimals


@dataclass(frozen=True)
class Target:
    """The column that takes the marks."""

    column: int
    heading: str
    out_of: float
    decimal: str  # the sheet's decimal mark
    is_new: bool = False

    @property
    def title(self) -> str:
        """The same after a platform has made an assignment of a new column."""
        return title(self.heading)

    def text(self, mark: float) -> str:
        return number(round(mark, 2)).replace(".", self.decimal)

    def holds(self, cell: str, mark: float) -> bool:
        given = numbers.read_number(cell, self.decimal)
        return given is not None and abs(float(given) - mark) < ROUNDING


class MarkSheet:
    def __init__(self, path: Path, *, or_groups: bool = False) -> None:
        opened = open_sheet(path, verbatim=True)
        self.name, self.separator = path.name, ";" if opened.separator == ";" else ","
        found = class_lists.parse(list(opened.rows), path.name, or_groups=or_groups)
        class_lists.refuse_other_tabs(path, found)
        self.platform, top, self.rows, self.people = found
        self.headings = self.rows[top]
        self.columns = [column for column, heading in enumerate(self.headings) if heading.strip()]
        # Canvas's row of maxima lies between the headings and the students.
        between = range(top + 1, min(self.people))
        self.maxima = next((n for n in between if any(map(numbers.is_number, self.rows[n]))), None)

    def cell(self, line: int, column: int) -> str:
        row = self.rows[line]
        return row[column].strip() if column < len(row) else ""

    def put(self, line: int, column: int, text: str) -> None:
        row = self.rows[line]
        row += [""] * (column + 1 - len(row))
        row[column] = text

    def content(self, path: Path) -> bytes:
        """What a file of this name should hold."""
        if is_workbook(path):
            return workbook(self.rows)
        quoting: Any = csv.QUOTE_ALL if self.platform is Platform.BLACKBOARD else csv.QUOTE_MINIMAL
        file = io.StringIO()
        csv.writer(file, delimiter=self.separator, quoting=quoting).writerows(self.rows)
        return file.getvalue().encode("utf-8-sig", errors="replace")

    def target(self, assignment: Assignment, wanted: str | None) -> Target:
        """Find the column for an assignment's marks, or add one."""
        column, maximum = self._find(assignment, wanted), assignment.maximum
        if column is None:
            return self._add(wanted or assignment.name, maximum)
        heading, stated = self.headings[column].strip(), self.stated_maximum(column)
        if not stated and not self.platform and not _hints_at_scale(heading, maximum):
            return Target(column, heading, maximum, self.decimal(""))
        decimal = self.decimal(stated)
        out_of = numbers.read_number(stated, decimal)
        if not out_of or out_of < 0:
            raise InputError(
                f"Cannot tell what {heading!r} in {self.name} is out of"
                + (f": its maximum, {stated!r}, is no number of points. " if stated else ". ")
                + "Have the assignment marked in points, and download the sheet again. "
                "In a sheet of your own, name a new column with --column."
            )
        return Target(column, heading, float(out_of), decimal)

    def headed(self, wanted: str) -> list[int]:
        """The columns that have this heading, or this title before a platform's additions."""
        found = [n for n in self.columns if self.headings[n].strip() == wanted.strip()]
        return found or [n for n in self.columns if title(self.headings[n]) == name_key(wanted)]

    def moodle_grade(self) -> list[int]:
        return [n for n in self.columns if self._is_moodle_grade(n)][-1:]

    def _find(self, assignment: Assignment, wanted: str | None) -> int | None:
        """None means that a column should be added."""
        titles = {n: title(self.headings[n]) for n in self.columns}
        assignments = [n for n in self.columns if _ASSIGNMENT.search(self.headings[n])]
        # Moodle ignores a new column, and Blackboard makes it a text column worth nothing.
        may_add = self.platform in (None, Platform.CANVAS)
        if wanted:
            found = self.headed(wanted)
        elif self.platform is Platform.MOODLE:
            found = self.moodle_grade()
        else:
            names = [name_key(assignment.name)]
            if len(assignment.chapters) == 1:
                names = [
                    name_key(assignment.name.lstrip("0")),
                    name_key(assignment.chapters[0].title),
                ]
            named = re.compile(f"(?<![1-9])(?:{'|'.join(names)})")
            found = [n for n in titles if named.search(titles[n])]
            found, may_add = [n for n in found if n in assignments] or found, not assignments
        if not found and may_add and self.platform is not Platform.BLACKBOARD:
            return None
        if len(found) != 1:
            choices = "; ".join(self.headings[n] for n in assignments or self.columns)
            raise InputError(
                f"Say with --column where the marks for {assignment.name} go: {choices}"
            )
        return found[0]

    def _add(self, heading: str, maximum: float) -> Target:
        target = Target(len(self.headings), heading, maximum, self.decimal(""), is_new=True)
        for line in self.people:
            self.put(line, target.column, "")
        if self.maxima is not None:
            self.put(self.maxima, target.column, target.text(maximum))
        self.headings.append(heading)
        return target

    def _values(self, column: int, to_the_right: int = 0) -> set[str]:
        """What the students' rows hold in a column, or in one of those that follow it."""
        later = self.columns[self.columns.index(column) + to_the_right :]
        return {self.cell(line, later[0]) for line in self.people} if later else set()

    def _is_moodle_grade(self, column: int) -> bool:
        """In any language the grade comes just before the maximum, one number in every row."""
        grades, maxima, after = (self._values(column, step) for step in range(3))
        numeric = all(map(numbers.is_number, [*filterfalse(is_unmarked, grades), *maxima]))
        return numeric and len(maxima) == 1 and not any(map(numbers.is_number, after))

    def stated_maximum(self, column: int) -> str:
        if self.platform is Platform.MOODLE:
            return " and ".join(sorted(self._values(column, 1)))
        if self.platform is Platform.BLACKBOARD:
            points = _BLACKBOARD_POINTS.search(self.headings[column])
            return points[1] if points else ""
        return "" if self.maxima is None else self.cell(self.maxima, column)

    def decimal(self, maximum: str) -> str:
        """Moodle never marks thousands, so its `100.000` is a hundred."""
        if self.platform is Platform.MOODLE:
            return "," if "," in maximum else "."
        cells = {cell for row in self.rows for cell in row if numbers.is_number(cell)}
        for evidence in ([maximum], cells):
            if mark := numbers.shared_mark(map(numbers.Column, evidence)):
                return mark
        if numbers.read_number(maximum, ".") != numbers.read_number(maximum, ","):
            raise InputError(
                f"The maximum {maximum!r} in {self.name} can be read in two ways. "
                "Write it with no mark for thousands and at most two decimals."
            )
        return "," if self.separator == ";" and not self.platform else "."


def is_unmarked(cell: str) -> bool:
    return cell.casefold() in _UNMARKED


def is_excused(cell: str) -> bool:
    return cell.casefold() in ("ex", "excused", "exempt", "免考", "免修")


def title(heading: str) -> str:
    """Its letters and digits, without the number that a platform adds."""
    return name_key(_ASSIGNMENT.sub("", heading))


def _hints_at_scale(heading: str, maximum: float) -> bool:
    """Whether a heading such as `Homework (100)` may ask for other points than the chapter's."""
    return any(hint[1] != number(maximum) for hint in _HINTED_SCALE.finditer(heading))
