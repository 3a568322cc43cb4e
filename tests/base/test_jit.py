import gc
import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core.errors import NumbaError
from numba.core.registry import cpu_target

from ratecheck.base.jit import plain_kernel

SCRIPT = """
import numpy as np
from ratecheck.problems.teacher_cnn import normalise_filter, population_gradient
{first}
points = np.random.default_rng(0).normal(size=(50, 31))
print([population_gradient(x, np.ones(25), 0).tolist() for x in points])
"""


def test_rounding_does_not_depend_on_what_was_compiled_first(tmp_path):
    def output(name, first):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / name)}
        command = [sys.executable, "-c", SCRIPT.format(first=first)]
        return subprocess.check_output(command, env=environment)

    assert output("alone", "") == output("second", "normalise_filter(np.ones(3), 2)")


def run_kernels(folder, environment=()):
    script = "import caller; print(caller.outer(1.0), sum(caller.outer._cache_hits.values()))"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")} | dict(environment)
    environment["PYTHONDONTWRITEBYTECODE"] = "1"
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=folder)
    return output.decode().split()


def test_the_cache_follows_an_authors_callees_and_needs_no_writable_folder(tmp_path):
    head = "import numpy as np\nimport ratecheck as rc\n"
    callee = head + "TABLE = np.array([{}])\n@rc.kernel\ndef inner(x):\n    return x * TABLE[0]\n"
    caller = head + "import callee\n@rc.kernel\ndef outer(x):\n    return callee.inner(x)\n"
    (tmp_path / "caller.py").write_text(caller)
    (tmp_path / "callee.py").write_text(callee.format(2))
    assert run_kernels(tmp_path) == ["2.0", "0"]
    assert run_kernels(tmp_path) == ["2.0", "1"]
    (tmp_path / "callee.py").write_text(callee.format(3))
    assert run_kernels(tmp_path) == ["3.0", "0"]
    assert run_kernels(tmp_path, {"NUMBA_CACHE_DIR": "/proc/nowhere"}) == ["3.0", "0"]


def test_the_cache_follows_a_lazy_import(tmp_path):
    callee = "import ratecheck as rc\n@rc.kernel\ndef inner(x):\n    return x * {}\n"
    caller = "lazy from callee import inner\n@rc.kernel\ndef outer(x):\n    return inner(x)\n"
    (tmp_path / "caller.py").write_text(f"import ratecheck as rc\n{caller}")
    (tmp_path / "callee.py").write_text(callee.format(2))
    assert run_kernels(tmp_path) == ["2.0", "0"]
    assert run_kernels(tmp_path) == ["2.0", "1"]
    (tmp_path / "callee.py").write_text(callee.format(3))
    assert run_kernels(tmp_path) == ["3.0", "0"]


def test_two_stored_versions_of_a_function_stay_apart_in_one_process(tmp_path):
    """As in a notebook, whose cell is edited and run again."""
    cell = "@rc.kernel\ndef g(x):\n    for _ in range(int(x)):\n"
    cell += "        print(x)\n    return x * {}\n"
    cell += "@rc.kernel\ndef f(x):\n    return g(x)\nprint(f(0.5))\n"

    def printed(*factors):
        script = "import ratecheck as rc\n" + "".join(map(cell.format, factors))
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", script], env=environment).split()

    assert printed(2) + printed(4) == printed(2, 4) == [b"1.0", b"2.0"]


PLAIN = """
import gc
import numba
import numpy as np
from ratecheck.base.jit import kernel, plain_kernel

@plain_kernel(reorder=True)
def tail(values, start):
    total = 0.0
    for value in values[start:]:
        total += max(value, -1.0)
    return total

@plain_kernel
def plain(values):
    return tail(values, 1) - tail(values, 2)

@kernel
def allocating(values):
    return np.full(2, plain(values.copy()))

values = np.random.default_rng(0).normal(size=1000)
{first}
print(plain(values), allocating(values)[1], numba.njit(lambda v: plain(v))(values))
assert abs(tail(values, 0) - np.maximum(values, -1).sum()) < 1e-10
assert len(tail.signatures) == 1 and len(tail._copy.signatures) <= 1
assert gc.isenabled()
"""


def test_a_plain_kernel_gives_one_answer_whoever_calls_it_first(tmp_path):
    def printed(cache, first):
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / cache)}
        command = [sys.executable, "-c", PLAIN.format(first=first)]
        return list(map(float, subprocess.check_output(command, env=environment).split()))

    answers = printed("compiled", "allocating(values)") + printed("python", "tail(values, 0)")
    for stored in (tmp_path / "python").glob("plain-*"):
        stored.unlink()  # so that it is compiled around a stored callee
    answers += printed("python", "tail(values, 0)")
    assert len(set(answers)) == 1
    assert answers[0] == pytest.approx(np.random.default_rng(0).normal(size=2)[1])


def test_a_plain_kernel_that_allocates_is_refused_and_leaves_numba_as_it_was():
    codegen = cpu_target.target_context.codegen()
    before = codegen._library_class
    with pytest.raises(NumbaError):
        plain_kernel(lambda n: np.empty(n).size)(3)
    assert codegen._library_class is before
    assert gc.isenabled()
