"""One student's result for one chapter, or one group's, and the results of a whole chapter."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from autograder.classroom.records.work import Adjustment, AdjustmentKind, File, Work, change_of_mark
from autograder.classroom.students.class_lists import Person
from autograder.classroom.students.holds import Hold
from autograder.classroom.students.student import Student
from autograder.engine import Verdict
from autograder.notebooks.masters import Question
from fa_teach.language import ENGLISH, current, tr_later


class Status(StrEnum):
    """The values are those of grades.csv."""

    GRADED = tr_later("graded")
    AWAITING = tr_later("awaiting hand-marking")
    HELD = tr_later("held")
    NOT_GRADED = tr_later("not graded")
    MISSING = tr_later("not handed in")
    SET_ASIDE = tr_later("set aside")
    EXCUSED = tr_later("excused")


class Pending(StrEnum):
    """Why a question waits for a marker. The values are shown, and may be reworded."""

    WRITTEN = "It is marked by hand."
    UNTESTED = "The grader could not mark it."
    ANSWER_CHANGED = "The answer has changed since it was marked."
    POINTS_CHANGED = "The question's points have changed since it was marked."


@dataclass(eq=False)
class StudentResult:
    """`marks` is empty unless the work was graded."""

    work: Work
    students: tuple[Student, ...] = ()  # who gets the marks
    is_group: bool = False
    has_namesake: bool = False
    displaced: bool = False  # other work of the same student counts instead
    lines: list[Person] = field(default_factory=list)  # theirs in Moodle's worksheet
    holds: list[Hold] = field(default_factory=list)
    may_be: list[Student] = field(default_factory=list)  # whose held work it may prove to be
    problem: str = ""  # why work that was handed in has no marks
    marks: dict[str, float | None] = field(default_factory=dict)  # None awaits a marker
    pending: dict[str, Pending] = field(default_factory=dict)
    by_hand: dict[str, float] = field(default_factory=dict)  # what markers gave, if pending too
    comments: dict[str, str] = field(default_factory=dict)  # by the grade id of the answer
    adjustments: list[Adjustment] = field(default_factory=list)
    extra_credit: float = 0  # from formgrader, beyond the points of the questions
    standing: str = ""  # what the platform says of lateness or a draft
    notes: list[str] = field(default_factory=list)  # for the student and the instructor
    lacks_id: bool = False  # the chapter asks for a student id, and none was typed
    flags: list[str] = field(default_factory=list)  # for the instructor alone

    @property
    def people(self) -> list[Student]:
        """Those of the students who are on a roster."""
        return [student for student in self.students if student.is_listed]

    @property
    def name(self) -> str:
        if len(self.people) != 1 or self.is_group:
            return self.work.name
        (student,) = self.people
        if not self.has_namesake:
            return student.name
        return f"{student.name} ({student.ids[0] if student.ids else self.work.name})"

    @property
    def status(self) -> Status:
        if self.displaced:
            return Status.SET_ASIDE
        if self.has(AdjustmentKind.EXCUSED) and not self.holds:
            return Status.EXCUSED
        if self.work.ignored:
            return Status.SET_ASIDE
        if self.holds:
            return Status.HELD
        if self.has(AdjustmentKind.ZERO):
            return Status.GRADED
        if self.marks:
            return Status.AWAITING if self.pending else Status.GRADED
        return Status.NOT_GRADED if self.problem else Status.MISSING

    @property
    def status_text(self) -> str:
        if self.status is Status.HELD:
            return f"{self.status}: {'; '.join(dict.fromkeys(hold.cause for hold in self.holds))}"
        return f"{self.status}: {self.problem}" if self.status is Status.NOT_GRADED else self.status

    @property
    def total(self) -> float | None:
        """The marks so far, adjusted. None if there are none, or if a 0 is only provisional."""
        if self.status not in (Status.GRADED, Status.AWAITING):
            return None
        adjusted = round(max(self.earned + self.adjusted_by, 0), 6)
        total = 0 if self.has(AdjustmentKind.ZERO) else adjusted
        return total if total or self.status is Status.GRADED else None

    @property
    def earned(self) -> float:
        """The sum of the questions' marks so far."""
        return sum(mark or 0 for mark in self.marks.values())

    @property
    def adjusted_by(self) -> float:
        return self.extra_credit + change_of_mark(self.adjustments, self.earned + self.extra_credit)

    def has(self, kind: AdjustmentKind) -> bool:
        return any(adjustment.kind is kind for adjustment in self.adjustments)

    def verdict(self, question: str) -> Verdict | None:
        return self.work.outcome.verdicts.get(question) if self.work.outcome else None

    def outcome(self, question: str) -> str:
        """The verdict's status, such as "wrong". Empty if the question has no test."""
        verdict = self.verdict(question)
        return verdict.status if verdict else ""

    def told(self, text: str) -> str:
        """What the engine said, in the student's own language unless English is asked for."""
        if current() == ENGLISH or not self.work.outcome:
            return text
        return self.work.outcome.translations.get(text, text)

    def is_earlier(self, cell: str) -> bool:
        """Whether the comment on this cell was written about an answer since replaced."""
        earlier = self.work.outcome.earlier if self.work.outcome else {}
        return cell in earlier and earlier[cell] == self.comments.get(cell)


@dataclass(frozen=True, eq=False)
class ChapterResults:
    chapter: str
    title: str
    questions: list[Question]
    rows: list[StudentResult]
    unowned: list[File]  # nobody's files

    @property
    def maximum(self) -> float:
        return sum(question.points for question in self.questions)

    def with_status(self, *wanted: Status) -> list[StudentResult]:
        return [row for row in self.rows if row.status in wanted]

    def waiting_for(self, question: str) -> list[StudentResult]:
        """Those whose answer to this question waits for a marker."""
        rows = self.with_status(Status.AWAITING, Status.HELD)
        return [row for row in rows if question in row.pending]

    @cached_property
    def by_student(self) -> dict[Student, StudentResult]:
        """Somebody who seems to have handed in nothing has any held work that may be theirs.

        A student who has two rows is held in both, so either tells their status.
        """
        own = {student: row for row in self.rows for student in row.students}
        for row in self.rows:
            for student in row.may_be:
                if student not in own or own[student].status is Status.MISSING:
                    own[student] = row
        return own


def commented_cell(question: Question) -> str:
    """The cell under which nbgrader keeps a comment on the question."""
    return (*question.answer_cells, question.name)[0]
