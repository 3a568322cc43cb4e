"""Checksums of files and folders, with a memory for the large ones."""

import contextlib
import hashlib
import os
import stat
import time
from pathlib import Path

import msgspec

from ratecheck.base.digest import digest
from ratecheck.pipeline.files import write_bytes

_STORE = "results/.checksums.json"
_SMALL_BYTES = 32_000
# File systems round their times, so a file that changed this recently may change again unseen.
_SETTLING_NS = 2_000_000_000

Mark = tuple[int, int, int, int]
_known: dict[str, tuple[Mark, str]] = {}


def mark(path: str | Path) -> Mark | None:
    """What any write to a file changes. Unlike its date, its change time cannot be set back."""
    try:
        found = os.stat(path)  # noqa: PTH116 - making a Path takes longer than the call
    except FileNotFoundError, NotADirectoryError:
        return None
    is_file = stat.S_ISREG(found.st_mode)
    return (found.st_size, found.st_ctime_ns, found.st_mtime_ns, found.st_ino) if is_file else None


def checksum(path: str | Path) -> str | None:
    """The SHA-256 of a file, or None if there is no such file."""
    if (now := mark(path)) is None:
        return None
    if now[0] <= _SMALL_BYTES:
        with open(path, "rb", buffering=0) as small:  # noqa: PTH123
            return hashlib.sha256(small.read()).hexdigest()
    name = os.path.abspath(path)  # noqa: PTH100 - following links would cost a call a folder
    if name in _known and _known[name][0] == now:
        return _known[name][1]
    with Path(path).open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if time.time_ns() - now[1] > _SETTLING_NS:
        _known[name] = now, found
    return found


def files_under(path: str | Path) -> list[Path]:
    """A file itself, or the files of a folder, less hidden ones and Python's bytecode."""
    found = [Path(path)] if Path(path).is_file() else []
    for folder, folders, names in os.walk(path, followlinks=True):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        found += [Path(folder, name) for name in names if name[0] != "."]
    return sorted(found)


def content(path: str | Path) -> str | None:
    """The checksum of a file, or one of the names and contents of a folder's files."""
    if not Path(path).is_dir():
        return checksum(path)
    return digest([(f.relative_to(path).as_posix(), checksum(f)) for f in files_under(path)])


def recall() -> None:
    """Take up what earlier runs in this folder remembered."""
    with contextlib.suppress(OSError, msgspec.DecodeError):
        stored = Path(_STORE).read_bytes()
        _known.update(msgspec.json.decode(stored, type=dict[str, tuple[Mark, str]]))


def remember() -> None:
    standing = {name: each for name, each in _known.items() if mark(name) == each[0]}
    write_bytes(_STORE, msgspec.json.encode(standing, order="sorted"), durable=False)
