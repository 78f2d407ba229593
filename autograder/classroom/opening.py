"""Open a class folder for one command at a time, and in today's format."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from autograder.classroom import formgrader
from autograder.classroom.folder import FORMAT, MARKER, ClassFolder
from fa_teach.validation.errors import InputError


@contextmanager
def open_class(root: Path) -> Iterator[ClassFolder]:
    """The class in `root`, closed to other runs of `fa-grade` meanwhile."""
    if (found := _format(root)) not in (1, FORMAT):
        raise InputError(
            f"{root} is a class folder of format {found}, and this version reads formats up to "
            f"{FORMAT}. Use the version of fa-teach that made it."
        )
    folder = ClassFolder(root)
    try:
        # SQLite's lock works on every system, and ends with the process however that ends.
        with closing(sqlite3.connect(root / ".lock", timeout=0)) as lock:
            lock.execute("BEGIN IMMEDIATE")
            formgrader.guard(root)
            if _format(root) == 1:
                from autograder.classroom.upgrading import upgrade

                upgrade(folder)
            yield folder
    except (InputError, OSError) as error:
        for remark in folder.withdrawn:
            error.add_note(remark)
        raise
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"Another fa-grade is working in {root} ({error}).") from None
        raise InputError(
            f"Cannot write in {root} ({error}). Is the disk full, or the folder read-only? "
            "Mend that, and run the same command again."
        ) from None


def _format(root: Path) -> object:
    try:
        return json.loads((root / MARKER).read_bytes())["format"]
    except (OSError, ValueError, LookupError, TypeError):
        raise InputError(
            f"{root} is not a class folder: it has no readable {MARKER}. `fa-grade init` makes one."
        ) from None
