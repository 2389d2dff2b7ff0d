"""`tagtide forget`."""

from typing import Annotated

import typer

from tagtide.cli.common import workspace_of
from tagtide.messages import say

app = typer.Typer()


@app.command()
def forget(
    context: typer.Context,
    posts: Annotated[
        list[str] | None, typer.Argument(metavar="[POST]...", help="Posts, by id or URL.")
    ] = None,
    author: Annotated[
        list[str] | None, typer.Option(help="An author, as the `posts` table has them.")
    ] = None,
    source: Annotated[
        str | None,
        typer.Option(help="Their source, such as bluesky, if they are in several or in none yet."),
    ] = None,
) -> None:
    """Erase posts, or all of an author's, from the tables and the disk, and keep them out for good.

    Example: tagtide forget --author did:plc:abc123
    """
    from tagtide.jobs import erasure

    done = erasure.forget(
        workspace_of(context), posts=posts or (), authors=author or (), source=source
    )
    print(f"Erased {done.erased:,} post{'' if done.erased == 1 else 's'}, reposts included.")
    say(
        "They will not be stored again. The files that you imported, exports, backups and reports "
        "saved outside the workspace are yours to clear."
    )
