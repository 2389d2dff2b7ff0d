"""What a source would cost in money and disk, worked out before any of it goes."""

import math
import textwrap
from datetime import timedelta

import polars as pl

from tagtide.collector import effective_settings
from tagtide.collector.allowance import THIN_SAMPLE, posts_an_hour
from tagtide.collector.health import BYTES_A_POST
from tagtide.jobs.selecting import keywords_for
from tagtide.jobs.topics import load_topic, topic_names
from tagtide.plan import published
from tagtide.settings import Settings
from tagtide.sources.x.search import SMALLEST_PAGE
from tagtide.text import keywords_in
from tagtide.topics import Topic
from tagtide.workspace import Workspace

_SHOWN_KEYWORDS, _SHOWN_POSTS = 12, 3
_RECENT_POSTS = 5_000
_BLUESKY_POSTS_A_DAY = 2_200_000
_TEXT_BYTES = 200


def disk_preview(settings: Settings) -> str:
    """Bluesky's use of the disk, until `source show` can project it from what was stored."""
    windows = timedelta(days=1) / settings.window_length
    sampling, megabytes = settings.sampling, (BYTES_A_POST + _TEXT_BYTES) / 1e6
    sampled = min(sampling.max_posts * windows, sampling.rate * _BLUESKY_POSTS_A_DAY)
    return (
        f"Expect about {sampled * megabytes:,.0f} MB of disk a day for the sample, and "
        f"{_BLUESKY_POSTS_A_DAY / 100 * megabytes:,.0f} MB for a topic of one post in a hundred."
    )


def x_preview(workspace: Workspace, settings: Settings, other_rules: int) -> str:
    """The cost, each topic's first keywords with posts at hand that they match, and recall."""
    names = topic_names(workspace, followed_only=True)
    derived, source = effective_settings(settings, names or ["each topic"]), settings.source
    assert source and source.limit
    hourly = posts_an_hour(source)
    lines = [
        f"${source.limit - source.spent_before:,.2f} over {source.period} buys {hourly:,.0f} posts "
        f"an hour at ${source.post_price:g} each. Expect to spend nearly all of it, about "
        f"${hourly * source.post_price:,.2f} an hour, unless the topic is rarer than that.",
        f"Keywords change every {derived.window}. In each window: "
        + ("" if settings.sample_source else f"{derived.sampling.max_posts:,} posts sampled, ")
        + ", ".join(f"{own.budget:,} tracked for {name}" for name, own in derived.topics.items())
        + ".",
    ]
    if source.spent_before:
        lines.append(f"The token has already spent ${source.spent_before:,.2f} of the limit.")
    if other_rules:
        lines.append(f"The token has {other_rules} other rules. Their posts count in the limit.")
    for name in names:
        lines += _examples(workspace, load_topic(workspace, name), derived)
    if not names:
        lines.append("There is no topic yet, so there are no matches to show.")
    return "\n".join([*lines, _on_recall(derived)])


def _examples(workspace: Workspace, topic: Topic, settings: Settings) -> list[str]:
    tracking, plan = settings.tracking_for(topic.name), published(workspace)
    planned = [own.keywords for own in (plan.topics if plan else []) if own.topic == topic.name]
    keywords = next(filter(None, planned), None) or keywords_for(topic, tracking).keywords
    more = ", …" if len(keywords) > _SHOWN_KEYWORDS else ""
    lines = [f"{topic.name} starts with: {', '.join(keywords[:_SHOWN_KEYWORDS]) or 'none'}{more}"]
    posts = workspace.store.query("newest_texts", most=_RECENT_POSTS)
    if topic.examples is not None:
        posts = pl.concat([posts, topic.examples.select("text")], how="diagonal")
    # The examples of a topic made from words are the words themselves.
    posts = posts.filter(pl.col("text").str.count_matches(r"\S+") > 2)
    matches = posts.with_columns(keywords_in(posts, keywords))
    matches = matches.with_columns(first=pl.col("keywords").list.first()).drop_nulls("first")
    shown = matches.unique("first", keep="first", maintain_order=True).head(_SHOWN_POSTS)
    lines += [
        f"  [{keyword}] {textwrap.shorten(text, 110, placeholder='…')}"
        for keyword, text in shown.select("first", "text").iter_rows()
    ]
    if shown.is_empty():
        lines.append("  No post at hand matches them. Collect from Bluesky first to see some.")
    return lines


def _on_recall(settings: Settings) -> str:
    if settings.sample_source:
        return (
            f"Keywords are learned on {settings.sample_source.kind} for free, so all the money "
            "tracks. Recall on X cannot be estimated."
        )
    if settings.sampling.max_posts < SMALLEST_PAGE:
        return (
            f"Search sells at least {SMALLEST_PAGE} posts at a time, so nothing will be sampled, "
            "keywords will not improve and recall cannot be estimated. Raise the limit, or learn "
            "keywords for free with `tagtide source add bluesky --for-sampling`."
        )
    daily = settings.sampling.max_posts * 86_400 / settings.window_length.total_seconds()
    margin = 98 / math.sqrt(max(1, daily / 100))
    outlook = (
        f"The sample holds {daily:,.0f} posts a day. If one post in a hundred is on topic, a day's "
        f"recall is known to about ±{min(50, margin):.0f} points and a week's to "
        f"±{min(50, margin / math.sqrt(7)):.0f}."
    )
    if daily >= THIN_SAMPLE:
        return outlook
    return (
        f"{outlook} That is too thin to estimate recall by the day, or to learn keywords quickly. "
        "`tagtide source add bluesky --for-sampling` learns them for free and leaves all the "
        "money for tracking, but then recall on X is unknown."
    )
