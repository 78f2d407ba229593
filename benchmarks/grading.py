"""Time `fa-grade grade` beside stock nbgrader, on simulated classes. Needs Linux.

    python benchmarks/grading.py                 # every chapter, 200 submissions
    python benchmarks/grading.py 03 --scale      # one chapter, and 2,000 submissions too

Each chapter is graded as it comes, and again with a line added to every test cell.
Both tools run as commands, start-up included. Stock nbgrader runs `autograde` and
`generate_feedback` on a sample, since it takes the same time for each submission. Its start-up is
measured apart, so that it counts once for the class and not once for each sample. Each tool first
has an untimed run, so that neither spends its time on compiling Python's modules.
"""

import argparse
import csv
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from typing import NamedTuple

import nbformat

from autograder.classroom.folder import ClassFolder
from autograder.classroom.records.gradebook import Gradebook
from autograder.classroom.simulate import Simulator
from autograder.notebooks import masters
from autograder.notebooks.cells import is_test

FA_GRADE = [sys.executable, "-c", "import sys, autograder.cli as c; sys.exit(c.main())"]
NBGRADER = [sys.executable, "-m", "nbgrader"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def run(*command: object, cwd: Path | None = None) -> Cost:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), cwd=cwd, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            log.seek(0)
            sys.exit(log.read().decode())
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024)


def make_download(path: Path, chapter: str, students: int) -> None:
    """Each student has their own id, and so their own numbers, and their own mix of answers."""
    simulator, rng = Simulator(chapter), random.Random(0)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as download:
        for n in range(students):
            answers = simulator.answers(rng, skill=rng.betavariate(3, 1))
            answers = {name: f"{source}\n# student {n}" for name, source in answers.items()}
            download.writestr(f"s{n}.ipynb", json.dumps(simulator.notebook(f"s{n}", answers)))


def init_edited(root: Path) -> None:
    """Make a class in which every test cell is the instructor's own, but gives the same marks."""
    source, end = root / "source", "### END HIDDEN TESTS"
    for chapter in masters.chapters(source):
        master = masters.read_master(chapter, source)
        for cell in filter(is_test, master.cells):
            cell.source = cell.source.replace(end, f"edited = True\n{end}")
        nbformat.write(master, source / chapter / masters.NOTEBOOK)
    run(*FA_GRADE, "init", root)


def time_ours(empty: Path, work: Path, chapter: str, students: int) -> Cost:
    shutil.copytree(empty, work)
    make_download(work / "download.zip", chapter, students)
    cost = run(*FA_GRADE, "grade", work, chapter, work / "download.zip")
    with (work / "results" / chapter / "grades.csv").open(encoding="utf-8-sig") as file:
        graded = [row for row in csv.DictReader(file) if not row["status"].startswith("not")]
    pages = list((work / "results" / chapter / "feedback").iterdir())
    if not len(graded) == len(pages) == students:
        sys.exit(f"{chapter}: only {len(graded)} of {students} were graded.")
    return cost


def time_stock(empty: Path, work: Path, ours: Path, chapter: str, sample: int) -> float:
    shutil.copytree(empty, work)
    for n in range(sample):
        shutil.copytree(ours / "submitted" / f"s{n}", work / "submitted" / f"s{n}")
    steps = "autograde", "generate_feedback"
    return sum(run(*NBGRADER, step, chapter, cwd=work).seconds for step in steps)


def warm_up(empty: Path, scratch: Path, chapter: str) -> None:
    """Without saved bytecode, stock nbgrader compiles its libraries again for each submission."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    time_ours(empty, scratch / "ours", chapter, 1)
    time_stock(empty, scratch / "stock", scratch / "ours", chapter, 1)


def agreement(ours: Path, stock: Path, chapter: str) -> str:
    with Gradebook(ClassFolder(ours), chapter) as a, Gradebook(ClassFolder(stock), chapter) as b:
        mine, theirs = a.grades(), b.grades()
    same = [
        mine[who][name].auto == grade.auto for who in theirs for name, grade in theirs[who].items()
    ]
    if not all(same):
        sys.exit(f"{chapter}: only {sum(same)} of {len(same)} marks are the same as nbgrader's.")
    return f"{sum(same)} of {len(same)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("chapters", nargs="*")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--sample", type=int, default=4, help="submissions for stock nbgrader")
    parser.add_argument("--scale", action="store_true", help="also grade ten times as many")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        empty = Path(scratch, "empty")
        run(*FA_GRADE, "init", empty)
        edited = Path(scratch, "edited")
        shutil.copytree(empty / "source", edited / "source")
        init_edited(edited)
        chapters = masters.find_chapters(args.chapters)
        warm_up(empty, Path(scratch, "warm-up"), chapters[0])
        start_up = 2 * min(run(*NBGRADER, "--version").seconds for _ in range(2))
        print(
            f"| Chapter | fa-grade, {args.students} | Edited | Memory | Stock, each | Ratio "
            "| Edited | Same marks |"
        )
        print("|---|--:|--:|--:|--:|--:|--:|--:|")
        ratios, edited_ratios = [], []
        for chapter in chapters:
            ours, stock = Path(scratch, f"ours {chapter}"), Path(scratch, f"stock {chapter}")
            cost = time_ours(empty, ours, chapter, args.students)
            own = time_ours(edited, Path(scratch, f"edited {chapter}"), chapter, args.students)
            each = (time_stock(empty, stock, ours, chapter, args.sample) - start_up) / args.sample
            theirs = start_up + each * args.students
            ratios.append(theirs / cost.seconds)
            edited_ratios.append(theirs / own.seconds)
            print(
                f"| {chapter} | {cost.seconds:.1f} s | {own.seconds:.1f} s "
                f"| {cost.megabytes:.0f} MB | {each:.1f} s | {ratios[-1]:.0f}× "
                f"| {edited_ratios[-1]:.0f}× | {agreement(ours, stock, chapter)} |",
                flush=True,
            )
        print(
            f"\nMedian: {statistics.median(ratios):.0f} times stock nbgrader's rate, "
            f"and {statistics.median(edited_ratios):.0f} times with edited masters."
        )
        if args.scale:
            large = time_ours(empty, Path(scratch, "large"), chapters[-1], 10 * args.students)
            print(
                f"\n{chapters[-1]}, {10 * args.students:,} submissions: {large.seconds:.0f} s, "
                f"{large.seconds / cost.seconds:.1f} times as long, in {large.megabytes:.0f} MB."
            )


if __name__ == "__main__":
    main()
