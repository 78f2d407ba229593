"""The sections on a confirmatory model's scales: reliability, validity and a general factor."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from fa_teach.analysis.findings import ConfirmatoryFindings
from fa_teach.analysis.report import reliability
from fa_teach.analysis.report.phrases import pair, with_aside
from fa_teach.language import listed, sentences, tr
from fa_teach.presentation.blocks import Block, Table
from fa_teach.validity.general import is_bifactor

LEAST_AVE = 0.5  # Fornell and Larcker (1981)
ALIKE = 0.85  # for a correlation between factors, and for HTMT (Henseler and others, 2015)


def scales(a: ConfirmatoryFindings) -> Iterator[Block]:
    if is_bifactor(a.model):
        heading = tr("omega total")
        note = tr(
            "Omega total is the share of a sum's variance that is due to all the factors. It "
            "is the loading on the general factor that decides whether an item is reversed."
        )
    else:
        heading = tr("omega (CR)")
        note = tr(
            "Omega, or composite reliability (CR), is the share of a sum's variance that is "
            "due to its factor."
        )
    if a.model.estimator == "wlsmv":
        ordinal = tr(
            "It describes the sum of the ratings (Green and Yang, 2009). The usual formula on "
            "the loadings above gives more, because those describe the hidden variables."
        )
        note = sentences([note, ordinal])
    return reliability.tables(a, heading, note)


def evidence(a: ConfirmatoryFindings) -> Iterator[Block]:
    ave, table, htmt, _ = a.validity
    if ave is None or table is None or htmt is None:
        return
    yield tr(
        "AVE, the average variance extracted, is the mean of a factor's squared standardised "
        "loadings. From {least_ave} on, the factor explains most of its items' variance, "
        "which is called convergent validity.",
        least_ave=LEAST_AVE,
    )
    if len(table) == 1:
        yield tr("Here it is {ave:.3f}.", ave=ave.iloc[0])
        return
    failing, fixed = pairs_above_root_ave(table), fixed_correlations(a)
    if fixed and not failing:
        outcome = tr(
            "It is no test where the model fixes the correlation, as for {pairs}.",
            pairs=listed(fixed),
        )
    else:
        outcome = _outcome(failing)
    yield tr(
        "Factors have discriminant validity if they can be told apart. By Fornell and "
        "Larcker's rule, the square root of each factor's AVE should exceed its correlations "
        "with the others. {outcome}",
        outcome=outcome,
    )
    lower = table.where(np.tri(len(table), dtype=bool))
    yield Table(
        pd.concat([ave, lower], axis=1),
        tr("AVE, and the Fornell-Larcker criterion"),
        tr(
            "After the first column, the diagonal has the square roots of AVE. Below it are the "
            "factors' correlations."
        ),
        bounded=["AVE", *table.columns],
        exact=["AVE", *table.columns],
    )
    if htmt.notna().any(axis=None):
        outcome = _outcome(pairs_alike(htmt))
        yield tr(
            "HTMT compares the correlations between two scales' items with those within each. "
            "It estimates the factors' correlation without the model, and should be below "
            "{alike}. {outcome}",
            alike=ALIKE,
            outcome=outcome,
        )
        kind = (
            tr("polychoric correlations")
            if a.model.correlations.polychoric
            else tr("Pearson correlations")
        )
        yield Table(
            htmt.where(np.tri(len(htmt), dtype=bool)).iloc[1:, :-1],
            tr("Heterotrait-monotrait ratios (HTMT)"),
            tr("From the mean sizes of {kind}. An item of both counts for neither.", kind=kind),
            bounded=htmt.columns,
            exact=htmt.columns,
        )
    yield tr(
        "These checks use only the scale's own items. Whether it measures what you say it "
        "does needs evidence from outside it."
    )


def _outcome(failing: list[str]) -> str:
    return (
        tr("That fails for {failing}.", failing=listed(failing))
        if failing
        else tr("That holds for every pair.")
    )


def fixed_correlations(a: ConfirmatoryFindings) -> list[str]:
    """The pairs of factors whose correlation comes from the model, and not from the data."""
    spec, phi = a.model.specification, a.model.phi
    fixed = [{spec.names[i], spec.names[j]} for i, j in spec.fixed]
    pairs = []
    for f, g in combinations(phi, 2):
        covariance_and_variances = {f, g}, {f}, {g}
        if phi.loc[f, g] == 0 or all(cell in fixed for cell in covariance_and_variances):
            pairs.append(pair(f, g))
    return pairs


def pairs_above_root_ave(table: pd.DataFrame) -> list[str]:
    size = table.abs().round(3)
    return [
        with_aside(pair(f, g), f"{table.loc[f, g]:.3f}")
        for f, g in combinations(table, 2)
        if size.loc[f, g] > min(size.loc[f, f], size.loc[g, g])
    ]


def pairs_alike(htmt: pd.DataFrame) -> list[str]:
    return [
        with_aside(pair(f, g), f"{htmt.loc[f, g]:.3f}")
        for f, g in combinations(htmt, 2)
        if round(htmt.loc[f, g], 3) >= ALIKE
    ]


def general(a: ConfirmatoryFindings) -> Iterator[Block]:
    if not (found := a.validity.general):
        return
    name = found.loadings.name
    yield tr(
        "Of the variance of the sum of all the items, omega total = {omega_total:.3f} is due "
        "to all the factors, and omega hierarchical = {omega_hierarchical:.3f} to the general "
        "factor, {name}. Of the variance that the items have in common, {name} explains ECV = "
        "{ecv:.3f}. The nearer the last two are to 1, the better one total score serves.",
        omega_total=found.omega_total,
        omega_hierarchical=found.omega_hierarchical,
        name=name,
        ecv=found.ecv,
    )
    table = found.subscales.set_axis([tr("omega total"), tr("omega hierarchical subscale")], axis=1)
    yield Table(
        table,
        tr("What each subscale adds to the general factor"),
        tr(
            "The second column is the share of the subscale's variance that is left without "
            "{name}.",
            name=name,
        ),
        bounded=table.columns,
    )
    if is_bifactor(a.model):
        yield tr(
            "A bifactor model often fits better than others even when it is wrong. AVE and "
            "HTMT are not given, since they need items that belong to one factor."
        )
