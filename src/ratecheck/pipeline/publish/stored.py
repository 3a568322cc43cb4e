"""Reading a stored ledger. One that cannot be read is never taken for an empty one."""

import json
import re
from collections.abc import Container
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

import msgspec

from ratecheck.pipeline.checksums import checksum
from ratecheck.pipeline.errors import UserError
from ratecheck.pipeline.plan.model import LEDGER_FILES, Plan

FORMAT = 1
PAGE_HEADING = "<!-- Generated from claims.json by ratecheck. -->"
_OUR_LEDGER = re.escape(PAGE_HEADING.encode()) + rb'|"recipes": |"controls": '
_OUR_REPORT = rb'<title>ratecheck|content="ratecheck"'

Claim = dict[str, Any]


class _Check(TypedDict):
    name: str
    estimate: float | None
    interval: tuple[float | None, float | None]
    accepted: tuple[float | None, float | None]


class _Claim(TypedDict):
    id: str
    statement: str
    figure: str
    verdict: str
    checks: list[_Check]
    controls: list[_Check]


class _Entry(TypedDict):
    checksum: str
    recipe: str


class _Recipe(TypedDict):
    job: str
    inputs: list[str]


# What each file must hold at the least.
_SHAPES = {
    "claims.json": {"format": int, "claims": list[_Claim]},
    "manifest.json": {"format": int, "artifacts": dict[str, _Entry], "recipes": dict[str, _Recipe]},
}


class Unreadable(UserError):
    def __init__(self, path: str, cause: str) -> None:
        self.path, self.cause = path, cause
        super().__init__(
            f"{path} {cause}, and writing to it would lose its other records. Mend it or restore "
            "it from git, or rebuild it whole with `ratecheck run` and no target."
        )


@dataclass
class Ledger:
    """claims.json and manifest.json as they were read; each is empty if its file is missing."""

    ledger: dict[str, Any] = field(default_factory=dict)
    manifest: dict[str, Any] = field(default_factory=dict)

    @property
    def claims(self) -> dict[str, Claim]:
        return {claim["id"]: claim for claim in self.ledger.get("claims", [])}

    @property
    def artifacts(self) -> dict[str, dict[str, str]]:
        return dict(self.manifest.get("artifacts", {}))

    @property
    def recipes(self) -> dict[str, dict[str, Any]]:
        return dict(self.manifest.get("recipes", {}))


def read(folder: str) -> Ledger:
    paths = (Path(folder, name) for name in _SHAPES)
    return Ledger(*(parse(p.read_bytes(), str(p)) if p.exists() else {} for p in paths))


def parse(text: bytes, path: str) -> dict[str, Any]:
    """The contents of a claims.json or a manifest.json, with its shape checked."""
    try:
        found = msgspec.convert(json.loads(text), dict[str, Any])
        if found.get("format", FORMAT) != FORMAT:
            raise UserError(f"{path} has format {found['format']}; upgrade ratecheck")
        for key, shape in _SHAPES[Path(path).name].items():
            if key not in found:
                raise ValueError(f"it has no {key!r}")
            msgspec.convert(found[key], shape)
        for claim in found.get("claims", []):
            msgspec.convert(claim.get("positive_controls", []), list[_Check])
    except (ValueError, RecursionError) as error:
        if re.search(rb"^(<{7}|>{7})", text, re.MULTILINE):
            raise Unreadable(path, "has an unresolved merge conflict") from None
        raise Unreadable(path, f"cannot be read ({error})") from None
    return found


def refuse_to_overwrite(plan: Plan, may_replace_damaged: bool) -> None:
    """Stop before a run writes over someone else's file, or over records that it cannot read."""
    files = [Path(plan.figures, name) for name in LEDGER_FILES]
    has_run = Path(plan.tree, "receipts").is_dir()
    has_ledger = any(_matches(path, _OUR_LEDGER) for path in files)
    foreign = [] if has_ledger else [path for path in files if path.exists()]
    try:
        old = Ledger() if foreign else read(plan.figures)
    except Unreadable:
        if not may_replace_damaged:
            raise
        old = Ledger()
    if old.manifest or not has_ledger:  # a lost manifest cannot say which figures are ours
        foreign += _unrecorded(plan, {*old.artifacts, *(c["figure"] for c in old.claims.values())})
    if foreign:
        raise UserError(
            f"{foreign[0]} is not ratecheck's. Move it, choose another --directory, or give "
            'ratecheck a folder of its own in [tool.ratecheck]: figures = "figures/ratecheck"'
        )
    if not has_run and Path(plan.report).exists() and not _matches(Path(plan.report), _OUR_REPORT):
        raise UserError(f"{plan.report} is not ratecheck's. Move it, or use another --directory.")


def _unrecorded(plan: Plan, recorded: Container[str]) -> list[Path]:
    """The files in the way of a figure that is not on record, unless a run has just copied them."""
    return [
        Path(path)
        for job in plan.of_stage("figure")
        if plan.figure_files(job)[0] not in recorded
        for path, built in zip(plan.figure_files(job), plan.outputs(job.id), strict=True)
        if checksum(path) not in (None, checksum(built))
    ]


def _matches(path: Path, mark: bytes) -> bool:
    return path.is_file() and bool(re.search(mark, path.read_bytes()))
