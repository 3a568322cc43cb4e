"""Publishing fresh results: the figures, claims.json, its page, and the manifest of their recipes.

The committed files are quiet. A result that was rebuilt from the recorded recipe, and that agrees
with the record, leaves the record and its PNG as they are, although its last digits may differ.
"""

import json
import re
import sys
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ratecheck.base.digest import digest
from ratecheck.pipeline import files
from ratecheck.pipeline.checksums import checksum
from ratecheck.pipeline.plan.model import Job, Plan
from ratecheck.pipeline.publish import comparison, stored
from ratecheck.pipeline.publish.page import page
from ratecheck.pipeline.publish.stored import Claim
from ratecheck.pipeline.run import receipts

# What git is told of a study's figures, once. An author who wants these committed can empty it.
_IGNORED = (
    "# `ratecheck run` makes these again, and only the PNGs are checked.\n*.pdf\n*.svg\n*.csv\n"
)


@dataclass
class _Changes:
    copies: dict[str, str] = field(default_factory=dict)  # published path -> the tree's file
    texts: dict[str, str] = field(default_factory=dict)
    disagreements: list[str] = field(default_factory=list)


def update(plan: Plan, stale: Container[str] | None = None, only_figure: str | None = None) -> None:
    """Record every fresh result. What was not rebuilt keeps its old record and its old recipe."""
    changes = _changes(plan, receipts.outdated(plan) if stale is None else stale)
    for path, source in changes.copies.items():
        if only_figure is None or path.startswith(f"{plan.figures}/{only_figure}."):
            files.copy(source, path)
            if not (ignored := Path(path).with_name(".gitignore")).exists():
                files.write_text(ignored, _IGNORED)
    if only_figure is None:
        for path, text in changes.texts.items():
            files.write_text(path, text)
        for line in changes.disagreements:
            print(line, file=sys.stderr)


def pending(plan: Plan, stale: Container[str]) -> set[str]:
    """The published files that `update` would write."""
    changes = _changes(plan, stale)
    return {*changes.copies, *changes.texts}


def judged(plan: Plan, stale: Container[str], ids: Iterable[str] | None = None) -> dict[str, Claim]:
    """The claims whose verdicts are fresh, among these jobs or all."""
    wanted, found = set(plan.jobs if ids is None else ids), {}
    for id in plan.claims:
        job = plan.claim_job(id)
        if job.id in wanted and job.id not in stale:
            found[id] = {
                "id": id,
                **described(plan, id),
                **files.read_json(plan.outputs(job.id)[0]),
            }
    return found


def latest(plan: Plan) -> tuple[dict[str, Claim], set[str]]:
    """Each claim's fresh record, or else its stored one; and which of those are out of date."""
    fresh, old = judged(plan, receipts.outdated(plan)), stored.read(plan.figures)
    kept = {id: claim for id, claim in old.claims.items() if id in plan.claims and id not in fresh}
    entries = old.artifacts
    return kept | fresh, {
        id for id in kept if entries.get(id) != entry(kept[id], plan.claim_job(id))
    }


def described(plan: Plan, id: str) -> dict[str, Any]:
    """The fields of a claim's record that come from the source alone."""
    return plan.claims[id] | {"figure": plan.figure_files(plan.figure_job(id))[0]}


def artifacts(plan: Plan) -> dict[str, Job]:
    """What the ledger's folder should hold: each PNG's path and each claim's id, with its job."""
    figures = {plan.figure_files(job)[0]: job for job in plan.of_stage("figure")}
    claims = {id: plan.claim_job(id) for id in plan.claims}
    return {name: job for name, job in (figures | claims).items() if plan.is_published(job)}


def is_complete(plan: Plan, stale: Container[str]) -> bool:
    return not any(id in stale for id in plan.jobs["report"].needs)


def entry(claim: Claim, job: Job) -> dict[str, str]:
    """A claim's line in the manifest."""
    return {"checksum": digest(claim), "recipe": job.key}


def head(plan: Plan) -> dict[str, Any]:
    overrides = {"overrides": plan.request.changes} if plan.request.changes else {}
    return {"format": stored.FORMAT, "scale": plan.scale, "seed": plan.seed} | overrides


def lineage(recipes: dict[str, Any], keys: list[str]) -> dict[str, Any]:
    """The recipes with these keys and all that went into them, in the order of their jobs."""
    found, waiting = {}, list(keys)
    while waiting:
        key = waiting.pop()
        if key not in found and key in recipes:
            found[key] = recipes[key]
            waiting += recipes[key]["inputs"]
    return dict(sorted(found.items(), key=lambda item: (item[1]["job"], item[0])))


def _changes(plan: Plan, stale: Container[str]) -> _Changes:
    try:
        old = stored.read(plan.figures)
    except stored.Unreadable:
        if not is_complete(plan, stale):
            raise
        old = stored.Ledger()
    changes, expected = _Changes(), artifacts(plan)
    claims, entries, disagreeing = old.claims, old.artifacts, set()
    for id, rebuilt in judged(plan, stale).items():
        if id not in expected:
            continue
        if id in claims and entries.get(id) == entry(claims[id], expected[id]):
            if reasons := comparison.disagreements(claims[id], rebuilt):
                disagreeing.add(plan.figure_job(id).id)
                changes.disagreements.append(
                    f"{id} was rebuilt from its recorded recipe, and disagrees with the record "
                    f"that it replaces: {'; '.join(reasons)}"
                )
            elif (rebuilt := claims[id] | described(plan, id)) == claims[id]:
                continue
        claims[id], entries[id] = rebuilt, entry(rebuilt, expected[id])
    for png, job in expected.items():
        if job.stage == "figure" and job.id not in stale:
            copies = dict(zip(plan.figure_files(job), plan.outputs(job.id), strict=True))
            stands = entries.get(png) == {"checksum": checksum(png), "recipe": job.key}
            if stands and job.id not in disagreeing:
                del copies[png]
            else:
                entries[png] = {"checksum": checksum(copies[png]) or "", "recipe": job.key}
            changes.copies |= {p: new for p, new in copies.items() if checksum(p) != checksum(new)}

    # A figure that the source no longer makes stays on record, as an orphan, while it is there.
    orphans = [name for name in entries if name not in expected and Path(name).is_file()]
    recorded = {name: entries[name] for name in (*expected, *orphans) if name in entries}
    if recorded or old.ledger:
        recipes = old.recipes | {job.key: job.recipe for job in plan.jobs.values()}
        used = lineage(recipes, [each["recipe"] for each in recorded.values()])
        ledger = head(plan) | {"claims": [claims[id] for id in expected if id in claims]}
        manifest = head(plan) | {"artifacts": recorded, "recipes": used}
        for name, new, before in (
            ("claims", ledger, old.ledger),
            ("manifest", manifest, old.manifest),
        ):
            if json.dumps(new) != json.dumps(before):
                changes.texts[f"{plan.figures}/{name}.json"] = _as_text(new)
        if not files.holds(
            path := f"{plan.figures}/README.md", (text := page(plan, ledger)).encode()
        ):
            changes.texts[path] = text
    return changes


def _as_text(value: dict[str, Any]) -> str:
    """JSON with a field a line, so that git can merge it, and each list of numbers on one."""
    text = json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False)
    numbers = r"\[\n((?: *(?:-?\d[\d.e+-]*|null),?\n)+) *\]"
    return re.sub(numbers, lambda found: f"[{' '.join(found[1].split())}]", text) + "\n"
