"""What a learner has practised and studied, as their course folder shows it."""

import itertools
import json
import re
from pathlib import Path

from autograder.bank.mastery import DAY, Mastery
from autograder.learner import reading
from autograder.notebooks.masters import NOTEBOOK
from fa_teach.commands.copies import ORIGINALS, typed
from fa_teach.files.atomic import write
from fa_teach.language import tr

FORMAT = 1
FILE = ORIGINALS.parent / "practice.json"


class History:
    """Practice goes on whatever is wrong with the file, and `notice` says what that is."""

    def __init__(self, course: Path) -> None:
        self.path = course / FILE
        self.standings: dict[str, Mastery] = {}
        self.seen: dict[str, float] = {}  # when the answer to each recent variant was shown
        self.notice = ""
        self._saving = True
        self.refresh()

    def refresh(self) -> None:
        """Another notebook may have added to the file, or the learner may have deleted it."""
        if not self._saving:
            return
        try:
            if self.path.exists():
                self._read()
            else:
                self.standings, self.seen = {}, {}
        except OSError as error:
            self._stop_saving(error.strerror)

    def has_seen(self, fingerprint: str, now: float) -> bool:
        """After a day, recalling an answer is a review, and so it counts again."""
        return fingerprint in self.seen and now - self.seen[fingerprint] < DAY

    def record(self, family: str, right: bool, now: float, fingerprint: str = "") -> None:
        self.refresh()
        self.seen = {old: when for old, when in self.seen.items() if self.has_seen(old, now)}
        if fingerprint:
            self.seen[fingerprint] = now
        self.standings[family] = self.standings.get(family, Mastery()).after(right, now)
        try:
            if self._saving:
                self._write()
        except OSError as error:
            self._stop_saving(error.strerror)

    def _read(self) -> None:
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["format"] > FORMAT:
                return self._stop_saving(tr("a newer version of fa-teach wrote it"))
            entries = stored["ideas"].items()
            self.seen |= {name: float(when) for name, when in stored.get("seen", {}).items()}
        except (ValueError, LookupError, TypeError, AttributeError):
            return self._set_aside()
        sound = {name: Mastery(**entry) for name, entry in entries if _is_sound(entry)}
        self.standings |= sound
        if len(sound) < len(entries):
            self._set_aside()

    def _write(self) -> None:
        ideas = {name: standing._asdict() for name, standing in self.standings.items()}
        stored = {"format": FORMAT, "ideas": ideas} | ({"seen": self.seen} if self.seen else {})
        write(self.path, json.dumps(stored, indent=1))

    def _set_aside(self) -> None:
        names = (self.path.with_stem(f"practice-damaged-{n}") for n in itertools.count(1))
        kept = self.path.rename(next(name for name in names if not name.exists()))
        self._write()
        self.notice = tr(
            "Your practice history was damaged, so some ideas start again. Your notebooks are not "
            "affected. The old file is kept as `{path}`.",
            path=FILE.with_name(kept.name),
        )

    def _stop_saving(self, cause: str | None) -> None:
        self._saving = False
        self.notice = tr(
            "This practice is not saved, because `{path}` cannot be used: {cause}.",
            path=FILE,
            cause=cause,
        )


def _is_sound(entry: object) -> bool:
    match entry:
        case {"answered": int(answered), "streak": int(streak), "last": int() | float(), **others}:
            return not others and 0 <= streak <= answered
    return False


def chapters_studied(course: Path) -> set[str]:
    """The numbers of the chapters whose exercises or lesson have been begun."""
    begun = [path for path in course.glob(f"*/{NOTEBOOK}") if _is_begun(course, path)]
    begun += [path for path in course.glob(f"*/{reading.LESSON}") if reading.state(path.parent)]
    return {path.parent.name.partition("_")[0] for path in begun}


def _is_begun(course: Path, exercises: Path) -> bool:
    """Whether they were run or typed in. A new edition keeps only what was typed."""
    if re.search(rb'"execution_count": *\d', exercises.read_bytes()):
        return True
    theirs, given = typed(exercises), typed(course / ORIGINALS / exercises.relative_to(course))
    return bool(theirs and given) and theirs != given
