"""Marks from elsewhere, such as a quiz or a report.

Every sheet is kept as it was read, and matched to the students when the marks are wanted. So a
later roster can still find the owner of a line.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.folder import ClassFolder
from autograder.classroom.opening import open_class
from autograder.classroom.outputs import TERM, Outputs
from autograder.classroom.publishing.pages import term_facts
from autograder.classroom.results.assignment import read_register
from autograder.classroom.results.student_result import Status
from autograder.classroom.students.class_lists import Person
from autograder.classroom.students.register import Register
from autograder.classroom.students.rosters import as_person
from autograder.classroom.students.student import Student
from autograder.classroom.tables import lists, number
from autograder.classroom.term.mark_sheets import Value, read_marks
from autograder.notebooks import masters
from fa_teach.files.atomic import write
from fa_teach.validation.errors import InputError

UNCLEAR = "undecided: it is not clear which line of the sheet is theirs"
MISTYPED = "undecided: the sheet has their name with another id"
SEVERAL = "undecided: the sheet gives several marks"
_DOUBTS = UNCLEAR, MISTYPED, SEVERAL
RESERVED = {
    "student",
    "id",
    "total",
    "max",
    "term_total",
    "missing",
    "excused",
    "undecided",
    "note",
}

REPLACED = "Replaced"
PASSED_OVER = "Passed over, since a newer sheet has replaced them (correct that sheet instead)"
UNDECIDED = "Undecided, until you add a sheet with one line for the student, and their id"
REMOVED = "Removed, since the file no longer gives them"
KEPT = "Kept from an earlier file of this name (to remove a mark, write `absent`)"
MENDED = "Removed, since this sheet gives the same marks to students of the class"
STRANGERS = "On no roster, and kept in rows of their own"


class _Sheet(NamedTuple):
    source: str
    when: str
    out_of: float
    lines: list[tuple[Person, Value]]
    # The chapters that had been graded when the name was first used. Its lines mean their groups.
    graded: Sequence[str] = ()


class _Given(NamedTuple):
    value: Value
    source: str


@dataclass
class AddedMarks:
    """`marks` are out of `out_of`, which is the latest sheet's."""

    name: str
    out_of: float
    marks: dict[Student, Value] = field(default_factory=dict)
    told: dict[str, list[str]] = field(default_factory=dict)  # what the latest sheet did
    has_strangers: bool = False  # whether any line fits nobody in a class that is known


def add_marks(
    root: Path, name: str, path: Path, *, out_of: float | None = None, column: str | None = None
) -> list[str]:
    """A second sheet under one name adds to the first, and corrects it. Returns remarks."""
    with open_class(root) as folder:
        name = _checked_name(folder, name)
        sheets = _load(folder, name)
        try:
            found = read_marks(path, name, column, out_of)
        except InputError:
            if out_of is not None or not sheets:
                raise
            found = read_marks(path, name, column, sheets[-1].out_of)
        when = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
        register = read_register(folder)
        graded = next((sheet.graded for sheet in sheets if sheet.graded), list(register.works))
        sheets.append(_Sheet(str(path.resolve()), when, found.out_of, found.lines, graded))
        everybody = register.listed
        added = _resolve(name, sheets, register)
        stored = [sheet._asdict() for sheet in sheets]
        write(folder.added_marks / f"{name}.json", json.dumps(stored, ensure_ascii=False))
        outputs = Outputs(folder)
        outputs.withdraw(TERM, term_facts(folder, register))
    lacking = [student.label for student in everybody if student not in added.marks]
    count = sum(isinstance(value, float) for value in added.marks.values())
    return [
        *lists(added.told | {f"No mark yet for {name}, which counts as missing": lacking}),
        *how_to_remove(folder, [added]),
        *outputs.remarks,
        f"Read {found.heading!r}. {name} now has {count} marks, out of {number(added.out_of)}.",
    ]


def how_to_remove(folder: ClassFolder, marks: Sequence[AddedMarks]) -> list[str]:
    """The way out of lines that were a mistake, for each name that has any which fit nobody."""
    return [
        f"If a line of {one.name} that fits nobody is a mistake, delete "
        f"{folder.added_marks / one.name}.json, and add the right sheets again."
        for one in marks
        if one.has_strangers
    ]


def names(folder: ClassFolder) -> list[str]:
    return sorted(path.stem for path in folder.added_marks.glob("*.json"))


def read_added(folder: ClassFolder, register: Register) -> list[AddedMarks]:
    return [_resolve(name, _load(folder, name), register) for name in names(folder)]


def _checked_name(folder: ClassFolder, name: str) -> str:
    """The name as it was first spelt."""
    if not re.fullmatch(r"\w[\w .-]{0,59}(?<![ .])", name):
        raise InputError(f"{name!r} cannot name marks. Use letters and digits, as in week2.")
    chapters = masters.chapters(folder.source)
    if name.casefold() in RESERVED or name in chapters or name.isdecimal():
        raise InputError(f"{name!r} would be taken for a chapter or a column. Choose another name.")
    return next((known for known in names(folder) if known.casefold() == name.casefold()), name)


def _load(folder: ClassFolder, name: str) -> list[_Sheet]:
    path = folder.added_marks / f"{name}.json"
    try:
        stored = json.loads(path.read_bytes()) if path.exists() else []
        return [
            _Sheet(**sheet | {"lines": [(as_person(one), value) for one, value in sheet["lines"]]})
            for sheet in stored
        ]
    except (ValueError, LookupError, TypeError):
        raise InputError(f"{path} is damaged. Delete it, and add those marks again.") from None


def _resolve(name: str, sheets: list[_Sheet], register: Register) -> AddedMarks:
    added = AddedMarks(name, sheets[-1].out_of)
    given: dict[Student, list[_Given]] = defaultdict(list)  # from the oldest to the newest
    earlier: list[dict[Student, list[Value]]] = []
    for sheet in sheets:
        added.told = defaultdict(list)
        values = _by_student(sheet, register, added)
        _drop_what_has_gone(given, values, sheet.source, added)
        for before in earlier:
            for student in _mended(before, values):
                if removed := given.pop(student, None):
                    added.told[MENDED].append(f"{student.label}: {_text(removed[-1].value)}")
        earlier.append(values)
        for student, own in values.items():
            _give(student, _Given(_one_value(own), sheet.source), given[student], added)
    added.marks = {student: own[-1].value for student, own in given.items() if own}
    if not all(map(_is_stranger, register.directory.students)):
        added.has_strangers = any(map(_is_stranger, added.marks))
    return added


def _is_stranger(student: Student) -> bool:
    """Whether only a sheet of marks knows of them."""
    return not (student.is_listed or any(student.sent.values()))


def _mended(before: dict[Student, list[Value]], now: dict[Student, list[Value]]) -> list[Student]:
    """The strangers in an earlier sheet who were students under a garbled name or a wrong id.

    Either the new sheet is the earlier one again, with their marks beside other students, or it
    has the same name with the same mark.
    """
    marked = {student for student, own in before.items() if own[0] not in _DOUBTS}
    lost = {student: before[student] for student in marked - now.keys()}
    found = {one: own for one, own in now.items() if one not in marked and not _is_stranger(one)}
    strangers = [student for student in before if student in lost and _is_stranger(student)]
    old_marks = Counter(value for own in lost.values() for value in own)
    new_marks = Counter(value for own in found.values() for value in own)
    if len(strangers) == len(lost) and len(marked) > 1 and old_marks == new_marks:
        return strangers
    return [
        stranger
        for stranger in strangers
        if any(stranger.names & one.names and lost[stranger] == own for one, own in found.items())
    ]


def _by_student(sheet: _Sheet, register: Register, added: AddedMarks) -> dict[Student, list[Value]]:
    found: dict[Student, list[Value]] = defaultdict(list)
    doubts: dict[Student, Value] = {}
    for person, value in sheet.lines:
        if value == "":
            continue
        if isinstance(value, int | float):
            value = round(value * added.out_of / sheet.out_of, 6)
        members = register.members(person, sheet.graded)
        students = members or _individuals(person, register)
        if len(students) > 1 and not members:
            doubts |= dict.fromkeys(students, UNCLEAR)
            continue
        if not students:
            doubts |= dict.fromkeys(register.directory.by_name(person.name), MISTYPED)
            students = [register.admit(person)]
        for student in students:
            found[student].append(value)
            if register.rosters and not student.is_listed:
                added.told[STRANGERS].append(student.label)
    return {student: [doubt] for student, doubt in doubts.items()} | found


def _individuals(line: Person, register: Register) -> list[Student]:
    """Group 7's mark is not student 7's, even on a roster that has ids and no names."""
    numbered = register.directory.by_id(line.name) if line.is_group else []
    return [one for one in register.find(line) if not (one.is_listed and one in numbered)]


def _drop_what_has_gone(
    given: dict[Student, list[_Given]],
    values: dict[Student, list[Value]],
    source: str,
    added: AddedMarks,
) -> None:
    """A file that still marks most of its students is a corrected edition, and replaces itself.

    Any other may be a second section's download that was saved under the same name.
    """
    before = [student for student, own in given.items() if own and own[-1].source == source]
    gone = [student for student in before if student not in values]
    is_edition = 2 * len(gone) < len(before)
    names_now = {name for student in values for name in student.names}
    for student in gone:
        is_corrected = is_edition or (not student.is_listed and student.names & names_now)
        said = f"{student.label}: {_text(given[student][-1].value)}"
        added.told[REMOVED if is_corrected else KEPT].append(said)
        if is_corrected:
            given[student] = [one for one in given[student] if one.source != source]


def _give(student: Student, new: _Given, earlier: list[_Given], added: AddedMarks) -> None:
    """A mark that another file has replaced does not come back."""
    if earlier:
        last = earlier[-1]
        if new.value == last.value or new.value == MISTYPED:
            return
        is_old = last.source != new.source and any(new.value == one.value for one in earlier)
        is_unfinished = new.value == Status.AWAITING and isinstance(last.value, float)
        if (is_old and last.value not in _DOUBTS) or is_unfinished:
            added.told[PASSED_OVER].append(f"{student.label}: {_text(new.value)}")
            return
        said = f"{student.label}: {_text(last.value)} is now {_text(new.value)}"
        added.told[REPLACED].append(said)
    if new.value in _DOUBTS:
        added.told[UNDECIDED].append(f"{student.label}: {_text(new.value).partition(': ')[2]}")
    earlier.append(new)


def _one_value(values: list[Value]) -> Value:
    """An attempt that is unfinished gives way to one that has a mark."""
    final = list(dict.fromkeys(value for value in values if value != Status.AWAITING))
    return SEVERAL if len(final) > 1 else next(iter(final), Status.AWAITING)


def _text(value: Value) -> str:
    return value if isinstance(value, str) else number(value)
