"""An assignment is one chapter, or several that are handed in together and get one mark."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from autograder.classroom.folder import ClassFolder, short_name
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.results.chapter import read_results
from autograder.classroom.results.sharing import share_again
from autograder.classroom.results.student_result import ChapterResults, Status, StudentResult
from autograder.classroom.students import rosters
from autograder.classroom.students.claims import claims
from autograder.classroom.students.register import Register
from autograder.classroom.students.student import Student
from autograder.notebooks import masters
from fa_teach.validation.errors import InputError

UNDECIDED = Status.HELD, Status.NOT_GRADED, Status.AWAITING


class Part(NamedTuple):
    """Somebody's result for one of an assignment's chapters."""

    results: ChapterResults
    row: StudentResult


@dataclass(frozen=True)
class Assignment:
    chapters: list[ChapterResults]

    @property
    def names(self) -> list[str]:
        return [results.chapter for results in self.chapters]

    @property
    def name(self) -> str:
        return short_name(self.names)

    @property
    def maximum(self) -> float:
        return sum(results.maximum for results in self.chapters)

    @property
    def parts(self) -> list[Part]:
        return [Part(results, row) for results in self.chapters for row in results.rows]

    @property
    def students(self) -> list[Student]:
        everybody = {student for results in self.chapters for student in results.by_student}
        return sorted(everybody, key=lambda student: (student.name.casefold(), student.id))

    def of(self, student: Student) -> list[Part]:
        rows = ((results, results.by_student.get(student)) for results in self.chapters)
        return [Part(results, row) for results, row in rows if row]

    def together(self, *others: Status) -> list[list[Part]]:
        """Each student's or group's results.

        Work that is held or set aside stands apart, as does any with one of the `others`.
        """
        found = defaultdict(list)
        for part in self.parts:
            apart = part.row.status in (Status.HELD, Status.SET_ASIDE, *others)
            found[part.row.students, apart and (part.row.work.student, part.row.status)].append(
                part
            )
        return list(found.values())

    def beside(self, parts: Sequence[Part]) -> list[Part]:
        """The same student's or group's results for the chapters that these leave out."""
        students, own = parts[0].row.students, {results for results, _ in parts}
        others = (results for results in self.chapters if students and results not in own)
        return [
            Part(results, row)
            for results in others
            for row in results.rows
            if row.students == students
        ]

    def status(self, parts: Sequence[Part]) -> Status:
        statuses = [row.status for _, row in parts]
        for status in (*UNDECIDED, Status.GRADED, Status.SET_ASIDE):
            if status in statuses:
                return status
        is_excused = statuses.count(Status.EXCUSED) == len(self.chapters)
        return Status.EXCUSED if is_excused else Status.MISSING

    def status_text(self, parts: Sequence[Part]) -> str:
        status = self.status(parts)
        if status not in UNDECIDED:
            return status
        results, row = next(part for part in parts if part.row.status is status)
        return f"{row.status_text} ({results.chapter})" if self.chapters[1:] else row.status_text

    def mark(self, parts: Sequence[Part], partial: bool = False) -> float | None:
        """Out of `maximum`. A missing chapter counts as 0, and an excused one is left out.

        With `partial`, work that awaits hand-marking gets its points so far.
        """
        status = self.status(parts)
        if status is not Status.GRADED and not (partial and status is Status.AWAITING):
            return None
        earned = sum(row.total or 0 for _, row in parts)
        if status is Status.AWAITING and not earned:
            return None
        excused = sum(results.maximum for results, row in parts if row.status is Status.EXCUSED)
        return earned * self.maximum / (self.maximum - excused) if excused else earned


def read_register(folder: ClassFolder, extra: rosters.Roster | None = None) -> Register:
    """`extra` is a roster that has not been stored, and may never be."""
    stored = rosters.load(folder)
    with Gradebook(folder, "") as book:
        return Register(rosters.extended(stored, extra) if extra else stored, book.every_work())


def read_assignment(folder: ClassFolder, chapters: Sequence[str], register: Register) -> Assignment:
    found = []
    unlisted = cache(lambda chapter: _unlisted_owners(register, chapter))
    for chapter in chapters:
        if not register.works.get(chapter):
            raise InputError(f"{chapter} has not been graded yet. Run `fa-grade grade` first.")
        master = masters.read_master(chapter, folder.source)
        with Gradebook(folder, chapter) as book:
            if book.master() != masters.digest(master):
                raise InputError(
                    f"The master of {chapter} has changed since it was graded. "
                    f"Run `fa-grade grade CLASS {chapter}` first."
                )
            others = set(folder.assignment(chapter)) - {chapter}
            expected = {student for other in others for student in unlisted(other)}
            found.append(read_results(book, master, register, expected))
    for chapter, row in share_again(found):
        with Gradebook(folder, chapter) as book:
            book.save([row.work])
    return Assignment(found)


def _unlisted_owners(register: Register, chapter: str) -> list[Student]:
    """Those on no roster whose work on this chapter counts. They owe the rest of its assignment."""
    counting = (one for one in claims(register, chapter) if not (one.holds or one.work.ignored))
    return [student for claim in counting for student in claim.students if not student.is_listed]
