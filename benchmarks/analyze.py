"""Time `fa-teach analyze FILE --out DIR` on simulated files, start-up included.

    python benchmarks/analyze.py [--rows 100000] [--columns 100] [--formats ratings decimals]
        [--gaps 0.0001] [--runs plain split model group spss rank] [--estimator mlr]

Beside each is the least that any program could do: start Python and read the file with pandas.
Unless it is named, the data choose the estimator: MLMV for any gaps, and for `tails`; WLSMV for
`skewed`; and otherwise plain maximum likelihood.
Peak memory is measured with wait4, so this needs Linux or macOS.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

FORMATS = {  # name: the file's suffix, and the decimals that its numbers keep
    "ratings": (".csv", 0),
    "decimals": (".csv", 3),
    "full": (".csv", 15),
    "excel": (".xlsx", 3),
    "spss": (".sav", 3),
    "tails": (".csv", 3),
    "five": (".csv", 0),
    "skewed": (".csv", 0),
}
CUTS = {"five": [-1.5, -0.5, 0.5, 1.5], "skewed": [0.2, 0.8, 1.3, 1.8]}  # for five-point ratings
RUNS = {
    "plain": [],
    "split": ["--split"],
    "model": ["--model", "model.txt"],
    "group": ["--model", "model.txt", "--group", "school"],
    "spss": ["--spss"],
    "rank": ["--rank"],
}
PANDAS = {".csv": "read_csv(path)", ".xlsx": "read_excel(path, engine='calamine')"}


def write_sample(path: Path, options: argparse.Namespace, gaps: float) -> None:
    """A factor for every ten variables, an id column, Chinese names, and a model to match."""
    import numpy as np
    import pyreadstat

    import fa_teach as fa

    m, decimals = max(options.columns // 10, 1), FORMATS[path.stem][1]
    X = fa.simulate(0.7 * np.eye(m)[np.arange(options.columns) % m], options.rows)
    if path.stem == "tails":  # t with 10 degrees of freedom
        X /= np.sqrt(np.random.default_rng(1).chisquare(10, (len(X), 1)) / 10)
    if path.stem in CUTS:
        X[:] = np.digitize(X, CUTS[path.stem]) + 1
    else:
        X = (X + 5).round(decimals)
    X = X.mask(np.random.default_rng(0).random(X.shape) < gaps).add_prefix("题")
    model = "\n".join(f"f{j} =~ {' + '.join(X.columns[j::m])}" for j in range(m))
    path.with_name("model.txt").write_text(model, "utf-8")
    X = (X if decimals else X.astype("Int64")).reset_index(names="id")
    if "group" in options.runs:
        X["school"] = np.random.default_rng(2).choice(["north", "south"], len(X))
    if path.suffix == ".sav":
        pyreadstat.write_sav(X, str(path))
    elif path.suffix == ".xlsx":
        X.to_excel(path, index=False, engine="xlsxwriter")
    else:
        X.to_csv(path, index=False, encoding="utf-8")


def measure(command: list[str], folder: Path) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and peak megabytes."""
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen(command, cwd=folder, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(command)}")
    megabytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes


def time_runs(path: Path, options: argparse.Namespace, gaps: float) -> None:
    command = shutil.which("fa-teach", path=Path(sys.executable).parent) or "fa-teach"
    read = PANDAS.get(path.suffix, "read_spss(path)")
    script = f"import sys, pandas; path = sys.argv[1]; pandas.{read}"
    floor = measure([sys.executable, "-c", script, str(path)], path.parent)[1]
    for run in options.runs:
        arguments = ["analyze", str(path), "--out", run, *RUNS[run]]
        if options.estimator and run in ("split", "model", "group"):
            arguments += ["--estimator", options.estimator]
        seconds, cpu, peak = measure([command, *arguments], path.parent)
        print(
            f"{path.stem:9}{gaps:7.2%} {run:6}{path.stat().st_size / 1e6:8.1f}{seconds:9.1f}"
            f"{cpu:7.1f}{peak:9.0f}{floor:12.1f}{cpu / floor:7.1f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--columns", type=int, default=100)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=["ratings", "decimals"])
    parser.add_argument("--gaps", nargs="+", type=float, default=[1e-4], help="shares of the cells")
    parser.add_argument("--runs", nargs="+", choices=RUNS, default=["plain"])
    parser.add_argument("--estimator", choices=["ml", "mlmv", "mlr", "wlsmv"])
    options = parser.parse_args()
    print(f"{options.rows:,} rows by {options.columns} columns")
    print("format      gaps run    file MB  seconds    CPU  peak MB  pandas CPU  ratio")
    for name, gaps in product(options.formats, options.gaps):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name + FORMATS[name][0])
            with ProcessPoolExecutor(1) as other:  # a child's peak memory starts from its parent's
                other.submit(write_sample, path, options, gaps).result()
            time_runs(path, options, gaps)


if __name__ == "__main__":
    main()
