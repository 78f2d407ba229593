"""The sections on the scales and their items."""

from collections.abc import Hashable, Iterator

import pandas as pd

from fa_teach.analysis.findings import ExploratoryFindings, Findings
from fa_teach.analysis.ranking import SALIENT
from fa_teach.analysis.report.phrases import clauses, from_to, headed, with_aside
from fa_teach.analysis.sample import VERY_SKEWED
from fa_teach.analysis.scales import BELONGS, Interval, has_general_factor
from fa_teach.language import sentences, tr
from fa_teach.presentation.blocks import Block, Points, Table

LEAST_RELIABILITY = 0.7  # Nunnally (1978)


def scales(a: Findings) -> Iterator[Block]:
    note = tr(
        "Omega comes from one factor fitted to the scale's items alone, and needs three items."
    )
    return tables(a, tr("omega"), note)


def tables(a: Findings, omega: str, note: str) -> Iterator[Block]:
    """`omega` heads the column of ω, and the note says what kind it is."""
    if not a.scales:
        return
    added = tr("as they are") if a.sample.ratings else tr("after standardising")
    yield tr(
        "Each scale is the sum of one factor's variables, added {added}, with those that load "
        "negatively reversed first. Cronbach's alpha estimates the share of that sum's "
        "variance that is not error, if the loadings are equal. McDonald's omega estimates it "
        "from the loadings themselves. For both, {least_reliability} is the usual minimum, "
        "and neither shows that a scale measures one thing.",
        added=added,
        least_reliability=LEAST_RELIABILITY,
    )
    sums = list(a.scales.items())
    if a.overall:
        sums.append((tr("all items"), a.overall))
        note = sentences([note, tr("The last row is of all the items together.")])
    totals = [
        (len(s.items), s.alpha, interval(s.alpha_interval), s.omega, interval(s.omega_interval))
        for _, s in sums
    ]
    columns = [tr("items"), tr("alpha"), tr("95% CI of alpha"), omega, tr("95% CI of omega")]
    table = pd.DataFrame(totals, [name for name, _ in sums], columns)
    table = table.loc[:, (table != "").any()]
    yield Table(table, tr("Reliability of each scale"), note, bounded=columns, exact=columns)
    items = pd.concat([s.items.assign(scale=name) for name, s in a.scales.items()])
    items["reversed"] = items["reversed"].map({True: tr("yes"), False: ""})
    items = headed(items[["scale", *items.columns[:-1]]])
    yield Table(
        items.loc[:, (items != "").any()],
        tr("The items of each scale"),
        tr("The item-total r is the item's correlation with the sum of the scale's other items."),
        bounded=[tr("item-total r"), tr("alpha if deleted")],
        exact=items.columns,
    )


def interval(ends: Interval) -> str:
    return "" if pd.isna(ends[0]) else from_to(ends)


def item_faults(a: ExploratoryFindings) -> dict[Hashable, list[str]]:
    """The reasons to reconsider each variable that has any."""
    A = a.model.loadings
    faults = {
        name: [*_weak_loadings(a, name, A.loc[name]), *_other_faults(a, name, A.loc[name])]
        for name in A.index
    }
    return {name: found for name, found in faults.items() if found}


def doubtful_items(a: ExploratoryFindings) -> Iterator[Block]:
    if not (faults := item_faults(a)):
        yield tr("None: each loads clearly, and none notably weakens its scale.")
        return
    yield Points(
        [
            tr("{name}: {faults}.", name=name, faults=clauses(found))
            for name, found in faults.items()
        ]
    )
    yield tr(
        "These are reasons to read a variable's wording again, not orders to drop it. If you "
        "drop any, drop one at a time, run the analysis again, and check the result on new "
        "data."
    )


def _weak_loadings(a: ExploratoryFindings, name: Hashable, row: pd.Series) -> Iterator[str]:
    size = row.abs().sort_values(ascending=False).round(3)
    if size.iloc[0] < SALIENT:
        largest = size.iloc[0]
        if row.abs().max() < BELONGS and not has_general_factor(a.model):
            yield tr(
                "its largest loading is only {largest:.3f} in size, so it is in no scale",
                largest=largest,
            )
        else:
            yield tr("its largest loading is only {largest:.3f} in size", largest=largest)
    if has_general_factor(a.model):  # on which every variable is meant to load as well
        size = size.drop(row.index[0])
    if len(size) > 1 and size.iloc[1] >= BELONGS:
        first, second = (with_aside(factor, f"{row[factor]:.2f}") for factor in size.index[:2])
        yield tr("it loads on both {first} and {second}", first=first, second=second)
    if (communality := a.model.communalities[name]) < 0.2:
        yield tr(
            "the factors explain only {communality:.0%} of its variance", communality=communality
        )


def _other_faults(a: ExploratoryFindings, name: Hashable, row: pd.Series) -> Iterator[str]:
    if a.kmo and round(a.kmo.msa[name], 3) < 0.5:
        yield tr("its MSA is only {msa:.3f}", msa=a.kmo.msa[name])
    if a.sample.items is not None and abs(skew := a.sample.items["skew"][name]) > VERY_SKEWED:
        if skew > 0:
            yield tr("its values pile up at the low end (skew {skew:.1f})", skew=skew)
        else:
            yield tr("its values pile up at the high end (skew {skew:.1f})", skew=skew)
    scale = a.scales.get(factor := row.abs().idxmax())
    if scale is None or name not in scale.items.index:
        return
    item, directions = scale.items.loc[name], a.sample.directions
    if (r := item["item-total r"]) < 0.3:
        yield tr("it correlates only {r:.2f} with the rest of its scale", r=r)
    if (without := item["alpha if deleted"]) >= scale.alpha + 0.01:
        yield tr(
            "without it, alpha would rise from {alpha:.2f} to {without:.2f}",
            alpha=scale.alpha,
            without=without,
        )
    if directions.min() > 0 or item["reversed"] == (directions[name] < 0):
        return
    if item["reversed"]:
        yield tr("it loads negatively on {factor}, but you did not reverse it", factor=factor)
    else:
        yield tr(
            "its loading on {factor} has the opposite sign to the direction that you gave it",
            factor=factor,
        )
