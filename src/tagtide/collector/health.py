"""How collection is going, from its files alone: the database may be busy."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel

from tagtide.collector.inbox import saved_state
from tagtide.collector.state import LANES, Lane
from tagtide.files import replacing
from tagtide.settings import Settings
from tagtide.workspace import Workspace

# What a stored post takes in the database beside its text: see the speed benchmark.
BYTES_A_POST = 280


@dataclass(frozen=True)
class Health:
    last_post: datetime | None
    error: str | None
    """The fault that holds collection up now, if any."""
    is_final: bool
    """Whether it needs the user, as against a retry."""
    skipped: int
    """Malformed messages."""
    late: int
    """Posts left out because they arrived several windows after their own."""
    spent: float | None
    limit: float | None
    disk_mb_per_day: float | None
    refused: dict[str, str]
    """The keywords that the platform would not take, with its reasons."""
    notes: list[str]


class Growth(BaseModel):
    """How much has been stored, and over what span of the stream."""

    size: float = 0
    first: datetime | None = None
    last: datetime | None = None


def live_lanes(settings: Settings) -> list[Lane]:
    if settings.source is None or settings.source.kind == "recording":
        return []
    return [lane for lane in LANES if getattr(settings, lane)]


def collected_until(workspace: Workspace) -> datetime | None:
    """Everything before this time is in the inbox or the store, or in a recorded gap."""
    lanes = live_lanes(workspace.settings()) or ["source"]
    times = [saved_state(workspace, lane).until for lane in lanes]
    return min(filter(None, times)) if all(times) else None


def collector_health(workspace: Workspace) -> Health:
    settings = workspace.settings()
    states = [saved_state(workspace, lane) for lane in live_lanes(settings) or ["source"]]
    worst = max(states, key=lambda state: (state.is_final, state.error is not None))
    limit = settings.source.limit if settings.source else None
    growth = _growth(workspace)
    days = (growth.last - growth.first) / timedelta(1) if growth.first and growth.last else 0
    return Health(
        last_post=states[0].last_post,
        error=worst.error,
        is_final=worst.is_final,
        skipped=sum(state.skipped for state in states),
        late=sum(state.late for state in states),
        spent=(states[0].spent or 0) if limit else None,
        limit=limit,
        disk_mb_per_day=growth.size / days / 1e6 if days else None,
        refused=states[0].refused,
        notes=[note for state in states for note in state.notes],
    )


def note_growth(
    workspace: Workspace, posts: int, text_bytes: int, first: datetime, last: datetime
) -> None:
    """Count newly stored posts. The count starts again after a pause, which would dilute it."""
    growth = _growth(workspace)
    if not growth.last or first - growth.last > timedelta(days=1):
        growth = Growth(first=first, last=last)
    growth.size += text_bytes + posts * BYTES_A_POST
    growth.last = max(last, growth.last or last)
    with replacing(workspace.state / "collector" / "growth.json") as draft:
        draft.write_text(growth.model_dump_json(), encoding="utf-8")


def _growth(workspace: Workspace) -> Growth:
    path = workspace.state / "collector" / "growth.json"
    return Growth.model_validate_json(path.read_bytes()) if path.exists() else Growth()
