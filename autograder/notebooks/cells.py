"""What a master's cell is for, and what the student was shown of it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from nbformat import NotebookNode

from autograder.notebooks.masters import ID_CELL, TEXT_STUB, questions, role
from autograder.text.markers import shown
from fa_teach.language import current, in_language, languages, tr

SKIP_TAG = "skip-execution"  # nbgrader's tag for a cell that a run from the top leaves out
TRANSLATIONS = "translations"  # of a cell's source, by language: see `languages.py`
IMPORT = re.compile(r"^(?:import|from) [\w., *]+(?:#.*)?$", re.MULTILINE)
# Lines that are never an answer: any edition's placeholders, and the notebook's closing cells.
_STUBS = {"raise NotImplementedError()", "YOUR ANSWER HERE", "*Write your answer here.*", TEXT_STUB}
_CLOSING = re.compile(r"from autograder import [\w, ]+|(?:show_marks|practice)\([^()]*\)")
_WORD = re.compile(r"\w+")
_DEFINITION = re.compile(r"^(?:def|class) +(\w+)", re.MULTILINE)
_TARGETS = re.compile(r"^(\w[\w, ]*+)(?::[^=\n]*+)?=(?!=)", re.MULTILINE)


def grade_id(cell: NotebookNode) -> str:
    return role(cell).get("grade_id", "")


def is_answer(cell: NotebookNode) -> bool:
    return bool(role(cell).get("solution"))


def is_written(cell: NotebookNode) -> bool:
    """Whether the cell is the box for an answer in words."""
    return is_answer(cell) and cell.cell_type != "code"


def is_test(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and bool(role(cell).get("grade")) and not is_answer(cell)


def wordings(cell: NotebookNode) -> list[str]:
    """A master's cell in each language that it has."""
    return list(dict.fromkeys([cell.source, *cell.get(TRANSLATIONS, {}).values()]))


def wording(cell: NotebookNode, language: str) -> str:
    return cell.get(TRANSLATIONS, {}).get(language, cell.source)


def worded(master: NotebookNode, language: str) -> NotebookNode:
    """The master in one of the languages that it has."""
    cells = [NotebookNode(cell, source=wording(cell, language)) for cell in master.cells]
    return NotebookNode(master, cells=cells)


def is_stub(line: str) -> bool:
    return with_english_stub(line) in _STUBS


def with_english_stub(text: str) -> str:
    """The text, with any translated placeholder for a written answer put back into English."""
    if TEXT_STUB[0] not in text.replace(TEXT_STUB, ""):  # every translation keeps the pencil
        return text
    for language in languages():
        with in_language(language):
            text = text.replace(tr(TEXT_STUB), TEXT_STUB)
    return text


def without_later_practice(
    originals: Sequence[NotebookNode], submitted: Sequence[NotebookNode]
) -> list[NotebookNode]:
    """The master's cells, less each question without points of which the submission has no cell.

    Such a question may have been added after the notebook was handed out.
    """
    present = set(map(grade_id, submitted)) - {""}
    kept: list[NotebookNode] = []
    question: list[NotebookNode] = []
    for cell in originals:
        question.append(cell)
        if role(cell).get("grade") or role(cell).get("task") or grade_id(cell) == ID_CELL:
            is_practice = is_test(cell) and not role(cell).get("points")
            if not is_practice or present.intersection(map(grade_id, question)):
                kept += question
            question = []
    return kept + question


def words(source: str) -> set[str]:
    return set(_WORD.findall(source))


def defined(source: str) -> set[str]:
    """The names that unindented lines define or assign to."""
    return words(" ".join(_DEFINITION.findall(source) + _TARGETS.findall(source)))


def is_blank(cell: NotebookNode, answer: NotebookNode) -> bool:
    """Whether the cell holds nothing but the placeholder and, if it is code, comments."""
    given = {line.strip() for line in shown(answer.source).split("\n")} | {""}
    for line in map(str.strip, cell.source.split("\n")):
        is_comment = answer.cell_type == "code" and line.startswith("#")
        if not (line in given or is_comment or is_stub(line) or _CLOSING.fullmatch(line)):
            return False
    return True


def is_unchanged(cell: NotebookNode, original: NotebookNode) -> bool:
    """Whether the student left the cell as it was handed out, in this edition or an earlier one."""
    if cell.metadata.get("pristine"):
        return True
    text, given = squeeze(cell.source), wordings(original)
    same_text = text in map(squeezed_as_shown, given) or text in map(squeeze, given)
    return same_text and cell.cell_type == original.cell_type


def squeeze(source: str) -> str:
    return "".join(source.split())


@lru_cache(maxsize=256)  # several masters' worth of cells
def squeezed_as_shown(master_source: str) -> str:
    return squeeze(shown(master_source))


def is_edited_locked(cell: NotebookNode) -> bool:
    """Whether this cell of a rebuilt notebook is a locked cell as the student edited it."""
    return SKIP_TAG in cell.metadata.get("tags", ())


def titles(master: NotebookNode) -> dict[str, str]:
    """What to call each cell that has a grade id, in a sentence for a student."""
    names = filter(None, map(grade_id, master.cells))
    found = {name: tr('the cell "{name}"', name=name) for name in names}
    for question in questions(worded(master, current())):
        found[question.name] = tr('the check of "{title}"', title=question.title)
        for name in question.answer_cells:
            found[name] = tr('the answer to "{title}"', title=question.title)
    return found | {ID_CELL: tr("the cell for the student id")}
