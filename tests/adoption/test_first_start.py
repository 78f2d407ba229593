"""What a first start prepares, and what no start should load."""

import subprocess
import sys
import threading
from importlib.util import cache_from_source
from pathlib import Path

import pytest

from fa_teach.commands import preparing


@pytest.mark.slow
def test_preparing_imports_the_libraries_and_no_file_of_the_learners(tmp_path, monkeypatch):
    (tmp_path / "numpy.py").write_text("raise SystemExit('the learner wrote this')")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = preparing.prepare()
    assert done.returncode == 0, done.stderr.decode()[-2000:]
    imported = [line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()]
    assert {"sympy", "pandas", "matplotlib.font_manager", "nbformat"} <= set(imported)
    assert "fa_teach.widgets" in imported and preparing._LAST_IMPORTED.exists()
    assert "lark" not in imported  # which the unused grammar is built with


@pytest.mark.parametrize(
    "compiled, may_write, prepares",
    [(False, True, True), (True, True, False), (False, False, False)],
)
def test_only_a_first_start_prepares(compiled, may_write, prepares, tmp_path, monkeypatch):
    module, prepared = tmp_path / "last.py", threading.Event()
    monkeypatch.setattr(sys, "pycache_prefix", None)
    if compiled:
        bytecode = Path(cache_from_source(module))
        bytecode.parent.mkdir()
        bytecode.touch()
    monkeypatch.setattr(preparing, "_LAST_IMPORTED", module)
    monkeypatch.setattr(preparing, "prepare", prepared.set)
    monkeypatch.setattr(sys, "dont_write_bytecode", not may_write)
    before = set(threading.enumerate())
    preparing.prepare_in_background()
    for thread in set(threading.enumerate()) - before:
        thread.join()
    assert prepared.is_set() == prepares


def test_start_reads_notebooks_without_the_unused_grammar(tmp_path):
    program = "from fa_teach.commands.cli import main; main(['start', '--no-lab'])\n"
    program += "import nbformat, sys; sys.exit('lark' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
