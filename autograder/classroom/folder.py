"""Where things are in a class folder, and which of its chapters make one assignment."""

import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from autograder.notebooks import masters
from autograder.notebooks.masters import NOTEBOOK
from fa_teach.files.atomic import write
from fa_teach.language import ENGLISH

FORMAT = 2
MARKER = "fa-teach.json"


@dataclass(frozen=True)
class ClassFolder:
    """An nbgrader course directory, with `received`, `rosters`, `marks` and `results` added."""

    root: Path
    # What has become of the files that this command found out of date.
    withdrawn: list[str] = field(default_factory=list, compare=False)

    @property
    def source(self) -> Path:
        return self.root / "source"

    @property
    def gradebook(self) -> Path:
        return self.root / "gradebook.db"

    @property
    def rosters(self) -> Path:
        return self.root / "rosters"

    @property
    def added_marks(self) -> Path:
        return self.root / "marks"

    @property
    def term(self) -> Path:
        return self.root / "term.toml"

    def handout(self, chapter: str) -> Path:
        return self.root / "release" / chapter / NOTEBOOK

    def received(self, chapter: str, digest: str) -> Path:
        """Every attempt is kept under the digest of its bytes, so none is ever overwritten."""
        return self.root / "received" / chapter / f"{digest}.ipynb"

    def submitted(self, chapter: str, student: str) -> Path:
        return self.root / "submitted" / _on_disk(student) / chapter / NOTEBOOK

    def autograded(self, chapter: str, student: str) -> Path:
        return self.root / "autograded" / _on_disk(student) / chapter / NOTEBOOK

    def results(self, *chapters: str) -> Path:
        """The folder of the term, of one chapter, or of an assignment of several."""
        return self.root / "results" / short_name(chapters).replace(",", "-")

    def feedback(self, chapter: str, student: str) -> Path:
        return self.results(chapter) / "feedback" / f"{_on_disk(student)}.html"

    def held_work(self, chapter: str, student: str) -> Path:
        """The page on which the instructor sees work that the student's own page must hide."""
        return self.results(chapter) / "held" / f"{_on_disk(student)}.html"

    def chapters(self, text: str) -> list[str]:
        """Those that `3`, `03_loadings` or `00,01,02` stands for."""
        named = [part.strip() for part in re.split("[,，]", text) if part.strip()]
        return masters.find_chapters(named or [text], self.source)

    def assignment(self, chapter: str) -> list[str]:
        """The chapters that were graded together with this one, and itself."""
        together = next((group for group in self._assignments() if chapter in group), [chapter])
        return [name for name in together if (self.source / name / NOTEBOOK).exists()]

    def whole(self, chapters: Sequence[str]) -> list[str]:
        """These chapters, with every other that was graded together with any of them."""
        return sorted({name for chapter in chapters for name in self.assignment(chapter)})

    def join(self, chapters: Sequence[str]) -> None:
        """Remember that these chapters are one assignment, unless they are part of one already."""
        if not set(chapters) <= set(self.assignment(chapters[0])):
            rest = ([name for name in old if name not in chapters] for old in self._assignments())
            groups = [group for group in rest if len(group) > 1]
            self.write_marker(assignments=[*groups, list(chapters)])

    @property
    def language(self) -> str:
        """Of new releases and quizzes. Work is graded in whichever language it was done in."""
        return self._marker().get("language", ENGLISH)

    def write_marker(self, **changes: object) -> None:
        """Store today's format, and these changes to the `assignments` or the `language`."""
        before = self._marker() if (self.root / MARKER).exists() else {}
        marker = {"assignments": []} | before | changes | {"format": FORMAT}
        write(self.root / MARKER, json.dumps(marker) + "\n")

    def _assignments(self) -> list[list[str]]:
        return self._marker().get("assignments", [])

    def _marker(self) -> dict:
        return json.loads((self.root / MARKER).read_bytes())


def short_name(chapters: Sequence[str]) -> str:
    """`03_loadings` for one chapter, and `00,01,02` for several. Commands accept both."""
    numbers = [chapter.split("_")[0] for chapter in chapters]
    is_clear = len(set(numbers)) == len(chapters) > 1
    return ",".join(numbers if is_clear else chapters)


def _on_disk(name: str) -> str:
    """A name that the locale cannot spell is stored as UTF-8."""
    try:
        os.fsencode(name)
    except UnicodeEncodeError:
        return os.fsdecode(name.encode())
    return name
