"""Turning one study's steps and settings into jobs, each with its recipe."""

import itertools
import math
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from ratecheck.base.digest import digest
from ratecheck.base.grids import grid_points
from ratecheck.pipeline.errors import UserError, unknown
from ratecheck.pipeline.inputs import is_authors
from ratecheck.pipeline.plan import catalogue, data_files, modules, settings, values
from ratecheck.pipeline.plan.catalogue import Definition
from ratecheck.pipeline.plan.closure import STAGES, Closure
from ratecheck.pipeline.plan.model import STAGE_WORDS, Job, Request, Step, Study
from ratecheck.pipeline.plan.observations import Observations
from ratecheck.pipeline.plan.project import FONTS, Project

DEFAULT_FIGURE = "ratecheck.plotting.default_figure:draw"
# The interpreter and its libraries, and a replicate's seed and number.
_BASE_BYTES, _BYTES_A_REPLICATE = 400e6, 64
_MAY_READ = {
    "data": (),
    "run": ("data",),
    "metrics": ("data", "run", "metrics"),
    "claims": ("data", "run", "metrics"),
    "figure": ("data", "run", "metrics"),
}
_RANDOM = ("rng", "seeds")
_PROVIDED = {"data": _RANDOM, "run": _RANDOM, "figure": ("findings",)}


class StudyPlanner:
    def __init__(
        self, project: Project, name: str, request: Request, read_on_import: dict[str, set[Path]]
    ) -> None:
        self.project, self.name, self.request = project, name, request
        self.root, self.read_on_import = Path(project.root), read_on_import
        self.seen = Observations()
        self.seen.note("content", project.config_file(name))
        self.catalogue = catalogue.load(project, name)
        self.settings = settings.of_study(project, name, self.catalogue, request)
        self.modules = set(self.catalogue.modules)
        self.jobs: dict[str, Job] = {}
        self.steps: dict[str, Step] = {}
        self._started: list[str] = []

    def plan(self) -> Study:
        for step in self.catalogue.results.values():
            self._jobs_of(step)
        claims = {}
        for name, claim in self.catalogue.claims.items():
            claims[name] = catalogue.wording(claim, self.catalogue, self.project)
            self._jobs_of(claim)
        for name in dict.fromkeys(
            [*self.catalogue.figures, *(c["figure"] for c in claims.values())]
        ):
            self._add_figure(name, [claim for claim in claims if claims[claim]["figure"] == name])
            self._add_pdf(self.jobs[f"figure/{self.name}/{name}"])
        top = sys.modules[self.project.modules[self.name]]
        about = {key.lower(): str(getattr(top, key, "")) for key in ("TITLE", "BYLINE", "LINK")}
        about["title"] = about["title"] or self.name.replace("_", " ").capitalize()
        by_id = {f"{self.name}.{name}": fields for name, fields in claims.items()}
        return Study(self.name, about, self._article(), self.steps, by_id, list(self.jobs.values()))

    def _article(self) -> str:
        module = self.project.modules[self.name]
        folders, file = modules.package_folders(module), modules.file_of(module)
        path = Path(folders[0], "article.md") if folders else Path(str(file)).with_suffix(".md")
        try:
            return path.read_text("utf-8-sig") if self.seen.note("content", path) else ""
        except UnicodeDecodeError:
            raise UserError(f"{path} must be saved as UTF-8") from None

    def _jobs_of(self, step: Definition) -> list[str]:
        id = f"{step.stage}/{self.name}/{step.name}"
        if id not in self.steps:
            if id in self._started:
                raise step.error("reads its own result, directly or through other steps")
            self._started.append(id)
            if step.stage in ("data", "run"):
                jobs = self._add_simulation(id, step)
            else:
                jobs = [self._add_reader(id, step, self._inputs(step))]
            self._record(id, step, jobs)
        return self.steps[id].jobs

    def _record(self, id: str, step: Definition, jobs: list[str]) -> None:
        own = self.settings[step.stage, step.name]
        self.steps[id] = Step(step.name, step.place, step.about, own.listed, list(own.axes), jobs)

    def _inputs(self, step: Definition) -> dict[str, list[str]]:
        """The jobs behind each of a step's positional parameters."""
        results, provided = self.catalogue.results, _PROVIDED.get(step.stage, ())
        allowed = {
            n: s for n, s in results.items() if s.stage in _MAY_READ[step.stage] and s != step
        }
        for name in (name for name in step.inputs if name not in (*allowed, *provided)):
            if name in results and results[name] != step:
                kind, other = STAGE_WORDS[step.stage], STAGE_WORDS[results[name].stage]
                raise step.error(
                    f"cannot read the {other} {name}, as no {kind} can. Make it an @rc.metric."
                )
            if callable(getattr(sys.modules[step.module], name, None)) and name != step.name:
                raise step.error(
                    f"reads {name}, which is no data set, experiment or metric. Decorate it as one."
                )
            raise unknown(f"input of {step.name},", name, [*allowed, *provided], step.place)
        return {name: self._jobs_of(allowed[name]) for name in step.inputs if name not in provided}

    def _add_simulation(self, id: str, step: Definition) -> list[str]:
        inputs, own = self._inputs(step), self.settings[step.stage, step.name]
        sources = [self.settings["data", name] for name in inputs]
        draws = [name for name in step.inputs if name in _RANDOM]
        seeded = [each for each in (*sources, own) if each.replicates is not None]
        axes = [axis for each in (*sources, own) for axis in each.axes]
        if len(draws) > 1:
            raise step.error("takes both rng and seeds; choose one")
        if draws and not seeded:
            raise step.error(f"takes {draws[0]}, so its decorator needs `replicates=`")
        if len(seeded) > 1:
            raise step.error("must get its replicates from one place: itself, or one data set")
        if own.replicates is not None and not draws:
            raise step.error("has replicates, so it must draw from a first parameter named rng")
        if len(set(axes)) < len(axes):
            raise step.error("has an axis of the same name as one of its data set's")
        if (
            math.prod(len(v) for s in (*sources, own) for v in s.axes.values())
            > settings.MOST_CELLS
        ):
            raise step.error(f"has, with its data sets, over {settings.MOST_CELLS:,} cells")

        cells = list(_crossed([*sources, own]))
        total = sum(cell["replicates"] for cell in cells)
        blocks = min(own.layout.get("blocks", 1), total) if step.stage == "run" else 1
        shares = (cell | {"replicates": math.ceil(cell["replicates"] / blocks)} for cell in cells)
        peak = settings.peak_bytes(own.layout.get("memory", 0), shares, f"{self.name}.{step.name}")
        seed = {"seed": self.request.seed or 0} if draws else {}
        task: dict[str, Any] = {"name": f"{self.name}.{step.name}", "draws": "".join(draws)}
        task |= {"axes": own.axes, "replicates": own.replicates, "blocks": blocks}
        task |= {"seed": self.request.seed or 0, "settings": own.values}
        template = self._job(id, step, inputs, seed | {"axes": axes, "blocks": blocks}, task)
        template.memory_mb = math.ceil((_BASE_BYTES + _BYTES_A_REPLICATE * total + peak) / 1e6)
        template.minutes = own.layout.get("minutes", 60)
        bases = [self.jobs[need].basis for need in template.needs]
        template.basis = digest(template.recipe | {"settings": own.values, "inputs": bases})
        ids = [f"{id}/{block}" for block in range(blocks)] if step.stage == "run" else [id]
        for block, each in enumerate(ids):
            recipe = template.recipe | {"job": each}
            self.jobs[each] = replace(
                template, id=each, recipe=recipe, key=digest(recipe), task=task | {"block": block}
            )
        return ids

    def _add_reader(self, id: str, step: Definition, inputs: dict[str, list[str]]) -> str:
        """A metric, a claim or a figure."""
        own = self.settings[step.stage, step.name]
        parameters = values.parameters_of(step.function)
        raw = [name for name, jobs in inputs.items() if jobs[0].startswith(("data/", "run/"))]
        as_cells = [name for name in raw if _wants_cells(step.stage, parameters[name].annotation)]
        task = {"settings": own.values, "as_cells": as_cells}
        job = self._job(id, step, inputs, {"as_cells": as_cells} if as_cells else {}, task)
        if "memory" in own.layout:
            peak = settings.peak_bytes(
                own.layout["memory"], [own.values], f"{self.name}.{step.name}"
            )
            job.memory_mb = math.ceil((_BASE_BYTES + peak) / 1e6)
        elif raw:
            job.memory_mb = 1000
        self.jobs[id] = job
        return id

    def _add_figure(self, name: str, claims: list[str]) -> None:
        id = f"figure/{self.name}/{name}"
        findings = {"findings": [f"claims/{self.name}/{claim}" for claim in sorted(claims)]}
        if figure := self.catalogue.figures.get(name):
            if "findings" in figure.inputs and not claims:
                raise figure.error(f'takes findings, but no claim has figure="{name}"')
            inputs = self._inputs(figure) | (findings if "findings" in figure.inputs else {})
            self._record(id, figure, [self._add_reader(id, figure, inputs)])
        else:
            task: dict[str, Any] = {"settings": {}, "as_cells": []}
            job = self._signed(id, self._drawing, findings, {}, task, [])
            self.jobs[id] = replace(job, function=DEFAULT_FIGURE)
            caption = "Each check and control of the claim, with its 99% interval."
            self.steps[id] = Step(name, "", caption, {}, [], [id])

    def _add_pdf(self, figure: Job) -> None:
        """The same figure for a manuscript. Its code is in the recipe through the figure's key."""
        if figure.optional:
            return
        id, latex = f"pdf/{figure.name}", self.project.latex
        width = latex.widths.get(figure.name, latex.width)
        look = {"width": width, "font": latex.font, "font_size": latex.font_size}
        font = [] if latex.font in FONTS else [(self.root / latex.font).resolve()]
        if not all(path.is_file() for path in font):
            raise UserError(f"[tool.ratecheck.latex]: there is no font file {latex.font}")
        needs = {"figure": [figure.id], "its inputs": figure.needs}
        job = self._signed(id, self._printing, needs, {"settings": look}, {}, font)
        own = {"needs": job.needs, "recipe": job.recipe, "key": job.key}
        self.jobs[id] = replace(
            figure, id=id, task=figure.task | look, files=figure.files | job.files, **own
        )

    def _job(
        self,
        id: str,
        step: Definition,
        inputs: dict[str, list[str]],
        reads: dict[str, Any],
        task: dict[str, Any],
    ) -> Job:
        own, function = self.settings[step.stage, step.name], f"{step.module}:{step.name}"
        forms, classes = own.forms(step.function)
        closure = self._closure(function, step.stage, classes=classes)
        if step.stage == "claims" and not closure.mentions("Control"):
            raise step.error(
                "has no control. Yield an rc.Control: "
                "the same test, put to a case where the claim is false."
            )
        threads = own.layout.get("threads", 1)
        reads = {"settings": own.listed, **reads, **({"threads": threads} if threads > 1 else {})}
        reads |= {"types": forms} if forms else {}
        job = self._signed(id, closure, inputs, reads, task, own.paths)
        job.function, job.place, job.threads = function, step.place, threads
        job.minutes = own.layout.get("minutes", job.minutes)
        job.optional |= own.layout.get("optional", False)
        return job

    def _closure(
        self, function: str | None, stage: str, *helpers: str, classes: Iterable[str] = ()
    ) -> Closure:
        entry = f"{STAGES}.{'simulate' if stage in ('data', 'run') else stage}.main"
        return Closure(function, [entry, *helpers], self.project.modules[self.name], classes)

    @cached_property
    def _drawing(self) -> Closure:
        """The code of every default figure."""
        return self._closure(None, "figure", DEFAULT_FIGURE.replace(":", "."))

    @cached_property
    def _printing(self) -> Closure:
        """The code that every PDF adds to its figure's."""
        return self._closure(None, "pdf")

    def _signed(
        self,
        id: str,
        closure: Closure,
        inputs: dict[str, list[str]],
        reads: dict[str, Any],
        task: dict[str, Any],
        paths: list[Path],
    ) -> Job:
        """A job whose recipe holds its code, libraries, files, inputs and what it ``reads``."""
        self.modules |= closure.modules
        named, imported = data_files.candidates(
            closure.strings, paths, self.root, self.project.figures
        )
        closure.libraries |= {top for top in imported if not modules.is_source(top)}
        named |= {
            path for module in closure.modules for path in self.read_on_import.get(module, ())
        }
        sums = {str(path): self.seen.note("content", path) for path in sorted({*paths, *named})}
        files = {path: checksum for path, checksum in sums.items() if checksum}
        for top in closure.libraries:
            self.seen.note("origin", top)
            file = modules.file_of(top) if top in sys.stdlib_module_names else None
            if file and is_authors(file, self.root):
                raise UserError(f"{file} has the name of one of Python's modules; rename it")
        needs = sorted(job for jobs in inputs.values() for job in jobs)
        recipe = {
            "job": id,
            "code": closure.code,
            "libraries": {name: self.seen.note("version", name) for name in closure.distributions},
            **reads,
            **({"files": self._portable(files)} if files else {}),
            "inputs": [self.jobs[need].key for need in needs],
        }
        return Job(
            id=id,
            needs=needs,
            recipe=recipe,
            key=digest(recipe),
            inputs=inputs,
            task=task,
            modules=sorted(name for name in closure.modules if not closure.is_ours(name)),
            files=files,
            optional=any(self.jobs[need].optional for need in needs),
        )

    def _portable(self, files: dict[str, str]) -> dict[str, str]:
        """Files under names that hold in any clone. One outside the project goes by its content."""
        return {
            os.path.relpath(path, self.root)
            if Path(path).is_relative_to(self.root)
            else f"{Path(path).name} ({checksum[:6]})": checksum[:16]
            for path, checksum in files.items()
        }


def _crossed(layers: list[settings.Settings]) -> Iterator[dict[str, Any]]:
    """Every cell's settings and number of replicates, over some data sets and an experiment."""
    fixed = {name: value for layer in layers for name, value in layer.values.items()}
    for parts in itertools.product(
        *(grid_points(layer.axes, layer.replicates) for layer in layers)
    ):
        points = {name: value for values, _ in parts for name, value in values.items()}
        yield fixed | points | {"replicates": max(count or 1 for _, count in parts)}


def _wants_cells(stage: str, annotation: Any) -> bool:
    """Raw output reaches a metric as cells and anything else as a table, unless annotated."""
    words = str(getattr(annotation, "__forward_arg__", values.unaliased(annotation)))
    words = words.removesuffix("'>")
    if words.endswith(("DataFrame", "Table")):
        return False
    return stage == "metrics" or words.endswith("Run") or words.startswith("list")
