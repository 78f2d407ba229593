"""Who gets a paper. A student keeps theirs when a roster gives them another id or name."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.folder import ClassFolder
from autograder.classroom.quizzes.record import QuizRecord
from autograder.classroom.results.assignment import read_register
from autograder.classroom.students.changes import leavers
from autograder.classroom.students.class_lists import Person, id_key, read_roster
from autograder.classroom.students.register import Register


class Candidate(NamedTuple):
    id: str
    name: str
    seed: str  # their paper is drawn from it, so it must be the same in every version


def candidates(
    folder: ClassFolder, class_list: Path | None, record: QuizRecord
) -> tuple[list[Candidate], list[str]]:
    """Those on the list given now, or else on the quiz's own list, or else on the class's.

    Also names those who have left the class. One who has a paper already may have sat it, and
    keeps it. In `record`, whoever had a paper under another id or name gets the one of today.
    """
    register, gone = read_register(folder), set[int]()
    if class_list:
        lines = read_roster(class_list)
    elif record.students:
        lines = [Person(name, (known,) if known else ()) for known, name in record.students]
    else:
        lines = [Person(one.name, tuple(one.ids)) for one in register.listed]
        left = leavers(register)
        gone = {number for number, one in enumerate(register.listed) if one in left}
    _rename(record, _new_owners(register, lines, record))
    with_paper = {id_key(owner) for owners in record.listed.values() for owner in owners}
    found, left_out = [], []
    for number, line in enumerate(lines):
        if number in gone and id_key(_owner(line)) not in with_paper:
            left_out.append(line.label)
        else:
            found.append(Candidate("".join(line.ids[:1]), line.name, _seed(record, _owner(line))))
    return found, left_out


def _owner(line: Person) -> str:
    return "".join(line.ids[:1]) or line.name


def _seed(record: QuizRecord, owner: str) -> str:
    return record.seeds.get(id_key(owner), id_key(owner))


def _new_owners(register: Register, lines: Sequence[Person], record: QuizRecord) -> dict[str, str]:
    """By the earlier owner of each paper that is now exactly one newly listed student's."""
    earlier = Counter(owner for owners in record.listed.values() for owner in owners)
    before, now = set(map(id_key, earlier)), {id_key(_owner(line)) for line in lines}
    gone = {id_key(one): one for one in earlier if earlier[one] == 1 and id_key(one) not in now}
    pairs = [
        (gone[key], _owner(line))
        for line in lines
        if id_key(_owner(line)) not in before
        for key in gone.keys() & _known_as(register, line)
    ]
    olds, news = Counter(old for old, _ in pairs), Counter(new for _, new in pairs)
    return {old: new for old, new in pairs if olds[old] == news[new] == 1}


def _known_as(register: Register, line: Person) -> set[str]:
    """Every id and name that the student has had."""
    found = register.find(line)
    lines = [line, *found[0].lines.values()] if len(found) == 1 else [line]
    return {id_key(text) for one in lines for text in (one.name, *one.ids)}


def _rename(record: QuizRecord, new_owners: Mapping[str, str]) -> None:
    record.seeds |= {id_key(new): _seed(record, old) for old, new in new_owners.items()}
    for owners in record.listed.values():
        owners[:] = [new_owners.get(owner, owner) for owner in owners]
