"""The plan: every job of one run, each with the recipe that its result must come from."""

import json
import shlex
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from ratecheck.pipeline.errors import UserError
from ratecheck.pipeline.files import write_bytes
from ratecheck.pipeline.plan.project import Project

SCALES = ("smoke", "default", "paper")
# The default scale's tree. Only its figures and verdicts are published to the project's figures/.
MAIN_TREE = "results/default"
FIGURE_FORMATS = (".png", ".pdf", ".svg", ".csv")
# What a job of each stage writes. The rules take their outputs from here too.
OUTPUTS = {
    "data": ["{tree}/data/{name}.npz"],
    "run": ["{tree}/runs/{name}.npz"],
    "metrics": ["{tree}/metrics/{name}.pkl", "{tree}/metrics/{name}.csv"],
    "claims": ["{tree}/claims/{name}.json"],
    "figure": ["{tree}/figures/{name}" + suffix for suffix in FIGURE_FORMATS],
    "pdf": ["{tree}/pdf/{name}.pdf"],  # a figure at a manuscript's width, built on request
    "report": ["{folder}/report.html"],
}
STAGE_WORDS = {
    "data": "data set",
    "run": "experiment",
    "metrics": "metric",
    "claims": "claim",
    "figure": "figure",
}
LEDGER_FILES = ("claims.json", "manifest.json", "README.md")
LATEX_FILE = "latex/ratecheck.tex"


class Request(Struct, frozen=True):
    """What chooses a tree of results."""

    scale: str = "default"
    seed: int | None = None
    changes: dict[str, Any] = {}  # study -> step -> setting -> value, as the user typed it
    start: str = ""  # the folder in which the user typed them

    @classmethod
    def from_config(cls, config: dict[str, Any], start: Path) -> Request:
        """From ``scale``, ``seed`` and changes by study, as a config file or Snakemake has them."""
        changes = dict(config)
        scale, seed = changes.pop("scale", "default"), changes.pop("seed", None)
        if seed is not None and not (str(seed).isdecimal() and int(seed) < 2**63):
            raise UserError(f"the seed must be a whole number from 0 up, not {seed!r}")
        return cls(scale, None if seed is None else int(seed), changes, str(start))

    @property
    def flags(self) -> str:
        """What follows ``ratecheck run`` to ask for this again; empty, or with a leading space."""
        words = [] if self.scale == "default" else ["--scale", self.scale]
        words += [] if self.seed is None else ["--seed", str(self.seed)]
        for study, steps in self.changes.items():
            for step, values in steps.items():
                for key, value in values.items():
                    is_bare = isinstance(value, str) and value[:1] not in tuple("[{\"'")
                    text = value if is_bare else json.dumps(value, ensure_ascii=False)
                    words += ["--set", f"{study}.{step}.{key}={text}"]
        return "".join(f" {shlex.quote(word)}" for word in words)


class Job(Struct, kw_only=True):
    """One process's work. Its id is ``<stage>/<study>/<name>``, plus the block for a run."""

    id: str
    needs: list[str]  # ids of jobs
    recipe: dict[str, Any]  # code, settings, seed, libraries, files, and the needed jobs' keys
    key: str  # the recipe's digest
    basis: str = ""  # for a simulation, a digest of the recipe less its grid and replicates
    function: str = ""  # module:name
    place: str = ""  # file:line
    inputs: dict[str, list[str]] = {}  # each positional parameter -> the ids of its jobs
    task: dict[str, Any] = {}  # the other arguments of the stage's entry point
    snapshot: str = ""  # the file that holds the code as it was planned
    modules: list[str] = []  # the project's modules that it may import
    files: dict[str, str] = {}  # each data file or folder that it may read -> its checksum
    memory_mb: int = 500
    minutes: int = 10
    threads: int = 1
    optional: bool = False  # built only on request

    @property
    def stage(self) -> str:
        return self.id.partition("/")[0]

    @property
    def name(self) -> str:
        return self.id.partition("/")[2]

    @property
    def study(self) -> str:
        """Empty for the report."""
        return self.name.partition("/")[0]

    def outputs(self, tree: str) -> list[str]:
        folder = "results" if tree == MAIN_TREE else tree
        return [
            path.format(tree=tree, folder=folder, name=self.name) for path in OUTPUTS[self.stage]
        ]


class Step(Struct):
    """What a reader may want to know of a step. Its id is ``<stage>/<study>/<name>``."""

    name: str
    place: str  # file:line, from the project's folder; empty for a default figure
    about: str  # the docstring, which for a figure is its caption
    settings: dict[str, Any]  # all that --set can change; an axis has its list of values
    axes: list[str]
    jobs: list[str]

    @property
    def file(self) -> str:
        return self.place.rpartition(":")[0]


class Study(Struct):
    name: str
    about: dict[str, str]  # the module's TITLE, BYLINE and LINK, in lower case
    article: str  # Markdown
    steps: dict[str, Step]
    claims: dict[str, dict[str, Any]]  # id -> statement, source, ..., and its figure's name
    jobs: list[Job]


class Plan(Struct, dict=True):
    project: Project
    request: Request
    tree: str
    studies: dict[str, Study]
    summaries: list[Job] = []  # the jobs that belong to no study

    @cached_property
    def jobs(self) -> dict[str, Job]:
        """Every job by id, in an order in which they can run."""
        jobs = [job for study in self.studies.values() for job in study.jobs]
        return {job.id: job for job in jobs + self.summaries}

    @cached_property
    def claims(self) -> dict[str, dict[str, Any]]:
        return {id: c for study in self.studies.values() for id, c in study.claims.items()}

    @cached_property
    def steps(self) -> dict[str, Step]:
        return {id: step for study in self.studies.values() for id, step in study.steps.items()}

    @property
    def scale(self) -> str:
        return self.request.scale

    @property
    def seed(self) -> int:
        return self.request.seed or 0

    @property
    def figures(self) -> str:
        """The folder that users look in for figures and the ledger."""
        return self.project.figures if self.tree == MAIN_TREE else f"{self.tree}/figures"

    @property
    def latex(self) -> str:
        """The file that a manuscript inputs."""
        return f"{self.figures}/{LATEX_FILE}"

    @property
    def report(self) -> str:
        return self.outputs("report")[0]

    def outputs(self, id: str) -> list[str]:
        return self.jobs[id].outputs(self.tree)

    def of_stage(self, stage: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.stage == stage]

    def claim_job(self, claim: str) -> Job:
        return self.jobs["claims/" + claim.replace(".", "/")]

    def figure_job(self, claim: str) -> Job:
        return self.jobs[f"figure/{claim.partition('.')[0]}/{self.claims[claim]['figure']}"]

    def claims_shown_by(self, figure: Job) -> list[str]:
        return list(self._claims_by_figure.get(figure.id, []))

    @cached_property
    def _claims_by_figure(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for id in self.claims:
            found.setdefault(self.figure_job(id).id, []).append(id)
        return found

    def is_published(self, job: Job) -> bool:
        """Optional results stay out of the committed ledger."""
        return self.tree != MAIN_TREE or not job.optional

    def figure_files(self, figure: Job) -> list[str]:
        """Where users find a figure: its PNG first."""
        if not self.is_published(figure):
            return self.outputs(figure.id)
        return [f"{self.figures}/{figure.name}{suffix}" for suffix in FIGURE_FORMATS]

    def goals(self, study: str) -> list[Job]:
        """What replicating a study comes to: its figures and verdicts."""
        jobs = self.studies[study].jobs
        return [job for job in jobs if job.stage in ("claims", "figure") and not job.optional]

    def upstream(self, ids: Iterable[str]) -> list[Job]:
        """These jobs and all that they need, in an order in which they can run."""
        found, new = set[str](), self.jobs.keys() & ids
        while new:
            found |= new
            new = {need for id in new for need in self.jobs[id].needs} - found
        return [self.jobs[id] for id in sorted(found, key=self._places.__getitem__)]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {id: place for place, id in enumerate(self.jobs)}

    def write(self) -> None:
        """Leave the plan in its tree, for the jobs and commands that come later."""
        write_bytes(f"{self.tree}/plan.json", msgspec.json.encode(self), durable=False)

    @classmethod
    def read(cls, tree: str | Path) -> Plan:
        return msgspec.json.decode(Path(tree, "plan.json").read_bytes(), type=cls)
