"""How a workspace is doing, and what to do where it is not well."""

import os
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import groupby
from typing import Any, NamedTuple

from tagtide.collector import Health, collected_until, collector_health
from tagtide.faults import saved_faults
from tagtide.sampling.intervals import overall_recall
from tagtide.serving import Server, password, running_server
from tagtide.settings import Settings
from tagtide.store import StoreBusy
from tagtide.windows import parse_duration, rough_duration
from tagtide.workspace import Workspace

_RECALL_WINDOWS = 24
_GAP_DAYS = 7
_MOST_LAG = timedelta(minutes=15)
_HANDOVER = timedelta(minutes=2)
_STALE_EVENTS = timedelta(days=3)
_NEAR_LIMIT = 0.9
_LEAST_FREE_BYTES = 500e6


class Problem(NamedTuple):
    key: str
    """The same for as long as one incident lasts."""
    message: str


@dataclass
class Status:
    facts: dict[str, str] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def needs(self, key: str, message: str) -> None:
        self.problems.append(Problem(key, message))


def status(workspace: Workspace, now: datetime | None = None, patience: float = 3) -> Status:
    """Facts for a reader, and the problems that need attention, each with its fix."""
    now = now or datetime.now(UTC)
    settings, health, found = workspace.settings(), collector_health(workspace), Status()
    found.facts["workspace"] = str(workspace.root)
    found.facts["source"] = settings.source.kind if settings.source else "none"
    if settings.source and settings.source.kind != "recording":
        _collection(found, workspace, settings, health, now)
    try:
        _results(found, workspace, settings, now, patience)
    except StoreBusy as busy:
        found.needs("store", str(busy))
    for topic, cause in saved_faults(workspace).items():
        found.needs(f"topic:{topic}", f"Topic {topic!r} fails, and the others go on: {cause}")
    _disk(found, workspace, health)
    found.facts["next runs"] = _next_runs(workspace)
    return found


def _collection(
    found: Status, workspace: Workspace, settings: Settings, health: Health, now: datetime
) -> None:
    reached, is_reading = collected_until(workspace), workspace.is_locked("collector")
    lag = max(now - reached, timedelta()) if reached else None
    found.facts["last post"] = _when(health.last_post, now)
    found.facts["lag"] = "nothing collected yet" if lag is None else rough_duration(lag)
    if health.skipped or health.late:
        found.facts["left out"] = f"{health.skipped:,} malformed, {health.late:,} too late"
    if health.refused:
        found.facts["refused"] = "; ".join(f"{k}: {why}" for k, why in health.refused.items())
    if health.notes:
        found.facts["notes"] = " ".join(health.notes)

    is_silent = health.last_post and now - health.last_post > parse_duration(
        settings.alerts.silence
    )
    if health.error and health.is_final:
        found.needs("error", f"Collection has stopped: {health.error}")
    elif not is_reading and not running_server(workspace) and (lag is None or lag > _HANDOVER):
        found.needs("silence", "Nothing is collecting. Start `tagtide serve`; it catches up.")
    elif is_silent or (lag and lag > _MOST_LAG and health.error):
        cause = health.error or "Check the source, and in Prefect's UI that `hourly` is not paused."
        found.needs("silence", f"The last post came {_when(health.last_post, now)}. {cause}")

    if health.limit and health.spent is not None:
        found.facts["spent"] = f"${health.spent:,.2f} of ${health.limit:,.2f}"
        if health.spent >= _NEAR_LIMIT * health.limit:
            found.needs(
                "spending",
                f"{found.facts['spent']} is spent, and collection stops at the limit. "
                "To go on, raise it with `tagtide source add x --limit`.",
            )


def _results(
    found: Status, workspace: Workspace, settings: Settings, now: datetime, patience: float
) -> None:
    with workspace.store.read(patience) as session:
        [store] = session.records("store_health", since=now - timedelta(_GAP_DAYS))
        windows = session.records("latest_windows", count=_RECALL_WINDOWS)
    found.facts["posts"] = f"{store['posts']:,}"
    if store["replays"]:
        found.facts["replays"] = f"{store['replays']:,}, listed in the table `runs`"
    for topic, rows in groupby(windows, key=lambda row: row["topic"]):
        _recall(found, topic, list(rows), settings)
    lost = rough_duration(timedelta(seconds=store["gap_seconds"]))
    found.facts["gaps"] = (
        f"{store['gaps']:,} not refilled in the last {_GAP_DAYS} days, {lost} in all"
        if store["gaps"]
        else f"none in the last {_GAP_DAYS} days"
    )
    found.facts["live events"] = f"up to {store['last_day']}" if store["last_day"] else "none yet"
    if windows:
        done = store["last_day"] or store["first_window"].date()
        if max(row["window_end"] for row in windows).date() - done > _STALE_EVENTS:
            found.needs("events", f"No events were found since {done}. Run `tagtide run daily`.")


def _recall(found: Status, topic: str, rows: list[dict[str, Any]], settings: Settings) -> None:
    recall = overall_recall(rows)
    caught = sum(row["on_topic"] for row in rows)
    found.facts[f"topic {topic}"] = (
        f"{caught:,} on topic in the last {len(rows)} windows; "
        f"recall, relative to the classifier: {recall}"
    )
    if rows[-1]["note"]:
        found.facts[f"topic {topic}, last window"] = rows[-1]["note"]
    if recall.recall_high is not None and recall.recall_high < settings.alerts.min_recall:
        advice = {
            "Raise max_keywords or the budget, or pin words": recall.lost_to_keywords,
            "Raise the budget": recall.lost_to_budget,
            "Outages cost the most: see the table `gaps`": recall.lost_to_outages,
        }
        best = max(advice, key=lambda fix: advice[fix] or 0)
        found.needs(f"recall:{topic}", f"Recall for {topic!r} is low: {recall}. {best}.")


def _disk(found: Status, workspace: Workspace, health: Health) -> None:
    free = shutil.disk_usage(workspace.root).free
    used = workspace.store.path.stat().st_size
    waiting = list(workspace.inbox.glob("*.parquet"))
    found.facts["disk"] = (
        f"{used / 1e6:,.0f} MB used, {free / 1e9:,.1f} GB free"
        + (f", growing by {health.disk_mb_per_day:,.0f} MB a day" if health.disk_mb_per_day else "")
        + (f", {len(waiting):,} batches in the inbox" if waiting else "")
    )
    # Erasing posts copies the database, so it needs that much room again.
    if free < used + max(_LEAST_FREE_BYTES, 3e6 * (health.disk_mb_per_day or 0)):
        found.needs("disk", "The disk is nearly full. Free some space, or set retention_days.")


def _next_runs(workspace: Workspace) -> str:
    url = running_server(workspace) or os.environ.get("PREFECT_API_URL")
    if not url:
        return "none: `tagtide serve` is not running"
    is_own = url != os.environ.get("PREFECT_API_URL")
    auth = password(workspace) if is_own else os.environ.get("PREFECT_API_AUTH_STRING")
    return Server(url, auth).next_runs(workspace)


def _when(moment: datetime | None, now: datetime) -> str:
    if moment is None:
        return "never"
    return f"{rough_duration(max(now - moment, timedelta()))} ago ({moment:%Y-%m-%d %H:%M} UTC)"
