"""Share an adjustment's points among the chapters of an assignment.

Each chapter keeps the whole adjustment beside its own share. No chapter falls below 0, so the
shares are worked out again whenever marks change or work arrives.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf

from autograder.classroom.folder import short_name
from autograder.classroom.records.work import Adjustment, AdjustmentKind, change_of_mark
from autograder.classroom.results.student_result import ChapterResults, Status, StudentResult
from autograder.classroom.students.student import Student


def shares(
    points: float, worth: Mapping[str, float], room: Mapping[str, float] | None = None
) -> dict[str, float]:
    """By what each chapter is worth. What one has no `room` for passes to the others.

    >>> shares(6, {"01": 10, "02": 20}), shares(6, {"01": 10, "02": 20}, {"01": 1, "02": 9})
    ({'01': 2.0, '02': 4.0}, {'01': 1, '02': 5.0})
    """
    most = room or dict.fromkeys(worth, inf)
    rest = {chapter: value for chapter, value in worth.items() if value}
    found = {}
    for chapter in sorted(rest, key=lambda chapter: most[chapter] / worth[chapter]):
        share = points * worth[chapter] / sum(rest.values())
        del rest[chapter]
        found[chapter] = round(min(share, most[chapter]) if rest else share, 6)
        points -= found[chapter]
    return found


def worth_of_work(parts: Sequence[tuple[ChapterResults, StudentResult]]) -> dict[str, float]:
    """The points of the chapters that can bear a share, or of all if none can."""
    bearing = [(results, row) for results, row in parts if _can_bear(row)]
    return {results.chapter: results.maximum for results, _ in bearing or parts}


def share_again(chapters: Sequence[ChapterResults]) -> Iterator[tuple[str, StudentResult]]:
    """Bring every share up to date. Yields each row that has changed, with its chapter."""
    by_owner: dict[tuple[Student, ...], list[tuple[ChapterResults, StudentResult]]]
    by_owner = defaultdict(list)
    for results in chapters:
        for row in results.rows:
            if row.students and any(one.among for one in row.adjustments):
                by_owner[row.students].append((results, row))
    for parts in by_owner.values():
        before = [row.adjustments for _, row in parts]
        _share_for_one(parts)
        for (results, row), old in zip(parts, before, strict=True):
            if row.adjustments != old:
                row.work.adjustments = row.adjustments
                yield results.chapter, row


def _share_for_one(parts: Sequence[tuple[ChapterResults, StudentResult]]) -> None:
    """A bonus comes first, since it makes room for a penalty."""
    maximum = sum(results.maximum for results, _ in parts)
    shared = {one.undivided for _, row in parts for one in row.adjustments if one.among}
    lowering = {one for one in shared if change_of_mark([one], maximum) < 0}
    order = list(AdjustmentKind)
    waiting = sorted(shared, key=lambda one: (one in lowering, order.index(one.kind)))
    while waiting:
        room = {results.chapter: _room(row, waiting) for results, row in parts}
        whole = waiting.pop(0)
        own = [(results, row) for results, row in parts if _has(row, whole)]
        if short_name(sorted(results.chapter for results, _ in own)) != whole.among:
            continue  # only some of its chapters are here, so each keeps its share
        found = shares(whole.points, worth_of_work(own), room if whole in lowering else None)
        for results, row in own:
            share = found.get(results.chapter, 0.0)
            row.adjustments = [
                replace(one, points=share) if one.undivided == whole else one
                for one in row.adjustments
            ]


def _has(row: StudentResult, whole: Adjustment) -> bool:
    return any(one.undivided == whole for one in row.adjustments)


def _can_bear(row: StudentResult) -> bool:
    """An excused chapter takes its share away with it, since the rest are scaled up."""
    if row.status is Status.EXCUSED:
        return True
    is_void = row.status is Status.SET_ASIDE or row.has(AdjustmentKind.ZERO)
    return bool(row.work.files) and not is_void


def _room(row: StudentResult, waiting: Sequence[Adjustment]) -> float:
    """How many points the chapter can lose, after every adjustment but those still to be shared."""
    if row.status is Status.EXCUSED:
        return inf
    settled = [one for one in row.adjustments if one.undivided not in waiting]
    earned = row.earned + row.extra_credit
    return max(earned + change_of_mark(settled, earned), 0.0)
