"""Telling a file that a result depends on from one that belongs to the machine or a library."""

import os
import sys
from pathlib import Path

from ratecheck.pipeline.failures import PACKAGE
lazy from ratecheck.pipeline.plan import modules

SYSTEM = ("/bin", "/dev", "/etc", "/lib", "/lib64", "/opt", "/proc", "/run", "/sys", "/usr", "/var")
_CACHES = ("NUMBA_CACHE_DIR", "MPLCONFIGDIR", "XDG_CACHE_HOME", "SCIKIT_LEARN_DATA")
_OF_LIBRARIES = (
    "__pycache__",
    "site-packages",
    "dist-packages",
    ".dist-info",
    ".egg-info",
    "matplotlibrc",
    "scikit_learn_data",
)


def is_input(path: Path, root: Path) -> bool:
    """Whether reading this resolved path makes a result of the project at ``root`` depend on it."""
    return is_authors(path, root) and path.is_file() and not _is_installed(path)


def is_input_folder(path: Path, root: Path) -> bool:
    """The same for listing a folder."""
    return is_authors(path / "x", root) and path.is_dir() and not _is_installed(path / "x")


def is_authors(path: Path, root: Path) -> bool:
    """Whether a path lies outside the places that the machine and the libraries keep."""
    inside = path.is_relative_to(root)
    parts = path.relative_to(root).parts if inside else path.parts
    if any(part.endswith(_OF_LIBRARIES) for part in parts):
        return False
    if any(part.startswith(".") for part in parts[:-1]):  # caches, settings and environments
        return False
    elsewhere = [str(PACKAGE), sys.prefix, sys.base_prefix, *filter(None, map(os.getenv, _CACHES))]
    for folder in (Path(each).resolve() for each in elsewhere):
        if path.is_relative_to(folder) and not (inside and root.is_relative_to(folder)):
            return False
    return inside or not any(map(path.is_relative_to, SYSTEM))


def _is_installed(path: Path) -> bool:
    folders = (Path(folder).resolve() for folder in sys.path)
    tops = (path.relative_to(f).parts[0] for f in folders if f in path.parents)
    return any(modules.installers(top) for top in tops if top.isidentifier())
