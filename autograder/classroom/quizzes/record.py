"""A quiz's `quiz.json`: what was asked for last time, and what was written."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from autograder.classroom.outputs import digest
from fa_teach.files.atomic import write
from fa_teach.language import ENGLISH
from fa_teach.validation.errors import InputError

RECORD = "quiz.json"
FORMAT = 1


@dataclass
class QuizRecord:
    families: list[str] = field(default_factory=list)
    variants: int = 30
    spare: int | None = None
    students: list[list[str]] = field(default_factory=list)  # only if it has its own roster
    digests: list[str] = field(default_factory=list)  # of each paper
    files: dict[str, str] = field(default_factory=dict)  # the digest of each, as it was written
    listed: dict[str, list[str]] = field(default_factory=dict)  # who is on each sheet for marks
    chapters: list[str] | None = None  # those that were asked for by number
    seeds: dict[str, str] = field(default_factory=dict)  # of those whose id or name has changed
    language: str = ENGLISH
    format: int = FORMAT

    def is_untouched(self, path: Path) -> bool:
        """Whether the file is known to be just as it was written."""
        return digest(path.read_bytes()) == self.files.get(path.name)


def read_record(out: Path) -> QuizRecord:
    path = out / RECORD
    try:
        record = QuizRecord(**json.loads(path.read_bytes())) if path.exists() else QuizRecord()
        if record.format == FORMAT:
            return record
    except (ValueError, TypeError):
        pass
    raise InputError(
        f"{path} is damaged, or a newer fa-teach wrote it. Rename its folder, which keeps the old "
        "keys, and make the quiz again."
    )


def write_record(out: Path, record: QuizRecord) -> None:
    write(out / RECORD, json.dumps(asdict(record), ensure_ascii=False, indent=1))
