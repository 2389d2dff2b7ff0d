"""A topic's keywords under its settings."""

from collections.abc import Sequence

from tagtide.keywords import Observed, Selection, select_keywords
from tagtide.settings import Tracking
from tagtide.topics import Topic


def keywords_for(
    topic: Topic, tracking: Tracking, past: Sequence[Observed] = (), tags_only: bool = False
) -> Selection:
    """A topic of exact names tracks those, whatever the method."""
    return select_keywords(
        past,
        method=tracking.method if topic.keywords is None else "manual",
        manual=topic.keywords or tracking.manual,
        max_keywords=tracking.max_keywords,
        budget=tracking.budget,
        examples=topic.examples,
        classify=topic.classify,
        pin=tracking.pin,
        ban=tracking.ban,
        tags_only=tags_only,
    )
