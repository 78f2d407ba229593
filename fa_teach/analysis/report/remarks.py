"""Smaller points: each limit that the report states and a table misses, short of a concern."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from fa_teach.analysis.findings import ConfirmatoryFindings, ExploratoryFindings, Findings
from fa_teach.analysis.report import fit
from fa_teach.analysis.report.concerns import warns_of_misfit
from fa_teach.analysis.report.confirmation import NOTABLE_INDEX, notable_indices
from fa_teach.analysis.report.factors import LARGE_RESIDUAL
from fa_teach.analysis.report.phrases import pair
from fa_teach.analysis.report.reliability import LEAST_RELIABILITY, item_faults
from fa_teach.analysis.sample import SKEWED, Observations
from fa_teach.analysis.scales import correlations_of_parts
from fa_teach.diagnostics import LikelihoodTest
from fa_teach.language import listed, tr, tr_count

OPPOSED = -0.15  # two sums that correlate so far below zero lower the alpha of their total clearly


def exploratory_remarks(a: ExploratoryFindings) -> Iterator[str]:
    if doubtful := item_faults(a):
        yield tr(
            "Worth reconsidering, for the reasons given below: {doubtful}.",
            doubtful=listed(doubtful),
        )
    if a.test:
        yield from _the_indices(a.test)
    if not warns_of_misfit(a):
        yield from _the_residuals(a.model.residuals)
    yield from _the_total(a)
    yield from _the_skew(a.sample)


def confirmatory_remarks(a: ConfirmatoryFindings) -> Iterator[str]:
    if a.model.test.df:
        yield from _the_indices(a.model.test)
        if len(lines := notable_indices(a).index):
            yield tr(
                "The modification index is {notable_index} or more for {lines}.",
                notable_index=NOTABLE_INDEX,
                lines=listed(lines, 3),
            )
        if not list(fit.concerns(a.model.test)):
            yield from _the_residuals(a.model.residuals)
    yield from _the_total(a)
    yield from _the_skew(a.sample)


def _the_indices(test: LikelihoodTest) -> Iterator[str]:
    grades = fit.grades(test)
    if middling := [name for name, grade in grades.items() if grade is fit.Grade.ACCEPTABLE]:
        yield tr("The fit is acceptable, but not good, by {middling}.", middling=listed(middling))


def _the_residuals(residuals: pd.DataFrame) -> Iterator[str]:
    sizes = np.abs(np.triu(residuals, 1))
    if large := int((sizes > LARGE_RESIDUAL).sum()):
        some = tr_count("{n} correlation", "{n:,} correlations", large)
        yield tr(
            "The model misses {some} by over {large_residual}, and at most by {largest:.3f}. Some "
            "such misses are usual.",
            some=some,
            large_residual=LARGE_RESIDUAL,
            largest=sizes.max(),
        )


def _the_total(a: Findings) -> Iterator[str]:
    if not a.overall or round(a.overall.alpha, 3) >= LEAST_RELIABILITY:
        return
    R = correlations_of_parts(a.sample, a.overall, a.scales)
    if opposed := [pair(f, g) for f, g in combinations(R, 2) if R.loc[f, g] <= OPPOSED]:
        yield tr(
            "Alpha is only {alpha:.3f} for all the items together, partly because scales that "
            "correlate negatively cancel in a total ({pairs}).",
            alpha=a.overall.alpha,
            pairs=listed(opposed, 3),
        )
    else:
        yield tr(
            "Alpha is only {alpha:.3f} for all the items together, so use no total.",
            alpha=a.overall.alpha,
        )


def _the_skew(sample: Observations) -> Iterator[str]:
    if sample.items is not None and (skewed := sample.items["skew"].abs() > SKEWED).any():
        yield tr(
            "The skew is beyond {skewed} in size for {names}.",
            skewed=SKEWED,
            names=listed(skewed.index[skewed]),
        )
