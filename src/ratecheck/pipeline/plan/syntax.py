"""One source file as the planner reads it: what each top-level statement binds, mentions and does.

Comments, docstrings, layout and function annotations do not count, and the digests are meant to be
the same on every supported Python.
"""

import ast
import builtins
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType
from typing import Any

from ratecheck.base.digest import digest
from ratecheck.pipeline.plan import modules

_DECORATORS = ("dataset", "experiment", "metric", "claim", "figure")
Function = ast.FunctionDef | ast.AsyncFunctionDef


@cache
def read(path: Path) -> bytes:
    """Each file is read once, so that the code that is digested is the code that is run."""
    return path.read_bytes()


@dataclass
class Reading:
    """What one statement comes to."""

    digest: str = ""
    names: set[str] = field(default_factory=set)  # dotted, as written
    imports: set[str] = field(default_factory=set)  # absolute, from imports within it
    strings: set[str] = field(default_factory=set)


class Module:
    """A parsed source file."""

    def __init__(self, name: str, path: Path) -> None:
        self.name, self.path = name, path
        self.package = name if path.stem == "__init__" else name.rpartition(".")[0]
        self.tree = ast.parse(read(path), path)
        self.statements: list[ast.stmt] = []
        self.definitions: dict[str, list[int]] = defaultdict(list)  # name -> statement numbers
        self.aliases: dict[str, list[str]] = defaultdict(list)  # name, or "*" -> what it imports
        self.loads: list[str] = []  # what importing this module imports
        self.defers: list[str] = []  # and what it imports lazily
        self._readings: dict[tuple[int, bool], Reading] = {}
        for node in self.tree.body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias, target, loaded in self._bindings(node):
                    self.aliases[alias].append(target)
                    (self.defers if node.is_lazy else self.loads).append(loaded)
            elif not is_docstring(node) and not _is_never_run(node):
                for bound in bound_names(node):
                    self.definitions[bound].append(len(self.statements))
                self.statements.append(node)

    @cached_property
    def code(self) -> CodeType:
        return compile(self.tree, self.path, "exec", dont_inherit=True, optimize=0)

    def resolve(self, node: ast.AST) -> str:
        """The absolute name that an expression stands for; empty if it is defined here."""
        head, dot, tail = dotted(node).partition(".")
        if not head or head in self.definitions:
            return ""
        if head in self.aliases:
            return self.aliases[head][-1] + dot + tail
        sources = ["builtins"] if hasattr(builtins, head) else self.aliases.get("*", [])
        return f"{sources[0]}.{head}{dot}{tail}" if len(sources) == 1 else ""

    def declares_step(self, decorator: ast.expr) -> bool:
        name = self.resolve(decorator.func if isinstance(decorator, ast.Call) else decorator)
        return name.startswith("ratecheck.") and name.rpartition(".")[2] in _DECORATORS

    def reading(self, number: int, as_step: bool = False) -> Reading:
        """Where the pipeline calls a function ``as_step``, its defaults are settings, not code."""
        if (number, as_step) not in self._readings:
            node, found = self.statements[number], Reading()
            if isinstance(node, Function):
                fields = dict(ast.iter_fields(node))
                kept = [each for each in node.decorator_list if not self.declares_step(each)]
                if as_step:
                    arguments: dict[str, Any] = dict(ast.iter_fields(node.args), kw_defaults=[])
                    fields["args"] = ast.arguments(**arguments)
                body = self._shape(fields.pop("body"), found)
                parameters = {a.arg for a in ast.walk(node.args) if isinstance(a, ast.arg)}
                found.names = {n for n in found.names if n.partition(".")[0] not in parameters}
                head = [fields["args"], kept, node.name, type(node).__name__]
                found.digest = digest([self._shape(head, found), body])
            else:
                found.digest = digest(self._shape(node, found))
            self._readings[number, as_step] = found
        return self._readings[number, as_step]

    def _shape(self, node: Any, found: Reading) -> Any:
        """The syntax tree as plain data. What it mentions is added to ``found``."""
        if isinstance(node, list):
            return [self._shape(child, found) for child in node if not is_docstring(child)]
        if not isinstance(node, ast.AST):
            return repr(node)
        if isinstance(node, ast.Name | ast.Attribute) and (name := dotted(node)):
            found.names.add(name)
            return name
        if isinstance(node, ast.Import | ast.ImportFrom):
            found.imports.update(name for _, *names in self._bindings(node) for name in names)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            found.strings.add(node.value)
            found.names.update(re.findall(r"@(\w[\w.]*)", node.value))  # as in pandas' query
        fields = dict(ast.iter_fields(node))
        if isinstance(node, ast.arg | Function):
            fields |= {"annotation": None, "returns": None}
        # Empty fields are left out because newer Pythons add some.
        return [type(node).__name__] + [
            [name, self._shape(value, found)]
            for name, value in fields.items()
            if value not in (None, []) and name != "kind" and (name, value) != ("is_lazy", 0)
        ]

    def _bindings(self, node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, str, str]]:
        """For each name that an import binds: what it stands for, and what has to be loaded."""
        for alias in node.names:
            if isinstance(node, ast.Import):
                top = alias.name.partition(".")[0]
                yield alias.asname or top, alias.name if alias.asname else top, alias.name
            elif self.package or not node.level:
                source = resolve_name("." * node.level + (node.module or ""), self.package)
                target = source if alias.name == "*" else f"{source}.{alias.name}"
                yield alias.asname or alias.name, target, target


@cache
def parse(module: str) -> Module | None:
    """None for a module with no Python source, such as a namespace package."""
    path = modules.file_of(module)
    return Module(module, path) if path and path.suffix == ".py" else None


def dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute) and (owner := dotted(node.value)):
        return f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else ""


def bound_names(node: ast.stmt) -> list[str]:
    """The names that a plain definition or assignment binds; none for any other statement."""
    if isinstance(node, Function | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.TypeAlias):
        return [node.name.id]
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        leaves = [leaf for target in targets for leaf in getattr(target, "elts", [target])]
        names = [leaf.id for leaf in leaves if isinstance(leaf, ast.Name)]
        return names if len(names) == len(leaves) else []
    return []


def is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_never_run(node: ast.stmt) -> bool:
    guards = ("TYPE_CHECKING", "typing.TYPE_CHECKING", "__name__ == '__main__'")
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) in guards
