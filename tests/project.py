"""A project in a folder of its own, which tests edit and run as its author would."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from collections import Counter
from pathlib import Path

from tests.warm import Command, as_from_a_terminal

ROOT = Path(__file__).parents[1]
TOY = ROOT / "tests/pipeline/toy"


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.probe = folder.with_name(f"{folder.name}.probe")
        self.probe.mkdir(parents=True, exist_ok=True)
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("GIT_", "RATECHECK"))}
        paths = [str(self.probe / "site-packages"), inherited.get("PYTHONPATH", "")]
        self.environment = inherited | {
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
            "WALK_PROBE": str(self.probe),
        }

    @classmethod
    def toy(cls, folder):
        shutil.copytree(TOY, folder, ignore=shutil.ignore_patterns("__pycache__"))
        project = cls(folder)
        project.ratecheck("init")
        return project

    @classmethod
    def of(cls, folder, source):
        """A project of one study, `paper`."""
        project = cls(folder)
        project.append("pyproject.toml", '[tool.ratecheck]\nstudies = ["paper"]\n')
        project.append("paper.py", "import ratecheck as rc\n" + textwrap.dedent(source))
        return project

    def copy(self, folder):
        shutil.copytree(self.folder, folder, symlinks=True)
        return Project(folder)

    def __truediv__(self, path):
        return self.folder / path

    def append(self, path, text):
        (self / path).parent.mkdir(parents=True, exist_ok=True)
        with (self / path).open("a", encoding="utf-8") as file:
            file.write(text)

    def edit(self, path, old, new, keep_date=False):
        text, before = (self / path).read_text(encoding="utf-8"), (self / path).stat()
        assert old in text
        (self / path).write_text(text.replace(old, new), encoding="utf-8")
        if keep_date:
            os.utime(self / path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def start(self, program, *arguments, cwd=".", cold=False, preexec_fn=as_from_a_terminal):
        """A ``cold`` command starts a new interpreter, as the user's does."""
        command = [str(Path(sys.executable).with_name(program)), *arguments]
        if not cold:
            return Command(command, self / cwd, self.environment)
        return subprocess.Popen(
            command,
            cwd=self / cwd,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            preexec_fn=preexec_fn,
        )

    def run(self, program, *arguments, code=0, **options):
        process = self.start(program, *arguments, **options)
        output = process.communicate(timeout=900)[0]
        assert process.returncode == code, output
        assert "Traceback" not in output, output
        return output

    def ratecheck(self, *arguments, **options):
        return self.run("ratecheck", *arguments, **options)

    def python(self, code, **options):
        script = f"import ratecheck as rc\n{textwrap.dedent(code)}"
        return self.run("python", "-c", script, **options).strip()

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        command = ["git", *identity, "-c", "commit.gpgsign=false", *arguments]
        return subprocess.check_output(command, cwd=self.folder, env=self.environment, text=True)

    def commit(self):
        if not (self / ".git").exists():
            self.git("init", "--quiet", "--initial-branch", "main")
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "Work")

    def receipts(self, tree="results/default"):
        """When each job last finished."""
        folder = self / tree / "receipts"
        return {
            path.relative_to(folder).with_suffix("").as_posix(): self.read_json(path)["finished"]
            for path in folder.rglob("[!.]*.json")
        }

    def rebuilt(self, *arguments, **options):
        """The jobs that plain Snakemake runs."""
        before = self.receipts()
        self.run("snakemake", *arguments, **options)
        return {job for job, time in self.receipts().items() if before.get(job) != time}

    def stale(self, *arguments):
        listed = self.ratecheck("status", *arguments).splitlines()
        return {line.strip() for line in listed if line.startswith("  ")}

    def walks(self):
        """How many replicates of each length the toy has simulated since this was last asked."""
        counts, calls = Counter(), self.probe / "calls"
        for line in calls.read_text().splitlines() if calls.exists() else []:
            counts[int(line.split()[0])] += int(line.split()[1])
        calls.unlink(missing_ok=True)
        return dict(counts)

    def start_held(self, *arguments, program="ratecheck", **options):
        """Start a run, and return once the toy's walk is running and waits for `release`."""
        (self.probe / "hold").touch()
        process = self.start(program, *arguments, **options)
        while not any(self.probe.glob("held-*")):
            assert process.poll() is None, process.communicate()[0]
            time.sleep(0.02)
        return process

    def release(self):
        (self.probe / "hold").unlink()

    def read_json(self, path):
        return json.loads((self / path).read_bytes())

    def verdicts(self, folder="figures"):
        return {c["id"]: c["verdict"] for c in self.read_json(f"{folder}/claims.json")["claims"]}

    def contents(self, pattern="figures/**/*.*"):
        files = filter(Path.is_file, self.folder.glob(pattern))
        return {path.relative_to(self.folder): path.read_bytes() for path in files}
