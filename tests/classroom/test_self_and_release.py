"""What a learner sees from `fa-grade self`, with the masters and in a release without them."""

import io
import json
import os
import subprocess
import sys
import zipfile
from importlib import metadata

import mock_course as mock
import pytest

from autograder.classroom.release import release
from autograder.classroom.simulate import Simulator
from autograder.learner import self_marking
from autograder.notebooks import masters
from fa_teach.validation.errors import InputError

CHAPTER = "03_loadings"


def save_answers(course):
    simulator = Simulator(CHAPTER)
    answers = {
        "communality_answer": "def communality(A):\n    return (A**2).sum(axis=0)",
        "two_shares_answer": simulator.solved["two_shares_answer"],
        "flawed_review_answer": "flawed_review = 'a'",
    }
    notebook = json.dumps(simulator.notebook("me", answers)).encode()
    mock.download(course, {f"{CHAPTER}/exercises.ipynb": notebook})


def test_self_marks_diagnoses_and_explains_only_what_was_tried(tmp_path, monkeypatch):
    save_answers(tmp_path / "my-course")
    monkeypatch.chdir(tmp_path)
    text = " ".join(" ".join(self_marking.report(None)).split())
    assert "2 of 14 points" in text
    assert "sums down the columns" in text and 'Reread "Along a row' in text
    assert "That remark is right" in text  # only a hidden test knows
    tried = {"communality", "two_shares", "flawed_review"}
    for question in masters.questions(masters.read_master(CHAPTER)):
        assert (" ".join(question.explanation.replace("$", "").split()) in text) == (
            question.name in tried
        )


@pytest.mark.parametrize("inside", [".", "my-course", "my-course/90_mock"])
def test_self_finds_the_course_from_inside_it_and_names_a_damaged_file(
    tmp_path, monkeypatch, inside
):
    mock.save(mock.master(), tmp_path / "masters" / mock.CHAPTER / masters.NOTEBOOK)
    mock.download(tmp_path / "my-course", {"90_mock/exercises.ipynb": mock.data()[:50]})
    monkeypatch.chdir(tmp_path / inside)
    assert "cut short" in "".join(self_marking.report(None, solutions=tmp_path / "masters"))
    with pytest.raises(InputError, match="fa-teach start"):
        list(self_marking.report(tmp_path / "absent"))


def wheel_in(path):
    with zipfile.ZipFile(path) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith(".whl"))
        assert name in archive.read("README.txt").decode()
        return zipfile.ZipFile(io.BytesIO(archive.read(name)))


@pytest.mark.slow
def test_a_release_has_the_edited_exercises_and_no_secret_and_needs_no_nbgrader(tmp_path):
    root = mock.new_class(tmp_path)
    mock.save(masters.read_master(CHAPTER), root / "source" / CHAPTER / masters.NOTEBOOK)
    beside = dict.fromkeys(["attempts.toml", "exercises.pdf", "old.ipynb", "old/a"], b"SECRET_WHY")
    master = mock.master()
    master.cells[0].source += "\n\nUse `data.csv`, but not twin.py or exercises.pdf."
    mock.save(master, root / "source" / mock.CHAPTER / masters.NOTEBOOK)
    beside |= {
        "answer key.txt": b"SECRET_WHY",
        "data.csv": b"1",
        "twin.py": b"### BEGIN SOLUTION\nSECRET_WHY",
    }
    mock.download(root / "source" / mock.CHAPTER, beside)
    wheel = wheel_in(release(root, ["3", "90"]).path)
    names = wheel.namelist()
    assert [name for name in names if name.endswith("exercises.ipynb")] == [
        f"fa_teach/course/{chapter}/exercises.ipynb" for chapter in (CHAPTER, mock.CHAPTER)
    ]
    assert {f"fa_teach/course/{CHAPTER}/lesson.ipynb", "fa_teach/course/90_mock/data.csv"} < {
        *names
    }
    everything = b"".join(map(wheel.read, names))
    for secret in [b"SECRET_", b"That remark is right", b"with the axes turned and one of them"]:
        assert secret not in everything
    site = tmp_path / "site"
    wheel.extractall(site)
    (installed,) = metadata.distributions(path=[str(site)])
    assert any("numpy" in need for need in installed.requires)
    assert not any("nbgrader" in need for need in installed.requires)
    assert len(installed.files) == len(names)

    save_answers(tmp_path / "my-course")
    code = (
        "import sys; sys.modules['nbgrader'] = None; import autograder.cli as c; c.main(['self'])"
    )
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONUTF8": "1"}
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    text = " ".join(output.decode().split())
    assert "only the visible checks" in text and "sums down the columns" in text
    assert "Find the mistake: recorded" in text and "Why:" not in text

    code = "from autograder.learner.panel import *; from pathlib import Path; import autograder"
    code += "; PracticePanel(Sitting(Path(), [3])).reveal.click(); print(autograder.__file__)"
    code = f"import sys; sys.modules['nbgrader'] = sys.modules['math_core'] = None; {code}"
    output = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment)
    assert str(site) in output.decode()
    assert '"answered": 1' in (tmp_path / "my-course/.fa-teach/practice.json").read_text()

    (other,) = (
        name for name in wheel_in(release(root, ["90"]).path).namelist() if "RECORD" in name
    )
    assert other not in names  # another version, so pip installs it over the first
