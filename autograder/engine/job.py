"""What all the submissions to one master have in common."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

from nbformat import NotebookNode

from autograder.engine import folders, libraries
from autograder.engine.plan import Step, plan
from autograder.notebooks import masters, supporting
from autograder.notebooks.cells import grade_id, is_test, worded, words
from fa_teach.language import current

_WORTH_REHEARSING = 3  # submissions; a rehearsal takes about as long as a run without one
_WORTH_HUGE_PAGES = 50  # submissions, which then save about the time that it takes to make them


@dataclass(frozen=True, eq=False)
class Job:
    """The files are read once, before any student's code runs, and each process gets copies."""

    language: str  # of the diagnoses and notes
    steps: list[Step]
    files: dict[str, folders.Files]  # by role: what that process finds in its folder
    # The rest only saves time: a server does it once, so that its forks need not.
    public_imports: list[str]  # import statements that students see
    test_imports: list[str]
    checks: list[str]  # the names of the questions that use the course's `check`
    rehearsal: list[str]  # cells to run, so that the libraries fill their caches
    wants_huge_pages: bool

    @classmethod
    def of(cls, master: NotebookNode, files: Sequence[Path], count: int) -> Self:
        """The job of running `count` submissions."""
        shares = supporting.shares(master, supporting.files_used(master, files))
        secret = {path for path, share in shares.items() if not share.is_given}
        given = folders.read(path for path in files if path not in secret)
        steps = plan(worded(master, current()))
        tested = libraries.mentioned_in(f"{step.visible}\n{step.hidden}" for step in steps)
        return cls(
            current(),
            steps,
            files={"test_runner": given | folders.read(secret), "student": given},
            public_imports=[statement for step in steps for statement in step.imports],
            test_imports=sorted(tested.statements),
            checks=[s.name for s in steps if s.kind == "test" and "check" in words(s.visible)],
            rehearsal=_rehearsal(master) if count >= _WORTH_REHEARSING else [],
            wants_huge_pages=count >= _WORTH_HUGE_PAGES,
        )


def _rehearsal(master: NotebookNode) -> list[str]:
    """Only the course's own code, since an instructor's might not bear being run twice.

    In place of a test that the instructor has edited, this takes the test as we wrote it.
    """
    sources = []
    for cell in master.cells:
        ours = _course_code().get(grade_id(cell), []) if cell.cell_type == "code" else []
        if cell.source in ours:
            sources.append(cell.source)
        elif is_test(cell):
            sources += ours
    return sources


@cache
def _course_code() -> dict[str, list[str]]:
    """The code of the course's masters, by grade id. Every chapter has a "setup", for example."""
    sources: dict[str, list[str]] = {}
    for chapter in masters.chapters():
        master = json.loads((masters.SOLUTIONS / chapter / masters.NOTEBOOK).read_bytes())
        for cell in master["cells"]:
            if cell["cell_type"] == "code" and grade_id(cell):
                sources.setdefault(grade_id(cell), []).append("".join(cell["source"]))
    return sources
