"""Turn the filled cells of marking sheets into entries, and set aside those that cannot be used."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

from autograder.classroom.folder import short_name
from autograder.classroom.hand_marking.settling import Decision
from autograder.classroom.publishing.sheet_format import (
    NO_ADJUSTMENT,
    Field,
    FilledRow,
    RowKey,
    absent_id,
    name_digest,
)
from autograder.classroom.records.work import Adjustment, AdjustmentKind
from autograder.classroom.results.assignment import Assignment, Part
from autograder.classroom.results.sharing import shares, worth_of_work
from autograder.classroom.results.student_result import StudentResult
from autograder.classroom.students.class_lists import name_key
from autograder.classroom.tables import number, read_mark
from autograder.notebooks.masters import Question
from fa_teach.files.numbers import plain
from fa_teach.validation.errors import InputError

_LATENESS = AdjustmentKind.LATE, AdjustmentKind.EXTENSION
# These replace a mark, and end a hold. So they concern only the work that their row shows.
REPLACING = AdjustmentKind.ZERO, AdjustmentKind.EXCUSED
_CHANGED = "The answer or the question has changed. Mark it again in a new copy of the sheet."

Typed = float | str | Decision | Adjustment | None


class Objection(StrEnum):
    INVALID = "invalid"
    DISAGREEMENT = "disagreement"
    OUT_OF_DATE = "out of date"  # no correction in that sheet can help


class Refusal(NamedTuple):
    objection: Objection
    text: str

    def __str__(self) -> str:
        return self.text


class SheetEntry(NamedTuple):
    """One thing that somebody typed. A `value` of None asks for no adjustments at all."""

    location: str
    source: str  # the name of the file
    row: StudentResult
    question: Question | None
    column: Field
    value: Typed
    key: RowKey
    reason: str = ""  # for a mark

    @property
    def about(self) -> str:
        return f"{self.row.name}, {self.question.title}" if self.question else self.row.name

    @property
    def shown(self) -> str:
        value = number(self.value) if isinstance(self.value, float) else self.value
        return f"{NO_ADJUSTMENT if value is None else value} in {self.location}"

    @property
    def subject(self) -> tuple[object, ...]:
        """Equal for two entries of which only one can hold."""
        kind = exclusive_kind(self.value) if isinstance(self.value, Adjustment) else None
        return id(self.row), self.question, self.column, kind


def exclusive_kind(adjustment: Adjustment) -> AdjustmentKind:
    """A later adjustment replaces one of its own kind. An extension replaces a late penalty too."""
    return AdjustmentKind.LATE if adjustment.kind in _LATENESS else adjustment.kind


def entries(
    rows: Iterable[FilledRow],
    assignment: Assignment,
    out_of: Mapping[str, float],
    refusals: list[Refusal],
) -> Iterator[SheetEntry]:
    """`out_of` has, for each chapter, the points of the assignment that it was graded in."""
    known: dict[tuple[str, ...], Part] = {}
    for part in assignment.parts:
        lines = part.row.students[0].entries if len(part.row.students) == 1 else ()
        known |= {(part.results.chapter, absent_id(line)): part for line in lines}
    known |= {(part.results.chapter, part.row.work.student): part for part in assignment.parts}
    for filled in rows:
        name = filled.cells.get(Field.STUDENT)
        where = f"{filled.location} ({name})" if name else filled.location
        try:
            _check_keys(filled, assignment)
            parts = {key: known[key[:2]] for key in filled.keys if key[:2] in known}
            if len(parts) < len(filled.keys) or not all(map(_is_current, parts, parts.values())):
                refusals.append(Refusal(Objection.OUT_OF_DATE, f"{where}: {_CHANGED}"))
            elif filled.keys[0].question:
                yield from list(_marking(filled, *parts.popitem()))
            else:
                beside = {key: known[key[:2]] for key in filled.beside if key[:2] in known}
                adjusting = _adjusting(filled, parts, beside, out_of[filled.keys[0].chapter])
                yield from [*_deciding(filled, parts), *adjusting]
        except InputError as error:
            refusals.append(Refusal(Objection.INVALID, f"{where}: {error}"))


def agreed(found: Iterable[SheetEntry], refusals: list[Refusal]) -> list[SheetEntry]:
    """Without repeats. Where markers disagree, neither's mark nor comment is taken."""
    by_subject: dict[object, dict[object, SheetEntry]] = defaultdict(dict)
    for entry in found:
        by_subject[entry.subject].setdefault(entry.value, entry)
    disputed = set()
    for versions in by_subject.values():
        first, *others = versions.values()
        if others and first.column is not Field.COMMENT:
            disputed.add(first.subject[:2])
            listed = "; ".join(entry.shown for entry in versions.values())
            text = f"{first.about}: the sheets disagree. They give {listed}. Correct one."
            refusals.append(Refusal(Objection.DISAGREEMENT, text))
    everything = (entry for versions in by_subject.values() for entry in versions.values())
    return [entry for entry in everything if entry.subject[:2] not in disputed]


def _check_keys(filled: FilledRow, assignment: Assignment) -> None:
    if not filled.keys:
        raise InputError(f"Its {Field.KEY} is missing or damaged, so its student is unknown.")
    for key in filled.keys:
        if key.chapter not in assignment.names:
            raise InputError(f"It is for {key.chapter}, not {assignment.name}.")
    if (name := filled.cells.get(Field.STUDENT)) and name_digest(name) != filled.keys[0].name:
        raise InputError(
            f"The name does not belong with the {Field.KEY}. Were only some columns sorted?"
        )


def _question(key: RowKey, part: Part) -> Question | None:
    return next((one for one in part.results.questions if one.name == key.question), None)


def _is_current(key: RowKey, part: Part) -> bool:
    """Whether a row about a question still shows the answer that counts."""
    if not key.question:
        return True
    question = _question(key, part)
    now = RowKey.of(key.chapter, part.row, question)
    return bool(question and part.row.marks) and key.shown == now.shown


def _marking(filled: FilledRow, key: RowKey, part: Part) -> Iterator[SheetEntry]:
    question = _question(key, part)
    assert question
    mark, comment, reason = (
        filled.cells.get(heading, "").replace("\r\n", "\n")
        for heading in (Field.MARK, Field.COMMENT, Field.REASON)
    )
    entry = SheetEntry(
        filled.location, filled.source, part.row, question, Field.COMMENT, comment, key
    )
    if mark:
        points = _amount(mark, question.points)
        yield entry._replace(column=Field.MARK, value=points, reason=reason or comment)
    elif reason:
        raise InputError(f"It has a {Field.REASON}, but no {Field.MARK}.")
    if comment:
        yield entry


def _about_work(
    filled: FilledRow, key: RowKey, part: Part, column: Field, value: Typed
) -> SheetEntry:
    return SheetEntry(filled.location, filled.source, part.row, None, column, value, key)


def _deciding(filled: FilledRow, parts: dict[RowKey, Part]) -> Iterator[SheetEntry]:
    if text := filled.cells.get(Field.DECISION):
        decision = Decision.read(text)
        handed_in = [key for key, part in parts.items() if part.row.work.files] or list(parts)
        concerned = [key for key in handed_in if decision.concerns(parts[key].row)]
        for key in concerned or handed_in[:1]:
            yield _about_work(filled, key, parts[key], Field.DECISION, decision)


def _adjusting(
    filled: FilledRow, own: dict[RowKey, Part], beside: dict[RowKey, Part], maximum: float
) -> Iterator[SheetEntry]:
    """`beside` has the student's chapters that are in other rows of the sheet."""
    word, points, reason = (
        filled.cells.get(heading, "") for heading in (Field.ADJUSTMENT, Field.POINTS, Field.REASON)
    )
    if not (word or points or reason):
        return
    parts = own | beside
    chapters = sorted({key.chapter for key in parts})
    whole = None
    if name_key(word) != NO_ADJUSTMENT:
        whole = _adjustment(word, points, reason, maximum)
    if whole and whole.kind in REPLACING:
        parts = own
    for key, part in parts.items():
        value = whole
        if whole and whole.points and len(chapters) > 1:
            share = shares(whole.points, worth_of_work(list(parts.values()))).get(key.chapter, 0.0)
            value = replace(whole, points=share, whole=whole.points, among=short_name(chapters))
        yield _about_work(filled, key, part, Field.ADJUSTMENT, value)


def _adjustment(word: str, points: str, reason: str, maximum: float) -> Adjustment:
    kind = next((kind for kind in AdjustmentKind if name_key(kind) == name_key(word)), None)
    if not kind:
        choices = ", ".join([*AdjustmentKind, NO_ADJUSTMENT])
        raise InputError(f"{Field.ADJUSTMENT} must be one of these: {choices}.")
    if not reason and kind not in _LATENESS:
        raise InputError(f"A {kind} needs a {Field.REASON}, which the student will see.")
    if not kind.rule.change:
        if points.strip("0"):
            raise InputError(f"“{kind}” takes no {Field.POINTS}. Empty that cell.")
        return Adjustment(kind, 0.0, reason)
    points = plain(points)
    if kind.rule.sign == "−":  # a penalty may be typed with its sign
        points = points.removeprefix("-")
    if points.endswith("%"):
        return Adjustment(kind, round(_amount(points[:-1], 100) * maximum / 100, 4), reason)
    return Adjustment(kind, _amount(points, maximum), reason)


def _amount(text: str, most: float) -> float:
    amount = read_mark(text)
    if amount is None or not 0 <= round(amount, 6) <= most:
        raise InputError(f"{text!r} is not a number from 0 to {number(most)}.")
    return abs(round(amount, 6))  # a typed -0 is 0
