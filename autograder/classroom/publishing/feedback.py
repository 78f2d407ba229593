"""A student's feedback page, for one chapter or for an assignment of several."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup

from autograder.classroom.folder import ClassFolder
from autograder.classroom.publishing import feedback_notebook, markup, overview
from autograder.classroom.records import history
from autograder.classroom.records.answers import Answers, read_answers, read_prompts
from autograder.classroom.records.work import AdjustmentKind
from autograder.classroom.results import remarks
from autograder.classroom.results.assignment import Assignment, Part
from autograder.classroom.results.student_result import (
    ChapterResults,
    Pending,
    Status,
    StudentResult,
)
from autograder.classroom.tables import number
from autograder.notebooks import masters
from autograder.text.pages import translate_markdown, translate_notebook
from fa_teach.language import ENGLISH, current, in_language

TEMPLATES = markup.templates("autograder.classroom.publishing")
TEMPLATES.filters.update(number=number, prose=markup.prose, line=markup.line, code=markup.code)
TEMPLATES.filters.update(short=overview.short_title)
TEMPLATES.globals.update(Status=Status, Pending=Pending, AdjustmentKind=AdjustmentKind)
TEMPLATES.globals.update(Kind=history.Kind, latest=history.latest, remarks=remarks)


def compile_templates() -> None:
    """Do now what the first page would do, for a caller that has time to spare."""
    for name in TEMPLATES.list_templates():
        TEMPLATES.get_template(name)


class _Summary(NamedTuple):
    mark: float | None
    maximum: float
    is_awaiting: bool
    chapters: list[tuple[ChapterResults, StudentResult | None]]


class Feedback:
    """Reads each chapter's questions, and each student's answers, only once."""

    def __init__(self, folder: ClassFolder, assignment: Assignment) -> None:
        self.assignment, self._folder = assignment, folder
        self.prompts: dict[str, dict[str, str]] = {}  # by chapter, then by question
        self.answers: dict[str, dict[str, Answers]] = {}  # by chapter, then by `Work.student`
        self._typeset = lru_cache(maxsize=None)(self._typeset_prompts)
        self._titles = lru_cache(maxsize=None)(self._read_titles)
        for results in assignment.chapters:
            chapter = results.chapter
            self.prompts[chapter] = read_prompts(folder, chapter, results.questions)
            self.answers[chapter] = {
                row.work.student: read_answers(folder, chapter, row.work.student)
                for row in results.rows
                if row.marks
            }

    def of_chapter(self, part: Part, *, reveal: bool = False) -> bytes:
        """`reveal` shows held work, which may be somebody else's, for the instructor."""
        return self._page([part], None, reveal=reveal)

    def of_assignment(self, parts: Sequence[Part], *, as_notebook: bool = False) -> bytes:
        if len(self.assignment.chapters) == 1:
            return self._page(parts[:1], None, as_notebook=as_notebook)
        assignment, students = self.assignment, parts[0].row.students
        own = assignment.of(students[0])
        marks = {assignment.mark(assignment.of(student), partial=True) for student in students}
        rows = dict(own if len(students) == 1 else parts)
        summary = _Summary(
            marks.pop() if len(marks) == 1 else None,  # a member may have work of their own
            assignment.maximum,
            assignment.status(own) is Status.AWAITING,
            [(results, rows.get(results)) for results in assignment.chapters],
        )
        recorded = [part for part in parts if part.row.work.student]
        # A chapter that was not handed in has a record too, once the assignment is adjusted.
        shown = [part for part in recorded if part.row.status is not Status.MISSING]
        return self._page(shown or recorded, summary, as_notebook=as_notebook)

    def _page(
        self,
        parts: Sequence[Part],
        summary: _Summary | None,
        *,
        reveal: bool = False,
        as_notebook: bool = False,
    ) -> bytes:
        """Each chapter is in the language of its notebook, and the rest in that of the first."""
        stated = [ENGLISH if reveal else row.work.language for _, row in parts]
        language = next(filter(None, stated), self._folder.language)
        options = {"reveal": reveal, "as_notebook": as_notebook}
        works = []
        for place, (part, own) in enumerate(zip(parts, stated, strict=True), 1):
            with in_language(own or language):
                works.append(self._work(part, f"q{place}-", **options))
        with in_language(language):
            page = TEMPLATES.get_template("feedback.html").render(
                **options,
                first=parts[0].row,
                handed_in=[results for results, _ in parts],
                title_of=lambda results: self._titles(results, language)[""],
                works=works,
                summary=summary,
            )
            if as_notebook:
                return feedback_notebook.as_notebook(page)
        return page.encode(errors="replace")

    def _work(self, part: Part, anchor: str, reveal: bool, as_notebook: bool) -> Markup:
        results, row = part
        prose = feedback_notebook.prose_with_tex if as_notebook else markup.prose
        page = TEMPLATES.get_template("work.html").render(
            results=results,
            row=row,
            titles=self._titles(results, current()),
            prompts=self._typeset(results.chapter, prose, current()),
            answers=self.answers[results.chapter].get(row.work.student, Answers()),
            anchor=anchor,
            reveal=reveal,
            as_notebook=as_notebook,
            prose=prose,
        )
        return Markup(page)

    def _read_titles(self, results: ChapterResults, language: str) -> dict[str, str]:
        """By question. The chapter's own title has the empty name."""
        if language == ENGLISH:
            return {"": results.title} | {one.name: one.title for one in results.questions}
        master = masters.read_master(results.chapter, self._folder.source)
        master = translate_notebook(master, results.chapter, language)
        titles = {question.name: question.title for question in masters.questions(master)}
        return {"": masters.chapter_title(master) or results.title} | titles

    def _typeset_prompts(
        self, chapter: str, prose: Callable[..., Markup], language: str
    ) -> dict[str, Markup]:
        return {
            name: prose(translate_markdown(text, chapter, language), trusted=True)
            for name, text in self.prompts[chapter].items()
        }
