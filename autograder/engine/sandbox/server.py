"""The warm servers from which processes are forked.

A server that forks students' processes is sent only import statements, and never a test or a
submission. Nothing comes back from a fork, so no submission leaves a trace for the next.
`processes/forking.py` is the other end.
"""

import json
import os
import signal
import socket
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from autograder.engine import folders
from autograder.engine.channel import MAX_REQUEST, pack
from autograder.engine.outcome import Limits
from autograder.engine.sandbox import child, huge_pages, warming
from autograder.engine.sandbox.shell import Shell, make_shell

Enclose = Callable[[str, int], None]  # what a fork does first, given its folder and its server


def main(root: str) -> NoReturn:
    """Serve the socket on standard input until the grader closes it, or dies.

    The first message gives the settings. The forks are confined if it names a version of Landlock.
    """
    try:
        fonts = warming.save_font_list(Path(root))
        shell = make_shell(root)
        warming.warm_libraries(shell)
        os.wait()  # for the list of fonts
        control = socket.socket(fileno=0)
        if settings := control.recv(MAX_REQUEST):
            limits, private, abi = json.loads(settings)
            enclose: Enclose = _lead_a_group
            if abi:
                from autograder.engine.sandbox.confinement import Confinement

                enclose = Confinement(
                    Limits(**limits), map(Path, [root, *private]), fonts, abi
                ).apply
            _Server(control, shell, enclose).serve()
    except Exception:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        folders.remove(Path(root))
        os._exit(0)


class _Server:
    def __init__(self, control: socket.socket, shell: Shell, enclose: Enclose) -> None:
        self._control, self._shell, self._enclose = control, shell, enclose
        self._pid = os.getpid()
        self._living: set[int] = set()

    def serve(self) -> None:
        try:
            with suppress(ConnectionError):
                while (received := socket.recv_fds(self._control, MAX_REQUEST, 2))[0]:
                    reply = self._answer(json.loads(received[0]), received[1])
                    for descriptor in received[1]:
                        os.close(descriptor)
                    if reply is not None:
                        self._control.send(pack(reply))
        finally:
            for pid in self._living:
                _end(pid)

    def _answer(self, request: list[Any], descriptors: list[int]) -> int | None:
        """Returns the id of a new process, or the exit code of an ended one."""
        reply = None
        match request:
            case ["import", statement]:
                warming.run_import(statement)
            case ["load_checks", names]:
                warming.load_checks(names)
            case ["load_messages", language]:
                warming.load_messages(language)
            case ["rehearse", source]:
                warming.rehearse(self._shell, source)
            case ["compile", *sources]:
                warming.compile_cells(self._shell, sources)
            case ["gather"]:
                huge_pages.gather()
            case ["copy"]:
                reply = os.fork()
                if reply == 0:
                    self._become_server(*descriptors)
            case ["fork", folder, cores]:
                reply = os.fork()
                if reply == 0:
                    self._become_child(folder, cores, *descriptors)
                self._living.add(reply)
            case ["end", pid]:
                self._living.discard(pid)
                reply = _end(pid)
        return reply

    def _become_server(self, control: int) -> NoReturn:
        try:
            os.dup2(control, 0)
            os.close(control)
            _Server(self._control, self._shell, self._enclose).serve()
        finally:
            os._exit(0)

    def _become_child(self, folder: str, cores: list[int], reader: int, writer: int) -> NoReturn:
        try:
            with suppress(OSError):  # a container may forbid it
                os.sched_setaffinity(0, cores)
            channel = child.open_channel(reader, writer)
            _close_all_but(reader, writer)
            # Else a student could foresee the test runner's draws.
            np.random.seed(int.from_bytes(os.urandom(4)))
            self._enclose(folder, self._pid)
            child.serve(self._shell, channel)
        except Exception as error:
            channel.send(f"It could not be confined: {error}")
        finally:
            os._exit(1)


def _close_all_but(*kept: int) -> None:
    """Close every descriptor but these and the standard streams."""
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        if descriptor not in (0, 1, 2, *kept):
            os.closerange(descriptor, descriptor + 1)


def _lead_a_group(folder: str, server: int) -> None:
    """Unconfined code may start programs. They join its group, and are ended with it."""
    os.setsid()


def _end(pid: int) -> int:
    os.kill(pid, signal.SIGKILL)
    with suppress(ProcessLookupError):  # a confined process leads no group
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
