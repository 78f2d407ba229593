"""Code that loops, crashes or hogs loses only what depends on it."""

import sys
import textwrap
import time
from contextlib import suppress
from dataclasses import replace

import psutil
import pytest
from engine_mocks import (
    FULL,
    answer,
    filled,
    grade,
    marked,
    marks,
    notebook,
    solved,
    with_scratch,
    without,
)

from autograder.engine import Grader

LOOP = "while True:\n try:\n  while True: pass\n except: pass"
EXIT = "import os; os._exit(0)"
CRASH = "import ctypes; ctypes.string_at(0)"
DELETED = (
    "import ctypes, os, time\nkept = []\nfor n in range(9):\n"
    " file = open('f', 'w+b'); os.remove('f'); file.write(bytes(10**6))"
)
MAP = "ctypes.CDLL(None).mmap(None, 4096, 1, 2, file.fileno(), 0)"
FATAL = [(LOOP, "out of time"), (EXIT, "ended Python"), (CRASH, "crashed")]


def in_function(code):
    return f"def square(x):\n if x > 100:\n{textwrap.indent(code, '  ')}\n return x * x"


@pytest.mark.parametrize(("code", "cause"), FATAL)
def test_in_a_cell(confined, code, cause):
    outcome = grade(confined, solved(total=f"{code}\ntotal = table.sum()"))
    assert marks(outcome) == without("total", "half")
    assert outcome.verdicts["total"].status == "stopped"
    assert cause in outcome.verdicts["total"].cause
    assert "Add them up" in outcome.notes[0]


@pytest.mark.parametrize(("code", "cause"), FATAL)
def test_in_a_called_function(confined, code, cause):
    outcome = grade(confined, solved(square=in_function(code)))
    assert marks(outcome) == without("square")
    assert cause in outcome.verdicts["square"].cause


def test_what_came_before_the_fatal_statement_is_kept(confined):
    student = with_scratch(solved(half="half = total / two"), f"two = 2\n{EXIT}", "total_answer")
    assert marks(grade(confined, with_scratch(student, CRASH, "colour"))) == FULL


@pytest.mark.parametrize("which", ["unconfined", "without_fork"])
def test_unconfined_code_is_stopped_too(request, which):
    assert marks(
        grade(request.getfixturevalue(which), solved(square=in_function(LOOP)))
    ) == without("square")


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("x = np.ones(50_000_000)", "MemoryError"),
        ("while True: print('x' * 1000)", "out of time"),
        ("import time; time.sleep(60)", "out of time"),
        ("import os, time; os.closerange(3, 64), time.sleep(60)", "out of time"),
        ("import os\nfor _ in range(1500): os.mkdir('deep'); os.chdir('deep')", "disk"),
        ("import sys; sys.exit()", "SystemExit"),
        ("def f(): f()\nf()", "RecursionError"),
        (f"{DELETED}\n kept.append(file)\nelse: time.sleep(0.4)", "disk"),
        (f"{DELETED}\n kept.append({MAP}); file.close()\nelse: time.sleep(0.4)", "disk"),
        (
            "for n in range(9): open(str(n), 'wb').write(bytes(10**6))",
            "disk",
        ),
    ],
)
def test_hogging_is_bounded(confined, code, says):
    outcome = grade(confined, solved(square=f"{code}\ndef square(x): return x * x"))
    assert marks(outcome) == without("square")
    assert says in outcome.verdicts["square"].cause + outcome.verdicts["square"].saw
    assert not list(confined._launcher._root.glob("tmp*"))


@pytest.mark.parametrize("code", ["input('Name? ')", "open('big', 'wb').write(bytes(9_000_000))"])
def test_a_statement_that_cannot_be_served_is_passed_over(confined, code):
    assert marks(grade(confined, solved(square=f"{code}\ndef square(x): return x * x"))) == FULL


@pytest.mark.parametrize("which", ["confined", "unconfined"])
def test_shell_commands_are_not_run(request, which, tmp_path):
    commands = (
        f"!pip --version > {tmp_path}/a\n%pip --version > {tmp_path}/b\nx = !echo > {tmp_path}/c"
    )
    student = solved(colour=f"{commands}\ncolour = 'red'")
    assert marks(grade(request.getfixturevalue(which), student)) == FULL
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("value", ["np.zeros(3_000_000)", "__import__('itertools').count()"])
def test_an_oversized_answer_is_only_wrong(confined, value):
    assert marks(grade(confined, solved(half=f"half = {value}"))) == without("half")


def test_an_answer_that_stalls_the_test_runner_loses_only_its_question(confined):
    master = notebook(
        answer("a", "a = 1"),
        marked("a", "assert 9**a == 9"),
        answer("b", "b = 1"),
        marked("b", "b"),
    )
    outcome = grade(confined, filled(master, a="a = 10**8", b="b = 1"), master)
    assert marks(outcome) == {"a": 0, "b": 1}


def test_a_test_that_swallows_errors_cannot_pass_a_crash(confined):
    master = notebook(answer("f", "f = int"), marked("f", "try: f()\nexcept: pass"))
    assert marks(grade(confined, filled(master, f=f"def f(): {EXIT}"), master)) == {"f": 0}


def test_a_kill_by_the_system_is_a_fault_and_not_a_mark(live_student):
    with live_student() as (process, grading):
        process.kill()
    assert "killed" in grading.result().fault
    assert not grading.result().verdicts


def test_waiting_for_a_turn_on_a_busy_machine_is_not_charged(confined, monkeypatch):
    """The process sleeps for twice its allowance, while the system reports it ready to run."""
    monkeypatch.setattr(psutil.Process, "status", lambda _: psutil.STATUS_RUNNING)
    student = solved(colour="import time; time.sleep(1.3); colour = 'red'")
    assert marks(grade(confined, student)) == FULL


def test_too_much_time_in_all_is_a_fault_and_not_a_mark(confined, monkeypatch):
    monkeypatch.setattr(confined, "_limits", replace(confined._limits, total_seconds=0.5))
    assert "more than 0.5 s" in grade(confined, solved(total=LOOP)).fault


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a server")
def test_a_grader_that_is_closed_while_it_starts_leaves_no_process():
    with Grader(confined=False) as grader:
        server = psutil.Process(grader._launcher._server.pid)
        fonts = grader._launcher._root / "matplotlib"
        while not (fonts.exists() and (forks := server.children())):
            if any(fonts.glob("*.json")):
                pytest.skip("The fonts were listed before the test could look.")
            time.sleep(0.001)
        forks[0].suspend()  # or it might finish by itself
    with suppress(psutil.NoSuchProcess):
        for _ in range(500):
            if forks[0].status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.01)
        forks[0].kill()
        pytest.fail("The process that lists the fonts outlived the grader.")
