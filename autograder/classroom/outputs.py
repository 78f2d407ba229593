"""Write the files that an instructor opens, edits or uploads.

Two rules hold for them all. A file is replaced only if it is exactly as fa-grade wrote it. And a
file that is meant for uploading is withdrawn as soon as something that it says has changed.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from autograder.classroom.folder import ClassFolder
from fa_teach.files.atomic import write
from fa_teach.validation.errors import InputError

LEDGER = ".written.json"
MOST_SPARES = 100
TERM = "the term"  # the subject of facts that are no chapter's

# What a file says, in digests: by subject, such as a chapter, and then by fact.
Facts = Mapping[str, Mapping[str, str]]


@dataclass
class _Entry:
    digests: list[str]  # the one before too, in case a run was killed while it was writing
    facts: Facts = field(default_factory=dict)
    spare_of: str = ""
    is_upload: bool = True


class Outputs:
    def __init__(self, folder: ClassFolder) -> None:
        self.root, self.results = folder.root.resolve(), folder.results().resolve()
        self.remarks: list[str] = []
        self._withdrawn = folder.withdrawn
        self.moved: dict[Path, Path] = {}  # where each file went that could not go in its place
        self._folders: dict[Path, Path] = {}
        ledger = self.root / LEDGER
        stored = json.loads(ledger.read_bytes()) if ledger.exists() else {}
        self._entries = {key: _Entry(**entry) for key, entry in stored.items()}

    def write(
        self, path: Path, content: bytes, facts: Facts | None = None, *, is_upload: bool = True
    ) -> Path:
        """Returns where it went: beside `path`, if that is somebody's own or is open in Excel."""
        key = self._key(path)
        for candidate in _candidates(path):
            entry = self._entries.get(self._key(candidate))
            if candidate != path and entry and entry.spare_of != key:
                continue
            if not self._is_ours(candidate, content):
                continue
            self._note(candidate, content, facts or {}, key if candidate != path else "", is_upload)
            self._save()
            with suppress(PermissionError):
                write(candidate, content)
                self._tidy(path, candidate)
                return candidate
        raise InputError(f"Cannot write {path}, or a file beside it. Is the folder read-only?")

    def write_all(self, files: Mapping[Path, bytes]) -> None:
        """The same as `write` for each, but quicker for the pages of a whole class."""
        spared = {entry.spare_of for entry in self._entries.values()}
        plain = {
            path: content
            for path, content in files.items()
            if self._key(path) not in spared and self._is_ours(path, content)
        }
        for path, content in plain.items():
            self._note(path, content, {}, "", False)
        self._save()
        for path, content in files.items():
            with suppress(PermissionError):
                if path in plain:
                    write(path, content)
                    continue
            self.write(path, content, is_upload=False)

    def remove(self, paths: Iterable[Path]) -> None:
        """Delete those that nobody has edited."""
        for path in paths:
            with suppress(PermissionError):
                if self._is_ours(path):
                    path.unlink(missing_ok=True)
                    self._entries.pop(self._key(path), None)
        self._save()

    def subjects(self) -> set[str]:
        """Those about which some file says something."""
        return {subject for entry in self._entries.values() for subject in entry.facts}

    def withdraw(self, subject: str, facts: Mapping[str, str]) -> None:
        """Take away each file that says something else about the subject than `facts` do."""
        for key, entry in list(self._entries.items()):
            said = entry.facts.get(subject, {})
            if any(facts.get(name, "") != value for name, value in said.items()):
                self._withdraw(key, entry)

    def adopt(self, paths: Iterable[Path], facts: Facts | None = None) -> None:
        """Treat these files as if they had been written here."""
        for path in paths:
            self._note(path, path.read_bytes(), facts or {}, "", True)
        self._save()

    def _withdraw(self, key: str, entry: _Entry) -> None:
        path = self.root / key
        try:
            if not path.exists():
                pass
            elif self._is_ours(path) and path.is_relative_to(self.results):
                path.unlink()
                self._tell_withdrawn(f"Removed {path}, which was out of date. Export it again.")
            elif entry.is_upload:
                names = (path.with_name(f"out-of-date-{n}-{path.name}") for n in count(1))
                kept = path.rename(next(name for name in names if not name.exists()))
                self._tell_withdrawn(f"{path} was out of date, and is now {kept.name}.")
        except PermissionError:
            self.remarks.append(f"{path} is out of date, but open. Close it, and do not upload it.")
            return
        del self._entries[key]
        self._save()

    def _tell_withdrawn(self, remark: str) -> None:
        """The folder keeps it too, to be told even if the command then fails."""
        self.remarks.append(remark)
        self._withdrawn.append(remark)

    def _tidy(self, wanted: Path, written: Path) -> None:
        """Remove the spares of earlier runs, and tell of a new one."""
        key = self._key(wanted)
        spares = [self.root / name for name, one in self._entries.items() if one.spare_of == key]
        self.remove(spare for spare in spares if self._key(spare) != self._key(written))
        if written != wanted:
            self.moved[wanted] = written
            why = "is open" if self._is_ours(wanted) else "has been edited, or is not fa-grade's"
            self.remarks.append(f"{wanted} {why}, so it is left as it is. See {written.name}.")

    def _is_ours(self, path: Path, content: bytes | None = None) -> bool:
        """Whether nothing would be lost if the file were replaced."""
        try:
            found = path.read_bytes()
        except FileNotFoundError:
            return True
        except (PermissionError, IsADirectoryError):
            return False
        entry = self._entries.get(self._key(path))
        return found == content or bool(entry and digest(found) in entry.digests)

    def _note(self, path: Path, content: bytes, facts: Facts, spare_of: str, upload: bool) -> None:
        digests = [digest(content), *([digest(path.read_bytes())] if path.exists() else [])]
        self._entries[self._key(path)] = _Entry(digests, facts, spare_of, upload)

    def _key(self, path: Path) -> str:
        """Relative inside the class folder, which may be moved or copied."""
        path = self._resolved(path.parent) / path.name
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def _resolved(self, folder: Path) -> Path:
        if folder not in self._folders:
            self._folders[folder] = folder.resolve()
        return self._folders[folder]

    def _save(self) -> None:
        write(self.root / LEDGER, json.dumps(self._entries, default=vars))


def digest(content: bytes | str) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return hashlib.sha256(data).hexdigest()[:16]


def _candidates(path: Path) -> Iterator[Path]:
    yield path
    for number in range(1, MOST_SPARES):
        yield path.with_stem(f"{path.stem}-new{number if number > 1 else ''}")
