"""A master is proved before it is used, a refusal changes nothing, and only used files ship."""

import io
import random
import zipfile
from pathlib import Path

import mock_course as mock
import pytest

from autograder import engine
from autograder.classroom.initialise import init
from autograder.classroom.proof import prove
from autograder.classroom.release import release
from autograder.notebooks import masters, supporting
from autograder.text import markers
from fa_teach.validation.errors import InputError


def wrong_solution(cells, question):
    for name in question.answer_cells:
        cells[name].source = markers.shown(cells[name].source)


def solution_outside_its_markers(cells, question):
    for name in question.answer_cells:
        cells[name].source = markers.solved(cells[name].source)
        cells[name].source += "\n### BEGIN SOLUTION\n### END SOLUTION"


def empty_test(cells, question):
    cells[question.name].source = "### BEGIN HIDDEN TESTS\npass\n### END HIDDEN TESTS"


def forgotten_assert(cells, question):
    cells[question.name].source += "\nnp.allclose(1, 2)"


def only_a_blank_fails(cells, question):
    hidden = f"assert {question.name} is not ..."
    cells[question.name].source = f"### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"


def no_points(cells, question):
    cells[question.name].metadata.nbgrader.points = 0
    cells[question.name].metadata.tags = []


def forgotten_end(cells, question):
    cells[question.name].source = cells[question.name].source.replace("### END HIDDEN TESTS", "")


SLIPS = [wrong_solution, empty_test, forgotten_assert, only_a_blank_fails, no_points]


@pytest.fixture(scope="module")
def grader():
    confined = not engine.confinement_problem()
    with engine.Grader(confined=confined, one_author=True) as running:
        yield running


@pytest.mark.parametrize(
    "chapter",
    [
        pytest.param(c, marks=[] if c == "03_loadings" else pytest.mark.slow)
        for c in masters.chapters()
    ],
)
def test_each_chapter_is_accepted_and_a_slip_in_any_question_is_refused_by_name(grader, chapter):
    master, rng = masters.read_master(chapter), random.Random(chapter)
    prove(grader, master)
    automatic = [question for question in masters.questions(master) if not question.by_hand]
    spoilt = rng.sample(automatic, min(len(automatic), len(SLIPS)))
    for slip, question in zip(rng.sample(SLIPS, len(SLIPS)), spoilt, strict=False):
        slip(masters.cells_by_id(master), question)
    with pytest.raises(InputError) as refusal:
        prove(grader, master)
    words = str(refusal.value).replace(",", " ").replace(":", " ").replace(".", " ").split()
    assert {question.name for question in spoilt} <= set(words)


@pytest.mark.parametrize(
    ("test", "says"),
    [
        ("total != 8", "A blank answer earns 5 in the cell seven"),
        ("assert total > 0\ntotal == 7", "Write `assert total == 7`"),
        ("assert total == 8, 'eight'", "fails seven: AssertionError: eight"),
        ("2.5 if total == 7 else 0", "Its solution fails seven"),
    ],
)
def test_the_refusal_says_what_is_wrong(grader, test, says):
    master = mock.master()
    master.cells += mock.question("seven", "4. Seven", "total = ...", "total = 7", "", "", test, 5)
    with pytest.raises(InputError, match=says):
        prove(grader, master)


def test_a_master_of_the_first_release_is_accepted_if_it_is_fair(grader, tmp_path):
    zipfile.ZipFile(Path(__file__).with_name("class-0.1.0.zip")).extractall(tmp_path)
    source = tmp_path / "class" / "source"
    prove(grader, masters.read_master("90_mock", source))
    with pytest.raises(InputError, match="A blank answer earns 1"):  # its test is `assert half`
        prove(grader, masters.read_master("91_other", source))


def test_a_function_that_still_returns_its_placeholder_is_blank_and_not_wrong(grader):
    master = mock.master()
    (outcome,) = grader.run(master, [("", engine.rebuild(master, mock.submission({}))[0])])
    assert {verdict.status for verdict in outcome.verdicts.values()} == {"unanswered"}


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "slip",
    [
        wrong_solution,
        pytest.param(solution_outside_its_markers, marks=pytest.mark.slow),
        pytest.param(forgotten_end, marks=pytest.mark.slow),
    ],
)
def test_a_refusal_changes_nothing(tmp_path, slip):
    root = mock.new_class(tmp_path)
    mock.grade(root, mock.download(tmp_path / "in", {"ann.ipynb": mock.data("a", essay="So.")}))
    mock.mark_by_hand(root, "ann", "essay", 2, "Good.")
    master, path = mock.master(), root / "source" / mock.CHAPTER / masters.NOTEBOOK
    cells = masters.cells_by_id(master)
    slip(cells, masters.questions(master)[1])
    cells["essay"].metadata.nbgrader.grade_id = "renamed"  # which would drop the marks given
    mock.save(master, path)
    before = contents(root)
    with pytest.raises(InputError, match=r"\bsum\b"):
        mock.grade(root, mock.download(tmp_path / "late", {"bob.ipynb": mock.data("b")}))
    with pytest.raises(InputError, match=r"\bsum\b"):
        release(root, ["90"])
    init(root, tmp_path / "masters")
    assert contents(root) == before
    mock.save(mock.master(), path)
    mock.grade(root)
    assert mock.grades(root)["ann"]["total"] == "5"


@pytest.mark.slow
def test_release_proves_a_master_where_nothing_can_be_confined(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "confinement_problem", lambda: "This is not Linux.")
    root, master = mock.new_class(tmp_path), mock.other_master()
    assert release(root).path.exists()
    empty_test(masters.cells_by_id(master), masters.questions(master)[0])
    mock.save(master, root / "source" / "91_other" / masters.NOTEBOOK)
    with pytest.raises(InputError, match="blank answer earns 1 in the cell half"):
        release(root)


def shipped(path):
    with zipfile.ZipFile(path) as outer:
        (wheel,) = (name for name in outer.namelist() if name.endswith(".whl"))
        names = zipfile.ZipFile(io.BytesIO(outer.read(wheel))).namelist()
    return {name.rpartition("/")[2] for name in names if f"/{mock.CHAPTER}/" in name}


def test_a_release_carries_only_the_files_that_the_students_notebook_uses(tmp_path):
    root, master = mock.new_class(tmp_path), mock.master()
    master.cells[0].source += "\n请读取数据.csv文件, big_grades.csv. The key: ![](my%20map.png)"
    master.cells.insert(1, mock.cell("setup", "import math, helper"))
    test = masters.cells_by_id(master)["sum"]
    test.source = test.source.replace("== 6", "== int(open('expected.txt').read())")
    test.source = f"# compared with expected.txt\n{test.source}"
    mock.save(master, root / "source" / mock.CHAPTER / masters.NOTEBOOK)
    used = {"数据.csv": b"1", "my map.png": b"", "helper.py": b"open('table')", "table": b""}
    private = dict.fromkeys(["answer key.txt", "grades.csv", "key", "expected.txt"], b"6")
    mock.download(root / "source" / mock.CHAPTER, used | private)
    path, remarks = release(root, ["90"])
    assert shipped(path) == {*used, masters.NOTEBOOK}
    assert sum("do not get" in remark for remark in remarks) == len(private)
    assert any("expected.txt, because only hidden tests use it" in remark for remark in remarks)
    graded_with = masters.supporting_files(mock.CHAPTER, root / "source")
    assert {path.name for path in graded_with} == {*used, "expected.txt"}


READS = "int(open('key.csv').read())"


@pytest.mark.parametrize(
    ("cell", "shown", "solution", "hidden", "released"),
    [
        ("sum", "# compared with key.csv", "6", READS, False),
        ("sum", "# open('key.csv')", "6", READS, False),
        ("sum", "print('See key.csv')", "6", READS, False),
        ("sum_answer", "# compared with key.csv", "6", READS, False),
        ("sum_answer", '''"""Not 'key.csv'."""''', "6 # as in key.csv", READS, False),
        ("sum_prompt", "Compared with `key.csv`.", "6", READS, False),
        ("sum_prompt", "Compared with `key.csv`.", "6", "answers.KEY", False),
        ("sum_prompt", "Add up [the data](key.csv).", "6", READS, True),
        ("sum_prompt", "Add up `key.csv`.", READS, READS, True),
        ("sum_prompt", "Add up `key.csv` by hand.", "6", "6", True),
        ("sum_answer", "# read key.csv", READS, READS, True),
        ("sum_answer", "path = './key.csv' # it's '#'", "int(open(path).read())", READS, True),
    ],
)
def test_a_file_is_given_only_if_students_need_it(
    tmp_path, cell, shown, solution, hidden, released
):
    master = mock.master()
    cells = masters.cells_by_id(master)
    cells["sum_answer"].source = cells["sum_answer"].source.replace("= 6", f"= {solution}")
    imports = "import answers\n" * ("answers" in hidden)
    test = f"{imports}assert total == {hidden}"
    cells["sum"].source = cells["sum"].source.replace("assert total == 6", test)
    cells[cell].source = f"{shown}\n{cells[cell].source}"
    mock.download(tmp_path, {"key.csv": b"6", "answers.py": f"KEY = {READS}".encode()})
    shares = supporting.shares(master, sorted(tmp_path.iterdir()))
    assert [path.name for path in shares if shares[path].is_given] == ["key.csv"] * released
    assert released or shares[tmp_path / "key.csv"] is supporting.Share.HIDDEN


def test_a_file_that_only_the_solution_reads_is_named_in_the_refusal(root):
    master, folder = mock.master(), root / "source" / mock.CHAPTER
    answer = masters.cells_by_id(master)["sum_answer"]
    answer.source = answer.source.replace("= 6", f"= {READS}")
    mock.save(master, folder / masters.NOTEBOOK)
    mock.download(folder, {"key.csv": b"6"})
    with pytest.raises(InputError, match=r"A solution reads key\.csv"):
        release(root, ["90"])


def test_a_mark_scheme_is_the_rubric_of_its_task(tmp_path):
    root, master = mock.new_class(tmp_path), mock.master()
    scheme = "Draw it.\n=== BEGIN MARK SCHEME ===\nSECRET_RUBRIC\n=== END MARK SCHEME ==="
    master.cells.append(mock.cell("drawing", scheme, text=True, points=2))
    master.cells[-1].metadata.nbgrader.update(task=True, grade=False)
    mock.save(master, root / "source" / mock.CHAPTER / masters.NOTEBOOK)
    mock.grade(root, mock.download(tmp_path / "in", {"ann.ipynb": mock.data("a")}))
    results = root / "results" / mock.CHAPTER
    assert b"SECRET_RUBRIC" in (results / "index.html").read_bytes()
    assert b"SECRET_RUBRIC" not in (results / "feedback" / "ann.html").read_bytes()
