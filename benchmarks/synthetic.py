"""Posts at any scale, from a generator that no method was developed on."""

from datetime import UTC, datetime

import numpy as np
import polars as pl

START = datetime(2026, 1, 1, tzinfo=UTC)
_VOCABULARY, _STORY_WORDS, _WORDS_A_POST = 60_000, 12, 12
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = pl.Series(
    [
        "".join(_SYLLABLES[n // 70**place % 70] for place in range(3)) + "k"
        for n in range(_VOCABULARY)
    ]
)


def synthetic_posts(count: int, days: float, seed: int = 0, first_id: int = 0) -> pl.DataFrame:
    """Zipf-distributed words. A third of posts belong to one of 20 stories a day, and the stories
    of every fourth kind are `on_topic` and share a few words."""
    random = np.random.default_rng(seed)
    seconds = np.sort(random.uniform(0, days * 86_400, count))
    story = (seconds // 86_400).astype(int) * 10 + (20 * random.random(count) ** 2).astype(int)
    in_story = random.random(count) < 1 / 3
    on_topic = in_story & (story % 4 == 0)

    def own_word() -> np.ndarray:
        place = (_STORY_WORDS * random.random(count) ** 2).astype(int)
        return 5_000 + (story * _STORY_WORDS + place) % (_VOCABULARY - 5_000)

    columns = []
    for place in range(_WORDS_A_POST):
        word = (_VOCABULARY ** random.random(count)).astype(int) - 1
        if place < 4:
            word = np.where(in_story, own_word(), word)
        elif place < 6:
            word = np.where(on_topic, 4_000 + (30 * random.random(count) ** 2).astype(int), word)
        is_tag = pl.Series(random.random(count) < (0.12 if place < 3 else 0))
        columns.append(pl.when(is_tag).then("#" + WORDS.gather(word)).otherwise(WORDS.gather(word)))
    return pl.select(
        id=(pl.int_range(count) + 10**17 + first_id).cast(pl.String),
        created_at=pl.lit(START)
        + pl.duration(microseconds=pl.Series(seconds * 1e6).cast(pl.Int64)),
        text=pl.concat_str(columns, separator=" "),
        author=pl.Series(random.integers(0, count // 5 + 1, count)).cast(pl.String),
        on_topic=pl.Series(on_topic),
    )
