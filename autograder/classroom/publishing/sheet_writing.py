"""Make marking.xlsx: everything that waits for a person, and every mark that they may change."""

import io
import re
from collections.abc import Iterator, Sequence

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from autograder.classroom.folder import short_name
from autograder.classroom.publishing.feedback import Feedback
from autograder.classroom.publishing.sheet_format import (
    BESIDE,
    DECIDING,
    KEY_SEPARATOR,
    MARKING,
    NO_ADJUSTMENT,
    Field,
    RowKey,
)
from autograder.classroom.records import history
from autograder.classroom.records.work import AdjustmentKind
from autograder.classroom.results.assignment import Assignment, Part
from autograder.classroom.results.student_result import (
    Pending,
    Status,
    StudentResult,
    commented_cell,
)
from autograder.classroom.tables import number, workbook_text
from autograder.notebooks.masters import Question

MAX_CHARACTERS, MAX_HEIGHT = 16_000, 409  # Excel's limits: 32,767 UTF-16 units, and points
LINE_HEIGHT = 13

Cells = dict[str, str | float]


# The columns of the three tabs, with their widths in characters.
_OUT_OF, _NUMBERS = "Out of", "Their numbers"
_MARKS = {"Question": 13, Field.STUDENT: 13, "Answer": 52, Field.MARK: 8, _OUT_OF: 8}
_MARKS |= {Field.COMMENT: 24, _NUMBERS: 50, "Rubric": 58, "Note": 32, "Question text": 50}
_STUDENTS = {Field.STUDENT: 22, "Status": 22, "Total": 8, "Handed in": 22, "Note": 50}
_STUDENTS |= dict(zip(DECIDING, (16, 14, 9, 30), strict=True)) | {"Adjusted so far": 30}
_CHANGES = {Field.STUDENT: 22, "Question": 38, "So far": 40, Field.MARK: 8, Field.REASON: 32}
_CHANGES |= {Field.COMMENT: 32}

_ONE_OF_SEVERAL = (
    "A decision, zero or excused in this row is only for {chapters}. "
    "Any other adjustment is for the whole assignment."
)
_HELP = """\
Type only in the yellow cells. You may sort, filter and delete rows, but keep the Key column.
Give each assistant a copy. Then take the copies in: fa-grade mark CLASS {chapter} COPY ...

On the tab Marks
Mark: a number from 0 to the question's points. An empty cell leaves the answer waiting.
Comment: the student sees it, as you type it.

On the tab Students
Decision: accept (the work counts as it stands), ignore (it does not count), use FILE (that \
notebook counts), give ID (it belongs to that student; for a group, give ID; ID), or undo.
Adjustment: late penalty, deduction or bonus, each with Points, such as 2 or 10% of the maximum; \
extension, which removes a late penalty; zero; excused, which leaves the work out of the \
term's total; or none, which removes every adjustment.
Reason: the student sees it.
Canvas can deduct for lateness itself. Give a late penalty in only one of the two places.

On the tab Change a mark
Every mark that has been given is here, the automatic ones too. Type the new Mark and a Reason, \
which the student sees. A Comment replaces the earlier one.
Use the newest copy of this sheet: an older one cannot undo a newer decision."""


def marking_sheet(assignment: Assignment, feedback: Feedback) -> bytes:
    marks = [
        _marking_row(assignment, Part(results, row), question, feedback)
        for results in assignment.chapters
        for question in results.questions
        for row in results.waiting_for(question.name)
    ]
    together = sorted(
        assignment.together(Status.NOT_GRADED), key=lambda parts: parts[0].row.name.casefold()
    )
    held_first = sorted(together, key=lambda parts: parts[0].row.status is not Status.HELD)
    students = [_student_row(assignment, parts) for parts in held_first]
    given = [
        _changing_row(assignment, part, question)
        for parts in together
        for part in parts
        for question in part.results.questions
        if part.row.marks.get(question.name) is not None and not question.is_practice
    ]
    widest = max((len(line) for row in marks for line in str(row[_NUMBERS]).split("\n")), default=0)
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        tab = _tab(book, "Marks", _MARKS | {_NUMBERS: min(max(widest + 2, 16), 110)}, marks)
        at, limit = list(_MARKS).index(Field.MARK), xl_col_to_name(list(_MARKS).index(_OUT_OF))
        in_range = {"validate": "decimal", "criteria": "between", "minimum": 0}
        in_range |= {"maximum": f"={limit}2", "error_message": "Give a mark within the points."}
        tab.data_validation(1, at, max(len(marks), 1), at, in_range)
        tab = _tab(book, "Students", _STUDENTS, students)
        choices = {
            Field.DECISION: ["accept", "ignore", "undo"],
            Field.ADJUSTMENT: [*map(str, AdjustmentKind), NO_ADJUSTMENT],
        }
        for heading, source in choices.items():
            at, menu = list(_STUDENTS).index(heading), {"validate": "list", "show_error": False}
            tab.data_validation(1, at, len(students), at, menu | {"source": source})
        _tab(book, "Change a mark", _CHANGES, given)
        tab = book.add_worksheet("How to use this")
        tab.set_column(0, 0, 120, book.add_format({"text_wrap": True}))
        tab.write_column(0, 0, _HELP.format(chapter=assignment.name).split("\n"))
    return file.getvalue()


def _marking_row(
    assignment: Assignment, part: Part, question: Question, feedback: Feedback
) -> Cells:
    results, row = part
    answers = feedback.answers[results.chapter][row.work.student]
    prompt = feedback.prompts[results.chapter][question.name]
    cells = [answers.cells[name] for name in question.answer_cells if name in answers.cells]
    notes = list(_why_waiting(row, question))
    if any(cell.pictures for cell in cells):
        notes.append("The answer has a picture, which formgrader shows.")
    answer = "\n\n".join(cell.source for cell in cells)
    if LINE_HEIGHT * _lines(answer, _MARKS["Answer"]) > MAX_HEIGHT:
        answer = (
            f"[Longer than this row: widen the column, or read it in the formula bar.]\n{answer}"
        )
    mentioned_first = sorted(answers.tables.items(), key=lambda table: table[0] not in prompt)
    return {
        "Question": _of_chapter(assignment, part, question.title),
        Field.STUDENT: row.name,
        "Answer": answer,
        _OUT_OF: question.points,
        "Rubric": re.sub(r"\*\*|\n(?=\n)", "", question.explanation),
        _NUMBERS: "\n\n".join(table for _, table in mentioned_first),
        "Note": "\n".join(filter(None, notes)),
        "Question text": re.sub(r"(?s)\s*<details>.*?</details>", "", prompt),  # the hints
        Field.KEY: str(RowKey.of(results.chapter, row, question)),
    }


def _why_waiting(row: StudentResult, question: Question) -> Iterator[str]:
    pending, verdict = row.pending[question.name], row.verdict(question.name)
    if pending is Pending.UNTESTED:
        yield from dict.fromkeys([verdict.cause, verdict.saw, verdict.detail] if verdict else [])
    elif pending is not Pending.WRITTEN:
        yield f"{pending} The mark was {number(row.by_hand[question.name])}."
    if comment := row.comments.get(cell := commented_cell(question)):
        yield f"Comment {'on the earlier answer' if row.is_earlier(cell) else 'so far'}: {comment}"
    if row.holds:
        yield "This work is held: see the tab Students."


def _changing_row(assignment: Assignment, part: Part, question: Question) -> Cells:
    results, row = part
    so_far = f"{number(row.marks[question.name])} of {number(question.points)}"
    change = history.latest(row.work.history, history.Kind.MARK, question.name)
    if change and change.was:
        so_far += f", and {change.was} before. {change.reason}"
    if comment := row.comments.get(commented_cell(question)):
        so_far += f"\nComment: {comment}"
    return {
        Field.STUDENT: row.name,
        "Question": _of_chapter(assignment, part, question.title),
        "So far": so_far,
        Field.KEY: str(RowKey.of(results.chapter, row, question)),
    }


def _student_row(assignment: Assignment, parts: Sequence[Part]) -> Cells:
    """One row serves for all the chapters, so that an assignment is late only once."""
    notes, adjustments = [], []
    for part in parts:
        said = [*(hold.detail for hold in part.row.holds), *part.row.flags]
        notes += [_of_chapter(assignment, part, text) for text in said]
        for one in part.row.adjustments:
            adjustments.append(str(one) if one.among else _of_chapter(assignment, part, str(one)))
    totals = [row.total for _, row in parts if row.total is not None]
    keys = _keys(parts)
    if beside := assignment.beside(parts):
        keys += BESIDE + _keys(beside)
        chapters = short_name([results.chapter for results, _ in parts])
        notes.insert(0, _ONE_OF_SEVERAL.format(chapters=chapters))
    return {
        Field.STUDENT: parts[0].row.name,
        "Status": assignment.status_text(parts),
        "Total": round(sum(totals), 4) if totals else "",
        "Handed in": " ".join(dict.fromkeys(row.standing for _, row in parts)).strip(),
        "Note": "\n".join(notes),
        "Adjusted so far": "\n".join(dict.fromkeys(adjustments)),
        Field.KEY: keys,
    }


def _keys(parts: Sequence[Part]) -> str:
    return KEY_SEPARATOR.join(str(RowKey.of(results.chapter, row)) for results, row in parts)


def _of_chapter(assignment: Assignment, part: Part, text: str) -> str:
    is_one = len(assignment.chapters) == 1
    return text if is_one else f"{part.results.chapter.split('_')[0]}: {text}"


def _tab(
    book: xlsxwriter.Workbook, name: str, widths: dict[str, int], rows: list[Cells]
) -> xlsxwriter.worksheet.Worksheet:
    plain = {"text_wrap": True, "valign": "top", "font_size": 10, "border": 1}
    plain |= {"border_color": "#D9DDE3"}
    # As text, so that Excel takes neither "- too short" for a formula nor "10%" for 0.1.
    typed: dict[str, dict] = dict.fromkeys(
        (*MARKING, *DECIDING), {"bg_color": "#FFF8DC", "num_format": "@"}
    )
    special: dict[str, dict] = {
        **typed,
        Field.MARK: {"bg_color": "#FFF8DC"},
        _NUMBERS: {"font_name": "Courier New", "font_size": 8},
        Field.KEY: {"font_color": "#8A929C", "text_wrap": False},
    }
    tab = book.add_worksheet(name)
    top = book.add_format(plain | {"bold": True, "bg_color": "#E8ECF1"})
    for at, (heading, width) in enumerate((widths | {Field.KEY: 8}).items()):
        style = book.add_format(plain | special.get(heading, {}))
        tab.set_column(at, at, width)
        tab.write_string(0, at, heading, top)
        for line, row in enumerate(rows, 1):
            if isinstance(value := row.get(heading, ""), str) and value:
                tab.write_string(line, at, _fitted(value), style)
            else:
                tab.write(line, at, value, style)
    for line, row in enumerate(rows, 1):
        lines = max(_lines(str(row.get(heading, "")), width) for heading, width in widths.items())
        tab.set_row(line, min(LINE_HEIGHT * lines + 4, MAX_HEIGHT))
    tab.freeze_panes(1, list(widths).index(Field.STUDENT) + 1)
    tab.autofilter(0, 0, len(rows), len(widths))
    return tab


def _fitted(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        return f"[Cut short. Formgrader shows all of it.]\n{text[:MAX_CHARACTERS]}"
    return workbook_text(text)


def _lines(text: str, width: int) -> int:
    """About how many lines the text wraps to. A Chinese character is twice as wide."""
    if len(text) <= width // 2 and "\n" not in text:
        return 1
    lines = text[:5000].split("\n")
    lengths = (len(line) + (len(line.encode(errors="replace")) - len(line)) // 2 for line in lines)
    return sum(1 + length // (width + 1) for length in lengths)
