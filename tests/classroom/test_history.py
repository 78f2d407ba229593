"""A mark has a history, and an older sheet never undoes a newer decision."""

import random
import shutil

import mock_course as mock
import pytest
import quick_course as quick
from quick_course import WEEKS, run

from autograder.classroom.hand_marking.marking import mark

WEEK, TESTED, ESSAY = WEEKS[0], "1. Tested", "2. Explain"
NAMES = ["ann", "bo", "cy"]


@pytest.fixture
def root(course):
    files = {f"{name}.ipynb": quick.notebook(WEEK, name, 50, "Because.") for name in NAMES}
    run("grade", course, WEEK, mock.download(course.parent / "in.zip", files))
    return course


def out(root, name):
    return root / "results" / WEEK / name


def copy(root, name, tab, typed, of=None):
    return quick.type_in(of or out(root, "marking.xlsx"), root.parent / name, tab, typed)


def marks(root, question="essay01"):
    return [row[question] for row in quick.rows(out(root, "grades.csv"))]


def page(root, name):
    return out(root, f"feedback/{name}.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("together", [False, True])
def test_two_appeals_in_copies_of_the_old_sheet_both_stand(root, together):
    first = copy(root, "first.xlsx", "Marks", dict.fromkeys(NAMES, {"Mark": 5}))
    run("mark", root, WEEK, first)
    appeals = [
        copy(root, f"{name}.xlsx", "Marks", {name: {"Mark": points}}, of=first)
        for name, points in [("ann", 7), ("bo", 8)]
    ]
    batches = [appeals] if together else [[appeal] for appeal in appeals]
    said = "".join(run("mark", root, WEEK, *sheets, "--overwrite") for sheets in batches)
    assert marks(root) == ["7", "8", "5"]
    assert "ann, 2. Explain: 5 is now 7" in said and "bo, 2. Explain: 5 is now 8" in said
    assert run("mark", root, WEEK, first, "--overwrite").count(": 5 in ") == 2
    assert marks(root) == ["7", "8", "5"]


def test_an_automatic_mark_is_changed_from_the_current_sheet_with_a_reason(root):
    bare = copy(root, "1.xlsx", "Change a mark", {("ann", TESTED): {"Mark": 80}})
    assert "give a Reason" in run("mark", root, WEEK, bare, status=1)
    typed = {("ann", TESTED): {"Mark": 80, "Reason": "The question was unclear."}}
    assert "50 is now 80" in run("mark", root, WEEK, copy(root, "2.xlsx", "Change a mark", typed))
    run("grade", root, WEEK, "--force")
    assert marks(root, "q01") == ["80", "50", "50"]
    assert "from 50 to 80" in page(root, "ann") and "was unclear" in page(root, "ann")
    (change,) = quick.rows(out(root, "history.csv"))
    assert list(change.values())[2:] == [
        "q01",
        "mark",
        "50",
        "80",
        typed["ann", TESTED]["Reason"],
        "2.xlsx",
    ]


def test_a_change_in_formgrader_is_newer_than_every_sheet_before_it(root, monkeypatch):
    monkeypatch.setattr(mock, "CHAPTER", WEEK)
    run("mark", root, WEEK, copy(root, "1.xlsx", "Marks", {"ann": {"Mark": 5}}))
    typed = {("ann", ESSAY): {"Mark": 6, "Reason": "Appeal."}}
    older = copy(root, "2.xlsx", "Change a mark", typed)
    mock.mark_by_hand(root, "ann", "essay01", 9)
    for flags in ([], ["--overwrite"]):
        mark(root, WEEK, [older], overwrite=bool(flags))
        assert marks(root)[0] == "9"


def test_a_resubmission_lists_the_marks_that_it_replaces(root):
    files = {"ann.ipynb": quick.notebook(WEEK, "ann", 40, "Because.")}
    said = run("grade", root, WEEK, mock.download(root.parent / "late.zip", files))
    assert "ann: 50 is now 40, after another notebook" in said
    assert [row["was"] for row in quick.rows(out(root, "history.csv"))] == ["50"]


def test_a_reworded_comment_replaces_the_first_and_leaves_a_colleagues(root):
    def comments(sheet, text, of=None):
        return copy(root, sheet, "Marks", {"ann": {"Mark": 5, "Comment": text}}, of=of)

    li, sam = comments("li.xlsx", "Good. But wrong."), comments("sam.xlsx", "Say why.")
    old = shutil.copy(li, root.parent / "old.xlsx")
    run("mark", root, WEEK, li, sam)
    said = run("mark", root, WEEK, comments("li.xlsx", "Good.", of=li), sam)
    assert "the comment was “Good. But wrong." in said
    run("mark", root, WEEK, old, "--overwrite")
    assert ">Good.\n\nSay why.<" in page(root, "ann") and "wrong." not in page(root, "ann")


@pytest.mark.parametrize("text", ["0.6*0.6 + 0.3*0.3", "$5 and not $10", "a_1 + b_1\n# no `title`"])
def test_a_comment_reaches_the_student_as_it_was_typed(root, text):
    run("mark", root, WEEK, copy(root, "1.xlsx", "Marks", {"ann": {"Mark": 5, "Comment": text}}))
    assert f">{text}<" in page(root, "ann")


def test_a_decision_that_was_undone_does_not_return_with_its_sheet(root):
    sheet = copy(root, "1.xlsx", "Students", {"ann": {"Decision": "ignore"}})
    run("mark", root, WEEK, sheet)
    run("settle", root, WEEK, "ann", "undo")
    run("mark", root, WEEK, sheet, "--overwrite", status=1)
    assert marks(root, "q01") == ["50"] * 3


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 6))]
)
def test_whatever_old_sheets_come_back_the_newest_decision_stands(root, seed):
    rng, first = random.Random(seed), dict.fromkeys(NAMES, {"Mark": 5, "Comment": "First."})
    sheets = [copy(root, "first.xlsx", "Marks", first)]
    run("mark", root, WEEK, sheets[0])
    truth = {(name, q): value for name in NAMES for q, value in [(TESTED, 50), (ESSAY, 5)]}
    comments, penalties = dict.fromkeys(NAMES, "First."), dict.fromkeys(NAMES, 0)
    for step in range(8):
        name, question = rng.choice(NAMES), rng.choice([TESTED, ESSAY, None])
        if question:
            was = truth[name, question]
            truth[name, question] = now = rng.choice([n for n in (3, 4, 5) if n != was])
            typed = {"Mark": now, "Reason": "Appeal."}
            if question == ESSAY:
                typed["Comment"] = comments[name] = rng.choice(["First.", "Second.", "Third."])
            sheets.append(copy(root, f"{step}.xlsx", "Change a mark", {(name, question): typed}))
            assert f"{was} is now {now}" in run("mark", root, WEEK, sheets[-1])
        else:
            penalties[name] = rng.choice([1, 2])
            typed = {name: {"Adjustment": "late penalty", "Points": penalties[name]}}
            sheets.append(copy(root, f"{step}.xlsx", "Students", typed))
            run("mark", root, WEEK, sheets[-1])
        mark(root, WEEK, rng.sample(sheets, 2), overwrite=rng.random() < 0.7)
        totals = [truth[name, TESTED] + truth[name, ESSAY] - penalties[name] for name in NAMES]
        assert marks(root, "total") == list(map(str, totals))
        assert all(f">{comments[name]}<" in page(root, name) for name in NAMES)


def test_an_excuse_replaces_in_canvas_the_mark_that_was_exported(root):
    def exported(*cells):
        rows = [["Student", "ID", "Section", f"{WEEK} (9)"], ["Points Possible", "", "", 110]]
        rows += [
            [name, n, "A", cell] for n, (name, cell) in enumerate(zip(NAMES, cells, strict=True), 1)
        ]
        run("export", root, WEEK, "--sheet", quick.sheet(root.parent / "c.csv", rows), "--partial")
        return [row[f"{WEEK} (9)"] for row in quick.rows(out(root, "c-filled.csv"))[1:]]

    assert exported("", "", "") == ["50"] * 3
    excuse = {"ann": {"Adjustment": "excused", "Reason": "Ill."}}
    run("mark", root, WEEK, copy(root, "1.xlsx", "Students", excuse))
    assert exported(50, 50, "EX") == ["EX", "50", "EX"]
    assert marks(root, "status")[::2] == ["excused"] * 2
