"""Find a question's check by name, and run it for the student or for a hidden test."""

import importlib
import io
import pkgutil
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import partial, wraps
from typing import Any, Literal, TypeVar

from autograder.answers import given as tables
from autograder.answers.mistakes import Mistake, NotAnswered
from autograder.calling import describe_latest_call, latest_call
from autograder.checks import kernel, probes, worked
from autograder.checks.worked import Source
from autograder.compare import (
    Synonyms,
    as_choice,
    as_choices,
    as_received,
    describe,
    require_answer,
)
from autograder.text import sections
from fa_teach.language import listed, sentences, tr, tr_later

Judging = TypeVar("Judging", bound=Callable[..., Any])
Drawn = TypeVar("Drawn")

CHANGED_TABLE = tr_later(
    "Your change to the table caused this: the answer fits your version, but not the "
    "original. Make the cell that changes the table work on a .copy() of it, and then run all "
    "the cells."
)


@dataclass(frozen=True)
class Check:
    """A visible check. `judge(answer, *given)` raises a `Mistake` unless it is satisfied."""

    judge: Callable[..., Any]
    chapter: str
    section: str  # the heading to reread
    form_only: bool  # a choice: only a hidden test knows whether it is right
    given: Sequence[str]  # the personal tables that the question is about
    section_for: Mapping[Any, str] = field(default_factory=dict)  # by option, where it differs
    worked: Source | None = None  # shown to a student who is stuck


CHECKS: dict[str, Check] = {}


class Chapter:
    """Declares the personal tables and the checks of one chapter, such as `Chapter("03")`."""

    def __init__(self, number: str) -> None:
        self.number = number

    def table(self, *names: str) -> Callable[[Callable[[Any], Drawn]], Callable[[Any], Drawn]]:
        """The decorated function draws, from an id, the tables with these names in the notebook."""

        def declare(draw: Callable[[Any], Drawn]) -> Callable[[Any], Drawn]:
            @wraps(draw)
            def draw_and_keep(student_id: Any) -> Drawn:
                kernel.join()
                drawn = draw(student_id)
                each: Any = drawn if len(names) > 1 else [drawn]
                tables.keep(_notebook(), student_id, dict(zip(names, each, strict=True)))
                return drawn

            return draw_and_keep

        return declare

    def question(
        self,
        reread: str,
        form_only: bool = False,
        given: str = "",
        worked: Source | None = None,
    ) -> Callable[[Judging], Judging]:
        """Make the decorated function the check of the question that has its name.

        `given` names the personal tables that the question is about, as in `"pattern, Phi"`.
        `worked` gives the same problem with other numbers: a family's name, or a function.
        """

        def declare(judge: Judging) -> Judging:
            check = Check(judge, self.number, reread, form_only, _names(given), worked=worked)
            self._add(judge.__name__, check)
            return judge

        return declare

    def choice(
        self,
        name: str,
        options: Sequence[str],
        reread: str,
        pick: int | Literal["any"] = 1,
        given: str = "",
        reread_for: Mapping[Any, str] | None = None,
        synonyms: Synonyms | None = None,
    ) -> None:
        """Declare a choice of one option, of `pick` options in order, or of "any" set of them.

        `reread_for` gives a heading for each option or position that `reread` does not cover.
        `synonyms` gives the other names that an option has in the lessons.
        """

        def read(answer: Any) -> str | frozenset[str] | tuple[str, ...]:
            if pick == 1:
                return as_choice(answer, options, synonyms)
            chosen = as_choices(answer, options, synonyms)
            if pick == "any":
                return frozenset(chosen)
            if len(chosen) != pick or isinstance(answer, set | frozenset):
                raise Mistake(
                    tr("Give a list of {pick} choices, in the order asked for.", pick=pick)
                )
            return chosen

        self._add(name, Check(read, self.number, reread, True, _names(given), reread_for or {}))

    def one_of_each(
        self,
        name: str,
        kinds: Mapping[str, Sequence[str]],
        reread: str,
        given: str = "",
        reread_for: Mapping[Any, str] | None = None,
        synonyms: Synonyms | None = None,
    ) -> None:
        """Declare a choice of one option of each kind, such as a factor and an item.

        No two kinds share an option, so they may come in any order. The key has that of `kinds`.
        """

        def read(answer: Any) -> tuple[str, ...]:
            every = [option for kind in kinds.values() for option in kind]
            chosen = as_choices(answer, every, synonyms)
            by_kind = [[option for option in chosen if option in kind] for kind in kinds.values()]
            if any(len(options) != 1 for options in by_kind):
                wanted = listed(tr("one {kind}", kind=tr(kind)) for kind in kinds)
                raise Mistake(tr("Give a list of {wanted}.", wanted=wanted), describe(answer))
            return tuple(option for (option,) in by_kind)

        self._add(name, Check(read, self.number, reread, True, _names(given), reread_for or {}))

    def _add(self, name: str, check: Check) -> None:
        if name in CHECKS and CHECKS[name].chapter != self.number:
            raise ValueError(f"Chapter {CHECKS[name].chapter} already has a question {name!r}.")
        CHECKS[name] = check


def _names(listed: str) -> list[str]:
    return listed.replace(",", " ").split()


def find(name: str) -> Check:
    """The check of that name, importing chapters only until it turns up."""
    questions = importlib.import_module("autograder.questions")  # they import this module
    modules = pkgutil.iter_modules(questions.__path__)
    while name not in CHECKS and (module := next(modules, None)):
        importlib.import_module(f"{questions.__name__}.{module.name}")
    if name not in CHECKS:
        raise LookupError(
            tr("No question is called {name}. Has the check cell been edited?", name=repr(name))
        )
    return CHECKS[name]


def check(name: str, answer: Any, *given: Any) -> None:
    """Try `answer` on the question's practice inputs, or on the `given` personal tables.

    As in the grader, the answer is a copy, and the tables are as they were first given.
    """
    notebook = _notebook()
    kernel.join()
    with _judging(name, hidden=False) as question:
        tables.require_current(notebook, question.given)
        answer = require_answer(as_received(answer))
        try:
            question.judge(answer, *tables.untouched(notebook, question.given, given))
        except Mistake as mistake:
            if not mistake.listed:
                originals = tables.untouched(notebook, question.given, given)
                _look_closer(mistake, question, answer, originals)
            if given and question.given:
                _blame_changes(mistake, question, answer, tables.as_left(notebook, question.given))
            if kernel.attended_shell() and not isinstance(mistake, NotAnswered):
                mistake.worked = _way_out(name, notebook, answer, given)
            raise
    if question.form_only:
        note = tables.note_changes(notebook, question.given)
        print(
            tr(
                "◇ Recorded. This check reads only the form of your answer, so trying each "
                "option\n  tells you nothing. It is marked when your saved notebook is graded."
            )
            + (note and f"\n  {note}")
        )
    else:
        print(tr("✓ Correct."))
    if cells := tables.name_changing_cells(notebook, question.given):
        print(cells)


def retest(name: str, answer: Any, *given: Any) -> Any:
    """In a hidden test: run the check on other inputs, revealing none of them.

    Returns what the check returns, which for a form-only check is the answer in a standard form.
    """
    with _judging(name, hidden=True) as question, redirect_stdout(io.StringIO()):
        try:
            return question.judge(require_answer(as_received(answer)), *given)
        except Mistake as mistake:
            if callable(answer):  # or the student would be puzzled: their check said "Correct"
                hidden_only = tr("It fails on inputs other than the practice ones.")
                mistake.cause = sentences([hidden_only, mistake.cause])
            raise


def expect_choice(name: str, answer: Any, key: Any, why_not: Mapping[Any, str]) -> None:
    """In a hidden test: require the choice `key`, which is an option, or a set or list of them.

    `why_not` diagnoses a wrong answer. Its keys are the options that may be chosen or left out in
    error or, for a list, the positions (from 0) that may be filled wrongly.
    """
    if errors := _errors(retest(name, answer), key):
        lines = (sentences([what, tr(why_not.get(error, ""))]) for error, what in errors.items())
        question = find(name)
        headings = (question.section_for.get(error, question.section) for error in errors)
        raise Mistake("\n".join(lines), reread=sections.name(headings, question.chapter))


def _errors(chosen: Any, key: Any) -> dict[Any, str]:
    """What is wrong with each option or position that differs from the key."""
    if isinstance(chosen, frozenset):
        return {
            option: tr('You wrongly chose "{option}".', option=option)
            if option in chosen
            else tr('You missed "{option}".', option=option)
            for option in sorted(chosen ^ set(key))
        }
    if isinstance(chosen, tuple):
        pairs = enumerate(zip(chosen, key, strict=True))
        return {
            n: tr("Choice {position} of {count} is wrong.", position=n + 1, count=len(key))
            for n, (a, b) in pairs
            if a != b
        }
    return {} if chosen == key else {chosen: tr('You wrongly chose "{option}".', option=chosen)}


def _notebook() -> tables.Notebook:
    """The global names of the code that called our caller."""
    return sys._getframe(2).f_globals


def _passes(question: Check, answer: Any, *given: Any) -> bool:
    """Try something out, and leave the record of the student's own call as it was."""
    shown_call = list(latest_call)
    try:
        question.judge(answer, *given)
    except Exception:  # what we try may make no sense to the check
        return False
    finally:
        latest_call[:] = shown_call
    return True


def _look_closer(mistake: Mistake, question: Check, answer: Any, given: Sequence[Any]) -> None:
    """Add what other inputs reveal. It depends on the answer, so it is no part of the cause."""
    if not latest_call:
        found = [probes.of_numbers(answer, given, partial(_passes, question))]
    else:
        misuse = probes.of_function(answer, lambda other: _passes(question, other, *given))
        found = ["" if question.given else mistake.expected, misuse]
    mistake.saw = "\n".join(filter(None, [mistake.saw, *found]))


def _blame_changes(mistake: Mistake, question: Check, answer: Any, names: tables.Notebook) -> None:
    """Mention any change to the tables. It is the cause if the answer fits the changed ones."""
    if note := tables.note_changes(names, question.given):
        cells = tables.name_changing_cells(names, question.given)
        mistake.saw = "\n".join(filter(None, [note, cells, mistake.saw]))
        with suppress(Exception):  # a changed table may make no sense to the check
            question.judge(answer, *(names[name] for name in question.given))
            mistake.cause = tr(CHANGED_TABLE)


def _way_out(name: str, notebook: tables.Notebook, answer: Any, given: Sequence[Any]) -> str:
    """The question's worked problem, if this wrong answer is not the first."""
    question = find(name)

    def passes(result: Any) -> bool:
        return _passes(question, result, *tables.untouched(notebook, question.given, given))

    if question.form_only or not question.worked or not worked.is_stuck(notebook, name, answer):
        return ""
    return worked.other_than(question.worked, passes)


@contextmanager
def _judging(name: str, hidden: bool) -> Iterator[Check]:
    """Add the section to reread to any mistake, and keep stderr empty: nbgrader scores it 0."""
    question = find(name)
    latest_call.clear()
    try:
        with warnings.catch_warnings(action="ignore"), redirect_stderr(io.StringIO()):
            yield question
    except Mistake as mistake:
        if not isinstance(mistake, NotAnswered):
            mistake.reread = sections.name([question.section], question.chapter)
            if mistake.saw:
                mistake.saw = "\n".join([*describe_latest_call(), mistake.saw])
        if hidden:
            mistake.saw = ""
        raise mistake from None
