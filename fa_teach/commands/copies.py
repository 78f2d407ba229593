"""The learner's own copy of the course: what it lacks, and what has a new edition."""

import filecmp
import json
import os
from pathlib import Path

from fa_teach.files import atomic
from fa_teach.validation.errors import InputError

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the course inside this package; a checkout has it beside the package.
COURSE = _PACKAGE / "course" if (_PACKAGE / "course").is_dir() else _PACKAGE.parent / "course"

# Each file as it was handed to the learner, which tells their edits from a new edition's.
ORIGINALS = Path(".fa-teach", "originals")


def course_files(course: Path = COURSE) -> list[Path]:
    """The course's files in order, without Jupyter's checkpoints and Python's caches."""
    names = (path.relative_to(course) for path in course.rglob("*") if path.is_file())
    files = sorted(name for name in names if not any(part[0] in "._" for part in name.parts))
    if not files:
        raise InputError(f"The course is missing from {course}. Install fa-teach again.")
    return files


def copy_course(folder: Path, course: Path = COURSE) -> list[Path]:
    """Copy the files that `folder` lacks, and return them. No existing file is touched."""
    added = [name for name in course_files(course) if not os.path.lexists(folder / name)]
    for name in added:
        atomic.write(folder / name, (course / name).read_bytes())
        record_original(folder, name, course)
    return added


def record_original(folder: Path, name: Path, course: Path) -> None:
    atomic.write(folder / ORIGINALS / name, (course / name).read_bytes())


def new_editions(folder: Path, course: Path = COURSE) -> list[Path]:
    """The files of which the installed course has another edition than the learner was given."""
    present = (name for name in course_files(course) if (folder / name).is_file())
    return [name for name in present if not _is_current(folder, name, course / name)]


def _is_current(folder: Path, name: Path, shipped: Path) -> bool:
    if (folder / ORIGINALS / name).exists():
        return filecmp.cmp(folder / ORIGINALS / name, shipped, shallow=False)
    if name.suffix != ".ipynb":
        return filecmp.cmp(folder / name, shipped, shallow=False)
    return _given_text(shipped) <= _given_text(folder / name)


def _given_text(notebook: Path) -> set[str]:
    """The text of each cell that is not for an answer. A damaged notebook has none."""
    try:
        return {
            "".join(cell["source"])
            for cell in json.loads(notebook.read_bytes())["cells"]
            if not cell["metadata"].get("nbgrader", {}).get("solution")
        }
    except (ValueError, LookupError, TypeError, AttributeError):
        return set()


def typed(notebook: Path) -> list[tuple[str, str]]:
    """The type and text of each cell, without outputs. A damaged or missing notebook has none."""
    try:
        cells = json.loads(notebook.read_bytes())["cells"]
        return [(cell["cell_type"], "".join(cell["source"])) for cell in cells]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def same_cells(one: Path, other: Path) -> bool:
    """Whether two notebooks have the same text and outputs, whichever kernel each one names."""
    try:
        first, second = one.read_bytes(), other.read_bytes()
        return first == second or json.loads(first)["cells"] == json.loads(second)["cells"]
    except (ValueError, LookupError, TypeError):
        return False


def last_saved(folder: Path) -> Path | None:
    """The notebook that the learner saved last, if they have changed any."""
    copied_last = folder / "glossary.md"  # by the first release, which kept no originals

    def is_changed(path: Path) -> bool:
        if (original := folder / ORIGINALS / path.relative_to(folder)).exists():
            return not same_cells(original, path)
        return not copied_last.exists() or os.path.getmtime(path) > os.path.getmtime(copied_last)

    changed = [path for path in folder.glob("[!.]*/*.ipynb") if path.is_file() and is_changed(path)]
    return max(changed, key=os.path.getmtime).relative_to(folder) if changed else None
