"""What looks wrong in a confirmatory analysis, the gravest first."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from fa_teach.analysis.findings import ConfirmatoryFindings
from fa_teach.analysis.ranking import SALIENT
from fa_teach.analysis.report import fit
from fa_teach.analysis.report.concerns import (
    about_the_rows,
    about_the_scales,
    about_the_size,
    as_alarm,
    below,
)
from fa_teach.analysis.report.groups import could_be_the_others, level_name, means_can_be_compared
from fa_teach.analysis.report.validity import ALIKE, LEAST_AVE, pairs_above_root_ave, pairs_alike
from fa_teach.confirmatory.choice import choose
from fa_teach.language import listed, sentences, tr, tr_count
from fa_teach.presentation.blocks import Alarm
from fa_teach.validation.advice import option

FEW_VALUES = 3  # with no more, a correlation falls by a tenth or more (Bollen and Barb, 1981)


def confirmatory_concerns(a: ConfirmatoryFindings) -> Iterator[Alarm]:
    return about_the_confirmation(a, about_the_rows(a))


def about_the_confirmation(a: ConfirmatoryFindings, rows: Iterable[Alarm] = ()) -> Iterator[Alarm]:
    if a.model.correlations.problem:
        yield as_alarm(a.model.correlations.problem)
    yield from _about_the_estimator(a)
    yield from _about_the_fit(a)
    yield from _about_the_groups(a)
    yield from rows
    yield from about_the_size(a)
    yield from _about_the_estimates(a)
    yield from about_the_scales(a)
    yield from _about_validity(a)


def _about_the_estimator(a: ConfirmatoryFindings) -> Iterator[Alarm]:
    X, items, model = a.sample.data, a.sample.items, a.model
    if X is None or items is None or model.estimator == "wlsmv":
        return
    suited = model.method
    if a.options.estimator is not None:
        suited = choose(X[list(model.loadings.index)].dropna(how="all"), None, a.options.missing)
    if suited.estimator == "wlsmv" or model.estimator == "ml" != suited.estimator:
        asked, better = model.method.name, suited.name
        yield as_alarm(
            tr(
                "You asked for {asked}, which can mislead here, because {reason}. Leave {option} "
                "out to get {better} (chapter 17).",
                asked=asked,
                reason=suited.reason,
                option=option("estimator"),
                better=better,
            )
        )
    elif few := list(items.index[items["distinct"] <= FEW_VALUES]):
        yield Alarm(
            tr(
                "There are at most {few_values} different values in {few}. Such a variable is "
                "fitted here as a measurement, so its loading is too low.",
                few_values=FEW_VALUES,
                few=listed(few),
            ),
            tr("See chapter 17."),
        )
    if model.missing == "pairwise":
        yield Alarm(
            tr("The test and the standard errors ignore the extra error of pairwise correlations.")
        )


def _about_the_fit(a: ConfirmatoryFindings) -> Iterator[Alarm]:
    if a.model.test.df:
        yield from fit.concerns(a.model.test)
    else:
        yield Alarm(
            tr("The model has 0 degrees of freedom. It fits any data, so it confirms nothing.")
        )


def _about_the_groups(a: ConfirmatoryFindings) -> Iterator[Alarm]:
    if a.refusal:
        yield Alarm(tr("The comparison of the groups is incomplete."), str(a.refusal))
    if not (found := a.invariance):
        return
    if found.fails in found.table.index:
        level = level_name(found.fails)
        finding = [tr("The {level} level of invariance does not hold.", level=level)]
        if found.biased:
            finding.append(
                tr("It fails most for {biased_items}.", biased_items=listed(found.biased_items))
            )
            finding += could_be_the_others(found)
        if means_can_be_compared(found):
            cost = tr(
                "The factors' means can still be compared, but the sums differ in reliability "
                "(chapter 16)."
            )
        else:
            cost = tr("Do not compare the groups' scores or means (chapter 16).")
        yield Alarm(sentences(finding), cost)
    if small := list(found.sizes.index[found.sizes < 100]):
        yield Alarm(
            tr_count(
                "With under 100 cases in group {names}, real differences can go unnoticed.",
                "With under 100 cases in groups {names}, real differences can go unnoticed.",
                len(small),
                names=listed(small),
            )
        )


def _about_the_estimates(a: ConfirmatoryFindings) -> Iterator[Alarm]:
    phi, A = a.model.phi, a.model.loadings
    for j, k in np.argwhere(abs(np.triu(phi, 1)) >= ALIKE):
        first, second, r = phi.index[j], phi.index[k], phi.iat[j, k]
        yield Alarm(
            tr("{first} and {second} correlate at {r:.2f}.", first=first, second=second, r=r),
            tr("They may be one factor, so compare a model that merges them (chapter 15)."),
        )
    size = pd.concat([A.abs().max(axis=1), a.model.second_order.abs().max(axis=1)]).round(3)
    if weak := below(size[size > 0].to_dict(), SALIENT):
        yield Alarm(
            tr(
                "There is no standardised loading of {salient} or more for {weak}.",
                salient=SALIENT,
                weak=weak,
            )
        )
    directions = a.sample.directions
    if directions.min() < 0 and (against := A.mul(directions, axis=0).sum(axis=1) < 0).any():
        names = listed(against.index[against])
        yield as_alarm(tr("The loadings of {names} go against your directions.", names=names))


def _about_validity(a: ConfirmatoryFindings) -> Iterator[Alarm]:
    ave, table, htmt, _ = a.validity
    if ave is None or table is None or htmt is None:
        return
    if low := below(ave.to_dict(), LEAST_AVE):
        yield Alarm(
            tr("AVE is below {least_ave} for {low}.", least_ave=LEAST_AVE, low=low),
            tr("Such a factor explains less than half of the variance of its items (chapter 18)."),
        )
    if pairs := pairs_above_root_ave(table):
        yield Alarm(
            tr(
                "The correlation is above the square root of a factor's AVE for {pairs}.",
                pairs=listed(pairs),
            ),
            tr("Those factors share more with each other than with their own items (chapter 18)."),
        )
    if pairs := pairs_alike(htmt):
        yield Alarm(
            tr("HTMT is {alike} or more for {pairs}.", alike=ALIKE, pairs=listed(pairs)),
            tr("Those scales may measure the same thing (chapter 18)."),
        )
