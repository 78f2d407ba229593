"""The methods paragraph of a confirmatory analysis. Every clause is written from what was done."""

from collections.abc import Iterator

import numpy as np

from fa_teach.analysis.findings import ConfirmatoryFindings
from fa_teach.analysis.report import confirmation, groups
from fa_teach.analysis.report.fit import chi_square, in_a_paper
from fa_teach.analysis.report.methods import (
    factor_correlations,
    span,
    the_alphas,
    the_reversals,
    the_sample,
    the_scores,
    the_total,
)
from fa_teach.analysis.report.phrases import in_series, with_aside
from fa_teach.analysis.report.reliability import LEAST_RELIABILITY
from fa_teach.analysis.report.validity import LEAST_AVE, fixed_correlations, pairs_above_root_ave
from fa_teach.confirmatory.verdict import ALPHA
from fa_teach.language import listed, sentences, tr, tr_count, tr_later
from fa_teach.presentation.blocks import Block, Statement, apa
from fa_teach.validity.general import is_bifactor

FOR_GAPS = {
    "fiml": tr_later(
        "Full-information maximum likelihood used every answer of {n:,} cases, assuming "
        "that the gaps were missing at random."
    ),
    "pairwise": tr_later(
        "Each correlation was estimated from all the cases that had both its answers."
    ),
    "impute": tr_later(
        "The polychoric correlations were estimated from all {n:,} cases by multiple "
        "imputation, assuming that the gaps were missing at random."
    ),
    "listwise": tr_later("Listwise deletion of missing values left {n:,} cases."),
}
CORRECTIONS = {
    "mlmv": tr_later("chi-square was corrected in mean and variance"),
    "wlsmv": tr_later("chi-square was corrected in mean and variance"),
    "mlr": tr_later("chi-square was scaled"),
}


def paragraph(a: ConfirmatoryFindings) -> Iterator[Block]:
    sample = the_sample(a, tr("A confirmatory factor analysis"))
    yield Statement(sentences([*sample, *the_confirmation(a), *the_scores(a)]))


def the_confirmation(a: ConfirmatoryFindings) -> Iterator[str]:
    yield from _the_estimator(a)
    yield from _the_fit(a)
    yield from _the_scales(a)
    yield from _the_validity(a)
    yield from _the_groups(a)


def _the_estimator(a: ConfirmatoryFindings) -> Iterator[str]:
    model, method = a.model, a.model.method
    names = listed(model.specification.factors, 30)
    yield tr("The model had {factors} ({names}).", factors=confirmation.factors(model), names=names)
    yield tr("It assumed {relations}.", relations=in_series(confirmation.relations(a)))
    if a.sample.ratings and model.estimator != "wlsmv":
        yield tr("It was fitted by {name}, treating the ratings as continuous.", name=method.name)
    else:
        yield tr("It was fitted by {name}.", name=method.name)
    if model.estimator != "ml" and not a.options.estimator:
        yield tr("That estimator was chosen because {reason}.", reason=method.reason)
    if model.estimator != "ml":
        correction = tr(CORRECTIONS[model.estimator])
        yield tr("Standard errors were robust, and {correction}.", correction=correction)
    if model.missing:
        yield tr(FOR_GAPS[model.missing], n=model.n)


def _the_fit(a: ConfirmatoryFindings) -> Iterator[str]:
    model, test = a.model, a.model.test
    if test.df:
        yield tr(
            "The fit was {fit}; chi-square/df was {chi2_per_df:.2f}.",
            fit=in_a_paper(test),
            chi2_per_df=test.chi2_per_df,
        )
    else:
        yield tr("With 0 degrees of freedom, its fit could not be tested.")
    A, Gamma = model.loadings.to_numpy(), model.second_order.to_numpy()
    yield tr("The standardised loadings had a size {span}.", span=span(abs(A[A != 0])))
    if Gamma.size:
        yield tr("The second-order loadings had a size {span}.", span=span(abs(Gamma[Gamma != 0])))
    yield from factor_correlations(model.phi.to_numpy())


def _the_scales(a: ConfirmatoryFindings) -> Iterator[str]:
    if not a.scales:
        return
    yield from the_reversals(a)
    omegas = span((scale.omega for scale in a.scales.values()), LEAST_RELIABILITY)
    if is_bifactor(a.model):
        omega = tr("an omega total {omegas}", omegas=omegas)
    else:
        omega = tr("a composite reliability (omega) {omegas}", omegas=omegas)
    if a.model.estimator == "wlsmv":
        omega = with_aside(omega, tr("Green and Yang, 2009"))
    yield tr_count(
        "The scale had {alpha} and {omega}.",
        "The scales had {alpha} and {omega}.",
        len(a.scales),
        alpha=the_alphas(a),
        omega=omega,
    )
    yield from the_total(a)


def _the_validity(a: ConfirmatoryFindings) -> Iterator[str]:
    ave, table, htmt, general = a.validity
    if ave is not None:
        yield tr(
            "The average variance extracted (AVE) had a value {span}.", span=span(ave, LEAST_AVE)
        )
    if table is not None and len(table) > 1:
        if failing := pairs_above_root_ave(table):
            yield tr(
                "The Fornell-Larcker criterion was not met for {failing}.",
                failing=listed(failing, 30),
            )
        elif not fixed_correlations(a):
            yield tr("The Fornell-Larcker criterion was met.")
    if htmt is not None and htmt.notna().any(axis=None):
        yield tr(
            "The heterotrait-monotrait ratio (HTMT) was at most {largest}.",
            largest=apa(np.nanmax(htmt)),
        )
    if general:
        yield tr(
            "For the sum of all the items, omega total was {omega_total} and omega "
            "hierarchical was {omega_hierarchical}. The general factor's explained common "
            "variance (ECV) was {ecv}.",
            omega_total=apa(general.omega_total),
            omega_hierarchical=apa(general.omega_hierarchical),
            ecv=apa(general.ecv),
        )


def _the_groups(a: ConfirmatoryFindings) -> Iterator[str]:
    if not (found := a.invariance):
        if a.refusal:
            yield tr(
                "Measurement invariance was not tested: the configural model had no admissible "
                "solution."
            )
        return
    column, sizes = groups.column(a), groups.sizes(found)
    if found.estimator == a.model.estimator:
        yield tr(
            "Measurement invariance was tested across the groups of {column}, {sizes}.",
            column=column,
            sizes=sizes,
        )
    else:
        method = found.method.name
        yield tr(
            "Measurement invariance was tested across the groups of {column}, {sizes}, by "
            "{method}.",
            column=column,
            sizes=sizes,
            method=method,
        )
    metric, scalar, strict = (apa(ALPHA[level], 3) for level in ("metric", "scalar", "strict"))
    yield tr(
        "A level was rejected if the chi-square difference, or a Bonferroni-corrected score "
        "test of one parameter, had p below {metric} (metric), {scalar} (scalar) or {strict} "
        "(strict).",
        metric=metric,
        scalar=scalar,
        strict=strict,
    )
    if found.freed:
        yield tr("These parameters were free to differ: {freed}.", freed=listed(found.freed, 30))
    reached, untestable = found.reached, found.untestable
    if held := [level for level in reached if level not in untestable]:
        levels = listed(_level_that_holds(level, level in found.partial) for level in held)
        yield tr("The data supported {levels} invariance.", levels=levels)
    if assumed := [groups.level_name(level) for level in reached if level in untestable]:
        yield tr(
            "With no degrees of freedom of its own, {levels} invariance could not be tested.",
            levels=listed(assumed),
        )
    level = groups.level_name(found.fails)
    if found.fails == "configural":
        fit = in_a_paper(found.test("configural"))
        yield tr("The configural model fitted poorly: {fit}.", fit=fit)
    elif found.fails in found.table.index:
        row = found.table.loc[found.fails]
        difference = chi_square(row["delta_chi2"], int(row["delta_df"]), row["p_value"])
        change = apa(row["delta_cfi"], 3)
        rejected = tr(
            "The {level} level was rejected, with a difference of {difference} and a change "
            "in CFI of {change}",
            level=level,
            difference=difference,
            change=change,
        )
        if found.biased:
            yield tr(
                "{rejected}; the largest differences were in {biased_items}.",
                rejected=rejected,
                biased_items=listed(found.biased_items, 30),
            )
            yield from groups.could_be_the_others(found)
        else:
            yield tr("{clause}.", clause=rejected)
    elif found.fails:
        yield tr("The {level} model had no admissible solution.", level=level)
    if groups.means_can_be_compared(found):
        reference = found.sizes.index[0]
        yield tr("Factor means were compared with those of {reference}.", reference=reference)


def _level_that_holds(level: str, is_partial: bool) -> str:
    name = groups.level_name(level)
    return tr("partial {level}", level=name) if is_partial else name
