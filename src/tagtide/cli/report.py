"""`tagtide report`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from tagtide.cli.common import RunOption, day_option, workspace_of
from tagtide.errors import TagtideError

app = typer.Typer()


@app.command()
def report(
    context: typer.Context,
    day: Annotated[datetime | None, day_option("--day", "One day. Default: the latest.")] = None,
    first: Annotated[datetime | None, day_option("--from", "A range's first day.")] = None,
    last: Annotated[
        datetime | None, day_option("--to", "Its last day, included. Default: the latest.")
    ] = None,
    run: RunOption = None,
    out: Annotated[
        Path | None, typer.Option(help="The HTML file to write. Default: under reports/.")
    ] = None,
    open_it: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
) -> None:
    """Write one HTML file on a day or a range: events, recall, keywords and cost. Prints its path.

    Example: tagtide report --from 2027-01-01 --to 2027-01-31 --open
    """
    if day and (first or last):
        raise TagtideError("Give either --day, or --from and --to.")
    if last and not first:
        raise TagtideError("--to needs --from. For one day, use --day.")
    from tagtide.jobs.report import latest_day, write_report

    workspace = workspace_of(context)
    first_day, last_day = (moment and moment.date() for moment in (day or first, day or last))
    if first_day and not last_day:
        last_day = max(first_day, latest_day(workspace, run))
    path = write_report(workspace, first_day, last_day, run=run, out=out)
    print(path)
    if open_it:
        import webbrowser

        webbrowser.open(path.resolve().as_uri())
