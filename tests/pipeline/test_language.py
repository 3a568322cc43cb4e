"""What Python puts off until it is used: lazy imports, annotations and type aliases."""

import pytest

LAZY = """
    lazy import scipy.stats
    lazy from helper import level
    lazy from other import SCALE

    @rc.experiment
    def levelled():
        return {"x": level() + scipy.stats.norm.cdf(0)}

    @rc.experiment
    def scaled():
        return {"x": SCALE}
"""


def test_a_lazy_import_is_followed(paper):
    project = paper(LAZY)
    project.append("helper.py", "def level():\n    return 1\n")
    project.append("other.py", "SCALE = 3\n")
    targets = ["paper.levelled", "paper.scaled"]
    project.ratecheck("run", *targets)
    receipt = project.read_json("results/default/receipts/run/paper/levelled/0.json")
    assert "scipy" in receipt["recipe"]["libraries"]
    project.edit("helper.py", "1", "2")
    assert project.stale(*targets) == {"run/paper/levelled/0"}
    project.ratecheck("run", *targets)
    assert project.python("print(*rc.load('paper.levelled').x)") == "2.5"


@pytest.mark.parametrize(
    ("top", "inside"), [("lazy from helper import RNG", ""), ("", "from helper import RNG")]
)
def test_a_shared_generator_is_refused_however_late_it_is_imported(paper, top, inside):
    step = f"def step():\n    {inside}\n    return {{'x': RNG.normal()}}\n"
    project = paper(f"{top}\n@rc.experiment\n{step}")
    project.append("helper.py", "import numpy as np\nRNG = np.random.default_rng(0)\n")
    assert "draws from RNG" in project.ratecheck("run", "paper.step", code=1)


def test_a_late_module_may_draw_as_it_is_imported(paper):
    project = paper("lazy from helper import X\n@rc.experiment\ndef step(): return {'x': X}\n")
    project.append("source.py", "import numpy as np\nRNG = np.random.default_rng(0)\n")
    project.append("helper.py", "from source import RNG\nX = RNG.integers(10)\n")
    project.ratecheck("run", "paper.step")
    assert project.python("print(*rc.load('paper.step').x)") == "8"


ANNOTATED = """
    from pathlib import Path
    from typing import TYPE_CHECKING

    if TYPE_CHECKING:
        import numpy as np
        import pandas as pd

    type Data = Path | None
    type Numbers = list
    type Raw = rc.Run
    type Unused = int

    @rc.experiment(replicates=2)
    def read(rng: np.random.Generator, *, data: Data = None, more: Numbers | None = None) -> Later:
        return {"x": (float(data.read_text()) if data else 0) + sum(more or [])}

    @rc.metric
    def total(read: Raw) -> pd.DataFrame:
        return rc.tidy([{"x": sum(read[0]["x"])}])

    class Later(dict): ...
"""


def test_annotations_may_be_aliases_or_name_what_is_not_there_yet(paper):
    project = paper(ANNOTATED)
    project.append("number", "1")
    project.append("workflow/config/paper.yaml", "read:\n  data: number\n  more: [0.5]\n")
    project.ratecheck("run", "paper.total")
    assert project.python("print(*rc.load('paper.total').x)") == "3.0"
    project.edit("paper.py", "Unused = int", "Unused = str")
    assert project.stale("paper.total") == set()
    project.edit("number", "1", "2")
    assert "run/paper/read/0" in project.stale("paper.total")
    project.edit("workflow/config/paper.yaml", " number", "")
    project.ratecheck("run", "paper.total")
    assert project.python("print(*rc.load('paper.total').x)") == "1.0"


@pytest.mark.parametrize("kind", ["Missing", "list[Missing]", "'Missing'"])
def test_a_settings_type_must_exist(paper, kind):
    project = paper(f"@rc.experiment\ndef step(*, n: {kind} = 1): return {{}}\n")
    said = project.ratecheck("run", "paper.step", code=1)
    assert "paper.py:2" in said and "'Missing' is not defined" in said


POOLED = """
    from concurrent.futures import ProcessPoolExecutor
    from pathlib import Path

    def read(number):
        return Path(f"part{number}").read_text()

    @rc.experiment
    def step():
        with ProcessPoolExecutor(1) as pool:
            return {"x": list(pool.map(read, [1]))}
"""


def test_a_pool_of_processes_is_watched_too(paper):
    project = paper(POOLED)
    project.append("part1", "1")
    assert "would miss an edit" in project.ratecheck("run", "paper.step", code=1, cold=True)
