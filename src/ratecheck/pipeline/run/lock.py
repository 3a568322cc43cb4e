"""One run at a time in a folder.

Each run leaves a file that names its machine and process, and gives way to any that is alive.
That needs no file locks, which many clusters' file systems lack.
"""

import contextlib
import os
import socket
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from ratecheck.pipeline.errors import UserError

_FOLDER = Path("results/.runs")
# A process on another machine cannot be looked up, so a run also keeps touching its file.
_BEAT_SECONDS, _SILENT_SECONDS = 10, 120


@contextlib.contextmanager
def folder_lock() -> Iterator[None]:
    own = _FOLDER.resolve() / f"{os.getpid()}@{socket.gethostname()}"
    try:
        own.parent.mkdir(parents=True, exist_ok=True)
        own.touch()
    except OSError as error:
        raise UserError(
            f"cannot write to {Path.cwd() / 'results'}: {error.strerror}. Try --directory."
        ) from None
    ended = threading.Event()
    try:
        for other in (path for path in own.parent.glob("*@*") if path != own):
            if _is_alive(other, now=own.stat().st_mtime):
                pid, _, host = other.name.partition("@")
                raise UserError(
                    f"another run, process {pid} on {host}, is using {Path.cwd()}. "
                    "Wait for it, end it, or choose another --directory."
                )
            other.unlink(missing_ok=True)
        threading.Thread(target=_beat, args=(own, ended), daemon=True).start()
        yield
    finally:
        ended.set()
        own.unlink(missing_ok=True)


def _is_alive(path: Path, now: float) -> bool:
    pid, _, host = path.name.partition("@")
    try:
        touched = path.stat().st_mtime
        if host != socket.gethostname():
            return now - touched < _SILENT_SECONDS
        process = psutil.Process(int(pid))
        # A process that began after the last touch has only inherited the number.
        began_ago = time.time() - process.create_time()
        return process.status() != psutil.STATUS_ZOMBIE and began_ago > now - touched - 2
    except FileNotFoundError, ValueError, psutil.NoSuchProcess:
        return False


def _beat(path: Path, ended: threading.Event) -> None:
    while not ended.wait(_BEAT_SECONDS):
        with contextlib.suppress(OSError):
            os.utime(path)
