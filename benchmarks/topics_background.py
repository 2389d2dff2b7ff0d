"""Examples from past disasters, fitted to a stream that is about something else."""

import json
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import DATA, Page
from tagtide.chance import lottery
from tagtide.topics.corpus import Corpus
from tagtide.topics.training import from_examples

LABELS = Path(__file__).with_name("congress_disaster_labels.json")
"""Model-labelled ids of Congress posts: whether each is about a disaster."""


def main() -> None:
    page = Page("topics_background", "Examples with a background")
    crises = pl.read_parquet(DATA / "labelled_crisislex_t6.parquet").select(
        "text", "event", on_topic=pl.col("label") == "on-topic"
    )
    congress = pl.read_parquet(DATA / "stream_congress_2021.parquet")
    congress = congress[np.argsort(lottery(congress["id"], "background"))]
    background, unseen = congress.head(50_000).select("text"), congress.tail(60_000)
    posts = pl.concat([crises, background], how="diagonal")
    corpus = Corpus(posts.with_columns(lang=pl.lit(None, pl.String)))
    ways = {
        "on-topic examples and background": ~corpus.off,
        "both classes and background": np.ones_like(corpus.on),
        "both classes, no background": corpus.on | corpus.off,
    }
    page.text("""
        The examples are CrisisLexT6, labelled by crowd workers for Olteanu, Castillo, Diaz and
        Vieweg. The background is 50,000 random posts by members of the US Congress. The method was
        developed on these same files, and some of the labels below were seen while its weights
        were set, so expect a little less elsewhere.

        ## Precision in the stream

        Each classifier judges 60,000 other Congress posts, and 100 of those that it accepts are
        drawn at random. They are model-labelled: a post is about a disaster if it concerns a
        natural disaster, severe weather, a deadly accident or a bombing, or relief from or
        preparation for one. A post that does not say is not. Target: 80 of 100.
    """)
    labels = json.loads(LABELS.read_text())
    rows = []
    for way, chosen in ways.items():
        accepted = unseen.filter(
            from_examples(corpus, chosen).weights.log_odds(unseen["text"]) >= 0
        )
        drawn = accepted["id"].head(100)
        hits, misses = (drawn.is_in(labels[side]).sum() for side in ("disaster", "other"))
        rows.append(
            {
                "trained on": way,
                "accepts": f"{accepted.height / unseen.height:.2%}",
                "labelled": hits + misses if hits + misses >= 90 else None,
                "about disasters": hits if hits + misses >= 90 else None,
            }
        )
    page.table(rows)
    page.text("""
        ## Recall on an event that was left out

        Each event's examples are left out in turn. Target: 0.8.
    """)
    events, rows = corpus.posts["event"].fill_null("").to_numpy(), []
    for event in crises["event"].unique().sort():
        texts = crises.filter(event=event, on_topic=True)["text"]
        recalls = {
            way: (from_examples(corpus, chosen & (events != event)).weights.log_odds(texts) >= 0)
            for way, chosen in ways.items()
        }
        rows.append({"event": event} | {way: f"{hit.mean():.2f}" for way, hit in recalls.items()})
    page.table(rows)
    page.save()


if __name__ == "__main__":
    main()
