"""The demo and the benchmarks rely on simulated answers being as right as they claim."""

import nbformat
import pytest

from autograder import engine
from autograder.classroom.simulate import Simulator
from autograder.notebooks import masters


@pytest.fixture(scope="module")
def grader():
    with engine.Grader(confined=False, one_author=True) as grader:
        yield grader


@pytest.mark.slow
@pytest.mark.parametrize("chapter", masters.chapters())
def test_each_right_answer_earns_its_mark_in_place_of_the_solution(grader, chapter):
    master, simulator, work = masters.read_master(chapter), Simulator(chapter), []
    for question in simulator.questions:
        right = [one for one in simulator.attempts.get(question.name, []) if one.right]
        for cell in question.answer_cells:
            for attempt in right:
                source = simulator.source(cell, attempt)
                saved = simulator.notebook("s1", simulator.solved | {cell: source})
                rebuilt, _ = engine.rebuild(master, nbformat.from_dict(saved))
                work.append(((question.name, source), rebuilt))
    statuses = {run.key: run.verdicts[run.key[0]].status for run in grader.run(master, work)}
    assert len(statuses) >= 5
    assert [key for key, status in statuses.items() if status != "right"] == []
