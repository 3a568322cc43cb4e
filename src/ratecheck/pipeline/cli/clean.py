"""``ratecheck clean``"""

import contextlib
import shutil
from pathlib import Path

import click
import msgspec

from ratecheck.pipeline.cli import options
from ratecheck.pipeline.errors import UserError, unknown
from ratecheck.pipeline.plan import store
from ratecheck.pipeline.plan.model import LEDGER_FILES, MAIN_TREE, OUTPUTS, Plan
from ratecheck.pipeline.run.lock import folder_lock

_RECORDS = ("orders", "receipts")
_UNKNOWN = "not recorded"


@click.command("clean")
@click.argument("names", nargs=-1, metavar="[TREE]...")
@click.option(
    "--changed", is_flag=True, help="Remove the sweeps, and every tree with a --seed or --set."
)
@click.option("--raw", is_flag=True, help="Remove only raw output, which is remade when needed.")
@options.directory
def command(names: tuple[str, ...], changed: bool, raw: bool, directory: Path | None) -> None:
    """List the trees under results/, with their sizes and overrides, and remove those named.

    The committed figures are never touched, nor are your own files in a tree.

    \b
    Examples:
      ratecheck clean
      ratecheck clean smoke default-seed3
      ratecheck clean default --raw
    """
    options.enter(directory)
    trees = _trees()
    chosen = [
        Path(name).name if Path(name).resolve().parent == Path("results").resolve() else name
        for name in names
    ]
    for name in (name for name in chosen if name not in trees):
        raise unknown("tree", name, trees)
    chosen += [name for name in trees if changed and ("-" in name or name == "sweeps")]
    if raw and not (names or changed):
        raise UserError("name the trees whose raw output is to go")
    if chosen:
        with folder_lock():
            for name in dict.fromkeys(chosen):
                _remove(trees[name], raw)
            if not raw:
                shutil.rmtree(store.FOLDER, ignore_errors=True)  # plans are made again in seconds
    elif trees and not changed:
        rows = [(str(path), _size([path]), _origin(path)) for path in trees.values()]
        options.echo_table([("tree", "size", "built by"), *rows])
    else:
        click.echo("There is nothing to remove.")


def _trees() -> dict[str, Path]:
    """What ratecheck made. Any other folder under results/ is the user's."""
    folders = (path for path in sorted(Path("results").glob("[!.]*")) if path.is_dir())
    return {path.name: path for path in folders if _ours(path, raw=False)}


def _ours(tree: Path, raw: bool) -> list[Path]:
    """ratecheck's own files and folders in a tree. A user's rules may write beside them."""
    if tree.name == "sweeps":
        return [] if raw else [path.parent for path in tree.glob("[0-9a-f]" * 8 + "/sweep.csv")]
    records = [
        path for stage in OUTPUTS for kind in _RECORDS for path in tree.glob(f"{kind}/{stage}/*")
    ]
    studies = sorted({path.name for path in records if path.is_dir()})
    if not studies and _origin(tree) == _UNKNOWN:
        return []
    stages = ["data", "run"] if raw else [stage for stage in OUTPUTS if stage != "report"]
    paths = [
        Path(OUTPUTS[stage][0].format(tree=tree, name=f"{study}/x")).parent
        for stage in stages
        for study in studies
    ]
    if not raw:
        parts = [*_RECORDS, "plan.json", "report.html", "logs/report.log", "figures/latex"]
        parts += [f"logs/{stage}" for stage in stages] + [f"figures/{n}" for n in LEDGER_FILES]
        paths += [tree / part for part in parts]
        paths += [Path("results/report.html")] if tree == Path(MAIN_TREE) else []
    return [path for path in paths if path.exists()]


def _remove(tree: Path, raw: bool) -> None:
    paths = _ours(tree, raw)
    size = _size(paths)
    way = {each for path in paths for each in (path, *path.parents) if each.is_relative_to(tree)}
    for link in filter(Path.is_symlink, way):  # as to scratch space, whose files may not be ours
        raise UserError(f"{link} is a link to {link.resolve()}; remove that yourself")
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for folder in (*tree.glob("*/"), tree):
        with contextlib.suppress(OSError):  # it still holds something
            folder.rmdir()
    kept = " The files there that are not ratecheck's are kept." * (tree.exists() and not raw)
    click.echo(f"Removed {'the raw output of ' if raw else ''}{tree} ({size}).{kept}")


def _size(paths: list[Path]) -> str:
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return f"{sum(file.stat().st_size for file in files) / 1e6:,.1f} MB"


def _origin(tree: Path) -> str:
    if tree.name == "sweeps":
        return "ratecheck sweep"
    try:
        return f"ratecheck run{Plan.read(tree).request.flags}"
    except OSError, msgspec.DecodeError:
        return _UNKNOWN
