"""The rows and variables to be analysed, described before any model is fitted."""

import warnings
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fa_teach.analysis.careless import SuspectRows, suspect_rows
from fa_teach.analysis.causes import caused_by, check_gaps, deletion
from fa_teach.analysis.naming import find
from fa_teach.analysis.options import Options
from fa_teach.correlations import Correlations, as_correlations, usable_rows
from fa_teach.language import listed, sentences, tr, tr_later
from fa_teach.roles import Reason, Selection
from fa_teach.validation.arguments import Array, check_choice
from fa_teach.validation.errors import FactorWarning, InputError

FEW_ANSWERS = 4  # with no more, Pearson's r is too low (Rhemtulla and others, 2012)
SKEWED, VERY_SKEWED = 1, 2
CANNOT_REVERSE = tr_later(
    "{names} cannot be reversed, because only the columns that are analysed can."
)
CANNOT_DIRECT = tr_later(
    "{names} cannot be given a direction, because only the columns that are analysed can."
)


@dataclass(frozen=True, repr=False, eq=False)
class Observations:
    """`data`, `items`, `suspects` and `used` are None if the input is a matrix."""

    selection: Selection
    pearson: Correlations
    directions: pd.Series  # −1 for a reversed variable, and otherwise 1
    data: pd.DataFrame | None = None  # every row of the input; a dropped row is blank
    items: pd.DataFrame | None = None  # each variable's distribution
    suspects: SuspectRows | None = None
    used: Array | None = None  # the rows behind `pearson`
    n: int | None = None  # how many. With gaps, they count as fewer in `pearson.n_obs`
    dropped: int = 0  # careless rows
    stated: Collection[Hashable] = ()  # the variables whose direction the user gave
    analysed: Array | None = None  # for each row of `data`, whether it is used
    answered: int = 0  # the rows that are neither blank nor dropped
    rule: str = "fiml"  # how `pearson` dealt with gaps

    @property
    def ratings(self) -> bool:
        return self.selection.scale is not None

    @property
    def cases(self) -> int | None:
        """How many are analysed. Under pairwise deletion, `n` is only the fewest for a pair."""
        return self.n if self.analysed is None else int(self.analysed.sum())

    @property
    def has_gaps(self) -> bool:
        return self.items is not None and bool(self.items["missing"].any())

    @property
    def coarseness(self) -> str | None:
        """Why Pearson correlations of these ratings would mislead, if they would."""
        if self.items is None or not self.ratings:
            return None
        skew = self.items["skew"].abs()
        if (answers := self.items["distinct"].median()) <= FEW_ANSWERS:
            return tr("the typical item has only {answers:.0f} different answers", answers=answers)
        if (two := self.items["distinct"] == 2).mean() >= 0.25:
            count, p = two.sum(), len(two)
            return tr("{count} of the {p} items have only two different answers", count=count, p=p)
        if (skew > SKEWED).mean() >= 0.25 or skew.max() > VERY_SKEWED:
            count, p, largest = (skew > SKEWED).sum(), len(skew), skew.max()
            return tr(
                "the skewness exceeds {skewed} in size for {count} of the {p} items, and "
                "reaches {largest:.1f}",
                skewed=SKEWED,
                count=count,
                p=p,
                largest=largest,
            )
        return None


def describe(selection: Selection, options: Options) -> Observations:
    check_choice(options.careless, ("keep", "drop"), tr("rule for careless rows"))
    X = selection.data
    with collected_warnings():  # a shortage of rows is among the report's own concerns
        C = X if isinstance(X, Correlations) else _correlations(X, selection, options)
        names = [str(name) for name in C.names]
        reversed_ = np.isin(names, _named(names, selection, options.reverse, CANNOT_REVERSE))
        higher = np.isin(names, _named(names, selection, options.higher, CANNOT_DIRECT))
        if both := listed(C.index[reversed_ & higher]):
            raise InputError(
                tr("Both lower and higher are said to be better on {both}. Choose one.", both=both)
            )
        directions = pd.Series(np.where(reversed_, -1, 1), C.index)
        if isinstance(X, Correlations):
            return Observations(selection, C, directions, n=C.n_obs)
        suspects = suspect_rows(X, np.asarray(C), selection.scale is not None)
        dropped = suspects.doubtful & (options.careless == "drop")
        if dropped.any():
            X = X.mask(np.broadcast_to(dropped[:, None], X.shape))
            (rows, p), kept = X.shape, (~dropped).sum()
            with caused_by(
                tr("Without the careless rows, {kept:,} of {rows:,} remain.", kept=kept, rows=rows)
            ):
                C = _correlations(X[~dropped], selection, options)
                if rows > p >= kept:
                    raise InputError(tr("That is too few for {p} variables.", p=p))
        rule = _rule_followed(X, C, options.gaps)
        used = usable_rows(X, rule)[0].to_numpy()
    n = len(used) if rule == "fiml" else C.n_obs
    present = X.notna().to_numpy()
    answered = present.any(axis=1)
    analysed = present.all(axis=1) if rule == "listwise" else answered
    items = pd.DataFrame([_distribution(x[analysed]) for x in X.to_numpy().T], C.index)
    items.insert(1, "missing", answered.sum() - present.sum(axis=0))
    return Observations(
        selection,
        C,
        directions,
        X,
        items,
        suspects,
        used,
        n,
        int(dropped.sum()),
        stated=list(C.index[reversed_ | higher]),
        analysed=analysed,
        answered=int(answered.sum()),
        rule=rule,
    )


def _rule_followed(X: pd.DataFrame, C: Correlations, asked: str) -> str:
    """Rows with gaps are deleted after all if some columns are exactly dependent."""
    if asked == "fiml" and C.problem and C.n_obs == len(X.dropna()) < len(X.dropna(how="all")):
        return "listwise"
    return asked


def _correlations(X: pd.DataFrame, selection: Selection, options: Options) -> Correlations:
    with caused_by(sentences(selection.account([Reason.DECLARED]))):
        check_gaps(X, options.gaps)
        with caused_by(deletion(X, options.gaps)):
            return as_correlations(X, options.gaps)


def _named(
    names: list[str], selection: Selection, given: Collection[str], refusal: str
) -> list[str]:
    asked = find(selection, given)
    if unused := [name for name in asked if name not in names]:
        raise InputError(sentences([tr(refusal, names=listed(unused)), *selection.account()]))
    return asked


def _distribution(column: Array) -> dict[str, float]:
    x = pd.Series(column[~np.isnan(column)])
    low, high = x.min(), x.max()
    return {
        "n": len(x),
        "distinct": x.nunique(),
        "mean": x.mean(),
        "SD": x.std(),
        "skew": x.skew(),
        "kurtosis": x.kurt(),
        "lowest": low,
        "highest": high,
    }


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Gather each distinct `FactorWarning` for the report, in place of printing it."""
    messages: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", FactorWarning)
        yield messages
    messages += dict.fromkeys(str(w.message) for w in caught if w.category is FactorWarning)
    for other in (w for w in caught if w.category is not FactorWarning):
        warnings.warn(other.message, stacklevel=3)
