"""Each chapter's marks, remembered until its notebook, or what marks it, changes.

Marking takes seconds, and the progress page must not. Run as a module with a course folder, this
marks whatever is out of date, and prints each chapter's name when it is done.
"""

import hashlib
import json
import sys
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from autograder.notebooks import masters
from fa_teach.commands.copies import COURSE, ORIGINALS, typed
from fa_teach.files.atomic import write
from fa_teach.language import tr

FOLDER = ORIGINALS.parent / "marks"


class Saved(NamedTuple):
    earned: float = 0
    possible: float = 0
    full: bool = True  # points, and not a release's visible checks
    started: bool = False
    to_do: int = 0  # the questions that are blank or wrong
    problem: str = ""


def score_in_words(earned: float, possible: float, full: bool) -> str:
    if full:
        return tr("{earned:g} of {possible:g} points", earned=earned, possible=possible)
    return tr("{earned:g} of {possible:g} visible checks", earned=earned, possible=possible)


def look_up(chapter: Path) -> Saved | None:
    """The marks of the exercises in this folder, or None if they have to be marked first."""
    original = chapter.parent / ORIGINALS / chapter.name
    if _text(chapter) and _text(chapter) in (_text(original), _text(COURSE / chapter.name)):
        return Saved()
    with suppress(OSError, ValueError, LookupError, TypeError):
        stored = json.loads((chapter.parent / FOLDER / chapter.name).read_bytes())
        if stored["of"] == _digest(chapter):
            return Saved(**stored["marks"])
    return None


def _text(chapter: Path) -> list[tuple[str, str]]:
    return typed(chapter / masters.NOTEBOOK)


def _digest(chapter: Path) -> str:
    """Of the answers, the questions, the files that these use, and the version of the checks."""
    digest = hashlib.sha256(json.dumps([_text(chapter), metadata.version("fa-teach")]).encode())
    for source in (COURSE, masters.SOLUTIONS):
        if (master := source / chapter.name / masters.NOTEBOOK).exists():
            for path in [master, *masters.files_beside(chapter.name, source)]:
                digest.update(path.read_bytes())
    return digest.hexdigest()


def refresh(course: Path) -> None:
    from autograder.learner import self_marking
    from autograder.learner.marks import Standing

    left = (Standing.UNANSWERED, Standing.WRONG, Standing.PARTIAL, Standing.WAITING)
    with self_marking.own_grader() as grader:
        for name in masters.chapters(course):
            if look_up(chapter := course / name) is not None:
                continue
            digest = _digest(chapter)  # taken first, because the learner may be typing
            marks = self_marking.mark(chapter / masters.NOTEBOOK, name, grader)
            to_do = sum(m.standing in left for m in marks.questions if m.question.points)
            started = bool(marks.questions)
            saved = Saved(marks.earned, marks.possible, marks.full, started, to_do, marks.problem)
            write(course / FOLDER / name, json.dumps({"of": digest, "marks": saved._asdict()}))
            print(name, flush=True)


if __name__ == "__main__":
    refresh(Path(sys.argv[1]))
