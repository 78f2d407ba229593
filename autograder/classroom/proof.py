"""Prove a master before it is used: its solution earns everything, and each test can fail.

Wrong answers are made from the solution's values, or from what its functions return. One rejection
is enough, so a test may accept any sign, order or rotation, a tolerance or a range. A test that
calls `allclose`, `abs` or the like must reject a wrong number. Hidden tests that examine the answer
must be able to fail by themselves, whatever the visible ones do.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from nbformat import NotebookNode, from_dict

from autograder import engine
from autograder.notebooks import masters, supporting
from autograder.notebooks.cells import defined, grade_id, is_answer, is_test, words
from autograder.text import markers
from fa_teach.validation.errors import InputError

# Functions that only return True or False, and so test nothing without `assert`.
_PREDICATES = {"all", "any", "allclose", "isclose", "array_equal", "equals", "isinstance"}


def prove(grader: engine.Grader, master: NotebookNode, files: Sequence[Path] = ()) -> None:
    """Raise `InputError`, naming each cell at fault, unless the master marks fairly."""
    probes = grader.probe(master, files)
    faults = [*_faults_in_text(master), *_faults_in_running(grader, master, files)]
    faults += _faults_with_wrong_answers(master, probes.result())
    if faults:
        title = masters.chapter_title(master)
        opening = f"The master {title!r}" if title else "The master"
        raise InputError("\n- ".join([f"{opening} cannot be used. Nothing was changed.", *faults]))


def _faults_in_text(master: NotebookNode) -> Iterator[str]:
    cells = masters.cells_by_id(master)
    for question in masters.questions(master):
        meant = masters.PRACTICE_TAG in cells[question.name].metadata.get("tags", ())
        if question.points <= 0 and not (question.is_practice and meant):
            yield (
                f"The cell {question.name} is worth {question.points:g} points, so a wrong answer "
                "loses nothing. Give it points, or remove the question. A test cell that is meant "
                f"to have no points needs the tag {masters.PRACTICE_TAG}."
            )
    code = [cell.source for cell in master.cells if cell.cell_type == "code"]
    borrowed = {name for source in code for name in words(source) - defined(source)}
    for cell in filter(is_test, master.cells):
        for written, better in _statements_that_cannot_fail(cell.source, borrowed):
            yield f"In the cell {grade_id(cell)}, `{written}` cannot fail. Write `{better}`."


def _faults_in_running(
    grader: engine.Grader, master: NotebookNode, files: Sequence[Path]
) -> Iterator[str]:
    copies = {"solution": master, "blank": _blank(master)}
    outcomes = {outcome.key: outcome for outcome in grader.run(master, copies.items(), files)}
    yield from filter(None, dict.fromkeys(outcomes[key].fault for key in copies))
    for name, verdict in outcomes["solution"].verdicts.items():
        if verdict.status != "right":
            yield f"Its solution fails {name}: {verdict.detail or verdict.saw or verdict.cause}"
    if any(verdict.status != "right" for verdict in outcomes["solution"].verdicts.values()):
        shares = supporting.shares(master, files)
        for path in sorted(supporting.read_by_solutions(master, files)):
            if not shares[path].is_given:
                yield f"A solution reads {path.name}, which students get only if a prompt names it."
    for name, verdict in outcomes["blank"].verdicts.items():
        if verdict.status in ("right", "partial"):
            yield (
                f"A blank answer earns {verdict.points:g} in the cell {name}. Assert something "
                "about the answer, and keep the solution between BEGIN and END SOLUTION."
            )


def _faults_with_wrong_answers(
    master: NotebookNode, probes: Mapping[str, engine.Probe]
) -> Iterator[str]:
    cells = masters.cells_by_id(master)
    guarded = {name for probe in probes.values() if probe.rejects for name in probe.answers}
    for name, probe in probes.items():
        meant = masters.ANY_ANSWER_TAG in cells[name].metadata.get("tags", ())
        # A cell may give points for the type alone, if another tests the value.
        shares_the_work = probe.checks_type and guarded.intersection(probe.answers)
        if probe.rejects or meant or shares_the_work:
            continue
        if probe.remark:
            yield (
                f"Given an answer that {probe.wrong}, the cell {name} {probe.remark}. "
                "Make it fail with `assert`, or end it with `float(score)`."
            )
        else:
            passes = "hidden tests of the cell {} pass" if probe.hidden else "cell {} passes"
            yield (
                f"The {passes.format(name)} every wrong value of {' or '.join(probe.answers)} "
                "that was tried. Compare the answer with the right one in an `assert`. If any "
                f"answer is meant to pass, give the cell the tag {masters.ANY_ANSWER_TAG}."
            )


def _blank(master: NotebookNode) -> NotebookNode:
    """The copy of a student who typed an id, so that personal questions run, and nothing else."""
    blank = from_dict(master)
    for cell in filter(is_answer, blank.cells):
        if grade_id(cell) != masters.ID_CELL:  # nbgrader empties a cell that has no markers
            cell.source = markers.shown(cell.source) if markers.first_line(cell.source) else ""
    return blank


def _statements_that_cannot_fail(
    source: str, read_elsewhere: set[str]
) -> Iterator[tuple[str, str]]:
    """Each statement that looks like a test and is none, with what was probably meant."""
    try:
        tree = ast.parse(source)
    except SyntaxError:  # an IPython magic, or a slip that running the cell will report
        return
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    read = read_elsewhere | {name.id for name in names if isinstance(name.ctx, ast.Load)}
    for node in ast.walk(tree):
        match node:
            case ast.Expr(value=claim) if _is_condition(claim):
                yield ast.unparse(node), f"assert {ast.unparse(claim)}"
            case ast.Assert(test=ast.Tuple(elts=[_, *_] as parts)):  # a tuple is always true
                yield ast.unparse(node), f"assert {', '.join(map(ast.unparse, parts))}"
            case ast.Assert(test=ast.ListComp(generators=[ast.comprehension(ifs=[])]) as each):
                yield ast.unparse(node), f"assert all({ast.unparse(each)})"
            case ast.Assign(targets=[ast.Name(id=name)], value=claim) if name not in read:
                if _is_condition(claim):
                    yield ast.unparse(node), f"assert {ast.unparse(claim)}"


def _is_condition(node: ast.expr) -> bool:
    match node:
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
        case ast.BoolOp(values=[*_, last]):
            return _is_condition(last)
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)):
            return name in _PREDICATES
    return False
