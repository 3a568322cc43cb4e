"""Importing the very bytes that a recipe names, whatever the disk or Python's bytecode now hold.

The planner reads each source file once, and digests, imports and stores those bytes. A job imports
from that store, its *snapshot*, so an edit in mid-run cannot reach it.
"""

import marshal
import os
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

# Module -> its file and its marshalled code.
Snapshot = dict[str, tuple[str, bytes]]


class Loader(SourceFileLoader):
    """Runs given code as a module of a file."""

    # The modules whose top level is running, the innermost last.
    running: list[str] = []  # noqa: RUF012

    def __init__(self, name: str, path: str, code: Callable[[], CodeType]) -> None:
        super().__init__(name, path)
        self._code = code
        self.afterwards: Callable[[], None] | None = None  # if no other module's top level runs

    def get_code(self, fullname: str | None) -> CodeType:
        return self._code()

    def exec_module(self, module: ModuleType) -> None:
        self.running.append(self.name)
        try:
            exec(self._code(), vars(module))
        finally:
            self.running.pop()
        if self.afterwards and not self.running:
            self.afterwards()


class Finder:
    """Takes first place among Python's finders. ``provide`` gives a module's loader, or None."""

    runs_planned_code = True

    def __init__(self, provide: Callable[[str], Loader | None]) -> None:
        self._provide = provide
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: Any = None
    ) -> ModuleSpec | None:
        loader: Any = self._provide(name)  # the type stubs still ask for `load_module`
        return spec_from_file_location(name, loader.path, loader=loader) if loader else None


def from_snapshot(path: str | Path) -> Callable[[str], Loader | None]:
    snapshot: Snapshot = marshal.loads(Path(path).read_bytes())

    def provide(name: str) -> Loader | None:
        if name not in snapshot:
            return None
        file, code = snapshot[name]
        return Loader(name, file, lambda: marshal.loads(code))

    return provide


def opened_path(event: str, arguments: tuple[Any, ...]) -> tuple[Path, bool] | None:
    """From an audit event: the file that is being opened, and whether it is to be written anew."""
    if event != "open" or isinstance(arguments[0], int):
        return None
    anew = bool(
        arguments[2] & (os.O_TRUNC | os.O_EXCL) or arguments[2] & os.O_ACCMODE == os.O_WRONLY
    )
    return Path(os.path.realpath(os.fsdecode(arguments[0]))), anew


def listed_folder(event: str, arguments: tuple[Any, ...], caller: FrameType) -> Path | None:
    """From an audit event: the folder that is being listed, unless in a search for modules."""
    if event not in ("os.listdir", "os.scandir") or isinstance(arguments[0], int):
        return None
    if caller.f_globals.get("__name__", "").startswith(("importlib", "pkg", "_frozen")):
        return None
    return Path(os.path.realpath(os.fsdecode(arguments[0] or ".")))
