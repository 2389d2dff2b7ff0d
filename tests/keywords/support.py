from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
from scipy import sparse

from tagtide.keywords import Observed
from tagtide.posts import as_posts
from tagtide.windows import Window

HOUR = Window.containing(datetime(2026, 1, 1, tzinfo=UTC), timedelta(hours=1))
SIGNS = ("flood", "quake", "blaze", "storm")


def classify(texts):
    return np.where(texts.str.contains_any(SIGNS).to_numpy(), 0.95, 0.03)


def posts_of(counts, window=HOUR, on_topic=None):
    """Posts spread over the window from {text: how many}. A mention keeps each text distinct."""
    texts = [text for text, count in counts.items() for _ in range(count)]
    texts = np.random.default_rng(0).permutation(texts).tolist()
    plain = pl.Series(texts, dtype=pl.String)
    scores = classify(plain) if on_topic is None else np.where(plain.is_in(on_topic), 0.95, 0.03)
    frame = pl.DataFrame(
        {
            "id": [f"{window}/{n}" for n in range(len(texts))],
            "created_at": [
                window.start + window.length * n / len(texts) for n in range(len(texts))
            ],
            "text": [f"{text} @u{n}" for n, text in enumerate(texts)],
            "score": scores,
        }
    )
    return as_posts(frame).with_columns(on_topic=pl.col("score") >= 0.5)


def sampled(counts, hour=0, weight=1.0, on_topic=None):
    window = HOUR.shifted(hour)
    sample = posts_of(counts, window, on_topic).with_columns(weight=weight)
    return Observed(window, sample, pl.DataFrame(), [])


def drifting_stream(hours=14, size=500):
    """Chatter, with lasting signs of the topic and a new place in trouble every three hours."""
    rng = np.random.default_rng(1)
    chatter = [f"word{n}" for n in range(300)]
    usage = 1 / np.arange(2, 302)
    frames = []
    for hour in range(hours):
        texts = []
        for words in rng.choice(chatter, (size, 4), p=usage / usage.sum()):
            trouble = [rng.choice(SIGNS), f"place{hour // 3}"] if rng.random() < 0.08 else []
            texts.append(" ".join([*words, *trouble[: rng.integers(1, 3)]]))
        frames.append(posts_of(dict.fromkeys(texts, 1), HOUR.shifted(hour)))
    return pl.concat(frames)


def random_cover(seed, posts=30, words=10):
    """On-topic posts by words, the posts' weights, and the words' volumes."""
    rng = np.random.default_rng(seed)
    holds = rng.random((posts, words)) < rng.uniform(0.05, 0.3, words)
    weight = rng.uniform(0.5, 2, posts)
    return (
        sparse.csr_array(holds.astype(np.float32)),
        weight,
        weight @ holds + rng.uniform(1, 9, words),
    )


def covered(matrix, weight, chosen):
    return weight[matrix.toarray()[:, list(chosen)].any(axis=1)].sum()
