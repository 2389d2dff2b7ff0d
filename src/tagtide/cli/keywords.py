"""`tagtide keywords`."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from tagtide.cli.common import Format, FormatOption, RunOption, listed, show, workspace_of
from tagtide.cli.tracking_options import TopicOption
from tagtide.messages import printable, say

if TYPE_CHECKING:
    import polars as pl

    from tagtide.jobs.keywords import KeywordSet
    from tagtide.settings import Tracking
    from tagtide.workspace import Workspace

app = typer.Typer()
_MOST_NAMED = 15
_TIME_FORMATS = ["%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%dT%H:%M:%S"]


def _steering(text: str, **checks: Any) -> Any:
    return typer.Option(help=text, rich_help_panel="Steering, from the next window", **checks)


@app.command()
def keywords(
    context: typer.Context,
    topic: TopicOption = None,
    run: RunOption = None,
    at: Annotated[
        datetime | None,
        typer.Option(formats=_TIME_FORMATS, metavar="TIME", help="Show an earlier set, in UTC."),
    ] = None,
    changes: Annotated[bool, typer.Option("--changes", help="List what came and went.")] = False,
    query: Annotated[
        Literal["x", "boolean"] | None, typer.Option(help="Print the set for another tool.")
    ] = None,
    gap: Annotated[
        bool, typer.Option("--gap", help="Say how near the optimiser is to the best possible.")
    ] = False,
    pin: Annotated[list[str] | None, _steering("Always track these: A,B,C.")] = None,
    ban: Annotated[list[str] | None, _steering("Never track these.")] = None,
    release: Annotated[list[str] | None, _steering("Undo a pin or a ban.")] = None,
    languages: Annotated[list[str] | None, _steering("Track only these: en,es, or `all`.")] = None,
    reselect_every: Annotated[
        int | None, _steering("Choose new keywords once in this many windows.", min=1)
    ] = None,
    output: FormatOption = Format.table,
) -> None:
    """See a topic's keywords, with their yield, cost and example posts, and steer them.

    Example: tagtide keywords --topic floods --pin levee --ban "storm,rain"
    """
    from tagtide.jobs.keywords import keyword_queries, keyword_set, steer_keywords

    workspace = workspace_of(context)
    if pin or ban or release or languages or reselect_every:
        tracking = steer_keywords(
            workspace,
            topic,
            pin=listed(pin),
            ban=listed(ban),
            release=listed(release),
            languages=languages and [code for code in listed(languages) if code != "all"],
            reselect_every=reselect_every,
        )
        say(f"From the next window: {_steering_of(tracking) or 'no steering'}.")
        if not (query or gap or changes):
            return
    shown = keyword_set(workspace, topic, run, at and at.replace(tzinfo=UTC))
    tracking = workspace.settings().tracking_for(shown.topic)
    if query:
        lines = keyword_queries(shown, query, tracking)
        say(f"Run {shown.run}, the window from {shown.window} UTC, with any pins and bans applied.")
        print(*map(printable, lines), sep="\n", end="\n" if lines else "")
    elif gap:
        from tagtide.jobs.gap import optimiser_gap

        show(optimiser_gap(workspace, shown), output)
        say(
            "This solves the paper's problem: cover one sample with single words whose summed "
            "volumes fit the budget. The tracked keywords aim at the next window instead."
        )
    else:
        listing = shown.changes if changes else shown.frame
        if output is Format.table:
            listing = _for_reading(listing, shown.post_price > 0)
        show(listing, output)
        _summarise(workspace, shown, tracking)


def _for_reading(listing: "pl.DataFrame", is_paid: bool) -> "pl.DataFrame":
    """Short headings and one example, so that a row fits a terminal."""
    import polars as pl

    def beside(unit: str) -> pl.Expr:
        expected = pl.col(f"expected_{unit}").round().cast(pl.Int64)
        return pl.format("{} ({})", f"actual_{unit}", expected.cast(pl.String).fill_null("?"))

    return listing.select(
        "keyword",
        pl.when("pinned").then(pl.col("change") + ", pinned").otherwise("change").alias("change"),
        beside("posts").alias("posts (expected)"),
        beside("on_topic").alias("on topic (expected)"),
        *[pl.col("cost_dollars").alias("cost $")] * is_paid,
        pl.col("examples").list.first().alias("example"),
    )


def _summarise(workspace: "Workspace", shown: "KeywordSet", tracking: "Tracking") -> None:
    from tagtide.jobs.recall import topic_recall

    budget = f"a budget of {shown.budget:,} posts" if shown.budget else "no budget"
    so_far = " Counts are so far." if shown.window.end > datetime.now(UTC) else ""
    say(
        f"{shown.topic}, run {shown.run}: {shown.frame.height:,} keywords by `{shown.method}` for "
        f"the window from {shown.window} UTC, with {budget}.{so_far}"
    )
    if shown.post_price:
        say(f"Cost is at X's ${shown.post_price:g} a post, shared between the keywords it matched.")
    for title, rows in (("Came", shown.frame.filter(change="new")), ("Went", shown.dropped)):
        if rows.height:
            more = f" and {rows.height - _MOST_NAMED:,} more" if rows.height > _MOST_NAMED else ""
            say(f"{title}: {', '.join(rows['keyword'].head(_MOST_NAMED))}{more}.")
    if shown.dropped.height:
        say("A keyword goes when others promise more within the limits. --pin keeps one.")
    if steering := _steering_of(tracking):
        say(f"Steering: {steering}.")
    recall = topic_recall(workspace, shown.topic, run=shown.run, until=shown.window.end)
    say(f"Recall up to this window, relative to the classifier: {recall}.")
    if recall.note:
        say(recall.note)


def _steering_of(tracking: "Tracking") -> str:
    lists = {"pinned": tracking.pin, "banned": tracking.ban, "languages": tracking.languages}
    parts = [f"{name} {', '.join(items)}" for name, items in lists.items() if items]
    if tracking.reselect_every > 1:
        parts.append(f"reselected every {tracking.reselect_every} windows")
    return "; ".join(parts)
