"""`tagtide report`."""

from pathlib import Path
from typing import Annotated

import typer

from tagtide.cli.common import RunOption, workspace_of
from tagtide.cli.day_options import Days, takes_days
from tagtide.errors import TagtideError

app = typer.Typer()


@app.command()
@takes_days
def report(
    context: typer.Context,
    days: Days,
    run: RunOption = None,
    out: Annotated[
        Path | None, typer.Option(help="The HTML file to write. Default: under reports/.")
    ] = None,
    open_it: Annotated[bool, typer.Option("--open", help="Open it in the browser.")] = False,
) -> None:
    """Write one HTML file on a day or a range: events, recall, keywords and cost. Prints its path.

    It is of the latest day unless you choose, and --from alone runs to the latest.

    Example: tagtide report --from 2027-01-01 --to 2027-01-31 --open
    """
    first_day, last_day = days
    if last_day and not first_day:
        raise TagtideError("--to needs --from. For one day, use --day.")
    from tagtide.jobs.report import latest_day, write_report

    workspace = workspace_of(context)
    if first_day and not last_day:
        last_day = max(first_day, latest_day(workspace, run))
    path = write_report(workspace, first_day, last_day, run=run, out=out)
    print(path)
    if open_it:
        import webbrowser

        webbrowser.open(path.resolve().as_uri())
