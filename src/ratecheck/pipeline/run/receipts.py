"""Staleness by content.

A finished job leaves a receipt: its recipe, and the checksums of what it read and wrote. The job
is fresh while the plan has the same recipe and the files still match.
"""

import time
from pathlib import Path
from typing import Any

import msgspec

from ratecheck.base.digest import digest
from ratecheck.pipeline.checksums import checksum
from ratecheck.pipeline.files import write_bytes
from ratecheck.pipeline.plan.model import Job, Plan

NOT_BUILT, INPUT_CHANGED = "not built", "an input changed"


class Receipt(msgspec.Struct):
    key: str
    basis: str
    recipe: dict[str, Any]
    read: str  # a digest of the checksums of its inputs
    outputs: list[str]  # checksums. Position, not path, names an output, so this holds in any tree
    finished: int


def read(tree: str, id: str) -> Receipt | None:
    """None if there is no receipt, or a damaged one: the job can be run again."""
    try:
        return msgspec.json.decode(Path(f"{tree}/receipts/{id}.json").read_bytes(), type=Receipt)
    except OSError, msgspec.DecodeError, RecursionError:
        return None


def write(tree: str, job: Job, inputs: str) -> None:
    outputs = [checksum(path) or "" for path in job.outputs(tree)]
    receipt = Receipt(job.key, job.basis, job.recipe, inputs, outputs, time.time_ns())
    write_bytes(f"{tree}/receipts/{job.id}.json", msgspec.json.encode(receipt))


def inputs_of(needs: list[Receipt | None]) -> str:
    """A digest of what a job reads, as the receipts of the jobs that it needs have it."""
    return digest([receipt and receipt.outputs for receipt in needs])


def damage(receipt: Receipt, paths: list[str]) -> str:
    """How a job's files differ from those that it wrote; empty if they do not."""
    found = dict(zip(paths, map(checksum, paths), strict=True))
    for (path, now), written in zip(found.items(), receipt.outputs, strict=False):
        if now is not None and now != written:
            return f"{path} was altered"
    if len(paths) != len(receipt.outputs):
        return NOT_BUILT
    return next((f"{path} is missing" for path, now in found.items() if now is None), "")


def outdated(plan: Plan) -> dict[str, str]:
    """The jobs to run if everything is asked for, each with its reason.

    An intermediate result that was deleted is made again only for a job that needs it.
    """
    found: dict[str, str] = {}
    receipts = {id: read(plan.tree, id) for id in plan.jobs}
    for id, job in plan.jobs.items():
        if (receipt := receipts[id]) is None:
            reason = NOT_BUILT
        elif receipt.key != job.key:
            reason = "; ".join(differences(receipt.recipe, job.recipe)) or INPUT_CHANGED
        else:
            reason = damage(receipt, plan.outputs(id))
            if reason.endswith("is missing") and job.stage in ("data", "run", "metrics"):
                reason = ""
            moved = receipt.read != inputs_of([receipts[need] for need in job.needs])
            if not reason and (moved or any(need in found for need in job.needs)):
                reason = INPUT_CHANGED
        if reason:
            found[id] = reason
    return found


def differences(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    """How one job's recipe changed, its inputs aside."""
    said = []
    for part in sorted((old.keys() | new.keys()) - {"inputs"}):
        before, after = old.get(part, {}), new.get(part, {})
        if not (isinstance(before, dict) and isinstance(after, dict)):
            said += [f"{part} changed"] if before != after else []
            continue
        names = [
            name
            for name in sorted(before.keys() | after.keys())
            if digest(before.get(name)) != digest(after.get(name))
        ]
        if names and part == "code":
            more = f" and {len(names) - 4} more modules" if len(names) > 4 else ""
            said.append(f"code changed in {', '.join(names[:4])}{more}")
        elif part == "files":
            said += [f"the file {name} changed" for name in names]
        else:
            said += [
                f"{n} changed from {_short(before.get(n))} to {_short(after.get(n))}" for n in names
            ]
    return said


def _short(value: Any) -> str:
    return text if len(text := str(value)) < 70 else f"{text[:60]}…"
