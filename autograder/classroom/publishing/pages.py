"""Write an assignment's results, and withdraw any export that they have made out of date."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from autograder.classroom.folder import ClassFolder, short_name
from autograder.classroom.outputs import TERM, Outputs, digest
from autograder.classroom.publishing import overview, tables
from autograder.classroom.publishing.feedback import TEMPLATES, Feedback
from autograder.classroom.publishing.sheet_format import FILE_NAME, absent_id
from autograder.classroom.publishing.sheet_writing import marking_sheet
from autograder.classroom.results.assignment import Assignment, Part, read_assignment, read_register
from autograder.classroom.results.student_result import ChapterResults, Status
from autograder.classroom.similarity import copying
from autograder.classroom.students.changes import leavers
from autograder.classroom.students.register import Register
from autograder.classroom.students.student import Student
from autograder.classroom.tables import csv_file, number
from fa_teach.validation.errors import InputError

INDEX = "index.html"
STRUGGLING = 0.4  # of the automatic points


@dataclass
class Published:
    assignment: Assignment  # the chapters that were asked for
    whole_name: str  # of those, with any that were graded together with them
    register: Register
    sheets: list[Path]  # the marking sheets that show the marks as they stand
    grades: list[Path]  # and the tables of those marks
    remarks: list[str]
    ran: int = 0  # the submissions that this command had to run

    @property
    def results(self) -> ChapterResults:
        """Of an assignment that is one chapter."""
        (results,) = self.assignment.chapters
        return results


def publish(folder: ClassFolder, chapters: Sequence[str]) -> Published:
    """Bring the pages of these chapters up to date, and of any that were graded with them."""
    register, outputs = read_register(folder), Outputs(folder)
    groups = dict.fromkeys(tuple(folder.assignment(chapter)) for chapter in chapters)
    assignments = [read_assignment(folder, group, register) for group in groups]
    sheets = [write_pages(folder, outputs, assignment) for assignment in assignments]
    current = {results.chapter: results for one in assignments for results in one.chapters}
    for chapter in (outputs.subjects() & register.works.keys()) - current.keys():
        with suppress(InputError, OSError):  # its master has been edited, or removed
            (current[chapter],) = read_assignment(folder, [chapter], register).chapters
    for chapter, results in current.items():  # a roster may change any week's results
        outputs.withdraw(chapter, facts(results))
    outputs.withdraw(TERM, term_facts(folder, register))
    marks = [folder.results(*group) / "grades.csv" for group in groups]
    marks = [outputs.moved.get(path, path) for path in marks]
    asked = Assignment([current[chapter] for chapter in chapters])
    whole = short_name(folder.whole(chapters))
    return Published(asked, whole, register, sheets, marks, outputs.remarks)


def facts(results: ChapterResults) -> dict[str, str]:
    """Digests of what an export may say: each work's mark, whose it is, and the same for all."""
    marks, pages, arrivals = {}, [], dict[str, str]()
    owners, questions = {}, {}
    for row in results.rows:
        if row.work.student:
            marks[f"mark of {row.work.student}"] = digest(repr((row.status, row.total)))
            arrivals |= dict.fromkeys(map(arrival_of, row.people), "yes")
            shown = row.work.digest, row.work.given_to, row.marks, row.comments, row.adjustments
            pages.append((row.work.student, repr(shown)))
            questions[row.work.student] = row.marks
    for student, row in results.by_student.items():
        if row.work.student:
            owners[source_of(student)] = digest(row.work.student)
    every_mark = repr((sorted(marks.items()), results.maximum))
    wholes = {"marks": digest(every_mark), "pages": digest(every_mark + repr(sorted(pages)))}
    wholes["owners"] = digest(repr(sorted(owners.items())))
    wholes["questions"] = digest(repr(sorted(questions.items())))
    wholes["maximum"] = number(results.maximum)
    return marks | arrivals | owners | wholes


def chosen_facts(results: ChapterResults, names: Iterable[str]) -> dict[str, str]:
    """Those on which one export rests. It stays valid whatever happens to the rest."""
    every = facts(results)
    return {name: every.get(name, "") for name in sorted(names)}


def term_facts(folder: ClassFolder, register: Register) -> dict[str, str]:
    """What the term's sheet rests on besides the chapters: added marks, weights and rosters."""
    files = [*sorted(folder.added_marks.glob("*.json")), *filter(Path.exists, [folder.term])]
    gone, students = leavers(register), []
    for student in register.listed:
        groups = [line.group for line in student.entries if line.group]
        students.append((student.name, student.ids, groups, student in gone))
    return {
        "files": digest(b"".join(path.read_bytes() for path in files)),
        "students": digest(repr(sorted(students))),
    }


def source_of(student: Student) -> str:
    """The name of the fact that says which work gives a student their mark."""
    return f"source of {absent_id(student.entries[0])}"


def arrival_of(student: Student) -> str:
    """The name of the fact that a student on a roster has any work, or an adjustment."""
    return f"work of {absent_id(student.entries[0])}"


def write_pages(folder: ClassFolder, outputs: Outputs, assignment: Assignment) -> Path:
    """Returns where the marking sheet went."""
    feedback, home = Feedback(folder, assignment), folder.results(*assignment.names)
    sheet = outputs.write(home / FILE_NAME, marking_sheet(assignment, feedback), is_upload=False)
    for results in assignment.chapters:
        chapter, out = results.chapter, folder.results(results.chapter)
        files = {}
        for row in (row for row in results.rows if row.work.student):
            part, student = Part(results, row), row.work.student
            files[folder.feedback(chapter, student)] = feedback.of_chapter(part)
            if row.status is Status.HELD:
                files[folder.held_work(chapter, student)] = feedback.of_chapter(part, reveal=True)
        link = Path(os.path.relpath(sheet, out)).as_posix()
        files[out / INDEX] = _instructor_page(results, feedback, link).encode(errors="replace")
        files[out / "grades.csv"] = csv_file(tables.grades(results))
        files[out / "files.csv"] = csv_file(tables.files(results))
        files[out / "history.csv"] = csv_file(tables.changes(results))
        old = [*out.glob("feedback/*.html"), *out.glob("held/*.html")]
        old += [out / FILE_NAME] if out != home else []
        outputs.remove(path for path in old if path not in files)
        outputs.write_all(files)
    if len(assignment.chapters) > 1:
        outputs.write_all({home / "grades.csv": csv_file(tables.assignment_grades(assignment))})
    return sheet


def _instructor_page(results: ChapterResults, feedback: Feedback, sheet: str) -> str:
    answers, prompts = feedback.answers[results.chapter], feedback.prompts[results.chapter]
    totals = overview.automatic_totals(results)
    maximum = sum(question.points for question in results.questions if not question.by_hand)
    graded = [row for row in results.rows if row.marks]
    low = [row for row, total in zip(graded, totals, strict=True) if total < STRUGGLING * maximum]
    return TEMPLATES.get_template("instructor.html").render(
        results=results,
        sheet=sheet,
        graded=graded,
        automatic=maximum,
        quartiles=np.percentile(totals, [25, 50, 75]).tolist() if graded else [],
        bars=overview.histogram(totals, maximum),
        items=overview.items(results),
        mistakes=overview.common_mistakes(results, prompts),
        unsettled=overview.unsettled(results),
        essays=list(copying.alike_essays(results, answers, prompts)),
        borrowed=list(copying.borrowed_numbers(results)),
        low=low,
        struggling=STRUGGLING,
    )
