"""Who the students are, and who sent each piece of work. Nothing else decides either.

The register is worked out afresh from all the evidence of the term, so a roster that comes late
also mends the earlier weeks:

1. Each roster, in order, adds its lines to the students' records (`enrolling`).
2. Each piece of work finds its sender. The path says who handed it in. Anybody can type any id,
   so the id only confirms the path, or chooses between namesakes.
3. Records that are one student's are merged (`merging`).

`claims` then says who gets the marks for one chapter's work, and what is held.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from autograder.classroom import paths
from autograder.classroom.records.work import Work
from autograder.classroom.students import enrolling
from autograder.classroom.students.class_lists import Person, id_key, id_keys, name_key, spellings
from autograder.classroom.students.directory import Directory, sender_key
from autograder.classroom.students.merging import Merging
from autograder.classroom.students.rosters import Roster
from autograder.classroom.students.student import Student, account_in, accounts_differ


class Register:
    def __init__(self, rosters: Sequence[Roster], works: Mapping[str, Iterable[Work]]) -> None:
        """`works` are by chapter."""
        self.directory, self.rosters = Directory(), rosters
        self.works = {chapter: list(works[chapter]) for chapter in sorted(works)}
        self._senders: dict[tuple[str, str], Student] = {}
        self._groups: dict[str, dict[str, list[list[Student]]]] = {}
        self.unclear: dict[tuple[str, str], list[Student]] = {}  # whom each such work may be from

        self._enrolled: list[list[Student]] = [[] for _ in rosters]
        # A worksheet without names comes last, in case another has revealed them.
        for roster_index in sorted(
            range(len(rosters)), key=lambda n: rosters[n].people[0].is_anonymous
        ):
            self._enrolled[roster_index] = enrolling.enrol(
                self.directory, roster_index, rosters[roster_index]
            )
        self._merging = Merging(self.directory, rosters, self._enrolled)
        self._find_senders()
        self.doubts = self._merging.doubts()

    @property
    def listed(self) -> list[Student]:
        """Everybody who is named on any roster."""
        return [one for one in self.directory.students if one.is_listed and not one.is_anonymous]

    def on(self, roster: Roster) -> list[Student]:
        """The student on each line of the roster."""
        return [student.current for student in self._enrolled[self.rosters.index(roster)]]

    def sender(self, chapter: str, work: Work) -> Student:
        return self._senders[chapter, work.student].current

    def knows(self, chapter: str, work: Work) -> bool:
        """Whether the sender's name or account is on a roster, or has handed in this chapter."""
        senders = self.directory.senders_like(work)
        is_named = bool(self.directory.by_path(chapter, work).students)
        return is_named or any(chapter in student.sent for student in senders)

    def line(self, student: Student, chapter: str) -> Person | None:
        """The student's line on the latest of Moodle's worksheets for the chapter."""
        for roster_index in sorted(student.lines, reverse=True):
            if chapter in self.rosters[roster_index].chapters and student.lines[roster_index].alias:
                return student.lines[roster_index]
        return None

    def given(self, chapter: str, work: Work) -> list[Student]:
        """Those to whom the instructor has given the work."""
        found = (self.directory.lookup(chapter, text) for text in work.given_to)
        return list(dict.fromkeys(students[0] for students in found if len(students) == 1))

    def groups(self, chapter: str, work: Work) -> list[list[Student]]:
        """The members of each group that has the work's name. Sections may repeat a name."""
        if not work.platform and self.directory.by_id(work.sender):
            return []  # `7.ipynb` is student 7's, not group 7's
        return self._groups_named(chapter, work.sender)

    def members(self, line: Person, graded: Sequence[str]) -> list[Student]:
        """Of the latest group that has the line's name, unless several sections have one.

        The groups of the `graded` chapters come first, since later weeks may use the names again.
        """
        if not line.is_group and (line.ids or self.directory.by_id(line.name)):
            return []
        for chapter in [*reversed(graded), *reversed(self.works), ""]:
            if groups := self._groups_named(chapter, line.name):
                return groups[0] if len(groups) == 1 else []
        return []

    def replaces(self, later: int, earlier: int) -> bool:
        """Whether one roster is a new edition of another: it has most of the same students."""
        before = self._merging.on(earlier)
        return later > earlier and 2 * len(before & self._merging.on(later)) > len(before)

    def overlapping(self, roster: Roster) -> set[int]:
        """The rosters that have most of this one's students, or most of whose students it has."""
        own = set(self.on(roster))
        others = enumerate(map(self._merging.on, range(len(self.rosters))))
        return {n for n, other in others if 2 * len(own & other) > min(len(own), len(other))}

    def find(self, line: Person) -> list[Student]:
        """Whom a line in a sheet of marks may mean."""
        return enrolling.fits(self.directory, line)

    def admit(self, line: Person) -> Student:
        """Start a record for somebody who is known only from a sheet of marks."""
        unlisted_student = self.directory.new(line.name)
        unlisted_student.ids, unlisted_student.names = list(line.ids), set(spellings(line.name))
        unlisted_student.typed = {key: [""] for key in id_keys(line.ids)}
        self.directory.note(unlisted_student, "typed", unlisted_student.typed)
        self.directory.note(unlisted_student, "sender", [name_key(line.name)])
        return unlisted_student

    def earlier_ids(self, chapter: str, work: Work) -> list[str]:
        """nbgrader's ids for the other chapters of the student who has sent this work."""
        found = self._candidates(chapter, work)
        chapters = found[0].sent.values() if len(found) == 1 else ()
        return [work.student for works in chapters for work in works]

    def enter(self, chapter: str, work: Work) -> Student:
        """Record who sent the work. If that is unclear, it is a new student until it is settled."""
        candidates = [] if self.groups(chapter, work) else self._candidates(chapter, work)
        sender = candidates[0] if len(candidates) == 1 else self._new_unlisted(work)
        if len(candidates) > 1:
            self.unclear[chapter, work.student] = candidates
            sender.names = set()  # it is probably one of them, and no further namesake
        if not self.groups(chapter, work):
            self._learn(sender, chapter, work)
        sender.sent[chapter].append(work)
        self._senders[chapter, work.student] = sender
        return sender

    def _find_senders(self) -> None:
        """The surest work comes first, because it shows who is who for the rest."""
        everything = [(chapter, work) for chapter, works in self.works.items() for work in works]
        everything = [
            (c, work) for c, work in everything if work.student and not work.is_placeholder
        ]
        everything.sort(key=lambda pair: not self.directory.by_path(*pair).is_exact)
        later, given = [], []
        for chapter, work in everything:
            if work.given_to:
                given.append((chapter, work))
            elif work.typed_id and len(self._candidates(chapter, work)) < 2:
                self.enter(chapter, work)
            else:
                later.append((chapter, work))
        self._merging.merge_all()
        for chapter, work in later:
            self.enter(chapter, work)
        for chapter, work in given:
            owners = self.given(chapter, work)
            sender = self.enter(chapter, work)
            if len(owners) == len(work.given_to) == 1:
                self._merging.merge_as_told(owners[0], sender)
        self._merging.merge_all()

    def _candidates(self, chapter: str, work: Work) -> list[Student]:
        """Who may have sent the work. The kinds of evidence are tried from the strongest down."""
        directory, typed = self.directory, id_key(work.typed_id)
        named, is_exact = directory.by_path(chapter, work)
        if is_exact and len(named) == 1:
            return named
        is_generic_name = paths.is_generic_name(work.sender) and not work.platform
        owners = directory.owners_of(typed)
        if is_generic_name and not named:
            named = directory.by_id(typed)
        if confirmed := [student for student in named if student in owners]:
            return confirmed

        used = {account_in(chapter, work.account)} if work.account else set()
        unlisted = [
            student
            for student in directory.senders_like(work)
            if chapter not in student.sent and not accounts_differ(student.accounts_used, used)
        ]
        if confirmed := [student for student in unlisted if typed in student.typed]:
            return confirmed
        if is_generic_name or paths.is_anonymous(work.sender):
            return []
        named = [student for student in named if not accounts_differ(student.accounts_used, used)]
        named = [one for one in named if not self._namesake_is_listed_instead(one, named, chapter)]
        # A name alone does not join two ids, unless a roster has the id, or it is a borrowed one.
        return [
            student
            for student in named or [one for one in unlisted if one.names]
            if student.has_id or owners or not typed or not _typed_before(student, chapter)
        ]

    def _namesake_is_listed_instead(
        self, student: Student, namesakes: list[Student], chapter: str
    ) -> bool:
        """Whether the chapter's roster has a namesake instead, who came before or after them."""
        merging = self._merging
        return chapter not in merging.listed_for(student) and any(
            chapter in merging.listed_for(other)
            and (merging.succeeds(student, other) or merging.succeeds(other, student))
            for other in namesakes
        )

    def _new_unlisted(self, work: Work) -> Student:
        student = self.directory.new(work.name)
        if not (paths.is_generic_name(work.sender) or paths.is_anonymous(work.sender)):
            student.names = set(spellings(work.sender)) or {work.sender}
        self.directory.note(student, "sender", [sender_key(work)])
        return student

    def _learn(self, student: Student, chapter: str, work: Work) -> None:
        """Note the id and the account, unless the work may be somebody else's."""
        if work.ignored or (work.given_to and student.is_listed):
            return
        typed = id_key(work.typed_id)
        is_confirmed = student in self.directory.owners_of(typed)
        if work.account and (is_confirmed or not student.is_listed):
            account = account_in(chapter, work.account)
            student.accounts_used.add(account)
            self.directory.note(student, "account", [account])
        if typed:
            student.typed.setdefault(typed, []).append(chapter)
            self.directory.note(student, "typed", [typed])

    def _groups_named(self, chapter: str, name: str) -> list[list[Student]]:
        if chapter not in self._groups:
            self._groups[chapter] = self._groups_for(chapter)
        groups = self._groups[chapter].get(name_key(name), [])
        return [[student.current for student in members] for members in groups]

    def _groups_for(self, chapter: str) -> dict[str, list[list[Student]]]:
        """From the chapter's own rosters. Without any, from the latest of an earlier chapter."""
        indices = [n for n, one in enumerate(self.rosters) if any(p.group for p in one.people)]
        own = [
            roster_index
            for roster_index in indices
            if chapter in self.rosters[roster_index].chapters
        ]
        lasting = [
            roster_index for roster_index in indices if not self.rosters[roster_index].is_worksheet
        ]
        earlier = [
            roster_index
            for roster_index in lasting
            if min(self.rosters[roster_index].chapters, default="") <= chapter
        ]
        indices = own or earlier or lasting
        groups = defaultdict(list)
        for roster_index in indices:
            if not any(self.replaces(later, roster_index) for later in indices):
                members = defaultdict(list)
                for line, student in zip(
                    self.rosters[roster_index].people, self._enrolled[roster_index], strict=True
                ):
                    members[name_key(line.group)].append(student)
                for name in members.keys() - {""}:
                    groups[name].append(members[name])
        return groups


def _typed_before(student: Student, chapter: str) -> bool:
    return any(other != chapter for chapters in student.typed.values() for other in chapters)
