"""Find the questions that a run from the top may have marked unfairly, and let them wait.

Nothing here gives a point. It only takes a question from the tests to the instructor.
"""

from autograder.engine import verdicts
from autograder.engine.outcome import Verdict
from autograder.engine.running import NotebookRun
from autograder.notebooks.cells import defined


def retry_failed(run: NotebookRun) -> None:
    """Try failed answers once more, as in a notebook whose cells were run in another order."""
    failed = [
        step_id
        for step_id, verdict in run.verdicts.items()
        if verdict.status in verdicts.FAILED and _may_lie_elsewhere(run, step_id)
    ]
    if not failed:
        return
    run.is_retrying = True
    _run_other_cells(run, failed)
    for step_id in failed:
        first, passed_before = run.verdicts[step_id], step_id in run.passed_visible
        second, _ = run.run_test(step_id)
        if second.points > first.points:
            run.verdicts[step_id] = verdicts.misplaced(run.steps[step_id], first, second)
        elif first.status == "unanswered" or (step_id in run.passed_visible and not passed_before):
            run.verdicts[step_id] = second  # it is a better diagnosis


def notice_typing_beside_blanks(run: NotebookRun) -> None:
    """What stands beside a blank answer cell may be an answer that no test can read."""
    for step_id, verdict in run.verdicts.items():
        if verdict.status == "unanswered" and run.steps[step_id].typed_beside:
            run.verdicts[step_id] = verdicts.typed_beside()


def compare_with_saved_ticks(run: NotebookRun) -> None:
    """A check that passed for the student must pass here too."""
    for step_id, verdict in run.verdicts.items():
        if (
            run.steps[step_id].ticked
            and step_id not in run.passed_visible
            and verdict.status != "waiting"
        ):
            run.verdicts[step_id] = verdicts.unreproduced(verdict)


def _run_other_cells(run: NotebookRun, failed: list[int]) -> None:
    """Run what was left out, then the cells that stopped with an error, for as long as it helps."""
    for step_id, step in run.steps.items():
        if step.kind == "edited" or (step.kind == "scratch" and step_id in run.not_yet_run):
            run.run_cell(step_id, {})
    definitions = {other for step_id in failed for other in _other_definitions(run, step_id)}
    due = [
        step_id for step_id in run.steps if step_id in definitions or _ended_in_error(run, step_id)
    ]
    while due:
        for step_id in due:
            run.run_cell(step_id, {})
        left = [step_id for step_id in due if _ended_in_error(run, step_id)]
        due = left if len(left) < len(due) else []


def _may_lie_elsewhere(run: NotebookRun, step_id: int) -> bool:
    """Whether running the student's cells in another order could change this test's answer."""
    test = run.steps[step_id]
    others = [step for other, step in run.steps.items() if other not in test.depends_on]
    if any(step.kind == "answer" and set(step.defines) & set(test.needs) for step in others):
        return False  # the master gives the same name to another question's answer
    return (
        any(step.kind in ("scratch", "edited") for step in others)
        or step_id in run.met_name_error
        or any(_ended_in_error(run, source) for source in test.depends_on)
        or bool(_other_definitions(run, step_id))
    )


def _other_definitions(run: NotebookRun, step_id: int) -> list[int]:
    """The student's cells, other than the answer cell, that define a name which the test reads."""
    test = run.steps[step_id]
    return [
        other
        for other, step in run.steps.items()
        if step.is_students and other not in test.depends_on
        if defined(step.public).intersection(test.needs)
    ]


def _ended_in_error(run: NotebookRun, step_id: int) -> bool:
    """Whether the student's cell ended with an error, which another order may cure."""
    failure = run.failed_cells.get(step_id)
    return (
        run.steps[step_id].is_students
        and isinstance(failure, Verdict)
        and failure.status != "stopped"
    )
