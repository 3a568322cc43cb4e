"""What the rules ask of the plan: each job's inputs, resources and reason.

Snakemake goes by file times, which miss edits to imported code and follow a mere ``touch``. So the
first input of every job is its order, which is issued anew when the job is stale by its receipt,
and the inputs of a fresh job are marked ancient. Snakemake's own triggers stay on for other rules.
"""

import atexit
import contextlib
import difflib
import gc
import os
import re
import signal
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec
from snakemake.io import ancient, report

from ratecheck.base.memory import require_memory
from ratecheck.pipeline.errors import UserError, unknown
from ratecheck.pipeline.files import write_bytes
from ratecheck.pipeline.plan import project as projects
from ratecheck.pipeline.plan.model import (
    FIGURE_FORMATS,
    LATEX_FILE,
    LEDGER_FILES,
    MAIN_TREE,
    OUTPUTS,
    Job,
    Plan,
    Request,
)
from ratecheck.pipeline.publish import ledger, summary
from ratecheck.pipeline.publish.latex import export
from ratecheck.pipeline.run import orders, progress, session
from ratecheck.pipeline.run.orders import Order
from ratecheck.pipeline.run.session import Session

STAGES = (*OUTPUTS, "publish", "ledger", "latex")


class Rules:
    # As a rule's parameters, these paths would be published in Snakemake's report.
    command = (
        '"$RATECHECK_PYTHON" -I -S "$RATECHECK_CLIENT" {input.order:q} {output:q} > {log:q} 2>&1'
    )

    def __init__(self, workflow: Any, config: dict[str, Any]) -> None:
        os.environ["RATECHECK_PYTHON"] = sys.executable
        os.environ["RATECHECK_CLIENT"] = str(Path(__file__).with_name("client.py"))
        self.workflow = workflow
        self._orders: dict[tuple[str, str], Order] = {}
        self._first_of: dict[str, str] = {}  # a recipe's key -> the first tree that will build it
        if not workflow.is_main_process:  # a cluster's job follows its order, as it was submitted
            self.session, self.plan = None, Plan.read(os.environ["RATECHECK_TREE"])
            return
        self.session = Session.current or self._open_session(config)
        self.plan = next(iter(self.session.plans.values()))
        self.session.builds = False
        os.environ["RATECHECK_TREE"] = self.plan.tree
        for plan in self.session.plans.values():
            plan.write()

    # What the rules call while they are defined.

    def outputs(self, stage: str) -> list[str]:
        figures = self.plan.project.figures
        published = {
            "publish": [f"{figures}/{{name}}{suffix}" for suffix in FIGURE_FORMATS],
            "ledger": [f"{figures}/{name}" for name in LEDGER_FILES],
            "latex": [f"{figures}/{LATEX_FILE}"],
        }
        return (OUTPUTS | published)[stage]

    def log(self, stage: str) -> str:
        places = {
            "report": "{folder}/logs/report.log",
            "publish": "results/logs/publish/{name}.log",
            "ledger": "results/logs/ledger.log",
            "latex": "results/logs/latex.log",
        }
        return places.get(stage, f"{{tree}}/logs/{stage}/{{name}}.log")

    def names(self, stage: str) -> str:
        """A pattern for the names of a stage's jobs, so that other rules may write beside them."""
        block = r"/\d+" if stage == "run" else ""
        return f"(?:{'|'.join(map(re.escape, self.plan.studies))})/[^/]+{block}"

    def goals(self, study: str | None = None) -> Callable[..., list[Any]]:
        """The files to ask for to build one study, or else all that the session wants."""

        def files(_: Any) -> list[Any]:
            if self.session is None:
                return []
            self._note_mode()
            found: list[Any] = []
            for tree, plan in self.session.plans.items():
                ids = [job.id for job in plan.goals(study)] if study else self.session.wanted
                # Leaving out what is fresh spares Snakemake the graph behind it.
                for id in ["report"] if ids is None else ids:
                    if self.session.lacks(tree, id) or self._wants_whole_graph:
                        found += plan.outputs(id)
                found.append(ancient(f"{tree}/plan.json"))
                if self.workflow.execution_settings is None and ids is None:
                    figures = (job for job in plan.of_stage("figure") if not job.optional)
                    found += [report(plan.outputs(j.id)[0], category=j.study) for j in figures]
            return found

        return files

    def inputs(self, stage: str) -> Callable[..., dict[str, Any]]:
        def files(wildcards: Any) -> dict[str, Any]:
            order = self._order(stage, wildcards)
            path = orders.path_of(order.tree, order.job.id)
            if order.why:
                return {"order": path, "needs": order.inputs}
            needs = order.inputs if order.forced else [ancient(each) for each in order.inputs]
            return {"order": ancient(path), "needs": needs}

        return files

    def why(self, stage: str) -> Callable[..., str]:
        # Snakemake does not compare a parameter that takes `output` with the last run's.
        def reason(wildcards: Any, output: Any) -> str:
            order = self._order(stage, wildcards)
            return f"{order.job.id}: {order.why or 'its recipe is unchanged'}"

        return reason

    def of_job(self, stage: str, field: str) -> Callable[..., Any]:
        return lambda wildcards: getattr(self._order(stage, wildcards).job, field)

    # What they call as the run starts.

    def start(self) -> None:
        assert self.session is not None
        for each in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(each) is not signal.SIG_IGN:  # as under nohup
                signal.signal(each, self._interrupt)
        if all(job.rule.name in STAGES or job.is_norun for job in self.workflow.dag.needrun_jobs()):
            progress.take_over(self.session)
            if self.workflow.local_exec:
                # It is there to spare a cluster. With it, every finished job leaves a timer that
                # wakes the scheduler each second, and the last one delays the exit.
                self.workflow.scheduler.job_rate_limiter = None

    def _note_mode(self) -> None:
        """Whether this is a real run is known only once Snakemake starts on the graph."""
        assert self.session is not None
        if self.workflow.execution_settings is not None and not self.workflow.dryrun:
            self.session.builds = True
            if self.session is Session.current:
                progress.take_over(self.session)

    def _interrupt(self, *_: Any) -> None:
        assert self.session is not None
        if not self.session.interrupted:
            self.session.interrupted = True
            self.session.workers.close()
            raise KeyboardInterrupt

    def _open_session(self, config: dict[str, Any]) -> Session:
        """Under plain Snakemake, the session lasts as long as the process."""
        project = (
            projects.find(Path.cwd(), Path(self.workflow.main_snakefile).parent)
            or projects.default()
        )
        known = [*project.modules, "scale", "seed"]
        for key in sorted(config.keys() - set(known)):  # any other may be for the user's own rules
            if difflib.get_close_matches(key, known, cutoff=0.75):
                raise unknown("study or setting", key, known)
        request = Request.from_config({k: v for k, v in config.items() if k in known}, Path.cwd())
        lifetime = contextlib.ExitStack()
        lifetime.callback(self._print_tally, Path.cwd())
        self.session = None
        # The targets are not known yet, so a damaged ledger is refused when it is to be written.
        opened = lifetime.enter_context(session.opened(project, [request], is_whole=True))
        atexit.register(gc.freeze)  # or Python sweeps the whole plan several times as it ends
        atexit.register(_close, lifetime)
        return opened

    def _print_tally(self, folder: Path) -> None:
        if self.session and self.session.builds and not self.session.failed:
            ids = {id for _, id in self._orders if id in self.plan.jobs}
            asked = self.workflow.dag_settings.targets
            ids |= {
                job.id
                for study in set(asked) & self.plan.studies.keys()
                for job in self.plan.goals(study)
            }
            ids |= {"report"} if set(asked) <= {"all"} else set()
            stale = self.session.stale[self.plan.tree]
            if ids and not ids & stale.keys():
                with contextlib.chdir(folder):
                    print(summary.of_run(self.plan, ids, stale))

    @property
    def _is_forced(self) -> bool:
        asked = self.workflow.dag_settings
        return bool(asked.forceall or asked.forcerun or asked.forcetargets)

    @property
    def _wants_whole_graph(self) -> bool:
        """As in a forced run, Snakemake's own report, or a drawing of the graph."""
        return self._is_forced or self.workflow.execution_settings is None

    def _order(self, stage: str, wildcards: Any) -> Order:
        folder = wildcards.get("tree") or wildcards.get("folder") or "results"
        tree = MAIN_TREE if folder == "results" else folder
        id = "/".join(filter(None, [stage, wildcards.get("name")]))
        if (tree, id) not in self._orders:
            path = orders.path_of(tree, id)
            self._orders[tree, id] = self._issue(tree, id) if self.session else orders.read(path)
        return self._orders[tree, id]

    def _issue(self, tree: str, id: str) -> Order:
        assert self.session is not None
        if tree not in self.session.plans:
            raise UserError(f"this run builds {self.plan.tree}, and {id} was asked for in {tree}")
        self._note_mode()
        plan, stale = self.session.plans[tree], self.session.stale[tree]
        job, why, outputs = _job(plan, id, stale)
        needs = {need: (plan.jobs[need].key, plan.outputs(need)) for need in job.needs}
        order = Order(
            why, time.time() if why else 0, tree, plan.project.root, job, needs, self._is_forced
        )
        if why and job.function and (first := self._first_of.setdefault(job.key, tree)) != tree:
            order.after = job.outputs(first)
        if id == "latex":
            order.after = self.outputs("ledger")
        path = orders.path_of(tree, id)
        write_bytes(path, msgspec.json.encode(order), durable=False)
        if why:
            for output in filter(Path.exists, map(Path, outputs)):
                if output.stat().st_mtime_ns >= Path(path).stat().st_mtime_ns:
                    os.utime(output, (1, 1))  # dated by a clock that ran ahead
        if (why or order.forced) and self.workflow.execution_settings is not None:
            self._prepare_to_run(order)
        return order

    def _prepare_to_run(self, order: Order) -> None:
        assert self.session is not None
        if self.workflow.touch:
            raise UserError(
                f"--touch cannot make {order.job.id} fresh ({order.why or 'forced'}), as results "
                "are judged by their content and not their dates. Run it without --touch."
            )
        if not self.workflow.local_exec:
            return
        try:
            require_memory(
                order.job.memory_mb * 1e6, order.job.id, "Lower its sizes or use a cluster."
            )
        except MemoryError as error:
            raise UserError(str(error)) from None
        workers = self.session.workers
        if self.session.builds and not workers.are_serving:  # they warm up while the graph is built
            plan = self.session.plans[order.tree]
            wanted = plan.upstream([*order.job.needs, order.job.id, *(self.session.wanted or [])])
            jobs = [
                job for job in wanted if order.forced or job.id in self.session.stale[order.tree]
            ]
            uses = Counter(name for job in jobs for name in job.recipe["libraries"])
            workers.serve({name for name, count in uses.items() if count > 1})


def _job(plan: Plan, id: str, stale: dict[str, str]) -> tuple[Job, str, list[str]]:
    """A job, why it must run, and its outputs. Committed files have jobs only when asked for."""
    stage, _, name = id.partition("/")
    if stage == "latex":
        export.refuse_to_overwrite(plan)
        needs = export.goals(plan)
        is_old = stale.keys() & needs or ledger.pending(plan, stale) or export.faults(plan)
        why = "the export is not the latest" if is_old else ""
        return Job(id=id, needs=needs, recipe={}, key=""), why, [plan.latex]
    if stage == "ledger":
        needs, outputs = plan.jobs["report"].needs, [f"{plan.figures}/{n}" for n in LEDGER_FILES]
    elif stage == "publish" and (figure := plan.jobs.get(f"figure/{name}")) and not figure.optional:
        claims = (plan.claim_job(claim).id for claim in plan.claims_shown_by(figure))
        needs, outputs = [figure.id, *claims], plan.figure_files(figure)
    elif id in plan.jobs:
        return plan.jobs[id], stale.get(id, ""), plan.outputs(id)
    else:
        names = (job.name for job in plan.of_stage("figure" if stage == "publish" else stage))
        raise unknown("target", name, names)
    is_behind = stale.keys() & needs or ledger.pending(plan, stale).intersection(outputs)
    why = "the committed files are not the latest" if is_behind else ""
    return Job(id=id, needs=needs, recipe={}, key=""), why, outputs


def _close(lifetime: contextlib.ExitStack) -> None:
    try:
        lifetime.close()
    except (UserError, OSError) as error:  # at exit, an exception would not set the exit code
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
