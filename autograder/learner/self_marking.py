"""`fa-grade self`: mark a learner's saved notebooks, and explain the questions that they tried."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder import engine
from autograder.learner import markdown, places, terminal
from autograder.learner.marks import ChapterMarks, mark_chapter, progress_bar
from autograder.notebooks import masters
from fa_teach.commands.copies import COURSE, ORIGINALS
from fa_teach.language import in_language, language_of, sentences, tr, tr_later

VISIBLE_ONLY = tr_later(
    "This copy of the course has no hidden tests, so only the visible checks were run. "
    "These are not your marks: your instructor's grading also tries other inputs, and the choices."
)


def report(
    place: Path | None,
    wanted: Sequence[str] = (),
    solutions: Path = masters.SOLUTIONS,
    *,
    as_markdown: bool = False,
) -> Iterator[str]:
    """The lines to print, each as soon as it is known. No file is changed.

    In Markdown, which is for a notebook's cell, the progress comes first, and is all that
    several chapters give.
    """
    full = bool(masters.chapters(solutions))
    where, notebooks = _locate(place, wanted, solutions if full else COURSE)
    with in_language(language_of(next(iter(notebooks.values())).parent)):
        yield from _report(where, notebooks, solutions, as_markdown)


def _report(
    where: Path, notebooks: dict[str, Path], solutions: Path, as_markdown: bool
) -> Iterator[str]:
    full, layout = bool(masters.chapters(solutions)), markdown if as_markdown else terminal
    marked = []
    with own_grader() as grader:
        for chapter, path in notebooks.items():
            marked.append(marks := mark(path, chapter, grader, solutions))
            if marks.questions and not as_markdown:
                yield from terminal.chapter(marks)
    rows = [(marks.chapter, marks.summary) for marks in marked]
    if full and len(marked) > 1:
        earned, possible = sum(m.earned for m in marked), sum(m.possible for m in marked)
        rows.append((tr("In all"), progress_bar(earned, possible, full)))
    caveat = tr("The points leave out written answers.") if full else tr(VISIBLE_ONLY)
    closing = sentences([tr("This is the work saved in {place}.", place=where), caveat])
    yield from layout.progress(rows, closing)
    if as_markdown and len(marked) == 1:
        yield from markdown.chapter(marked[0])


def _locate(
    place: Path | None, wanted: Sequence[str], source: Path
) -> tuple[Path, dict[str, Path]]:
    """The notebook or course that is meant, and the file to mark for each chapter."""
    if place and not place.exists() and str(place).split("_")[0].isdigit():
        place, wanted = None, [*wanted, str(place)]  # `fa-grade self 03`
    here = (place or Path()).resolve()
    if here.suffix == ".ipynb" and here.name != "lesson.ipynb":
        return Path(here.name), {places.find_chapter(here, source): here}
    here = here.parent if here.is_file() else here
    home = places.find_course(here)
    if not masters.chapters(home):
        raise places.no_exercises(home)
    if place and not wanted and here.parent == home and here.name in masters.chapters(home):
        wanted = [here.name]
    chapters = masters.find_chapters(wanted, home)
    return home, {chapter: home / chapter / masters.NOTEBOOK for chapter in chapters}


def own_grader() -> engine.Grader:
    return engine.Grader(confined=not engine.confinement_problem(), one_author=True)


def mark(
    path: Path, chapter: str, grader: engine.Grader, solutions: Path = masters.SOLUTIONS
) -> ChapterMarks:
    full = bool(masters.chapters(solutions))
    # A class's release may lack a chapter that an earlier one brought.
    for folder in [solutions] if full else [COURSE, path.parent.parent / ORIGINALS]:
        if chapter in masters.chapters(folder):
            return mark_chapter(path, chapter, folder, grader, full=full)
    return ChapterMarks(chapter, problem=tr("the installed course has no such chapter"))
