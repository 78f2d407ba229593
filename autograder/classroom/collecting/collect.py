"""Take a download into the class: keep every attempt, and decide which of each student's counts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from nbformat import NotebookNode

from autograder.classroom.collecting import attempts, download
from autograder.classroom.collecting.filing import Filing
from autograder.classroom.collecting.inspecting import Inspector, digest
from autograder.classroom.collecting.senders import NOBODY, notebooks, senders
from autograder.classroom.folder import ClassFolder
from autograder.classroom.paths import Origin
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.records.work import File, Work
from autograder.classroom.students.register import Register
from autograder.classroom.students.rosters import Roster, check_worksheet
from fa_teach.files.atomic import write
from fa_teach.validation.errors import InputError


@dataclass(frozen=True)
class Download:
    """A download that has been read and accepted, but not yet filed."""

    inspector: Inspector
    batches: list[tuple[Origin, list[File]]]  # each from one sender
    submitted: dict[str, str]  # by account, the dates in the worksheet that came with it

    def for_chapter(self, chapter: str) -> list[tuple[Origin, list[File]]]:
        """Without the notebooks for the assignment's other chapters."""
        chapters, found = self.inspector.chapters, []
        for origin, files in self.batches:
            own = [file for file in files if chapters.get(file.digest, chapter) == chapter]
            if notebooks(files) and not notebooks(own):  # then a data file is no failed attempt
                own = [file for file in own if file.may_be_attempt and not file.other_chapter]
            found.append((origin, [replace(file) for file in own]))
        return [(origin, files) for origin, files in found if files]


def read_download(
    folder: ClassFolder,
    wanted: Mapping[str, NotebookNode],
    source: Path,
    register: Register,
    roster: Roster | None = None,
) -> Download:
    """`wanted` has the masters by chapter. A download that is refused changes nothing."""
    if folder.root.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{source} holds the class itself. Give a folder of submissions only.")

    def knows(origin: Origin) -> bool:
        work = Work("", origin.name, origin.account, sender=origin.sender)
        return any(register.knows(chapter, work) for chapter in wanted)

    inspector = Inspector(folder, wanted)
    try:
        files = [inspector.inspect(entry) for entry in download.entries(source)]
        batches = [(origin, own) for origin, own in senders(files, knows, source.stem) if own]
        lines = roster.people if roster else []
        found = Download(inspector, batches, {line.account: line.submitted for line in lines})
        _check(found, source, register)
        if roster:
            check_worksheet(roster, [(origin.sender, origin.account) for origin, _ in batches])
    except InputError:
        inspector.discard()
        raise
    return found


def collect(folder: ClassFolder, found: Download, register: Register) -> dict[str, list[Work]]:
    """Add a download to what earlier ones brought. Returns its works, by chapter."""
    collected = {}
    for chapter in found.inspector.wanted:
        filed = Filing(register, chapter).file(found.for_chapter(chapter))
        alone = sum(bool(work.student) for work, _ in filed) == 1
        for work, theirs in filed:
            before = work.digest
            attempts.add(work, theirs, alone, partial(found.inspector.answers_in, chapter))
            date = found.submitted.get(work.account)
            if date and work.submitted and date not in work.submitted:
                attempts.hold_if_put_back(work, theirs)
            work.submitted = []
            copy_for_nbgrader(folder, chapter, work, before)
        collected[chapter] = [work for work, _ in filed]
        with Gradebook(folder, chapter) as book:
            book.save(collected[chapter])
    return collected


def copy_for_nbgrader(folder: ClassFolder, chapter: str, work: Work, before: str) -> None:
    """Put the counted notebook where nbgrader looks, unless somebody else put a file there.

    `before` is the digest of the notebook that counted until now.
    """
    path = folder.submitted(chapter, work.student)
    if work.counted and (not path.exists() or work.digest != before == digest(path.read_bytes())):
        write(path, folder.received(chapter, work.digest).read_bytes())


def _check(found: Download, source: Path, register: Register) -> None:
    """Refuse a download in which most students' notebooks are for other chapters."""
    batches = [files for origin, files in found.batches if origin != NOBODY]
    if not batches:
        raise InputError(f"There are no submissions in {source}.")
    wanted = " and ".join(found.inspector.wanted)
    fitting = sum(bool(notebooks(files)) for files in batches)
    unowned = [
        {file.other_chapter for file in files} - {""} for files in batches if not notebooks(files)
    ]
    if sum(map(bool, unowned)) > fitting:
        others = Counter(chapter for chapters in unowned for chapter in chapters)
        raise InputError(
            f"{source} is mostly work for {' and '.join(sorted(others))}, not for {wanted}. "
            "Nothing was changed. To grade several chapters at once, name them all, as in 00,01,02."
        )
    for chapter in found.inspector.wanted:
        has_work = any(origin != NOBODY for origin, _ in found.for_chapter(chapter))
        if not (has_work or register.works.get(chapter)):
            raise InputError(f"Nothing in {source} is for {chapter}. Nothing was changed.")
