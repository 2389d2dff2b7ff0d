"""How many posts of the stream each collected post stands for."""

import polars as pl

from tagtide.text import keywords_in


def post_weights(posts: pl.DataFrame) -> pl.Series:
    """Weights whose sum over any group of posts estimates the group's true size without bias.

    `posts` has `chance` (null unless tracked), `sample_weight` (null unless sampled) and
    `was_paced`, which marks sampled posts that matched a keyword but that the budget left out.
    Tracked posts stand for the matching posts that nobody saw. The sample stands for those that
    matched no keyword, so a change of keywords moves posts between the two and not the sum.
    """
    chance, sample_weight = pl.col("chance"), pl.col("sample_weight")
    unsampled = 1 - (1 / sample_weight.mean()).fill_null(0)
    return posts.select(
        pl.when(chance > 0)
        .then(1 + (1 / chance - 1) * unsampled)
        .when(sample_weight.is_null() | pl.col("was_paced"))
        .then(1)
        .otherwise(sample_weight)
        .clip(lower_bound=1)
        .cast(pl.Float32)
        .alias("weight")
    ).to_series()


def match_in_their_window(posts: pl.DataFrame, keywords: pl.DataFrame) -> pl.Series:
    """Whether each post matches a `keyword` whose `window_start` and `window_end` enclose it."""
    moment = pl.col("created_at")
    matched = (
        posts.select(moment, keyword=keywords_in(posts, keywords["keyword"].unique().to_list()))
        .with_row_index("row")
        .explode("keyword")
        .join(keywords, on="keyword")
        .filter(moment >= pl.col("window_start"), moment < pl.col("window_end"))
    )
    return pl.int_range(posts.height, dtype=pl.UInt32, eager=True).is_in(matched["row"].implode())
