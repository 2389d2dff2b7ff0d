"""`tagtide serve`."""

from typing import Annotated

import typer

from tagtide.cli.common import workspace_of

app = typer.Typer()


@app.command()
def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The UI's port, on loopback.")] = 4200,
    as_yaml: Annotated[
        bool, typer.Option("--yaml", help="Print a prefect.yaml for your own workers instead.")
    ] = False,
) -> None:
    """Collect every hour and find events every day, with Prefect's UI, until Ctrl-C.

    With PREFECT_API_URL set, that server is used. Example: tagtide serve --port 4200
    """
    workspace = workspace_of(context)
    if as_yaml:
        from tagtide.flows.schedules import prefect_yaml

        is_real = workspace.store.exists()
        given = (str(workspace.root), workspace.settings().time_zone) if is_real else ()
        print(prefect_yaml(*given), end="")
    else:
        from tagtide.flows.launch import serve

        serve(workspace, port)
