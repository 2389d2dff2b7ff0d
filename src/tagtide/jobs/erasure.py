"""Clearing erased posts from the disk, and from all that was made of them."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta

import polars as pl
from filelock import Timeout

from tagtide.collector import inbox
from tagtide.collector.state import LANES
from tagtide.errors import TagtideError
from tagtide.jobs.inbox import drain
from tagtide.jobs.report import redo_reports
from tagtide.plan import publish, published
from tagtide.store import Session, artifacts, rewording
from tagtide.store.erasure import erase_authors, erase_posts, expire_posts
from tagtide.workspace import Workspace


@dataclass(frozen=True)
class Purge:
    """How many posts were `erased` and cleared, how many `expired`, and the `days` they touched."""

    erased: int = 0
    expired: int = 0
    days: tuple[date, ...] = ()

    def __str__(self) -> str:
        if not (self.erased or self.expired or self.days):
            return "Nothing was waiting to be cleared from the disk."
        return f"Cleared from the disk: {self.erased:,} erased and {self.expired:,} expired posts."


def purge(workspace: Workspace, now: datetime | None = None) -> Purge:
    """Apply `retention_days`, and clear from the disk whatever has been erased.

    It may be killed at any point: the next call finishes the job.
    """
    _load_inbox(workspace)
    expired = 0
    if days := workspace.settings().retention_days:
        with workspace.store.write() as session:
            expired = expire_posts(
                session, (now or datetime.now(UTC)) - timedelta(min(days, 10**5))
            )
    return _clear_disk(workspace, expired)


def forget(
    workspace: Workspace,
    *,
    posts: Sequence[str] = (),
    authors: Sequence[str] = (),
    source: str | None = None,
) -> Purge:
    """Erase posts (by id or URL) and authors for good, and clear them from the disk at once.

    With a `source`, those that are not stored yet are kept out too.
    """
    if not (posts or authors) or not all(name.strip() for name in [*posts, *authors]):
        raise TagtideError("Say what to forget: a post's id or URL, or --author.")
    _load_inbox(workspace)
    try:
        with workspace.store.write() as session:
            ids = _named(session, "post", posts, source).rename({"key": "id"})
            names = _named(session, "author", authors, source).rename({"key": "author"})
            erased = erase_posts(session, ids, lasting=True)
            erased += erase_authors(session, names, lasting=True)
    finally:
        # A name may be unknown because an earlier call erased it, and was then killed.
        cleared = _clear_disk(workspace)
    return Purge(erased, days=cleared.days)


def _named(session: Session, kind: str, names: Sequence[str], source: str | None) -> pl.DataFrame:
    """The `source` and `key` that each name stands for."""
    given = pl.DataFrame({"name": [name.strip() for name in names]}, {"name": pl.String})
    found = session.query(f"named_{kind}s", given=given, source=source)
    for name in given["name"]:
        sources = found.filter(name=name)["source"].unique().sort()
        if len(sources) > 1:
            raise TagtideError(
                f"The {kind} {name!r} is in {', '.join(sources)}. Say which with --source. "
                "Nothing was erased."
            )
        if sources.is_empty():
            raise TagtideError(
                f"No stored post has the {'id or URL' if kind == 'post' else kind} {name!r}, so "
                "nothing was erased. If it was forgotten before, it stays out. Otherwise, add "
                "--source to keep it out."
            )
    return found


def _load_inbox(workspace: Workspace) -> None:
    with workspace.store.read():
        pass  # Fails, with the reason, where there is no workspace.
    # A running collector has no files left over from a crash.
    with suppress(Timeout), workspace.lock("collector").acquire(timeout=0):
        for lane in LANES:
            inbox.recover(workspace, lane)
    drain(workspace)


def _clear_disk(workspace: Workspace, expired: int = 0) -> Purge:
    store = workspace.store
    with workspace.lock("purge"), store.lingering():
        with store.write() as session:
            [(claimed,)] = session.rows("update erasures set is_claimed = true")
            if not claimed:
                return Purge()
            [(erased,)] = session.rows("select count(term_hashes) from erasures")
            for table in ("examples", "labels"):
                session.rows(
                    f"delete from {table} "
                    "where md5_number_lower(text) in (select text_hash from erasures)"
                )
        _clear_labels(workspace)
        with store.write() as session:
            # The hashes would give the words away, so they too must be gone before the rewrite.
            session.rows(
                "update erasures set text_hash = null, term_hashes = null where is_claimed"
            )
            shutil.rmtree(f"{store.path}.tmp", ignore_errors=True)
            zone = workspace.settings().time_zone
            days = tuple(day for (day,) in session.apply("erased_days", zone=zone))
        for draft in workspace.reports.rglob(".*.tmp"):
            draft.unlink(missing_ok=True)
        redo_reports(workspace, days)
        store.rewrite()
        with store.write() as session:
            session.delete("erasures", is_claimed=True)
    return Purge(erased, expired, days)


def _clear_labels(workspace: Workspace) -> None:
    records = workspace.state / "prefect" / "prefect.db"
    with workspace.store.read() as session:
        stored = rewording.stored_labels(session)
    shown = pl.Series(artifacts.artifact_strings(records), dtype=pl.String)
    settings = workspace.settings().model_dump_json(include={"tracking", "topics"})
    gone = rewording.unsupplied(workspace.store, pl.concat([stored, shown]), settings)
    artifacts.delete_artifacts(records, rewording.rewordings(shown, gone))
    changes = rewording.rewordings(stored, gone)
    _reword_plan(workspace, changes)
    with workspace.store.write() as session:
        rewording.reword(session, changes)


def _reword_plan(workspace: Workspace, changes: Mapping[str, str]) -> None:
    plan = published(workspace)
    if plan and any(word in changes for topic in plan.topics for word in topic.keywords):
        for topic in plan.topics:
            topic.keywords = rewording.reworded(topic.keywords, changes)
            topic.selection = rewording.reworded(topic.selection, changes)
        publish(workspace, plan)
