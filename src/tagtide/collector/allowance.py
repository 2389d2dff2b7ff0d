"""What a source can afford, and what its sample stands for."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple

from tagtide.settings import Settings
from tagtide.settings.source import SourceSettings
from tagtide.windows import format_duration

SAMPLE_SHARE = 0.3
"""The part of the money that samples, where X is sampled too."""
POSTS_A_WINDOW = 240
"""Windows grow until the money buys this many posts for each, since search sells whole pages."""
THIN_SAMPLE = 2_000
"""Sampled posts a day under which a topic of one post in a hundred shows up too seldom."""
_WINDOW_HOURS = (1, 2, 3, 4, 6, 8, 12, 24)
# Counts, compliance jobs and posts that were in flight when a connection closed.
_OVERHEAD = 0.05


class Population(NamedTuple):
    sentence: str
    supports_recall: bool
    """Whether the sample can say what share of the tracked source's posts was collected."""
    classifies_all: bool
    """Whether a topic with no budget has every post classified."""
    known_rate: bool
    """Whether the weights are exact, as against estimated from the platform's counts."""


def posts_an_hour(source: SourceSettings) -> float:
    money = max(0, (source.limit or 0) - source.spent_before)
    return money / source.post_price / (source.period_length / timedelta(hours=1))


def effective_settings(settings: Settings, topics: Sequence[str]) -> Settings:
    """The settings to run with. On X the window, the sample and the budgets follow the money.

    A window that the user set is kept, and so is a budget or a sample that the money covers.
    """
    source = settings.source
    if source is None or source.kind != "x":
        return settings
    if "window" not in settings.model_fields_set:
        fitting = [n for n in _WINDOW_HOURS if n * timedelta(hours=1) <= source.period_length]
        enough = [n for n in fitting if n * posts_an_hour(source) >= POSTS_A_WINDOW]
        hours = enough[0] if enough else max(fitting, default=1)
        settings = settings.model_copy(update={"window": format_duration(timedelta(hours=hours))})
    length = min(settings.window_length, source.period_length)
    posts = int(posts_an_hour(source) * (length / timedelta(hours=1)) * (1 - _OVERHEAD))
    sampling = settings.sampling
    if settings.sample_source is None:
        share = 0.9 if "max_posts" in sampling.model_fields_set else SAMPLE_SHARE
        sampled = max(1, min(sampling.max_posts, int(posts * share)))
        sampling, posts = sampling.model_copy(update={"max_posts": sampled}), posts - sampled
    each = max(1, posts // max(1, len(topics)))
    own = {name: settings.tracking_for(name) for name in topics}
    budgets = {
        name: tracking.model_copy(update={"budget": min(each, tracking.budget or each)})
        for name, tracking in own.items()
    }
    return settings.model_copy(update={"sampling": sampling, "topics": budgets})


def tags_only(settings: Settings) -> bool:
    """Whether the tracked source can match nothing but hashtags."""
    source = settings.source
    return source is not None and source.kind == "mastodon" and source.feed == "hashtag"


def population(settings: Settings) -> Population:
    """What the sample stands for, and so what recall is a share of."""
    tracked = settings.source
    if tracked is None or tracked.kind == "recording":
        return Population("The sample stands for the posts in the recording.", True, False, True)
    is_whole = tracked.kind != "x" and not tags_only(settings)
    if settings.sample_source:
        return Population(
            f"The sample stands for {_posts_of(settings.sample_source)}, and only serves to choose "
            f"keywords. It says nothing of how much is missed on {_name(tracked)}.",
            False,
            is_whole,
            True,
        )
    if tags_only(settings):
        return Population(
            f"Only hashtag streams are read on {_name(tracked)}, so there is no sample, and recall "
            "cannot be estimated.",
            False,
            False,
            False,
        )
    return Population(f"The sample stands for {_posts_of(tracked)}.", True, is_whole, is_whole)


def _name(source: SourceSettings) -> str:
    return {"x": "X", "bluesky": "Bluesky"}.get(source.kind) or source.servers[0]


def _posts_of(source: SourceSettings) -> str:
    if source.kind == "bluesky":
        return "all public posts on Bluesky"
    if source.kind == "mastodon":
        feed = "local" if source.feed == "public:local" else "public"
        return f"the {feed} feed of {_name(source)}, not all of Mastodon"
    query = f"match the search `{source.sample_query}`" if source.sample_query else None
    searched = f"the posts on X that {query or 'are in English and hold a common word'}"
    if source.sample_stream:
        return (
            "all posts on X, without reposts, drawn in short spells of its 1% stream; "
            f"where a spell was missed, for {searched}"
        )
    return f"{searched}, without reposts, drawn by search at random moments"
