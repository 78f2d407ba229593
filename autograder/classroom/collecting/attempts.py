"""Decide which of one student's notebooks counts."""

from collections.abc import Callable
from pathlib import PurePosixPath

from autograder.classroom import paths
from autograder.classroom.collecting.senders import notebooks, typed_ids
from autograder.classroom.records.work import File, Work
from autograder.classroom.students.holds import Cause, Hold

SAME_TIME = 2  # seconds: a zip records no finer


def add(work: Work, files: list[File], alone: bool, answers_in: Callable[[File], int]) -> None:
    """Take in a download's files. `alone` says that it had no other student's.

    A file seen before changes nothing, so no download undoes a replacement or a decision.
    """
    seen = {_identity(file): file for file in work.files}
    download = 1 + max((file.download for file in work.files), default=0)
    new = [file for file in files if _identity(file) not in seen]
    _review_unnumbered([seen[key] for key in map(_identity, files) if key in seen], download)
    for file in files:
        file.download = download
        if (known := seen.get(_identity(file))) and file.from_platform:
            known.path, known.late = file.path, file.late  # a name revealed, an extension granted
    if notebooks(new):
        latest = _latest(notebooks(files))
        has_newer = any(file in new for file in latest)
        if has_newer and (candidates := _against_counted(work, latest, alone)):
            candidates = [seen.get(_identity(file), file) for file in candidates]
            chosen, *tied = _fuller_first(candidates, [work.counted, *notebooks(new)], answers_in)
            work.ignored = False
            for file in [*work.files, *new]:
                file.counted = file is chosen
                file.tied = any(file is other for other in tied)
    work.files += new


def hold_if_put_back(work: Work, files: list[File]) -> None:
    """After `add`, if Moodle dates the submission anew: an earlier attempt may have been put back.

    It is held and not counted, since an old download that was unpacked today looks much the same.
    """
    counted, known = work.counted, {_identity(file): file for file in work.files}
    if not counted or not counted.from_platform or counted.digest in {f.digest for f in files}:
        return
    for file in notebooks(files):
        earlier = known[_identity(file)]
        was_replaced = earlier.download < counted.download and not earlier.untouched
        if was_replaced and predates(counted, file):
            earlier.download, earlier.time, earlier.tied = file.download, file.time, True


def use(work: Work, chosen: File) -> None:
    for file in work.files:
        file.counted, file.tied = file is chosen, False


def hold(work: Work) -> Hold | None:
    """The question for the instructor, if another notebook than the counted one may be meant."""
    tied = [file for file in work.files if file.counted or file.tied]
    if len(tied) < 2:
        return None
    assert work.counted
    graded, others = describe(work.counted), [file for file in tied if file.tied]
    listed, evidence = "; ".join(map(describe, others)), " ".join(sorted(f.digest for f in tied))
    if all(file.has_few_answers for file in others):
        detail = (
            f"{graded} was graded, because a newer notebook has at most half of its answers: "
            f"{listed}. Accept keeps the fuller one, and `use {code(others[0])}` takes the newer."
        )
        return Hold(Cause.FEWER_ANSWERS, detail, evidence)
    detail = f"{graded} was graded, but one of these may be meant: {listed}."
    return Hold(Cause.UNCLEAR_ATTEMPT, detail, evidence, "use FILE")


def describe(file: File) -> str:
    return f"{file.path} (code {code(file)})"


def code(file: File) -> str:
    """Tells apart two files that have one path. It starts the file's name in `received`."""
    return file.digest[:6]


def predates(file: File, other: File) -> bool:
    if file.upload and other.upload:
        return file.upload < other.upload
    return file.time < other.time - SAME_TIME


def _fuller_first(
    best: list[File], attempts: list[File | None], answers_in: Callable[[File], int]
) -> list[File]:
    """A notebook that has lost half of its answers is more often a slip than a second thought."""
    others = [file for file in attempts if file and file.digest != best[0].digest]
    if not others:
        return best
    fullest = max(others, key=answers_in)
    if not answers_in(fullest) or 2 * answers_in(best[0]) > answers_in(fullest):
        return best
    best[0].has_few_answers = True
    return [fullest, *(file for file in best if file is not fullest)]


def _review_unnumbered(known: list[File], download: int) -> None:
    """Version 0.1.0 numbered no downloads, and counted one file however unclear the choice."""
    unnumbered = [file for file in known if not file.download]
    if counted := next((file for file in unnumbered if file.counted), None):
        for file in _latest(notebooks(unnumbered)):
            file.tied = file.digest != counted.digest
        for file in unnumbered:
            file.download = download


def _identity(file: File) -> tuple[str, int, str]:
    """Dates and the folders round a file change from one download to the next."""
    if file.from_platform and file.digest:
        return file.digest, file.upload, ""
    return file.digest, file.upload, PurePosixPath(file.path).name


def _latest(files: list[File]) -> list[File]:
    """The notebooks of one download that may be the latest, the likeliest first."""
    files = [file for file in files if not file.untouched] or files
    files = [file for file in files if not file.from_platform] or files  # a replacement
    files = sorted(files, key=lambda file: (file.upload, file.time, -len(file.path)), reverse=True)
    if len(typed_ids(files)) < 2:
        files = [file for file in files if not predates(file, files[0])]
        files = _last_copies(files)
    by_content: dict[str, File] = {}
    for file in files:
        by_content.setdefault(file.digest, file)
    return list(by_content.values())


def _last_copies(files: list[File]) -> list[File]:
    """Of `ann`, `ann (1)` and `ann (2)` in one folder, only `ann (2)`."""
    last: dict[tuple[PurePosixPath, str], File] = {}
    for file in sorted(files, key=lambda file: paths.copy_number(paths.stem(file.path))):
        name = paths.without_copy_mark(paths.stem(file.path))
        last[PurePosixPath(file.path).parent, name] = file
    return [file for file in files if file in last.values()]


def _against_counted(work: Work, best: list[File], alone: bool) -> list[File]:
    """What may count now that `best` has arrived. Empty if the counted notebook stays."""
    counted, new = work.counted, best[0]
    if not counted or (counted.untouched and not new.untouched):
        return best
    if new.untouched and not counted.untouched:
        return []
    if new.from_platform:
        uploads = [f for f in notebooks(work.files) if f.from_platform and not f.untouched]
        return [] if any(predates(new, file) for file in uploads) else best
    if alone or work.platform or not predates(new, counted):
        return best
    return [counted, *best]  # an old download, or several replacements
