"""Importing a file as a step, so that a backfill does not read it twice."""

from pathlib import Path

from tagtide.jobs.importing import import_files
from tagtide.messages import say
from tagtide.readers import ColumnNames
from tagtide.readers.columns import NoPosts
from tagtide.store.steps import Rows, Step
from tagtide.tasks.step import cached, step_task
from tagtide.workspace import Workspace


@step_task("import {path}")
def import_file(
    workspace: Workspace, path: Path, was_named: bool, columns: ColumnNames | None
) -> str:
    """A folder may hold other files than posts, so only one that `was_named` must be readable."""

    def read() -> Rows:
        try:
            say(str(import_files(workspace, path, columns=columns)))
        except NoPosts as error:
            if was_named:
                raise
            say(f"Passed over: {error}")
        return {}

    saved = path.stat()
    step = Step("import", {"file": str(path)}, inputs=[saved.st_size, saved.st_mtime_ns, columns])
    return cached(workspace, step, read)
