"""The grader's surroundings never cost a mark silently, and a saved tick never earns one."""

import json
import random
from functools import cache

import pytest
from engine_mocks import (
    FULL,
    MASTER,
    cell,
    feedback,
    grade,
    marks,
    position,
    repaired,
    solved,
    with_scratch,
    without,
)
from nbformat import from_dict

from autograder.classroom import build
from autograder.classroom.simulate import Simulator
from autograder.engine import Wait
from autograder.notebooks import masters
from autograder.notebooks.cells import defined, is_edited_locked, words
from autograder.notebooks.masters import cells_by_id

POOL = "from concurrent.futures import ThreadPoolExecutor\n"


def waits(outcome):
    return {name: v.wait for name, v in outcome.verdicts.items() if v.status == "waiting"}


def tick(student, *names, text="✓ Correct.\n"):
    for name in names:
        output = {"output_type": "stream", "name": "stdout", "text": [text]}
        cells_by_id(student)[name].outputs = [output]
    return student


@pytest.mark.parametrize(
    "habit",
    [
        "import pandas as pd; pd.Series(table).to_excel('t.xlsx')\n"
        "table = pd.read_excel('t.xlsx', index_col=0)[0].to_numpy()",
        "import fa_teach as fa, os\n"
        "fa.analysis.analyze(fa.datasets.path('usarrests'), 1).save('out')\n"
        "table = table * any(name.endswith('.html') for _, _, n in os.walk('out') for name in n)",
    ],
)
def test_a_saved_file_is_really_there(patient, habit):
    assert marks(grade(patient, solved(total=f"{habit}\ntotal = table.sum()"))) == FULL


@pytest.mark.parametrize(
    ("square", "wait"),
    [
        ("import absent\ndef square(x): return absent.square(x)", Wait.PACKAGE),
        ("def square(x):\n import absent\n return x * x", Wait.PACKAGE),
        ("from absent import square", Wait.PACKAGE),
        ("n = int(open('mine.txt').read())\ndef square(x): return x**n", Wait.OUTSIDE),
        ("n = 1\nn = int(input())\npower = n\ndef square(x): return x**power", Wait.OUTSIDE),
        (
            POOL + "def square(x): return ThreadPoolExecutor().submit(pow, x, 2).result()",
            Wait.OUTSIDE,
        ),
    ],
)
def test_an_answer_that_meets_an_obstacle_waits_without_any_tick(confined, square, wait):
    outcome = grade(confined, solved(square=square))
    assert (marks(outcome), waits(outcome)) == (without("square"), {"square": wait})
    assert "Error" in outcome.verdicts["square"].saw


def test_an_obstacle_is_followed_into_the_answers_that_depend_on_it(grader):
    student = with_scratch(solved(total="total = add(table)"), "from absent import add", "setup")
    assert waits(grade(grader, student)) == {"total": Wait.PACKAGE, "half": Wait.PACKAGE}


@pytest.mark.parametrize("colour", ["colour = 'blue'", "colour = red", "1 / 0\ncolour = 'red'"])
def test_an_unused_import_excuses_no_mistake(grader, colour):
    outcome = grade(grader, solved(colour=f"import absent\n{colour}"))
    assert (outcome.verdicts["colour"].status, waits(outcome)) == ("wrong", {})


def test_an_obstacle_tells_the_student_nothing_of_a_hidden_test(confined):
    outcome = grade(confined, solved(square="def square(x): return 4 if x == 2 else open(str(x))"))
    assert waits(outcome) == {"square": Wait.OUTSIDE}
    assert "7919" in outcome.verdicts["square"].detail
    assert "7919" not in feedback(outcome)


@pytest.mark.parametrize("own", ["colour = ...", "colour = 'blue'"])
def test_an_answer_below_its_check_waits_only_if_it_is_better(grader, own):
    better = grade(grader, with_scratch(solved(colour=own), "colour = 'red'", "essay"))
    assert (marks(better), waits(better)) == (without("colour"), {"colour": Wait.MISPLACED})
    assert better.verdicts["colour"].detail.endswith("it earns 1.")
    no_better = grade(grader, with_scratch(solved(colour=own), "colour = 'green'", "essay"))
    assert no_better.verdicts["colour"].status == "wrong"


@pytest.mark.parametrize(
    "answers",
    [
        {"square": "def square(x): return times(x, x)"},
        {"square": "mul = times\ndef square(x): return mul(x, x)"},
    ],
)
def test_a_helper_in_a_later_answer_is_found(grader, answers):
    student = solved(**answers, colour="from operator import mul as times\ncolour = 'red'")
    assert waits(grade(grader, student)) == {"square": Wait.MISPLACED}


@pytest.mark.parametrize("kind", ["code", "markdown"])
def test_words_beside_a_blank_answer_reach_the_instructor(grader, kind):
    student = solved(colour="colour = ...")
    student.cells.insert(position(student, "colour"), cell("red", kind=kind))
    outcome = grade(grader, student)
    assert waits(outcome) == {"colour": Wait.MISPLACED}
    assert outcome.verdicts["colour"].cause.startswith("The answer cell is blank, but")


def test_a_blank_answer_does_not_wait_for_work_on_another_question(grader):
    student = with_scratch(solved(square="def square(x):\n    return ..."), "print(1)", "total")
    with_scratch(student, "import math", "square")
    assert grade(grader, student).verdicts["square"].status == "unanswered"


def test_a_crash_in_the_second_look_costs_nothing(confined):
    student = with_scratch(solved(colour="colour = ..."), "import os; os._exit(0)", "essay")
    outcome = grade(confined, with_scratch(student, "colour = 'red'", "essay"))
    assert (marks(outcome), waits(outcome)) == (without("colour"), {"colour": Wait.MISPLACED})


def test_a_tick_matters_only_where_the_visible_check_fails_here(confined):
    student = solved(half="half = -1", colour="colour = 'blue'", square="while True: pass")
    outcome = grade(confined, tick(student, *FULL))
    assert marks(outcome) == without("half", "colour", "square")
    assert waits(outcome) == {"half": Wait.UNREPRODUCED, "square": Wait.LIMIT}
    assert not waits(grade(confined, tick(solved(half="half = -1"), "half", text="✗ No ✓")))


@pytest.mark.parametrize(
    ("own", "before", "found"),
    [("", "table", "s7"), ("", "essay", "s7"), ("s1", "table", "s7"), ("s1", "essay", "s1")],
)
def test_the_id_is_the_one_that_drew_the_table(grader, own, before, found):
    student = with_scratch(solved(student_id=f'student_id = "{own}"'), "student_id = 's7'", before)
    outcome = grade(grader, student)
    assert (outcome.student_id, marks(outcome)) == (found, FULL)


def test_a_cell_from_an_earlier_edition_is_not_taken_for_an_edit():
    earlier = from_dict(json.loads(json.dumps(MASTER)))
    for name in ("setup", "colour"):
        cells_by_id(earlier)[name].source = "print('as it was')"
    student = build.student_copy(earlier)
    assert repaired(student)[1] == []
    cells_by_id(student)["colour"].source += "\ncolour = 'red'"
    assert sum(map(is_edited_locked, repaired(student)[0].cells)) == 1


# In every chapter, each answer of a right notebook is given one of these treatments.


def _put(student, question, source, offset):
    student.cells.insert(position(student, question.name) + offset, cell(source))


def _wrap(before):
    def treat(student, question, answer, right):
        answer.source = f"{before}\n{right}"

    return treat


def below_the_check(student, question, answer, right):
    _put(student, question, right, 1)


def above_the_answer(student, question, answer, right):
    student.cells.insert(student.cells.index(answer), cell(right))


def at_the_end(student, question, answer, right):
    student.cells.append(cell(right))


def in_the_check(student, question, answer, right):
    check = cells_by_id(student)[question.name]
    check.source = f"{right}\n{check.source}"


def in_a_given_cell(student, question, answer, right):
    cells_by_id(student)["setup"].source += f"\ndef {question.name}_helper(): pass"
    answer.source = f"{question.name}_helper()\n{right}"


def with_a_helper_below(student, question, answer, right):
    answer.source = f"{question.name}_helper()\n{right}"
    _put(student, question, f"def {question.name}_helper(): pass", 1)


def lost_after_its_tick(student, question, answer, right):
    tick(student, question.name)


ORDINARY = [
    _wrap("import absent_package as ap\nap.set_theme()"),
    _wrap("import warnings; warnings.simplefilter('always'); warnings.warn('hm')"),
    _wrap("import os; open('a.tmp', 'w').close(); os.replace('a.tmp', 'a.txt')"),
    _wrap("open('no/such/folder/notes.txt', 'w')"),
    _wrap(POOL + "list(ThreadPoolExecutor().map(abs, [1]))"),
]
AWKWARD = {
    below_the_check: Wait.MISPLACED,
    above_the_answer: Wait.MISPLACED,
    at_the_end: Wait.MISPLACED,
    in_the_check: Wait.MISPLACED,
    in_a_given_cell: Wait.MISPLACED,
    with_a_helper_below: Wait.MISPLACED,
    lost_after_its_tick: Wait.UNREPRODUCED,
}
simulator = cache(Simulator)


def saved(chapter, answers):
    student = from_dict(simulator(chapter).notebook("s2026", answers))
    return student, [question for question in simulator(chapter).questions if not question.by_hand]


@pytest.mark.parametrize("chapter", masters.chapters())
@pytest.mark.parametrize("seed", range(2))
def test_right_work_earns_its_mark_or_waits_with_the_true_cause(patient, chapter, seed):
    rng = random.Random(f"{chapter} {seed}")
    student, questions = saved(chapter, {})
    allowed, awkward_names, lost_names = {}, set(), set()
    for question in questions:
        (name,) = question.answer_cells
        right, treat = simulator(chapter).solved[name], rng.choice([*ORDINARY, *AWKWARD])
        treat(student, question, cells_by_id(student)[name], right)
        wait = AWKWARD.get(treat)
        allowed[question.name] = {(0 if wait else question.points, wait)}
        if question.is_practice:  # it has no points, so a second look that passes it need not wait
            allowed[question.name].add((0, None))
        if words(right) & awkward_names:  # an answer that builds on another may share its fate
            allowed[question.name] |= {(0, any_cause) for any_cause in Wait}
        if words(right) & lost_names or treat is lost_after_its_tick:
            tick(student, question.name)
            lost_names |= defined(right)
        if wait or words(right) & awkward_names:
            awkward_names |= defined(right)
    found = grade(patient, student, masters.read_master(chapter)).verdicts
    assert {
        n: found[n] for n in allowed if (found[n].points, found[n].wait) not in allowed[n]
    } == {}


@pytest.mark.parametrize("chapter", masters.chapters())
def test_ticks_change_no_points_and_tidy_mistakes_do_not_wait(patient, chapter):
    master = masters.read_master(chapter)
    student, questions = saved(chapter, simulator(chapter).answers(random.Random(chapter), 0.3))
    plain = grade(patient, student, master)
    ticked = grade(patient, tick(student, *(question.name for question in questions)), master)
    assert not waits(plain)
    assert marks(ticked) == marks(plain)
    assert sum(marks(plain).values()) < sum(question.points for question in questions)
