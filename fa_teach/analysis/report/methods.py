"""The paragraph for a thesis. Every clause is written from what was done."""

from collections.abc import Hashable, Iterable, Iterator
from importlib.metadata import version

import numpy as np

import fa_teach as fa
from fa_teach.analysis.findings import ExploratoryFindings, Findings
from fa_teach.analysis.report.data import variables
from fa_teach.analysis.report.factors import LEAST_KMO, method_title
from fa_teach.analysis.report.fit import chi_square, in_a_paper
from fa_teach.analysis.report.phrases import (
    clauses,
    count_of_cases,
    count_of_factors,
    decimals_for,
    with_aside,
)
from fa_teach.analysis.report.ranks import SCORING, the_ranking
from fa_teach.analysis.report.reliability import LEAST_RELIABILITY
from fa_teach.language import listed, sentences, tr, tr_count, tr_later
from fa_teach.presentation.blocks import Block, Statement, apa
from fa_teach.roles import Reason

ADVICE = tr_later("Add where the cases came from, and what each factor means. See chapter 13.")


def exploratory(a: ExploratoryFindings) -> Iterator[Block]:
    parts = [
        *the_sample(a, tr("An exploratory factor analysis")),
        *the_exploration(a),
        *the_scores(a),
        *the_ranking(a),
    ]
    yield Statement(sentences(parts))


def the_exploration(a: ExploratoryFindings) -> Iterator[str]:
    yield from _the_gaps(a)
    yield from _the_correlations(a)
    yield _the_number(a)
    yield from _the_solution(a)
    yield from _the_scales(a)


def the_sample(a: Findings, analysis: str) -> Iterator[str]:
    sample, n = a.sample, a.sample.n
    what, software = variables(sample), f"fa-teach {version('fa-teach')}"
    if sample.data is None or sample.items is None:
        if n:
            what = with_aside(what, f"N = {n:,}")
        yield tr(
            "{analysis} of the correlations of {what} was run in {software}.",
            analysis=analysis,
            what=what,
            software=software,
        )
        return
    rows = len(sample.data)
    yield tr(
        "{analysis} of {what} was run in {software}, on data from {rows:,} cases.",
        analysis=analysis,
        what=what,
        software=software,
        rows=rows,
    )
    if codes := sample.selection.names(Reason.DECLARED, Reason.OFF_SCALE):
        yield tr(
            "Values that were not valid answers ({codes}) were treated as missing.",
            codes=listed(codes, 5),
        )
    if sample.dropped:
        cases = count_of_cases(sample.dropped)
        yield tr(
            "We removed {cases} for giving the same answer throughout or duplicating another case.",
            cases=cases,
        )
    if blank := rows - sample.dropped - sample.answered:
        cases = count_of_cases(blank)
        yield tr("We left out {cases} with no answers.", cases=cases)
    if sample.has_gaps:
        share = sample.items["missing"].sum() / (sample.answered * len(sample.items))
        if share >= 0.001:
            yield tr("Of the values, {share:.1%} were missing.", share=share)
        else:
            yield tr("Of the values, under 0.1% were missing.")


def listwise_deletion(a: Findings) -> Iterator[str]:
    if a.sample.has_gaps and a.sample.rule == "listwise":
        yield tr("Listwise deletion of missing values left {n:,} cases.", n=a.sample.n)


def _the_gaps(a: ExploratoryFindings) -> Iterator[str]:
    if not a.sample.has_gaps:
        return
    n, effective = a.sample.n, a.sample.pearson.n_obs
    if a.sample.rule == "listwise":
        yield from listwise_deletion(a)
    elif a.sample.rule == "pairwise":
        yield tr(
            "Missing values were deleted pairwise, leaving at least {n:,} cases for each pair.", n=n
        )
    else:
        algorithm = tr("a stochastic EM algorithm") if a.polychoric else tr("the EM algorithm")
        yield tr(
            "Assuming that the gaps were missing at random, the correlations were estimated "
            "from every answer of {n:,} cases by {algorithm}. Tests used an effective sample "
            "size of {effective:,}.",
            n=n,
            algorithm=algorithm,
            effective=effective,
        )


def _the_correlations(a: ExploratoryFindings) -> Iterator[str]:
    if a.polychoric:
        done = tr("smoothed and factored") if a.smoothed else tr("factored")
        if reason := a.sample.coarseness:
            yield tr(
                "Polychoric correlations were {done}, because {reason}.", done=done, reason=reason
            )
        else:
            yield tr("Polychoric correlations were {done}.", done=done)
    elif a.sample.data is not None:
        yield tr("Pearson correlations were factored.")
    if a.kmo:
        kmo = apa(a.kmo.overall, decimals_for([a.kmo.overall], LEAST_KMO))
        if a.polychoric:
            found = tr(
                "For the Pearson correlations, the Kaiser-Meyer-Olkin measure was {kmo}", kmo=kmo
            )
        else:
            found = tr("The Kaiser-Meyer-Olkin measure was {kmo}", kmo=kmo)
        if test := a.bartlett:
            result = chi_square(test.statistic, test.df, test.p_value)
            yield tr(
                "{found}, and Bartlett's test of sphericity gave {result}.",
                found=found,
                result=result,
            )
        else:
            yield tr("{clause}.", clause=found)
    else:
        yield tr("The matrix was singular, so the Kaiser-Meyer-Olkin measure does not exist.")


def _the_number(a: ExploratoryFindings) -> str:
    m, kaiser = a.model.n_factors, fa.kaiser_rule(a.sample.pearson)
    rules = {
        tr("Velicer's MAP test"): a.map.n_factors,
        tr("the rule of eigenvalues above 1"): kaiser,
    }
    if a.choice and a.parallel:
        details = ["Achim, 2017"]
        if a.choice.n_by_residual:
            details.append(tr("continued while a large residual remained"))
        if a.choice.n_factors < (detected := a.choice.n_detected):
            details.append(
                tr(
                    "reduced from {detected} until every factor had enough variables",
                    detected=detected,
                )
            )
        own = with_aside(tr("the next-eigenvalue sufficiency test"), clauses(details))
        rules = {own: a.choice.n_factors, tr("parallel analysis"): a.parallel.n_factors, **rules}
    backers = {k: [rule for rule in rules if rules[rule] == k] for k in rules.values()}
    evidence = clauses(
        tr("{rules} suggested {k}", rules=listed(names), k=k) for k, names in backers.items()
    )
    factors = count_of_factors(m)
    if a.options.factors == "kaiser" and m == kaiser:
        return tr(
            "We retained {factors}, one for each eigenvalue above 1: {evidence}.",
            factors=factors,
            evidence=evidence,
        )
    return tr("We retained {factors}: {evidence}.", factors=factors, evidence=evidence)


def _the_solution(a: ExploratoryFindings) -> Iterator[str]:
    model, method = a.model, method_title(a.model).lower()
    if model.rotation and model.n_factors > 1:
        rotation = model.rotation_description
        yield tr(
            "The method of extraction was {method}, followed by {rotation}.",
            method=method,
            rotation=rotation,
        )
    else:
        yield tr("The method of extraction was {method}, without rotation.", method=method)
    share, rmsr = model.communalities.mean(), apa(model.rmsr, 3)
    yield tr(
        "The solution accounted for {share:.1%} of the total variance, with communalities "
        "{span} and a root mean square residual of {rmsr}.",
        share=share,
        span=span(model.communalities),
        rmsr=rmsr,
    )
    if a.options.names:
        yield tr_count(
            "We named the factor {names}.",
            "We named the factors {names}.",
            model.n_factors,
            names=in_full(model.phi.index),
        )
    if model.oblique:
        yield from factor_correlations(model.phi.to_numpy())
    if test := a.test:
        yield tr("The fit was {fit}.", fit=in_a_paper(test))
    if model.heywood:
        yield tr(
            "The specific variance of {heywood} was at its bound (a Heywood case).",
            heywood=listed(model.heywood),
        )
    if not model.converged:
        yield tr("The iteration did not converge.")


def factor_correlations(Phi: np.ndarray) -> Iterator[str]:
    if (pairs := Phi[np.triu_indices(len(Phi), 1)]).any():
        yield tr_count(
            "The factors had a correlation {span}.",
            "The factors had correlations {span}.",
            len(pairs),
            span=span(pairs),
        )


def _the_scales(a: Findings) -> Iterator[str]:
    if a.scales:
        yield from the_reversals(a)
        found = the_alphas(a)
        omegas = {name: s.omega for name, s in a.scales.items() if not np.isnan(s.omega)}
        if omegas:
            values = span(omegas.values(), LEAST_RELIABILITY)
            if len(omegas) < len(a.scales):
                values = with_aside(values, tr("for {names} only", names=in_full(omegas)))
            found = tr("{alphas} and a McDonald's omega {span}", alphas=found, span=values)
        yield tr_count(
            "The resulting scale had {found}.",
            "The resulting scales had {found}.",
            len(a.scales),
            found=found,
        )
        yield from the_total(a)


def the_alphas(a: Findings) -> str:
    alphas = span((scale.alpha for scale in a.scales.values()), LEAST_RELIABILITY)
    if a.sample.ratings:
        return tr("a Cronbach's alpha {span}", span=alphas)
    return tr("a standardised Cronbach's alpha {span}", span=alphas)


def the_reversals(a: Findings) -> Iterator[str]:
    """An item can be reversed in one sum and not in another, as when it loads on two factors."""
    sums = dict(a.scales)
    if a.overall:
        sums[tr("the total")] = a.overall
    always, sometimes = [], dict[str, list[Hashable]]()
    for item in a.sample.directions.index:
        homes = [name for name, scale in sums.items() if item in scale.items.index]
        turned = [name for name in homes if sums[name].items.loc[item, "reversed"]]
        if turned and turned == homes:
            always.append(item)
        elif turned:
            sometimes.setdefault(in_full(turned), []).append(item)
    if always:
        yield tr("For the sums, we reversed {names}.", names=in_full(always))
    for where, items in sometimes.items():
        yield tr("For {sums} only, we reversed {names}.", sums=where, names=in_full(items))


def the_total(a: Findings) -> Iterator[str]:
    if a.overall:
        decimals = decimals_for([a.overall.alpha], LEAST_RELIABILITY)
        count, alpha = len(a.overall.items), apa(a.overall.alpha, decimals)
        yield tr("For all {count} items together, alpha was {alpha}.", count=count, alpha=alpha)


def in_full(names: Iterable[Hashable]) -> str:
    """A list with no 'and 5 more', since a reader must be able to repeat the analysis."""
    everything = list(names)
    return listed(everything, len(everything))


def the_scores(a: Findings) -> Iterator[str]:
    if a.scores is not None:
        method = tr(SCORING[a.options.scoring])
        yield tr("Factor scores were computed by the {method} method.", method=method)
        if a.sample.has_gaps:
            yield tr("A case with missing values was scored from the values that it had.")


def span(values: Iterable[float], least: float = -np.inf) -> str:
    """`least` is the limit that the report holds them to, if it has one."""
    numbers = list(values)
    ends = min(numbers), max(numbers)
    low, high = (apa(end, decimals_for(ends, least)) for end in ends)
    if low == high:
        return tr("of {value}", value=low)
    return tr("from {low} to {high}", low=low, high=high)
