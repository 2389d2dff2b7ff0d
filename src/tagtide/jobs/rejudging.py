"""Judging stored posts again with a topic's latest version."""

from datetime import date, datetime, timedelta
from typing import Any

import polars as pl

from tagtide.jobs.judging import judge, judge_imported
from tagtide.jobs.scoring import rescore
from tagtide.jobs.topics import load_topic
from tagtide.messages import progress
from tagtide.store import LIVE
from tagtide.store.runs import resolve_run, sample_run
from tagtide.topics import Topic
from tagtide.windows import Window
from tagtide.workspace import Workspace

_DAY = timedelta(days=1)
_RECORD = """
    update {table} as old
    set on_topic = judged.on_topic, score = judged.score, topic_version = judged.topic_version
    from judged
    where old.run = $run and old.topic = $topic and old.source = judged.source
        and old.post_id = judged.id and old.created_at >= $since and old.created_at < $until
"""


def rejudge(
    workspace: Workspace,
    topic: str,
    *,
    run: str | None = None,
    first: date | None = None,
    last: date | None = None,
) -> pl.DataFrame:
    """Judge a run's tracked, sampled and imported posts again, and score its windows anew.

    Nothing is fetched. Each day is stored whole, so an interrupted call can just be repeated.
    """
    latest = load_topic(workspace, topic)
    zone = workspace.settings().time_zone
    since = Window.of_day(first or date(1, 1, 3), zone).start
    until = Window.of_day(last or date(9999, 1, 1), zone).end
    judged = 0
    with workspace.store.lingering():
        with workspace.store.read() as session:
            run = resolve_run(session, run)
            scope = {"run": run, "sample_run": sample_run(session, run), "topic": topic}
            spans = session.apply("windows_between", run=run, topic=topic, since=since, until=until)
            windows = [Window(*span) for span in spans]
            # A window records one version, so it is judged whole.
            since = min([since, *(window.start for window in windows)])
            until = max([until, *(window.end for window in windows)])
            days = session.query(
                "outdated_days", **scope, version=latest.version, since=since, until=until
            )["day"]
        with progress("Judging stored posts", len(days)) as advance:
            for day in days:
                span = {"since": max(day, since), "until": min(day + _DAY, until)}
                judged += _judge_collected(workspace, latest, scope, span)
                judged += judge_imported(workspace, latest, **span) if run == LIVE else 0
                advance(1)
        rescore(workspace, run, latest, windows)
    row = {"run": run, "version": latest.version, "posts": judged, "windows": len(windows)}
    return pl.DataFrame([row])


def _judge_collected(
    workspace: Workspace, topic: Topic, scope: dict[str, Any], span: dict[str, datetime]
) -> int:
    posts = workspace.store.query("outdated_posts", **scope, **span, version=topic.version)
    if posts.height:
        judged = judge(topic, posts).drop("text")
        with workspace.store.write() as session:
            for table, run in (("matches", scope["run"]), ("verdicts", scope["sample_run"])):
                record = _RECORD.format(table=table)
                session.rows(record, judged=judged, run=run, topic=topic.name, **span)
    return posts.height
