"""The command line."""

import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from tagtide.errors import TagtideError
from tagtide.messages import say
from tagtide.startup import collect_garbage_less

# Each module has an `app` with its commands. Help lists them in this order.
_MODULES = (
    "demo", "topic", "label", "source", "serve", "status", "run", "replay", "compare", "keywords",
    "events", "report", "import_", "export", "backfill", "forget", "sql", "settings",
)  # fmt: skip

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, add_completion=False)
for _module in _MODULES:
    app.add_typer(import_module(f"tagtide.cli.{_module}").app)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(version("tagtide"))
        raise typer.Exit


@app.callback()
def tagtide(
    context: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            "-w",
            "--workspace",
            envvar="TAGTIDE_WORKSPACE",
            help="The folder that holds the settings and all data. Default: the current one.",
        ),
    ] = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Follow a topic on social media, know how much you missed, and read each day's events.

    Start with: tagtide demo
    """
    context.obj = workspace


def main() -> None:
    os.environ.setdefault("DO_NOT_TRACK", "1")
    collect_garbage_less()
    try:
        app(prog_name="tagtide")
    except (TagtideError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(1)
