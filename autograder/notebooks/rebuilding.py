"""Put a student's answers and scratch cells into a fresh copy of the master."""

import re
from collections import defaultdict
from itertools import count
from urllib.parse import quote

from nbformat import NotebookNode, from_dict

from autograder.notebooks import table_changes, written
from autograder.notebooks.cells import (
    IMPORT,
    SKIP_TAG,
    grade_id,
    is_answer,
    is_blank,
    is_test,
    is_unchanged,
    titles,
    without_later_practice,
    words,
)
from autograder.notebooks.given_text import GivenText
from autograder.notebooks.masters import ID_CELL, role
from autograder.notebooks.recognising import (
    Cells,
    Matches,
    Repair,
    Repairs,
    choose_answers,
    copies_by_original,
    recognise,
)
from autograder.notebooks.signs import read_signs
from autograder.text.markers import shown
from fa_teach.language import tr

_SETS_ID = re.compile(rf"^{ID_CELL} *=(?!=).*", re.MULTILINE)


def rebuild(
    master: NotebookNode, submission: NotebookNode, *, gather: bool = True
) -> tuple[NotebookNode, list[str]]:
    """The notebook to grade, and a note of each kind of repair and each change to a table.

    If `gather`, all of each written answer is put in its box. If not, it stays where it is.
    """
    originals = master.cells
    matches = recognise(originals, submission.cells)
    submitted = written.cut_above_headings(originals, submission, matches)
    if len(submitted) > len(submission.cells):
        submission = NotebookNode(submission, cells=submitted)
        matches = recognise(originals, submitted)
    repairs: Repairs = {repair: [] for repair in Repair}
    chosen = choose_answers(originals, submitted, matches, repairs)
    answers = {
        master_index: {index: submitted[index] for index in chosen[master_index]}
        for master_index in chosen
    }
    anchors = _anchors(originals, submitted, matches)
    added = _added_text(originals, submission, matches)
    for master_index, question in written.question_ranges(originals, matches) if gather else ():
        near = {index: cell for index, cell in added.items() if anchors[index] in question}
        if whole := written.whole_answer(originals[master_index], answers[master_index], near):
            _note_gathering(originals[master_index], answers[master_index], whole, repairs)
            answers[master_index] = whole
            added = {i: c for i, c in added.items() if i not in whole or c.cell_type == "code"}
    sources = {master_index: list(found.values()) for master_index, found in answers.items()}
    repairs[Repair.RESTORED] = _restored(originals, submitted, matches)
    expected = set(map(grade_id, without_later_practice(originals, submitted)))
    repairs = {kind: [n for n in names if n in expected] for kind, names in repairs.items()}
    scratch = _scratch(originals, submitted, matches, anchors, added, chosen)

    cells = list(scratch[-1])
    for master_index, cell in enumerate(originals):
        parts = sources.get(master_index, [cell])
        if grade_id(cell) == ID_CELL and (
            line := _id_elsewhere(originals, submitted, matches, master_index)
        ):
            parts = [*parts, line]
            repairs[Repair.ID_MOVED].append(ID_CELL)
        cells += [
            _copy(cell.cell_type, parts, cell.metadata, cell.get("id")),
            *scratch[master_index],
        ]
    _give_ids(cells)
    signs = read_signs(originals, submitted, matches, sources, scratch)
    rebuilt = from_dict({"metadata": master.metadata | signs, "nbformat": 4, "nbformat_minor": 5})
    rebuilt.cells = cells
    return rebuilt, [*_notes(repairs, master), *table_changes.notes(master, rebuilt)]


def _notes(repairs: Repairs, master: NotebookNode) -> list[str]:
    named = titles(master) if any(repairs.values()) else {}
    return [
        tr(repair.value, cells=tr("; ").join(named[name] for name in names))
        for repair, names in repairs.items()
        if names
    ]


def _restored(originals: Cells, submitted: Cells, matches: Matches) -> list[str]:
    """The master's cells, as far as the last test, that the submission does not have as given."""
    last = max(
        (master_index for master_index, cell in enumerate(originals) if is_test(cell)), default=-1
    )
    restored, copies_of = [], copies_by_original(matches)
    for master_index, cell in enumerate(originals[: last + 1]):
        if cell.cell_type == "code" and grade_id(cell) and not is_answer(cell):
            copies = copies_of[master_index]
            if len(copies) != 1 or not is_unchanged(submitted[copies[0]], cell):
                restored.append(grade_id(cell))
    return restored


def _id_elsewhere(
    originals: Cells, submitted: Cells, matches: Matches, master_index: int
) -> NotebookNode | None:
    """The line that gave the student their numbers, unless it is in the cell for the id.

    That is the last one to set the id before the master uses it or, failing that, after.
    """
    lines = [
        (index, line)
        for index, cell in enumerate(submitted)
        if cell.cell_type == "code"
        for source in _SETS_ID.findall(cell.source)
        if not is_blank(line := NotebookNode(source=source), originals[master_index])
    ]
    if all(matches.get(index) == master_index for index, _ in lines):
        return None
    uses = (
        index
        for index, at in matches.items()
        if at > master_index
        and originals[at].cell_type == "code"
        and ID_CELL in words(shown(originals[at].source))
    )
    first_use = min(uses, default=len(submitted))
    in_time = [(index, line) for index, line in lines if index <= first_use]
    index, line = (in_time or lines)[-1]
    return None if matches.get(index) == master_index else line


def _anchors(originals: Cells, submitted: Cells, matches: Matches) -> list[int]:
    """For each of the student's cells, the master's cell that it is or follows, or else -1.

    Each stays between the same two answers, even if the tests around it were moved.
    """
    answers = iter(
        [matches[index] for index in sorted(matches) if is_answer(originals[matches[index]])]
    )
    next_answer = next(answers, len(originals))
    anchors = []
    anchor = -1
    for index in range(len(submitted)):
        if index in matches:
            master_index = matches[index]
            if is_answer(originals[master_index]):
                next_answer = next(answers, len(originals))
                anchor = master_index
            elif anchor < master_index < next_answer:
                anchor = master_index
        anchors.append(anchor)
    return anchors


def _added_text(
    originals: Cells, submission: NotebookNode, matches: Matches
) -> dict[int, NotebookNode]:
    """The student's own cells, and what they typed into cells that are not for an answer."""
    given, added = GivenText(originals, submission), {}
    for index, cell in enumerate(submission.cells):
        if index not in matches:
            added[index] = NotebookNode(cell, source=given.own_part(cell))
            continue
        original = originals[matches[index]]
        if not is_answer(original) and (typed := given.added_to(cell, original)):
            added[index] = NotebookNode(cell, source=typed, cell_type=original.cell_type)
    return {index: cell for index, cell in added.items() if cell.source.strip()}


def _note_gathering(
    answer: NotebookNode,
    box: dict[int, NotebookNode],
    parts: dict[int, NotebookNode],
    repairs: Repairs,
) -> None:
    name = grade_id(answer)
    if not box:
        repairs[Repair.MISSING].remove(name)
        repairs[Repair.RECOVERED].append(name)
    elif all(is_blank(cell, answer) for cell in box.values()):
        repairs[Repair.NEARBY].append(name)
    elif len(parts) > 1:
        repairs[Repair.CONTINUED].append(name)


def _scratch(
    originals: Cells,
    submitted: Cells,
    matches: Matches,
    anchors: list[int],
    added: dict[int, NotebookNode],
    chosen: dict[int, list[int]],
) -> dict[int, list[NotebookNode]]:
    """The student's own cells, by the master's cell that they follow."""
    scratch: dict[int, list[NotebookNode]] = defaultdict(list)
    for index, cell in enumerate(submitted):
        if index in matches and originals[matches[index]].cell_type == "code":
            anchor, answer = anchors[index], chosen.get(matches[index], [])
            if answer and index < answer[0]:  # a piece of an answer that stands above the rest
                anchor = matches[index] - 1
            if index not in answer:
                scratch[anchor] += _additions(cell, originals[matches[index]])
        elif index in added:
            scratch[anchors[index]].append(_copy(added[index].cell_type, [added[index]], {}, None))
    return scratch


def _additions(cell: NotebookNode, original: NotebookNode) -> list[NotebookNode]:
    """What to keep of an edited code cell. Of a locked one, only the imports run in their turn.

    A spare piece of an answer has no code of the student's, and its placeholder must not run.
    """
    if is_unchanged(cell, original):
        return []
    kept: list[tuple[str, dict]] = [(cell.source, {})]
    if is_answer(original):
        lines, given = map(str.strip, cell.source.split("\n")), shown(original.source)
        comments = [line for line in lines if line.startswith("#") and line not in given]
        kept = [("\n".join(comments), {})]
    elif role(original).get("locked") or is_test(original):
        added = [line for line in IMPORT.findall(cell.source) if line not in shown(original.source)]
        kept = [("\n".join(added), {}), (cell.source, {"tags": [SKIP_TAG]})]
    return [
        _copy("code", [NotebookNode(source=source)], metadata, None)
        for source, metadata in kept
        if source.strip()
    ]


def _copy(kind: str, parts: Cells, metadata: dict, cell_id: str | None) -> NotebookNode:
    source, pictures = _joined(parts)
    cell = {"cell_type": kind, "id": cell_id, "metadata": NotebookNode(metadata), "source": source}
    if kind == "code":
        return NotebookNode(cell, execution_count=None, outputs=[])
    return NotebookNode(cell, attachments=from_dict(pictures)) if pictures else NotebookNode(cell)


def _joined(parts: Cells) -> tuple[str, dict[str, dict]]:
    """The parts' text and pictures. Pictures pasted into different cells may have the same name."""
    texts = []
    pictures: dict[str, dict] = {}
    for number, part in enumerate(parts):
        text = part["source"]
        for name, data in part.get("attachments", {}).items():
            prefix = f"{number}-" if name in pictures else ""
            for spelling in {name, quote(name)}:
                text = text.replace(f"attachment:{spelling}", f"attachment:{prefix}{spelling}")
            pictures[prefix + name] = data
        texts.append(text)
    return "\n\n".join(texts), pictures


def _give_ids(cells: Cells) -> None:
    taken = {cell.id for cell in cells}
    fresh = (f"added-{number}" for number in count() if f"added-{number}" not in taken)
    for cell in cells:
        cell.id = cell.id or next(fresh)
