"""All that is known about one student, from the rosters and from what they have handed in."""

from collections import defaultdict
from dataclasses import dataclass, field

from autograder.classroom.paths import Platform
from autograder.classroom.records.work import Work
from autograder.classroom.students.class_lists import Person, id_key, id_keys, spellings

# Where an account is valid, and the account. Moodle gives new numbers for each assignment.
Account = tuple[str, str]


def account_in(chapter: str, account: str) -> Account:
    platform = account.partition(":")[0]
    return f"{platform} in {chapter}" if platform == Platform.MOODLE else platform, account


@dataclass(eq=False)
class Student:
    name: str  # the latest
    ids: list[str] = field(default_factory=list)  # from the rosters, past and present
    names: set[str] = field(default_factory=set)  # every spelling of every name
    lines: dict[int, Person] = field(default_factory=dict)  # by the roster's index
    accounts: set[Account] = field(default_factory=set)  # from the rosters
    accounts_used: set[Account] = field(default_factory=set)  # from their submissions
    typed: dict[str, list[str]] = field(default_factory=dict)  # each id, and the chapters with it
    sent: dict[str, list[Work]] = field(default_factory=lambda: defaultdict(list))  # by chapter
    merged_into: "Student | None" = None  # the record that has taken this one over

    @property
    def current(self) -> "Student":
        return self.merged_into.current if self.merged_into else self

    @property
    def is_listed(self) -> bool:
        return bool(self.lines)

    @property
    def is_anonymous(self) -> bool:
        """Whether this is only a number on a worksheet that hides the names."""
        return self.is_listed and all(line.is_anonymous for line in self.lines.values())

    @property
    def has_id(self) -> bool:
        """An e-mail address does not tell which id the student will type."""
        return any("@" not in known for known in self.ids)

    @property
    def has_address(self) -> bool:
        return any("@" in known for known in self.ids)

    @property
    def id(self) -> str:
        """The one to show: the roster's, or else the one that they type most."""
        by_use = sorted(self.typed, key=lambda typed: -len(self.typed[typed]))
        return next(iter([*self.ids, *by_use]), "")

    @property
    def label(self) -> str:
        return Person(self.name, (self.id,) if self.id else ()).label

    @property
    def entries(self) -> list[Person]:
        """Their lines, oldest first. For somebody on no roster, one is made from their work."""
        if self.lines:
            return [self.lines[roster_index] for roster_index in sorted(self.lines)]
        senders = (work.sender for works in self.sent.values() for work in works)
        return [Person(next(senders, self.name), (self.id,) if self.id else ())]

    @property
    def chapters(self) -> set[str]:
        """Those for which they have handed in something that is not set aside."""
        sent = self.sent.items()
        return {chapter for chapter, works in sent if not all(work.ignored for work in works)}

    def has_this_id(self, typed: str) -> bool:
        return id_key(typed) in id_keys(self.ids)

    def add_line(self, roster_index: int, line: Person) -> None:
        """Lines are added from the oldest roster to the newest."""
        if not line.is_anonymous:
            self.name = line.name
            self.names |= spellings(line.name)
        self.lines[roster_index] = line
        known = {id_key(one) for one in self.ids}
        new = [one for one in line.ids if id_key(one) not in known]
        is_corrected = bool(new) and new[0] == line.ids[0]
        self.ids = [*new, *self.ids] if is_corrected else [*self.ids, *new]
        self.ids.sort(key=lambda one: "@" in one)

    def merge(self, other: "Student") -> None:
        lines = self.lines | other.lines
        self.ids, self.lines = [], {}
        for roster_index in sorted(lines):
            self.add_line(roster_index, lines[roster_index])
        if not lines and max(other.sent, default="") > max(self.sent, default=""):
            self.name = other.name if other.names else self.name
        self.names |= other.names
        self.accounts |= other.accounts
        self.accounts_used |= other.accounts_used
        for typed, chapters in other.typed.items():
            self.typed.setdefault(typed, []).extend(chapters)
        for chapter, works in other.sent.items():
            self.sent[chapter] += works
        other.merged_into = self


def accounts_differ(ours: set[Account], theirs: set[Account]) -> bool:
    """Whether these are two people: they have different accounts where each has only one."""
    shared_scopes = {scope for scope, _ in ours} & {scope for scope, _ in theirs}
    return bool(shared_scopes - {scope for scope, _ in ours & theirs})
