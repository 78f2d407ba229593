"""The tables of SPSS's FACTOR command, under its titles and to its three decimals."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

import fa_teach as fa
from fa_teach.analysis.exploring import if_possible
from fa_teach.analysis.findings import ExploratoryFindings
from fa_teach.analysis.ranking import SALIENT
from fa_teach.analysis.report.factors import method_title, sorted_rows
from fa_teach.analysis.report.fit import p_cell
from fa_teach.language import sentences, tr, tr_count, tr_later
from fa_teach.presentation.blocks import Block, Table, letters_in

MOST_CORRELATED = 100  # variables: the matrix of so many already fills about 15 pages
SHORT_NAME = 6  # letters: a longer name is wider than a correlation, so a number heads its column


class Terms(NamedTuple):
    """SPSS titles its tables by what was extracted."""

    noun: str
    matrix: str
    rotated: str
    correlations: str


COMPONENTS = Terms(
    tr_later("component"),
    tr_later("Component matrix"),
    tr_later("Rotated component matrix"),
    tr_later("Component correlation matrix"),
)
FACTORS = Terms(
    tr_later("factor"),
    tr_later("Factor matrix"),
    tr_later("Rotated factor matrix"),
    tr_later("Factor correlation matrix"),
)


def correlations(a: ExploratoryFindings) -> Iterator[Block]:
    R = a.correlations.matrix
    if len(R) > MOST_CORRELATED:
        yield tr(
            "With over {most_correlated} variables, the matrix is too large to print.",
            most_correlated=MOST_CORRELATED,
        )
        return
    if max(letters_in(str(name)) for name in R) > SHORT_NAME:
        numbers = range(1, len(R) + 1)
        labels = [f"{k}. {name}" for k, name in zip(numbers, R, strict=True)]
        R = pd.DataFrame(R.to_numpy(), labels, numbers)
    kind = tr("Polychoric correlations") if a.polychoric else tr("Pearson correlations")
    if a.sample.data is None:
        note = ""
    elif a.sample.n == a.sample.cases:
        note = tr("{kind}; N = {n:,}.", kind=kind, n=a.sample.n)
    else:
        note = tr("{kind}; N = {n:,} or more for each pair.", kind=kind, n=a.sample.n)
    yield Table(
        R.where(np.tri(len(R), dtype=bool)),
        tr("Correlation matrix"),
        note,
        shaded=R.columns,
        exact=R.columns,
    )


def adequacy(a: ExploratoryFindings) -> Iterator[Block]:
    if not a.kmo:
        return
    rows = {tr("Kaiser-Meyer-Olkin measure of sampling adequacy"): f"{a.kmo.overall:.3f}"}
    if test := a.bartlett:
        rows[tr("Bartlett's test of sphericity: approximate chi-square")] = f"{test.statistic:.3f}"
        rows[tr("Bartlett's test of sphericity: df")] = str(test.df)
        rows[tr("Bartlett's test of sphericity: p")] = p_cell(test.p_value)
    yield Table(pd.Series(rows).to_frame(tr("value")), tr("KMO and Bartlett's test"))


def communalities(a: ExploratoryFindings) -> Iterator[Block]:
    if _of_components(a.model):
        start = pd.Series(1.0, a.correlations.index)
    else:
        start = if_possible(fa.smc, a.correlations)
    table = pd.DataFrame({tr("initial"): start, tr("extraction"): a.model.communalities})
    yield tr("A communality is the share of a variable's variance that the factors explain.")
    yield _table(table, tr("Communalities"), _extraction(a.model))


def total_variance(a: ExploratoryFindings) -> Iterator[Block]:
    model, p = a.model, len(a.correlations.names)
    blocks = {
        tr("Initial eigenvalues"): _shares(a.correlations.eigenvalues, p),
        tr("Extraction sums of squared loadings"): _shares(
            _squares(model.rotate(None).loadings), p
        ),
    }
    note = _extraction(model)
    if _is_rotated(model):
        rotated = _shares(_squares(model.structure), p)
        blocks[tr("Rotation sums of squared loadings")] = (
            rotated.iloc[:, :1] if model.oblique else rotated
        )
    if model.oblique:
        caution = tr("Correlated factors share variance, so their rotated sums cannot be added up.")
        note = sentences([note, caution])
    table = pd.concat(blocks, axis=1)
    spanners, headings = (table.columns.get_level_values(level) for level in (0, 1))
    table = table.set_axis(headings, axis=1).rename_axis(tr(_terms(model).noun))
    yield tr(
        "The first block is of all the components of the correlation matrix, and the second "
        "is of the factors that were kept. Any rotation shares their variance out differently."
    )
    yield Table(
        table, tr("Total variance explained"), note, exact=headings, spanners=list(spanners)
    )


def matrices(a: ExploratoryFindings) -> Iterator[Block]:
    model, terms = a.model, _terms(a.model)
    m = model.n_factors
    if _of_components(model):
        extracted = tr_count("{n} component extracted.", "{n} components extracted.", m)
    else:
        extracted = tr_count("{n} factor extracted.", "{n} factors extracted.", m)
    note = sentences([_extraction(model), extracted])
    if not _is_rotated(model):
        yield _loadings(model.loadings, tr(terms.matrix), note)
        return
    unrotated = model.rotate(None).rename([str(k + 1) for k in range(m)])
    yield _loadings(unrotated.loadings, tr(terms.matrix), sentences([tr("Before rotation."), note]))
    order = sorted_rows(model.loadings)
    note = sentences(
        [
            _extraction(model),
            tr(
                "Rotation method: {rotation_description}.",
                rotation_description=model.rotation_description,
            ),
        ]
    )
    if model.oblique:
        yield _loadings(model.loadings.iloc[order], tr("Pattern matrix"), note)
        yield _loadings(model.structure.iloc[order], tr("Structure matrix"), note)
        yield _table(model.phi, tr(terms.correlations), note)
    else:
        yield _loadings(model.loadings.iloc[order], tr(terms.rotated), note)


def _shares(totals: pd.Series, p: int) -> pd.DataFrame:
    total = pd.Series(totals.to_numpy(), range(1, len(totals) + 1))
    share = 100 * total / p
    return pd.DataFrame(
        {tr("total"): total, tr("% of variance"): share, tr("cumulative %"): share.cumsum()}
    )


def _squares(loadings: pd.DataFrame) -> pd.Series:
    return (loadings**2).sum()


def _table(values: pd.DataFrame, title: str, note: str) -> Table:
    return Table(values, title, note, bounded=values.columns, exact=values.columns)


def _loadings(A: pd.DataFrame, title: str, note: str) -> Table:
    return Table(A, title, note, shaded=A.columns, salient=SALIENT, exact=A.columns)


def _of_components(model: fa.FactorModel) -> bool:
    return model.method == "principal_component"


def _is_rotated(model: fa.FactorModel) -> bool:
    return model.rotation is not None and model.n_factors > 1


def _terms(model: fa.FactorModel) -> Terms:
    return COMPONENTS if _of_components(model) else FACTORS


def _extraction(model: fa.FactorModel) -> str:
    return tr("Extraction method: {method}.", method=method_title(model).lower())
