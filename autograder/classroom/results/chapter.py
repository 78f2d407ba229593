"""Read a chapter's results: the gradebook's marks, joined to the files and the register."""

from collections import Counter
from collections.abc import Set

from nbformat import NotebookNode

from autograder.classroom.collecting import attempts
from autograder.classroom.records import history
from autograder.classroom.records.gradebook import Gradebook, StoredGrade
from autograder.classroom.records.history import Change, Kind
from autograder.classroom.records.work import Adjustment, AdjustmentKind, Work
from autograder.classroom.results import remarks
from autograder.classroom.results.student_result import (
    ChapterResults,
    Pending,
    StudentResult,
    commented_cell,
)
from autograder.classroom.students.claims import Claim, claims
from autograder.classroom.students.holds import Cause, Hold
from autograder.classroom.students.register import Register
from autograder.classroom.students.student import Student
from autograder.classroom.tables import number
from autograder.notebooks import masters
from fa_teach.language import tr_later


def read_results(
    book: Gradebook, master: NotebookNode, register: Register, unlisted: Set[Student] = frozenset()
) -> ChapterResults:
    """Marks that were changed in formgrader enter the history here, when they are first seen.

    Everybody on a roster gets a row even without work, and so do the `unlisted`.
    """
    chapter, grades, comments, penalties = book.chapter, book.grades(), book.comments(), book.late()
    questions, digest = masters.questions(master), masters.digest(master)
    asks_id = masters.ID_CELL in masters.cells_by_id(master)
    found = claims(register, chapter)
    _pass_on_adjustments(found, register, chapter)
    rows, edited = [], []
    for claim in found:
        work = claim.work
        if work.is_placeholder and not claim.students:
            continue
        row = StudentResult(work, claim.students, claim.is_group, displaced=claim.displaced)
        row.lines = [line for one in row.students if (line := register.line(one, chapter))]
        row.adjustments = _adjustments(work, penalties.get(work.student, 0))
        if not (work.ignored or claim.displaced):
            row.holds, row.may_be = _holds(claim), claim.may_be
            if work.student in grades and (work.was_run_with(digest) or not work.files):
                _add_marks(row, questions, grades[work.student])
                row.comments = comments[work.student]
                if _note_formgrader(row, questions):
                    edited.append(work)
            elif work.files:
                row.problem = remarks.problem(work)
            remarks.add(row, questions, has_roster=bool(register.rosters), asks_id=asks_id)
        rows.append(row)
    book.save(edited)
    present = {student for claim in found for student in claim.students}
    for student in register.directory.students:
        expected = not student.is_anonymous or register.line(student, chapter)
        if (student.is_listed or student in unlisted) and expected and student not in present:
            rows.append(StudentResult(Work("", student.name), (student,)))
    _tell_namesakes_apart(rows)
    rows.sort(key=lambda row: (row.name.casefold(), row.work.student))
    unowned = [
        f for work in register.works.get(chapter, []) if not work.student for f in work.files
    ]
    return ChapterResults(
        chapter, masters.chapter_title(master) or chapter, questions, rows, unowned
    )


def _holds(claim: Claim) -> list[Hold]:
    """Every doubt that the instructor has not settled: about the owner, and about the files."""
    work = claim.work
    about_files = [attempts.hold(work)]
    if work.outcome and work.outcome.lifted and not work.needs_running:
        about_files.append(Hold(Cause.COPIED, work.outcome.lifted, work.outcome.notebook))
    return claim.holds + [hold for hold in about_files if hold and hold.key not in work.accepted]


def _pass_on_adjustments(found: list[Claim], register: Register, chapter: str) -> None:
    """An extension given in advance applies once work arrives."""
    works = {claim.students: claim.work for claim in found if not claim.displaced}
    for early in (claim.work for claim in found if claim.work.is_placeholder and claim.displaced):
        work = works.get(tuple(register.given(chapter, early)))
        if work and work.adjustments is None:
            work.adjustments = early.adjustments
            work.exported = early.exported | work.exported
            work.history = [*early.history, *(c for c in work.history if c not in early.history)]


def _note_formgrader(row: StudentResult, questions: list[masters.Question]) -> bool:
    """Add to the history each mark and comment that it lacks. Returns whether there was any."""
    changes, length = row.work.history, len(row.work.history)
    for question in questions if row.by_hand or row.comments or changes else ():
        stored = {
            Kind.MARK: number(row.by_hand.get(question.name)),
            Kind.COMMENT: row.comments.get(commented_cell(question), ""),
        }
        for kind, now in stored.items():
            last = history.latest(changes, kind, question.name)
            if now != (was := last.now if last else ""):
                # A first mark is a rival of those in the first sheet. A change is newer than any.
                version = "formgrader" if last else ""
                changes.append(Change(kind, question.name, was, now, "the gradebook", "", version))
    return len(changes) > length


def _adjustments(work: Work, nbgraders_penalty: float) -> list[Adjustment]:
    """Ours are copied to nbgrader's column for penalties, so only one of the two applies."""
    if work.adjustments is not None or not nbgraders_penalty:
        return work.adjustments_in_force
    return [
        Adjustment(AdjustmentKind.LATE, nbgraders_penalty, tr_later("The work was handed in late."))
    ]


def _add_marks(
    row: StudentResult, questions: list[masters.Question], grades: dict[str, StoredGrade]
) -> None:
    for question in questions:
        name = question.name
        grade = grades.get(name, StoredGrade(None, None, None, True))
        if grade.manual is not None:
            row.by_hand[name] = grade.manual
        if pending := _pending(row.work, question, grade):
            row.marks[name], row.pending[name] = None, pending
        else:
            score = row.by_hand.get(name, grade.auto or 0) + (grade.extra or 0)
            row.marks[name] = min(score, question.points)
            row.extra_credit += max(score - question.points, 0) if grade.extra else 0


def _pending(work: Work, question: masters.Question, grade: StoredGrade) -> Pending | None:
    if grade.manual is None:
        unmarked = Pending.WRITTEN if question.by_hand else Pending.UNTESTED
        return unmarked if grade.auto is None else None
    if work.outcome and grade.needs_review:
        if question.name in work.outcome.changed:
            return Pending.ANSWER_CHANGED
        if question.name in work.outcome.rescaled:
            return Pending.POINTS_CHANGED
    return Pending.POINTS_CHANGED if grade.manual > question.points else None


def _tell_namesakes_apart(rows: list[StudentResult]) -> None:
    shown, listed = Counter(row.name for row in rows), Counter(row.work.name for row in rows)
    for index, row in enumerate(rows):
        row.has_namesake = shown[row.name] > 1
        if not row.work.student and listed[row.work.name] > 1:
            row.work.name += f"_{row.students[0].id or index}"
