"""Read a file that a student handed in, keeping only what grading uses."""

import hashlib
import json
import re
from typing import Any

from nbformat import NotebookNode

from autograder.notebooks.given_text import STAMP
from autograder.text.pages import LANGUAGE
from fa_teach.language import tr, tr_later
from fa_teach.validation.errors import InputError

# These bound the memory and time that one file can take. Honest notebooks stay far below them.
MAX_NOTEBOOK_BYTES = 50_000_000  # room for pasted photographs
MAX_ITEMS = 3_000_000  # parsed JSON takes up to a hundred bytes for each
MAX_CELLS = 2_000
MAX_SOURCE = 2_000_000  # characters in all the cells

_TICK = re.compile("^[✓◇]", re.MULTILINE)  # how a check that passes starts its line
_OTHER_FILES = {
    b"%PDF": tr_later("The file is a PDF, not a notebook."),
    b"PK\x03\x04": tr_later("The file is a zip archive or an Office document, not a notebook."),
    b"\x89PNG": tr_later("The file is a picture, not a notebook."),
    b"\xff\xd8\xff": tr_later("The file is a picture, not a notebook."),
    b"<": tr_later("The file is a web page, not a notebook."),
}


class Unreadable(InputError):
    """The file is not a notebook that can be graded. The message says why."""

    def __init__(self, message: str, **values: int) -> None:
        super().__init__(tr(message, **values))
        self.message, self.values = message, values  # to say it later, in any language


def read_notebook(data: bytes) -> NotebookNode:
    """The cells' types, sources, ids, grade ids and pasted pictures, the stamp and the language.

    Outputs are left out. A cell's metadata says whether they showed a tick, and whether the cell
    is `pristine`: locked, and still as it was handed out.
    """
    document = _parse(data)
    cells = document.get("cells") if isinstance(document, dict) else None
    if not isinstance(cells, list):
        raise Unreadable(
            tr_later("The file is JSON, but not a Jupyter notebook of format 4: no cells.")
        )
    if len(cells) > MAX_CELLS:
        raise Unreadable(tr_later("The notebook has more than {most:,} cells."), most=MAX_CELLS)
    cells = [_cell(cell, number) for number, cell in enumerate(cells, 1)]
    if sum(len(cell["source"]) for cell in cells) > MAX_SOURCE:
        raise Unreadable(
            tr_later("The notebook's cells hold more than {most:,} characters."), most=MAX_SOURCE
        )
    given = (_text(_get(document, "metadata", STAMP)) or "")[:MAX_SOURCE]
    metadata = NotebookNode({STAMP: given, LANGUAGE: _text(_get(document, "metadata", LANGUAGE))})
    return NotebookNode(cells=cells, metadata=metadata, nbformat=4, nbformat_minor=5)


def _parse(data: bytes) -> Any:
    if len(data) > MAX_NOTEBOOK_BYTES:
        raise Unreadable(
            tr_later("The file is larger than {most} MB."), most=MAX_NOTEBOOK_BYTES // 10**6
        )
    start = data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1]  # past any byte-order mark
    if not start:
        raise Unreadable(tr_later("The file is empty."))
    for signature, problem in _OTHER_FILES.items():
        if data.lstrip().startswith(signature):
            raise Unreadable(problem)
    if start != b"{":
        raise Unreadable(tr_later("The file is not a notebook: it may be a script or plain text."))
    if sum(map(data.count, b"[{,")) > MAX_ITEMS:
        raise Unreadable(
            tr_later("The notebook holds more than {most:,} items. Clear its outputs."),
            most=MAX_ITEMS,
        )
    try:
        return json.loads(data)
    except UnicodeDecodeError:
        raise Unreadable(
            tr_later("The notebook is cut short, or was not saved as UTF-8.")
        ) from None
    except (ValueError, RecursionError):
        raise Unreadable(
            tr_later("The notebook is cut short or damaged: it is not valid JSON.")
        ) from None


def _cell(cell: Any, number: int) -> NotebookNode:
    source = _text(_get(cell, "source"))
    if source is None:
        raise Unreadable(
            tr_later("The notebook is damaged: cell {number} has no text."), number=number
        )
    kind = _get(cell, "cell_type")
    grade_id = _text(_get(cell, "metadata", "nbgrader", "grade_id"))
    source = source.replace("\r\n", "\n")
    metadata: dict[str, Any] = {"ticked": _shows_tick(cell)}
    if grade_id:
        metadata["nbgrader"] = NotebookNode(grade_id=grade_id)
        metadata["pristine"] = _is_pristine(cell, source)
    return NotebookNode(
        cell_type=kind if kind in ("code", "markdown") else "raw",
        source=source,
        id=_text(_get(cell, "id")) or _text(_get(cell, "metadata", "id")) or "",  # Colab's
        metadata=NotebookNode(metadata),
        attachments=_pictures(_get(cell, "attachments")),
    )


def _shows_tick(cell: Any) -> bool:
    outputs = _get(cell, "outputs")
    return any(
        _TICK.search(_text(_get(output, "text") or _get(output, "data", "text/plain")) or "")
        for output in (outputs if isinstance(outputs, list) else ())
    )


def _is_pristine(cell: Any, source: str) -> bool:
    role = _get(cell, "metadata", "nbgrader")
    return not _get(role, "solution") and _get(role, "checksum") == checksum(cell, source)


def checksum(cell: Any, source: str) -> str:
    """nbgrader stores a checksum in each cell that it hands out. This is its recipe."""
    role = _get(cell, "metadata", "nbgrader")
    graded, points = _get(role, "grade") is True, _get(role, "points")
    answer = _get(role, "solution") is True
    parts = [source, _get(cell, "cell_type"), graded, answer, not answer, _get(role, "grade_id")]
    if graded and isinstance(points, int | float) and abs(points) < 1e9:  # `float` can overflow
        parts.append(float(points))
    text = "".join(map(str, parts)).encode(errors="replace")
    return hashlib.md5(text, usedforsecurity=False).hexdigest()


def _pictures(attachments: Any) -> dict[str, dict[str, str]]:
    return {
        name: {kind: picture}
        for name in (attachments if isinstance(attachments, dict) else ())
        for kind in ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
        if name.isprintable() and (picture := _text(_get(attachments, name, kind)))
    }


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: Any) -> str | None:
    """Text that can be written as UTF-8, from a string or a list of lines."""
    if isinstance(value, list) and set(map(type, value)) <= {str}:
        value = "".join(value)
    return value.encode(errors="replace").decode() if isinstance(value, str) else None
