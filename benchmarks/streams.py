"""The recorded streams, classified by TF-IDF and logistic regression."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from benchmarks.harness import DATA
from tagtide.posts import as_posts

# File, the label that is on topic, and the fewest examples that a word must be in.
TOPICS = {
    "disaster": ("labelled_crisislex_t6", "on-topic", 2),
    "disaster, every word": ("labelled_crisislex_t6", "on-topic", 1),
    "sport": ("labelled_tweettopic_19", "sports", 2),
}


class Classified(NamedTuple):
    posts: pl.DataFrame
    examples: pl.DataFrame
    classify: Callable[[pl.Series], np.ndarray]


@cache
def classifier(topic: str) -> tuple[pl.DataFrame, Callable[[pl.Series], np.ndarray]]:
    file, positive, min_df = TOPICS[topic]
    labelled = pl.read_parquet(DATA / f"{file}.parquet")
    examples = labelled.select("text", on_topic=pl.col("label") == positive)
    model = make_pipeline(TfidfVectorizer(min_df=min_df), LogisticRegression(max_iter=1000))
    model.fit(examples["text"].to_list(), examples["on_topic"].to_numpy())
    return examples, lambda texts: model.predict_proba(texts.to_list())[:, 1]


@cache
def classified(stream: str, topic: str) -> Classified:
    """`stream` is a name such as `ira_2016`. The posts gain `score` and `on_topic`."""
    examples, classify = classifier(topic)
    posts = as_posts(pl.read_parquet(DATA / f"stream_{stream}.parquet"))
    scores = classify(posts["text"])
    posts = posts.with_columns(source=pl.lit(stream), score=scores, on_topic=scores >= 0.5)
    return Classified(posts, examples, classify)
