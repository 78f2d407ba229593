"""Do once, before forking, the work that libraries put off until their first use."""

import os
import pickle
from base64 import b64decode
from contextlib import suppress
from pathlib import Path

from autograder.answers import codec
from autograder.answers.mistakes import STILL_BLANK
from autograder.checks import checking
from autograder.engine.sandbox import remote, tests_runner
from autograder.engine.sandbox.shell import Shell
from fa_teach.language import in_language, tr

_COMMON_USES = """
import numpy as np, pandas as pd, sympy as sp

A = np.random.default_rng(0).normal(size=(6, 2))
np.linalg.eigh(np.corrcoef(A)), np.allclose(A, A), np.median(A), np.unique(A), str(A)
table = pd.DataFrame(A, index=list("abcdef"), columns=["F1", "F2"])
str((table**2).sum(axis=1).sort_values()), str(table.round(2).T), table["F1"].abs().idxmax()
x, y = sp.symbols("x y")
M = sp.Matrix([[x, sp.sqrt(y)], [sp.cos(x), 0.5]])
sp.simplify((M * M.T).det()), sp.solve(x**2 - y, x), str(M.diff(x).subs(x, 1).doit())
sp.sin((sp.pi / 2 - sp.acos(x)) / 2), sp.cos(sp.pi / 4 - x), sp.sqrt((1 - x**2) / 2), sp.log(2 * y)
(table @ table.T).loc["a"].to_numpy(), table.iloc[:2].copy().equals(table), table.corr()
[A, table, table["F1"], M, {"a"}, {"a": 1}, ...]
"""


def warm_libraries(shell: Shell) -> None:
    """Use each library that every chapter needs, in the ways that answers and checks do."""
    *_, values = map(shell.execute, shell.statements(_COMMON_USES))
    codec.copy(values)
    pickle.loads(b64decode(remote.dump(values)))
    shell.as_text(values)
    shell.start_notebook()


def save_font_list(root: Path) -> Path:
    """Make a folder for matplotlib's cache, and start a process that fills it. Wait for that.

    Confined code can neither read the user's cache nor make one. The work is done in a fork so
    that this process stays without matplotlib.
    """
    folder = root / "matplotlib"
    folder.mkdir()
    if os.fork() == 0:
        try:
            from matplotlib import font_manager

            name = f"fontlist-v{font_manager.FontManager.__version__}.json"
            font_manager.json_dump(font_manager.fontManager, folder / name)
        finally:
            os._exit(0)
    os.environ["MPLCONFIGDIR"] = str(folder)
    return folder


def run_import(statement: str) -> None:
    with suppress(Exception):  # the cell will fail in its turn, where it can be reported
        exec(statement, {})


def load_checks(names: list[str]) -> None:
    for name in names:
        with suppress(Exception):
            checking.find(name)


def load_messages(language: str) -> None:
    with in_language(language):
        tr(STILL_BLANK)  # any message reads them all


def rehearse(shell: Shell, source: str) -> None:
    """Run a cell for its effect on the libraries' caches. Each fork starts with no names."""
    with suppress(Exception):
        for statement in tests_runner.compiled(shell, source):
            shell.as_text(shell.execute(statement))


def compile_cells(shell: Shell, sources: list[str]) -> None:
    shell.start_notebook()
    for source in sources:
        with suppress(Exception):
            tests_runner.compiled(shell, source)
