"""Follow a topic on social media, know how much you missed, and read each day's events.

Each name loads its module when first used, so that commands start at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tagtide.errors import TagtideError
    from tagtide.flows.launch import backfill, replay, run_daily, run_hourly
    from tagtide.jobs.compare import Comparison
    from tagtide.jobs.erasure import forget
    from tagtide.jobs.events import events as find_events
    from tagtide.jobs.events import sweep_events
    from tagtide.jobs.export import export as export_posts
    from tagtide.jobs.importing import import_files
    from tagtide.jobs.keywords import keyword_set, steer_keywords
    from tagtide.jobs.labelling import audit_results
    from tagtide.jobs.recall import topic_recall
    from tagtide.jobs.rejudging import rejudge
    from tagtide.jobs.report import write_report
    from tagtide.jobs.sql import sql as query
    from tagtide.jobs.status import status
    from tagtide.jobs.topic_details import describe_topic, list_topics, try_topic
    from tagtide.jobs.topics import add_topic, change_topic, remove_topic
    from tagtide.readers import ColumnNames, read_posts
    from tagtide.workspace import Workspace

_HOMES = {
    "Workspace": "workspace",
    "TagtideError": "errors",
    "read_posts": "readers",
    "ColumnNames": "readers",
    "import_files": "jobs.importing",
    "add_topic": "jobs.topics",
    "change_topic": "jobs.topics",
    "remove_topic": "jobs.topics",
    "rejudge": "jobs.rejudging",
    "audit_results": "jobs.labelling",
    "describe_topic": "jobs.topic_details",
    "list_topics": "jobs.topic_details",
    "try_topic": "jobs.topic_details",
    "replay": "flows.launch",
    "run_hourly": "flows.launch",
    "run_daily": "flows.launch",
    "backfill": "flows.launch",
    "Comparison": "jobs.compare",
    "keyword_set": "jobs.keywords",
    "steer_keywords": "jobs.keywords",
    "topic_recall": "jobs.recall",
    "find_events": "jobs.events",
    "sweep_events": "jobs.events",
    "write_report": "jobs.report",
    "export_posts": "jobs.export",
    "forget": "jobs.erasure",
    "query": "jobs.sql",
    "status": "jobs.status",
}
# These jobs' own names belong to subpackages.
_OWN_NAMES = {"find_events": "events", "export_posts": "export", "query": "sql"}
__all__ = [
    "ColumnNames", "Comparison", "TagtideError", "Workspace", "add_topic", "audit_results",
    "backfill", "change_topic", "describe_topic", "export_posts", "find_events", "forget",
    "import_files", "keyword_set", "list_topics", "query", "read_posts", "rejudge",
    "remove_topic", "replay", "run_daily", "run_hourly", "status", "steer_keywords",
    "sweep_events", "topic_recall", "try_topic", "write_report",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tagtide' has no attribute {name!r}")
    return getattr(import_module(f"tagtide.{_HOMES[name]}"), _OWN_NAMES.get(name, name))


def __dir__() -> list[str]:
    return __all__
