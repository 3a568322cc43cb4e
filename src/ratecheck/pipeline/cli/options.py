"""What the commands share: finding the project, choosing a tree of results, and naming targets."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

from ratecheck.pipeline.errors import UserError, unknown
from ratecheck.pipeline.plan import project as projects
from ratecheck.pipeline.plan.model import FIGURE_FORMATS, LEDGER_FILES, Plan, Request
from ratecheck.pipeline.plan.project import Project
from ratecheck.pipeline.publish.latex import export
lazy from ratecheck.pipeline.plan.overrides import overrides

directory = click.option(
    "--directory",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder that holds the figures and results/. By default, the project's own.",
)
cores = click.option("--cores", type=click.IntRange(min=1), help="All of them by default.")
slurm = click.option("--slurm", is_flag=True, help="Submit the simulations to Slurm.")


class PassingFlags(click.Command):
    """Keeps what follows ``--`` for Snakemake, in the context's ``meta["flags"]``."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        ctx.meta["flags"] = args[cut + 1 :]
        names = {flag.partition("=")[0] for flag in ctx.meta["flags"]}
        if names & {"--config", "-C", "--configfile", "--configfiles", "--directory", "-d"}:
            raise UserError("give --set, --configfile and --directory before the --")
        return super().parse_args(ctx, args[:cut])


def tree(command: Callable[..., None]) -> Callable[..., None]:
    """The options that choose a tree of results. Pass them on to `enter`."""
    config_file = click.Path(exists=True, dir_okay=False, path_type=Path, resolve_path=True)
    for option in (
        directory,
        click.option("--configfile", type=config_file, multiple=True, help="Changes, as YAML."),
        click.option("--set", "changes", multiple=True, metavar="STUDY.STEP.SETTING=VALUE"),
        click.option(
            "--seed", type=click.IntRange(min=0, max=2**63 - 1), help="Another root seed."
        ),
        click.option("--scale", metavar="smoke|default|paper"),
    ):
        command = option(command)
    return command


def enter(
    directory: Path | None,
    scale: str | None = None,
    seed: int | None = None,
    changes: Sequence[str] = (),
    configfile: Sequence[Path] = (),
    create: bool = False,
) -> tuple[Project, Request]:
    """Find the project, move to the folder of its results, and read what the user asks for."""
    config: dict[str, Any] = {}
    if changes or configfile:
        config = overrides(configfile, changes)
    config |= {key: value for key, value in (("scale", scale), ("seed", seed)) if value is not None}
    start = Path.cwd()
    project = projects.find(*filter(None, [directory, start]))
    folder = directory or (Path(project.root) if project else start)
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not folder.is_dir():
        raise UserError(f"there is no folder {folder}")
    os.chdir(folder)
    click.get_current_context().meta["start"] = start
    return project or projects.default(), Request.from_config(config, start)


def goals(plan: Plan, targets: Sequence[str]) -> list[str]:
    """The ids of the jobs that these studies, steps and figures ask for; with none, everything."""
    known = {study: [job.id for job in plan.goals(study)] for study in plan.studies}
    for id, step in plan.steps.items():
        if id.startswith(("data/", "run/", "metrics/")):
            known[f"{id.split('/')[1]}.{step.name}"] = step.jobs
    for job in plan.of_stage("figure"):
        claims = plan.claims_shown_by(job)
        goal = [job.id, *(plan.claim_job(claim).id for claim in claims)]
        # A figure's published path names it at any scale.
        published = (f"{plan.project.figures}/{job.name}{suffix}" for suffix in FIGURE_FORMATS)
        known |= dict.fromkeys([*plan.outputs(job.id), *published], goal)
        known |= {claim: goal + known.get(claim, []) for claim in claims}
    known |= {f"{plan.figures}/{name}": plan.jobs["report"].needs for name in LEDGER_FILES}
    known[plan.report] = ["report"]
    known |= dict.fromkeys(["latex", plan.latex, f"{plan.figures}/latex"], export.goals(plan))
    start, found = click.get_current_context().meta["start"], []
    for target in targets or [plan.report]:
        names = [target, os.path.normpath(target), os.path.relpath(start / target)]
        if (name := next((name for name in names if name in known), None)) is None:
            offered = (each for each in known if not each.endswith((".pdf", ".svg", ".csv")))
            raise unknown("target", target, offered)
        found += known[name]
    return list(dict.fromkeys(found))


def echo_table(rows: Sequence[Sequence[str]], indent: str = "") -> None:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        click.echo(indent + "  ".join(map(str.ljust, row, widths, strict=True)).rstrip())
