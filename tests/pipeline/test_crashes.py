"""Signals, kills, a full disk, failing jobs, edits in mid-run, and a second run."""

import contextlib
import os
import random
import resource
import signal
import socket
import time

import psutil
import pytest

from tests.project import ROOT, Project

# RATECHECK_KILLS=20 makes the tests of random kills as thorough as a release needs.
KILLS = int(os.environ.get("RATECHECK_KILLS", 3))


def assert_resumes(clone):
    """The same command finishes, with the bytes of a run that nothing disturbed."""
    clone.ratecheck("run")
    assert clone.git("status", "--short") == ""


def assert_all_end(clone):
    """The held jobs end, and so do the programs that they started."""
    ids = [int(pid) for path in clone.probe.glob("held-*") for pid in path.name.split("-")[1:]]
    deadline = time.monotonic() + 20
    for pid in ids:
        with contextlib.suppress(psutil.NoSuchProcess):
            while psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                assert time.monotonic() < deadline
                time.sleep(0.02)


def kill_at_random(project, arguments, tree):
    """Kill runs just after a job finishes. None may lose finished work or a committed file."""
    rng, committed = random.Random(0), project.contents("figures/*.*")
    for kill in range(KILLS):
        before = project.receipts(tree)
        process = project.start("ratecheck", "run", *arguments)
        while project.receipts(tree) == before and process.poll() is None:
            time.sleep(0.01)
        time.sleep(rng.uniform(0, 0.25))
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, rng.choice([signal.SIGKILL, signal.SIGINT]))
        process.communicate()
        assert before.items() <= project.receipts(tree).items(), f"kill {kill}"
        assert project.contents("figures/*.*") == committed


def test_random_kills_lose_no_finished_work(clone):
    kill_at_random(clone, ["--cores", "2"], "results/default")
    assert_resumes(clone)


def test_random_kills_of_a_real_study(tmp_path):
    arguments = ["multipass.trig_example", "--scale", "smoke", "--cores", "2"]
    settings = "workflow/config/multipass.yaml"
    killed, calm = Project(tmp_path / "killed"), Project(tmp_path / "calm")
    for project in (killed, calm):
        project.append(
            "pyproject.toml", '[tool.ratecheck]\nstudies = ["ratecheck.studies.multipass"]'
        )
        project.append(settings, (ROOT / settings).read_text(encoding="utf-8"))
    calm.ratecheck("run", *arguments)
    kill_at_random(killed, arguments, "results/smoke")
    killed.ratecheck("run", *arguments)
    assert killed.contents("results/smoke/figures/**/[!.]*.*") == calm.contents(
        "results/smoke/figures/**/*.*"
    )


@pytest.mark.parametrize(
    ("command", "sent"),
    [
        (["ratecheck", "run"], signal.SIGINT),
        (["ratecheck", "run"], signal.SIGTERM),
        (["ratecheck", "run"], signal.SIGKILL),
        (["snakemake"], signal.SIGKILL),
        (["snakemake", "figures/walk/positions.png"], signal.SIGHUP),
    ],
)
def test_a_runs_processes_end_with_it(clone, command, sent):
    process = clone.start_held(*command[1:], program=command[0], cold=sent == signal.SIGKILL)
    process.send_signal(sent)
    output = process.communicate(timeout=60)[0]
    assert_all_end(clone)
    assert process.returncode != 0
    assert ("The same command resumes" in output) == (sent in (signal.SIGINT, signal.SIGTERM))
    assert clone.git("status", "--short") == ""
    clone.release()
    clone.ratecheck("run", "walk.ends")


def test_a_slow_import_ends_with_a_killed_run(paper):
    project = paper("""
        import os, pathlib, time
        pathlib.Path(os.environ["WALK_PROBE"], f"held-{os.getpid()}").touch()
        time.sleep(600)
    """)
    process = project.start_held("run")
    process.kill()
    assert_all_end(project)
    process.communicate()


def test_a_second_run_is_refused_with_the_holders_name(clone):
    process = clone.start_held("run", "walk.ends")
    output = clone.ratecheck("run", "--scale", "smoke", code=1)
    clone.release()
    assert f"process {process.pid} on {socket.gethostname()}" in output
    process.communicate(timeout=120)
    assert process.returncode == 0


def test_a_run_on_another_machine_holds_the_folder_while_it_shows_life(project):
    project.append("results/.runs/7@elsewhere", "")
    assert "process 7 on elsewhere" in project.ratecheck("run", code=1)
    os.utime(project / "results/.runs/7@elsewhere", (time.time() - 200,) * 2)
    project.ratecheck("run")


@pytest.mark.parametrize("limit", [2_000, 30_000])
def test_a_full_disk_loses_nothing(clone, limit):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    clone.environment["PYTHONDONTWRITEBYTECODE"] = "1"
    if limit > 10_000:  # the plan is stored by then, so a job is what fails
        clone.ratecheck("run", "--", "--dry-run")
    assert "File too large" in clone.ratecheck("run", code=1, cold=True, preexec_fn=fill)
    assert clone.git("status", "--short") == ""
    assert not list(clone.folder.rglob("*.partial"))


def test_a_failed_rebuild_shows_the_authors_frames_and_keeps_what_was_there(project):
    before = project.contents("results/default/runs/**/*.npz") | project.contents()
    project.edit("lab/stepping.py", "draws.sum()", "draws.smu()")
    output = project.ratecheck("run", code=1)
    assert 'File "walk.py", line' in output
    assert "lab/stepping.py:6: AttributeError" in output
    assert "pipeline" not in output.partition("Failed:")[2]
    assert "resumes" not in output
    assert project.contents("results/default/runs/**/*.npz") | project.contents() == before
    project.edit("lab/stepping.py", "draws.smu()", "draws.sum()")
    assert "All is fresh" in project.ratecheck("status")


def test_code_edited_during_a_run_does_not_reach_it(clone):
    process = clone.start_held("run", "walk", "--cores", "1")
    clone.edit("lab/units.py", "1.0", "2.0")
    clone.release()
    assert "1 replicated" in process.communicate(timeout=120)[0]
    clone.edit("lab/units.py", "2.0", "1.0")
    assert clone.git("status", "--short") == ""


def test_data_edited_during_a_run_is_refused_even_if_the_edit_is_undone(clone):
    process = clone.start_held("run", "walk.ends", "--cores", "1")
    clone.edit("data/scale.csv", "1.0", "2.0", keep_date=True)
    clone.edit("data/scale.csv", "2.0", "1.0", keep_date=True)
    clone.release()
    assert "data/scale.csv changed during the run" in process.communicate(timeout=120)[0]
    assert not clone.receipts()


def test_a_killed_job_is_reported_as_killed(clone):
    process = clone.start_held("run", "walk.ends", "--cores", "1")
    os.kill(int(next(clone.probe.glob("held-*")).name.split("-")[1]), signal.SIGKILL)
    assert "killed by signal 9" in process.communicate(timeout=120)[0]
    assert_all_end(clone)


@pytest.mark.parametrize(
    "path", ["figures/README.md", "figures/walk/positions.png", "results/report.html"]
)
def test_someone_elses_files_are_not_written_over(clone, path):
    clone.append(f"paper/{path}", "My notes")
    assert "is not ratecheck's" in clone.ratecheck("run", "--directory", "paper", code=1)
    assert (clone / "paper" / path).read_text() == "My notes"
