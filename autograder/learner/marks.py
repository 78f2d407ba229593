"""Mark a learner's own notebook: in full, or with the visible checks of a class's release."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from nbformat import NotebookNode

from autograder import engine
from autograder.checks import checking
from autograder.learner.saved_marks import score_in_words
from autograder.notebooks import masters
from autograder.notebooks.cells import defined, grade_id, is_answer, is_edited_locked
from autograder.notebooks.languages import Editions, worded
from autograder.text.markers import shown as as_shown
from fa_teach.language import ENGLISH, current, tr


class Standing(Enum):
    """Where a question stands. The value is its sign."""

    RIGHT = "✓"
    PARTIAL = "◐"
    WRONG = "✗"
    UNANSWERED = "○"
    RECORDED = "◇"  # only a hidden test can judge it, and this copy has none
    WRITTEN = "✎"
    WAITING = "⚑"  # the grader could not judge it


@dataclass(frozen=True)
class QuestionMark:
    question: masters.Question
    standing: Standing
    result: str
    diagnosis: engine.Verdict | None = None

    @property
    def explanation(self) -> str:
        """Kept back until the learner has an answer of their own to compare with it."""
        pending = self.standing in (Standing.UNANSWERED, Standing.WAITING)
        return "" if pending else self.question.explanation


@dataclass(frozen=True)
class ChapterMarks:
    """`questions` is empty if the chapter was not started, or if there is a `problem`."""

    chapter: str
    title: str = ""
    full: bool = True
    earned: float = 0  # points if `full`, and otherwise visible checks
    possible: float = 0
    questions: Sequence[QuestionMark] = ()
    notes: Sequence[str] = ()
    problem: str = ""

    @property
    def summary(self) -> str:
        if self.problem:
            return tr("not marked: {problem}", problem=self.problem)
        if not self.questions:
            return tr("not started")
        bar = progress_bar(self.earned, self.possible, self.full)
        waiting = sum(mark.standing is Standing.WAITING for mark in self.questions)
        return tr("{score} ({n} could not be marked)", score=bar, n=waiting) if waiting else bar


def progress_bar(earned: float, possible: float, full: bool) -> str:
    filled = int(20 * earned / possible) if possible else 0
    return f"{'█' * filled}{'░' * (20 - filled)}  {score_in_words(earned, possible, full)}"


def mark_chapter(
    path: Path, chapter: str, source: Path, grader: engine.Grader, *, full: bool
) -> ChapterMarks:
    """Mark the notebook at `path` against the chapter in `source`, a master if `full`."""
    editions = Editions(masters.read_master(chapter, source), chapter)
    shown = editions.english if current() == ENGLISH else worded(editions.every, current())
    questions, title = masters.questions(shown), masters.chapter_title(shown) or chapter
    points = sum(question.points for question in questions if not question.by_hand)
    try:
        submission = engine.read_notebook(path.read_bytes())
        master = editions.master_for(submission) if current() == ENGLISH else editions.every
        rebuilt, notes = engine.rebuild(master, submission)
    except engine.Unreadable as error:
        return ChapterMarks(chapter, title, full, 0, points, problem=str(error))
    if engine.is_untouched(rebuilt, master):
        return ChapterMarks(chapter, title, full, 0, points)
    tests = master if full else _with_placeholders(master, rebuilt)

    def run(notebook: NotebookNode) -> engine.Outcome:
        files = masters.supporting_files(chapter, source)
        [outcome] = grader.run(tests, [(chapter, notebook)], files=files)
        return outcome

    outcome = run(rebuilt)
    if outcome.fault:
        return ChapterMarks(chapter, title, full, 0, points, problem=outcome.fault)
    unjudged = set() if full else set(_unjudged(run(master)))
    marks = [
        _mark(question, outcome.verdicts.get(question.name), tried, question.name in unjudged, full)
        for question, tried in zip(questions, _tried(questions, master, rebuilt), strict=True)
    ]
    if full:
        score = sum(verdict.points for verdict in outcome.verdicts.values()), points
    else:
        passed = sum(mark.standing is Standing.RIGHT for mark in marks)
        score = passed, len(outcome.verdicts) - len(unjudged)
    return ChapterMarks(chapter, title, full, *score, marks, [*notes, *outcome.notes])


def _with_placeholders(handed_out: NotebookNode, rebuilt: NotebookNode) -> NotebookNode:
    """Name what each empty answer cell should define, which only its solution would have told."""
    named, theirs = copy.deepcopy(handed_out), masters.cells_by_id(rebuilt)
    for name, cell in masters.cells_by_id(named).items():
        if is_answer(cell) and cell.cell_type == "code" and not defined(cell.source):
            cell.source += "".join(f"\n{word} = ..." for word in defined(theirs[name].source))
    return named


def _unjudged(blank: engine.Outcome) -> Iterator[str]:
    """The visible checks that say nothing: those of choices, and those that a blank passes."""
    for name, verdict in blank.verdicts.items():
        if verdict.status == "right" or _is_choice(name):
            yield name


def _is_choice(name: str) -> bool:
    try:
        return checking.find(name).form_only
    except LookupError:  # the instructor's own question
        return False


def _tried(
    questions: Sequence[masters.Question], master: NotebookNode, rebuilt: NotebookNode
) -> Iterator[bool]:
    ours, theirs = masters.cells_by_id(master), masters.cells_by_id(rebuilt)
    for question in questions:
        yield any(
            not engine.is_blank(theirs[name], ours[name])
            or _is_answered_below(ours[name], question.name, rebuilt)
            for name in question.answer_cells
        )


def _is_answered_below(answer: NotebookNode, test: str, rebuilt: NotebookNode) -> bool:
    """Whether a cell between the answer's own and its test gives the answer's name a value."""
    names, order = defined(as_shown(answer.source)), list(map(grade_id, rebuilt.cells))
    between = rebuilt.cells[order.index(grade_id(answer)) + 1 : order.index(test)]
    run = [cell for cell in between if cell.cell_type == "code" and not is_edited_locked(cell)]
    return any(names & defined(cell.source) and not engine.is_blank(cell, answer) for cell in run)


def _mark(
    question: masters.Question,
    verdict: engine.Verdict | None,
    tried: bool,
    unjudged: bool,
    full: bool,
) -> QuestionMark:
    if verdict and verdict.status == "waiting":
        return QuestionMark(question, Standing.WAITING, tr("could not be marked"), verdict)
    if not tried and (unjudged or not verdict or not verdict.points):
        return QuestionMark(question, Standing.UNANSWERED, tr("not answered"))
    if not verdict:
        who = tr("mark this yourself") if full else tr("marked by your instructor")
        return QuestionMark(question, Standing.WRITTEN, who)
    points = tr("{earned:g} of {possible:g}", earned=verdict.points, possible=question.points)
    score = points if question.points else tr("for practice")
    match verdict.status:
        case "right" if unjudged:
            return QuestionMark(
                question, Standing.RECORDED, tr("recorded, and marked when handed in")
            )
        case "right":
            return QuestionMark(question, Standing.RIGHT, score if full else tr("passed its check"))
        case "unanswered":
            return QuestionMark(question, Standing.UNANSWERED, tr("not answered"), verdict)
    standing = Standing.PARTIAL if verdict.points else Standing.WRONG
    return QuestionMark(question, standing, score if full else tr("not right yet"), verdict)
