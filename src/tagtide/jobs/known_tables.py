"""Tables that a workspace has met before, and that may now read differently."""

import polars as pl

from tagtide.errors import TagtideError
from tagtide.readers.table_sources import TableSources, may_be_one_table
from tagtide.readers.unpacking import File
from tagtide.store.posts import withdraw_import
from tagtide.workspace import Workspace

_FORGOTTEN = "select distinct source from tombstones"


class KnownTables(TableSources):
    """Other ids or times make another source, which doubles posts and revives forgotten ones."""

    def __init__(self, workspace: Workspace) -> None:
        self._imported: dict[str, str] = {}
        self._forgotten: list[str] = []
        stored: list[str] = []
        if workspace.store.exists():
            with workspace.store.read() as session:
                self._imported = dict(session.rows("select source, options from imports"))
                self._forgotten = [source for (source,) in session.rows(_FORGOTTEN)]
                stored = [source for (source,) in session.rows("select distinct source from posts")]
        super().__init__([*stored, *self._forgotten, *self._imported])
        self.new: list[str] = []
        """The sources that were read and had not been imported."""

    def source_for(self, file: File, rows: pl.DataFrame) -> str:
        source = super().source_for(file, rows)
        if source in self._imported:
            return source
        for other, options in self._imported.items():
            if may_be_one_table(source, other):
                raise TagtideError(
                    f"{file.name} was imported with {options or 'no options'}, and its ids, times "
                    "or tags now read differently. Read it as then, or take that import back with "
                    f"`tagtide import --undo {other}`. If it is another file, rename it."
                )
        alike = [other for other in self._forgotten if may_be_one_table(source, other)]
        if alike and source not in alike:
            raise TagtideError(
                f"Posts of {file.name} were forgotten, and would come back, since its ids, times "
                "or tags now read differently. Read it with the options that it had then."
            )
        self.new.append(source)
        return source


def undo_import(workspace: Workspace, source: str) -> int:
    """Take back the posts that one table's import brought, and count them. Labels stay."""
    with workspace.store.write() as session:
        tables = [
            name for (name,) in session.rows("select distinct source from imports order by 1")
        ]
        if source not in tables:
            raise TagtideError(
                f"{source!r} is not the source of an imported table. "
                f"Those are: {', '.join(tables[:50]) or 'none'}."
            )
        if (source,) in session.rows(_FORGOTTEN):
            raise TagtideError(
                f"Some posts of {source} were forgotten, and another reading of its file would "
                "bring them back. Delete them from the file, and import it into a new workspace."
            )
        return withdraw_import(session, source)
