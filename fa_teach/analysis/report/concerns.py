"""What looks wrong in an analysis, the gravest first."""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

import fa_teach as fa
from fa_teach.analysis.exploring import if_possible
from fa_teach.analysis.findings import ExploratoryFindings, Findings
from fa_teach.analysis.ranking import SALIENT
from fa_teach.analysis.report import fit
from fa_teach.analysis.report.data import suspects
from fa_teach.analysis.report.factors import LEAST_KMO
from fa_teach.analysis.report.phrases import clauses, with_aside
from fa_teach.analysis.report.ranks import obstacles
from fa_teach.analysis.report.reliability import LEAST_RELIABILITY
from fa_teach.analysis.sample import collected_warnings
from fa_teach.analysis.scales import has_general_factor
from fa_teach.correlations.rows import MOSTLY
from fa_teach.language import listed, tr
from fa_teach.presentation.blocks import Alarm
from fa_teach.retention.choice import LARGE_RESIDUAL
from fa_teach.validation.advice import option

CORRELATED = 0.3  # factors that correlate so much share about a tenth of their variance
MANY_GAPS = 0.2  # a share of the rows or values, beyond which much rests on why they are missing


def exploratory_concerns(a: ExploratoryFindings) -> Iterator[Alarm]:
    yield from obstacles(a)
    yield from about_the_exploration(a, about_the_rows(a))


def about_the_exploration(a: ExploratoryFindings, rows: Iterable[Alarm] = ()) -> Iterator[Alarm]:
    yield from map(as_alarm, a.warnings)
    yield from rows
    yield from about_the_size(a)
    yield from _about_the_correlations(a)
    yield from _about_the_factors(a)
    yield from about_the_scales(a)


def as_alarm(message: str) -> Alarm:
    """A message from the library mixes finding and advice, so all of it stays out of a thesis."""
    return Alarm("", message)


def about_the_rows(a: Findings) -> Iterator[Alarm]:
    sample = a.sample
    yield from map(as_alarm, sample.selection.doubts)
    if sample.suspects and sample.suspects.doubtful.any() and not sample.dropped:
        yield Alarm(
            tr("The analysis includes {suspects}.", suspects=suspects(sample)),
            tr(
                "These may be careless answers or copies. To leave them out, add {option} "
                "(chapter 13).",
                option=option("careless", "drop"),
            ),
        )
    yield from _about_the_gaps(a)


def about_the_size(a: Findings) -> Iterator[Alarm]:
    if (n := a.sample.cases) and n < 100:
        yield Alarm(
            tr("With {n} cases, another sample could give quite different loadings.", n=n),
            tr("Bootstrap intervals show how different (chapter 11)."),
        )


def _about_the_gaps(a: Findings) -> Iterator[Alarm]:
    if (items := a.sample.items) is None or not a.sample.n:
        return
    gaps, rows = items["missing"], a.sample.answered
    worst = listed(with_aside(name, f"{k:,}") for name, k in gaps[gaps > 0].nlargest(3).items())
    if a.sample.rule == "listwise" and (lost := 1 - a.sample.n / rows) > MANY_GAPS:
        if a.options.gaps == "listwise":
            advice = tr(
                "Deleting so many can bias the result. To use every answer, run again with "
                "{option}.",
                option=option("missing", "fiml"),
            )
        else:
            advice = tr("They are deleted because a column is an exact combination of others.")
        yield Alarm(
            tr(
                "Missing values cost {lost:.0%} of the rows. Gaps are commonest in {worst}.",
                lost=lost,
                worst=worst,
            ),
            advice,
        )
    elif sparse := list(gaps.index[gaps > MOSTLY * rows]):
        yield Alarm(
            tr(
                "Most values are missing in {sparse}, whose loadings therefore rest on few rows.",
                sparse=listed(sparse),
            ),
            tr("Consider leaving such a column out."),
        )
    elif (share := gaps.mean() / rows) > MANY_GAPS:
        yield Alarm(
            tr(
                "{share:.0%} of the values are missing. Gaps are commonest in {worst}.",
                share=share,
                worst=worst,
            ),
            tr(
                "The result is biased if people left questions out because of what they would "
                "have answered (chapter 17)."
            ),
        )


def _about_the_correlations(a: ExploratoryFindings) -> Iterator[Alarm]:
    if a.choice and a.choice.n_factors == 0:
        yield Alarm(
            tr(
                "There is no factor at all that stands out from chance and has variables of its "
                "own."
            ),
            tr("Do not interpret the loadings below (chapter 10)."),
        )
    if a.sample.coarseness and not a.polychoric:
        yield Alarm(
            tr(
                "Pearson correlations understate the loadings here, and can make a factor out of "
                "skew, because {coarseness}.",
                coarseness=a.sample.coarseness,
            ),
            tr("See chapter 11."),
        )
    if a.bartlett and a.bartlett.p_value > fit.SIGNIFICANT:
        yield Alarm(
            tr("Bartlett's test cannot tell these correlations from zero."), tr("See chapter 10.")
        )
    if (kmo := a.kmo) and round(kmo.overall, 3) < LEAST_KMO:
        yield Alarm(
            tr("KMO is only {overall:.3f}, which is poor.", overall=kmo.overall),
            tr(
                "It is low when the variables correlate weakly or only in pairs, or when the "
                "cases are few for so many variables (chapter 10)."
            ),
        )
    elif kmo and (low := list(kmo.msa.index[kmo.msa.round(3) < 0.5])):
        yield Alarm(
            tr("MSA is below 0.5 for {names}.", names=listed(low)),
            tr(
                "The other variables explain little of such a variable's correlations, as when "
                "it goes with only one of them. Try the analysis without it (chapter 10)."
            ),
        )


def _about_the_factors(a: ExploratoryFindings) -> Iterator[Alarm]:
    model = a.model
    by_design = a.options.rank or has_general_factor(model)
    held_apart = model.n_factors > 1 and not model.oblique and not by_design
    oblique = if_possible(model.rotate, "oblimin") if held_apart else None
    if oblique and (largest := np.abs(np.triu(oblique.phi, 1)).max()) >= CORRELATED:
        yield Alarm(
            tr(
                "The factors were held uncorrelated, but under an oblique rotation two of them "
                "correlate at {largest:.2f} in size.",
                largest=largest,
            ),
            tr(
                "Holding them uncorrelated creates cross-loadings, so run again with {option} "
                "(chapter 09).",
                option=option("rotation", "oblimin"),
            ),
        )
    salient = model.loadings.abs().round(3) >= SALIENT
    if thin := list(salient.columns[salient.sum() < 3]):
        yield Alarm(
            tr(
                "Fewer than three variables load at {salient} or more on {thin}.",
                salient=SALIENT,
                thin=listed(thin),
            ),
            tr(
                "Such a factor is poorly determined: add variables or fit fewer factors (chapters "
                "06 and 10)."
            ),
        )
    if weak := list(model.communalities.index[model.communalities < 0.2]):
        finding = tr("The factors explain under 20% of the variance of {weak}.", weak=listed(weak))
        yield Alarm(finding, tr("See chapter 03."))
    if miss := _the_miss(model):
        yield Alarm(miss.finding, _due_to_components(model) or miss.advice)
    elif a.test:
        yield from fit.concerns(a.test)


def warns_of_misfit(a: ExploratoryFindings) -> bool:
    return bool(_the_miss(a.model) or (a.test and list(fit.concerns(a.test))))


def _the_miss(model: fa.FactorModel) -> Alarm | None:
    if model.rmsr > max(0.08, 1 / np.sqrt(model.correlations.n_obs or np.inf)):
        return Alarm(
            tr("The model typically misses a correlation by {rmsr:.2f}.", rmsr=model.rmsr),
            tr("There may be more factors than it has (chapter 10)."),
        )
    if (misses := np.abs(np.triu(model.residuals, 1))).max() >= LARGE_RESIDUAL:
        pair = model.residuals.index[list(divmod(misses.argmax(), len(misses)))]
        return Alarm(
            tr(
                "The model misses the correlation of {pair} by {largest:.2f}.",
                pair=listed(pair),
                largest=misses.max(),
            ),
            tr("So large a miss can mean a factor too few, or items worded alike (chapter 10)."),
        )
    return None


def _due_to_components(model: fa.FactorModel) -> str:
    """The explanation, if as many common factors do not miss as the components do."""
    if model.method != "principal_component":
        return ""
    with collected_warnings():  # they are about a fit that is not reported
        common = if_possible(
            lambda C: fa.fit(C, model.n_factors, "principal_axis", None), model.correlations
        )
    if not common or _the_miss(common):
        return ""
    return tr(
        "That comes from the method: principal components overstate correlations. With as many "
        "factors, principal axis misses by at most {largest:.2f} (chapter 06).",
        largest=np.abs(np.triu(common.residuals, 1)).max(),
    )


def about_the_scales(a: Findings) -> Iterator[Alarm]:
    alphas = {name: scale.alpha for name, scale in a.scales.items()}
    omegas = {name: scale.omega for name, scale in a.scales.items()}
    low = []
    if which := below(alphas, LEAST_RELIABILITY):
        low.append(
            tr(
                "alpha is below {least_reliability} for {which}",
                least_reliability=LEAST_RELIABILITY,
                which=which,
            )
        )
    if which := below(omegas, LEAST_RELIABILITY):
        low.append(
            tr(
                "omega is below {least_reliability} for {which}",
                least_reliability=LEAST_RELIABILITY,
                which=which,
            )
        )
    if low:
        yield Alarm(
            tr("Reliability is low: {clauses}.", clauses=clauses(low)),
            tr("Much of such a sum is error, so it needs more or better items (chapter 14)."),
        )


def below(values: Mapping[str, float], limit: float) -> str:
    """Such as 'calm (0.612) and rest (0.587)'. Values are judged as they are printed."""
    low = {name: value for name, value in values.items() if round(value, 3) < limit}
    return listed((with_aside(name, f"{value:.3f}") for name, value in low.items()), 30)
