"""What a platform's notices mean for its posts."""

from datetime import timedelta

import polars as pl

from tagtide.posts import KEY

_PAUSE = timedelta(minutes=1)


def surviving(posts: pl.DataFrame, notices: pl.DataFrame) -> pl.DataFrame:
    """All but deleted posts, their reposts, and what an account wrote before it was closed."""
    if notices.is_empty():
        return posts
    deleted = notices.filter(kind="delete")
    reposted = deleted.select("source", repost_of="id")
    gone = (
        notices.filter(kind="account_gone")
        .group_by("source", "author")
        .agg(gone_at=pl.max("created_at"))
    )
    return (
        posts.join(deleted, on=KEY, how="anti", maintain_order="left")
        .join(reposted, on=["source", "repost_of"], how="anti", maintain_order="left")
        .join(gone, on=["source", "author"], how="left", maintain_order="left")
        .filter((pl.col("created_at") > pl.col("gone_at")).fill_null(pl.col("gone_at").is_null()))
        .drop("gone_at")
    )


def gaps_from(notices: pl.DataFrame) -> pl.DataFrame:
    """One gap for each run of limit notices with no minute's pause in it.

    A notice's count runs from the start of a connection that the file does not show, and restarts
    with each of the connection's partitions, so the number of posts missed is unknown.
    """
    time = pl.col("created_at")
    return (
        notices.filter(time.is_not_null(), kind="limit")
        .sort("source", "created_at")
        .group_by("source", spell=(time.diff().abs() > _PAUSE).fill_null(True).cum_sum())
        .agg(gap_start=time.min(), gap_end=time.max() + timedelta(seconds=1))
        .select(
            "source",
            "gap_start",
            "gap_end",
            cause=pl.lit("limit notices: the platform held back posts over its rate limit"),
            missed=pl.lit(None, pl.Int64),
        )
        .sort("source", "gap_start")
    )
