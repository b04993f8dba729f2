"""The command line. A command's module imports only click until it runs, which keeps start-up short."""

import sys
from importlib import import_module
from typing import Any

import click
from click.core import ParameterSource

from nirfield.cli.options import FILE, device_option, operator_option, project_option, trace_option
from nirfield.cli.repeats import refuse_repeats
from nirfield.version import __version__

COMMANDS = {
    "demo": "demo",
    "devices": "devices",
    "scan": "scan",
    "import": "import_",
    "export": "export",
    "confirm": "confirm",
    "convert": "convert",
    "inspect": "inspect",
    "train": "train",
    "predict": "predict",
    "validate": "validate",
    "combine": "combine",
    "update": "update",
    "transfer": "transfer",
    "select": "select",
    "simulate": "simulate",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"nirfield.cli.{COMMANDS[cmd_name]}").command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        refuse_repeats(self, args)
        return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command:
            refuse_repeats(command, arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except Exception as error:
            from nirfield.cli.remedies import REMEDIES
            from nirfield.errors import USER_ERRORS
            from nirfield.text import error_message

            if isinstance(error, USER_ERRORS):
                raise click.ClickException(error_message(error, REMEDIES)) from error
            raise


@click.group(cls=Commands, invoke_without_command=True)
@click.version_option(__version__, prog_name="nirfield")
@project_option
@device_option
@click.option("--model", type=FILE, multiple=True, help="Start with this model, or with several as one.")
@trace_option
@operator_option
@click.pass_context
def main(ctx: click.Context, /, **options: Any) -> None:
    """Measure near-infrared spectra, build models from them, and judge samples on the spot.

    Without a command, opens the terminal UI. The options here are for that; a command takes its own.
    """
    if command := ctx.invoked_subcommand:
        for name in options:
            if ctx.get_parameter_source(name) is ParameterSource.COMMANDLINE:
                raise click.UsageError(
                    f"--{name} before '{command}' is for the terminal UI. Put the command's options after it."
                )
    elif sys.stdin.isatty() and sys.stdout.isatty():
        from nirfield.tui import run

        run(**options)
    else:
        raise click.ClickException(
            "The terminal UI needs a terminal. In a script, give a command: `nirfield --help` lists them."
        )
