"""Weigh each entry for one chapter against what is stored. An older sheet undoes nothing newer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import isclose

from autograder.classroom.folder import ClassFolder
from autograder.classroom.hand_marking import settling
from autograder.classroom.hand_marking.sheet_entries import (
    REPLACING,
    Objection,
    Refusal,
    SheetEntry,
    Typed,
    agreed,
    exclusive_kind,
)
from autograder.classroom.paths import Platform
from autograder.classroom.publishing.sheet_format import Field, RowKey, absent_id
from autograder.classroom.records import history
from autograder.classroom.records.history import Age, Change, Kind
from autograder.classroom.records.work import Adjustment, AdjustmentKind, Work
from autograder.classroom.results.student_result import StudentResult, commented_cell
from autograder.classroom.students.register import Register
from autograder.classroom.tables import number
from fa_teach.validation.errors import InputError

REPLACED, DECIDED = "Replaced", "Decided or adjusted"
PASSED_OVER = "Passed over, because a newer decision has replaced them,"
_USE_CURRENT = "To change it, use the current marking.xlsx"


class Intake:
    def __init__(
        self,
        folder: ClassFolder,
        register: Register,
        chapter: str,
        overwrite: bool,
        refusals: list[Refusal],
        ages: Mapping[str, Age],
    ) -> None:
        """`ages` come from `adjustment_ages`, before any chapter has been changed."""
        self.folder, self.register, self.chapter = folder, register, chapter
        self.overwrite, self.refusals, self.ages = overwrite, refusals, ages
        self.marks: dict[tuple[str, str], float] = {}
        self.comments: dict[tuple[str, str], str] = {}
        self.works: dict[str, Work] = {}
        self.told: list[tuple[str, str]] = []  # lines, each after its heading
        self._new: list[tuple[StudentResult, Change]] = []

    def take(self, found: list[SheetEntry]) -> None:
        """Every entry is compared with the state before any of them has changed it."""
        keys = {entry.row: RowKey.of(self.chapter, entry.row) for entry in found}
        found = agreed(filter(self._is_news, found), self.refusals)
        marks = [entry for entry in found if entry.column is Field.MARK]
        refused = {entry.subject[:2] for entry in marks if not self._mark(entry)}
        comments = defaultdict(list)
        for entry in found:
            try:
                match entry.value:
                    case str() if entry.subject[:2] not in refused:
                        comments[entry.subject].append(entry)
                    case settling.Decision() as decision:
                        self._decide(entry, decision, keys[entry.row])
                    case Adjustment() | None as adjustment:
                        self._adjust(entry, adjustment, keys[entry.row])
            except InputError as error:
                self._refuse(Objection.INVALID, entry, str(error))
        for together in comments.values():
            self._comment(together)
        for row, change in self._new:
            row.work.history.append(change)
            self.works[row.work.student] = row.work

    def _is_news(self, entry: SheetEntry) -> bool:
        """False for a mark or an adjustment that is in force, or once was."""
        row = entry.row
        if entry.column is Field.MARK:
            stored = _stored_mark(entry)
            if stored == entry.value:
                return False
            if stored is None and not _was_cleared(entry):
                return True
            age = history.age(row.work.history, _mark_change(entry))
        elif entry.column is Field.ADJUSTMENT:
            if entry.location not in self.ages or _is_in_force(entry):
                return False
            age = self.ages[entry.location]
        else:
            return True
        if age is Age.TAKEN:
            self._tell(PASSED_OVER, f"{entry.about}: {entry.shown}", entry.value)
        return age is not Age.TAKEN

    def _mark(self, entry: SheetEntry) -> bool:
        """False if another mark stays."""
        assert entry.question and isinstance(entry.value, float)
        row, change, stored = entry.row, _mark_change(entry), _stored_mark(entry)
        if stored is not None:
            age = history.age(row.work.history, change)
            said = f"It gives {change.now}, but the mark is {number(stored)} already."
            if not self._may_replace(entry, age, said):
                return False
            if age is Age.CURRENT and not entry.reason:
                self._refuse(Objection.INVALID, entry, f"{said} To change it, give a Reason.")
                return False
        elif _was_cleared(entry):
            said = f"It gives {change.now}, but the mark has been removed in formgrader."
            if not self._may_replace(entry, history.age(row.work.history, change), said):
                return False
        if change.was not in ("", change.now):
            said = f"{entry.about}: {change.was} is now {change.now}. {change.reason}"
            self._tell(REPLACED, said.strip())
        self.marks[row.work.student, entry.question.name] = entry.value
        self._new.append((row, change))
        return True

    def _comment(self, together: list[SheetEntry]) -> None:
        """Comments that are taken in together add up, and replace any earlier one."""
        entry = max(together, key=lambda entry: (len(entry.key.version), entry.key.version))
        assert entry.question
        row, name, cell = entry.row, entry.question.name, commented_cell(entry.question)
        stored, last = (
            row.comments.get(cell, ""),
            history.latest(row.work.history, Kind.COMMENT, name),
        )
        ages = {
            one: history.age(row.work.history, _comment_change([one], stored)) for one in together
        }
        new = [one for one in together if ages[one] is not Age.TAKEN and one.value != stored]
        if not new:
            return
        # A marker's comment stays beside a colleague's for as long as that marker's sheet has it.
        sources = last.source.split("; ") if last else []
        kept = [one for one in together if one.source in sources and str(one.value) in stored]
        kept = [one for one in kept if one.key.version == entry.key.version]
        change = _comment_change([one for one in together if one in new or one in kept], stored)
        if any(ages[one] is Age.OLDER for one in new):
            self._refuse(
                Objection.OUT_OF_DATE, entry, f"Its comment is not the latest. {_USE_CURRENT}."
            )
            return
        if stored and stored not in change.now:
            self._tell(REPLACED, f"{entry.about}: the comment was “{stored}”")
        self.comments[row.work.student, cell] = change.now
        self._new.append((row, change))

    def _decide(self, entry: SheetEntry, decision: settling.Decision, now: RowKey) -> None:
        row = entry.row
        if not row.work.files:
            raise InputError("Nothing was handed in, so there is nothing to decide.")
        if settling.is_in_force(row, decision):
            return
        if entry.key.shown != now.shown:
            self._refuse(Objection.OUT_OF_DATE, entry, "The work has changed since. Decide again.")
            return
        settling.apply(self.folder, self.register, self.chapter, row, decision, entry.source)
        self.works[row.work.student] = row.work
        self._tell(DECIDED, f"{row.name}: {decision}")

    def _adjust(self, entry: SheetEntry, new: Adjustment | None, now: RowKey) -> None:
        row = entry.row
        stored = " ".join(map(str, row.adjustments)) or "None."
        said = f"The work or its adjustments have changed since. They are now: {stored}"
        if not self._may_replace(entry, self.ages[entry.location], said):
            return
        replaced = adjust(row, new)
        self._new.append(
            (row, replace(_adjustment_change(entry), was=" ".join(map(str, replaced))))
        )
        if new and new.kind in REPLACING and entry.key.shown == now.shown:
            settling.accept(row)
        self._tell(DECIDED, f"{row.name}: {new or 'no adjustments'}", new)
        for one in replaced:
            self._tell(REPLACED, f"{row.name}: {one}", one)
        if new and new.kind is AdjustmentKind.LATE and row.work.platform is Platform.CANVAS:
            self._tell(DECIDED, "If Canvas has a late policy, it deducts again: use only one.", new)

    def _tell(self, heading: str, line: str, about: Typed = None) -> None:
        """A shared adjustment goes under all its chapters together."""
        among = about.among if isinstance(about, Adjustment) else ""
        self.told.append((f"{heading} in {among or self.chapter}", line))

    def _may_replace(self, entry: SheetEntry, age: Age, said: str) -> bool:
        """Only a rival's decision, made without sight of this one, can be overwritten."""
        if age is Age.CURRENT or (age is Age.RIVAL and self.overwrite):
            return True
        if age is Age.RIVAL:
            self._refuse(
                Objection.DISAGREEMENT, entry, f"{said} {_USE_CURRENT}, or add --overwrite."
            )
        else:
            self._refuse(Objection.OUT_OF_DATE, entry, f"{said} That is newer. {_USE_CURRENT}.")
        return False

    def _refuse(self, objection: Objection, entry: SheetEntry, why: str) -> None:
        self.refusals.append(Refusal(objection, f"{entry.location} ({entry.about}): {why}"))


def adjust(row: StudentResult, new: Adjustment | None) -> list[Adjustment]:
    """Give an adjustment, or with None remove them all. Returns those that it replaces."""
    replaced = [
        one for one in row.adjustments if not new or exclusive_kind(one) is exclusive_kind(new)
    ]
    row.adjustments = [one for one in row.adjustments if one not in replaced]
    row.adjustments += [replace(new, notebook=row.work.digest)] if new else []
    if not row.work.student:
        (student,) = row.students
        line = student.entries[-1]
        row.work.student = absent_id(line)
        row.work.given_to = [student.id or line.account or line.name]
    row.work.adjustments = row.adjustments
    row.work.times_adjusted += 1
    return replaced


def adjustment_ages(found: Iterable[SheetEntry]) -> dict[str, Age]:
    """By the location of each adjustment that would change something.

    It is as old as it is for any of its chapters, so that it is taken in whole or not at all.
    """
    rows = defaultdict(list)
    for entry in found:
        if entry.column is Field.ADJUSTMENT:
            rows[entry.location].append(entry)
    ages = {}
    for location, shares in rows.items():
        own = {_age_in_chapter(entry) for entry in shares if not _is_in_force(entry)}
        if own == {Age.CURRENT}:
            ages[location] = Age.CURRENT
        elif own and not _adds_up_already(shares):
            ages[location] = next(age for age in (Age.TAKEN, Age.OLDER, Age.RIVAL) if age in own)
    return ages


def _age_in_chapter(entry: SheetEntry) -> Age:
    if entry.key.version == RowKey.of(entry.key.chapter, entry.row).version:
        return Age.CURRENT
    changes = [one for one in entry.row.work.history if one.kind is Kind.ADJUSTMENT]
    return history.age_against(changes, _adjustment_change(entry))


def _adds_up_already(shares: Sequence[SheetEntry]) -> bool:
    """Earlier releases stored each chapter's share as an adjustment of its own."""
    given = shares[0].value
    if not (isinstance(given, Adjustment) and given.among):
        return False
    rows = {entry.row for entry in shares}
    stored = [one for row in rows for one in row.adjustments if not one.among]
    same = [one for one in stored if (one.kind, one.reason) == (given.kind, given.reason)]
    return isclose(sum(one.points for one in same), given.whole, abs_tol=1e-4)


def _is_in_force(entry: SheetEntry) -> bool:
    """Whether the work has this adjustment already, whatever the chapter's share has become."""
    if not isinstance(entry.value, Adjustment):
        return not entry.row.adjustments
    return entry.value.undivided in [one.undivided for one in entry.row.adjustments]


def _stored_mark(entry: SheetEntry) -> float | None:
    """None while the question waits for a marker."""
    assert entry.question
    row, name = entry.row, entry.question.name
    return None if name in row.pending else row.by_hand.get(name, row.marks[name])


def _was_cleared(entry: SheetEntry) -> bool:
    """Taking a mark away is a decision too."""
    assert entry.question
    last = history.latest(entry.row.work.history, Kind.MARK, entry.question.name)
    return bool(last and not last.now)


def _mark_change(entry: SheetEntry) -> Change:
    assert entry.question and isinstance(entry.value, float)
    row, name = entry.row, entry.question.name
    was, now = number(row.by_hand.get(name, row.marks[name])), number(entry.value)
    return Change(Kind.MARK, name, was, now, entry.source, entry.reason, entry.key.version)


def _comment_change(together: Iterable[SheetEntry], was: str) -> Change:
    first, *others = together
    assert first.question
    typed = list(dict.fromkeys(str(entry.value) for entry in [first, *others]))
    sources = "; ".join(dict.fromkeys(entry.source for entry in [first, *others]))
    now, version = "\n\n".join(typed), first.key.version
    return Change(Kind.COMMENT, first.question.name, was, now, sources, "", version, typed)


def _adjustment_change(entry: SheetEntry) -> Change:
    now = str(entry.value or "None.")
    return Change(Kind.ADJUSTMENT, "", "", now, entry.source, version=entry.key.version)
