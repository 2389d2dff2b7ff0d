"""What 300 dollars a month buys on X, by window length and by the share spent on the sample."""

from datetime import UTC, datetime, timedelta
from functools import cache

import polars as pl

from benchmarks.harness import DATA, Page
from benchmarks.streams import classifier
from tagtide.collector import effective_settings
from tagtide.keywords import simulate
from tagtide.posts import as_posts
from tagtide.sampling import estimate_recall
from tagtide.sampling.intervals import overall_recall
from tagtide.settings import Settings

SPEED_UP, DAYS = 20, 4
OTHER_DESIGNS = ((3, 0.1), (3, 0.5), (1, 0.3), (12, 0.3), (24, 0.3))
PRICE = 0.005
FREE_SAMPLE_AN_HOUR = 200


@cache
def crowded() -> pl.DataFrame:
    """The stream played faster, so that the money buys only a small part of it."""
    start, time = datetime(2020, 1, 1, tzinfo=UTC), pl.col("created_at")
    posts = as_posts(pl.read_parquet(DATA / "stream_ira_2016.parquet"))
    posts = posts.with_columns(
        created_at=start + (time - time.min()) / SPEED_UP, source=pl.lit("x")
    )
    return posts.filter(time < start + timedelta(DAYS))


@cache
def judged(topic: str) -> pl.DataFrame:
    scores = classifier(topic)[1](crowded()["text"])
    return crowded().with_columns(score=scores, on_topic=scores >= 0.5)


def trial(topic: str, hours: int, sampled: float, budget: int, is_paid: bool = True) -> dict:
    posts, (examples, classify), recalls, found = judged(topic), classifier(topic), [], []

    def note(observed) -> None:
        recalls.append(vars(estimate_recall(observed, known_rate=False)))
        recalls[-1]["on_topic"] = observed.tracked["on_topic"].sum()
        bought = [observed.tracked, observed.sample] if is_paid else [observed.tracked]
        found.extend(frame.select("id", "on_topic") for frame in bought)

    windows = simulate(
        posts,
        window=timedelta(hours=hours),
        sample_rate=sampled / (posts.height * hours / (DAYS * 24)),
        max_keywords=100,
        budget=budget,
        examples=examples,
        classify=classify,
        on_window=note,
    )
    bought, recall = pl.concat(found), overall_recall(recalls)
    on_topic = bought.unique()["on_topic"].sum()
    interval = is_paid and recall.recall is not None
    return {
        "topic": topic,
        "window": f"{hours}h",
        "sample's share": f"{sampled / (sampled + budget):.0%}" if is_paid else "free",
        "dollars a day": bought.height * PRICE / DAYS,
        "on-topic posts a day": round(on_topic / DAYS),
        "true recall": f"{windows['tracked_on_topic'].sum() / windows['on_topic'].sum():.1%}",
        "estimated": f"{recall.recall_low:.0%} to {recall.recall_high:.0%}" if interval else "",
    }


def main() -> None:
    source = {"kind": "x", "limit": 300, "period": "30d", "starts": datetime.now(UTC)}
    derived = effective_settings(Settings(source=source), ["topic"])
    hours = derived.window_length // timedelta(hours=1)
    sampled, budget = derived.sampling.max_posts, derived.tracking_for("topic").budget
    hourly, rows = (sampled + budget) / hours, []
    for topic in ("disaster", "sport"):
        rows.append({"design": "**derived**", **trial(topic, hours, sampled, budget)})
        for length, share in OTHER_DESIGNS:
            posts = hourly * length
            rows.append(trial(topic, length, posts * share, round(posts * (1 - share))))
        free = trial(topic, hours, FREE_SAMPLE_AN_HOUR * hours, sampled + budget, is_paid=False)
        rows.append({"design": "`--for-sampling`", **free})

    page = Page("live_budget", "X on 300 dollars a month")
    page.text(f"""
        The money buys 83 posts an hour. From it tagtide derives windows of {derived.window}, with
        {sampled} posts sampled and {budget} tracked in each. Here that design meets others that
        may spend as much, in the in-memory hourly loop. The defaults were chosen with this table in
        view, as a middle way between more posts and a narrower interval.

        The Internet Research Agency stream is played {SPEED_UP} times as fast for {DAYS} days,
        which gives about {crowded().height // DAYS:,} posts a
        day. X is thousands of times larger and its topics drift more slowly, so compare the rows
        and do not expect their recall. The sample here is uniform, not drawn in slices, and matches
        are paced post by post. "Estimated" is the 95% interval for the whole run. The free sample
        comes from the same stream, which is the best case for keywords learned elsewhere.
    """)
    page.table(rows)
    page.save()


if __name__ == "__main__":
    main()
