"""The marking sheet's columns, and the key that ties each row to what it showed."""

import hashlib
import json
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from autograder.answers.personal import normalise
from autograder.classroom.records import history
from autograder.classroom.results.student_result import StudentResult
from autograder.classroom.students.class_lists import Person, name_key
from autograder.classroom.tables import refuse_percentages
from autograder.notebooks.masters import Question
from fa_teach.files.spreadsheet import every_sheet
from fa_teach.validation.errors import InputError

FILE_NAME = "marking.xlsx"
NO_ADJUSTMENT = "none"
KEY_SEPARATOR = "|"
BESIDE = "||"  # before the keys of the chapters that a student has in other rows


class Field(StrEnum):
    """The columns that are read back. The rest are only for the marker to look at."""

    STUDENT = "Student"
    MARK = "Mark"
    COMMENT = "Comment"
    DECISION = "Decision"
    ADJUSTMENT = "Adjustment"
    POINTS = "Points"
    REASON = "Reason"
    KEY = "Key"


MARKING = Field.MARK, Field.COMMENT
DECIDING = Field.DECISION, Field.ADJUSTMENT, Field.POINTS, Field.REASON


class RowKey(NamedTuple):
    """Rows are found by this, so they may be sorted, filtered, deleted or pasted together."""

    chapter: str
    student: str
    question: str  # empty in a row about the student's whole work
    shown: str  # a digest of what the row was about
    version: str  # changes with each mark, comment or adjustment that the row is given
    name: str  # a digest of the name beside it

    def __str__(self) -> str:
        return "/".join(self)

    @classmethod
    def of(cls, chapter: str, row: StudentResult, question: Question | None = None) -> "RowKey":
        work, done = row.work, row.work.outcome
        student = work.student or absent_id(row.students[0].entries[0])
        name = name_digest(row.name)
        if question:
            # A tested answer may depend on any cell, and a written one on the student's numbers.
            answer = done and (done.answers.get(question.name), normalise(done.typed_id))
            context = done and (done.tables if question.by_hand else done.notebook)
            shown = _digest(answer, context, question.points)
            version = history.version(work.history, question.name)
            return cls(chapter, student, question.name, shown, version, name)
        decisions = [one.now for one in work.history if one.kind is history.Kind.DECISION]
        holds = [hold.key for hold in row.holds]
        shown = _digest(work.digest, work.given_to, work.ignored, holds, *decisions)
        return cls(
            chapter, student, "", shown, _digest(work.times_adjusted, bool(work.files)), name
        )


class FilledRow(NamedTuple):
    location: str  # the file and the row, for a message
    source: str  # the file's name
    keys: list[RowKey]  # one for each chapter that the row is about; none if they are damaged
    beside: list[RowKey]  # the student's other chapters, which have rows of their own
    cells: dict[Field, str]  # only the columns that the sheet has


def absent_id(line: Person) -> str:
    """For a student who has handed nothing in, and so has no id of nbgrader's."""
    return f"absent-{_digest((line.name, line.ids or line.account or ()))}"


def name_digest(name: str) -> str:
    return _digest(name_key(name))[:4]


def filled_rows(path: Path) -> list[FilledRow]:
    """The rows in which somebody has typed something, from every tab."""
    tables = {tab: found for tab, rows in every_sheet(path).items() if (found := _table(rows))}
    if not tables:
        raise InputError(
            f"{path} is no marking sheet: it needs the heading {Field.KEY}, with "
            f"{Field.MARK} or {Field.DECISION}. Start from a copy of {FILE_NAME}."
        )
    filled = [
        FilledRow(f"{path}, row {number}" + (tab and f" of {tab}"), path.name, *_keys(cells), cells)
        for tab, table in tables.items()
        for number, cells in table
        if any(cells.get(heading) for heading in (*MARKING, *DECIDING))
    ]
    refuse_percentages(path, (row.cells.get(Field.MARK, "") for row in filled))
    return filled


def _table(rows: list[list[str]]) -> Iterator[tuple[int, dict[Field, str]]] | None:
    headings = {name_key(heading): heading for heading in Field}
    for top, row in enumerate(rows[:20]):
        named = [
            (headings[cell], at) for at, cell in enumerate(map(name_key, row)) if cell in headings
        ]
        columns = dict(named)
        if Field.KEY in columns and columns.keys() & {Field.MARK, Field.DECISION}:
            if len(columns) < len(named):
                raise InputError(f"Two columns have one heading in: {', '.join(row)}. Keep one.")
            return (
                (number, {name: "".join(cells[at : at + 1]).strip() for name, at in named})
                for number, cells in enumerate(rows[top + 1 :], top + 2)
                if cells != row
            )
    return None


def _keys(cells: dict[Field, str]) -> tuple[list[RowKey], list[RowKey]]:
    """The row's own, and those beside it."""
    own, beside = (
        [key.split("/") for key in text.split(KEY_SEPARATOR) if key]
        for text in cells[Field.KEY].partition(BESIDE)[::2]
    )
    if any(len(parts) != len(RowKey._fields) for parts in [*own, *beside]):
        return [], []
    return [RowKey(*parts) for parts in own], [RowKey(*parts) for parts in beside]


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:8]
