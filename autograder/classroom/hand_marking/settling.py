"""The instructor's decision on a piece of work: the same words in a command and in a sheet."""

import re
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.collecting import attempts
from autograder.classroom.collecting.collect import copy_for_nbgrader
from autograder.classroom.collecting.senders import notebooks
from autograder.classroom.folder import ClassFolder
from autograder.classroom.opening import open_class
from autograder.classroom.publishing.pages import Published, publish
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.records.history import Change, Kind
from autograder.classroom.records.work import File, Work
from autograder.classroom.results.assignment import Assignment, Part, read_assignment, read_register
from autograder.classroom.results.student_result import StudentResult
from autograder.classroom.students.directory import listed
from autograder.classroom.students.holds import owner_key
from autograder.classroom.students.register import Register
from fa_teach.validation.errors import InputError

USAGE = "accept, ignore, use FILE, give ID (several for a group: give ID; ID), or undo"


class Verb(StrEnum):
    ACCEPT = "accept"  # the work counts as it stands
    IGNORE = "ignore"  # it does not count
    USE = "use"  # this one of its files counts
    GIVE = "give"  # it belongs to these students
    UNDO = "undo"  # forget every `accept`, `ignore` and `give`


class Decision(NamedTuple):
    verb: Verb
    what: str = ""

    def __str__(self) -> str:
        return f"{self.verb} {self.what}".strip()

    @classmethod
    def read(cls, text: str) -> "Decision":
        word, _, what = " ".join(text.split()).partition(" ")
        verb = next((verb for verb in Verb if verb == word.casefold()), None)
        if not verb or bool(what) != (verb in (Verb.USE, Verb.GIVE)):
            raise InputError(f"{text!r} is no decision. Write one of these: {USAGE}.")
        return cls(verb, what)

    def concerns(self, row: StudentResult) -> bool:
        """Whether it is meant for this chapter, of the several that a student has handed in."""
        return self.verb is not Verb.USE or bool(_files_named(row.work, self.what))


def settle(root: Path, chapter: str, student: str, decision: Decision) -> Published:
    """Another file may count afterwards, which `grading.grade` then has to run."""
    with open_class(root) as folder:
        chapters, register = folder.chapters(chapter), read_register(folder)
        parts = find(read_assignment(folder, chapters, register), student)
        parts = [part for part in parts if part.row.work.files] or parts
        parts = [part for part in parts if decision.concerns(part.row)] or parts[:1]
        for results, row in parts:
            apply(folder, register, results.chapter, row, decision, "fa-grade settle")
        for results, row in parts:
            with Gradebook(folder, results.chapter) as book:
                book.save([row.work])
        return publish(folder, chapters)


def find(assignment: Assignment, name: str) -> list[Part]:
    """By the first column of grades.csv, or by a name or id on the roster that is one row's."""

    def is_called(row: StudentResult) -> bool:
        return any(name in (row.name, one.name) or one.has_this_id(name) for one in row.people)

    parts = [part for part in assignment.parts if part.row.work.student]
    found = [part for part in parts if part.row.work.name == name]
    found = found or [part for part in parts if is_called(part.row)]
    if not found or len({part.results.chapter for part in found}) < len(found):
        who = "Several students" if found else "Nobody"
        raise InputError(
            f"{who} called {name!r} handed in {assignment.name}. "
            "Give the name in the first column of grades.csv."
        )
    return found


def apply(
    folder: ClassFolder,
    register: Register,
    chapter: str,
    row: StudentResult,
    decision: Decision,
    source: str,
) -> None:
    """Change `row.work`, which the caller saves. A decision that is refused changes nothing."""
    work, was = row.work, row.status_text
    match decision.verb:
        case Verb.ACCEPT:
            accept(row)
        case Verb.USE:
            before = work.digest
            attempts.use(work, _file(work, decision.what))
            copy_for_nbgrader(folder, chapter, work, before)
        case Verb.GIVE:
            work.given_to = _owners(register, chapter, decision.what)
            work.accepted.append(owner_key(work.digest))
        case Verb.UNDO:
            work.given_to, work.accepted = [], []
    work.ignored = decision.verb is Verb.IGNORE
    work.history.append(Change(Kind.DECISION, "", was, str(decision), source))


def is_in_force(row: StudentResult, decision: Decision) -> bool:
    """Whether applying the decision would change nothing."""
    work = row.work
    match decision.verb:
        case Verb.IGNORE:
            return work.ignored
        case Verb.USE:
            return _file(work, decision.what).counted and not attempts.hold(work)
        case Verb.GIVE:
            return work.given_to == _names(decision.what)
        case Verb.UNDO:
            return not (work.ignored or work.given_to or work.accepted)
    return not (work.ignored or row.holds)


def accept(row: StudentResult) -> None:
    row.work.accepted += [hold.key for hold in row.holds]


def _file(work: Work, name: str) -> File:
    found = _files_named(work, name)
    if len({file.digest for file in found}) != 1:
        choices = "; ".join(map(attempts.describe, notebooks(work.files))) or "none"
        raise InputError(f"{name!r} is not exactly one of the notebooks of {work.name}: {choices}.")
    return found[0]


def _files_named(work: Work, name: str) -> list[File]:
    """By its code, by its path in the download, or by the end of that path."""
    choices, name = notebooks(work.files), Path(name).as_posix()
    found = [file for file in choices if name in (file.path, attempts.code(file))]
    ends = tuple(f"{before}{name}{after}" for before in "/_" for after in ("", ".ipynb"))
    return found or [file for file in choices if f"/{file.path}".endswith(ends)]


def _owners(register: Register, chapter: str, text: str) -> list[str]:
    names = _names(text)
    for name in names:
        if len(found := register.directory.lookup(chapter, name)) != 1:
            fits = listed(found) or "nobody on the roster"
            hint = "" if register.rosters else " First give `fa-grade grade` a --roster."
            raise InputError(f"{name!r} fits {fits}. Give one student's id.{hint}")
    return names


def _names(text: str) -> list[str]:
    return [name.strip() for name in re.split("[;；]", text) if name.strip()]
