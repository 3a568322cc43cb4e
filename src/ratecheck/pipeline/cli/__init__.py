"""The ``ratecheck`` command. Each subcommand is a module here, which loads only when it is used."""

import atexit
import gc
import importlib
import signal
from typing import Any

import click

from ratecheck.pipeline.errors import UserError, unknown

COMMANDS = ("init", "run", "status", "list", "show", "verify", "diff", "sweep", "fit", "clean")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(str(unknown("command", cmd_name, COMMANDS)).removeprefix("ratecheck: "))
        command: click.Command = importlib.import_module(f"{__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # So that the lock is released, and the planner ends with us. A run sets its own handler.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        gc.set_threshold(1_000_000)  # imports and plans make many objects and little garbage
        atexit.register(gc.freeze)  # Python would sweep them all several times as it ends
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except OSError as error:  # a full disk, or a folder that cannot be written
            raise UserError(str(error)) from None


@click.group(cls=_Commands)
@click.version_option(package_name="ratecheck")
def main() -> None:
    """Turn a paper's claims into verdicts and figures, rebuilding only what is stale.

    Commands work on the nearest project at or above this folder. Outside any project, they work on
    the one that ratecheck comes with.
    """
