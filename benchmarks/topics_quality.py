"""Topics with no labels, and how many labels `tagtide label` saves."""

from functools import cache
from unittest.mock import patch

import numpy as np
import polars as pl
from sklearn.metrics import f1_score

from benchmarks.harness import DATA, Page
from tagtide.topics import describing
from tagtide.topics.corpus import Corpus
from tagtide.topics.encoder import load_encoder
from tagtide.topics.refining import most_useful, refine
from tagtide.topics.training import from_examples, from_words

WORDS = [
    ("sports", "game team win season football"),
    ("sports", "football basketball baseball soccer tennis"),
    ("news_&_social_concern", "news president government police covid"),
    ("music", "music album song concert singer"),
    ("film_tv_&_video", "movie film tv episode netflix"),
    ("gaming", "gaming xbox playstation twitch nintendo"),
]
SENTENCES = [
    ("sports", "Posts about sport: games, matches, teams, players and results."),
    ("sports", "Beiträge über Sport, Mannschaften und Wettkämpfe"),
    ("film_tv_&_video", "Films and television series."),
]
RARE = [
    ("stream_congress_2021", "flood flooding floodwater"),
    ("stream_ira_2016", "hurricane tornado storm"),
]
BATCH = 20
RANDOM_COUNTS = (200, 400, 800)
VECTORS = {}
"""Each text is encoded once, whichever sentence it is read for."""


def main() -> None:
    page = Page("topics_quality", "Topics with few labels or none")
    posts = pl.read_parquet(DATA / "labelled_tweettopic_19.parquet")
    posts = posts.sample(fraction=1, shuffle=True, seed=0).select(
        "text", "label", lang=pl.lit(None, pl.String), on_topic=pl.lit(None, pl.Boolean)
    )
    pool, unseen = posts[:4000], posts[4000:]
    page.text("""
        The posts are TweetTopic's 5,790, labelled by crowd workers for Antypas and others. The
        methods were developed on this file.

        ## With no labels

        Each figure is an F1. `before learning` is the topic in an empty workspace. `whole file` has
        every post as unlabelled background. `unseen` learns from 4,000 and is scored on the rest.
        Targets for sport: 0.75 from five words, 0.85 from a sentence.
    """)
    starts = [(from_words, label, words.split(), words) for label, words in WORDS]
    starts += [(describing.from_description, label, text, text) for label, text in SENTENCES]
    with patch.object(describing, "load_encoder", _Remembering):
        page.table(
            [
                {
                    "topic": label,
                    "share": f"{(posts['label'] == label).mean():.0%}",
                    "from": shown,
                    "before learning": _f1(train(start, posts.clear()).weights, posts, label),
                    "whole file": _f1(train(start, posts).weights, posts, label),
                    "unseen": _f1(train(start, pool).weights, unseen, label),
                }
                for train, label, start, shown in starts
            ]
        )
    page.text("""
        ## Rare words

        A topic learns from 50,000 posts of a stream in which under 1% hold its words, and judges
        20,000 others. There are no labels here. The table shows only that the topic stays small.
    """)
    page.table([_rare(*row) for row in RARE])
    page.text(f"""
        ## Labels

        Answers come from the file's own labels, {BATCH} at a time, out of the 4,000 posts. Each
        figure is the F1 on the unseen posts; random order is the mean of three. Target: random
        order needs at least twice as many labels for the same F1, so `useful 200` should match or
        beat `random 400`.
    """)
    rows = []
    for label, words in dict(reversed(WORDS)).items():
        answers = pool.with_columns(on_topic=pl.col("label") == label)
        examples = answers.group_by("on_topic", maintain_order=True).head(10)
        rest = answers.join(examples, on="text", how="anti", maintain_order="left")
        for start, trained in (
            ("20 examples", from_examples(Corpus(examples))),
            ("five words", from_words(words.split(), pool)),
        ):
            curves = _curves(trained.weights, rest, unseen, label)
            rows.append({"topic": label, "from": start} | curves)
    page.table(sorted(rows, key=lambda row: row["from"]))
    page.save()


def _rare(stream, words):
    posts = pl.read_parquet(DATA / f"{stream}.parquet").sample(70_000, shuffle=True, seed=0)
    posts = posts.select("text", lang=pl.lit(None, pl.String), on_topic=pl.lit(None, pl.Boolean))
    before, after = (
        from_words(words.split(), background).weights.log_odds(posts["text"][50_000:]) >= 0
        for background in (posts.clear(), posts[:50_000])
    )
    counts = {"hold a word": before, "accepted": after, "both": before & after}
    return {"stream": stream, "from": words} | {name: int(n.sum()) for name, n in counts.items()}


def _curves(start, answers, unseen, label):
    scores, weights, asked = {"no labels": _f1(start, unseen, label)}, start, []
    while len(asked) < 200:
        order = most_useful(weights, answers["text"])
        asked += order[~np.isin(order, asked)][:BATCH].tolist()
        weights = refine(start, answers[asked])
        if len(asked) in (100, 200):
            scores[f"useful {len(asked)}"] = _f1(weights, unseen, label)
    for count in RANDOM_COUNTS:
        draws = (refine(start, answers.sample(count, seed=seed)) for seed in range(3))
        mean = np.mean([_f1(drawn, unseen, label) for drawn in draws])
        scores[f"random {count}"] = round(float(mean), 2)
    return scores


def _f1(weights, posts, label):
    return round(f1_score(posts["label"] == label, weights.log_odds(posts["text"]) >= 0), 2)


class _Remembering:
    @staticmethod
    @cache
    def words_near(sentence, count):
        return load_encoder().words_near(sentence, count)

    def encode(self, texts, advance=None):
        if new := [text for text in texts if text not in VECTORS]:
            VECTORS.update(zip(new, load_encoder().encode(new), strict=True))
        return np.array([VECTORS[text] for text in texts])


if __name__ == "__main__":
    main()
