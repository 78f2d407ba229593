"""A student is one record for the whole term."""

from collections import Counter

import mock_course as mock
import pytest
import quick_course as quick
from changing_class import ChangingClass
from quick_course import WEEKS, run

WORKSHEET = ["Identifier", "Full name", "Email address", "Status", "Grade", "Maximum Grade"]
OTHERS = [("Bo Marsh", "bo@x.org", "2027002", 20), ("Cy Reed", "cy@x.org", "2027003", 30)]


def in_moodle(root, week, students, worksheet=True):
    """Each student is a name, an address, the id typed and the points."""
    numbered = list(enumerate(students, 100 * (week + 1)))
    files = {
        f"{name}_{n}_assignsubmission_file/e.ipynb": quick.notebook(WEEKS[week], typed, points)
        for n, (name, _, typed, points) in numbered
    }
    lines = [[f"Participant {n}", *one[:2], "Submitted", "", "100"] for n, one in numbered]
    roster = ["--roster", quick.sheet(root.parent / "sheet.csv", [WORKSHEET, *lines])]
    download = mock.download(root.parent / "in.zip", files)
    return run("grade", root, WEEKS[week], download, *(roster if worksheet else []))


def in_folder(root, week, students, roster=True):
    """Each student is a name, the roster's id, the id typed and the points, if they hand in."""
    files = {
        f"{name}.ipynb": quick.notebook(WEEKS[week], typed, points)
        for name, _, typed, points in students
        if points
    }
    lines = [["name", "student id"], *(one[:2] for one in students)]
    options = ["--roster", quick.sheet(root.parent / "list.csv", lines)] if roster else []
    return run("grade", root, WEEKS[week], mock.download(root.parent / "in.zip", files), *options)


def listed(*students):
    return [*students, *((name, typed, typed, points) for name, _, typed, points in OTHERS)]


def term(root):
    """Without the two students to whom nothing happens."""
    rows = [list(row.values())[:-2] for row in quick.term_rows(root)]
    return [row for row in rows if row[0] not in ("Bo Marsh", "Cy Reed")]


def test_a_student_who_leaves_and_a_namesake_who_joins_are_two_and_both_are_named(course):
    in_moodle(course, 0, [("Wei Wang", "ww@x.org", "2027001", 11), *OTHERS])
    said = in_moodle(course, 1, [("Wei Wang", "ww2@x.org", "2027009", 12), *OTHERS])
    assert "kept with their marks:\n  Wei Wang (ww@x.org)" in said
    assert "New in sheet.csv:\n  Wei Wang (ww2@x.org)" in said
    assert term(course) == [
        ["Wei Wang", "ww2@x.org", "not handed in", "12"],
        ["Wei Wang", "ww@x.org", "11", "not handed in"],
    ]


@pytest.mark.parametrize("worksheets", [(True, True), (True, False), (False, False)])
def test_a_new_name_and_address_under_the_same_typed_id_are_one_student(course, worksheets):
    in_moodle(course, 0, [("Ann Lee", "alee@x.org", "2027001", 11), *OTHERS], worksheets[0])
    in_moodle(course, 1, [("Ann Wu", "awu@x.org", "2027001", 12), *OTHERS], worksheets[1])
    assert [row[2:] for row in term(course)] == [["11", "12"]]


@pytest.mark.parametrize("first", ["TMP7", "2027001"])
@pytest.mark.parametrize("second", ["TMP7", "2027001"])
def test_a_temporary_id_that_is_corrected_stays_one_student(course, first, second):
    in_folder(course, 0, listed(("Ann Lee", "TMP7", first, 11)))
    said = in_folder(course, 1, listed(("Ann Lee", "2027001", second, 12)))
    assert "Ann Lee (TMP7) is now Ann Lee (2027001)" in said
    assert term(course) == [["Ann Lee", "2027001", "11", "12"]]


@pytest.mark.parametrize(("decision", "rows"), [("accept", 2), ("give 2027001", 1)])
def test_a_name_under_another_id_is_held_and_one_decision_lasts_the_term(course, decision, rows):
    in_folder(course, 0, listed(("Ann Lee", "2027001", "2027001", 11)))
    later = listed(("Ann Lee", "2027008", "2027008", 12))
    assert "Is Ann Lee (2027008) the same student as Ann Lee (2027001)?" in in_folder(
        course, 1, later
    )
    run("settle", course, WEEKS[1], "Ann Lee", *decision.split())
    assert "held" not in in_folder(course, 2, later).lower()
    assert len(term(course)) == rows and term(course)[-1][3:] == ["12", "12"]


@pytest.mark.parametrize("ids", [["s1", "s2", "s3", "s4"], ["1", "2", "1", "2"]])
def test_sections_add_up_with_their_ids_and_those_who_handed_in_nothing(course, ids):
    names, points = ["Ann Lee", "Di Fenn", "Eve Hart", "Fay Moss"], [11, 0, 13, 0]
    students = list(zip(names, ids, ids, points, strict=True))
    for week in (0, 1):
        in_folder(course, week, students[:2])
        in_folder(course, week, students[2:])
    shown = [str(one or "not handed in") for one in points]
    assert term(course) == [list(row) for row in zip(names, ids, shown, shown, strict=True)]


def test_an_id_that_another_student_has_used_all_term_is_borrowed(course):
    ann = ("Ann Lee", "alee@x.org", "2027001", 11)
    in_moodle(course, 0, [ann, *OTHERS])
    said = in_moodle(course, 1, [("Bo Marsh", "bo@x.org", "2027001", 21), ann, OTHERS[1]])
    assert said.count("Held: ") == 1 and "Held: Bo Marsh. The notebook has the id of Ann" in said


def test_a_roster_that_comes_late_names_the_earlier_weeks_and_can_be_taken_back(course):
    students = listed(("Ann Lee", "2027001", "2027001", 11))
    in_folder(course, 0, [(typed, id, typed, n) for _, id, typed, n in students], roster=False)
    in_folder(course, 1, students)
    assert term(course) == [["Ann Lee", "2027001", "11", "11"]]
    wrong = quick.sheet(course.parent / "wrong.csv", [["name"], ["Someone Else"]])
    run("grade", course, WEEKS[0], "--roster", wrong)
    assert len(term(course)) == 2
    next(course.glob("rosters/*wrong*")).unlink()
    assert len(term(course)) == 1


def test_a_leaver_and_a_joiner_of_one_name_are_told_apart_by_the_weeks_of_their_rosters(course):
    for week, address, typed in [(0, "ww@x.org", "1001"), (1, "ww2@x.org", "1009")]:
        students = [("Wei Wang", address, typed, 11 + week), *OTHERS]
        in_moodle(course, week, students, worksheet=False)
        lines = [["name", "email"], *(one[:2] for one in students)]
        run("grade", course, WEEKS[week], "--roster", quick.sheet(course.parent / "l.csv", lines))
    assert [row[1:] for row in term(course)] == [
        ["ww2@x.org", "not handed in", "12"],
        ["ww@x.org", "11", "not handed in"],
    ]


@pytest.mark.parametrize("address", ["none", "office@x.org"])
def test_an_address_that_two_sections_share_joins_nobody(course, address):
    in_folder(course, 0, [("Ann Lee", "s1", "s1", 11), ("Di Fenn", "s4", "s4", 14)], roster=False)
    for name, id in [("Ann Lee", "s1"), ("Di Fenn", "s4")]:
        lines = [["id", "name", "email"], [id, name, address]]
        run("grade", course, WEEKS[0], "--roster", quick.sheet(course.parent / "l.csv", lines))
    assert term(course) == [["Ann Lee", "s1", "11"], ["Di Fenn", "s4", "14"]]


def test_work_that_may_be_either_namesakes_is_undecided_for_both(course):
    in_folder(course, 0, listed(("Ann Lee", "2027001", "", 11), ("Ann Lee", "2027008", "", 0)))
    assert [row[2][:5] for row in term(course)] == ["held:"] * 3


def test_groups_that_change_leave_the_earlier_weeks_alone_or_say_so(course):
    def grade(week, groups=None):
        lines = [["name", "group"], *zip(["Ann", "Di"], groups or (), strict=False)]
        roster = ["--roster", quick.sheet(course.parent / "l.csv", lines)] if groups else []
        files = {
            f"{name}.ipynb": quick.notebook(WEEKS[week], name, n)
            for name, n in [("Owls", 9), ("Foxes", 5)]
        }
        return run(
            "grade", course, WEEKS[week], mock.download(course.parent / "in.zip", files), *roster
        )

    for week, groups in enumerate([["Owls", "Foxes"], None, ["Foxes", "Owls"], None]):
        grade(week, groups)
    assert [row[2:] for row in term(course)] == [["9", "9", "5", "5"], ["5", "5", "9", "9"]]
    assert "Ann: Owls is now Foxes" in grade(0, ["Foxes", "Owls"])


SEEDS = [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 60))]


@pytest.mark.parametrize("seed", SEEDS)
def test_over_a_changing_term_no_student_is_split_or_merged(course, seed):
    taught = ChangingClass(seed)
    taught.teach(course)
    verdicts = Counter(verdict for _, verdict in taught.verdicts(quick.term_rows(course)))
    assert verdicts["whole"] > verdicts["held"] and not verdicts["split"] + verdicts["merged"]

    taught.settle_truly(course)
    rows = quick.term_rows(course)
    assert {verdict for _, verdict in taught.verdicts(rows)} == {"whole"}
    if taught.way in ("moodle", "canvas", "folders"):
        assert len(rows) >= len(taught.everybody)
