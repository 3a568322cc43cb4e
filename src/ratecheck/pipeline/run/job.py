"""Run one job: ``python -m ratecheck.pipeline.run.job ORDER OUTPUT...``."""

import contextlib
import errno
import gc
import hashlib
import importlib
import multiprocessing
import os
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ratecheck.pipeline import checksums, failures, files, loading
from ratecheck.pipeline.environment import for_steps
from ratecheck.pipeline.errors import UserError
from ratecheck.pipeline.plan import values
from ratecheck.pipeline.plan.model import Plan
from ratecheck.pipeline.plan.project import import_paths
from ratecheck.pipeline.run import orders, receipts
from ratecheck.pipeline.run.guard import SCRATCH, Guard
from ratecheck.pipeline.run.orders import Order
lazy from ratecheck.pipeline.publish import ledger, report
lazy from ratecheck.pipeline.publish.latex import export

_AGAIN = "run the same command again"


def main(arguments: list[str]) -> int:
    """Returns the exit code. The job's log ends with what the user should be told."""
    order_path, *outputs = arguments
    order = orders.read(order_path)
    if not (environment := for_steps(order.job.threads)).items() <= os.environ.items():
        # Some of these are read only as Python or a library starts.
        command = [sys.executable, "-P", "-m", "ratecheck.pipeline.run.job", *arguments]
        os.execve(sys.executable, command, environment)
    try:
        execute(order, outputs)
    except UserError as error:
        message = str(error).removeprefix("ratecheck: ")
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        message = failures.describe(error, order.root, order.job.place or order.job.id)
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            message = f"{error}. Make room on the disk, and {_AGAIN}."
    else:
        return 0
    sys.stdout.flush()
    print(failures.SUMMARY, message, sep="\n", file=sys.stderr)
    return 1


def execute(order: Order, outputs: list[str]) -> None:
    job, tree = order.job, order.tree
    checksums.recall()
    if job.stage in ("publish", "ledger"):
        ledger.update(Plan.read(tree), only_figure=job.name or None)
    elif job.stage == "latex":
        export.update(Plan.read(tree))
    else:
        with _unchanged([*order.inputs, *job.files]):
            inputs = _checked_inputs(order)
            built = order.forced or not _is_done(order, inputs, outputs)
            if built:
                _build(order, outputs)
        if built or not _matches(tree, order, inputs):
            receipts.write(tree, job, inputs)
    for path in outputs:
        os.utime(path)  # Snakemake rejects an output that is older than an input


def _checked_inputs(order: Order) -> str:
    """Make sure that all that the job will read is what its recipe names, and return its digest."""
    found = {id: receipts.read(order.tree, id) for id in order.needs}
    for id, (key, paths) in order.needs.items():
        receipt = found[id]
        if receipt is None or receipt.key != key or receipts.damage(receipt, paths):
            raise UserError(f"its input {id} changed during the run; {_AGAIN}")
    for path, planned in order.job.files.items():
        if checksums.content(path) != planned:
            raise UserError(f"{failures.shown(path, order.root)} changed during the run; {_AGAIN}")
    return receipts.inputs_of([found[id] for id in order.job.needs])


@contextlib.contextmanager
def _unchanged(paths: list[str]) -> Iterator[None]:
    """Refuse if one of these files is written to meanwhile, even if the edit is undone."""

    def marks() -> dict[Path, Any]:
        return {
            file: checksums.mark(file) for path in paths for file in checksums.files_under(path)
        }

    before = marks()
    yield
    after = marks()
    for file in (file for file in before | after if before.get(file) != after.get(file)):
        raise UserError(
            f"{failures.shown(file, Path.cwd())} changed during the run; {_AGAIN}, "
            f"unless the step itself writes it. If it does: {SCRATCH}"
        )


def _matches(tree: str, order: Order, inputs: str) -> bool:
    receipt = receipts.read(tree, order.job.id)
    if receipt is None or (receipt.key, receipt.read) != (order.job.key, inputs):
        return False
    return not receipts.damage(receipt, order.job.outputs(tree))


def _trees(order: Order) -> list[str]:
    """Every tree that has run this job, the job's own first."""
    found = (
        f"results/{path.parts[1]}"
        for path in Path().glob(f"results/*/receipts/{order.job.id}.json")
    )
    return sorted(found, key=lambda tree: (tree != order.tree, tree))


def _is_done(order: Order, inputs: str, outputs: list[str]) -> bool:
    """Whether the result stands already, here or, to be copied, in another tree."""
    for tree in _trees(order) if order.job.function else [order.tree]:
        if _matches(tree, order, inputs):
            if tree != order.tree:
                for source, path in zip(order.job.outputs(tree), outputs, strict=True):
                    files.copy(source, path)
            return True
    return False


def _earlier(order: Order) -> Iterator[bytes]:
    """The outputs of this simulation on other grids, or with other numbers of replicates."""
    job = order.job
    for tree in [] if order.forced else _trees(order):
        receipt, path = receipts.read(tree, job.id), Path(job.outputs(tree)[0])
        if receipt and receipt.basis == job.basis and receipt.key != job.key and path.exists():
            content = path.read_bytes()  # checked once read, as another job may replace the file
            if [hashlib.sha256(content).hexdigest()] == receipt.outputs:
                yield content


def _build(order: Order, outputs: list[str]) -> None:
    job, here = order.job, Path.cwd()
    if not job.function:
        files.write_text(outputs[0], report.render(Plan.read(order.tree)))
        return

    def absolute(paths: list[str]) -> list[str]:
        return [str(here / path) for path in paths]

    inputs = {
        name: absolute([order.needs[id][1][0] for id in ids]) for name, ids in job.inputs.items()
    }
    task = job.task | ({"earlier": list(_earlier(order))} if job.basis else {})
    if job.stage in ("figure", "pdf"):
        gc.set_threshold(20_000)  # a drawing makes many objects and little garbage
    provide = loading.from_snapshot(job.snapshot)
    stage = f"ratecheck.pipeline.run.stages.{'simulate' if job.basis else job.stage}"
    root = Path(order.root)
    sys.path[:0] = import_paths(order.root)
    guard = Guard(job, root, absolute(order.inputs), absolute(outputs))
    with contextlib.chdir(root), guard.watching(provide):
        resolve_name("ratecheck.base.streams:seed_global_generators")()
        step = values.with_types(resolve_name(job.function), root)
        # Forked processes keep the snapshot and the guard. A study may have chosen otherwise.
        if multiprocessing.get_start_method(allow_none=True) is None:
            multiprocessing.set_start_method("fork")
        step = guard.without_shared_generators(step) if job.basis else step
        importlib.import_module(stage).main(absolute(outputs), step=step, inputs=inputs, **task)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
