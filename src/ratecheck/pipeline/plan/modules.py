"""Where a module lives, and whether a recipe names it by its content or by its version."""

import importlib.machinery
import json
import pkgutil
import sys
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

lazy from packaging.requirements import Requirement
lazy from packaging.utils import canonicalize_name

# The libraries that ratecheck's own code computes or draws with: import name -> distributions.
# What else they require cannot move a number, so the search for requirements stops at them.
NUMERICAL = {
    "matplotlib": ["matplotlib", "numpy"],
    "numba": ["llvmlite", "numba", "numpy"],
    "numpy": ["numpy"],
    "pandas": ["numpy", "pandas"],
    "scipy": ["numpy", "scipy"],
    "sklearn": ["numpy", "scikit-learn", "scipy"],
}


def search(name: str, folders: list[str] | None) -> importlib.machinery.ModuleSpec | None:
    """Find a module as an import would, without running anything."""
    for finder in sys.meta_path:
        if not hasattr(finder, "runs_planned_code") and (spec := finder.find_spec(name, folders)):
            return spec
    return None


@cache
def locate(module: str) -> importlib.machinery.ModuleSpec | None:
    parent = module.rpartition(".")[0]
    if not parent:
        return search(module, None)
    folders = package_folders(parent)
    # Each folder's own finder, unlike an import, does not need the parent to have been imported.
    finders = filter(None, map(pkgutil.get_importer, folders))
    return next(filter(None, (finder.find_spec(module) for finder in finders)), None)


def package_folders(module: str) -> list[str]:
    spec = locate(module)
    return list(spec.submodule_search_locations or []) if spec else []


def file_of(module: str) -> Path | None:
    spec = locate(module)
    return Path(spec.origin) if spec and spec.origin and spec.has_location else None


@cache
def is_source(top: str) -> bool:
    """Whether a top-level module counts by content: all but Python's own and released packages."""
    if top == "ratecheck":
        return True
    return top not in sys.stdlib_module_names and locate(top) is not None and not installers(top)


@cache
def installers(top: str) -> list[str]:
    """The distributions that put a top-level module where it is found.

    One that was installed from a folder or a repository does not count, since its code can change
    while its version stays.
    """
    file = file_of(top)
    places = [Path(folder) for folder in package_folders(top)] or ([file] if file else [])
    found = []
    for place in places:
        for distribution, listing in _listings(place.parent):
            if f"\n{place.name}/" in listing or f"\n{place.name}," in listing:
                origin = json.loads(distribution.read_text("direct_url.json") or "{}")
                if not {"dir_info", "vcs_info"} & origin.keys():
                    found.append(distribution.name)
    return found


@cache
def distributions(top: str) -> frozenset[str]:
    """The installed distributions whose versions settle what a library does."""
    if top in NUMERICAL:
        return frozenset(NUMERICAL[top])
    numerical = {"scikit-learn" if name == "sklearn" else name: name for name in NUMERICAL}
    found: set[str] = set()
    pending = [] if top in sys.stdlib_module_names else list(installers(top))
    while pending:
        name = canonicalize_name(pending.pop())
        if name in numerical:
            found.update(NUMERICAL[numerical[name]])
        elif name not in found and name != "ratecheck" and version(name):
            found.add(name)
            # A requirement of some platforms alone would tie the ledger to one of them.
            required = map(Requirement, metadata.requires(name) or [])
            pending += [r.name for r in required if not r.marker or _is_numerical(r, numerical)]
    return frozenset(found)


@cache
def version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def _is_numerical(requirement: Any, numerical: dict[str, str]) -> bool:
    return requirement.name in numerical and "extra" not in str(requirement.marker)


@cache
def _listings(folder: Path) -> list[tuple[metadata.Distribution, str]]:
    """Each distribution in a folder, with the text of its list of files."""
    found = []
    for distribution in metadata.distributions(path=[str(folder)]):
        listing = distribution.read_text("RECORD") or ""
        if not listing and folder.name.endswith("-packages"):  # as a system's packages are
            tops = (distribution.read_text("top_level.txt") or "").split()
            listing = "".join(f"{top}/\n{top}.py,\n" for top in tops)
        found.append((distribution, "\n" + listing))
    return found
