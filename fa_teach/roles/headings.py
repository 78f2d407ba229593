"""What a file says about its columns, through their headings and labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import chain

from fa_teach.files.names import CODED, NUMBERED, TOTAL, question_numbers
from fa_teach.files.values import RawTable

SEX = "sex|gender|性别"
PERSONAL = (  # the usual background questions
    f"{SEX}|age([a-z]{{1,2}})?|how old are you|年龄|年级"
    "|education|educ?|income|tenure|grade|marital.?status|married|occupation|major"
    "|race|ethnicity|region|school|year of study|group|cond(ition)?|version|consent"
    "|学历|(教育|文化)程度|收入|生活费|职业|婚姻状况|专业|民族|工作年限|政治面貌|组别|分组|版本"
)
WHOLE_HEADING = (  # 'Age', 'Q2. What is your age group?' or '3、您的年级', but not 'Age matters'
    r"(^(q?\d+\W*)?|your (\w+ )?|^(\d+\W*)?([您你]的?.{{0,4}}|[^\x00-\x7f]{{1,2}}))({})"
    r"(.?(group|level|band|bracket|range|cat(egory)?|years?|段|是|为|[(（].*[)）]))?\W*$"
)
INSTRUCTION = re.compile(
    r"attention.?check|attn|please (select|choose)|[此本这该].?题.?请?选|测谎", re.IGNORECASE
)
RANKING = re.compile(r"(rank(ing)?|(综合|总)?(排名|名次|位次))( \(column \d+\))?", re.IGNORECASE)
TO_THE_PERSON = re.compile(r".*[?？]\W*|(\d+\W+)?[您你].*")  # 'Where do you live?'
STATEMENT = re.compile(r"(.*\W)?(I|[Mm]y|me)\b.*|.*我.*|(.+ .+ .+\.|.+。)")  # 'I sleep well'

GRID_ROW = re.compile(r"(.*)\[.+\]")  # Question [row], from Google Forms and LimeSurvey
SERIES = re.compile(r"(.*?\D)\d+(?:[a-z]|[_.]?(?:r|rev))?", re.IGNORECASE)  # A1, Q3_2, Q4b, E2_r
NUMBERING = re.compile(r"(q|v|var|x|t|item|题)[ _]?", re.IGNORECASE)
OPENING = re.compile(r"(\S+ ){3}|[\u4e00-\u9fff]{5}")  # three words: 'How satisfied are '
TICK_BOX = re.compile(r"\d+、?([^—]*)[(（].+[)）]|(.*)_(?:Choice|选项)\d+")  # from 问卷星


def asking_for(table: RawTable, words: str) -> set[str]:
    """The columns whose heading or label asks for one of these things, and for nothing else."""
    pattern = re.compile(WHOLE_HEADING.format(words), re.IGNORECASE)
    return {n for n in table.columns if pattern.search(n) or pattern.search(table.wording(n))}


def families(table: RawTable, names: list[str]) -> list[set[str]]:
    """The groups of these columns that belong together. The first sign of a family counts."""
    numbers = dict(zip(table.columns, question_numbers(table.columns), strict=True))
    signs: list[tuple[Callable[[str], Hashable], int]] = [
        # each with the fewest columns that would not share it by chance
        (lambda name: tuple(table.about(name).value_labels.items()), 3),
        (numbers.get, 2),
        (_stem, 2),
        (lambda name: _opening_words(table.wording(name)), 3),
    ]
    found: list[set[str]] = []
    for sign, fewest in signs:
        groups = defaultdict(set)
        for name in filter(sign, set(names).difference(*found)):
            groups[sign(name)].add(name)
        found += [group for group in groups.values() if len(group) >= fewest]
    return found


def _stem(heading: str) -> str | None:
    """'PU' for 'PU1', and 'Rate' for 'Rate [row]'. Q1, Q2 and Q3 are only numbered."""
    coded = CODED.fullmatch(heading)
    match = GRID_ROW.fullmatch(heading) or SERIES.fullmatch(coded[1] if coded else heading)
    return match[1] if match and not NUMBERING.fullmatch(match[1]) else None


def _opening_words(wording: str) -> str | None:
    numbered = NUMBERED.fullmatch(wording)
    match = OPENING.match(numbered[2] if numbered else wording)
    return match[0] if match else None


def personal_questions(table: RawTable, families: list[set[str]]) -> set[str]:
    """The columns that ask who the person is, or are the tick boxes of one question."""
    boxes = filter(TICK_BOX.fullmatch, chain(*families))
    return {*asking_for(table, PERSONAL), *boxes}


def unlike_the_rest(table: RawTable, names: set[str]) -> set[str]:
    """The columns that have SPSS's nominal level, or are worded as questions, if most are not."""
    nominal = {name for name in names if table.about(name).nominal}
    asking = {name for name in names if TO_THE_PERSON.fullmatch(table.wording(name))}
    return set[str]().union(*(few for few in (nominal, asking) if len(few) < len(names) / 2))


def statements(table: RawTable, names: list[str]) -> set[str]:
    """The columns that are worded as something to agree with."""
    stating = {name for name in names if STATEMENT.fullmatch(table.wording(name))}
    return {name for name in stating if not TO_THE_PERSON.fullmatch(table.wording(name))}


def is_total(heading: str) -> bool:
    """Whether a heading is 'Total' or 'Mean score'. A whole question is not, however it ends."""
    return len(heading.split()) <= 4 and bool(TOTAL.fullmatch(heading))
