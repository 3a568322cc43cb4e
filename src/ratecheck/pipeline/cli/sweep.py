"""``ratecheck sweep``"""

import json
from typing import Any

import click
from msgspec.structs import replace

from ratecheck.base.digest import digest
from ratecheck.pipeline.cli import options
from ratecheck.pipeline.errors import UserError
from ratecheck.pipeline.plan import overrides
from ratecheck.pipeline.plan.model import Request
from ratecheck.pipeline.publish import ledger
from ratecheck.pipeline.publish.comparison import tests
from ratecheck.pipeline.publish.page import NOT_EVIDENCE
from ratecheck.pipeline.publish.stored import Claim
from ratecheck.pipeline.run import engine, session
from ratecheck.stats import wording
lazy from ratecheck.pipeline.publish import sweep

MOST_VALUES = 100


@click.command("sweep", cls=options.PassingFlags)
@click.argument("target")
@click.option("--over", metavar="STUDY.STEP.SETTING=[…]", help="A setting, and the values to try.")
@click.option(
    "--seeds", type=click.IntRange(1, MOST_VALUES), metavar="N", help="Or the root seeds 1 to N."
)
@options.tree
@options.cores
@options.slurm
@click.pass_context
def command(
    context: click.Context,
    target: str,
    over: str | None,
    seeds: int | None,
    cores: int | None,
    slurm: bool,
    **tree: Any,
) -> None:
    """Judge TARGET, a claim or a study, at several values of a setting or on several seeds.

    Each value gets a tree of its own, and whatever the setting does not reach is computed once.

    \b
    Examples:
      ratecheck sweep averaging.mean_rate --over 'averaging.errors.noise=[0.1, 1, 10]'
      ratecheck sweep averaging --seeds 5
    """
    if (over is None) == (seeds is None) or (seeds and tree["seed"] is not None):
        raise click.UsageError("Give either --over or --seeds, and no --seed with --seeds.")
    project, base = options.enter(**tree, create=True)
    if over is None:
        name, requests = "seed", {str(n): replace(base, seed=n) for n in range(1, (seeds or 0) + 1)}
    else:
        name, requests = _requests(base, over)
    with session.opened(project, list(requests.values()), is_whole=False) as run:
        plans = dict(zip(requests, run.plans.values(), strict=True))
        first = next(iter(plans.values()))
        goals = (
            [first.claim_job(target).id]
            if target in first.claims
            else options.goals(first, [target])
        )
        run.wanted = [job.id for job in first.upstream(goals) if job.stage == "claims"]
        if not run.wanted:
            raise UserError(f"{target} has no claim to judge")
        if len(plans) > 1 and all(
            len({p.jobs[id].key for p in plans.values()}) == 1 for id in run.wanted
        ):
            raise UserError(
                f"{target} does not depend on {name}. `ratecheck show CLAIM` lists what does."
            )
        engine.build(run, cores, slurm, context.meta["flags"])
    if not run.builds:
        return
    judged = {value: ledger.judged(p, run.stale[p.tree], run.wanted) for value, p in plans.items()}
    _echo(name, judged)
    if base.scale == "smoke":
        click.echo(NOT_EVIDENCE)
    folder = f"results/sweeps/{digest([run.wanted, list(run.plans)])[:8]}"
    table, plots = sweep.write(folder, name, judged)
    click.echo(f"\nTable: {table}\nPlot: {plots[0] if len(plots) == 1 else folder + '/*.png'}")


def _requests(base: Request, over: str) -> tuple[str, dict[str, Request]]:
    names, text = overrides.split(over, "--over")
    values = overrides.read_yaml(text, "--over")
    if not isinstance(values, list) or not 0 < len(values) <= MOST_VALUES:
        raise UserError(
            f"--over takes a list of 1 to {MOST_VALUES} values in brackets, not {text!r}"
        )
    requests = {}
    for value in values:
        label = value if isinstance(value, str) else json.dumps(value).replace('"', "")
        changes = overrides.merge(dict(base.changes), overrides.nested(names, value))
        requests[label] = replace(base, changes=changes)
    return ".".join(names), requests


def _echo(name: str, judged: dict[str, dict[str, Claim]]) -> None:
    rows = [("claim", name, "verdict", "test", "measured [99%]", "accepted")]
    for id in next(iter(judged.values())):
        for value, claims in judged.items():
            head = (id, value, claims[id]["verdict"])
            for kind, test in tests(claims[id]):
                label = test["name"] if kind == "check" else f"{kind}: {test['name']}"
                rows.append((*head, label, wording.measured(test), wording.accepted(test)))
                head = ("", "", "")
    options.echo_table(rows)
