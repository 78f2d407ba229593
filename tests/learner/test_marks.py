"""The learner's marks, in the last cell and in a terminal."""

import html
import os
import re
import subprocess
import sys

import mistune
import nbformat
import pytest
from jupyter_client.manager import start_new_kernel
from nbformat.v4 import new_code_cell, new_notebook

from autograder import engine
from autograder.learner import markdown, self_marking
from autograder.learner.formulas import to_tex
from autograder.learner.marks import ChapterMarks, QuestionMark, Standing, mark_chapter
from autograder.notebooks import masters
from fa_teach.commands import copies

CHAPTER = "00_start_here"
LAST_CELL = masters.read_master(CHAPTER).cells[-1].source


def answered(**sources):
    notebook = masters.read_master(CHAPTER, copies.COURSE)
    for name, source in sources.items():
        masters.cells_by_id(notebook)[f"{name}_answer"].source = f"{name} = {source}"
    return notebook


@pytest.fixture
def folder(tmp_path):
    copies.copy_course(home := tmp_path / "my-course")
    nbformat.write(answered(impossible_reports="['b', 'e']"), home / CHAPTER / masters.NOTEBOOK)
    return home


@pytest.mark.parametrize("chapter", masters.chapters())
def test_every_notebook_names_its_chapter_and_the_exercises_end_with_their_marks(chapter):
    lesson = nbformat.read(copies.COURSE / chapter / "lesson.ipynb", as_version=4)
    exercises = masters.read_master(chapter, copies.COURSE)
    for top in [lesson.cells[0].source, exercises.cells[0].source]:
        assert f"Chapter {chapter[:2]}" in top
        assert all(f"(../{page}.md)" in top for page in ["README", "glossary", "formulas"])
    assert exercises.cells[-1].source == LAST_CELL and not masters.role(exercises.cells[-1])


def test_the_cell_marks_the_file_that_is_saved_next_and_is_silent_for_a_program(folder):
    manager, client = start_new_kernel(
        cwd=str(folder / CHAPTER), env=os.environ | {"FA_TEACH_FOLDER": str(folder)}
    )
    shown = []

    def save_when_asked(message):
        if data := message["content"].get("data"):
            shown.append(data["text/markdown"])
        if message["msg_type"] == "display_data":
            notebook = answered(impossible_reports="['b']", part_and_total="sp.sqrt((1 + r) / 2)")
            nbformat.write(answered(), folder / CHAPTER / "another open notebook.ipynb")
            notebook.cells[-1].outputs = [nbformat.v4.output_from_msg(message)]
            nbformat.write(notebook, folder / "01_spearman" / "作业 1.ipynb")  # renamed and moved

    def run(source, attended):
        options = {"allow_stdin": attended, "output_hook": save_when_asked, "timeout": 120}
        assert client.execute_interactive(source, **options)["content"]["status"] == "ok"

    try:
        run(LAST_CELL, attended=False)
        assert shown == []
        run(f"import os; os.chdir('..')\n{LAST_CELL}", attended=True)
        request, _, marks = shown
        run(f"os.environ['NBGRADER_EXECUTION'] = 'autograde'\n{LAST_CELL}", attended=True)
        assert len(shown) == 3
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert "Save this notebook" in request
    assert "✓ 3. A part and its total**: 2 of 2" in marks
    assert "✗ 4. Find the misprints**: 0 of 2" in marks
    assert marks.count("Worked explanation") == 2 and "2 of 8 points" in marks


@pytest.mark.parametrize("inside", ["01_spearman", "01_spearman/my data", "earlier_editions/old"])
def test_self_finds_the_whole_course_from_any_folder_in_it(folder, monkeypatch, inside):
    (folder / CHAPTER / masters.NOTEBOOK).write_text("{")
    (old := folder / "earlier_editions" / "old" / "03_loadings").mkdir(parents=True)
    (old / masters.NOTEBOOK).write_text("{")
    (folder / inside).mkdir(exist_ok=True)
    monkeypatch.chdir(folder / inside)
    text = "\n".join(self_marking.report(None))
    assert re.search(f"{CHAPTER} +not marked", text)
    assert text.count("not started") == len(masters.chapters()) - 1


def test_marks_can_be_told_apart_when_windows_would_redirect_them_in_a_code_page(folder):
    notebook = answered(impossible_reports="['b']", part_and_total="sp.sqrt((1 + r) / 2)")
    nbformat.write(notebook, folder / CHAPTER / masters.NOTEBOOK)
    command = [sys.executable, "-m", "autograder", "self", folder / CHAPTER]
    text = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    signs = re.findall(r"^(\W) \d\.", text.decode(), re.MULTILINE)
    assert signs == ["○", "○", "✓", "✗"]
    assert b"01_spearman" not in text


@pytest.mark.parametrize(
    ("placeholder", "visible", "right_wrong_and_blank"),
    [
        ("total = ...", "", "◇◇○"),
        ("total = ...", "print('Thank you')", "◇◇○"),
        ("", "assert total == 6", "✓✗○"),
    ],
)
def test_a_release_passes_an_instructors_question_only_on_a_visible_test(
    tmp_path, placeholder, visible, right_wrong_and_blank
):
    def saved(answer, path, *added):
        roles = {"answer": {"solution": True}, "test": {"grade": True, "points": 1}}
        cells = [new_code_cell(answer), new_code_cell(visible)]
        for cell, (name, role) in zip(cells, roles.items(), strict=True):
            cell.metadata.nbgrader = {"grade_id": name, **role}
        path.parent.mkdir(exist_ok=True)
        nbformat.write(new_notebook(cells=[*cells, *map(new_code_cell, added)]), path)
        return path

    saved(placeholder, tmp_path / "90_own" / masters.NOTEBOOK)
    with engine.Grader(confined=not engine.confinement_problem(), one_author=True) as grader:
        answers = ["total = 6", "total = -1", placeholder]
        for answer, sign in zip(answers, right_wrong_and_blank, strict=True):
            path = saved(answer, tmp_path / "mine.ipynb", "rough = 1", "work = 2")
            marks = mark_chapter(path, "90_own", tmp_path, grader, full=False)
            assert [mark.standing.value for mark in marks.questions] == [sign]
            assert marks.earned == (sign == "✓")


def test_the_learners_text_stays_text_and_the_authors_is_formatted():
    typed = "<img src=x> *a* $b$ [c](d) ``` | &amp;"
    question = masters.Question("q", "1. Q", 1, False, (), "R* and R*: `a*b*c` and $r_ik²$")
    verdict = engine.Verdict("wrong", 0, "First.\nSecond.", saw=typed)
    mark = QuestionMark(question, Standing.WRONG, "0 of 1", verdict)
    page = mistune.html("\n".join(markdown.chapter(ChapterMarks("c", questions=[mark]))))
    assert "<img" not in page and "<a " not in page and "<em>" not in page
    assert typed in html.unescape(re.sub("<[^>]*>", "", page))
    assert all(part in page for part in ["<code>a*b*c</code>", "$r_{ik}^{2}$", "<br>"])


@pytest.mark.parametrize("chapter", masters.chapters())
def test_the_formulas_of_the_explanations_are_all_typeset(chapter):
    for question in masters.questions(masters.read_master(chapter)):
        parts = [] if question.by_hand else question.explanation.split("$")
        assert not re.search("[²ᵀ⁻₁₂√]", "".join([*parts[::2], *map(to_tex, parts[1::2])]))


@pytest.mark.parametrize(("full", "signs"), [(True, "○○✗✗"), (False, "○○✗◇")])
def test_an_answer_in_an_added_cell_stands_as_it_would_in_its_own(tmp_path, full, signs):
    answers = {"impossible_reports": "['b']", "part_and_total": "r / 2"}
    untidy = answered()
    for name, source in answers.items():
        check = untidy.cells.index(masters.cells_by_id(untidy)[name])
        untidy.cells.insert(check, new_code_cell(f"{name} = {source}"))
    source = masters.SOLUTIONS if full else copies.COURSE
    with self_marking.own_grader() as grader:
        for notebook in [answered(**answers), untidy]:
            nbformat.write(notebook, path := tmp_path / "mine.ipynb")
            marks = mark_chapter(path, CHAPTER, source, grader, full=full)
            assert "".join(mark.standing.value for mark in marks.questions) == signs
