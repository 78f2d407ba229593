"""What is particular to the report on two halves of a sample."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from fa_teach.analysis.findings import SplitFindings
from fa_teach.analysis.report import concerns, fit, methods, model_concerns, model_methods
from fa_teach.analysis.report.phrases import labelled, with_aside
from fa_teach.analysis.report.remarks import confirmatory_remarks, exploratory_remarks
from fa_teach.analysis.scales import BELONGS, has_general_factor
from fa_teach.language import sentences, tr, tr_count, tr_later
from fa_teach.presentation.blocks import Alarm, Block, Figure, Heading, Statement, Table

FIRST, SECOND = tr_later("first half"), tr_later("second half")


def outcome(a: SplitFindings) -> str:
    n = a.sizes[1]
    if not a.suggested_model:
        return tr("There was no model to test on the other {n:,} cases.", n=n)
    if not (second := a.confirmation):
        return tr("The model could not be tested on the other {n:,} cases.", n=n)
    if not second.model.test.df:
        return tr("On the other {n:,} cases, the fit of that model cannot be tested.", n=n)
    verdict = fit.verdict(second.model.test)
    return tr("On the other {n:,} cases, the fit of that model is {verdict}.", n=n, verdict=verdict)


def of_half(blocks: Iterable[Block], half: str) -> Iterator[Block]:
    """Every heading and title says which half it is about."""
    for block in blocks:
        if isinstance(block, Heading):
            formal = with_aside(block.formal or block.text, tr(half))
            yield replace(block, text=_in_half(block.text, half), formal=formal)
        elif isinstance(block, Table | Figure):
            yield replace(block, title=with_aside(block.title, tr(half)))
        else:
            yield block


def _in_half(text: str, half: str) -> str:
    return labelled(tr(half).capitalize(), text)


def split_concerns(a: SplitFindings) -> Iterator[Alarm]:
    if a.refusal:
        if a.suggested_model:
            finding = tr(
                "The model that the first half suggests could not be fitted to the second."
            )
        else:
            finding = tr("The first half suggests no model to test on the second.")
        yield Alarm(
            finding,
            tr("{refusal} Without a split, all the cases can be explored.", refusal=a.refusal),
        )
    yield from concerns.about_the_rows(a)
    yield from _alarms_of_half(concerns.about_the_exploration(a.exploration), FIRST)
    if a.confirmation:
        yield from _alarms_of_half(model_concerns.about_the_confirmation(a.confirmation), SECOND)


def _alarms_of_half(alarms: Iterable[Alarm], half: str) -> Iterator[Alarm]:
    for alarm in alarms:
        if alarm.finding:
            yield replace(alarm, finding=_in_half(alarm.finding, half))
        else:
            yield replace(alarm, advice=_in_half(alarm.advice, half))


def split_remarks(a: SplitFindings) -> Iterator[str]:
    yield from (_in_half(remark, FIRST) for remark in exploratory_remarks(a.exploration))
    if a.confirmation:
        yield from (_in_half(remark, SECOND) for remark in confirmatory_remarks(a.confirmation))


def paragraphs(a: SplitFindings) -> Iterator[Block]:
    first, second = a.exploration, a.confirmation
    explored, kept = a.sizes
    parts = [
        *methods.the_sample(a, tr("A factor analysis")),
        *methods.listwise_deletion(a),
        tr(
            "The cases were split at random: {explored:,} were explored, and the other {kept:,} "
            "were kept to confirm the result.",
            explored=explored,
            kept=kept,
        ),
    ]
    yield Statement(sentences(parts))
    yield Statement(
        sentences(
            [
                tr("The first half had an exploratory factor analysis."),
                *methods.the_exploration(first),
            ]
        )
    )
    if not second:
        yield Statement(outcome(a))
        return
    parts = [
        tr(
            "A confirmatory factor analysis of the second half tested that structure, with each "
            "variable on the factor of its largest loading, if that was {belongs} or more in size.",
            belongs=BELONGS,
        )
    ]
    if has_general_factor(first.model):
        general = first.model.loadings.columns[0]
        parts.append(
            tr("The general factor, {name}, was exempt, and had every variable.", name=general)
        )
    if unused := list(
        a.sample.directions.index.difference(second.model.loadings.index, sort=False)
    ):
        parts.append(
            tr_count(
                "It left out {n} variable in no scale: {names}.",
                "It left out {n} variables in no scale: {names}.",
                len(unused),
                names=methods.in_full(unused),
            )
        )
    parts += [*model_methods.the_confirmation(second), *methods.the_scores(a)]
    yield Statement(sentences(parts))
