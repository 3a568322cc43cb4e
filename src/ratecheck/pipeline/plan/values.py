"""A setting's type, and its value as plain data in a recipe and as an object in a step."""

import copy
import inspect
import json
import typing
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PurePath
from types import SimpleNamespace
from typing import Any

import msgspec
lazy import numpy as np

from ratecheck.authoring.steps import declaration_of

_WORDS = {"true": True, "false": False, "null": None, "none": None}


def parameters_of(function: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    """An annotation may name what only a type checker imports, and is then a `ForwardRef`."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF).parameters


def unaliased(kind: Any) -> Any:
    """What a name from a ``type`` statement stands for."""
    return unaliased(kind.__value__) if isinstance(kind, typing.TypeAliasType) else kind


def type_of(function: Callable[..., Any], name: str) -> Any:
    """A setting's annotation or, without one, the type of the value that the source gives it."""
    parameter = parameters_of(function)[name]
    if parameter.annotation is not parameter.empty:
        alone = SimpleNamespace(__annotations__={name: parameter.annotation})
        names = inspect.unwrap(function).__globals__
        return unaliased(typing.get_type_hints(alone, names, include_extras=True)[name])
    declaration = declaration_of(function)
    grid = declaration.options.get("grid", {}) if declaration else {}
    if name in grid:
        is_one = isinstance(grid[name], str) or not isinstance(grid[name], Iterable)
        return _common_type([grid[name]] if is_one else grid[name])
    return Any if parameter.default is parameter.empty else _type_like(parameter.default)


def plain(value: Any) -> Any:
    """What the source gave, as JSON can hold it."""
    if hasattr(value, "tolist"):  # NumPy's and pandas'
        return plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [plain(each) for each in value]
    if isinstance(value, Mapping):
        return {key: plain(each) for key, each in value.items()}
    if isinstance(value, PurePath):
        return value.as_posix()
    if callable(value):
        raise TypeError("a function is no setting. Pass its name, and look that up in the step")
    return msgspec.to_builtins(value, order="deterministic")


def checked(value: Any, kind: Any, is_text: bool, place: Callable[[str], str]) -> Any:
    """A value of this type as plain data, or a ValueError. ``place`` normalises a path.

    ``is_text`` says that the value was typed in YAML or on the command line.
    """

    def decode(kind: type, value: Any) -> Any:
        made = _decode(kind, _literals(value) if kind.__name__ == "ndarray" else value)
        return Path(place(value)) if isinstance(made, PurePath) else made

    if value == "" and type(None) in typing.get_args(kind) and str not in typing.get_args(kind):
        return None
    if is_text and _is_open(kind):
        value = _literals(value)
    try:
        made = plain(msgspec.convert(value, kind, strict=False, dec_hook=decode))
    except msgspec.ValidationError:  # such as .5, +1 or 1_000, which JSON would not write
        made = plain(msgspec.convert(_literals(value), kind, strict=False, dec_hook=decode))
    stored = json.loads(json.dumps(made, allow_nan=False))
    if stored != made and plain(typed(stored, kind, Path())) != made:
        raise TypeError("its keys would become text. Annotate their type, as in dict[int, float]")
    return stored


def typed(value: Any, kind: Any, root: Path) -> Any:
    """Plain data as a new object of its type, which a step may change without harm."""

    def decode(kind: type, value: Any) -> Any:
        made = _decode(kind, value)
        return root / made if isinstance(made, PurePath) else made

    return msgspec.convert(copy.deepcopy(value), kind, str_keys=True, dec_hook=decode)


def form(value: Any, classes: set[str]) -> str:
    """What tells a setting from others of the same plain data. Its classes join ``classes``."""
    kind = type(value)
    if kind is dict:
        return str([(key, form(each, classes)) for key, each in value.items()])
    if kind in (list, tuple, set, frozenset):
        inner = " or ".join(sorted({form(each, classes) for each in value} - {""}))
        if inner:
            return f"{kind.__name__} of {inner}"
        return "" if kind is list else kind.__name__
    if value is None or kind in (int, float, str, bool):
        return ""
    classes.add(f"{kind.__module__}.{kind.__qualname__}")
    return kind.__name__


def with_types(function: Callable[..., Any], root: Path) -> Callable[..., Any]:
    """The function, taking its settings as plain data and passing them on as their own types."""
    parameters = parameters_of(function).values()
    kinds = {p.name: type_of(function, p.name) for p in parameters if p.kind is p.KEYWORD_ONLY}
    simple = (int, float, int | float, str, bool)
    kinds = {name: kind for name, kind in kinds.items() if kind not in simple}

    def call(**arguments: Any) -> Any:
        for name in kinds.keys() & arguments.keys():
            arguments[name] = typed(arguments[name], kinds[name], root)
        return function(**arguments)

    return call


def _decode(kind: type, value: Any) -> Any:
    kind = typing.get_origin(kind) or kind
    if issubclass(kind, PurePath) and isinstance(value, str) and value:
        return Path(value)
    if kind.__name__ == "ndarray":
        return np.array(value)
    raise TypeError(f"Expected `{kind.__name__}`")


def _type_like(value: Any) -> Any:
    if isinstance(value, list | range):
        return list[_common_type(value)]  # type: ignore[misc]
    if type(value) is tuple:
        return tuple[_common_type(value), ...]  # type: ignore[misc]
    if type(value) is dict:
        keys = {type(key) for key in value}
        return dict[keys.pop() if len(keys) == 1 else Any, _common_type(value.values())]  # type: ignore[misc]
    if getattr(value, "ndim", None) == 0:
        return _type_like(value.item())
    if isinstance(value, PurePath):
        return Path
    if value is None or callable(value):
        return Any
    # Whoever wrote `noise=1` may well try 0.5.
    return int | float if type(value) is int else type(value)


def _common_type(values: Iterable[Any]) -> Any:
    kinds = {_type_like(value) for value in values}
    if kinds == {int | float, float}:
        return int | float
    return kinds.pop() if len(kinds) == 1 else Any


def _is_open(kind: Any) -> bool:
    """Whether a type leaves it open what its text stands for."""
    kind = unaliased(kind)
    return kind in (Any, list, tuple, dict) or any(map(_is_open, typing.get_args(kind)))


def _literals(value: Any) -> Any:
    if isinstance(value, list):
        return [_literals(each) for each in value]
    if isinstance(value, dict):
        return {key: _literals(each) for key, each in value.items()}
    if not isinstance(value, str):
        return value
    for number in (int, float):
        try:
            return number(value)
        except ValueError:
            continue
    return _WORDS.get(value.lower(), value)
