"""A small master with plain asserts, and submissions made from it."""

import atexit
import csv
import io
import zipfile
from contextlib import contextmanager
from functools import cache

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from nbgrader.api import Gradebook

from autograder import engine
from autograder.classroom import grading
from autograder.classroom.build import student_copy
from autograder.classroom.initialise import init
from autograder.engine import Grader
from autograder.notebooks.masters import NOTEBOOK, cells_by_id

CHAPTER = "90_mock"
SECRETS = ["SECRET_WHY", "SECRET_MODEL", "SECRET_TEST", "731", "2 * x"]
RIGHT = {"double_answer": "def double(x):\n    return x + x", "sum_answer": "total = 6"}
WRONG = {"double_answer": "def double(x):\n    return 4", "sum_answer": "total = 5"}


def cell(name, source, *, text=False, points=None, solution=False):
    made = (new_markdown_cell if text else new_code_cell)(source, id=name)
    made.metadata.nbgrader = {
        "grade_id": name,
        "grade": points is not None,
        "solution": solution,
        "locked": not solution,
        "task": False,
        "schema_version": 3,
        **({} if points is None else {"points": points}),
    }
    return made


def question(name, title, before, solution, after, visible, hidden, points):
    return [
        cell(f"{name}_prompt", f"## {title}", text=True),
        cell(
            f"{name}_answer",
            f"{before}\n### BEGIN SOLUTION\n{solution}\n### END SOLUTION\n{after}",
            solution=True,
        ),
        cell(
            name,
            f"{visible}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS",
            points=points,
        ),
    ]


def master():
    cells = [
        cell("intro", "# Mock exercises", text=True),
        cell("student_id", 'student_id = ""\n### BEGIN SOLUTION\n### END SOLUTION', solution=True),
        *question(
            "double",
            "1. Doubling",
            "def double(x):",
            "    # Why: SECRET_WHY, on\n    # two lines.\n    return 2 * x",
            "    return ...",
            "assert double(2) == 4",
            "assert double(731) == 1462, 'SECRET_TEST'",
            2,
        ),
        *question(
            "sum",
            "2. Adding",
            "total = ...",
            "# Why: three and three.\ntotal = 6",
            "",
            "assert total > 0",
            "assert total == 6",
            1,
        ),
        cell("essay_prompt", "## 3. Explain", text=True),
        cell(
            "essay",
            "<!-- BEGIN SOLUTION -->\nSECRET_MODEL\n<!-- END SOLUTION -->",
            text=True,
            points=3,
            solution=True,
        ),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel})


def submission(answers=RIGHT, *, of=None, **more):
    notebook = student_copy(of or master())
    cells = cells_by_id(notebook)
    for name, source in {**answers, **more}.items():
        cells[name].source = source
    return notebook


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(nbformat.writes(notebook), encoding="utf-8")
    return path


def data(student_id="", answers=RIGHT, **more):
    """A saved submission."""
    typed = f"student_id = {student_id!r}"
    return nbformat.writes(submission(answers, student_id=typed, **more)).encode()


def zipped(files, time=(2026, 3, 1, 12, 0, 0)):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name, time), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def download(path, files, **options):
    """A zip if the name says so, and otherwise a folder."""
    if path.suffix == ".zip":
        path.write_bytes(zipped(files, **options))
    for name, content in files.items() if path.suffix != ".zip" else ():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(content)
    return path


def other_master():
    cells = question(
        "half", "1. Halving", "half = ...", "half = 0.5", "", "", "assert half == 0.5", 1
    )
    return new_notebook(cells=cells, metadata=master().metadata)


def new_class(place):
    """A class folder with two mock chapters."""
    save(master(), place / "masters" / CHAPTER / NOTEBOOK)
    save(other_master(), place / "masters" / "91_other" / NOTEBOOK)
    init(place / "班 class", place / "masters")
    return place / "班 class"


def table(path):
    """A CSV file's rows, by their first cells."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {next(iter(row.values())): row for row in csv.DictReader(file)}


def grades(root, chapter=CHAPTER):
    return table(root / "results" / chapter / "grades.csv")


class KeptGrader(Grader):
    """The real engine, started once for all the tests, since starting takes longer than grading."""

    def __init__(self, **options):
        super().__init__(**options)
        super().__enter__()
        atexit.register(super().__exit__)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass


kept_grader = cache(KeptGrader)


@contextmanager
def kept_engine():
    """Grade with a kept grader, unless the test has its own limits or a stand-in."""

    def grader(confined, limits, private, one_author):
        if limits:
            return Grader(confined, limits=limits, private=private, one_author=one_author)
        return kept_grader(confined=confined, one_author=one_author)

    with pytest.MonkeyPatch.context() as patch:
        if engine.Grader is Grader:
            patch.setattr(engine, "Grader", grader)
        yield


@kept_engine()
def grade(root, submissions=None, chapter=CHAPTER, **options):
    confined = not engine.confinement_problem()
    options.update(confined=confined, one_author=not confined)  # or each student starts a Python
    return grading.grade(root, chapter, submissions, **options)


def gradebook(root):
    return Gradebook(f"sqlite:///{root / 'gradebook.db'}", "fa-teach")


def mark_by_hand(root, student, name, score, comment=None):
    """What formgrader does."""
    with gradebook(root) as book:
        mark = book.find_grade(name, "exercises", CHAPTER, student)
        mark.manual_score, mark.needs_manual_grade = score, False
        if comment:
            book.find_comment(name, "exercises", CHAPTER, student).manual_comment = comment
        book.db.commit()
