"""Peak memory while importing 10 GB of JSON Lines. It needs 15 GB of free temporary space."""

import tempfile
from pathlib import Path

from benchmarks.harness import Page, cost_of
from benchmarks.import_files import TAGTIDE, stream_copy
from tagtide.workspace import Workspace

SIZE = 10 * 10**9


def main() -> None:
    page = Page("import_memory", "Import memory")
    with tempfile.TemporaryDirectory() as scratch:
        file, written, copies = Path(scratch, "posts.jsonl"), 0, 0
        with file.open("wb") as lines:
            while lines.tell() < SIZE:
                posts = stream_copy(copies)
                posts.write_ndjson(lines)
                written, copies = written + posts.height, copies + 1
        cost = cost_of(TAGTIDE, "-w", Path(scratch, "workspace"), "import", file)
        with Workspace(Path(scratch, "workspace")).store.read() as session:
            [(stored,)] = session.rows("select count(*) from posts")
        page.text(f"""
            One `tagtide import` of {copies} copies of `stream_ira_2016`, each under new ids and
            dates, as one flat file. Flat lines are the hard case: a platform's own JSON holds
            far fewer posts in the same bytes. Memory is the process's peak resident size.
        """)
        page.table(
            [
                {
                    "file, GB": file.stat().st_size / 10**9,
                    "posts written": written,
                    "posts stored": stored,
                    "peak memory, MB": cost.peak_mb,
                    "target": "under 2,000",
                }
            ]
        )
    page.save()


if __name__ == "__main__":
    main()
