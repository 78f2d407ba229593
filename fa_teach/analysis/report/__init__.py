"""The results in plain words, as a list of blocks. Its English is ASCII, for any terminal."""

from collections.abc import Iterable, Iterator

from fa_teach.analysis.findings import (
    ConfirmatoryFindings,
    ExploratoryFindings,
    Findings,
    SplitFindings,
)
from fa_teach.analysis.report import (
    confirmation,
    data,
    factors,
    fit,
    groups,
    methods,
    model_methods,
    ranks,
    reliability,
    remarks,
    split,
    spss,
    validity,
)
from fa_teach.analysis.report.concerns import exploratory_concerns
from fa_teach.analysis.report.model_concerns import confirmatory_concerns
from fa_teach.analysis.report.phrases import count_of_cases, with_aside
from fa_teach.analysis.report.split import split_concerns
from fa_teach.language import listed, sentences, tr, tr_count, tr_later
from fa_teach.presentation.blocks import Alarm, Aside, Block, Heading, Points, Statement
from fa_teach.validation.advice import option

__all__ = [
    "confirmatory",
    "confirmatory_concerns",
    "exploratory",
    "exploratory_concerns",
    "of_halves",
    "split_concerns",
]

# `_section` takes each title in English, looks it up in these three, and translates it.
FORMAL = {  # the titles that a thesis would word otherwise
    "What looks wrong": tr_later("Limitations"),
    "The variables": tr_later("Descriptive statistics"),
    "Are the data suitable?": tr_later("Sampling adequacy"),
    "How many factors?": tr_later("Number of factors"),
    "How well does it fit?": tr_later("Model fit"),
    "Where does it miss?": tr_later("Local fit"),
    "Comparing the groups": tr_later("Comparison of the groups"),
    "Methods paragraph": tr_later("Method and results"),
}
PLACES = {"Methods paragraph": -1, "What looks wrong": 1}  # in a thesis
FOLDED = {  # what few readers need. If any of it is amiss, "What looks wrong" says so
    *("Choices made", "The estimator", "The variables", "Correlations", "Variance explained"),
    *("Residuals", "Scores", "Confirming this structure"),
}


def exploratory(a: ExploratoryFindings) -> Iterator[Block]:
    yield _title(a, tr("Factor analysis"))
    yield Statement(sentences([_what_was_found(a), *ranks.finding(a)]))
    yield from factors.summary(a)
    yield from _opening(
        a, exploratory_concerns(a), remarks.exploratory_remarks(a), a.sample.pearson.notes
    )
    yield from _section(tr_later("The items"), data.the_key(a))
    yield from _exploration(a)
    yield from _section(tr_later("Scores"), ranks.scores(a, a.model), _see("08"))
    yield from _section(tr_later("Ranking"), ranks.ranking(a), _see("12"))
    yield from _section(tr_later("Confirming this structure"), _next_step(a), _see("15"))
    yield from _section(tr_later("Methods paragraph"), methods.exploratory(a), tr(methods.ADVICE))


def confirmatory(a: ConfirmatoryFindings) -> Iterator[Block]:
    test = a.model.test
    finding = [
        tr(
            "The model has {factors} for {size}.",
            factors=confirmation.factors(a.model),
            size=_size(a),
        ),
        tr("Its fit is {verdict}.", verdict=fit.verdict(test))
        if test.df
        else tr("Its fit cannot be tested."),
        *groups.outcome(a),
    ]
    yield _title(a, tr("Confirmatory factor analysis"))
    yield Statement(sentences(finding))
    yield from _opening(
        a, confirmatory_concerns(a), remarks.confirmatory_remarks(a), data.gaps(a.sample)
    )
    yield from _section(tr_later("The items"), data.the_key(a))
    yield from _confirmation(a)
    yield from _section(tr_later("Scores"), ranks.scores(a, a.model), _see("08"))
    yield from _section(
        tr_later("Methods paragraph"), model_methods.paragraph(a), tr(methods.ADVICE)
    )


def of_halves(a: SplitFindings) -> Iterator[Block]:
    first, second = a.exploration, a.confirmation
    finding = [
        tr("In a random half of the sample, {finding}", finding=_what_was_found(first)),
        split.outcome(a),
    ]
    yield _title(a, tr("Exploratory and confirmatory factor analysis"))
    yield Statement(sentences([*finding, *(groups.outcome(second) if second else [])]))
    yield from factors.summary(first)
    yield tr(
        "The second half tests the model only once. If you change the model to suit it, it "
        "has become exploratory too, and the changed model needs new cases (chapter 15)."
    )
    yield from _opening(a, split_concerns(a), split.split_remarks(a), data.gaps(a.sample))
    yield from _section(tr_later("The items"), data.the_key(first))
    yield from split.of_half(_exploration(first), split.FIRST)
    if second:
        yield from split.of_half(_confirmation(second), split.SECOND)
    yield from _section(tr_later("Scores"), ranks.scores(a, (second or first).model), _see("08"))
    yield from _section(tr_later("Methods paragraph"), split.paragraphs(a), tr(methods.ADVICE))


def _exploration(a: ExploratoryFindings) -> Iterator[Block]:
    msa = {"MSA": a.kmo.msa} if a.kmo else {}
    suitability = [*factors.suitability(a), *(spss.adequacy(a) if a.options.spss else [])]
    on_loadings = tr(
        "See chapter 03 for loadings, 07 for naming factors and 09 for correlated factors."
    )
    yield from _section(tr_later("Choices made"), [Points(list(factors.choices(a)))])
    yield from _section(tr_later("The variables"), data.distributions(a.sample, **msa), _see("13"))
    if a.options.spss:
        yield from _section(tr_later("Correlations"), spss.correlations(a), _see("00"))
    yield from _section(tr_later("Are the data suitable?"), suitability, _see("10"))
    yield from _section(tr_later("How many factors?"), factors.number_of_factors(a), _see("10"))
    if a.options.spss:
        yield from _section(tr_later("Communalities"), spss.communalities(a), _see("03"))
        yield from _section(tr_later("Total variance"), spss.total_variance(a), _see("03"))
        yield from _section(tr_later("Loadings"), spss.matrices(a), on_loadings)
    else:
        yield from _section(
            tr_later("Loadings and communalities"), factors.loadings(a), on_loadings
        )
    weighted_otherwise = a.ranking and a.model.oblique  # than by SPSS's sums, which overlap
    if not a.options.spss or weighted_otherwise:
        yield from _section(tr_later("Variance explained"), factors.variance(a.model), _see("03"))
    yield from _section(tr_later("Residuals"), factors.residuals(a), _see("04", "06"))
    yield from _section(tr_later("Reliability of the scales"), reliability.scales(a), _see("14"))
    yield from _section(tr_later("Variables worth reconsidering"), reliability.doubtful_items(a))


def _confirmation(a: ConfirmatoryFindings) -> Iterator[Block]:
    model, test = a.model, a.model.test
    yield from _section(tr_later("The model"), confirmation.the_model(a), _see("15"))
    yield from _section(tr_later("The estimator"), confirmation.the_estimator(a), _see("17"))
    yield from _section(tr_later("The variables"), data.distributions(a.sample), _see("13"))
    if test.df:
        yield from _section(tr_later("How well does it fit?"), fit.of_model(model), _see("15"))
    yield from _section(tr_later("Estimates"), confirmation.estimates(a), _see("15"))
    if test.df:
        residuals = factors.largest_residuals(model.correlations.matrix, model.residuals)
        misses = [*residuals, *confirmation.modifications(a)]
        yield from _section(tr_later("Where does it miss?"), misses, _see("15"))
    yield from _section(tr_later("Reliability of the scales"), validity.scales(a), _see("14", "18"))
    yield from _section(tr_later("Validity"), validity.evidence(a), _see("18"))
    yield from _section(tr_later("The general factor"), validity.general(a), _see("14", "18"))
    yield from _section(tr_later("Comparing the groups"), groups.comparison(a), _see("16"))


def _what_was_found(a: ExploratoryFindings) -> str:
    return tr_count(
        "{n} factor accounts for {share:.1%} of the variance of {size}.",
        "{n} factors account for {share:.1%} of the variance of {size}.",
        a.model.n_factors,
        share=a.model.communalities.mean(),
        size=_size(a),
    )


def _size(a: Findings) -> str:
    n = a.sample.cases
    variables = tr("{p} variables", p=len(a.sample.directions))
    return with_aside(variables, count_of_cases(n)) if n else variables


def _next_step(a: ExploratoryFindings) -> Iterator[Block]:
    if a.suggested_model and not a.options.rank:
        model, halves = option("model"), option("split", True)
        yield tr(
            "Saving this analysis also writes the model below to a file. Give that file to "
            "{model} to test it on new cases. The cases that suggested a model cannot confirm "
            "it, so with only one sample, use {halves}.",
            model=model,
            halves=halves,
        )
        yield Points([line for line in a.suggested_model.splitlines() if line[0] != "#"])


def _title(a: Findings, kind: str) -> Heading:
    return Heading(
        tr("{analysis} of {name}", analysis=kind, name=a.options.name), level=1, formal=kind
    )


def _opening(
    a: Findings, alarms: Iterable[Alarm], smaller: Iterable[str], notes: Iterable[str]
) -> Iterator[Block]:
    checks: list[Block] = [*alarms]
    if points := list(smaller):
        checks += [
            tr("Smaller points:") if checks else tr("No warnings, but some smaller points:"),
            Points(points),
        ]
    chapters = tr("Chapter numbers refer to the course that 'fa-teach start' opens.")
    checks = checks or [tr("None of the checks found a problem.")]
    yield from _section(tr_later("What looks wrong"), checks, chapters)
    yield from _section(tr_later("What was analysed"), [Points(list(data.account(a, notes)))])
    yield from _section(tr_later("The sample"), data.the_cases(a.sample))


def _see(*chapters: str) -> str:
    names = listed(chapters)
    return tr_count("See chapter {names}.", "See chapters {names}.", len(chapters), names=names)


def _section(title: str, blocks: Iterable[Block], reading: str = "") -> list[Block]:
    """A section with nothing to say is left out."""
    if not (body := list(blocks)):
        return []
    heading = Heading(
        tr(title), 2, tr(FORMAL.get(title, "")), title in FOLDED, PLACES.get(title, 0)
    )
    return [heading, *body, Aside(reading)] if reading else [heading, *body]
