"""Export fills only the cells whose student and scale are certain, and changes nothing else."""

import csv
import io
import random
import shutil
from fractions import Fraction

import mock_course as mock
import pytest

from autograder.classroom.exporting import export, sheets
from autograder.classroom.exporting.export import Listed
from autograder.classroom.folder import ClassFolder
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.records.work import Adjustment, AdjustmentKind, File, Work
from autograder.classroom.results.assignment import Assignment
from autograder.classroom.results.student_result import ChapterResults, Pending, StudentResult
from autograder.classroom.students.holds import Cause, Hold
from autograder.classroom.students.register import Register
from autograder.classroom.students.rosters import Roster
from autograder.classroom.term import sheet as term
from autograder.notebooks import masters
from fa_teach.validation.errors import InputError

ODD_CELLS = [
    "",
    "- check Q2",
    "=1+1",
    "  two spaces",
    'a "b", c',
    "line\nbreak",
    "007",
    "很好",
    "1.50",
]
NAMES = ["Quill", "Marsh", "Reed", "Fenn", "O'Hara", "Müller", "林", "何", "Iderry", "Tolsby"]


def fill(root, text, encoding="utf-8", **options):
    (root / "sheet.csv").write_bytes(text.encode(encoding))
    path, remarks, _ = export.fill_in(root, "90", root / "sheet.csv", **options)
    return path.read_bytes().decode("utf-8-sig"), remarks


def fill_from(results, path, partial, overwrite):
    """As `fill`, but from made-up results, with no class folder."""
    sheet, chapter = sheets.MarkSheet(path), results.chapter
    roster = Roster(path.name, (chapter,), list(sheet.people.values()))
    register = Register([roster], {chapter: [row.work for row in results.rows]})
    for row in results.rows:
        row.students = (register.sender(chapter, row.work),)
    assignment = Assignment([results])
    filling = export._Filling(sheet, assignment, sheet.target(assignment, None), partial, overwrite)
    filling.fill(register, roster)
    return sheet.content(path).decode("utf-8-sig"), filling.remarks()


def under(heading, remarks):
    return next((remark for remark in remarks if remark.startswith(f"{heading}:")), "")


def text_of(rows, separator=","):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(rows)
    return file.getvalue()


def layout(platform, title, maximum, rng):
    """The rows above the students, and a function that gives a student's row."""

    def odd():
        return rng.choice(ODD_CELLS)

    if platform == "canvas":
        top = ["LastName", "FirstName", "ID", "SIS User ID", "Section", "Notes", f"{title} (9)"]
        above = [top, [""] * 6 + ["Manual Posting"], ["    Points Possible", *[""] * 5, maximum]]
        return above, lambda n, name, old: [name, "A.", str(n), f"s{n}", "A", odd(), old]
    if platform == "moodle":
        top = [
            "ID",
            "Vollständiger Name",
            "Status",
            "",
            "Bewertung",
            "Bestwertung",
            "Änderbar",
            "K",
        ]
        return [top], lambda n, name, old: [
            *(f"Teilnehmer/in{n}", f"A. {name}", "Abgegeben", "", old, maximum, "Ja", odd())
        ]
    top = ["Last Name", "First Name", "Username", "Availability", "Notes"]
    top += [f"{title} [Total Pts: {maximum} Score] |43"]
    return [top], lambda n, name, old: [name, "A.", str(n), "Yes", odd(), old]


@pytest.mark.parametrize("platform", ["canvas", "moodle", "blackboard"])
@pytest.mark.parametrize("chapter", masters.chapters())
def test_only_sure_cells_change_and_everybody_else_is_listed(tmp_path, chapter, platform):
    rng, questions = (
        random.Random(chapter + platform),
        masters.questions(masters.read_master(chapter)),
    )
    results = ChapterResults(chapter, "A title", questions, [], [])
    out_of, decimal = rng.choice([10, 17, 100, 1000]), rng.choice(".,")
    maximum = f"{out_of:.{rng.choice([1, 2, 3, 5] if platform == 'moodle' else [2])}f}"
    title = rng.choice([chapter, "Chapter " + chapter.lstrip("0").replace("_", " ").title()])
    above, line = layout(platform, title, maximum.replace(".", decimal), rng)
    overwrite, partial = rng.random() < 0.3, rng.random() < 0.3
    given, expected, named = [*above], [*above], []
    for n, name in enumerate(NAMES, 11):
        state = rng.choice(["graded"] * 4 + ["held", "awaiting", "absent"]) if n > 11 else "graded"
        marks = {question.name: rng.randint(0, int(question.points)) for question in questions}
        marks[questions[0].name] = 1
        work = Work(f"w{n}", f"A. {name}", f"{platform}:{n}", [File("e.ipynb", counted=True)])
        work.sender = str(n) if platform == "blackboard" else work.name
        row = StudentResult(work, marks=marks)
        row.holds = [Hold(Cause.COPIED, "", "")] * (state == "held")
        row.pending = {"essay": Pending.WRITTEN} if state == "awaiting" else {}
        results.rows.extend([row] * (state != "absent"))
        share = Fraction(sum(marks.values()) * out_of, int(results.maximum))
        mark = f"{round(float(share), 2):g}".replace(".", decimal)
        old = rng.choice(["", "", "Needs Grading", "EX", f"0{decimal}01", "B+", mark])
        old = "" if platform == "moodle" and old in ("EX", "B+") else old
        due = state == "graded" or (state == "awaiting" and partial)
        free = old in ("", "Needs Grading", mark) or (overwrite and old != "EX")
        given.append(line(n, name, old))
        expected.append([*given[-1]])
        if due and free:
            expected[-1][4 if platform == "moodle" else -1] = mark
        named += [name] * (not due or old not in ("", "Needs Grading", mark))
    separator, encoding = rng.choice([(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
    (path := tmp_path / "sheet.csv").write_bytes(text_of(given, separator).encode(encoding))
    text, remarks = fill_from(results, path, partial, overwrite)
    written = csv.reader(io.StringIO(text, newline=""), delimiter=separator.replace("\t", ","))
    assert list(written) == expected
    assert [name for name in NAMES if f"A. {name}" in "".join(remarks)] == named


@pytest.fixture
def moodle(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "class")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """Ann has 3 of 6 points, and each Wang Wei has what their number says."""
    root = mock.new_class(tmp_path_factory.mktemp("moodle"))
    files = {
        "Ann Quill_50_assignsubmission_file/e.ipynb": mock.data("a"),
        "Wang Wei_3_assignsubmission_file/e.ipynb": mock.data("b"),
        "Wang Wei_2_assignsubmission_file/e.ipynb": mock.data("c", sum_answer="total = 1"),
    }
    mock.grade(root, mock.download(root.parent / "in.zip", files))
    return root


WORKSHEET = """\
Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,Feedback comments\r
Participant 50,Ann Quill,Draft (not submitted),{},100.000,Yes,- check Q2\r
Participant 2,Wang Wei,Submitted for grading - 2 days late,{},100.000,Yes,\r
Participant 7,Wang Wei,No submission,,100.000,Yes,\r
Participant 3,Wang Wei,Submitted for grading,{},100.000,Yes,\r
"""


def test_a_moodle_worksheet_keeps_a_penalty_and_tells_of_drafts_and_absentees(moodle):
    text, remarks = fill(moodle, WORKSHEET.format("", "", "45.000"))
    assert text == WORKSHEET.format("50", "33.33", "45.000")
    assert "45.000 there, 50 here" in under(Listed.DIFFERENT, remarks)
    assert "Ann Quill" in under(Listed.DRAFT, remarks)
    assert all(
        under(kind, remarks).count("Wang Wei") == 1 for kind in (Listed.MISSING, Listed.LATE)
    )
    again, remarks = fill(moodle, text, overwrite=True)
    assert again == WORKSHEET.format("50", "33.33", "50") and under(Listed.REPLACED, remarks)
    with pytest.raises(InputError, match="Is it the right one"):
        fill(moodle, WORKSHEET.format("", "", "").replace("Participant ", "Participant 9"))
    with pytest.raises(InputError, match="--column"):  # marked on a scale of words
        fill(moodle, WORKSHEET.format("", "", "").replace("100.000", "Fail Pass"))


def test_moodle_gets_no_mark_above_its_maximum_since_it_would_skip_the_student(moodle):
    with Gradebook(ClassFolder(moodle), mock.CHAPTER) as book:
        ann = book.works()["Ann Quill"]
        ann.adjustments = [Adjustment(AdjustmentKind.BONUS, 4)]
        book.save([ann])
    text, remarks = fill(moodle, WORKSHEET.format("", "", ""))
    assert text == WORKSHEET.format("100", "33.33", "50")
    assert "116.67" in under(Listed.CAPPED, remarks)


def test_a_groups_mark_goes_to_its_members_and_not_to_whoever_has_its_number(root):
    files = {"Red team_7_assignsubmission_file/e.ipynb": mock.data("a")}
    mock.grade(root, mock.download(root.parent / "in.zip", files))
    sheet = "Identifier,Full name,Status,Group,Grade,Maximum Grade,Can be changed\r\n" + "".join(
        f"Participant {n},{name},Submitted,{group} team,{{}},6.00,Yes\r\n"
        for n, name, group in [(5, "Ann", "Red"), (6, "Bo", "Red"), (7, "Cy", "Blue")]
    )
    text, remarks = fill(root, sheet.format("", "", ""))
    assert text == sheet.format(3, 3, "") and "Cy" in under(Listed.MISSING, remarks)


CANVAS = "Student,ID,Section,Quiz 90 (7),{} (8)\nPoints Possible,,,5.00,{}\nAnn Quill,1,A,4.00,\n"
BLACKBOARD = "Last Name,First Name,Username,Availability,90_mock {} |4\nQuill,Ann,aq,Yes,\n"


@pytest.mark.parametrize(
    ("sheet", "column", "last_cells"),
    [
        (CANVAS.format("90_mock", '"1,000.00"'), None, ["90_mock (8)", "1,000.00", "500"]),
        (CANVAS.format("Homework", "12"), "homework", ["Homework (8)", "12", "6"]),
        (CANVAS.format("Homework", "12"), "New", ["New", "6", "3"]),
        ("name,id\nAnn Quill,7\n", None, ["90_mock", "3"]),
        (
            "Our class\n\nname,id,90_mock (6)\nAnn Quill,7\n",
            None,
            ["Our class", "90_mock (6)", "3"],
        ),
    ],
)
def test_the_column_is_found_or_added(moodle, sheet, column, last_cells):
    rows = csv.reader(fill(moodle, sheet, column=column)[0].splitlines())
    assert [row[-1] for row in rows if row] == last_cells


@pytest.mark.parametrize(
    ("sheet", "says"),
    [
        (CANVAS.format("Homework", "12"), r"--column.*Quiz 90 \(7\); Homework \(8\)"),
        (CANVAS.format("90_mock", "twelve"), "no number"),
        (CANVAS.format("90_mock", "0.00"), "no number"),
        (CANVAS.format("90_mock", ""), "Cannot tell"),
        (CANVAS.format("90_mock", "1.000").replace(".00,", ","), "two ways"),
        (BLACKBOARD.format("[Total Pts: 50 Percentage]"), "Cannot tell"),
        (BLACKBOARD.format("[Total Pts: up to 30 Score]"), "Cannot tell"),
        (BLACKBOARD.replace("90_mock", "Quiz").format("[Total Pts: 5 Score]"), "--column"),
        ("name,90_mock /100\nAnn Quill,\n", "Cannot tell"),
    ],
)
def test_a_column_whose_scale_is_in_doubt_is_refused(moodle, sheet, says):
    with pytest.raises(InputError, match=says):
        fill(moodle, sheet)


def test_the_plain_sheet_lists_those_who_handed_in_nothing(root):
    (root.parent / "list.csv").write_text("name,id\nAnn,a\nBo,b\n", encoding="utf-8")
    source = mock.download(root.parent / "in", {"Ann.ipynb": mock.data("a")})
    mock.grade(root, source, class_list=root.parent / "list.csv")
    assert term.export_plain(root).remarks == [f"{Listed.MISSING} for {mock.CHAPTER}:\n  Bo (b)"]
