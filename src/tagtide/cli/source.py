"""tagtide source"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tagtide.cli.common import Format, FormatOption, show, workspace_of
from tagtide.cli.file_options import reads_files
from tagtide.errors import TagtideError
from tagtide.messages import say

if TYPE_CHECKING:
    from tagtide.readers import ColumnNames

app = typer.Typer(name="source", help="Choose where posts come from.", no_args_is_help=True)

ForSampling = Annotated[
    bool,
    typer.Option("--for-sampling", help="The source that keywords are learned on, if another."),
]
_OPTIONS_OF = {
    "bluesky": {"--url", "--for-sampling"},
    "x": {"--url", "--limit", "--period", "--token-variable"},
    "mastodon": {"--url", "--feed", "--token-variable", "--for-sampling"},
}


class MastodonFeed(StrEnum):
    public = "public"
    local = "public:local"
    hashtag = "hashtag"


@app.command()
@reads_files
def add(
    context: typer.Context,
    source: Annotated[str, typer.Argument(help="bluesky, x, mastodon, or a file of posts.")],
    url: Annotated[
        list[str] | None, typer.Option(help="The server. For Bluesky, repeat it to fail over.")
    ] = None,
    limit: Annotated[float | None, typer.Option(help="X: the most dollars to spend.")] = None,
    period: Annotated[str | None, typer.Option(help="X: the time to spread it over.")] = None,
    feed: Annotated[
        MastodonFeed | None, typer.Option(help="Mastodon: default the widest that is on.")
    ] = None,
    token_variable: Annotated[
        str | None, typer.Option(help="The name of the environment variable with the token.")
    ] = None,
    for_sampling: ForSampling = False,
    yes: Annotated[bool, typer.Option("--yes", help="X: agree to the cost unasked.")] = False,
    *,
    columns: "ColumnNames",
) -> None:
    """Check a source, and make it the one that the flows read.

    Bluesky is free and needs no account. X needs X_BEARER_TOKEN in the environment, and shows
    the cost first. Mastodon needs MASTODON_ACCESS_TOKEN. A file is played a window for each run.

    Example: tagtide source add x --limit 300 --period 30d
    """
    from tagtide.jobs import sources

    workspace, kind, urls = workspace_of(context), source.lower(), url or []
    given = {
        "--url": urls,
        "--limit": limit,
        "--period": period,
        "--feed": feed,
        "--token-variable": token_variable,
        "--for-sampling": for_sampling,
    }
    if kind not in _OPTIONS_OF and not Path(source).exists():
        raise TagtideError(f"{source} is not bluesky, x, mastodon or a file.")
    if stray := [o for o, value in given.items() if value and o not in _OPTIONS_OF.get(kind, ())]:
        raise TagtideError(f"{source} does not take {', '.join(stray)}.")
    if len(urls) > 1 and kind != "bluesky":
        raise TagtideError(f"{source} takes one --url.")
    server = next(iter(urls), None)
    if kind == "bluesky":
        sources.add_bluesky(workspace, urls, for_sampling)
    elif kind == "mastodon":
        sources.add_mastodon(workspace, server, feed and feed.value, token_variable, for_sampling)
    elif kind == "x":
        sources.add_x(workspace, limit, period, server, token_variable, lambda: yes or _agrees())
    else:
        sources.add_recording(workspace, Path(source), columns)
    say(f"Added {source}. With a topic, `tagtide serve` or `tagtide run hourly` reads it.")


def _agrees() -> bool:
    return sys.stdin.isatty() and typer.confirm("Spend this?", err=True)


@app.command("show")
def show_source(context: typer.Context, output: FormatOption = Format.table) -> None:
    """Show the source, its faults, the money spent and the projected disk use.

    Example: tagtide source show
    """
    from tagtide.jobs.sources import source_summary

    show(source_summary(workspace_of(context)), output)


@app.command()
def off(context: typer.Context, for_sampling: ForSampling = False) -> None:
    """Stop collecting, and remove our rules from X. What was collected stays.

    Example: tagtide source off
    """
    from tagtide.jobs.sources import switch_off

    switch_off(workspace_of(context), for_sampling)
    say("Switched off.")


@app.command()
def release(context: typer.Context) -> None:
    """Have X drop a stuck connection. It also cuts off any other program that uses the token.

    Example: tagtide source release
    """
    from tagtide.jobs.sources import release_connection

    release_connection(workspace_of(context))
    say("X has dropped the token's filtered stream.")
