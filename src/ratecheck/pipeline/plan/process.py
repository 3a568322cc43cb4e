"""The process that imports studies to plan them, so that no other has to.

It reads a project and requests on its standard input, and writes their plans to its output.
"""

import gc
import hashlib
import marshal
import os
import sys
import threading
import time
from collections import defaultdict
from pathlib import Path
from types import FrameType
from typing import Any

import msgspec

from ratecheck.pipeline import checksums, inputs, loading
from ratecheck.pipeline.errors import UserError
from ratecheck.pipeline.failures import PACKAGE, shown
from ratecheck.pipeline.plan import modules, syntax
from ratecheck.pipeline.plan.model import Request
from ratecheck.pipeline.plan.observations import look
from ratecheck.pipeline.plan.planner import StudyPlanner
from ratecheck.pipeline.plan.project import Project, import_paths
from ratecheck.pipeline.plan.store import Planned, code_path


def main() -> None:
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    gc.set_threshold(1_000_000)  # imports and syntax trees make many objects and little garbage
    sys.setrecursionlimit(10_000)  # a generated formula's syntax tree has a level for each term
    answer = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a study prints on import is no part of the answer
    kind = tuple[Project, list[tuple[str, Request]]]
    project, wanted = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=kind)
    checksums.recall()
    os.chdir(project.root)
    sys.path[:0] = import_paths(project.root)
    loaded: set[str] = set()
    loading.Finder(lambda name: _loader(name, loaded))
    read_on_import = _watch_imports(Path(project.root))
    try:
        plans = [_plan(project, *each, read_on_import, loaded) for each in wanted]
    except SyntaxError as error:  # in a module that only a function imports
        place = f"{shown(error.filename or '', project.root)}:{error.lineno}"
        raise UserError(f"{place}: SyntaxError: {error.msg}") from None
    with answer:
        answer.write(msgspec.msgpack.encode(plans))
    os._exit(0)  # threads that a study started on import must not hold the command up


def _plan(
    project: Project, name: str, request: Request, reads: dict[str, set[Path]], loaded: set[str]
) -> tuple[Planned, bytes]:
    planner = StudyPlanner(project, name, request, reads)
    study, seen = planner.plan(), planner.seen
    snapshot: loading.Snapshot = {}
    # A module that the study imports to compute a grid shapes the plan, though no job may use it.
    others = {module for module in loaded if not module.startswith("ratecheck.")}
    for module in sorted(planner.modules | others):
        top = module.partition(".")[0]
        seen.note("origin", top)
        for distribution in modules.distributions(top):
            seen.note("version", distribution)
        for folder in modules.package_folders(module):
            seen.note("listing", folder)
        for path in reads.get(module, ()):
            seen.note("content", path)
        if file := modules.file_of(module):
            seen[f"content {file}"] = hashlib.sha256(syntax.read(file)).hexdigest()
        if modules.is_source(top) and (source := syntax.parse(module)):
            snapshot[module] = str(source.path), marshal.dumps(source.code)
    for part in ("__init__.py", "authoring", "pipeline/plan"):
        seen.note("content", PACKAGE / part)
    code = marshal.dumps(snapshot)
    planned = Planned(study, dict(seen), code_path(code))
    for job in study.jobs:
        job.snapshot = planned.snapshot
    return planned, code


def _loader(name: str, loaded: set[str]) -> loading.Loader | None:
    if not modules.is_source(name.partition(".")[0]) or not (source := syntax.parse(name)):
        return None
    loaded.add(name)
    return loading.Loader(name, str(source.path), lambda: source.code)


def _watch_imports(root: Path) -> dict[str, set[Path]]:
    """From here on, collect the data files that each module's top level reads, and its folders."""
    reads: dict[str, set[Path]] = defaultdict(set)
    busy: list[bool] = []

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.listdir", "os.scandir") or busy or not loading.Loader.running:
            return
        busy.append(True)
        try:
            module = loading.Loader.running[-1]
            if path := _input(event, arguments, sys._getframe(1), root):
                if (root / "results").is_relative_to(path):
                    raise UserError(
                        f"{module} lists the folder {path} as it is imported, and that holds the "
                        "results too. Move the files that it looks for to a folder of their own."
                    )
                look(f"content {path}")  # as it is now, should it change before the plan is done
                reads[module].add(path)
        finally:
            busy.pop()

    sys.addaudithook(hook)
    return reads


def _input(event: str, arguments: tuple[Any, ...], caller: FrameType, root: Path) -> Path | None:
    """The data file that an audit event reads, or the folder that it lists."""
    if folder := loading.listed_folder(event, arguments, caller):
        return folder if inputs.is_input_folder(folder, root) else None
    if opened := loading.opened_path(event, arguments):
        path, anew = opened
        is_data = not anew and path.suffix not in (".py", ".pyc")
        return path if is_data and inputs.is_input(path, root) else None
    return None


def _end_with(parent: int) -> None:
    """A study may compute for long as it is imported, and the command may be killed meanwhile."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


if __name__ == "__main__":
    main()
