"""One run in one folder: its lock, its plans, and the publishing of whatever it builds."""

import contextlib
import importlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from ratecheck.pipeline import checksums
from ratecheck.pipeline.plan import store
from ratecheck.pipeline.plan.model import Plan, Request
from ratecheck.pipeline.plan.project import Project
from ratecheck.pipeline.publish import ledger, stored
from ratecheck.pipeline.run import receipts
from ratecheck.pipeline.run.lock import folder_lock
from ratecheck.pipeline.run.workers import Workers


@dataclass
class Session:
    plans: dict[str, Plan]  # by tree. A sweep has several
    stale: dict[str, dict[str, str]]  # tree -> job -> reason
    workers: Workers
    wanted: list[str] | None = None  # the ids of the goals, where the command line chose them
    builds: bool = True  # false for a dry run, or a drawing of the graph
    is_idle: bool = False  # there was nothing to do, so `stale` still holds
    interrupted: bool = False
    failed: list[str] = field(default_factory=list)

    # The session of a `ratecheck` command, which the rules join rather than open their own.
    current: ClassVar[Session | None] = None

    def lacks(self, tree: str, id: str) -> bool:
        """Whether a job must run for its result to be there: it is stale, or it was deleted."""
        return id in self.stale[tree] or not all(
            Path(p).exists() for p in self.plans[tree].outputs(id)
        )

    def publish(self) -> None:
        """Bring the ledgers up to date with whatever is built, however the run ended."""
        for tree, plan in self.plans.items():
            if not self.is_idle:
                self.stale[tree] = receipts.outdated(plan)
            ledger.update(plan, stale=self.stale[tree])
        checksums.remember()
        store.forget_unused_code()


@contextlib.contextmanager
def opened(project: Project, requests: list[Request], is_whole: bool) -> Iterator[Session]:
    """``is_whole``: the run rebuilds all that the ledger holds, so it can replace a damaged one."""
    here, workers = Path.cwd(), Workers()

    def get_ready() -> None:
        """A study that must be planned again has changed, so there will most likely be jobs."""
        snakemake = importlib.import_module("snakemake.cli")
        workers.warm_up()
        snakemake.get_argument_parser()  # which imports its plugins

    with folder_lock(), contextlib.closing(workers):
        plans = {plan.tree: plan for plan in store.current_plans(project, requests, get_ready)}
        stale = {tree: receipts.outdated(plan) for tree, plan in plans.items()}
        for tree, plan in plans.items():
            stored.refuse_to_overwrite(plan, is_whole or ledger.is_complete(plan, stale[tree]))
        session = Session(plans, stale, workers)
        try:
            yield session
        finally:
            workers.close()
            if session.builds:
                with contextlib.chdir(here):  # after --directory, Snakemake has gone back by now
                    session.publish()
