"""Warm workers: jobs are forked from a server that has already imported the libraries.

Most jobs take less time than importing numba, pandas and matplotlib would. The server is also what
ends a run's jobs with the run: it holds a pipe from Snakemake's process, and when that closes, for
whatever reason, it kills every job and all that the job started.
"""

import contextlib
import gc
import importlib
import os
import select
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterable
from typing import NoReturn

from ratecheck.pipeline.environment import for_steps
lazy from ratecheck.pipeline.run import job

_FOLDER = "RATECHECK_WORKERS"
# What is worth importing in advance, for each distribution that the jobs use.
_WARM = {
    "numpy": ["numpy.random"],
    "pandas": ["pandas"],
    "scipy": ["scipy.special"],
    "numba": ["numba", "scipy.linalg", "scipy.optimize"],
    "scikit-learn": ["sklearn.base"],
    "matplotlib": [f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")],
}


class Workers:
    def __init__(self) -> None:
        self._server: subprocess.Popen[bytes] | None = None
        self._folder = ""
        self.are_serving = False

    def warm_up(self, libraries: Iterable[str] = ("pandas", "scipy", "matplotlib")) -> None:
        """Start the server. Before the jobs are known, it imports what a figure needs."""
        self._folder = tempfile.mkdtemp(prefix="ratecheck-")  # private to the user
        with socket.socket(socket.AF_UNIX) as listener:
            with contextlib.chdir(self._folder):  # a socket's whole path may be too long to use
                listener.bind("socket")
            listener.listen(1024)
            arguments = [self._folder, str(listener.fileno()), *libraries]
            self._server = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, *arguments],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
                env=for_steps(),
                start_new_session=True,  # it must outlive a kill of the run's group, to clean up
            )

    def serve(self, libraries: set[str]) -> None:
        """Have the server import these too, and then take jobs."""
        if self._server is None:
            self.warm_up(())
        assert self._server is not None and self._server.stdin is not None
        with contextlib.suppress(BrokenPipeError):  # each job will say that the workers have ended
            self._server.stdin.write(f"{' '.join(sorted(libraries & _WARM.keys()))}\n".encode())
        os.environ[_FOLDER], self.are_serving = self._folder, True

    def close(self) -> None:
        if self._server and self._server.stdin:
            self._server.stdin.close()
            if not self.are_serving:  # it may still be importing
                self._server.kill()
                shutil.rmtree(self._folder, ignore_errors=True)


def _serve(listener: socket.socket) -> None:
    """Start a job for each connection, until the standard input closes."""
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    running: dict[int, socket.socket] = {}  # by process id, which is also its group's
    try:
        while True:
            ready = select.select([sys.stdin, listener, woken, *running.values()], [], [])[0]
            if sys.stdin in ready:
                return
            if woken in ready:
                woken.recv(4096)
            for pid, connection in list(running.items()):
                has_ended = os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
                if has_ended or connection in ready:  # a client says nothing more until it dies
                    with running.pop(pid), contextlib.suppress(OSError):
                        connection.send(str(_end(pid)).encode())
            if listener in ready:
                connection = listener.accept()[0]
                message, logs, _, _ = socket.recv_fds(connection, 1 << 16, 2)
                if (pid := os.fork()) == 0:
                    inherited = [listener, woken, waker, connection, *running.values()]
                    _work(message.decode().split("\0"), logs, inherited)
                for log in logs:
                    os.close(log)
                with contextlib.suppress(OSError):  # the child may have done it first
                    os.setpgid(pid, pid)
                running[pid] = connection
    finally:
        for pid in running:
            _end(pid)


def _end(pid: int) -> int:
    """Kill what is left of a job's process group, and return the job's exit code."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(pid, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


def _work(arguments: list[str], logs: list[int], inherited: list[socket.socket]) -> NoReturn:
    code = 1
    try:
        os.setpgid(0, 0)
        signal.set_wakeup_fd(-1)
        for each in (signal.SIGCHLD, signal.SIGTERM):
            signal.signal(each, signal.SIG_DFL)
        for other in inherited:
            other.close()
        for stream, source in enumerate([os.open(os.devnull, os.O_RDONLY), *logs]):
            os.dup2(source, stream)
        code = job.main(arguments)
    except BaseException:
        traceback.print_exc()
    finally:
        with contextlib.suppress(OSError):
            sys.stdout.flush()
        os._exit(code)


def _warm_up(libraries: list[str]) -> None:
    modules = [module for library in libraries for module in _WARM.get(library, [])]
    for name in ("ratecheck.pipeline.run.job", *modules):
        importlib.import_module(name)
    if "numba" in libraries:
        sys.modules["numba"].njit(lambda: 0)()  # the first compilation builds numba's tables


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    try:
        gc.disable()  # imports make many objects and little garbage
        _warm_up(sys.argv[3:])
        if line := os.read(0, 4096):
            _warm_up(line.decode().split())
            gc.freeze()
            gc.enable()
            _serve(socket.socket(fileno=int(sys.argv[2])))
    finally:
        shutil.rmtree(sys.argv[1], ignore_errors=True)
