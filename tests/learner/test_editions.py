"""`fa-teach start` finds the learner's place, and a new edition keeps their work."""

import os
import random
import shutil
import sys
from datetime import datetime
from pathlib import Path

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from nbformat.sign import NotebookNotary
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder import cli
from autograder.learner import self_marking
from autograder.learner.editions import update
from autograder.learner.history import chapters_studied
from autograder.notebooks import masters
from autograder.notebooks.cells import grade_id, is_answer
from fa_teach.commands import copies, start

RELEASED = Path(__file__).with_name("released_00_exercises.json")  # as version 0.1.0 copied it
EXERCISES = Path("00_start_here", masters.NOTEBOOK)
FIRST_LESSON = EXERCISES.with_name("lesson.ipynb")


def read(path):
    return nbformat.read(path, as_version=4)


def edit(path, added=(), **sources):
    notebook = read(path)
    for name, source in sources.items():
        masters.cells_by_id(notebook)[name].source = source
    notebook.cells[3:3] = added
    nbformat.write(notebook, path)


def installed(tmp_path, chapter="00_start_here"):
    """A course of one chapter that can be corrected, and a learner's copy of it."""
    course, folder = tmp_path / "course", tmp_path / "mine"
    shutil.copytree(copies.COURSE / chapter, course / chapter)
    (course / "glossary.md").write_text("Terms")
    copies.copy_course(folder, course)
    return course, folder


@pytest.mark.parametrize("chapter", masters.chapters())
def test_a_corrected_edition_has_all_of_the_learners_work_and_none_of_its_own_past(
    tmp_path, chapter
):
    rng, name = random.Random(chapter), Path(chapter, masters.NOTEBOOK)
    course, folder = installed(tmp_path, chapter)
    answers = [grade_id(cell) for cell in read(course / name).cells if is_answer(cell)]
    typed = {answer: f"mine = '{answer} 王五'" for answer in rng.sample(answers, len(answers) // 2)}
    added = [new_code_cell("def helper(): ..."), new_markdown_cell("My note")]
    edit(folder / name, added, **typed)
    assert copies.new_editions(folder, course) == []

    corrected = read(course / name)
    for cell in corrected.cells:
        cell.source += f"\n# corrected {cell.id}"
    corrected.cells.remove(rng.choice([c for c in corrected.cells if not grade_id(c)]))
    extra = new_code_cell("extra = ...")
    extra.metadata.nbgrader = {"grade_id": "extra_answer", "solution": True}
    corrected.cells.append(extra)
    nbformat.write(corrected, course / name)
    before = (folder / name).read_bytes()
    assert copies.copy_course(folder, course) == []
    assert copies.new_editions(folder, course) == [name]

    done = update(folder, course)
    assert (folder / done.kept_in / name).read_bytes() == before
    nbformat.validate(result := read(folder / name))
    own = [cell.source for cell in added]
    assert [cell.source for cell in result.cells if cell.source in own] == own
    assert [(c.source, c.metadata) for c in result.cells if c.source not in own] == [
        (typed.get(grade_id(cell), cell.source), cell.metadata) for cell in corrected.cells
    ]
    assert result.metadata == corrected.metadata
    assert update(folder, course).names == []


def test_a_copy_made_by_the_first_release_is_offered_the_new_edition(tmp_path, capsys):
    folder = tmp_path / "my-course"
    copies.copy_course(folder)
    shutil.rmtree(folder / ".fa-teach")
    edit(folder / "03_loadings" / masters.NOTEBOOK, student_id="student_id = 'me'")
    shutil.copyfile(RELEASED, folder / EXERCISES)
    edit(folder / EXERCISES, [new_code_cell("rough = 1")], impossible_reports_answer="x = ['b']")
    before = (folder / EXERCISES).read_bytes()

    start.start(folder, lab=False)
    said = capsys.readouterr().out
    assert EXERCISES.as_posix() in said and "03_" not in said and "fa-grade update" in said
    assert (folder / EXERCISES).read_bytes() == before

    assert cli.main(["update", str(folder)]) == 0
    expected = [cell.source for cell in read(copies.COURSE / EXERCISES).cells]
    expected = ["x = ['b']" if s.startswith("impossible_reports =") else s for s in expected]
    expected.insert(3, "rough = 1")
    assert [cell.source for cell in read(folder / EXERCISES).cells] == expected
    assert [p.read_bytes() for p in folder.glob(f"earlier_editions/*/{EXERCISES}")] == [before]


def test_each_update_keeps_its_own_old_files_even_a_damaged_one(tmp_path):
    course, folder = installed(tmp_path)
    for edition in ["second", "third"]:
        (folder / EXERCISES).write_text(f'{{"cells": ["cut short before the {edition}')
        edit(course / EXERCISES, setup=f"# {edition}")
        (course / "glossary.md").write_text(edition)
        done = update(folder, course)
        assert "damaged" in str(done) and (folder / "glossary.md").read_text() == edition
        assert (folder / EXERCISES).read_bytes() == (course / EXERCISES).read_bytes()
    kept = {path.read_text().split()[-1] for path in folder.glob(f"earlier_*/*/{EXERCISES}")}
    assert kept == {"second", "third"}


def test_start_on_a_hub_adds_a_kernel_and_changes_nothing_that_counts_as_work(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("JUPYTERHUB_SERVICE_PREFIX", "/user/ann/")
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(tmp_path / "jupyter"))
    monkeypatch.delattr(start, "open_lab")
    folder = tmp_path / "my-course"
    copies.copy_course(folder)
    (damaged := folder / "01_spearman/exercises.ipynb").write_bytes(b"{")
    start.start(folder, lab=True)
    assert "Jupyter is running already" in capsys.readouterr().out

    lesson = nbformat.read(folder / FIRST_LESSON, as_version=4)
    spec = KernelSpecManager().get_kernel_spec(lesson.metadata.kernelspec.name)
    assert spec.argv[0] == sys.executable and Path(spec.resource_dir).is_relative_to(tmp_path)
    assert NotebookNotary(data_dir=str(tmp_path / "jupyter")).check_signature(lesson)
    assert damaged.read_bytes() == b"{"
    assert copies.last_saved(folder) == damaged.relative_to(folder)
    assert not copies.new_editions(folder) and not chapters_studied(folder)


def test_start_says_what_was_saved_last_and_promises_nothing(tmp_path, capsys):
    start.start(tmp_path, lab=False)
    assert "notebook saved" not in capsys.readouterr().out
    edit(tmp_path / EXERCISES, student_id="student_id = 'me'")
    os.utime(tmp_path / EXERCISES, (0, datetime(2026, 3, 4, 15, 6).timestamp()))
    start.start(tmp_path, lab=False)
    assert capsys.readouterr().out.splitlines() == [
        f"Your course is already in {tmp_path.resolve()}.",
        f"The last notebook saved was {EXERCISES.as_posix()}, on 2026-03-04 at 15:06.",
    ]


def take_a_new_edition(folder, course, name):
    (course / name).write_bytes((course / name).read_bytes() + b"\n")
    assert update(folder, course).names == [name]
    nbformat.validate(notebook := read(folder / name))
    return [cell.source for cell in notebook.cells]


def test_new_editions_change_neither_the_marks_nor_the_chapters_to_practise(tmp_path):
    name = Path("03_loadings", masters.NOTEBOOK)
    course, folder = installed(tmp_path, name.parent.name)
    rounded = "survey = staff_survey(student_id).round(1)"
    answer = "specific_variances = 1 - (survey**2).sum(axis=1)"
    edit(
        folder / name,
        student_id="student_id = 'me'",
        survey=rounded,
        specific_variances_answer=answer,
    )
    with self_marking.own_grader() as grader:
        for _ in range(2):
            assert take_a_new_edition(folder, course, name).count(rounded) == 1
            assert self_marking.mark(folder / name, name.parent.name, grader).earned == 2
    assert chapters_studied(folder) == {"03"}


@pytest.mark.parametrize("answer", ["impossible_reports = ['b']", "impossible_reports = ..."])
@pytest.mark.parametrize("note_first", [False, True])
def test_a_new_edition_keeps_the_comments_split_from_an_answer(tmp_path, answer, note_first):
    course, folder = installed(tmp_path)
    notebook = read(folder / EXERCISES)
    cell = masters.cells_by_id(notebook)["impossible_reports_answer"]
    pieces = [answer, "# A correlation cannot exceed 1."][:: -1 if note_first else 1]
    at = notebook.cells.index(cell)
    notebook.cells[at : at + 1] = [new_code_cell(piece, metadata=cell.metadata) for piece in pieces]
    nbformat.write(notebook, folder / EXERCISES)
    assert take_a_new_edition(folder, course, EXERCISES)[at : at + 2] == pieces
