"""Give the learner the new edition of their files, with their answers carried over."""

import os
import shutil
import time
from collections.abc import Iterator
from datetime import date
from itertools import count
from pathlib import Path
from typing import NamedTuple

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_raw_cell

from autograder import engine
from autograder.learner import reading
from autograder.notebooks import given_text, masters, written
from autograder.notebooks.cells import grade_id, is_answer, is_edited_locked
from autograder.notebooks.rebuilding import rebuild
from autograder.notebooks.recognising import recognise
from fa_teach.commands import copies, translations
from fa_teach.files import atomic
from fa_teach.language import sentences, tr

EARLIER = "earlier_editions"


class Update(NamedTuple):
    names: list[Path]
    kept_in: Path
    unread: list[Path]  # damaged notebooks, from which no answer could be taken

    def __str__(self) -> str:
        return sentences(self._said())

    def _said(self) -> Iterator[str]:
        if not self.names:
            yield tr("You have the newest edition of every file.")
            return
        kept_in = self.kept_in.as_posix()
        yield tr("You now have the new edition. Your old files are in {folder}.", folder=kept_in)
        yield tr("Run all the cells of an exercise notebook to see its ticks again.")
        for name in self.unread:
            yield tr("{name} was damaged, so it starts blank.", name=name.as_posix())


def update(folder: Path, course: Path | None = None) -> Update:
    """Replace each file that has a new edition, after keeping a copy of it."""
    course = course or translations.edition(folder)
    names, unread = copies.new_editions(folder, course), []
    if not names:
        return Update([], Path(), [])
    dated = (folder / EARLIER / f"{date.today()}_{number}" for number in count(1))
    kept = next(path for path in dated if not path.exists())
    for name in names:
        (kept / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(folder / name, kept / name)
        if name.name == reading.LESSON:
            reading.keep(folder / name.parent)
        data = (course / name).read_bytes()
        if name.name == masters.NOTEBOOK:
            try:
                data = _answered(folder, name, course)
            except engine.Unreadable:
                unread.append(name)
        atomic.write(folder / name, data)
        if name.name == masters.NOTEBOOK:  # its date still says when they last worked on it
            os.utime(folder / name, (time.time(), (kept / name).stat().st_mtime))
        copies.record_original(folder, name, course)
    return Update(names, Path(EARLIER, kept.name), unread)


def _answered(folder: Path, name: Path, course: Path) -> bytes:
    original = folder / copies.ORIGINALS / name
    notebook = carry_over(
        engine.read_notebook((folder / name).read_bytes()),
        masters.read_master(name.parent.name, course),
        engine.read_notebook(original.read_bytes()) if original.exists() else None,
    )
    return f"{nbformat.writes(notebook)}\n".encode()


def carry_over(
    theirs: NotebookNode, new: NotebookNode, original: NotebookNode | None
) -> NotebookNode:
    """The `new` edition, with the answers and added cells that the grader would find in `theirs`.

    Whatever they left as it was in the `original` gives way to the new edition's version. What
    they typed into one of its texts gets a cell of its own, below that text. Their version
    of a locked cell is kept as text: marking never ran it, and it would undo the new one.
    """
    by_name, metadata = {_name(cell): cell for cell in new.cells}, theirs.metadata
    if original:
        given = {(_name(cell), cell.source) for cell in original.cells}
        # Their file may be older than the original, if they put back a copy of it.
        stamps = [given_text.stamp(original), metadata.get(given_text.STAMP, "")]
        metadata = NotebookNode({given_text.STAMP: " ".join(stamps)})
    else:
        others = {name for name, c in by_name.items() if c.cell_type == "code" and not grade_id(c)}
        given = {(_name(cell), cell.source) for cell in theirs.cells if _name(cell) in others}
    cells = [by_name.get(_name(c)) if (_name(c), c.source) in given else c for c in theirs.cells]
    kept = list(filter(None, cells))
    if original:
        kept = _with_deleted_questions(kept, new, set(map(_name, original.cells)))
    rebuilt, _ = rebuild(new, NotebookNode(cells=kept, metadata=metadata), gather=False)
    for cell in filter(is_answer, rebuilt.cells):
        blank = by_name[_name(cell)]
        if not cell.source or (cell.cell_type != "code" and engine.is_blank(cell, blank)):
            cell.source = blank.source
    rebuilt.cells = [
        new_raw_cell(cell.source, id=cell.id) if is_edited_locked(cell) else cell
        for cell in rebuilt.cells
    ]
    rebuilt.metadata = new.metadata
    return rebuilt


def _with_deleted_questions(
    cells: list[NotebookNode], new: NotebookNode, given: set[str]
) -> list[NotebookNode]:
    """The cells, with each written question that was deleted put back above all of its answer."""
    matches, cells = recognise(new.cells, cells), list(cells)
    for box, question in reversed(list(written.question_ranges(new.cells, matches))):
        above = [index for index, at in matches.items() if at == question.start]
        first = question.start + 1
        if above and first < box and first not in matches.values():
            deleted = new.cells[first]
            if deleted.cell_type == "markdown" and _name(deleted) in given:
                cells.insert(above[0] + 1, deleted)
    return cells


def _name(cell: NotebookNode) -> str:
    return grade_id(cell) or cell.get("id") or cell.source
