"""The recall figure to quote."""

from datetime import datetime

from tagtide.sampling import Recall, overall_recall
from tagtide.store.runs import resolve_run
from tagtide.workspace import Workspace


def topic_recall(
    workspace: Workspace,
    topic: str,
    *,
    run: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Recall:
    """A topic's recall, relative to its classifier, over the windows that start in a range."""
    with workspace.store.read() as session:
        scope = {"run": resolve_run(session, run), "topic": topic, "since": since, "until": until}
        windows = session.frame(
            "from windows where run = $run and topic = $topic "
            "and coalesce(window_start >= $since::timestamptz, true) "
            "and coalesce(window_start < $until::timestamptz, true) order by window_start",
            **scope,
        )
    return overall_recall(windows.iter_rows(named=True))
