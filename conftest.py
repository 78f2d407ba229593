"""How pytest runs the notebooks, and shares the tests among processes."""

import os
import sys

import numpy as np
import pandas as pd
import pytest
from nbval.kernel import RunningKernel

collect_ignore_glob = ["course/*/exercises.ipynb"]  # blank: tests/course runs their masters
collect_ignore_glob += ["course/progress.ipynb"]  # it shows nothing unless a person runs it
collect_ignore_glob += ["tests/*/conftest.py"]  # as doctests, their equal names would clash
LINUX_ONLY = "confinement", "huge_pages", "server"  # these are made of Linux's system calls
if sys.platform != "linux":
    collect_ignore = [f"autograder/engine/sandbox/{name}.py" for name in LINUX_ONLY]

# For the kernels and commands that tests start: there is a worker on every core already.
os.environ.setdefault("OMP_NUM_THREADS", "1")


def _execute_with_history(self, source, allow_stdin=None):
    """IPython honours a final `;` only in a cell that it stores, and nbval stores none."""
    return self.kc.execute(source, allow_stdin=allow_stdin, stop_on_error=False)


RunningKernel.execute_cell_input = _execute_with_history


@pytest.fixture(autouse=True)
def _keep_display_settings():
    """A notebook's set-up cell changes how numbers print, which must not reach the next test."""
    with np.printoptions(), pd.option_context("display.float_format", None):
        yield


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests in a browser are slow. A file stays on one worker, to share its kernel or fixtures."""
    for item in items:
        if "browser" in getattr(item, "fixturenames", ()):
            item.add_marker(pytest.mark.slow)
        if not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(f"{item.path.parent.name}.{item.path.stem}"))
