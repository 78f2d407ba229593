"""Keep each personal table as it was given, whatever the student then does to their copy."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

from autograder.answers import personal
from autograder.answers.mistakes import Mistake
from fa_teach.language import sentences, tr

if TYPE_CHECKING:  # the grader's own process reads only the cells, and need not wait for pandas
    import pandas as pd

    Table: TypeAlias = pd.DataFrame | pd.Series

Notebook = dict[str, Any]  # its global names

MAX_LINE = 300  # characters that are searched, so that no line takes long
_KEPT = "_given_tables"  # among the notebook's own names, so that they are forgotten together
CHANGES = "_table_changes"  # in a notebook, those that the kernel has seen its cells make
FETCH = "_fetch_from_student"  # the grader's names hold a function that gets the student's own


@dataclass(frozen=True)
class Original:
    student_id: str
    table: Table


@dataclass(frozen=True)
class Change:
    """What a cell did to a table, and will do again when the notebook is run from the top."""

    table: str
    where: str  # the cell, in words
    source: str
    line: str = ""  # the one that does it, if that is known

    def __str__(self) -> str:
        first = self.source.strip().partition("\n")[0][:MAX_LINE]
        where = tr(self.where)
        if self.line:
            what = tr(
                "The table {table} is changed in {where}, by the line `{line}`.",
                table=self.table,
                where=where,
                line=self.line,
            )
        else:
            what = tr(
                "The table {table} is changed in {where}, which starts `{line}`.",
                table=self.table,
                where=where,
                line=first,
            )
        advice = tr(
            "Marking runs every cell from the top, so later answers get the changed table. Use "
            "{table}.copy() there.",
            table=self.table,
        )
        return sentences([what, advice])


def keep(notebook: Notebook, student_id: object, tables: Mapping[str, Table]) -> None:
    """Remember these tables by name, if they were drawn for the notebook's own id."""
    if (owner := personal.normalise(student_id)) == personal.normalise(notebook.get(personal.ID)):
        kept = {name: Original(owner, table.copy()) for name, table in tables.items()}
        notebook[_KEPT] = notebook.get(_KEPT, {}) | kept


def originals(notebook: Notebook) -> dict[str, Table]:
    """Copies of the tables as they were given."""
    return {name: kept.table.copy() for name, kept in notebook.get(_KEPT, {}).items()}


def require_current(notebook: Notebook, names: Sequence[str]) -> None:
    """The grader draws the tables from the id, so they must belong to the id as it is now."""
    if names and personal.ID in notebook:
        owner, kept = personal.require_id(notebook[personal.ID]), notebook.get(_KEPT, {})
        if any(kept[name].student_id != owner for name in names if name in kept):
            raise Mistake(
                tr(
                    "Your student id has changed since your table was drawn, and the table "
                    "depends on it. Choose Run > Run All Cells, and answer from the new table."
                )
            )


def untouched(notebook: Notebook, names: Sequence[str], passed: Sequence[Any]) -> Sequence[Any]:
    """The originals of the tables that a check cell passes, unless the master made its own."""
    kept = notebook.get(_KEPT, {})
    drawn = names and all(name in kept for name in names)
    return [kept[name].table.copy() for name in names] if passed and drawn else passed


def as_left(notebook: Notebook, names: Sequence[str]) -> Notebook:
    """The notebook's names, with these tables as the student has left them."""
    return notebook | notebook[FETCH](list(names)) if FETCH in notebook else notebook


def note_changes(notebook: Notebook, names: Sequence[str]) -> str:
    """A sentence about those of the tables that have been altered or replaced, if any have."""
    kept = notebook.get(_KEPT, {})
    changed = ", ".join(n for n in names if n in kept and not kept[n].table.equals(notebook.get(n)))
    return changed and tr(
        "You have changed {changed}. Answers are marked against the original.", changed=changed
    )


def name_changing_cells(notebook: Notebook, names: Sequence[str]) -> str:
    """A line for each cell that has changed one of these tables, even if it was drawn again."""
    changes = (change for change in notebook.get(CHANGES, {}).values() if change.table in names)
    return "\n".join(map(str, changes))


def changing_line(source: str, name: str, *, replacing: bool = True) -> str:
    """The first line that looks as if it alters the table, or, if `replacing`, reuses its name.

    >>> changing_line("h2 = survey.sum()\\nsurvey['h2'] = h2  # keep it", "survey")
    "survey['h2'] = h2"
    """
    forms = [
        rf"{name}(?:\.\w+|\[\])+ *[-+*/]*=(?!=)",  # into a part of it
        rf"{name} *[-+*/]+=",
        rf"{name}\.(?:insert|pop|update)\(",
        rf"del {name}\[",
    ]
    if replacing:
        forms.append(rf"{name} *=(?!=)(?! *{name}\.copy\(\)$)(?!.*,$)")
    in_function = "def " in source  # where the name may be an argument's
    for line in source.split("\n"):
        code = line[:MAX_LINE].partition("#")[0].rstrip()
        start = code if in_function else code.lstrip()
        in_place = start.startswith(f"{name}.") and "inplace=True" in code.replace(" ", "")
        if in_place or (name in code and re.match("|".join(forms), _empty_brackets(start))):
            return code.lstrip()
    return ""


def _empty_brackets(code: str) -> str:
    """The code without what is inside square brackets, so `a[b[0]] = 1` becomes `a[] = 1`."""
    kept, depth = [], 0
    for sign in code:
        depth -= sign == "]"
        if depth == 0:
            kept.append(sign)
        depth += sign == "["
    return "".join(kept)
