"""Class folders that versions 0.1.0 and 0.2.0 made and graded, with marks given by hand."""

import zipfile
from pathlib import Path

import mock_course as mock
import pytest
import quick_course as quick

from autograder.classroom import upgrading
from autograder.classroom.hand_marking.marking import mark
from autograder.classroom.term import sheet as term
from autograder.notebooks import masters


@pytest.fixture
def root(tmp_path):
    with zipfile.ZipFile(Path(__file__).with_name("class-0.1.0.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path / "class"


def test_it_opens_whole_before_and_after_it_is_graded_again(root):
    before = mock.grades(root)
    assert before["leeann_11"]["total"] == "5.5" and before["marshbo_12"]["sum"] == "0.5"
    term.export_plain(root)
    assert mock.grades(root) == before
    mock.grade(root, root.parent / "download.zip", force=True)
    assert mock.grades(root) == before
    pages = root / "results" / mock.CHAPTER / "feedback"
    assert "Good, but say why." in (pages / "leeann_11.html").read_text(encoding="utf-8")
    assert "After." in (pages / "reedcy_15.html").read_text(encoding="utf-8")
    with mock.gradebook(root) as book:
        assert book.find_grade("essay", "exercises", mock.CHAPTER, "reedcy_15").manual_score == 1
        student = book.find_student("leeann_11")
        assert (student.last_name, student.first_name) == ("Ann Lee", "s1")


@pytest.mark.parametrize(
    "points", [2.5, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 5))]
)
def test_new_points_send_its_hand_marks_back_to_the_marker(root, points):
    master = masters.read_master(mock.CHAPTER, root / "source")
    masters.cells_by_id(master)["essay"].metadata.nbgrader.points = points
    mock.save(master, root / "source" / mock.CHAPTER / masters.NOTEBOOK)
    for force in (False, True):
        mock.grade(root, force=force)
        rows = mock.grades(root)
        assert [rows[name]["essay"] for name in ("leeann_11", "marshbo_12")] == ["", ""]
        assert rows["marshbo_12"]["sum"] == "0.5"
    mock.mark_by_hand(root, "leeann_11", "essay", points)
    mock.mark_by_hand(root, "marshbo_12", "essay", points + 1)
    mock.grade(root)
    rows = mock.grades(root)
    assert rows["leeann_11"]["total"] == rows["leeann_11"]["max"]
    assert rows["marshbo_12"]["status"] == "awaiting hand-marking"


def test_its_formgrader_is_guarded_once_and_its_settings_are_kept(root):
    config = root / "nbgrader_config.py"
    before = config.read_bytes()
    for _ in range(2):
        term.export_plain(root)
    assert config.read_bytes().startswith(before)
    assert config.read_bytes().count(b"def guard_buttons") == 1


@pytest.fixture
def second(tmp_path):
    """Two chapters with a roster each, a settled hold, adjustments, exports and a sheet in use."""
    with zipfile.ZipFile(Path(__file__).with_name("class-0.2.0.zip")) as archive:
        archive.extractall(tmp_path)
    return tmp_path / "class"


def test_a_folder_of_the_second_release_keeps_every_student_mark_and_decision(second):
    sheet = second / "results" / "all-chapters.csv"
    before = quick.rows(sheet), mock.grades(second), mock.grades(second, "91_other")
    assert [row["total"] for row in before[0]] == ["6", "4", "6", "", "3", "0"]
    for _ in range(2):
        term.export_plain(second)
        assert (quick.rows(sheet), mock.grades(second), mock.grades(second, "91_other")) == before
        mock.grade(second, second.parent / "download.zip")
    assert not list(second.rglob("*-new*")) and not list(second.rglob("roster.json"))


def test_its_sheets_and_exports_carry_on_and_an_edit_to_its_results_is_kept(second):
    edited = second / "results" / "all-chapters.csv"
    edited.write_bytes(mine := edited.read_bytes() + b"my own line")
    sheets = [second.parent / name for name in ("taken-in.xlsx", "not-yet-taken-in.xlsx")]
    assert mark(second, "90", sheets)[1] == []
    totals = [row["total"] for row in mock.grades(second).values()]
    assert totals == ["5", "4", "5", "5.5", "3.5", "0"]
    assert not [*second.glob("results/*/feedback.zip"), *second.glob("results/*/*-filled.csv")]
    with zipfile.ZipFile(second / upgrading.BACKUP) as backup:
        assert backup.read("all-chapters.csv") == mine

    worksheet = second.parent / "worksheet.csv"
    di = "di@example.org,Submitted for grading,"
    worksheet.write_text(worksheet.read_text().replace(di, f"{di}50.00"))
    said = quick.run("export", second, "90", "--sheet", worksheet)
    assert "Updated the mark that an earlier export gave:\n  Di Fenn" in said


def test_an_upgrade_that_is_interrupted_is_finished_by_the_next_command(second, monkeypatch):
    before = quick.rows(second / "results" / "all-chapters.csv")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(upgrading.ClassFolder, "write_marker", lambda _: 1 / 0)
        term.export_plain(second)
    assert quick.rows(term.export_plain(second).path) == before
    assert len(list(second.glob("rosters/*"))) == 2
