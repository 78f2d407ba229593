"""The files that a live Moodle wrote, in `moodle/`."""

import shutil
import zipfile
from pathlib import Path

import mock_course as mock
import pytest
import quick_course as quick
from quick_course import run

from autograder import engine
from autograder.classroom.initialise import init
from autograder.notebooks import masters

FILES = Path(__file__).with_name("moodle")
THIRD, FOURTH = "03_loadings", "04_principal_components"
UNCONFINED = ["--unconfined"] if engine.confinement_problem() else []


@mock.kept_engine()
def grade(root, chapter, download, roster=None, status=0):
    options = ["--roster", FILES / roster] if roster else []
    return run("grade", root, chapter, FILES / download, *options, *UNCONFINED, status=status)


def export(root, sheet, *options, status=0):
    said = run(
        "export", root, THIRD, "--sheet", FILES / sheet, "--partial", *options, status=status
    )
    filled = root / "results" / THIRD / sheet.replace(".csv", "-filled.csv")
    rows = quick.rows(filled) if not status else []
    return {row["Identifier"].split()[1]: row["Grade"] for row in rows}, said


@pytest.fixture(scope="module")
def classes(tmp_path_factory):
    place = tmp_path_factory.mktemp("moodle")
    for chapter in (THIRD, FOURTH):
        shutil.copytree(masters.SOLUTIONS / chapter, place / "masters" / chapter)
    init(place / "empty", place / "masters")
    shutil.copytree(place / "empty", place / "graded")
    grade(place / "graded", THIRD, "individual-folders.zip", "individual-worksheet.csv")
    return place


@pytest.fixture
def root(classes, tmp_path):
    return shutil.copytree(classes / "graded", tmp_path / "class")


@pytest.fixture
def empty(classes, tmp_path):
    return shutil.copytree(classes / "empty", tmp_path / "class")


def test_two_ann_lees_stay_two_through_a_week_with_no_worksheet_and_a_quiz(root):
    grade(root, FOURTH, "chapter04.zip")
    run("add-marks", root, "week2", FILES / "quiz-grades.csv")
    rows = quick.term_rows(root, "--partial")
    anns = {row["id"].partition("@")[0]: row for row in rows if row["student"] == "Ann Lee"}
    assert len(rows) == 11 and anns.keys() == {"alee", "alee2"}
    assert [anns[id]["week2"] for id in ("alee", "alee2")] == ["6.67", "not handed in"]
    weekly = mock.grades(root, FOURTH)
    for id, name in [("alee", "Ann Lee_38"), ("alee2", "Ann Lee_37")]:
        assert anns[id][FOURTH] == weekly[name]["total"] != ""


def test_the_steps_that_are_printed_put_the_marks_first_and_let_a_correction_through(root):
    _, said = export(root, "individual-worksheet.csv", "--feedback")
    steps = ["Upload grading worksheet", "Allow updating records", "Upload feedback files in a zip"]
    assert sorted(steps, key=said.index) == steps


def test_a_reopened_attempt_gets_no_old_mark_and_nor_does_work_that_is_newer(root):
    marks, said = export(root, "individual-round2.csv")
    assert marks["11"] == marks["6"] == "" and "newer work" in said
    grade(root, THIRD, "individual-round2.zip", "individual-round2.csv")
    marks, said = export(root, "individual-round2.csv")
    assert marks["11"] == "" != marks["6"] and "nothing new is in:\n  José Núñez" in said
    assert "José" not in said.partition("lists the work as late")[2]
    assert "day late" not in (root / "results" / THIRD / "feedback/José Núñez.html").read_text(
        "utf-8"
    )


def test_another_assignments_worksheet_is_refused(root):
    before = quick.snapshot(root)
    assert "another assignment" in export(root, "chapter04.csv", status=2)[1]
    assert "another assignment" in grade(
        root, FOURTH, "chapter04.zip", "individual-worksheet.csv", 2
    )
    assert quick.snapshot(root) == before


def test_group_work_without_its_worksheet_gives_no_empty_zip_and_says_what_is_needed(empty):
    grade(empty, THIRD, "group-default-and-collision.zip")
    said = run("export", empty, THIRD, "--feedback")
    assert "grading worksheet" in said and "Upload" not in said
    assert not (pages := empty / "results" / THIRD / "feedback.zip").exists()
    run("export", empty, THIRD, "--sheet", FILES / "group-default-and-collision.csv", "--feedback")
    with zipfile.ZipFile(pages) as returned:
        assert {name.split("_")[1] for name in returned.namelist()} == {"1", "2", "3", "4"}
    assert len(quick.term_rows(empty)) == 13


def test_anonymous_work_joins_its_students_row_before_and_after_the_names_are_revealed(empty):
    grade(empty, FOURTH, "chapter04.zip", "chapter04.csv")
    grade(empty, THIRD, "anonymous-folders.zip", "anonymous-worksheet.csv")
    hidden, _ = export(empty, "anonymous-worksheet.csv")
    rows = [row for row in quick.term_rows(empty) if row["student"] == "Ann Lee"]
    assert len(rows) == 2 and all(row[THIRD] != "not handed in" for row in rows)
    revealed, _ = export(empty, "anonymous-revealed.csv", "--overwrite")
    assert {n: float(mark or -1) for n, mark in hidden.items()} == {
        n: float(mark or -1) for n, mark in revealed.items()
    }
    assert len(quick.term_rows(empty)) == 13
