"""Taking posts and results out of a workspace."""

import os
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from tagtide.errors import TagtideError
from tagtide.export.gexf import tag_graph, write_gexf
from tagtide.export.selection import Selection
from tagtide.export.tables import TABLE_FORMATS, write_table
from tagtide.files import replacing
from tagtide.messages import say
from tagtide.posts import KEY
from tagtide.store import ALL, LIVE
from tagtide.store.runs import resolve_run
from tagtide.store.session import query_text, where
from tagtide.store.snapshot import literal, write_snapshot
from tagtide.workspace import Workspace

FORMATS = (*TABLE_FORMATS, "gexf", "duckdb")


def export_posts(
    workspace: Workspace,
    out: str | os.PathLike[str],
    *,
    format: str | None = None,
    topic: str | None = None,
    first_day: date | None = None,
    last_day: date | None = None,
    event: int | None = None,
    story: str | None = None,
    run: str | None = None,
    share: bool = False,
    max_tags: int = 5000,
    overwrite: bool = False,
) -> int:
    """Write the chosen posts to `out`, in the format that its suffix names, and count them.

    `event` is a rank. With `share`, `out` is a new folder that is fit to publish. `run` defaults to
    the live one, else the latest replay, but a DuckDB snapshot with nothing chosen is of the
    whole store.
    """
    path = Path(out).expanduser().resolve()
    form = _checked_format(path, format, share)
    _check_target(workspace, path, share, overwrite)
    name, zone = _run_and_zone(workspace, run)
    topic = None if topic == ALL else topic
    selection = Selection(name, zone, topic, first_day, last_day, event, story)
    if event is not None:
        selection = replace(selection, event=_event_ranked(workspace, selection))
    if form == "duckdb" and selection.is_whole and run is None:
        with replacing(path) as draft, workspace.store.read() as session:
            write_snapshot(session, draft, None)
            return int(session.rows("select count(*) from posts")[0][0])
    # The store is held only while the posts are copied out, however slow the format is.
    with TemporaryDirectory(prefix="export-", dir=workspace.state) as scratch:
        count = _stage(workspace, selection, staged := Path(scratch, "posts.parquet"))
        posts = pl.scan_parquet(staged, glob=False)
        if share:
            from tagtide.jobs.sharing import share_posts

            share_posts(workspace, selection, posts, path, form)
            return count
        with replacing(path) as draft:
            if form == "duckdb":
                with workspace.store.read() as session:
                    write_snapshot(session, draft, (selection, staged))
            elif form == "gexf":
                _write_graph(posts, max_tags, draft)
            else:
                write_table(posts, draft, form)
    return count


def _checked_format(path: Path, given: str | None, share: bool) -> str:
    form = given or ("csv" if share else path.suffix.lower()[1:].replace("ndjson", "jsonl"))
    allowed = TABLE_FORMATS if share else FORMATS
    if form not in allowed:
        fix = "With --share, --format is" if share else f"End {path.name} in, or give --format,"
        raise TagtideError(f"There is no such export format. {fix} one of: {', '.join(allowed)}.")
    return form


def _check_target(workspace: Workspace, path: Path, share: bool, overwrite: bool) -> None:
    if share and path.exists() and (path.is_file() or any(path.iterdir())):
        raise TagtideError(f"{path} already exists. --share needs a new or empty folder.")
    if not share and (path.is_dir() or path in (workspace.store.path, workspace.settings_file)):
        raise TagtideError(f"{path} is a folder, or part of the workspace. Name another file.")
    if path.is_file() and not overwrite:
        raise TagtideError(f"{path} already exists. Name another file, or add --overwrite.")


def _run_and_zone(workspace: Workspace, run: str | None) -> tuple[str, str]:
    with workspace.store.read() as session:
        name = resolve_run(session, run)
        zones = session.rows("select settings ->> 'time_zone' from runs where run = $run", run=name)
    return name, zones[0][0] if zones else workspace.settings().time_zone


def _event_ranked(workspace: Workspace, selection: Selection) -> int:
    """Listings show an event's rank, which can change, and not its number."""
    topic, day, rank = selection.topic or ALL, selection.first_day, selection.event
    scope = {"run": selection.run, "topic": topic, "day": day, "rank": rank}
    with workspace.store.read() as session:
        found = session.rows(f"select event, label from events where {where(scope)}", **scope)
    if not found:
        raise TagtideError(
            f"No stored event of the topic {topic!r} has rank {rank} on {day}. `tagtide run daily` "
            "stores them, and `tagtide events` lists them."
        )
    say(f"Event {rank} of {topic!r}: {found[0][1]}")
    return int(found[0][0])


def _stage(workspace: Workspace, selection: Selection, path: Path) -> int:
    timeless = _timeless_posts(workspace, selection)
    if selection.topic:
        timeless = _judge_imports(workspace, selection, selection.topic, timeless)
    chosen = f"with day_posts as ({query_text('day_posts')}) from ({query_text('export_posts')})"
    with workspace.store.read() as session:
        [(count,)] = session.rows(
            f"copy ({chosen}) to {literal(path)}",
            **selection.bound_to(chosen),
            timeless=timeless.select(KEY),
        )
    if not count:
        raise TagtideError(
            f"No posts of the run {selection.run!r} fit, so nothing was written. Check --topic, "
            "--run and the days; `tagtide events` lists a day's events and stories."
        )
    return int(count)


def _timeless_posts(workspace: Workspace, selection: Selection) -> pl.DataFrame:
    """Imported posts with no time belong to no day, and so only to an export of all days."""
    with workspace.store.read() as session:
        return session.frame(
            "select source, id, if($judged, text, null) as text from posts "
            "where $belongs and created_at is null and is_imported",
            belongs=selection.run == LIVE and not (selection.first_day or selection.last_day),
            judged=selection.topic is not None,
        )


def _judge_imports(
    workspace: Workspace, selection: Selection, name: str, timeless: pl.DataFrame
) -> pl.DataFrame:
    """Store verdicts on the imported posts that lack one, and keep the on-topic `timeless` ones."""
    from tagtide.jobs.judging import judge, judge_imported
    from tagtide.jobs.topics import load_topic

    topic = load_topic(workspace, name)
    if selection.run != LIVE:
        return timeless
    days = workspace.store.query(
        "export_imported_days", since=selection.since, until=selection.until
    )
    with workspace.store.lingering():
        for start in days["day_start"]:
            judge_imported(workspace, topic, start, start + timedelta(days=1))
    return judge(topic, timeless).filter("on_topic") if timeless.height else timeless


def _write_graph(posts: pl.LazyFrame, max_tags: int, path: Path) -> None:
    nodes, edges = tag_graph(posts, max_tags)
    if nodes.is_empty():
        raise TagtideError("None of these posts has a hashtag, so there is no graph to write.")
    if nodes.height == max_tags:
        say(f"The graph has the {max_tags:,} commonest tags. --max-tags changes that.")
    write_gexf(nodes, edges, path)
