"""Writing the report, and keeping the stored ones free of erased posts."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote
from zoneinfo import ZoneInfo

import polars as pl

from tagtide.collector import collector_health, effective_settings
from tagtide.errors import TagtideError
from tagtide.files import replacing
from tagtide.jobs.days import Scope, first_kept_day, stale_days
from tagtide.jobs.runs import stored_run
from tagtide.jobs.topic_details import latest_audit
from tagtide.messages import say
from tagtide.report import Facts, collection, events, render, tag_map
from tagtide.settings import Settings
from tagtide.store import ALL, LIVE, Session
from tagtide.store.runs import resolve_run
from tagtide.windows import Window
from tagtide.workspace import Workspace

MOST_DAYS = 3_660
_STORED_NAME = re.compile(r"(\d{4}-\d\d-\d\d)(?:_(\d{4}-\d\d-\d\d))?\.html")


class NothingToReport(TagtideError):
    """The run has no data on the days that were asked for."""


def write_report(
    workspace: Workspace,
    first_day: date | None = None,
    last_day: date | None = None,
    *,
    run: str | None = None,
    out: str | os.PathLike[str] | None = None,
) -> Path:
    """Write one HTML file about a day or a range of days, both ends included, and return its path.

    One day alone means that day, and none the run's latest. `run` defaults to the live one, else
    the latest replay. Without `out`, the file is `reports/RUN/DAY.html` or `FIRST_LAST.html`.
    """
    path = Path(out).expanduser() if out else None
    if path and (path.is_dir() or path.suffix.lower() not in (".html", ".htm")):
        raise TagtideError(f"A report is an HTML file, so {path} will not do. Try report.html.")
    first_day = first_day or last_day or latest_day(workspace, run)
    facts = _read(workspace, run, first_day, last_day or first_day)
    days = dict.fromkeys(map(str, (facts.first_day, facts.last_day)))
    path = path or workspace.reports / quote(facts.run, safe="") / f"{'_'.join(days)}.html"
    if facts.days.is_empty() and facts.run == LIVE:
        say("The report has no events yet. `tagtide run daily` finds those of finished days.")
    page = render(facts)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8")
    return path


def redo_reports(workspace: Workspace, days: Iterable[date]) -> list[Path]:
    """Write afresh each stored report that covers one of these days, and list them.

    All are deleted first, so that a failure leaves no erased post behind.
    """
    touched, stale = set(days), []
    for path in sorted(workspace.reports.glob("*/*.html")):
        if named := _STORED_NAME.fullmatch(path.name):
            first, last = date.fromisoformat(named[1]), date.fromisoformat(named[2] or named[1])
            if any(first <= day <= last for day in touched):
                path.unlink()
                stale.append((unquote(path.parent.name), first, last))
    with workspace.store.read() as session:
        runs = {LIVE, *(run for (run,) in session.rows("select run from runs"))}
    written = []
    for run, first, last in stale:
        with suppress(NothingToReport):
            written += [write_report(workspace, first, last, run=run)] if run in runs else []
    return written


def latest_day(workspace: Workspace, run: str | None = None) -> date:
    """The run's latest day whose events were sought; before there is one, its latest with posts."""
    with workspace.store.read() as session:
        run = resolve_run(session, run)
        [(day, moment)] = session.apply("report_last_day", run=run)
    if not (day or moment):
        raise NothingToReport(
            "There is nothing to report yet. Collect with `tagtide serve`, or bring in posts with "
            "times with `tagtide import` or `tagtide replay`."
        )
    latest: date = day or moment.astimezone(ZoneInfo(workspace.settings().time_zone)).date()
    return latest


def _read(workspace: Workspace, run: str | None, first: date, last: date) -> Facts:
    with workspace.store.read() as session:
        run = resolve_run(session, run)
        played = session.rows("select recording from runs where run = $run", run=run)
    # A replay keeps its own tracking settings, but its days are made by the workspace's.
    own = workspace.settings()
    shared = {"time_zone": own.time_zone, "events": own.events, "alerts": own.alerts}
    settings = stored_run(workspace, run).settings.model_copy(update=shared)
    span = _span(first, last, settings)
    with workspace.store.read() as session:
        frames = _collected(session, run, span) | _happened(session, run, span, first, last)
    if all(frames[name].is_empty() for name in ("windows", "imports", "gaps", "days")):
        raise NothingToReport(
            f"The run {run!r} has nothing from {first} to {last}. "
            f"Its latest day is {latest_day(workspace, run)}."
        )
    source, recording = settings.source, played[0][0] if played else None
    if source and source.kind == "recording":
        recording = Path(source.path or "").name
    return Facts(
        run=run,
        first_day=first,
        last_day=last,
        span=span,
        settings=effective_settings(settings, frames["windows"]["topic"].unique().to_list()),
        recording=recording,
        collector=collector_health(workspace) if source and not recording else None,
        written_at=datetime.now(UTC),
        outdated_days=_outdated(workspace, run, frames["days"]),
        audits={name: latest_audit(workspace, name) for name in frames["topics"]["topic"]},
        **frames,
    )


def _outdated(workspace: Workspace, run: str, days: pl.DataFrame) -> int:
    """How many days have gained or lost posts since their events were found. Expiry is no loss."""
    kept = days.filter(pl.col("day") >= first_kept_day(workspace)) if run == LIVE else days.clear()
    changed = {
        day.day
        for (topic,), own in kept.group_by("topic")
        for day in stale_days(Scope(workspace, run, topic), own["day"].to_list(), None)
    }
    return len(changed)


def _span(first: date, last: date, settings: Settings) -> Window:
    if first > last:
        raise TagtideError(f"The first day, {first}, comes after the last, {last}. Swap them.")
    if (last - first).days >= MOST_DAYS or not 1900 < first.year <= last.year < 9000:
        raise TagtideError(
            f"A report covers at most {MOST_DAYS:,} days, after 1900. Choose a shorter range."
        )
    zone = settings.time_zone
    return Window(Window.of_day(first, zone).start, Window.of_day(last, zone).end)


def _collected(session: Session, run: str, span: Window) -> dict[str, pl.DataFrame]:
    scope: dict[str, Any] = {"run": run, "since": span.start, "until": span.end}
    windows = session.query("report_windows", **scope)
    keywords = session.query(
        "report_keywords",
        **scope | {"since": windows["window_start"].min() or span.start},
        shown=windows.select("topic", "window_start"),
        most=collection.KEYWORDS_SHOWN,
    )
    return {
        "topics": session.query("report_topics", run=run),
        "windows": windows,
        "keywords": keywords,
        "imports": session.query("report_imports", **scope, step=collection.import_step(span)),
        "gaps": session.query("report_gaps", **scope),
    }


def _happened(
    session: Session, run: str, span: Window, first: date, last: date
) -> dict[str, pl.DataFrame]:
    scope: dict[str, Any] = {"run": run, "first_day": first, "last_day": last}
    days = session.query("report_days", **scope)
    cards = events.cards_for(len(set(days["topic"]) - {ALL}))
    listed = session.query("report_events", **scope, most=events.EVENTS_LISTED)
    listed = listed.with_columns(has_card=pl.col("place") <= cards)
    stories = session.query(
        "report_stories",
        **scope,
        shown=listed.filter(pl.col("place") <= events.STORIES_FOLLOWED).select(
            "topic", "story", "place", "label"
        ),
        history_from=min(first, last - events.HISTORY),
        faded=events.FADED_FOLLOWED,
    )
    scope |= {
        "since": span.start,
        "until": span.end,
        "shown": listed.filter("has_card").select("topic", "day", "event"),
    }
    return {
        "days": days,
        "events": listed,
        "stories": stories,
        "examples": session.query("report_examples", **scope),
        "tag_pairs": session.query("report_tag_pairs", **scope, most=tag_map.MAP_TAGS),
    }
