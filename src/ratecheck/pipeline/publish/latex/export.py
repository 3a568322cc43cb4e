"""Writing the export's folder from the ledger, and saying where the two have parted.

The folder has a manifest of its own, so a project may commit it, ignore it or delete it. A PDF is
recorded with the checksum of the ledger's PNG, so it is replaced when that is, and is otherwise
left alone by a rebuild.
"""

from pathlib import Path

import msgspec

from ratecheck.pipeline import files
from ratecheck.pipeline.checksums import checksum
from ratecheck.pipeline.errors import UserError
from ratecheck.pipeline.plan.model import Job, Plan
from ratecheck.pipeline.publish import stored
from ratecheck.pipeline.publish.latex import macros


class _Entry(msgspec.Struct):
    checksum: str | None
    recipe: str
    png: str | None


class _Manifest(msgspec.Struct):
    format: int
    pdfs: dict[str, _Entry]  # by path, from the export's folder


def goals(plan: Plan) -> list[str]:
    """The jobs that the export is made from."""
    return [*plan.jobs["report"].needs, *(job.id for job in plan.of_stage("pdf"))]


def is_asked_for(goals: list[str]) -> bool:
    return any(id.startswith("pdf/") for id in goals)


def reminder(plan: Plan) -> str:
    return f"The LaTeX export is out of date; `ratecheck run latex{plan.request.flags}` writes it."


def exists(plan: Plan) -> bool:
    return _starts_as_ours(Path(plan.latex)) or bool(_recorded(plan))


def refuse_to_overwrite(plan: Plan) -> None:
    wanted = [Path(plan.latex), _manifest(plan), *(_beside(plan, name) for name in _pdfs(plan))]
    if not exists(plan) and (foreign := next(filter(Path.exists, wanted), None)):
        raise UserError(f"{foreign} is not ratecheck's. Move it, and run again.")


def update(plan: Plan) -> None:
    """Write whatever is behind. The ledger must be up to date, and all of `goals` fresh."""
    refuse_to_overwrite(plan)
    ledger, entries = stored.read(plan.figures), _recorded(plan)
    files.write_text(plan.latex, macros.render(plan, ledger.claims))
    for path in _orphans(plan, entries):
        path.unlink()
    now = {}
    for name, job in _pdfs(plan).items():
        if entries.get(name) != _entry(plan, job, ledger):
            files.write_bytes(_beside(plan, name), Path(plan.outputs(job.id)[0]).read_bytes())
        now[name] = _entry(plan, job, ledger)
    files.write_json(_manifest(plan), msgspec.to_builtins(_Manifest(stored.FORMAT, now)))


def faults(plan: Plan) -> list[tuple[str, str, str]]:
    """Each file that `update` would write or remove: its kind of fault, its path, and why."""
    ledger, entries, found = stored.read(plan.figures), _recorded(plan), []
    if not Path(plan.latex).exists():
        found.append(("missing", plan.latex, "there is no such file"))
    elif not files.holds(plan.latex, macros.render(plan, ledger.claims).encode()):
        found.append(("stale", plan.latex, "it is not what the ledger and the settings give"))
    for name, job in _pdfs(plan).items():
        path, old, new = str(_beside(plan, name)), entries.get(name), _entry(plan, job, ledger)
        if new.checksum is None:
            found.append(("missing", path, "the source defines it"))
        elif old is None:
            found.append(("stale", path, f"{_manifest(plan)} has no record of it"))
        elif old.checksum != new.checksum:
            found.append(("altered", path, "its checksum is not the recorded one"))
        elif old != new:
            found.append(("stale", path, "its figure, width or font changed"))
    unmade = "no figure in the source makes it"
    return found + [("orphaned", str(path), unmade) for path in _orphans(plan, entries)]


def _beside(plan: Plan, name: str) -> Path:
    return Path(plan.latex).parent / name


def _manifest(plan: Plan) -> Path:
    return _beside(plan, "manifest.json")


def _pdfs(plan: Plan) -> dict[str, Job]:
    return {f"{job.name}.pdf": job for job in plan.of_stage("pdf")}


def _entry(plan: Plan, pdf: Job, ledger: stored.Ledger) -> _Entry:
    """The record that the published PDF would have, if it were up to date."""
    png = ledger.artifacts.get(plan.figure_files(plan.jobs[f"figure/{pdf.name}"])[0], {})
    return _Entry(checksum(_beside(plan, f"{pdf.name}.pdf")), pdf.key, png.get("checksum"))


def _recorded(plan: Plan) -> dict[str, _Entry]:
    """Empty if the manifest is missing or damaged: all that it holds can be made again."""
    try:
        return msgspec.json.decode(_manifest(plan).read_bytes(), type=_Manifest).pdfs
    except OSError, msgspec.DecodeError:
        return {}


def _orphans(plan: Plan, entries: dict[str, _Entry]) -> list[Path]:
    """The PDFs of figures that are gone. One that was edited since is the author's own."""
    wanted = _pdfs(plan)
    present = {f"{p.parent.name}/{p.name}": p for p in Path(plan.latex).parent.glob("*/*.pdf")}
    return [
        present[name]
        for name, entry in entries.items()
        if name in present and name not in wanted and checksum(present[name]) == entry.checksum
    ]


def _starts_as_ours(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(macros.HEADING.encode())
