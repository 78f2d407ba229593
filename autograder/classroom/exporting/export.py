"""Fill an assignment's marks into a platform's sheet, and say whose cells were left alone."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from autograder.classroom.exporting import sheets
from autograder.classroom.folder import ClassFolder, short_name
from autograder.classroom.hand_marking.intake import adjust
from autograder.classroom.opening import open_class
from autograder.classroom.outputs import Outputs
from autograder.classroom.paths import Platform
from autograder.classroom.publishing.pages import arrival_of, chosen_facts, publish, source_of
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.records.history import Change, Kind
from autograder.classroom.records.work import Adjustment, AdjustmentKind, Work
from autograder.classroom.results.assignment import Assignment, Part, read_assignment, read_register
from autograder.classroom.results.student_result import Status, StudentResult
from autograder.classroom.students import rosters
from autograder.classroom.students.changes import changes, regrouped
from autograder.classroom.students.class_lists import Person
from autograder.classroom.students.register import Register
from autograder.classroom.students.student import Student
from autograder.classroom.tables import is_workbook, lists, number
from fa_teach.language import tr_later
from fa_teach.validation.errors import InputError

_HOW_TO_UPLOAD = {
    Platform.MOODLE: "In Moodle, choose Upload grading worksheet, and tick “Allow updating "
    "records that have been modified more recently”. Without that tick, Moodle skips everybody "
    "who has had a mark or feedback since the worksheet was downloaded.\n"
    "For a correction, download the worksheet again, so that it undoes nothing done in Moodle.",
    Platform.CANVAS: "In Canvas, choose Grades > Import.",
    Platform.BLACKBOARD: "In Blackboard, choose Work Offline > Upload.",
}


class Listed(StrEnum):
    """The headings under which students are named after an export."""

    DIFFERENT = "Kept the different mark that was in the sheet (--overwrite replaces it)"
    REPLACED = "Replaced the mark that was in the sheet"
    UPDATED = "Updated the mark that an earlier export gave"
    NO_MARK = "Left as it was"
    UNREAD = "Left as it was, until a notebook comes or you give a zero in marking.xlsx"
    HELD = "Left as it was, until you settle the hold"
    NEWER = "Left as it was, since Moodle has newer work (grade a new download, with this sheet)"
    REOPENED = "Left as it was, since Moodle has reopened the attempt and nothing new is in"
    EXCUSED = "Excused in the sheet, and so in the term's total"
    ABSENT = "Not in the sheet"
    MISSING = "Handed in nothing"
    INCOMPLETE = "Marked with 0 for a chapter that was not handed in"
    DRAFT = "Marked, but Moodle lists the work as a draft"
    LATE = "Marked with no penalty, but Moodle lists the work as late"
    CAPPED = "Given the maximum, since Moodle takes no more"


class Exported(NamedTuple):
    path: Path | None  # None if there was nothing to write
    remarks: list[str]
    next_step: str = ""


def fill_in(
    root: Path,
    chapter: str,
    download: Path,
    out: Path | None = None,
    *,
    column: str | None = None,
    partial: bool = False,
    overwrite: bool = False,
) -> Exported:
    """Copy the downloaded sheet with one column filled in. Every other cell stays as it was.

    The sheet is read as one more roster. A platform's own is remembered as one.
    """
    sheet = sheets.MarkSheet(download)
    with open_class(root) as folder:
        chapters = folder.chapters(chapter)
        path = out or folder.results(*chapters) / f"{download.stem}-filled.csv"
        if path.exists() and path.samefile(download):
            raise InputError(f"That would overwrite {download}. Choose another --out.")
        if is_workbook(path) and sheet.platform:
            raise InputError("The platform takes only a CSV file. End the --out name with .csv.")
        if sheet.platform is Platform.MOODLE:
            require_whole(folder, chapters)
        roster = rosters.Roster(download.name, tuple(chapters), list(sheet.people.values()))
        register = read_register(folder, roster)
        # A chapter's share of an adjustment depends on the marks of the others.
        whole = read_assignment(folder, folder.whole(chapters), register)
        assignment = Assignment([one for one in whole.chapters if one.chapter in chapters])
        works = (row.work for _, row in assignment.parts)
        rosters.check_worksheet(roster, [(work.sender, work.account) for work in works])

        filling = _Filling(sheet, assignment, sheet.target(assignment, column), partial, overwrite)
        filling.fill(register, roster)
        for results in assignment.chapters:
            with Gradebook(folder, results.chapter) as book:
                book.save(row.work for row in results.rows if row.work.student)
        remarks = lists(regrouped(register, roster))
        if sheet.platform:
            is_new = rosters.save(folder, roster)
            remarks = lists(changes(register, roster)) if is_new else []

        run, outputs = publish(folder, chapters), Outputs(folder)
        # Only its own students' facts, so that grading another section leaves the sheet valid.
        used = {"maximum", *filling.used}
        said = {one.chapter: chosen_facts(one, used) for one in run.assignment.chapters}
        path = outputs.write(path, sheet.content(path), said)
    remarks += [*run.remarks, *filling.remarks(), *outputs.remarks]
    return Exported(path, remarks, _HOW_TO_UPLOAD[sheet.platform] if sheet.platform else "")


def require_whole(folder: ClassFolder, chapters: Sequence[str]) -> None:
    """Moodle has one mark and one feedback page for an assignment, so a part would replace them."""
    whole = folder.whole(chapters)
    if whole != sorted(chapters):
        raise InputError(
            f"{short_name(chapters)} was graded as part of one assignment, for which Moodle has "
            f"one mark and one page. Export {short_name(whole)} instead."
        )


def _own_row(register: Register, part: Part, student: Student) -> StudentResult:
    """The one that takes an excuse. A member of a group gets one beside the group's."""
    if not part.row.is_group:
        return part.row
    chapter = part.results.chapter
    placeholders = (work for work in register.works[chapter] if work.is_placeholder)
    earlier = (work for work in placeholders if register.given(chapter, work) == [student])
    work = next(earlier, Work("", student.name))
    part.results.rows.append(StudentResult(work, (student,), adjustments=work.adjustments_in_force))
    return part.results.rows[-1]


def _lost_excuse(row: StudentResult) -> bool:
    """Whether an excuse has been removed here, so that no sheet may bring it back."""
    heading = str(Adjustment(AdjustmentKind.EXCUSED))
    given = (one.now for one in row.work.history if one.kind is Kind.ADJUSTMENT)
    return any(text.startswith(heading) for text in given) and not row.has(AdjustmentKind.EXCUSED)


@dataclass
class _Filling:
    sheet: sheets.MarkSheet
    assignment: Assignment
    target: sheets.Target
    partial: bool
    overwrite: bool
    filled: int = 0
    elsewhere: int = 0  # the students of other sections
    used: set[str] = field(default_factory=set)  # the names of the facts that the sheet rests on
    listed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    def fill(self, register: Register, roster: rosters.Roster) -> None:
        """`roster` is the sheet's own."""
        assignment, students = self.assignment, register.on(roster)
        if not any(row.work.student for one in students for _, row in assignment.of(one)):
            raise InputError(
                f"Nobody who handed in {assignment.name} is in {self.sheet.name}. "
                "Is it the right one?"
            )
        for (line, person), student in zip(self.sheet.people.items(), students, strict=True):
            parts = assignment.of(student)
            is_excused = sheets.is_excused(self.sheet.cell(line, self.target.column))
            own = [_own_row(register, part, student) for part in parts if is_excused]
            if is_excused and not any(map(_lost_excuse, own)):
                self._excuse(person.label, own)
            else:
                self._fill_line(line, person, parts)
            self.used |= {arrival_of(student), source_of(student)}
            self.used |= {f"mark of {row.work.student}" for _, row in parts}

        on_sheet, editions = set(students), register.overlapping(roster)
        for student in assignment.students:
            parts = assignment.of(student)
            if student in on_sheet or not any(row.work.files for _, row in parts):
                continue
            if student.is_listed and max(student.lines) not in editions:
                self.elsewhere += 1
            else:
                self.listed[Listed.ABSENT].append(
                    f"{student.label} ({assignment.status_text(parts)})"
                )

    def _fill_line(self, line: int, person: Person, parts: Sequence[Part]) -> None:
        name, old = person.label, self.sheet.cell(line, self.target.column)
        status, points = self.assignment.status(parts), self.assignment.mark(parts, self.partial)
        dates = {date for _, row in parts for date in row.work.submitted}
        there = "" if sheets.is_unmarked(old) else f", with {old} in the sheet"
        if status is Status.MISSING:
            self.listed[Listed.MISSING].append(f"{name}{there}")
        elif status is Status.HELD:
            details = (hold.detail for _, row in parts for hold in row.holds)
            self.listed[Listed.HELD].append(f"{name}{there}: {next(details)}")
        elif status is Status.EXCUSED and self._may_write_excused(old, parts):
            self.sheet.put(line, self.target.column, "EX")
        elif points is None:
            heading = Listed.UNREAD if status is Status.NOT_GRADED else Listed.NO_MARK
            self.listed[heading].append(f"{name} ({self.assignment.status_text(parts)}){there}")
        elif person.is_reopened:
            self.listed[Listed.REOPENED].append(name)
        elif dates and person.submitted and person.submitted not in dates:
            self.listed[Listed.NEWER].append(name)
        else:
            self._enter(line, person, parts, points)

    def _exported(self, parts: Sequence[Part]) -> set[float]:
        """The marks that earlier exports have put in this column for the student."""
        return {mark for _, row in parts for mark in row.work.exported.get(self.target.title, [])}

    def _may_write_excused(self, old: str, parts: Sequence[Part]) -> bool:
        is_ours = any(self.target.holds(old, mark) for mark in self._exported(parts))
        is_free = sheets.is_unmarked(old) or is_ours or self.overwrite
        return is_free and self.sheet.platform is Platform.CANVAS

    def _excuse(self, name: str, own: Sequence[StudentResult]) -> None:
        excuse = Adjustment(AdjustmentKind.EXCUSED, 0, tr_later("As in the sheet of marks."))
        rows = [row for row in own if not (row.may_be or row.has(excuse.kind))]
        for row in rows:
            adjust(row, excuse)
            row.work.history.append(Change(Kind.ADJUSTMENT, "", "", str(excuse), self.sheet.name))
        if rows:
            self.listed[Listed.EXCUSED].append(name)
        else:
            self.listed[Listed.NO_MARK].append(f"{name} (excused in the sheet)")

    def _enter(self, line: int, person: Person, parts: Sequence[Part], points: float) -> None:
        target, maximum = self.target, self.assignment.maximum
        name, old = person.label, self.sheet.cell(line, target.column)
        works = [row.work for _, row in parts if row.work.student]
        ours = self._exported(parts)
        mark = points * target.out_of / maximum
        if self.sheet.platform is Platform.MOODLE and points > maximum:
            self.listed[Listed.CAPPED].append(f"{name}: {target.text(mark)}")
            mark = target.out_of
        if not target.holds(old, mark):
            if not sheets.is_unmarked(old):
                heading = Listed.REPLACED if self.overwrite else Listed.DIFFERENT
                if any(target.holds(old, earlier) for earlier in ours):
                    heading = Listed.UPDATED
                self.listed[heading].append(f"{name}: {old} there, {target.text(mark)} here")
                if heading is Listed.DIFFERENT:
                    return
            self.sheet.put(line, target.column, target.text(mark))
        for work in works:
            work.exported[target.title] = sorted({*ours, mark})
        self.filled += 1

        counted = [
            results.chapter
            for results, row in parts
            if row.total is not None or row.status is Status.EXCUSED
        ]
        if lacking := [chapter for chapter in self.assignment.names if chapter not in counted]:
            self.listed[Listed.INCOMPLETE].append(f"{name}: {', '.join(lacking)}")
        if person.is_draft:
            self.listed[Listed.DRAFT].append(name)
        if person.is_late and not any(row.adjustments for _, row in parts):
            self.listed[Listed.LATE].append(name)

    def remarks(self) -> list[str]:
        target, maximum = self.target, self.assignment.maximum
        said = lists({heading: self.listed[heading] for heading in Listed})
        if self.elsewhere:
            said.append(f"Students of another section, who are not in the sheet: {self.elsewhere}.")
        if target.is_new:
            effect = " Canvas will make a new assignment of it." if self.sheet.platform else ""
            said.append(f"The sheet had no column {target.heading!r}, so it was added.{effect}")
        scale = f"out of {number(target.out_of)}"
        if target.out_of != maximum:
            scale += f", scaled from {number(maximum)}"
        return [*said, f"Marks under {target.heading!r}: {self.filled}, {scale}."]
