"""The example projects, run as an outsider would run them: against the built wheel."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from ratecheck.pipeline.plan import project as projects
from tests.project import ROOT, Project


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Makes a project's commands use the unpacked wheel, and not this checkout."""
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    site = folder / "site-packages"
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(site)

    def in_folder(path):
        project = Project(path)
        project.environment["PYTHONPATH"] = os.fspath(site)
        assert project.python("print(rc.__file__)") == str(site / "ratecheck/__init__.py")
        return project

    return in_folder


def built_and_cloned(installed, name, tmp_path, *targets):
    """Run an example and commit it. Returns it, and a clone elsewhere that has verified."""
    made = shutil.ignore_patterns("figures", "results", ".snakemake", "__pycache__")
    project = installed(shutil.copytree(ROOT / "examples" / name, tmp_path / name, ignore=made))
    project.ratecheck("init")
    project.ratecheck("run", *targets)
    assert set(project.verdicts().values()) == {"replicated"}
    project.commit()
    project.git("clone", "--quiet", ".", str(tmp_path / "else where/clone"))
    clone = installed(tmp_path / "else where/clone")
    assert "match the code" in clone.ratecheck("verify")
    return project, clone


def test_acceleration_follows_its_helper_package(installed, tmp_path):
    project, clone = built_and_cloned(installed, "acceleration", tmp_path, "latex")
    assert (clone / "figures/latex/acceleration/convergence.pdf").exists()
    for each in project, clone:
        each.edit("descent/methods.py", "k / (k + 3)", "0.5")
    said = clone.ratecheck("verify", code=1)
    assert "stale: acceleration.nesterov_rate (code changed in descent.methods)" in said
    project.ratecheck("run", "acceleration.nesterov_rate")
    assert project.verdicts()["acceleration.nesterov_rate"] == "not replicated"


def test_runge_kutta_follows_its_script_and_its_table(installed, tmp_path):
    project, clone = built_and_cloned(installed, "runge_kutta", tmp_path)
    clone.edit("integrate.awk", "(n + c) * h", "n * h")
    said = clone.ratecheck("verify", code=1)
    assert "stale: orders.heun (the file integrate.awk changed)" in said

    project.edit("tableaux.csv", "1/6,1/3,1/3,1/6", "1/4,1/4,1/4,1/4")
    assert "the file tableaux.csv changed" in project.ratecheck("status")
    project.ratecheck("run")
    assert project.verdicts() == {"orders.heun": "replicated", "orders.classical": "not replicated"}


def test_outside_any_project_the_wheel_lists_our_own_claims(installed, tmp_path):
    (tmp_path / "empty").mkdir()
    listed = installed(tmp_path / "empty").ratecheck("list", cold=True)
    studies = projects.read(ROOT).modules
    assert len(studies) == 5
    for study in studies:
        assert listed.count(f"{study}.") > 10
    assert list((tmp_path / "empty").iterdir()) == []
