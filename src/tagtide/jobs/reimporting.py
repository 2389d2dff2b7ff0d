"""A table that was imported before, and now reads differently, as with another time column."""

import polars as pl

from tagtide.errors import TagtideError
from tagtide.messages import say
from tagtide.readers.table_sources import TableSources, may_be_one_table
from tagtide.readers.unpacking import File
from tagtide.store.posts import withdraw_import
from tagtide.workspace import Workspace


class ImportedTables(TableSources):
    """Such a table keeps its source, so that its labels hold and forgotten posts stay out."""

    def __init__(self, workspace: Workspace, replace: bool) -> None:
        self._store, self._replace = workspace.store, replace
        self._known: list[str] = []
        if self._store.exists():
            with self._store.read() as session:
                self._known = session.frame("select distinct source from posts")["source"].to_list()
        super().__init__(self._known)

    def settled(self, file: File, source: str, opening: pl.DataFrame) -> str:
        alike = [known for known in self._known if may_be_one_table(source, known)]
        if not alike:
            return source
        opening = opening.select("id", "created_at", "text", "tags", "lang", "author")
        found = self._store.query("import_earlier_reading", sources=alike, opening=opening)
        if found.is_empty():
            return source
        earlier, agrees = found.row(0)
        if self._replace:
            self._withdraw(file, earlier)
        elif not agrees:
            raise TagtideError(
                f"{file.name} was imported before, with other times, ids, tags, languages or "
                "authors. Read it with the same options as then, or add --replace to put this "
                "reading in place of that one. If it is another file, give it another name."
            )
        return str(earlier)

    def _withdraw(self, file: File, source: str) -> None:
        with self._store.write() as session:
            count = withdraw_import(session, source)
        self._known.remove(source)
        say(f"{file.name} replaces the {count:,} posts that it gave before.")
