"""Which top-level statements may do more than bind their own names.

Such a statement may seed or advance a generator, fill a registry or set a global, so it counts for
every step that imports its module. A statement is let off only where it plainly does none of that.
"""

import ast
import re
import sys
from collections.abc import Iterator
from functools import cache

from ratecheck.pipeline.plan.syntax import Function, Module, bound_names, dotted, is_docstring

# Functions that give a plain value and change nothing, as long as their arguments are plain.
_PLAIN = re.compile(
    r"builtins\.(abs|all|any|bool|dict|divmod|float|frozenset|int|len|list|max|min|object|pow|range"
    r"|round|set|slice|sorted|str|sum|tuple)$"
    r"|(math|fractions|typing|pathlib|dataclasses|collections|enum)\.|re\.compile$|msgspec\.Meta$"
    r"|numpy\.(?!random|set|load|save|copyto|put|place|fill_|nditer|ma\.set|.*\.at$)"
)
# Those whose results may hold state, and the decorators that only wrap or mark a function.
_HARMLESS = re.compile(
    r"builtins\.(enumerate|reversed|zip|property|staticmethod|classmethod)$"
    r"|(itertools|functools|contextlib|abc)\.|numba\.(n?jit|vectorize|extending\.intrinsic)$"
    r"|numpy\.random\.(default_rng|Generator)$|ratecheck\."
)
_TRUSTED_BASES = {"numpy", "sklearn", "msgspec", "ratecheck", *sys.stdlib_module_names}


@cache
def effects(module: Module) -> list[int]:
    """The numbers of the statements that count for whoever imports the module."""
    return [n for n, node in enumerate(module.statements) if not _only_binds(module, node)]


def _only_binds(module: Module, node: ast.stmt) -> bool:
    if isinstance(node, ast.Pass) or is_docstring(node):
        return True
    if bound_names(node) in ([], ["__lazy_modules__"]):
        return False
    if not isinstance(node, Function | ast.ClassDef):
        return _changes_nothing(module, getattr(node, "value", None))
    for decorator in node.decorator_list:
        if not module.declares_step(decorator):
            named = decorator.func if isinstance(decorator, ast.Call) else decorator
            if not _is_known(module, named) or not _changes_nothing(module, decorator):
                return False
    if isinstance(node, Function):
        defaults = node.args.defaults + node.args.kw_defaults
        return all(_changes_nothing(module, default) for default in defaults)
    # A base class or a metaclass can register its subclasses.
    bases = [base.value if isinstance(base, ast.Subscript) else base for base in node.bases]
    if node.keywords or not all(_is_trusted_base(module, base) for base in bases):
        return False
    return all(_only_binds(module, each) for each in node.body)


def _is_trusted_base(module: Module, base: ast.expr) -> bool:
    if name := module.resolve(base):
        return name.partition(".")[0] in _TRUSTED_BASES
    own = [module.statements[number] for number in module.definitions.get(dotted(base), [])]
    return len(own) == 1 and all(
        isinstance(node, ast.ClassDef)
        and not node.keywords
        and not any(getattr(each, "name", "") == "__init_subclass__" for each in node.body)
        and all(dotted(b) != node.name and _is_trusted_base(module, b) for b in node.bases)
        for node in own
    )


def _changes_nothing(module: Module, value: ast.AST | None) -> bool:
    if value is None or isinstance(value, ast.Lambda):
        return True
    nodes = list(ast.walk(value))
    if any(isinstance(node, ast.NamedExpr) for node in nodes):
        return False
    if not any(isinstance(node, ast.Call | ast.comprehension | ast.Starred) for node in nodes):
        return True
    for call in _calls(value):
        # A method of a literal or of another call's result acts on that new object alone.
        if isinstance(_owner(call.func), ast.Name) and not _is_known(module, call.func):
            return False
        if any(keyword.arg == "out" for keyword in call.keywords):
            return False
    return all(_is_plain(module, node.id, set()) for node in nodes if isinstance(node, ast.Name))


def _is_plain(module: Module, name: str, seen: set[str]) -> bool:
    """Whether a name holds a library or a value that using it cannot advance."""
    if name in module.aliases:
        return all(target.partition(".")[0] in _TRUSTED_BASES for target in module.aliases[name])
    if name not in module.definitions:  # a built-in, or a comprehension's own variable
        return not any(
            isinstance(node, ast.Name | ast.alias) and name in ast.unparse(node).split()
            for statement in module.statements
            if not bound_names(statement)
            for node in ast.walk(statement)
            if not isinstance(getattr(node, "ctx", None), ast.Load)
        )
    for node in (module.statements[number] for number in module.definitions[name]):
        value = getattr(node, "value", None)
        if value is None or name in seen:
            return False
        for part in ast.walk(value):
            if isinstance(part, ast.GeneratorExp | ast.Lambda):
                return False
            if isinstance(part, ast.Call) and dotted(part.func):
                if not _PLAIN.match(module.resolve(part.func)):
                    return False
            elif isinstance(part, ast.Name) and not _is_plain(module, part.id, seen | {name}):
                return False
    return True


def _is_known(module: Module, function: ast.AST) -> bool:
    name = module.resolve(function)
    return bool(_PLAIN.match(name) or _HARMLESS.match(name))


def _owner(node: ast.AST) -> ast.AST:
    return _owner(node.value) if isinstance(node, ast.Attribute | ast.Subscript) else node


def _calls(node: ast.AST) -> Iterator[ast.Call]:
    return (each for each in ast.walk(node) if isinstance(each, ast.Call))
