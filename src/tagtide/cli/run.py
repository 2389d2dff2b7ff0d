"""`tagtide run`: one run of a flow."""

from datetime import date
from typing import Annotated

import typer

from tagtide.choices import EventMethod
from tagtide.cli.common import Format, FormatOption, show, workspace_of
from tagtide.cli.day_options import day_option
from tagtide.cli.tracking_options import WindowOption

app = typer.Typer(name="run", help="Start one run of a flow.", no_args_is_help=True)


@app.command()
def hourly(
    context: typer.Context, window: WindowOption = None, output: FormatOption = Format.table
) -> None:
    """Collect to the end of the current window, for every topic. A recording plays its next one.

    Example: tagtide run hourly --window 5m
    """
    from tagtide.flows.launch import run_hourly

    show(run_hourly(workspace_of(context), window), output)


@app.command()
def daily(
    context: typer.Context,
    day: Annotated[
        date | None,
        day_option("--day", "Default: each finished day that is not up to date."),
    ] = None,
    method: Annotated[EventMethod | None, typer.Option(help="As for `tagtide events`.")] = None,
    output: FormatOption = Format.table,
) -> None:
    """Find events, write the report, and tidy the workspace.

    Example: tagtide run daily --day 2027-01-01
    """
    from tagtide.flows.launch import run_daily

    show(run_daily(workspace_of(context), day, method), output)
