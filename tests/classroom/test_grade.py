"""Grading a class, from the download to the gradebook, the sheets and the pages."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from functools import partial
from html.parser import HTMLParser
from pathlib import Path

import mock_course as mock
import nbformat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nbconvert.filters import markdown2html
from nbgrader import utils
from nbgrader.plugins import CsvExportPlugin

from autograder import engine
from autograder.classroom.publishing import markup
from autograder.classroom.records.autograded import autograded_text
from autograder.classroom.term import sheet as term
from autograder.cli import main
from autograder.notebooks import masters
from fa_teach.validation.errors import InputError

SCRIPT = (
    "<script>alert(1)</script> <img src=x onerror=alert(1)> [a](javascript:alert(1)) "
    r"![b](http://example.org/b) $\text{<script>a</script>} \href{javascript:x}{y}$ $a<b$"
)
SPY = (
    "def double(x):\n    print('saw', x)\n    if x == 2:\n        return 4\n    raise ValueError(x)"
)
WARNS = "import warnings\ndef double(x):\n    warnings.warn('old')\n    return x + x"


def damaged(student_id, change):
    notebook = json.loads(mock.data(student_id, essay="Because."))
    return json.dumps(notebook | {"cells": change(notebook["cells"])}).encode()


FILES = {
    "ann.ipynb": mock.data("s1", essay="Because $h^2 < 1$."),
    "bob.ipynb": mock.data("s2", mock.WRONG),
    "blank.ipynb": mock.data("", {}),
    "typo.ipynb": mock.data("S33 ", sum_answer="total = 5"),
    "cut.ipynb": mock.data("s4")[:300],
    "doubled.ipynb": damaged("s5", lambda cells: cells + cells[3:5]),
    "stripped.ipynb": damaged("s6", lambda cells: [c | {"metadata": {}} for c in cells]),
    "Doe, Jr.ipynb": mock.data("s7", double_answer=WARNS),
    "=1+1.ipynb": mock.data("<b>", double_answer=SPY, sum_answer=f"#{SCRIPT}", essay=SCRIPT),
    "王五.ipynb": mock.data("s9"),
}
ROSTER = "student id,name\ns1,ann\ns2,bob\ns3,typo\ns10,absent\n"


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    place = tmp_path_factory.mktemp("grade")
    root = mock.new_class(place)
    (place / "list.csv").write_text(ROSTER, encoding="utf-8")
    mock.grade(root, mock.download(place / "in", FILES), class_list=place / "list.csv")
    assert {path.name: path.read_bytes() for path in (place / "in").iterdir()} == FILES
    return root


@pytest.fixture
def root(graded, tmp_path):
    return shutil.copytree(graded, tmp_path / "class")


def page(root, name):
    return (root / "results" / mock.CHAPTER / name).read_text(encoding="utf-8")


def live_parts(html):
    """Whatever in the HTML could run or fetch something."""
    found = []

    class Parser(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.extend([tag] if tag in ("script", "img", "iframe", "form", "svg") else [])
            for name, value in attributes:
                if name.startswith("on") or re.match(
                    "src=.*:|href=(?!http:).*:", f"{name}={value}"
                ):
                    found.append(name)

    Parser().feed(html)
    return found


def test_grades_csv(graded):
    cut = "not graded: The notebook is cut short or damaged: it is not valid JSON."
    rows = mock.grades(graded)
    assert list(rows["ann"]) == ["student", "status", "total", "max", "double", "sum", "essay"]
    assert {name: list(row.values())[1:] for name, row in rows.items()} == {
        "ann": ["awaiting hand-marking", "3", "6", "2", "1", ""],
        "bob": ["graded", "0", "6", "0", "0", "0"],
        "blank": ["graded", "0", "6", "0", "0", "0"],
        "typo": ["graded", "2", "6", "2", "0", "0"],
        "cut": [cut, "", "6", "", "", ""],
        "doubled": ["awaiting hand-marking", "3", "6", "2", "1", ""],
        "stripped": ["awaiting hand-marking", "3", "6", "2", "1", ""],
        "Doe, Jr": ["graded", "3", "6", "2", "1", "0"],
        "'=1+1": ["awaiting hand-marking", "", "6", "0", "0", ""],
        "王五": ["graded", "3", "6", "2", "1", "0"],
        "absent": ["not handed in", "", "6", "", "", ""],
    }


def test_repairs_and_mistyped_ids_are_noted(graded):
    files = mock.table(graded / "results" / mock.CHAPTER / "files.csv")
    assert len(files) == len(FILES)
    for name, note in [
        ("doubled", "more than one cell"),
        ("stripped", "recovered"),
        ("blank", "No student id"),
        ("typo", "the roster has s3"),
        ("王五", "Not found on the roster"),
    ]:
        assert note in files[f"{name}.ipynb"]["notes"] and note in page(graded, "index.html")
    assert files["bob.ipynb"]["notes"] == ""


def test_feedback_has_the_answer_and_diagnosis_but_no_secret_or_live_html(graded):
    pages = list((graded / "results" / mock.CHAPTER / "feedback").iterdir())
    assert len(pages) == len(FILES)
    for path in pages:
        html = path.read_text(encoding="utf-8")
        assert [secret for secret in [*mock.SECRETS, "1462"] if secret in html] == []
        assert live_parts(html) == []
    assert live_parts(page(graded, "index.html")) == []
    assert "&lt;" in page(graded, "feedback/1_1.html")
    assert "hidden test" in page(graded, "feedback/bob.html")
    assert "<msup><mi>h</mi><mn>2</mn></msup>" in page(graded, "feedback/ann.html")
    assert "not a mark of zero" in page(graded, "feedback/cut.html")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*SCRIPT.split(), *'$`\n<>{}|"\\', "[a]", "[a]: x:y", "```"])))
def test_no_markdown_comes_alive_in_feedback_or_formgrader(pieces):
    text = "".join(pieces)
    assert live_parts(markup.prose(text)) == []
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_markdown_cell(text)])
    (cell,) = json.loads(autograded_text(notebook, engine.Outcome(""), {}, set()))["cells"]
    assert live_parts(markdown2html(cell["source"])) == []


def test_nbgrader_reads_the_same_marks_from_the_gradebook_notebooks_and_export(root, monkeypatch):
    # nbgrader exports in the system's encoding, which on Windows may not spell every name.
    in_utf8 = partial(open, encoding="utf-8")
    monkeypatch.setattr("nbgrader.plugins.export.open", in_utf8, raising=False)
    with mock.gradebook(root) as book:
        submissions = book.notebook_submissions("exercises", mock.CHAPTER)
        assert len(submissions) == len(FILES) - 1
        for submission in submissions:
            path = root / "autograded" / submission.student.id / mock.CHAPTER / masters.NOTEBOOK
            notebook = nbformat.read(path, as_version=4)
            nbformat.validate(notebook)
            cells = masters.cells_by_id(notebook)
            scores = {grade.name: grade.auto_score for grade in submission.grades}
            assert scores == {name: utils.determine_grade(cells[name])[0] for name in scores}
            assert submission.needs_manual_grade == (scores["essay"] is None)
        CsvExportPlugin(to=str(root / "out.csv"), assignment=[mock.CHAPTER]).export(book)
    rows = [line.split(b",") for line in (root / "out.csv").read_bytes().splitlines()]
    assert {len(row) for row in rows} == {11}
    assert {row[3]: row[9] for row in rows}[b"Doe_Jr"] == b"3.0"


def test_only_what_changed_is_graded_and_a_changed_answer_is_marked_again(root, graded):
    mock.mark_by_hand(root, "ann", "essay", 2, "Good.")
    mock.mark_by_hand(root, "doubled", "essay", 1)
    assert mock.grade(root, graded.parent / "in").ran == 0
    assert mock.grades(root)["ann"]["total"] == "5" and "Good." in page(root, "feedback/ann.html")

    later = {
        "ann.ipynb": mock.data("s1", essay="Rewritten."),
        "doubled.ipynb": mock.data("s5", mock.WRONG, essay="Because."),
        "cut.ipynb": mock.data("s4"),
    }
    assert mock.grade(root, mock.download(root.parent / "later", later)).ran == 3
    totals = {name: (row["status"], row["total"]) for name, row in mock.grades(root).items()}
    assert totals["ann"] == ("awaiting hand-marking", "3")
    assert (totals["doubled"], totals["cut"]) == (("graded", "1"), ("graded", "3"))
    assert totals["typo"] == ("graded", "2")
    assert "cut short" not in page(root, "feedback/cut.html")
    with mock.gradebook(root) as book:
        assert book.find_grade("essay", "exercises", mock.CHAPTER, "ann").manual_score == 2


def test_a_manual_mark_does_not_outlive_the_work_it_was_given_for(root):
    """The answer cells stay the same, but a scratch cell or the id gives them another meaning."""

    def hand_in(student_id, n):
        sources = {"student_id": f"student_id = {student_id!r}\nn = {n}", "essay": "Because."}
        notebook = mock.submission(sum_answer="total = n", **sources)
        mock.grade(root, mock.save(notebook, root.parent / "in" / "bob.ipynb"))
        return [mock.grades(root)["bob"][name] for name in ("double", "sum", "essay")]

    assert hand_in("", 5) == ["2", "0", ""]
    assert "Typed no id" in page(root, "index.html")
    for name in ("double", "sum", "essay"):
        mock.mark_by_hand(root, "bob", name, 0.5)
    assert hand_in("s2", 6) == ["0.5", "", ""]
    assert "Typed no id" not in page(root, "index.html")


def test_editing_the_master_regrades_and_keeps_manual_marks_and_comments(root):
    mock.mark_by_hand(root, "ann", "essay", 2.5, "Good.")
    mock.mark_by_hand(root, "typo", "double", 1)
    master = mock.master()
    test = masters.cells_by_id(master)["sum"]
    test.source = test.source.replace("total == 6", "total in (5, 6)")
    master.cells += [mock.cell("zero", "assert double(0) == 0", points=4)]
    master.cells += mock.question("new", "4. New", "n = ...", "n = 1", "", "", "assert n == 1", 1)
    mock.save(master, root / "source" / mock.CHAPTER / masters.NOTEBOOK)
    with pytest.raises(InputError, match="has changed"):
        term.export_plain(root)
    assert mock.grade(root).ran == len(FILES) - 1
    rows = mock.grades(root)
    assert list(rows["ann"].values())[1:] == ["graded", "9.5", "11", "2", "1", "2.5", "4", "0"]
    assert (rows["typo"]["double"], rows["typo"]["sum"]) == ("1", "1")
    assert "Good." in page(root, "feedback/ann.html")
    assert "Has 0 for “4. New”, whose answer cell is not in" in page(root, "index.html")

    master.cells = [cell for cell in master.cells if cell.id != "essay"]
    mock.save(master, root / "source" / mock.CHAPTER / masters.NOTEBOOK)
    (remark,) = mock.grade(root).remarks
    (backup,) = root.glob("gradebook-*.db")
    assert backup.name in remark and b"Good." in backup.read_bytes()
    with mock.gradebook(root) as book:
        submission = book.find_submission(mock.CHAPTER, "ann")
        assert (submission.score, submission.max_score) == (7, 8)


def test_a_comment_is_labelled_once_its_answer_is_replaced_and_none_is_dropped(root):
    mock.mark_by_hand(root, "ann", "essay", 2, "Too short.")
    with mock.gradebook(root) as book:
        book.find_comment("student_id", "exercises", mock.CHAPTER, "ann").manual_comment = "Whose?"
        book.db.commit()
    later = mock.download(root.parent / "later", {"ann.ipynb": mock.data("s1", essay="Longer.")})
    for force in (False, True):
        mock.grade(root, later, force=force)
        html = page(root, "feedback/ann.html")
        assert re.search("Comment on an earlier answer(<[^>]*>)+Too short", html)
        assert re.search("Comment(<[^>]*>)+Whose", html)
    mock.mark_by_hand(root, "ann", "essay", 3, "Better.")
    mock.grade(root)
    assert "earlier answer" not in page(root, "feedback/ann.html")


def test_a_sheet_that_excel_has_locked_stops_nothing(root, monkeypatch):
    replace, out = Path.replace, root / "results" / mock.CHAPTER

    def as_on_windows(path, target):
        if Path(target).name == "grades.csv":
            raise PermissionError(13, "Access is denied")
        return replace(path, target)

    mock.mark_by_hand(root, "ann", "essay", 2)
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        (remark,) = mock.grade(root).remarks
    assert "grades-new.csv" in remark and mock.table(out / "grades-new.csv")["ann"]["total"] == "5"
    assert not mock.grade(root).remarks and not (out / "grades-new.csv").exists()


def test_a_misnamed_submission_can_be_forgotten(root):
    assert mock.grade(root, forget=["Doe, Jr", "cut"]).ran == 0
    assert not {"Doe, Jr", "cut"} & mock.grades(root).keys()
    with mock.gradebook(root) as book:
        assert len(book.notebook_submissions("exercises", mock.CHAPTER)) == len(FILES) - 2
    assert len(list(root.glob("received/*/*"))) == len(FILES) - 1


def test_the_marker_sees_each_students_own_table_and_data_files_reach_the_answers(tmp_path):
    root, master = mock.new_class(tmp_path), mock.master()
    master.cells.insert(2, mock.cell("table", "student_id * 3  # and six.txt"))
    mock.save(master, root / "source" / mock.CHAPTER / masters.NOTEBOOK)
    mock.download(root / "source" / mock.CHAPTER, {"six.txt": b"6"})
    answer = mock.data("ab", sum_answer="total = int(open('six.txt').read())")
    mock.grade(root, mock.download(tmp_path / "in", {"ann.ipynb": answer}))
    assert mock.grades(root)["ann"]["sum"] == "1"
    assert b"ababab" in (root / "autograded/ann" / mock.CHAPTER / masters.NOTEBOOK).read_bytes()


def test_a_fault_of_the_grader_is_no_zero_reaches_no_student_and_is_tried_again(root, monkeypatch):
    def fail(grader, master, submissions, files, count):
        return (engine.Outcome(key, fault="SECRET_TEST broke") for key, _ in submissions)

    with monkeypatch.context() as patch:
        patch.setattr("autograder.classroom.grading.prove", lambda *_: None)
        patch.setattr(engine.Grader, "run", fail)
        mock.grade(root, mock.download(root.parent / "in", {"bob.ipynb": mock.data("s2")}))
    bob = mock.grades(root)["bob"]
    assert (bob["status"], bob["total"]) == ("not graded: SECRET_TEST broke", "")
    assert "SECRET" not in page(root, "feedback/bob.html")
    assert mock.grade(root).ran == 1 and mock.grades(root)["bob"]["total"] == "3"


KILLED = """
import os, signal, sys
from autograder.classroom.records import gradebook
from autograder.classroom import recording
from autograder.cli import main
save, calls = gradebook.Gradebook._save, iter(range(int(sys.argv[1]), -1, -1))
def dying(book, work):
    save(book, work)
    if not next(calls):
        os.kill(os.getpid(), signal.SIGKILL)
gradebook.Gradebook._save, recording.COMMIT_SECONDS = dying, 0
main(sys.argv[2:])
"""


@pytest.mark.skipif(bool(engine.confinement_problem()), reason="needs confinement")
@pytest.mark.slow
def test_a_killed_run_loses_nothing_and_the_next_finishes(graded, tmp_path):
    """Killed inside a transaction: while collecting, then while recording the fourth student."""
    root, source = mock.new_class(tmp_path), graded.parent / "in"
    command = ["grade", root, "90", source, "--roster", graded.parent / "list.csv"]
    for saves in (3, len(FILES) + 3):
        killed = subprocess.run([sys.executable, "-c", KILLED, str(saves), *command])
        assert killed.returncode == -signal.SIGKILL
    plain = mock.table(term.export_plain(root).path)
    assert sum("grade again" in row[mock.CHAPTER] for row in plain.values()) == 6
    assert mock.grade(root, source).ran == 6
    assert mock.grades(root) == mock.grades(graded)


def test_without_confinement_nothing_runs_until_the_flag_is_given(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(engine, "confinement_problem", lambda: "This is not Linux.")
    monkeypatch.delattr(os, "fork", raising=False)
    root = mock.new_class(tmp_path)
    source = mock.download(tmp_path / "in.zip", {"ann.ipynb": FILES["ann.ipynb"]})
    assert main(["grade", str(root), "90", str(source)]) == 2
    assert "--unconfined" in capsys.readouterr().err and not (root / "results").exists()
    assert main(["grade", str(root), "90", str(source), "--unconfined"]) == 0
    assert mock.grades(root)["ann"]["total"] == "3"


def test_the_plain_sheet_says_why_a_mark_is_missing(root):
    rows = mock.table(term.export_plain(root).path)
    assert list(rows["typo"].values()) == ["typo", "s3", "2", "2", "6"]
    assert list(rows["ann"].values()) == ["ann", "s1", "awaiting hand-marking", "", "6"]
    assert [rows[name]["total"] for name in ("bob", "cut", "absent")] == ["0", "", ""]
    assert mock.table(term.export_plain(root, partial=True).path)["ann"]["total"] == "3"
    mock.mark_by_hand(root, "ann", "essay", 3)
    assert mock.table(term.export_plain(root).path)["ann"]["total"] == "6"
    assert mock.grades(root)["ann"]["essay"] == "3"
