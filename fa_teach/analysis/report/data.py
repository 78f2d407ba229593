"""What every report says about the data: what was used, and what it looks like."""

from collections.abc import Iterable, Iterator

import pandas as pd

from fa_teach.analysis import naming
from fa_teach.analysis.background import background
from fa_teach.analysis.findings import Findings
from fa_teach.analysis.report.phrases import headed
from fa_teach.analysis.sample import Observations
from fa_teach.language import listed, sentences, tr, tr_count
from fa_teach.presentation.blocks import Block, Table
from fa_teach.validation.arguments import Array


def account(a: Findings, notes: Iterable[str]) -> Iterator[str]:
    sample, C = a.sample, a.sample.pearson
    yield tr("Used {variables}: {names}.", variables=variables(sample), names=listed(C.names))
    yield from a.notes
    if sample.data is None:
        if C.n_obs:
            yield tr("The input is a matrix, not raw data; n = {n_obs:,}.", n_obs=C.n_obs)
        else:
            yield tr("The input is a matrix, not raw data; n is unknown.")
    elif not sample.has_gaps:
        if sample.answered < len(sample.data):
            yield tr("No value is missing in the rows used; n = {n_obs:,}.", n_obs=C.n_obs)
        else:
            yield tr("No value is missing; n = {n_obs:,}.", n_obs=C.n_obs)
    yield from notes
    if sample.dropped:
        yield tr("Left out at your request: {suspects}.", suspects=suspects(sample))
    if reversed_ := list(sample.directions.index[sample.directions < 0]):
        yield tr(
            "Lower counts as better, or as more, on {reversed}. This points the factors. The "
            "values are not recoded, so expect these variables to load negatively.",
            reversed=listed(reversed_, 30),
        )
    if a.options.typed:
        yield tr("Options given: {typed}", typed=a.options.typed)


def gaps(sample: Observations) -> Iterator[str]:
    """What is missing, for a report that says elsewhere how that was dealt with."""
    if sample.data is None:
        yield from sample.pearson.notes
    elif sample.has_gaps:
        empty = sample.data.isna().to_numpy()
        rows = empty[~empty.all(axis=1)]
        gaps = tr_count("{n} gap", "{n:,} gaps", int(rows.sum()))
        some, total = rows.any(axis=1).sum(), len(rows)
        if total < len(empty):
            yield tr(
                "Missing values: {gaps} in {some:,} of the {total:,} rows that are not blank.",
                gaps=gaps,
                some=some,
                total=total,
            )
        else:
            yield tr(
                "Missing values: {gaps} in {some:,} of the {total:,} rows.",
                gaps=gaps,
                some=some,
                total=total,
            )


def variables(sample: Observations) -> str:
    """Such as '12 ratings from 1 to 5'."""
    p, scale = len(sample.directions), sample.selection.scale
    if scale and sample.selection.mixed_scales:
        return tr("{p} ratings with different ranges", p=p)
    if scale:
        return tr("{p} ratings from {low} to {high}", p=p, low=scale.low, high=scale.high)
    return tr("{p} variables", p=p)


def rows_named(sample: Observations, chosen: Array) -> str:
    """Such as '2 rows (Iowa and Maine)'."""
    labels = sample.data.index[chosen]  # type: ignore[union-attr]
    names = listed(labels, 20)
    return tr_count("{n} row ({names})", "{n:,} rows ({names})", len(labels), names=names)


def suspects(sample: Observations) -> str:
    """The careless and the copied rows, if there are any."""
    if not sample.suspects:
        return ""
    kinds = []
    if sample.suspects.uniform.any():
        rows = rows_named(sample, sample.suspects.uniform)
        kinds.append(tr("{rows} with the same answer to every item", rows=rows))
    if sample.suspects.repeated.any():
        rows = rows_named(sample, sample.suspects.repeated)
        kinds.append(tr("{rows} with exactly the values of an earlier row", rows=rows))
    return listed(kinds)


def the_cases(sample: Observations) -> Iterator[Block]:
    """The background questions, for the cases that were analysed."""
    questions = background(sample.selection)
    if sample.analysed is None or questions.empty:
        return
    n, rows = int(sample.analysed.sum()), list[tuple[str, int | None]]()
    for question, answers in questions[sample.analysed].items():
        rows.append((str(question), None))
        if answers.dtype == "category":
            rows += [(answer, k) for answer, k in answers.value_counts(sort=False).items() if k]
        elif answers.count():
            summary = tr(
                "mean {mean:,.2f}, SD {sd:,.2f}, from {low:,.6g} to {high:,.6g}",
                mean=answers.mean(),
                sd=answers.std(),
                low=answers.min(),
                high=answers.max(),
            )
            rows.append((summary, answers.count()))
        if gaps := answers.isna().sum():
            rows.append((tr("no answer"), gaps))
    cells = [("", "") if k is None else (f"{k:,}", f"{100 * k / n:.1f}") for _, k in rows]
    table = pd.DataFrame(cells, [label for label, _ in rows], ["n", "%"])
    yield Table(
        table,
        tr("Description of the sample"),
        tr("N = {n:,}, the cases analysed.", n=n),
        nested=True,
    )


def the_key(a: Findings) -> Iterator[Block]:
    """What each short code stands for."""
    if key := naming.key(a.sample.selection):
        homes = [
            ", ".join(name for name, scale in a.scales.items() if code in scale.items.index)
            for code in key
        ]
        labels = [f"{code}: {wording}" for code, wording in key.items()]
        yield Table(pd.DataFrame({tr("scale"): homes}, labels), tr("The items and their codes"))


def distributions(sample: Observations, **more: pd.Series) -> Iterator[Block]:
    if sample.items is None or sample.suspects is None:
        return
    yield tr(
        "Skew and kurtosis are 0 for a normal variable. A skew beyond 1 in size means that "
        "the values pile up at one end, which lowers Pearson correlations."
    )
    table = sample.items.drop(columns="distinct")
    ends = table[["lowest", "highest"]]
    if sample.ratings and (ends % 1 == 0).all(axis=None):
        ends = ends.astype(int)
    notes = [tr("Kurtosis is 0 for a normal variable.")]
    if sample.analysed is not None and sample.analysed.sum() < sample.answered:
        notes.append(tr("Cases with a missing value were deleted before the rest was computed."))
    if more:
        notes.append(tr("MSA is the measure of sampling adequacy."))
    title = tr("Distributions of the variables")
    yield Table(headed(table.assign(**ends, **more)), title, sentences(notes), bounded=more)
    if suspects(sample):
        return
    if sample.ratings:
        yield tr(
            "No complete row gives one answer throughout, or repeats another, beyond what "
            "chance explains."
        )
    else:
        yield tr("No complete row repeats another, beyond what chance explains.")
