"""A store of compiled functions, in which each file is named by all that went into it.

numba's own cache goes by the date of one source file. It misses an edit to a callee elsewhere,
fails where no folder is writable, and shares an index between processes with no lock. Here the name
comes from the very objects that numba compiles, and each file appears whole or not at all.
"""

import contextlib
import enum
import hashlib
import itertools
import os
import pickle
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.bytecode import FunctionIdentity
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from numba.core.typing.templates import builtin_registry
from platformdirs import user_cache_path

# What these hold is settled by their versions, so it is enough to name it.
_FIXED = {"numba", "llvmlite", "numpy", "scipy", *sys.stdlib_module_names}
# The attributes in which numba's wrappers keep the Python function that they compile.
_WRAPPED = ("py_func", "_defn", "_pyfunc", "_dispatcher", "class_type", "class_def")


def _number_functions_uniquely() -> None:
    """numba names a symbol by its function and a count that starts at 1 in every process.

    Two versions of one function, stored by different processes and loaded by a third, would then
    share a name, and a caller would be linked to the wrong one.
    """
    FunctionIdentity._unique_ids = itertools.count(uuid.uuid4().int >> 72)


_number_functions_uniquely()
os.register_at_fork(after_in_child=_number_functions_uniquely)


def folder() -> Path:
    configured = os.environ.get("NUMBA_CACHE_DIR")
    return Path(configured) if configured else user_cache_path("ratecheck")


class MachineCode(NullCache):
    """Takes the place of a numba dispatcher's cache."""

    def __init__(self, dispatcher: Any) -> None:
        self._dispatcher = dispatcher

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        target_context.refresh()
        if path := self._path(sig, target_context.codegen()):
            with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
                return CompileResult._rebuild(target_context, *pickle.loads(path.read_bytes()))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        path = self._path(sig, cres.codegen)
        if path is None or cres.library.has_dynamic_globals or cres.lifted:
            return
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
        with contextlib.suppress(OSError):  # with nowhere to write, each process compiles
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                partial.write_bytes(dumps(cres._reduce()))
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)

    def _path(self, signature: Any, codegen: Any) -> Path | None:
        versions = [sys.version, numba.__version__, llvmlite.__version__, np.__version__]
        options = [getattr(numba.config, name) for name in ("OPT", "BOUNDSCHECK", "LOOP_VECTORIZE")]
        classes = tuple(getattr(each, "instance_class", None) for each in signature)
        parts = [*versions, options, codegen.magic_tuple(), signature]
        text = repr([*parts, *_describe((self._dispatcher, classes), set(), [])])
        if " at 0x" in text:  # an object that is known only by its address in this process
            return None
        name = hashlib.sha256(text.encode()).hexdigest()[:32]
        return folder() / f"{self._dispatcher.py_func.__name__}-{name}.bin"


def _describe(value: Any, seen: set[Any], names: list[str]) -> Iterator[Any]:
    """All that compiled code can take from a value. ``names`` are those that the code mentions."""
    if isinstance(value, np.ndarray):
        yield value.dtype, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    elif isinstance(value, tuple | list):
        yield type(value).__name__, getattr(value, "_fields", None), len(value)
        for each in value:
            yield from _describe(each, seen, names)
    elif isinstance(value, dict):
        yield from _describe(list(value.items()), seen, names)
    elif isinstance(value, set | frozenset):
        yield sorted(map(repr, value))
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames
        yield value.co_argcount, value.co_kwonlyargcount, value.co_flags
        yield from _describe(value.co_consts, seen, names)
    elif isinstance(value, ModuleType):
        yield value.__name__
        visit = (value.__name__, *names)
        if value.__name__.partition(".")[0] not in _FIXED and visit not in seen:
            seen.add(visit)
            yield from _describe([getattr(value, name, None) for name in names], seen, names)
    elif callable(value):
        yield from _describe_callable(value, seen)
    else:
        yield repr(value)


def _describe_callable(value: Any, seen: set[Any]) -> Iterator[Any]:
    module = getattr(value, "__module__", None) or ""
    yield module, getattr(value, "__qualname__", None) or getattr(value, "__name__", repr(value))
    if id(value) in seen:
        return
    seen.add(id(value))
    parts = [getattr(value, name) for name in _WRAPPED if hasattr(value, name)]
    if parts:
        parts += [getattr(value, "targetoptions", None), getattr(value, "locals", None)]
    elif module.partition(".")[0] in _FIXED:
        return
    elif isinstance(value, FunctionType):
        names = _names(value.__code__)
        parts = [value.__code__, value.__defaults__, value.__kwdefaults__, *_overloads(value)]
        parts += [cell.cell_contents for cell in value.__closure__ or ()]
        yield from _describe([*parts, *(_global(value, name) for name in names)], seen, names)
        return
    elif isinstance(value, enum.EnumMeta):
        parts = [repr(value.__members__)]
    elif isinstance(value, type):
        methods = [each for each in vars(value).values() if isinstance(each, FunctionType)]
        parts = [getattr(value, "_fields", None), getattr(value, "_field_defaults", None)]
        parts += methods
    yield from _describe(parts, seen, [])


def _global(function: FunctionType, name: str) -> Any:
    """A lazy import is carried out for good, since numba would take its placeholder as it is."""
    if isinstance(function.__globals__.get(name), LazyImportType):
        function.__globals__[name] = function.__globals__[name].resolve()
    return function.__globals__.get(name)


def _names(code: CodeType) -> list[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return sorted(set(code.co_names).union(*inner))


def _overloads(function: FunctionType) -> list[Any]:
    """What numba compiles in place of a plain function."""
    templates = (each for each in builtin_registry.functions if each.key is function)
    return [getattr(template, "_overload_func", None) for template in templates]
