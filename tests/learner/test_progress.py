"""The progress page: what it counts, what it advises, and what a new edition leaves of it."""

import os
import re
import shutil
import time

import nbformat
import pytest

from autograder.bank import families
from autograder.bank.mastery import DAY
from autograder.learner import progress, reading, saved_marks
from autograder.learner.editions import update
from autograder.learner.history import History
from autograder.learner.sitting import Sitting
from autograder.notebooks import masters
from fa_teach.commands import copies

FIRST, SECOND = "01_spearman", "03_loadings"


@pytest.fixture
def folder(tmp_path):
    for chapter in (FIRST, SECOND):
        shutil.copytree(copies.COURSE / chapter, tmp_path / "course" / chapter)
    copies.copy_course(tmp_path / "mine", tmp_path / "course")
    return tmp_path / "mine"


def page(folder, days_later=0):
    return progress.page(progress.chapters(folder, time.time() + days_later * DAY))


def advice(folder, days_later=0):
    words, target = re.search(r"Next: \[(.*?)\]\((.*)\)", page(folder, days_later)).groups()
    return words.split()[0], target


def answer(chapter, names=None):
    """Copy these cells from the master, or all of them."""
    theirs = nbformat.read(chapter / masters.NOTEBOOK, 4)
    solved = masters.cells_by_id(masters.read_master(chapter.name))
    for name, cell in masters.cells_by_id(theirs).items():
        if masters.role(cell)["solution"] and name in (names or solved):
            cell.source = re.sub(r".*(BEGIN|END) SOLUTION.*", "", solved[name].source)
    nbformat.write(theirs, chapter / masters.NOTEBOOK)


def master_ideas(folder, chapter):
    live = [f for f in families() if chapter.startswith(f.chapter) and not f.retired]
    for family in live * 3:
        History(folder).record(family.name, True, time.time())
    return len(live)


def test_the_advice_follows_a_learner_through_a_chapter_and_back_to_one_they_skipped(folder):
    chapter = folder / SECOND
    assert advice(folder) == ("Read", f"{FIRST}/lesson.ipynb")
    reading.note(chapter, reading.BEGUN)
    assert advice(folder) == ("Continue", f"{SECOND}/lesson.ipynb")
    reading.note(chapter, reading.READ)
    reading.note(chapter, reading.BEGUN)
    assert advice(folder) == ("Do", f"{SECOND}/exercises.ipynb")
    assert "03 · What the loadings mean" in page(folder) and "**1 of 2**" in page(folder)

    answer(chapter, ["communality_answer"])
    assert "not marked yet" in page(folder)
    saved_marks.refresh(folder)
    assert "[2 of 14 points]" in page(folder) and advice(folder)[0] == "Finish"
    answer(chapter)
    assert "2 of 14" not in page(folder)
    saved_marks.refresh(folder)
    assert "✓ 14 of 14 points" in page(folder) and advice(folder) == ("Practise", "#Practice")

    ideas = master_ideas(folder, SECOND)
    assert advice(folder, days_later=3) == ("Read", f"{FIRST}/lesson.ipynb")
    assert advice(folder, days_later=4) == ("Review", "#Practice")
    assert f"Reviews due: **{ideas}**" in page(folder, days_later=4)


def test_damaged_or_missing_files_spoil_only_their_own_row(folder):
    (folder / FIRST / masters.NOTEBOOK).write_text("{")
    (folder / FIRST / reading.LESSON).write_text("[]")
    (folder / SECOND / masters.NOTEBOOK).unlink()  # as in a class that has not reached it
    saved_marks.refresh(folder)
    assert "could not be marked" in page(folder) and f"{SECOND}/exercises" not in page(folder)
    (folder / saved_marks.FOLDER / FIRST).write_text("[")
    assert "not marked yet" in page(folder)


def test_a_new_edition_leaves_the_page_as_it_was(folder):
    course = folder.with_name("course")
    for chapter in (FIRST, SECOND):
        lesson = nbformat.read(folder / chapter / reading.LESSON, 4)
        lesson.cells.pop()  # as any saved change would, this shows that they began it
        nbformat.write(lesson, folder / chapter / reading.LESSON)
    answer(folder / SECOND, ["communality_answer"])
    for path in (folder / SECOND).iterdir():
        os.utime(path, (0, time.time() - DAY))
    master_ideas(folder, SECOND)
    saved_marks.refresh(folder)
    before = page(folder)
    for path in course.glob("*/*.ipynb"):
        path.write_bytes(path.read_bytes() + b"\n")
    assert len(update(folder, course).names) == 4
    saved_marks.refresh(folder)
    assert page(folder) == before and advice(folder) == ("Continue", f"{FIRST}/lesson.ipynb")


def test_marks_are_worked_out_again_when_a_cell_changes_its_type(folder):
    notebook = nbformat.read(path := folder / SECOND / masters.NOTEBOOK, 4)
    masters.cells_by_id(notebook)["communality_answer"].source = "communality = helper"
    helper = "def helper(A):\n    return (A**2).sum(axis=1)"
    notebook.cells.insert(3, nbformat.v4.new_markdown_cell(helper))
    nbformat.write(notebook, path)
    saved_marks.refresh(folder)
    assert "[0 of 14 points]" in page(folder)
    notebook.cells[3] = nbformat.v4.new_code_cell(helper)
    nbformat.write(notebook, path)
    saved_marks.refresh(folder)
    assert "[2 of 14 points]" in page(folder)


def test_marks_are_out_of_date_once_other_data_or_checks_are_installed(folder, monkeypatch):
    monkeypatch.setattr(saved_marks, "COURSE", course := folder.with_name("course"))
    (course / SECOND / "scores.csv").write_text("1,2")
    (folder / SECOND / masters.NOTEBOOK).write_text("{")  # the quickest to mark
    for install in [
        lambda: (course / SECOND / "scores.csv").write_text("1,3"),
        lambda: monkeypatch.setattr(saved_marks.metadata, "version", lambda _: "99"),
    ]:
        saved_marks.refresh(folder)
        assert saved_marks.look_up(folder / SECOND) is not None
        install()
        assert saved_marks.look_up(folder / SECOND) is None


def answers_recorded(folder):
    return sum(idea.answered for idea in History(folder).standings.values())


def test_practice_counts_after_the_only_exercises_are_renamed_for_handing_in(folder):
    (folder / FIRST / masters.NOTEBOOK).unlink()
    (folder / SECOND / masters.NOTEBOOK).rename(folder / SECOND / "ann.ipynb")
    Sitting(folder / SECOND, ["03"]).give_up()
    assert answers_recorded(folder) == 1


def test_deleting_the_history_starts_again_though_a_notebook_is_open(folder):
    sitting = Sitting(folder, ["03"])
    sitting.give_up()
    sitting.ask()
    sitting.history.path.unlink()
    sitting.give_up()
    assert answers_recorded(folder) == 1
