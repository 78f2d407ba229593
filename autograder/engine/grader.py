"""Grade many submissions at once."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import cycle, islice
from operator import length_hint
from pathlib import Path
from typing import Self

from nbformat import NotebookNode

from autograder.engine import libraries, restarting, systems
from autograder.engine.job import Job
from autograder.engine.outcome import Key, Limits, Outcome, Probe
from autograder.engine.plan import Steps, fill_in
from autograder.engine.processes.forking import ForkingLauncher
from autograder.engine.processes.launching import Launcher, SoloLauncher
from autograder.engine.processes.pair import Pair
from fa_teach.validation.errors import InputError

MAX_WORKERS = 8  # one server forks for all of them, so more would only queue for it


class Grader:
    """Runs rebuilt notebooks, of any number of chapters. Use it in a `with` statement.

    `private` folders stay unreadable even if they lie among Python's libraries. `one_author` is
    for marking one's own work: feedback need keep no secrets, and on a system that cannot fork the
    notebooks share their processes, which saves a second or two on each.
    """

    def __init__(
        self,
        confined: bool = True,
        workers: int | None = None,
        limits: Limits | None = None,
        private: Iterable[Path] = (),
        one_author: bool = False,
    ) -> None:
        if confined and (problem := systems.confinement_problem()):
            raise InputError(problem)
        self._confined, self._private, self._one_author = confined, list(private), one_author
        self._limits = limits or Limits()
        self._workers = workers or (1 if one_author else _default_workers())

    def __enter__(self) -> Self:
        self._launcher: Launcher
        if systems.can_fork():
            self._launcher = ForkingLauncher(self._limits, self._private, self._confined)
        elif self._one_author:
            self._launcher = SoloLauncher(self._limits)
        else:
            self._launcher = Launcher(self._limits)
        self._threads = ThreadPoolExecutor(self._workers, initializer=_core_chooser(self._workers))
        return self

    def __exit__(self, *error: object) -> None:
        self._launcher.interrupt()
        self._threads.shutdown(cancel_futures=True)
        self._launcher.close()

    def run(
        self,
        master: NotebookNode,
        submissions: Iterable[tuple[Key, NotebookNode]],
        files: Sequence[Path] = (),
        count: int = 0,
    ) -> Iterator[Outcome[Key]]:
        """An outcome for each `(key, rebuilt notebook)`, as soon as it is ready.

        Every run finds copies of `files` in its folder. Only a few submissions are held at once.
        Diagnoses and notes are in the current language. If `submissions` has no length, their
        `count` tells how much preparation is worth while.
        """
        job = Job.of(master, files, count or length_hint(submissions))
        waiting = iter(submissions)
        running: set[Future[Outcome[Key]]] = set()
        with self._launcher.prepared_for(job):
            while True:
                # One in hand for each worker, so that none waits while a notebook is rebuilt.
                for key, notebook in islice(waiting, 2 * self._workers - len(running)):
                    filled = fill_in(master, job.steps, notebook)
                    pair = self._pair(job, filled)
                    secret = not self._one_author
                    running.add(
                        self._threads.submit(restarting.run_submission, key, filled, pair, secret)
                    )
                if not running:
                    return
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)

    def probe(self, master: NotebookNode, files: Sequence[Path] = ()) -> Future[dict[str, Probe]]:
        """Start to find what each test that its solution passes does with wrong answers.

        The findings go by grade id. Other notebooks can be run meanwhile.
        """
        return self._threads.submit(self._probe, master, Job.of(master, files, count=1))

    def _probe(self, master: NotebookNode, job: Job) -> dict[str, Probe]:
        with self._launcher.prepared_for(job):
            steps = fill_in(master, job.steps, master)
            return restarting.probe_master(steps, self._pair(job, steps))

    def _pair(self, job: Job, steps: Steps) -> Pair:
        used = libraries.mentioned_in(step.public for step in steps.values())
        return Pair(self._launcher, self._limits, job, used)


def _default_workers() -> int:
    """More than the cores, since a worker often waits. Without forks, each needs much memory."""
    if hasattr(os, "sched_getaffinity"):
        cores = len(os.sched_getaffinity(0))
    else:
        cores = os.cpu_count() or 1
    return min(2 * cores if systems.can_fork() else cores + 1, MAX_WORKERS)


def _core_chooser(workers: int) -> Callable[[], None] | None:
    """What each worker runs first, to keep to one core, if there are workers for every core.

    A worker's two processes join it there. The three take turns, and waking another core for each
    turn costs about 5% of a class's time.
    """
    if not systems.can_fork() or workers % len(os.sched_getaffinity(0)):
        return None
    cores = cycle(os.sched_getaffinity(0))

    def take_a_core() -> None:
        with suppress(OSError):  # a container may forbid it
            os.sched_setaffinity(0, [next(cores)])

    return take_a_core
