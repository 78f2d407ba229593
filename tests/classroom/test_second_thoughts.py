"""Work, masters and rosters that change after a mark, a decision or an export."""

import dataclasses

import intake
import mock_course as mock
import openpyxl
import pytest
from intake import held, notebook, owners, settle, take

from autograder.classroom.exporting import export
from autograder.classroom.exporting.returning import feedback_zip
from autograder.classroom.folder import ClassFolder
from autograder.classroom.hand_marking.marking import mark
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.students.class_lists import Person
from autograder.classroom.students.holds import Cause
from autograder.classroom.term import sheet as term
from autograder.notebooks import masters

PEOPLE = [Person("王伟", ("2026001",)), Person("王伟", ("2026002",)), Person("李娜", ("2026003",))]


def hand_in(root, files, day=1, roster=None, chapter=mock.CHAPTER):
    source = mock.download(root.parent / "in.zip", files, time=(2026, 3, day, 12, 0, 0))
    if roster:
        (root.parent / "list.csv").write_text(roster, encoding="utf-8")
    return mock.grade(root, source, chapter, class_list=roster and root.parent / "list.csv")


def test_a_zero_for_an_unreadable_file_lapses_and_any_other_is_pointed_out(root):
    hand_in(root, {"ann.pdf": b"%PDF-1.7", "bo.ipynb": mock.data("b", mock.WRONG)})
    book = openpyxl.load_workbook(root / "results" / mock.CHAPTER / "marking.xlsx")
    headings, *rows = book["Students"].rows
    for row in rows:
        cells = {heading.value: cell for heading, cell in zip(headings, row, strict=True)}
        cells["Adjustment"].value, cells["Reason"].value = "zero", "See me."
    book.save(sheet := root.parent / "copy.xlsx")
    assert mark(root, mock.CHAPTER, [sheet])[1] == []
    run = hand_in(root, {"ann.ipynb": mock.data("a"), "bo.ipynb": mock.data("b")}, day=2)
    assert [(row.total, len(row.flags)) for row in run.results.rows] == [(3, 0), (0, 1)]
    assert [row.total for row in mark(root, mock.CHAPTER, [sheet])[0].results.rows] == [3, 0]
    with mock.gradebook(root) as theirs:
        assert theirs.find_submission(mock.CHAPTER, "ann").notebooks[0].late_submission_penalty == 0


@pytest.mark.parametrize("keeps_first", [True, False])
def test_an_attempt_that_is_put_back_in_moodle_is_held_once(root, keeps_first):
    path = "Ann_1_assignsubmission_file/exercises.ipynb"
    first, second = {path: mock.data("a")}, {path: mock.data("a", mock.WRONG)}

    def download(files, day, submitted):
        worksheet = (
            "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission)\n"
            f'Participant 1,Ann,Submitted,,100,"{submitted} March 2026, 9:00 AM"\n'
        )
        (row,) = hand_in(root, files, day, worksheet).results.rows
        return row

    right, wrong = download(first, 1, 1), download(second, 2, 2)
    assert right.total > wrong.total
    assert download(first, 3, 2).total == wrong.total  # the old download, unpacked again
    row = download(first, 3, 3)
    assert [hold.cause for hold in row.holds] == [Cause.UNCLEAR_ATTEMPT] and row.total is None

    chosen = right if keeps_first else wrong
    settle(root, "Ann", f"use {chosen.work.digest[:6]}")
    for again in [(second, 2, 2), (first, 3, 3), (first, 4, 3)]:
        assert download(*again).total == chosen.total


def test_export_updates_its_own_earlier_mark_and_keeps_anybody_elses(root):
    def filled(*cells):
        sheet = root.parent / "sheet.csv"
        sheet.write_text("name,90_mock,Quiz\nann,{},1\nbo,{},1\n".format(*cells))
        path = export.fill_in(root, "90", sheet).path
        return [row["90_mock"] for row in mock.table(path).values()]

    hand_in(root, {f"{n}.ipynb": mock.data(n, sum_answer="total = 1") for n in ("ann", "bo")})
    assert filled("", "") == ["2", "2"]
    hand_in(root, {f"{n}.ipynb": mock.data(n) for n in ("ann", "bo")}, day=2)
    for _ in range(2):  # the first of these may never have been uploaded
        assert filled(2, 1.5) == ["3", "1.5"]
    sheet = root.parent / "quiz.csv"
    sheet.write_text("name,Quiz\nann,2\n")
    assert mock.table(export.fill_in(root, "90", sheet, column="Quiz").path)["ann"]["Quiz"] == "2"


def test_hand_marks_return_when_the_points_are_put_back(root):
    hand_in(root, {f"{n}.ipynb": mock.data(n, essay="Because.") for n in ("ann", "bo")})
    for name in ("ann", "bo"):
        mock.mark_by_hand(root, name, "essay", 2)
    master = mock.master()
    for points in (2, 3):
        masters.cells_by_id(master)["essay"].metadata.nbgrader.points = points
        mock.save(master, root / "source" / mock.CHAPTER / masters.NOTEBOOK)
        mock.grade(root)
        if points == 2:
            mock.mark_by_hand(root, "bo", "essay", 1)
    assert [row["essay"] for row in mock.grades(root).values()] == ["2", ""]


def test_a_mark_for_code_that_could_not_be_tested_is_for_that_notebook_only(root):
    def adding(total):
        above = f"{mock.RIGHT['double_answer']}\nparts = [{total}]"
        answer = "import absent_package\ntotal = absent_package.add(parts)"
        return mock.data("a", double_answer=above, sum_answer=answer)

    hand_in(root, {"ann.ipynb": adding(6)})
    assert mock.grades(root)["ann"]["sum"] == ""
    mock.mark_by_hand(root, "ann", "sum", 1)
    hand_in(root, {"ann.ipynb": adding(5)}, day=2)
    assert mock.grades(root)["ann"]["sum"] == ""


@pytest.mark.parametrize("name", ["2026002王伟", "王伟", "王伟-作业3", "2026002"])
def test_a_new_name_for_a_file_is_a_resubmission_if_name_id_and_roster_agree(root, name):
    first = {f"{id}-王伟.ipynb": notebook(id) for id in ("2026001", "2026002")}
    take(root, first, PEOPLE)
    results = take(root, {f"{name}.ipynb": (second := notebook("2026002", "second"))}, day=2)
    assert owners(results) == {"2026001-王伟": ["2026001"], "2026002-王伟": ["2026002"]}
    assert intake.counted(root, results)["2026002-王伟"] == second


def test_the_decision_that_is_suggested_gets_the_mark_to_the_student(root):
    results = take(root, {"小娜.ipynb": notebook("2026003")}, PEOPLE)
    (hold,) = (hold for row in results.rows for hold in row.holds)
    assert owners(settle(root, "小娜", hold.usual.replace("ID", "2026003"))) == {
        "小娜": ["2026003"]
    }


def test_a_choice_that_the_first_version_guessed_is_held_when_its_download_comes_again(root):
    files = {
        f"ann_5_assignsubmission_file/{name}.ipynb": notebook("a", name)
        for name in ("final", "old")
    }
    take(root, files)
    with Gradebook(ClassFolder(root), mock.CHAPTER) as book:
        work = book.works()["ann"]
        work.files = [dataclasses.replace(file, download=0, tied=False) for file in work.files]
        book.save([work])
    assert held(take(root, files)) == {"ann": [Cause.UNCLEAR_ATTEMPT]}
    settle(root, "ann", "use final")
    assert held(take(root, files)) == {}


def test_a_page_is_named_for_its_reader_and_the_term_has_one_row_for_each_student(root):
    worksheet = "Identifier,Full name,Email address,Status,Grade,Maximum Grade\n"
    worksheet += "Participant 5,Ann Quill,ann@example.org,Submitted,,6\n"
    hand_in(root, {"Ann Quill_5_assignsubmission_file/e.ipynb": mock.data("s1")}, roster=worksheet)
    other = mock.submission({"half_answer": "half = 0.5"}, of=mock.other_master())
    files = {"Ann Quill.ipynb": mock.save(other, root.parent / "other.ipynb").read_bytes()}
    hand_in(root, files, roster="student id,name\ns1,Ann Quill\n", chapter="91")
    lines = term.export_plain(root).path.read_text(encoding="utf-8-sig").splitlines()
    assert lines[1:] == ["Ann Quill,s1,3,1,4,7"]
    assert b"s1 Ann Quill.html" in feedback_zip(root, "91").path.read_bytes()
