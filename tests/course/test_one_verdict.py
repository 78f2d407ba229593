"""Untidy notebooks, generated for every chapter: `check` and the grader agree on each answer."""

import random
from contextlib import suppress

import nbformat
import pytest
from worksheet import CHANGES, run

from autograder import Mistake, engine
from autograder.checks import checking
from autograder.classroom.simulate import Simulator
from autograder.notebooks import masters
from autograder.text import markers

IDS = ['"s{n}"', "{n}", '" S{n} "', '"{n}", "Ann Lee"', '["{n}"]']
FORMS = ["deque", "sp.Array", "mpmath.matrix", "in_mpmath", "iter", "UserList", "Box", "np.array"]
HELPERS = """
from collections import UserList, deque
import mpmath, numpy as np, sympy as sp

def in_mpmath(value):
    return np.vectorize(mpmath.mpf, otypes=[object])(value).tolist()

class Box:
    def __init__(self, value): self.value = value
    def __len__(self): return len(self.value)
    def __getitem__(self, n): return list(self.value)[n]

def dressed(answer, form):
    if callable(answer) and not isinstance(answer, sp.Basic):
        return lambda *args: dressed(answer(*args), form)
    try:
        return form(answer)
    except Exception:
        return answer
"""


def untidy_notebook(simulator, rng):
    """Right, wrong and blank answers in unusual forms, some followed by a change to a table."""
    answers = simulator.answers(rng, skill=0.8)
    for question in simulator.questions:
        name, (cell,) = question.name, question.answer_cells
        if not question.by_hand and cell in answers:
            if rng.random() < 0.4:
                answers[cell] += f"\n{HELPERS}\n{name} = dressed({name}, {rng.choice(FORMS)})"
            if (tables := checking.find(name).given) and rng.random() < 0.5:
                answers[cell] += "\n" + rng.choice(CHANGES).format(table=rng.choice(tables))
    notebook = nbformat.from_dict(simulator.notebook("", answers))
    typed = rng.choice(IDS).format(n=rng.randrange(10**6))
    cell = masters.cells_by_id(notebook)[masters.ID_CELL]
    if rng.random() < 0.3:  # in a cell of their own, just above the first table
        first = next(n for n, c in enumerate(notebook.cells) if "(student_id)" in c.source)
        notebook.cells.insert(first, cell := nbformat.v4.new_code_cell())
    cell.source = f"student_id = {typed}"
    return notebook


def run_all(notebook):
    """What each check says: nothing if it is satisfied, or else its error."""
    names, said = {}, {}
    for cell in notebook.cells:
        role = masters.role(cell)
        if cell.cell_type == "code" and role.get("grade"):
            try:
                said[role["grade_id"]] = run(cell.source, names) and None
            except Exception as error:
                said[role["grade_id"]] = error
        elif cell.cell_type == "code":
            with suppress(Exception):
                run(cell.source, names)
    return said


@pytest.fixture(scope="module")
def grader():
    confined = not engine.confinement_problem()
    with engine.Grader(confined, one_author=not confined) as grader:
        yield grader


@pytest.mark.xdist_group("one verdict")
@pytest.mark.parametrize(
    "chapter",
    [
        pytest.param(chapter, marks=pytest.mark.slow if number % 3 else [])
        for number, chapter in enumerate(masters.chapters())
    ],
)
def test_check_and_the_grader_agree(chapter, grader):
    master, simulator, rng = (
        masters.read_master(chapter),
        Simulator(chapter),
        random.Random(chapter),
    )
    notebooks = [untidy_notebook(simulator, rng) for _ in range(6)]
    for cell in master.cells:  # what is left is all that `check` claims to judge
        cell.source = markers.shown(cell.source) if masters.role(cell).get("grade") else cell.source
    rebuilt = [(n, engine.rebuild(master, notebook)[0]) for n, notebook in enumerate(notebooks)]
    seen = set()
    for outcome in grader.run(master, rebuilt):
        assert not outcome.fault
        for name, error in run_all(notebooks[outcome.key]).items():
            verdict = outcome.verdicts[name]
            assert (verdict.status == "right") == (error is None), (name, error, verdict)
            if type(error) is Mistake:
                assert verdict.cause == error.cause
            seen.add(error is None)
    assert seen == {True, False}
