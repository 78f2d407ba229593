"""Lesson 15's split: one random half of the cases to explore, and the other to confirm."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
import pandas as pd

from fa_teach.analysis.causes import caused_by
from fa_teach.analysis.options import Options
from fa_teach.analysis.sample import Observations, describe
from fa_teach.language import tr
from fa_teach.validation.advice import option
from fa_teach.validation.arguments import Array
from fa_teach.validation.errors import InputError

Result = TypeVar("Result")


def random_halves(sample: Observations) -> tuple[Array, Array]:
    """The numbers of each half's rows. The seed is fixed, so a file is always split alike."""
    if sample.analysed is None:
        raise InputError(
            tr("{option} needs raw data, with a row for each case.", option=option("split", True))
        )
    rows, p = pd.Series(np.flatnonzero(sample.analysed)), len(sample.directions)
    n, half = len(rows), len(rows) // 2
    if half <= p:
        raise InputError(
            tr(
                "There are too few cases to split: half of {n:,} is {half:,}, and each half needs "
                "more cases than the {p} variables. Leave {option} out.",
                n=n,
                half=half,
                p=p,
                option=option("split", True),
            )
        )
    first = rows.sample(frac=0.5, random_state=0)
    return np.sort(first), rows.drop(first.index).to_numpy()


def on_half(step: Callable[[Array], Result], half: Array, rest: Array, cause: str) -> Result:
    """A refusal begins with the cause given, unless all the rows would be refused alike."""
    try:
        return step(half)
    except InputError as error:
        if _refusal(step, np.union1d(half, rest)) == str(error):
            raise
        with caused_by(cause):
            raise


def _refusal(step: Callable[[Array], object], rows: Array) -> str | None:
    try:
        step(rows)
    except InputError as error:
        return str(error)
    return None


def half_of(
    sample: Observations, rows: Array, variables: Sequence[Hashable], options: Options
) -> Observations:
    """Those rows and variables. Careless rows and reversals were settled for the whole sample."""
    whole = sample.selection
    data = pd.DataFrame(sample.data).iloc[rows][list(variables)]
    selection = replace(whole, data=data, others=whole.others.iloc[rows])
    half = describe(selection, replace(options, careless="keep", reverse=()))
    return replace(half, directions=sample.directions[list(variables)])
