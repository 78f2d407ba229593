"""A class of four small weeks, and a stand-in for the engine, so that whole terms run quickly.

Each week has a tested question worth 100 and an essay worth 10. The stand-in runs nothing: it
gives the tested question the number that its answer names.
"""

import csv
import io
import re
from contextlib import redirect_stderr, redirect_stdout
from functools import cache

import mock_course as mock
import nbformat
import openpyxl

from autograder import engine
from autograder.classroom.initialise import init
from autograder.cli import main
from autograder.notebooks import masters

WEEKS = ["01_first", "02_second", "03_third", "04_fourth"]


def master(week):
    n = week[:2]
    made = mock.master()
    made.cells = [
        mock.cell("intro", f"# Week {n}", text=True),
        made.cells[1],
        *mock.question(f"q{n}", "1. Tested", f"x{n} = ...", f"x{n} = 100", "", "", "assert 1", 100),
        mock.cell("essay_prompt", "## 2. Explain", text=True),
        mock.cell(f"essay{n}", made.cells[-1].source, text=True, points=10, solution=True),
    ]
    return made


def new_class(place):
    for week in WEEKS:
        mock.save(master(week), place / "masters" / week / masters.NOTEBOOK)
    init(place / "class", place / "masters")
    return place / "class"


@cache
def _template(week, has_essay):
    n = week[:2]
    answers = {"student_id": "student_id = '@ID'", f"q{n}_answer": f"x{n} = @POINTS"}
    answers |= {f"essay{n}": "@ESSAY"} if has_essay else {}
    return nbformat.writes(mock.submission(answers, of=master(week)))


def notebook(week, typed, points, essay=""):
    text = _template(week, bool(essay)).replace("@ID", typed).replace("@POINTS", str(points))
    return text.replace("@ESSAY", essay).encode()


class Engine:
    def __init__(self, *_, **__):
        pass

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def run(self, master, submissions, files, count=0):
        (name,) = (question.name for question in masters.questions(master) if not question.by_hand)
        for key, rebuilt in submissions:
            cells = masters.cells_by_id(rebuilt)
            typed = re.search("'(.*)'|$", cells["student_id"].source)[1] or ""
            points = float(re.search(r"= ([\d.]+)|$", cells[f"{name}_answer"].source)[1] or 0)
            yield engine.Outcome(key, typed, {name: engine.Verdict("partial", points)})


def use_stand_in(monkeypatch):
    monkeypatch.setattr(engine, "Grader", Engine)
    monkeypatch.setattr(engine, "confinement_problem", lambda: "")
    monkeypatch.setattr("autograder.classroom.grading.prove", lambda *_, **__: None)


def run(*words, status=0):
    """What `fa-grade` prints."""
    with redirect_stdout(said := io.StringIO()), redirect_stderr(said):
        assert main(list(map(str, words))) == status, said.getvalue()
    return said.getvalue()


def sheet(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def term_rows(root, *options):
    run("export", root, *options)
    return rows(root / "results" / "all-chapters.csv")


def type_in(source, target, tab, typed):
    """Save a copy of a marking sheet. `typed` is by student, or by student and question."""
    book = openpyxl.load_workbook(source)
    headings = [cell.value for cell in book[tab][1]]
    for row in book[tab].iter_rows(min_row=2):
        cells = dict(zip(headings, row, strict=True))
        student, question = cells["Student"].value, cells.get("Question", cells["Student"]).value
        for heading, value in typed.get((student, question), typed.get(student, {})).items():
            cells[heading].value = value
    book.save(target)
    return target


def snapshot(root):
    files = (path for path in root.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: path.read_bytes() for path in files}
