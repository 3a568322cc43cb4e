"""The steps of a study, found by importing it."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ratecheck.authoring.steps import Declaration, declaration_of
from ratecheck.pipeline.errors import UserError, unknown
from ratecheck.pipeline.failures import describe, shown
from ratecheck.pipeline.plan import modules
from ratecheck.pipeline.plan.project import Project
from ratecheck.pipeline.plan.syntax import Function, parse
from ratecheck.pipeline.plan.values import parameters_of

_CHOICES = {
    "setup": ["published", "reconstructed"],
    "evidence": ["simulation", "data", "exact law", "formula"],
}


@dataclass(frozen=True)
class Definition:
    """A data set, an experiment, a metric, a claim or a figure, as the source declares it."""

    name: str
    module: str
    function: Callable[..., Any]
    declaration: Declaration
    place: str  # file:line
    inputs: list[str]  # positional parameters
    settings: dict[str, inspect.Parameter]  # keyword-only parameters

    @property
    def stage(self) -> str:
        return self.declaration.stage

    @property
    def about(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def error(self, message: str) -> UserError:
        return UserError(f"{self.place}: {self.name} {message}")


@dataclass
class Catalogue:
    modules: list[str]
    # Data sets, experiments and metrics share one set of names, since each may be an input.
    results: dict[str, Definition] = field(default_factory=dict)
    claims: dict[str, Definition] = field(default_factory=dict)
    figures: dict[str, Definition] = field(default_factory=dict)

    def __iter__(self) -> Iterator[Definition]:
        for group in (self.results, self.claims, self.figures):
            yield from group.values()


def load(project: Project, study: str) -> Catalogue:
    top = project.modules[study]
    if not modules.locate(top):
        raise UserError(
            f"pyproject.toml lists the study {top!r}, but there is no {top.replace('.', '/')}.py "
            "or folder of that name in the project, its src/ or the environment"
        )
    if not modules.is_source(top.partition(".")[0]) and not modules.installers(
        top.partition(".")[0]
    ):
        raise UserError(f"the study {top!r} has the name of one of Python's modules; rename it")
    catalogue = Catalogue(list(_modules_of(top)))
    found: dict[int, Definition] = {}
    for name in catalogue.modules:
        for attribute, value in list(vars(_import(name, project)).items()):
            # A step that several modules hold is known by the one that defines it.
            is_own = getattr(value, "__module__", None) == name
            if (declaration := declaration_of(value)) and (id(value) not in found or is_own):
                found.pop(id(value), None)
                found[id(value)] = _definition(attribute, name, value, declaration, project)
    for step in found.values():
        groups = {"claims": catalogue.claims, "figure": catalogue.figures}
        if (other := groups.get(step.stage, catalogue.results).setdefault(step.name, step)) != step:
            raise step.error(f"is also defined at {other.place}; rename one")
    if not found:
        raise UserError(f"{top} has no step. Put @rc.experiment or @rc.claim above its functions.")
    return catalogue


def wording(claim: Definition, catalogue: Catalogue, project: Project) -> dict[str, Any]:
    """A claim's checked fields. With no figure named, its figure has the claim's own name."""
    fields = dict(claim.declaration.wording)
    fields["statement"] = fields["statement"] or claim.about
    if not fields["statement"]:
        raise claim.error('needs a statement: @rc.claim("...")')
    choices = _CHOICES | {"figure": list(catalogue.figures)}
    if project.origins:
        choices["origin"] = list(project.origins)
    for name, value in fields.items():
        if not isinstance(value, str | None):
            raise claim.error(f"has {name}={value!r}, which must be text")
        if name in choices and value is not None and value not in choices[name]:
            raise unknown(f"{name} of {claim.name},", value, choices[name], claim.place)
    return fields | {"figure": fields["figure"] or claim.name}


def _modules_of(name: str) -> Iterator[str]:
    yield name
    for folder in modules.package_folders(name):
        below = {module.name for module in pkgutil.iter_modules([folder])}
        below |= {path.parent.name for path in Path(folder).glob("*/*.py")}
        for each in sorted(below):
            is_skipped = each in ("__main__", "conftest", "tests") or each.startswith("test_")
            if each.isidentifier() and not is_skipped:
                yield from _modules_of(f"{name}.{each}")


def _import(name: str, project: Project) -> Any:
    try:
        return importlib.import_module(name)
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        if isinstance(error, SyntaxError) and error.filename:
            place = f"{shown(error.filename, project.root)}:{error.lineno}"
            raise UserError(f"{place}: SyntaxError: {error.msg}") from None
        raise UserError(f"cannot import {name}\n{describe(error, project.root, name)}") from None


def _definition(
    name: str, module: str, function: Any, declaration: Declaration, project: Project
) -> Definition:
    code = inspect.unwrap(function).__code__
    place = f"{shown(code.co_filename, project.root)}:{code.co_firstlineno}"
    parameters = parameters_of(function)
    settings = {n: p for n, p in parameters.items() if p.kind is p.KEYWORD_ONLY}
    inputs = [n for n in parameters if n not in settings]
    step = Definition(name, module, function, declaration, place, inputs, settings)
    grid = declaration.options.get("grid")
    for parameter in map(parameters.__getitem__, inputs):
        if parameter.kind is not parameter.POSITIONAL_OR_KEYWORD:
            raise step.error(f"takes `{parameter}`; a step must name each input and setting")
        if parameter.default is not parameter.empty or parameter.name in (grid or ()):
            raise step.error(
                f"takes {parameter.name} as an input. A setting goes after a star: "
                f"def {name}(..., *, {parameter.name})"
            )
    if isinstance(grid, dict):  # an iterator can be read only once
        declaration.options["grid"] = {
            axis: list(values) if isinstance(values, Iterator) else values
            for axis, values in grid.items()
        }
    source = parse(module) if modules.is_source(module.partition(".")[0]) else None
    nodes = [source.statements[n] for n in source.definitions.get(name, [])] if source else []
    if sum(isinstance(node, Function) for node in nodes) > 1:
        raise step.error("is defined twice in this file, and the second hides the first")
    return step
