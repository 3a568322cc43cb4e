"""Running Snakemake in this process, so that a run is one process to interrupt or to kill."""

import contextlib
import io
import sys

lazy from snakemake import cli

from ratecheck.pipeline import WORKFLOW
from ratecheck.pipeline.errors import UserError
from ratecheck.pipeline.run.session import Session
lazy from ratecheck.pipeline.run import progress


def build(session: Session, cores: int | None, slurm: bool, flags: list[str]) -> None:
    """Build what the session wants, or raise an error that says what to do next."""
    if not flags and not any(
        session.lacks(tree, id) for tree in session.plans for id in session.wanted or []
    ):
        for plan in session.plans.values():
            plan.write()
        session.is_idle = True
        return
    if slurm and " " in sys.executable:
        raise UserError(
            f"Snakemake cannot start {sys.executable} on a cluster, as its path has a space. "
            "Install ratecheck in an environment whose path has none."
        )
    if not flags:
        progress.take_over(session)
    profile = WORKFLOW / "profiles" / ("slurm" if slurm else "default")
    arguments = ["--snakefile", str(WORKFLOW / "Snakefile"), "--workflow-profile", str(profile)]
    arguments += [*(["--cores", str(cores)] if cores else []), *flags]
    Session.current = session
    try:
        # Snakemake announces its profile, which whoever gave it no flag has no need to know of.
        with contextlib.redirect_stderr(sys.stderr if flags else io.StringIO()):
            parser, parsed = cli.parse_args(arguments)
        if cli.args_to_api(parsed, parser):
            return
    except UserError:
        raise
    except SystemExit as end:
        if not end.code:
            return
    except KeyboardInterrupt:
        session.interrupted = True
    except Exception as error:
        cli.print_exception(error)
    finally:
        Session.current = None
    if session.interrupted:
        raise UserError("the run was interrupted. The same command resumes it.")
    if session.failed:
        raise UserError(f"{session.failed[0]} failed, as shown above. What has finished is kept.")
    raise UserError("Snakemake stopped, for the reason above.")
