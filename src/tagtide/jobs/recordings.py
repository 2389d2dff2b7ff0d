"""Opening a file as a source."""

import os
from pathlib import Path

from tagtide.jobs.known_tables import KnownTables
from tagtide.messages import say
from tagtide.readers import ColumnNames, Reader
from tagtide.readers.reading import read_whole
from tagtide.sources.recording import Recording
from tagtide.store.posts import without_erased
from tagtide.workspace import Workspace


def open_recording(
    workspace: Workspace, path: str | os.PathLike[str], columns: ColumnNames | None = None
) -> Recording:
    """The file's posts, but for those that the workspace was told to forget."""
    known = KnownTables(workspace)
    reading = read_whole(
        Reader(Path(path), columns=columns, need=("text", "created_at"), sources=known)
    )
    say(str(reading.report))
    with workspace.store.read() as session:
        posts = without_erased(session, reading.posts)
    return Recording(posts, Path(path).name, reading.gaps)


def store_gaps(workspace: Workspace, run: str, recording: Recording) -> None:
    if recording.gaps is not None and recording.gaps.height:
        with workspace.store.write() as session:
            session.apply("add_file_gaps", run=run, arrived=recording.gaps)
