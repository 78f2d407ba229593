"""Take in filled copies of marking.xlsx. What cannot be used is listed, and the rest is stored."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from autograder.classroom.hand_marking.intake import Intake, adjustment_ages
from autograder.classroom.hand_marking.sheet_entries import Objection, Refusal, entries
from autograder.classroom.opening import open_class
from autograder.classroom.publishing.pages import Published, publish
from autograder.classroom.publishing.sheet_format import FILE_NAME, filled_rows
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.results.assignment import read_assignment, read_register
from autograder.classroom.tables import lists


def mark(
    root: Path, chapter: str, sheets: Sequence[Path], *, overwrite: bool = False
) -> tuple[Published, list[Refusal]]:
    """Taking a sheet in twice changes nothing the second time."""
    rows = [row for path in sheets for row in filled_rows(path)]
    with open_class(root) as folder:
        whole = folder.whole(folder.chapters(chapter))
        assignment = read_assignment(folder, whole, register := read_register(folder))
        refusals: list[Refusal] = []
        worth = {results.chapter: results.maximum for results in assignment.chapters}
        out_of = {name: sum(worth[one] for one in folder.assignment(name)) for name in whole}
        found = list(entries(rows, assignment, out_of, refusals))
        ages, marks, comments = adjustment_ages(found), 0, 0
        told: dict[str, list[str]] = defaultdict(list)
        for name in whole:
            intake = Intake(folder, register, name, overwrite, refusals, ages)
            intake.take([entry for entry in found if entry.key.chapter == name])
            with Gradebook(folder, name) as book:
                book.enter(intake.marks, intake.comments, intake.works.values())
            for heading, line in intake.told:
                told[heading].append(line)
            marks, comments = marks + len(intake.marks), comments + len(intake.comments)
        # Each chapter that shares an adjustment says the same of it.
        remarks = lists({heading: list(dict.fromkeys(lines)) for heading, lines in told.items()})
        remarks.append(f"Marks taken in: {marks}. Comments: {comments}.")
        if rows and all(refusal.objection is Objection.OUT_OF_DATE for refusal in refusals):
            for home in {folder.results(*folder.assignment(name)) for name in whole}:
                remarks += _put_away(home, sheets)
        run = publish(folder, whole)
    run.remarks = remarks + run.remarks
    return run, list(dict.fromkeys(refusals))


def _put_away(home: Path, sheets: Sequence[Path]) -> list[str]:
    """Make room for a new list if the instructor marked in the class's own sheet."""
    remarks, first = [], home / FILE_NAME
    for own in [first, *home.glob(f"{first.stem}-new*{first.suffix}")]:
        if own.exists() and any(sheet.exists() and own.samefile(sheet) for sheet in sheets):
            stamp = f"{first.stem}-{datetime.now():%Y%m%d-%H%M%S}"
            names = (own.with_stem(stamp + "+" * repeat) for repeat in count())
            with suppress(PermissionError):  # still open in Excel
                kept = own.rename(next(name for name in names if not name.exists()))
                remarks.append(f"The sheet that you filled in is kept as {kept}.")
    return remarks
