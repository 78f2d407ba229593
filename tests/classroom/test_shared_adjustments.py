"""However an assignment's chapters share them, its adjustments come to what was given."""

import random
import zipfile

import mock_course as mock
import openpyxl
import pytest
import quick_course as quick
from quick_course import WEEKS, run

from autograder.classroom.folder import ClassFolder
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.records.work import Adjustment, AdjustmentKind

ALL, THREE = "01,02,03", WEEKS[:3]
NAMES = [f"s{n}" for n in range(10, 30)]
SIGNS = {"late penalty": -1, "deduction": -1, "bonus": 1}


def hand_in(root, points, *options):
    """`points` are by student and week."""
    files = {
        f"{name}/{week}.ipynb": quick.notebook(week, name, value)
        for (name, week), value in points.items()
    }
    run("grade", root, ALL, mock.download(root.parent / "in.zip", files), *options)


def typed_copy(root, given, name="copy.xlsx"):
    """`given` has a kind and its points for each student, which go in their first row."""
    book, given = openpyxl.load_workbook(root / "results/01-02-03/marking.xlsx"), dict(given)
    headings, *rows = book["Students"].rows
    for row in rows:
        cells = {heading.value: cell for heading, cell in zip(headings, row, strict=True)}
        if typed := given.pop(cells["Student"].value, None):
            cells["Adjustment"].value, cells["Points"].value = typed
            cells["Reason"].value = "Agreed."
    book.save(sheet := root.parent / name)
    return sheet


def adjust(root, given):
    return run("mark", root, ALL, typed_copy(root, given))


def store_as_before(root, name, week, points, reason=""):
    """Earlier releases kept only each chapter's own share of a penalty."""
    with Gradebook(ClassFolder(root), week) as book:
        work = book.works()[name]
        work.adjustments = [Adjustment(AdjustmentKind.LATE, points, reason)]
        work.times_adjusted += 1
        book.save([work])


def totals(root):
    return {row["student"]: row for row in quick.rows(root / "results/01-02-03/grades.csv")}


@pytest.mark.parametrize("has_roster", [True, False])
@pytest.mark.parametrize("seed", range(2))
def test_the_total_is_the_marks_with_every_adjustment_whole(course, seed, has_roster):
    rng = random.Random(seed)
    roster = quick.sheet(course.parent / "list.csv", [["id"], *([name] for name in NAMES)])

    def marks(chance):
        pairs = [(name, week) for name in NAMES for week in THREE]
        return {pair: rng.choice([1, 5, 30, 90]) for pair in pairs if rng.random() < chance}

    points = {(name, rng.choice(THREE)): 20 for name in NAMES} | marks(0.6)
    hand_in(course, points, *["--roster", roster] * has_roster)
    given, old_penalties = {name: {} for name in NAMES}, set(rng.sample(sorted(points), 12))
    for name, week in old_penalties:
        store_as_before(course, name, week, 1)
    run("grade", course, ALL)

    aside = set()
    for _ in range(3):
        typed = {name: (rng.choice(list(SIGNS)), rng.choice([3, 20, 70])) for name in NAMES}
        adjust(course, typed)
        for name, (kind, amount) in typed.items():
            given[name][kind] = amount
        old_penalties = {pair for pair in old_penalties if "late penalty" not in given[pair[0]]}
        later = {pair: value for pair, value in marks(0.15).items() if pair not in points}
        hand_in(course, later or points)
        points |= later
        name, week = rng.choice(sorted(points))
        run("settle", course, week, name, "ignore")
        aside.add((name, week))

        for name, row in totals(course).items():
            counted = [pair for pair in points.keys() - aside if pair[0] == name]
            own = [points[pair] - (pair in old_penalties) for pair in counted]
            change = sum(SIGNS[kind] * amount for kind, amount in given[name].items())
            if own:
                expected = max(sum(own) + change, 0)
                assert float(row["total"]) == pytest.approx(expected, abs=1e-3), (row, given[name])


@pytest.mark.parametrize("has_roster", [True, False])
def test_an_excuse_covers_the_chapters_that_were_not_handed_in(course, has_roster):
    roster = quick.sheet(course.parent / "list.csv", [["id"], ["ann"], ["bo"]])
    points = {("ann", week): 55 for week in THREE} | {("bo", THREE[0]): 11}
    hand_in(course, points, *["--roster", roster] * has_roster)
    adjust(course, {"bo": ("excused", None)})
    assert totals(course)["bo"]["status"] == "excused"
    (course / "term.toml").write_text(f'[a]\nweight = 1\nof = ["{ALL}"]', encoding="utf-8")
    assert [row["term_total"] for row in quick.term_rows(course)] == ["50", ""]


def test_an_adjustment_is_shown_whole_and_the_student_sees_each_share(course):
    hand_in(course, {("ann", THREE[0]): 50, ("ann", THREE[1]): 1, ("bo", THREE[2]): 9})
    whole = "Late penalty: −30 for the whole assignment."
    said = adjust(course, {"ann": ("late penalty", 30)})
    assert f"adjusted in {ALL}:\n  ann: {whole} Agreed.\nMarks taken in" in said
    for week in THREE:
        changes = quick.rows(course / "results" / week / "history.csv")
        assert [row["now"] for row in changes] == [f"{whole} Agreed."]

    run("export", course, ALL, "--feedback")
    with zipfile.ZipFile(course / "results/01-02-03/feedback.zip") as pages:
        (page,) = (pages.read(name).decode() for name in pages.namelist() if "ann" in name)
    assert page.count(whole) == 2 and "share: −29." in page and "share: −1." in page
    assert "not handed in" in page and "not a mark of zero" not in page


def test_a_penalty_is_not_taken_in_for_only_some_of_its_chapters(course):
    hand_in(course, {("ann", THREE[0]): 50, ("ann", THREE[1]): 50, ("bo", THREE[2]): 9})
    sheet = typed_copy(course, {"ann": ("late penalty", 30)})
    hand_in(course, {("ann", THREE[2]): 50})
    assert "Not taken in: 1\n" in run("mark", course, ALL, sheet, status=1)
    assert totals(course)["ann"]["total"] == "150"
    run("mark", course, ALL, sheet, "--overwrite")
    assert totals(course)["ann"]["total"] == "120"


@pytest.mark.parametrize("has_more", [False, True])
def test_a_sheet_that_an_earlier_release_took_in_changes_nothing(course, has_more):
    hand_in(course, {("ann", THREE[0]): 50, ("ann", THREE[1]): 1, ("bo", THREE[2]): 9})
    sheet = typed_copy(course, {"ann": ("late penalty", 30)})
    store_as_before(course, "ann", THREE[0], 29, "Agreed.")
    store_as_before(course, "ann", THREE[1], 1, "Agreed.")
    if has_more:
        hand_in(course, {("ann", THREE[2]): 50})
    run("export", course)
    said = run("mark", course, ALL, sheet)
    assert "ann" not in said and "out of date" not in said
    assert totals(course)["ann"]["total"] == ("71" if has_more else "21")


def test_one_chapters_sheet_follows_a_change_to_another_chapter_in_formgrader(course):
    hand_in(course, {("ann", THREE[0]): 50, ("ann", THREE[1]): 1, ("bo", THREE[2]): 9})
    adjust(course, {"ann": ("late penalty", 30)})
    with Gradebook(ClassFolder(course), THREE[1]) as book:
        book.enter({("ann", "q02"): 80}, {}, [])
    own = quick.sheet(course.parent / "own.csv", [["id"], ["ann"]])
    run("export", course, THREE[0], "--sheet", own, "--out", out := course.parent / "out.csv")
    assert quick.rows(out)[0][THREE[0]] == totals(course)["ann"][THREE[0]] == "35"
