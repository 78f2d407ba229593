"""Personal numbers: a student's id seeds the tables in their questions."""

from __future__ import annotations

import hashlib
import unicodedata
from numbers import Real
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from autograder.answers.mistakes import Mistake, NotAnswered
from fa_teach.language import tr

if TYPE_CHECKING:  # the instructor's commands read ids, and need not wait for pandas
    import pandas as pd

ID = "student_id"  # the variable, and the grade id of the cell that sets it


def normalise(student_id: object) -> str:
    """The id as text, so that `" S123 "` and `"s123"`, or `123` and `"123"`, are one student."""
    text = "" if student_id is None or student_id is ... else str(student_id)
    return unicodedata.normalize("NFKC", text).strip().casefold()


def require_id(student_id: object) -> str:
    """The normalised id. It must be one that reads the same in the notebook and in the grader."""
    if not (name := normalise(student_id)):
        raise NotAnswered(
            tr(
                "Type your student id between the quotes in the first answer cell. Then choose "
                "Run > Run All Cells."
            )
        )
    parts = student_id if isinstance(student_id, list | tuple) else [student_id]
    if not all(isinstance(part, str | Real) for part in parts):
        raise Mistake(tr('Type your student id between quotes, as in student_id = "s123".'))
    return name


def generator(student_id: object, topic: str) -> np.random.RandomState:
    """Random numbers that depend on the student and the topic, and on nothing else.

    numpy guarantees `RandomState`'s stream for all versions, but not `Generator`'s, and the student
    and the grader must draw the same table.
    """
    name = require_id(student_id)
    digest = hashlib.sha256(f"{topic}:{name}".encode(errors="replace")).digest()
    return np.random.RandomState(np.frombuffer(digest, dtype="<u4"))


def is_clear(values: pd.Series, margin: float) -> bool:
    """Whether the largest value leads the next by `margin`. Draw again until a table's does."""
    second, first = np.sort(values.to_numpy())[-2:]
    return bool(first - second >= margin)


def apart(values: ArrayLike, gap: float) -> bool:
    """Whether no two of the values are within `gap`, so that each slip has its own result."""
    return bool(np.diff(np.sort(np.asarray(values))).min() > gap)


def largest(values: pd.Series, margin: float) -> str:
    """The label of the largest value, as an answer key. A near tie is a fault in the question."""
    if not is_clear(values, margin):
        raise ValueError(f"The question is ambiguous: no value leads by {margin}.")
    return str(values.idxmax())
