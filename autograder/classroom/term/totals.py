"""One student's mark for the term.

Missing work counts as 0. Excused work is left out, and the rest carries its weight. While any
work is undecided there is no total.
"""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from autograder.classroom.records.work import AdjustmentKind
from autograder.classroom.results.assignment import Assignment, Part
from autograder.classroom.results.student_result import ChapterResults, Status
from autograder.classroom.students.student import Student
from autograder.classroom.term.added import AddedMarks
from autograder.classroom.term.plan import WRITTEN, Item, TermPart
from autograder.notebooks.masters import Question
from fa_teach.validation.errors import InputError

Share = float | str  # of the item's points, or the status that says why there is none


@dataclass
class TermMark:
    parts: dict[str, float | None] = field(default_factory=dict)  # each out of 100
    total: float | None = None
    missing: list[str] = field(default_factory=list)  # the names of items
    excused: list[str] = field(default_factory=list)
    undecided: list[str] = field(default_factory=list)
    so_far: list[str] = field(default_factory=list)  # counted, though a marker may add to them


@dataclass(frozen=True)
class Term:
    """With `partial`, the total is of the marks so far."""

    plan: Sequence[TermPart]
    chapters: Mapping[str, ChapterResults]
    added: Mapping[str, AddedMarks]  # by the name in lower case
    partial: bool = False

    def has_marks(self, item: Item) -> bool:
        """Whether anybody has a mark for it yet."""
        if not item.chapters:
            return item.name.casefold() in self.added
        if not all(chapter in self.chapters for chapter in item.chapters):
            return False
        graded = [self.chapters[chapter] for chapter in item.chapters]
        return item.only != WRITTEN or not all(map(_is_unread, graded))

    def mark(self, student: Student) -> TermMark:
        mark = TermMark()
        for part in self.plan:
            undecided = len(mark.undecided)
            shares = sorted(self._shares(student, part, mark))
            kept = shares[min(part.drop_lowest, len(shares) - 1) :]
            is_known = kept and len(mark.undecided) == undecided
            mark.parts[part.name] = 100 * statistics.fmean(kept) if is_known else None
        weights = {part.name: part.weight for part in self.plan}
        known = {name: value for name, value in mark.parts.items() if value is not None}
        if known and not mark.undecided:
            mark.total = statistics.fmean(known.values(), [weights[name] for name in known])
        return mark

    def _shares(self, student: Student, part: TermPart, mark: TermMark) -> list[float]:
        """Those that count. Each item that has none is named in `mark`."""
        shares = []
        for item in part.items:
            if self.partial and not self.has_marks(item):
                continue
            share = self._share(student, item)
            if self.partial and not isinstance(share, str) and self._awaits(student, item):
                mark.so_far.append(item.name)
            if not isinstance(share, str):
                shares.append(share)
            elif share == Status.EXCUSED:
                mark.excused.append(item.name)
            elif share in (Status.MISSING, Status.SET_ASIDE):
                mark.missing.append(item.name)
                shares.append(0.0)
            else:
                mark.undecided.append(item.name)
        return shares

    def _awaits(self, student: Student, item: Item) -> bool:
        """Whether any of the item's questions waits for a marker."""
        assignment = Assignment([self.chapters[chapter] for chapter in item.chapters])
        return any(
            question.name in row.pending
            for results, row in assignment.of(student)
            if row.status is Status.AWAITING
            for question in _questions(results, item)
        )

    def _share(self, student: Student, item: Item) -> Share:
        if not self.has_marks(item):
            return Status.NOT_GRADED
        if not item.chapters:
            added = self.added[item.name.casefold()]
            value = added.marks.get(student, Status.MISSING)
            return value if isinstance(value, str) else value / added.out_of
        assignment = Assignment([self.chapters[chapter] for chapter in item.chapters])
        parts = assignment.of(student)
        points = assignment.mark(parts, self.partial)
        if points is None:
            return assignment.status(parts)
        return _share_of_kind(assignment, parts, item) if item.only else points / assignment.maximum


def _questions(results: ChapterResults, item: Item) -> list[Question]:
    """Those of the chapter that the item counts."""
    wanted = item.only == WRITTEN
    return [one for one in results.questions if not item.only or one.by_hand == wanted]


def _is_unread(results: ChapterResults) -> bool:
    """Whether written answers wait for a marker, and none has been marked."""
    written = [question.name for question in results.questions if question.by_hand]
    has_begun = any(name in row.by_hand for row in results.rows for name in written)
    return not has_begun and any(map(results.waiting_for, written))


def _share_of_kind(assignment: Assignment, parts: Sequence[Part], item: Item) -> Share:
    """Of the written questions, or of the others. Both kinds bear their share of an adjustment."""
    worth = {one: sum(q.points for q in _questions(one, item)) for one in assignment.chapters}
    if not sum(worth.values()):
        raise InputError(f"term.toml names “{item.name}”, but there is no such question.")
    earned = 0.0
    for results, row in parts:
        if row.status is Status.EXCUSED:
            del worth[results]
        elif row.total is not None and not row.has(AdjustmentKind.ZERO):
            points = sum(row.marks.get(one.name) or 0 for one in _questions(results, item))
            earned += max(points + row.adjusted_by * worth[results] / results.maximum, 0)
    return earned / sum(worth.values()) if sum(worth.values()) else Status.EXCUSED
