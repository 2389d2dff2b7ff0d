"""Telling a repeated post from a different post that has the same id."""

import hashlib

import polars as pl

from tagtide.posts import KEY

_IS_MASTODON = (pl.col("source") == "mastodon") & pl.col("url").is_not_null()


def has_repeats(posts: pl.DataFrame) -> bool:
    """A quick test that errs towards yes."""
    return posts["id"].hash().n_unique() < posts.height or (posts["source"] == "mastodon").any()


def with_distinct_ids(posts: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    """Give each post one id, and each id one post. `earlier` posts go first, and keep theirs.

    Spreadsheets round long ids, and joined files reuse short ones, so a later, different post
    under a used id gains `~` and a hash. Each Mastodon server has its own id for the same post.
    """
    seen = pl.concat(
        part.select(*KEY, identity=_identity(), shared_url=pl.when(_IS_MASTODON).then("url"))
        for part in (earlier, posts)
    )
    differs = pl.col("identity") != pl.col("identity").first().over(KEY)
    clashes = seen.select(differs).to_series().arg_true()
    marks = [hashlib.sha256(text.encode()).hexdigest()[:10] for text in seen["identity"][clashes]]
    marked = seen["id"][clashes] + "~" + pl.Series(marks, dtype=pl.String)
    seen = seen.with_columns(id=seen["id"].clone().scatter(clashes, marked))
    first_id = pl.col("id").first().over("shared_url")
    ids = seen.select(pl.when(pl.col("shared_url").is_null()).then("id").otherwise(first_id))
    return posts.with_columns(ids["id"].slice(earlier.height))


def _identity() -> pl.Expr:
    """What must agree between two rows with one id, if they are the same post."""
    source, id_ = pl.col("source"), pl.col("id")
    second = pl.col("created_at").dt.epoch("s").fill_null(0).cast(pl.String)
    text = pl.col("text").str.replace_all("\r", "", literal=True).str.strip_chars()
    wording = pl.coalesce(text, pl.col("tags").list.join(" "), pl.lit(""))
    return (
        pl.when(_IS_MASTODON)
        .then("url")
        # One platform post may come with more or less of its text. Spreadsheets keep 15 digits.
        .when((source == "bluesky") | ((source == "x") & ~id_.str.contains(r"\D|^\d{15}0+$")))
        .then(pl.lit(""))
        .otherwise(second + " " + wording)
    )


def each_once(posts: pl.DataFrame) -> pl.DataFrame:
    """The first post with each key, with the wording of its last edit."""
    firsts = posts.unique(KEY, keep="first", maintain_order=True)
    edits = posts.filter("is_edit").unique(KEY, keep="last")
    return firsts.update(edits.select(*KEY, "text", "lang", "tags", "is_edit"), on=KEY)
