"""Real edits in a project, and the exact work that each one causes."""

import os
import random
import shutil
import time

import pandas as pd
import pytest

RUN = {"run/walk/ends/0", "run/walk/ends/1"}
READERS = {"metrics/walk/spread", "claims/walk/variance", "figure/walk/positions", "report"}
WALK = RUN | READERS
SPREAD = "results/default/metrics/walk/spread.csv"
CONFIG = "workflow/config/walk.yaml"


def test_a_plot_edit_redraws_and_simulates_nothing(project):
    project.edit("walk.py", '"position"', '"place"')
    assert project.rebuilt("figures/walk/positions.png") == {"figure/walk/positions"}
    assert "place" in (project / "figures/walk/positions.svg").read_text()
    project.ratecheck("verify")


@pytest.mark.parametrize(
    ("edit", "reason"),
    [
        (("lab/units.py", "1.0", "2.0"), "code changed in lab.units"),
        (("data/scale.csv", "1.0", "2.0"), "the file data/scale.csv changed"),
        (("walk.py", "drift=0.0", "drift=0.1"), "drift changed from 0.0 to 0.1"),
        (("walk.py", "mirror=True", "mirror=False"), "mirror changed"),
        (("walk.py", "replicates=200", "replicates=201"), "replicates changed"),
        ((CONFIG, "skip: 5", "skip: 6"), "skip changed from 5 to 6"),
    ],
)
def test_whatever_a_step_uses_outdates_it(project, edit, reason):
    assert "All is fresh" in project.ratecheck("status")
    project.edit(*edit, keep_date=True)
    assert project.stale() == WALK
    assert reason in project.ratecheck("verify", code=1)


def test_new_code_runs_whatever_the_bytecode_says(project):
    project.environment.pop("PYTHONDONTWRITEBYTECODE", None)
    project.python("import lab.stepping", cold=True)
    assert any(project.folder.glob("lab/__pycache__/units*"))
    before = pd.read_csv(project / SPREAD)["end"]
    project.edit("lab/units.py", "1.0", "2.0", keep_date=True)
    project.ratecheck("run", "walk.spread", cold=True)
    assert list(pd.read_csv(project / SPREAD)["end"]) == pytest.approx(list(2 * before))


def test_installed_packages_count_by_version_with_their_requirements(project):
    site = project.probe / "site-packages"
    for name, more in (("solver", "Requires-Dist: core\n"), ("core", "")):
        project.append(site / name / "__init__.py", "ONE = 1\n")
        project.append(site / f"{name}-1.dist-info/RECORD", f"{name}/__init__.py,,\n")
        project.append(site / f"{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1\n{more}")
    project.edit("lab/units.py", "STRIDE = 1.0", "import solver\nSTRIDE = solver.ONE")
    project.ratecheck("run", "walk.ends")
    project.edit(site / "core-1.dist-info/METADATA", "Version: 1", "Version: 2")
    assert "core changed from 1 to 2" in project.ratecheck("status")


def test_comments_touches_reordering_and_a_checkout_there_and_back_rerun_nothing(project):
    project.git("checkout", "--quiet", "-b", "other")
    project.edit("lab/units.py", "1.0", "3.0")
    (project / "figures/walk/positions.png").write_bytes(b"another branch's")
    project.commit()
    assert "run/walk/ends/0: code changed in lab.units" in project.run("snakemake", "--dry-run")
    project.git("checkout", "--quiet", "main")
    project.edit("lab/stepping.py", '"""The end of a walk."""', '"""Reworded."""\n    # a comment')
    project.edit("lab/stepping.py", "return 1", "return 2")  # a function that nothing calls
    project.edit("walk.py", "TITLE =", "# A line more.\nTITLE =")
    project.edit("walk.py", "[10, 20]", "[20, 10]")
    project.append(CONFIG, "# a comment\n")
    for path in project.folder.glob("[!.]*/**/*.*"):
        path.touch()
    assert project.rebuilt() == set()


def test_a_run_with_nothing_to_do_imports_no_study(project):
    project.append("lab/__init__.py", "print('imported')\n")
    assert "imported" in project.ratecheck("run", "averaging")
    assert "imported" not in project.ratecheck("run", "averaging")


def test_only_new_cells_and_replicates_are_computed(project, clone):
    for each in (project, clone):
        each.edit("walk.py", "[10, 20]}, replicates=200", "[7, 20, 10]}, replicates=230")
        each.ratecheck("run", "walk.spread")
    assert project.walks() == {7: 230, 10: 30, 20: 30}
    assert (project / SPREAD).read_bytes() == (clone / SPREAD).read_bytes()
    project.edit("walk.py", "blocks=2", "blocks=3")
    project.ratecheck("run", "walk.spread")
    assert (project / SPREAD).read_bytes() == (clone / SPREAD).read_bytes()


def test_altered_outputs_are_mended_whatever_their_dates(project):
    project.edit(SPREAD, "10,0,", "10,9,", keep_date=True)
    assert f"{SPREAD} was altered" in project.ratecheck("status")
    for path in ("figures/walk/positions.png", "results/default/runs/walk/ends/0.npz"):
        (project / path).write_bytes(b"by hand")
        os.utime(project / path, (time.time() + 1000,) * 2)
    (project / "results/default/receipts/claims/walk/variance.json").write_text("{}")
    project.ratecheck("run")
    assert project.walks() == {10: 100, 20: 100}
    assert project.git("status", "--short") == ""


def test_deleted_raw_output_is_made_again_only_when_needed(project):
    project.ratecheck("clean", "default", "--raw")
    shutil.rmtree(project / ".snakemake")
    assert project.rebuilt() == set()
    project.edit("walk.py", '"steps", "replicate", ', '"steps", ')
    assert project.rebuilt() == WALK


def test_a_fresh_clone_builds_one_figure_and_keeps_the_rest_of_the_ledger(clone):
    clone.edit("lab/units.py", "1.0", "2.0")
    assert "1 not replicated" in clone.ratecheck("run", "figures/walk/positions.pdf")
    assert list(clone.verdicts().values()) == ["replicated", "not replicated"]
    clone.ratecheck("verify")


def test_a_forced_rebuild_in_a_notebooks_environment_gives_the_same_bytes(project):
    def built():
        patterns = ("figures/**/*.*", "results/default/*/*/**/*.npz", "results/report.html")
        return [project.contents(pattern) for pattern in patterns]

    before, long = built(), project.probe / ("t" * 120)
    long.mkdir()
    project.append("matplotlibrc", "font.size: 20\n")
    project.environment |= {"TZ": "Asia/Tokyo", "PYTHONHASHSEED": "7", "TMPDIR": str(long)}
    project.environment["MPLBACKEND"] = "module://matplotlib_inline.backend_inline"
    assert project.rebuilt("--forceall", "--cores", "1", cold=True) == set(project.receipts())
    assert built() == before
    assert project.git("status", "--short") == "?? matplotlibrc\n"


# Each can be made and undone at any time.
EDITS = [
    ("lab/units.py", "1.0", "1.5"),
    ("data/scale.csv", "1.0", "0.5"),
    ("lab/stepping.py", "draws.sum()", "draws.max()"),
    ("walk.py", "[10, 20]", "[30, 10]"),
    ("walk.py", "replicates=200", "replicates=130"),
    ("walk.py", "blocks=2", "blocks=3"),
    ("walk.py", "mirror=True", "mirror=False"),
    ("walk.py", '["end"] ** 2', '["end"] ** 4'),
    (CONFIG, "skip: 5", "skip: 7"),
]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RATECHECK_EDIT_SEQUENCES", 1))))
def test_after_random_edits_an_incremental_build_equals_a_clean_one(project, tmp_path, seed):
    rng = random.Random(seed)
    for _ in range(4):
        for path, one, other in rng.sample(EDITS, 2):
            project.edit(
                path, *((one, other) if one in (project / path).read_text() else (other, one))
            )
        if rng.random() < 0.3:
            shutil.rmtree(project / f"results/default/{rng.choice(['runs', 'metrics'])}", True)
        project.ratecheck("run", rng.choice(["walk.ends", "walk.spread"]))
    clean = project.copy(tmp_path / "clean")
    for folder in ("results", "figures"):
        shutil.rmtree(clean / folder)
    for each in (project, clean):
        each.ratecheck("run")
    assert project.contents() == clean.contents()
