"""`tagtide settings`."""

import tomllib
from typing import Annotated

import typer

from tagtide.cli.common import Format, FormatOption, show_rows, workspace_of
from tagtide.errors import TagtideError
from tagtide.messages import say

app = typer.Typer()


@app.command()
def settings(
    context: typer.Context,
    changes: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="NAME=VALUE...",
            help='Lists are written ["a", "b"]. NAME= restores the default; NAME shows it.',
        ),
    ] = None,
    output: FormatOption = Format.table,
) -> None:
    """List the settings in tagtide.toml, or change them. A change applies from the next window.

    Example: tagtide settings tracking.budget=500 time_zone=Europe/Madrid
    """
    from tagtide.settings.listing import listed

    workspace = workspace_of(context)
    parts = [change.partition("=") for change in changes or ()]
    for name, sign, _ in parts:
        if not sign and not any(s.name.startswith(name) for s in listed(workspace.settings())):
            raise TagtideError(f"There is no setting {name!r}. To change one, write NAME=VALUE.")
    if edits := {name: _value(text) for name, sign, text in parts if sign}:
        workspace.change_settings(edits)
        say(f"Saved in {workspace.settings_file}.")
    named = tuple(name for name, _, _ in parts) or ("",)
    rows = [
        # An alert's URL holds its token.
        setting._replace(value=[url.partition(":")[0] + "://…" for url in setting.value])
        if setting.name == "alerts.urls"
        else setting
        for setting in listed(workspace.settings())
        if setting.name.startswith(named)
    ]
    show_rows(["setting", "value", "description"], rows, output)


def _value(text: str) -> object:
    """A number, a truth value or a list as TOML writes it, and anything else as text."""
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text or None
