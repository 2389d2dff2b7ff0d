"""Examples from past disasters, fitted to a stream that is about something else."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import DATA, Page
from tagtide.chance import lottery
from tagtide.topics.corpus import Corpus
from tagtide.topics.linear import Weights
from tagtide.topics.training import from_examples

LABELS = Path(__file__).with_name("congress_disaster_labels.json")
"""Model-labelled ids of Congress posts: whether each is about a disaster."""
ARRIVING = 1000


def main() -> None:
    page = Page("topics_background", "Examples with a background")
    crises = pl.read_parquet(DATA / "labelled_crisislex_t6.parquet").select(
        "id", "text", "event", on_topic=pl.col("label") == "on-topic"
    )
    congress = _shuffled(pl.read_parquet(DATA / "stream_congress_2021.parquet"))
    background, unseen = congress.head(50_000), congress[110_000:170_000]
    page.text("""
        The examples are CrisisLexT6, labelled by crowd workers for Olteanu, Castillo, Diaz and
        Vieweg. The background is 50,000 random posts by members of the US Congress. The method was
        developed on these same files, though not on the posts that are labelled below, so expect
        less elsewhere.

        ## Precision in the stream

        Each classifier judges 60,000 other Congress posts, and 100 of those that it accepts are
        drawn at random. They are model-labelled: a post is about a disaster if it concerns a
        natural disaster, severe weather, a deadly accident or a bombing, or relief from or
        preparation for one. A post that does not say is not. Target: 80 of 100.
    """)
    page.table(
        [
            {"trained on": way} | _precision(weights, unseen)
            for way, weights in _trained(crises, background).items()
        ]
    )
    page.text("""
        ## Recall on an event that was left out

        Each event is left out in turn, and the classifier sees none of its posts. Target: 0.8.
        In brackets is the share of the event's off-topic posts that it accepts. Where that is high,
        some of the recall is owed to style: casual posts are more like the examples than like
        Congress, and on-topic examples alone cannot show that this is beside the point.
    """)
    events = sorted(crises["event"].unique())
    page.table([_left_out(event, crises, background, arriving=0) for event in events])
    page.text(f"""
        ## Recall once the event is in the stream

        As above, but {ARRIVING:,} random posts of the event, on topic or not, join the background
        without their labels, and the event's other posts are scored. This is `topic train` after an
        event has begun. It is not the target's measure.
    """)
    page.table([_left_out(event, crises, background, ARRIVING) for event in events])
    page.save()


def _shuffled(posts: pl.DataFrame) -> pl.DataFrame:
    return posts[np.argsort(lottery(posts["id"], "background"))]


def _trained(examples: pl.DataFrame, background: pl.DataFrame) -> dict[str, Weights]:
    ways = {
        "on-topic examples and background": [examples.filter("on_topic"), background["text"]],
        "both classes and background": [examples, background["text"]],
        "both classes, no background": [examples],
    }
    return {way: from_examples(_corpus(parts)).weights for way, parts in ways.items()}


def _corpus(parts: list[pl.DataFrame | pl.Series]) -> Corpus:
    posts = pl.concat(map(pl.DataFrame, parts), how="diagonal")
    return Corpus(posts.with_columns(lang=pl.lit(None, pl.String)))


def _precision(weights: Weights, posts: pl.DataFrame) -> dict[str, object]:
    labels = json.loads(LABELS.read_text())
    accepted = posts.filter(weights.log_odds(posts["text"]) >= 0)["id"]
    hits, misses = (accepted.head(100).is_in(labels[side]).sum() for side in ("disaster", "other"))
    return {
        "accepts": f"{len(accepted) / posts.height:.2%}",
        "about disasters": f"{hits} of {hits + misses}" if hits + misses >= 90 else "not labelled",
    }


def _left_out(
    event: str, crises: pl.DataFrame, background: pl.DataFrame, arriving: int
) -> dict[str, str]:
    own = _shuffled(crises.filter(event=event))
    stream = pl.concat([own[:arriving].select("text"), background.select("text")])
    scored, row = own[arriving:], {"event": event}
    truth = scored["on_topic"].to_numpy()
    for way, weights in _trained(crises.filter(pl.col("event") != event), stream).items():
        accepted = weights.log_odds(scored["text"]) >= 0
        row[way] = f"{accepted[truth].mean():.2f} ({accepted[~truth].mean():.0%})"
    return row


if __name__ == "__main__":
    main()
