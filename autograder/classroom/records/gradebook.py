"""Read and write one chapter in nbgrader's gradebook.db."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from autograder.classroom.records.database import Database
from autograder.classroom.records.work import AdjustmentKind, Work, change_of_mark

_OF_CHAPTER = """
    JOIN base_cell cell ON cell.id = cell_id
    JOIN submitted_notebook notebook ON notebook.id = entry.notebook_id
    JOIN submitted_assignment submission ON submission.id = notebook.assignment_id
    WHERE cell.notebook_id = ?
"""
_OF_CELL = """WHERE notebook_id = :submitted AND cell_id IN
    (SELECT id FROM base_cell WHERE name = :name AND notebook_id = :notebook)"""


class StoredGrade(NamedTuple):
    auto: float | None
    manual: float | None
    extra: float | None
    needs_review: bool


class Blank(NamedTuple):
    """A cell of the master with its solution removed."""

    source: str
    checksum: str | None


class Gradebook(Database):
    def master(self) -> str | None:
        """The digest of the master that nbgrader's tables describe."""
        query = "SELECT digest FROM fa_teach_master WHERE chapter = ?"
        found = self._db.execute(query, [self.chapter]).fetchone()
        return found and found[0]

    def adopt(self, master: str) -> None:
        """Note a new master, and give earlier submissions a row for each cell that it added."""
        with self._db as db:
            notebook = self._ids()[1]
            query = "SELECT id FROM submitted_notebook WHERE notebook_id = ?"
            for (submitted,) in db.execute(query, [notebook]).fetchall():
                self._add_rows(submitted, notebook)
            db.execute("REPLACE INTO fa_teach_master VALUES (?, ?)", [self.chapter, master])

    def blanks(self) -> dict[str, Blank]:
        query = "SELECT name, source, checksum FROM source_cell WHERE notebook_id = ?"
        return {name: Blank(*rest) for name, *rest in self._db.execute(query, self._ids()[1:])}

    def works(self) -> dict[str, Work]:
        query = "SELECT student, record FROM fa_teach_work WHERE chapter = ?"
        rows = self._db.execute(query, [self.chapter])
        return {student: Work.from_json(record) for student, record in rows}

    def every_work(self) -> dict[str, list[Work]]:
        """Of all the chapters. Those whom `nbgrader autograde` marked have no record of ours."""
        found: dict[str, list[Work]] = defaultdict(list)
        query = "SELECT chapter, record FROM fa_teach_work ORDER BY student"
        for chapter, record in self._db.execute(query):
            found[chapter].append(Work.from_json(record))
        query = """SELECT DISTINCT assignment.name, student_id FROM submitted_assignment submission
            JOIN assignment ON assignment.id = submission.assignment_id
            JOIN submitted_notebook notebook ON notebook.assignment_id = submission.id
            WHERE (assignment.name, student_id) NOT IN (SELECT chapter, student FROM fa_teach_work)
        """
        for chapter, student in self._db.execute(query):
            found[chapter].append(Work(student, student))
        return found

    def points(self) -> dict[str, float]:
        """What each question is worth, by grade id."""
        query = """SELECT name, coalesce(test.max_score, task.max_score) FROM base_cell
            LEFT JOIN grade_cells test USING (id) LEFT JOIN task_cells task USING (id)
            WHERE notebook_id = ? AND type != 'SolutionCell' """
        return dict(self._db.execute(query, self._ids()[1:]))

    def late(self) -> dict[str, float]:
        """nbgrader's late penalties, by student."""
        query = """SELECT student_id, late_submission_penalty FROM submitted_notebook
            JOIN submitted_assignment submission ON submission.id = submitted_notebook.assignment_id
            WHERE notebook_id = ? AND late_submission_penalty IS NOT NULL"""
        return dict(self._db.execute(query, self._ids()[1:]))

    def grades(self) -> dict[str, dict[str, StoredGrade]]:
        """By student, then by grade id."""
        found: dict[str, dict[str, StoredGrade]] = defaultdict(dict)
        columns = "auto_score, manual_score, extra_credit, needs_manual_grade"
        query = f"SELECT student_id, cell.name, {columns} FROM grade entry {_OF_CHAPTER}"
        for student, name, *grade in self._db.execute(query, self._ids()[1:]):
            found[student][name] = StoredGrade(*grade)
        return found

    def comments(self) -> dict[str, dict[str, str]]:
        """What markers wrote: by student, then by the grade id of the answer."""
        found: dict[str, dict[str, str]] = defaultdict(dict)
        query = f"SELECT student_id, cell.name, manual_comment FROM comment entry {_OF_CHAPTER}"
        for student, name, text in self._db.execute(query, self._ids()[1:]):
            if text:
                found[student][name] = text
        return found

    def save(self, works: Iterable[Work]) -> None:
        with self._db:
            for work in works:
                self._save(work)

    def record(self, works: Iterable[Work]) -> None:
        """Store automatic scores, leaving manual marks and comments as they are."""
        with self._db:
            for work in works:
                self._record(work)
                self._save(work)

    def enter(
        self,
        marks: Mapping[tuple[str, str], float],
        comments: Mapping[tuple[str, str], str],
        works: Iterable[Work],
    ) -> None:
        """Store what markers gave, by student and grade id, and the instructor's decisions."""
        changes = {
            "grade SET manual_score = :value, needs_manual_grade = 0": marks,
            "comment SET manual_comment = :value": comments,
        }
        with self._db as db:
            for change, values in changes.items():
                for (student, name), value in values.items():
                    ids = {"submitted": self._submitted(student), "notebook": self._ids()[1]}
                    db.execute(f"UPDATE {change} {_OF_CELL}", ids | {"name": name, "value": value})
            for work in works:
                self._save(work)

    def name_students(self, names: Iterable[tuple[str, str, str]]) -> None:
        """Give formgrader an (id, last name, first name) for each. One typed in there stays."""
        with self._db as db:
            db.executemany(
                """UPDATE student SET last_name = ?2, first_name = ?3 WHERE id = ?1
                    AND (last_name IS NULL AND first_name IS NULL OR first_name = id)""",
                names,
            )

    def forget(self, student: str) -> None:
        """Remove the student's work on this chapter, and its marks."""
        key = self._ids()[0], student
        with self._db as db:
            ours = "FROM fa_teach_work WHERE chapter = ? AND student = ?"
            db.execute(f"DELETE {ours}", [self.chapter, student])
            submission = "FROM submitted_assignment WHERE assignment_id = ? AND student_id = ?"
            notebook = f"FROM submitted_notebook WHERE assignment_id IN (SELECT id {submission})"
            for table in ("grade", "comment"):
                db.execute(f"DELETE FROM {table} WHERE notebook_id IN (SELECT id {notebook})", key)
            db.execute(f"DELETE {notebook}", key)
            db.execute(f"DELETE {submission}", key)

    def _save(self, work: Work) -> None:
        row = self.chapter, work.student, work.name, work.account, work.to_json()
        self._db.execute("REPLACE INTO fa_teach_work VALUES (?, ?, ?, ?, ?)", row)
        if work.adjustments is not None:  # so that `nbgrader export` gives the same total
            submitted = self._submitted(work.student)
            self._db.execute(
                "UPDATE submitted_notebook SET late_submission_penalty = ? WHERE id = ?",
                [self._penalty(work, submitted), submitted],
            )

    def _penalty(self, work: Work, submitted: str | None) -> float:
        """What nbgrader must subtract from the marks that it has for this notebook."""
        if any(one.kind is AdjustmentKind.ZERO for one in work.adjustments_in_force):
            return sum(self.points().values())
        query = """SELECT total(coalesce(manual_score, auto_score)) + total(extra_credit)
            FROM grade WHERE notebook_id = ?"""
        (earned,) = self._db.execute(query, [submitted]).fetchone()
        return -change_of_mark(work.adjustments_in_force, earned)

    def _record(self, work: Work) -> None:
        assert work.outcome
        scores, blank = work.outcome.scores, work.outcome.blank
        assignment, notebook = self._ids()
        self._db.execute("INSERT OR IGNORE INTO student (id) VALUES (?)", [work.student])
        submission = self._row(
            "submitted_assignment", assignment_id=assignment, student_id=work.student
        )
        submitted = self._row("submitted_notebook", assignment_id=submission, notebook_id=notebook)
        self._add_rows(submitted, notebook)
        ids = {"submitted": submitted, "notebook": notebook}
        changed = {*work.outcome.changed, *work.outcome.rescaled}
        self._db.executemany(
            f"""UPDATE grade SET auto_score = :score, needs_manual_grade =
                CASE WHEN manual_score IS NULL THEN :score IS NULL ELSE :changed END {_OF_CELL}""",
            (
                ids | {"name": name, "score": score, "changed": name in changed}
                for name, score in scores.items()
            ),
        )
        self._db.executemany(
            f"UPDATE comment SET auto_comment = :text {_OF_CELL}",
            (
                ids | {"name": name, "text": "No response." if name in blank else None}
                for name, _ in self._cells(notebook, "SolutionCell")
            ),
        )
