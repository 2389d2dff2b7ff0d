"""What deletion notices and the daily purge cost on a large store."""

import os
import tempfile
import time
from datetime import UTC, datetime, timedelta

import polars as pl

from benchmarks.harness import Page, best_seconds
from tagtide.jobs.erasure import purge
from tagtide.store.erasure import erase_authors, erase_posts
from tagtide.store.posts import without_erased
from tagtide.workspace import Workspace

POSTS = int(os.environ.get("TAGTIDE_BENCH_POSTS", 10_000_000))
START = datetime(2025, 1, 1, tzinfo=UTC)
A_WEEK_OF_NOTICES = 3_000_000
# About 140,000 posts a day, so that 50 million make a year.
_MADE_UP = """
    select 'at://' || author || '/app.bsky.feed.post/' || hex(hash(n))[:13] as id,
        'bluesky' as source, $start + to_milliseconds(n * 630) as created_at, author,
        'Post ' || n || ' about the river' as text
    from (select n, 'did:plc:' || hex(hash(n % 2_000_003)) || 'abcdefgh' as author from numbers)
"""


def main() -> None:
    page = Page("erasure_speed", "Erasure on a large store")
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder).create()
        store = workspace.store
        with store.write() as session:
            session.rows(
                f"insert into posts by name with numbers(n) as (from range({POSTS})) {_MADE_UP}",
                start=START,
            )
            session.rows(
                "insert into samples select 'live', date_trunc('hour', created_at), source, id, "
                "created_at, 10 from posts where rowid % 2 = 0"
            )
            session.rows(
                "insert into tombstones select hash(n), $day, null, 'bluesky' from range($count) t(n)",
                count=A_WEEK_OF_NOTICES,
                day=datetime.now(UTC).date() + timedelta(1),
            )

        def made_up(numbers: range) -> pl.DataFrame:
            with store.read() as session:
                return session.frame(_MADE_UP, numbers=pl.DataFrame({"n": numbers}), start=START)

        strangers = made_up(range(POSTS, POSTS + 100)).with_columns(author="x" + pl.col("author"))
        arrivals = made_up(range(POSTS + 100, POSTS + 1_100))
        kept = iter([made_up(range(n, POSTS, POSTS // 3)[:3]) for n in range(3)])

        def seconds(action, batch, repeats=3):
            def once():
                with store.write() as session:
                    action(session, batch())

            return best_seconds(once, repeats)

        def plain_join(session, notices):
            session.frame(
                "select id from posts semi join notices using (source, id)", notices=notices
            )

        rows = {
            "the first notice, which indexes the whole store": seconds(
                erase_posts, lambda: strangers, 1
            ),
            "100 notices for posts that were never kept": seconds(erase_posts, lambda: strangers),
            "the same ids, merely looked up with a join": seconds(plain_join, lambda: strangers),
            "100 notices, and 3 for kept posts of any age": seconds(
                erase_posts, lambda: pl.concat([strangers, next(kept)])
            ),
            "100 closed accounts with no kept post": seconds(erase_authors, lambda: strangers),
            "checking 1,000 arrivals against the tombstones": seconds(
                without_erased, lambda: arrivals
            ),
        }
        began = time.perf_counter()
        assert purge(workspace).erased == 9
        rows["the daily purge"] = time.perf_counter() - began
        size = store.path.stat().st_size / 1e9
    page.text(f"""
        A store of {POSTS:,} made-up Bluesky posts with short texts ({size:.1f} GB), half of them
        sampled, and {A_WEEK_OF_NOTICES:,} tombstones: a week of notices at five a second. Each time
        includes opening, committing and closing. `TAGTIDE_BENCH_POSTS` sets another size.
    """)
    page.table([{"step": step, "seconds": cost} for step, cost in rows.items()])
    page.save()


if __name__ == "__main__":
    main()
