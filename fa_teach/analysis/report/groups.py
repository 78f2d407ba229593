"""The section on whether a model measures alike in every group."""

from collections.abc import Iterator

from fa_teach.analysis.findings import ConfirmatoryFindings
from fa_teach.analysis.grouping import group_column
from fa_teach.analysis.naming import wording
from fa_teach.analysis.report.fit import p_cell
from fa_teach.analysis.report.phrases import with_aside
from fa_teach.confirmatory import Invariance
from fa_teach.confirmatory.verdict import rule as rule_in_words
from fa_teach.files.names import NUMBERED
from fa_teach.language import listed, sentences, tr, tr_later
from fa_teach.presentation.blocks import Block, Points, Statement, Table
from fa_teach.validation.advice import option

LEVELS = {  # what each level makes equal, and what it then allows
    "configural": (tr_later("the same zeros"), tr_later("the groups have the same factors")),
    "metric": (
        tr_later("equal loadings"),
        tr_later("the factors' variances and covariances can be compared"),
    ),
    "scalar": (tr_later("equal intercepts"), tr_later("the factors' means can be compared")),
    "strict": (
        tr_later("equal specific variances"),
        tr_later("the variables' errors are alike in every group"),
    ),
}
HEADINGS = {
    "chi2": tr_later("chi-square"),
    "df": "df",
    "cfi": "CFI",
    "rmsea": "RMSEA",
    "srmr": "SRMR",
}
HEADINGS |= {
    "delta_chi2": tr_later("rise in chi-square"),
    "delta_df": tr_later("its df"),
    "p_value": "p",
}
HEADINGS |= {"delta_cfi": tr_later("change in CFI")}


LEVEL_NAMES = [tr_later("configural"), tr_later("metric"), tr_later("scalar"), tr_later("strict")]


def level_name(level: object) -> str:
    return tr(str(level))


def could_be_the_others(found: Invariance) -> Iterator[str]:
    if tied := found.without_a_majority:
        yield tr(
            "That is half or more of the variables of {tied}, so the bias could as well be in "
            "the others.",
            tied=listed(tied),
        )


def means_can_be_compared(found: Invariance) -> bool:
    return "scalar" in found.reached


def column(a: ConfirmatoryFindings) -> str:
    """As the description of the sample calls it, without a number that would break a sentence."""
    name = str(group_column(a.sample, a.options).name)
    question = wording(a.sample.selection, name)
    if numbered := NUMBERED.fullmatch(question):
        question = numbered[2] or question
    return name if question == name else tr("'{question}'", question=question)


def sizes(found: Invariance) -> str:
    return listed((with_aside(name, f"n = {n:,}") for name, n in found.sizes.items()), 50)


def outcome(a: ConfirmatoryFindings) -> Iterator[str]:
    """For the report's first lines."""
    if not a.invariance:
        return
    if means_can_be_compared(a.invariance):
        yield tr(
            "The factors' means can be compared across the groups of {column}.", column=column(a)
        )
    else:
        yield tr(
            "The factors' means cannot be compared across the groups of {column}.", column=column(a)
        )


def comparison(a: ConfirmatoryFindings) -> Iterator[Block]:
    if not (found := a.invariance):
        return
    yield tr(
        "The groups of {column} are {sizes}. The model is fitted to each at once, "
        "with more held equal at each level. {rule}",
        column=column(a),
        sizes=sizes(found),
        rule=rule_in_words(),
    )
    if found.method != a.model.method:
        yield tr(
            "For this comparison the choice is made again, within the groups. {method}",
            method=found.method,
        )
    yield from found.notes
    if found.freed:
        yield tr(
            "As you asked, these may differ between the groups: {freed}.",
            freed=listed(found.freed, 30),
        )
    table = found.table.assign(p_value=found.table["p_value"].map(p_cell))
    table = table[list(HEADINGS)].rename(columns=HEADINGS).rename(index=level_name, columns=tr)
    indices = ["CFI", "RMSEA", "SRMR", tr("change in CFI")]
    notes = [
        tr("Each change is from the level before, and p tests the rise in chi-square."),
        tr("SRMR is larger in small groups, so its usual limit does not apply here."),
    ]
    if found.estimator != "ml":
        notes.append(
            tr("That rise has a correction of its own, so it is not the plain difference.")
        )
    yield Table(
        table, tr("Measurement invariance"), sentences(notes), bounded=indices, exact=indices
    )
    yield Points(list(_verdicts(found)))
    if found.fails:
        yield found.verdict
    yield from _likeliest_cause(found)
    yield from _means(found)


def _verdicts(found: Invariance) -> Iterator[str]:
    for level in LEVELS:
        equal, allows = map(tr, LEVELS[level])
        if level == "metric" and found.estimator == "wlsmv":
            equal = tr("equal thresholds and loadings")
        subject = tr("The {level} level ({equal})", level=level_name(level), equal=equal)
        if level in found.reached and level in found.untestable:
            yield tr("{subject} is assumed: it has no degrees of freedom to test.", subject=subject)
        elif level in found.reached and level in found.partial:
            yield tr(
                "{subject} holds but for the freed parameters, so {allows}.",
                subject=subject,
                allows=allows,
            )
        elif level in found.reached:
            yield tr("{subject} holds, so {allows}.", subject=subject, allows=allows)
        elif level not in found.table.index:
            yield tr("{subject} could not be tested.", subject=subject)
        elif level == found.fails:
            yield tr("{subject} does not hold.", subject=subject)
        else:
            yield tr("{subject} is not reached.", subject=subject)


def _likeliest_cause(found: Invariance) -> Iterator[Block]:
    if not found.biased:
        return
    yield tr(
        "These were found by freeing the worst and fitting again, one at a time. If there is "
        "a reason for them to differ, test partial invariance with {option}.",
        option=option("free", [*found.freed, *found.biased]),
    )
    indices = found.modification_indices(str(found.fails))
    indices = indices[indices.index.isin(found.biased)]
    table = indices.assign(p_value=indices["p_value"].map(p_cell))
    if found.estimator == "wlsmv":
        key = tr(
            "'f =~ x' is a loading, 'x | t1' a threshold, 'x ~ 1' an intercept and 'x ~~ x' a "
            "specific variance."
        )
    else:
        key = tr("'f =~ x' is a loading, 'x ~ 1' an intercept and 'x ~~ x' a specific variance.")
    yield Table(
        table.set_axis([tr("fall in chi-square"), tr("df"), "p"], axis=1),
        tr("The parameters that differ most between the groups"),
        sentences([tr("Each test is of freeing that parameter alone."), key]),
    )


def _means(found: Invariance) -> Iterator[Block]:
    if not means_can_be_compared(found):
        yield tr(
            "The factors' means are not compared. Without scalar invariance, a difference "
            "between groups may come from how the variables work, and not from the factors. "
            "The same goes for sum scores."
        )
        return
    means, reference = found.latent_means, found.sizes.index[0]
    table = means.assign(p_value=means["p_value"].map(p_cell))
    yield Table(
        table.set_axis([tr("difference"), tr("SE"), "z", "p"], axis=1),
        tr("Differences between the groups' factor means"),
        tr(
            "Each is the group's mean minus that of {reference}, at the scalar level. The unit is "
            "the factor's standard deviation in {reference}.",
            reference=reference,
        ),
    )
    firm = [
        tr("{group} on {factor}", group=group, factor=factor)
        for group, factor in found.differences.index
    ]
    rule = tr(
        "A difference counts only if it stays significant, allowing for the number of "
        "comparisons, when any one item's intercept is set free."
    )
    if firm:
        yield Statement(
            tr(
                "A difference was established for {firm}. {rule}",
                firm=listed(firm, 50),
                rule=rule,
            )
        )
    else:
        yield Statement(tr("No difference between the means was established. {rule}", rule=rule))
    yield tr(
        "To compare with another group, add {option}.",
        option=option("reference", found.sizes.index[1]),
    )
