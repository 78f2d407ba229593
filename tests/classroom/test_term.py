"""Marks from elsewhere, and the term's total."""

import random
import shutil
from fractions import Fraction

import mock_course as mock
import openpyxl
import pytest
import quick_course as quick
from quick_course import WEEKS, run

from autograder.classroom import initialise
from autograder.classroom.folder import ClassFolder
from autograder.classroom.term.plan import read_plan
from autograder.notebooks import masters

ROSTER = [["student id", "name"], ["007", "Ann Lee"], ["8", "Ann Lee"], ["9", "Bo Marsh"]]


@pytest.fixture
def root(course):
    files = {f"{id}.ipynb": quick.notebook(WEEKS[0], id, 55) for id, _ in ROSTER[1:]}
    roster = quick.sheet(course.parent / "list.csv", ROSTER)
    run("grade", course, "01", mock.download(course.parent / "in.zip", files), "--roster", roster)
    return course


def add(root, text, *options, file="quiz.csv", status=0):
    (root.parent / file).write_text(text, encoding="utf-8")
    return run("add-marks", root, "week2", root.parent / file, *options, status=status)


def quiz(root):
    return [row["week2"] for row in quick.term_rows(root)]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("student id,name,Mark (out of 10)\n7,,7.5\n8,Ann Lee,EX\n,Bo Marsh,\n", []),
        ("Week 2\n\n序号;学号;成绩（满分10）\n1;007;７,５\n2;8;免考\n3;9;缺考\n", []),
        ("id,score,comment\n007,75%,good\n8,excused,\n,Average,\n", ["--out-of", "10"]),
        ("id,A,B\n007,1,15/20\n8,2,EX\n", ["--column", "b", "--out-of", "10"]),
        (
            "Student,ID,SIS User ID,Section,Week 2 (4),Week 25 (5)\nPoints Possible,,,,10.00,5\n"
            '"Lee, Ann",1,007,A,7.50,1\n"Lee, Ann",2,8,A,EX,1\n"Marsh, Bo",3,9,A,,1\n',
            [],
        ),
        (
            "Last Name,First Name,Username,Student ID,Availability,week2 [Total Pts: 10 Score] |4\n"
            "Lee,Ann,al,007,Yes,7.5\nLee,Ann,al2,8,Yes,Exempt\n",
            [],
        ),
    ],
)
def test_any_sheet_of_marks_is_read(root, text, options):
    add(root, text, *options)
    assert quiz(root) == ["7.5", "excused", "not handed in"]


@pytest.mark.parametrize(
    ("text", "options", "says"),
    [
        ("id,mark\n9,7\n", [], "--out-of"),
        ("id,A,B\n9,7,8\n", ["--out-of", "10"], "--column where the marks are in quiz.csv: A; B"),
        (
            "id,mark\n8,1\n9,70\n",
            ["--out-of", "10"],
            "Row 3 of quiz.csv (9): 70 is not from 0 to 10",
        ),
        ("id,mark\n8,1\n9,B+\n", ["--out-of", "10"], "'B+' is no mark"),
        ("id,mark/20\n9,7\n", ["--out-of", "10"], "out of 20, not 10"),
        ("id,mark/20\n9,\n", [], "no marks"),
    ],
)
def test_a_sheet_that_is_unclear_names_the_cause_and_changes_nothing(root, text, options, says):
    before = quick.snapshot(root)
    assert says in add(root, text, *options, status=2) and quick.snapshot(root) == before


def test_later_sheets_add_and_correct_and_an_older_one_undoes_nothing(root):
    first = "id,mark/10\n007,5\n8,6\n"
    assert "No mark yet for week2, which counts as missing:\n  Bo Marsh (9)" in add(root, first)
    said = add(root, "id,mark\n007,7\n8,\n9,4\n", file="appeal.csv")
    assert "Ann Lee (007): 5 is now 7" in said and quiz(root) == ["7", "6", "4"]
    assert "Passed over" in add(root, first) and quiz(root) == ["7", "6", "4"]
    add(root, "id,mark\n007,5\n", file="appeal.csv")
    assert quiz(root) == ["5", "6", "4"]


def test_a_line_that_may_be_either_of_two_is_undecided_and_a_strangers_mark_is_kept(root):
    add(root, "name,mark/10\nAnn Lee,5\nBo Marsh,3\nBo Marsh,4\nZed Quill,9\n")
    assert [cell[:9] for cell in quiz(root)] == ["undecided"] * 3 + ["9"]
    add(root, "id,mark\n007,5\n8,absent\n9,3\n", file="more.csv")
    assert quiz(root) == ["5", "not handed in", "3", "9"]


def test_a_mistyped_id_that_is_corrected_leaves_no_row_behind(root):
    add(root, "id,name,mark/10\n99,Bo Marsh,5\n")
    assert [cell[:9] for cell in quiz(root)[2:]] == ["undecided", "5"]
    add(root, "id,name,mark/10\n9,Bo Marsh,5\n")
    assert quiz(root)[2:] == ["5"]


@pytest.mark.parametrize("wrong", ["99,,9", ",Bo Mash,9"])
def test_a_corrected_edition_of_a_file_takes_back_what_it_no_longer_says(root, wrong):
    add(root, f"id,name,mark/10\n007,,5\n8,,6\n{wrong}\n")
    assert "Removed" in add(root, "id,name,mark/10\n007,,5\n8,,6\n9,,9\n")
    assert quiz(root) == ["5", "6", "9"]
    add(root, "id,name,mark/10\n007,,5\n8,,\n9,,9\n")
    assert quiz(root) == ["5", "not handed in", "9"]


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("name,mark/10\nÃ…nn,5\nÃ…nna,6\nBÃ¸,6\n", "id,mark/10\n9,6\n007,5\n8,6\n"),
        ("id,name,mark/10\n007,,5\n8,,6\n,BÃ¸,6\n", "id,mark/10\n007,5\n8,6\n9,6\n"),
        ("id,name,mark/10\n007,,5\n8,,6\n99,Bo Marsh,6\n", "id,mark/10\n9,6\n"),
    ],
)
def test_the_right_sheet_under_another_name_leaves_no_garbled_row(root, wrong, right):
    assert "week2.json, and add the right sheets again" in add(root, wrong)
    assert "Removed" in add(root, right, file="right.csv")
    assert quiz(root) == ["5", "6", "6"] and "fits nobody" not in run("export", root)


def test_a_stranger_outlasts_another_sections_sheet_and_the_way_out_is_given(root):
    add(root, "id,name,mark/10\n007,,5\n,Zed Quill,6\n")
    add(root, "id,mark/10\n8,5\n9,6\n", file="second.csv")
    assert quiz(root) == ["5", "5", "6", "6"]
    assert f"delete {root / 'marks' / 'week2.json'}, and" in run("export", root)


def test_another_sections_download_under_the_same_name_takes_nothing_back(root):
    add(root, "id,mark/10\n007,5\n8,6\n")
    assert "Kept from an earlier" in add(root, "id,mark/10\n9,7\n") and quiz(root) == [
        "5",
        "6",
        "7",
    ]


def test_a_correction_that_may_be_either_students_leaves_both_undecided(root):
    add(root, "id,mark/10\n007,5\n8,6\n9,7\n")
    assert "Undecided" in add(root, "id,name,mark\n007,Bo Marsh,1\n", file="appeal.csv")
    assert [cell[:9] for cell in quiz(root)] == ["undecided", "6", "undecided"]
    add(root, "id,mark\n007,5\n9,1\n", file="again.csv")
    assert quiz(root) == ["5", "6", "1"]


def test_a_groups_mark_goes_to_its_members(root):
    groups = [
        [*line, group]
        for line, group in zip(ROSTER, ["group", "Owls", "Foxes", "Owls"], strict=True)
    ]
    run("grade", root, "01", "--roster", quick.sheet(root.parent / "list.csv", groups))
    add(root, "name,mark/10\nOwls,8\nFoxes,6\n")
    assert quiz(root) == ["8", "6", "8"]


@pytest.mark.parametrize("says", ["percentages", "other students"])
def test_a_workbook_is_not_read_in_part_or_with_85_per_cent_as_085(root, says):
    book = openpyxl.Workbook()
    for row in (["id", "mark/10"], ["007", 0.85], ["8", 6]):
        book.active.append(row)
    if says == "percentages":
        book.active["B2"].number_format = "0%"
    else:
        other = book.create_sheet("B")
        for row in (["id", "mark/10"], ["9", 5]):
            other.append(row)
    book.save(path := root.parent / "quiz.xlsx")
    assert says in run("add-marks", root, "week2", path, status=2)


def test_the_terms_sheet_outlasts_a_chapters_and_goes_when_the_weights_change(root):
    whole = quick.term_rows(root)
    run("export", root, "01")
    assert quick.rows(path := root / "results/all-chapters.csv") == whole
    (root / "term.toml").write_text('[a]\nweight = 100\nof = ["01"]', encoding="utf-8")
    run("grade", root, "01")
    assert not path.exists()


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[a]\nweight = 60\nof = [01]", "Cannot read"),
        ('[a]\nweight = "60%"\nof = ["01"]', "weight must be a number"),
        ('[a]\nweight = 60\nof = ["77"]', "no chapter '77'"),
        ('[a]\nweight = 60\nof = ["01"]\ndrop_lowest = 1', "from 0 to 0"),
        ('[a]\nweight = 60\nof = ["01"]\ndrop = 1', "drop is not"),
        ('[a]\nweight = 6\nof = ["01,02"]\n[b]\nweight = 4\nof = ["1 written"]', "01_first twice"),
        ("weight = 60", "no table"),
    ],
)
def test_a_faulty_plan_names_its_fault(root, text, says):
    (root / "term.toml").write_text(text, encoding="utf-8")
    assert says in run("export", root, status=2)


def test_marks_that_are_still_to_come_give_no_total_except_so_far(root):
    plan = '[a]\nweight = 50\nof = ["01", "02"]\n[b]\nweight = 50\nof = ["week2"]'
    (root / "term.toml").write_text(plan, encoding="utf-8-sig")
    assert "which have no marks: 02, week2" in run("export", root)
    assert {row["term_total"] for row in quick.term_rows(root)} == {""}
    assert {row["term_total"] for row in quick.term_rows(root, "--partial")} == {"50"}


def test_totals_so_far_leave_out_essays_that_nobody_has_marked_and_name_those_that_wait(root):
    files = {f"{id}.ipynb": quick.notebook(WEEKS[1], id, 80, "Because.") for id in ("8", "9")}
    run("grade", root, "02", mock.download(root.parent / "second.zip", files))
    plan = '[a]\nweight = 50\nof = ["02 automatic"]\n[b]\nweight = 50\nof = ["02 written"]'
    (root / "term.toml").write_text(plan, encoding="utf-8")
    assert "which have no marks: 02 written." in run("export", root, "--partial")
    assert [row["term_total"] for row in quick.term_rows(root, "--partial")] == ["0", "80", "80"]

    own = root / "results" / WEEKS[1] / "marking.xlsx"
    run("mark", root, "02", quick.type_in(own, own, "Marks", {"Bo Marsh": {"Mark": 6}}))
    assert [row["term_total"] for row in quick.term_rows(root, "--partial")] == ["0", "40", "70"]
    assert "is awaited:\n  Ann Lee (8): 02 written\n" in run("export", root, "--partial")


def test_the_guides_three_plans_are_ready_to_copy(tmp_path):
    shutil.copytree(masters.SOLUTIONS, tmp_path / "source")
    weights = {}
    for plan in initialise.PLANS.glob("*.toml"):
        shutil.copy(plan, tmp_path / "term.toml")
        weights[plan.stem] = [part.weight for part in read_plan(ClassFolder(tmp_path))]
    assert weights == {
        "one-week": [80, 20],
        "five-weeks": [60, 25, 15],
        "fourteen-weeks": [25, 40, 25, 10],
    }


PLAN = """
[quizzes]
weight = 60
of = ["week2", "week5"]
[capstone]
weight = 25
of = ["04 written"]
[exercises]
weight = 15
of = ["01", "02", "03", "04 automatic"]
drop_lowest = 1
"""


@pytest.mark.parametrize("seed", range(4))
def test_the_total_tells_missing_excused_and_undecided_work_apart(course, seed):
    rng, place, names = random.Random(seed), course.parent, [f"s{n}" for n in range(10, 25)]
    roster = quick.sheet(place / "list.csv", [["id"], *([name] for name in names)])
    (course / "term.toml").write_text(PLAN, encoding="utf-8")

    def fate():
        return rng.choices(["marked", "missing", "excused", "undecided"], [20, 3, 3, 1])[0]

    shares = {name: {} for name in names}  # by item: a fraction, or the fate
    for week in WEEKS:
        files, essays, adjusted = {}, {}, {}
        for name in names:
            state, points, essay = fate(), rng.randint(20, 100), rng.randint(2, 10)
            if state != "missing" and not (state == "excused" and rng.random() < 0.5):
                files[f"{name}.ipynb"] = quick.notebook(week, name, points, "Because.")
            essays[name] = {"Mark": essay} if state == "marked" else {}
            late = Fraction(rng.choice([0, 0, 1]), 10) if state == "marked" else 0
            if late or state == "excused":
                kind = ["late penalty", "10%"] if late else ["excused", None]
                adjusted[name] = {"Adjustment": kind[0], "Points": kind[1], "Reason": "Because."}
            own = {week[:2]: Fraction(points + essay, 110)}
            if week == WEEKS[3]:
                own = {"04 automatic": Fraction(points, 100), "04 written": Fraction(essay, 10)}
            shares[name] |= {k: v - late if state == "marked" else state for k, v in own.items()}
        run("grade", course, week, mock.download(place / "in.zip", files), "--roster", roster)
        sheet = quick.type_in(
            course / "results" / week / "marking.xlsx", place / "1.xlsx", "Marks", essays
        )
        run("mark", course, week, quick.type_in(sheet, sheet, "Students", adjusted))
    for item, out_of in [("week2", 12), ("week5", 20)]:
        lines = [["id", "mark"]]
        for name in names:
            state, points = fate(), rng.randint(0, out_of)
            words = {"missing": "", "excused": "EX", "undecided": "Not yet graded"}
            lines.append([name, words.get(state, points)])
            shares[name][item] = Fraction(points, out_of) if state == "marked" else state
        run("add-marks", course, item, quick.sheet(place / "quiz.csv", lines), "--out-of", out_of)

    parts = [
        (60, ["week2", "week5"]),
        (25, ["04 written"]),
        (15, ["01", "02", "03", "04 automatic"]),
    ]
    for name, row in zip(names, quick.term_rows(course), strict=True):
        own, earned, possible = shares[name], 0, 0
        for state in ("missing", "excused", "undecided"):
            assert set(row[state].split("; ")) - {""} == {k for k, v in own.items() if v == state}
        if "undecided" in own.values():
            assert row["term_total"] == ""
            continue
        for weight, items in parts:
            counted = [0 if own[k] == "missing" else own[k] for k in items if own[k] != "excused"]
            if weight == 15 and len(counted) > 1:
                counted.remove(min(counted))
            if counted:
                earned += weight * Fraction(sum(counted), len(counted))
                possible += weight
        assert float(row["term_total"]) == pytest.approx(100 * earned / possible, abs=0.0051)
