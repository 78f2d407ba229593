"""A written answer is all that the student wrote between its question and the next.

It may go on in cells of any type, stand above its box, or be typed into the question itself.
"""

import keyword
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from nbformat import NotebookNode

from autograder.notebooks.cells import is_answer, is_blank, is_written, squeeze
from autograder.notebooks.given_text import GivenText
from autograder.notebooks.masters import role
from autograder.notebooks.recognising import Cells, Matches

_HEADING = re.compile(r"^## ", re.MULTILINE)
_COMMENT_SIGN = re.compile(r"^[ \t]*#+ ?", re.MULTILINE)
_WORDS_IN_A_ROW = re.compile(r"\b\w+(?: \w+)+")


def cut_above_headings(originals: Cells, submission: NotebookNode, matches: Matches) -> Cells:
    """The submission's cells. The end of an essay, typed above the next heading, gets its own."""
    cells: list[NotebookNode] = []
    for index, cell in enumerate(submission.cells):
        at = 0
        edited = index in matches and cell.source != originals[matches[index]].source
        if edited and _follows_an_essay(originals, matches[index]):
            at = _given_heading(cell, originals[matches[index]], GivenText(originals, submission))
        if cell.source[:at].strip():
            above = NotebookNode(cell, source=cell.source[:at].strip(), metadata=NotebookNode())
            above.pop("id", None)
            cells += [above, NotebookNode(cell, source=cell.source[at:])]
        else:
            cells.append(cell)
    return cells


def _follows_an_essay(originals: Cells, master_index: int) -> bool:
    """Whether the master's cell opens with a heading, and the last answer above it is written."""
    original = originals[master_index]
    if original.cell_type != "markdown" or not _HEADING.match(original.source):
        return False
    above = list(filter(_is_answer_or_mark, originals[:master_index]))
    return bool(above) and is_written(above[-1]) and not is_answer(original)


def _given_heading(cell: NotebookNode, original: NotebookNode, given: GivenText) -> int:
    """Where the cell's own heading begins. The student may have typed headings too."""
    for heading in re.finditer(r"## .*", cell.source):
        if not given.added_to(NotebookNode(cell, source=heading[0]), original):
            return heading.start()
    return 0


def question_ranges(originals: Cells, matches: Matches) -> Iterator[tuple[int, range]]:
    """The index in the master of each written answer, and those of its question's cells.

    A question starts at its heading. Where the submission lacks that, it starts after the nearest
    cell above, and the last question runs to the end of the notebook.
    """
    present = set(matches.values())
    ends = [master_index for master_index, cell in enumerate(originals) if _is_answer_or_mark(cell)]
    starts = [_start(originals, above, end) for above, end in pairwise([-1, *ends])]
    taken = -1
    for number, master_index in enumerate(ends):
        if not is_written(originals[master_index]):
            continue
        start = starts[number]
        if start == master_index or start not in present:
            start = max((other for other in present if other < start), default=-1)
        more = any(end in present or is_written(originals[end]) for end in ends[number + 1 :])
        stop = starts[number + 1] if more else len(originals)
        yield master_index, range(max(start, taken), stop)
        taken = stop


def _is_answer_or_mark(cell: NotebookNode) -> bool:
    return is_answer(cell) or bool(role(cell).get("grade") or role(cell).get("task"))


def _start(originals: Cells, above: int, end: int) -> int:
    between = range(above + 1, end + 1)
    prose = (
        master_index for master_index in between if originals[master_index].cell_type == "markdown"
    )
    headed = (
        at for at in prose if not is_answer(originals[at]) and _HEADING.search(originals[at].source)
    )
    return next(headed, above + 1)


def whole_answer(
    answer: NotebookNode, box: Mapping[int, NotebookNode], near: Mapping[int, NotebookNode]
) -> dict[int, NotebookNode]:
    """The parts of the answer, in order, or none if it is blank. Keys are the submission's indexes.

    `box` holds the answer's own cell, if there is one, and `near` the question's other text.
    """
    in_box = {index: cell for index, cell in box.items() if not is_blank(cell, answer)}
    typed = {index: cell for index, cell in near.items() if not is_blank(cell, answer)}
    beside = {index: cell for index, cell in typed.items() if _holds_words(cell)}
    if not in_box:  # then even bare code may be the answer
        return beside or typed
    (filled,) = in_box.values()
    parts: dict[int, NotebookNode] = {}
    for index, cell in sorted((in_box | beside).items()):
        if not _repeats(cell, filled):
            parts[index] = _as_prose(cell)
        elif cell.source == filled.source and filled not in parts.values():
            parts[index] = filled  # once, where its first copy stands
    return parts


def _holds_words(cell: NotebookNode) -> bool:
    """Whether the cell is more than a calculation: it has a comment, a phrase or another script.

    Outside its strings, Python never has two words in a row unless one is a keyword.
    """
    if cell.cell_type != "code" or "#" in cell.source or not cell.source.isascii():
        return True
    pairs = (pair for run in _WORDS_IN_A_ROW.findall(cell.source) for pair in pairwise(run.split()))
    return any(not any(map(keyword.iskeyword, pair)) for pair in pairs)


def _repeats(part: NotebookNode, box: NotebookNode) -> bool:
    """Whether the part is a copy of whole paragraphs of the box, as in a duplicated cell.

    Some editors give every pasted picture the same name, so the text alone does not tell.
    """
    pictures, in_box = part.get("attachments", {}), box.get("attachments", {})
    if any(in_box.get(name) != picture for name, picture in pictures.items()):
        return False
    return _paragraphs(part.source) in _paragraphs(box.source)


def _paragraphs(text: str) -> str:
    """Each paragraph without its spaces, between line breaks."""
    return "\n" + "\n".join(map(squeeze, text.strip().split("\n\n"))) + "\n"


def _as_prose(cell: NotebookNode) -> NotebookNode:
    """Markdown would show a comment as a heading, and take the stars out of code."""
    if cell.cell_type != "code":
        return cell
    lines = filter(None, map(str.strip, cell.source.split("\n")))
    if all(line.startswith("#") for line in lines):
        return NotebookNode(cell, source=_COMMENT_SIGN.sub("", cell.source))
    return NotebookNode(cell, source=f"````\n{cell.source}\n````")
