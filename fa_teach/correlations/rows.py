"""Which rows each rule for missing values uses, and what sample size they amount to."""

from typing import Any

import numpy as np
import pandas as pd

from fa_teach.algebra.matrices import off_diagonal
from fa_teach.correlations import faults
from fa_teach.correlations.matrix import Correlations
from fa_teach.language import listed, tr, tr_count
from fa_teach.presentation.display import warn
from fa_teach.validation.advice import option
from fa_teach.validation.arguments import Array, as_table, check_choice
from fa_teach.validation.errors import InputError

RULES = "fiml", "listwise", "pairwise"
MOSTLY = 0.5  # the share of a column's values that must be missing to say that most are

Rows = tuple[pd.DataFrame, int, tuple[str, ...]]


def usable_rows(data: Any, missing: str) -> Rows:
    """The rows that the rule for missing values keeps, the sample size, and a note of both."""
    check_choice(missing, RULES, tr("rule for missing values"))
    if isinstance(data, Correlations):
        raise InputError(
            tr("This needs raw data, with a row for each observation, not correlations.")
        )
    X = as_table(data)
    if X.shape[1] < 2:
        raise InputError(
            tr("Correlations need at least 2 variables, but there are {p}.", p=X.shape[1])
        )
    faults.check_raw(X)
    faults.check_enough_rows(X, len(X))
    with np.errstate(over="ignore"):
        if np.linalg.norm(X.to_numpy()) < 1e140:  # false if any value is missing or infinite
            return X, len(X), ()
    faults.check_finite(X)
    return {"fiml": _every_answer, "listwise": _listwise, "pairwise": _pairwise}[missing](X)


def _every_answer(X: pd.DataFrame) -> Rows:
    """n is the harmonic mean of the pairs' counts, since a correlation's variance goes as 1/n."""
    rows = X.dropna(how="all")
    if not (gaps := int(rows.isna().to_numpy().sum())):
        return _listwise(X)  # which loses no answer
    pairs = _pair_counts(rows)
    faults.check_enough_rows(X, int(pairs.min()))
    n = round(1 / np.mean(1 / pairs))
    if len(sparse := X.columns[rows.isna().mean() > MOSTLY]):
        warn(
            tr(
                "Most values are missing in {sparse}, whose correlations therefore rest on few "
                "rows. Consider leaving such a column out{excluding}.",
                sparse=listed(sparse),
                excluding=faults.excluding(list(sparse)),
            )
        )
    note = tr(
        "Missing values: {gaps} in {count:,} of the {rows:,} rows. Every answer is used, by "
        "maximum likelihood, because deleting rows loses answers and can bias correlations. "
        "Tests count them as n = {n:,} complete rows.",
        gaps=tr_count("{n} gap", "{n:,} gaps", gaps),
        count=rows.isna().any(axis=1).sum(),
        rows=len(rows),
        n=n,
    )
    return rows, n, (note,)


def _listwise(X: pd.DataFrame) -> Rows:
    rows = X.dropna()
    faults.check_enough_rows(X, len(rows))
    note = tr(
        "Missing values: listwise deletion kept {rows:,} of {total:,} rows.",
        rows=len(rows),
        total=len(X),
    )
    if len(rows) < len(X.dropna(how="all")) / 2:
        emptiest = X.isna().sum().idxmax()
        warn(
            tr(
                "{note} The emptiest column is {emptiest}: leave it out{excluding}, or use every "
                "answer with {option}.",
                note=note,
                emptiest=emptiest,
                excluding=faults.excluding([emptiest]),
                option=option("missing", "fiml"),
            )
        )
    return rows, len(rows), (note,)


def _pairwise(X: pd.DataFrame) -> Rows:
    pairs = _pair_counts(X)
    n = int(pairs.min())
    faults.check_enough_rows(X, n)
    note = tr(
        "Missing values: pairwise deletion used {n:,} to {most:,} of {total:,} rows for each pair; "
        "n is the smallest.",
        n=n,
        most=int(pairs.max()),
        total=len(X),
    )
    return X, n, (note,)


def _pair_counts(X: pd.DataFrame) -> Array:
    present = X.notna().to_numpy(dtype=float)
    return off_diagonal(present.T @ present)
