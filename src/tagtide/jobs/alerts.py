"""Telling the user of each incident, once."""

import json
import logging
import os
from datetime import UTC, datetime

import apprise

from tagtide.errors import TagtideError
from tagtide.files import replacing
from tagtide.jobs.spikes import spikes
from tagtide.jobs.status import Problem, status
from tagtide.messages import printable, say
from tagtide.store.database import PATIENCE_SECONDS
from tagtide.workspace import Workspace

_NEED_THE_STORE = ("recall:", "spike:", "events")
# Chat services would read a post's `@everyone` or `<!channel>` as a command.
_DEFUSED = str.maketrans({"@": "@\u200b", "<": "<\u200b"})


def alert_urls(workspace: Workspace) -> list[str]:
    return [*workspace.settings().alerts.urls, *os.environ.get("TAGTIDE_ALERT_URLS", "").split()]


def notify(workspace: Workspace, message: str) -> bool:
    """Send a message to every alert target, and say whether any of them took it."""
    # Apprise's own log lines would show the URLs, which hold tokens.
    logging.getLogger("apprise").disabled = True
    taken = []
    for number, url in enumerate(alert_urls(workspace), 1):
        target = apprise.Apprise()
        if not target.add(url):
            raise TagtideError(
                f"Alert URL {number} is not one that Apprise knows. Use json://host/path for a "
                "webhook, slack://… or mailto://…; docs/operations.md has examples."
            )
        sent = target.notify(
            printable(message).translate(_DEFUSED),
            title=f"tagtide: {workspace.root.name}",
            notify_type=apprise.NotifyType.WARNING,
            body_format=apprise.NotifyFormat.TEXT,
        )
        taken.append(bool(sent))
        if not sent:
            say(f"Alert target {number} did not take the message.")
    return any(taken)


def send_alerts(workspace: Workspace, now: datetime | None = None) -> list[Problem]:
    """Send the incidents that are new, and return them. One that no target takes is tried again."""
    if not alert_urls(workspace):
        return []
    now, record = now or datetime.now(UTC), workspace.state / "incidents.json"
    with workspace.lock("alerts"):
        told = set(json.loads(record.read_text())) if record.exists() else set()
        problems = status(workspace, now, PATIENCE_SECONDS).problems
        still_open = {problem.key for problem in problems}
        if "store" in still_open:
            still_open |= {key for key in told if key.startswith(_NEED_THE_STORE)}
        else:
            problems += spikes(workspace, now)
            still_open = {problem.key for problem in problems}
        sent = [p for p in problems if p.key not in told and notify(workspace, p.message)]
        for problem in sent:
            say(f"Sent an alert: {problem.message.splitlines()[0]}")
        with replacing(record) as draft:
            draft.write_text(json.dumps(sorted(told & still_open | {p.key for p in sent})))
    return sent
