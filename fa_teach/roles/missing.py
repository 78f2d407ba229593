"""Values that stand for a missing answer, or are slips of the finger."""

from collections.abc import Iterator

import pandas as pd

from fa_teach.roles.correlations import Evidence, RankCorrelations
from fa_teach.roles.questions import BATTERY, Questions
from fa_teach.roles.scales import (
    CODES,
    DOWN,
    FIRM,
    POINTS,
    SURE_CODES,
    UP,
    Counts,
    expected_beyond,
    is_rating,
    span,
)

NOT_APPLICABLE = 0, 6, 8, 9  # what it is coded as, next to a scale of 5, 7 or 8 points
RECURS = 3  # a value that occurs so often is no slip
FEWEST_VALUES = 5  # fewer have no range to speak of

Cell = tuple[str, float]  # a value in a column, wherever it occurs there
Verdicts = dict[Cell, Evidence]  # whether each suspect value is a real answer


def judge_values(counts: Counts, questions: Questions) -> Verdicts:
    """The items' values that are not, or may not be, real answers."""
    apart = {name: _codes_apart(own) for name, own in counts.items()}
    verdicts = _usual_codes(counts, apart)
    ratings = {name: own for name, own in counts.items() if is_rating(own)}
    if questions.is_questionnaire and len(ratings) >= BATTERY:
        verdicts |= _off_the_scale(ratings, questions)
    # A file keeps to one code, so where it is sure in one column, it is sure in all.
    sure = {value for (_, value), verdict in verdicts.items() if verdict is Evidence.NO}
    verdicts |= {(name, code): Evidence.NO for name in counts for code in apart[name] & sure}
    return {cell: verdict for cell, verdict in verdicts.items() if verdict is not Evidence.YES}


def codes_in_background(counts: Counts, in_items: Verdicts) -> Verdicts:
    """An age of -99 is missing, and so is one of 99 if the items use that code."""
    known = {value for (_, value), verdict in in_items.items() if verdict is Evidence.NO}
    known.update(SURE_CODES)
    return {
        (name, code): Evidence.NO for name in counts for code in _codes_apart(counts[name]) & known
    }


def likely_codes(counts: pd.Series) -> list[float]:
    """A first guess, which keeps codes out of the correlations that the final verdicts need."""
    if not is_rating(counts):
        return list(SURE_CODES)
    return [*_codes_apart(counts), *_far_out(counts, span(counts).high)]


# In any column


def _codes_apart(counts: pd.Series) -> set[float]:
    """The usual codes that lie beyond all other values, by more than half their range."""
    is_code = counts.index.isin(CODES)
    codes, rest = counts.index[is_code], counts.index[~is_code]
    if len(rest) < 2:
        return set()
    low, high = rest[0], rest[-1]
    margin = max((high - low) / 2, 1)  # -1 is next to 0, and not apart
    return {c for c in codes if not low - margin <= c <= high + margin or c <= -99 < 0 <= low}


def _usual_codes(counts: Counts, apart: dict[str, set[float]]) -> Verdicts:
    """Among measurements, -99 or 999 is missing if it recurs. A recurring 99 or -1 may be real."""
    verdicts = {}
    for code in sorted(set().union(*apart.values())):
        names = [name for name in counts if code in apart[name]]
        recurs = sum(counts[name][code] for name in names) >= RECURS
        for name in names:
            if code in SURE_CODES:
                sure = recurs or (code < 0 and code in strays(counts[name].index))
                verdicts[name, code] = Evidence.NO if sure else Evidence.UNCLEAR
            elif recurs:
                verdicts[name, code] = Evidence.UNCLEAR
    return verdicts


def strays(values: pd.Index) -> list[float]:
    """An end value that is further from its neighbour than twice the range of all the others."""
    if len(values) < FEWEST_VALUES:
        return []
    gaps = {values[0]: values[1] - values[0], values[-1]: values[-1] - values[-2]}
    whole = values[-1] - values[0]
    return [end for end, gap in gaps.items() if gap > 2 * (whole - gap)]


# In the ratings of a questionnaire


def _off_the_scale(ratings: Counts, questions: Questions) -> Verdicts:
    """A family's scale ends at the outermost point that it uses, if any three items reach that."""
    spans = {name: span(own) for name, own in ratings.items()}
    lowest = sorted(own.low for own in spans.values())[BATTERY - 1]
    highest = sorted(own.high for own in spans.values())[-BATTERY]
    verdicts: Verdicts = {}
    for family in _by_family(ratings, questions.families):
        low = max(lowest, min(spans[name].low for name in family))
        high = min(highest, max(spans[name].high for name in family))
        for end, way in (low, DOWN), (high, UP):
            verdicts |= _at_the_end(family, end, way, questions.correlations)
            verdicts |= _beyond_the_end(family, end, way, questions.correlations)
        for name, own in family.items():
            far = _far_out(own, max(high, spans[name].high))
            verdicts |= {(name, value): Evidence.NO for value in far}
    return verdicts


def _by_family(ratings: Counts, families: list[set[str]]) -> Iterator[Counts]:
    """The ratings of each family, and then those that have none."""
    for names in [*families, set(ratings).difference(*families)]:
        if family := {name: own for name, own in ratings.items() if name in names}:
            yield family


def _far_out(counts: pd.Series, top: int) -> list[float]:
    """The values on no scale that are usual codes, negative or twice the top, as no tail is."""
    values = counts.index[~counts.index.isin(POINTS)]
    return list(values[values.isin(CODES) | (values < POINTS[0]) | (values > 2 * top)])


def _at_the_end(family: Counts, end: int, way: int, correlations: RankCorrelations) -> Verdicts:
    """If every item offers 'not applicable', its code looks like the end of the scale."""
    names = [name for name, own in family.items() if end in own.index]
    if end in NOT_APPLICABLE and correlations.is_answer(names, end, way) is Evidence.NO:
        return {(name, end): Evidence.UNCLEAR for name in names}
    return {}


def _beyond_the_end(family: Counts, end: int, way: int, correlations: RankCorrelations) -> Verdicts:
    """A 6 beside a scale of five points may be a code, a slip, or a point of a longer scale."""
    next_point = end + way
    stopping = [own for own in family.values() if next_point not in own.index]
    pooled = pd.Series({v: sum(own.get(v, 0) for own in stopping) for v in (end - way, end)})
    if expected_beyond(pooled, end, way) < FIRM:
        return {}
    verdicts: Verdicts = {}
    next_to_the_end = []
    for name, own in family.items():
        beyond = own[(own.index - end) * way > 0]
        if (beyond.drop(CODES, errors="ignore") >= RECURS).sum() > 1:
            continue  # a longer scale
        if next_point in beyond.index:
            next_to_the_end.append(name)
        else:
            verdicts |= {(name, value): Evidence.NO for value in beyond.index}
    verdict = correlations.is_answer(next_to_the_end, next_point, way)
    if verdict is Evidence.UNCLEAR and all(family[n][next_point] < RECURS for n in next_to_the_end):
        verdict = Evidence.NO
    return verdicts | {(name, next_point): verdict for name in next_to_the_end}
