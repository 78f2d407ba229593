"""`invariance`: does a model measure in the same way in every group?"""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from fa_teach.confirmatory import samples
from fa_teach.confirmatory.choice import Method, choose
from fa_teach.confirmatory.comparison import Invariance
from fa_teach.confirmatory.estimation import Data, as_cells, label
from fa_teach.confirmatory.fitted import Fit
from fa_teach.confirmatory.levels import LEVELS
from fa_teach.confirmatory.multigroup import Groups
from fa_teach.confirmatory.names import Names
from fa_teach.confirmatory.ordinal import Ratings
from fa_teach.confirmatory.refusals import Flaw, ModelError
from fa_teach.confirmatory.syntax import Specification, Written, read
from fa_teach.confirmatory.units import Units
from fa_teach.correlations import Correlations, faults
from fa_teach.language import listed, tr
from fa_teach.presentation.display import warn
from fa_teach.validation.advice import option
from fa_teach.validation.arguments import Array
from fa_teach.validation.errors import InputError

MAX_GROUPS = 50  # a column with more values is probably no grouping, and each adds parameters


def invariance(
    X: Any,
    model: Written,
    groups: Any,
    free: Iterable[str] = (),
    *,
    estimator: str | None = None,
    missing: str | None = None,
    reference: Hashable = None,
) -> Invariance:
    """Fit the same zeros in every group, then also equal loadings, intercepts and variances.

    `groups` is a column's name, or a label for each row. The `reference` group is the first met,
    unless it is named. `estimator` and `missing` are as in `cfa`.

    `free` names parameters that may differ after all: "f =~ a" is a loading, "a ~ 1" an
    intercept, and "a ~~ a" a specific variance. If a level after the first has no possible fit,
    the result ends at the level before, and its `refusal` says why.

    >>> from fa_teach import datasets
    >>> X, school = datasets.load("holzinger1939"), datasets.groups("holzinger1939")
    >>> invariance(X, "verbal =~ paragraph + sentence + word_meaning", school).table["df"].tolist()
    [0, 2, 4, 7]
    """
    if isinstance(X, Correlations):
        raise InputError(tr("Comparing groups needs raw data, with a row for each observation."))
    X = samples.with_names(X)
    spec, labels = read(model, X.columns), _labels(X, groups)
    placed = pd.notna(labels)
    codes, names = _numbered(labels[placed], reference)
    data = samples.checked_table(X.loc[placed, list(spec.variables)])
    method = choose(data, estimator, missing, codes)
    kept = samples.rows_used(data, method)
    notes = samples.note_of_gaps(data, kept, method)
    if not placed.all():
        notes = (
            tr("Only {count:,} of {total:,} rows have a group.", count=placed.sum(), total=len(X)),
            *notes,
        )
    if method.estimator == "wlsmv":
        ratings, merged = samples.common_categories(data[kept], codes[kept])
        together, centre = _of_ratings(spec, ratings, codes[kept], names, method), 0.0
        notes += merged
    else:
        together, centre = _of_measurements(spec, data[kept], codes[kept], names, method)

    by_label = {label(spec, cell): cell for cells in together.tested.values() for cell in cells}
    known = Names(by_label, tr("parameter that the groups share"))
    typed = [free] if isinstance(free, str) else free
    freed = [by_label[str(known.find(t))] for t in typed]
    fits: dict[str, Fit] = {}
    refusal = None
    for level in LEVELS:
        before = list(fits.values())[-1] if len(fits) > 1 else None  # from the metric level on
        try:
            fits[level] = together.fit(level, freed, before)
        except ModelError as error:
            refusal = ModelError(
                error.flaw, tr("At the {level} level: {error}", level=level, error=error)
            )
            if not fits or error.flaw is Flaw.UNIDENTIFIED:
                raise refusal from None
            warn(str(refusal))
            break
    if any(np.diag(at.table).min() < 0 for at in fits["configural"].tables):
        notes += (
            tr("At the configural level a variance is below 0, by no more than chance explains."),
        )
    return Invariance(notes, refusal, together, freed, fits, centre)


def _labels(X: pd.DataFrame, groups: Any) -> Array:
    """Each row's group."""
    if isinstance(groups, Hashable) and not isinstance(groups, tuple):
        if groups not in X.columns:
            raise InputError(
                tr(
                    "There is no column {groups} of groups, only {columns}.",
                    groups=repr(groups),
                    columns=listed(X.columns),
                )
            )
        groups = X[groups]
    if (
        isinstance(groups, pd.Series)
        and groups.index.is_unique
        and X.index.isin(groups.index).all()
    ):
        groups = groups.loc[X.index]
    labels = np.asarray(groups, dtype=object)
    if labels.shape != (len(X),):
        raise InputError(
            tr(
                "Give one group for each of the {total:,} rows, not {size:,}.",
                total=len(X),
                size=labels.size,
            )
        )
    return labels


def _numbered(labels: Array, reference: Hashable) -> tuple[Array, list[str]]:
    """Each row's group as a number, with 0 for the reference, and the groups' names."""
    codes, found = pd.factorize(labels)
    if not 2 <= len(found) <= MAX_GROUPS:
        raise InputError(
            tr(
                "There must be 2 to {max_groups} groups, but there are {found:,}.",
                max_groups=MAX_GROUPS,
                found=len(found),
            )
        )
    names = [_name(group) for group in found]
    first = 0
    if reference is not None:
        first = names.index(str(Names(names, tr("group")).find(_name(reference))))
    order = [first, *(g for g in range(len(names)) if g != first)]
    return np.argsort(order)[codes], [names[g] for g in order]


def _name(group: Hashable) -> str:
    return f"{group:.15g}" if isinstance(group, float) else str(group)


def _of_measurements(
    spec: Specification, X: pd.DataFrame, groups: Array, names: list[str], method: Method
) -> tuple[Groups, Any]:
    """The groups in common standard units, and the raw origin of those units."""
    if method.missing == "pairwise":
        raise InputError(tr("Across groups, only WLSMV can use pairwise correlations."))
    faults.check_enough_rows(X, len(X))
    centre, unit = samples.mean_and_sd(X.to_numpy())
    Z = (X.to_numpy() - centre) / np.where(unit > 0, unit, 1)
    each: dict[str, Data] = {
        name: samples.measurements(Z[groups == g], X.columns, name) for g, name in enumerate(names)
    }
    return Groups(Units(spec, unit), each, method, []), centre


def _of_ratings(
    spec: Specification, codes: Array, groups: Array, names: list[str], method: Method
) -> Groups:
    if any(spec.restrictions.values()):
        raise ModelError(
            Flaw.SYNTAX,
            tr(
                "Across groups, WLSMV cannot fix values other than 0 and each factor's unit. Free "
                "them, or use {option}.",
                option=option("estimator", "mlmv"),
            ),
        )
    variables, one = pd.Index(spec.variables), len(spec.names) - 1
    found = [
        samples.polychorics(codes[groups == g], variables, method, n) for g, n in enumerate(names)
    ]
    counts = found[0].per_item
    thresholds = [(i, one + 1 + t) for i, count in enumerate(counts) for t in range(count)]
    each: dict[str, Data] = {
        name: Ratings(group, as_cells(thresholds)) for name, group in zip(names, found, strict=True)
    }
    return Groups(Units(spec, np.ones(len(counts)), counts.max()), each, method, thresholds)
