"""What a file says about its columns, through their headings and labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from fa_teach.files.names import CODED, NUMBERED, TOTAL, question_numbers
from fa_teach.files.values import RawTable

SEX = "sex|gender|性别"
PERSONAL = (  # the usual background questions
    f"{SEX}|age([a-z]{{1,2}})?|how old are you|年龄|年级"
    "|education|educ?|income|tenure|grade|marital.?status|married|occupation|major"
    "|race|ethnicity|region|school|year of study|group|condition|version|consent"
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


def asking_for(table: RawTable, names: Iterable[str], words: str) -> list[str]:
    """The columns whose heading or label asks for one of these things, and for nothing else."""
    pattern = re.compile(WHOLE_HEADING.format(words), re.IGNORECASE)
    return [n for n in names if pattern.search(n) or pattern.search(table.wording(n))]


def families(table: RawTable, names: list[str]) -> dict[str, set[str]]:
    """For each of these columns that has a family, its members. The first sign of one counts."""
    signs = [  # each with the fewest columns that would not share it by chance
        ({name: _answers_offered(table, name) for name in names}, 3),
        (dict(zip(table.columns, question_numbers(table.columns), strict=True)), 2),
        ({name: _stem(name) for name in names}, 2),
        ({name: _opening_words(table.wording(name)) for name in names}, 3),
    ]
    found: dict[str, set[str]] = {}
    for sign, fewest in signs:
        groups = defaultdict(set)
        for name in names:
            if sign[name] and name not in found:
                groups[sign[name]].add(name)
        for members in groups.values():
            if len(members) >= fewest:
                found |= dict.fromkeys(members, members)
    return found


def _answers_offered(table: RawTable, name: str) -> str | None:
    labels = table.about(name).value_labels
    return repr(labels) if labels else None


def _stem(heading: str) -> str | None:
    """'PU' for 'PU1', and 'Rate' for 'Rate [row]'. Q1, Q2 and Q3 are only numbered."""
    coded = CODED.fullmatch(heading)
    match = GRID_ROW.fullmatch(heading) or SERIES.fullmatch(coded[1] if coded else heading)
    return match[1] if match and not NUMBERING.fullmatch(match[1]) else None


def _opening_words(wording: str) -> str | None:
    numbered = NUMBERED.fullmatch(wording)
    match = OPENING.match(numbered[2] if numbered else wording)
    return match[0] if match else None


def personal_questions(table: RawTable, names: list[str]) -> set[str]:
    """The columns that ask who the person is, or are the tick boxes of one question."""
    boxes = filter(TICK_BOX.fullmatch, families(table, names))
    return {*asking_for(table, names, PERSONAL), *boxes}


def unlike_items(table: RawTable, names: list[str], items: set[str]) -> set[str]:
    """The columns that bear a mark which most of the items lack."""
    offered = Counter(_answers_offered(table, name) for name in names)
    labelled = [name for name in names if table.about(name).value_labels]
    nominal = {name for name in names if table.about(name).nominal}
    asking = {name for name in names if TO_THE_PERSON.fullmatch(table.wording(name))}
    own_answers = {name for name in labelled if offered[_answers_offered(table, name)] == 1}
    unlike: set[str] = set()
    for marked in nominal, asking, own_answers:
        if len(marked & items) < len(items) / 2:
            unlike |= marked
    return unlike


def is_total(heading: str) -> bool:
    """Whether a heading is 'Total' or 'Mean score'. A whole question is not, however it ends."""
    return len(heading.split()) <= 4 and bool(TOTAL.fullmatch(heading))


def is_statement(wording: str) -> bool:
    """Whether a column is worded as something to agree with."""
    return bool(STATEMENT.fullmatch(wording)) and not TO_THE_PERSON.fullmatch(wording)
