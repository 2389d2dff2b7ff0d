"""`tagtide status`."""

from typing import Annotated

import typer

from tagtide.cli.common import Format, FormatOption, show_rows, workspace_of
from tagtide.errors import TagtideError
from tagtide.messages import printable, say

app = typer.Typer()


@app.command()
def status(
    context: typer.Context,
    test_alert: Annotated[
        bool, typer.Option("--test-alert", help="Also send a message to the alert targets.")
    ] = False,
    output: FormatOption = Format.table,
) -> None:
    """Show how collection is going. Exits with 1, and says what to do, if anything needs attention.

    Example: tagtide status
    """
    from tagtide.jobs.status import status

    workspace = workspace_of(context)
    found = status(workspace)
    rows = [*found.facts.items(), *(("ATTENTION", problem.message) for problem in found.problems)]
    if output is Format.table:
        width = max(len(name) for name, _ in rows)
        print("\n".join(printable(f"{name:<{width}}  {value}") for name, value in rows))
    else:
        show_rows(["item", "value"], rows, output)
    if test_alert:
        from tagtide.jobs.alerts import notify

        if not notify(workspace, "This is a test. Alerts will arrive here."):
            raise TagtideError("No target took the alert. Check the setting alerts.urls.")
        say("Sent a test alert.")
    raise typer.Exit(1 if found.problems else 0)
