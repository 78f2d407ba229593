"""Several chapters as one assignment, with one mark and one feedback page."""

import zipfile

import mock_course as mock
import openpyxl
import pytest
import quick_course as quick
from quick_course import WEEKS, run

from autograder.classroom.folder import ClassFolder
from autograder.classroom.records import work
from autograder.classroom.records.gradebook import Gradebook

BOTH = "01,02"
STUDENTS = {"Ann": (40, 70), "Bo": (55, None), "Cy": (None, None), "Di": (10, 20)}


def worksheet(root):
    rows = [
        [f"Participant {n}", name, "Submitted", "", "100"] for n, name in enumerate(STUDENTS, 1)
    ]
    headings = ["Identifier", "Full name", "Status", "Grade", "Maximum Grade"]
    return quick.sheet(root.parent / "sheet.csv", [headings, *rows])


def download(root):
    files = {
        f"{name}_{n}_assignsubmission_file/exercises{week[:2]}.ipynb": quick.notebook(
            week, name, points, "Because." if name == "Di" else ""
        )
        for n, (name, both) in enumerate(STUDENTS.items(), 1)
        for week, points in zip(WEEKS, both, strict=False)
        if points
    }
    return mock.download(root.parent / "in.zip", files | {"Bo_2_assignsubmission_file/d.csv": b"1"})


@pytest.fixture
def root(course):
    run("grade", course, BOTH, download(course), "--roster", worksheet(course))
    return course


def exported(root):
    said = run("export", root, BOTH, "--sheet", worksheet(root), "--feedback")
    return [row["Grade"] for row in quick.rows(root / "results/01-02/sheet-filled.csv")], said


def test_one_sheet_marks_it_and_one_mark_and_page_go_back(root):
    marks, said = exported(root)
    assert marks == ["50", "25", "", ""] and "not handed in:\n  Bo: 02_second" in said
    sheet = root / "results/01-02/marking.xlsx"
    assert list(root.glob("results/*/marking.xlsx")) == [sheet]
    quick.type_in(sheet, sheet, "Marks", {"Di": {"Mark": 7}})
    run("mark", root, BOTH, sheet)
    assert exported(root)[0] == ["50", "25", "", "20"]
    with zipfile.ZipFile(root / "results/01-02/feedback.zip") as returned:
        pages = {name: returned.read(name).decode() for name in returned.namelist()}
    folders = ["Ann_1", "Bo_2", "Di_4"]
    assert list(pages) == [f"{name}_assignsubmission_file/feedback.html" for name in folders]
    ann, bo, _ = pages.values()
    assert "<b>110</b> of 220" in ann and ann.count("Your answer") == 4
    assert "<b>55</b> of 220" in bo and "not handed in" in bo


@pytest.mark.parametrize("points", ["10%", 22])
def test_it_is_late_only_once(root, points):
    late = dict.fromkeys(["Ann", "Bo"], {"Adjustment": "late penalty", "Points": points})
    sheet = quick.type_in(
        root / "results/01-02/marking.xlsx", root.parent / "1.xlsx", "Students", late
    )
    for _ in range(2):
        run("mark", root, BOTH, sheet)
        assert exported(root)[0][:2] == ["40", "15"]


def test_every_total_follows_an_adjustment_that_depends_on_the_mark(root, monkeypatch):
    cap = work.AdjustmentRule("Cap", lambda mark, points: min(points - mark, 0))
    monkeypatch.setitem(work._RULES, work.AdjustmentKind.DEDUCTION, cap)
    typed = {"Adjustment": "deduction", "Points": 88, "Reason": "A resit."}
    own, capped = root / "results/01-02/marking.xlsx", dict.fromkeys(["Ann", "Bo"], typed)
    run("mark", root, BOTH, quick.type_in(own, root.parent / "1.xlsx", "Students", capped))
    assert exported(root)[0][:2] == ["40", "25"]  # of 220, Ann's 110 falls to 88; Bo's 55 stays
    with Gradebook(ClassFolder(root), WEEKS[1]) as book:
        assert list(book.late().values()) == [22]
    (root / "term.toml").write_text('[a]\nweight = 1\nof = ["02 automatic"]', encoding="utf-8")
    assert quick.term_rows(root)[0]["term_total"] == "50"  # 70 of 100, less 20 of the 22


def test_moodle_never_gets_a_part_in_place_of_the_whole(root):
    for options in (["--sheet", worksheet(root)], ["--feedback"]):
        assert "Export 01,02 instead" in run("export", root, "01", *options, status=2)
    late = {"Bo.ipynb": quick.notebook(WEEKS[1], "Bo", 55)}
    run("grade", root, "02", mock.download(root.parent / "late.zip", late))
    assert exported(root)[0][1] == "50"


def test_held_work_in_one_chapter_holds_back_the_mark_and_the_page(root):
    second = {"Ann_1_assignsubmission_file/b.ipynb": quick.notebook(WEEKS[1], "Bo", 1)}
    run("grade", root, BOTH, mock.download(root.parent / "late.zip", second))
    marks, said = exported(root)
    assert marks[0] == "" and "until you settle the hold:\n  Ann\n" in said
    run("settle", root, BOTH, "Ann", "use", "exercises02.ipynb")
    assert exported(root)[0][0] == "50"


def test_chapters_of_one_download_that_are_graded_apart_keep_a_page_each(course):
    names = set()
    for week in WEEKS[:2]:
        run("grade", course, week, download(course))
        run("export", course, week, "--feedback")
        with zipfile.ZipFile(course / "results" / week / "feedback.zip") as returned:
            names |= {name for name in returned.namelist() if name.startswith("Ann")}
    assert len(names) == 2


def test_a_chapter_with_few_points_passes_its_share_of_a_penalty_on(root):
    late = {"Ann": {"Adjustment": "late penalty", "Points": 88}}  # of her 40 and 70
    own = root / "results/01-02/marking.xlsx"
    run("mark", root, BOTH, quick.type_in(own, own, "Students", late))
    assert exported(root)[0][0] == "10"


def test_a_chapter_that_comes_late_withdraws_the_sheet_that_gave_it_nothing(root):
    exported(root)
    late = {"Bo.ipynb": quick.notebook(WEEKS[1], "Bo", 55)}
    run("grade", root, "02", mock.download(root.parent / "late.zip", late))
    assert not (root / "results/01-02/sheet-filled.csv").exists()


def test_a_zero_for_one_unreadable_chapter_leaves_the_other(root):
    scan = {"Bo_2_assignsubmission_file/second.pdf": b"%PDF-1.7"}
    run("grade", root, "02", mock.download(root.parent / "late.zip", scan))
    marks, said = exported(root)
    assert marks[1] == "" and "give a zero in marking.xlsx:\n  Bo" in said
    book = openpyxl.load_workbook(own := root / "results/01-02/marking.xlsx")
    headings, *rows = book["Students"].rows
    (row,) = (row for row in rows if row[1].value.startswith("not graded"))
    cells = {heading.value: cell for heading, cell in zip(headings, row, strict=True)}
    cells["Adjustment"].value, cells["Reason"].value = "zero", "It is a PDF."
    book.save(own)
    run("mark", root, BOTH, own)
    assert exported(root)[0][1] == "25"


def adjust(root, name, adjustment, points="", status=""):
    """Type in the student's row whose status starts so, and return the sheet."""
    book = openpyxl.load_workbook(root / "results/01-02/marking.xlsx")
    headings, *rows = book["Students"].rows
    (row,) = (row for row in rows if row[0].value == name and row[1].value.startswith(status))
    cells = {heading.value: cell for heading, cell in zip(headings, row, strict=True)}
    cells["Adjustment"].value, cells["Points"].value = adjustment, points
    cells["Reason"].value = "Agreed."
    book.save(sheet := root.parent / f"{adjustment}.xlsx")
    run("mark", root, BOTH, sheet)
    return sheet


def hand_in(root, name, week, points, typed=""):
    number = list(STUDENTS).index(name) + 1
    path = f"{name}_{number}_assignsubmission_file/late{week}.ipynb"
    files = {path: quick.notebook(WEEKS[week - 1], typed or name, points)}
    run("grade", root, f"0{week}", mock.download(root.parent / f"{name}-{points}.zip", files))


def total(root, name):
    (row,) = (r for r in quick.rows(root / "results/01-02/grades.csv") if r["student"] == name)
    return row["total"]


@pytest.mark.parametrize("status", ["held", "graded"])
def test_a_penalty_in_either_of_a_students_rows_is_for_the_whole_assignment(root, status):
    hand_in(root, "Ann", 2, 70, typed="Bo")
    adjust(root, "Ann", "late penalty", "10%", status)
    run("settle", root, BOTH, "Ann", "accept")
    assert total(root, "Ann") == "88"  # 110, less a tenth of 220


@pytest.mark.parametrize(
    ("second", "points", "left"), [("late penalty", 5, 105), ("none", "", 110)]
)
def test_either_row_replaces_the_whole_of_an_earlier_penalty(root, second, points, left):
    adjust(root, "Ann", "late penalty", 22)
    hand_in(root, "Ann", 2, 70, typed="Bo")
    adjust(root, "Ann", second, points, "held")
    run("settle", root, BOTH, "Ann", "accept")
    assert total(root, "Ann") == str(left)


def test_a_penalty_that_is_given_in_advance_falls_on_whatever_arrives(root):
    adjust(root, "Cy", "late penalty", "10%")
    hand_in(root, "Cy", 1, 50)
    assert total(root, "Cy") == "28"
    assert "not handed in:\n  Bo: 02_second\n  Cy: 02_second" in exported(root)[1]


def test_a_penalty_stays_whole_when_the_marks_change(root):
    sheet = adjust(root, "Di", "late penalty", 40)  # of 10 and 20, with two essays to mark
    own = root / "results/01-02/marking.xlsx"
    run("mark", root, BOTH, quick.type_in(own, own, "Marks", {"Di": {"Mark": 7}}))
    assert total(root, "Di") == "4"
    assert "Passed over" not in run("mark", root, BOTH, sheet)
    adjust(root, "Bo", "late penalty", 66)  # of 55
    hand_in(root, "Bo", 2, 80)
    assert total(root, "Bo") == "69"
    with Gradebook(ClassFolder(root), WEEKS[1]) as book:
        assert book.late()["Bo"] == 33


def test_two_deductions_do_not_take_the_same_points(root):
    adjust(root, "Ann", "late penalty", 60)
    adjust(root, "Ann", "deduction", 40)
    assert total(root, "Ann") == "10"


def test_an_extension_does_not_hide_a_missing_chapter(root):
    adjust(root, "Bo", "extension")
    assert "not handed in:\n  Bo: 02_second" in exported(root)[1]


def test_a_percentage_is_of_the_whole_assignment_without_a_roster_too(course):
    run("grade", course, BOTH, download(course))
    adjust(course, "Bo", "late penalty", "10%")
    assert total(course, "Bo") == "33"


def test_a_percentage_is_not_of_another_assignment_that_is_marked_with_it(course):
    for week in WEEKS[:2]:
        run("grade", course, week, download(course))
    own = course / "results" / WEEKS[0] / "marking.xlsx"
    late = {"Ann": {"Adjustment": "late penalty", "Points": "10%"}}
    run("mark", course, BOTH, quick.type_in(own, own, "Students", late))
    assert quick.rows(own.with_name("grades.csv"))[0]["total"] == "29"
