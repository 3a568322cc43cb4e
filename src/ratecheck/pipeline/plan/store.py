"""Getting a plan. Each study's is stored, and made again only when what it rests on changes."""

import ast
import contextlib
import os
import subprocess
import sys
import textwrap
import tokenize
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from subprocess import PIPE
from typing import Any

import msgspec

from ratecheck.base.digest import digest
from ratecheck.pipeline import checksums
from ratecheck.pipeline.environment import for_steps
from ratecheck.pipeline.errors import UserError, unknown
from ratecheck.pipeline.failures import PACKAGE
from ratecheck.pipeline.files import write_bytes
from ratecheck.pipeline.plan import observations
from ratecheck.pipeline.plan.model import SCALES, Job, Plan, Request, Study
from ratecheck.pipeline.plan.project import Project, import_paths

FOLDER = "results/.plans"


class Planned(msgspec.Struct):
    study: Study
    observations: dict[str, str | None]
    snapshot: str
    listing: dict[str, str] = {}  # each step's id -> its function's text, which the report shows


def code_path(code: bytes) -> str:
    return f"{FOLDER}/{digest(code)}.code"


def current_plan(project: Project, request: Request) -> Plan:
    return current_plans(project, [request])[0]


def current_plans(
    project: Project, requests: list[Request], meanwhile: Callable[[], None] = lambda: None
) -> list[Plan]:
    """The plan for each request. Nothing is stored where there is no results/ folder yet.

    If a study has to be imported, ``meanwhile`` is called as another process does that.
    """
    checksums.recall()
    requests = [_checked(project, request) for request in requests]
    paths = [{name: _path(project, name, r) for name in project.modules} for r in requests]
    wanted = {
        path: (name, r)
        for r, own in zip(requests, paths, strict=True)
        for name, path in own.items()
    }
    with _importing_from(project):
        found = {path: planned for path in wanted if (planned := _stored(path))}
    missing = {path: each for path, each in wanted.items() if path not in found}
    made = _plan(project, list(missing.values()), meanwhile) if missing else []
    for path, (planned, code) in zip(missing, made, strict=True):
        planned.listing = _listing(project, planned.study)
        found[path] = planned
        if os.access("results", os.W_OK):
            write_bytes(planned.snapshot, code)
            write_bytes(path, msgspec.json.encode(planned))
    return [
        _assemble(project, request, {name: found[path] for name, path in own.items()})
        for request, own in zip(requests, paths, strict=True)
    ]


def forget_unused_code() -> None:
    """Delete the snapshots that no stored plan refers to."""
    plans = b"".join(path.read_bytes() for path in Path(FOLDER).glob("*.json"))
    for path in Path(FOLDER).glob("*.code"):
        if path.name.encode() not in plans:
            path.unlink(missing_ok=True)


def _checked(project: Project, request: Request) -> Request:
    if request.scale not in SCALES:
        raise unknown("scale", request.scale, SCALES)
    for key in sorted(request.changes.keys() - project.modules.keys()):
        raise unknown("study or setting", key, [*project.modules, "scale", "seed"])
    changes: dict[str, Any] = {}
    for study, steps in request.changes.items():  # a heading with nothing under it changes nothing
        kept = (
            {step: own for step, own in steps.items() if own} if isinstance(steps, dict) else steps
        )
        changes |= {study: kept} if kept else {}
    return msgspec.structs.replace(request, changes=changes, start=request.start if changes else "")


def _path(project: Project, study: str, request: Request) -> str:
    changes = request.changes.get(study)
    asked = [study, request.scale, request.seed or 0, changes, changes and request.start]
    setting = [project.root, project.modules[study], project.figures, list(project.origins)]
    setting.append(msgspec.to_builtins(project.latex))
    return f"{FOLDER}/{digest([asked, setting, str(PACKAGE), sys.prefix, sys.version])}.json"


def _stored(path: str) -> Planned | None:
    try:
        planned = msgspec.json.decode(Path(path).read_bytes(), type=Planned)
    except OSError, msgspec.DecodeError, RecursionError:
        return None
    is_whole = Path(planned.snapshot).stem == (checksums.checksum(planned.snapshot) or "")[:16]
    return planned if is_whole and observations.still_hold(planned.observations) else None


@contextlib.contextmanager
def _importing_from(project: Project) -> Iterator[None]:
    before = list(sys.path)
    sys.path[:0] = import_paths(project.root)
    try:
        yield
    finally:
        sys.path[:] = before


def _plan(
    project: Project, wanted: list[tuple[str, Request]], meanwhile: Callable[[], None]
) -> list[tuple[Planned, bytes]]:
    command = [sys.executable, "-P", "-m", "ratecheck.pipeline.plan.process"]
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=for_steps()) as done:
        assert done.stdin is not None and done.stdout is not None
        try:
            with done.stdin:
                done.stdin.write(msgspec.msgpack.encode((project, wanted)))
            meanwhile()
            answer = done.stdout.read()
        except BaseException:
            done.kill()
            raise
    if done.returncode < 0:
        raise UserError(f"importing the studies was ended by signal {-done.returncode}")
    if done.returncode:
        raise SystemExit(1)  # it has said why
    return msgspec.msgpack.decode(answer, type=list[tuple[Planned, bytes]])


def _listing(project: Project, study: Study) -> dict[str, str]:
    """Each step's function, less its decorators: the report shows their settings as they apply."""

    @cache
    def functions(file: str) -> dict[int, str]:
        """By the line on which each starts."""
        with tokenize.open(Path(project.root, file)) as opened:
            lines = opened.readlines()
        return {
            min([node.lineno, *(each.lineno for each in node.decorator_list)]): textwrap.dedent(
                "".join(lines[node.lineno - 1 : node.end_lineno])
            ).rstrip()
            for node in ast.walk(ast.parse("".join(lines)))
            if isinstance(node, ast.FunctionDef)
        }

    return {
        id: functions(step.file).get(int(step.place.rpartition(":")[2]), "")
        for id, step in study.steps.items()
        if step.place and Path(project.root, step.file).is_file()
    }


def _assemble(project: Project, request: Request, planned: dict[str, Planned]) -> Plan:
    studies = {name: each.study for name, each in planned.items()}
    tree = f"results/{request.scale}"
    tree += "" if request.seed is None else f"-seed{request.seed}"
    tree += f"-{digest(request.changes)[:8]}" if request.changes else ""
    if project.latex.widths:
        figures = {job.name for s in studies.values() for job in s.jobs if job.stage == "figure"}
        for name in sorted(project.latex.widths.keys() - figures):
            raise unknown("figure", name, figures, "[tool.ratecheck.latex.widths]")
    needs = [
        job
        for study in studies.values()
        for job in study.jobs
        if job.stage in ("claims", "figure") and not job.optional
    ]
    # The report also shows what changes no number: wording, captions, articles and comments.
    prose: list[Any] = [(s.about, s.article, s.claims) for s in studies.values()]
    steps = (step for study in studies.values() for step in study.steps.values())
    prose += [(step.file, step.about) for step in steps]
    listing = {id: text for each in planned.values() for id, text in each.listing.items()}
    head = msgspec.structs.replace(project, root="")
    recipe = {
        "job": "report",
        "code": {
            "the report": observations.look(f"content {PACKAGE / 'pipeline/publish'}"),
            "ratecheck.stats.wording": observations.look(f"content {PACKAGE / 'stats/wording.py'}"),
        },
        "libraries": {},
        "what it shows": digest(msgspec.json.encode([head, prose, listing], order="sorted")),
        "inputs": [job.key for job in needs],
    }
    report = Job(id="report", needs=[job.id for job in needs], recipe=recipe, key=digest(recipe))
    report.task["listing"] = listing
    return Plan(project, request, tree, studies, [report])
