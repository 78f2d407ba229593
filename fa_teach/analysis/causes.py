"""A refusal names the first cause, such as rows that were deleted, and not only its symptom."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd

from fa_teach.algebra.matrices import ZERO
from fa_teach.correlations import Correlations
from fa_teach.language import listed, sentences, tr, tr_count
from fa_teach.validation.advice import option
from fa_teach.validation.errors import InputError

LEAST_ROWS = 3  # for a correlation: two points always lie on a line


@contextmanager
def caused_by(step: str) -> Iterator[None]:
    """A refusal within this begins with the step that led to it, if one is given."""
    try:
        yield
    except InputError as error:
        if step:
            error.args = (sentences([step, str(error)]),)
        raise


def check_gaps(X: pd.DataFrame, rule: str) -> None:
    """Refuse gaps that leave a correlation no rows, or a matrix too few."""
    present = X.notna().to_numpy()
    complete, answered = present.all(axis=1).sum(), present.any(axis=1).sum()
    if complete > X.shape[1] or complete == answered:
        return
    together = present.T.astype(np.float32) @ present.astype(np.float32)
    if empty := list(X.columns[np.diag(together) < LEAST_ROWS]):
        raise InputError(
            tr(
                "There are fewer than {least_rows} values in {empty}, so no correlation can be "
                "found. Leave out such a column, as in {option}.",
                least_rows=LEAST_ROWS,
                empty=listed(empty),
                option=option("exclude", empty),
            )
        )
    if len(apart := np.argwhere(together < LEAST_ROWS)):
        pair = list(X.columns[apart[0]])
        raise InputError(
            tr(
                "Fewer than {least_rows} rows answer both {pair}, so their correlation is "
                "unknown. Leave one of them out, as in {option}.",
                least_rows=LEAST_ROWS,
                pair=listed(pair),
                option=option("exclude", pair[1:]),
            )
        )
    if rule == "listwise" and answered > X.shape[1]:
        p = X.shape[1]
        raise InputError(
            tr(
                "{deletion} That is too few rows for {p} variables. To use every answer, run "
                "again with {option}.",
                deletion=deletion(X, rule),
                p=p,
                option=option("missing", "fiml"),
            )
        )


def check_pairwise(C: Correlations) -> None:
    """Refuse correlations that contradict each other, because each pair has rows of its own."""
    if C.problem and C.eigenvalues.min() < -ZERO:
        raise InputError(
            tr(
                "Pairwise deletion took each correlation from different rows, and no data could "
                "have them all: the matrix is not positive definite. To estimate them together, "
                "run again with {option}.",
                option=option("missing", "fiml"),
            )
        )


def deletion(X: pd.DataFrame, rule: str) -> str:
    """What deleting the rows with gaps has done, if anything."""
    gaps = X.isna()
    if rule != "listwise" or not gaps.any(axis=None):
        return ""
    kept = int((~gaps.any(axis=1)).sum())
    return tr_count(
        "Listwise deletion of missing values leaves {n} row of {total:,}.",
        "Listwise deletion of missing values leaves {n:,} rows of {total:,}.",
        kept,
        total=len(X),
    )
