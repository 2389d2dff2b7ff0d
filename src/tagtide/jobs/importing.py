"""Bringing files of posts into a workspace."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain

import polars as pl
import pyarrow as pa

from tagtide.jobs.known_tables import KnownTables
from tagtide.messages import progress
from tagtide.posts import KEY, POST
from tagtide.readers import Batch, ColumnNames, Reader, Report
from tagtide.readers.notices import gaps_from, surviving
from tagtide.readers.options import Need
from tagtide.readers.reading import Paths
from tagtide.readers.repeats import each_once, has_repeats, with_distinct_ids
from tagtide.store import LIVE, Session
from tagtide.store.erasure import edit_posts, erase_authors, erase_posts
from tagtide.store.id_ranges import IdRanges
from tagtide.store.posts import without_erased
from tagtide.workspace import Workspace

# DuckDB writes whole groups of 122,880 rows straight to the file, and smaller ones twice.
_ROW_GROUP = 122_880
_GROUPS_A_COMMIT = 8
_BYTES_A_COMMIT = 64 * 2**20
_NOTICES_A_COMMIT = 1_000_000


def import_files(
    workspace: Workspace, paths: Paths, *, columns: ColumnNames | None = None
) -> Report:
    """Store the posts in files, folders and globs, and report what became of each row.

    Memory does not grow with the files. Importing twice changes nothing, so an import that was
    stopped is finished by running it again.
    """
    tables, options = KnownTables(workspace), (columns or ColumnNames()).as_options()
    need: list[Need] = ["text or tags", "created_at if given"]
    reader = Reader(paths, columns=columns, need=need, sources=tables)
    importer = _Importer(workspace, reader.report, tables.new, options)
    with progress("Importing", reader.size) as advance, ThreadPoolExecutor(1) as writer:
        storing: Future[None] = writer.submit(lambda: None)
        for batch in _gathered(reader.batches(advance)):
            storing.result()
            storing = writer.submit(importer.store, batch)
        storing.result()
        importer.apply_notices()
    for source, count in importer.timeless.items():
        advice = (
            f" If the file has times, run `tagtide import --undo {source}`, and import it with "
            "--time-column NAME."
        )
        reader.report.note(
            f"{count:,} of the posts have no time, so they belong to no day."
            + advice * (source in tables.new)
        )
    return reader.report


def _gathered(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Batches of the size that is best for a transaction."""
    waiting = next(batches)
    for batch in chain(batches, [None]):
        while (
            waiting.posts.height >= _GROUPS_A_COMMIT * _ROW_GROUP
            or waiting.notices.height >= _NOTICES_A_COMMIT
            or waiting.posts.estimated_size() >= _BYTES_A_COMMIT
        ):
            groups = min(max(waiting.posts.height // _ROW_GROUP, 1), _GROUPS_A_COMMIT)
            yield Batch(waiting.posts.head(groups * _ROW_GROUP), waiting.notices)
            waiting = Batch(waiting.posts.slice(groups * _ROW_GROUP), waiting.notices.clear())
        waiting = Batch.joined([waiting, batch]) if batch else waiting
    yield waiting


def _insert(session: Session, posts: pl.DataFrame) -> None:
    """One Arrow batch for each row group lets DuckDB use every core, and views spare a copy."""
    rows = posts.select(*POST, is_imported=True).rechunk()
    table = rows.to_arrow(compat_level=pl.CompatLevel.newest())
    groups = pa.RecordBatchReader.from_batches(table.schema, table.to_batches(_ROW_GROUP))
    session.connection.register("imported", groups)
    session.rows("insert into posts by name from imported")
    session.connection.unregister("imported")


class _Importer:
    def __init__(
        self, workspace: Workspace, report: Report, tables: list[str], options: str
    ) -> None:
        """`tables` grows as the reader meets new ones."""
        self._workspace, self._report = workspace, report
        self._tables, self._options = tables, options
        self._notices: list[pl.DataFrame] = []
        self._ranges = IdRanges()
        self.timeless: Counter[str] = Counter()

    def store(self, batch: Batch) -> None:
        self._workspace.create()
        with self._workspace.store.write() as session:
            self._store_posts(session, batch)
            if self._tables:
                session.apply("import_record", sources=self._tables[:], options=self._options)
        # Notices wait, because looking for a million posts costs little more than for one.
        self._notices.append(batch.notices)
        if sum(map(len, self._notices)) >= _NOTICES_A_COMMIT:
            self.apply_notices()

    def _store_posts(self, session: Session, batch: Batch) -> None:
        posts, stored = self._matched_with_store(session, batch.posts)
        standing = without_erased(session, surviving(posts, batch.notices))
        new = standing.join(stored, on=KEY, how="anti", maintain_order="left")
        if not new["created_at"].is_sorted():
            new = new.sort("created_at", maintain_order=True)
        _insert(session, new)
        self._ranges.add(new)
        unmarked = standing.select(KEY).join(stored.filter(is_imported=False), on=KEY, how="semi")
        if not unmarked.is_empty():
            session.apply("import_mark", arrived=unmarked)
        edit_posts(session, standing.filter("is_edit").join(stored, on=KEY, how="semi"))
        kept, deleted = new.height + unmarked.height, posts.height - standing.height
        self._report.kept += kept
        self._report.deleted += deleted
        self._report.repeated += batch.posts.height - kept - deleted
        timeless = new["source"].filter(new["created_at"].is_null())
        self.timeless.update(dict(timeless.value_counts().rows()))

    def _matched_with_store(
        self, session: Session, posts: pl.DataFrame
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """Each post once, under the id that it has or will have, and the keys already stored."""
        # A Mastodon post may be stored under another server's id.
        is_sought = self._ranges.may_hold(session, posts) | (pl.col("source") == "mastodon")
        sought = posts.select(*KEY, "url").filter(is_sought)
        stored = session.query("import_known_keys", arrived=sought)
        if stored.is_empty() and not has_repeats(posts):
            return posts, stored
        settled = with_distinct_ids(posts, session.query("import_known_posts", arrived=sought))
        renamed = settled.select(KEY).filter(settled["id"] != posts["id"])
        stored = pl.concat([stored, session.query("import_known_keys", arrived=renamed)])
        return each_once(settled), stored

    def apply_notices(self) -> None:
        if not any(map(len, self._notices)):
            return
        notices, self._notices = pl.concat(self._notices), []
        with self._workspace.store.write() as session:
            session.apply("add_file_gaps", run=LIVE, arrived=gaps_from(notices))
            fresh = without_erased(session, notices)
            # Files come in any order, so the post that a notice names may arrive much later.
            erased = erase_posts(session, fresh.filter(kind="delete"), lasting=True)
            erased += erase_authors(session, fresh.filter(kind="account_gone"))
        if erased:
            self._report.note(f"Notices then erased {erased:,} of the workspace's posts.")
