"""Find which of a submission's cells is which of the master's.

`submitted` is the submission's list of cells, and `originals` is the master's.
A student's source is only ever matched as text. It is not parsed outside its confinement.
"""

from collections import defaultdict
from collections.abc import Sequence
from enum import Enum

from nbformat import NotebookNode

from autograder.notebooks.cells import (
    defined,
    grade_id,
    is_answer,
    is_blank,
    is_test,
    is_written,
    squeeze,
    squeezed_as_shown,
    without_later_practice,
    wordings,
    words,
)
from autograder.notebooks.given_text import GivenText
from autograder.notebooks.masters import ID_CELL, cells_by_id
from autograder.text.markers import shown
from fa_teach.language import tr_later

Cells = Sequence[NotebookNode]
Matches = dict[int, int]  # from a submitted cell's `index` to its original's `master_index`


class Repair(Enum):
    """The value is a note for the student, to be completed with the cells' titles."""

    REPEATED = tr_later(
        "There is more than one cell for {cells}. The last one that holds an answer counts."
    )
    NEARBY = tr_later("The cell for {cells} was empty, so what was typed near it is used.")
    CONTINUED = tr_later("There is more text around the cell for {cells}, and all of it is used.")
    MISSING = tr_later("No cell was found for {cells}.")
    RECOVERED = tr_later("These were recovered from cells that had lost their metadata: {cells}.")
    RESTORED = tr_later(
        "These were deleted, duplicated or edited, and have been restored: {cells}."
    )
    ID_MOVED = tr_later("The student id was typed outside {cells}, and is used all the same.")


Repairs = dict[Repair, list[str]]  # the grade ids of the cells that needed each


def resemblance(notebook: NotebookNode, master: NotebookNode) -> float:
    """The share of the master's answers that the notebook has, by grade id or by name."""
    originals = without_later_practice(master.cells, notebook.cells)
    answers = [cell for cell in originals if is_answer(cell) and grade_id(cell) != ID_CELL]
    answers = [cell for cell in answers if cell.cell_type == "code"] or answers
    ids = {grade_id(cell) for cell in notebook.cells}
    names = set().union(*(defined(cell.source) for cell in notebook.cells))
    found = [
        grade_id(cell) in ids or bool(_answer_names(cell, master.cells) & names) for cell in answers
    ]
    return sum(found) / max(len(found), 1)


def is_untouched(notebook: NotebookNode, master: NotebookNode) -> bool:
    """Whether every answer cell still holds its placeholder, and no cell or text was added."""
    originals, submitted = (
        without_later_practice(master.cells, notebook.cells),
        cells_by_id(notebook),
    )
    if sum(bool(cell.source.strip()) for cell in notebook.cells) > len(originals):
        return False
    answers = (cell for cell in originals if is_answer(cell) and grade_id(cell) != ID_CELL)
    if not all(grade_id(a) in submitted and is_blank(submitted[grade_id(a)], a) for a in answers):
        return False
    given = GivenText(master.cells, notebook)
    return not any(
        given.added_to(notebook.cells[index], original)
        for index, master_index in recognise(master.cells, notebook.cells).items()
        if (original := master.cells[master_index]).cell_type != "code" and not is_answer(original)
    )


def recognise(originals: Cells, submitted: Cells) -> Matches:
    """Match cells by grade id, else by unchanged text, else by cell id."""
    by_grade_id = {
        grade_id(cell): master_index
        for master_index, cell in enumerate(originals)
        if grade_id(cell)
    }
    by_id = {cell.id: master_index for master_index, cell in enumerate(originals) if cell.get("id")}
    by_text = defaultdict(list)
    for master_index, cell in enumerate(originals):
        for text in set(map(squeezed_as_shown, wordings(cell))) - {""}:
            by_text[text].append(master_index)
    matches: Matches = {}
    last = -1
    for index, cell in enumerate(submitted):
        alike = by_text.get(squeeze(cell.source), [])
        named = by_id.get(cell.get("id"))
        if grade_id(cell) in by_grade_id:
            last = by_grade_id[grade_id(cell)]
        elif alike and named not in alike:
            last = next((master_index for master_index in alike if master_index > last), alike[-1])
        elif named is not None:
            last = named
        else:
            continue
        matches[index] = last
    return matches


def copies_by_original(matches: Matches) -> dict[int, list[int]]:
    """For each of the master's cells, the submitted cells that match it, if any."""
    copies = defaultdict(list)
    for index, master_index in matches.items():
        copies[master_index].append(index)
    return copies


def choose_answers(
    originals: Cells, submitted: Cells, matches: Matches, repairs: Repairs
) -> dict[int, list[int]]:
    """The student's cell for each answer, if any. The other copies leave `matches`."""
    sources, copies_of = {}, copies_by_original(matches)
    for master_index, cell in enumerate(originals):
        if not is_answer(cell):
            continue
        name, names_asked = grade_id(cell), _answer_names(cell, originals)
        copies = copies_of[master_index]
        filled = [index for index in copies if not is_blank(submitted[index], cell)]
        defining = [index for index in filled if names_asked & defined(submitted[index].source)]
        placeholders = [index for index in copies if "..." in submitted[index].source]
        chosen = (defining or filled or placeholders or copies)[-1:]
        if len(copies) > 1 and not is_written(cell):  # of an essay, every part counts
            repairs[Repair.REPEATED].append(name)
        for index in set(filled) - set(chosen):
            del matches[index]  # it stays as scratch: half of a split cell may hold a helper
        labelled = any(grade_id(submitted[index]) == name for index in chosen)
        if not filled and not labelled and not is_written(cell):
            chosen = _search(cell, master_index, names_asked, submitted, matches) or chosen
            matches.update(dict.fromkeys(chosen, master_index))
        sources[master_index] = chosen
        if not chosen:
            repairs[Repair.MISSING].append(name)
        elif grade_id(submitted[chosen[0]]) != name:
            repairs[Repair.RECOVERED].append(name)
    return sources


def _search(
    answer: NotebookNode,
    master_index: int,
    names_asked: set[str],
    submitted: Cells,
    matches: Matches,
) -> list[int]:
    """Find a code answer among the unrecognised cells, first between the cells around it."""
    start, end = _neighbours(master_index, submitted, matches)
    unmatched = [
        index
        for index, cell in enumerate(submitted)
        if index not in matches and not is_blank(cell, answer)
    ]
    code = [index for index in unmatched if submitted[index].cell_type == "code"]
    defining = [index for index in code if names_asked & defined(submitted[index].source)]
    near = [index for index in (defining if names_asked else code) if start < index < end]
    return (near or defining)[-1:]


def _neighbours(master_index: int, submitted: Cells, matches: Matches) -> tuple[int, int]:
    """Where the submission has the recognised cells on either side of a master's cell."""
    start = max((index for index in matches if matches[index] < master_index), default=-1)
    return start, min(
        (i for i in matches if i > start and matches[i] > master_index), default=len(submitted)
    )


def _answer_names(answer: NotebookNode, originals: Cells) -> set[str]:
    """The names by which an answer is known: those of its placeholder, or those that tests read."""
    if answer.cell_type != "code":
        return set()
    if names := defined(shown(answer.source)):
        return names
    return defined(answer.source) & words(
        " ".join(cell.source for cell in originals if is_test(cell))
    )
