"""Groups, sections and excuses that change after marks were exported or added."""

import mock_course as mock
import pytest
import quick_course as quick
from quick_course import WEEKS, run

WEEK = WEEKS[0]
NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]


def roster(root, groups):
    rows = [
        [f"s{n}", name, group] for n, (name, group) in enumerate(zip(NAMES, groups, strict=True))
    ]
    return quick.sheet(root.parent / "list.csv", [["id", "name", "group"], *rows])


def grade_groups(root, week, groups):
    files = {
        "A.ipynb": quick.notebook(week, f"s{groups.index('A')}", 55),
        "B.ipynb": quick.notebook(week, f"s{groups.rindex('B')}", 88),
    }
    download = mock.download(root.parent / "in.zip", files)
    return run("grade", root, week, download, "--roster", roster(root, groups))


def canvas(root, names, name="canvas.csv", **cells):
    rows = [[one, NAMES.index(one) + 1, one.lower(), "A", cells.get(one, "")] for one in names]
    top = [["Student", "ID", "SIS User ID", "Section", "Week 01 (7)"], ["Points", "", "", "", 110]]
    return quick.sheet(root.parent / name, [*top, *rows])


def grade_canvas(root, names, *options):
    files = {
        f"{name.lower()}_{n}_50{n}_e.ipynb": quick.notebook(WEEK, name.lower(), 10 * n)
        for n, name in enumerate(NAMES, 1)
        if name in names
    }
    return run("grade", root, WEEK, mock.download(root.parent / "in.zip", files), *options)


def filled(root):
    rows = quick.rows(root / "results" / WEEK / "canvas-filled.csv")
    return [row["Week 01 (7)"] for row in rows[1:]]


def adjust(root, name, kind):
    own, typed = root / "results" / WEEK / "marking.xlsx", {"Adjustment": kind, "Reason": "Agreed."}
    run("mark", root, WEEK, quick.type_in(own, own, "Students", {name: typed}))


@pytest.mark.parametrize("name", ["term.xlsx", "term.csv"])
@pytest.mark.parametrize("chapter", [[], [WEEK]])
def test_totals_that_were_written_elsewhere_are_withdrawn(course, name, chapter):
    grade_canvas(course, NAMES[:2])
    run("export", course, *chapter, "--out", out := course.parent / name)
    content = out.read_bytes()
    run("grade", course, WEEK)
    assert out.exists()
    assert f"is now out-of-date-1-{name}" in grade_canvas(course, NAMES[:3])
    assert not out.exists() and out.with_name(f"out-of-date-1-{name}").read_bytes() == content


@pytest.mark.parametrize("kind", ["term", "chapter", "sheet", "feedback"])
def test_an_export_is_withdrawn_when_a_student_gets_another_groups_mark(course, kind):
    grade_groups(course, WEEK, "AAABBB")
    own = quick.sheet(course.parent / "own.csv", [["id"], *([f"s{n}"] for n in range(6))])
    options = {"term": [], "chapter": [WEEK], "sheet": [WEEK, "--sheet", own]}
    run("export", course, *options.get(kind, [WEEK, "--feedback"]))
    assert "out of date" not in run("grade", course, WEEK, "--roster", roster(course, "AAABBB"))
    assert "out of date" in run("grade", course, WEEK, "--roster", roster(course, "AABBBB"))


def test_the_terms_sheet_is_withdrawn_when_a_roster_finds_the_owner_of_a_mark(course):
    grade_canvas(course, NAMES[:2], "--roster", canvas(course, NAMES[:2]))
    marks = quick.sheet(course.parent / "quiz.csv", [["id", "mark/10"], ["cy", 7]])
    run("add-marks", course, "week2", marks)
    run("export", course)
    assert "out of date" in run("grade", course, WEEK, "--roster", canvas(course, NAMES[:3]))


def test_a_scaled_sheet_is_withdrawn_when_the_maximum_changes(course):
    grade_canvas(course, NAMES[:2])
    run("export", course, WEEK, "--sheet", canvas(course, NAMES[:2]))
    master = quick.master(WEEK)
    master.cells[-1].metadata.nbgrader.points = 100
    mock.save(master, course / "source" / WEEK / "exercises.ipynb")
    assert "canvas-filled.csv, which was out of date" in run("grade", course, WEEK)


def test_a_groups_added_mark_stays_with_those_who_were_its_members(course):
    grade_groups(course, WEEKS[0], "AAABBB")
    marks = quick.sheet(course.parent / "report.csv", [["name", "mark/10"], ["A", 3], ["B", 9]])
    run("add-marks", course, "first", marks)
    grade_groups(course, WEEKS[1], "ABABAB")
    run("add-marks", course, "second", marks)
    rows = quick.term_rows(course)
    assert "".join(row["first"] for row in rows) == "333999"
    assert "".join(row["second"] for row in rows) == "393939"
    run("add-marks", course, "first", quick.sheet(marks, [["name", "mark/10"], ["A", 4], ["B", 9]]))
    assert "".join(row["first"] for row in quick.term_rows(course)) == "444999"


def test_a_change_of_section_makes_nobody_absent_but_a_student_who_is_on_no_sheet_is(course):
    for name, section in [("a.csv", NAMES[:3]), ("b.csv", NAMES[3:])]:
        grade_canvas(course, section, "--roster", canvas(course, section, name))
    first, second = canvas(course, NAMES[:4], "a.csv"), canvas(course, NAMES[4:], "b.csv")
    for sheet in (first, second, first):
        assert "Not in the sheet" not in run("export", course, WEEK, "--sheet", sheet)
    said = run("export", course, WEEK, "--sheet", canvas(course, NAMES[1:4], "a.csv"))
    assert "Not in the sheet:\n  Ann (ann) (graded)\nStudents of another section" in said


def test_an_exported_excuse_does_not_come_back_from_canvas_once_it_is_removed(course):
    grade_canvas(course, NAMES[:2], "--roster", canvas(course, NAMES[:2]))
    adjust(course, "Ann", "excused")
    run("export", course, WEEK, "--sheet", canvas(course, NAMES[:2]))
    assert filled(course) == ["EX", "20"]
    adjust(course, "Ann", "none")
    download = canvas(course, NAMES[:2], Ann="EX", Bo=20)
    said = run("export", course, WEEK, "--sheet", download)
    assert quick.term_rows(course)[0][WEEK] == "10"
    assert "(--overwrite replaces it):\n  Ann (ann): EX there, 10 here" in said
    run("export", course, WEEK, "--sheet", download, "--overwrite")
    assert filled(course) == ["10", "20"]


def test_one_member_of_a_group_is_excused_by_the_sheet_until_that_is_removed(course):
    def marks():
        return [row[WEEK] for row in quick.term_rows(course)]

    grade_groups(course, WEEK, "AAABBB")
    lines = [[f"s{n}", "EX" if n == 0 else ""] for n in range(6)]
    own = quick.sheet(course.parent / "own.csv", [["id", WEEK], *lines])
    assert "term's total:\n  s0\n" in run("export", course, WEEK, "--sheet", own)
    run("export", course, WEEK, "--sheet", own)
    assert marks() == ["excused", "55", "55", "88", "88", "88"]
    adjust(course, "Ann", "none")
    assert "s0: EX there, 55 here" in run("export", course, WEEK, "--sheet", own)
    assert marks() == ["55", "55", "55", "88", "88", "88"]


def test_an_excuse_outlasts_the_late_work_of_the_students_group(course):
    first = mock.download(course.parent / "first.zip", {"A.ipynb": quick.notebook(WEEK, "s0", 55)})
    run("grade", course, WEEK, first, "--roster", roster(course, "AAABBB"))
    adjust(course, "Di", "excused")
    grade_groups(course, WEEK, "AAABBB")
    assert [row[WEEK] for row in quick.term_rows(course)][3:] == ["excused", "88", "88"]


@pytest.mark.parametrize(("mark", "status"), [(7, 0), (3, 1)])
def test_an_older_sheet_does_not_bring_back_a_mark_that_was_cleared_in_formgrader(
    course, mark, status
):
    files = {"ann.ipynb": quick.notebook(WEEK, "ann", 50, "Because.")}
    run("grade", course, WEEK, mock.download(course.parent / "in.zip", files))
    own = course / "results" / WEEK / "marking.xlsx"

    def copy(name, mark):
        return quick.type_in(own, course.parent / name, "Marks", {"ann": {"Mark": mark}})

    first, second = copy("first.xlsx", 7), copy("second.xlsx", mark)
    run("mark", course, WEEK, first)
    with mock.gradebook(course) as book:
        book.find_grade("essay01", "exercises", WEEK, "ann").manual_score = None
        book.db.commit()
    assert "newer" in run("mark", course, WEEK, second, status=status)
    assert mock.grades(course, WEEK)["ann"]["essay01"] == ""
    run("mark", course, WEEK, copy("third.xlsx", 7))
    assert mock.grades(course, WEEK)["ann"]["total"] == "57"


def test_excusing_the_only_chapter_with_an_essay_excuses_the_written_part(course):
    master = quick.master(WEEK)
    del master.cells[-2:]
    mock.save(master, course / "source" / WEEK / "exercises.ipynb")
    for week in WEEKS[:2]:
        files = {"Ann.ipynb": quick.notebook(week, "ann", 50)}
        run("grade", course, week, mock.download(course.parent / "in.zip", files))
    own, typed = course / "results" / week / "marking.xlsx", {"Adjustment": "excused"}
    run(
        "mark",
        course,
        week,
        quick.type_in(own, own, "Students", {"Ann": typed | {"Reason": "Ill."}}),
    )
    plan = '[a]\nweight = 1\nof = ["01,02 written"]\n[b]\nweight = 1\nof = ["01,02 automatic"]'
    (course / "term.toml").write_text(plan, encoding="utf-8")
    assert quick.term_rows(course)[0]["term_total"] == "50"


def test_a_mark_that_stays_in_the_sheet_for_work_that_has_gone_is_named(course):
    grade_canvas(course, NAMES[:2], "--roster", canvas(course, NAMES[:2]))
    run("grade", course, WEEK, "--forget", "ann_1")
    said = run("export", course, WEEK, "--sheet", canvas(course, NAMES[:2], Ann=10, Bo=20))
    assert "Handed in nothing:\n  Ann (ann), with 10 in the sheet" in said


@pytest.mark.parametrize("title", [[], [["The report"]]])
@pytest.mark.parametrize("groups", [("A", "B"), ("2", "1"), ("Maximum Likelihood", "Varimax")])
def test_marks_are_added_from_a_sheet_that_names_only_groups(course, groups, title):
    lines = [[n + 1, name, groups[n // 3]] for n, name in enumerate(NAMES)]
    listed = quick.sheet(course.parent / "list.csv", [["id", "name", "group"], *lines])
    files = {"Ann.ipynb": quick.notebook(WEEK, "1", 55)}
    run("grade", course, WEEK, mock.download(course.parent / "in.zip", files), "--roster", listed)
    rows = [*title, ["Group", "mark/10"], [groups[0], 3], [groups[1], 9], ["Average", 6]]
    run("add-marks", course, "report", quick.sheet(course.parent / "report.csv", rows))
    assert [row["report"] for row in quick.term_rows(course)] == list("333999")


def test_a_command_that_fails_still_says_what_it_has_renamed(course):
    grade_canvas(course, NAMES[:2])
    run("export", course, "--out", out := course.parent / "term.xlsx")
    course.joinpath("marks").mkdir(exist_ok=True)
    course.joinpath("marks", "quiz.json").write_text("{", encoding="utf-8")
    said = run("export", course, "--out", out, status=2)
    assert "is damaged" in said and "is now out-of-date-1-term.xlsx" in said


def test_a_groups_number_is_not_taken_for_a_students_id(course):
    listed = quick.sheet(course.parent / "list.csv", [["id"], [7], [8]])
    files = {"7.ipynb": quick.notebook(WEEK, "7", 55)}
    run("grade", course, WEEK, mock.download(course.parent / "in.zip", files), "--roster", listed)
    marks = quick.sheet(course.parent / "report.csv", [["group", "mark/10"], [7, 3]])
    assert "On no roster" in run("add-marks", course, "report", marks)
    (row,) = (row for row in quick.term_rows(course) if row["id"] == "7")
    assert row["report"].startswith("undecided")
    assert "Found no students" in run("grade", course, WEEK, "--roster", marks, status=2)
