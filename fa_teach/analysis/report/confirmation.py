"""The sections on a confirmatory model."""

from collections.abc import Iterable, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from fa_teach.analysis.findings import ConfirmatoryFindings
from fa_teach.analysis.ranking import SALIENT
from fa_teach.analysis.report.diagrams import path_diagrams
from fa_teach.analysis.report.factors import factor_correlations
from fa_teach.analysis.report.fit import p_cell
from fa_teach.analysis.report.phrases import count_of_factors, in_series, labelled, pair, signed
from fa_teach.confirmatory import ConfirmatoryModel
from fa_teach.confirmatory.syntax import Cell, Specification
from fa_teach.language import listed, sentences, tr, tr_count, tr_later
from fa_teach.presentation.blocks import Block, Points, Table
from fa_teach.validation.advice import option
from fa_teach.validity.general import is_bifactor

NOTABLE_INDEX = 10  # a fall in chi-square that chance gives to about one parameter in 600
ROBUST = tr_later(
    "The estimates are those of maximum likelihood. The standard errors, the test and the fit "
    "indices are corrected, so that they do not assume normal answers."
)
EXPLANATIONS = {
    "mlmv": ROBUST,
    "mlr": ROBUST,
    "wlsmv": tr_later(
        "Each rating is taken to be a hidden normal variable, cut at thresholds. The "
        "loadings, the correlations and the residuals below describe those hidden variables."
    ),
}


def factors(model: ConfirmatoryModel) -> str:
    """Such as '3 factors and 1 second-order factor'."""
    first, second = model.second_order.shape
    counts = [count_of_factors(first)]
    if second:
        counts.append(tr_count("{n} second-order factor", "{n} second-order factors", second))
    return listed(counts)


def the_model(a: ConfirmatoryFindings) -> Iterator[Block]:
    model, spec = a.model, a.model.specification
    zeros = tr("Every loading that is not listed here is fixed at zero.")
    if a.options.split:
        signs = tr(
            "Each factor points as it did in the first half, and (-) marks a variable that loads "
            "negatively."
        )
    elif spec.reversed:
        signs = tr(
            "Each factor points the way of most of its variables, after your reversals, and "
            "(-) marks one that loads negatively."
        )
    else:
        signs = tr(
            "Each factor points the way of most of its variables, and (-) marks one that "
            "loads negatively."
        )
    yield sentences([zeros, signs])
    members: dict[str, list[str]] = {factor: [] for factor in spec.factors}
    for i, j in (*spec.loadings, *spec.second_order):
        loading = model.estimates.loc[spec.label((i, j)), "standardised"]
        members[str(spec.names[j])].append(signed(spec.names[i], loading))
    yield Points([labelled(factor, listed(names, 100)) for factor, names in members.items()])
    yield tr("The model has {relations}.", relations=in_series(relations(a)))
    if model.second_order.shape == (3, 1) and len(spec.second_order) == 3 and not spec.restrictions:
        yield tr(
            "A second-order factor over three factors fits exactly as well as letting those "
            "three correlate, so the fit is no evidence for it (chapter 18)."
        )
    yield from path_diagrams(model)


def relations(a: ConfirmatoryFindings) -> Iterator[str]:
    """Which factors, and which errors, are free to correlate, and what else is fixed."""
    spec, p = a.model.specification, len(a.model.loadings)
    lower = {i for i, _ in spec.second_order}
    top = [j for j in range(p, p + len(spec.factors)) if j not in lower]
    if lower:
        yield tr("a second-order structure")
    elif is_bifactor(a.model):
        yield tr("a bifactor structure")
    if len(top) > 1:
        free = [
            cell in spec.covariances and cell not in spec.fixed for cell in combinations(top, 2)
        ]
        if all(free):
            yield (
                tr("freely correlated factors at the top")
                if lower
                else tr("freely correlated factors")
            )
        elif any(i in top for i, _ in spec.covariances):
            yield tr("some of its factor correlations fixed")
        else:
            yield tr("uncorrelated factors at the top") if lower else tr("uncorrelated factors")
    if pairs := [_pair(spec, cell) for cell in spec.covariances if lower & set(cell)]:
        yield tr("correlated disturbances for {pairs}", pairs=listed(pairs, 30))
    pairs = [_pair(spec, cell) for cell in spec.covariances if cell[0] < p]
    yield (
        tr("correlated errors for {pairs}", pairs=listed(pairs, 30))
        if pairs
        else tr("uncorrelated errors")
    )
    fixed = [
        tr("{parameter} at {value:g}", parameter=spec.label(cell), value=value)
        for cell, value in spec.restrictions.items()
    ]
    if fixed:
        yield tr("further fixed values ({fixed})", fixed=listed(fixed, 30))


def _pair(spec: Specification, cell: Cell) -> str:
    return pair(spec.names[cell[0]], spec.names[cell[1]])


def the_estimator(a: ConfirmatoryFindings) -> Iterator[Block]:
    model = a.model
    yield str(model.method)
    if explanation := EXPLANATIONS.get(model.estimator):
        yield tr(explanation)
    if a.sample.ratings and model.estimator != "wlsmv":
        if a.sample.coarseness:
            yield tr(
                "The ratings are treated as continuous, which makes their loadings somewhat "
                "too low."
            )
        else:
            yield tr("The ratings are treated as continuous.")
    if model.missing == "fiml":
        yield tr(
            "Deleting the rows with gaps would lose answers, and could bias the estimates. "
            "FIML is right so long as people did not leave a question out because of what "
            "they would have answered to it."
        )
    if a.sample.data is not None and not a.options.estimator:
        yield tr(
            "To match another program's result, choose with {option}.", option=option("estimator")
        )


def estimates(a: ConfirmatoryFindings) -> Iterator[Block]:
    model, spec = a.model, a.model.specification
    hidden = model.estimator == "wlsmv"
    whose = tr("the hidden variable behind a rating") if hidden else tr("the variable")
    units = (
        tr("that hidden variable's standard deviations")
        if hidden
        else tr("the variable's own units")
    )
    yield tr(
        "A standardised loading is the change in {whose}, in standard deviations, for one "
        "standard deviation of the factor. The raw estimate is in {units}. SE is the standard "
        "error of the column before it, and p tests whether the raw estimate is zero.",
        whose=whose,
        units=units,
    )
    yield _loadings(a, spec.loadings, model.communalities, tr("Loadings"))
    if spec.second_order:
        disturbances = [f"{name} ~~ {name}" for name in model.phi]
        explained = 1 - model.estimates.loc[disturbances, "standardised"].set_axis(model.phi.index)
        yield _loadings(a, spec.second_order, explained, tr("Second-order loadings"))
    if len(model.phi) > 1 and np.triu(model.phi, 1).any():
        yield factor_correlations(model.phi)
    if spec.covariances:
        yield Table(
            _estimated(a, spec.covariances).set_axis([_pair(spec, c) for c in spec.covariances]),
            tr("Estimated covariances"),
            tr("A standardised covariance is a correlation."),
            bounded=[tr("standardised"), tr("its SE")],
        )


def _loadings(
    a: ConfirmatoryFindings, paths: Iterable[Cell], explained: pd.Series, title: str
) -> Table:
    spec, cells = a.model.specification, sorted(paths, key=lambda cell: cell[1])
    names, causes = ([spec.names[cell[k]] for cell in cells] for k in (0, 1))
    table = _estimated(a, cells).set_axis(names)
    table.insert(0, tr("factor"), causes)
    unit_variance = [spec.names[j] for i, j in spec.units if i == j and spec.names[j] in causes]
    notes = []
    if any(cell in spec.fixed for cell in cells):
        notes.append(tr("A raw loading with no SE is fixed, and gives its factor a unit."))
    if unit_variance:
        notes.append(
            tr(
                "A fixed variance gives the unit of {unit_variance}.",
                unit_variance=listed(unit_variance, 30),
            )
        )
    return Table(
        table.assign(**{tr("communality"): explained[names].to_numpy()}),
        title,
        sentences(notes),
        shaded=[tr("standardised")],
        salient=SALIENT,
        bounded=[tr("communality"), tr("its SE")],
    )


def _estimated(a: ConfirmatoryFindings, cells: Iterable[Cell]) -> pd.DataFrame:
    found = a.model.estimates.loc[[a.model.specification.label(cell) for cell in cells]]
    table = found.assign(p_value=found["p_value"].map(p_cell)).drop(columns="z")
    return table.set_axis([tr("raw"), tr("SE"), "p", tr("standardised"), tr("its SE")], axis=1)


def notable_indices(a: ConfirmatoryFindings) -> pd.DataFrame:
    unsupported = [f"{g} =~ {x}" for g in a.model.second_order for x in a.model.loadings.index]
    indices = a.model.modification_indices.drop(unsupported, errors="ignore")
    return indices[indices["fall_in_chi2"] >= NOTABLE_INDEX]


def modifications(a: ConfirmatoryFindings) -> Iterator[Block]:
    notable = notable_indices(a).head(8)
    if notable.empty:
        yield tr(
            "Freeing any one parameter would lower chi-square by less than {notable_index}.",
            notable_index=NOTABLE_INDEX,
        )
        return
    yield tr(
        "A modification index estimates how far chi-square would fall if you added one line "
        "to the model. 'f =~ x' adds a loading of x on f, and 'x ~~ y' lets two errors or "
        "factors correlate. Add a line only if it makes sense, and one at a time. A model changed "
        "in this way has been fitted to these data's accidents too, so say so, and confirm it on "
        "new data."
    )
    table = notable.set_axis([tr("fall in chi-square"), tr("expected standardised change")], axis=1)
    note = tr(
        "'f =~ x' is a loading of x on f, and 'x ~~ y' a correlation between two errors or two "
        "factors. The expected change is rough, and can exceed 1."
    )
    yield Table(table, tr("The largest modification indices"), note)
