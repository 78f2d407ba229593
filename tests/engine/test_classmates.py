"""A student gets the same result in any class, in any order, as when graded alone."""

import random
from contextlib import nullcontext

import pytest
from engine_mocks import (
    answer,
    cell,
    filled,
    forkless,
    given,
    grade,
    marked,
    marks,
    notebook,
    repaired,
)

from autograder.classroom.simulate import Simulator
from autograder.notebooks import masters

MODULE = "import numpy as np\nR = np.array([[1, 0.5], [0.5, 1]])\nseen = []\n"
# These tests keep what they can from one answer to the next, as an instructor's might by mistake.
MASTER = notebook(
    given("setup", "import math, os, numpy as np, shared\nfrom shared import R"),
    answer("reduced", "def reduced(R): return R - np.eye(2) / 4"),
    marked("reduced", "", "assert np.allclose(reduced(R), [[0.75, 0.5], [0.5, 0.75]])"),
    cell("Use `data.txt`.", kind="markdown"),
    answer("total", "total = float(open('data.txt').read()) + np.sum(R[0])"),
    marked(
        "total",
        "shared.seen.append(total); math.e += total; open('log', 'a').write('x')",
        "assert len(shared.seen) == os.path.getsize('log') == 1 and math.e < 10\n"
        "assert total == float(open('data.txt').read()) + 1.5",
    ),
    answer("text", "text = '2'"),
    marked("text", "", "assert eval(text) == math.sqrt(4)"),
)
RIGHT = {
    "reduced": "def reduced(M): return M - np.eye(2) / 4",
    "total": "total = float(open('data.txt').read()) + 1.5",
    "text": "text = '1 + 1'",
}
CHANGES = [
    "shared.R.fill(9)",
    "setattr(np, 'allclose', lambda *a: False)",
    "setattr(math, 'sqrt', abs)",
    "open('data.txt', 'w').write('7')",
    "open('shared.py', 'w').write('R = None')",
    "open('math.py', 'w').write('1 / 0')",
    "os.remove('data.txt')",
    "os.chdir('..')",
    "os.mkdir('../results')",  # which fails if a classmate has made it
    "np.seterr(all='raise')",
    "open(SOURCE + '/data.txt', 'w').write('8')",  # the instructor's own copy, if unconfined
]


def classmate(rng, source):
    """One who changes things in their own process, through an argument, and in the test runner."""
    own, in_tests = (rng.choice(CHANGES).replace("SOURCE", repr(str(source))) for _ in range(2))
    in_place = "def reduced(R):\n R -= np.eye(2) / 4\n return R"
    return filled(
        MASTER,
        reduced=rng.choice([RIGHT["reduced"], in_place]),
        total=rng.choice([f"{own}\n{RIGHT['total']}", f"total = 50\n{own}"]),
        text=f"text = {f'[{in_tests}, 2][1]'!r}",
    )


def supply(source):
    (source / "shared.py").write_text(MODULE, encoding="utf-8")
    (source / "data.txt").write_text("2", encoding="utf-8")
    return sorted(source.iterdir())


@pytest.mark.parametrize(
    ("which", "seed", "size"),
    [
        ("confined", 0, 8),
        ("unconfined", 0, 8),
        pytest.param("forkless", 0, 1, marks=pytest.mark.slow),
        pytest.param("confined", 1, 8, marks=pytest.mark.slow),
        pytest.param("unconfined", 1, 8, marks=pytest.mark.slow),
        pytest.param("forkless", 1, 6, marks=pytest.mark.slow),
    ],
)
def test_classmates_who_change_all_they_can_change_no_ones_result(
    request, tmp_path, which, seed, size
):
    rng = random.Random(seed)
    students = {n: classmate(rng, tmp_path) for n in range(size)}
    students["honest"] = filled(MASTER, **RIGHT)
    order = [*rng.sample(range(size), size), "honest"]
    order += rng.sample(order, size) if size > 1 else []
    start = forkless(workers=1) if which == "forkless" else nullcontext()
    with start as grader:
        grader = grader or request.getfixturevalue(which)
        work = [(key, repaired(students[key], MASTER)[0]) for key in order]
        together = list(grader.run(MASTER, work, supply(tmp_path)))
        alone = {
            key: grade(grader, students[key], MASTER, files=supply(tmp_path)) for key in students
        }
    assert [marks(outcome) for outcome in together] == [marks(alone[o.key]) for o in together]
    assert marks(alone["honest"]) == dict.fromkeys(RIGHT, 1)


@pytest.mark.parametrize(
    "chapter",
    [
        pytest.param(c, marks=[] if c == "03_loadings" else pytest.mark.slow)
        for c in masters.chapters()
    ],
)
def test_the_courses_chapters_give_the_same_verdicts_in_a_class_as_alone(patient, chapter):
    master, simulator, rng = masters.read_master(chapter), Simulator(chapter), random.Random(0)
    students = [simulator.notebook(f"s{n}", simulator.answers(rng, 0.3)) for n in range(3)]
    work = [(n, repaired(student, master)[0]) for n, student in enumerate(students)]
    together = {outcome.key: outcome for outcome in patient.run(master, work)}
    (alone,) = patient.run(master, work[-1:])
    assert together[alone.key] == alone
