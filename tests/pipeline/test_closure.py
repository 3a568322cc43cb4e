"""Which edits change the digest of a step's code."""

import importlib
import sys

import pytest

from ratecheck.base.digest import digest
from ratecheck.pipeline.plan import modules, syntax
from ratecheck.pipeline.plan.closure import Closure

FILES = {
    "__init__.py": "",
    "deep/__init__.py": "from .core import shift as moved\n",
    "deep/core.py": "import numpy as np\nK = 1\ndef shift(x):\n    return np.add(x, K)\nIDLE = 1\n",
    "other.py": "TABLE = {}\nTABLE['a'] = 1\ndef one():\n    return 1\ndef two():\n    return 2\n",
    "late.py": "def three():\n    return 3\n",
    "starred.py": "FOUR = 4\nFIVE = 5\n",
    "plugin.py": "def six():\n    return 6\n",
    "state.py": """
import numpy as np
rng = np.random.default_rng(0)
EARLIER = rng.normal(size=1)
LATER = rng.normal()
METHODS = {}
def register(function):
    METHODS[function.__name__] = function
@register
def method():
    return 7
def configure():
    global LEVEL
    LEVEL = 8
unused = configure()
A = 1
B = A
A = 2
numbers = iter([1, 2, 3])
first = list(zip(numbers, [0]))
class Base:
    def __init_subclass__(cls):
        METHODS[cls.__name__] = cls
class Child(Base):
    size = 9
""",
    "main.py": '''
import importlib
import numpy as np
import ratecheck as rc
import lab.other as other
from . import state
from .deep import moved
from .starred import *

SIZES = list(np.logspace(1, 3, 3).astype(int))

@rc.experiment(grid={"n": SIZES}, replicates=10)
def main(rng, *, n: int, noise: float = 0.5) -> str:
    """Doc."""
    from lab.late import three
    return f"{moved(n):>{n}} and {other.one() + three()!r}", FOUR, state.LATER, state.B, helper()

def helper(*, scale=1):
    return scale, "n > @LIMIT"

LIMIT = 11

def by_name():
    return importlib.import_module("lab.plugin").six()

@rc.claim("Words.")
def judged(main):
    yield 1

if __name__ == "__main__":
    print(10)
''',
}


def forget():
    for module in (modules, syntax):
        for value in vars(module).values():
            getattr(value, "cache_clear", lambda: None)()
    importlib.invalidate_caches()


@pytest.fixture
def reached(tmp_path, monkeypatch):
    def closure(path="main.py", old="", new="", step="main"):
        assert old in FILES[path]
        for name, text in (FILES | {path: FILES[path].replace(old, new)}).items():
            (tmp_path / "lab" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "lab" / name).write_text(text)
        forget()
        return Closure(f"lab.main:{step}", [], "lab")

    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    yield closure
    forget()


@pytest.mark.parametrize(
    "edit",
    [
        ("deep/core.py", "K = 1", "K = 1.0"),
        ("deep/core.py", "import numpy as np", "import cupy as np"),
        ("deep/core.py", "IDLE = 1", "K += 1"),
        ("deep/core.py", "IDLE = 1", "x = np.seterr(all='ignore')"),
        ("deep/__init__.py", "shift as", "IDLE as"),
        ("other.py", "return 1", "return 5"),
        ("other.py", "['a'] = 1", "['a'] = 2"),
        ("late.py", "3", "4"),
        ("starred.py", "4", "0"),
        ("main.py", "!r", "!s"),
        ("main.py", "from . import state", "lazy from . import state"),
        ("main.py", "import importlib", "__lazy_modules__ = ['lab.state']\nimport importlib"),
        ("main.py", "LIMIT = 11", "LIMIT = 0"),
        ("main.py", "scale=1", "scale=2"),
        ("state.py", "size=1", "size=2"),
        ("state.py", "return 7", "return 0"),
        ("state.py", "LEVEL = 8", "LEVEL = 0"),
        ("state.py", "B = A\nA = 2", "A = 2\nB = A"),
        ("state.py", "numbers, [0]", "numbers, [0, 0]"),
        ("state.py", "size = 9", "size = 0"),
    ],
)
def test_edits_that_can_change_a_result(reached, edit):
    assert reached(*edit).code != reached().code


@pytest.mark.parametrize(
    "edit",
    [
        ("deep/core.py", "IDLE = 1", "IDLE = 2"),
        ("other.py", "return 2", "return 5"),
        ("starred.py", "5", "0"),
        ("main.py", '"""Doc."""', "# no doc\n"),
        ("main.py", "n: int", "n: float"),
        ("main.py", "import importlib", "import importlib\nlazy import scipy"),
        ("main.py", "yield 1", "yield 2"),
        ("main.py", "Words.", "Other words."),
        ("main.py", "print(10)", "print(0)"),
        ("late.py", "return 3", "return (\n3\n)"),
        # These are settings, which the recipe holds by value.
        ("main.py", "1, 3, 3", "1, 4, 4"),
        ("main.py", "replicates=10", "replicates=20"),
        ("main.py", "0.5", "0.6"),
    ],
)
def test_edits_that_cannot(reached, edit):
    assert reached(*edit).code == reached().code


def test_a_module_imported_by_its_name_counts_whole(reached):
    assert reached("plugin.py", "6", "0", "by_name").code != reached(step="by_name").code


def test_libraries_are_found_through_a_reexport(reached):
    assert reached().distributions == ["numpy"]


def test_the_digest_is_the_same_on_every_python(reached):
    own = {name: code for name, code in reached().code.items() if name.startswith("lab")}
    assert digest(own) == "923003957179202c"
