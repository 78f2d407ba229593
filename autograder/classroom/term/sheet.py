"""One plain sheet for the term: a row for each student, and a column for each mark."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from autograder.classroom.exporting.export import Exported, Listed
from autograder.classroom.opening import open_class
from autograder.classroom.outputs import TERM, Outputs
from autograder.classroom.publishing.pages import chosen_facts, publish, term_facts
from autograder.classroom.results.assignment import Assignment, read_register
from autograder.classroom.results.student_result import Status
from autograder.classroom.students.changes import leavers
from autograder.classroom.students.student import Student
from autograder.classroom.tables import Cell, is_workbook, lists, number, table_for
from autograder.classroom.term import added
from autograder.classroom.term.plan import read_plan
from autograder.classroom.term.totals import Term, TermMark
from autograder.notebooks import masters
from fa_teach.validation.errors import InputError

FILE_NAME = "all-chapters.csv"
LEFT, UNLISTED = "no longer on the roster", "on no roster"
SO_FAR = "Counted with the points so far, since hand-marking is awaited"


def export_plain(
    root: Path, chapter: str | None = None, out: Path | None = None, *, partial: bool = False
) -> Exported:
    """The whole term, or only some chapters. A cell that has no mark says why."""
    with open_class(root) as folder:
        every = folder.chapters(chapter) if chapter else masters.chapters(folder.source)
        usual = folder.results(*every) / "totals.csv" if chapter else folder.results() / FILE_NAME
        path = out or usual
        is_workbook(path)  # refuses a kind of file that cannot be written
        plan = [] if chapter else read_plan(folder)
        works = read_register(folder).works
        run = publish(folder, [name for name in every if works.get(name)])
        chapters, register = run.assignment, run.register
        others = [] if chapter else added.read_added(folder, register)
        if not (chapters.chapters or others):
            raise InputError("Nothing has been graded yet. Run `fa-grade grade` first.")

        everybody = {*register.listed, *(student for one in others for student in one.marks)}
        everybody |= {one for _, row in chapters.parts if row.work.student for one in row.students}
        students = sorted(everybody, key=lambda one: (one.name.casefold(), one.id, one.name))
        notes = dict.fromkeys(leavers(register), LEFT)
        notes |= {one: UNLISTED for one in students if register.rosters and not one.is_listed}
        table: dict[Student, list[Cell]] = {one: [one.name, one.id] for one in students}
        headings, remarks = _add_marks(table, chapters, others, partial)
        if plan:
            by_name = {results.chapter: results for results in chapters.chapters}
            term = Term(plan, by_name, {one.name.casefold(): one for one in others}, partial)
            marks = {student: term.mark(student) for student in students}
            headings += [f"{part.name} %" for part in plan]
            headings += ["term_total", "missing", "excused", "undecided", "note"]
            for student, mark in marks.items():
                table[student] += [*_term_cells(mark), notes.get(student, "")]
            remarks += _term_remarks(term, marks)
        for note in (LEFT, UNLISTED):
            named = [student.label for student in students if notes.get(student) == note]
            remarks += lists({f"In the sheet, but {note}": named})
        remarks += added.how_to_remove(folder, others)

        said = {name: {"marks": ""} for name in every}
        used = ["marks", "owners", *(["questions"] if plan else [])]
        said |= {one.chapter: chosen_facts(one, used) for one in chapters.chapters}
        said |= {} if chapter else {TERM: term_facts(folder, register)}
        outputs, content = Outputs(folder), table_for(path, [headings, *table.values()])
        path = outputs.write(path, content, said)
    return Exported(path, [*run.remarks, *remarks, *outputs.remarks])


def _add_marks(
    table: dict[Student, list[Cell]],
    chapters: Assignment,
    others: Sequence[added.AddedMarks],
    partial: bool,
) -> tuple[list[str], list[str]]:
    """Add a cell for each mark, and the sum of the chapters. Returns headings and remarks."""
    missing = defaultdict(list)
    for student, cells in table.items():
        maximum = 0.0
        for results in chapters.chapters:
            one = Assignment([results])
            parts = one.of(student)
            mark, status = one.mark(parts, partial), one.status(parts)
            cells.append(one.status_text(parts) if mark is None else mark)
            maximum += 0 if status is Status.EXCUSED else results.maximum
            if status is Status.MISSING:
                missing[f"{Listed.MISSING} for {results.chapter}"].append(student.label)
        cells += [one.marks.get(student, Status.MISSING) for one in others]
        total = chapters.mark(chapters.of(student), partial)
        cells += [total and total * maximum / chapters.maximum, maximum]
    headings = ["student", "id", *chapters.names, *(one.name for one in others), "total", "max"]
    return headings, lists(dict(sorted(missing.items())))


def _term_cells(mark: TermMark) -> list[Cell]:
    shares = [None if one is None else round(one, 2) for one in [*mark.parts.values(), mark.total]]
    return [*shares, *("; ".join(names) for names in (mark.missing, mark.excused, mark.undecided))]


def _term_remarks(term: Term, marks: dict[Student, TermMark]) -> list[str]:
    items = [item for part in term.plan for item in part.items]
    to_come = [item.name for item in items if not term.has_marks(item)]
    counted = {name for item in items for name in item.chapters or [item.name.casefold()]}
    uncounted = [name for name in [*term.chapters, *term.added] if name not in counted]
    undecided = [
        f"{student.label}: {'; '.join(own)}"
        for student, mark in marks.items()
        if (own := [name for name in mark.undecided if name not in to_come])
    ]
    so_far = [
        f"{one.label}: {'; '.join(mark.so_far)}" for one, mark in marks.items() if mark.so_far
    ]
    remarks = lists({"No term_total until this work is decided": undecided, SO_FAR: so_far})
    if uncounted:
        remarks.append(f"Not in term.toml, and so not in the total: {', '.join(uncounted)}.")
    if (weight := sum(part.weight for part in term.plan)) != 100:
        remarks.append(f"The weights add up to {number(weight)}, so they were scaled to 100.")
    if to_come:
        effect = "The totals leave them out" if term.partial else "--partial gives totals so far"
        remarks.append(
            f"term.toml names these, which have no marks: {', '.join(to_come)}. {effect}."
        )
    done = sum(mark.total is not None for mark in marks.values())
    return [*remarks, f"Students with a term_total: {done} of {len(marks)}."]
