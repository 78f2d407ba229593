"""The feedback of a class as one zip, named as the platform's bulk upload requires."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePosixPath

from autograder.classroom import paths
from autograder.classroom.exporting.export import Exported, require_whole
from autograder.classroom.folder import ClassFolder
from autograder.classroom.opening import open_class
from autograder.classroom.outputs import Outputs
from autograder.classroom.paths import Platform, safe_name
from autograder.classroom.publishing.feedback import Feedback
from autograder.classroom.publishing.pages import chosen_facts, publish
from autograder.classroom.records.work import Work
from autograder.classroom.results.assignment import Assignment, Part
from autograder.classroom.results.student_result import Status, StudentResult
from autograder.classroom.students.register import Register
from autograder.classroom.tables import lists
from autograder.classroom.zipping import zipped

PAGE = "feedback.html"
_GROUPS_NAME = re.compile(r"(?i)\b(team|group|gruppe|groupe|grupo)\b|[组組队]$")
_WHERE_TO_UPLOAD = {
    Platform.CANVAS: "In Canvas, open the assignment and choose Re-Upload Submissions.",
    Platform.MOODLE: "In Moodle, choose Upload feedback files in a zip. Upload the marks first.",
    None: "It has a page for each student, under their name, for you to send to them.",
}


class Unsent(StrEnum):
    """Why a student's page is left out of the zip. The values are shown."""

    HELD = "Left out until you settle the hold"
    ELSEWHERE = "Send these yourself, since the work did not come from the student's own account"
    NO_FILE = "Send these yourself, since Canvas would name the page as a file of another kind"
    GROUP = "Send these yourself, since Moodle could take the group's number for a student's"
    NO_WORKSHEET = (
        "Left out, since this looks like group work, which cannot be returned safely without "
        "Moodle's grading worksheet (give it as the --sheet)"
    )


def feedback_zip(root: Path, chapter: str, out: Path | None = None) -> Exported:
    with open_class(root) as folder:
        chapters = folder.chapters(chapter)
        run = publish(folder, chapters)
        assignment, feedback = run.assignment, Feedback(folder, run.assignment)
        rows = [row for _, row in assignment.parts if _has_page(row)]
        platform, unsafe = _platform(rows), _unsafe_accounts(rows, chapters, run.register)
        if platform is Platform.MOODLE:
            require_whole(folder, chapters)
        packing = _Packing(folder, feedback, platform, unsafe, _page_name(assignment, rows))
        for parts in assignment.together():
            packing.add(parts)
        files, awaiting = packing.files, packing.awaiting
        unsent = {why: list(dict.fromkeys(names)) for why, names in packing.unsent.items()}
        remarks = [*run.remarks, *lists(unsent)]
        if not files:
            return Exported(None, [*remarks, "No page can be returned yet, so there is no zip."])
        said = {one.chapter: chosen_facts(one, ["pages", "owners"]) for one in assignment.chapters}
        outputs = Outputs(folder)
        path = outputs.write(out or folder.results(*chapters) / "feedback.zip", zipped(files), said)
    if awaiting:
        remarks.append(f"Still awaiting hand-marking, as their feedback says: {awaiting}.")
    if platform is Platform.MOODLE and any(paths.is_anonymous(row.work.sender) for row in rows):
        remarks.append("Students see feedback at once, but marks only once you reveal identities.")
    remarks += [*outputs.remarks, f"Feedback files in the zip: {len(files)}."]
    return Exported(path, remarks, _WHERE_TO_UPLOAD[platform])


@dataclass
class _Packing:
    folder: ClassFolder
    feedback: Feedback
    platform: Platform | None
    unsafe: dict[str, Unsent]
    page_name: str
    files: dict[str, bytes] = field(default_factory=dict)
    unsent: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    awaiting: int = 0
    _taken: set[str] = field(default_factory=set)  # the files' names, in lower case

    def add(self, parts: Sequence[Part]) -> None:
        """One student's or group's page. It goes back the way that any of its chapters came."""
        assignment = self.feedback.assignment
        if not (own := [part for part in parts if _has_page(part.row)]):
            return
        obstacles = {row: _obstacle(row, self.platform, self.unsafe) for _, row in own}
        row = next((row for row in obstacles if not obstacles[row]), own[0].row)
        if any(assignment.status(assignment.of(one)) is Status.HELD for one in row.students):
            self.unsent[Unsent.HELD].append(row.name)
        elif not obstacles[row] and self._pack(row, parts):
            self.awaiting += assignment.status(parts) is Status.AWAITING
        else:
            pages = [self.folder.feedback(results.chapter, r.work.student) for results, r in own]
            reason = obstacles[row] or Unsent.ELSEWHERE
            self.unsent[reason].append(f"{row.name}: {', '.join(map(str, pages))}")

    def _pack(self, row: StudentResult, parts: Sequence[Part]) -> bool:
        """False if the account has a page already."""
        as_notebook = self.platform is Platform.CANVAS and _uploaded_kind(row.work) == ".ipynb"
        page = self.feedback.of_assignment(parts, as_notebook=as_notebook)
        name, content = _entry(row, self.platform, page, self.page_name)
        if not self.platform and name.casefold() in self._taken:
            name = name.replace(".html", f" ({row.work.student}).html")
        if name.casefold() in self._taken:
            return False
        self._taken.add(name.casefold())
        self.files[name] = content
        return True


def _has_page(row: StudentResult) -> bool:
    return bool(row.work.student) and row.status not in (Status.MISSING, Status.SET_ASIDE)


def _page_name(assignment: Assignment, rows: Sequence[StudentResult]) -> str:
    """Moodle keeps one file of each name, so chapters that are graded apart need their own."""
    with_others = sum(any(file.other_chapter for file in row.work.files) for row in rows)
    return f"feedback-{safe_name(assignment.name)}.html" if 2 * with_others > len(rows) else PAGE


def _platform(rows: list[StudentResult]) -> Platform | None:
    """Where most of the work came from, if that takes feedback in a zip."""
    sources = Counter(row.work.platform for row in rows if row.work.platform).most_common(1)
    return next((platform for platform, _ in sources if platform in _WHERE_TO_UPLOAD), None)


def _unsafe_accounts(
    rows: list[StudentResult], chapters: Sequence[str], register: Register
) -> dict[str, Unsent]:
    """The accounts of groups whose number may also be that of a student outside the group.

    Some versions of Moodle write a group's number in a download, but read it as a student's.
    """
    worksheets = [one for one in register.rosters if set(chapters) & set(one.chapters)]
    participants = {line.account for one in worksheets for line in one.people if line.alias}
    if not participants:  # with no worksheet, one name like a group's puts all the work in doubt
        sent = [row.work for row in rows if row.work.platform]
        in_groups = any(not work.number or _GROUPS_NAME.search(work.sender) for work in sent)
        return {row.work.account: Unsent.NO_WORKSHEET for row in rows if in_groups or row.is_group}
    groups = (row for row in rows if row.is_group and not _is_own_account(row))
    return dict.fromkeys(participants & {row.work.account for row in groups}, Unsent.GROUP)


def _obstacle(
    row: StudentResult, platform: Platform | None, unsafe: dict[str, Unsent]
) -> Unsent | None:
    work = row.work
    if not platform:
        return None
    if work.platform is not platform or not work.number:
        return Unsent.ELSEWHERE
    if work.given_to and not _is_own_account(row):
        return Unsent.ELSEWHERE
    if platform is Platform.CANVAS:
        return None if _uploaded_kind(work) in (".ipynb", ".zip", ".html") else Unsent.NO_FILE
    return unsafe.get(work.account)


def _is_own_account(row: StudentResult) -> bool:
    if row.work.platform is Platform.MOODLE:  # whose numbers hold for one assignment only
        return any(line.account == row.work.account for line in row.lines)
    known = (account for one in row.students for _, account in one.accounts | one.accounts_used)
    return row.work.account in known


def _entry(
    row: StudentResult, platform: Platform | None, page: bytes, page_name: str
) -> tuple[str, bytes]:
    """Both platforms split a name at underscores and look for numbers, so it has only letters."""
    work = row.work
    name = re.sub(r"[\W\d_]", "", work.sender)[:60]
    if platform is Platform.MOODLE:
        return f"{name or 'student'}_{work.number}_assignsubmission_file/{page_name}", page
    if platform is Platform.CANVAS:  # which shows it under the name of the student's own file
        assert work.uploaded
        kind = _uploaded_kind(work)
        prefix = "" if paths.is_anonymous(work.number) else f"to-{name}_"
        content = zipped({PAGE: page}) if kind == ".zip" else page
        return f"{prefix}{work.number}_{work.uploaded.upload}_feedback{kind}", content
    return _addressed(row), page


def _addressed(row: StudentResult) -> str:
    """Named as on the roster, since the file that was handed in may bear any name."""
    names = (safe_name(" ".join([*person.ids[:1], person.name])) for person in row.people[:3])
    return f"{'+'.join(names) or row.work.student}.html"


def _uploaded_kind(work: Work) -> str:
    """The suffix of the file that Canvas has, which may be a zip that holds the notebook."""
    if not (file := work.uploaded):
        return ""
    named = (part for part in file.path.split("/") if f"_{file.upload}_" in part)
    return PurePosixPath(next(named, "")).suffix.lower()
