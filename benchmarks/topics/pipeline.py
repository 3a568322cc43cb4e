"""The pipeline

Wall time of the commands on two cores, best of three, beside plain Snakemake with one rule and
nothing to do. The small project is the one that `ratecheck init` writes. The large one has
1,600 claims like it, in ten studies, and is planned and built only once. `fit` reads 4,000 rows.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import duration

ONE_RULE = 'rule one:\n    output: "one"\n    shell: "touch {output}"\n'


def _seconds(folder, command, before=lambda: None, tries=3):
    program, *arguments = command.split()
    times = []
    for _ in range(tries):
        before()
        start = time.perf_counter()
        call = [Path(sys.executable).with_name(program), *arguments]
        subprocess.run(call, cwd=folder, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def _enlarge(small, large):
    head, _, steps = (small / "averaging.py").read_text().partition("@rc.experiment")
    copies = (
        f"@rc.experiment{steps}".replace("errors", f"errors{n}").replace("_rate", f"_rate{n}")
        for n in range(160)
    )
    source, names = head + "\n".join(copies), [f"study{n}" for n in range(10)]
    for name in names:
        (large / f"{name}.py").write_text(source)
    (large / "pyproject.toml").write_text(f"[tool.ratecheck]\nstudies = {names}\n")


def table():
    with tempfile.TemporaryDirectory() as scratch:
        bare, small, large = (Path(scratch, name) for name in ("bare", "small", "large"))
        for folder in (bare, small, large / "results"):
            folder.mkdir(parents=True)
        (bare / "Snakefile").write_text(ONE_RULE)
        _seconds(small, "ratecheck init", tries=1)
        _enlarge(small, large)
        _seconds(large, "ratecheck init", tries=1)
        study = small / "averaging.py"
        runs = (f"{n},{k / n}\n" for n in (10, 100, 1000, 10_000) for k in range(1, 1001))
        (small / "runs.csv").write_text("n,error\n" + "".join(runs))
        (small / "imports.py").write_text("import pandas, scipy.stats")

        def forget(folder):
            for name in ("results", "figures"):
                shutil.rmtree(folder / name, ignore_errors=True)
            (folder / "results").mkdir()

        def edit():
            study.write_text(study.read_text().replace('"first draw', '"first draw.'))

        base = _seconds(bare, "snakemake --cores 1", tries=6)
        rows = {
            "one rule, nothing to do": base,
            "small: cold, to its report": _seconds(small, "ratecheck run", lambda: forget(small)),
            "small: a claim and its figure, after an edit": _seconds(
                small, "ratecheck run averaging.mean_rate", edit
            ),
            "small: `run`, nothing to do": _seconds(small, "ratecheck run"),
            "small: plain `snakemake`, nothing to do": _seconds(small, "snakemake"),
            "small: `show`": _seconds(small, "ratecheck show averaging.mean_rate"),
            "small: `verify`": _seconds(small, "ratecheck verify"),
            "small: `diff`": _seconds(small, "ratecheck diff default default"),
            "`fit`": _seconds(small, "ratecheck fit runs.csv --x n --y error"),
            "importing pandas and SciPy's statistics": _seconds(small, "python imports.py"),
            "large: planning": _seconds(large, "ratecheck status", lambda: forget(large), 1),
            "large: cold, to its report": _seconds(large, "ratecheck run", tries=1),
            "large: `run`, nothing to do": _seconds(large, "ratecheck run"),
            "large: plain `snakemake`, nothing to do": _seconds(large, "snakemake"),
            "large: `show`": _seconds(large, "ratecheck show study0.mean_rate0"),
            "large: `verify`": _seconds(large, "ratecheck verify"),
            "large: `diff`": _seconds(large, "ratecheck diff default default"),
        }
    yield "| run | time | times one rule |"
    yield "|---|--:|--:|"
    for name, seconds in rows.items():
        yield f"| {name} | {duration(seconds)} | {seconds / base:.2f} |"
