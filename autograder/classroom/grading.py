"""Grade an assignment: collect, have the engine run what changed, record, publish."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from nbformat import NotebookNode

from autograder import engine
from autograder.classroom.collecting.collect import Download, collect, read_download
from autograder.classroom.folder import ClassFolder
from autograder.classroom.opening import open_class
from autograder.classroom.outputs import Outputs, digest
from autograder.classroom.paths import safe_name
from autograder.classroom.proof import prove
from autograder.classroom.publishing.feedback import compile_templates
from autograder.classroom.publishing.pages import Published, publish
from autograder.classroom.recording import Recorder
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.records.work import Work
from autograder.classroom.results.assignment import read_register
from autograder.classroom.results.student_result import StudentResult
from autograder.classroom.students import rosters
from autograder.classroom.students.changes import changes
from autograder.classroom.students.claims import claims
from autograder.classroom.students.class_lists import read_roster
from autograder.classroom.students.register import Register
from autograder.classroom.tables import lists
from autograder.notebooks import masters
from fa_teach.language import ENGLISH, in_language
from fa_teach.validation.errors import InputError


@in_language(ENGLISH)
def grade(
    root: Path,
    chapter: str,
    submissions: Path | None = None,
    *,
    class_list: Path | None = None,
    confined: bool = True,
    force: bool = False,
    forget: Sequence[str] = (),
    limits: engine.Limits | None = None,
    one_author: bool = False,
) -> Published:
    """`chapter` may name several. Without `submissions`, bring the earlier ones up to date."""
    if confined and (problem := engine.confinement_problem()):
        raise InputError(
            f"Students' code cannot be confined here. {problem} Nothing was run.\n\n"
            f"{engine.steps_to_confinement()}\n\n"
            "To grade all the same, letting that code do whatever you can do, add --unconfined."
        )
    private = [path.resolve() for path in (root, submissions) if path]
    grader = engine.Grader(confined, limits=limits, private=private, one_author=one_author)
    with open_class(root) as folder, grader:
        named = folder.chapters(chapter)
        by_chapter = {name: _read_master(folder, name) for name in folder.whole(named)}
        roster = None
        if class_list:
            roster = rosters.Roster(class_list.name, tuple(named), read_roster(class_list))

        # Everything that can be refused comes before the first change.
        register = read_register(folder, roster)
        forgotten = [found for name in forget for found in _rows_named(register, named, name)]
        download = None
        if submissions:
            wanted = {name: by_chapter[name] for name in named}
            download = read_download(folder, wanted, submissions, register, roster)
        else:
            _check_collected(register, named, roster)
        compile_templates()  # the engine's server is still starting
        _prove(folder, grader, by_chapter, download)

        is_new = rosters.save(folder, roster) if roster else False
        for name, student in forgotten:
            with Gradebook(folder, name) as book:
                book.forget(student)
        register = read_register(folder) if forgotten else register
        collected = collect(folder, download, register) if download else {}
        folder.join(named)

        remarks, ran = [], 0
        for name, master in by_chapter.items():
            with Gradebook(folder, name) as book:
                old_points = book.points()
                remarks += _refresh(folder, book, master)
                recorder = Recorder(folder, book, master, old_points)
                ran += recorder.run(grader, force)
                replaced = recorder.regrading.replaced
                remarks += lists({f"Marks replaced by the grader in {name}": replaced})

        run = publish(folder, named)
        for results in run.assignment.chapters:
            with Gradebook(folder, results.chapter) as book:
                book.name_students(_name(row) for row in results.rows if row.marks)
                if roster:
                    book.save(_dated(results.rows, collected.get(results.chapter, [])))
        remarks += lists(changes(run.register, roster)) if roster and is_new else []
        remarks += lists({"Also held, in other chapters": _held_elsewhere(run.register, named)})
    run.remarks, run.ran = remarks + run.remarks, ran
    return run


def _read_master(folder: ClassFolder, chapter: str) -> NotebookNode:
    """Broken markers or metadata are refused by name, before the proof stumbles over them."""
    master = masters.read_master(chapter, folder.source)
    with Gradebook(folder, chapter) as book:
        if book.master() != masters.digest(master):
            from autograder.classroom.build import student_text

            student_text(chapter, folder.source)
    return master


def _prove(
    folder: ClassFolder,
    grader: engine.Grader,
    by_chapter: Mapping[str, NotebookNode],
    download: Download | None,
) -> None:
    """The download is read first, because the engine's server is starting meanwhile."""
    try:
        for chapter, master in by_chapter.items():
            prove(grader, master, masters.supporting_files(chapter, folder.source))
    except InputError:
        if download:
            download.inspector.discard()
        raise


def _check_collected(
    register: Register, chapters: Sequence[str], roster: rosters.Roster | None
) -> None:
    for chapter in chapters:
        if not (works := register.works.get(chapter)):
            raise InputError(f"Nothing has been collected for {chapter}. Give a zip or folder.")
        if roster:
            rosters.check_worksheet(roster, [(work.sender, work.account) for work in works])


def _rows_named(register: Register, chapters: Sequence[str], name: str) -> list[tuple[str, str]]:
    """The chapter and nbgrader's id of each row that has this name in grades.csv."""
    found = [
        (chapter, work.student)
        for chapter in chapters
        for work in register.works.get(chapter, [])
        if work.name == name
    ]
    if not found:
        raise InputError(
            f"Nobody called {name!r} has handed in {' or '.join(chapters)}. "
            "Give the name in the first column of grades.csv."
        )
    return found


def _refresh(folder: ClassFolder, book: Gradebook, master: NotebookNode) -> list[str]:
    """Carry an edit of the master into the gradebook and the handout."""
    handout = folder.handout(book.chapter)
    if book.master() == masters.digest(master) and handout.exists():
        return []
    from autograder.classroom.initialise import register

    remarks, outputs = register(folder, book.chapter, master), Outputs(folder)
    outputs.withdraw(f"release of {book.chapter}", {"exercises": digest(handout.read_bytes())})
    return remarks + outputs.remarks


def _held_elsewhere(register: Register, chapters: Sequence[str]) -> list[str]:
    """New work or a new roster may cast doubt on whose an earlier week's work is."""
    others = (chapter for chapter in register.works if chapter not in chapters)
    found = ((chapter, claim) for chapter in others for claim in claims(register, chapter))
    return [f"{chapter}: {claim.work.name}" for chapter, claim in found if claim.holds]


def _dated(rows: list[StudentResult], collected: list[Work]) -> list[Work]:
    """Note what Moodle's worksheet said of each work that came with it, to notice a newer one."""
    came = {work.student for work in collected}
    dated = [row for row in rows if row.work.student in came and row.lines]
    for row in dated:
        row.work.submitted = [line.submitted for line in row.lines if line.submitted]
    return [row.work for row in dated]


def _name(row: StudentResult) -> tuple[str, str, str]:
    """An id, and two parts of a name for formgrader, which shows them with a comma between."""
    last, first = row.work.sender, row.work.student
    if len(row.people) == 1 and not (row.is_group or row.holds):
        (student,) = row.people
        last, _, given = student.name.partition(",")
        first = safe_name(given or "".join(student.ids[:1])) or first
    return row.work.student, safe_name(last) or row.work.student, first
