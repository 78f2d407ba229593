"""Start processes by asking a server to fork, which takes milliseconds. It needs Linux.

`sandbox/server.py` is the other end. There are up to three kinds of server:

- The first forks the students' processes, and the other servers.
- One for each master has its hidden tests, and forks the test runners.
- One with large libraries, such as matplotlib, forks for the students who use them. Keeping those
  out of the first makes everybody else's forks quicker.
"""

import os
import signal
import socket
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from autograder.engine.channel import MAX_REQUEST, Channel, pack
from autograder.engine.job import Job
from autograder.engine.libraries import Libraries
from autograder.engine.outcome import Fault, Limits
from autograder.engine.processes import interpreters
from autograder.engine.processes.launching import Launcher
from autograder.engine.processes.process import Process
from autograder.engine.systems import landlock_abi
from autograder.notebooks.masters import SOLUTIONS
from fa_teach.language import ENGLISH

_STOPPED = "The grader's server has stopped. Grade again."
_REHEARSALS = 3  # Python speeds up a function only after several calls
_MAX_REPLY = 100  # bytes; a reply is one whole number


class _Server:
    """The grader's end of a server's socket. Any thread may use it."""

    def __init__(self, control: socket.socket, pid: int) -> None:
        self._control, self.pid = control, pid
        self._lock = threading.RLock()
        self._imported: set[str] = set()
        self._languages = {ENGLISH}

    def ask(self, request: list[Any], descriptors: Sequence[int] = ()) -> int:
        try:
            with self._lock:
                socket.send_fds(self._control, [pack(request)], descriptors)
                return int(self._control.recv(_MAX_REPLY))
        except (OSError, ValueError):
            raise Fault(_STOPPED) from None

    def prepare(self, *request: Any) -> None:
        """Ask for something that only saves time, and do not wait for it.

        The server does it before its next fork. Each submission will report any fault.
        """
        if len(packet := pack(request)) <= MAX_REQUEST:
            with self._lock, suppress(OSError):
                self._control.send(packet)

    def preload(self, statements: Iterable[str]) -> None:
        """Have the server run those of these import statements that it has not run yet."""
        for statement in statements:
            if statement not in self._imported:
                self.prepare("import", statement)
                self._imported.add(statement)

    def load_messages(self, language: str) -> None:
        """These are the public catalogues. A hidden diagnosis arrives translated, in its test."""
        if language not in self._languages:
            self.prepare("load_messages", language)
            self._languages.add(language)

    def copy(self) -> "_Server":
        """Fork another server. If that fails, every request to the copy raises `Fault`."""
        ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        pid = 0
        with theirs, suppress(Fault):
            pid = self.ask(["copy"], [theirs.fileno()])
        return _Server(ours, pid)

    def close(self) -> None:
        """Return when the server has ended its forks, and gone."""
        with self._lock, self._control, suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
            self._control.recv(_MAX_REPLY)


class ForkingLauncher(Launcher):
    def __init__(self, limits: Limits, private: Iterable[Path], confined: bool) -> None:
        self._server, control, root = interpreters.take_server()
        super().__init__(limits, root)
        paths = [os.path.abspath(path) for path in (*private, SOLUTIONS)]
        with suppress(OSError):  # the first request will report that the server has stopped
            control.send(pack([asdict(limits), paths, landlock_abi() if confined else None]))
        self._first = _Server(control, self._server.pid)
        self._large: _Server | None = None
        self._copying = threading.Lock()
        self._test_servers: dict[Job, _Server] = {}

    @contextmanager
    def prepared_for(self, job: Job) -> Iterator[None]:
        self._first.preload(job.public_imports)
        self._first.load_messages(job.language)
        self._test_servers[job] = server = self._first.copy()
        try:
            server.preload(job.test_imports)
            server.prepare("load_checks", job.checks)
            for source in job.rehearsal * _REHEARSALS:
                server.prepare("rehearse", source)
            for step in job.steps:
                server.prepare("compile", step.visible, step.hidden)
            if job.wants_huge_pages:
                self._first.prepare("gather")
                server.prepare("gather")
            yield
        finally:
            del self._test_servers[job]
            server.close()
            if server.pid:
                with suppress(Fault):
                    self._first.ask(["end", server.pid])

    def close(self) -> None:
        super().close()
        for server in list(self._test_servers.values()):
            server.close()
        if self._large:
            self._large.close()
        with suppress(ProcessLookupError):  # its group, since a fork may still be listing the fonts
            os.killpg(self._server.pid, signal.SIGKILL)
        self._server.wait()
        self._first.close()

    def _start(self, role: str, job: Job, libraries: Libraries, folder: Path) -> Process:
        server = (
            self._test_servers.get(job) if role == "test_runner" else self._students(job, libraries)
        )
        if not server:
            raise Fault(_STOPPED)
        their_reader, writer = os.pipe()
        reader, their_writer = os.pipe()
        channel = Channel(os.fdopen(reader, "rb"), os.fdopen(writer, "wb"))
        cores = sorted(os.sched_getaffinity(0))  # those of the calling thread
        try:
            pid = server.ask(["fork", str(folder), cores], [their_reader, their_writer])
        finally:
            os.close(their_reader)
            os.close(their_writer)
        return Process(channel, folder, self._limits, lambda: server.ask(["end", pid]))

    def _students(self, job: Job, libraries: Libraries) -> _Server:
        """The server for a student who mentions these libraries, with them loaded."""
        server = self._first
        if libraries.are_large:
            with self._copying:
                server = self._large = self._large or self._first.copy()
        server.preload([*job.public_imports, *sorted(libraries.statements)])
        server.load_messages(job.language)
        return server
