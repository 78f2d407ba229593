"""Read a class list: a roster, or the sheet of marks that a platform gives."""

import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from autograder.answers.personal import normalise
from autograder.classroom.paths import Platform
from fa_teach.validation.errors import InputError

MAX_STUDENTS = 50_000

# Headings, in order of preference, without their spaces and punctuation.
_IDS = [
    "sisuserid",
    "sisid",
    "studentid",
    "studentnumber",
    "studentno",
    "idnumber",
    "学号",
    "学号工号",
]
_IDS += ["id", "userid", "sisloginid", "username", "login", "用户名"]
_IDS += ["email", "emailaddress", "emailadresse", "邮箱", "电子邮件", "电子邮件地址"]
_NAMES = ["fullname", "studentname", "name", "姓名", "全名", "学生姓名", "student", "学生"]
_GIVEN_NAMES = ["firstname", "givenname", "forename", "名字", "名"]
_FAMILY_NAMES = ["lastname", "surname", "familyname", "姓氏", "姓"]
_GROUPS = ["group", "groupname", "team", "小组", "gruppe", "groupe", "grupo", "グループ"]
_NO_ID = {"", "none", "na", "null", "nan", "unknown", "tbd", "tba", "无", "暂无"}
_ROWS = ["no", "number", "序号", "section", "class", "班级"]
_STATUSES = ["status", "state", "状态", "statut", "estado", "ステータス"]
_SUBMITTED = ["lastmodifiedsubmission", "上次修改作业", "zuletztgeändertabgabe"]
# Moodle gives a submission's state only as words, in the instructor's language.
_DRAFT = re.compile("draft|草稿|entwurf|brouillon|borrador|下書き", re.IGNORECASE)
_REOPENED = re.compile("reopened|重新?[开打]|geöffnet|rouvert|reabiert|再オープン", re.IGNORECASE)
_LATE = re.compile(r" - .*(?:\blate\b|迟|spät|retard|retraso|遅)", re.IGNORECASE)


class Person(NamedTuple):
    """One line of a class list."""

    name: str
    ids: tuple[str, ...]  # a student may type any of these; the first is shown
    account: str = ""
    group: str = ""
    status: str = ""  # of their submission, in Moodle's words
    alias: str = ""  # what Moodle calls everybody while marking is blind: "Participant"
    submitted: str = ""  # when they last changed their submission, in Moodle's words

    @property
    def label(self) -> str:
        """The name with an id, which tells namesakes apart."""
        known = [one for one in self.ids[:1] if one != self.name]
        return f"{self.name} ({known[0]})" if known else self.name

    @property
    def is_group(self) -> bool:
        """Whether the line is certain to stand for a whole group."""
        return not self.ids and self.name == self.group

    @property
    def is_anonymous(self) -> bool:
        number = self.account.partition(":")[2]
        return bool(self.alias) and name_key(self.name) == name_key(self.alias + number)

    @property
    def is_draft(self) -> bool:
        return bool(_DRAFT.search(self.status))

    @property
    def is_reopened(self) -> bool:
        """Whether a new attempt has been opened, in which nothing is handed in yet."""
        return bool(_REOPENED.search(self.status))

    @property
    def is_late(self) -> bool:
        """Moodle counts a reopened attempt as late from the moment that it is opened."""
        return bool(_LATE.search(self.status)) and not self.is_reopened


class ClassList(NamedTuple):
    platform: Platform | None
    header: int  # the row that holds the headings
    rows: list[list[str]]  # as they were given
    people: dict[int, Person]  # by row


def read_list(path: Path) -> ClassList:
    from fa_teach.files.spreadsheet import read_cells

    found = parse(read_cells(path), path.name)
    refuse_other_tabs(path, found)
    return found


def refuse_other_tabs(path: Path, found: ClassList) -> None:
    """Only one tab of a workbook is read, so another may not hold students that it lacks."""
    from fa_teach.files.spreadsheet import every_sheet

    names = {name_key(person.name) for person in found.people.values()}
    tabs = every_sheet(path)
    for tab, rows in tabs.items() if len(tabs) > 1 else ():
        try:
            people = parse(rows, path.name).people.values()
        except InputError:  # it is no class list
            continue
        if not any(name_key(person.name) in names for person in people):
            raise InputError(
                f"The tab {tab!r} of {path.name} has other students, and only one tab is read. "
                "Save each tab as a file of its own, and give them in turn."
            )


def parse(rows: list[list[str]], file_name: str, *, or_groups: bool = False) -> ClassList:
    """Find the students in the cells of a roster, or of a platform's sheet.

    With `or_groups`, a sheet that names no students may have a line for each group instead.
    """
    if len(rows) > MAX_STUDENTS:
        raise InputError(f"{file_name} has {len(rows):,} rows. The limit is {MAX_STUDENTS:,}.")
    known = {*_IDS, *_NAMES, *_GIVEN_NAMES, *_FAMILY_NAMES}
    headings = {name_key(cell) for row in rows[:20] for cell in row}
    is_of_groups = or_groups and not headings & known and bool(headings & set(_GROUPS))
    if is_of_groups:
        known = set(_GROUPS)
    scores = [
        (len(known.intersection(map(name_key, row))), len(list(filter(None, row))) > 4)
        for row in rows[:20]
    ]
    top = scores.index(max(scores)) if scores else 0
    header = rows[top] if rows else []
    width = len(header)
    if long := next((row for row in rows[top:] if "".join(row[width:]).strip()), None):
        raise InputError(
            f"In {file_name} the row {', '.join(long)} has more cells than there are headings. "
            "Put quotation marks round a name that has a comma."
        )
    body = {
        number: [" ".join(cell.split()) for cell in row] + [""] * (width - len(row))
        for number, row in enumerate(rows)
        if number > top and row != header and "".join(row).strip()
    }
    platform, people = _people(header, body)
    if is_of_groups and not people:
        people = _groups(header, body)
    if not people:
        raise InputError(
            f"Found no students in {file_name}. It needs a row of headings with `student id` "
            "(学号), `name` (姓名) or both, and then a row for each student."
        )
    return ClassList(platform, top, rows, people)


def _people(
    header: list[str], body: dict[int, list[str]]
) -> tuple[Platform | None, dict[int, Person]]:
    headings = [name_key(cell) for cell in header]
    if "id" in headings and _is_canvas(header):
        return Platform.CANVAS, _canvas_people(headings, body)
    if people := _moodle_people(headings, body):
        return Platform.MOODLE, people
    everybody = {number: _person(headings, row) for number, row in body.items()}
    people = {number: person for number, person in everybody.items() if name_key(person.name)}
    blackboard = "username" in headings and (
        "availability" in headings or any(re.search(r"\|\d+\s*$", cell) for cell in header)
    )
    return Platform.BLACKBOARD if blackboard else None, people


def _groups(header: list[str], body: dict[int, list[str]]) -> dict[int, Person]:
    headings = [name_key(cell) for cell in header]
    groups = {number: _person(headings, row).group for number, row in body.items()}
    return {number: Person(name, (), group=name) for number, name in groups.items() if name}


def _is_canvas(header: list[str]) -> bool:
    """A roster of one's own may have an id and a section too, but no numbered assignments."""
    headings = set(map(name_key, header))
    has_marks = "currentscore" in headings or any(re.search(r"\(\d+\)\s*$", h) for h in header)
    has_sis = bool(headings & {"sisuserid", "sisloginid", "sisid"})
    return has_sis or ("section" in headings and has_marks)


def _person(headings: list[str], row: list[str]) -> Person:
    def cells(wanted: Iterable[str]) -> list[str]:
        return list(filter(None, (row[headings.index(h)] for h in wanted if h in headings)))

    ids = tuple(_unformatted(cell) for cell in cells(_IDS) if name_key(cell) not in _NO_ID)
    parts = cells(_GIVEN_NAMES)[:1] + cells(_FAMILY_NAMES)[:1]
    name = "".join(cells(_NAMES)[:1]) or " ".join(parts) or "".join(ids[:1])
    group, status, submitted = ("".join(cells(h)[:1]) for h in (_GROUPS, _STATUSES, _SUBMITTED))
    return Person(name, ids, group=group, status=status, submitted=submitted)


def _canvas_people(headings: list[str], body: dict[int, list[str]]) -> dict[int, Person]:
    at = headings.index("id")
    others = [*headings[:at], "", *headings[at + 1 :]]
    people = {
        number: _person(others, row)._replace(account=f"{Platform.CANVAS}:{_unformatted(row[at])}")
        for number, row in body.items()
        if row[at]
    }
    return {
        n: one for n, one in people.items() if one.name not in ("Student, Test", "Test Student")
    }


def _moodle_people(headings: list[str], body: dict[int, list[str]]) -> dict[int, Person]:
    """Moodle translates `Participant 51`, but always puts a word first, and the name next."""
    filled = [at for at, heading in enumerate(headings) if heading]
    if len(filled) < 5:
        return {}
    at = headings.index("identifier") if "identifier" in headings else filled[0]
    labels = {n: re.fullmatch(r"([^\W\d]{3}\D*)(\d+)", row[at]) for n, row in body.items()}
    found = {number: label for number, label in labels.items() if label}
    # German and Japanese head the column `ID`, as a roster with ids like `abc123` may.
    is_id = headings[at] in _IDS + _NAMES
    if 2 * len(found) <= len(body) or (is_id and not set(headings) & set(_STATUSES)):
        return {}
    others = [*headings[:at], "", *headings[at + 1 :]]
    if not set(headings) & set(_NAMES) and not set(others[at + 1 : at + 2]) & set(_STATUSES):
        others[at + 1 : at + 2] = _NAMES[:1]
    people = {}
    for number, label in found.items():
        person, account = _person(others, body[number]), f"{Platform.MOODLE}:{label[2]}"
        people[number] = person._replace(
            name=person.name or label[0], account=account, alias=label[1].strip()
        )
    return people


def _unformatted(cell: str) -> str:
    """An id that a spreadsheet has treated as a quantity: `2,026,001` or `2026001.0`."""
    if cell.isdecimal() or cell.strip("0123456789,. '"):
        return cell
    from fa_teach.files.numbers import read_number

    number = read_number(cell)
    return str(int(number)) if number and number == int(number) else cell


def read_roster(path: Path) -> list[Person]:
    people = list(dict.fromkeys(read_list(path).people.values()))
    seen: dict[str, Person] = {}
    for person in people:
        if person.ids and re.fullmatch(r"(?i)\d[.,]\d+e\+\d+", person.ids[0]):
            raise InputError(
                f"Excel has rounded the id of {person.name} in {path.name} to {person.ids[0]}. "
                "Format the column as text and enter the ids again."
            )
        if person.ids and (other := seen.setdefault(id_key(person.ids[0]), person)) != person:
            raise InputError(
                f"{path.name} gives {other.name} and {person.name} the same id, {person.ids[0]}."
            )
    return people


def is_about_students(heading: str) -> bool:
    """Whether a column says who a student is, and so holds no marks."""
    return name_key(heading) in {*_IDS, *_NAMES, *_GIVEN_NAMES, *_FAMILY_NAMES, *_GROUPS, *_ROWS}


@lru_cache(maxsize=MAX_STUDENTS)
def name_key(text: str) -> str:
    """Only the letters and digits, in one case."""
    return re.sub(r"[\W_]", "", normalise(text))


@lru_cache(maxsize=MAX_STUDENTS)
def id_key(text: str) -> str:
    return re.sub(r"^0+(?=.)", "", _unformatted(normalise(text)))  # spreadsheets drop leading zeros


def id_keys(ids: Iterable[str]) -> set[str]:
    """Every way of typing these ids. An e-mail address also serves without its domain."""
    return {id_key(form) for known in ids for form in (known, known.partition("@")[0])}


@lru_cache(maxsize=MAX_STUDENTS)
def spellings(name: str) -> frozenset[str]:
    """The name with any of its words first: `Doe, Jane` is `Jane Doe`."""
    words = re.split(r"[\s,]+", name)[:10]
    return frozenset(name_key("".join(words[i:] + words[:i])) for i in range(len(words))) - {""}
