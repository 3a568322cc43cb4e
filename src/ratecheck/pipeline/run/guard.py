"""Refusing, in a running step, whatever its recipe does not name."""

import os
import pickle
import random
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

lazy import numpy as np

from ratecheck.pipeline import inputs, loading
from ratecheck.pipeline.errors import UserError
from ratecheck.pipeline.failures import shown
from ratecheck.pipeline.plan.model import Job

SCRATCH = "Return what should be kept, and put scratch files in a tempfile.TemporaryDirectory()."
_EVENTS = {"open", "os.listdir", "os.scandir", "os.mkdir", "subprocess.Popen", "os.system"}


class Guard:
    """Watches a job's imports, the files and folders that it uses, and its scripts."""

    def __init__(self, job: Job, root: Path, reads: list[str], outputs: list[str]) -> None:
        self.job, self.root, self.step = job, root, job.function.partition(":")[2]
        self.allowed = {Path(path).resolve() for path in (*reads, *outputs, *job.files)}
        scratch = Path(tempfile.gettempdir()).resolve()
        self.writable = {Path(path).parent.resolve() for path in outputs}
        self.writable |= {scratch} if scratch.is_relative_to(root) else set()
        self.started_a_program = time.time_ns() * 2  # not yet
        self.refusal: UserError | None = None
        self._state = threading.local()
        self._is_on = False
        self._is_simulating = False
        self._sources: set[Path] = set()
        self._generators: dict[int, tuple[str, Any, bytes]] = {}

    @contextmanager
    def watching(self, provide: Callable[[str], loading.Loader | None]) -> Iterator[None]:
        # A warning or a traceback reads the source files, to quote them.
        self._sources = {Path(own.path).resolve() for own in map(provide, self.job.modules) if own}
        loading.Finder(lambda name: self._check_import(name, provide(name)))
        sys.addaudithook(self._hook)
        self._is_on = True
        try:
            yield
        finally:
            self._is_on = False
        if self.refusal:  # the step caught it, and went on
            raise self.refusal

    def without_shared_generators(self, step: Callable[..., Any]) -> Callable[..., Any]:
        """The step, refused if it draws from a generator that a module holds.

        Each job starts such a generator anew, so blocks would repeat each other's replicates.
        """
        self._note_generators()

        def checked(**arguments: Any) -> Any:
            result = step(**arguments)
            for name, generator, before in self._generators.values():
                if pickle.dumps(generator) != before:
                    self._refuse(
                        f"draws from {name}, which every job starts anew, so replicates would "
                        "repeat. Draw from a first parameter named rng."
                    )
            return result

        self._is_simulating = True
        return checked

    def _note_generators(self) -> None:
        """Remember the state of each generator that a module has come to hold."""
        kinds = np.random.Generator | np.random.RandomState | random.Random
        for module in self.job.modules & sys.modules.keys():
            for name, value in vars(sys.modules[module]).items():
                if isinstance(value, kinds) and not isinstance(value, random.SystemRandom):
                    self._generators.setdefault(id(value), (name, value, pickle.dumps(value)))

    def _check_import(self, name: str, loader: loading.Loader | None) -> loading.Loader | None:
        if name in self.job.modules or name.partition(".")[0] == "ratecheck":
            if loader and self._is_simulating:  # a lazy import, or one inside a function
                loader.afterwards = self._note_generators
            return loader
        return None  # an ordinary import, and so an opening of a file that `_hook` sees

    def _hook(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _EVENTS or not self._is_on or getattr(self._state, "busy", False):
            return
        self._state.busy = True
        try:
            if event == "subprocess.Popen":
                self._check_command(arguments[1], folder=arguments[2])
            elif event == "os.system":
                self._check_command(arguments[0], folder=None)
            elif event == "os.mkdir":
                self._note_new_folder(Path(os.fsdecode(arguments[0])).resolve())
            elif folder := loading.listed_folder(event, arguments, sys._getframe(1)):
                self._check_listing(folder)
            elif opened := loading.opened_path(event, arguments):
                path, anew = opened
                (self._check_writing if anew else self._check_reading)(path)
        finally:
            self._state.busy = False

    def _check_command(self, command: Any, folder: Any) -> None:
        texts = [command] if isinstance(command, str | bytes | os.PathLike) else command
        words = {word for text in map(os.fsdecode, texts) for word in (text, *text.split())}
        for path in (Path(folder or "", word).resolve() for word in words if len(word) < 250):
            if path.is_relative_to(self.root):
                self._check_reading(path)
        self.started_a_program = min(self.started_a_program, time.time_ns() - 50_000_000)

    def _note_new_folder(self, path: Path) -> None:
        if not path.exists() and not path.is_relative_to(self.root):
            self.allowed.add(path)

    def _check_writing(self, path: Path) -> None:
        is_in_project = path.is_relative_to(self.root) and self.writable.isdisjoint(path.parents)
        if is_in_project and inputs.is_authors(path, self.root):
            self._refuse(f"writes {shown(path, self.root)}, in the project's folder. {SCRATCH}")
        self.allowed.add(path)

    def _check_reading(self, path: Path) -> None:
        if path in self._sources:
            return
        if path.suffix == ".pyc" and path.parent.name == "__pycache__":
            path = path.parent.with_name(path.name.partition(".")[0] + ".py")
        if self._is_undeclared(path, inputs.is_input):
            cure = self._as_setting(path)
            if path.suffix == ".py":
                cure = f"If it is a module, name it in an import statement. If not: {cure}"
            self._refuse(f"uses {shown(path, self.root)}, and would miss an edit to it. {cure}")

    def _check_listing(self, path: Path) -> None:
        is_ours = not self.writable.isdisjoint([path, *path.parents])
        if not is_ours and self._is_undeclared(path, inputs.is_input_folder):
            cure = self._as_setting(path)
            if self.root.is_relative_to(path):
                cure = f"Move the files to a folder of their own. {self._as_setting(Path('data'))}"
            self._refuse(f"lists the folder {path}, and would miss a new file in it. {cure}")

    def _is_undeclared(self, path: Path, is_input: Callable[[Path, Path], bool]) -> bool:
        return (
            self.allowed.isdisjoint([path, *path.parents])
            and is_input(path, self.root)
            and path.stat().st_ctime_ns < self.started_a_program  # or else the program wrote it
        )

    def _as_setting(self, path: Path) -> str:
        setting = f'path: Path = Path("{shown(path, self.root)}")'
        return f"Make it, or its folder, a setting: def {self.step}(..., *, {setting})."

    def _refuse(self, message: str) -> NoReturn:
        self.refusal = self.refusal or UserError(f"{self.job.place}: {self.step} {message}")
        raise self.refusal
