"""All that a student wrote between a question and the next is marked, and nothing else is."""

import copy
import html
import json
import random
import re
import zipfile
from pathlib import Path

import nbformat
import openpyxl
import pytest
from nbformat.v4 import new_markdown_cell
from untidy_essays import SENTENCE, Student, others_words

from autograder import cli, engine
from autograder.classroom import build
from autograder.classroom.handout.contents import beside
from autograder.learner.editions import carry_over
from autograder.notebooks import masters
from autograder.notebooks.cells import grade_id, is_written
from autograder.notebooks.given_text import STAMP

MASTERS = {chapter: masters.read_master(chapter) for chapter in masters.chapters()}
WITH_ESSAYS = [name for name, master in MASTERS.items() if sum(map(is_written, master.cells)) == 1]
CHAPTER = "03_loadings"
MASTER = MASTERS[CHAPTER]
COPIED = (
    "Your people fall along two lines, one about their wallets and one about their colleagues, and "
    "nothing here says whether a bigger wage would make anybody kinder"
)


def handed_out(chapter=CHAPTER):
    return masters.read_master(chapter, build.COURSE)


def handed_in(notebook):
    return engine.read_notebook(json.dumps(notebook).encode())


def essay(master, notebook):
    rebuilt, _ = engine.rebuild(master, handed_in(notebook))
    return next(cell.source for cell in rebuilt.cells if is_written(cell))


def assert_whole(answer, student):
    assert list(dict.fromkeys(SENTENCE.findall(answer))) == student.sentences()
    assert not others_words(answer)


def for_colab(chapter):
    packed = {
        f"fa_teach/course/{chapter}/exercises.ipynb": json.dumps(handed_out(chapter)).encode()
    }
    files = beside("a.whl", packed, [], "en")
    return nbformat.reads(files[f"colab/{chapter}_exercises.ipynb"], 4)


def first_edition():
    """Chapter 03 as version 0.1.0 handed it out, with some code answered."""
    with zipfile.ZipFile(Path(__file__).parents[1] / "classroom/untidy-notebooks.zip") as saved:
        notebook = nbformat.reads(saved.read(min(saved.namelist())), 4)
    next(filter(is_written, notebook.cells)).source = masters.TEXT_STUB
    return notebook


def in_the_instructors_words(master):
    """Every text is rewritten, and the essay gets a hint, in words that no release has."""
    master = copy.deepcopy(master)
    for cell in master.cells:
        if cell.cell_type == "markdown" and not grade_id(cell):
            heading = cell.source.partition("\n")[0]
            cell.source = f"{heading}\n\nDiscuss {cell.id} with care. Hand it in by Friday."
    at = next(place for place, cell in enumerate(master.cells) if is_written(cell))
    master.cells.insert(at + 1, new_markdown_cell("A hint: think of the week's reading."))
    return master


@pytest.mark.parametrize("chapter", WITH_ESSAYS)
def test_an_untidy_essay_is_whole_in_order_and_the_students_alone(chapter):
    rng, master = random.Random(chapter), MASTERS[chapter]
    editions = [handed_out(chapter), for_colab(chapter)] + [first_edition()] * (chapter == CHAPTER)
    for _ in range(40):
        student = Student(rng.choice(editions), rng).write()
        if rng.random() < 0.4:
            student.strip(ids=rng.random() < 0.5)
        assert_whole(essay(master, student.notebook), student)


@pytest.mark.parametrize("chapter", WITH_ESSAYS)
def test_words_that_the_master_has_lost_since_are_not_the_students(chapter):
    rng, earlier = random.Random(chapter), in_the_instructors_words(MASTERS[chapter])
    notebook = build.student_copy(earlier)
    for _ in range(10):
        student = Student(notebook, rng).write()
        assert_whole(essay(MASTERS[chapter], student.notebook), student)


@pytest.mark.parametrize("chapter", WITH_ESSAYS)
def test_a_new_edition_keeps_the_whole_essay_and_none_of_the_old_prose(chapter):
    rng, old = random.Random(chapter), handed_out(chapter)
    master = in_the_instructors_words(MASTERS[chapter])
    new = build.student_copy(master)
    for original in [handed_in(old), None] * 5:
        student = Student(old, rng).write()
        updated = carry_over(handed_in(student.notebook), new, original)
        assert_whole(essay(master, updated), student)
        theirs = [c.source for c in updated.cells if c.source not in [n.source for n in new.cells]]
        assert not others_words("\n".join(theirs))


@pytest.mark.parametrize("chapter", WITH_ESSAYS)
def test_a_tidy_essay_is_exactly_as_typed_whatever_is_calculated_beside_it(chapter):
    student = Student(handed_out(chapter), random.Random(chapter))
    student.box.source = typed = f" {student.question.source}\n\n# Mine\n\n{student.paragraph()}\n"
    student.add("code", "import math as m\n[m.sqrt(x) for x in range(3) if x is not None]")
    student.add("markdown", "A note on the question above.", student.index(student.question))
    for master in [MASTERS[chapter], in_the_instructors_words(MASTERS[chapter])]:
        assert essay(master, student.notebook) == typed
    del student.notebook.metadata[STAMP]
    assert essay(MASTERS[chapter], student.notebook) == typed


@pytest.mark.parametrize("ids", [False, True])
def test_a_release_that_had_no_stamp_is_known_however_the_master_is_rewritten(ids):
    student = Student(first_edition(), random.Random(0))
    student.fill_the_box()
    notebook = student.strip(ids).notebook
    assert essay(in_the_instructors_words(MASTER), notebook) == student.box.source


def test_with_no_stamp_a_reworded_sentence_is_still_the_instructors():
    student = Student(handed_out(), random.Random(0))
    student.question.source = student.question.source.replace("four or five", "six")
    student.fill_the_box()
    assert essay(MASTER, student.strip(ids=True).notebook) == student.box.source


def test_two_boxes_under_one_heading_each_get_their_own_text():
    master = copy.deepcopy(MASTER)
    at = next(place for place, cell in enumerate(master.cells) if is_written(cell))
    second = copy.deepcopy(master.cells[at])
    second.id = second.metadata.nbgrader.grade_id = "second"
    master.cells[at + 1 : at + 1] = [new_markdown_cell("Now tell the staff."), second]
    notebook = build.student_copy(master)
    for offset, text in [(3, "Four."), (2, "Three."), (1, "Two."), (0, "One.")]:
        notebook.cells.insert(at + offset, new_markdown_cell(text))
    rebuilt, _ = engine.rebuild(master, handed_in(notebook))
    found = [cell.source for cell in rebuilt.cells if is_written(cell)]
    assert found == ["One.\n\nTwo.", "Three.\n\nFour."]


def test_pictures_of_the_same_name_in_two_parts_are_both_kept():
    student = Student(handed_out(), random.Random(0))
    student.add("markdown", "More", student.index(student.next))
    for cell, data in [
        (student.box, "AAAA"),
        (student.cells[student.index(student.box) + 1], "BB"),
    ]:
        cell.source, cell.attachments = (
            f"![{data}](attachment:a.png)",
            {"a.png": {"image/png": data}},
        )
    rebuilt, _ = engine.rebuild(MASTER, handed_in(student.notebook))
    (box,) = filter(is_written, rebuilt.cells)
    shown = re.findall(r"attachment:(.*)\)", box.source)
    assert [box.attachments[name]["image/png"] for name in shown] == ["AAAA", "BB"]


def test_an_essay_typed_into_its_question_is_not_an_untouched_notebook():
    student = Student(handed_out(), random.Random(0))
    assert engine.is_untouched(handed_in(student.notebook), MASTER)
    student.type_below_the_question()
    assert not engine.is_untouched(handed_in(student.notebook), MASTER)


def cell_texts(workbook):
    rows = (row for tab in openpyxl.load_workbook(workbook) for row in tab.values)
    return [value for row in rows for value in row if isinstance(value, str)]


def text_of(page):
    return html.unescape(re.sub(r"<[^>]*>", "", page.read_text(encoding="utf-8")))


def test_every_sentence_reaches_the_sheet_formgrader_the_feedback_and_the_copying_check(tmp_path):
    rng, editions = random.Random(1), [handed_out(), for_colab(CHAPTER), first_edition()]
    students = {f"s{n:02}": Student(rng.choice(editions), rng).write() for n in range(16)}
    for name in ["copier1", "copier2"]:
        students[name] = student = Student(handed_out(), rng)
        student.label_the_box()
        student.add("markdown", COPIED, student.index(student.next))
    (download := tmp_path / "download").mkdir()
    for name, student in students.items():
        masters.cells_by_id(student.notebook)[masters.ID_CELL].source = f"student_id = {name!r}"
        if rng.random() < 0.3:
            student.strip(ids=True)
        (download / f"{name}.ipynb").write_text(json.dumps(student.notebook), encoding="utf-8")

    folder, unconfined = tmp_path / "class", ["--unconfined"] * bool(engine.confinement_problem())
    assert cli.main(["init", str(folder)]) == 0
    assert cli.main(["grade", str(folder), CHAPTER, str(download), *unconfined]) == 0

    (sheet,) = folder.glob(f"results/{CHAPTER}/marking.xlsx")
    in_sheet = cell_texts(sheet)
    pages = [text_of(page) for page in sheet.parent.glob("feedback/**/*.html")]
    for name, student in students.items():
        if not (said := student.sentences()):
            continue
        assert any(SENTENCE.findall(text) and all(s in text for s in said) for text in in_sheet)
        assert sum(all(sentence in page for sentence in said) for page in pages) == 1
        graded = nbformat.read(folder / "autograded" / name / CHAPTER / masters.NOTEBOOK, 4)
        assert_whole(next(filter(is_written, graded.cells)).source, student)
    assert any(COPIED in text_of(page) for page in sheet.parent.glob("*.html"))


@pytest.mark.parametrize(("second", "shown"), [("BBBB", ["AAAA", "BBBB"]), ("AAAA", ["AAAA"])])
def test_a_second_page_is_told_from_a_duplicate_by_its_picture(second, shown):
    student = Student(handed_out(), random.Random(0))
    student.box.source = "![image.png](attachment:image.png)"
    student.box.attachments = {"image.png": {"image/png": "AAAA"}}
    page = new_markdown_cell(student.box.source, attachments={"image.png": {"image/png": second}})
    student.cells.insert(student.index(student.next), page)
    rebuilt, _ = engine.rebuild(MASTER, handed_in(student.notebook))
    (box,) = filter(is_written, rebuilt.cells)
    names = re.findall(r"attachment:(.*)\)", box.source)
    assert [box.attachments[name]["image/png"] for name in names] == shown


def test_an_older_copy_that_was_put_back_brings_none_of_its_prose_into_the_essay():
    older = build.student_copy(in_the_instructors_words(MASTER))
    student = Student(older, random.Random(0))
    student.fill_the_box()
    updated = carry_over(handed_in(student.notebook), handed_out(), handed_in(handed_out()))
    assert essay(MASTER, updated) == student.box.source


@pytest.mark.parametrize("chapter", WITH_ESSAYS)
def test_a_new_edition_puts_a_deleted_question_back_above_the_whole_essay(chapter):
    old = handed_out(chapter)
    student = Student(old, random.Random(chapter))
    student.fill_the_box()
    student.add("markdown", student.paragraph(), student.index(student.box))
    del student.cells[student.index(student.question)]
    assert_whole(essay(MASTERS[chapter], student.notebook), student)
    updated = carry_over(handed_in(student.notebook), old, handed_in(old))
    assert_whole(essay(MASTERS[chapter], updated), student)
