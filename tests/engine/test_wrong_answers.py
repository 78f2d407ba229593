"""A master is refused if a test cannot fail, and accepted however lenient its tests are."""

import pytest
from engine_mocks import answer, given, marked, notebook
from instructor_tests import FAIR, WEAK, master_of

from autograder.classroom.proof import prove
from autograder.notebooks import masters
from fa_teach.validation.errors import InputError


def in_one_master(cases):
    """Each case is a question whose test cell has the case's name."""
    cells = master_of("", "", "").cells[:1]
    for name, (solution, visible, hidden) in cases.items():
        cells += [answer("x", solution), marked(f"q_{name}", visible, hidden)]
        cells[-2].metadata.nbgrader.grade_id = f"q_{name}_answer"
    return notebook(*cells)


def test_fair_tests_are_accepted(grader):
    master = in_one_master(FAIR)
    prove(grader, master)
    assert len(grader.probe(master).result()) == len(FAIR)


@pytest.mark.parametrize("case", WEAK)
def test_a_weak_test_is_refused_by_name(grader, case):
    with pytest.raises(InputError, match="cell q7") as refusal:
        prove(grader, master_of(*WEAK[case]))
    assert "solution fails" not in str(refusal.value)


def test_points_for_the_type_alone_need_a_test_of_the_value_or_a_tag(grader):
    cells = answer("x", "x = 0.5"), marked("type", "assert isinstance(x, float)")
    prove(grader, notebook(*cells, marked("value", "assert x == 0.5")))
    with pytest.raises(InputError, match=masters.ANY_ANSWER_TAG):
        prove(grader, notebook(*cells))
    cells[1].metadata.tags = [masters.ANY_ANSWER_TAG]
    prove(grader, notebook(*cells))


def test_an_answer_is_followed_through_a_given_cell(grader):
    cells = answer("x", "x = 2"), given("twice", "y = 2 * x")
    prove(grader, notebook(*cells, marked("y", "assert y == 4")))
    with pytest.raises(InputError, match="cell y passes every wrong value of y"):
        prove(grader, notebook(*cells, marked("y", "print(y + 1)")))


def test_a_wrong_answer_that_stalls_one_test_does_not_hide_a_later_weak_one(grader):
    stalls = marked("stalls", "while x + 0 != 2: pass")
    master = notebook(answer("x", "x = 2"), stalls, marked("weak", "print(x + 1)"))
    assert {name: probe.rejects for name, probe in grader.probe(master).result().items()} == {
        "stalls": True,
        "weak": False,
    }
