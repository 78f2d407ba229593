"""Answers in words, as numbers: '5 = Every day', 'Strongly agree', 'Sometimes' and '比较同意'."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping

import numpy as np

from fa_teach.files.cells import quoted, tidy
from fa_teach.files.numbers import Column, is_text, plain, read_number
from fa_teach.language import listed, tr
from fa_teach.validation.advice import option

FEWEST_ITEMS = 3  # it takes three to identify a factor
MOST_CELLS = 30  # a column with more different cells than this is no rating
SAMPLE = 3_000  # rows enough to judge by
MISSED = 8  # answers expected in a column. Chance gives none of them once in 3,000 times
BEYOND_CHANCE = 2  # standard deviations
ROUNDING = 1e-9  # with three points, either way round gives the same correlations but for this
LABELLED = re.compile(
    r"\(?(-?\d\d?) ?(?:[-=:.、)] ?\(?|(?=分\b))([^\W\d].*?)\)?|(\D+) ?\((-?\d\d?)\)"
)
# A number and words, with no sign between.
BESIDE = re.compile(r"(-?\d\d?) ?(\D+)|(\D+?) ?(-?\d\d?)")
NO_ANSWER = re.compile(  # the label of a code that is no point of the scale
    r"n\.?/?a\.?|dk|missing|refus(ed|al)|no (answer|response)|not (applicable|asked|answered)"
    r"|skipped|does not apply|(i )?do(n.?t| not) know|prefer not to (say|answer)"
    r"|不适用|不知道|拒绝?回?答|缺失|\(?(空|跳过)\)?",
    re.IGNORECASE,
)
DEGREES = [  # from the weakest up
    "slightly|a little|mildly|有点|有些|稍微",
    "somewhat|moderately|tend to|mostly|比较|较|基本",
    "",
    "strongly|very|非常|很|十分",
    "completely|totally|extremely|完全|极其?",
]
CHINESE = "同意|赞同|认同|符合|满意|重要|愿意"
YES = f"agree|satisfied|{CHINESE}"
NO = f"disagree|dissatisfied|不({CHINESE})"
AGREEMENT = [
    *(f"({degree}) ?({NO})|({NO}) ({degree})" for degree in DEGREES[::-1]),
    f"不[太大]({YES})",
    "neutral|undecided|unsure|not sure|neither( .*)?|既不.+也不.+|一般般?|中立|不确定|说不清",
    *(f"({degree}) ?({YES})|({YES}) ({degree})" for degree in DEGREES),
]
FREQUENCY = [  # a scale has a pattern for each rank, from the lowest up
    "never|none|not at all|从不|从来不|从未|(从来)?没有",
    "almost never|very rarely|几乎不|几乎没有|极少",
    "rarely|seldom|很少|较少",
    "occasionally|偶尔",
    "sometimes|有时候?",
    "about half the time",
    "fairly often",
    "often|frequently|经常|常常|时常",
    "very often|very frequently|usually|most of the time",
    "almost always|几乎总是",
    "always|all( of)? the time|总是|一直",
]
INTENSITY = [
    "(very slightly or )?not at all|none|完全不|完全没有|没有",
    "a little( bit)?|slightly|有一点|很轻",
    "somewhat",
    "moderately|中等",
    "quite a bit|偏重",
    "very( much)?|a lot",
    "extremely|严重",
]
SCALES = AGREEMENT, FREQUENCY, INTENSITY
YES_OR_NO = ["no|false|否", "yes|true|是"]


def rank(answer: str, scale: list[str]) -> int | None:
    """Where an answer stands among all the wordings of a scale."""
    words = _bare(answer)
    return next((k for k, wording in enumerate(scale) if re.fullmatch(wording, words)), None)


def _bare(answer: str) -> str:
    """'agree', for 'D. Agree.'."""
    return re.sub(r"^[a-g][.、] ?|[.。]$", "", tidy(plain(answer)).casefold())


def _tied(words: set[str]) -> set[str]:
    """Those of one column's answers that share a rank, as 'Neutral' and 'Not sure' do.

    One question offers both, so they differ, but their order is not known.
    """
    scale, by_rank = _scale_of(words, list(SCALES)), defaultdict(set)
    for word in words:
        by_rank[rank(word, scale)].add(word)
    by_rank.pop(None, None)
    return set().union(*(same for same in by_rank.values() if len(set(map(_bare, same))) > 1))


def point(answer: str) -> str | None:
    """The number in '5 = Every day' or 'Every day (5)'. It is blank for '9 = Don't know'."""
    text = tidy(plain(answer))
    if match := LABELLED.fullmatch(text):
        return "" if NO_ANSWER.fullmatch((match[2] or match[3]).strip()) else match[1] or match[4]
    match = BESIDE.fullmatch(text)  # '5 Always' is a point of a scale, but '5 years' is not
    if match and any(rank(match[2] or match[3], scale) is not None for scale in SCALES):
        return match[1] or match[4]
    return None


def is_answer(cell: str, scales: Collection[list[str]] = SCALES) -> bool:
    return point(cell) is not None or any(rank(cell, scale) is not None for scale in scales)


def _few_words(columns: Mapping[str, object]) -> dict[str, set[str]]:
    """The words in each column that has few different cells."""
    texts = {n: c for n, c in columns.items() if isinstance(c, Column) and c.has_text}
    few = {n: c for n, c in texts.items() if len(c.shapes) <= MOST_CELLS}
    cells = {n: found for n, c in few.items() if len(found := set(c.cells())) <= MOST_CELLS}
    return {name: _words_among(found) for name, found in cells.items()}


def _words_among(cells: set[str]) -> set[str]:
    """'None' is usually a gap, but beside 'A little' or 'Often' it is the lowest answer."""
    words = set(filter(is_text, cells))
    amounts = FREQUENCY, INTENSITY
    if any(rank(word, scale) is not None for word in words for scale in amounts):
        words |= {cell for cell in cells if _bare(cell) == "none"}
    return words


def code_answers(columns: dict[str, Column], width: int, notes: list[str]) -> dict[str, Column]:
    """The columns of answers, in numbers. It takes three such columns to make a questionnaire.

    Yes and no are mostly background, so they count only if they fill half of the table's `width`.
    """
    words = _few_words(columns)
    binary = sum(all(is_answer(w, [YES_OR_NO]) for w in found) for found in words.values())
    scales = list(SCALES)
    if binary >= width / 2:
        scales.append(YES_OR_NO)
    known = {word for word in set().union(*words.values()) if is_answer(word, scales)}
    words = {name: found for name, found in words.items() if len(found & known) >= len(found) / 2}
    if len(words) < FEWEST_ITEMS:
        return {}
    codes = {n: {w: p for w in found if (p := point(w)) is not None} for n, found in words.items()}
    if any(codes.values()):
        notes.append(tr("Read each labelled answer, such as '5 = Always', as its number."))
    numbered = {name: columns[name].replace(codes[name]) for name in words}
    for scale in scales:
        ranks = {w: k for w in known if (k := rank(w, scale)) is not None}
        on_scale = {n: found for n, found in words.items() if _scale_of(found, scales) is scale}
        for names, numbers in _number_the_words(on_scale, ranks, numbered):
            for name in names:
                codes[name] |= {word: str(number) for word, number in numbers.items()}
            if shown := {number: tidy(word) for word, number in numbers.items()}:
                key = ", ".join(f"{number} = {shown[number]}" for number in sorted(shown))
                notes.append(tr("Read answers in words as numbers: {key}.", key=key))
    # A column with a word of no known place stays in words, and is not half read.
    whole = [name for name in words if words[name] <= codes[name].keys() - _tied(words[name])]
    return {name: columns[name].replace(codes[name]) for name in whole}


def unknown_answers(columns: Mapping[str, object], unread: Collection[str]) -> str | None:
    """A message about columns that stayed in words, although others offer the same answers."""
    words = _few_words(columns)
    rated = [name for name in words if name in unread and _looks_like_a_rating(words[name], words)]
    if not rated:
        return None
    offered = sorted(set().union(*(words[name] for name in rated)))
    tied = set().union(*(_tied(words[name]) for name in rated))
    unknown = [word for word in offered if word in tied or not is_answer(word)] or offered
    return tr(
        "The answers in {rated} look like ratings, but the place of {words} on the scale is not "
        "known. Correct any misspelling, or replace the words by numbers. Only if a word "
        "means no answer, and is no midpoint, name it in {option}. If these are not items, "
        "add {other}.",
        rated=listed(rated),
        words=listed(map(quoted, unknown), 5),
        option=option("na_values"),
        other=option("exclude", rated),
    )


def _looks_like_a_rating(own: set[str], words: dict[str, set[str]]) -> bool:
    """Whether enough columns share three of its answers. Unknown words take one column more."""
    alike = sum(len(own & other) >= 3 for other in words.values())
    if any(map(is_answer, own)):
        return alike >= FEWEST_ITEMS
    return alike > FEWEST_ITEMS


def _scale_of(words: set[str], scales: list[list[str]]) -> list[str]:
    """A column has one scale: the one that holds most of its words."""
    return max(scales, key=lambda scale: sum(rank(word, scale) is not None for word in words))


def _number_the_words(
    words: dict[str, set[str]], ranks: dict[str, int], columns: dict[str, Column]
) -> Iterator[tuple[list[str], dict[str, int]]]:
    """Each group of columns that offer the same answers, and the number for each answer."""
    ranks = _with_rewordings_joined(ranks, words)
    used = {n: Counter(ranks[c] for c in columns[n].cells() if c in ranks) for n in words}
    for offered, names in _group_by_answers_offered(used).items():
        cells = {cell for name in names for cell in columns[name].cells()}
        typed_numbers = _points_among(cells)
        numbers = _number_the_ranks(offered, typed_numbers)
        coding = {word: numbers[k] for word, k in sorted(ranks.items()) if k in numbers}
        if typed_numbers:
            coding = _right_way_round(coding, [columns[name] for name in names])
        yield names, coding


def _with_rewordings_joined(ranks: dict[str, int], words: dict[str, set[str]]) -> dict[str, int]:
    """Neighbouring ranks are one point if each has its own block of columns, and none has both.

    So it is with 'Agree' in one question and 'Somewhat satisfied' in the next.
    """
    joined: dict[int, int] = {}
    lowest, below = 0, set[str]()
    for k in sorted(set(ranks.values())):
        using = {name for name, found in words.items() if k in map(ranks.get, found)}
        if min(len(using), len(below)) >= FEWEST_ITEMS and using.isdisjoint(below):
            below |= using
        elif using:
            lowest, below = k, using
        joined[k] = lowest if using else k
    return {word: joined[k] for word, k in ranks.items()}


def _points_among(cells: set[str]) -> set[int]:
    """The whole numbers. A negative one is a point beside its opposite, and otherwise a code."""
    whole = {int(x) for x in map(read_number, cells) if x is not None and x == int(x)}
    return {number for number in whole if abs(number) in whole}


def _right_way_round(upwards: dict[str, int], columns: list[Column]) -> dict[str, int]:
    """The words' numbers in 'Never, 2, 3, 4, Always' or its mirror image, or none if in doubt.

    Only the data can tell which it is. With its ends swapped, a rating is out of order, and so
    correlates less with the others.
    """
    points = sorted(set(upwards.values()))
    mirrored = dict(zip(points, reversed(points), strict=True))
    downwards = {word: mirrored[number] for word, number in upwards.items()}
    gain = _coherence(columns, downwards) - _coherence(columns, upwards)
    if gain < ROUNDING:
        return upwards
    return downwards if gain > BEYOND_CHANCE else {}


def _coherence(columns: list[Column], numbers: dict[str, int]) -> float:
    """√(nΣr²) over the pairs of columns, if the words have these numbers. Its SD is about 1."""
    import pandas as pd  # here, so that grading a class need not wait for it

    table = pd.DataFrame([column.cells()[:SAMPLE] for column in columns]).T
    X = table.map(lambda cell: numbers.get(cell, cell)).apply(pd.to_numeric, errors="coerce")
    r = np.triu(X.corr().fillna(0), 1)
    return float(np.sqrt(len(X) * np.sum(r**2)))


def _group_by_answers_offered(used: dict[str, Counter[int]]) -> dict[tuple[int, ...], list[str]]:
    """The ranks that were offered, and the columns that offered them.

    An answer that nobody gave in one column still counts as a point there. But ranks that three
    columns all skip, though they are common in others, belong to a longer scale.
    """
    every_rank = sorted(set().union(*used.values()))
    usual = {k: np.mean([own[k] for own in used.values() if k in own]) for k in every_rank}
    skipped = {
        name: {k for k in every_rank if min(own) < k < max(own)} - own.keys()
        for name, own in used.items()
        if own
    }
    groups = defaultdict(list)
    for name, gaps in skipped.items():
        offered = every_rank
        alike = list(skipped.values()).count(gaps)
        if alike >= FEWEST_ITEMS and sum(usual[k] for k in gaps) >= MISSED:
            offered = [k for k in every_rank if k not in gaps]
        groups[tuple(offered)].append(name)
    return groups


def _number_the_ranks(offered: tuple[int, ...], typed_numbers: Collection[int]) -> dict[int, int]:
    """Count the ranks from 1 or, in 'Never, 2, 3, 4, Always', give them the unused numbers."""
    low, high = 1, len(offered)
    if typed_numbers:
        low = max(min(typed_numbers) - 1, -5)  # scales lie within -5 to 11
        high = min(max(typed_numbers) + 1, 11)
    free = [number for number in range(low, high + 1) if number not in typed_numbers]
    return dict(zip(offered, free, strict=True)) if len(free) == len(offered) else {}
