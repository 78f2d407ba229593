"""The sections on scores and on the composite ranking."""

from collections.abc import Collection, Hashable, Iterator

import pandas as pd

from fa_teach.analysis.directions import Division, contrary, divisions
from fa_teach.analysis.findings import ExploratoryFindings, Findings
from fa_teach.analysis.ranking import MOST_PAIRS, Ranking
from fa_teach.analysis.report.data import rows_named
from fa_teach.analysis.report.factors import sorted_rows
from fa_teach.analysis.report.phrases import count_of_cases, headed
from fa_teach.confirmatory import ConfirmatoryModel
from fa_teach.language import listed, sentences, tr, tr_count, tr_later
from fa_teach.model import FactorModel
from fa_teach.presentation.blocks import Alarm, Block, Statement, Table
from fa_teach.validation.advice import option
from fa_teach.validation.arguments import Array

SCORING = {
    "regression": tr_later("regression"),
    "bartlett": tr_later("Bartlett"),
    "anderson_rubin": tr_later("Anderson-Rubin"),
}
WHOLE_RANKING, TOP, BOTTOM = 60, 20, 10  # rows
MOST_NAMES = 30


def scores(a: Findings, model: FactorModel | ConfirmatoryModel) -> Iterator[Block]:
    if a.scores is None:
        yield tr(
            "Scores need raw data, a row for each case. A correlation matrix cannot give them."
        )
        return
    B, method = model.weights(a.options.scoring), tr(SCORING[a.options.scoring])
    yield tr(
        "The {method} scores estimate where each case stands on each factor; 0 is average. A "
        "score is the sum of the case's standardised values, each multiplied by its "
        "coefficient below.",
        method=method,
    )
    yield Table(B.iloc[sorted_rows(model.loadings)], tr("Score coefficients"), exact=B.columns)
    blank = a.scores.iloc[:, 0].isna().to_numpy()
    if (gaps := scored_with_gaps(a, model)).any():
        rows = rows_named(a.sample, gaps)
        yield tr(
            "There are gaps in {rows}. A gap counts as the value that the model predicts from "
            "the row's other values, so such scores are less certain and lie nearer to 0.",
            rows=rows,
        )
    if blank.any():
        rows = rows_named(a.sample, blank)
        if a.sample.dropped:
            yield tr(
                "There is no score for {rows}: each has no values or was left out as careless.",
                rows=rows,
            )
        else:
            yield tr("There is no score for {rows}: each has no values.", rows=rows)


def scored_with_gaps(a: Findings, model: FactorModel | ConfirmatoryModel) -> Array:
    """For each row, whether it has some but not all of the variables that the model scores."""
    absent = pd.DataFrame(a.sample.data)[model.loadings.index].isna().to_numpy()
    return absent.any(axis=1) & ~absent.all(axis=1)


def _divisions(a: ExploratoryFindings) -> list[Division]:
    return divisions(a.model, a.sample.directions, a.sample.stated) if a.options.rank else []


def obstacles(a: ExploratoryFindings) -> Iterator[Alarm]:
    """Directions that may be wrong. The first are those that leave no ranking."""
    stated = a.sample.stated
    divided = [d for d in _divisions(a) if d.clear and not {*d.agreeing, *d.opposed} <= {*stated}]
    for division in sorted(divided, key=lambda division: not division.blocks):
        yield _about_a_division(a, division)
    if a.ranking:
        named = [name for division in divided for name in division.opposed]
        if against := contrary(a.model, a.sample.directions, [*stated, *named]):
            turning = _turning(a, against)
            yield Alarm(
                tr(
                    "Higher counts as better on {against}, yet cases that are high there tend to "
                    "do worse on the other factors' indicators.",
                    against=listed(against),
                ),
                tr("If lower is better, run again with {turning} (chapter 12).", turning=turning),
            )


def _about_a_division(a: ExploratoryFindings, division: Division) -> Alarm:
    factor, agreeing, opposed = division.factor, division.agreeing, division.opposed
    conflict = tr(
        "Cases that do better on {agreeing} tend to do worse on {opposed}.",
        agreeing=listed(agreeing),
        opposed=listed(opposed),
    )
    first, second = _turning(a, agreeing), _turning(a, opposed)
    advice = tr(
        "If the direction of the second group is wrong, run again with {second}; if that of "
        "the first, with {first}.",
        second=second,
        first=first,
    )
    if not division.blocks:
        return Alarm(
            tr("{factor} points both ways. {conflict}", factor=factor, conflict=conflict),
            tr("{advice} See chapter 12.", advice=advice),
        )
    named = dict.fromkeys([*a.sample.stated, *agreeing, *opposed])
    higher = [name for name in named if a.sample.directions[name] > 0]
    return Alarm(
        tr(
            "{factor} sets good against good, so there is no ranking. {conflict}",
            factor=factor,
            conflict=conflict,
        ),
        tr(
            "{advice} If all the directions are right, add {option} (chapter 12).",
            advice=advice,
            option=option("higher", higher),
        ),
    )


def _turning(a: ExploratoryFindings, names: Collection[Hashable]) -> str:
    """The option that gives these indicators the other direction, and keeps the rest."""
    directions = a.sample.directions
    lower = list(directions.index[(directions < 0) != directions.index.isin(names)])
    return option("reverse", lower) if lower else tr("nothing reversed")


def finding(a: ExploratoryFindings) -> Iterator[str]:
    """For the opening of the report."""
    if a.ranking:
        rank = a.ranking.table["rank"].dropna()
        first, last = (rank.index[rank == end] for end in (rank.min(), rank.max()))
        yield tr(
            "First in the ranking: {first}. Last: {last}.",
            first=listed(first, 3),
            last=listed(last, 3),
        )


def ranking(a: ExploratoryFindings) -> Iterator[Block]:
    if a.scores is None:
        return
    if not a.options.rank:
        rank, reverse = option("rank", True), option("reverse")
        yield tr(
            "For a composite score and a ranking, add {rank}, and name any variables on which "
            "lower is better with {reverse}.",
            rank=rank,
            reverse=reverse,
        )
    elif not a.ranking:
        divided = listed(division.factor for division in _divisions(a) if division.blocks)
        yield tr("There is none, because of {divided}. See 'What looks wrong'.", divided=divided)
    else:
        yield from _the_formula(a)
        yield from _the_adjustment(a.ranking)
        yield from _the_weights(a, a.ranking)
        yield from _the_ranks(a, a.ranking)


def _the_formula(a: ExploratoryFindings) -> Iterator[Block]:
    g2, w = a.model.variance["contribution"], a.model.variance["share of common"]
    name = tr("textbook composite") if a.ranking and a.ranking.upset else tr("composite")
    if len(w) == 1:
        factor = w.index[0]
        yield Statement(
            tr("With one factor, the {name} is the score on {factor}.", name=name, factor=factor)
        )
        return
    yield Statement(
        tr(
            "The {name} weights each factor's score by its share of the common variance, which is "
            "its contribution divided by the sum of the contributions:",
            name=name,
        )
    )
    in_full = " + ".join(f"{g2[factor]:.3f} {factor}" for factor in w.index)
    divided_out = " + ".join(f"{w[factor]:.4f} {factor}" for factor in w.index)
    yield Statement(f"{name} = ({in_full}) / {g2.sum():.3f} = {divided_out}")


def _the_adjustment(ranking: Ranking) -> Iterator[Block]:
    table = ranking.table
    if ranking.upset:
        better, worse = (table.index[row] for row in ranking.upset)
        low, high = (table["textbook rank"].iloc[row] for row in ranking.upset)
        yield Statement(
            tr(
                "That formula puts {better} (rank {low:,}) below {worse} (rank {high:,}), though "
                "{better} does at least as well on every indicator. The cases are therefore "
                "ranked by an adjusted composite: the closest weighted sum in which no indicator "
                "counts against its direction. The tables give both.",
                better=better,
                low=low,
                worse=worse,
                high=high,
            )
        )
    elif len(table) ** 2 <= MOST_PAIRS and table["rank"].notna().any():
        yield tr(
            "It puts no case below one that it beats on every indicator, so it is used as it is."
        )


def _the_weights(a: ExploratoryFindings, ranking: Ranking) -> Iterator[Block]:
    directions, weights = a.sample.directions, ranking.weights
    earned = (weights * directions).round(3)  # as the table prints it
    wanted = directions.map({1: tr("higher"), -1: tr("lower")})

    def doing_better(chosen: pd.Series) -> str:
        names = earned[chosen].abs().sort_values(ascending=False, kind="stable").index
        return listed((_doing_better(name, directions[name]) for name in names), MOST_NAMES)

    parts = [
        tr("Each score is a weighted sum of the standardised indicators, so the composite is too.")
    ]
    if rewarded := doing_better(earned > 0):
        parts.append(tr("It rewards {rewarded}.", rewarded=rewarded))
    if penalised := doing_better(earned < 0):
        parts.append(
            tr("Against the direction given, it penalises {penalised}.", penalised=penalised)
        )
    if nothing := ranking.held:
        parts.append(
            tr_count(
                "In it, {names} counts for nothing.",
                "In it, {names} count for nothing.",
                len(nothing),
                names=listed(nothing, MOST_NAMES),
            )
        )
    yield Statement(sentences(parts))
    table = pd.DataFrame({tr("better is"): wanted, tr("weight"): weights})
    if ranking.upset:
        table[tr("textbook weight")] = ranking.textbook
    yield Table(
        table,
        tr("Weights of the indicators in the composite"),
        tr(
            "Each multiplies (value - mean) / SD, where the SD divides by n - 1. A negative "
            "weight rewards lower values."
        ),
        exact=table.columns,
    )


def _doing_better(name: Hashable, direction: int) -> str:
    return tr("higher {name}", name=name) if direction > 0 else tr("lower {name}", name=name)


def _the_ranks(a: ExploratoryFindings, ranking: Ranking) -> Iterator[Block]:
    assert a.scores is not None
    table = a.scores.dropna().sort_values("rank", kind="stable")
    factors, span = a.model.loadings.columns, table["worst rank"] - table["best rank"]
    choices = [tr("these weights"), tr("equal weights for the indicators")]
    if len(factors) > 1:
        choices += [
            tr("equal weights for the factors"),
            tr("each factor's weight halved or doubled"),
        ]
    parts = [
        tr("Variance is not importance, so the weights are open to doubt."),
        tr("A case's best and worst rank are taken over {choices}.", choices=listed(choices)),
    ]
    for division in _divisions(a):
        if division.reversible and len(factors) == 1:
            parts.append(
                tr(
                    "Since {factor} points both ways, they also cover turning it round.",
                    factor=division.factor,
                )
            )
        elif division.reversible:
            parts.append(
                tr(
                    "Since {factor} points both ways, they also cover leaving it out and turning "
                    "it round.",
                    factor=division.factor,
                )
            )
    median, largest, case = span.median(), span.max(), span.idxmax()
    parts.append(
        tr(
            "Weights that would put a case below one that it beats on every indicator are first "
            "adjusted, so that none counts against its direction."
        )
    )
    if largest:
        spread = tr(
            "The median gap between best and worst rank is {median:,g}, and the largest is "
            "{largest:,} ({case}).",
            median=median,
            largest=largest,
            case=case,
        )
    else:
        spread = tr("None of these choices changes a rank.")
    parts.append(spread)
    yield Statement(sentences(parts))
    by_factor = [name for factor in factors for name in (factor, f"{factor} rank")]
    yield _league(headed(table.drop(columns=by_factor)), tr("Composite scores and ranks"))
    if len(factors) > 1 or ranking.upset:
        ranks = {f"{factor} rank": tr("{factor} rank", factor=factor) for factor in factors}
        yield _league(table[by_factor].rename(columns=ranks), tr("Scores and ranks on each factor"))


def _league(table: pd.DataFrame, title: str) -> Table:
    if len(table) <= WHOLE_RANKING:
        return Table(table, title, exact=table.columns)
    hidden = len(table) - TOP - BOTTOM
    note = tr("The {hidden:,} cases in the middle of the ranking are not shown.", hidden=hidden)
    ends = pd.concat([table.head(TOP), table.tail(BOTTOM)])
    return Table(ends, title, note, exact=table.columns, gap_after=TOP)


def the_ranking(a: ExploratoryFindings) -> Iterator[str]:
    """For the methods paragraph."""
    if not a.ranking:
        return
    directions, held = a.sample.directions, a.ranking.held
    cases = count_of_cases(a.ranking.table["rank"].count())
    yield tr(
        "We ranked {cases} by a composite of the scores, weighted by each factor's share of "
        "the common variance.",
        cases=cases,
    )
    if lower := listed(directions.index[directions < 0], MOST_NAMES):
        yield tr("Lower values of {lower} counted as better.", lower=lower)
    if a.ranking.upset:
        weighted, count = len(directions) - len(held), len(directions)
        yield tr(
            "Since that put a case below one that it equalled or beat on every indicator, the "
            "composite was adjusted by non-negative least squares. This left weight on "
            "{weighted} of the {count} indicators, and none on {held}.",
            weighted=weighted,
            count=count,
            held=listed(held, MOST_NAMES),
        )
