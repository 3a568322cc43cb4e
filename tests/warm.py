"""Running a command without waiting for Snakemake, pandas and matplotlib to be imported.

Those imports are most of a small run, and a run makes them in up to three processes. Here each of
the three is forked from a server that has them. All of ratecheck is imported anew in each.
"""

import atexit
import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import tempfile
import traceback
from functools import partial
from pathlib import Path
from unittest.mock import patch

from ratecheck.pipeline.environment import for_steps

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        *("snakemake.cli", "snakemake.report", "smart_open", "pandas", "scipy.special"),
        *(f"matplotlib.backends.backend_{name}" for name in ("agg", "pdf", "svg")),
        *("click", "jinja2", "markdown_it", "msgspec", "ruamel.yaml", "unittest.mock"),
    ]
)


class Command:
    """A Python script or ``python -c``, in a session of its own. It is used like a ``Popen``."""

    def __init__(self, command, folder, environment):
        handle, self._output = tempfile.mkstemp()
        os.close(handle)
        arguments = command, folder, environment, self._output
        self._process = _SERVER.Process(target=_command, args=arguments)
        with patch.dict(os.environ, for_steps()):  # libraries read these as they are imported
            self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def send_signal(self, number):
        os.kill(self.pid, number)

    def communicate(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            self.kill()
            raise TimeoutError
        output = Path(self._output).read_text(encoding="utf-8")
        Path(self._output).unlink()
        return output, None


def as_from_a_terminal():
    """Tests that run in the background inherit these signals ignored."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


def _command(command, folder, environment, output):
    log = os.open(output, os.O_WRONLY | os.O_APPEND)
    os.dup2(log, 1)
    os.dup2(log, 2)
    os.chdir(folder)
    os.setsid()
    as_from_a_terminal()
    tests_own = ("", str(Path(__file__).parents[1]))
    sys.path[:] = environment["PYTHONPATH"].split(os.pathsep) + [
        path for path in sys.path if path not in tests_own
    ]
    subprocess.Popen = _Forked
    _start_afresh(command, environment)
    try:
        if command[1:2] == ["-c"]:
            exec(command[2], {})
        else:
            runpy.run_path(command[0], run_name="__main__")
    finally:
        atexit._run_exitfuncs()


def _start_afresh(arguments, environment):
    gc.freeze()
    sys.argv[:] = arguments
    os.environ.clear()
    os.environ.update(environment)
    for name in [name for name in sys.modules if name.partition(".")[0] == "ratecheck"]:
        del sys.modules[name]


class _Forked(subprocess.Popen):
    """Runs the planner and the workers' server in the fork that would have started Python."""

    def __init__(self, args, *more, **options):
        if args[:3] == [sys.executable, "-P", "-m"]:
            kept = options.get("pass_fds", ())
            options["preexec_fn"] = partial(_become, args[3:], options["env"], kept)
        super().__init__(args, *more, **options)


def _become(arguments, environment, kept):
    code = 0
    try:
        # Letting go of the parent's pipes tells it that the program has started.
        null = os.open(os.devnull, os.O_RDWR)
        for number in {int(path.name) for path in Path("/dev/fd").iterdir()} - {0, 1, 2, *kept}:
            os.dup2(null, number)
        sys.stdin = os.fdopen(0)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        _start_afresh(arguments, environment)
        runpy.run_module(arguments[0], run_name="__main__")
    except SystemExit as end:
        code = end.code
    except BaseException:
        code = traceback.format_exc()
    finally:
        if isinstance(code, str):
            print(code, file=sys.stderr)
        sys.stdout.flush()
        os._exit(1 if isinstance(code, str) else code or 0)
