"""Who gets the marks for each piece of work on a chapter, and which work is held."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import chain

from autograder.classroom.records.work import AdjustmentKind, Work
from autograder.classroom.students.class_lists import id_key
from autograder.classroom.students.directory import Directory, listed, some
from autograder.classroom.students.holds import Cause, Hold, owner_key
from autograder.classroom.students.register import Register
from autograder.classroom.students.student import Student


@dataclass
class Claim:
    """The students who get the marks for a piece of work, unless it is held."""

    work: Work
    students: tuple[Student, ...] = ()  # a group has several
    is_group: bool = False
    holds: list[Hold] = field(default_factory=list)
    displaced: bool = False  # other work of the same student counts instead
    may_be: list[Student] = field(default_factory=list)  # whose it may prove to be, while held

    def hold(
        self, cause: Cause, detail: str, usual: str = "accept", may_be: Iterable[Student] = ()
    ) -> None:
        """Hold the work, unless the instructor has settled this for the same notebook."""
        hold = Hold(cause, detail, self.work.digest, usual)
        if hold.key not in self.work.accepted and not self.work.ignored:
            self.holds.append(hold)
            self.may_be += may_be


def claims(register: Register, chapter: str) -> list[Claim]:
    """No student is in two claims unless both are held."""
    works = [work for work in register.works.get(chapter, []) if work.student]
    found = [_claim(register, chapter, work) for work in works]
    _hold_wrong_ids([claim for claim in found if not claim.work.ignored], register.directory)
    _hold_second_works(found)
    return found


def _claim(register: Register, chapter: str, work: Work) -> Claim:
    given = tuple(register.given(chapter, work))
    if given or work.is_placeholder:
        return Claim(work, given, is_group=len(work.given_to) > 1)
    sender = register.sender(chapter, work)
    claim = Claim(work, (sender,))
    if groups := register.groups(chapter, work):
        owners = set(register.directory.owners_of(work.typed_id))
        groups = [members for members in groups if owners.intersection(members)] or groups
        if len(groups) == 1:
            return Claim(work, tuple(dict.fromkeys(groups[0])), is_group=True)
        detail, everybody = "Several sections have a group of this name.", chain(*groups)
        claim.hold(Cause.UNCLEAR_OWNER, detail, "give ID", everybody)
    elif fitting := register.unclear.get((chapter, work.student)):
        fitting = [student.current for student in fitting]
        claim.hold(Cause.UNCLEAR_OWNER, f"Its name fits {listed(fitting)}.", "give ID", fitting)
    elif (earlier := register.doubts.get(sender)) and not _is_settled(sender):
        detail = (
            f"Is {sender.label} the same student as {earlier.label}? If so, give the work to "
            f"{earlier.id or earlier.name}, and if not, accept it. Either holds for the term."
        )
        claim.hold(Cause.NAMESAKE, detail, f"give {earlier.id or earlier.name}", [earlier])
    return claim


def _is_settled(student: Student) -> bool:
    works = (work for works in student.sent.values() for work in works)
    return any(owner_key(work.digest) in work.accepted for work in works)


def _hold_wrong_ids(claims: list[Claim], directory: Directory) -> None:
    """The typed id seeds the personal numbers, so with a borrowed id borrowed answers fit."""
    users = defaultdict(list)
    for claim in claims:
        if identity := directory.identity(claim.work.typed_id):
            users[identity].append(claim)
    for identity, sharing in users.items():
        owners, is_listed = directory.owners_of(identity), bool(directory.by_id(identity))
        if not is_listed and len(owners) > 1:
            owners = []  # several have typed it, and none has the better right to it
        for claim in sharing:
            if set(owners).intersection(claim.students) or claim.holds:
                continue
            if not is_listed and _is_named_by(identity, claim.work):
                continue
            said = f"The notebook has the id of {listed(owners)}"
            if owners and (not is_listed or any(one.is_listed for one in claim.students)):
                whose = some([student.name for student in claim.students])
                claim.hold(Cause.BORROWED_ID, f"{said}, but was handed in as the work of {whose}.")
            elif owners:
                detail = f"{said}, but its name fits nobody on the roster."
                claim.hold(Cause.UNCLEAR_OWNER, detail, "give ID", owners)
            elif others := [other.work.name for other in sharing[:7] if other is not claim]:
                claim.hold(
                    Cause.SHARED_ID, f"Typed the same student id, {identity}, as {some(others)}."
                )


def _hold_second_works(claims: list[Claim]) -> None:
    """Of two works for one student, a notebook displaces a file that cannot be graded."""
    claimants = defaultdict(list)
    for claim in claims:
        for student in claim.students:
            claimants[student].append(claim)
    for student, everyone in claimants.items():
        everyone.sort(key=lambda claim: claim.work.is_placeholder)
        live = [one for one in everyone if not (one.work.ignored or one.work.is_placeholder)]
        live = live or everyone[:1]
        if all(claim.is_group for claim in live):  # a group's row cannot excuse one member
            live = [claim for claim in everyone if _is_excuse(claim.work)][:1] or live
        rivals = [claim for claim in live if claim.work.counted] or live[:1]
        if len(rivals) > 1:
            rivals = _hold_rivals(student, rivals)
        for claim in everyone:
            if not any(claim is rival for rival in rivals):
                claim.students = tuple(other for other in claim.students if other is not student)
                claim.displaced = not claim.students


def _is_excuse(work: Work) -> bool:
    kinds = (one.kind for one in work.adjustments_in_force)
    return work.is_placeholder and AdjustmentKind.EXCUSED in kinds


def _hold_rivals(student: Student, rivals: list[Claim]) -> list[Claim]:
    """Returns those that still claim the student: the one that was chosen, or else all."""
    works = [claim.work for claim in rivals]
    names = some([work.name for work in works])
    detail = f"Only one of these can count for {student.label}: {names}."
    hold = Hold(Cause.TWO_WORKS, detail, " ".join(sorted(work.digest for work in works)))
    if len(chosen := [claim for claim in rivals if hold.key in claim.work.accepted]) == 1:
        return chosen
    for claim in rivals:
        this = f" This one is {claim.work.name}. Accept one, or ignore the others."
        claim.holds.append(replace(hold, detail=detail + this))
    return rivals


def _is_named_by(identity: str, work: Work) -> bool:
    return identity in map(id_key, [work.sender, *re.split(r"[\W_]", work.sender)])
