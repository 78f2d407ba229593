"""Files as a class hands them in: unreadable, or with cells lost, copied, moved and stripped."""

import copy
import json

import nbformat
import pytest
from engine_mocks import (
    FULL,
    MASTER,
    RIGHT,
    answer,
    cell,
    grade,
    handed_out,
    marked,
    marks,
    notebook,
    position,
    repaired,
    solved,
    with_scratch,
    without,
)
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.engine import Unreadable, read_notebook, rebuild, resemblance
from autograder.notebooks.cells import is_answer
from autograder.notebooks.masters import cells_by_id
from autograder.notebooks.submission import MAX_NOTEBOOK_BYTES

TEXT = json.dumps(solved(essay="因为"), ensure_ascii=False, indent=1)


def answers(rebuilt):
    return {name: part.source for name, part in cells_by_id(rebuilt).items() if is_answer(part)}


def strip(student, ids=True):
    for part in student.cells:
        part.metadata = {}
        if ids:
            part.pop("id", None)
    return student


def duplicate(student, name, source=None):
    twin = copy.deepcopy(cells_by_id(student)[name])
    twin.source = twin.source if source is None else source
    student.cells.insert(position(student, name) + 1, twin)
    return student


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: TEXT.encode()[:900], "cut short"),
        (lambda: b"%PDF-1.7\n\xe2\xe3", "a PDF"),
        (lambda: b"PK\x03\x04", "zip"),
        (lambda: b"\n<!DOCTYPE html>", "web page"),
        (lambda: b" \n", "empty"),
        (lambda: b"import numpy", "script"),
        (lambda: TEXT.encode("gbk"), "UTF-8"),
        (lambda: b'{"worksheets": []}', "no cells"),
        (lambda: b'{"cells": [3]}', "cell 1"),
        (lambda: b'{"cells": ' + b"[" * 100_000, "damaged"),
        (lambda: b'{"cells": [' + b"[]," * 2_000_000, "items"),
        (lambda: json.dumps({"cells": [{"source": ""}] * 2001}).encode(), "2,000 cells"),
        (lambda: json.dumps({"cells": [{"source": "x" * 2_000_001}]}).encode(), "characters"),
        (lambda: bytes(MAX_NOTEBOOK_BYTES + 1), "50 MB"),
    ],
)
def test_an_unreadable_file_has_its_cause_named(make, cause):
    with pytest.raises(Unreadable, match=cause):
        read_notebook(make())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_an_editors_encoding_and_line_ends_change_nothing(encoding):
    saved = TEXT.replace("\\n", "\\r\\n").replace("\n", "\r\n").encode(encoding)
    assert read_notebook(saved) == read_notebook(TEXT.encode())


def test_a_chapter_is_recognised_by_content():
    other = notebook(*MASTER.cells[:3], answer("rank", "rank = 2"), marked("rank", "assert rank"))
    for damage in (lambda student: student, strip):
        assert resemblance(damage(solved()), MASTER) == 1
        assert resemblance(damage(handed_out()), MASTER) == 1
        assert resemblance(damage(handed_out(other)), MASTER) == 0


def test_an_undamaged_notebook_needs_no_note():
    rebuilt, notes = repaired(with_scratch(solved(), "print(table)", "total_answer"))
    assert (answers(rebuilt), notes) == (RIGHT, [])
    nbformat.validate(rebuilt)


@pytest.mark.parametrize(
    ("first", "second", "lost"),
    [
        ('colour = "red"', 'colour = "red"', []),
        ('colour = "blue"', 'colour = "red"', []),
        ('colour = "red"', 'colour = "blue"', ["colour"]),
        ('colour = "red"', "", []),
        ('colour = "red"', "colour = ...  \n# later", []),
        ('colour = "red"', "print(colour)", []),
        ('shade = "red"', "colour = shade", []),  # a cell split in two
    ],
)
def test_the_last_answer_of_a_duplicated_cell_counts(grader, first, second, lost):
    student = duplicate(solved(colour=first), "colour_answer", second)
    assert marks(grade(grader, student)) == without(*lost)
    assert "more than one cell" in repaired(student)[1][0]


def delete(student, name):
    del student.cells[position(student, name)]


def move_to_top(student, name):
    student.cells.insert(0, student.cells.pop(position(student, name)))


def move_to_end(student, name):
    student.cells.append(student.cells.pop(position(student, name)))


def make_markdown(student, name):
    cells_by_id(student)[name].cell_type = "markdown"


def type_again(student, name):
    student.cells[position(student, name)] = cell(cells_by_id(student)[name].source + " # again")


def edit(student, name):
    cells_by_id(student)[name].source = "raise SystemExit"


@pytest.mark.parametrize("name", ["setup", "square"])
@pytest.mark.parametrize(
    "damage", [delete, duplicate, move_to_top, move_to_end, make_markdown, type_again, edit]
)
def test_a_damaged_test_or_import_cell_costs_nothing(grader, damage, name):
    student = solved(half="half = np.divide(total, two)")
    damage(with_scratch(student, "two = np.sqrt(4)", "half_answer"), name)
    assert marks(grade(grader, student)) == FULL
    assert damage in (move_to_top, move_to_end) or name in repaired(student)[1][0].lower()


@pytest.mark.parametrize("name", ["half_answer", "square_answer"])
@pytest.mark.parametrize("damage", [move_to_top, move_to_end, make_markdown, type_again])
def test_a_damaged_answer_cell_costs_nothing(grader, damage, name):
    student = solved()
    damage(student, name)
    assert marks(grade(grader, student)) == FULL


@pytest.mark.parametrize("below", [False, True])
def test_comments_split_from_an_answer_are_kept_and_its_placeholder_does_not_run(grader, below):
    student = solved()
    at = position(student, "colour_answer")
    piece = copy.deepcopy(student.cells[at])
    piece.source = "# I chose it by elimination\ncolour = ..."
    student.cells.insert(at + below, piece)
    assert "# I chose it by elimination" in [part.source for part in repaired(student)[0].cells]
    assert marks(grade(grader, student)) == FULL


def test_an_import_added_to_a_locked_cell_is_kept(grader):
    student = solved(total="total = math.fsum(table)")
    cells_by_id(student)["setup"].source += "\nimport math"
    assert marks(grade(grader, student)) == FULL


@pytest.mark.parametrize("ids", [False, True])
def test_answers_are_recovered_without_metadata(grader, ids):
    student = strip(with_scratch(solved(), "total = 0\nsquare = None", "colour_answer"), ids)
    rebuilt, notes = repaired(student)
    assert answers(rebuilt) == RIGHT
    assert "recovered" in notes[0]
    assert marks(grade(grader, student)) == FULL


def test_a_written_answer_below_its_cell_is_found_with_its_picture():
    student = solved(essay="*Write your answer here.*")
    essay = cell("![](attachment:a.png)", kind="markdown")
    essay.attachments = {"a.png": {"image/png": "AAAA", "text/html": "<script>"}}
    student.cells.insert(position(student, "essay") + 1, essay)
    found = cells_by_id(repaired(student)[0])["essay"]
    assert (found.source, found.attachments) == (essay.source, {"a.png": {"image/png": "AAAA"}})


def test_a_missing_answer_is_never_filled_from_the_master(grader):
    rebuilt, notes = repaired(notebook())
    assert set(answers(rebuilt).values()) == {""}
    assert "No cell was found for" in notes[0] and 'the answer to "Explain"' in notes[0]
    assert marks(grade(grader, notebook())) == without(*FULL)


def test_tags_and_points_come_from_the_master(grader):
    student = solved(total="total = 1", colour="colour = 'blue'")
    for name in FULL:
        metadata = cells_by_id(student)[name].metadata
        metadata.tags, metadata.nbgrader.points = ["skip-execution"], 100
    assert marks(grade(grader, student)) == without("total", "half", "colour")


TEXTS = st.text(st.characters(), max_size=12) | st.sampled_from(
    [*RIGHT, *RIGHT.values(), "cell-5", "added-0", "code", "markdown", "\ud800"]
)
KEYS = ["source", "id", "cell_type", "metadata", "attachments", "nbgrader", "grade_id", "image/png"]
JSON = st.recursive(
    st.none() | st.integers() | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=4,
)
CELLS = solved().cells


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    st.lists(st.sampled_from(range(len(CELLS))), max_size=25),
    st.lists(st.tuples(st.integers(0, 24), st.sampled_from(KEYS[:5]), JSON), max_size=4),
)
def test_any_file_is_refused_or_rebuilt_around_the_masters_cells(order, changes):
    cells = [dict(CELLS[index]) for index in order]
    for index, key, value in changes if cells else []:
        cells[index % len(cells)][key] = value
    try:
        student = read_notebook(json.dumps({"cells": cells}).encode())
    except Unreadable as error:
        assert "has no text" in str(error)
        return
    rebuilt, _ = rebuild(MASTER, student)
    assert len({part.id for part in rebuilt.cells}) == len(rebuilt.cells)
    assert next(nbformat.validator.iter_validate(rebuilt), None) is None
    assert b"masterly" not in json.dumps(rebuilt, ensure_ascii=False).encode()
    assert list(cells_by_id(rebuilt)) == list(cells_by_id(MASTER))
    assert all(cells_by_id(rebuilt)[name] == cells_by_id(MASTER)[name] for name in FULL)


@pytest.mark.parametrize("where", ["code cell", "question", "closing words", "end", "nowhere"])
def test_a_written_answer_typed_in_the_wrong_place_reaches_the_marker(where):
    stub, essay = "*Write your answer here.*", "# The rows differ."
    student = with_scratch(solved(essay=stub), "unrelated = 1", "colour")
    at = position(student, "essay")
    if where == "code cell":
        student.cells.insert(at + 1, cell(essay))
    elif where == "end":
        student.cells.append(cell(essay, kind="markdown"))
    elif where != "nowhere":
        student.cells[at - 1 if where == "question" else at + 1].source += f"\n\n{essay}"
    rebuilt, notes = repaired(student)
    assert cells_by_id(rebuilt)["essay"].source == (stub if where == "nowhere" else essay)
    assert len(notes) == (where != "nowhere")
