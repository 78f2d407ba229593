"""How an exercise notebook behaves in Jupyter: as in the grader, an error stops only its own cell.

The error is still among the cell's outputs, which is where nbgrader looks for it. Only the kernel's
reply, which tells *Run All* whether to go on, says that the cell succeeded.

It begins with `fa.notebook.set_up()` in a notebook that has imported `check`, or else with the
first check or personal table. A lesson has none of these, so an error stops it.
"""

import html
import os
import re
import sys
from typing import Any

import pandas as pd

from autograder.answers import given, slips
from autograder.answers.mistakes import Mistake
from autograder.text import markers
from autograder.text.folding import folded
from autograder.text.links import advice
from fa_teach.language import tr, tr_later

_TABLES = pd.DataFrame, pd.Series
_TARGETS = re.compile(r"^[\w, ]+(?==)|^def \w+", re.MULTILINE)  # the cell may not be valid Python
_STUCK = tr_later(
    "If the hints did not help, open this to see the problem worked with other numbers."
)


class Companion:
    """Follows a notebook's cells. Methods named after IPython's events are called on them."""

    def __init__(self, shell: Any) -> None:
        self._shell = shell
        request = getattr(shell, "parent_header", {})  # of the cell that is running already
        self._source = request.get("content", {}).get("code", "")
        self._shown: Mistake | None = None  # in place of this cell's traceback
        self._missing: dict[str, Mistake] = {}  # why a cell did not define each name
        self._as_drawn: set[str] = set()  # the tables that the master did not adapt or rename
        self._set_aside: dict[str, Any] = {}
        self._before: dict[str, Any] = {}  # copies of the tables, as this cell found them
        self._earlier: dict[str, Any] = {}  # what the names that this cell defines held before it
        self._defined_by: dict[str, str] = {}  # the last cell that defined each name with no error
        self._cell = ""  # its id, or its text in an editor that gives no ids

    def pre_run_cell(self, info: Any) -> None:
        self._source, self._shown, self._shell._last_traceback = info.raw_cell, None, None
        names = self._shell.user_ns
        self._cell = getattr(info, "cell_id", None) or self._source
        self._earlier = {name: names.get(name) for name in self._targets()}
        tables = {name: names.get(name) for name in self._as_drawn}
        self._before = {n: t.copy() for n, t in tables.items() if isinstance(t, _TABLES)}
        # nbgrader's own grader runs hidden tests here, and their keys come from the originals.
        if markers.first_line(self._source, markers.Region.HIDDEN_TESTS):
            originals = given.originals(names)
            self._set_aside = {name: names[name] for name in self._as_drawn & names.keys()}
            names.update({name: originals[name] for name in self._as_drawn & originals.keys()})

    def post_run_cell(self, result: Any) -> None:
        names = self._shell.user_ns
        names.update(self._set_aside)
        self._set_aside = {}
        as_drawn = {n for n, t in given.originals(names).items() if t.equals(names.get(n))}
        self._as_drawn |= as_drawn
        self._note_changes(names, as_drawn)
        self._refuse_joined_choices(names)
        error = result and (result.error_before_exec or result.error_in_exec)
        if not error:
            self._defined_by |= dict.fromkeys(self._targets(), self._cell)
        # The stop button still stops everything, and so does an error that left no output.
        if not (isinstance(error, Exception) and getattr(self._shell, "_last_traceback", None)):
            return
        result.error_before_exec = result.error_in_exec = None
        mistake = error if isinstance(error, Mistake) else self._shown
        if not mistake and (mistake := self._diagnose(error)):
            self._show(mistake.cause, html.escape(mistake.cause))
        elif mistake and mistake.reread:
            self._show(*advice(mistake.reread))
        if mistake and mistake.worked:
            self._show(mistake.worked, folded(tr(_STUCK), mistake.worked))
        self._withdraw_old_answers(names, mistake)
        for name in self._targets():
            if mistake and name not in names:
                self._missing[name] = mistake

    def _withdraw_old_answers(self, names: given.Notebook, mistake: Mistake | None) -> None:
        """The cell failed, so no check may judge the placeholder, or what the cell gave before."""
        for name, earlier in self._earlier.items():
            value = names.get(name, ...)
            outdated = value is earlier and self._defined_by.get(name) == self._cell
            if (value is ... or outdated) and _is_asked_for(name):
                names.pop(name, None)
                self._missing[name] = mistake or Mistake(tr(slips.CELL_FAILED))

    def _note_changes(self, names: given.Notebook, as_drawn: set[str]) -> None:
        """Remember that this cell changes a table, until it is run without the line that does."""
        request = getattr(self._shell, "parent_header", {})
        deleted = request.get("metadata", {}).get("deletedCells", [])  # JupyterLab sends these
        changes = {
            (cell, table): change
            for (cell, table), change in names.get(given.CHANGES, {}).items()
            if cell not in deleted and (cell != self._cell or self._repeats(change))
        }
        for table, before in self._before.items():
            if table not in as_drawn and not before.equals(names.get(table)):
                asked = list(filter(_is_asked_for, self._targets()))
                where = (
                    tr("the cell that defines {name}", name=asked[0])
                    if asked
                    else tr("a cell of your own")
                )
                line = given.changing_line(self._source, table)
                changes[self._cell, table] = given.Change(table, where, self._source, line)
        names[given.CHANGES] = changes

    def _repeats(self, change: given.Change) -> bool:
        """A second run may leave the table as it was, only because the first had changed it."""
        return self._source == change.source or bool(
            given.changing_line(self._source, change.table)
        )

    def _refuse_joined_choices(self, names: given.Notebook) -> None:
        """Take back such an answer, or its check would record only a part of what was meant."""
        for name in filter(_is_asked_for, slips.joined_choices(self._source)):
            names.pop(name, None)
            self._missing[name] = Mistake(cause := tr(slips.JOINED_CHOICES))
            self._show(cause, html.escape(cause))

    def _targets(self) -> list[str]:
        return re.findall(r"\w+", " ".join(_TARGETS.findall(self._source)))

    def show_name_error(self, shell: Any, kind: type, error: NameError, *_: Any, **__: Any) -> None:
        """Where a name is missing because an earlier cell failed, repeat why that one did."""
        self._shown = self._missing.get(error.name or "") or self._diagnose(error)
        instead = self._shown and (type(self._shown), self._shown, error.__traceback__)
        shell.showtraceback(instead)

    def _show(self, plain: str, marked_up: str) -> None:
        self._shell.display_pub.publish({"text/plain": plain, "text/markdown": marked_up})

    def _diagnose(self, error: Exception) -> Mistake | None:
        cause = slips.diagnose(type(error).__name__, str(error), self._source)
        return Mistake(cause) if cause else None


def _is_asked_for(name: str) -> bool:
    from autograder.checks import checking  # which brings in sympy

    try:
        return bool(checking.find(name))
    except LookupError:
        return False


def attended_shell() -> Any:
    """The notebook's shell, unless a program runs it: a program forbids asking for input."""
    if "NBGRADER_EXECUTION" in os.environ or not {"ipykernel", "IPython"} <= sys.modules.keys():
        return None
    shell = sys.modules["IPython"].get_ipython()
    request = getattr(shell, "parent_header", {})
    return shell if request.get("content", {}).get("allow_stdin") else None


def join() -> None:
    """Start to follow an exercise notebook, if this process is a Jupyter kernel."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell and hasattr(shell, "kernel") and not hasattr(shell, "fa_companion"):
        shell.fa_companion = companion = Companion(shell)
        shell.events.register("pre_run_cell", companion.pre_run_cell)
        shell.events.register("post_run_cell", companion.post_run_cell)
        shell.set_custom_exc((NameError,), companion.show_name_error)
